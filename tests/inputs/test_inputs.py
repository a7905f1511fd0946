"""Input files as people save them, seen through a model that hands its inputs back."""

import json

import numpy as np
import onnx
import pytest
from burin_testing import cli
from odd_models import FLOAT, info, make, node
from onnx import TensorProto, numpy_helper
from PIL import Image

MATRIX = np.array([[1.5, -2, 3], [4, 5.25, 6]], np.float32)


@pytest.fixture
def echo(tmp_path):
    def run(inputs, *options, status=0):
        """The arrays by name and the messages; or, for a failure, the messages alone."""
        onnx.save(make([], inputs, inputs), tmp_path / "echo.onnx")
        done = cli("run", "echo.onnx", *options, "-o", "out.npz", status=status, cwd=tmp_path)
        return done.stderr if status else (dict(np.load(tmp_path / "out.npz")), done.stderr)

    return run


X = [info("x", FLOAT, ["n", 3])]


@pytest.mark.parametrize(
    "array", [MATRIX, MATRIX.astype(">f4"), np.asfortranarray(MATRIX), MATRIX.astype(">f8", "F")]
)
def test_npy(array, echo, tmp_path):
    np.save(tmp_path / "x.npy", array)
    values, notices = echo(X, "-i", "x=x.npy")
    np.testing.assert_array_equal(values["x"], MATRIX, strict=True)
    assert ("float64" in notices) == (array.itemsize == 8)


def test_compressed_npz_with_strings(echo, tmp_path):
    np.savez_compressed(tmp_path / "in.npz", x=MATRIX, s=["é", "", "long word"])
    values, _ = echo([*X, info("s", TensorProto.STRING)], "--inputs", "in.npz")
    np.testing.assert_equal(values, {"x": MATRIX, "s": np.array(["é", "", "long word"])})


def test_pickles_are_refused(echo, tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}, []], object))
    assert "pickle" in echo(X, "-i", "x=x.npy", status=1)


def test_wrong_shape_names_both(echo, tmp_path):
    np.save(tmp_path / "x.npy", MATRIX.T)
    message = echo(X, "-i", "x=x.npy", status=1)
    assert "[n,3]" in message and "[3,2]" in message


@pytest.mark.parametrize(
    "content",
    [
        b"1.5,-2,3\n4,5.25,6",
        b"a,b,c\r\n1.5,-2,3\r\n4,5.25,6\r\n",
        b"My measurements\n\na,b,c\n1.5,-2,3\n\n,,\n4,5.25,6\n\n",
        b"a;b;c\n1,5;-2;3\n4;5,25;6\n",
        b'\xef\xbb\xbf"a","b, or so","c"\n"1.5","-2","3"\n"4","5.25","6"\n',
        "a\tb\tc\r\n1.5\t-2\t3\r\n4\t5.25\t6\r\n".encode("utf-16"),
        b",a,b,c\n0,1.5,-2,3\n1,4,5.25,6\n",
        b"1.5e+00 -2.0e+00 3.0e+00\n4.0e+00 5.25e+00 6.0e+00\n",
    ],
)
def test_table(content, echo, tmp_path):
    (tmp_path / "x.csv").write_bytes(content)
    np.testing.assert_array_equal(echo(X, "-i", "x=x.csv")[0]["x"], MATRIX, strict=True)


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (b"1,2,3\n4,5,6\n7,8\n", 3),
        (b"a,b,c\n1,2,3\n4,5,6\n7,eight,9\n", 4),
        (b"a,b,c\n#N/A,2,3\n4,5,6\n7,8,9\n", 2),
        (b"#DIV/0!,#VALUE!,#NAME?\n4,5,6\n7,8,9\n", 1),
        (b"a,b,c\nNA,NA,NA\n4,5,6\n7,8,9\n", 2),
    ],
)
def test_bad_table_names_the_row(content, row, echo, tmp_path):
    (tmp_path / "x.csv").write_bytes(content)
    assert f"row {row}" in echo(X, "-i", "x=x.csv", status=1)


def test_columns_match_inputs_by_name(echo, tmp_path):
    (tmp_path / "t.csv").write_text("town,unused,age\nOslo,0,31\n007,0,4\n")
    inputs = [info("age", TensorProto.INT64, ["n", 1]), info("town", TensorProto.STRING, ["n", 1])]
    values, _ = echo(inputs, "--inputs", "t.csv")
    assert values["age"].tolist() == [[31], [4]]
    assert values["town"].tolist() == [["Oslo"], ["007"]]
    assert "no column" in echo([*inputs, info("size")], "--inputs", "t.csv", status=1)


