"""`burin-cli split`: the halves are valid, and ONNX Runtime gets the original by chaining them."""

import numpy as np
import onnx
import pytest
from burin_testing import cli, cli_json
from edit_testing import assert_close, operators, random_feed, run
from onnx import helper, numpy_helper, parser

HEAD = '<ir_version: 9, opset_import: ["": 18, "my": 1]>\n'


def parse(text):
    return parser.parse_model(text if text.lstrip().startswith("<") else HEAD + text)


def names(infos):
    return [info.name for info in infos]


class Split:
    """Splits a model, or its text, in a folder, and checks the halves."""

    def __init__(self, folder, model, *at, options=()):
        self.model = parse(model) if isinstance(model, str) else model
        self.paths = [folder / "first.onnx", folder / "second.onnx"]
        onnx.save(self.model, folder / "model.onnx")
        self.notices = split(folder, *at, *options).stderr
        for path in self.paths:
            onnx.checker.check_model(path, full_check=True)
        self.first, self.second = (onnx.load(path) for path in self.paths)

    def assert_chains(self, feed=None):
        feed = feed or random_feed(self.model)
        expected = run(self.model, feed)
        assert_close(chain(self.paths, feed, names(self.model.graph.output)), expected, 0, 0)
        return self


def split(folder, *at, first="first.onnx", second="second.onnx", status=0):
    return cli(
        "split", "model.onnx", "--at", *at, "-o", first, "--second", second,
        status=status, cwd=folder,
    )  # fmt: skip


def chain(paths, feed, wanted):
    known = dict(feed)
    for path in paths:
        graph = onnx.load(path, load_external_data=False).graph
        own = {name: known[name] for name in names(graph.input) if name in known}
        known.update(zip(names(graph.output), run(path, own), strict=True))
    return [known[name] for name in wanted]


def refusal(folder, text, *at, **options):
    onnx.save(parse(text), folder / "model.onnx")
    options.setdefault("status", 1)
    message = split(folder, *at, **options).stderr
    assert [path.name for path in folder.iterdir()] == ["model.onnx"]
    return message


RESIDUAL = """
g (float[N,4] unread, float[N,4] late, float[N,4] x, float[N,4] mask) => (float[N,4] y)
  <float[4] w = {1, 2, 3, 4}, float[4] own = {5, 6, 7, 8}> {
  skip = Mul(x, mask)
  doubled = Add(w, w)
  a = Mul(skip, doubled)
  b = Sum(a, skip, doubled, own, mask)
  y = Mul(b, late)
}"""


def test_what_crosses_is_passed_and_constants_are_copied(tmp_path):
    done = Split(tmp_path, RESIDUAL, "a").assert_chains()
    assert names(done.first.graph.input) == ["unread", "x", "mask"]
    assert names(done.first.graph.output) == ["a", "skip"]
    assert names(done.second.graph.input) == ["a", "skip", "late", "mask"]
    assert names(done.first.graph.initializer) == ["w"]
    assert names(done.second.graph.initializer) == ["w", "own"]
    assert operators(done.second) == ["Add", "Sum", "Mul"]
    assert done.first.graph.output[0].type == done.second.graph.input[0].type
    assert "to the second: “skip”\n" in done.notices
    assert "both models read: “mask”\n" in done.notices
    assert "only the second model reads: “late”\n" in done.notices


def test_several_values_and_json(tmp_path):
    assert "Also passed" not in Split(tmp_path, RESIDUAL, "skip", "a").assert_chains().notices
    assert "not needed by the second: “a”" in Split(tmp_path, RESIDUAL, "a", "--at", "b").notices
    first, second = tmp_path / "1.onnxtxt", tmp_path / "2.onnxtxt"
    report = cli_json(
        "split", tmp_path / "model.onnx", "--at", "b", "-o", first, "--second", second
    )
    assert report["first"]["outputs"] == [{"name": "b", "type": "float32", "shape": ["N", 4]}]
    assert report["second"]["nodes"] == 1
    cli("check", first), cli("check", second)


