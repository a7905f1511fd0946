"""Where the time of ONNX Runtime's kernels lands: imported with and without the optimised graph,
and measured through `--runtime`."""

import json
import os
import random

import numpy as np
import onnx
import onnxruntime as ort
import pytest
from burin_testing import cli, cli_json
from odd_models import info, make, node, weight
from onnx import TensorProto, helper

IMAGE, TOKENS = [1, 16, 8, 8], [1, 4, 16]
OPSETS = (("", 18), ("local", 1))
QUICK = ["--repeat", "2", "--number", "1"]
WAYS = ["bare", "graph", "measured"]
VALUES = np.random.default_rng(0)


def draw(name, *shape):
    return weight(name, VALUES.random(shape) + 0.5)


def model_of(nodes, shape, weights=(), **fields):
    return make(nodes, [info("x", shape=shape)], [info("y", shape=None)], weights, OPSETS, **fields)


def function(name, inputs, nodes):
    imports = [helper.make_opsetid(*opset) for opset in OPSETS]
    return helper.make_function(
        "local", name, inputs.split(), [nodes[-1].output[0]], nodes, imports
    )


def branch(*nodes):
    return helper.make_graph(nodes, "branch", [], [info(nodes[-1].output[0], shape=None)])


def record(model, folder, level=ort.GraphOptimizationLevel.ORT_ENABLE_ALL):
    """Saves m.onnx, and profiles it on ones and minus ones in turn."""
    onnx.save(model, folder / "m.onnx")
    options = ort.SessionOptions()
    options.enable_profiling, options.log_severity_level = True, 3
    options.profile_file_prefix = str(folder / "profile")
    options.optimized_model_filepath = str(folder / "optimized.onnx")
    options.graph_optimization_level, options.intra_op_num_threads = level, 1
    session = ort.InferenceSession(folder / "m.onnx", options, ["CPUExecutionProvider"])
    for sign in (1, -1, 1):
        feed = {}
        for each in model.graph.input:
            declared = each.type.tensor_type
            dtype = helper.tensor_dtype_to_np_dtype(declared.elem_type)
            feed[each.name] = np.full([d.dim_value for d in declared.shape.dim], sign, dtype)
        session.run(None, feed)
    return folder / session.end_profiling()


def profile(model, folder, way):
    if way == "measured":
        onnx.save(model, folder / "m.onnx")
        return cli_json("profile", folder / "m.onnx", "--runtime", "onnxruntime", *QUICK)
    graph = ["--optimized", folder / "optimized.onnx"] if way == "graph" else []
    return cli_json("profile", folder / "m.onnx", "--import", record(model, folder), *graph)


def groups(report):
    assert report["unmatched"] == [] and report["placed"] == 1
    return sorted(" ".join(row["nodes"]) for row in report["nodes"] if row["role"] == "work")


def additions(report):
    rows = [row for row in report["nodes"] if row["role"] != "work"]
    return sorted((row["op_type"], row["role"], row["nodes"][0]) for row in rows)


def named(nodes):
    """Each by its output, which is also the label of a node without a name."""
    for each in nodes:
        each.name = each.output[0]
    return nodes


def perceptron():
    nodes = [node("MatMul", "x w", "a"), node("Add", "a k", "b"), node("Relu", "b", "c")]
    nodes += [node("MatMul", "c w", "d"), node("Add", "d k", "e")]
    nodes += [node("Sigmoid", "e", "f"), node("Mul", "e f", "y")]
    return model_of(nodes, [4, 16], [draw("w", 16, 16), draw("k", 16)])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("has_names", [False, True])
def test_fused_kernels_are_groups(tmp_path, way, has_names):
    model = perceptron()
    if has_names:
        named(model.graph.node)
    report = profile(model, tmp_path, way)
    assert groups(report) == ["a b c", "d e", "f y"]
    assert report["guessed"] == 0
    assert {row["provider"] for row in report["nodes"]} == {"CPUExecutionProvider"}
    assert "a + Add + Relu" in {row["title"] for row in report["nodes"]}


