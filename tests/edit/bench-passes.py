"""Sets `simplify` beside onnxslim and onnxsim, and times the builder: bench-passes.py [MODEL...]

Each rewrites a file into another, and the times are those of the processor, without the start of
Python. The two rivals are installed on first use, into an environment of their own."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from burin_testing import BUILD, CLI
from real_models import find_models

RIVALS = {"onnxslim": "onnxslim.slim(source)", "onnxsim": "onnxsim.simplify(source)[0]"}
DRIVER = """import sys, time, onnx, onnxruntime, {name}
source, start = sys.argv[1], time.process_time()
onnx.save({call}, sys.argv[2])
print(time.process_time() - start)"""


def rival_python():
    home = Path(os.environ.get("BURIN_RIVALS_VENV", BUILD / "rivals"))
    if not (home / "bin" / "onnxslim").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "-q", *RIVALS, "onnxruntime"], check=True)
    return home / "bin" / "python"


def count_nodes(graph):
    inner = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return len(graph.node) + sum(map(count_nodes, inner))


def nodes_in(path):
    return count_nodes(onnx.load(path, load_external_data=False).graph)


def time_cli(*args):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([CLI, *args], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def run_rival(name, source, out):
    """(nodes, seconds), or None if it fails."""
    script = DRIVER.format(name=name, call=RIVALS[name])
    done = subprocess.run([rival_python(), "-c", script, source, out], capture_output=True)
    return None if done.returncode else (nodes_in(out), float(done.stdout.split()[-1]))


def compare_simplifiers(models, out):
    print("| Model | Nodes | Burin | onnxslim | onnxsim | Nodes over best | Time over fastest |")
    print("|---|---|---|---|---|---|---|")
    missed = []
    for source in models:
        seconds = min(time_cli("rewrite", source, "-o", out, "-p", "simplify") for _ in range(3))
        results = [(nodes_in(out), seconds), *(run_rival(name, source, out) for name in RIVALS)]
        best = [min(figures) for figures in zip(*filter(None, results[1:]), strict=True)]
        nodes, time = (ours / theirs for ours, theirs in zip(results[0], best, strict=True))
        cells = " | ".join(f"{r[0]} in {r[1]:.2f} s" if r else "fails" for r in results)
        print(
            f"| `{source.stem}` | {nodes_in(source)} | {cells} | {nodes:.2f} | {time:.3f} |",
            flush=True,
        )
        if nodes > 1.05 or time > 0.1:
            missed.append(source.stem)
    return missed


def time_builder(folder):
    times = []
    for count in 10_000, 100_000:
        lines = (f"v{i + 1} = Relu(v{i} * {i % 100}.5)\n" for i in range(count))
        source = folder / "chain.onnxtxt"
        source.write_text(f"g (float[N,4] v0) => (v{count}) {{\n{''.join(lines)}}}")
        times.append(min(time_cli("build", source, "-o", folder / "chain.onnx") for _ in range(3)))
        print(f"{count} statements: {times[-1]:.2f} s")
    print(f"Ten times the statements take {times[1] / times[0]:.1f} times as long.")
    return ["the builder"] if times[1] > 15 * times[0] else []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        missed = time_builder(Path(scratch))
        missed += compare_simplifiers(find_models(sys.argv[1:]), Path(scratch, "out.onnx"))
    sys.exit(f"Targets missed: {', '.join(missed)}" if missed else 0)
