"""What other runtimes give, against what they give when Python calls them."""

import json
import random

import backend_suite
import numpy as np
import odd_models
import onnx
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from onnx import numpy_helper
from runtime_testing import BOTH, DOUBLING, run, run_directly, save, values


@pytest.mark.parametrize("runtime", BOTH)
@pytest.mark.parametrize(
    "name",
    [
        "test_cast_FLOAT_to_BFLOAT16",
        "test_cast_INT4_to_FLOAT",
        "test_cast_FLOAT8E4M3FN_to_FLOAT",
        "test_string_concat_utf8",
        "test_sequence_insert_at_back",
        "test_identity_opt",
        "test_reduce_sum_empty_set",
        "test_not_2d",
    ],
)
def test_every_kind_of_value_goes_and_comes_back(runtime, name, tmp_path):
    case = next(case for case in backend_suite.cases() if case.name == name)
    cli("run", case.path, "--inputs", case.data_sets[0], "--runtime", runtime, "-o", "out/")
    outputs = case.model().graph.output
    got = backend_suite.read_values(tmp_path / "out", "output", outputs)
    expected = backend_suite.read_values(case.data_sets[0], "output", outputs)
    assert repr(got) == repr(expected)


def test_a_classifier_gives_its_maps():
    save(
        """g (float[2,2] x) => (seq(map(string, float)) y) {
          y = ai.onnx.ml.ZipMap<classlabels_strings = ["a", "é"]>(x) }""",
        opsets='"ai.onnx.ml": 3',
        x=np.float32([[0.25, 0.75], [1, 0]]),
    )
    got = values("onnxruntime")
    assert got["y.keys"].tolist() == ["a", "é"]
    assert got["y"].dtype == np.float32 and got["y"].tolist() == [[0.25, 0.75], [1, 0]]


@pytest.mark.parametrize("name", ["awkward_names", "name_is_not_utf8", "initializer_is_input"])
def test_odd_names_and_inputs(name, tmp_path):
    (tmp_path / "m.onnx").write_bytes(odd_models.OPENING[name]())
    np.savez("in.npz", x=np.float32([1, -2, 3]))
    given = json.loads(run("onnxruntime", "--all", "--json").stdout)
    assert given == json.loads(run("burin", "--all", "--json").stdout)


def test_external_data_and_each_level_of_optimisation(tmp_path):
    rng = np.random.default_rng(0)
    model = save(
        """g (float[1,8,6,6] x) => (float[1,16,4,4] y) { c = Conv(x, w)\n y = Relu(c) }""",
        x=rng.standard_normal((1, 8, 6, 6), np.float32),
    )
    weight = rng.standard_normal((16, 8, 3, 3), np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weight, "w"))
    onnx.save(model, "m.onnx", save_as_external_data=True, location="w.bin")
    for level, optimizes, operators in [
        ("none", False, ["Conv", "Relu"]),
        ("extended", None, ["FusedConv"]),
        ("all", True, None),
    ]:
        runtime = f"onnxruntime:optimize={level}"
        if optimizes is not None:
            (expected,) = run_directly("m.onnx", np.load("in.npz"), optimizes)
            np.testing.assert_array_equal(values(runtime)["y"], expected)
        if operators is not None:
            cli("convert", "m.onnx", "-o", "fused.onnx", "--optimized-by", runtime)
            fused = onnx.load("fused.onnx", load_external_data=False)
            assert [node.op_type for node in fused.graph.node] == operators
            np.testing.assert_array_equal(numpy_helper.to_array(fused.graph.initializer[0]), weight)


def test_values_around_an_operator_that_burin_lacks():
    save(
        """g (float[1,1,4] x) => (float[1,1,4] y) {
          a = Neg(x)
          [hash] h = com.microsoft.MurmurHash3<positive = 0>(a)
          y = Cast<to = 1>(h) }""",
        opsets='"": 18, "com.microsoft": 1',
        x=np.float32([[[1, 2, 3, 4]]]),
    )
    (expected,) = run_directly("m.onnx", np.load("in.npz"))
    done = run("onnxruntime", "--value", "h", "-o", "out.npz")
    np.testing.assert_array_equal(np.load("out.npz")["h"].astype(np.float32), expected)
    assert "cannot fuse" in done.stderr
    assert run("onnxruntime").stderr == ""


