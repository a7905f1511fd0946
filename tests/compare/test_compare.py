"""`burin-cli compare`, judged by planted changes and by NumPy."""

import random

import numpy as np
import odd_models
import onnx
import onnxruntime as ort
import pytest
from burin_testing import cli, cli_json
from odd_models import info, make, node, plain, weight
from onnx import TensorProto
from PIL import Image


@pytest.fixture
def compare(tmp_path):
    def run(first, second, *options, status=0):
        onnx.save(first, tmp_path / "a.onnx")
        onnx.save(second, tmp_path / "b.onnx")
        return cli_json(
            "compare", tmp_path / "a.onnx", tmp_path / "b.onnx", *options, status=status
        )

    return run


def changes(report):
    kinds = ("removed", "added", "changed")
    return [(kind, item["name"]) for kind in kinds for item in report["structure"][kind]]


def layers(count=12):
    """Residual layers that differ in their weights alone."""
    nodes, weights = [], []
    for i in range(count):
        nodes += [
            node("Mul", f"v{i} w{i}", f"m{i}", name=f"mul{i}"),
            node("LeakyRelu", f"m{i}", f"r{i}", name=f"act{i}", alpha=0.5),
            node("Add", f"v{i} r{i}", f"v{i + 1}", name=f"add{i}"),
        ]
        weights.append(weight(f"w{i}", [-0.1 - i / 100] * 3))
    return make(nodes, [info("v0")], [info(f"v{count}")], weights)


def disguised(model):
    """With other names for all nodes and inner values."""
    ends = {item.name for item in [*model.graph.input, *model.graph.output]}
    for index, item in enumerate(model.graph.node):
        item.name = f"n{index}"
        for names in (item.input, item.output):
            names[:] = [name if name in ends else f"_{name}" for name in names]
    for tensor in model.graph.initializer:
        tensor.name = f"_{tensor.name}"
    return model


def test_same(compare):
    report = compare(layers(), disguised(layers()), "--repeat", "3", "--number", "2")
    assert changes(report) == [] and report["structure"]["renamed"] == 36
    assert report["values"]["agree"] and report["values"]["first_divergent"] is None
    assert [row["max_abs"] for row in report["values"]["inner"]] == [0] * 35
    assert all(
        (report["time"][side]["repeat"], report["time"][side]["number"]) == (3, 2) for side in "ab"
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["attribute", "weight", "operator", "insertion", "removal"])
def test_finds_one_change_without_names(kind, seed, compare):
    model, layer = layers(), random.Random(seed).randrange(12)
    nodes, place = model.graph.node, 3 * layer + 1
    expected, divergent = ("changed", f"n{place}"), f"n{place}"
    if kind == "attribute":
        nodes[place].attribute[0].f = 0.25
    elif kind == "weight":
        model.graph.initializer[layer].CopyFrom(weight(f"w{layer}", [1, 2, 3]))
        expected, divergent = ("changed", f"n{place - 1}"), f"n{place - 1}"
    elif kind == "operator":
        nodes[place].op_type = "Elu"
    elif kind == "insertion":
        nodes[place].input[0] = "extra"
        nodes.insert(place, node("Cos", f"m{layer}", "extra"))
        expected = ("added", f"n{place}")
    else:
        nodes[place + 1].input[1] = f"m{layer}"
        del nodes[place]
        expected, divergent = ("removed", f"act{layer}"), f"n{place - 1}"
    report = compare(layers(), disguised(model), "--no-time", "--set", "v0=[1,2,3]", status=1)
    assert changes(report) == [expected]
    assert report["values"]["first_divergent"] == divergent


def test_names_tell_which_layer_went(compare):
    model = layers()
    del model.graph.node[12:15]
    del model.graph.initializer[4]
    model.graph.node[12].input[0] = model.graph.node[14].input[0] = "v4"
    report = compare(layers(), model, "--structure-only")
    assert changes(report) == [("removed", name) for name in ("mul4", "act4", "add4")]


def test_inside_subgraphs(compare):
    first, second = (onnx.load_from_string(odd_models.body_shadows_outer()) for _ in range(2))
    second.graph.node[1].attribute[0].g.node[0].op_type = "Abs"
    report = compare(first, second, "--structure-only")
    assert report["structure"]["changed"] == [{"kind": "node", "name": "b", "detail": "Neg → Abs"}]


def test_figures_and_tolerances(compare):
    second = plain()
    second.graph.initializer[0].CopyFrom(weight("w", [2, 2.5, 2.25]))
    a, b = np.array([-2, 4, -12.0]), np.array([-2, 5, -13.5])
    options = ["--no-time", "--set", "x=[1,-2,6]"]
    (row,) = compare(plain(), second, *options, status=1)["values"]["outputs"]
    assert (row["max_abs"], row["max_rel"], row["scaled"]) == (1.5, 0.25, 0.125)
    assert row["cosine"] == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    compare(plain(), second, *options, "--atol", "1.5")
    compare(plain(), second, *options, "--rtol", "0.25")
    compare(plain(), second, *options, "--rtol", "0.24", status=1)


