"""What old models hold converts to later opsets, and passes take such models."""

import numpy as np
import onnx
import pytest
from edit_testing import Refused, assert_close, assert_equivalent, operators, run
from onnx import helper, numpy_helper

X = np.random.default_rng(0).standard_normal((2, 3, 4, 3)).astype(np.float32)
G = np.array([1, -2, 3], np.float32)
BY_CHANNEL = G.reshape(3, 1, 1)


def old_model(opset, body, **weights):
    """At IR version 3, where each weight is an input too."""
    model = onnx.parser.parse_model(
        f'<ir_version: 3, opset_import: ["": {opset}]>'
        f"g (float[2,3,4,3] x) => (float[A,B,C,D] y) {{ {body} }}"
    )
    for name, values in weights.items():
        tensor = numpy_helper.from_array(np.asarray(values), name)
        model.graph.initializer.append(tensor)
        model.graph.input.append(helper.make_tensor_value_info(name, tensor.data_type, tensor.dims))
    return model


# ONNX Runtime runs nothing before opset 7, so NumPy says what these mean.
EARLY = [
    (6, "y = Mul<broadcast=1, axis=1>(x, g)", X * BY_CHANNEL),
    (1, "y = Sub<broadcast=1, consumed_inputs=[0, 0]>(x, g)", X - G),
    (
        6,
        "m = ReduceMax<axes=[2, 3], keepdims=0>(x)\ny = Div<broadcast=1, axis=0>(x, m)",
        X / X.max((2, 3), keepdims=True),
    ),
    (1, "a = Abs(x)\ny = Pow<broadcast=1, axis=1>(a, g)", abs(X) ** BY_CHANNEL),
    (1, 'b = Less<broadcast=1, axis=1>(x, g)\ny = Cast<to="FLOAT">(b)', np.float32(X < BY_CHANNEL)),
    (6, "y = PRelu(x, g)", np.where(X < 0, X * BY_CHANNEL, X)),
    (1, "y = Concat(x, x)", np.concatenate([X, X], 1)),
    (1, "y = Reshape<shape=[0, 1, -1, 2]>(x)", X.reshape(2, 1, -1, 2)),
    (
        1,
        "y = Pad<paddings=[0, 0, 1, 0, 0, 0, 0, 2]>(x)",
        np.pad(X, [(0, 0), (0, 0), (1, 0), (0, 2)]),
    ),
    (1, "n = Constant<value=float {2}>()\ny = Tile(x, n, n)", np.tile(X, (1, 1, 2, 1))),
    (1, "n = Constant<value=float[2] {1, 2}>()\na, y = Split<axis=1>(x, n)", X[:, 1:]),
    (1, "y = Upsample<height_scale=2.0, width_scale=3.0>(x)", X.repeat(2, 2).repeat(3, 3)),
    (1, "y = GlobalLpPool<p=1.0>(x)", abs(X).sum((2, 3), keepdims=True)),
    (1, "y = Selu(x)", 1.0507 * np.where(X > 0, X, 1.6732 * np.expm1(X))),
    (1, "y, mask = Dropout<is_test=1>(x)", X),
    (
        1,
        "v = Abs(g)\ny = BatchNormalization"
        "<is_test=1, epsilon=0.0, consumed_inputs=[0, 0, 0, 1, 1]>(x, g, g, g, v)",
        (X - BY_CHANNEL) / np.sqrt(abs(BY_CHANNEL)) * BY_CHANNEL + BY_CHANNEL,
    ),
    (
        1,
        "s = ImageScaler<scale=2.0, bias=[1.0, -2.0, 3.0]>(x)\ny = Mul<broadcast=1, axis=1>(s, g)",
        (X * 2 + BY_CHANNEL) * BY_CHANNEL,
    ),
    (8, "y = ConstantFill<value=2.0>(x)", np.full_like(X, 2)),
    (
        8,
        "s = Shape(g)\ny = ConstantFill<input_as_shape=1, extra_shape=[1, 1, 2]>(s)",
        np.zeros((3, 1, 1, 2), np.float32),
    ),
    (7, "y = GivenTensorFill<shape=[1, 3, 1, 1], values=[1.0, -2.0, 3.0]>()", BY_CHANNEL[None]),
]


@pytest.mark.parametrize(("opset", "body", "expected"), EARLY, ids=[row[1] for row in EARLY])
@pytest.mark.parametrize("target", [7, 9, 13, 21])
def test_early_forms(editor, opset, body, expected, target):
    converted = editor.valid(old_model(opset, body, g=G), f"set-opset {target}")
    assert_close(run(converted, {"x": X}), [expected])


def test_broadcast_along_an_axis_of_an_unknown_rank(editor):
    model = old_model(6, "h = example.Identity(x)\ny = Mul<broadcast=1, axis=1>(h, g)", g=G)
    model.opset_import.add(domain="example", version=1)
    for target in 7, 13:
        converted = editor.valid(model, f"set-opset {target}")
        next(node for node in converted.graph.node if node.domain).domain = ""
        assert_close(run(converted, {"x": X}), [X * BY_CHANNEL])


