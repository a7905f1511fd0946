"""Each pass fires where it should, holds back where it must, and keeps the results."""

import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import (
    assert_close,
    assert_equivalent,
    assert_same_results,
    operators,
    random_feed,
    run,
    runnable_cases,
    with_constant_inputs,
)

LISTED = [
    line.split()[0] for line in cli("rewrite", "--list").stdout.splitlines() if line[0] != " "
]
# Those that change element types are in test_precision.py, and lowering is in tests/target.
PASSES = [name for name in LISTED if name not in ("float16", "bfloat16", "float32", "lower")]


def numbers(*shape):
    return np.random.default_rng(sum(shape)).uniform(0.5, 1.5, shape).round(2).tolist()


def source(inputs, body, outputs="y", opset=20):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{\n{body}\n}}'


@pytest.mark.parametrize("name", PASSES)
def test_backend_suite_keeps_its_results(editor, name):
    wrong = []
    # With all inputs constant, it is test_folding.py's.
    firsts = [99, 1] if name in ("simplify", "fold-constants") else [1]
    for case, original, full_feed, expected in runnable_cases():
        for first in firsts:
            model, feed = with_constant_inputs(original, full_feed, first)
            try:
                edited = editor.edit(model, f"pass {name}")
                if editor.changed:
                    onnx.checker.check_model(edited, full_check=True)
                    assert_same_results(case, edited, run(edited, feed), expected)
            except Exception as error:
                wrong.append(f"{case.name} from {first}: {str(error)[:300]}")
    assert not wrong, "\n".join(wrong)


IMAGE = "float[N,2,5,5] x"
CONV = f"Conv(x, {numbers(3, 2, 3, 3)})"
NORM = f"""d = x - ReduceMean(x, [-1])
    y = d / Sqrt(ReduceMean(d ** 2, [-1]) + 1e-5) * {numbers(4)} + {numbers(4)}"""
BRANCHES = "then_branch=() => (t) { t = Neg(x) }, else_branch=() => (e) { e = Abs(x) }"
TARGET = "Concat(Slice(Shape(x), [0], [2]), [2, 2], axis=0)"
TANH_GELU = "y = 0.5 * x * (1 + Tanh(0.7978845608 * (x + {})))"
FIRING = [
    ("fuse-gemm", "float[N,4] x", f"y = (x - {numbers(4)}) @ {numbers(4, 2)}", ["Gemm"]),
    (
        "fuse-gemm",
        "float[N,4] x",
        f"y = {numbers(2)} + (x - 2) @ Transpose({numbers(2, 4)})",
        ["Gemm"],
    ),
    (
        "split-gemm",
        "float[4,N] x",
        f"y = Gemm(x, {numbers(4, 2)}, [1, 2], transA=1, alpha=2, beta=3)",
        ["Transpose", "MatMul", "Mul", "Mul", "Add"],
    ),
    (
        "fuse-conv",
        IMAGE,
        f"y = BatchNormalization({CONV}, [1, 2, 3], [3, 2, 1], [0, 1, 0], [2, 1, 3])",
        ["Conv"],
    ),
    ("fuse-conv", IMAGE, f"y = 2 + {CONV} * {numbers(3, 1, 1)}", ["Conv"]),
    (
        "fuse-conv",
        IMAGE,
        f"y = Conv(Pad(x, [0, 0, 1, 2, 0, 0, 0, 1]), {numbers(3, 2, 3, 3)}, pads=[1, 0, 1, 0])",
        ["Conv"],
    ),
    ("fuse-layer-norm", "float[N,S,4] x", NORM, ["LayerNormalization"]),
    ("fuse-gelu", "float[N] x", "y = x * (Erf(x / 1.4142135) + 1) * 0.5", ["Gelu"]),
    ("fuse-gelu", "float[N] x", "y = (0.5 * x) * (1 + Erf(0.70710677 * x))", ["Gelu"]),
    ("fuse-gelu", "float[N] x", TANH_GELU.format("0.044715 * x ** 3"), ["Gelu"]),
    ("fuse-gelu", "float[N] x", TANH_GELU.format("x * (x * x) * 0.044715"), ["Gelu"]),
    ("resolve-if", "float[N] x", f"y = If(Size(Shape(x)) > 1, {BRANCHES})", ["Abs"]),
    (
        "remove-no-ops",
        "float[N,3] x",
        "y = Abs(Cast(Reshape(x * 1, [-1, 3]), to=float) + 0)",
        ["Abs"],
    ),
    ("remove-identity", "float[N] x", "y = Dropout(Abs(x))", ["Abs"]),
    (
        "merge-back-to-back",
        "float[N,2,3] x",
        "y = Transpose(Transpose(x, perm=[1, 2, 0]), perm=[1, 0, 2])",
        ["Transpose"],
    ),
    (
        "merge-back-to-back",
        "float[N,6] x",
        "y = Reshape(Unsqueeze(x, [1]), [0, 2, 3])",
        ["Reshape"],
    ),
    ("merge-back-to-back", "float[N] x", "y = Abs(Cast(Cast(x, to=double), to=float))", ["Abs"]),
    (
        "merge-back-to-back",
        "float[4,5] x",
        "y = Slice(Slice(x, [1], [3]), [-1], [0], [-1], [-2])",
        ["Slice"],
    ),
    ("merge-subexpressions", "float[N] x", "y = Exp(x + 1) * Exp(x + 1)", ["Add", "Exp", "Mul"]),
    ("fold-constants", "float[N] x", "y = x * Exp(Sqrt(2.0))", ["Mul"]),
    ("fold-constants", "float[N,S,4] x", f"y = Reshape(x, {TARGET})", ["Reshape"]),
]


