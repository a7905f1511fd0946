"""Times `substitute` at three sizes, and beside onnxscript's rewriter.

One node in ten is a HardSwish, which is spelt out, and then found again. Burin's times are the
processor time of the whole command, from file to file. The rival's are given for the same, for that
without Python's start and the imports, and for its rewriter alone."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from real_models import open_session
from rivals import rival_python, time_cli, timed

FUSED, SPELT = "HardSwish(x)", "x * Clip(x + 3, 0, 6) / 6"
SIZES = 10_000, 100_000, 1_000_000
MOST_SECONDS, MOST_GROWTH, LEAST_LEAD = 2, 15, 10
DRIVER = """import sys, time, onnx_ir as ir
from onnxscript.rewriter import pattern

def spell_out(op, x):
    def number(value):
        return op.Constant(value_float=value)
    six = number(6.0)
    return op.Div(op.Mul(x, op.Clip(op.Add(x, number(3.0)), number(0.0), six)), six)

rules = pattern.RewriteRuleSet([pattern.RewriteRule(lambda op, x: op.HardSwish(x), spell_out)])
start = time.process_time()
model = ir.load(sys.argv[1])
loaded = time.process_time()
count = rules.apply_to_model(model)
rewriting = time.process_time() - loaded
ir.save(model, sys.argv[1] + ".out.onnx")
print(count, time.process_time() - start, rewriting)"""


def write_chain(path, count):
    kinds = ["HardSwish", "Sin", "Neg", "Tanh", "Cos", "Abs", "Exp", "Neg", "Softsign", "Erf"]
    nodes = [
        helper.make_node(kinds[i % 10], [f"v{i}"], [f"v{i + 1}"], f"n{i}") for i in range(count)
    ]
    x, y = (helper.make_tensor_value_info(f"v{i}", TensorProto.FLOAT, ["N", 4]) for i in (0, count))
    graph = helper.make_graph(nodes, "chain", [x], [y])
    imports = [helper.make_opsetid("", 18)]
    onnx.save(helper.make_model(graph, opset_imports=imports, ir_version=10), path)


def count_operators(path):
    return Counter(node.op_type for node in onnx.load(path).graph.node)


def time_burin(folder, count):
    """The seconds for spelling out, and for finding again."""
    source, spelt, fused = (folder / f"{name}{count}.onnx" for name in ("in", "spelt", "fused"))
    write_chain(source, count)
    times = (
        time_cli("edit", source, "-o", spelt, "-e", f"substitute '{FUSED}' '{SPELT}'"),
        time_cli("edit", spelt, "-o", fused, "-e", f"substitute '{SPELT}' '{FUSED}'"),
    )
    assert count_operators(spelt)["Clip"] == count // 10
    assert count_operators(fused) == count_operators(source)
    if count == SIZES[0]:
        feed = {"v0": np.linspace(-5, 5, 8, dtype=np.float32).reshape(2, 4)}
        np.testing.assert_allclose(
            *(open_session(p).run(None, feed) for p in (spelt, source)), 1e-5
        )
    print(
        f"{count // 10} in {count} nodes: {times[0]:.2f} s, and back {times[1]:.2f} s", flush=True
    )
    return np.array(times)


def time_rival(source, count):
    done, whole = timed(rival_python("onnxscript"), "-c", DRIVER, source)
    done.check_returncode()
    replaced, seconds, rewriting = done.stdout.split()
    assert int(replaced) == count // 10
    return whole, float(seconds), float(rewriting)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small, middle, large = (time_burin(Path(scratch), count) for count in SIZES)
        theirs = time_rival(Path(scratch, f"in{SIZES[1]}.onnx"), SIZES[1])
    growth, lead = max(*middle / small, *large / middle), theirs[0] / middle[0]
    print(f"Ten times the size takes at most {growth:.1f} times as long.")
    for what, seconds in zip(["command", "work", "rewriter"], theirs, strict=True):
        print(f"onnxscript's {what}: {seconds:.1f} s, {seconds / middle[0]:.1f} times Burin's.")
    is_met = max(middle) < MOST_SECONDS and growth <= MOST_GROWTH and lead >= LEAST_LEAD
    sys.exit(0 if is_met else "A target is missed.")
