"""An edit leaves no declared output false, and its opposite leaves them as they were."""

import onnx
import pytest
from edit_testing import random_feed, run

HEAD = '<ir_version: 8, opset_import: ["": 18, "com.microsoft": 1]> g '
WEIGHT = "<float[4,2] w = {1, 2, 3, 4, 5, 6, 7, 8}>"
BODIES = {
    "product": "{ [first] a = Relu(x) [last] y = MatMul(a, w) }",
    "reshaped": "{ [first] a = Relu(x) s = Constant<value_ints = [-1, 4]>() "
    "b = Reshape(a, s) [last] y = MatMul(b, w) }",
    "unknown": "{ [first] a = Relu(x) b = MatMul(a, w) [last] y = com.microsoft.Gelu(b) }",
    "behind": "{ [first] a = com.microsoft.Gelu(x) b = MatMul(a, w) [last] y = Relu(b) }",
    "selected": "{ a = Relu(x) b = NonZero(a) c = Transpose(b) [last] y = Cast<to = 1>(c) }",
}


def build(rows, output, body):
    return onnx.parser.parse_model(
        f"{HEAD}(float[{rows},4] x) => (float[{output}] y) {WEIGHT} {BODIES[body]}"
    )


def sizes(info):
    return [dim.dim_param or dim.dim_value or None for dim in info.type.tensor_type.shape.dim]


def assert_true_of_a_run(model):
    feed = random_feed(model, other=7)
    for name, value in feed.items():
        feed[name] = abs(value) + 1
    named = {}
    pairs = zip(
        [*model.graph.input, *model.graph.output], [*feed.values(), *run(model, feed)], strict=True
    )
    for info, value in pairs:
        for size, actual in zip(sizes(info), value.shape, strict=True):
            if isinstance(size, str):
                assert named.setdefault(size, actual) == actual
            else:
                assert size in (None, actual)


def assert_there_and_back(editor, model, there, back):
    midway = editor.edit(model, there)
    if not editor.errors(midway):
        assert_true_of_a_run(midway)
    assert editor.edit(midway, back).graph.output == model.graph.output
    assert editor.edit(model, f"{there}\n{back}").graph.output == model.graph.output


@pytest.mark.parametrize("size", [5, "other", "'?'"])
@pytest.mark.parametrize(
    ("rows", "output", "body"),
    [
        *[("N", f"{own},2", body) for own in ("N", "own") for body in ("product", "reshaped")],
        (2, "2,2", "product"),
        (2, "2,2", "reshaped"),
        (2, "own,wide", "product"),
        ("?", "?,2", "product"),
        ("N", "N,?", "product"),
        ("N", "N,2", "unknown"),
        ("N", "N,2", "behind"),
        ("N", "found,2", "selected"),
        (2, "?,2", "selected"),
    ],
)
def test_another_size_and_back(editor, rows, output, body, size):
    model = build(rows, output, body)
    assert_there_and_back(editor, model, f"set-dim x 0 {size}", f"set-dim x 0 '{rows}'")


@pytest.mark.parametrize("output", ["N,2", "own,2", "?,?"])
@pytest.mark.parametrize(
    ("there", "back"),
    [
        ("set-dim x 0 5", "set-dim x 0 N"),
        ("set-dim x 1 3", "set-dim x 1 4"),
        ("set-type x float64[N,4]", "set-type x float32[N,4]"),
        ("set-type x float32[N,5,3]", "set-type x float32[N,4]"),
        ("disconnect last 0", "connect a last 0"),
        ("connect x last 0", "connect a last 0"),
        ("add-node Neg --on y --name extra", "bypass extra"),
        ("z = Neg(y)\nconnect-output z y", "bypass y"),
    ],
)
def test_an_edit_and_its_opposite(editor, output, there, back):
    assert_there_and_back(editor, build("N", output, "product"), there, back)


@pytest.mark.parametrize(
    ("there", "back"),
    [
        ("pin-dim N=5", "set-dim x 0 N"),
        ("set-type x float32", "set-type x float32[N,4]"),
        ("add-node Transpose --on y --name extra", "bypass extra"),
        ("add-node Transpose --on a --name extra", "bypass extra"),
        ("set-op first Gelu --domain com.microsoft", "set-op first Relu --domain ''"),
    ],
)
def test_sizes_that_inference_knows_come_back(editor, there, back):
    model = build("N", "N,2", "product")
    assert editor.edit(editor.edit(model, there), back).graph.output == model.graph.output


@pytest.mark.parametrize("body", ["unknown", "behind", "selected"])
@pytest.mark.parametrize("script", ["set-dim x 0 5", "set-dim x 0 other"])
def test_a_size_that_nothing_confirms_goes(editor, body, script):
    model = build(2, "8,2" if body == "selected" else "2,2", body)
    assert_true_of_a_run(editor.edit(model, script))


@pytest.mark.parametrize("body", ["product", "unknown"])
@pytest.mark.parametrize("operator", ["Transpose", "NonZero"])
def test_a_node_put_before_an_output_leaves_no_false_size(editor, body, operator):
    edited = editor.edit(build(5, "5,2", body), f"add-node {operator} --on y")
    assert sizes(edited.graph.output[0]) in ([2, 5], [2, None], [None, None])


def test_a_rewrite_keeps_the_sizes_that_nothing_confirms(editor):
    model = editor.edit(build("N", "N,2", "unknown"), "add-node Identity --on y")
    assert sizes(editor.edit(model, "pass simplify").graph.output[0]) == ["N", 2]


@pytest.mark.parametrize("mask", ["total", "past + new"])
@pytest.mark.parametrize("size", [5, "other", "'?'"])
def test_a_sum_keeps_its_spelling(editor, mask, size):
    model = onnx.parser.parse_model(
        f'{HEAD}(float[past] a, float[new] b, float["{mask}"] m) => (float["past + new"] y)'
        "{ y = Concat<axis = 0>(a, b) }"
    )
    there = f"set-dim b 0 {size}\nset-dim m 0 9"
    assert_there_and_back(editor, model, there, f"set-dim b 0 new\nset-dim m 0 '{mask}'")


def test_a_name_goes_when_its_axes_come_to_differ(editor):
    model = onnx.parser.parse_model(
        HEAD + "(float[N] a, float[N] b) => (float[n] y, float[n] z) { y = Neg(a) z = Neg(b) }"
    )
    assert_true_of_a_run(editor.edit(model, "set-dim a 0 5"))


def test_pinning_fixes_the_outputs_under_any_name(editor):
    pinned = editor.valid(build("N", "own,wide", "product"), "pin-dim N=5")
    assert sizes(pinned.graph.output[0]) == [5, 2]
