"""Sets `simplify` beside onnxslim and onnxsim, and times the builder: bench-passes.py [MODEL...]

Each rewrites a file into another. The times are processor times of the whole command, and the last
column leaves out each program's start, which for Python is mostly imports. The rivals are installed
on first use, into an environment of their own."""

import sys
import tempfile
from pathlib import Path

import onnx
from real_models import find_models
from rivals import rival_python, time_cli, timed

RIVALS = {"onnxslim": "onnxslim.slim(source)", "onnxsim": "onnxsim.simplify(source)[0]"}
DRIVER = """import sys, time, onnx, onnxruntime, {name}
source, start = sys.argv[1], time.process_time()
onnx.save({call}, sys.argv[2])
print(time.process_time() - start)"""


def count_nodes(graph):
    inner = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return len(graph.node) + sum(map(count_nodes, inner))


def nodes_in(path):
    return count_nodes(onnx.load(path, load_external_data=False).graph)


def run_rival(name, source, out):
    """(nodes, seconds, seconds without the start), or None if it fails."""
    script = DRIVER.format(name=name, call=RIVALS[name])
    done, seconds = timed(rival_python(*RIVALS), "-c", script, source, out)
    return None if done.returncode else (nodes_in(out), seconds, float(done.stdout.split()[-1]))


def compare_simplifiers(models, out):
    print("| Model | Nodes | Burin | onnxslim | onnxsim | Nodes | Time | Without start |")
    print("|---" * 8 + "|")
    missed, start = [], time_cli("--version")
    for source in models:
        seconds = time_cli("rewrite", source, "-o", out, "-p", "simplify")
        ours = (nodes_in(out), seconds, max(seconds - start, 0))
        theirs = [run_rival(name, source, out) for name in RIVALS]
        best = [min(figures) for figures in zip(*filter(None, theirs), strict=True)]
        ratios = [figure / rival for figure, rival in zip(ours, best, strict=True)]
        cells = [f"{r[0]} in {r[1]:.2f} s" if r else "fails" for r in [ours, *theirs]]
        row = [f"`{source.stem}`", str(nodes_in(source)), *cells, *(f"{r:.2f}" for r in ratios)]
        print(f"| {' | '.join(row)} |", flush=True)
        if ratios[0] > 1.05 or ratios[1] > 0.1:
            missed.append(source.stem)
    return missed


def time_builder(folder):
    times = []
    for count in 10_000, 100_000:
        lines = (f"v{i + 1} = Relu(v{i} * {i % 100}.5)\n" for i in range(count))
        source = folder / "chain.onnxtxt"
        source.write_text(f"g (float[N,4] v0) => (v{count}) {{\n{''.join(lines)}}}")
        times.append(time_cli("build", source, "-o", folder / "chain.onnx"))
        print(f"{count} statements: {times[-1]:.2f} s")
    print(f"Ten times the statements take {times[1] / times[0]:.1f} times as long.")
    return ["the builder"] if times[1] > 15 * times[0] else []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        missed = time_builder(Path(scratch))
        missed += compare_simplifiers(find_models(sys.argv[1:]), Path(scratch, "out.onnx"))
    sys.exit(f"Targets missed: {', '.join(missed)}" if missed else 0)
