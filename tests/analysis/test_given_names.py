"""Sizes that depend on data get names, and a name stands for one size in ONNX Runtime's run."""

import numpy as np
import onnx
import pytest
from burin_testing import cli, cli_json
from edit_testing import run

BRANCHES = "then_branch=() => (t) { t = Identity(a) }, else_branch=() => (e) { e = Identity(b) }"
PICKED = "a = Compress(x, x > 0)\nb = Compress(x, x < 0)\n"
MODELS = {
    "NonZero": "a = Transpose(NonZero(x > 0))\ny = Concat(a, a, axis=0)",
    "TopK": """a, b = TopK(x, ReduceSum(Cast(x > 0, to=int64)))
        y = Unsqueeze(a, [0]) @ Unsqueeze(a, [1])""",
    "durations": """frames = ReduceSum(Cast(Ceil(Abs(x)), to=int64), keepdims=0)
        a = Cast(Range(0, frames, 1), to=float)
        y = ConvTranspose(Unsqueeze(a, [0, 1]), [[[1.0, 1.0]]], strides=[2])""",
    "If": PICKED + f"y = If(ReduceSum(x) > 0, {BRANCHES})",
    "calls": "a = Positive(x)\nb = Positive(-x)\ny = Concat(a, b, axis=0)",
    "a sequence from a loop": """parts = Loop(2, true, SequenceConstruct(Compress(x, x > 9)),
        body=(int64 i, bool go, held) => (again, more) {
            again = Identity(go)
            more = SequenceInsert(held, Compress(x, x > Cast(i, to=float) * 2)) })
        a = SequenceAt(parts, 1)
        b = SequenceAt(parts, 2)
        y = Concat(a, b, axis=0)""",
}


def build(editor, path, body, inputs="float[n1] x"):
    text = f'<opset_import: ["": 18]> g ({inputs}) => (y) {{\n{body}\n}}'
    editor.ask(text + "\nPositive (v) => (w) { w = Compress(v, v > 0) }", path, "")
    return onnx.load(path)


@pytest.mark.parametrize("name", MODELS)
def test_every_size_is_named_and_each_name_is_true(editor, tmp_path, name):
    model = build(editor, tmp_path / "in.onnx", MODELS[name])
    plain = cli_json("shapes", tmp_path / "in.onnx")["values"]
    named = cli_json("shapes", tmp_path / "in.onnx", "--name-unknown")["values"]
    assert None in plain["a"]["shape"]

    values = [value for value in ("a", "b", "y") if value in named]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=value) for value in values)
    results = run(model, {"x": np.float32([1, -2, 3, 0.5, 0, -1, 4])})
    sizes = {"n1": 7}
    for value, result in zip(values, results, strict=True):
        for size, actual in zip(named[value]["shape"], result.shape, strict=True):
            if str(size).isidentifier():
                sizes.setdefault(size, actual)
            assert eval(str(size), {}, sizes) == actual, (value, size, sizes)


def test_shapes_go_on_in_the_names_and_can_be_stored(editor, tmp_path):
    path, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
    build(editor, path, MODELS["NonZero"], "float[N] x")
    assert "y: int64[2*n1,1]" in cli("shapes", path, "--name-unknown").stdout
    cli("shapes", path, "--name-unknown", "-o", out)
    assert onnx.load(out).graph.output[0].type.tensor_type.shape.dim[0].dim_param == "2*n1"
    cli("export", path, "-o", tmp_path / "out.dot")
    assert "2*n1" in (tmp_path / "out.dot").read_text()
