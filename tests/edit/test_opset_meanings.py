"""Each spelling of a node at another opset computes what the node did, on awkward inputs too."""

import itertools

import numpy as np
import onnx
import pytest
from edit_testing import Refused, assert_close, assert_equivalent, operators, random_feed, run
from onnx.reference import ReferenceEvaluator

IMAGE = "float[N,4,H,W] x"
SIZES = [{"N": 2, "H": 5, "W": 7}, {"N": 1, "H": 8, "W": 3}]
NO_ROWS = {"N": 0, "H": 5, "W": 7}


def source(opset, body, inputs=IMAGE):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => (y) {{\n{body}\n}}'


def feed_for(model, sizes, **given):
    shapes = {
        info.name: [
            sizes.get(dim.dim_param, 3) if dim.dim_param else dim.dim_value
            for dim in info.type.tensor_type.shape.dim
        ]
        for info in model.graph.input
    }
    feed = random_feed(model, **{name: max(size, 1) for name, size in sizes.items()})
    for name, values in feed.items():
        feed[name] = (
            np.array(given[name], values.dtype)
            if name in given
            else np.resize(values, shapes[name])
        )
    return feed


def check(editor, model, targets, sizes=SIZES, **given):
    model = editor.valid(model)
    feeds = [feed_for(model, each, **given) for each in sizes]
    expected = [run(model, feed) for feed in feeds]
    for target in targets:
        converted = editor.valid(model, f"set-opset {target}")
        assert converted.graph.output == model.graph.output
        for feed, results in zip(feeds, expected, strict=True):
            assert_close(run(converted, feed), results, 1e-4, 1e-5)
    return converted


MAY_BE_EMPTY = [
    (11, "y = Softmax(x, axis=2)", [13, 21]),
    (11, "y = Softmax(Transpose(x), axis=1)", [13, 21]),
    (13, "y = LogSoftmax(x, axis=1)", [12, 7]),
    (14, "y = Reshape(x, Gather(Shape(x), [1, 0, 3, 2]), allowzero=1)", [13, 7]),
    (15, "y = Reshape(x, Concat(Shape(x, end=1), [-1], axis=0), allowzero=1)", [13, 9]),
    (15, "y = Reshape(x, Concat([-1], Gather(Shape(x), [2, 3, 0]), axis=0), allowzero=1)", [13]),
    (15, "y = Shape(x, start=-3, end=-1)", [14, 9]),
    (18, "a, b, y = Split(x, axis=3, num_outputs=3)\n", [17, 11, 9]),
    (18, "y = ReduceSumSquare(x, noop_with_empty_axes=1)", [17, 11]),
    (18, "y = ReduceMax(x, [2], noop_with_empty_axes=1)", [17]),
    (14, "y = Trilu(x, 1, upper=0)", [13, 9, 7]),
    (17, "y = LayerNormalization(Transpose(x, perm=[0, 2, 3, 1]), [1, 2, 3, 4])", [16, 7]),
    (13, "y = Slice(x, [-2, 1], [-100, 100], [2, 3], [-2, 3])", [9, 7]),
    (13, "y = Gather(x, [-1, 0], axis=-1)", [10]),
    (12, "y = ArgMax(Floor(x), axis=-2, select_last_index=1)", [11, 7]),
    (11, "y = CumSum(x, 2, exclusive=1, reverse=1)", [10]),
    (13, "y = Where(x > 0, x, Log(x * 0))", [8, 7]),
    (13, "y = Max(x, ReduceMean(x, [2]), 0.5)", [7]),
]


@pytest.mark.parametrize(("opset", "body", "targets"), MAY_BE_EMPTY)
def test_sizes_may_be_zero(editor, opset, body, targets):
    sizes = [SIZES[0], NO_ROWS] if "Split" in body else [*SIZES, NO_ROWS]
    check(editor, source(opset, body), targets, sizes)


