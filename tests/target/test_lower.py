"""The pass `lower`: its patterns, its routes, and what it says."""

import re
import shlex

import numpy as np
import onnx
import pytest
from burin_testing import SOURCE, cli
from edit_testing import Refused, assert_close, assert_equivalent, run
from target_testing import lower, operators_in, parse, standard_operators, write_list

NUMBERS = np.array([0, 1e-30, 1e-4, 0.3, 1, 2.5, 3, 6, 17, 90, 200, 1e6, 1e30, 3e38], np.float32)
NUMBERS = np.concatenate([NUMBERS, -NUMBERS[1:]])
CONSTANTS = """<float zero = {0}, float six = {6}, float half = {0.5}, float[1] slope = {0.25},
    float huge = {-3e38}, float two = {2}, float three = {3}, float minus_half = {-0.5}>"""

# What the model computes, its opset, and all that the device has.
ROUTES = [
    ("HardSwish(x)", 14, "Mul HardSigmoid"),
    ("HardSwish(x)", 14, "Mul Add Clip"),
    ("HardSwish(x)", 14, "Mul Add Max Min"),
    ("HardSwish(x)", 14, "Mul Add Relu"),
    ("HardSigmoid<alpha = 0.3, beta = 0.4>(x)", 9, "Mul Add Clip"),
    ("HardSigmoid(x)", 13, "Mul Add Where Less Greater"),
    ("Gelu(x)", 20, "Mul Add Erf"),
    ('Gelu<approximate = "tanh">(x)', 20, "Mul Add Sigmoid"),
    ("Softplus(x)", 13, "Relu Log Exp Add Mul"),
    ("Mish(x)", 18, "Mul Tanh Softplus"),
    ("Mish(x)", 18, "Mul Add Max Log Exp Div"),
    ("Softsign(x)", 13, "Add Mul Reciprocal Abs"),
    ("Sigmoid(x)", 13, "Tanh Mul Add"),
    ("Sigmoid(x)", 13, "Exp Neg Add Div"),
    ("Elu<alpha = 2.0>(x)", 13, "Relu Exp Add Mul"),
    ("Celu<alpha = 2.0>(x)", 13, "Relu Exp Add Mul"),
    ("Selu<gamma = 0.5>(x)", 13, "Elu Mul"),
    ("LeakyRelu(x)", 13, "PRelu"),
    ("LeakyRelu<alpha = 0.2>(x)", 13, "Max Mul"),
    ("LeakyRelu<alpha = -0.5>(x)", 13, "Max Mul Add"),
    ("LeakyRelu<alpha = 0.2>(x)", 13, "Where Greater Mul"),
    ("PRelu(x, slope)", 13, "LeakyRelu"),
    ("PRelu(x, slope)", 13, "Relu Mul Add"),
    ("Relu(x)", 7, "Clip"),
    ("Relu(x)", 13, "Clip"),
    ("Relu(x)", 13, "Min Neg"),
    ("Clip(x, zero, six)", 13, "Relu Sub"),
    ("Clip(x, six, half)", 13, "Max Min"),
    ("Clip<min = 0.0, max = 6.0>(x)", 9, "Max Min"),
    ("Clip(x, , six)", 13, "Min"),
    ("Clip(x, zero)", 13, "Relu"),
    ("Max(x, huge)", 13, "Relu Sub Add Where Less"),
    ("Min(half, x)", 13, "Clip"),
    ("Max(x, z, half)", 13, "Where Less Equal"),
    ("Abs(x)", 13, "Relu Mul Add"),
    ("Neg(x)", 13, "Sub"),
    ("Sub(x, half)", 13, "Add"),
    ("Sub(half, x)", 13, "Add Mul"),
    ("Div(x, six)", 13, "Mul"),
    ("Reciprocal(x)", 13, "Div"),
    ("Pow(x, two)", 13, "Mul"),
    ("Pow(x, three)", 13, "Mul"),
    ("Pow(x, half)", 13, "Sqrt"),
    ("Pow(x, minus_half)", 13, "Sqrt Div"),
    ("Sum(x, six, half)", 13, "Add"),
    ("Mean(x, six, half)", 13, "Add Mul"),
    ("Softmax<axis = 0>(x)", 11, "ReduceMax ReduceSum Exp Add Mul Div"),
    ("ReduceLogSumExp(x)", 13, "ReduceMax ReduceSum Exp Log Add Sub Clip"),
    ("Identity(x)", 13, "Mul"),
    ("com.microsoft.Gelu(x)", 13, "Mul Add Erf"),
    ("com.microsoft.Gelu(x)", 20, "Gelu Mul Add Erf"),
    ("com.microsoft.BiasGelu(x, z)", 13, "Mul Add Erf"),
    ("com.microsoft.FastGelu(x)", 13, "Mul Add Tanh"),
    ("com.microsoft.FastGelu(x, z)", 20, "Gelu Add"),
    ("com.microsoft.QuickGelu(x)", 13, "Mul Sigmoid"),
]