@pytest.mark.parametrize("runtime", BOTH)
def test_past_a_node_that_the_runtime_lacks(runtime, tmp_path):
    (tmp_path / "m.onnx").write_bytes(odd_models.plugin())
    np.savez("in.npz", x=np.float32([1, -2, 3]))
    assert "node “y”" in run(runtime, status=1).stderr
    assert values(runtime, "--only", "--value", "a")["a"].tolist() == [2, -4, 6]
    assert values(runtime, "--skip", "y")["y"].tolist() == [2, -4, 6]


def test_an_override_of_another_shape_is_not_hidden_by_stored_shapes():
    model = save("g (float[3] x) => (int64[1] y) { a = Neg(x)\n b = Abs(a)\n y = Shape(b) }")
    model.graph.value_info.append(odd_models.info("b"))
    onnx.save(model, "m.onnx")
    np.save("a.npy", np.float32([1, 2, 3, 4, 5]))
    assert values("onnxruntime", "--override", "a=a.npy")["y"].tolist() == [5]


def random_body(rng, source, names, functions, depth):
    """Lines that make a float[3] from `source`, through nested branches, loops and calls."""

    def fresh():
        names.append(f"v{len(names)}")
        return names[-1]

    lines = []
    for _ in range(rng.randint(1, 2)):
        kind = rng.choice(["If", "Loop", "Call"]) if depth > 0 else "Plain"
        if kind == "If":
            total, zero, test = fresh(), fresh(), fresh()
            then, result_then = random_body(rng, source, names, functions, depth - 1)
            other, result_other = random_body(rng, source, names, functions, depth - 1)
            result = fresh()
            lines.append(f"""{total} = ReduceSum<keepdims = 0>({source})
              {zero} = Constant<value = float {{0}}>()
              {test} = Greater({total}, {zero})
              {result} = If({test}) <then_branch = t () => (float[3] {result_then}) {{ {then} }},
                else_branch = e () => (float[3] {result_other}) {{ {other} }}>""")
        elif kind == "Loop":
            count, yes, index, going, goes_on, carried = (fresh() for _ in range(6))
            body, result_body = random_body(rng, carried, names, functions, depth - 1)
            result = fresh()
            lines.append(f"""{count} = Constant<value = int64 {{{rng.randint(0, 3)}}}>()
              {yes} = Constant<value = bool {{1}}>()
              {result} = Loop({count}, {yes}, {source}) <body = b (int64 {index}, bool {going},
                float[3] {carried}) => (bool {goes_on}, float[3] {result_body}) {{
                {goes_on} = Identity({going})\n {body} }}>""")
        elif kind == "Call":
            parameter = fresh()
            body, result_body = random_body(rng, parameter, names, functions, 0)
            functions.append(f"""<domain: "f", opset_import: ["": 18]>
              F{parameter} ({parameter}) => ({result_body}) {{ {body} }}""")
            once, result = fresh(), fresh()
            lines.append(f"{once} = f.F{parameter}({source})\n {result} = f.F{parameter}({once})")
        else:
            doubled, result = fresh(), fresh()
            lines.append(f"{doubled} = Add({source}, {source})\n {result} = Neg({doubled})")
        source = result
    return "\n".join(lines), source


@pytest.mark.parametrize("seed", range(8))
def test_values_inside_subgraphs_and_functions_are_the_latest(seed):
    functions = []
    body, result = random_body(random.Random(seed), "x", [], functions, 2)
    save(
        f"g (float[3] x) => (float[3] {result}) {{ {body} }}" + "\n".join(functions),
        opsets='"": 18, "f": 1',
    )
    expected = values("burin", "--all")
    got = values("onnxruntime", "--all")
    assert got.keys() == expected.keys()
    for name, value in expected.items():
        np.testing.assert_array_equal(got[name], value, err_msg=name)
    np.testing.assert_array_equal(got[result], run_directly("m.onnx", np.load("in.npz"))[0])