def test_json_keeps_large_integers(echo, tmp_path):
    (tmp_path / "k.json").write_text(json.dumps({"k": [2**62 + 1, 0, -1]}))
    values, _ = echo([info("k", TensorProto.INT64)], "--inputs", "k.json")
    assert values["k"].tolist() == [2**62 + 1, 0, -1]


def test_test_data_folder(echo, tmp_path):
    onnx.save_tensor(numpy_helper.from_array(MATRIX), tmp_path / "input_0.pb")
    np.testing.assert_equal(echo(X, "--inputs", ".")[0]["x"], MATRIX)


def test_picture(echo, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "p.png")
    nchw = [info("x", FLOAT, [1, 3, 4, 5])]
    values, _ = echo(nchw, "-i", "x=p.png", "--image", "order=bgr,mean=0.1:0.2:0.3,std=0.5")
    expected = (pixels[..., ::-1] / 255 - [0.1, 0.2, 0.3]) / 0.5
    np.testing.assert_allclose(values["x"][0], expected.transpose(2, 0, 1), atol=1e-6)
    values, _ = echo([info("x", TensorProto.UINT8, [1, "h", "w", 3])], "-i", "x=p.png")
    np.testing.assert_equal(values["x"][0], pixels)
    Image.new("RGB", (50, 30), (255, 0, 51)).save(tmp_path / "p.png")
    np.testing.assert_allclose(echo(nchw, "-i", "x=p.png")[0]["x"][0, :, 2, 2], [1, 0, 0.2])


def test_generated(echo):
    first, notices = echo(X, "--dim", "n=5", "--seed", "1")
    assert first["x"].shape == (5, 3) and "generated" in notices
    np.testing.assert_equal(echo(X, "--dim", "n=5", "--seed", "1")[0], first)
    assert (echo(X, "--dim", "n=5", "--seed", "2")[0]["x"] != first["x"]).all()
    assert echo(X, "--fill", "x=range:1,2")[0]["x"].tolist() == [[1, 3, 5]]


def test_generated_indices_are_valid(tmp_path):
    table = numpy_helper.from_array(np.arange(7, dtype=np.float32), "table")
    ids = info("ids", TensorProto.INT64, [500])
    onnx.save(make([node("Gather", "table ids", "y")], [ids], weights=[table]), tmp_path / "m.onnx")
    cli("run", tmp_path / "m.onnx", "-o", tmp_path / "y.npy")
    assert set(np.load(tmp_path / "y.npy")) == set(range(7))


@pytest.mark.parametrize("is_cast", [False, True])
@pytest.mark.parametrize("op", ["GroupQueryAttention", "MultiHeadAttention", "Attention"])
def test_generated_caches_have_the_head_size(op, is_cast, tmp_path):
    reads, settings = {
        "GroupQueryAttention": (
            ["pk", "pv", "last", "total"],
            {"domain": "com.microsoft", "num_heads": 3, "kv_num_heads": 3},
        ),
        "MultiHeadAttention": (
            ["", "", "", "pk", "pv"],
            {"domain": "com.microsoft", "num_heads": 3},
        ),
        "Attention": (["", "pk", "pv"], {"q_num_heads": 3, "kv_num_heads": 3}),
    }[op]
    nodes = [node("Cast", f"past_{part}", f"p{part}", to=FLOAT) for part in "kv" if is_cast] + [
        onnx.helper.make_node(op, ["x", "x", "x", *reads], ["y", "k", "v"], **settings)
    ]
    caches = [f"past_{part}" if is_cast else f"p{part}" for part in "kv"]
    model = make(
        nodes,
        [info("x", FLOAT, [1, 1, 48])]
        + [info(name, FLOAT, [1, 3, "past_length", "cache_dim"]) for name in caches],
        [info(name, FLOAT, None) for name in "ykv"],
        [
            numpy_helper.from_array(np.array([8], np.int32), "last"),
            numpy_helper.from_array(np.array(9, np.int32), "total"),
        ],
        opsets=[("", 23), ("com.microsoft", 1)],
    )
    onnx.save(model, tmp_path / "m.onnx")
    cli("run", "m.onnx", "-o", "out.npz", cwd=tmp_path)
    assert np.load(tmp_path / "out.npz")["k"].shape == (1, 3, 9, 16)
    assert "must be" in cli("run", "m.onnx", "--dim", "cache_dim=8", status=1, cwd=tmp_path).stderr
