"""The passes that change element types keep the results, and still pay.

ONNX Runtime computes most float16 nodes in float32, which hides overflow, so onnx.reference judges
too. Each is compared with its own result for the original."""

import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import (
    Refused,
    assert_close,
    operators,
    random_feed,
    run,
    runnable_cases,
    with_constant_inputs,
)
from onnx import TensorProto, inliner
from onnx.reference import ReferenceEvaluator
from precision_cases import CASES, KEEP, LOWEST, Case, W, X, floats, weight
from real_models import error_between, open_session

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TYPES = {"float16": TensorProto.FLOAT16, "bfloat16": TensorProto.BFLOAT16}
# bfloat16 has three bits fewer.
COARSENESS = {"float16": 1, "bfloat16": 8}


def reference(model, feed):
    return ReferenceEvaluator(model).run(None, feed)


def optimized(model, feed):
    return open_session(model.SerializeToString(), optimized=True).run(None, feed)


def judges(name):
    """ONNX Runtime has no arithmetic in bfloat16."""
    return [reference] if name == "bfloat16" else [reference, run, optimized]


def source(inputs, body, outputs="y", opset=20):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{\n{body}\n}}'


def result_types(model, *op_types):
    """The element types that the nodes of these operators give, wherever they stand."""

    def walk(graph):
        infos = [*graph.value_info, *graph.output]
        types = {info.name: info.type.tensor_type.elem_type for info in infos}
        for node in graph.node:
            if node.op_type in op_types:
                yield types[node.output[0]]
            for attribute in node.attribute:
                yield from walk(attribute.g)

    inlined = inliner.inline_local_functions(model)
    return list(walk(onnx.shape_inference.infer_shapes(inlined).graph))


@pytest.fixture
def saved(editor, tmp_path):
    def save(text):
        editor.ask(text, tmp_path / "in.onnx", "")
        return tmp_path / "in.onnx"

    return save


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("label", CASES)
def test_what_needs_float32_keeps_it(editor, label, name):
    case = CASES[label]
    model = editor.valid(case.text)
    edited = editor.valid(model, f"pass {name}")
    assert result_types(edited, "MatMul")[0] == TYPES[name]
    for judge in judges(name):
        tolerances = 5e-3 * COARSENESS[name], case.atol * COARSENESS[name]
        assert_close(judge(edited, case.inputs)[0], judge(model, case.inputs)[0], *tolerances)


@pytest.mark.parametrize(("name", "least"), [("float16", 550), ("bfloat16", 300), ("float32", 60)])
def test_backend_suite_keeps_its_values(editor, name, least):
    judge = reference if name == "bfloat16" else run
    tolerance = 5e-3 * COARSENESS.get(name, 1)
    converted, wrong = 0, []
    for case, original, full_feed, _ in runnable_cases():
        # The expanded cases take most of the time, and hold only operators that others have too.
        if "expanded" in case.name and name != "float16":
            continue
        model, feed = with_constant_inputs(original, full_feed, 1)
        try:
            edited = editor.valid(model, f"pass {name}")
        except Refused as refusal:
            assert "bfloat16 needs opset 13" in str(refusal)
            continue
        if editor.changed:
            converted += 1
            error = error_between(judge(edited, feed), judge(model, feed))
            if not error <= tolerance:
                wrong.append(f"{case.name}: {error}")
    assert not wrong, "\n".join(wrong)
    assert converted > least


