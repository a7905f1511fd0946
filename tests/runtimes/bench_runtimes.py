"""The targets of other runtimes: bench_runtimes.py [MODEL...]

For each model, the time that `profile` reports beside a bare Python loop, and the share of kernel
time that is placed, measured and imported. Then the trials that `reduce` takes."""

import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module

import numpy as np
import onnx
import onnxruntime
from burin_testing import SOURCE, cli_json
from real_models import Sizes, find_models, make_inputs
from runtime_testing import chain, save

sys.path.append(str(SOURCE / "tests" / "edit"))
first_feed = import_module("check-shipped").first_feed

# A shared machine is slow for seconds at a time, so neighbouring rounds are compared.
SAMPLES, SAMPLE_SECONDS, SECONDS_FOR_A_MODEL, LEAST_ROUNDS = 3, 0.02, 8, 7
# In a process of its own, since a session in a used heap has another speed.
BARE_LOOP = """
import sys, timeit, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.log_severity_level, options.intra_op_num_threads = 3, 1
session, feed = onnxruntime.InferenceSession(sys.argv[1], options), dict(numpy.load("in.npz"))
samples, number = map(int, sys.argv[2:])
timer = timeit.Timer(lambda: session.run(None, feed))
timer.timeit(3)
print(min(timer.repeat(samples, number)) / number * 1000)
"""


def open_profiled_session(path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    options.enable_profiling = True
    return onnxruntime.InferenceSession(path, options)


def time_loop(session, feed, number):
    start = time.perf_counter()
    for _ in range(number):
        session.run(None, feed)
    return (time.perf_counter() - start) / number * 1000


def judge(path):
    model = onnx.load(path, load_external_data=False)
    is_image = any("height" in str(info.type) for info in model.graph.input)
    feed = make_inputs(model, Sizes(1, 56)) if is_image else first_feed(model, 1)
    np.savez("in.npz", **feed)

    session = open_profiled_session(path)
    time_loop(session, feed, 3)
    imported = cli_json("profile", path, "--import", session.end_profiling())

    number = max(1, int(SAMPLE_SECONDS * 1000 / time_loop(session, feed, 1)))
    options = ["--runtime", "onnxruntime:threads=1", "--repeat", SAMPLES, "--number", number]
    ours, bare = [], []
    end = time.monotonic() + SECONDS_FOR_A_MODEL
    while len(ours) < LEAST_ROUNDS or time.monotonic() < end:
        measured = cli_json("profile", path, "--inputs", "in.npz", *map(str, options))
        ours.append(measured["run"]["min_ms"])
        command = [sys.executable, "-c", BARE_LOOP, path, str(SAMPLES), str(number)]
        bare.append(float(subprocess.check_output(command)))
    ratio = np.median(np.divide(ours, bare))
    shares = [f"{r['placed']:.1%} ({r['guessed']:.1%})" for r in (measured, imported)]
    name = path.parent.name if path.stem == "model" else path.stem
    print(f"| {name} | {min(bare):.3g} | {ratio:.2f} | {' | '.join(shares)} |", flush=True)
    sure = measured["placed"] - measured["guessed"]
    return abs(ratio - 1) <= 0.1 and min(sure, imported["placed"]) >= 0.95


def count_trials():
    trials = []
    for place in range(0, 1000, 37):
        save(chain(1000, {place: "[odd] {b} = Atan({a})"}), v0=np.ones((2, 2), np.float32))
        options = ["--inputs", "in.npz", "-o", "small.onnx", "--test", "! grep -q Atan"]
        report = cli_json("reduce", "m.onnx", *options)
        assert report["nodes"] == 1
        trials.append(report["trials"])
    print(f"Trials for one node among 1,000: {min(trials)} to {max(trials)} (at most 40)")
    return max(trials) <= 40


if __name__ == "__main__":
    paths = [path.resolve() for path in find_models(sys.argv[1:])]
    os.environ["BURIN_PYTHON"] = sys.executable
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print("| Model | Bare loop, ms | Reported over that | Placed (by a guess) | Imported |")
        results = [*map(judge, paths), count_trials()]
    sys.exit(0 if all(results) else 1)
