"""What patterns match, what their replacements give, and what is refused."""

import json

import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import (
    Refused,
    assert_close,
    assert_equivalent,
    assert_same_results,
    operators,
    random_feed,
    run,
    runnable_cases,
)
from onnx import TensorProto, helper, numpy_helper


def source(body, inputs="float[N,4] x", outputs="y", opset=18):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{\n{body}\n}}'


def substitute(pattern, replacement, more=""):
    return f"substitute '{pattern}' '{replacement}' {more}"


def found(editor, text, pattern, where=None):
    """The results of the matches, whose nodes have no names."""
    path = editor.folder / "find.onnx"
    editor.ask(text, path, "")
    done = cli("find", path, "--json", "--pattern", pattern, *(["--where", where] if where else []))
    return [match["address"] for match in json.loads(done.stdout)["matches"]]


IMAGE = "float[N,1,5,5] x"
KERNEL = "[[[[1, 2], [3, -4]]], [[[0.5, -1], [2, 1]]]]"
SAME_RESULTS = [
    ("y = HardSwish(x)", "HardSwish(x)", "x * Clip(x + 3, 0, 6) / 6", "Add Clip Mul Div"),
    ("y = Clip(3 + x, 0, 6) * x / 6", "x * Clip(x + 3, 0, 6) / 6", "HardSwish(x)", "HardSwish"),
    (
        "y = HardSigmoid(x, alpha=0.3) + HardSigmoid(x)",
        "HardSigmoid(x, alpha=a, beta=@b)",
        "Clip(x * a + b, 0, 1)",
        "Mul Add Clip Mul Add Clip Add",
    ),
    ("y = PRelu(x, [0.25])", "PRelu(v, s)", "LeakyRelu(v, alpha=s)", "LeakyRelu"),
    (
        "y = PRelu(x, 1 / 4)",
        "PRelu(v, s)",
        "LeakyRelu(-(-v), alpha=2 * s / 2)",
        "Neg Neg LeakyRelu",
    ),
    ("y = Elu(x, alpha=1.0)", "Elu(v, **rest)", "Selu(v, gamma=1.0, **rest)", "Selu"),
    ("y = Elu(x)", "Elu(v, **rest)", "Selu(v, gamma=1.0, **rest)", "Selu"),
    (
        "y = Softmax(x)",
        "Softmax(v, axis=a)",
        "e = Exp(v); e / ReduceSum(e, [a])",
        "Exp ReduceSum Div",
    ),
    ("y = Flatten(x)", "Flatten(v)", "Reshape(v, [-1, shape(v)[-1]])", "Reshape"),
    (
        "y = ReduceMean(x, [1])",
        "ReduceMean(v, a)",
        "ReduceSum(v, a) / shape(v)[1]",
        "ReduceSum Div",
    ),
    ("y = Softmax(x + 1, axis=0)", "Softmax(v + 1)", "Softmax(v)", "Softmax"),
    (
        "y = Concat(Relu(x), x, -x, axis=1)",
        "Concat(Relu(a), *rest)",
        "Concat(Max(a, 0), *rest)",
        "Neg Max Concat",
    ),
    ("y = Abs(Neg(Neg(x)))", "Neg(Neg(v))", "v", "Abs"),
    ("y = Neg(Neg(x))", "-(-v)", "v", "Identity"),
    ("y = Neg(Neg(Neg(Neg(Abs(x)))))", "-(-v)", "v", "Abs"),
    ("y = Neg(Neg(Neg(x)))", "-(-v)", "v", "Neg"),
    ("y = Relu(x)", "Relu(v)", "Relu(Relu(v))", "Relu Relu"),
    ("d = x - 1\ny = d * d", "d = a - b; d * d", "d ** 2", "Sub Pow"),
    ("y = Max(1, Abs(x), x)", "Max(a, Abs(a), b)", "Max(Abs(a), b)", "Abs Max"),
    ("y = x / 4", "a / c", "r = Reciprocal(c); a * r", "Reciprocal Mul"),
    ("y = Relu(x)", "Relu(v)", 'Max("x", 0)', "Max"),
    (
        "a, b = Split(x, axis=1, num_outputs=2)\ny = a - b",
        "p, q = Split(v, axis=1, num_outputs=2)",
        "p = Slice(v, [0], [2], [1]); q = Slice(v, [2], [4], [1])",
        "Slice Slice Sub",
    ),
    (
        "top = TopK(x, 1)\ny = top[0] + Cast(top[1], to=float)",
        "TopK(v, 1)",
        "ReduceMax(v, [-1])",
        "TopK Cast ReduceMax Add",
    ),
    ("y = Cast(TopK(x, 1)[1], to=float)", "TopK(v, k=1)[1]", "ArgMax(v, axis=-1)", "ArgMax Cast"),
]


