"""The text form and expressions, judged by ONNX's own parser and ONNX Runtime."""

import json

import backend_suite
import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import Refused, assert_close, operators, run
from onnx import numpy_helper

RNG = np.random.default_rng(0)
X, Y = RNG.standard_normal((2, 4, 3), dtype=np.float32)


def header(opset=18):
    return f'<opset_import: ["" : {opset}]>\n'


def essence(message):
    """What the text form holds of a message, whichever field stores a tensor's numbers."""
    if isinstance(message, onnx.TensorProto):
        array = numpy_helper.to_array(message)
        is_float = "float" in array.dtype.name and array.dtype.itemsize >= 4
        return (
            message.data_type,
            array.shape,
            repr(array.tolist()) if is_float or array.dtype == object else array.tobytes(),
        )
    found = {}
    for field, value in message.ListFields():
        if field.name == "doc_string" or value in ("", b""):
            continue
        items = list(value) if field.is_repeated else [value]
        found[field.name] = [essence(item) if field.message_type else repr(item) for item in items]
    if isinstance(message, onnx.GraphProto):
        found["names"] = [tensor.name for tensor in message.initializer]
    return found


def test_onnx_reads_our_text_and_so_do_we(editor):
    for case in backend_suite.cases():
        model = case.model()
        text = editor.text(case.path)
        for read in onnx.parser.parse_model(text), editor.edit(text):
            assert essence(read.graph) == essence(model.graph), case.name
            assert list(map(essence, read.functions)) == list(map(essence, model.functions))


def test_we_read_the_text_of_onnx_as_onnx_does(editor):
    read = 0
    for case in backend_suite.cases():
        text = onnx.printer.to_text(case.model())
        if "..." in text.replace('"...', "") and "Einsum" not in text:
            with pytest.raises(Refused, match="left these values out"):
                editor.edit(text)
            continue
        assert essence(editor.edit(text)) == essence(onnx.parser.parse_model(text)), case.name
        read += 1
    assert read > 1700


def test_awkward_content_survives(editor):
    names = ["float", "and", 'a "b"\\\n#', "é/0", "7", "not", "inf"]
    tensors = [
        onnx.helper.make_tensor("i4", onnx.TensorProto.INT4, [3], [-8, 7, 1]),
        onnx.helper.make_tensor("bf", onnx.TensorProto.BFLOAT16, [2], [1.5, -2]),
        numpy_helper.from_array(np.array([1 + 2j], np.complex64), "c"),
        numpy_helper.from_array(np.array([2**64 - 1], np.uint64), "u"),
        numpy_helper.from_array(np.array([np.nan, -np.inf, 1e-45, -0.0], np.float32), "f"),
        numpy_helper.from_array(np.zeros((0, 3)), "empty"),
    ]
    nodes = [
        onnx.helper.make_node("my-op", [a, ""], ["", b], name=a, domain="my.do-main", big=1e20)
        for a, b in zip(names, names[1:], strict=False)
    ]
    info = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        nodes, "a graph", [info(names[0], 1, ["a+b", None])], [info(names[-1], 1, None)], tensors
    )
    text = editor.text(onnx.helper.make_model(graph))
    assert essence(onnx.parser.parse_model(text).graph) == essence(graph)
    assert essence(editor.edit(text).graph) == essence(graph)


@pytest.mark.parametrize("opset", [12, 18])
def test_square_loss(editor, opset):
    text = "g (float[N,3] X, float[N,3] Y) => (Z) { Z = ReduceSum((X - Y) * (X - Y), axes=[1]) }"
    model = editor.valid(header(opset) + text)
    assert len(model.graph.node[-1].input) == (1 if opset == 12 else 2)
    assert_close(run(model, {"X": X, "Y": Y}), [((X - Y) ** 2).sum(1, keepdims=True)])


def test_a_repeated_constant_is_stored_once(editor):
    model = editor.valid(header() + "g (float[4,3] X) => (Z) { Z = (X + [1, 2, 3]) * [1.0, 2, 3] }")
    assert len(model.graph.initializer) == 1
    assert_close(run(model, {"X": X}), [(X + np.float32([1, 2, 3])) * np.float32([1, 2, 3])])