@pytest.mark.parametrize(("call", "opset", "listed"), ROUTES)
def test_routes_hold_for_large_inputs(editor, call, opset, listed):
    ports = f"g (float[{len(NUMBERS)}] x, float[{len(NUMBERS)}] z) => (float[?] y)"
    model = parse(f"{ports} {CONSTANTS} {{ y = {call} }}", opset)
    lowered = lower(editor, model, listed.split())
    assert operators_in(lowered) <= set(listed.split())
    feed = {"x": NUMBERS, "z": np.linspace(-2, 2, len(NUMBERS), dtype=np.float32)}
    assert_close(run(lowered, feed), run(model, feed))
    assert "com.microsoft" not in call or len(lowered.opset_import) == 2


@pytest.mark.parametrize(
    ("dtype", "body", "listed", "numbers"),
    [
        ("float", "y = Celu<alpha = -1.5>(x)", "Relu Exp Add Mul", [-1, 3, 0]),
        ("float", "y = Softplus(x)", "Relu Log Exp Add Mul Div", [-17, -15, -60]),
        ("int64", "y = Max(x, zero)", "Relu Clip", [-1, 3, 0]),
        ("int64", "y = MatMul(x, x)", "Gemm", [[1, 2], [3, 4]]),
        ("double", "y = ReduceMean(x, last)", "GlobalAveragePool ReduceSum Div", [[[1, 2]]]),
        ("float", "q = Div(x, x) y = Floor(q)", "Mul Reciprocal Floor", [41, 47, 55]),
        ("float", "y = Div(x, tiny)", "Mul Reciprocal", [0, 1e-39, 1e-38]),
    ],
)
def test_awkward_numbers_and_types(editor, dtype, body, listed, numbers):
    x = np.array(numbers, np.float32 if dtype == "float" else dtype)
    ports = f"g ({dtype}{list(x.shape)} x) => ({dtype}[{','.join('?' * x.ndim)}] y)"
    constants = "<int64 zero = {0}, int64[1] last = {-1}>"
    model = parse(f"{ports} {constants} {{ {body} }}")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(1e-40), "tiny"))
    assert_close(run(lower(editor, model, listed.split()), {"x": x}), run(model, {"x": x}), atol=0)


def test_einsum_broadcasts_a_named_size(editor):
    ports = "g (float[2,A] x, float[B,3] z) => (float[2,3] y)"
    model = parse(ports + ' { y = Einsum<equation = "ij,jk->ik">(x, z) }')
    lowered = lower(editor, model, standard_operators() - {"Einsum"})
    assert "Einsum" not in operators_in(lowered)
    for a, b in (1, 4), (4, 1), (4, 4):
        assert_equivalent(lowered, model, A=a, B=b)


def test_a_route_that_keeps_tiny_results_wins_over_a_shorter_one(editor):
    model = parse("g (float[1] x) => (float[1] y) { y = Sigmoid(x) }")
    lowered = lower(editor, model, "Tanh Mul Add Exp Reciprocal".split())
    assert_close(run(lowered, {"x": np.float32([-40])}), [np.exp(np.float32([-40]))], atol=0)


