"""dynamic-batch: with any number of items, each gives what it gives alone in the original."""

import numpy as np
import onnx
import pytest
from batch_graphs import random_model
from burin_testing import cli
from edit_testing import (
    Refused,
    assert_close,
    assert_equivalent,
    operators,
    random_feed,
    run,
    runnable_cases,
)


def declared(info):
    return [dim.dim_param or dim.dim_value or None for dim in info.type.tensor_type.shape.dim]


def batch_axis(info):
    return next((i for i, size in enumerate(declared(info)) if str(size).endswith("N")), None)


def assert_items_apart(edited, original, **sizes):
    for count in 1, 3:
        feeds = [random_feed(original, seed, **sizes) for seed in range(count)]
        feed = dict(feeds[0])
        for info in edited.graph.input:
            if batch_axis(info) is not None:
                feed[info.name] = np.concatenate([f[info.name] for f in feeds], batch_axis(info))
            elif info.name in feed:
                feeds = [each | {info.name: feed[info.name]} for each in feeds]
        alone = [run(original, each) for each in feeds]
        for i, (info, whole) in enumerate(zip(edited.graph.output, run(edited, feed), strict=True)):
            for size, actual in zip(declared(info), whole.shape, strict=True):
                if isinstance(size, int) or str(size).endswith("N"):
                    assert eval(str(size), sizes | {"N": count}) == actual
            axis = batch_axis(info)
            if axis is None and whole.shape != alone[0][i].shape:
                grown = np.not_equal(whole.shape[: alone[0][i].ndim], alone[0][i].shape)
                axis = int(np.argmax(grown))
            parts = [whole] * count if axis is None else np.split(whole, count, axis)
            for part, results in zip(parts, alone, strict=True):
                assert part.shape in (results[i].shape, (1, *results[i].shape))
                assert_close(part.reshape(results[i].shape), results[i], 1e-4, 1e-5)


def build(editor, inputs, body, opset=18, rest=""):
    imports = f'<opset_import: ["": {opset}, "local": 1, "com.microsoft": 1]>'
    return editor.valid(f"{imports} g ({inputs}) => (y) {{\n{body}\n}}\n{rest}")


@pytest.mark.parametrize("first", range(0, 400, 50))
def test_random_graphs_keep_their_items_apart(editor, first):
    refusals = []
    for seed in range(first, first + 50):
        print("seed", seed)
        model, size = random_model(seed)
        try:
            edited = editor.valid(model, "dynamic-batch N")
        except Refused as refusal:
            # With all sizes fixed, everything that these graphs hold can be mended.
            assert seed % 2, refusal
            refusals.append(refusal)
            continue
        assert_items_apart(edited, model, S=size)
    assert len(refusals) <= 8, refusals


def test_random_graphs_for_two_items_are_kept_or_refused(editor):
    n_kept = 0
    for seed in range(300):
        print("seed", seed)
        model, size = random_model(seed, count=2)
        try:
            edited = editor.valid(model, "dynamic-batch N")
        except Refused:
            continue
        if batch_axis(edited.graph.input[0]) != 0:
            continue
        n_kept += 1
        assert_equivalent(edited, model, S=size)
        x = random_feed(edited, S=size)["x"]
        for info, whole, part in zip(
            edited.graph.output, run(edited, {"x": x}), run(edited, {"x": x[:1]}), strict=True
        ):
            if batch_axis(info) is not None and part.shape[batch_axis(info)] == 1:
                assert_close(whole.take([0], batch_axis(info)), part, 1e-4, 1e-5)
    assert n_kept >= 50


def test_the_backend_suite_keeps_its_results_beside_further_items(editor):
    n_kept = 0
    for case, model, feed, expected in runnable_cases():
        if not all(isinstance(value, np.ndarray) for value in [*feed.values(), *expected]):
            continue
        print(case.name)
        try:
            edited = editor.valid(model, "dynamic-batch N")
        except Refused:
            continue
        n_kept += 1
        doubled = dict(feed)
        for info in edited.graph.input:
            if batch_axis(info) is not None:
                given = feed[info.name]
                other = given / 2 if given.dtype.kind == "f" else given
                doubled[info.name] = np.concatenate([given, other], batch_axis(info))
        for info, whole, first in zip(
            edited.graph.output, run(edited, doubled), expected, strict=True
        ):
            if batch_axis(info) is not None:
                part = np.split(whole, 2, batch_axis(info))[0]
                assert_close(part.ravel(), first.ravel(), case.rtol, max(case.atol, 1e-5))
    assert n_kept >= 900


