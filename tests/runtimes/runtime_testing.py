"""Models in the text form, and ONNX Runtime called directly, for the tests of other runtimes."""

import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from burin_testing import BUILD, cli

LIBRARY = BUILD / "tests" / "runtimes" / "libtroubled-library.so"
BOTH = ["onnxruntime", "reference"]

DOUBLING = "g (float[3] x) => (float[3] y) { [twice] a = Add(x, x)\n [neg] y = Neg(a) }"
ENDLESS = """g (float[3] x) => (float[3] y) <bool yes = {1}> {
  y = Loop("", yes, x) <body = b (int64 i, bool c, float[3] v) => (bool d, float[3] w) {
    d = Identity(c)
    w = Neg(v) }> }"""


def save(text, path="m.onnx", opsets='"": 18', **inputs):
    """Also writes the inputs, if there are any, to in.npz."""
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{opsets}]> {text}")
    onnx.save(model, path)
    np.savez("in.npz", **(inputs or {"x": np.float32([1, -2, 3])}))
    return model


def run(runtime, *options, status=0):
    return cli("run", "m.onnx", "--inputs", "in.npz", "--runtime", runtime, *options, status=status)


def values(runtime, *options):
    run(runtime, *options, "-o", "out.npz")
    return dict(np.load("out.npz"))


def run_directly(path, inputs, optimizes=True):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    if not optimizes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(path), options).run(None, dict(inputs))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def find_processes(word):
    """The ids of the helpers that have this word in their environment."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            is_helper = b"burin_helper.py" in (folder / "cmdline").read_bytes()
            if is_helper and str(word).encode() in (folder / "environ").read_bytes():
                found.append(int(folder.name))
        except OSError:
            continue
    return found


def chain(length, special):
    """Sines, with the lines of `special` at their places. Each line reads {a} and makes {b}."""
    lines = [
        special.get(i, "[n{i}] {b} = Sin({a})").format(i=i, a=f"v{i}", b=f"v{i + 1}")
        for i in range(length)
    ]
    return f"g (float[2,2] v0) => (float[2,2] v{length}) {{\n" + "\n".join(lines) + "\n}"


# ONNX Runtime makes (1 / n) * m into m / n, unless it is asked for 1 / n. In integers, wrongly.
BAD_FUSION = """
  one = Constant<value = int64 {{1}}>()
  hundred = Constant<value = float {{100}}>()
  scaled = Mul({a}, hundred)
  n = Cast<to = 7>(scaled)
  m = Add(n, n)
  [invert] inverse = Div(one, n)
  [product] product = Mul(inverse, m)
  {b} = Cast<to = 1>(product)"""
