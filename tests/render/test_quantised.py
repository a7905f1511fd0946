"""Badges, precision colours, legends and slides, judged through Graphviz and Pillow."""

import json
import random
import subprocess
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import onnx
import onnx.parser
import pytest
from burin_testing import cli
from onnx import helper, numpy_helper
from onnxruntime import quantization
from PIL import Image

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1, "local" : 1]>\n'
CONSTANTS = "<float s = {0.5}, float t = {0.25}, float s2 = {0.5}, uint8 z = {3}>"
HALVES = {"QuantizeLinear", "DequantizeLinear"}


def write(tmp_path, body, outputs="float[4] y", inputs="float[4] x", functions=""):
    text = f"{HEADER}g ({inputs}) => ({outputs}) {CONSTANTS} {{ {body} }} {functions}"
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    return tmp_path / "m.onnx"


def lines(part):
    return [op["text"] for op in part.get("_ldraw_", []) if "text" in op]


def draw(model, *options):
    cli("export", model, "-o", model.with_suffix(".dot"), *options)
    done = subprocess.run(
        ["dot", "-Tjson", model.with_suffix(".dot")], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


def titles(graph):
    return Counter(lines(box)[0] for box in graph["objects"])


def edges(graph):
    names = {box["_gvid"]: lines(box)[0] for box in graph["objects"]}
    return [(names[e["tail"]], names[e["head"]], lines(e)[1:]) for e in graph["edges"]]


PAIR = "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s2, z) y = Neg(d)"


def test_a_pair_is_a_badge_with_type_and_scale(tmp_path):
    graph = draw(write(tmp_path, PAIR))
    assert not HALVES & set(titles(graph))
    assert ("x", "Neg", ["u8 · 0.5"]) in edges(graph)
    assert "Quantised: type · scale" in lines(graph)
    assert ["u8 · 0.5"] in map(lines, draw(tmp_path / "m.onnx", "--hide", "types")["edges"])


@pytest.mark.parametrize("option", ["--show=qdq", "--flat", "--expand", "--select=/Linear$/"])
def test_options_unfold(tmp_path, option):
    assert set(titles(draw(write(tmp_path, PAIR), option))) >= HALVES
    assert not HALVES & set(titles(draw(tmp_path / "m.onnx", "--flat", "--hide=qdq")))


@pytest.mark.parametrize(
    ("body", "more"),
    [
        (PAIR.replace("s2", "t"), {}),
        (PAIR.replace("s2, z", "s"), {}),
        (PAIR, {"outputs": "float[4] y, uint8[4] q"}),
        (PAIR + " c = Cast<to=1>(q)", {}),
        (PAIR.replace("s2", "v").replace(" s,", " v,"), {"inputs": "float[4] x, float v"}),
        (PAIR.replace("Neg(d)", "Neg(x)"), {}),
    ],
    ids=["scales", "zero points", "output", "reader", "open scale", "unused"],
)
def test_what_a_badge_cannot_tell_keeps_its_nodes(tmp_path, body, more):
    assert set(titles(draw(write(tmp_path, body, **more)))) >= HALVES


def test_each_call_of_a_function_has_its_own_badge(tmp_path):
    function = """<domain: "local", opset_import: ["" : 21]> F (a) => (b) {
        s = Constant<value = float {2}>() q = QuantizeLinear(a, s) b = DequantizeLinear(q, s) }"""
    model = write(tmp_path, "h = local.F(x) y = local.F(h)", functions=function)
    badged = [e for e in draw(model, "--functions")["edges"] if "u8 · 2" in lines(e)]
    assert len({edge["tail"] for edge in badged}) == 2


@pytest.mark.parametrize("seed", range(8))
def test_no_pair_is_lost(tmp_path, seed):
    """Each DequantizeLinear, with a scale of its own, is a box or a badge, in any node order."""
    rng = random.Random(seed)
    model = onnx.load(write(tmp_path, ""))
    values, nodes, scales = ["x"], [], []
    for i in range(12):
        source = rng.choice(values)
        if rng.random() < 0.5:
            nodes.append(helper.make_node("Neg", [source], [f"v{i}"]))
        else:
            scales.append(str(i + 1))
            model.graph.initializer.append(numpy_helper.from_array(np.float32(i + 1), f"k{i}"))
            nodes.append(helper.make_node("QuantizeLinear", [source, f"k{i}"], [f"q{i}"]))
            nodes.append(helper.make_node("DequantizeLinear", [f"q{i}", f"k{i}"], [f"v{i}"]))
        values.append(f"v{i}")
    nodes.append(helper.make_node("Sum", values, ["y"]))
    rng.shuffle(nodes)
    model.graph.node.extend(nodes)
    onnx.save(model, tmp_path / "m.onnx")
    graph = draw(tmp_path / "m.onnx")
    badges = {text[-1] for text in map(lines, graph["edges"]) if text and "·" in text[-1]}
    boxes = [lines(box)[1] for box in graph["objects"] if lines(box)[0] == "DequantizeLinear"]
    assert sorted(text.split()[-1] for text in [*badges, *boxes]) == sorted(scales)
    assert sum(head == "Sum" for _, head, _ in edges(graph)) == len(values)


def quantise_three_products(tmp_path, form):
    """ONNX Runtime quantises the first and the last, and leaves `island` in float."""
    rng = np.random.default_rng(0)
    model = onnx.load(write(tmp_path, "", "float[2,32] y", "float[2,32] x"))
    del model.graph.initializer[:]
    for name, source, result in [("first", "x", "a"), ("island", "a", "b"), ("last", "b", "y")]:
        weight = rng.normal(size=(32, 32)).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, f"w_{name}"))
        model.graph.node.append(helper.make_node("MatMul", [source, f"w_{name}"], [result], name))
    path = tmp_path / "q.onnx"

    class Samples(quantization.CalibrationDataReader):
        left = iter([{"x": rng.normal(size=(2, 32)).astype(np.float32)}])

        def get_next(self):
            return next(self.left, None)

    if form == "dynamic":
        quantization.quantize_dynamic(model, path, nodes_to_exclude=["island"])
    else:
        static = quantization.QuantFormat.from_string(form)
        quantization.quantize_static(model, path, Samples(), static, nodes_to_exclude=["island"])
    return path


