"""`compare` on two runtimes, and `reduce`, on faults that ONNX Runtime really has."""

import json
import random
import signal
import subprocess

import numpy as np
import onnx
import pytest
from burin_testing import CLI, cli, cli_json
from runtime_testing import BAD_FUSION, DOUBLING, ENDLESS, chain, run_directly, save, wait_until

START = np.float32([[0.5, 0.25], [0.75, 1]])
LEVELS = ["--runtime", "onnxruntime:optimize=none", "--other-runtime", "onnxruntime"]


def compare(*options, status):
    done = cli("compare", "m.onnx", "--inputs", "in.npz", "--json", *options, status=status)
    return json.loads(done.stdout)["values"], done.stderr


def reduce(*options):
    report = cli_json("reduce", "m.onnx", "--inputs", "in.npz", "-o", "small.onnx", *options)
    small = onnx.load("small.onnx")
    return report, [node for node in small.graph.node if node.op_type != "Constant"]


def has_operators(*names):
    """A command that fails while the model has all of these operators."""
    searches = " && ".join(f'grep -qa {name} "$1"' for name in names)
    return f"sh -c '! ({searches})' test"


def test_runtimes_that_agree():
    save(DOUBLING)
    values, _ = compare("--other-runtime", "reference", status=0)
    assert values["agree"] and values["first_divergent"] is None
    assert [(v["name"], v["max_abs"]) for v in values["inner"] + values["outputs"]] == [
        ("a", 0),
        ("y", 0),
    ]
    done = cli("reduce", "m.onnx", "-o", "small.onnx", "--other-runtime", "reference", status=1)
    assert "nothing to reduce" in done.stderr


def test_a_fault_that_asking_for_inner_values_would_hide():
    save(chain(40, {17: BAD_FUSION}), v0=START)
    (plain,), (fused,) = (run_directly("m.onnx", {"v0": START}, o) for o in (False, True))
    assert (plain == 0).all() and (fused > 0).all()
    values, notices = compare(*LEVELS, status=1)
    assert not values["agree"]
    assert (values["first_divergent"], values["first_divergent_value"]) == ("product", "product")
    assert "comes from an optimisation" in notices

    report, nodes = reduce(*LEVELS)
    assert [node.name for node in nodes] == ["invert", "product"] and report["complete"]
    onnx.checker.check_model("small.onnx", full_check=True)
    (plain,), (fused,) = (
        run_directly("small.onnx", np.load("small.npz"), o) for o in (False, True)
    )
    assert (plain == 0).all() and (fused > 0).all()


def test_the_first_value_that_differs_is_named_and_not_a_later_one():
    save(chain(20, {7: "[draw] {b} = RandomUniformLike<seed = 1.0>({a})"}), v0=START)
    values, notices = compare("--runtime", "onnxruntime", "--other-runtime", "reference", status=1)
    assert values["first_divergent"] == "draw"
    assert "“draw” draws random numbers" in notices


def test_a_failure_is_reduced_with_the_values_that_reached_it():
    lookup = """scale = Constant<value = float {{100}}>()
      scaled = Mul({a}, scale)
      index = Cast<to = 7>(scaled)
      table = Constant<value = float[4] {{1, 2, 3, 4}}>()
      [lookup] {b} = Gather(table, index)"""
    save(chain(30, {3: lookup}), v0=START)
    for runtime in ("onnxruntime", "burin"):
        report, nodes = reduce("--runtime", runtime)
        assert [node.name for node in nodes] == ["lookup"] and "“lookup”" in report["fault"]
        expected = (np.sin(np.sin(np.sin(START))) * 100).astype(np.int64)
        np.testing.assert_array_equal(np.load("small.npz")["index"], expected)
    onnx.checker.check_model("small.onnx", full_check=True)
    with pytest.raises(Exception, match="out of data bounds"):
        run_directly("small.onnx", np.load("small.npz"))


def test_it_goes_into_loops_and_functions():
    save(
        """g (float[3] x) => (float[3] y) { a = Abs(x)\n y = f.Walk(a) }
        <domain: "f", opset_import: ["": 18]> Walk (p) => (q) {
          nine = Constant<value = int64 {9}>()
          yes = Constant<value = bool {1}>()
          q = Loop(nine, yes, p) <body = b (int64 i, bool c, float[3] v) => (bool d, float[3] w) {
            d = Identity(c)
            [pick] e = Gather(v, i)
            w = Add(v, e) }> }""",
        opsets='"": 18, "f": 1',
    )
    _, nodes = reduce("--runtime", "onnxruntime")
    assert [node.op_type for node in nodes] == ["Gather"]
    assert np.load("small.npz")[nodes[0].input[1]] == 3


