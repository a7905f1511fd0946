"""Nodes that cannot run give an error that names them and the values, and never a crash."""

import os
import re
import zlib

import backend_suite
import numpy as np
import onnx
import pytest
from draws import DRAWS, SCHEMAS, Draw
from onnx import parser
from ops_testing import Refused, single_node

N_MUTATIONS = int(os.environ.get("BURIN_MUTATIONS", "25"))
EXTREMES = [0, 0, -1, -1, 1, 2, 3, 7, -9, 2**41, -(2**41), 2**62, 2**63 - 1, -(2**63)]
ODD_FLOATS = [0.0, -1.0, 1e-30, 1e30, np.nan, np.inf, -np.inf]
ONES = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "message"),
    [
        ("Add", [ONES, ONES.T], {}, r"3.* 2|2.* 3"),
        ("Add", [ONES, ONES.astype(int)], {}, r"is int64, but .* is float32"),
        (
            "MatMul",
            [ONES, ONES],
            {},
            r"inner sizes differ: 3 and 2.*float32\[2,3\], float32\[2,3\]",
        ),
        ("Sqrt", [np.ones(2, int)], {}, r"int64\[2\], but version 13 of Sqrt takes"),
        ("Gather", [ONES, [0, 5]], {}, r"index 5 is out of range for size 2"),
        ("Div", [[4, 5], [1, 0]], {}, r"division by zero: element 1"),
        ("Mod", [[4], [0]], {}, r"division by zero"),
        ("Reshape", [ONES, [4, 2]], {}, r"differ: 6 and 8"),
        ("Softmax", [ONES], {"axis": 2}, r"axis 2 is out of range for rank 2"),
        ("Softmax", [ONES], {"axes": 1}, r"has no attribute “axes”"),
        ("ConstantOfShape", [[2**20, 2**19]], {}, r"not enough memory .*\[1048576,524288\]"),
        ("Expand", [ONES, [2**50, 2, 3]], {}, r"past the limit"),
        ("Einsum", [ONES], {"equation": "ijk"}, r"“ijk” does not fit rank 2"),
        ("Nonesuch", [ONES], {}, r"unknown operator Nonesuch in version 17 of domain ai.onnx"),
    ],
)
def test_message(server, op, inputs, attributes, message):
    with pytest.raises(Refused, match=rf"^node “subject” \({op}\): .*({message})"):
        server.run(*single_node(op, 17, inputs, attributes))


def test_recursive_function(server):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 17, "own": 1]>
        g (float[2,3] x) => (float[2,3] y) { y = own.F(x) }
        <domain: "own", opset_import: ["own": 1]> F (a) => (b) { b = own.G(a) }
        <domain: "own", opset_import: ["own": 1]> G (a) => (b) { b = own.F(a) }""")
    with pytest.raises(Refused, match="function F is recursive"):
        server.run(model, [ONES])


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def spoil_list(rng, values, choices):
    action = rng.integers(4) if len(values) else 0
    if action == 0:
        values.append(pick(rng, choices))
    elif action == 1:
        del values[rng.integers(len(values)) :]
    else:
        values[rng.integers(len(values))] = pick(rng, choices)


def spoil_attribute(rng, node):
    index = rng.integers(len(node.attribute))
    attribute = node.attribute[index]
    if rng.integers(6) == 0:
        del node.attribute[index]
    elif attribute.type == attribute.INT:
        attribute.i = pick(rng, EXTREMES)
    elif attribute.type == attribute.FLOAT:
        attribute.f = pick(rng, ODD_FLOATS)
    elif attribute.type == attribute.STRING:
        cut = rng.integers(len(attribute.s) + 1)
        attribute.s = attribute.s[:cut] + pick(rng, [b"", b"\xff", b"...", b",", b"\\", b"("])
    elif attribute.type == attribute.INTS:
        spoil_list(rng, attribute.ints, EXTREMES)
    elif attribute.type == attribute.FLOATS:
        spoil_list(rng, attribute.floats, ODD_FLOATS)
    elif attribute.type == attribute.STRINGS:
        spoil_list(rng, attribute.strings, [b"", b"\xff"])


def spoil_tensors(rng, inputs):
    index = rng.integers(len(inputs))
    x, action = inputs[index], rng.integers(5)
    if action < 2 and x.size and x.dtype.kind in "if":
        x = inputs[index] = x.copy()
        with np.errstate(all="ignore"):
            odd = np.array(pick(rng, EXTREMES if x.dtype.kind == "i" else ODD_FLOATS))
            x.flat[rng.integers(x.size)] = odd.astype(x.dtype)
    elif action == 2 and x.ndim:
        # Emptying one size in all inputs often keeps them consistent, and reaches the kernel.
        size = pick(rng, x.shape)
        inputs[:] = [v[tuple(slice(0 if n == size else n) for n in v.shape)] for v in inputs]
    elif x.size:
        shape = list(x.shape)
        spoil_list(rng, shape, [0, 1, 2, 5])
        inputs[index] = np.resize(x, shape)


def spoil(server, rng, original, given):
    model, inputs = onnx.ModelProto.FromString(original.SerializeToString()), list(given)
    node = model.graph.node[0]
    for _ in range(rng.integers(1, 3)):
        action = rng.integers(12)
        if action == 0 and node.input:
            node.input[rng.integers(len(node.input))] = ""
        elif action == 1:
            model.opset_import[-1].version = rng.integers(1, 30)
        elif action < 6 and node.attribute:
            spoil_attribute(rng, node)
        elif inputs:
            inputs = [np.asarray(x) for x in inputs]
            spoil_tensors(rng, inputs)
    try:
        server.run(model, inputs, read=False)
    except Refused as error:
        assert re.match(r"node “.*” \(\w+\): .", str(error))
    except AssertionError as error:
        shapes = [f"{x.dtype}{list(x.shape)} {x.ravel()[:4]}" for x in inputs]
        return (
            f"{error}: {model.opset_import[-1].version} {onnx.printer.to_text(node)[:400]} {shapes}"
        )
    return None


def test_spoiled_draws(server):
    failures = []
    for op in sorted(DRAWS):
        rng = np.random.default_rng(zlib.crc32(op.encode()))
        for _ in range(N_MUTATIONS):
            draw = Draw(op, rng, pick(rng, sorted(SCHEMAS[op])))
            failures.append(spoil(server, rng, *draw.model(DRAWS[op](draw))))
    assert not any(failures), "\n".join(filter(None, failures))


def test_spoiled_suite_cases(server):
    failures, rng = [], np.random.default_rng(4)
    for case in backend_suite.cases():
        model = case.model()
        infos = backend_suite.fed_inputs(model)
        plain = all(info.type.HasField("tensor_type") for info in infos)
        # A Loop with a spoiled count runs for as long as it is told to.
        if plain and len(model.graph.node) == 1 and model.graph.node[0].op_type != "Loop":
            inputs = backend_suite.read_values(case.data_sets[0], "input", infos)
            failures += [spoil(server, rng, model, inputs) for _ in range(N_MUTATIONS // 10)]
    assert not any(failures), "\n".join(filter(None, failures))
