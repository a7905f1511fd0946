"""`prune --inputs` and `freeze-defaults`."""

import numpy as np
import pytest
from edit_testing import assert_close, assert_equivalent, operators, run
from onnx import parser


def inputs(graph):
    return [info.name for info in graph.input]


def test_prune_drops_unused_inputs_only_when_asked(editor):
    model = parser.parse_model("""<ir_version: 9, opset_import: ["": 18]>
    g (float[2] idle, float[2] x, float[2] for_dead, float[2] captured, float[2] through, int64 n)
      => (float[2] y, float[2] through) {
      dead = Neg(for_dead)
      y = Loop(n, "", x) <body = b (int64 i, bool go, float[2] s) => (bool on, float[2] t) {
        on = Identity(go)
        also_dead = Neg(for_dead)
        t = Add(s, captured)
      }>
    }""")
    assert inputs(editor.valid(model, "prune").graph) == inputs(model.graph)
    pruned = editor.valid(model, "prune --inputs")
    assert inputs(pruned.graph) == ["x", "captured", "through", "n"]
    assert inputs(pruned.graph.node[0].attribute[0].g) == ["i", "go", "s"]
    feed = {name: np.array([1, 2], "f") for name in inputs(model.graph)} | {"n": np.array(3)}
    assert_close(run(pruned, {name: feed[name] for name in inputs(pruned.graph)}), run(model, feed))
    editor.edit(pruned, "prune --inputs")
    assert not editor.changed


@pytest.mark.parametrize(("before", "after"), [(3, 4), (4, 4), (8, 8)])
def test_freeze_defaults(editor, before, after):
    model = parser.parse_model(f"""<ir_version: {before}, opset_import: ["": 8]>
    g (float[2] w, float[2] x) => (float[2] y) <float[2] w = {{1, 2}}> {{
      n = Neg(w)
      y = Mul(x, n)
    }}""")
    frozen = editor.valid(model, "freeze-defaults")
    assert (inputs(frozen.graph), frozen.ir_version) == (["x"], after)
    assert frozen.graph.initializer == model.graph.initializer
    assert_equivalent(frozen, model)
    assert operators(editor.valid(model, "freeze-defaults\npass simplify")) == ["Mul"]
    editor.edit(frozen, "freeze-defaults")
    assert not editor.changed


def test_an_old_model_keeps_its_version_if_nothing_is_frozen(editor):
    text = '<ir_version: 3, opset_import: ["": 8]> g (float[2] x) => (float[2] y) { y = Neg(x) }'
    assert editor.valid(parser.parse_model(text), "freeze-defaults").ir_version == 3


def test_the_subgraphs_of_an_old_model_are_frozen_too(editor):
    model = parser.parse_model("""<ir_version: 3, opset_import: ["": 8]>
    g (bool c, float[2] x) => (float[2] y) {
      y = If(c) <
        then_branch = t (float[2] w) => (float[2] p) <float[2] w = {1, 2}> { p = Mul(x, w) },
        else_branch = e () => (float[2] q) { q = Neg(x) }>
    }""")
    frozen = editor.valid(model, "freeze-defaults")
    feed = {"c": np.array(True), "x": np.array([3, 4], "f")}
    assert_close(run(frozen, feed), [np.array([3, 8], "f")])