def test_nan_is_no_agreement(compare):
    second = plain()
    second.graph.initializer[0].CopyFrom(weight("w", [2, np.nan, 2]))
    compare(plain(), second, "--no-time", "--atol", "1e9", status=1)
    compare(second, second, "--no-time")


def test_against_float16(compare):
    ends = [[info(name, TensorProto.FLOAT16)] for name in "xy"]
    half = make(plain().graph.node, *ends, [weight("w", [2, 2, 2], np.float16)])
    (row,) = compare(plain(), half, "--no-time")["values"]["outputs"]
    assert 0 < row["max_rel"] < 2**-10


def test_mismatched_ends_are_named(compare):
    more = plain()
    more.graph.output.append(info("a"))
    report = compare(more, plain(), "--no-time", status=1)
    assert changes(report) == [("removed", "a")]
    rows = {row["name"]: row for row in report["values"]["outputs"]}
    assert rows["y"]["close"] and "only the first" in rows["a"]["mismatch"]

    report = compare(plain(), onnx.load_from_string(odd_models.plugin()), status=1)
    assert "Mystery" in report["error"] and report["structure"]["same"] == 1


def test_reference_values(tmp_path):
    model = layers()
    onnx.save(model, tmp_path / "m.onnx")
    model.graph.output.append(info("r5"))
    x = np.float32([1, -2, 3])
    y, inner = ort.InferenceSession(model.SerializeToString()).run(None, {"v0": x})
    np.savez(tmp_path / "r.npz", v0=x, v12=y, r5=inner)
    cli("compare", "m.onnx", "r.npz", "--error-chart", "e.png", cwd=tmp_path)
    assert Image.open(tmp_path / "e.png").width > 500
    np.savez(tmp_path / "r.npz", v0=x, v12=y + 1, r5=inner + 1)
    assert "“act5”" in cli("compare", "m.onnx", "r.npz", status=1, cwd=tmp_path).stdout
    np.savez(tmp_path / "r.npz", other=x)
    assert "No array" in cli("compare", "m.onnx", "r.npz", status=1, cwd=tmp_path).stderr


def test_one_sample_is_within_the_noise(compare, tmp_path):
    report = compare(layers(), layers(), "--repeat", "1", "--chart", tmp_path / "t.svg")
    assert report["time"]["within_noise"]
    assert "<svg" in (tmp_path / "t.svg").read_text()


def test_a_replaced_operator_keeps_its_constant(compare):
    def model(op_type):
        nodes = [
            node("Neg", "x", "a"),
            node("Constant", "", "k", value=weight("", 2)),
            node(op_type, "a k", "b"),
            node("Relu", "b", "y"),
        ]
        return make(nodes)

    report = compare(model("Add"), disguised(model("Sub")), "--structure-only")
    assert changes(report) == [("changed", "n2")]


def branches(names, op="Neg"):
    """One input, node and output for each name."""
    return make(
        [node(op, f"x{name}", f"y{name}", name=name) for name in names],
        [info(f"x{name}") for name in names],
        [info(f"y{name}") for name in names],
    )


def said(first, second, folder, *options, status=0):
    onnx.save(first, folder / "a.onnx")
    onnx.save(second, folder / "b.onnx")
    done = cli("compare", "a.onnx", "b.onnx", "--no-time", *options, status=status, cwd=folder)
    return done.stdout + done.stderr


def test_a_part_agrees_with_the_whole(compare, tmp_path):
    whole, part = branches("abcde"), branches("ab")
    verdict = (
        "The 2 outputs that both sides have agree within the tolerance. "
        "3 outputs are only on one side."
    )
    texts = [said(whole, part, tmp_path, status=1), said(part, whole, tmp_path)]
    assert all(verdict in text for text in texts)
    assert "".join(texts).count("Only one of the models") == 1
    assert "the input “xc” and 2 others" in "".join(texts)
    assert not compare(whole, part, status=1)["values"]["agree"]
    assert "The outputs differ" in said(whole, branches("ab", "Abs"), tmp_path, status=1)


@pytest.mark.parametrize(
    ("first", "second", "is_doubted"),
    [(1e-9, -1e-9, True), (1e-9, 1e-9, False), (1e-9, 1.0001e-9, False), (1, 1.0001, False)],
)
def test_agreement_below_the_absolute_tolerance(first, second, is_doubted, tmp_path):
    models = [
        make([node("Mul", "x w", "y")], weights=[weight("w", [factor] * 3)])
        for factor in (first, second)
    ]
    text = said(*models, tmp_path)
    assert "The outputs agree" in text
    assert ("That proves nothing for “y”" in text) == is_doubted
    if is_doubted:
        assert "proves nothing" not in said(*models, tmp_path, "--atol", "0", status=1)