@pytest.mark.parametrize("opset", [9, 12, 18, 21])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("X @ Transpose(X)", X @ X.T),
        ("-X ** 2 + 1 / 4 - Y * -3", -(X**2) + 0.25 + Y * 3),
        ("X > 0 and not Y < 0 or X < -1", (X > 0) & ~(Y < 0) | (X < -1)),
        ("Where(X > Y, X, 0)", np.where(X > Y, X, 0)),
        ("Clip(X, max=0.5)", np.minimum(X, 0.5)),
        ("Cast(X, to=int32) * 2", X.astype(np.int32) * 2),
        ("Cast(X, to=float64) / 3", X.astype(float) / 3),
        ("Unsqueeze(X, 0)", X[None]),
        ("Split(X, axis=0, num_outputs=2)[1]", X[2:]),
        ("TopK(X, k=1, axis=1)[1]", X.argmax(1)[:, None]),
        ("Slice(X, starts=[1], ends=[3], axes=[0])", X[1:3]),
        ("X + float[3] {1, 2, 3}", X + np.float32([1, 2, 3])),
        ("Mish(X)", X * np.tanh(np.log1p(np.exp(X)))),
    ],
)
def test_one_expression_works_at_any_opset(editor, opset, expression, expected):
    model = editor.valid(
        f"{header(opset)} g (float[4,3] X, float[4,3] Y) => (Z) {{ Z = {expression} }}"
    )
    assert_close(run(model, {"X": X, "Y": Y}), [expected])


def test_top_k_weighted_mean(editor):
    model = editor.valid(
        header()
        + """g (float[N,3] X, float[N,3] W) => (score)
        {
            top = TopK(X, [2], axis=1)   # values and indices
            unused = Relu(X)
            copy = Identity(top[0])
            score = ReduceMean(GatherElements(W, top[1], axis=1)
                               * copy, [1]) / 2
        }"""
    )
    order = np.argsort(-X)[:, :2]
    products = np.take_along_axis(Y, order, 1) * np.take_along_axis(X, order, 1)
    assert_close(run(model, {"X": X, "W": Y}), [products.mean(1, keepdims=True) / 2])
    assert not {"Relu", "Identity"} & set(operators(model))


def test_a_relu_from_a_comparison_is_inlined_twice(editor):
    relu = "relu (float[A,B] X) => (Z) { Z = X * Cast(X >= 0, to=float) }"
    (editor.folder / "relu.onnxtxt").write_text(header(11) + relu)
    text = (
        'g (float[N,3] X) => (Z) { Z = inline("relu.onnxtxt", '
        'X) - inline("relu.onnxtxt", X=-X) * 2 }'
    )
    assert_close(run(editor.valid(header() + text), {"X": X}), [np.where(X > 0, X, 2 * X)])


def test_the_average_of_two_logistic_models(editor):
    expected = 0
    for name, columns, opset in ("left", [0, 1], 12), ("right", [1, 2], 21):
        weights = RNG.standard_normal((3, 2)).round(2)
        text = f"""{header(opset)} g (float[N,2] X) => (label, chance) {{
            label, scores = LinearClassifier(X, coefficients={weights.ravel().tolist()},
                intercepts=[0, 0, 1], classlabels_ints=[0, 1, 2], post_transform="SOFTMAX")
            chance = Clip(scores, 0, 1) }}"""
        onnx.save(editor.valid(text), editor.folder / f"{name}.onnx")
        scores = np.exp(X[:, columns] @ weights.T + [0, 0, 1])
        expected += scores / scores.sum(1, keepdims=True) / 2
    model = editor.valid(
        header()
        + """g (float[N,3] X) => (mean) {
            left = inline("left.onnx", Gather(X, [0, 1], axis=1))
            mean = (left[1] + inline("right.onnx", Gather(X, [1, 2], axis=1))[1]) / 2
        }"""
    )
    assert_close(run(model, {"X": X}), [expected.astype(np.float32)])


def test_inlined_functions_of_one_name_stay_apart(editor):
    (editor.folder / "part.onnxtxt").write_text(
        header() + "g (float[4,3] X) => (Z) { Z = F(X) }\nF (v) => (w) { w = v + 1 }"
    )
    text = (
        'g (float[4,3] X) => (Z) { Z = F(inline("part.onnxtxt", inline("part.onnxtxt", '
        "X))) }\nF (v) => (w) { w = v * 3 }"
    )
    model = editor.valid(header() + text)
    assert len(model.functions) == 2
    assert_close(run(model, {"X": X}), [(X + 2) * 3])


