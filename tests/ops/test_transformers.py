"""ONNX Runtime's operators for decoders and encoders, where a random draw does not reach: caches
over several runs, symbolic shapes, and the forms that are refused."""

import numpy as np
import onnx
import pytest
from burin_testing import cli, cli_json
from onnx import TensorProto, parser
from ops_testing import Refused, assert_same, run_onnxruntime
from test_fused import microsoft

WIDTH = 16
RNG = np.random.default_rng(5)
GROUP_INPUTS = (
    "query key value past_key past_value seqlens_k total cos sin position_ids bias sink"
    " k_scale v_scale q_norm k_norm query_seqlens"
).split()


def values(*shape):
    return RNG.uniform(-1, 1, shape).astype(np.float32)


def group_query(length, lengths, past, n_keys=None, total=None, inputs=None, **attributes):
    """Four heads that share two, for samples that have `lengths` tokens after this run."""
    batch, n_keys = len(lengths), length if n_keys is None else n_keys
    given = {
        "query": values(batch, length, 4 * WIDTH),
        "key": values(batch, n_keys, 2 * WIDTH),
        "value": values(batch, n_keys, 2 * WIDTH),
        "past_key": past[0],
        "past_value": past[1],
        "seqlens_k": np.int32(lengths) - 1,
        "total": np.int32(total or max(lengths)),
        "cos": values(40, 8),
        "sin": values(40, 8),
    } | (inputs or {})
    ordered = [given.get(name) for name in GROUP_INPUTS]
    return microsoft(
        "GroupQueryAttention", ordered, 3, num_heads=4, kv_num_heads=2, do_rotary=1, **attributes
    )


def cache(batch, capacity):
    return values(2, batch, 2, capacity, WIDTH)


def close(actual, expected):
    assert_same(actual, expected, 2e-5, 2e-5)


@pytest.mark.parametrize("capacity", [3, 4, 7])
@pytest.mark.parametrize("chunks", [[2, 1, 1, 1, 1, 1, 1, 1, 1], [9, 1, 3, 8, 1]])
def test_windowed_cache(server, capacity, chunks):
    ours = theirs = cache(1, capacity)
    for length, total in zip(chunks, np.cumsum(chunks), strict=True):
        bias = {"bias": values(1, 4, length, total)}
        model, inputs = group_query(
            length, [total], theirs, inputs=bias, sliding_window_cache=1, local_window_size=3
        )
        expected, *theirs = run_onnxruntime(model, inputs)
        actual, *ours = server.run(model, [*inputs[:3], *ours, *inputs[5:]])
        close(actual, expected)
        # ONNX Runtime leaves anything in the rows after those that hold tokens.
        n_rows = total
        while n_rows > capacity:
            n_rows -= capacity - 2
        close([x[:, :, :n_rows] for x in ours], [x[:, :, :n_rows] for x in theirs])


def test_windowed_cache_of_unequal_samples(server):
    node = group_query(1, [2, 11, 6], cache(3, 5), sliding_window_cache=1, local_window_size=3)
    close(server.run(*node)[0], run_onnxruntime(*node)[0])


@pytest.mark.parametrize("window", [{}, {"sliding_window_cache": 1, "local_window_size": 3}])
def test_padded_chunks(server, window):
    counts = [4, 2, 0]
    node = group_query(
        4,
        [9, 2, 5],
        cache(3, 4 if window else 12),
        None,
        12,
        {"query_seqlens": np.int32(counts)},
        **window,
    )
    actual, expected = server.run(*node), run_onnxruntime(*node)
    for sample, count in enumerate(counts):
        close(actual[0][sample, :count], expected[0][sample, :count])
    rows = 2 if window else 12
    close([x[:, :, :rows] for x in actual[1:]], [x[:, :, :rows] for x in expected[1:]])