WIDE = weight(48, 48, scale=0.15)
TRANSFORMER = source(
    "int64[2,8] ids, int64[2,8] m",
    f"""e = Gather({weight(64, 48)}, ids)
    n = e * (1 / Sqrt(ReduceMean(e ** 2, [-1]) + 1e-12)) * {weight(48, scale=1)}
    q = n @ {WIDE}
    bias = Unsqueeze((1 - Cast(m, to=float)) * {LOWEST}, [1])
    a = e + Softmax(q @ Transpose(q, perm=[0, 2, 1]) / 7 + bias) @ n
    g = a @ {weight(48, 50, scale=0.15)}
    z = (g * Sigmoid(g) * g) @ {weight(50, 48, scale=0.15)}
    mask = Unsqueeze(Cast(m, to=float), [2])
    mean = ReduceSum(z * mask, [1], keepdims=0) / Max(ReduceSum(mask, [1], keepdims=0), 1e-9)
    y = mean / Max(ReduceL2(mean, [1]), 1e-12) @ {weight(48, 40)}""",
)
TOKENS = {"ids": np.arange(16).reshape(2, 8), "m": KEEP}


@pytest.mark.parametrize("name", TYPES)
def test_a_transformer_halves_and_takes_a_row_of_padding(editor, name):
    model = editor.valid(TRANSFORMER)
    edited = editor.valid(model, f"pass {name}")
    assert result_types(edited, "MatMul") == [TYPES[name]] * 6
    assert edited.ByteSize() < 0.55 * model.ByteSize()
    for judge in judges(name):
        assert error_between(judge(edited, TOKENS), judge(model, TOKENS)) < 5e-3 * COARSENESS[name]


def test_burin_runs_bfloat16_and_says_that_onnx_runtime_does_not(saved, tmp_path):
    path, out = saved(TRANSFORMER), tmp_path / "out.onnx"
    assert "ONNX Runtime" in cli("rewrite", path, "-o", out, "-p", "bfloat16").stderr
    with pytest.raises(Exception, match="NOT_IMPLEMENTED"):
        run(out, TOKENS)
    np.savez(tmp_path / "in.npz", **TOKENS)
    cli("run", out, "--inputs", tmp_path / "in.npz", "-o", tmp_path / "y.npz")
    assert error_between(np.load(tmp_path / "y.npz")["y"], run(path, TOKENS)[0]) < 4e-2


def test_demands_stop_at_layers_and_fears_at_the_next(editor):
    body = f"""a = Relu(x @ {W}) @ {W}
        b = Relu(Relu((Exp(a) * a) @ {W}) @ {W}) @ {W}
        y = Cast(b * 3, to=int64)"""
    edited = editor.valid(source("float[2,8] x", body), "pass float16")
    half, full = TensorProto.FLOAT16, TensorProto.FLOAT
    assert result_types(edited, "MatMul") == [half, half, full, half, half]


def test_a_weight_is_stored_narrow_unless_its_digits_count(editor):
    body = f"""p = (x * x) @ {WIDE}
        q = Sin(Gather({weight(2000, scale=900)}, i))
        r = Log(Gather(Abs({weight(2001)}), i))"""
    edited = editor.valid(source("float[2,48] x, int64 i", body, "p, q, r"), "pass float16")
    stored = {tuple(tensor.dims): tensor.data_type for tensor in edited.graph.initializer}
    assert stored == {(48, 48): 10, (2000,): 1, (2001,): 1}
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT]


NESTED = (
    source(
        "float[2,8] x, bool c",
        f"""b = If(c,
            then_branch=() => (t) {{ t = Affine(x, {W}, slope=0.3) + Affine(-x, {W}) }},
            else_branch=() => (e) {{ e = Abs(x) }})
        rows = SequenceInsert(SequenceInsert(SequenceEmpty(), b), x)
        doubled = SequenceMap(rows, body=(float[2,8] r) => (o) {{ o = r * 2 }})
        last, all = Loop(3, true, SequenceAt(doubled, 0),
            body=(int64 i, bool go, float[2,8] s) => (on, next, each) {{
                on = Identity(go)
                next = Tanh(s @ {W})
                each = next + ConstantOfShape([2, 8])
            }})
        total, steps = Scan(last, all, num_scan_inputs=1,
            body=(float[2,8] u, float[2,8] v) => (sum, step) {{
                sum = u + v
                step = CastLike(v @ {W}, u)
            }})""",
        "float[2,8] total, float[3,2,8] steps",
    )
    + "\nAffine <slope = 0.1> (v, k) => (w) { w = LeakyRelu(v @ k + 1, alpha=@slope) }"
)


