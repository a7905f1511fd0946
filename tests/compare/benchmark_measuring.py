"""What per-node timers cost, and how long comparing structures takes. It needs BURIN_MODELS."""

import os
import sys
import tempfile
import time
from pathlib import Path

import onnx
from burin_testing import cli_json

SKIPPED = 77


def timers(models):
    report = cli_json("profile", models / "resnet50.onnx", "--repeat", "200")
    print(f"per-node timers on resnet50: {report['timer_overhead']:+.2%} (at most 3%)")
    return report["timer_overhead"] < 0.03


def disguise(model):
    """Renames every node and inner value, and changes one operator in the middle."""
    inner = {name for node in model.graph.node for name in node.output}
    inner -= {output.name for output in model.graph.output}
    names = {name: f"v{index}" for index, name in enumerate(sorted(inner))}
    for node in model.graph.node:
        node.name = ""
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    del model.graph.value_info[:]
    sums = [node for node in model.graph.node if node.op_type == "Add"]
    sums[len(sums) // 2].op_type = "Sub"
    return model


def structure(path, folder):
    model = disguise(onnx.load(path))
    onnx.save(model, folder / "other.onnx")
    times = []
    for _ in range(5):
        start = time.perf_counter()
        found = cli_json("compare", path, folder / "other.onnx", "--structure-only")["structure"]
        times.append(time.perf_counter() - start)
    changes = sum(len(found[kind]) for kind in ("removed", "added", "changed"))
    print(f"{path.stem}, {len(model.graph.node)} nodes, changes found: {changes}, ", end="")
    print(f"{min(times):.2f} s with reading both (at most 1)")
    return min(times) < 1 and changes == 1


if __name__ == "__main__":
    if "BURIN_MODELS" not in os.environ:
        sys.exit(SKIPPED)
    models = Path(os.environ["BURIN_MODELS"])
    with tempfile.TemporaryDirectory() as scratch:
        paths = [models / f"{name}.onnx" for name in ("llama32_tiny", "swin_t")]
        results = [structure(path, Path(scratch)) for path in paths]
    sys.exit(not all([timers(models), *results]))