BATCHED = [
    "y = Reshape(x, [{B}, 24])",
    "y = Reshape(x, [{B}, -1])",
    "y = Reshape(Reshape(x, [{B} * 4, 6]) * 2, [{B}, 2, 2, 6])",
    "t = Transpose(x, perm=[1, 0, 2])\nh = Softmax(Reshape(t, [4, {B} * 2, 3]))\n"
    "y = Transpose(Reshape(h, [4, {B}, 6]), perm=[1, 0, 2])",
    "t = Reshape(Transpose(x, perm=[1, 0, 2]), [4 * {B}, 6])\n"
    "y = Transpose(Reshape(Softmax(t), [4, {B}, 6]), perm=[1, 0, 2])",
    "y = Concat(Expand([[[1.0, 2, 3, 4, 5, 6]]], [{B}, 1, 6]), x, axis=1)",
    "y = Expand(Unsqueeze(x, [1]), [{B}, 2, 4, 6])",
    "y = Resize(x, sizes=[{B}, 4, 12])",
    "y = If(true, then_branch=() => (t) {{ t = Reshape(x, [{B}, 24]) }}, "
    "else_branch=() => (e) {{ e = Flatten(x) }})",
]


@pytest.mark.parametrize("traced", [1, 2])
@pytest.mark.parametrize("body", BATCHED)
def test_a_dynamic_batch_gives_each_item_its_own_result(editor, traced, body):
    def build(size):
        text = body.format(B=size)
        for factor in 2, 4:
            text = text.replace(f"{size} * {factor}", str(size * factor)).replace(
                f"{factor} * {size}", str(size * factor)
            )
        return editor.valid(
            f'<opset_import: ["": 18]> g (float[{size},4,6] x) => (y) {{\n{text}\n}}'
        )

    dynamic = editor.valid(build(traced), "dynamic-batch N")
    assert dynamic.graph.output[0].type.tensor_type.shape.dim[0].dim_param == "N"
    for size in 1, 5:
        assert_equivalent(dynamic, build(size))


MENDED = {
    "slice": "y = x - ReduceMean(Slice(x, [0, 0], [1, 2]), [1])",
    "squeeze": "y = Reshape(Squeeze(Unsqueeze(x, [3])), [1, -1])",
    "squeeze and back": "y = Unsqueeze(Softmax(Squeeze(x, [0]), axis=0), [0])",
    "first item": "y = Transpose(Gather(x, 0))",
    "flatten all": "y = Flatten(x, axis=0)",
    "largest of all": "y = x / ReduceMax(x, keepdims=0)",
    "divided by the count": "y = x / Cast(Gather(Shape(x), 0), to=1)",
    "gram matrix": "f = Reshape(x, [4, 6])\ny = MatMul(f, Transpose(f))",
    "gram by gemm": "f = Reshape(x, [4, 6])\ny = Gemm(f, f, 1.5, transB=1, alpha=0.5, beta=2.0)",
    "doubled batch": "a, b = Split(Relu(Concat(x, -x, axis=0)), [1, 1])\ny = a - 2 * b",
    "best row": "y = Gather(Reshape(x, [4, 6]), ArgMax(ReduceSum(x, [2], keepdims=0), axis=1))",
    "last row by lists": "y = GatherND(x, [[0, 3]])",
    "scattered": "y = ScatterND(x, [[0, 1, 2]], [7.0])",
    "top": "y, i = TopK(Reshape(x, [-1]), [3])",
    "one hot": "y = OneHot(ArgMax(Gather(x, 0)), 4, [0.0, 1.0], axis=0)",
    "normalised": "y = LayerNormalization(x, [2.0, 1, 1, 1, 1, 3], axis=0)",
    "regions": "y = RoiAlign(Unsqueeze(x, [1]), [[0.0, 0, 3, 2], [1, 1, 5, 3]], [0, 0])",
    "scaled": "y = Resize(Gather(Unsqueeze(x, [1]), 0), scales=[1.0, 2, 2])",
    "quantised": "y = DequantizeLinear(QuantizeLinear(Gather(x, 0), [0.1, 0.2, 0.3, 0.4], axis=0), "
    "[0.1, 0.2, 0.3, 0.4], axis=0)",
    "reversed": "y = ReverseSequence(x, [3], batch_axis=0, time_axis=1)",
    "spectrum": "y = DFT(Unsqueeze(x, [3]), axis=2)",
    "compressed": "y = Compress(x, [true, false, true, true], axis=1)",
    "standardised": "y = MeanVarianceNormalization(x, axes=[0, 2])",
    "warped": "t = Reshape(Slice(x, [0], [1], [1]), [1, 2, 3])\n"
    "y = GridSample(Unsqueeze(x, [1]), AffineGrid(t, [1, 1, 3, 3]))",
    "fused": "t = com.microsoft.FusedMatMul(x, x, transB=1)\n"
    "y = Reshape(com.microsoft.Gelu(t) + 1.0, [1, 16])",
    "unbound": "y = SequenceAt(SplitToSequence(x, axis=1, keepdims=0), 2)",
    "listed": "y = ConcatFromSequence(SequenceConstruct(x, -x), axis=0)",
    "appended": "s = Loop(3, true, SequenceEmpty(), body=(i, c, s0) => (c, s1) {\n"
    "s1 = SequenceInsert(s0, Gather(x, i, axis=1)) })\n"
    "y = Reshape(Softmax(ConcatFromSequence(s, axis=1, new_axis=1), axis=1), [1, 3, 6])",
    "growing state": "y = Loop(3, true, [[1.0]], body=(i, c, s0) => (c, s1) {\n"
    "s1 = Concat(s0, Reshape(Gather(x, i, axis=1), [1, -1]), axis=1) })",
    "squeezed if single": "y = If(Equal(Gather(Shape(x), 0), 1), "
    "then_branch=() => (t) { t = Squeeze(x, [0]) }, "
    "else_branch=() => (e) { e = ReduceSum(x, [0], keepdims=0) })",
}