@pytest.mark.parametrize(("length", "lengths"), [(1, [5, 3]), (2, [5]), (5, [5])])
def test_shared_cache(server, length, lengths):
    node = group_query(length, lengths, cache(len(lengths), 5), n_keys=0)
    close(server.run(*node), run_onnxruntime(*node))


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("kind", ["PER_TENSOR", "PER_CHANNEL"])
@pytest.mark.parametrize(("length", "lengths"), [(1, [6, 3]), (4, [4, 4]), (3, [7])])
def test_quantized_cache(server, bits, kind, length, lengths):
    shape = (2, len(lengths), 2, max(lengths) - length, WIDTH * bits // 8)
    past = RNG.integers(0, 256, shape).astype(np.uint8 if bits == 4 else np.int8)
    scales = (2 + values(2, *([1] if kind == "PER_TENSOR" else [1, 2, 1, WIDTH]))) / 2**bits
    node = group_query(
        length,
        lengths,
        past,
        inputs={"k_scale": scales[0], "v_scale": scales[1]},
        k_quant_type=kind,
        v_quant_type=kind,
        kv_cache_bit_width=bits,
    )
    close(server.run(*node), run_onnxruntime(*node))


def test_padded_prompt_in_a_windowed_cache(server):
    """ONNX Runtime refuses it, but takes the same prompt with a whole cache."""
    whole, inputs = group_query(6, [6, 2], cache(2, 6), local_window_size=3)
    y, keys, _ = run_onnxruntime(whole, inputs)
    model, _ = group_query(6, [6, 2], cache(2, 3), local_window_size=3, sliding_window_cache=1)
    actual = server.run(model, [*inputs[:3], *cache(2, 3), *inputs[5:]])
    close([actual[0], actual[1][0], actual[1][1, :, :2]], [y, keys[0, :, 3:], keys[1, :, :2]])


@pytest.mark.parametrize(("length", "n_old"), [(1, 0), (1, 2), (1, 5), (3, 0), (2, 3)])
def test_buffer_of_multi_head_attention(server, length, n_old):
    buffers = values(2, 2, 2, 6, 4)
    inputs = [*values(3, 2, length, 8), values(24), None, None, *buffers, np.int32([n_old])]
    node = microsoft("MultiHeadAttention", inputs, 3, num_heads=2, unidirectional=1)
    close(server.run(*node), run_onnxruntime(*node))


def test_scores_of_multi_head_attention(server):
    inputs = [values(2, 3, 8) for _ in range(3)] + [None, np.int32([3, 2]), values(1, 2, 3, 3)]
    model, inputs = microsoft("MultiHeadAttention", inputs, 4, num_heads=2)
    model.graph.output[3].type.tensor_type.elem_type = TensorProto.FLOAT
    close(server.run(model, inputs), run_onnxruntime(model, inputs))


@pytest.mark.parametrize("mask", [[[0, 0, 1, 1], [0, 0, 0, 0]], [4, 0, 2, 0]])
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_padding_on_the_left_and_throughout(server, mask, unidirectional):
    inputs = [values(2, 4, 8), values(8, 24), values(24), np.int32(mask)]
    node = microsoft(
        "Attention", inputs, num_heads=2, unidirectional=unidirectional, mask_filter_value=-30.0
    )
    close(server.run(*node), run_onnxruntime(*node))


def other_forms():
    x, projection = values(1, 2, 8), [values(1, 2, 8), values(8, 24), values(24)]
    gains = {"q_norm": values(WIDTH), "k_norm": values(WIDTH)}
    yield "q_norm_weight", group_query(1, [3], cache(1, 2), inputs=gains)
    yield "do_rotary=1", microsoft("Attention", projection, num_heads=2, do_rotary=1)
    mask = np.ones((1, 1, 4, 4), np.int32)
    yield "rank.mask.=4", microsoft("Attention", [*projection, mask], num_heads=2)
    yield "rank.query.=5", microsoft("MultiHeadAttention", [values(1, 2, 2, 3, 4)], num_heads=2)
    shared = [x, x, x, None, None, None, *values(2, 1, 2, 6, 4), np.int32([1])]
    beams = np.zeros((1, 2, 6), np.int32)
    yield "cache_indirection", microsoft("MultiHeadAttention", [*shared, beams], 3, num_heads=2)
    rotary = [x, np.int64([0]), values(4, 2), values(4, 2)]
    yield "is_packed_batching=1", microsoft("RotaryEmbedding", rotary, is_packed_batching=1)
    convolution = [x, values(2, 1, 3), None, values(2, 1, 2, 2)]
    yield "state_window=2", microsoft("CausalConvWithState", convolution, 2, state_window=2)


@pytest.mark.parametrize(("form", "node"), list(other_forms()))
def test_other_forms_are_refused_by_name(server, tmp_path, form, node):
    with pytest.raises(Refused, match=form):
        server.run(*node)
    onnx.save(node[0], tmp_path / "model.onnx")
    cli("check", tmp_path / "model.onnx")


def wrong_lengths():
    yield "needs 4 past tokens, but the cache has 2", group_query(1, [5], cache(1, 2))
    yield "cannot have 9 tokens", group_query(1, [9], cache(1, 9), total=4)
    yield "cannot have 1 tokens, of which 2", group_query(2, [1], cache(1, 4), total=4)
    yield "index 49 is out of range for size 40", group_query(1, [50], cache(1, 49))
    small = group_query(1, [5], cache(1, 2), sliding_window_cache=1, local_window_size=3)
    yield "cannot hold a window of 3", small


@pytest.mark.parametrize(("message", "node"), list(wrong_lengths()))
def test_lengths_that_do_not_fit(server, message, node):
    with pytest.raises(Refused, match=message):
        server.run(*node)


def test_symbolic_shapes_and_cost(tmp_path):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 17, "com.microsoft": 1]>
        g (float[b,s,8] x, float[8,24] w, float[b,1,p,2] past, int64[b,t] mask, int32[b] last)
          => (float[] y, float[] keys) {
          encoded = com.microsoft.Attention<num_heads = 2>(x, w)
          size = Shape<start = 1>(mask)
          total = Cast<to = 6>(size)
          y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(
            encoded, "", "", past, past, last, total)
        }""")
    onnx.save(model, tmp_path / "model.onnx")
    shapes = cli_json("shapes", tmp_path / "model.onnx")["values"]
    assert shapes["y"]["shape"] == ["b", "s", 4]
    assert shapes["keys"]["shape"] == ["b", 1, "max(p,t)", 2]
    # The projection, then two products in each attention, of two heads 4 and 2 wide.
    assert cli_json("info", tmp_path / "model.onnx")["multiply_adds"] == "16*b*s*s+8*b*s*t+192*b*s"
