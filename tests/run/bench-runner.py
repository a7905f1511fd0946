"""Time Burin and ONNX Runtime's CPU provider in turn, on the same models, inputs and threads.

Usage: build-aux/oracle-python tests/run/bench-runner.py [--threads N] [--rounds N] [MODEL...]

Each runtime has its own process. A time is the least of all rounds. ONNX Runtime's load time and
memory leave out Python and its imports; Burin's memory is that of its whole process.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from burin_testing import BUILD
from real_models import Sizes, find_models, make_inputs, open_session

MODELS = ["resnet50", "mobilenet_v2", "swin_t", "vit_dynamo", "bert_base", "llama32_tiny"]
# Idle threads of either runtime spin for a while, which must not slow the other.
SETTLING_SECONDS = 0.15


def read_status(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def serve_onnxruntime(path, inputs_path, threads, optimized):
    inputs = dict(np.load(inputs_path))
    print(read_status("self", "VmRSS"), flush=True)
    start = time.perf_counter()
    session = open_session(path, optimized == "on", int(threads))
    while True:
        session.run(None, inputs)
        print(time.perf_counter() - start, flush=True)
        if not sys.stdin.readline():
            return
        start = time.perf_counter()


class Side:
    """A process of "burin", "openblas" (Burin without its own products), "off" or "on"."""

    def __init__(self, name, *arguments):
        optimizer = name if name in ("off", "on") else None
        environment = dict(os.environ) | ({"BURIN_GEMM": name} if name == "openblas" else {})
        program = [BUILD / "tests" / "run" / "timed-runner", *arguments]
        if optimizer:
            program = [sys.executable, __file__, "--serve", *arguments, optimizer]
        self.process = subprocess.Popen(
            program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self.baseline = self.read() if optimizer else 0
        self.first = self.read()

    def read(self):
        return float(self.process.stdout.readline())

    def run(self, command="run"):
        print(command, file=self.process.stdin, flush=True)
        return self.read()

    def close(self):
        peak = read_status(self.process.pid, "VmHWM") - self.baseline
        self.process.communicate()
        return peak


def measure(path, folder, threads, rounds):
    inputs = folder / "inputs.npz"
    np.savez(inputs, **make_inputs(onnx.load(path, load_external_data=False), Sizes(1, 128)))
    sides, firsts = {}, {}
    for name in ["burin", "off", "on"] * 3 + ["openblas"]:
        if name in sides:
            sides[name].close()
        time.sleep(SETTLING_SECONDS)
        sides[name] = Side(name, path, inputs, str(threads))
        firsts[name] = min(firsts.get(name, np.inf), sides[name].first)
    times = {key: [] for key in [*sides, "observed"]}
    for _ in range(rounds):
        for name, side in sides.items():
            time.sleep(SETTLING_SECONDS)
            for _ in range(3):
                times[name].append(side.run())
                times["observed"] += [side.run("observed")] if name == "burin" else []
    best = {key: 1000 * min(values) for key, values in times.items()}
    # Only neighbouring runs are alike enough to show a difference this small.
    overhead = np.median(np.divide(times["observed"], times["burin"])) - 1
    peaks = {name: side.close() for name, side in sides.items()}
    first, peak = min(firsts["off"], firsts["on"]), min(peaks["off"], peaks["on"])
    ratios = best["burin"] / best["off"], best["burin"] / best["on"], firsts["burin"] / first
    print(
        f"| `{path.stem}` | {best['burin']:.1f} | {best['off']:.1f} ({ratios[0]:.2f})"
        f" | {best['on']:.1f} ({ratios[1]:.2f})"
        f" | {1000 * firsts['burin']:.0f} / {1000 * first:.0f} ({ratios[2]:.2f})"
        f" | {peaks['burin']:.0f} / {peak:.0f} | {overhead:+.1%}"
        f" | {best['openblas']:.1f} |",
        flush=True,
    )
    return *ratios, peaks["burin"] / peak


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    paths = find_models(options.models, MODELS)
    print(
        "| Model | Burin, ms | Optimiser off | Optimiser on | First result, ms | Peak MB | Timers"
        " | OpenBLAS alone, ms |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(path, Path(scratch), options.threads, options.rounds) for path in paths]
    off, on, first, _ = (statistics.geometric_mean(column) for column in zip(*rows, strict=True))
    print(f"| Geometric mean | | {off:.2f} | {on:.2f} | {first:.2f} | | | |")
    met = off <= 1 and first <= 0.5 and all(row[0] <= 1.3 and row[3] <= 1 for row in rows)
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve_onnxruntime(*sys.argv[2:])
    else:
        main()
