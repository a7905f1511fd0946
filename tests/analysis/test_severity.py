"""Whether a problem is an error or a warning, against what ONNX Runtime makes of the model."""

import numpy as np
import onnx
import onnxruntime
import pytest
from burin_testing import cli_json
from onnx import helper, parser
from onnxruntime.capi import onnxruntime_pybind11_state as state

onnxruntime.set_default_logger_severity(4)
IMPORTS = '"": 18, "com.microsoft": 1, "local": 1'
TWICE = '<domain: "local", opset_import: ["": 18]> F (a) => (b) { b = Add(a, a) }'
BRANCHES = """y = If(c) <then_branch = a () => (float[?,?] t) {{ t = Relu(x) }},
                         else_branch = b () => (float[?,?] e) {{ {} }}>"""
MISFIT = "s = Constant<value_ints=[4,4]>()\ne = Reshape(x, s)"
LOOP = f"""y = Loop({{}}, x) <body = b (int64 i, bool go, float[?,?] v) => (bool on, float[?,?] e)
                              {{{{ on = Identity(go)\n{MISFIT} }}}}>"""
FEED = {"x": np.ones((2, 3), np.float32), "c": np.array(True), "w": np.ones((0, 3), np.float32)}


def model(body="y = Relu(x)", spoil=None, **parts):
    parts = {"x": "[2,3]", "y": "float[2,3]", "stored": "", "after": "", "ir": 10} | parts
    made = parser.parse_model(
        f"<ir_version: {parts['ir']}, opset_import: [{parts.get('imports', IMPORTS)}]>"
        f"g (float{parts['x']} x, bool c) => ({parts['y']} y) <{parts['stored']}> {{ {body} }}"
        + parts["after"]
    )
    if spoil:
        spoil(made)
    return made


def name_all(*names):
    def spoil(made):
        for node, name in zip(made.graph.node, names, strict=False):
            node.name = name

    return spoil


def repeat_attribute(made):
    made.graph.node[0].attribute.append(made.graph.node[0].attribute[0])


def repeat_key(made):
    made.metadata_props.extend([onnx.StringStringEntryProto(key="k", value="v")] * 2)


def short_weight(made):
    made.graph.initializer.append(onnx.TensorProto(name="w", data_type=1, dims=[3], raw_data=b"1"))


def store(name, dtype, shape):
    return lambda made: made.graph.value_info.append(
        helper.make_tensor_value_info(name, dtype, shape)
    )


def add_input(name, shape):
    return lambda made: made.graph.input.append(helper.make_tensor_value_info(name, 1, shape))


