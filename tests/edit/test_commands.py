"""Each edit command, judged by the ONNX checker and ONNX Runtime."""

import base64

import numpy as np
import odd_models
import onnx
import pytest
from burin_testing import cli
from edit_testing import Refused, assert_close, operators, random_feed, run
from onnx import numpy_helper

X = np.float32([[1, -2, 3], [-4, 5, -6]])
CHAIN = """<ir_version: 8, opset_import: ["": 18]>
chain (float[2,3] x) => (float[2,3] y) <float[3] w = {1, 2, 3}, float[2,3] a, float[2,3] b> {
  [scale] a = Mul(x, w)
  [act] b = LeakyRelu<alpha = 0.5>(a)
  [shift] y = Add(b, w)
}"""
W = np.float32([1, 2, 3])


def leaky(values, alpha=0.5):
    return np.maximum(values, values * np.float32(alpha))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("set-attr act alpha 0.25", [leaky(X * W, 0.25) + W]),
        ("remove-attr b alpha", [leaky(X * W, 0.01) + W]),
        ("set-op act Abs", [abs(X * W) + W]),
        ("bypass act", [X * W + W]),
        ("bypass shift", [leaky(X * W)]),
        ("add-node Neg --on a", [leaky(-X * W) + W]),
        ("add-node Neg --on y", [-leaky(X * W) - W]),
        ("add-node Neg --on w --for shift B", [leaky(X * W) - W]),
        ("insert act --on x", [leaky(X) * W + W]),
        ("connect x shift 1", [leaky(X * W) + X]),
        ("delete act\nadd-node Abs --inputs a --outputs b", [abs(X * W) + W]),
        ("add-output a\nmove-output a 0", [X * W, leaky(X * W) + W]),
        ("add-output a\nremove-output y\nprune", [X * W]),
        ("connect-output a y", [X * W]),
        ("set-weight w [0, 1, 2]", [leaky(X * (W - 1)) + W - 1]),
        ("unshare w shift 1 --name v\nset-element v 2 9", [leaky(X * W) + np.float32([1, 2, 9])]),
        ("to-constant w\nto-initializer w\nreshape-weight w [1,3]", [leaky(X * W) + W]),
        ("extract --to b", [leaky(X * W)]),
        ("extract --from a --to y\nrename a x", [leaky(X) + W]),
        ("extract --nodes act shift\nrename a x", [leaky(X) + W]),
        ("duplicate scale\nset-weight w_1 [2,2,2]\nadd-output a_1", [leaky(X * W) + W, X * 2]),
        ("make-function Act scale act", [leaky(X * W) + W]),
        ("make-function Act scale act\ninline-call b", [leaky(X * W) + W]),
        ("n = (x - 1) / 2\nreplace x n", [leaky((X - 1) / 2 * W) + W]),
        (
            "s = ReduceSum(y,\n  [1], keepdims=0)  # rows\nconnect-output s y",
            [(leaky(X * W) + W).sum(1)],
        ),
        ("add-node Transpose --on y", [(leaky(X * W) + W).T]),
    ],
)
def test_commands_compute_what_they_say(editor, script, expected):
    assert_close(run(editor.valid(CHAIN, script), {"x": X}), expected)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("rename a b", "taken"),
        ("connect y scale 0", "cycle"),
        ("set-attr act alpha 0,5", "alpha"),
        ("set-attr act alfa 1", "did you mean “alpha”"),
        ("bypass shfit", "did you mean “shift”"),
        ("add-node Gelu", "needs opset 20"),
        ("set-element w 3 1", "3"),
        ("make-function F scale shift", "not chosen"),
        ("extract --from b --to a", "depends on “b”"),
        ("pin-dim N=2", "no input has"),
        ("prun", "did you mean “prune”"),
    ],
)
def test_bad_commands_are_refused_with_the_reason(editor, script, reason):
    with pytest.raises(Refused, match=reason):
        editor.edit(CHAIN, script)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_applies_whole_or_names_its_line(editor, tmp_path, encoding):
    model, script = tmp_path / "m.onnx", tmp_path / "s.txt"
    editor.ask(CHAIN, model, "")
    before = model.read_bytes()
    script.write_text("# note\r\nrename a 'é b'\r\n\r\nbypass nothing\r\n", encoding=encoding)
    assert "s.txt:4: " in cli("edit", model, "-o", model, "--script", script, status=1).stderr
    assert model.read_bytes() == before
    script.write_text("rename a 'é b'\r\nz = \"é b\" * 2\r\n", encoding=encoding)
    cli("edit", model, "-o", model, "--script", script, "-e", "add-output z")
    assert_close(run(model, {"x": X})[1], X * W * 2)


def test_an_invalid_result_is_saved_with_force(editor, tmp_path):
    editor.ask(CHAIN, tmp_path / "m.onnx", "")
    assert (
        "warning"
        in cli(
            "edit", tmp_path / "m.onnx", "-o", tmp_path / "o.onnx", "-e", "delete act", "--force"
        ).stderr
    )
    assert operators(onnx.load(tmp_path / "o.onnx")) == ["Mul", "Add"]


