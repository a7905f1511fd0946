"""Symbolic shapes against real runs. The server compares each claim with what was computed."""

import backend_suite
import numpy as np
import onnx
import pytest
from burin_testing import cli_json
from onnx import parser
from ops_testing import Refused
from suite_exceptions import EXCEPTIONS

HEADER = '<ir_version: 10, opset_import: ["": 18, "own": 1]> g (float[b, 4, h, w] x) => (float[] y)'

# The ways in which exporters compute sizes, and the shape that each must come to.
IDIOMS = {
    "flatten": (
        """<int64[1] first = {0}, int64[1] rest = {-1}> {
        s = Shape (x)  n = Gather (s, first)  t = Concat <axis = 0> (n, rest)
        y = Reshape (x, t) }""",
        ["b", "4*h*w"],
    ),
    "strides": (
        """{ a = MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]> (x)
        y = AveragePool <kernel_shape = [1, 1], strides = [2, 1]> (a) }""",
        ["b", 4, "(h+3)//4", "(w+1)//2"],
    ),
    "expand": (
        """<int64[1] minus = {-1}> {
        s = Shape <start = 1> (x)  t = Concat <axis = 0> (minus, s)  k = Shape (t)
        ones = ConstantOfShape <value = int64[1] {1}> (k)  open = Mul (ones, minus)
        same = Equal (t, open)  u = Where (same, ones, t)  y = Expand (x, u) }""",
        ["b", 4, "h", "w"],
    ),
    "windows": (
        """<int64[1] seven = {7}, int64[7] zeros = {0, 0, 0, 0, 0, 0, 0}> {
        s = Shape <start = 3> (x)  r = Mod (s, seven)  gap = Sub (seven, r)  m = Mod (gap, seven)
        pads = Concat <axis = 0> (zeros, m)  p = Pad (x, pads)  q = Shape <start = 3> (p)
        n = Div (q, seven)  lead = Shape <end = 3> (x)  t = Concat <axis = 0> (lead, n, seven)
        y = Reshape (p, t) }""",
        ["b", 4, "h", "(w+6)//7", 7],
    ),
    "range": (
        """<int64 two = {2}, int64 zero = {0}> {
        s = Shape (x)  n = Gather (s, two)  i = Range (zero, n, two)
        y = Gather <axis = 2> (x, i) }""",
        ["b", 4, "(h+1)//2", "w"],
    ),
    "float-scale": (
        """<float[2] scale = {2.0, 1.5}> {
        s = Shape <start = 2> (x)  f = Cast <to = 1> (s)  m = Mul (f, scale)  r = Floor (m)
        n = Cast <to = 7> (r)  lead = Shape <end = 2> (x)  t = Concat <axis = 0> (lead, n)
        y = Resize (x, , , t) }""",
        ["b", 4, "2*h", "(3*w)//2"],
    ),
    "float-ceiling": (
        """<float[2] step = {2.0, 3.0}> {
        s = Shape <start = 2> (x)  f = Cast <to = 1> (s)  q = Div (f, step)  r = Ceil (q)
        n = Cast <to = 7> (r)  y = ConstantOfShape (n) }""",
        ["(h+1)//2", "(w+2)//3"],
    ),
    "float-range": (
        """<int64 two = {2}, float zero = {0.0}, float step = {0.5}> {
        s = Shape (x)  n = Gather (s, two)  f = Cast <to = 1> (n)  y = Range (zero, f, step) }""",
        ["2*h"],
    ),
    "float-rounding-error": (
        """<float[1] step = {41.0}> {
        s = Shape <start = 3> (x)  f = Cast <to = 1> (s)  q = Div (f, step)  m = Mul (q, step)
        n = Cast <to = 7> (m)  y = ConstantOfShape (n) }""",
        [None],
    ),
    "loop": (
        """<int64 two = {2}, bool yes = {1}> {
        s = Shape (x)  n = Gather (s, two)
        y = Loop (n, yes) <body = body (int64 i, bool go) => (bool on, float[] row) {
          on = Identity (go)  row = Gather <axis = 2> (x, i) }> }""",
        ["h", "b", 4, "w"],
    ),
    "function": (
        """{ y = own.Twice <along = 3> (x) }
        <domain: "own", opset_import: ["": 18]>
        Twice <along> (a) => (c) { c = Concat <axis: int = @along> (a, a) }""",
        ["b", 4, "h", "2*w"],
    ),
    "data-dependent": ("{ y = NonZero (x) }", [4, None]),
}


@pytest.mark.parametrize("name", IDIOMS)
def test_idiom(server, tmp_path, name):
    text, shape = IDIOMS[name]
    model = parser.parse_model(HEADER + text)
    onnx.save(model, tmp_path / "model.onnx")
    claims = cli_json("shapes", tmp_path / "model.onnx")["values"]
    assert claims["y"]["shape"] == shape
    for height in range(1, 16):
        server.run(model, [np.ones((1 + height % 3, 4, height, 17 - height), np.float32)])


def test_stored_types_are_hints(tmp_path):
    """They carry inference past an unknown operator, and lose against what a rule proves."""
    model = parser.parse_model(
        HEADER
        + """<float[b, 6] told, float[3, 3] y> {
        told = own.Mystery (x)  y = Concat <axis = 0> (told, told) }"""
    )
    onnx.save(model, tmp_path / "model.onnx")
    assert cli_json("shapes", tmp_path / "model.onnx")["values"]["y"]["shape"] == ["2*b", 6]
    tried = cli_json("shapes", tmp_path / "model.onnx", "--dim", "b=8")
    assert tried["values"]["y"]["shape"] == [16, 6]


def test_function_whose_callers_differ(tmp_path):
    """Inside it, only what depends on the differing attribute is unknown."""
    model = parser.parse_model(
        HEADER
        + """{ a = own.F <slope = 0.1, along = 0> (x)  y = own.F <slope = 0.2, along = 1> (x) }
        <domain: "own", opset_import: ["": 18]>
        F <slope, along> (v) => (joined) {
          leaky = LeakyRelu <alpha: float = @slope> (v)
          number = Constant <value_int: int = @along> ()
          joined = Concat <axis: int = @along> (leaky, leaky) }"""
    )
    onnx.save(model, tmp_path / "model.onnx")
    claims = cli_json("shapes", tmp_path / "model.onnx")["values"]
    assert claims["leaky"]["shape"] == ["b", 4, "h", "w"]
    assert claims["joined"] == {"type": "float32", "shape": None}


def test_suite_with_named_sizes(server):
    """Equal sizes share a name, so that rules also meet the same name twice."""
    n_run = 0
    for case in backend_suite.cases():
        model = case.model()
        for info in backend_suite.fed_inputs(model):
            declared = info.type.tensor_type
            # The length of a list of sizes is a rank.
            if declared.elem_type != onnx.TensorProto.INT64 or len(declared.shape.dim) > 1:
                for dim in declared.shape.dim:
                    if dim.dim_value > 0:
                        dim.dim_param = f"n{dim.dim_value}"
        onnx.save(model, server.folder / "named.onnx")
        try:
            server.run_files(server.folder / "named.onnx", case.data_sets[0], [])
            n_run += 1
        except Refused:
            pass
    assert n_run >= len(backend_suite.cases()) - len(EXCEPTIONS)
