"""Runs a program with BURIN_REFERENCES naming a folder of models and ONNX Runtime results."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from odd_models import info, make, node, weight
from onnx import TensorProto, helper
from PIL import Image

STATE = (1, 4)


def random(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def looping(*, faulty, traced=()):
    """An LSTM, then an If inside a Loop. A faulty one gives NaN from iteration 2 on."""
    late = [
        node("Constant", "", "half", value=weight("", 0.5)),
        node("Mul", "mixed half", "halved", name="halve"),
        *([node("Sqrt", "halved", "rooted", name="root")] if faulty else []),
        node("Neg", "rooted" if faulty else "halved", "flipped", name="flip"),
    ]
    early = [node("Identity", "mixed", "kept", name="keep")]
    branches = {
        "then_branch": helper.make_graph(late, "late", [], [info("flipped", shape=STATE)]),
        "else_branch": helper.make_graph(early, "early", [], [info("kept", shape=STATE)]),
    }
    go = info("go", TensorProto.BOOL, ())
    body = helper.make_graph(
        [
            node("Gather", "steps i", "step", name="pick"),
            node("Gemm", "h w step", "sum", name="mix"),
            node("Tanh", "sum", "mixed", name="squash"),
            node("Constant", "", "one", value=weight("", 1, np.int64)),
            node("Greater", "i one", "is_late", name="test"),
            node("If", "is_late", "next", name="choose", **branches),
            *(node("Identity", name, f"{name}_copy") for name in traced),
        ],
        "body",
        [info("i", TensorProto.INT64, ()), go, info("h", shape=STATE)],
        [go, *(info(name, shape=STATE) for name in ["next", *(f"{n}_copy" for n in traced)])],
    )
    results = ["last", *(f"all_{name}" for name in traced)]
    nodes = [
        node("LSTM", "x W R", "states", name="/encoder/LSTM", hidden_size=4),
        node("Constant", "", "axes", value=weight("", [1], np.int64)),
        node("Squeeze", "states axes", "steps", name="/encoder/Squeeze"),
        node("Shape", "steps", "length", name="/encoder/Shape", end=1),
        node("Squeeze", "length", "n", name="/encoder/count"),
        helper.make_node("Loop", ["n", "", "first"], results, name="loop", body=body),
        node("Mul", "last gain", "y", name="scale"),
    ]
    weights = [
        weight("W", random(1, 1, 16, 4)),
        weight("R", random(2, 1, 16, 4)),
        weight("w", random(3, 4, 4)),
        weight("first", random(4, *STATE)),
        weight("gain", 3),
    ]
    outputs = [info("y", shape=STATE)]
    if traced:
        outputs += [info(name, shape=None) for name in ["steps", *results[1:]]]
    return make(nodes, [info("x", shape=("seq", *STATE))], outputs, weights)


def evaluate(model, feeds, options=None):
    session = ort.InferenceSession(model.SerializeToString(), options)
    names = [output.name for output in session.get_outputs()]
    return session, dict(zip(names, session.run(None, feeds), strict=True))


def write_looping(folder):
    feeds = {"x": random(5, 5, *STATE)}
    np.save(folder / "x.npy", feeds["x"])
    for name in ("faulty", "sound"):
        onnx.save(looping(faulty=name == "faulty"), folder / f"{name}.onnx")
        _, values = evaluate(looping(faulty=name == "faulty", traced=["mixed", "next"]), feeds)
        assert np.isnan(values["all_next"]).any(axis=(1, 2)).argmax() == (name == "faulty") * 2
        np.savez(folder / f"{name}.npz", **values)

    options = ort.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(folder / "profile")
    session, _ = evaluate(looping(faulty=False), feeds, options)
    session.run(None, feeds)
    Path(session.end_profiling()).rename(folder / "profile.json")


def write_classifier(folder):
    nodes = [
        node("Conv", "image filters", "maps", name="conv"),
        node("GlobalMaxPool", "maps", "peaks", name="pool"),
        node("Flatten", "peaks", "scores", name="flatten"),
    ]
    ends = [info("image", shape=("batch", 3, 8, 8))], [info("scores", shape=("batch", 6))]
    model = make(nodes, *ends, [weight("filters", random(6, 6, 3, 3, 3))])
    onnx.save(model, folder / "classifier.onnx")

    pixels = np.random.default_rng(7).integers(0, 256, (8, 8, 3), np.uint8)
    Image.fromarray(pixels).save(folder / "photo.png")
    image = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    image = image.transpose(2, 0, 1)[None].astype(np.float32)
    model.graph.output.append(info("maps", shape=None))
    np.savez(folder / "classifier.npz", image=image, **evaluate(model, {"image": image})[1])
    labels = {"id2label": {str(i): f"class {i}" for i in range(6)}}
    (folder / "config.json").write_text(json.dumps(labels))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_looping(Path(scratch))
        write_classifier(Path(scratch))
        environment = {**os.environ, "BURIN_REFERENCES": scratch, "BURIN_PYTHON": sys.executable}
        sys.exit(subprocess.run(sys.argv[1:], env=environment, check=False).returncode)