@pytest.mark.parametrize("runtime", BOTH)
def test_values_in_a_scan_and_in_a_branch_not_taken(runtime):
    save(
        """g (float[3] x) => (float y, float[3] z) <float zero = {0}, bool no = {0}> {
          y = Scan(zero, x) <num_scan_inputs = 1, body = b (float s, float e) => (float t) {
            square = Mul(e, e)
            t = Add(s, square) }>
          z = If(no) <then_branch = t () => (float[3] p) { p = Neg(x) },
                      else_branch = e () => (float[3] q) { q = Abs(x) }> }"""
    )
    got = values(runtime, "--value", "square", "--value", "q", "--value", "zero")
    assert (got["y"], got["square"], got["q"].tolist(), got["zero"]) == (14, 9, [1, 2, 3], 0)
    assert "“p” was not computed" in run(runtime, "--value", "p", status=1).stderr


@pytest.mark.parametrize("runtime", BOTH)
def test_trace_and_the_first_nan(runtime):
    save(
        """g (float[m] x) => (float[n] y) <int64[1] five = {5}> {
          [neg] a = Neg(x)\n [log] b = Log(a)\n [late] y = Reshape(b, five) }"""
    )
    done = run(runtime, "--trace", "--stop-at-nan", status=1)
    assert "Neg neg -> a: float32[3] = [-1, 2, -3]" in done.stdout
    assert "first NaN comes from the node “log”" in done.stderr
    assert "node “late” (Reshape)" in run(runtime, "--trace", status=1).stderr


def test_what_is_found():
    found = {runtime["name"]: runtime for runtime in cli_json("runtimes")["runtimes"]}
    assert found["onnxruntime"]["version"] == onnxruntime.__version__
    assert found["onnxruntime"]["providers"] == onnxruntime.get_available_providers()
    assert found["reference"]["version"] == onnx.__version__
    assert found["burin"]["available"]


@pytest.mark.parametrize(
    ("runtime", "words"),
    [
        ("tensorrt", "“tensorrt” is not a runtime"),
        ("onnxruntime:optimise=all", "no key “optimise”"),
        ("onnxruntime:optimize=most", "not “most”"),
        ("onnxruntime:cuda", "KEY=VALUE"),
        ("onnxruntime:python=", "lacks its value"),
        ("onnxruntime:threads=0", "from 1 to 1024"),
        ("reference:provider=cpu", "no key “provider”"),
        ("burin:host=far", "no key “host”"),
    ],
)
def test_a_misspelt_runtime_is_wrong_usage(runtime, words):
    save(DOUBLING)
    assert words in run(runtime, status=2).stderr


def test_the_search_for_a_nan_says_what_it_cannot_see():
    save(
        """g (float[3] x) => (float[3] y) <bool c = {1}> { [choose] y = If(c) <
          then_branch = t () => (float[3] o) { b = Sqrt(x)\n w = IsNaN(b)\n o = Where(w, x, b) },
          else_branch = e () => (float[3] p) { p = Neg(x) }> }"""
    )
    assert "inside nodes such as “choose”" in run("onnxruntime", "--stop-at-nan").stderr


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        (
            """g (string[2] s) => (float[2] y) {
              f = Cast<to = 1>(s)\n odd = Cast<to = 16>(f)\n y = Cast<to = 1>(odd) }""",
            {"s": np.array(["1", "2"])},
        ),
        (
            """g (float[2] x, float[2,2] rows) => (float[2] y) { y = Scan(x, rows)
              <num_scan_inputs = 1, body = b (float[2] s, float[2] e) => (float[2] t) {
                odd = NonZero(e)\n t = Add(s, e) }> }""",
            {"x": np.float32([-1, 1]), "rows": np.float32([[1, 0], [1, 1]])},
        ),
        (
            """g (float[2] x) => (float[2] y) <bool c = {1}, float s = {1}> { y = If(c) <
              then_branch = t () => (float[2] o) {
                odd = Cast<to = 22>(x)\n o = DequantizeLinear(odd, s) },
              else_branch = e () => (float[2] p) { p = Neg(x) }> }""",
            {"x": np.float32([1, 2])},
        ),
    ],
    ids=["strings", "scan", "int4"],
)
def test_all_leaves_out_what_cannot_be_had(text, inputs):
    save(text, opsets='"": 21', **inputs)
    assert "cannot be asked for “odd”" in run("onnxruntime", "--all", "-o", "out.npz").stderr
    np.testing.assert_array_equal(np.load("out.npz")["y"], [1, 2])