@pytest.mark.parametrize("simplified", [False, True])
@pytest.mark.parametrize("name", MENDED)
def test_what_fixes_the_batch_is_mended(editor, name, simplified):
    model = build(editor, "float[1,4,6] x", MENDED[name], 20 if name == "warped" else 18)
    script = "pass simplify\n" * simplified + "dynamic-batch N"
    assert_items_apart(editor.edit(model, script), model)


@pytest.mark.parametrize("opset", [7, 11, 14])
@pytest.mark.parametrize("traced", [1, 2])
def test_initial_states_and_lengths_follow(editor, opset, traced):
    def recurrent(size):
        rng = np.random.default_rng(0)
        w, r = (rng.standard_normal([1, 8, n]).round(2).tolist() for n in (6, 2))
        state = [[[0.5, -1.0]] * size]
        return build(
            editor,
            f"float[{size},4,6] x",
            f"s, h = LSTM(Transpose(x, perm=[1, 0, 2]), {w}, {r}, sequence_lens={[3] * size}, "
            f"initial_h={state}, initial_c={state}, hidden_size=2)\ny = Reshape(h, [{size}, 2])",
            opset,
        )

    assert_items_apart(editor.valid(recurrent(traced), "dynamic-batch N"), recurrent(1))


FUNCTIONS = """<domain: "local", opset_import: ["": 18]> Twice (a) => (b) { b = a * 2.0 }
<domain: "local", opset_import: ["": 18]> Row (a) => (b) { b = Softmax(Reshape(a, [1, -1])) }"""


def test_calls_that_multiply_are_refused_at_the_limit(editor):
    head = '<domain: "local", opset_import: ["": 18, "local": 1]>'
    doubling = [
        f"{head} F{i + 1} (a) => (b) {{ c = local.F{i}(a) b = local.F{i}(c) }}" for i in range(40)
    ]
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 18, "local": 1]> '
        "g (float[1,2] x) => (float[1,2] y) { y = local.F40(x) }"
        f"{head} F0 (a) => (b) {{ b = Neg(a) }}" + " ".join(doubling)
    )
    with pytest.raises(Refused, match="too deep"):
        editor.edit(model, "dynamic-batch N")