HOST = header() + "g (float[4,3] X) => (Z) { held = Abs(X) \n Z = Neg(held) }"
PART = """g (float[4,3] input) => (r, s) <float w = {2}> {
    [scale] h = Mul(input, w)
    r = If(ReduceSum(h * h, keepdims=0) > 0,
           then_branch=() => (inner) { inner = h + 1 }, else_branch=() => (other) { other = -h })
    s = h - 1
}"""
R, S = 2 * X + 1, 2 * X - 1
NAMING = [
    ("r, s = PART(X)", {"r": R, "s": S}),
    ("s, r = PART(X)", {"s": R, "r": S}),
    ("r = PART(X)", {"r": R}),
    ("h, w = PART(X)", {"h": R, "w": S}),
    ("inner, other = PART(X)", {"inner": R, "other": S}),
    ("h, h_1 = PART(X)", {"h": R, "h_1": S}),
    ("r, s = PART(X)\nh, h_1 = PART(r)", {"s": S, "h": 2 * R + 1, "h_1": 2 * R - 1}),
    ("r = Relu(PART(X))", {"r": np.maximum(R, 0)}),
    ("r = PART(PART(X)[1])", {"r": 2 * S + 1}),
    ("a = PART(X)\nh = -a\ninner = h\nw = 3.0", {"h": -R, "inner": -R, "w": np.array(3, "f")}),
    ("w = 3.0\na = PART(X)", {"a": R, "w": np.array(3, "f")}),
    ("relu = Neg(Relu(X))", {"relu": -np.maximum(X, 0)}),
    ("a = CumProd(X, 0)\ntotal = -a", {"total": -X.cumprod(0)}),
    ("a = X * 2\nconst = a + 2\nb = X - 2", {"const": 2 * X + 2, "b": X - 2}),
]


@pytest.mark.parametrize("form", ["file", "script", "script with commands", "let"])
@pytest.mark.parametrize(("statements", "expected"), NAMING, ids=[row[0] for row in NAMING])
def test_chosen_names_win(editor, form, statements, expected):
    (editor.folder / "part.onnxtxt").write_text(header() + PART)
    lines = statements.replace("PART(", f'inline("{editor.folder}/part.onnxtxt", ').splitlines()
    if form == "file":
        body = "\n".join(lines)
        model = editor.valid(header() + f"g (float[4,3] X) => ({', '.join(expected)}) {{ {body} }}")
    else:
        lines = [f"let {json.dumps(line)}" if form == "let" else line for line in lines]
        script = ("\nset-metadata key text\n" if "commands" in form else "\n").join(lines)
        model = editor.valid(HOST, script + "".join(f"\nadd-output {name}" for name in expected))
    results = dict(
        zip([info.name for info in model.graph.output], run(model, {"X": X}), strict=True)
    )
    assert_close([results[name] for name in expected], list(expected.values()))


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("held = PART(X)", "held"),
        ("r, Z = PART(X)", "Z"),
        ("r, r = PART(X)", "r"),
        ("a, a = Split(X)", "a"),
        ("r = PART(X)\nr = PART(X)", "r"),
        ("r = PART(X)\nadd-output h\nh = -X", "h"),
        ("r = PART(X)\nrename h mine\nmine = -X", "mine"),
    ],
)
def test_names_that_were_chosen_stay_taken(editor, script, name):
    (editor.folder / "part.onnxtxt").write_text(header() + PART)
    with pytest.raises(Refused, match=f"“{name}” is taken"):
        editor.edit(HOST, script.replace("PART(", f'inline("{editor.folder}/part.onnxtxt", '))


def test_pairwise_distances_by_scan(editor):
    model = editor.valid(
        header()
        + """g (float[N,3] X, float[M,3] Y) => (D) {
            D = Scan(Y, num_scan_inputs=1, body=(row) => (distances) {
                distances = ReduceSumSquare(X - row, [1], keepdims=0) * 2
            })
        }"""
    )
    assert_close(run(model, {"X": X, "Y": Y}), [((Y[:, None] - X) ** 2).sum(2) * 2])


def test_a_loop_with_an_if_reads_outer_values(editor):
    model = editor.valid(
        header()
        + """g (float[4,3] X) => (float[4,3] total) {
            total = Loop(3, true, X, body=(i, going, sum) => (going, next) {
                next = If(i == 1, then_branch=() => (X) {}, else_branch=() => (r) { r = sum * 2 })
            })
        }"""
    )
    assert_close(run(model, {"X": X}), [X * 2])


