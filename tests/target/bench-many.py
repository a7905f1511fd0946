"""Times `each` and `pass lower` on chains in which every tenth node is a HardSigmoid."""

import tempfile
import time
from pathlib import Path

import onnx
from burin_testing import cli
from onnx import helper

SIZES = [25_000, 50_000, 100_000]
SCRIPTS = [
    "sort",  # Loading, checking and saving, which all the others include.
    "each op:HardSigmoid set-attr {} alpha 0.3",
    "each op:HardSigmoid bypass {}",
    "each op:HardSigmoid add-node Relu --on {}",
    "each op:HardSigmoid add-output {}",
    "each op:HardSigmoid rename-node {} old_{}",
    "pass lower:target=one-step.txt",
    "pass lower:target=many-steps.txt",
    "pass lower:target=no-route.txt",
]
LISTS = {
    "one-step": "Tanh Mul Add Clip",
    "many-steps": "Tanh Mul Add Relu",
    "no-route": "Tanh Mul Add",
}


def chain(size):
    nodes = [
        helper.make_node("Tanh" if i % 10 else "HardSigmoid", [f"v{i}"], [f"v{i + 1}"], f"n{i}")
        for i in range(size)
    ]
    ports = [[helper.make_tensor_value_info(f"v{i}", 1, ["N", 8])] for i in (0, size)]
    graph = helper.make_graph(nodes, "chain", *ports)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


with tempfile.TemporaryDirectory() as folder:
    for name, operators in LISTS.items():
        Path(folder, f"{name}.txt").write_text(operators.replace(" ", "\n"))
    for size in SIZES:
        onnx.save(chain(size), Path(folder, f"{size}.onnx"))
    print("| Command |", " | ".join(f"{size:,} nodes" for size in SIZES), "|")
    for script in SCRIPTS:
        times = []
        for size in SIZES:
            start = time.perf_counter()
            cli("edit", f"{size}.onnx", "-o", "out.onnx", "-e", script, cwd=folder)
            times.append(f"{time.perf_counter() - start:.2f} s")
        print(f"| `{script}` |", " | ".join(times), "|", flush=True)