def test_a_classifier_gives_a_map_for_each_item(editor):
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["ai.onnx.ml": 1]>
        g (float[1,2] x) => (int64[1] label, seq(map(int64, float)) maps) {
          label, scores = ai.onnx.ml.LinearClassifier<coefficients = [1.0, 2.0, -1.0, 3.0],
            intercepts = [0.0, 1.0], classlabels_ints = [0, 1]>(x)
          maps = ai.onnx.ml.ZipMap<classlabels_int64s = [0, 1]>(scores)
        }"""
    )
    edited = editor.valid(model, "dynamic-batch N")
    assert declared(edited.graph.output[0]) == ["N"]
    items = np.float32([[[1, 2]], [[3, -4]], [[0, 1]]])
    assert run(edited, {"x": items[:, 0]})[1] == [run(model, {"x": x})[1][0] for x in items]


def test_only_the_calls_that_need_mending_are_inlined(editor):
    body = "y = local.Row(local.Twice(x)) + local.Row(Transpose(x))"
    model = build(editor, "float[1,4,6] x", body, rest=FUNCTIONS)
    edited = editor.valid(model, "dynamic-batch N")
    assert [function.name for function in edited.functions] == ["Twice"]
    assert_items_apart(edited, model)


@pytest.mark.parametrize(
    ("rows", "body", "cause"),
    [
        (1, "[bad] y = Softmax(x, axis=0)", "mixes the items"),
        (2, "[bad] y = ReduceMean(x, [0])", "mixes the items"),
        (2, "[bad] y = Div(x, Cast(Size(x), to=1))", "number of items"),
        (2, "[bad] y = Slice(x, [0], Shape(x, end=1), [1])", "number of items"),
        (2, "[bad] y = Gather(x, 0)", "mixes the items"),
        (2, "[bad] y = Reshape(x, [3, 2])", "mixes the items"),
        (2, "[bad] y = Add(x, [[1.0, 2, 3], [4, 5, 6]])", "not the same for each"),
        (1, "[bad] y = NonZero(x)", "may differ from item to item"),
        (1, "[bad] y, s, z = DynamicQuantizeLinear(x)", "one scale"),
        (1, "[bad] y = EyeLike(x)", "not known how"),
        (1, "[bad] y = Clip(x, ReduceMean(x, keepdims=0))", "for all items"),
        (1, "p, i = MaxPool(Unsqueeze(x, [1]), kernel_shape=[2])\ny = Neg(i)", "mixes the items"),
        (
            1,
            "[bad] y = If(ReduceSum(x) > 0, then_branch=() => (t) { t = Neg(x) }, "
            "else_branch=() => (e) { e = Abs(x) })",
            "for all items",
        ),
        (
            1,
            "[bad] y = Loop(9, true, x, body=(i, c, s) => (d, t) {\n"
            "t = s * 2\nd = ReduceSum(t, keepdims=0) < 9 })",
            "for all items",
        ),
    ],
)
def test_what_cannot_be_mended_is_named(editor, rows, body, cause):
    with pytest.raises(Refused, match=rf"(bad \(\w+|p \(MaxPool)\): .*{cause}"):
        editor.edit(build(editor, f"float[{rows},3] x", body), "dynamic-batch N")


@pytest.mark.parametrize("opset", [9, 16])
def test_a_node_that_lacks_operands_is_refused(editor, opset):
    head = f'<ir_version: 8, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{head} g (float[1,1,2,2] x) => (y) {{ y = RoiAlign(x) }}")
    with pytest.raises(Refused, match="do not fit"):
        editor.edit(model, "dynamic-batch N")


UNKNOWN = """<opset_import: ["": 18, "com.microsoft": 1]> g (float[1,2,2] x) => (float[1,4] y) {
  [odd] a = com.microsoft.Inverse(x)
  y = Reshape(a, [1, 4])
}"""


@pytest.mark.parametrize(
    "forcing", [["-e", "dynamic-batch N --force"], ["-e", "dynamic-batch N", "--force"]]
)
def test_force_goes_on_past_an_unknown_operator(editor, tmp_path, forcing):
    source, result = tmp_path / "m.onnx", tmp_path / "o.onnx"
    editor.ask(UNKNOWN, source, "")
    refusal = cli("edit", source, "-o", result, "-e", "dynamic-batch N", status=1).stderr
    assert "odd (Inverse)" in refusal and "--force" in refusal and not result.exists()
    assert "odd (Inverse)" in cli("edit", source, "-o", result, *forcing).stderr
    assert_items_apart(onnx.load(result), onnx.load(source))


GRU = f"{np.ones([1, 6, 2]).tolist()}, {np.eye(6, 2)[None].tolist()}"


@pytest.mark.parametrize(
    ("inputs", "body", "option", "expected"),
    [
        ("float[1,4] x, float[boxes,4] b", "y = x + b", "", "N,4 boxes,4"),
        ("float[boxes,4] b, float[1,4] x", "y = x + b", "", "boxes,4 N,4"),
        ("float[1,4] x, float s, float[4,4] m", "y = x * s + m", "", "N,4  4,4"),
        ("float[1,4] x, float[1] gain", "y = x * gain", "", "N,4 N"),
        ("float[1] gain, float[1,4] x", "y = x * gain", "--inputs x", "1 N,4"),
        ("float[1,4] x, int64[1] n", "y = Slice(x, [0], n + 1, [1])", "", "N,4 1"),
        ("float[9,4] table, int64[1,3] ids", "y = Gather(table, ids)", "", "9,4 N,3"),
        ("float[1,4] x, float[batch,4] z", "y = x + z", "", "N,4 N,4"),
        ("float[1,4] x, float[2,1,4] h", "y = x + Gather(h, 1)", "", "N,4 2,N,4"),
        ("float[4,1] x", "y = Softmax(x, axis=0)", "--inputs x:1", "4,N"),
        (
            "float[S,1,2] x, float[1,1,2] h",
            f"y = GRU(x, {GRU}, initial_h=h, hidden_size=2)",
            "",
            "S,N,2 1,N,2",
        ),
    ],
)
def test_the_batch_goes_to_the_inputs_that_have_it(editor, inputs, body, option, expected):
    model = build(editor, inputs, body)
    edited = editor.valid(model, f"dynamic-batch N {option}")
    assert " ".join(",".join(map(str, declared(i))) for i in edited.graph.input) == expected
    assert_items_apart(edited, model, batch=1)


@pytest.mark.parametrize("inputs", ["float[1,N] x", "float[1,4] x, float[N,4] b"])
def test_the_name_of_another_size_is_refused(editor, inputs):
    with pytest.raises(Refused, match="already names axis"):
        editor.edit(build(editor, inputs, "y = Neg(x)"), "dynamic-batch N")


def test_a_batch_that_was_open_is_renamed(editor, tmp_path):
    model = build(editor, "float[rows,4] x", "[mean] m = ReduceMean(x, [0])\ny = x - m")
    source, result = tmp_path / "m.onnx", tmp_path / "o.onnx"
    onnx.save(model, source)
    assert "mean (ReduceMean)" in cli("edit", source, "-o", result, "-e", "dynamic-batch N").stderr
    assert declared(onnx.load(result).graph.output[0]) == ["N", 4]
    assert_equivalent(onnx.load(result), model)


def test_a_batch_that_was_open_in_name_only_is_mended(editor):
    model = build(editor, "float[rows,2,2] x", "y = Reshape(x, [1, -1])")
    assert_items_apart(editor.valid(model, "dynamic-batch N"), model, rows=1)


def test_sizes_that_are_read_from_the_batch_need_no_mending(editor):
    body = """n = Shape(x, end=1)
    token = Expand([[[1.0, 2, 3]]], Concat(n, [1, 1], axis=0))
    y = Reshape(Concat(token, x, axis=1), Concat(n, [9], axis=0))"""
    model = build(editor, "float[1,2,3] x", body)
    edited = editor.valid(model, "dynamic-batch N")
    assert operators(edited) == operators(model)
    assert_items_apart(edited, model)


@pytest.mark.parametrize("opset", [7, 13, 14])
@pytest.mark.parametrize("past", [0, 2])
@pytest.mark.parametrize(
    "body",
    [
        "rows = Reshape(x, [-1, 4])\n y = Concat(rows, Reshape(new, [-1, 4]), axis=0)",
        "y = Reshape(Transpose(Tile(x, [2, 1, 1]), perm=[1, 0, 2]), [-1, 4])",
    ],
)
def test_new_reshapes_take_an_empty_cache(editor, opset, past, body):
    model = build(editor, "float[1,P,4] x, float[1,1,4] new", body, opset)
    assert_items_apart(editor.valid(model, "dynamic-batch N"), model, P=past)


@pytest.mark.parametrize(
    ("positions", "operand", "after"),
    [("int64[1]", "p", [1]), ("int32[1]", "Cast(p, to=int64)", [1]), ("int64[1,3]", "p", ["N", 3])],
)
def test_a_rotary_offset_is_the_same_for_all_items(editor, positions, operand, after):
    body = f"y = com.microsoft.RotaryEmbedding(x, {operand}, cos, sin)"
    model = build(editor, f"float[1,2,3,4] x, {positions} p, float[9,2] cos, float[9,2] sin", body)
    edited = editor.valid(model, "dynamic-batch N")
    assert declared(edited.graph.input[1]) == after
    assert_items_apart(edited, model)