@pytest.mark.parametrize(
    "call", ["SkipLayerNormalization(x, z, s, b, s)", "SkipSimplifiedLayerNormalization(x, z, s)"]
)
def test_normalisations_with_a_residual(editor, call):
    model = parse(f"""g (float[1,3,2] x, float[1,3,2] z) => (float[1,3,2] y, float[1,3,2] sum)
        <float[2] s = {{2, 3}}, float[2] b = {{1, -1}}> {{ y, , , sum = com.microsoft.{call} }}""")
    listed = {"Add", "Mul", "Div", "Sqrt", "ReduceMean"}
    lowered = lower(editor, model, listed)
    assert operators_in(lowered) <= listed
    assert_equivalent(lowered, model)


PICTURE = "g (float[N,2,3,4] x) => (float[?,?] y)"
WEIGHTS = """<float[2] s = {2, 3}, float[2] b = {1, -1}, float[2] v = {0.5, 4},
    int64[2] axes = {2, 3}, float[3,2] w = {1, 2, 3, 4, 5, 6},
    float[2,2,1,1] k = {1, -2, 3, -4}>"""
LAYERS = [
    ("p = GlobalAveragePool(x) y = Flatten(p)", "ReduceMean Reshape"),
    ("p = GlobalAveragePool(x) y = Squeeze(p, axes)", "AveragePool Reshape"),
    ("p = GlobalAveragePool(x) y = Flatten(p)", "ReduceSum Mul Flatten"),
    ("y = ReduceMean<keepdims = 0>(x, axes)", "GlobalAveragePool Reshape"),
    ("p = BatchNormalization(x, s, b, b, v) y = Flatten<axis = 2>(p)", "Mul Add Reshape"),
    (
        "p = ReduceMax<keepdims = 0>(x, axes) y = Gemm<transB = 1, alpha = 2.0>(p, w)",
        "ReduceMax MatMul Mul",
    ),
    (
        'p = com.microsoft.FusedConv<activation = "Relu">(x, k, b) y = Flatten(p)',
        "Conv Max Flatten",
    ),
    (
        'p = Flatten(x) y = com.microsoft.FusedGemm<activation = "Relu", transB = 1>(p, p)',
        "Flatten Gemm Relu",
    ),
    (
        "c = Constant<value_float = 2.0>() d = Mul(x, c) e = Dropout(d) y = Flatten(e)",
        "Mul Flatten",
    ),
]


@pytest.mark.parametrize(("body", "listed"), LAYERS)
def test_layers_with_an_open_batch(editor, body, listed):
    model = parse(f"{PICTURE} {WEIGHTS} {{ {body} }}")
    lowered = lower(editor, model, listed.split())
    assert operators_in(lowered) <= set(listed.split())
    assert_equivalent(lowered, model)


def test_each_shipped_pattern_is_an_identity(editor):
    """Those of one or two plain operands, on their own, as routes take only the first that fits."""
    n_tried = 0
    for line in (SOURCE / "data" / "lowerings.txt").read_text(encoding="utf-8").splitlines():
        words = shlex.split(line, comments=True)
        if not words or re.search(r"Fused|none[,)]|Cast|Dropout|@", words[1]):
            continue
        example = re.sub(r"(alpha|beta|gamma)=[a-z]\b", r"\1=0.25", words[1])
        is_logic = re.search(r"\b(and|or|not|Xor)\b", example)
        start = (
            "a = x > 0\nb = y > 0"
            if is_logic
            else "b = y\nc = 0.5\ns = 0.5\nlow = -1.0\nhigh = 2.0"
        )
        dtype = "bool" if line.endswith("== bool'") else "float"
        blank = parse(f"g ({dtype}[64] x, float[64] y) => () {{}}")
        model = editor.valid(blank, f"{start}\nz = {example}\nadd-output z")
        edited = editor.valid(model, line)
        if editor.changed:
            assert_equivalent(edited, model)
            n_tried += 1
        else:
            assert "float16" in words[-1], line
    assert n_tried >= 70


