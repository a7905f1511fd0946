"""The model and the files that the manual's commands are run on."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from PIL import Image


def small_network():
    rng = np.random.default_rng(0)
    shapes = {"stem.weight": (4, 3, 3, 3), "head.weight": (4, 10), "head.bias": (10,)}
    weights = [
        numpy_helper.from_array(rng.standard_normal(shape, dtype=np.float32), name)
        for name, shape in shapes.items()
    ]
    steps = [
        ("stem", "Conv", ["stem.weight"]),
        ("stem", "Relu", []),
        ("pool", "GlobalAveragePool", []),
        ("pool", "Flatten", []),
        ("head", "MatMul", ["head.weight"]),
        ("head", "Add", ["head.bias"]),
    ]
    nodes, value = [], "image"
    for scope, op, more in steps:
        result = "scores" if op == "Add" else f"/{scope}/{op}_output_0"
        nodes.append(helper.make_node(op, [value, *more], [result], f"/{scope}/{op}"))
        value = result
    info = helper.make_tensor_value_info
    graph = helper.make_graph(
        nodes, "small", [info("image", 1, [1, 3, 32, 32])], [info("scores", 1, [1, 10])], weights
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


@pytest.fixture
def scratch(tmp_path):
    """A folder with the files that the manual's commands name."""
    for name in "model.onnx", "other.onnx":
        onnx.save(small_network(), tmp_path / name)
    image = np.random.default_rng(1).random((1, 3, 32, 32), dtype=np.float32)
    np.save(tmp_path / "image.npy", image)
    np.savez(tmp_path / "inputs.npz", image=image)
    Image.fromarray((image[0].transpose(1, 2, 0) * 255).astype(np.uint8)).save(
        tmp_path / "photo.png"
    )
    (tmp_path / "edits.txt").write_text("dynamic-batch N\nadd-output /stem/Relu_output_0\n")

    options = onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx", options)
    for _ in range(3):
        scores = session.run(None, {"image": image})[0]
    np.savez(tmp_path / "reference.npz", scores=scores)
    (tmp_path / session.end_profiling()).rename(tmp_path / "ort-profile.json")
    return tmp_path