@pytest.mark.parametrize("place", [0, 333, 999])
def test_one_faulty_node_among_a_thousand(place, tmp_path):
    save(chain(1000, {place: "[odd] {b} = Atan({a})"}), v0=START)
    report, nodes = reduce("--test", f"echo >>calls; {has_operators('Atan')}")
    assert [node.name for node in nodes] == ["odd"]
    assert report["trials"] == len((tmp_path / "calls").read_text()) <= 40
    expected = START
    for _ in range(place):
        expected = np.sin(expected)
    np.testing.assert_allclose(np.load("small.npz")[f"v{place}"], expected, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_no_node_that_is_left_can_go(seed):
    rng = random.Random(seed)
    needed = rng.sample(["Atan", "Tanh", "Cos", "Erf"], rng.randint(2, 3))
    places = rng.sample(range(40), len(needed))
    lines = {place: f"{{b}} = {op}({{a}})" for place, op in zip(places, needed, strict=True)}
    save(chain(40, lines), v0=START)
    _, nodes = reduce("--test", has_operators(*needed))
    assert sorted(node.op_type for node in nodes) == sorted(needed)
    onnx.checker.check_model("small.onnx", full_check=True)
    assert len(run_directly("small.onnx", np.load("small.npz"))) >= 1


def test_stopping_keeps_the_best_so_far(tmp_path):
    save(chain(64, {0: "{b} = Atan({a})"}), v0=START)
    stalls = 'echo >>calls; [ "$(wc -l <calls)" -lt 4 ] || { touch stalled; sleep 600; }; '
    command = [CLI, "reduce", "m.onnx", "--inputs", "in.npz", "-o", "small.onnx", "--json"]
    with subprocess.Popen(
        [*command, "--test", stalls + has_operators("Atan")], stdout=subprocess.PIPE
    ) as process:
        wait_until((tmp_path / "stalled").exists)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate()[0])
    assert (process.returncode, report["complete"], report["nodes"]) == (0, False, 16)
    assert len(onnx.load("small.onnx").graph.node) == 16


def test_what_cannot_be_reduced_is_refused(tmp_path):
    save(DOUBLING)

    def refusal(*options, status=1):
        return cli("reduce", "m.onnx", "--inputs", "in.npz", *options, status=status).stderr

    assert "exits with 0" in refusal("-o", "s.onnx", "--test", "true")
    assert "cannot be run" in refusal("-o", "s.onnx", "--test", "./no-such-program")
    assert "the model runs in Burin" in refusal("-o", "s.onnx", "--runtime", "burin")
    assert "no provider" in refusal("-o", "s.onnx", "--runtime", "onnxruntime:provider=tpu")
    assert "Say what the fault is" in refusal("-o", "s.onnx", status=2)
    assert "would replace “in.npz”" in refusal("-o", "in.onnx", "--test", "false", status=2)
    assert not list(tmp_path.glob("s.*"))
    assert "failed on every part" in refusal("-o", "s.onnx", "--test", "false", status=0)


@pytest.mark.parametrize("mask", [0, -1e4, -3.4e38, -np.inf])
def test_a_mask_does_not_hide_the_cause(mask):
    save(
        """g (float[1,4] x, float[1,4] mask) => (float[1,4] y) {
          [draw] r = RandomUniformLike<seed = 1.0>(x)\n a = Add(r, mask)\n y = Softmax(a) }""",
        x=np.ones((1, 4), np.float32),
        mask=np.float32([[0, 0, 0, mask]]),
    )
    pair = ["--runtime", "onnxruntime", "--other-runtime", "reference"]
    assert compare(*pair, status=1)[0]["first_divergent"] == "draw"


@pytest.mark.parametrize("labels", ['strings = ["spam", "ham"]', "int64s = [1, 0]"])
def test_maps_are_compared_by_key(labels):
    key = "string" if "spam" in labels else "int64"
    save(
        f"""g (float[1,2] x) => (seq(map({key}, float)) y) {{
          y = ai.onnx.ml.ZipMap<classlabels_{labels}>(x) }}""",
        opsets='"": 18, "ai.onnx.ml": 3',
        x=np.float32([[0.75, 0.25]]),
    )
    assert compare("--other-runtime", "onnxruntime", status=0)[0]["outputs"][0]["max_abs"] == 0


def test_a_hang_is_reduced():
    save(ENDLESS.replace("y = Loop", "a = Sin(x)\n z = Loop").replace("}> }", "}>\n y = Cos(z) }"))
    _, nodes = reduce("--runtime", "onnxruntime:timeout=3")
    assert [node.op_type for node in nodes] == ["Loop"]


def test_a_failure_in_the_second_call_of_a_function():
    save(
        """g (float[4] x, int64[1] k) => (float[1] y, float[1] z) {
          zero = Sub(k, k)\n z = f.Pick(x, zero)\n a = Add(x, z)\n y = f.Pick(a, k) }
        <domain: "f", opset_import: ["": 18]> Pick (p, i) => (q) { [pick] q = Gather(p, i) }""",
        opsets='"": 18, "f": 1',
        x=np.ones(4, np.float32),
        k=np.int64([9]),
    )
    report, nodes = reduce("--runtime", "onnxruntime")
    assert [node.op_type for node in nodes] == ["Gather"] and "“" in report["fault"]