@pytest.mark.parametrize(("body", "pattern", "replacement", "left"), SAME_RESULTS)
def test_a_replacement_keeps_the_results(editor, body, pattern, replacement, left):
    model = editor.valid(source(body))
    edited = editor.valid(model, substitute(pattern, replacement))
    assert editor.changed
    assert sorted(operators(edited)) == sorted(left.split())
    assert edited.graph.output == model.graph.output
    assert_equivalent(edited, model)
    used = {name for node in edited.graph.node for name in node.input}
    assert {weight.name for weight in edited.graph.initializer} <= used


@pytest.mark.parametrize("opset", [9, 11, 13, 18])
def test_one_pattern_serves_operands_in_either_form(editor, opset):
    model = editor.valid(source("y = ReduceMean(Clip(x, 0, 6), [1], keepdims=0)", opset=opset))
    script = substitute("Clip(v, min=0, max=top)", "Min(Relu(v), top)") + "\n"
    script += substitute("ReduceMean(v, axes, keepdims=k)", "ReduceSum(v, axes, keepdims=k) / 4")
    edited = editor.valid(model, script)
    assert operators(edited) == ["Relu", "Min", "ReduceSum", "Div"]
    assert_equivalent(edited, model)


MATCHES = [
    ("a = x * 2\nb = 2 * x\nc = x * 3\ny = a + b + c", "v * 2", None, "a b"),
    ("a = x - 2\ny = 2 - a", "v - 2", None, "a"),
    ("c = Constant(value_float=2.0)\ny = x * Identity(c)", "v * (4 / 2)", None, "y"),
    ("y = x * Cast(2, to=float)", "v * 2", None, "y"),
    ("y = Cast(x, to=int64) * Cast(2.5, to=int64)", "v * 2.5", None, ""),
    ("y = x * 0.16666667", "v * (1 / 6)", None, "y"),
    ("y = x * 0.16667", "v * (1 / 6)", None, ""),
    ("y = x * 1.0000001", "v * 1", None, ""),
    ("y = Cast(x, to=float16) * 0", "v * 1e-12", None, ""),
    ("y = Cast(x, to=float16) * 0.1", "v * 0.1", None, "y"),
    ("y = Cast(x, to=float16) * 2", "v * float {2}", None, ""),
    ("y = Cast(x, to=int64) * 2", "v * 2.5", None, ""),
    ("y = Cast(x, to=int64) + 9007199254740993", "v + 9007199254740992", None, ""),
    ("a = x * [[2]]\ny = a * [[[2]]]", "v * 2", None, "a"),
    ("a = Gather(x, 0)\ny = a + Gather(x, [0])", "Gather(v, 0)", None, "a"),
    ("y = x * [2, 2, 2, 2]", "v * 2", None, ""),
    ("a = x * x\ny = a * x", "v * v", None, "a"),
    ("y = (x + Constant(value_float=2.0)) * 2", "(v + c) * c", None, "y"),
    ("a = LeakyRelu(x)\ny = LeakyRelu(a, alpha=0.2)", "LeakyRelu(v, alpha=0.01)", None, "a"),
    ("a = LeakyRelu(x)\ny = LeakyRelu(a, alpha=0.2)", "LeakyRelu(v)", None, "a y"),
    ("a = Elu(Elu(x))\ny = Elu(Elu(a), alpha=2)", "Elu(Elu(v, alpha=p), alpha=p)", None, "a elu_1"),
    ("a = Cast(x, to=double)\ny = Cast(a, to=float)", "Cast(v, to=float)", None, "y"),
    ("a = Transpose(x)\ny = Transpose(a, perm=[1, 0])", "Transpose(v, perm=none)", None, "a"),
    ("a = Clip(x, 0)\ny = Clip(a, 0, 6)", "Clip(v, 0)", None, "a"),
    ("a = Clip(x, 0)\ny = Clip(a, 0, 6)", "Clip(v, 0, top)", None, "y"),
    ("a = Clip(x, 0)\ny = Clip(a, 0, 6)", "Clip(v, 0, either(t, none))", "not given(t)", "a"),
    ("y = Relu(x)", "Relu(v)", 'dtype(v) == "float" and [rank(v), 1e0] == [2, 1e0]', "y"),
    ("a = Relu(x)\ny = Relu(a)", 'Relu("a")', None, "y"),
    ("a = Relu(x)\ny = Relu(Flatten(a, axis=0))", "Relu(v)", "shape(v)[-1] == 4", "a"),
    ("y = Relu(x)", "Relu(v)", "shape(v)[0] == 1", ""),
    ("y = Relu(x)", "Relu(v)", "shape(v)[0] != 1", ""),
    ("y = Relu(x)", "Relu(v)", 'shape(v)[0] == "N" and not constant(shape(v))', "y"),
    ("y = Relu(x)", "Relu(v)", "rank(v) == 2 and dtype(v) == float32 and size(v) % 4 == 0", "y"),
    ("y = Relu(x)", "Relu(v)", "dtype(v) == float16 or rank(v) > 2", ""),
    ("a = 0.1 * x\ny = a * 0.2", "v * c", "c > 0.1", "y"),
    ("a = 0.1 * x\ny = a * x", "v * c", "constant(c)", "a"),
    ("a = x * [1, 2, 3, 4]\ny = a * [1, -2, 3, 4]", "v * c", "c > 0", "a"),
    ("a = Relu(x)\nb = Abs(a)\ny = Abs(Relu(b)) + a", "r = Relu(v); Abs(r)", "uses(r) > 1", "b"),
    ('y = Pad(x, [0, 1, 0, 1], mode="edge")', "Pad(*_, mode=m)", 'm == "edge"', "y"),
]


