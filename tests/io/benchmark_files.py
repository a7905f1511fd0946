"""Time and memory of opening and saving. BURIN_MODELS names a folder that holds bert_base.onnx."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from burin_testing import BUILD, CLI
from odd_models import info, make, node

GIGABYTES = 5


def seconds(action, repeat=7):
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*args):
    return lambda: subprocess.run([CLI, *args], check=True, capture_output=True)


def peak_megabytes(*args):
    """Through a small program, since a child starts with its parent's peak."""
    done = subprocess.run([BUILD / "tests/io/peak-memory", CLI, *args], capture_output=True)
    done.check_returncode()
    return int(done.stdout.split()[-1]) / 1000


def report(label, figure, limit):
    print(f"{label}: {figure:.3g} (at most {limit})")
    return figure <= limit


def real_model(path):
    theirs, ours = seconds(lambda: onnx.load(path)), seconds(command("info", path))
    print(f"{path.name}: onnx.load {theirs * 1000:.0f} ms, info {ours * 1000:.1f} ms")
    yield report("info over onnx.load", ours / theirs, 0.1)
    yield report("info, MB", peak_megabytes("info", path), 50)


def chain(count, elements=0):
    nodes = [
        node("Add", f"v{i} w{i}" if elements else f"v{i} v0", f"v{i + 1}") for i in range(count)
    ]
    shape = [elements or 1]
    model = make(nodes, [info("v0", shape=shape)], [info(f"v{count}", shape=shape)])
    for i in range(count if elements else 0):
        tensor = model.graph.initializer.add(name=f"w{i}", dims=shape, data_type=1, data_location=1)
        for key, value in (("location", "data"), ("offset", 4 * elements * i)):
            tensor.external_data.add(key=key, value=str(value))
    return model.SerializeToString()


def large_model(folder):
    times = []
    for elements in (1, GIGABYTES * 10**9 // 4000):
        (folder / "large.onnx").write_bytes(chain(1000, elements))
        with open(folder / "data", "wb") as data:
            data.truncate(4000 * elements)
        times.append(seconds(command("info", folder / "large.onnx"), 21))
    yield report(f"info with {GIGABYTES} GB of weights over 4 kB", times[1] / times[0], 1.2)
    (folder / "copy").mkdir()
    target = folder / "copy" / "large.onnx"
    peak = peak_megabytes("convert", folder / "large.onnx", "-o", target, "--external-data")
    yield report(f"saving {GIGABYTES} GB, MB", peak, 200)


def many_nodes(folder):
    times = []
    for count in (20_000, 200_000):
        (folder / "chain.onnx").write_bytes(chain(count))
        times.append(seconds(command("convert", folder / "chain.onnx", "-o", os.devnull), 5))
    yield report("200,000 nodes over 20,000", times[1] / times[0], 13)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        results = [*large_model(Path(scratch)), *many_nodes(Path(scratch))]
    if "BURIN_MODELS" in os.environ:
        results += real_model(Path(os.environ["BURIN_MODELS"]) / "bert_base.onnx")
    sys.exit(not all(results))