FUNCTIONS = """
g (float[4] x, bool c) => (float[4] y) {
    a = local.Outer<slope = 0.5>(x)
    y = If(c) <
        then_branch = t () => (float[4] r) { r = HardSwish(a) },
        else_branch = u () => (float[4] s) { s = local.Inner(a) }>
}
<domain: "local", opset_import: ["": 21, "local": 1]>
Outer <slope> (a) => (b) { c = LeakyRelu<alpha: float = @slope>(a) b = local.Inner(c) }
<domain: "local", opset_import: ["": 21]>
Inner (a) => (b) { b = HardSigmoid(a) }
"""
BASIC = ["If", "Mul", "Add", "Max", "Min"]


def assert_same_on_both_branches(lowered, model):
    for choice in (True, False):
        feed = {"x": np.array([-4, -1, 1, 4], np.float32), "c": np.array(choice)}
        assert_close(run(lowered, feed), run(model, feed))


def test_calls_are_inlined_and_subgraphs_reached(editor):
    lowered = lower(editor, parse(FUNCTIONS), BASIC)
    assert operators_in(lowered) <= set(BASIC)
    assert not lowered.functions
    assert_same_on_both_branches(lowered, parse(FUNCTIONS))


def test_constants_that_are_outputs_become_initializers(editor):
    model = parse("""g (float[4] x, bool c) => (float[4] y, int64 k) {
        k = Constant<value_int = 7>()
        y = If(c) <
            then_branch = t () => (float[4] r) { r = Constant<value = float[4] {1, 2, 3, 4}>() },
            else_branch = u () => (float[4] s) { s = Identity(x) }> }""")
    lowered = lower(editor, model, BASIC)
    assert operators_in(lowered) == {"If", "Mul"}
    assert_same_on_both_branches(lowered, model)


def test_an_opset_too_old_to_broadcast_is_converted_first(editor):
    model = onnx.parser.parse_model("""<ir_version: 3, opset_import: ["": 6]>
        g (float[4] x) => (float[4] y) { y = HardSigmoid(x) }""")
    lowered = lower(editor, model, ["Mul", "Add", "Max", "Min", "Clip"])
    x = np.float32([-9, -1, 1, 9])
    assert_close(run(lowered, {"x": x}), [np.clip(x * np.float32(0.2) + np.float32(0.5), 0, 1)])
    assert operators_in(lowered) == {"Mul", "Add", "Clip"}


def test_listed_functions_stay_and_are_lowered_inside(editor):
    listed = {*BASIC, "Constant", "local.Outer", "local.Inner"}
    lowered = lower(editor, parse(FUNCTIONS), listed)
    assert operators_in(lowered) - listed == {"LeakyRelu"}  # Its slope is the caller's.
    assert len(lowered.functions) == 2
    assert_same_on_both_branches(lowered, parse(FUNCTIONS))


def test_an_input_that_a_call_leaves_out_is_not_built_on(editor):
    model = parse("""g (float[4] x, float m) => (float[4] y) { a = local.F(x, m) y = local.F(a) }
        <domain: "local", opset_import: ["": 21]> F (a, low) => (b) { b = Clip(a, low) }""")
    lower(editor, model, ["local.F", "Max"])
    assert not editor.changed
    assert_equivalent(lower(editor, model, ["Max", "Identity"]), model)


def test_a_function_that_calls_itself_is_left(editor, tmp_path):
    model = parse("""g (float[4] x) => (float[4] y) { y = local.F(x) }
        <domain: "local", opset_import: ["": 21, "local": 1]>
        F (a) => (b) { b = local.F(a) }""")
    editor.edit(model, f"pass lower:target={write_list(tmp_path / 'device.txt', ['Add'])}")
    assert not editor.changed