def test_each_half_of_a_decoder_keeps_its_cache(tmp_path):
    layers = "".join(
        f"""k{i} = Concat<axis = 0>(past{i}, h{i})
            present{i} = Identity(k{i})
            m{i} = ReduceMean(k{i}, zero)
            h{i + 1} = Add(h{i}, m{i})
        """
        for i in range(2)
    )
    text = f"""g (float[S,4] h0, float[P,4] past0, float[P,4] past1)
        => (float[S,4] h2, float[T,4] present0, float[T,4] present1) <int64[1] zero = {{0}}>
        {{ {layers} }}"""
    done = Split(tmp_path, text, "h1").assert_chains()
    done.assert_chains(random_feed(done.model, P=0))
    assert names(done.first.graph.output) == ["h1", "present0"]
    assert names(done.second.graph.input) == ["h1", "past1"]
    assert names(done.second.graph.output) == ["h2", "present1"]
    assert done.first.graph.output[1] == done.model.graph.output[1]
    assert "the first model gives: “present0”" in done.notices


def test_outputs_of_every_kind(tmp_path):
    text = """g (float[3] x, float[3] z) => (float[3] a, float[3] y, float[3] x, float[3] w,
        float[3] apart) <float[3] w = {1, 2, 3}> { a = Add(x, w) y = Neg(a) apart = Abs(z) }"""
    done = Split(tmp_path, text, "a").assert_chains()
    assert names(done.first.graph.output) == ["a"]
    assert names(done.second.graph.output) == ["y", "x", "w", "apart"]


def test_captures_functions_and_sequences(tmp_path):
    text = """
    g (float[3] x, bool c) => (float[3] y) <float[3] w = {1, 2, 3}> {
      inner = my.Twice(x)
      list = SequenceConstruct(x, inner)
      a = SequenceAt(list, one)
      r = If(c) <then_branch = t () => (float[3] p) { p = Add(inner, w) },
                 else_branch = e () => (float[3] q) { q = SequenceAt(list, one) }>
      s = my.Flip(r)
      y = Add(s, a)
    }
    <domain: "my", opset_import: ["": 18]> Twice (v) => (u) { u = Add(v, v) }
    <domain: "my", opset_import: ["": 18]> Flip (v) => (u) { u = Neg(v) }
    """
    model = parse(text)
    model.graph.initializer.append(numpy_helper.from_array(np.array(1), "one"))
    done = Split(tmp_path, model, "a")
    for choice in True, False:
        done.assert_chains(random_feed(model) | {"c": np.array(choice)})
    assert names(done.second.graph.input) == ["a", "inner", "list", "c"]
    assert names(done.first.functions) == ["Twice"]
    assert names(done.second.functions) == ["Flip"]
    assert "only in its main graph" in split(tmp_path, "p", status=1).stderr


def test_a_new_input_whose_name_an_earlier_subgraph_uses(tmp_path):
    text = """g (float[3] x, bool c) => (float[3] y) {
      r = If(c) <then_branch = t () => (float[3] a) { a = Neg(x) },
                 else_branch = e () => (float[3] q) { q = Abs(x) }>
      a = Exp(x)
      y = Add(a, r)
    }"""
    Split(tmp_path, text, "a").assert_chains({"x": np.ones(3, "f"), "c": np.array(True)})


@pytest.mark.parametrize("source", ["RandomUniform<shape = [3]>()", "my.Draw()"])
def test_random_numbers_are_passed_and_not_drawn_twice(tmp_path, source):
    text = f"""g (float[3] x) => (float[3] y) {{ r = {source} a = Add(x, r) y = Sub(a, r) }}
    <domain: "my", opset_import: ["": 18]> Draw () => (u) {{ u = RandomUniform<shape = [3]>() }}"""
    assert names(Split(tmp_path, text, "a").second.graph.input) == ["a", "r"]


@pytest.mark.parametrize("ir_version", [3, 7])
def test_initializers_that_are_inputs(tmp_path, ir_version):
    text = f"""<ir_version: {ir_version}, opset_import: ["": 8]>
    g (float[2] x, float[2] w, float[2] v) => (float[2] y)
      <float[2] w = {{1, 2}}, float[2] v = {{3, 4}}> {{ a = Mul(x, w) y = Sum(a, w, v) }}"""
    done = Split(tmp_path, text, "a").assert_chains()
    assert names(done.first.graph.input) == ["x", "w"]
    assert names(done.second.graph.input) == ["a", "w", "v"]
    assert ("both models read: “w”" in done.notices) == (ir_version > 3)