ANY_SIZES = [
    (9, "y = MeanVarianceNormalization(x)", [13, 7]),
    (13, "y = Squeeze(ReduceSum(x, [1, 2]), [-2, 1])", [10]),
    (26, "y = CumProd(x, 1 - Min(Gather(Shape(x), 0), 2), reverse=1)", [25, 11]),
    (
        11,
        "y = Scan(x, num_scan_inputs=1, scan_input_axes=[-1], scan_output_axes=[-2],"
        " body=(item) => (result) { result = Relu(item) })",
        [10],
    ),
    (21, "y = GroupNormalization(x, [1, 2, 3, 4], [4, 3, 2, 1], num_groups=2)", [20, 18, 9]),
    (19, "y = Pad(x, [2, -1, 1, 2], , [2, -1], mode=wrap)", [18, 10]),
    (13, "y = Pad(x, Concat([0, 0, 1, -1], Shape(x), axis=0), 2.5)", [10, 9]),
    (13, "y = Pad(x, Concat([0, 0, 0, 0], Shape(x) / 2, axis=0), mode=reflect)", [10]),
    (13, "y = Pad(x, Concat(Shape(x), [0, 0, -1, 1], axis=0), mode=edge)", [10]),
    (13, "y = Clip(x, ReduceMean(x, keepdims=0))", [10]),
    (13, "y = Clip(x, 1, -1)", [10]),
    (13, "y = Clip(Cast(x * 9, to=int64), -2, 3)", [11, 7]),
    (13, "y = Min(Cast(x * 9, to=int64) * 1152921504606846977 / 7, 3)", [11, 7]),
    (14, "y = Cast(x * 40, to=int8) * Cast(x * 30, to=int8)", [13, 7]),
    (13, "y = Round(Floor(x * 8) / 2)", [10, 7]),
    (13, "y = DepthToSpace(Concat(x, -x, axis=1), blocksize=2, mode=CRD)", [10]),
    (13, "y = TopK(x, 2, largest=0)[1]", [10, 7]),
    (13, "y = GatherElements(x, ArgMax(x, axis=2) - Gather(Shape(x), 2), axis=2)", [10]),
    (13, "y = GatherND(x, ArgMax(ReduceSum(x, [3], keepdims=0), axis=2), batch_dims=2)", [11, 9]),
    (13, "y = DequantizeLinear(QuantizeLinear(x, [0.1, 0.2, 0.03, 1]), [1, 2, 3, 4.0])", [12, 9]),
    (17, "y = DFT(Unsqueeze(x, [4]), 6, axis=2)", [20, 16, 9]),
    (20, "y = DFT(Concat(Unsqueeze(x, [4]), Unsqueeze(Cos(x), [4]), axis=4), inverse=1)", [19, 13]),
    (20, "y = DFT(Unsqueeze(x, [4]), onesided=1)", [19, 13]),
    (
        23,
        "y = Attention(x, Slice(x, [0], [2], [1]), Slice(x, [2], [4], [1]), is_causal=1)",
        [22, 11],
    ),
    (23, "y = RMSNormalization(x, ReduceMean(x, [0, 1], keepdims=0), axis=2)", [22, 11]),
]


@pytest.mark.parametrize(("opset", "body", "targets"), ANY_SIZES)
def test_sizes_are_not_known(editor, opset, body, targets):
    check(editor, source(opset, body), targets)


@pytest.mark.parametrize(
    "body",
    [
        "ReduceMean(x, axes)",
        "ReduceL2(x, axes, keepdims=0)",
        "Unsqueeze(x, axes)",
        "Squeeze(ReduceSum(x, axes), axes)",
    ],
)
@pytest.mark.parametrize("axes", [[-1, 1], [2, 0]])
def test_axes_come_from_an_input(editor, body, axes):
    body = f"r = {body}\ny = Concat(Cast(Shape(r), to=float), Reshape(r, [-1]), axis=0)"
    model = source(18, body, IMAGE + ", int64[2] axes")
    check(editor, model, [17, 12, 11], axes=axes)


@pytest.mark.parametrize(
    "equation",
    [
        "bhqd,bhkd->bhqk",
        "...qd,...kd",
        "abcd,abcd->",
        "abcd,abce,afce->fd",
        "abcd,efgh->ha",
        "bacd",
    ],
)
def test_einsum(editor, equation):
    operands = ", ".join(["x", "Tanh(x)", "Cos(x)"][: equation.count(",") + 1])
    check(editor, source(12, f"y = Einsum({operands}, equation='{equation}')"), [11, 7], SIZES[1:])


@pytest.mark.parametrize("operator", ["MaxPool", "AveragePool", "AveragePool+", "LpPool"])
@pytest.mark.parametrize(("kernel", "stride", "pad"), [(2, 2, 1), (3, 2, 0), (2, 3, 1), (1, 2, 0)])
def test_pools_that_round_up(editor, operator, kernel, stride, pad):
    counts = ", count_include_pad=1" if "+" in operator else ""
    window = f"kernel_shape={[kernel] * 2}, strides={[stride] * 2}, pads={[pad] * 4}{counts}"
    check(editor, source(22, f"y = {operator.strip('+')}(x, ceil_mode=1, {window})"), [21, 17, 9])
    if operator != "MaxPool":
        body = f"y = {operator.strip('+')}(x, ceil_mode=1, dilations=[2, 1], {window})"
        check(editor, source(22, body), [17])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("aligns", [0, 1])
