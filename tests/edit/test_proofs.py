"""A pass acts on what is proven or stated, and never on the canvas's good guesses."""

import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import Refused, assert_close, operators, run
from onnx import helper


def source(inputs, body, outputs="y"):
    return f'<opset_import: ["": 18]> g ({inputs}) => ({outputs}) {{\n{body}\n}}'


def name_sizes(model, *names):
    """Gives the open axes of the inputs these names, in order."""
    dims = [dim for info in model.graph.input for dim in info.type.tensor_type.shape.dim]
    for dim, name in zip([dim for dim in dims if dim.dim_param], names, strict=True):
        dim.dim_param = name
    return model


def simplified_agrees(editor, model, option="", **shapes):
    edited = editor.edit(model, f"pass 'simplify{option}'")
    rng = np.random.default_rng(0)
    feed = {name: np.float32(rng.standard_normal(shape)) for name, shape in shapes.items()}
    assert_close(run(edited, feed), run(model, feed))
    return edited


BRANCHES = "then_branch=() => (t) { t = Neg(x) }, else_branch=() => (e) { e = Abs(x) }"
IF_CACHE = source("float[2] x, float[P,2] past", f"y = If(Shape(past, end=1) > 0, {BRANCHES})")
TWO_UNSQUEEZES = source("float[N,S] x", "y = Unsqueeze(Unsqueeze(x, [1]), [3])")
SIZES_ARE_EQUAL = source(
    "float[A,B] x", f"y = If(Equal(Shape(x, end=1), Shape(x, start=1)), {BRANCHES})"
)


def test_a_cache_may_be_empty(editor):
    assert "If" in operators(simplified_agrees(editor, editor.valid(IF_CACHE), x=2, past=(0, 2)))


def test_a_wildcard_never_stands_beside_a_size_that_may_be_0(editor):
    simplified_agrees(editor, editor.valid(TWO_UNSQUEEZES), x=(0, 4))
    body = "y = Reshape(x, Concat(Shape(x, end=1), Shape(x, start=1, end=2) * 4, axis=0))"
    simplified_agrees(editor, editor.valid(source("float[N,S,4] x", body)), x=(0, 3, 4))


def test_a_wildcard_with_allowzero_rules_out_no_0(editor):
    body = "y = Reshape(x, Concat(Shape(x, end=1), [-1], axis=0), allowzero=1)"
    simplified_agrees(editor, editor.valid(source("float[N,S,4] x", body)), x=(0, 3, 4))


def test_a_computed_0_in_a_shape_copies_a_size(editor):
    body = """flat = Reshape(x, Concat(Shape(x, end=1) * Shape(x, start=1), [-1], axis=0))
        y = Shape(flat, end=1) - Shape(x, end=1) * Shape(x, start=1)"""
    edited = simplified_agrees(editor, editor.valid(source("float[N,S] x", body)), x=(3, 0))
    assert run(edited, {"x": np.zeros((3, 0), np.float32)})[0] == [3]


@pytest.mark.parametrize("name", ["None", "none", "?", "-1", "0", "unk", "<dynamic>", "*", " "])
def test_a_placeholder_names_nothing(editor, name):
    model = name_sizes(editor.valid(SIZES_ARE_EQUAL), name, name)
    assert "If" in operators(simplified_agrees(editor, model, x=(2, 3)))


def test_a_name_is_one_size_and_no_arithmetic(editor):
    same = name_sizes(editor.valid(SIZES_ARE_EQUAL), "side", "side")
    assert operators(simplified_agrees(editor, same, x=(3, 3))) == ["Neg"]
    for other in "side + 1", "2*side", "max(side, 1)":
        simplified_agrees(editor, name_sizes(same, "side", other), x=(3, 3))
        simplified_agrees(editor, name_sizes(same, "side", other), x=(3, 2))


def test_an_unnamed_size_still_equals_itself(editor):
    model = editor.valid(source("float[A,B] x", "y = Abs(Reshape(x, Shape(Neg(x))))"))
    edited = simplified_agrees(editor, name_sizes(model, "None", "None"), x=(2, 3))
    assert operators(edited) == ["Abs"]


def test_a_stored_type_is_not_believed(editor):
    model = editor.valid(source("float[N,4] x", "a = Relu(x)\ny = Shape(a)"))
    model.graph.node[0].op_type, model.graph.node[0].domain = "Gelu", "com.microsoft"
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    model.graph.value_info.append(helper.make_tensor_value_info("a", 1, [1, 4]))
    assert "Shape" in operators(simplified_agrees(editor, model, x=(3, 4)))