def test_subgraphs_sequences_and_functions_convert(editor):
    model = editor.valid(NESTED)
    edited = editor.valid(model, "pass float16")
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT16] * 4
    for flag in True, False:
        feed = {"x": X, "c": np.array(flag)}
        for judge in run, optimized:
            assert_close(judge(edited, feed), run(model, feed), 1e-2, 1e-2)


def test_float32_leaves_nothing_of_float16(editor):
    half = editor.valid(NESTED, "pass float16:keep-io-types=false")
    assert half.graph.input[0].type.tensor_type.elem_type == TensorProto.FLOAT16
    full = editor.valid(half, "pass float32:keep-io-types=false")
    text = onnx.printer.to_text(onnx.shape_inference.infer_shapes(full))
    assert "float16[" not in text and "float16 " not in text and "= Cast <" not in text
    feed = {"x": X, "c": np.array(True)}
    assert_close(run(full, feed), run(editor.valid(NESTED), feed), 1e-2, 1e-2)


def test_float32_widens_stored_weights_and_casts_in_a_row(editor):
    model = editor.valid(source("float[2,48] x", f"y = (x * x) @ {WIDE}"), "pass float16")
    assert operators(editor.valid(model, "pass float32")) == ["Mul", "MatMul"]
    rounded = source("float[2] x", "y = Abs(Cast(Cast(x, to=float16), to=float))")
    assert operators(editor.valid(rounded, "pass float32")) == ["Abs"]


@pytest.mark.parametrize("ir_version", [3, 8])
@pytest.mark.parametrize("keeps", ["true", "false"])
def test_initializers_that_are_inputs(editor, ir_version, keeps):
    model = onnx.parser.parse_model(f"""<ir_version: {ir_version}, opset_import: ["": 8]>
        g (float[2,8] x, float[8,8] w, float[1] k) => (float[2,8] y)
        <float[8,8] w = {{{weight(64)[1:-1]}}}, float[1] k = {{3}}>
        {{ h = MatMul(x, w) a = Mul(h, k) y = Pow(a, k) }}""")
    edited = editor.valid(model, f"pass float16:keep-io-types={keeps}")
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT16]
    feed = {"x": X if keeps == "true" else np.float16(X)}
    assert error_between(np.float32(run(edited, feed)[0]), run(model, {"x": X})[0]) < 5e-3


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32"])
def test_a_second_time_changes_nothing(editor, name):
    start = editor.valid(TRANSFORMER, "pass float16:keep-io-types=false" * (name == "float32"))
    once = editor.valid(start, f"pass {name}")
    assert editor.changed
    editor.valid(once, f"pass {name}")
    assert not editor.changed


def doubles(text):
    return source("double[2,8] x", f"w = Cast({W}, to=double)\n{text}")


def test_float32_takes_float64_without_precautions(editor):
    model = editor.valid(doubles("e = Exp(x @ w)\ny = Log(e / ReduceSum(e * e, [1]))"))
    edited = editor.valid(model, "pass float32:keep-io-types=false")
    assert "double" not in onnx.printer.to_text(onnx.shape_inference.infer_shapes(edited))
    assert_close(run(edited, {"x": X}), [np.float32(run(model, {"x": np.float64(X)})[0])], 1e-5)


@pytest.mark.parametrize(
    "body",
    [
        "y = (x @ w) * 1e200 / 1e199",
        "y = (x * 0) / (Abs(x * 0) + 1e-200) + x @ w",
        "y = Cast(Cast(x * 0 + 16777217, to=int64) - 16777210, to=double) + x @ w",
    ],
)
def test_float32_keeps_what_needs_float64(editor, body):
    model, feed = editor.valid(doubles(body)), {"x": np.float64(X)}
    edited = editor.valid(model, "pass float32")
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT]
    assert_close(run(edited, feed), run(model, feed), 1e-5, 1e-5)