def test_grid_sample(editor, mode, padding, aligns):
    body = f"y = GridSample(x, grid, mode={mode}, padding_mode={padding}, align_corners={aligns})"
    check(editor, source(20, body, IMAGE + ", float[N,6,5,2] grid"), [16, 11])


@pytest.mark.parametrize(("dtype", "blocks"), [("int4", ", block_size=4"), ("float8e4m3fn", "")])
def test_weights_of_a_type_that_the_opset_lacks(editor, dtype, blocks):
    scales = "float[2,2] {1, 2, 3, 4}" if blocks else "float[2] {1, 2}"
    stored = "1, 18, 35, 200, 100, 6, 247"  # a byte has two elements of four bits
    weights = f"{dtype}[2,7] {{{stored if blocks else stored + ', ' + stored}}}"
    axis = 1 if blocks else 0
    body = f"y = x @ Transpose(DequantizeLinear({weights}, {scales}, axis={axis}{blocks}))"
    check(editor, source(21, body), [19, 17, 11], SIZES[:1])


# These are newer than ONNX Runtime.
@pytest.mark.parametrize(
    "body",
    [
        "y = Expm1(x / 1000) + Log1p(Abs(x) / 1000)",
        "y = GeGLU(x, Cos(x), approximate=tanh) + SwiGLU(x, Sin(x), alpha=2)",
        "y = Gemm(x, ReduceMean(x, [0, 1], keepdims=0), [1.0], transA=1, alpha=2, beta=3)",
        "y = MeanVarianceNormalization(x, epsilon=0.5)",
        "y = HammingWindow(Gather(Shape(x), 3))",
    ],
)
def test_the_newest_opset(editor, body):
    model = editor.valid(source(29, body))
    feed = feed_for(model, SIZES[0])
    expected = ReferenceEvaluator(model).run(None, feed)
    for target in 21, 11:
        assert_close(run(editor.valid(model, f"set-opset {target}"), feed), expected, 1e-4, 1e-7)


def test_an_expression_may_use_what_its_opset_lacks(editor):
    body = "y = LayerNormalization(Trilu(x), ReduceMean(x, [0, 1, 2], keepdims=0))[2]"
    old, new = (editor.valid(source(opset, body)) for opset in (11, 17))
    assert_equivalent(old, new)


TRANSFORMS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
]
INTERPOLATIONS = [
    "mode=nearest",
    "mode=nearest, nearest_mode=ceil",
    "mode=linear",
    "mode=cubic, exclude_outside=1",
    "mode=linear, antialias=1",
    "mode=cubic, antialias=1",
]
RESIZINGS = [
    "x, , [0.6, 1.7], axes=[3, 2]",
    "x, , , [4, 9], axes=[-2, -1]",
    "x, , , [3, 6], axes=[2, 3], keep_aspect_ratio_policy=not_larger",
    "x, , , [9, 4], axes=[2, 3], keep_aspect_ratio_policy=not_smaller",
    "x, , [1, 1, 2, 3]",
]


@pytest.mark.parametrize(("transform", "how"), itertools.product(TRANSFORMS, INTERPOLATIONS))
def test_resize_on_the_way_down(editor, transform, how):
    for operands in RESIZINGS:
        body = f"y = Resize({operands}, {how}, coordinate_transformation_mode={transform})"
        check(editor, source(19, body), [17, 11, 9], SIZES[:1])


def test_resize_stays_one_node_where_it_can(editor):
    model = source(19, "y = Resize(x, , , [4, 9], axes=[2, 3], mode=linear)", "float[1,4,5,7] x")
    assert operators(check(editor, model, [13, 11])) == ["Resize"]
    assert operators(check(editor, source(19, "y = Resize(x, , [1, 1, 2, 2])"), [7])) == [
        "Upsample"
    ]


def test_resize_crops(editor):
    body = (
        "y = Resize(x, [0.2, -0.3, 0.9, 1.2], , [4, 9], axes=[2, 3], mode=linear,"
        " coordinate_transformation_mode=tf_crop_and_resize, extrapolation_value=7)"
    )
    check(editor, source(19, body), [17, 11, 10])


@pytest.mark.parametrize(
    "how", ["nearest_mode=floor", "nearest_mode=ceil", "mode=nearest", "mode=linear"]
)
def test_tensorflows_half_pixel_on_the_way_up(editor, how):
    mode = "coordinate_transformation_mode=tf_half_pixel_for_nn"
    body = f"y = Resize(x, float[0] {{}}, [1, 1, 0.7, 2.3], {how}, {mode})"
    converted = check(editor, source(11, body), [13, 21])
    assert "tf_half" not in str(converted)