CONSTANTS = "a = Constant<value_float=1.0>()\nb = Constant<value_float=2.0>()\ny = Sum(x, a, b)"
CHAIN = "r = Relu(x)\ny = Neg(r)"
# Each has the code of its problem, and a model that ONNX Runtime may run or refuse.
CASES = {
    "two constants of one name": ("duplicate-node", model(CONSTANTS, name_all("n", "n"))),
    "a constant and a node of one name": (
        "duplicate-node",
        model(CONSTANTS, name_all("n", "", "n")),
    ),
    "two nodes of one name": ("duplicate-node", model(CHAIN, name_all("n", "n"))),
    "stale size": ("stored-type", model(CHAIN, stored="float[2,9] r")),
    "stale rank": ("stored-type", model(CHAIN, stored="float[6] r")),
    "stale element type": ("stored-type", model(CHAIN, stored="int64[2,3] r")),
    "stale shape of a weight": (
        "stored-type",
        model("y = Add(x, w)", store("w", 1, []), stored="float[1] w = {1}"),
    ),
    "stale element type of a weight": (
        "stored-type",
        model("y = Add(x, w)", store("w", 7, [1]), stored="float[1] w = {1}"),
    ),
    "default of another shape": (
        "stored-type",
        model(spoil=lambda m: m.graph.initializer.append(helper.make_tensor("x", 1, [1], [1]))),
    ),
    "output of another element type": ("stored-type", model(y="int64[2,3]")),
    "output named as a sum": ("stored-type", model(x='["n",3]', y='float["n + 1",3]')),
    "sizes that do not fit": ("mismatch", model("y = MatMul(x, x)")),
    "sizes that fit only at 0": (
        "mismatch",
        model(
            "e = Concat<axis=0>(w, x)\nt = Transpose(e)\ny = MatMul(t, x)",
            add_input("w", ["past", 3]),
            y="float[3,3]",
        ),
    ),
    "misfit in a branch that is taken": (
        "mismatch",
        model("k = Constant<value=bool{0}>()\n" + BRANCHES.format(MISFIT).replace("(c)", "(k)")),
    ),
    "misfit in a loop that may not run": ("mismatch", model("n = Not(c)\n" + LOOP.format('"", n'))),
    "misfit in a loop that runs": ("mismatch", model(LOOP.format('n, ""'), stored="int64 n = {1}")),
    "misfit in a branch": (
        "mismatch",
        model(BRANCHES.format(MISFIT)),
    ),
    "wrong type in a branch": ("signature", model(BRANCHES.format("e = Add(x, c)"))),
    "misfit that nothing needs": ("mismatch", model("u = MatMul(x, x)\ny = Relu(x)")),
    "unknown attribute": ("signature", model("y = Relu<nope=1>(x)")),
    "repeated attribute": ("attribute", model("y = Elu<alpha=1.0>(x)", repeat_attribute)),
    "keepdims of 2": ("signature", model("y = ReduceSum<keepdims=2>(x)", y="float[?,?]")),
    "split without parts": ("signature", model("y = Split(x)")),
    "ratio that is no scalar": ("signature", model("y = Dropout(x, r)", stored="float[1] r = {0}")),
    "removed operator": (
        "deprecated-operator",
        model("y = Upsample(x, s)", stored="float[2] s = {1,1}"),
    ),
    "experimental operator": ("deprecated-operator", model("y = Affine(x)")),
    "no such operator": ("unknown-operator", model("y = Nope(x)")),
    "no graph name": ("missing-name", model(spoil=lambda m: m.graph.ClearField("name"))),
    "output without a shape": ("missing-type", model(y="float[]")),
    "output without a type": (
        "missing-type",
        model(spoil=lambda m: m.graph.output[0].ClearField("type")),
    ),
    "input without a shape": ("missing-type", model(x="[]")),
    "input without a type": (
        "missing-type",
        model(spoil=lambda m: m.graph.input[0].ClearField("type")),
    ),
    "repeated key": ("duplicate-key", model(spoil=repeat_key)),
    "runtime's domain not imported": (
        "missing-import",
        model("y = com.microsoft.Gelu(x)", imports='"": 18'),
    ),
    "ml not imported": ("missing-import", model("y = ai.onnx.ml.Binarizer(x)")),
    "default domain not imported": ("missing-import", model(imports='"local": 1')),
    "function's domain not imported": (
        "missing-import",
        model("y = local.F(x)", imports='"": 18', after=TWICE),
    ),
    "function imports nothing": (
        "missing-import",
        model("y = local.F(x)", lambda m: m.functions[0].ClearField("opset_import"), after=TWICE),
    ),
    "no import": ("missing-import", model(spoil=lambda m: m.ClearField("opset_import"))),
    "imported twice": ("conflicting-imports", model(imports='"": 13, "": 18')),
    "function at another opset": (
        "conflicting-imports",
        model("y = local.F(x)", after=TWICE.replace("18", "13")),
    ),
    "function twice": ("duplicate-function", model("y = local.F(x)", after=TWICE * 2)),
    "broken function that nothing calls": ("signature", model(after=TWICE.replace("a, a", "a"))),
    "weight that is no input at IR 3": (
        "ir-version",
        model("y = Add(x, w)", stored="float[1] w = {1}", ir=3),
    ),
    "imports at IR 2": ("ir-version", model(ir=2)),
    "no IR version": ("ir-version", model(spoil=lambda m: m.ClearField("ir_version"))),
    "new element type at IR 8": (
        "ir-version",
        model(
            "y = DequantizeLinear(w, s)",
            lambda m: m.graph.initializer.append(helper.make_tensor("w", 22, [2, 3], [1] * 6)),
            stored="float s = {1}",
            imports='"": 21',
            ir=8,
        ),
    ),
    "short weight": ("tensor-data", model("y = Add(x, w)", short_weight)),
    "short weight that nothing reads": ("tensor-data", model(spoil=short_weight)),
    "value twice": ("duplicate-value", model("y = Relu(x)\ny = Neg(x)")),
    "weight twice": (
        "duplicate-value",
        model("y = Add(x, w)", stored="float[1] w = {1}, float[1] w = {1}"),
    ),
    "undefined value": ("undefined-value", model("y = Relu(z)")),
    "outer value as an output": (
        "outer-output",
        model(
            "y = If(c) <then_branch = a () => (float[2,3] x) {},"
            " else_branch = b () => (float[2,3] x) {}>"
        ),
    ),
    "node hides an outer value": (
        "shadowed-value",
        model(BRANCHES.format("x = Constant<value=float[1,1]{1}>()\ne = Neg(x)"), y="float[?,?]"),
    ),
    "runtime's operator with a wrong type": ("signature", model("y = com.microsoft.Gelu(c)")),
    "runtime's operator with two inputs": ("signature", model("y = com.microsoft.Gelu(x, x)")),
}