def test_a_shared_weight_is_not_turned(editor):
    model = parse("""g (float[2,2] x) => (float[2,2] y) <float[2,2] w = {1, 2, 3, 4}> {
        a = Gemm<transB = 1>(x, w) y = MatMul(a, w) }""")
    assert_equivalent(lower(editor, model, ["MatMul"]), model)


def test_only_the_chosen_nodes(editor):
    model = parse("g (float[4] x) => (float[4] y) { a = Relu(x) y = Relu(a) }")
    lowered = lower(editor, model, ["Max"], " --nodes y")
    assert [node.op_type for node in lowered.graph.node] == ["Relu", "Max"]


MIXED = """g (float[4] x) => (float[4] y) {
    [act] a = Gelu(x) [wave] b = Sin(a) c = Sin(b)
    d = Sigmoid(c) e = Mul(c, d) y = HardSwish(e) }"""


@pytest.fixture
def rewrite(tmp_path):
    onnx.save(parse(MIXED), tmp_path / "in.onnx")

    def run_pass(listed, patterns=None, status=0):
        write_list(tmp_path / "npu, v2.txt", listed.split())
        option = "lower:target=npu, v2.txt"
        if patterns is not None:
            (tmp_path / "own.txt").write_text(patterns.replace("\n", "\r\n"), encoding="utf-16")
            option += ",patterns=own.txt"
        done = cli(
            "rewrite", "in.onnx", "-o", "out.onnx", "--pass", option, cwd=tmp_path, status=status
        )
        return done.stderr, None if status else onnx.load(tmp_path / "out.onnx")

    return run_pass


def test_what_has_no_route_is_left_whole_and_named(rewrite):
    told, lowered = rewrite("Mul Add Clip Sigmoid")
    assert list(lowered.graph.node[:5]) == list(parse(MIXED).graph.node[:5])
    assert "HardSwish" not in operators_in(lowered)
    assert "Gelu is left in 1 node, “act”: its rewrite needs Erf" in told
    assert "Sin is left in 2 nodes, such as “wave”: there is no known way" in told


def test_own_patterns_come_first_and_are_lowered_in_turn(rewrite):
    patterns = """# Mine
        substitute 'Sin(x)' 'Cos(x - 1.5707963267948966)'
        substitute 'x * Sigmoid(x)' 'com.microsoft.QuickGelu(x, alpha=1.0)'
        substitute 'HardSwish(x)' 'x * Relu(Min(x + 3, 6)) / 6'
        substitute 'Gelu(x)' 'Tan(x)' --where 'rank(x) == 2'
        substitute 'Gelu(x)' 'Shape(x)'
    """
    told, lowered = rewrite(
        "Mul Add Erf Cos Min Max Tanh HardSigmoid com.microsoft.QuickGelu", patterns
    )
    assert operators_in(lowered) == set("Mul Add Erf Cos Min Max com.microsoft.QuickGelu".split())
    assert "Your pattern 5 is not used at “act”: the replacement gives int64[1]" in told
    assert_equivalent(lowered, parse(MIXED))


def test_own_patterns_may_go_in_circles(rewrite):
    _, lowered = rewrite("Mul", "substitute 'Sin(x)' 'Sin(Sin(x))'\nsubstitute 'Gelu(x)' 'Gelu(x)'")
    assert lowered.graph == parse(MIXED).graph


def test_refusals(rewrite, editor):
    assert "own.txt:2:" in rewrite("Mul", "\nsubstitute 'Sin(x' 'x'", status=1)[0]
    for script, words in [
        ("pass lower", "target=FILE"),
        ("pass lower:target=/no/such", "/no/such"),
    ]:
        with pytest.raises(Refused, match=words):
            editor.edit(parse(MIXED), script)


def test_nothing_to_lower_is_said(rewrite):
    assert "nothing to lower" in rewrite(" ".join(standard_operators()))[0]


def test_an_own_pattern_may_only_change_an_attribute(rewrite):
    patterns = """substitute 'Gelu(x)' 'Gelu(x, approximate="tanh")'"""
    assert "Gelu" not in operators_in(rewrite("Mul Add Tanh", patterns)[1])