@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic"])
def test_a_float_island_stands_out(tmp_path, form):
    graph = draw(quantise_three_products(tmp_path, form), "--colour", "precision")
    products = [box for box in graph["objects"] if "MatMul" in lines(box)[0]]
    assert [lines(box)[1] for box in products] == ["q8", "f32", "q8"]
    assert products[0]["color"] == products[2]["color"] != products[1]["color"]
    assert {"8 bits (q8)", "32-bit floats (f32)"} <= set(lines(graph))
    assert all(box["color"] in graph["label"] for box in products)


def test_weights_in_codes_alone(tmp_path):
    body = """p = com.microsoft.MatMulNBits<K=16, N=2, bits=4, block_size=16>(x, packed, scales)
        w = DequantizeLinear(codes, s) y = MatMul(p, w)"""
    model = onnx.load(write(tmp_path, body, "float[1,2] y", "float[1,16] x"))
    arrays = {
        "packed": np.ones((2, 1, 8), np.uint8),
        "scales": np.ones(2, np.float32),
        "codes": np.ones((2, 2), np.int8),
    }
    model.graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in arrays.items())
    onnx.save(model, tmp_path / "m.onnx")
    graph = draw(tmp_path / "m.onnx", "--colour", "precision")
    boxes = {lines(box)[0]: lines(box)[1:] for box in graph["objects"]}
    assert boxes["MatMulNBits"][0] == "w4"
    assert boxes["MatMul"] == ["w8", "B: [2×2] i8 · 0.5"]


def test_the_legend_has_the_colours_on_view(tmp_path):
    model = write(tmp_path, "a = Relu(x) y = Neg(a)")
    graph = draw(model)
    assert all(box["color"] in graph["label"] for box in graph["objects"] if box["shape"] == "box")
    assert "Activation" in " ".join(lines(graph))
    assert "Activation" not in " ".join(lines(draw(model, "--select", "op:Neg")))
    assert lines(draw(model, "--no-legend")) == []

    cli("export", model, "-o", tmp_path / "with.png")
    cli("export", model, "-o", tmp_path / "bare.png", "--no-legend")
    with Image.open(tmp_path / "with.png") as full, Image.open(tmp_path / "bare.png") as bare:
        band = full.crop((0, bare.height, full.width, full.height))
        assert (0xC2, 0x4F, 0x45) in {colour for _, colour in band.getcolors(1 << 20)}


def test_a_slide_has_its_size(tmp_path):
    model = write(tmp_path, PAIR)
    for kind in ("png", "svg"):
        assert cli("export", model, "-o", tmp_path / f"s.{kind}", "--fit", "1600x900").stderr == ""
    with Image.open(tmp_path / "s.png") as picture:
        assert picture.size == (1600, 900)
    assert ElementTree.parse(tmp_path / "s.svg").getroot().get("viewBox") == "0 0 1600 900"
    tall = cli("export", model, "-o", tmp_path / "s.png", "--fit", "200x200", "--flat")
    assert "left out" in tall.stderr
    for wrong in ("1600", "0x900", "1600x9e9"):
        cli("export", model, "-o", tmp_path / "s.png", "--fit", wrong, status=2)