def test_stored_shapes_follow_a_new_size(editor):
    model = editor.valid(CHAIN, "set-dim x 0 rows")
    assert not model.graph.value_info
    assert model.graph.output[0].type.tensor_type.shape.dim[0].dim_param == "rows"
    pinned = editor.valid(model, "pin-dim rows=7")
    assert pinned.graph.output[0].type.tensor_type.shape.dim[0].dim_value == 7


NESTED = """<opset_import: ["": 18]>
g (float[2,3] x) => (float[2,3] y) <float[3] w = {1, 2, 3}> {
  [loop] y = Loop(2, true, x, body=(i, c, float[2,3] s) => (c, n) {
    m = s * w
    n = Twice(m)
  })
}
Twice (v) => (u) { u = v + v }"""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("add-node Abs --on m", abs(X) * W * W * 4),
        ("set-op u Mul", ((X * W) ** 2 * W) ** 2),
        ("bypass m@loop.body", X * 4),
        ("let --in loop.body 'k = m - x'\nconnect k n 0", ((X * W - X) * 2 * W - X) * 2),
        ("let --in 'Twice()' 'h = v * 3'\nconnect h u 1", X * W * W * 16),
        ("inline-call n", X * W * W * 4),
        ("extract --nodes m n\nrename s x", X * W * 2),
    ],
)
def test_edits_work_inside_subgraphs_and_functions(editor, script, expected):
    assert_close(run(editor.valid(NESTED, script), {"x": X}), [expected])


RENAMED = """<ir_version: 8, opset_import: ["": 18]>
g (float[2,3] x) => (float[2,3] y) <float[3] w = {1, 2, 3}> {
  [two] c = Constant<value = float {2}>()
  d = Identity(c)
  u = Identity(w)
  v = Identity(u)
  [scale] a = Mul(x, v)
  [shift] b = Add(a, u)
  [double] y = Mul(b, d)
}"""


@pytest.mark.parametrize("nodes", ["scale shift double", "two scale shift double"])
def test_extracting_keeps_weights_that_come_through_identities(editor, nodes):
    part = editor.valid(RENAMED, f"extract --nodes {nodes}")
    assert [value.name for value in part.graph.input] == ["x"]
    assert_close(run(part, {"x": X})[-1:], [(X * W + W) * 2])


@pytest.mark.parametrize("operator", ["If --inputs c", "Loop --inputs n c", "Scan --inputs x"])
def test_new_control_flow_has_valid_bodies(editor, operator):
    editor.valid(CHAIN, f"add-input c bool[]\nadd-input n int64[]\nadd-node {operator}")


def test_pasting_converts_and_brings_weights(editor):
    part = editor.valid(
        '<opset_import: ["": 11]> g (float[2,3] x) => (z) { z = ReduceSum(x * [1, 0, 2], '
        "axes=[1]) }"
    )
    data = base64.b64encode(part.SerializeToString()).decode()
    model = editor.valid(CHAIN, f"paste {data}\nadd-output z")
    assert_close(run(model, {"x": X})[1], run(part, {"x": X})[0])


def test_weights_come_from_files_and_change_type(editor, tmp_path):
    np.save(tmp_path / "w.npy", np.array([4.0, 5, 6]))
    model = editor.valid(
        CHAIN,
        f"set-weight w --file {tmp_path / 'w.npy'}\nadd-initializer k int64[2] 7\n"
        "cast-weight k int8",
    )
    assert_close(
        [numpy_helper.to_array(tensor) for tensor in model.graph.initializer],
        [np.float32([4, 5, 6]), np.int8([7, 7])],
    )


def test_unknown_fields_survive_edits(editor):
    original = odd_models.OPENING["unknown_fields"]()
    renamed = editor.edit(original, "rename a zzz\nrename-node neg other")
    assert (
        editor.edit(renamed, "rename zzz a\nrename-node other neg").SerializeToString() == original
    )


def test_model_fields(editor):
    model = editor.valid(
        CHAIN,
        "set-model producer-name Me\nset-model doc 'a b'\nset-metadata k v\nset-model ir-version 9",
    )
    assert (model.producer_name, model.doc_string, model.ir_version) == ("Me", "a b", 9)
    assert [(entry.key, entry.value) for entry in model.metadata_props] == [("k", "v")]
    assert_close(run(model, random_feed(model)), run(editor.edit(CHAIN), random_feed(model)))


def test_onnxruntimes_operators_are_added_by_their_signatures(editor):
    script = """add-node QuickGelu --domain com.microsoft --inputs y --outputs q --name quick
set-attr quick alpha 2
z = com.microsoft.FastGelu(q, bias=[1, 2, 3])
add-output z"""
    model = editor.edit(CHAIN, script)
    y, z = run(model, {"x": X})
    shifted = y / (1 + np.exp(-2 * y)) + W
    assert_close(z, shifted * (1 + np.tanh(0.7978846 * (shifted + 0.044715 * shifted**3))) / 2)