@pytest.mark.parametrize("scales", [[1, 1, 0.6, 0.4], [1, 1, 0.6, 1.7], [1, 1, 2.5, 1.5]])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_resize_10_rounds_by_its_scales(editor, scales, mode):
    computed = source(10, f"y = Resize(x, scales, mode={mode})", IMAGE + ", float[4] scales")
    check(editor, computed, [11, 13, 21, 9], scales=scales)
    check(editor, source(10, f"y = Resize(x, {scales}, mode={mode})"), [13, 9, 7])


def test_upsample_with_computed_scales_stays_one_node(editor):
    model = source(9, "y = Upsample(x, scales)", IMAGE + ", float[4] scales")
    assert operators(check(editor, model, [10, 13], scales=[1, 1, 2.5, 1.5])) == ["Resize"]


def revealed(model):
    """A valid copy in which the unknown operator is the standard one of that name."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    del copy.graph.value_info[:]
    for node in copy.graph.node:
        node.domain = ""
    onnx.checker.check_model(copy, full_check=True)
    return copy


def behind_unknown_operator(opset, body, stale="float[2,3,4]"):
    """Nobody knows the first node, and the type that is stored for it may be wrong."""
    return onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": {opset}, "example": 1]>
        g (float[2,3,4,5] x) => (float[A,B,C,D] y) <{stale} h> {{
          h = example.Identity(x)
          {body}
        }}""")


@pytest.mark.parametrize(
    ("opset", "body", "targets"),
    [
        (13, "y = Softmax<axis=-2>(h)", [12, 11]),
        (13, "y = LogSoftmax<axis=2>(h)", [12, 7]),
        (13, "y = Hardmax<axis=2>(h)", [11]),
        (11, "y = Softmax<axis=2>(h)", [13, 21]),
        (9, "y = Clip<min=0.25, max=0.5>(h)", [11, 13, 21]),
        (9, "y = Pad<pads=[0, 0, 1, 1, 0, 0, 1, 1], value=3.0>(h)", [11, 13, 21]),
        (20, "y = Gelu(h)", [19, 13, 9]),
        (17, "s = Constant<value=float[5] {1,2,3,4,5}>()\ny = LayerNormalization(h, s)", [16, 11]),
        (
            17,
            "s = Constant<value=float[5] {1,2,3,4,5}>()\ny = LayerNormalization<axis=2>(h, s)",
            [13],
        ),
    ],
)
def test_a_stored_type_proves_nothing(editor, opset, body, targets):
    model = behind_unknown_operator(opset, body)
    feed = random_feed(model)
    for target in targets:
        converted = editor.edit(model, f"set-opset {target}")
        assert_close(run(revealed(converted), feed), run(revealed(model), feed), 1e-4, 1e-5)


def test_what_needs_an_unknown_rank_is_refused(editor):
    with pytest.raises(Refused, match=r"y \(Concat\): the rank of “h” is not known"):
        editor.edit(behind_unknown_operator(11, "y = Concat<axis=-1>(h, h)"), "set-opset 10")


@pytest.mark.parametrize("axis", ["0", "2", "-1", "Size(Shape(x)) - 2"])
def test_a_running_sum_of_nothing(editor, axis):
    empty = [NO_ROWS, {"N": 2, "H": 0, "W": 3}, {"N": 0, "H": 0, "W": 0}]
    check(editor, source(14, f"y = CumSum(x, {axis}, reverse=1)"), [10, 9], SIZES + empty)


@pytest.mark.parametrize(("start", "limit"), [(0, 1.2), (-0.7, 1.1), (0.3, 2.4), (0, 1), (1, 0)])
def test_a_range_of_floats_keeps_its_length(editor, start, limit):
    model = source(13, "y = Range(start, limit, 0.1)", "float start, float limit")
    check(editor, model, [10, 9], start=start, limit=limit)
    check(editor, source(13, f"y = x + Range({start:.1f}, {limit:.1f}, 0.1)", "float[1] x"), [10])


@pytest.mark.parametrize("mode", ["linear", "cubic", "nearest"])
@pytest.mark.parametrize("inputs", [IMAGE, "float[2,4,5,7] x"])
def test_a_resize_that_keeps_the_shape_copies(editor, mode, inputs):
    body = f"y = Resize(x, scales=float[4] {{1, 1, 1.15, 1.1}}, mode={mode}, nearest_mode=floor)"
    check(editor, source(13, body, inputs), [10, 9])


@pytest.mark.parametrize("end", [2**31 - 1, 2**31, 2**63 - 1])
def test_a_backward_slice_to_the_highest_integer(editor, end):
    check(editor, source(13, f"y = Slice(x, [-1], [{end}], [3], [-2])"), [9, 7])
    model = source(13, "y = Slice(x, [-1], end, [3], [-2])", IMAGE + ", int64[1] end")
    check(editor, model, [9], end=[end])
