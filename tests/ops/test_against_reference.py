"""What ONNX Runtime cannot judge: the oldest and newest versions, maps, and functions."""

import backend_suite
import numpy as np
import onnx
import pytest
from draws import DRAWS, SCHEMAS, Draw
from onnx import helper, parser
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops.op_dequantize_packed import GGUF_BLOCK_SIZES, GGUF_FORMATS
from ops_testing import assert_same, run_onnxruntime, single_node

RNG = np.random.default_rng(0)
X = RNG.normal(size=(2, 3, 4, 5)).astype(np.float32)


def check(server, model, inputs, tolerance=1e-5):
    feeds = {info.name: x for info, x in zip(model.graph.input, inputs, strict=True)}
    with np.errstate(all="ignore"):
        expected = ReferenceEvaluator(model).run(None, feeds)
    for pair in zip(server.run(model, inputs), expected, strict=True):
        assert_same(*pair, tolerance, tolerance)


@pytest.mark.parametrize("name", GGUF_FORMATS)
def test_packed_format(server, name):
    n_elements, n_bytes = GGUF_BLOCK_SIZES[GGUF_FORMATS[name]]
    blocks = np.random.default_rng(n_bytes).integers(0, 256, 40 * n_bytes, np.uint8)
    attributes = {"format": name, "shape": [20, 2 * n_elements]}
    check(server, *single_node("DequantizePacked", 29, [blocks], attributes), 1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_pack_and_unpack(server, seed):
    d = Draw("Pack", np.random.default_rng(seed), 29)
    shape, bits, radix = d.shape(1), d.int(1, 8), d.int(2, 200)
    code = d.pick({"bits": bits}, {"radix": radix, "group_size": d.int(1, 8)})
    code["axis"] = d.axis(len(shape))
    codes = d.values(shape, "uint8", 0, code.get("radix", 2**bits) - 1)
    packing = single_node("Pack", 29, [codes], code | {"output_type": d.pick(2, 12)})
    check(server, *packing)
    words = server.run(*packing)[0]
    unpacking = single_node("Unpack", 29, [words, shape[code["axis"]]], code)
    assert_same(server.run(*unpacking)[0], codes, 0, 0)


@pytest.mark.parametrize("op", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize("seed", range(6))
def test_batch_first_layout_is_a_transposition(server, op, seed):
    d = Draw(op, np.random.default_rng(seed), 14)
    inputs = DRAWS[op](d)
    y, *states = server.run(*d.model(inputs))
    d.need(layout=1)
    flipped = [
        x.swapaxes(0, 1) if i in (0, 5, 6) and x is not None else x for i, x in enumerate(inputs)
    ]
    expected = [y.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)]
    assert_same(server.run(*d.model(flipped)), expected, 2e-3, 1e-5)


@pytest.mark.parametrize(
    ("op", "opset", "inputs", "attributes", "expected"),
    [
        ("Add", 6, [X, X[0, :, :, 0]], {"broadcast": 1, "axis": 1}, X + X[0, :, :, :1]),
        ("Mul", 1, [X, X[0, 0]], {"broadcast": 1}, X * X[0, 0]),
        ("Greater", 1, [X, X[:, 0, 0, 0]], {"broadcast": 1, "axis": 0}, X[:, :1, :1, :1] < X),
        ("PRelu", 6, [X, X[0, :, 0, 0]], {}, np.where(X < 0, X * X[:1, :, :1, :1], X)),
        ("Reshape", 1, [X], {"shape": [0, -1]}, X.reshape(2, -1)),
        ("Cast", 1, [X], {"to": "INT32"}, X.astype(np.int32)),
        ("Concat", 1, [X, X], {}, np.concatenate([X, X], 1)),
        ("Pad", 1, [X[0, 0]], {"paddings": [1, 0, 0, 2]}, np.pad(X[0, 0], [(1, 0), (0, 2)])),
        ("Tile", 1, [X, np.float32(2), np.float32(1)], {}, np.tile(X, (1, 2, 1, 1))),
        ("Clip", 1, [X], {"min": 0.0}, X.clip(0)),
        (
            "Upsample",
            1,
            [X],
            {"height_scale": 2.0, "width_scale": 3.0},
            X.repeat(2, 2).repeat(3, 3),
        ),
    ],
)
def test_oldest_version(server, op, opset, inputs, attributes, expected):
    assert_same(server.run(*single_node(op, opset, inputs, attributes))[0], expected, 1e-6, 0)


@pytest.mark.parametrize(
    ("op", "value", "attributes"),
    [
        ("DictVectorizer", {"b": 2.0, "z": 1.0, "a": 3.0}, {"string_vocabulary": ["a", "c", "b"]}),
        ("DictVectorizer", {7: 2.0, 1: 3.0}, {"int64_vocabulary": [1, 2, 7]}),
        ("CastMap", {7: 2.5, 1: 3.0}, {}),
        ("CastMap", {3: 2.5, 1: 3.0}, {"map_form": "SPARSE", "max_map": 5, "cast_to": "TO_INT64"}),
    ],
)
def test_map_input(server, op, value, attributes):
    model, _ = single_node(op, 1, [X], attributes, domain="ai.onnx.ml")
    key = onnx.TensorProto.STRING if "a" in value else onnx.TensorProto.INT64
    score = helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, [])
    model.graph.input[0].type.CopyFrom(helper.make_map_type_proto(key, score))
    (actual,) = server.run(model, [{key: np.float32(x) for key, x in value.items()}])
    assert_same(actual, run_onnxruntime(model, [value])[0], 0, 0)