@pytest.mark.parametrize(("name", "inputs", "body", "left"), FIRING, ids=[row[0] for row in FIRING])
def test_a_pass_fires_and_keeps_the_results(editor, name, inputs, body, left):
    model = editor.valid(source(inputs, body))
    edited = editor.valid(model, f"pass {name}")
    assert operators(edited) == left
    for size in 1, 5:
        assert_equivalent(edited, model, N=size, S=size + 1)


HELD_BACK = [
    ("fuse-gelu", "float[N] x", TANH_GELU.format("0.044715 * x ** 2"), "y", "nothing"),
    ("fuse-gemm", "float[N,4] x", f"p = x @ {numbers(4, 2)}\ny = p + 1", "y, p", "another user"),
    ("fuse-gemm", "float[N,2,4] x", f"y = x @ {numbers(4, 2)} + 1", "y", "matrices"),
    ("fuse-gemm", "float[1,4] x", f"y = x @ {numbers(4, 2)} + {numbers(3, 2)}", "y", "larger"),
    ("fuse-conv", IMAGE, f"y = {CONV} * [1, 2, 3]", "y", "each channel"),
    ("fuse-conv", IMAGE, f"p = {CONV}\ny = p * 2", "y, p", "another user"),
    (
        "fuse-conv",
        IMAGE,
        f"y = Conv(Pad(x, [0, 0, 1, 1, 0, 0, 1, 1], 1), {numbers(3, 2, 3, 3)})",
        "y",
        "zeros",
    ),
    ("fuse-layer-norm", "float[N,4] x", NORM, "y, d", "another user"),
    ("fuse-gelu", "float[N] x", "y = x * (Erf(x / 1.41) + 1) * 0.5", "y", "nothing"),
    ("merge-back-to-back", "float[N] x", "y = Cast(Cast(x, to=float16), to=float)", "y", "nothing"),
    (
        "merge-subexpressions",
        "float[N] x",
        "y = RandomNormalLike(x) - RandomNormalLike(x)",
        "y",
        "nothing",
    ),
    (
        "remove-no-ops",
        "float[3,3] x",
        "y = Transpose(x) + Slice(x, [9], [-9], [0], [-1])",
        "y",
        "nothing",
    ),
    ("remove-no-ops", "float[N,1] x", "y = x + [0, 0]", "y", "nothing"),
    ("fold-constants", "float[3] x", "y = x + RandomNormal(shape=[3])", "y", "nothing"),
    ("fold-constants", "float[3] x, float[3] w = {1, 2, 3}", "y = x + Exp(w)", "y", "nothing"),
    (
        "fold-constants",
        "float[3] x",
        "y = x + DequantizeLinear(int8[3] {1, 2, 3}, 0.5)",
        "y",
        "nothing",
    ),
    (
        "fold-constants:max-growth=100",
        "float[3] x",
        "y = x + Expand(1.0, [50, 3])",
        "y",
        "max-growth",
    ),
]