@pytest.mark.parametrize(("body", "pattern", "where", "expected"), MATCHES)
def test_what_matches(editor, body, pattern, where, expected):
    assert found(editor, source(body), pattern, where) == expected.split()


def test_a_default_that_the_caller_may_override_is_no_constant(editor):
    assert found(editor, source("y = x * w", "float[3] x, float w = {2}"), "v * 2") == []


def test_attributes_go_over_to_the_same_operator_or_through_a_rest(editor):
    model = editor.valid(
        source(f"y = Relu(Conv(x, {KERNEL}, strides=[2, 1], pads=[1, 0, 0, 1]))", IMAGE)
    )
    for pattern, replacement in [
        ("Relu(Conv(v, w))", "Max(Conv(v, w), 0)"),
        ("c = Conv(*_); Relu(c)", "Max(c, 0)"),
        ("Relu(Conv(v, w, either(b, none), dilations=d))", "Max(Conv(v, w, b, dilations=d), 0)"),
        ("Relu(Conv(*all, **rest))", 'com.microsoft.FusedConv(*all, activation="Relu", **rest)'),
    ]:
        edited = editor.valid(model, substitute(pattern, replacement))
        assert "Relu" not in operators(edited)
        assert_equivalent(edited, model)


def test_a_match_that_would_lose_an_attribute_is_left_and_told_of(editor, tmp_path):
    path, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
    editor.ask(source("odd = HardSigmoid(x, alpha=0.3)\ny = HardSigmoid(odd, beta=0.5)"), path, "")
    command = substitute("HardSigmoid(v)", "Clip(v * 0.2 + 0.5, 0, 1)")
    assert "odd (HardSigmoid): the replacement would lose alpha=0.3" in (
        cli("edit", path, "-o", out, "-e", command).stderr
    )
    assert_equivalent(onnx.load(out), onnx.load(path))
    assert operators(onnx.load(out)) == ["HardSigmoid", "Mul", "Add", "Clip"]
    with pytest.raises(Refused, match="would lose alpha"):
        editor.edit(out, command)
    dropped = editor.valid(out, substitute("HardSigmoid(v, alpha=_)", "Sigmoid(v)"))
    assert operators(dropped)[0] == "Sigmoid"


def test_two_nodes_hand_an_attribute_over_only_if_they_agree(editor):
    command = substitute("Transpose(a) + Transpose(b)", "Transpose(a + b)")
    body = "y = Transpose(x, perm=[0, 2, 1]) + Transpose(Abs(x), perm={})"
    model = editor.valid(source(body.format([0, 2, 1]), "float[3,3,3] x"))
    assert_equivalent(editor.valid(model, command), model)
    told = cli("edit", editor.folder / "in.onnx", "-o", editor.folder / "told.onnx", "-e", command)
    assert "take over: perm." in told.stderr
    with pytest.raises(Refused, match="would lose perm"):
        editor.edit(source(body.format([1, 0, 2]), "float[3,3,3] x"), command)