def test_a_loop_without_a_pass_has_no_known_shape(editor):
    body = """rows = Loop(Size(z), true, body=(int64 i, bool go) => (again, row) {
            again = Identity(go)
            row = Neg(x) })
        y = Shape(rows, start=1) - Shape(x)"""
    model = editor.valid(source("float[N] x, float[T] z", body))
    simplified_agrees(editor, model, x=2, z=0)


def test_an_empty_part_does_not_vouch_for_a_concatenation(editor):
    body = "y = Shape(Concat(past, x, axis=0), start=1) - Shape(past, start=1)"
    model = editor.valid(source("float[P,A] past, float[S,B] x", body))
    simplified_agrees(editor, model, past=(0, 0), x=(2, 3))


def test_sizes_in_floats_are_exact_only_while_they_are_small(editor):
    body = "y = Cast(Cast(Size(x), to=float) * 3, to=int64) - Size(x) * 3"
    model = editor.valid(source("float[N] x", body))
    edited = simplified_agrees(editor, model, x=2**23 - 1)
    assert "Cast" in operators(edited)
    assert operators(simplified_agrees(editor, model, ":assume=N <= 1000", x=9)) == ["Constant"]


def test_a_constant_beside_a_size_wraps_as_it_does_in_a_run(editor):
    body = f"""narrow = Cast(Concat(Shape(x), [{2**63 - 1}], axis=0), to=int32)
        y = Cast(Gather(narrow, 1), to=int64) < 0"""
    simplified_agrees(editor, editor.valid(source("float[N] x", body)), x=2)


@pytest.mark.parametrize(("weight", "factor"), [(300, 300), (1e-3, 1e-4)])
def test_fused_weights_have_to_fit_their_type(editor, weight, factor):
    body = f"y = Conv(x, Cast([[[{weight}]]], to=float16)) * Cast({factor}, to=float16)"
    model = editor.valid(source("float16[1,1,2] x", body))
    assert operators(editor.valid(model, "pass simplify")) == ["Conv", "Mul"]


@pytest.mark.parametrize("fact", ["P >= 1", "P>0", "past[0] >= 2", " P == 3 ; "])
def test_a_stated_fact_folds_more(editor, fact):
    edited = simplified_agrees(editor, editor.valid(IF_CACHE), f":assume={fact}", x=2, past=(3, 2))
    assert operators(edited) == ["Neg"]


@pytest.mark.parametrize(
    ("fact", "cause"),
    [("Q >= 1", "“Q”"), ("P", "a comparison"), ("P >= 2; P < 2", "no size"), ("x[0] > 0", "x\\[0")],
)
def test_a_wrong_fact_is_refused(editor, fact, cause):
    with pytest.raises(Refused, match=cause):
        editor.edit(IF_CACHE, f"pass 'simplify:assume={fact}'")


@pytest.mark.parametrize(("name", "offered"), [("P", "P"), ("?", "past[0]"), ("f(a,b)", "past[0]")])
def test_the_preview_offers_just_the_facts_that_help(editor, tmp_path, name, offered):
    model = editor.valid(IF_CACHE.replace("float[2] x", "float[N,S] x"))
    onnx.save(name_sizes(model, "N", "S", name), tmp_path / "in.onnx")
    said = cli("rewrite", tmp_path / "in.onnx", "--pass", "simplify", "--preview").stderr
    assert f"assume={offered} >= 1\n" in said
    word = f"simplify:assume={offered} >= 1"
    said = cli("rewrite", tmp_path / "in.onnx", "--pass", word, "--preview").stderr
    assert "right only where" in said and "would go" not in said


@pytest.mark.parametrize(
    "node",
    [
        "Resize({}, scales=float[4] {{1, 1, 1.2, 1.2}}, mode=linear)",
        "Slice({}, [-1], [9223372036854775807], [3], [-1])",
        "Slice({}, [-1], [2147483647], [2], [-1])",
        "ConvTranspose({}, float[1,1,1,1] {{2}}, auto_pad=SAME_UPPER, strides=[2, 2])",
    ],
)
@pytest.mark.parametrize("data", ["x", "float[1,1,2,3] {1, 5, 2, 7, 3, 9}"])
def test_no_side_is_taken_where_runtimes_disagree(editor, node, data):
    body = f"r = {node.format(data)}\n y = ReduceSum(r * r) + x\n sizes = Shape(r)"
    model = editor.valid(source("float[1,1,2,3] x", body, "y, sizes"))
    edited = simplified_agrees(editor, model, x=(1, 1, 2, 3))
    assert node.split("(")[0] in operators(edited)