# ONNX Runtime runs these by picking one of the meanings that they may have.
AMBIGUOUS = {"ml not imported", "default domain not imported", "imported twice", "weight twice"}


def runs(made):
    try:
        session = onnxruntime.InferenceSession(made.SerializeToString())
        session.run(None, {given.name: FEED[given.name] for given in session.get_inputs()})
    except (state.Fail, state.InvalidGraph, state.InvalidArgument, state.RuntimeException):
        return False
    return True


def check(made, tmp_path, status):
    onnx.save(made, tmp_path / "m.onnx")
    return cli_json("check", tmp_path / "m.onnx", status=status)["problems"]


@pytest.mark.parametrize("name", CASES)
def test_an_error_is_what_onnxruntime_refuses(tmp_path, name):
    code, made = CASES[name]
    is_error = name in AMBIGUOUS or not runs(made)
    found = {(problem["code"], problem["severity"]) for problem in check(made, tmp_path, is_error)}
    assert (code, "error" if is_error else "warning") in found


def test_a_guess_behind_an_unknown_operator_is_no_error(tmp_path):
    made = model("r = local.Plugin(x)\ny = MatMul(r, x)", stored="float[2,3] r")
    assert [problem["code"] for problem in check(made, tmp_path, 0)] == [
        "unknown-operator",
        "mismatch",
    ]


def test_a_proven_fault_shows_behind_a_guessed_one(tmp_path):
    body = "e = Concat<axis=0>(w, x)\nt = Transpose(e)\nm = MatMul(t, x)\ny = Add(m, x)"
    problems = check(model(body, add_input("w", ["past", 3])), tmp_path, 1)
    assert [problem["severity"] for problem in problems] == ["error", "warning"]


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("y = com.microsoft.Gelu(x)", []),
        ("y = com.microsoft.Gelu<newer=1>(x)", ["unknown-attribute"]),
        ("y = com.microsoft.Rfft(x)", ["no-kernel"]),
        ("y = com.microsoft.Newer(x)", ["unknown-operator"]),
    ],
)
def test_what_burin_lacks_is_a_warning(tmp_path, body, codes):
    assert [problem["code"] for problem in check(model(body), tmp_path, 0)] == codes
