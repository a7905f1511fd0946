"""Files come back as they were, and what cannot be read is refused with the cause."""

import subprocess

import backend_suite
import numpy as np
import odd_models
import onnx
import pytest
from burin_testing import BUILD, cli, cli_json
from odd_models import NOT_DOUBLING, OPENING, info, make, node, plain
from onnx import TensorProto, helper, numpy_helper


def write(folder, content):
    path = folder / "model.onnx"
    path.write_bytes(content if isinstance(content, bytes) else content.SerializeToString())
    return path


def test_onnx_test_data():
    paths = {case.path for case in backend_suite.cases()}
    paths |= set(backend_suite.PACKAGED.rglob("*.onnx"))
    assert len(paths) > 1500
    done = subprocess.run(
        [BUILD / "tests" / "io" / "round-trip"],
        input="".join(f"{path}\n" for path in paths),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (0, f"{len(paths)} identical\n"), done.stderr


@pytest.mark.parametrize("name", OPENING)
def test_odd_model(name, tmp_path):
    path = write(tmp_path, OPENING[name]())
    cli("convert", path, "-o", tmp_path / "copy.onnx")
    assert (tmp_path / "copy.onnx").read_bytes() == path.read_bytes()
    assert cli_json("info", path)["nodes"] > 0
    if name not in NOT_DOUBLING:
        cli("run", path, "--set", "x=[1,-2,3]", "-o", tmp_path / "out.npz")
        assert np.load(tmp_path / "out.npz")["y"].tolist() == [-2, 4, -6]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cycle", ["cycle", "“mul” → “neg”"]),
        ("undefined_input", ["nowhere"]),
        ("plugin", ["Mystery", "vendor", "version 3"]),
    ],
)
def test_run_refuses(name, words, tmp_path):
    message = cli("run", write(tmp_path, OPENING[name]()), status=1).stderr
    assert all(word in message for word in words), message


def test_info(tmp_path):
    report = cli_json("info", write(tmp_path, odd_models.plugin()))
    assert report["unknown_operators"] == [
        {"domain": "vendor", "op_type": "Mystery", "version": 3, "count": 1}
    ]
    assert report["operators"] == {"Mul": 1, "vendor.Mystery": 1}
    model = make(
        [node("MatMul", "x w", "y")],
        [info("x", shape=["n", 4])],
        [info("y", shape=["n", 5])],
        [odd_models.weight("w", np.ones((4, 5)))],
    )
    path = write(tmp_path, model)
    assert cli_json("info", path)["multiply_adds"] == "20*n"
    report = cli_json("info", path, "--dim", "n=3")
    assert (report["parameters"], report["weight_bytes"], report["multiply_adds"]) == (20, 80, 60)


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("dtype", sorted(set(TensorProto.DataType.values()) - {0}))
def test_every_type_in_every_storage(dtype, raw, tmp_path):
    name = TensorProto.DataType.Name(dtype)
    if name == "STRING":
        values = np.array(["é", "", "c", "d", "e"], object)
    else:
        numbers = [1, 2, 4, 1, 2] if "E8M0" in name else [1, 0, 1, 1, 0]
        if name.startswith(("INT", "FLOAT", "BFLOAT", "DOUBLE", "COMPLEX")) and "E8M0" not in name:
            numbers[2] = -2
        values = np.array(numbers).astype(helper.tensor_dtype_to_np_dtype(dtype))
    stored = (
        numpy_helper.from_array(values, "w") if raw else helper.make_tensor("w", dtype, [5], values)
    )
    path = write(tmp_path, make([], [], [info("w", dtype, [5])], [stored]))
    cli("run", path, "-o", f"{tmp_path}/out/")
    result = numpy_helper.to_array(onnx.load_tensor(tmp_path / "out" / "output_0.pb"))
    assert result.dtype == values.dtype
    assert result.tolist() == values.tolist()


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def nested(levels):
    """By hand, since protobuf's own encoder has a lower limit."""
    graph = b""
    for _ in range(levels):
        for tag in (b"\x32", b"\x2a", b"\x0a"):
            graph = tag + varint(len(graph)) + graph
    return b"\x08\x08\x3a" + varint(len(graph)) + graph


def with_dims(dims):
    model = plain()
    model.graph.initializer[0].dims[:] = dims
    return model


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (b"\n<!doctype html><html></html>", "HTML"),
        (plain().SerializeToString()[:40], "truncated at byte 40"),
        (b"\x08\x08\x3a" + varint(1 << 50) + b"\x0a", "truncated at byte"),
        (nested(101), "limit of 100"),
        (with_dims([1] * 33), "limit of 32"),
        (with_dims([1 << 40, 1 << 40]), "tensor “w”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal(content, cause, tmp_path):
    message = cli("info", write(tmp_path, content), status=1).stderr
    assert cause in message and "model.onnx" in message


def test_nesting_up_to_the_limit(tmp_path):
    assert cli_json("info", write(tmp_path, nested(100)))["subgraphs"] == 100


def test_declared_size_is_not_trusted(tmp_path):
    message = cli("run", write(tmp_path, with_dims([1 << 37])), status=1).stderr
    assert "but it has 12" in message


def test_usage(tmp_path):
    cli("info", status=2)
    cli("convert", tmp_path / "a.onnx", status=2)
    assert "No such file" in cli("info", tmp_path / "a.onnx", status=1).stderr
    assert cli("--version").stdout.startswith("burin-cli ")
    overview = cli("--help").stdout
    for line in overview.split("Commands:\n")[1].split("\n\n")[0].splitlines():
        command = line.split()[0]
        assert f"burin-cli {command} " in cli(command, "--help").stdout.split("Examples:")[1]