def test_an_inner_value_that_something_else_reads_stays(editor):
    body = "s = Sigmoid(x)\ny = x * s\nt = Sigmoid(y)\nz = y * t"
    model = editor.valid(source(body, outputs="z, s"))
    edited = editor.valid(model, substitute("v * Sigmoid(v)", "v / (1 + Exp(-v))"))
    assert [node.output[0] for node in edited.graph.node if node.op_type == "Sigmoid"] == ["s"]
    assert_equivalent(edited, model)


def test_nodes_limits_the_matches_and_settles_an_overlap_anew(editor):
    model = editor.valid(source("a = Abs(x)\nb = Abs(a)\ny = Abs(b)"))
    command = substitute("Abs(Abs(v))", "Relu(Abs(v))")
    assert operators(editor.valid(model, command)) == ["Abs", "Relu", "Abs"]
    assert operators(editor.valid(model, command + "--nodes y")) == ["Abs", "Abs", "Relu"]


NESTED = (
    source(
        """y = If(Not(c), else_branch=() => (e) { e = Act(x, slope=0.3) + Act(Relu(x)) },
            then_branch=() => (t) {
                t = If(Not(d), then_branch=() => (p) { p = Relu(x) },
                       else_branch=() => (q) { q = Relu(-x) })
            })""",
        "float[N,4] x, bool c, bool d",
    )
    + "\nAct <slope = 0.1> (v) => (w) { w = LeakyRelu(Relu(v) - 1, alpha=@slope) }"
)


@pytest.mark.parametrize(
    ("pattern", "replacement", "gone"),
    [
        ("Relu(v)", "Max(v, 0)", " Relu"),
        ("LeakyRelu(v - 1, alpha=a)", "LeakyRelu(v + -1, alpha=a)", "Sub"),
        ("LeakyRelu(v - 1)", "LeakyRelu(v + -1)", "Sub"),
        ("If(Not(c), then_branch=a, else_branch=b)", "If(c, then_branch=b, else_branch=a)", "Not"),
        ("Act(v, **rest)", "Act(Relu(v), **rest)", "Tanh"),
    ],
)
def test_subgraphs_and_functions(editor, pattern, replacement, gone):
    model = editor.valid(NESTED)
    edited = editor.valid(model, substitute(pattern, replacement))
    assert editor.changed
    assert gone not in onnx.printer.to_text(edited)
    for c, d in np.ndindex(2, 2):
        feed = random_feed(model) | {"c": np.array(c == 1), "d": np.array(d == 1)}
        assert_close(run(edited, feed), run(model, feed))


def test_a_call_has_the_defaults_of_its_function(editor):
    text = (
        source("y = Act(x)") + "\nAct <slope = 0.3> (v) => (w) { w = LeakyRelu(v, alpha=@slope) }"
    )
    model = editor.valid(text)
    assert found(editor, model, "Act(v, slope=0.3)") == ["y"]
    assert_equivalent(
        editor.valid(model, substitute("Act(v, slope=a)", "LeakyRelu(v, alpha=a)")), model
    )


def test_an_attribute_that_a_caller_leaves_out_stays_with_its_operator(editor):
    function = "\nAct <slope> (v) => (w) { w = Elu(v, alpha=@slope) }"
    command = substitute("Elu(v, alpha=a)", "Selu(v, alpha=a, gamma=1.0)")
    model = editor.valid(source("y = Act(x, slope=0.5)") + function)
    assert_equivalent(editor.valid(model, command), model)
    with pytest.raises(Refused, match="may leave it out"):
        editor.edit(source("y = Act(x)") + function, command)


@pytest.mark.parametrize("opset", [13, 18])
def test_the_number_of_a_splits_parts_counts(editor, opset):
    model = editor.valid(source("a, b, c = Split(x, axis=1)", "float[2,6] x", "a, b, c", opset))
    assert found(editor, model, "p, q = Split(v)") == []
    assert found(editor, model, "Split(v, num_outputs=3)[2]") == ["a"]
    for pattern, replacement in [
        ("Split(v)", "Split(-(-v))"),
        ("Split(v)[1]", "Split(-(-v))[1]"),
        ("Split(v, num_outputs=n)[1]", "Split(-(-v), num_outputs=n)[1]"),
        ("p, q, r = Split(v)", "p, q, r = Split(-(-v))"),
    ]:
        edited = editor.valid(model, substitute(pattern, replacement))
        assert "Neg" in operators(edited)
        assert_equivalent(edited, model)


