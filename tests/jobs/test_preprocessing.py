"""add-preprocessing, judged by NumPy."""

import struct
import subprocess
import zlib

import numpy as np
import onnx
import pytest
from burin_testing import BUILD
from edit_testing import Refused, assert_close, run
from job_graphs import Net
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
FULL = "add-preprocessing image type=uint8,layout=nhwc,order=bgr,imagenet"


def passing(shape, dtype=TensorProto.FLOAT, opset=18):
    """Two readers, each of which gives what the model gets."""
    net = Net(opset)
    net.input("image", shape, dtype)
    model = net.model(net.Identity("image"), net.Identity("image"), shape=shape)
    for output in model.graph.output:
        output.type.tensor_type.elem_type = dtype
    return model


def pixels(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def png(rgb):
    def chunk(content):
        return struct.pack(f">I{len(content)}sI", len(content) - 4, content, zlib.crc32(content))

    header = struct.pack(">4s2I5B", b"IHDR", rgb.shape[1], rgb.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rgb))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + rows) + chunk(b"IEND")


def prepared(bgr):
    return np.moveaxis((bgr[..., ::-1] / 255 - MEAN) / STD, -1, -3)


@pytest.mark.parametrize("opset", [7, 13, 21])
@pytest.mark.parametrize("dtype", [TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE])
@pytest.mark.parametrize("shape", [[2, 3, 5, 6], ["N", 3, "H", "W"], [3, 5, 6]])
def test_the_model_gets_what_it_got(editor, shape, dtype, opset):
    edited = editor.valid(passing(shape, dtype, opset), FULL)
    (given,) = edited.graph.input
    declared = helper.make_tensor_type_proto(TensorProto.UINT8, [*shape[:-3], *shape[-2:], 3])
    assert (given.name, given.type) == ("image", declared)
    assert edited.graph.output == passing(shape, dtype, opset).graph.output
    picture = pixels(*[2, 5, 6, 3][-len(shape) :])
    expected = prepared(picture).astype(helper.tensor_dtype_to_np_dtype(dtype))
    rtol = 1e-3 if dtype == TensorProto.FLOAT16 else 1e-5
    assert_close(run(edited, {"image": picture}), [expected] * 2, rtol)


@pytest.mark.parametrize("opset", [1, 6])
def test_opsets_that_broadcast_by_attribute(editor, opset):
    model = passing([1, 3, 5, 6], opset=opset)
    model.ir_version = 3
    edited = editor.edit(editor.valid(model, FULL), "set-opset 13")
    picture = pixels(1, 5, 6, 3)
    result = ReferenceEvaluator(edited).run(None, {"image": picture})[0]
    assert_close(result, prepared(picture).astype(np.float32))


@pytest.mark.parametrize(
    ("shape", "options", "given", "expected"),
    [
        ([1, 5, 6, 3], "layout=nchw", [1, 3, 5, 6], lambda x: x.transpose(0, 2, 3, 1)),
        ([1, 5, 6, 3], "imagenet", [1, 5, 6, 3], lambda x: (x / 255 - MEAN) / STD),
        ([1, 5, 6, 3], "imagenet, scale=2", [1, 5, 6, 3], lambda x: (x * 2 - MEAN) / STD),
        (
            [1, 1, 5, 6],
            "layout=nhwc,mean=9,std=2",
            [1, 5, 6, 1],
            lambda x: (x[:, None, ..., 0] - 9) / 2,
        ),
        ([5, 6], "scale=1/255", [5, 6], lambda x: x / 255),
        (
            [1, 5, 6, 4],
            "order=bgr,mean=1",
            [1, 5, 6, 4],
            lambda x: x[..., [2, 1, 0, 3]] - [1, 1, 1, 0],
        ),
    ],
)
def test_options(editor, shape, options, given, expected):
    edited = editor.valid(passing(shape), f"add-preprocessing image {options}")
    picture = pixels(*given).astype(np.float32)
    assert_close(run(edited, {"image": picture})[0], expected(picture).astype(np.float32))


def test_in_two_steps(editor):
    script = (
        "add-preprocessing image order=bgr\nadd-preprocessing image type=uint8,layout=nhwc,imagenet"
    )
    picture = pixels(1, 5, 6, 3)
    result = run(editor.valid(passing([1, 3, 5, 6]), script), {"image": picture})[0]
    assert_close(result, prepared(picture).astype(np.float32))


def test_an_input_that_is_an_output(editor):
    net = Net()
    edited = editor.valid(net.model(net.input("image", [1, 3, 5, 6]), shape=[1, 3, 5, 6]), FULL)
    picture = pixels(1, 5, 6, 3)
    assert_close(run(edited, {"image": picture}), [prepared(picture).astype(np.float32)])


@pytest.mark.parametrize("way", [["-i", "image=a.png"], ["--inputs", "a.png"]])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_picture_file_needs_no_options_afterwards(editor, tmp_path, dtype, way):
    picture = pixels(4, 4, 3)  # Its shape alone does not tell where the channels are.
    (tmp_path / "a.png").write_bytes(png(picture))
    onnx.save(editor.valid(passing([1, 3, 4, 4]), f"{FULL},type={dtype}"), tmp_path / "m.onnx")
    command = [BUILD / "src" / "burin-cli", "run", "m.onnx", *way, "-o", "y.npz"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for result in np.load(tmp_path / "y.npz").values():
        assert_close(result, prepared(picture[None, ..., ::-1]).astype(np.float32))


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (passing([1, 3, 5, 6]), "size=8x8", "resize-input"),
        (passing([1, 3, 5, 6]), "fit=crop", "for reading a file"),
        (passing([1, 3, 5, 6]), "type=string", "no element type for pixels"),
        (passing([1, 3, 5, 6]), "std=0", "not a picture option"),
        (passing([1, 3, 5, 6]), "layout=nchw", "already"),
        (passing([1, 3, 5, 6], opset=9), "type=bfloat16", "at opset 9"),
        (passing([1, 1, 5, 6]), "order=bgr", "grey"),
        (passing([1, 1, 5, 6]), "imagenet", "grey"),
        (passing([1, 7, 5, 6]), "layout=nhwc", "channels"),
        (passing([5, 6]), "layout=nhwc", "channels"),
        (passing([1, 3, 5, 6], TensorProto.UINT8), "imagenet", "cannot hold"),
        (passing([1, 3, 5, 6], TensorProto.BOOL), "layout=nhwc", "tensor of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses(editor, model, options, cause):
    with pytest.raises(Refused, match=cause):
        editor.edit(model, f"add-preprocessing image {options}")