STRAYS = [
    "y = ImageScaler<scale=0.5, bias=[1.0, 2.0, 3.0]>(x)",
    "y = Crop<border=[1, 2, 0, 1]>(x)",
    "y = Crop<border=[1, 0, 0, 0], scale=[3, 2]>(x)",
    "y = Affine<alpha=2.0, beta=3.0>(x)",
    "y = ParametricSoftplus<alpha=2.0, beta=30.0>(x)",
    "y = ScaledTanh<alpha=2.0, beta=3.0>(x)",
    "y = Scale<scale=3.0>(x)",
    "y = ThresholdedRelu<alpha=0.5>(x)",
    "y = MeanVarianceNormalization(x)",
    "y = MeanVarianceNormalization<across_channels=1>(x)",
    "y = MeanVarianceNormalization<normalize_variance=0>(x)",
    "s = Shape(g)\ny = DynamicSlice(x, one, s, one)",
    "y = LayerNormalization(x, g, g)",
    "y = SimplifiedLayerNormalization<axis=-1, epsilon=0.01>(x, g)",
    "a = Affine<alpha=2.0, beta=3.0>(x)\nb = Clip<max=3.0>(a)\n"
    "y = ScaledTanh<alpha=2.0, beta=3.0>(b)",
]


@pytest.mark.parametrize("body", STRAYS)
@pytest.mark.parametrize("target", [7, 8, 9, 13, 21])
def test_operators_that_the_standard_lacks(editor, body, target):
    model = old_model(8, body, g=G, one=[1])
    converted = editor.valid(model, f"set-opset {target}")
    assert all(onnx.defs.has(name, target) for name in operators(converted))
    assert_equivalent(converted, model)


@pytest.mark.parametrize("target", [6, 8, 13])
def test_an_unknown_standard_operator_stands_in_the_way(editor, target):
    with pytest.raises(Refused, match=r"y \(ATen\): opset \d+ does not have this operator"):
        editor.edit(old_model(8, "y = ATen(x)"), f"set-opset {target}")


def test_statistics_for_each_element(editor):
    body = "v = Abs(m)\ny = BatchNormalization<spatial=0>(x, m, m, m, v)"
    model = old_model(7, body, m=X[0])
    assert_equivalent(editor.valid(model, "set-opset 15"), model)


@pytest.mark.parametrize("lengths", ['""', "lengths"])
@pytest.mark.parametrize("direction", [0, 1])
def test_scan_over_a_batch(editor, lengths, direction):
    body = f"""first = ReduceMax<axes=[1], keepdims=0>(x)
        last, all = Scan<num_scan_inputs=1, directions=[{direction}],
          body=b (float[4,3] sum, float[4,3] item) => (float[4,3] next, float[4,3] out) {{
            next = Add(sum, item)
            out = Mul(next, item)
          }}>({lengths}, first, x)
        end = Unsqueeze<axes=[1]>(last)
        y = Concat<axis=1>(all, end)"""
    model = old_model(8, body, lengths=[2, 3])
    for target in 9, 11, 21:
        converted = editor.valid(model, f"set-opset {target}")
        assert_equivalent(converted, model)
    if lengths != "lengths":
        assert_equivalent(editor.valid(converted, "set-opset 8"), model)


def test_a_model_from_before_opset_imports(editor):
    model = old_model(1, "y = Mul<broadcast=1, axis=1>(x, g)", g=G)
    model.ir_version = 2
    del model.opset_import[:]
    assert_close(run(editor.valid(model, "set-opset 13"), {"x": X}), [X * BY_CHANNEL])


SCALED_CONVOLUTION = """c = Conv(x, w)
    d = Dropout<is_test=1>(c)
    y = Mul<broadcast=1, axis=1>(d, g)"""
W = np.arange(9, dtype=np.float32).reshape(3, 3, 1, 1) / 8


def test_passes_take_old_models(editor):
    model = old_model(6, SCALED_CONVOLUTION, g=G, w=W)
    expected = [np.einsum("nchw,oc->nohw", X, W[:, :, 0, 0]) * BY_CHANNEL]
    simplified = editor.valid(model, "pass simplify")
    assert operators(simplified) == ["Conv"]
    assert_close(run(simplified, {"x": X}), expected)
    halved = editor.valid(model, "pass float16")
    assert onnx.TensorProto.FLOAT16 in {tensor.data_type for tensor in halved.graph.initializer}
    assert_close(run(halved, {"x": X}), expected, 1e-2, 1e-2)


def test_a_pass_that_changes_nothing_converts_nothing(editor):
    model = old_model(6, SCALED_CONVOLUTION, g=G, w=W)
    assert editor.edit(model, "pass fuse-gelu") == model
    assert not editor.changed
