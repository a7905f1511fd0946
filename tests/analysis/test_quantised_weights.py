"""A quantised weight reads as the numbers that ONNX Runtime takes it for, and counts as those."""

import numpy as np
import onnx
import pytest
from burin_testing import cli, cli_json
from edit_testing import run
from onnx import TensorProto, helper, numpy_helper

RNG = np.random.default_rng(17)
MICROSOFT = "com.microsoft"


def codes(*shape, dtype=np.uint8):
    return RNG.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def scales(*shape):
    return np.float32(RNG.uniform(0.1, 1, shape))


def model_of(nodes, **constants):
    graph = helper.make_graph(
        nodes,
        "g",
        [],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def one_node(op_type, attributes, domain=MICROSOFT, **inputs):
    names = [name if array is not None else "" for name, array in inputs.items()]
    node = helper.make_node(op_type, names, ["y"], domain=domain, **attributes)
    return model_of([node], **{name: inputs[name] for name in names if name})


@pytest.fixture
def read(tmp_path):
    def weight_w(model, *options):
        onnx.save(model, tmp_path / "in.onnx")
        cli("show", tmp_path / "in.onnx", "--weight", "w", "-o", tmp_path / "w.npy", *options)
        return np.load(tmp_path / "w.npy")

    return weight_w


def assert_is_result(weight, model):
    np.testing.assert_allclose(weight, run(model, {})[0], 1e-5, 1e-5, strict=True)


@pytest.mark.parametrize(
    ("attributes", "shape"),
    [({}, ()), ({"axis": 0}, (4,)), ({}, (6,)), ({"axis": -2, "block_size": 4}, (4, 2, 3))],
)
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.uint16])
def test_dequantize_linear(read, attributes, shape, dtype):
    w, zero = codes(4, 6, 3, dtype=dtype), codes(*shape, dtype=dtype)
    model = one_node("DequantizeLinear", attributes, "", w=w, s=scales(*shape), z=zero)
    assert_is_result(read(model), model)
    np.testing.assert_array_equal(read(model, "--raw"), w)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zero_points", [None, "packed"])
def test_packed_rows(read, tmp_path, bits, zero_points):
    n, k, blocks = 5, 40, 3
    model = one_node(
        "MatMulNBits",
        {"N": n, "K": k, "bits": bits, "block_size": 16},
        a=np.eye(k, dtype=np.float32),
        w=codes(n, blocks, 2 * bits),
        s=scales(n * blocks),
        z=zero_points and codes(n, -(-blocks * bits // 8)),
    )
    assert_is_result(read(model).T, model)
    info = cli_json("info", tmp_path / "in.onnx")
    assert info["parameters"] == k * k + n * k
    assert info["bits_per_weight"] == pytest.approx(8 * info["weight_bytes"] / info["parameters"])
    said = cli("show", tmp_path / "in.onnx", "--weight", "w").stdout
    assert f"{bits} bits, with a scale for each block of 16" in said


def test_packed_rows_in_groups_with_float_zero_points(read):
    model = one_node(
        "MatMulNBits",
        {"N": 3, "K": 32, "bits": 4, "block_size": 16},
        a=np.eye(32, dtype=np.float32),
        w=codes(3, 2, 8),
        s=scales(3, 2),
        z=scales(3, 2) * 9,
        g=np.int32(RNG.permutation(32) // 16),
    )
    assert_is_result(read(model).T, model)


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("has_zero_points", [False, True])
def test_gathered_blocks(read, bits, has_zero_points):
    model = one_node(
        "GatherBlockQuantized",
        {"bits": bits, "block_size": 16},
        w=codes(4, 6 * bits),
        i=np.arange(4),
        s=scales(4, 3),
        z=codes(4, -(-3 * bits // 8)) if has_zero_points else None,
    )
    assert_is_result(read(model), model)


@pytest.mark.parametrize("transposed", [0, 1])
def test_columns_of_a_gemm(read, transposed):
    model = one_node(
        "QGemm",
        {"transB": transposed},
        a=np.eye(4, dtype=np.uint8),
        a_scale=np.float32(1),
        a_zero=np.uint8(0),
        w=codes(4, 4),
        s=scales(4),
        z=codes(4),
    )
    assert_is_result(read(model).T if transposed else read(model), model)


def test_a_scale_that_is_multiplied_in_later(read, tmp_path):
    nodes = [
        helper.make_node("DynamicQuantizeLinear", ["a"], ["q", "a_scale", "a_zero"]),
        helper.make_node("MatMulInteger", ["q", "w", "a_zero", "z"], ["p"]),
        helper.make_node("Cast", ["p"], ["f"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["a_scale", "s"], ["both"]),
        helper.make_node("Mul", ["f", "both"], ["y"]),
    ]
    model = model_of(nodes, a=np.eye(4, dtype=np.float32), w=codes(4, 3), s=scales(3), z=codes(3))
    assert_is_result(read(model), model)
    assert cli_json("info", tmp_path / "in.onnx")["parameters"] == 16 + 12


def test_a_stack_of_matrices(read):
    model = one_node(
        "MatMulIntegerToFloat",
        {},
        a=np.eye(4, dtype=np.uint8),
        w=codes(2, 4, 5),
        a_scale=np.float32(1),
        s=scales(2, 1, 5),
    )
    assert_is_result(read(model), model)


def test_the_scales_of_activations_are_no_parameters(tmp_path):
    nodes = [
        helper.make_node("QuantizeLinear", ["w", "s", "z"], ["q"]),
        helper.make_node("DequantizeLinear", ["q", "s", "z"], ["y"]),
    ]
    onnx.save(model_of(nodes, w=scales(7), s=scales(), z=codes()), tmp_path / "in.onnx")
    assert cli_json("info", tmp_path / "in.onnx")["parameters"] == 7


def test_a_table_that_is_gathered_first(read):
    nodes = [
        helper.make_node("Gather", ["w", "i"], ["rows"]),
        helper.make_node("DequantizeLinear", ["rows", "s", "z"], ["y"]),
    ]
    model = model_of(nodes, w=codes(3, 2), i=np.arange(3), s=scales(), z=codes())
    assert_is_result(read(model), model)


def test_scales_that_do_not_fit_are_refused(tmp_path):
    model = one_node("DequantizeLinear", {}, "", w=codes(2, 3), s=scales(5))
    onnx.save(model, tmp_path / "in.onnx")
    assert "do not fit" in cli("show", tmp_path / "in.onnx", "--weight", "w", status=1).stderr
    assert "not a weight" in cli("show", tmp_path / "in.onnx", "--weight", "y", status=1).stderr
