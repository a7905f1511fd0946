"""The cost that `info` reports, against counts made from the operators' definitions."""

import onnx
import pytest
from burin_testing import cli_json
from onnx import parser

LOOP = """(float[n, 4, 4] x, int64 count) => (float[] y) <int64 five = {5}, bool yes = {1}> {
  y = Loop (%s, yes) <body = body (int64 i, bool go) => (bool on, float[] z) {
    on = Identity (go)  z = MatMul (x, x) }> }"""

MULTIPLY_ADDS = {
    "grouped-convolution": (
        """(float[n, 6, 9, 9] x, float[4, 3, 3, 3] w) => (float[] y) {
        y = Conv <group = 2, strides = [2, 2]> (x, w) }""",
        2 * 4 * 4 * 4 * 3 * 3 * 3,
    ),
    "transposed-convolution": (
        "(float[n, 3, 5] x, float[3, 7, 2] w) => (float[] y) { y = ConvTranspose (x, w) }",
        2 * 3 * 5 * 7 * 2,
    ),
    "broadcast-product": (
        "(float[n, 1, 3, 5] a, float[4, 5, 7] b) => (float[] y) { y = MatMul (a, b) }",
        2 * 4 * 3 * 5 * 7,
    ),
    "gemm": (
        "(float[5, n] a, float[5, 7] b) => (float[] y) { y = Gemm <transA = 1> (a, b) }",
        2 * 5 * 7,
    ),
    "einsum": (
        """(float[n, 3, 5] a, float[n, 7, 5] b) => (float[] y) {
        y = Einsum <equation = "bik,bjk->bij"> (a, b) }""",
        2 * 3 * 5 * 7,
    ),
    "lstm": (
        """(float[9, n, 5] x, float[1, 12, 5] w, float[1, 12, 3] r) => (float[] y) {
        y = LSTM <hidden_size = 3> (x, w, r) }""",
        9 * 2 * 12 * (5 + 3),
    ),
    "elementwise": ("(float[n] x) => (float[] y) { y = Relu (x) }", 0),
    "counted-loop": (LOOP % "five", 5 * 2 * 4 * 4 * 4),
    "open-loop": (LOOP % "count", None),
    "unknown-operator": ("(float[n] x) => (float[n] y) { y = own.Mystery (x) }", None),
}


def cost(tmp_path, text, *options):
    header = '<ir_version: 10, opset_import: ["": 21, "own": 1]> g '
    onnx.save(parser.parse_model(header + text), tmp_path / "model.onnx")
    return cli_json("info", tmp_path / "model.onnx", *options)


@pytest.mark.parametrize("name", MULTIPLY_ADDS)
def test_multiply_adds(tmp_path, name):
    text, expected = MULTIPLY_ADDS[name]
    assert cost(tmp_path, text, "--dim", "n=2")["multiply_adds"] == expected


def test_shared_weight_counts_once_and_sizes_stay_symbolic(tmp_path):
    found = cost(
        tmp_path,
        """(double[n, 2] x) => (float16[] y) <double[2, 2] w = {1, 2, 3, 4}> {
        a = MatMul (x, w)  b = MatMul (a, w)  y = Cast <to = 10> (b) }""",
    )
    assert (found["parameters"], found["weight_bytes"]) == (4, 32)
    assert (found["multiply_adds"], found["activation_bytes"]) == ("8*n", "36*n")