def test_a_function_is_called_from_a_graph(editor):
    model = editor.valid(
        header()
        + """g (float[4,3] X, float[4,3] Y) => (Z) { Z = AddAbs(X, Y) + AddAbs(Y, X, slope=0.5) }
        AddAbs <slope = 0.1> (a, b) => (c) { c = LeakyRelu(a, alpha=@slope) + Abs(b) * 2 }"""
    )
    expected = np.maximum(X, 0.1 * X) + np.maximum(Y, 0.5 * Y) + 2 * (abs(X) + abs(Y))
    assert_close(run(model, {"X": X, "Y": Y}), [expected])


def test_strings(editor):
    model = editor.valid(
        header(20)
        + """g (string[N] S) => (rows, parts, counts) {
            rows = OneHotEncoder(S, cats_strings=["a", "b", "c"])
            parts, counts = StringSplit(StringConcat(S, "-é"), delimiter="-")
        }"""
    )
    rows, parts, counts = run(model, {"S": np.array(list("cbba"))})
    assert rows.tolist() == np.eye(3)[[2, 1, 1, 0]].tolist()
    assert (parts[0].tolist(), counts.tolist()) == (["c", "é"], [2] * 4)


def test_a_custom_operator_takes_its_type_from_the_text(editor):
    model = editor.edit(
        'g (float[3] X) => (Z) <double[3] t> { t = my.dom.Op(X, mode="a", n=[1])\nZ = t + 1 }'
    )
    assert {entry.domain: entry.version for entry in model.opset_import} == {
        "": onnx.defs.onnx_opset_version(),
        "my.dom": 1,
    }
    assert model.graph.initializer[0].data_type == onnx.TensorProto.DOUBLE


def test_external_data_is_read_beside_the_text(editor):
    X.tofile(editor.folder / "w.bin")
    model = editor.valid(
        header() + 'g () => (Z) <float[4,3] w = ["location": "w.bin"]> { Z = w * 2 }'
    )
    assert_close(run(model, {}), [X * 2])


@pytest.mark.parametrize(
    ("statement", "column", "message"),
    [
        ("Z = Rellu(X)", 5, "did you mean “Relu”"),
        ("Z = Softmax(X, axs=1)", 16, "did you mean “axis”"),
        ("Z = X + Imput", 9, "no value “Imput”"),
        ('Z = X + "a/b"', 9, "no value “a/b”"),
        ("Z = Cast(X, to=int64) * 0.5", 25, "0.5 is not a value that int64 can hold"),
        ("Z = X + [1, 2]", 7, "Add"),
        ("Z = X +", 8, "before the line's end"),
        ("Z = 0 < X < 1", 11, "do not chain"),
        ("Z = Relu(X)[1]", 5, "Relu has 1 output"),
        ("X = Relu(X)", 1, "“X” is taken"),
        ("Z = X + [[1], [2, 3]]", 15, "differ in length"),
        ('Z = inline("bad.onnxtxt", X)', 5, "inline itself"),
        ("Z = " + "(" * 5000 + "X" + ")" * 5000, 405, "limit"),
        ("Z = X" + " + X" * 5000, 1607, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_point_at_the_fault(tmp_path, statement, column, message):
    source, out = tmp_path / "bad.onnxtxt", tmp_path / "out.onnx"
    source.write_text(f"g (float[3] X) => (Z) {{\r\n{statement}\r\n}}", encoding="utf-8-sig")
    lines = cli("build", source, "-o", out, status=1).stderr.splitlines()
    assert f"bad.onnxtxt:2:{column}: " in lines[0] and message in lines[0]
    assert lines[-1] == " " * (2 + min(column - 1, 60)) + "^"
    assert not out.exists()


def test_plain_text_with_faults_opens_but_does_not_build(tmp_path):
    source = tmp_path / "m.onnxtxt"
    source.write_text(
        header() + "g (float[3] x) => (float[3] y) { y = Neg(a)\na = Relu(x) }", encoding="utf-16"
    )
    assert "fix: sort" in cli("check", source, status=1).stdout
    assert "no value “a”" in cli("build", source, "-o", tmp_path / "m.onnx", status=1).stderr
