"""The text views."""

import backend_suite
import numpy as np
import odd_models
import onnx
import pytest
from burin_testing import cli
from google.protobuf import text_format
from odd_models import OPENING, make, node, weight


@pytest.fixture
def show(tmp_path):
    def run(content, *options, status=0):
        (tmp_path / "model.onnx").write_bytes(content)
        done = cli("show", tmp_path / "model.onnx", *options, status=status)
        return (done.stderr if status else done.stdout).splitlines()

    return run


def test_graph(show):
    assert show(odd_models.empty_slot()) == [
        "opset: domain='' version=18",
        "input: name='x' type=float32[3]",
        "init: name='w' type=float32[3] -- [2, 2, 2]",
        "init: name='top' type=float32[] -- 100",
        "Mul(x, w) -> a",
        '  Clip(a, "", top) -> b',
        "    Neg(b) -> y",
        "output: name='y' type=float32[3]",
    ]


def test_io(show):
    roles = [line.split(":")[0] for line in show(odd_models.sparse(), "--view", "io")]
    assert roles == ["opset", "input", "sparse init", "output"]


def test_links(show):
    assert show(odd_models.plain().SerializeToString(), "--links") == [
        "opset: domain='' version=18",
        "input: name='x' type=float32[3]  ------------------*",
        "init: name='w' type=float32[3] -- [2, 2, 2]  --*   |",
        "Mul(x, w) -> a  <------------------------------+-*-+",
        "  Neg(a) -> y  <-------------------------------*-+",
        "output: name='y' type=float32[3]  <------------+",
    ]


def test_recursive(show):
    for model, inner in (("branch_reads_outer", "Abs(a)"), ("overloaded_function", "Abs(p)")):
        assert inner not in "".join(show(OPENING[model]()))
        assert inner in "".join(show(OPENING[model](), "--recursive"))


def test_attributes(show):
    model = make([node("HardSigmoid", "x", "y", alpha=0.25, beta=2.0)]).SerializeToString()
    assert "HardSigmoid(x, alpha=0.25, beta=2) -> y" in show(model)
    assert "HardSigmoid(x, beta=2) -> y" in show(model, "--attributes", "beta")


def test_a_name_stays_on_its_line(show):
    assert len(show(odd_models.awkward_names())) == 6


def test_classifier(show):
    assert show(odd_models.forest(), "--view", "tree")[1:] == [
        "tree 0",
        "  x[2] <= 0.5 or missing",
        '    yes: class "cat" = 1',
        "    no: x[1] > -1.25",
        '      yes: class "dog" = 0.25, class "eel" = 0.75',
        '      no: class "dog" = 1',
    ]


def ensemble(**changes):
    settings = {
        "tree_roots": [0],
        "nodes_featureids": [0, 1],
        "nodes_modes": weight("", [6, 1], np.uint8),
        "nodes_splits": weight("", [0, 3.5]),
        "membership_values": weight("", [1, 7, np.nan]),
        "nodes_truenodeids": [0, 1],
        "nodes_trueleafs": [1, 1],
        "nodes_falsenodeids": [1, 2],
        "nodes_falseleafs": [0, 1],
        "leaf_targetids": [0, 1, 0],
        "leaf_weights": weight("", [10, 20, 30]),
    }
    trees = node("TreeEnsemble", "x", "y", domain="ai.onnx.ml", **{**settings, **changes})
    return make([trees], opsets=[("ai.onnx.ml", 5)]).SerializeToString()


def test_ensemble(show):
    assert show(ensemble(), "--view", "tree")[2:] == [
        "  x[0] in {1, 7}",
        "    yes: y[0] = 10",
        "    no: x[1] < 3.5",
        "      yes: y[1] = 20",
        "      no: y[0] = 30",
    ]


def test_broken_trees(show):
    assert "as above" in show(ensemble(nodes_falsenodeids=[0, 2]), "--view", "tree")[-1]
    assert "nodes_trueleafs" in show(ensemble(nodes_trueleafs=[1]), "--view", "tree", status=1)[0]
    assert "no tree" in show(odd_models.sparse(), "--view", "tree", status=1)[0]


def test_proto_parses_back(show):
    contents = [case.path.read_bytes() for case in backend_suite.cases()[::40]]
    unprintable = {"unknown_fields", "name_is_not_utf8"}
    contents += [build() for name, build in OPENING.items() if name not in unprintable]
    for content in contents:
        parsed = text_format.ParseLines(show(content, "--view", "proto"), onnx.ModelProto())
        assert parsed.SerializeToString() == content
