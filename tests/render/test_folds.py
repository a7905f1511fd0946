"""Repeated layers, families of ports and arrangements in burin-cli export, read back by Graphviz.

The decoders are built here layer by layer, so what repeats and what differs is known beforehand.
"""

import json
import random
import subprocess
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from burin_testing import cli
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from PIL import Image

WIDTH = 8


class Decoder:
    """Blocks of attention and a feed-forward net, with a cache and a mask that feeds them all."""

    def __init__(self, named=True):
        self.named = named
        self.nodes, self.weights = [], []
        self.inputs, self.outputs = [], []
        self.scope = ""
        self.rng = np.random.default_rng(0)

    def node(self, op, *inputs, out=None, **attributes):
        out = out or f"t{len(self.nodes)}"
        name = f"{self.scope}/{op}_{len(self.nodes)}" if self.named else ""
        self.nodes.append(helper.make_node(op, inputs, [out], name, **attributes))
        return out

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant(self.rng.normal(size=shape).astype(np.float32))

    def port(self, ports, name, *shape):
        ports.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def layer(self, i, x, mask, act="Relu", hidden=16, axis=-1, scale=0.5, extra=0, skip=True):
        self.scope = f"/layers.{i}"
        past = self.port(self.inputs, f"past.{i}.key", "past", WIDTH)
        normed = self.node("LayerNormalization", x, self.weight(WIDTH))
        query = self.node("MatMul", normed, self.weight(WIDTH, WIDTH))
        key = self.node("MatMul", normed, self.weight(WIDTH, WIDTH))
        present = self.port(self.outputs, f"present.{i}.key", "total", WIDTH)
        keys = self.node("Concat", past, key, out=present, axis=0)
        scores = self.node("MatMul", query, self.node("Transpose", keys))
        scores = self.node("Mul", scores, self.constant(np.float32(scale)))
        shares = self.node("Softmax", self.node("Add", scores, mask), axis=axis)
        mixed = self.node("Add", x, self.node("MatMul", shares, keys))
        inner = self.node(act, self.node("MatMul", mixed, self.weight(WIDTH, hidden)))
        for _ in range(extra):
            inner = self.node("Tanh", inner)
        outer = self.node("MatMul", inner, self.weight(hidden, WIDTH))
        return self.node("Add", mixed if skip else x, outer)

    def save(self, path, layers, seed=None):
        """`layers` has the options of each. With a seed, the nodes come in a random order."""
        x = self.node("MatMul", self.port(self.inputs, "x", "seq", 4), self.weight(4, WIDTH))
        given = self.port(self.inputs, "mask", "seq", "total")
        masks = [self.node("Log", self.node("Abs", given)), self.node("Neg", given)]
        for i, options in enumerate(layers):
            mask = masks[options.get("mask", 0)]
            x = self.layer(i, x, **options | {"mask": mask})
        self.scope = ""
        self.node("MatMul", x, self.weight(WIDTH, 5), out=self.port(self.outputs, "y", "seq", 5))
        return self.write(path, seed)

    def write(self, path, seed=None):
        graph = helper.make_graph(self.nodes, "g", self.inputs, self.outputs, self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        onnx.checker.check_model(model)
        if seed is not None:
            random.Random(seed).shuffle(self.nodes)
            del model.graph.node[:]
            model.graph.node.extend(self.nodes)
        onnx.save(model, path)
        return path


class Picture:
    def __init__(self, model, *options):
        cli("export", model, "-o", model.with_suffix(".dot"), *options)
        done = subprocess.run(
            ["dot", "-Tdot_json", model.with_suffix(".dot")],
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stderr == ""
        graph = json.loads(done.stdout)
        self.lines = [part["label"].split("\\n") for part in graph["objects"]]
        self.parts = graph["objects"]
        self.titles = [lines[0] for lines in self.lines]
        self.edges = [
            (self.titles[edge["tail"]], self.titles[edge["head"]], edge.get("label", ""))
            for edge in graph["edges"]
        ]

    def folds(self):
        return [lines for lines in self.lines if " ×" in lines[0]]

    def fold(self):
        (fold,) = self.folds()
        return fold

    def marked(self):
        return sorted(t for t, p in zip(self.titles, self.parts, strict=True) if p.get("xlabel"))


def decoder(tmp_path, layers, named=True, seed=None):
    return Decoder(named).save(tmp_path / "m.onnx", layers, seed)


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("n", [2, 3, 30])
def test_layers_are_one_box(tmp_path, named, n):
    fold = Picture(decoder(tmp_path, [{}] * n, named)).fold()
    assert fold[:2] == [f"{'layers' if named else 'layer'} ×{n}", f"{15 * n} nodes"]
    assert "all alike" in fold


DIFFERENCES = [
    ({"act": "Sigmoid"}, ["Sigmoid"]),
    ({"hidden": 24}, ["MatMul", "MatMul"]),
    ({"axis": 0}, ["Softmax"]),
    ({"scale": 0.25}, ["Mul"]),
    ({"extra": 1}, ["Tanh"]),
    ({"skip": False}, ["Add"]),
    ({"mask": 1}, ["Add"]),
]


@pytest.mark.parametrize("seed", range(4 * len(DIFFERENCES)))
def test_a_layer_that_differs_is_told_apart(tmp_path, seed):
    """Whichever it is, in whatever it differs, with or without names, in any order of the nodes."""
    rng = random.Random(seed)
    options, nodes = DIFFERENCES[seed % len(DIFFERENCES)]
    n, named = rng.randint(5, 12), seed % 2 == 0
    odd = rng.randrange(1, n - 1)
    model = decoder(tmp_path, [options if i == odd else {} for i in range(n)], named, seed)
    fold = Picture(model).fold()
    assert fold[0].endswith(f" ×{n}")
    assert f"one differs: {'layers.' if named else 'layer '}{odd}" in fold
    if "mask" in options and not named:
        nodes = ["Neg"]  # A mask that only this layer reads is made in it.
    assert Picture(model, "--layer", odd).marked() == nodes
    assert Picture(model, "--layer", odd - 1).marked() == []


def test_scales_of_their_own_are_no_difference(tmp_path):
    assert "all alike" in Picture(decoder(tmp_path, [{"scale": i + 1} for i in range(6)])).fold()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("second", [{"mask": 1}, {"act": "Erf"}, {"extra": 12}])
def test_alternating_layers_fold_as_pairs(tmp_path, named, second):
    fold = Picture(decoder(tmp_path, [{}, second] * 5, named)).fold()
    assert fold[0].endswith(" ×5") and "all alike" in fold
    assert fold[1] == f"{5 * (30 + second.get('extra', 0))} nodes"


def test_a_layer_unlike_the_rest_parts_the_stack(tmp_path):
    picture = Picture(decoder(tmp_path, [{}] * 3 + [{"extra": 20}] + [{}] * 4))
    assert [fold[0] for fold in picture.folds()] == ["layers ×3", "layers ×4"]
    assert "layers.3" in picture.titles
    opened = Picture(tmp_path / "m.onnx", "--layer", 5).titles
    assert {"layers.4", "layers.5", "layers.6 … layers.7"} <= set(opened)


def test_layers_that_call_one_module(tmp_path):
    """Its scope has a part of each layer. It can still be drawn by its name."""
    model = onnx.load(decoder(tmp_path, [{}] * 6))
    for i, node in enumerate(model.graph.node[4:-1]):
        node.name = f"/block/{'attention' if i % 15 < 11 else 'mlp'}/{node.op_type}_{i}"
    onnx.save(model, tmp_path / "m.onnx")
    assert Picture(tmp_path / "m.onnx").fold()[0].endswith(" ×6")
    assert Picture(tmp_path / "m.onnx", "--scope", "mlp").titles.count("Relu") == 6


def test_an_embedding_without_a_scope_stays_outside(tmp_path):
    model = onnx.load(decoder(tmp_path, [{}] * 6))
    model.graph.node[0].name = "embed"
    onnx.save(model, tmp_path / "m.onnx")
    assert "all alike" in Picture(tmp_path / "m.onnx").fold()


def test_fused_nodes_join_their_layers(tmp_path):
    """An optimiser gives the nodes that it makes names without a scope."""
    model = onnx.load(decoder(tmp_path, [{}] * 6))
    for i, node in enumerate(model.graph.node[4:-1]):
        node.name = f"Fused_{i}" if i % 15 in (0, 10, 14) else f"/encoder{node.name}"
    onnx.save(model, tmp_path / "m.onnx")
    assert Picture(tmp_path / "m.onnx").fold()[:3] == [
        "encoder ×6",
        "90 nodes",
        "layers: layers.0 … layers.5",
    ]


@pytest.mark.parametrize("content", [{"value_ints": [1]}, {"value_int": 1}, {"value_float": 1.0}])
def test_constants_that_are_no_tensors(tmp_path, content):
    builder = Decoder()
    x = builder.port(builder.inputs, "x", 2, WIDTH)
    for i in range(12):
        builder.scope = f"/layers.{i}"
        own = {key: value * (2 if i == 5 else 1) for key, value in content.items()}
        x = builder.node("Relu", builder.node("MatMul", x, builder.weight(WIDTH, WIDTH)))
        x = builder.node("Pow", x, builder.node("Constant", **own))
    builder.port(builder.outputs, x, 2, WIDTH)
    assert "one differs: layers.5" in Picture(builder.write(tmp_path / "m.onnx")).fold()


@pytest.mark.parametrize("named", [True, False])
def test_an_encoder_and_a_decoder(tmp_path, named):
    builder = Decoder(named)
    values = {side: builder.port(builder.inputs, side, 2, WIDTH) for side in ("encoder", "decoder")}
    for side, n in [("encoder", 5), ("decoder", 4)]:
        for i in range(n):
            builder.scope = f"/{side}.{i}"
            x = values[side]
            for source in [x] if side == "encoder" else [x, values["encoder"]]:
                query = builder.node("MatMul", x, builder.weight(WIDTH, WIDTH))
                key = builder.node("MatMul", source, builder.weight(WIDTH, WIDTH))
                shares = builder.node("Softmax", builder.node("Mul", query, key))
                x = builder.node(
                    "Add", x, builder.node("MatMul", shares, builder.weight(WIDTH, WIDTH))
                )
            values[side] = x
    builder.port(builder.outputs, x, 2, WIDTH)
    folds = Picture(builder.write(tmp_path / "m.onnx")).folds()
    assert [(fold[0][-2:], fold[3]) for fold in folds] == [("×5", "all alike"), ("×4", "all alike")]


@pytest.mark.parametrize("named", [True, False])
def test_quantised_stages_stay_apart(tmp_path, named):
    builder = Decoder(named)
    x, width = builder.port(builder.inputs, "x", 2, WIDTH), WIDTH
    for i, out in enumerate([12] * 5 + [20] * 7):
        builder.scope = f"/layers.{i}"
        x = builder.node("Gemm", x, builder.weight(width, out), builder.weight(out))
        x, width = builder.node("Softmax", builder.node("Sigmoid", x)), out
    builder.port(builder.outputs, x, 2, width)

    class Samples(quantization.CalibrationDataReader):
        left = iter([{"x": np.ones((2, WIDTH), np.float32)}])

        def get_next(self):
            return next(self.left, None)

    quantization.quantize_static(builder.write(tmp_path / "m.onnx"), tmp_path / "q.onnx", Samples())
    assert [fold[0][-2:] for fold in Picture(tmp_path / "q.onnx").folds()] == ["×5", "×7"]


def test_the_first_layer_keeps_its_dequantised_weight(tmp_path):
    builder = Decoder(named=False)
    x = builder.port(builder.inputs, "x", 2, WIDTH)
    for _ in range(8):
        codes = builder.constant(np.ones((WIDTH, WIDTH), np.int8))
        weight = builder.node("DequantizeLinear", codes, builder.constant(np.float32(1)))
        x = builder.node("Add", builder.node("MatMul", x, weight), builder.weight(WIDTH))
        x = builder.node("Relu", x)
    builder.port(builder.outputs, x, 2, WIDTH)
    fold = Picture(builder.write(tmp_path / "m.onnx")).fold()
    assert fold[:2] == ["layer ×8", "32 nodes"] and "all alike" in fold


def test_a_note_stays_on_a_found_fold(tmp_path):
    model = decoder(tmp_path, [{}] * 4, named=False)
    nodes = [{"op": n.op_type, "value": n.output[0]} for n in onnx.load(model).graph.node[4:-1]]
    for first in nodes[0], {"op": "Relu", "value": "removed"}:
        note = {"kind": "note", "text": "Mine", "on": [first | {"scope": "//fold0"}]}
        groups = [{"kind": "group", "text": "All", "on": nodes}] if first is nodes[0] else []
        arrange(model, note, *groups)
        picture = Picture(model)
        assert ["Note", "Mine"] in picture.lines and ("Note", "layer ×4", "") in picture.edges


def test_families_have_one_port_and_one_edge(tmp_path):
    picture = Picture(decoder(tmp_path, [{}] * 9))
    assert [e for e in picture.edges if "*" in e[0] + e[1]] == [
        ("past.*.key", "layers ×9", "9 × f32[past×8]"),
        ("layers ×9", "present.*.key", "9 × f32[(past+seq)×8]"),
    ]
    assert [head for tail, head, _ in picture.edges if tail == "Log"] == ["layers ×9"]


def test_an_open_fold_shows_one_layer_between_the_others(tmp_path):
    picture = Picture(decoder(tmp_path, [{}] * 9), "--layer", 3)
    before, after = "layers.0 … layers.2", "layers.4 … layers.8"
    assert picture.titles.count("Softmax") == 1 and "layers.3" in picture.titles
    assert {edge[:2] for edge in picture.edges if {before, after} & set(edge)} == {
        ("MatMul", before),
        (before, "LayerNormalization"),
        (before, "Add"),
        ("Add", after),
        (after, "MatMul"),
    }
    assert ("past.*.key", "Concat", "f32[past×8]") in picture.edges


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("options", [["--flat"], ["--expand"], ["--select", "op:Softmax"]])
def test_options_that_promise_every_node(tmp_path, named, options):
    picture = Picture(decoder(tmp_path, [{}] * 7, named), *options)
    assert picture.titles.count("Softmax") == 7 and not picture.folds()
    assert not [title for title in picture.titles if "*" in title]


@pytest.mark.parametrize("option", ["--unfold", "--recursive"])
def test_unfolding_gives_each_layer_a_box(tmp_path, option):
    titles = Picture(decoder(tmp_path, [{}] * 20), option).titles
    assert {f"layers.{i}" for i in range(20)} | {f"past.{i}.key" for i in range(20)} <= set(titles)


@pytest.mark.parametrize(
    ("options", "status"), [(["7"], 1), (["-1"], 2), (["x"], 2), (["1", "--flat"], 2)]
)
def test_no_such_layer(tmp_path, options, status):
    model = decoder(tmp_path, [{}] * 7)
    cli("export", model, "-o", tmp_path / "m.png", "--layer", *options, status=status)
    assert not (tmp_path / "m.png").exists()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_overview_fits_a_page(tmp_path, named, seed):
    rng = random.Random(seed)
    layers = [{"extra": rng.choice([0, 0, 0, 0, 15, 40])} for _ in range(60)]
    cli("export", decoder(tmp_path, layers, named), "-o", tmp_path / "m.png")
    with Image.open(tmp_path / "m.png") as picture:
        assert picture.width <= 1600 and picture.height <= 2200


def arrange(model, *pins, version=1):
    content = {"burin-arrangement": version, "pins": pins}
    model.with_suffix(".onnx.burin").write_text(json.dumps(content))


SOFTMAX = {"op": "Softmax", "node": "/layers.1/Softmax_27", "value": "t27"}


def test_notes_and_groups_are_in_the_picture(tmp_path):
    model = decoder(tmp_path, [{}] * 4)
    text = 'a "b" <c> & \\N 日本語'
    arrange(
        model,
        {"kind": "note", "text": text, "on": [SOFTMAX]},
        {"kind": "note", "text": "by name", "on": [{"scope": "/layers.3"}]},
        {"kind": "note", "text": "orphan", "on": [{"op": "Relu", "node": "no%25such"}]},
        {
            "kind": "group",
            "text": "Mask",
            "on": [{"op": "Abs", "value": "t1"}, {"op": "Log", "value": "t2"}],
        },
    )
    closed = Picture(model)
    assert ("Note", "layers ×4", "") in closed.edges
    assert ["Note", "on no%such, which is gone", "orphan"] in closed.lines
    assert ["Note", "on /layers.3", "by name"] in closed.lines
    assert ["Mask", "2 nodes"] in closed.lines
    assert ("Note", "Softmax", "") in Picture(model, "--layer", 1).edges
    assert "Note" not in Picture(model, "--no-arrangement").titles
    assert "Note" not in Picture(model, "--scope", "layers.2").titles

    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=export_text(model), capture_output=True, text=True, check=True
    )
    assert text in [part.text for part in ElementTree.fromstring(drawn.stdout).iter()]


def export_text(model):
    cli("export", model, "-o", model.with_suffix(".dot"))
    return model.with_suffix(".dot").read_text()


def test_a_moved_box_widens_the_picture(tmp_path):
    model = decoder(tmp_path, [{}] * 4)
    arrange(model, {"kind": "move", "across": -3000, "along": 0, "on": [{"value": "y"}]})
    cli("export", model, "-o", tmp_path / "moved.png", "--no-legend")
    cli("export", model, "-o", tmp_path / "plain.png", "--no-legend", "--no-arrangement")
    with Image.open(tmp_path / "moved.png") as moved, Image.open(tmp_path / "plain.png") as plain:
        assert 3000 - plain.width < moved.width - plain.width <= 3000
        assert moved.height == plain.height


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"burin-arrangement": 2, "pins": []}', "later Burin"),
        ("[]", "its version"),
        ('{"burin-arrangement": 1, "pins": [{"kind": "note", "on": []}]}', "pin 1"),
        (
            '{"burin-arrangement": 1, "pins": [{"kind": "move", "along": 1e99, "on": [{}]}]}',
            "along",
        ),
        ("", "cannot be read"),
    ],
)
def test_a_bad_arrangement_is_named(tmp_path, content, cause):
    model = decoder(tmp_path, [{}] * 2)
    model.with_suffix(".onnx.burin").write_text(content)
    message = cli("export", model, "-o", tmp_path / "m.png", status=1).stderr
    assert "m.onnx.burin" in message and cause in message