def test_an_unknown_operator_keeps_its_types(editor):
    text = f"""<opset_import: ["": 20, "com.microsoft": 1]> g (float[2,8] x) => (float[2,8] y) {{
        y = com.microsoft.Trilu(x @ {W}) @ float[8,8] {{{weight(64)[1:-1]}}}
    }}"""
    model = editor.valid(text)
    edited = editor.valid(model, "pass float16")
    assert operators(edited) == ["Cast", "MatMul", "Cast", "Trilu", "Cast", "MatMul", "Cast"]
    assert_close(run(edited, {"x": X}), run(model, {"x": X}), 1e-2, 1e-2)


@pytest.mark.parametrize(
    ("script", "types"),
    [
        ("pass float16", [10, 10, 10]),
        ("pass float16:keep=Relu+Tanh", [10, 1, 1]),
        ("pass float16 --nodes b", [1, 10, 1]),
        ("pass float16 --keep a", [1, 1, 10]),
    ],
)
def test_the_user_can_limit_it(editor, script, types):
    edited = editor.valid(source("float[2,8] x", f"a = x @ {W}\nb = Relu(a)\ny = Tanh(b)"), script)
    assert result_types(edited, "MatMul", "Relu", "Tanh") == types


def test_inputs_and_outputs_can_go_along(editor):
    model = source("float[N] x", "y = Relu(x) + 1", "y, y, x")
    edited = editor.valid(model, "pass float16:keep-io-types=false")
    assert operators(edited) == ["Relu", "Add"]
    assert_close(run(edited, {"x": np.float16([-1, 2])})[0], np.float16([1, 3]))
    assert [info.name for info in editor.valid(model, "pass float16").graph.output] == list("yyx")


def test_an_end_that_needs_float32_keeps_it_and_says_so(saved, tmp_path):
    path = saved(source("float[2] x, float[2] v", "y = x * 1e6\nz = Cast(v, to=int64)", "y, z"))
    done = cli("rewrite", path, "-o", tmp_path / "out.onnx", "-p", "float16:keep-io-types=false")
    assert "“v”: stays float32" in done.stderr and "“y”: stays float32" in done.stderr
    feed = {"x": np.float16([1, 2]), "v": floats(2049, 70001)}
    assert_close(run(tmp_path / "out.onnx", feed), [floats(1e6, 2e6), np.array([2049, 70001])])


@pytest.mark.parametrize("opset", [7, 9, 12])
def test_older_opsets_convert(editor, opset):
    model = editor.valid(source("float[2,8] x", f"y = Softmax(x @ {W} + 1)", opset=opset))
    edited, feed = editor.valid(model, "pass float16"), random_feed(model)
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT16]
    assert_close(run(edited, feed), run(model, feed), 1e-2, 1e-3)
    with pytest.raises(Refused, match="needs opset 13"):
        editor.edit(model, "pass bfloat16")


def test_the_preview_lists_what_stays_and_why(saved):
    case = Case("j = Relu(v)\ni = Cast(j, to=int64)\nk = h * 1e6\ny = Gather(k, i)", {"v": X})
    lines = cli("rewrite", saved(case.text), "-p", "float16", "--preview").stdout.splitlines()
    reasons = dict(line.split(": ", 1) for line in lines)
    assert reasons["k (Mul)"].startswith("stays float32") and "overflow" in reasons["k (Mul)"]
    for node in "j (Relu)", "i (Cast)":
        assert reasons[node] == "stays float32, as its numbers become integers or indices at i"
    assert lines[-1] == "h (MatMul): works in float16"