def test_a_stored_size_that_is_not_proven_is_not_demanded(tmp_path):
    text = """g (float[4] x) => (int64[1,?] y) <int64[1,2] a> { a = NonZero(x) y = Neg(a) }"""
    Split(tmp_path, text, "a").assert_chains({"x": np.ones(4, np.float32)})


def test_unknown_operators(tmp_path):
    text = "g (float[3] x) => (float[3] y) %s { a = my.Op(x) b = Neg(a) y = Add(a, b) }"
    assert "not known for “b”, “a”. Give them with set-type" in refusal(tmp_path, text % "", "b")
    assert names(Split(tmp_path, text % "<float[3] a>", "b").second.graph.input) == ["b", "a"]


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ("nope", "“nope”"),
        ("x", "No node computes “x”"),
        ("dead", "No output of the model depends on “dead”"),
        ("y", "no second model"),
        ("a", "“lost” is not defined"),
    ],
)
def test_cuts_that_make_no_two_models(tmp_path, at, message):
    text = "g (float[3] x) => (float[3] y) { a = Neg(x) dead = Abs(a) y = Add(a, lost) }"
    assert message in refusal(tmp_path, text, at)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("a.onnx", "./a.onnx", 2),
        ("a.onnx", "a.onnx.data", 2),
        ("a.onnx", "missing/b.onnx", 1),
        ("missing/a.onnx", "b.onnx", 1),
        ("a.onnx", ".", 1),
        ("model.onnx", "b.onnx", 1),
    ],
)
def test_both_files_are_written_or_neither(tmp_path, first, second, status):
    assert refusal(tmp_path, RESIDUAL, "a", first=first, second=second, status=status)
    assert onnx.load(tmp_path / "model.onnx") == parse(RESIDUAL)


def test_each_half_has_external_data_of_its_own(tmp_path):
    model = parse("g (float[600] x) => (float[600] y) { a = Neg(x) b = Mul(a, w) y = Abs(b) }")
    model.graph.initializer.append(numpy_helper.from_array(np.arange(600, dtype="f"), "w"))
    feed = random_feed(model)
    expected = run(model, feed)
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="shared.bin")
    assert "or its data" in split(tmp_path, "a", second="shared.bin", status=1).stderr
    # The second time, the weight changes sides while the files of the first time are there.
    for at, holder in ("a", "second.onnx.data"), ("b", "first.onnx.data"):
        split(tmp_path, at)
        assert [path.name for path in tmp_path.glob("*.data")] == [holder]
    (tmp_path / "shared.bin").unlink()
    assert_close(chain([tmp_path / "first.onnx", tmp_path / "second.onnx"], feed, ["y"]), expected)


@pytest.mark.parametrize("seed", range(25))
def test_any_cut_of_a_random_graph(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values, nodes, varying = ["x", "z", "w"], [], {"x", "z"}
    for i in range(12):
        reads = list(rng.choice(values[-5:] if rng.random() < 0.7 else values, 2))
        nodes.append(helper.make_node(rng.choice(["Add", "Sub", "Max"]), reads, [f"v{i}"]))
        values.append(f"v{i}")
        if varying & set(reads):
            varying.add(f"v{i}")
    at = list(rng.choice(values[3:], rng.integers(1, 3), replace=False))
    nodes.append(helper.make_node("Sum", [*at, "v11"], ["y"]))
    outputs = ["y", *rng.choice(values[3:], 2, replace=False)]
    model = parse("g (float[3] x, float[3] z) => () <float[3] w = {1, 2, 3}> {}")
    model.graph.node.extend(nodes)
    model.graph.output.extend(helper.make_tensor_value_info(name, 1, [3]) for name in outputs)

    done = Split(tmp_path, model, *at).assert_chains()
    first, second = ({n.output[0] for n in half.graph.node} for half in (done.first, done.second))
    assert not first & second & varying, "only constants are computed twice"
    assert set(names(done.second.graph.input)) <= varying | set(at), "no constant is passed"