@pytest.mark.parametrize("way", WAYS)
def test_changes_of_layout_are_counted_to_the_node_they_serve(tmp_path, way):
    nodes = [
        node("Conv", "x w", "a", name="/in/Conv"),
        node("Relu", "a", "b", name="/in/Relu"),
        node("Conv", "b v", "c", name="/out/Conv"),
        node("Add", "c b", "d", name="/out/Add"),
        node("Relu", "d", "e", name="/out/Relu"),
        node("Softmax", "e", "y", name="soft"),
    ]
    weights = [draw("w", 16, 16, 1, 1), draw("v", 16, 16, 1, 1)]
    report = profile(model_of(nodes, IMAGE, weights), tmp_path, way)
    assert groups(report) == ["/in/Conv /in/Relu", "/out/Conv /out/Add /out/Relu", "soft"]
    if not additions(report):
        pytest.skip("ONNX Runtime has no blocked layout on this processor")
    assert additions(report) == [
        ("ReorderInput", "layout", "/in/Conv"),
        ("ReorderOutput", "layout", "/out/Conv"),
    ]
    copy, work = sorted(
        (row for row in report["nodes"] if row["nodes"][0] == "/out/Conv"),
        key=lambda row: row["role"],
    )
    scope = next(row for row in report["scopes"] if row["name"] == "out")
    assert work["added_ms"] == pytest.approx(copy["total_ms"])
    assert scope["total_ms"] == pytest.approx(copy["total_ms"] + work["total_ms"])


@pytest.mark.parametrize("way", WAYS)
def test_added_casts(tmp_path, way):
    half = TensorProto.FLOAT16
    nodes = [node("Det", "x", "y", name="det")]
    model = make(nodes, [info("x", half, [2, 3, 3])], [info("y", half, None)])
    assert additions(profile(model, tmp_path, way)) == [("Cast", "cast", "det")] * 2


@pytest.mark.parametrize("way", WAYS)
def test_functions(tmp_path, way):
    """Nested, called twice, without names, and with a fusion across the end of a call."""
    steps = [node("Sin", "p", "s"), node("Sin", "s", "t"), node("MatMul", "t w", "q")]
    inner = function("Inner", "p w", steps)
    calls = [node("Inner", "p w", "u", domain="local"), node("Add", "u k", "v", name="bias")]
    outer = function("Outer", "p w k", calls)
    nodes = [node("Outer", "x w k", "a", domain="local"), node("Relu", "a", "b")]
    nodes.append(node("Outer", "b w k", "y", domain="local"))
    weights = [draw("w", 16, 16), draw("k", 16)]
    report = profile(model_of(nodes, [4, 16], weights, functions=[inner, outer]), tmp_path, way)
    assert groups(report) == ["q bias", "q bias b", "s", "s", "t", "t"]
    assert report["guessed"] == 0


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("is_stored", [True, False])
def test_an_if_that_the_runtime_resolves(tmp_path, way, is_stored):
    both = {
        "then_branch": branch(node("Sin", "x", "a", name="then")),
        "else_branch": branch(node("Sin", "x", "b", name="else"), node("Sin", "b", "c")),
    }
    nodes = [node("If", "no", "y", **both)]
    if not is_stored:
        nodes.insert(0, node("Not", "yes", "no"))
    stored = weight("no", False, bool) if is_stored else weight("yes", True, bool)
    report = profile(model_of(nodes, [3], [stored]), tmp_path, way)
    assert groups(report) == ["c", "else"]
    assert report["guessed"] == 0


def choice(then_branch, else_branch):
    nodes = [node("ReduceMax", "x", "m", keepdims=0), node("Greater", "m zero", "g")]
    nodes.append(node("If", "g", "y", then_branch=then_branch, else_branch=else_branch))
    return model_of(nodes, [3], [weight("zero", 0)])


@pytest.mark.parametrize("way", ["bare", "graph"])
def test_branches_whose_nodes_are_called_alike(tmp_path, way):
    """ONNX Runtime calls the first node of either branch Sin_0."""
    short, long = (
        branch(node("Sin", "x", "a")),
        branch(node("Sin", "x", "b"), node("Cos", "b", "c")),
    )
    report = profile(choice(short, long), tmp_path, way)
    assert groups(report) == ["a", "b", "c", "g", "m", "y"]
    assert [row["nodes"] for row in report["nodes"] if row["guessed"]] == [["a"]] * (way == "bare")
    assert {row["count"] for row in report["nodes"] if row["op_type"] == "Sin"} == {0.5}