def test_functions_with_references_defaults_and_overloads(server):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 17, "own": 1]>
        g (float[2,3,4,5] x) => (float[] a, float[] b, float[] c) {
          a = own.Outer <slope = 0.5> (x)
          b = own.Outer (x)
          c = own.Outer:negated (x)
        }
        <domain: "own", opset_import: ["own": 1]>
        Outer <slope: float = 0.25> (v) => (w) { w = own.Inner <alpha: float = @slope> (v) }
        <domain: "own", overload: "negated", opset_import: ["": 17]>
        Outer (v) => (w) { w = Neg(v) }
        <domain: "own", opset_import: ["": 17]>
        Inner <alpha> (v) => (w) {
          yes = Constant <value = bool {1}> ()
          w = If (yes) <
            then_branch = t () => (float[] r) { r = LeakyRelu <alpha: float = @alpha> (v) },
            else_branch = e () => (float[] s) { s = Identity (v) }>
        }""")
    expected = [np.where(X < 0, X / 2, X), np.where(X < 0, X / 4, X), -X]
    assert_same(server.run(model, [X]), expected, 0, 0)


def test_every_operator_is_drawn_or_in_the_suite():
    tested = {node.op_type for case in backend_suite.cases() for node in case.model().graph.node}
    random = {"Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform"}
    assert set(SCHEMAS) - tested - set(DRAWS) <= random | {"CastMap", "DictVectorizer", "Optional"}


def test_optional(server):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 18]>
        g (float[2,3,4,5] x) => (float[] y, bool full, bool empty) {
          some = Optional (x)
          none = Optional <type: type_proto = float[2]> ()
          y = OptionalGetElement (some)
          full = OptionalHasElement (some)
          empty = OptionalHasElement (none)
        }""")
    assert_same(server.run(model, [X]), [X, np.array(True), np.array(False)], 0, 0)


def test_random_distributions(server):
    def run(op, inputs, **attributes):
        return server.run(*single_node(op, 17, inputs, attributes | {"seed": 1.0}))[0]

    normal = run("RandomNormal", [], shape=[20000], mean=1.0, scale=2.0)
    assert abs(normal.mean() - 1) < 0.05 and abs(normal.std() - 2) < 0.05
    assert_same(run("RandomNormalLike", [normal], mean=1.0, scale=2.0), normal, 0, 0)
    even = run("RandomUniform", [], shape=[20000], low=2.0, high=4.0)
    assert even.min() >= 2 and even.max() <= 4 and abs(even.std() - 3**-0.5) < 0.01
    assert abs(run("Bernoulli", [np.full(20000, 0.3)]).mean() - 0.3) < 0.01
    classes = run("Multinomial", [np.log([[0.2, 0.5, 0.3]])], sample_size=20000)
    assert_same(np.bincount(classes[0]) / 20000, np.array([0.2, 0.5, 0.3]), 0, 0.015)