@pytest.mark.parametrize("scale", [3e3, 1e5, 1e-7])
def test_samples_show_what_the_graph_does_not(saved, tmp_path, scale):
    body = f"h = Relu(x @ {weight(8, 8, scale=8)})\ny = (h / ReduceMax(h)) @ {W}"
    path, out = saved(source("float[2,8] x", body)), tmp_path / "out.onnx"
    feed = {"x": X * np.float32(scale)}
    np.savez(tmp_path / "in.npz", **feed)
    expected = run(path, feed)
    cli("rewrite", path, "-o", out, "-p", "float16")
    assert error_between(reference(onnx.load(out), feed), expected) > 1e-2
    cli("rewrite", path, "-o", out, "-p", "float16", "--inputs", tmp_path / "in.npz")
    assert error_between(reference(onnx.load(out), feed), expected) < 2e-3
    assert result_types(onnx.load(out), "MatMul") == [TensorProto.FLOAT, TensorProto.FLOAT16]


def test_a_model_of_other_domains_gets_a_cast_that_runs(editor):
    text = """<ir_version: 8, opset_import: ["ai.onnx.ml": 1]> g (float[2] x) => (float[2] y) {
        y = ai.onnx.ml.Binarizer <threshold = 1.0> (x)
    }"""
    edited = editor.valid(onnx.parser.parse_model(text), "pass float16:keep-io-types=false")
    assert_close(run(edited, {"x": np.float16([0, 2])}), [np.float16([0, 1])])


def test_samples_that_only_die_away_keep_nothing(saved, tmp_path):
    path = saved(source("float[2,8] x", f"y = Relu(x @ {W}) @ {W} + 1"))
    np.savez(tmp_path / "in.npz", x=X * np.float32(1e-7))
    done = cli("rewrite", path, "-p", "float16", "--preview", "--inputs", tmp_path / "in.npz")
    assert "works in" in done.stdout and "stays" not in done.stdout


@pytest.mark.parametrize(
    ("name", "wide", "gap"),
    [
        ("float32", "double", 1e-15),
        ("float32", "double", 1e-7),
        ("float16", "float", 1e-7),
        ("float16", "float", 1e-4),
        ("bfloat16", "float", 1e-4),
    ],
)
@pytest.mark.parametrize(
    "body",
    [
        "y = Log(1 - Clip(x, gap, bound))",
        "y = Log(1 - Min(Sigmoid(x), 1 - gap))",
        "c = Min(Abs(x), bound)\n y = Log(Sqrt(1 - c * c))",
        "y = Log(1 - Sigmoid(x) * bound)",
        "y = Atanh(Tanh(x) * bound)",
        "y = x * ((1 - bound) / gap)",
        "y = Where(Sigmoid(x) > bound, x, -x)",
    ],
)
def test_a_bound_keeps_its_distance_from_1(editor, name, wide, gap, body):
    constants = f"gap = {wide} {{{gap}}}\n bound = {wide} {{{1 - gap!r}}}\n"
    model = editor.valid(source(f"{wide}[3] x", constants + body))
    edited = editor.valid(model, f"pass {name}")
    feed = {"x": np.array([0.5, 1, 50], np.float64 if wide == "double" else np.float32)}
    tolerance = 1e-6 if name == "float32" else 2e-3 * COARSENESS[name]
    assert error_between(reference(edited, feed), reference(model, feed)) < tolerance


@pytest.mark.parametrize("between", ["t", "Identity(t)", "Cast(t, to=float)"])
def test_no_cast_parts_a_transpose_from_its_matmul(editor, between):
    body = f"""t = Transpose(MatMul(x, {weight(8, 8)}), perm=[1, 0, 2])
               y = MatMul({between}, CumSum(z, 1))"""
    model = editor.valid(source("float[2,3,8] x, float[8,8] z", body))
    edited = editor.valid(model, "pass float16")
    assert result_types(edited, "MatMul") == [TensorProto.FLOAT16, TensorProto.FLOAT]
    assert result_types(edited, "Transpose") == [TensorProto.FLOAT]
    feed = random_feed(model)
    assert error_between(optimized(edited, feed), run(model, feed)) < 2e-3