def test_a_guess_is_said(tmp_path):
    model = choice(branch(node("Sin", "x", "a")), branch(node("Sin", "x", "b")))
    report = profile(model, tmp_path, "bare")
    assert [row["op_type"] for row in report["nodes"] if row["guessed"]] == ["Sin"]
    assert (
        "guess" in cli("profile", tmp_path / "m.onnx", "--import", record(model, tmp_path)).stdout
    )
    # The copy that is sent has names, and generated inputs are positive.
    report = profile(model, tmp_path, "measured")
    assert (groups(report), report["guessed"]) == (["a", "g", "m", "y"], 0)


@pytest.mark.parametrize("way", WAYS)
def test_an_operator_that_runs_as_several_kernels(tmp_path, way):
    nodes = [node("Mish", "x", "a"), node("Mish", "a", "b"), node("Mul", "b b", "y")]
    found = groups(profile(model_of(nodes, [3]), tmp_path, way))
    assert set(found) == {"a", "b", "y"}
    assert (found.count("a"), found.count("y")) == (found.count("b"), 1)


@pytest.mark.parametrize("way", WAYS)
def test_misleading_names(tmp_path, way):
    """Sin_1 is a node's name, and also what the runtime calls the nameless one after it."""
    nodes = [node("Sin", "x", "a", name="Sin_1"), node("Sin", "a", "b")]
    nodes += [node("Identity", "b", "c", name="Cos_3"), node("Cos", "c", "y")]
    assert groups(profile(model_of(nodes, [3]), tmp_path, way)) == ["Sin_1", "b", "y"]


@pytest.mark.parametrize("way", WAYS)
def test_dropped_nodes_are_in_no_group(tmp_path, way):
    """A Cast that does nothing, arithmetic on a weight, and one of two equal nodes."""
    nodes = [node("Sin", "x", "a"), node("Cast", "a", "b", to=TensorProto.FLOAT)]
    nodes += [node("Neg", "k", "n"), node("Mul", "b n", "c"), node("Cos", "c", "d")]
    nodes += [node("Cos", "c", "e"), node("Sigmoid", "d", "f"), node("Mul", "d f", "g")]
    nodes.append(node("Sub", "e g", "y"))
    found = groups(profile(model_of(nodes, [3], [draw("k", 3)]), tmp_path, way))
    assert found in (["a", "c", kept, "f g", "y"] for kept in "de")


def side_by_side(op_type, shapes):
    """Nameless nodes that differ only in their sizes."""
    nodes = [node(op_type, f"x{i}", f"y{i}") for i in range(len(shapes))]
    inputs = [info(f"x{i}", shape=shape) for i, shape in enumerate(shapes)]
    return make(nodes, inputs, [info(each.output[0], shape=None) for each in nodes], [], OPSETS)


@pytest.mark.parametrize("way", ["bare", "graph"])
@pytest.mark.parametrize("op_type", ["Sin", "HardSwish"])
def test_look_alikes_are_told_apart_by_their_sizes(tmp_path, way, op_type):
    path = record(side_by_side(op_type, [[3], [5], [7]]), tmp_path)
    sizes = {
        event["name"].removesuffix("_kernel_time"): event["args"]["output_type_shape"][0]["float"]
        for event in json.loads(path.read_text())
        if event["cat"] == "Node"
    }
    graph = ["--optimized", tmp_path / "optimized.onnx"] if way == "graph" else []
    rows = cli_json("profile", tmp_path / "m.onnx", "--import", path, *graph)["nodes"]
    assert {row["name"]: [3 + 2 * int(row["nodes"][0][1])] for row in rows} == sizes


@pytest.mark.parametrize("way", ["bare", "graph"])
def test_the_last_of_equals_is_a_guess_too(tmp_path, way):
    report = profile(side_by_side("HardSwish", [[3], [3]]), tmp_path, way)
    assert [row["guessed"] for row in report["nodes"]] == [True] * 4


@pytest.mark.parametrize("way", WAYS)
def test_float16_on_the_cpu(tmp_path, way):
    half = TensorProto.FLOAT16
    nodes = named([node("Conv", "x w", "a"), node("Relu", "a", "b"), node("Sin", "b", "c")])
    nodes.append(node("Softmax", "c", "y"))
    filters = weight("w", np.ones((16, 16, 1, 1)), np.float16)
    model = make(nodes, [info("x", half, IMAGE)], [info("y", half, None)], [filters], OPSETS)
    report = profile(model, tmp_path, way)
    assert set(groups(report)) == {"a", "b", "c", "y"}
    assert {row["op_type"] for row in report["nodes"] if row["nodes"] == ["c"]} <= {"Sin", "Cast"}