def test_windows_have_defaults(editor):
    plain = "strides=[1, 1], pads=[0, 0, 0, 0], dilations=[1, 1], kernel_shape=[1, 1]"
    body = f"a = Conv(x, [[[[2]]]])\nb = Conv(a, [[[[3]]]], {plain})\n"
    model = editor.valid(source(body + 'y = Conv(b, [[[[4]]]], auto_pad="SAME_UPPER")', IMAGE))
    assert found(editor, model, f"Conv(v, w, {plain})") == ["a", "b"]
    assert found(editor, model, "Conv(v, w, strides=[1])") == []
    edited = editor.valid(model, substitute("Conv(v, w)", "v * w"))
    assert operators(edited) == ["Mul", "Mul", "Conv"]
    assert_equivalent(edited, model)


@pytest.mark.parametrize(("opset", "replacement"), [(7, "Max(v, 0)"), (6, "(v + Abs(v)) / 2")])
def test_early_opsets_do_not_broadcast(editor, opset, replacement):
    with pytest.raises(Refused, match=f"needs opset {opset + 1} to broadcast"):
        editor.edit(source("y = Relu(x)", opset=opset), substitute("Relu(v)", replacement))
    path = editor.folder / "early.onnx"
    editor.ask(source(f"v = Neg(x)\ny = {replacement}", opset=opset), path, "")
    assert f"needs opset {opset + 1}" in cli("check", path).stdout


def test_a_function_with_calls_of_two_types(editor):
    text = source("y = Cast(Act(Cast(x, to=double)), to=float) + Act(x)")
    model = editor.valid(text + "\nAct (v) => (w) { w = Relu(v) }")
    assert_equivalent(editor.valid(model, substitute("Relu(v)", "Max(v, 0)")), model)
    with pytest.raises(Refused, match="would fail"):
        editor.edit(model, substitute("Relu(v)", "Max(v, float {0})"))


def test_names_metadata_and_an_unknown_operator(editor):
    nodes = [
        helper.make_node("Odd", ["x"], ["odd"], "/block/Odd", domain="my.ops", level=3),
        helper.make_node("Relu", ["odd"], ["y"], "/block/Relu", doc_string="kept"),
    ]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [2]) for name in "xy")
    imports = [helper.make_opsetid("", 18), helper.make_opsetid("my.ops", 1)]
    model = helper.make_model(helper.make_graph(nodes, "g", [x], [y]), opset_imports=imports)
    edited = editor.valid(model, substitute("my.ops.Odd(v, level=n)", "Abs(v) * n"))
    assert [node.name for node in edited.graph.node] == [
        "/block/Odd_Abs",
        "/block/Odd",
        "/block/Relu",
    ]
    assert numpy_helper.to_array(edited.graph.initializer[0]) == 3
    edited = editor.valid(model, substitute("Relu(v)", "Max(v, 0)"))
    assert operators(edited) == ["Odd", "CastLike", "Max"]
    assert (edited.graph.node[-1].doc_string, edited.graph.output[0]) == ("kept", y)


def test_each_node_of_the_backend_suite_can_take_its_own_place(editor):
    wrong, seen = [], set()
    for case, model, feed, expected in runnable_cases():
        node = model.graph.node[-1]
        form = (node.op_type, *map(bool, [*node.input, *node.output]), len(node.attribute))
        if len(model.graph.node) > 1 or form in seen:
            continue
        seen.add(form)
        results = ", ".join(f"r{i}" if name else "_" for i, name in enumerate(node.output))
        call = f"{results} = {node.domain + '.' if node.domain else ''}{node.op_type}(*inputs)"
        try:
            edited = editor.valid(model, substitute(call, call))
            assert editor.changed and operators(edited) == [node.op_type]
            assert_same_results(case, edited, run(edited, feed), expected)
        except Exception as error:
            wrong.append(f"{case.name}: {str(error)[:200]}")
    assert not wrong, "\n".join(wrong)


