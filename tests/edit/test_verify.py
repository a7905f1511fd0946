"""`--verify` finds what an edit changes, and a new error keeps an edit from being saved."""

import numpy as np
import pytest
from burin_testing import cli


@pytest.fixture
def edit(editor, tmp_path):
    def attempt(inputs, body, *arguments, status, outputs="y"):
        """What `burin-cli edit` says. It must write a file exactly if it succeeds."""
        path, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
        out.unlink(missing_ok=True)
        editor.ask(f'<opset_import: ["": 18]> g ({inputs}) => ({outputs}) {{\n{body}\n}}', path, "")
        said = cli("edit", path, "-o", out, *arguments, status=status).stderr
        assert out.exists() == (status == 0)
        return said

    return attempt


def replacing(value, expression):
    """Arguments that give the users of `value` another expression, and verify that."""
    return "-e", f"other = {expression}", "-e", f"replace {value} other", "--verify"


def test_an_edit_that_keeps_the_results_is_saved(edit):
    said = edit("float[N,S] x", "a = x + x\ny = Exp(a)", *replacing("a", "x * 2"), status=0)
    assert "Verified" in said
    for sizes in "N=2, S=3", "N=0, S=3", "N=2, S=0", "N=1, S=3", "N=1, S=1":
        assert sizes in said


def test_the_first_value_that_differs_is_named(edit):
    body = "a = Sqrt(x)\nb = Elu(a - 2, alpha=1.0)\nc = Neg(b)\ny = Exp(c)"
    said = edit("float[N] x", body, "-e", "set-attr b alpha 0.5", "--verify", status=1)
    assert "The output “y” differs" in said and "differs is “b”" in said


ROWS = "Cast(Shape(x, end=1), to=float)"
COLUMNS = "Cast(Shape(x, start=1), to=float)"
MASK = "Cast(attention_mask, to=float)"


@pytest.mark.parametrize(
    ("inputs", "right", "wrong", "shown_by"),
    [
        ("float[N,S] x", COLUMNS, f"Max({COLUMNS}, 1)", "S=0"),
        ("float[N,S] x", f"Abs({COLUMNS} - 1.5)", f"Max({COLUMNS}, 1.5) - 1.5", "S=0"),
        ("float[N,S] x", ROWS, f"Min({ROWS}, 1)", "N=2"),
        ("float[None,None] x", ROWS, COLUMNS, "x[0]"),
        ("float[N] x", "Relu(x)", "Abs(x)", "both signs"),
        ("int64[9] x", "Abs(x)", "x * 1", "integers of both signs"),
        ("bool p, bool q", "Cast(Xor(p, q), to=float)", "Cast(p, to=float) * 0", "switch “p”"),
        ("float[N] x", "x / Max(x * x, 1e-12)", "x / (x * x)", "all 0"),
        ("int64[N,S] attention_mask", MASK, f"{MASK} * 0 + 1", "padded masks"),
        (
            "int64[2,3] attention_mask",
            f"Max(ReduceSum({MASK}, [1]), 1)",
            f"ReduceSum({MASK}, [1])",
            "padded",
        ),
    ],
)
def test_awkward_inputs_show_what_usual_ones_hide(edit, inputs, right, wrong, shown_by):
    said = edit(inputs, f"a = {right}\ny = Neg(a)", *replacing("a", wrong), status=1)
    assert shown_by in said and "results differ" in said


def test_a_mask_grows_with_the_cache_and_the_cache_may_be_empty(edit):
    inputs = "float[seq] x, float[past_length] past, float[total_length] mask"
    said = edit(inputs, "y = Concat(past, x, axis=0) * mask", "-e", "sort", "--verify", status=0)
    assert "(seq=2, past_length=0, total_length=2): The outputs agree" in said


def test_both_branches_of_a_switch_are_tried(edit):
    body = """a = Abs(x)
        y = If(on, then_branch=() => (t) { t = Neg(x) }, else_branch=() => (e) { e = Neg(a) })"""
    said = edit("float[N] x, bool[1] on", body, *replacing("a", "x * 2"), status=1)
    assert "switches the other way" in said


def test_the_users_inputs_are_tried(edit, tmp_path):
    np.savez(tmp_path / "x.npz", x=np.float32([1, 50]))
    model = "float[N] x", "a = Relu(x)\ny = Neg(a)", *replacing("a", "Clip(x, 0, 6)")
    edit(*model, status=0)
    for given in [tmp_path / "x.npz"], ["--inputs", tmp_path / "x.npz"], ["--set", "x=[7]"]:
        assert "differ with your inputs" in edit(*model, *given, status=1)
    assert "could not run" in edit(*model, tmp_path / "absent.npz", status=1)
    edit(*model, "--set", "x=[7]", "--tolerance", "0.2", status=0)


def test_a_small_result_beside_a_mask_is_still_judged(edit):
    body = "a = x * 1e-4\ny = Concat(a, [-3e38, -3e38, -3e38], axis=0)"
    edit("float[2] x", body, *replacing("a", "x * 0"), status=1)