@pytest.mark.parametrize(
    ("name", "inputs", "body", "outputs", "reason"), HELD_BACK, ids=[row[0] for row in HELD_BACK]
)
def test_a_pass_that_cannot_apply_says_why(editor, tmp_path, name, inputs, body, outputs, reason):
    path, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
    editor.ask(source(inputs, body, outputs), path, "")
    assert reason in cli("rewrite", path, "-o", out, "--pass", name).stderr
    assert out.read_bytes() == path.read_bytes()


def test_a_selection_limits_a_pass(editor):
    model = editor.valid(source("float[N] x", "a = x * 1\nb = a * 1\ny = Abs(b)"))
    edited = editor.valid(model, "pass remove-no-ops --nodes b")
    assert [node.output[0] for node in edited.graph.node] == ["a", "y"]


NESTED = (
    source(
        "float[N,4] x, bool c",
        """y = If(c,
      then_branch=() => (t) { t = Affine(x, slope=0.3) + Affine(-x) },
      else_branch=() => (e) { e = Abs(x * 1) * Exp(2.0) })""",
    )
    + f"""
    Affine <slope = 0.1> (v) => (w) {{ w = LeakyRelu(Inner(v), alpha=@slope) }}
    Inner (v) => (w) {{ w = v @ float[4,4] {{{str(numbers(16))[1:-1]}}} + 1 }}"""
)


@pytest.mark.parametrize("name", PASSES)
def test_passes_reach_into_subgraphs_and_functions(editor, name):
    model = editor.valid(NESTED)
    edited = editor.valid(model, f"pass {name}")
    for flag in True, False:
        feed = random_feed(model) | {"c": np.array(flag)}
        assert_close(run(edited, feed), run(model, feed), 1e-5, 1e-5)
    text = onnx.printer.to_text(edited)
    assert ("Gemm" in text) == (name in ("simplify", "fuse-gemm"))
    assert ("Exp" in text) == (name not in ("simplify", "fold-constants"))
    assert bool(edited.functions) == (name != "inline-functions")


def test_a_subgraph_keeps_the_constants_that_its_shapes_need(editor):
    body = """m = Unsqueeze(n, [0])
        y = If(c, else_branch=() => (q) { q = Neg(x) }, then_branch=() => (p) {
            side = Unsqueeze(n + 1, [0])
            p = Resize(x, sizes=Concat([1, 1], Concat(side, side, axis=0), axis=0))
        })"""
    model = editor.valid(source("float[1,1,2,2] x, int64 n, bool c", body, "y, m"))
    branches = editor.valid(model, "pass simplify").graph.node[-1].attribute
    assert [[0]] == [
        onnx.numpy_helper.to_array(tensor).tolist()
        for branch in branches
        for tensor in branch.g.initializer
        if tensor.dims == [1]
    ]


def test_equal_initializers_merge(editor):
    text = """<ir_version: 8, opset_import: ["": 18]>
        g (float[2] x) => (float[2] y)
        <float[2] a = {1, 2}, float[2] b = {1, 2}, float[2] c = {1, 3}>
        { p = Add(x, a) q = Add(p, b) y = Add(q, c) }"""
    assert [
        tensor.name for tensor in editor.valid(text, "pass merge-initializers").graph.initializer
    ] == ["a", "c"]


@pytest.mark.parametrize("word", ["simplfy", "simplify:depth=1", "fold-constants:max-growth=x"])
def test_a_wrong_pass_is_a_wrong_use(tmp_path, word):
    cli("rewrite", tmp_path / "absent.onnx", "-o", tmp_path / "out.onnx", "--pass", word, status=2)