REFUSED = [
    (
        "Relu(v)",
        "HardSwish(v)",
        "",
        r"(?s)y \(Relu\).*HardSwish needs opset 14, and this is opset 13",
    ),
    ("Relu(v)", "Cast(v, to=int32)", "", r"gives int32\[N,4\] in place of float32\[N,4\]"),
    ("Relu(v)", "ReduceSum(v, [0])", "", r"gives float32\[1,4\] in place of"),
    ("Relu(v)", "Transpose(v)", "", "in place of"),
    ("Relu(v)", "Concat(v, v, axis=0)", "", r"gives float32\[2\*N,4\] in place of"),
    ("Relu(v)", "Reshape(v, [shape(v)[0], -1])", "", "not a fixed number"),
    ("Relu(v)", "v + [1, 2, 3]", "", "Add: "),
    ("Relu(v)", "Not(v)", "", "Not: "),
    ("Relu(v)", "Conv(v)", "", "Conv: "),
    ("Relu(v)", "Rellu(v)", "", "did you mean “Relu”"),
    ("Relu(v)", "Abs(x)", "", "the pattern has no value “x”"),
    ("Relu(v)", 'Abs("y")', "", "cycle"),
    ("Relu(v)", "Elu(v, alpha=v)", "", "takes a constant"),
    ("Relu(v)", "Abs(*rest)", "", r"no \*rest"),
    ("Relu(v)", 'inline("a.onnx", v)', "", "cannot use inline"),
    ("r = Relu(v)", "Abs(r)", "", "cannot read the result"),
    ("v", "v", "", "must end in an operator"),
    ("Relu(v", "v", "", "pattern:1:"),
    ("a = Abs(v); Relu(v)", "v", "", "nothing after this statement uses it"),
    ("Elu(v, alfa=1)", "v", "", "no attribute “alfa”"),
    ("Pad(v, p, mode=edge)", "v", "", 'write "edge" in quotes'),
    ("Relu(v)", "v", "--where 'rank(w) == 2'", "no value or attribute “w”"),
    ("Relu(v)", "v", "--where 'dims(v) == 2'", "no test “dims”"),
    ("Relu(v)", "v", "--where 'v = 2'", "compare with =="),
    ("Relu(v)", "v", "--nodes nowhere", "nowhere"),
]


@pytest.mark.parametrize(("pattern", "replacement", "more", "reason"), REFUSED)
def test_refusals(editor, pattern, replacement, more, reason):
    with pytest.raises(Refused, match=reason):
        editor.edit(source("y = Relu(x)", opset=13), substitute(pattern, replacement, more))


def test_a_node_behind_the_replacement_must_still_fit(editor):
    text = source("y = Reshape(x, Abs([2, 2])) @ [[1], [2]]", "float[4] x")
    with pytest.raises(Refused, match="would fail"):
        editor.edit(text, substitute("Abs(v)", "v + 1"))


def test_a_pattern_with_too_many_ways_is_refused(editor):
    names = [f"v{i}" for i in range(40)]
    text = source("y = " + " + ".join(f"Elu(x, alpha={i + 1})" for i in range(40)))
    pairs = " + ".join(f"({a} + {b})" for a, b in zip(names[::2], names[1::2], strict=True))
    body = " + ".join(f"(Elu(x, alpha={i + 1}) + x)" for i in range(20))
    assert not editor.ask(text, None, substitute(pairs, "v0"))["changed"]
    with pytest.raises(Refused, match="too many ways"):
        editor.edit(source(f"y = {body}"), substitute(pairs, "v0", "--where false"))


def test_find_tells_why_nothing_matches(editor, tmp_path):
    path = tmp_path / "m.onnx"
    editor.ask(source(f"y = com.microsoft.Gelu(Conv(x, {KERNEL}, [1, 2]))", IMAGE), path, "")
    for pattern, reason in [
        ("Conv(a, b)", "more inputs"),
        ("Gelu(a)", "com.microsoft.Gelu"),
        ("Conw(a)", "did you mean “Conv”"),
        ("Relu(a)", "has no Relu"),
    ]:
        done = cli("find", path, "--pattern", pattern)
        assert (done.stdout, reason in done.stderr) == ("", True)
    assert "too little is proven" in (
        cli("find", path, "--pattern", "Conv(a, *_)", "--where", "shape(a)[0] > 1").stderr
    )
    assert cli("find", path, "op:Conv").stdout == "conv\tConv\n"
    (match,) = json.loads(cli("find", path, "--json", "--pattern", "Conv(a, *_, group=g)").stdout)[
        "matches"
    ]
    assert (match["nodes"], match["bindings"]) == (["conv"], {"a": "x", "g": "1"})
