"""What the draws of quantised operators cannot show: constant weights, types that NumPy lacks,
forms that are refused, sizes that do not fit, and multiply-adds."""

import ml_dtypes
import numpy as np
import onnx
import pytest
from burin_testing import cli, cli_json
from draws import DRAWS, Draw
from onnx import numpy_helper
from ops_testing import Refused, assert_same, run_onnxruntime, single_node

RNG = np.random.default_rng(17)


def values(*shape):
    return RNG.uniform(-1, 1, shape).astype(np.float32)


def codes(*shape):
    return RNG.integers(0, 256, shape, np.uint8)


def microsoft(op, inputs, fed=0, **attributes):
    """A node whose inputs are constants, all but one."""
    model, given = single_node(op, 1, inputs, attributes, 1, "com.microsoft")
    for index, (info, value) in reversed(
        list(enumerate(zip(model.graph.input, given, strict=True)))
    ):
        if index != fed:
            model.graph.initializer.append(numpy_helper.from_array(value, info.name))
            del model.graph.input[index]
    return model, [given[fed]]


def assert_close(server, node):
    (actual,), (expected,) = server.run(*node), run_onnxruntime(*node)
    assert actual.shape == expected.shape
    assert np.square(actual - expected).sum() <= 1e-6 * np.square(expected).sum()


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("block", [16, 32, 256])
def test_accuracy_level_4_rounds_the_input(server, bits, block):
    blocks = -(-300 // block)
    given = [values(5, 300), codes(9, blocks, block * bits // 8), values(9, blocks)]
    sizes = {"N": 9, "K": 300, "bits": bits, "block_size": block}
    assert_close(server, microsoft("MatMulNBits", given, accuracy_level=4, **sizes))


def quantised_experts(bits=4, block=32, **attributes):
    given = [values(6, 64), values(6, 4)]
    for _ in range(2):
        scales = values(4, 64, 64 // block) if block else values(4, 64)
        given += [codes(4, 64, 8 * bits), scales, values(4, 64)]
    attributes |= {"block_size": block} if block else {}
    return microsoft("QMoE", given, k=2, expert_weight_bits=bits, **attributes)


@pytest.mark.parametrize(
    ("bits", "block", "level"),
    [(4, 0, 0), (4, 0, 4), (4, 32, 0), (4, 16, 4), (8, 32, 0), (8, 0, 0)],
)
def test_constant_experts(server, bits, block, level):
    assert_close(server, quantised_experts(bits, block, accuracy_level=level))


@pytest.mark.parametrize("name", ["int4", "uint4", "float8_e4m3fn"])
@pytest.mark.parametrize(("gathered", "blocked"), [(0, 2), (1, 1), (2, 0), (0, 1)])
def test_tables_of_narrow_types(server, name, gathered, blocked):
    dtype, shape = getattr(ml_dtypes, name), [18, 20, 34]
    table = RNG.integers(0, 8, shape) - (0 if name == "uint4" else 4)
    shape[blocked] = -(-shape[blocked] // 16)
    zeros = RNG.integers(0, 8, shape).astype(dtype)
    for zero_points in (None, zeros) if "int" in name else (None,):
        given = [table.astype(dtype), np.array([[3, -1], [17, 0]]), values(*shape), zero_points]
        axes = {"gather_axis": gathered, "quantize_axis": blocked}
        assert_close(server, microsoft("GatherBlockQuantized", given, 1, block_size=16, **axes))


def test_an_empty_weight_leaves_the_bias(server):
    given = [values(2, 16), codes(0, 1, 8), values(0), None, None, values(3)]
    assert_close(server, microsoft("MatMulNBits", given, N=3, K=16, block_size=16))


def test_reduce_mean(server):
    x, zero = codes(2, 3, 7), np.uint8(9)
    given = [x, np.float32(0.5), zero, np.float32(1), zero]
    (actual,) = server.run(*microsoft("QLinearReduceMean", given, axes=[-1], keepdims=0))
    assert_same(actual.astype(float), (x.mean(-1) - 9) / 2 + 9, 0, 0.5001)


def n_bits(bits=4, groups=None, **attributes):
    given = [values(2, 5, 32), codes(3, 2, 2 * bits), values(3, 2), None, groups]
    return microsoft("MatMulNBits", given, N=3, K=32, block_size=16, bits=bits, **attributes)


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (n_bits(5), "bits=5"),
        (n_bits(weight_prepacked=1), "weight_prepacked=1"),
        (quantised_experts(use_sparse_mixer=1), "use_sparse_mixer=1"),
        (quantised_experts(activation_type="geglu"), "activation_type=geglu"),
        (quantised_experts(activation_type="swiglu", swiglu_fusion=2), "swiglu_fusion=2"),
        (quantised_experts(quant_type="fp4"), "quant_type=fp4"),
    ],
)
def test_a_form_that_cannot_be_run_is_named(server, tmp_path, node, cause):
    with pytest.raises(Refused, match=f"subject.*{cause}"):
        server.run(*node)
    onnx.save(node[0], tmp_path / "m.onnx")
    cli("check", tmp_path / "m.onnx")
    assert cli_json("shapes", tmp_path / "m.onnx")["values"]["y0"]["shape"]


def test_groups_choose_packed_zero_points(server):
    x, weights, scales, zeros = values(2, 32), codes(3, 2, 8), values(3, 2), codes(3, 1)
    groups = RNG.integers(0, 2, 32, np.int32)

    def halves(packed):
        return np.stack([packed & 15, packed >> 4], -1).reshape(3, -1).astype(np.float32)

    matrix = (halves(weights) - halves(zeros)[:, groups]) * scales[:, groups]
    node = microsoft("MatMulNBits", [x, weights, scales, zeros, groups], N=3, K=32, block_size=16)
    assert_same(server.run(*node)[0], x @ matrix.T, 1e-5, 1e-4)


def test_a_group_outside_the_scales_is_refused(server):
    with pytest.raises(Refused, match="index 2 is out of range"):
        server.run(*n_bits(groups=np.full(32, 2, np.int32)))


@pytest.mark.parametrize("op", ["MatMulNBits", "MatMulBnb4", "MoE", "QMoE"])
def test_a_short_weight_is_refused(server, op):
    for seed in range(4):
        draw = Draw(f"com.microsoft:{op}", np.random.default_rng(seed), 1)
        given = DRAWS[draw.op](draw)
        for index in range(1, len(given)):
            if given[index] is not None and given[index].shape[-1] > 1:
                short = [*given[:index], given[index][..., 1:], *given[index + 1 :]]
                with pytest.raises(Refused):
                    server.run(*draw.model(short))


@pytest.mark.parametrize(
    ("node", "count"), [(n_bits(), 2 * 5 * 32 * 3), (quantised_experts(), 6 * 2 * 2 * 64 * 64)]
)
def test_multiply_adds(tmp_path, node, count):
    onnx.save(node[0], tmp_path / "m.onnx")
    assert cli_json("info", tmp_path / "m.onnx")["multiply_adds"] == count
