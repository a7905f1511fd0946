"""Rewrites of models that hold ONNX Runtime's own operators, judged by it with and without its
optimiser."""

import numpy as np
import pytest
from edit_testing import assert_equivalent, operators, random_feed, run
from onnx import TensorProto, numpy_helper
from real_models import error_between, open_session

MS = "com.microsoft."
TOKENS = "float[1,3,16] x"


def weight(*shape):
    numbers = np.random.default_rng(sum(shape)).normal(0, 0.3, shape).round(3).ravel()
    return f"float[{','.join(map(str, shape))}] {{{', '.join(map(str, numbers))}}}"


def build(editor, inputs, body):
    imports = '<opset_import: ["": 17, "com.microsoft": 1]>'
    return editor.edit(f"{imports} g ({inputs}) => (y) {{\n{body}\n}}")


def assert_near(edited, model, feed):
    for optimized in False, True:
        results = open_session(edited.SerializeToString(), optimized).run(None, feed)
        assert error_between(results, run(model, feed)) < 5e-3


def weight_types(model):
    weights = [each for each in model.graph.initializer if len(each.dims) > 0]
    return {each.data_type for each in weights} & {TensorProto.FLOAT, TensorProto.FLOAT16}


ROW = weight(16)
FUSED = [
    (
        TOKENS + ", int32[1,3] mask",
        f"y = {MS}Attention(x, {weight(16, 48)}, {weight(48)}, mask, num_heads=2,"
        " mask_filter_value=-3e38)",
    ),
    (TOKENS, f"y = {MS}MultiHeadAttention(x, x, x, {weight(48)}, num_heads=2)"),
    (
        TOKENS,
        f"y, k, v = {MS}GroupQueryAttention(x * {ROW}, x, x, seqlens_k=int32[1] {{2}},"
        " total_sequence_length=int32 {3}, num_heads=2, kv_num_heads=2)",
    ),
    (TOKENS, f"y = {MS}RotaryEmbedding(x, [1], {weight(5, 4)}, {weight(5, 4)})"),
    (TOKENS, f"y = {MS}SkipLayerNormalization(x, Relu(x), {ROW}, {ROW})"),
    (TOKENS, f"y = {MS}SkipSimplifiedLayerNormalization(x, Relu(x), {ROW})"),
    (TOKENS, f"y = SimplifiedLayerNormalization(x, {ROW})"),
    (TOKENS, f"y = {MS}Gelu({MS}QuickGelu({MS}FastGelu({MS}BiasGelu(x, {ROW}), {ROW})))"),
    (TOKENS, f"y = {MS}FusedMatMul(x, {weight(8, 16)}, transB=1, alpha=0.5)"),
    ("float[3,16] x", f'y = {MS}FusedGemm(x, {weight(16, 16)}, {ROW}, activation="Relu")'),
    ("float[1,2,5,5] x", f'y = {MS}FusedConv(x, {weight(4, 2, 3, 3)}, activation="Relu")'),
    (
        "int32[1,3] x",
        f"y, count = {MS}EmbedLayerNormalization(x, word_embedding={weight(4, 16)},"
        f" position_embedding={weight(5, 16)}, gamma={ROW}, beta={ROW})",
    ),
]


@pytest.mark.parametrize(("inputs", "body"), FUSED, ids=range(len(FUSED)))
def test_fused_operators_narrow_and_widen(editor, inputs, body):
    model = build(editor, inputs, body)
    narrow = editor.edit(model, "pass float16")
    assert weight_types(narrow) == {TensorProto.FLOAT16}
    assert_near(narrow, model, random_feed(model))
    wide = editor.edit(narrow, "pass float32")
    assert weight_types(wide) == {TensorProto.FLOAT}
    assert "Cast" not in operators(wide)
    assert_near(wide, model, random_feed(model))


def test_a_mask_that_float16_cannot_hold_keeps_its_attention_wide(editor):
    body = f"y = {MS}MultiHeadAttention(x, x, x, attention_bias=bias, num_heads=2)"
    model = build(editor, TOKENS + ", float[1,1,3,3] bias", body)
    feed = random_feed(model) | {"bias": np.full((1, 1, 3, 3), -1e9, np.float32)}
    assert_near(editor.edit(model, "pass float16"), model, feed)


PACKED = f"uint8[2,1,8] {{{', '.join(map(str, range(0, 256, 16)))}}}"


@pytest.mark.parametrize(
    "node",
    [
        f"MatMulNBits({weight(1, 16)}, {PACKED}, {weight(2)}, K=16, N=2, bits=4, block_size=16)",
        f"GatherBlockQuantized({PACKED}, [1], {weight(2, 1, 1)}, quantize_axis=2, block_size=16)",
    ],
    ids=["product", "lookup"],
)
def test_packed_weights_and_their_scales_stay(editor, node):
    model = build(editor, "float[1] x", f"y = x + {MS}{node}")
    simplified = editor.edit(model, "pass simplify")
    assert operators(simplified) == operators(model)
    assert_equivalent(simplified, model)
    narrow = editor.edit(model, "pass float16")
    assert_near(narrow, model, random_feed(model))
    assert all(numpy_helper.to_array(each).dtype != np.float16 for each in narrow.graph.initializer)


def test_nothing_is_rounded_on_its_way_to_a_product_in_8_bits(editor):
    body = f"""a = {MS}MultiHeadAttention(x, x, x, num_heads=2)
               y = {MS}MatMulNBits(a, {PACKED}, {weight(2)}, K=16, N=2, bits=4, block_size=16,
                                   accuracy_level=4)"""
    model = build(editor, TOKENS, body)
    assert operators(editor.edit(model, "pass float16")) == operators(model)


def test_a_fused_node_that_stays_keeps_its_bias(editor):
    body = f"""q, scale, zero = DynamicQuantizeLinear({MS}BiasGelu(x, {weight(1100)}))
               y = Cast(q, to=float) * (scale * 0.001)"""
    model = build(editor, "float[2,1100] x", body)
    narrow = editor.edit(model, "pass float16")
    assert weight_types(narrow) == {TensorProto.FLOAT}
    (scaling,) = [node for node in narrow.graph.node if "scale" in node.input]
    assert scaling.op_type == "Mul"
