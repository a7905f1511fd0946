"""burin-cli export, judged by Graphviz, Pillow and an XML parser."""

import json
import os
import subprocess
from xml.etree import ElementTree

import onnx
import onnx.parser
import pytest
from burin_testing import cli
from onnx import TensorProto, helper
from PIL import Image

NESTED = """
<ir_version: 9, opset_import: ["" : 18, "local" : 1]>
main (float[N,3] x, bool c) => (float[N,3] y) {
    t = local.Twice(x)
    y = If(c) <
        then_branch = a () => (float[N,3] p) { p = Sinh(t) },
        else_branch = b () => (float[N,3] q) { q = Cosh(t) }>
}
<domain: "local", opset_import: ["" : 18]>
Twice (a) => (b) { b = Add(a, a) }
"""
AWKWARD = ['a"b', "c\\", "<d>&amp;", "e\nf", "{g|h}", "日本語", "\\N"]


def save_chain(path, names, op="Relu", scope=""):
    values = ["x", *names]
    nodes = [
        helper.make_node(op, [a], [b], scope.format(i // 5) + b)
        for i, (a, b) in enumerate(zip(values, names, strict=False))
    ]
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ["N"]) for n in ("x", names[-1]))
    onnx.save(helper.make_model(helper.make_graph(nodes, "g", [x], [y])), path)
    return path


@pytest.fixture
def nested(tmp_path):
    onnx.save(onnx.parser.parse_model(NESTED), tmp_path / "nested.onnx")
    return tmp_path / "nested.onnx"


def through_dot(model, *options):
    cli("export", model, "-o", model.with_suffix(".dot"), *options)
    done = subprocess.run(
        ["dot", "-Tjson", model.with_suffix(".dot")], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


def drawn_texts(graph):
    parts = [*graph["objects"], *graph["edges"]]
    return {op["text"] for part in parts for op in part.get("_ldraw_", []) if "text" in op}


@pytest.mark.parametrize(
    ("options", "inner"),
    [
        ([], set()),
        (["--subgraphs"], {"Sinh", "Cosh"}),
        (["--functions"], {"Add"}),
        (["--recursive"], {"Sinh", "Cosh", "Add"}),
    ],
)
def test_dot_opens_what_is_asked(nested, options, inner):
    assert drawn_texts(through_dot(nested, *options)) & {"Sinh", "Cosh", "Add"} == inner


def test_dot_options(nested):
    graph = through_dot(
        nested,
        *["--orientation", "LR", "--ranksep", "0.25", "--nodesep", "1.5", "--size", "8,11"],
        *["--prefix", 'p"', "--dim", "N=7"],
    )
    found = [graph[key] for key in ("rankdir", "ranksep", "nodesep", "size")]
    assert found == ["LR", "0.25", "1.5", "8,11"]
    assert all(node["name"].startswith('p"') for node in graph["objects"])
    assert "f32[7×3]" in drawn_texts(graph)


@pytest.mark.parametrize("options", [["--select", "-op:Neg"], ["--select=-op:Neg"]])
def test_a_query_may_start_with_a_hyphen(tmp_path, options):
    model = onnx.load(save_chain(tmp_path / "m.onnx", ["a", "b"]))
    model.graph.node[0].op_type = "Neg"
    onnx.save(model, tmp_path / "m.onnx")
    assert drawn_texts(through_dot(tmp_path / "m.onnx", *options)) & {"Neg", "Relu"} == {"Relu"}


def test_names_stay_text(tmp_path):
    model = save_chain(tmp_path / "m.onnx", AWKWARD)
    texts = drawn_texts(through_dot(model, "--show", "names"))
    assert {name.replace("\n", " ") for name in AWKWARD} <= texts
    cli("export", model, "-o", tmp_path / "m.svg", "--show", "names")
    assert ElementTree.parse(tmp_path / "m.svg").getroot().tag.endswith("svg")


def test_large_model_is_collapsed_unless_flat(tmp_path):
    model = save_chain(tmp_path / "m.onnx", [f"v{i}" for i in range(250)], scope="/layer.{}/")
    assert len(through_dot(model)["objects"]) == 1 + 2
    assert len(through_dot(model, "--unfold")["objects"]) == 50 + 2
    assert len(through_dot(model, "--flat")["objects"]) == 250 + 2
    assert len(through_dot(model, "--scope", "layer.7")["objects"]) == 5 + 2


@pytest.mark.parametrize("options", [[], ["--engine", "neato"], ["--dark", "--orientation", "LR"]])
def test_pictures(nested, options):
    for kind in ("png", "pdf"):
        cli("export", nested, "-o", nested.with_suffix(f".{kind}"), "--recursive", *options)
    assert nested.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    with Image.open(nested.with_suffix(".png")) as picture:
        assert (sum(picture.getpixel((0, 0))) < 200) == ("--dark" in options)
        assert len(picture.getcolors(1 << 20)) > 100


def test_tall_png_is_whole(tmp_path):
    """It is taller than cairo's images can be, and has every node down to the output."""
    model = save_chain(tmp_path / "m.onnx", [f"v{i}" for i in range(700)])
    assert cli("export", model, "-o", tmp_path / "m.png", "--flat").stderr == ""
    with Image.open(tmp_path / "m.png") as picture:
        assert picture.height > 32767
        x = picture.width // 2 - 24
        red = [picture.getpixel((x, y)) == (0xC2, 0x4F, 0x45) for y in range(picture.height)]
    assert sum(now and not before for before, now in zip(red, red[1:], strict=False)) == 700


def test_scaling_is_told(tmp_path):
    model = save_chain(tmp_path / "m.onnx", [f"v{i}" for i in range(400)])
    assert "scaled" in cli("export", model, "-o", tmp_path / "m.pdf", "--flat").stderr


def test_dead_helper_gives_a_notice(nested):
    env = os.environ | {"BURIN_LAYOUT_HELPER": "false"}
    assert (
        "simpler layout" in cli("export", nested, "-o", nested.with_suffix(".png"), env=env).stderr
    )
    assert nested.with_suffix(".png").exists()


@pytest.mark.parametrize("options", [["-o", "m.gif"], ["-o", "m.png", "--engine", "twopi"]])
def test_wrong_usage(nested, options):
    cli("export", nested, *options, status=2, cwd=nested.parent)
    assert os.listdir(nested.parent) == ["nested.onnx"]