@pytest.mark.parametrize("way", WAYS)
def test_a_relu_goes_into_the_clip_after_it(tmp_path, way):
    nodes = named([node("Conv", "x w", "a"), node("Relu", "a", "b"), node("Clip", "b lo hi", "y")])
    model = model_of(nodes, IMAGE, [draw("w", 16, 16, 1, 1), weight("lo", -1), weight("hi", 6)])
    path = record(model, tmp_path, ort.GraphOptimizationLevel.ORT_ENABLE_BASIC)
    source = {
        "bare": ["--import", path],
        "graph": ["--import", path, "--optimized", tmp_path / "optimized.onnx"],
        "measured": ["--runtime", "onnxruntime:optimize=basic", *QUICK],
    }
    assert groups(cli_json("profile", tmp_path / "m.onnx", *source[way])) == ["a", "y b"]


@pytest.mark.parametrize("edit", ["sizes", "operator", "more nodes"])
def test_a_profile_from_before_an_edit(tmp_path, edit):
    path = record(model_of(named([node("Sin", "x", "y")]), [3]), tmp_path)
    nodes = [node("Cos" if edit == "operator" else "Sin", "x", "y", name="y")]
    if edit == "more nodes":
        nodes = [node("Sin", "x", "a", name="y"), node("Softmax", "a", "y", name="new")]
    onnx.save(model_of(nodes, [4 if edit == "sizes" else 3]), tmp_path / "m.onnx")
    graph = ["--optimized", tmp_path / "optimized.onnx"]
    done = cli("profile", tmp_path / "m.onnx", "--import", path, *graph, "--json")
    assert "another version" in done.stderr
    assert json.loads(done.stdout)["guessed"] == 1


def test_the_profile_of_another_model_without_names(tmp_path):
    path = record(model_of([node("Sin", "x", "a"), node("Cos", "a", "y")], [3]), tmp_path)
    onnx.save(model_of([node("Mish", "x", "a"), node("Neg", "a", "y")], [3]), tmp_path / "m.onnx")
    assert "another model" in cli("profile", tmp_path / "m.onnx", "--import", path, status=1).stderr


def test_branches_with_the_same_names(tmp_path):
    both = (branch(node("Sin", "x", result, name="wave")) for result in "ab")
    assert profile(choice(*both), tmp_path, "measured")["guessed"] == 0


def test_what_cannot_be_placed_is_said(tmp_path):
    model = model_of(named([node("Sin", "x", "a"), node("Cos", "a", "y")]), [3])
    path = record(model, tmp_path)
    model.graph.node[1].name = "another"
    onnx.save(model, tmp_path / "m.onnx")
    report = cli_json("profile", tmp_path / "m.onnx", "--import", path)
    times = {row["name"]: row["total_ms"] for row in report["nodes"]}
    assert report["unmatched"] == ["y"]
    assert report["placed"] == pytest.approx(times["a"] / (times["a"] + times["y"]))


def test_the_graph_of_another_session_is_refused(tmp_path):
    path = record(perceptron(), tmp_path)
    options = ["profile", tmp_path / "m.onnx", "--import", path, "--optimized", tmp_path / "m.onnx"]
    assert "another session" in cli(*options, status=1).stderr


def test_a_run_that_the_log_cuts_off_is_left_out(tmp_path):
    path = record(perceptron(), tmp_path)
    events = json.loads(path.read_text())
    assert events.pop()["name"] == "model_run"
    path.write_text(json.dumps(events, indent=1))
    report = cli_json("profile", tmp_path / "m.onnx", "--import", path)
    assert {row["count"] for row in report["nodes"]} == {1}


def test_times_that_are_no_numbers_are_refused(tmp_path):
    path = record(perceptron(), tmp_path)
    events = [{**event, "dur": str(event["dur"])} for event in json.loads(path.read_text())]
    path.write_text(json.dumps(events))
    assert "“dur”" in cli("profile", tmp_path / "m.onnx", "--import", path, status=1).stderr