def test_an_input_on_which_the_original_fails_proves_nothing(edit):
    body = "a = Gather(x, 1)\ny = Neg(a)"
    said = edit(
        "float[N] x", body, *replacing("a", "Gather(x, -1 + 2)"), "--set", "x=[1]", status=0
    )
    assert "The original fails" in said and "Your own inputs prove nothing" in said
    said = edit("float[N] x", "y = Gather(x, 500)", "-e", "sort", "--verify", status=1)
    assert "could not run" in said and "Verified" not in said


def test_a_result_that_fails_is_a_difference(edit):
    wrong = "ReduceSum(x, keepdims=0) + 0 * Gather(x, 0)"
    said = edit(
        "float[N] x", "a = ReduceSum(x, keepdims=0)\ny = Neg(a)", *replacing("a", wrong), status=1
    )
    assert "N=0" in said and "the result fails" in said


def test_an_unknown_operator_is_no_proof(edit):
    model = "float[N] x", "y = Neg(x)", "-e", "set-op y Odd --domain com.example", "--verify"
    assert "could not run" in edit(*model, status=1)
    assert "could not run" in edit(*model, "--force", status=0)


def test_outputs_that_are_all_nan_are_no_proof(edit):
    model = "float[3] x", "a = Sqrt(x - 300)\ny = Neg(a)"
    assert "could not run" in edit(*model, *replacing("a", "Log(x - 300)"), status=1)


def test_another_element_type_is_a_difference(edit):
    model = "bool[3] x", "y = Cast(x, to=int64)"
    assert "another element type" in edit(*model, "-e", "set-attr y to 6", "--verify", status=1)


def test_a_node_that_breaks_its_signature_fails_the_run_and_not_the_command(edit, tmp_path):
    edit("float[2] x", "y = Neg(x)", "-e", "set-op y Add", "--force", status=0)
    assert "Usage" not in cli("run", tmp_path / "out.onnx", status=1).stderr


def test_force_does_not_save_a_difference(edit):
    edit("float[N] x", "a = Relu(x)\ny = Neg(a)", *replacing("a", "x + 1"), "--force", status=1)


def test_both_models_draw_the_same_random_numbers(edit):
    body = "a = x * 1\ny = a + RandomNormalLike(x) - RandomNormalLike(x)"
    edit("float[N] x", body, "-e", "pass simplify", "--verify", status=0)
    edit("float[N] x", body, *replacing("a", "x * 2"), status=1)


def test_stated_facts_bound_the_sizes(edit):
    model = "float[N,S] x", "y = Unsqueeze(Unsqueeze(x, [1]), [3])"
    said = edit(*model, "-e", "pass 'simplify:assume=N >= 2'", "--verify", status=0)
    assert "N=2" in said and "N=0" not in said and "N=1" not in said


def test_a_batch_is_held_against_its_items(edit):
    said = edit("float[1,4] x", "y = Softmax(x)", "-e", "dynamic-batch N", "--verify", status=0)
    assert "Each item gives what it gives alone" in said
    body = "y = ReduceSum(x, keepdims=0)\nn = Shape(x)"
    edit("float[1,4] x", body, "-e", "dynamic-batch N", "--verify", status=0, outputs="y, n")
    maps = "y = ai.onnx.ml.ZipMap(Softmax(x), classlabels_int64s=[1, 2])"
    edit("float[1,2] x", maps, "-e", "dynamic-batch N", "--verify", status=0)
    freed = "-e", "set-type x float32[N,4]", "--verify"
    assert "Item 1 does not" in edit("float[1,4] x", "y = Softmax(x, axis=0)", *freed, status=1)
    assert "shapes differ" in edit("float[1,4] x", "y = Reshape(x, [1, -1])", *freed, status=1)


def test_the_interface_may_change_where_the_results_do_not(edit):
    model = "float[N] x", "a = Relu(x)\ny = Neg(a)"
    for command in "rename x image", "add-output a", "pin-dim N=2":
        assert "your inputs" in edit(
            *model, "-e", command, "--verify", "--set", "x=[1,-2]", status=0
        )
    said = edit(*model, "-e", "remove-output a", "--verify", status=1, outputs="y, a")
    assert "only the first model" in said


def test_a_new_error_is_saved_only_if_mended_or_forced(edit, tmp_path):
    model = "float[2,3] x", "y = x + [1, 2, 3]"
    # onnx.checker refuses this, although ONNX Runtime does not.
    assert "IR version" in edit(*model, "-e", "set-model ir-version 3", status=1)
    breaks = "-e", "set-type x float32[2,4]"
    assert "new error" in edit(*model, *breaks, status=1)
    edit(*model, *breaks, "-e", "set-type x float32[5,3]", status=0)
    assert "warning" in edit(*model, *breaks, "--force", status=0)
    # An error that was there before is no reason to refuse.
    again = cli("edit", tmp_path / "out.onnx", "-o", tmp_path / "next.onnx", "-e", "rename x z")
    assert "warning" in again.stderr