def test_other_providers(tmp_path):
    """A profile in the form that TensorRT gives, written out since the tests have only a CPU."""
    nodes = named([node("Sin", "x", "a"), node("Cos", "a", "b"), node("Det", "b", "y")])
    onnx.save(model_of(nodes, [3, 3]), tmp_path / "m.onnx")
    kernels = [
        ("TensorrtExecutionProvider_TRTKernel_graph_g_1_0_0", "TRTKernel_graph_g_1_0", "Tensorrt"),
        ("Memcpy", "MemcpyToHost", "CUDA"),
        ("y", "Det", "CPU"),
    ]
    events = [{"cat": "Session", "name": "model_run", "ts": 0, "dur": 100}]
    for place, (name, op_type, provider) in enumerate(kernels):
        args = {"op_name": op_type, "provider": f"{provider}ExecutionProvider"}
        times = {"ts": 1 + 10 * place, "dur": 5}
        events.append({"cat": "Node", "name": f"{name}_kernel_time", "args": args, **times})
    (tmp_path / "gpu.json").write_text(json.dumps(events))
    report = cli_json("profile", tmp_path / "m.onnx", "--import", tmp_path / "gpu.json")
    assert (groups(report), additions(report)) == (["a b", "y"], [("MemcpyToHost", "copy", "a")])


# Each is its nodes, which read X and a weight W of the given shape. Those of a block may fuse.
BLOCKS = {
    4: [
        ("Conv X W; Relu 0", (16, 16, 1, 1)),
        ("Conv X W; BatchNormalization 0 k k k k; Tanh 1", (16, 16, 1, 1)),
        ("Conv X W; Add 0 X; Relu 1", (16, 16, 1, 1)),
        ("Conv X W", (16, 16, 1, 1)),
    ],
    3: [
        ("MatMul X W; Add 0 k", (16, 16)),
        ("Div X root; Erf 0; Add 1 one; Mul X 2; Mul 3 half", ()),
        ("MatMul X W; Add 0 X; LayerNormalization 1 k k", (16, 16)),
    ],
    0: [("Sigmoid X; Mul X 0", ()), ("Softmax X", ()), ("Sin X; Cos X; Sub 0 1", ())],
}


def random_model(dice):
    """A chain of blocks, some of them in functions. Each node's label starts with its block."""
    shape = dice.choice([IMAGE, TOKENS])
    shared = [draw("k", 16), weight("root", 2**0.5), weight("one", 1), weight("half", 0.5)]
    nodes, weights, functions, last = [], list(shared), [], "x"
    for block in range(dice.randint(2, 7)):
        text, weight_shape = dice.choice(BLOCKS[len(shape)] + BLOCKS[0])
        weights.append(draw(f"w{block}", *weight_shape))
        steps = []
        for place, step in enumerate(text.split("; ")):
            op_type, *reads = step.split()
            known = {"X": last, "W": f"w{block}"}
            reads = [f"b{block}.{r}" if r.isdigit() else known.get(r, r) for r in reads]
            steps.append(node(op_type, " ".join(reads), f"b{block}.{place}"))
        # A kernel of its own, so that nothing fuses across blocks.
        steps.append(node("Cosh", steps[-1].output[0], f"b{block}.end"))
        steps = named(steps) if dice.random() < 0.5 else steps
        if dice.random() < 0.3:
            reads = " ".join([last, f"w{block}", *(each.name for each in shared)])
            functions.append(function(f"F{block}", reads, steps))
            steps = [node(f"F{block}", reads, f"call{block}", domain="local")]
        nodes += steps
        last = steps[-1].output[0]
    nodes.append(node("Neg", last, "y"))
    return model_of(nodes, shape, weights, functions=functions)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BURIN_SEEDS", "40"))))
def test_random_models(tmp_path, seed):
    """Each node is in one group, and the order of the runtime's log tells each kernel's block."""
    dice = random.Random(seed)
    model = random_model(dice)
    levels = ort.GraphOptimizationLevel
    level = dice.choice(
        [levels.ORT_DISABLE_ALL, levels.ORT_ENABLE_EXTENDED] + 2 * [levels.ORT_ENABLE_ALL]
    )
    path = record(model, tmp_path, level)
    block_of, block = {}, 0
    for event in json.loads(path.read_text()):
        if event["cat"] == "Node":
            block_of.setdefault(event["name"].removesuffix("_kernel_time"), block)
            block += event["args"]["op_name"] == "Cosh"
    everything = [*model.graph.node, *(each for f in model.functions for each in f.node)]
    labels = sorted(each.output[0] for each in everything if each.domain == "")

    found = []
    for graph in ([], ["--optimized", tmp_path / "optimized.onnx"]):
        report = cli_json("profile", tmp_path / "m.onnx", "--import", path, *graph)
        found.append(groups(report))
        assert sorted(" ".join(found[-1]).split()) == labels
        for row in report["nodes"]:
            if row["name"] in block_of and row["op_type"] != "Neg" and not row["guessed"]:
                assert {label.split(".")[0] for label in row["nodes"]} == {
                    f"b{block_of[row['name']]}"
                }
    assert found[0] == found[1]


def test_the_reference_and_failures(tmp_path):
    onnx.save(perceptron(), tmp_path / "m.onnx")
    report = cli_json("profile", tmp_path / "m.onnx", "--runtime", "reference", *QUICK)
    assert groups(report) == list("abcdefy")
    assert (report["runtime"], report["runtime_version"]) == ("onnx.reference", onnx.__version__)
    assert (report["run"]["repeat"], report["run"]["number"]) == (2, 1)

    nodes = [node("Gather", "x far", "y", name="culprit")]
    onnx.save(model_of(nodes, [3], [weight("far", [7], np.int64)]), tmp_path / "bad.onnx")
    failed = cli("profile", tmp_path / "bad.onnx", "--runtime", "onnxruntime", status=1)
    assert "culprit" in failed.stderr
    cli("profile", tmp_path / "m.onnx", "--runtime", "onnxruntime", "--import", "x.json", status=2)
    cli("profile", tmp_path / "m.onnx", "--optimized", tmp_path / "m.onnx", status=2)


def test_a_baseline_whose_kernels_group_the_nodes_differently(tmp_path):
    model, saved = tmp_path / "m.onnx", tmp_path / "before.json"
    path = record(perceptron(), tmp_path, ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    before = cli_json("profile", model, "--import", path, "--table", saved)
    edited = perceptron()
    edited.graph.node[-1].output[0] = "g"
    edited.graph.node[-1].name = "y"
    edited.graph.node.append(node("Neg", "g", "y", name="new"))
    after = cli_json("profile", model, "--import", record(edited, tmp_path), "--baseline", saved)

    assert after["baseline"]["run"] == before["run"]
    changes = {row["name"]: row for row in after["baseline"]["nodes"]}
    assert set(changes) == {"a + Add + Relu", "d + Add", "f + Mul", "new"}
    fused = changes["a + Add + Relu"]
    parts = [row["total_ms"] for row in before["nodes"] if row["nodes"][0] in "abc"]
    whole = next(row["total_ms"] for row in after["nodes"] if row["op_type"] == "FusedGemm")
    assert (fused["before_ms"], fused["after_ms"]) == pytest.approx((sum(parts), whole))
    assert fused["change_ms"] == pytest.approx(whole - sum(parts))
    assert (changes["new"]["before_ms"], changes["new"]["kernels_after"]) == (None, "Neg")
    sizes = [abs(row["change_ms"]) for row in after["baseline"]["nodes"]]
    assert sizes == sorted(sizes, reverse=True)


def test_a_model_as_the_baseline(tmp_path):
    onnx.save(model_of([node("Sin", "x", "a"), node("Neg", "a", "y")], [3]), tmp_path / "old.onnx")
    onnx.save(model_of([node("Neg", "x", "y")], [3]), tmp_path / "new.onnx")
    options = ["profile", tmp_path / "new.onnx", *QUICK, "--baseline"]
    for runtime in ("burin", "onnxruntime"):
        report = cli_json(*options, tmp_path / "old.onnx", "--runtime", runtime)
        gone = {row["name"]: row["after_ms"] is None for row in report["baseline"]["nodes"]}
        assert gone == {"a": True, "y": False}
    assert "Sin → none" in cli(*options, tmp_path / "old.onnx").stdout


def test_faulty_baselines(tmp_path):
    onnx.save(perceptron(), tmp_path / "m.onnx")
    options = ["profile", tmp_path / "m.onnx", *QUICK]
    sound = cli_json(*options)
    unversioned = {key: value for key, value in sound.items() if key != "version"}
    for content, cause in (
        (unversioned, None),
        ({**sound, "version": 2}, "later version"),
        ({**sound, "nodes": [{"name": "a", "op_type": "Add", "total_ms": "1"}]}, "“nodes”"),
        ({}, "“run”"),
        ([], "Import it"),
    ):
        (tmp_path / "b.json").write_text(json.dumps(content))
        done = cli(*options, "--baseline", tmp_path / "b.json", status=1 if cause else 0)
        assert cause in done.stderr if cause else "baseline" in done.stdout
