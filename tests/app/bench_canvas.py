"""Times the window from launch to the first painted graph, then while panning and editing, and
lists each turn of the main loop that takes over 100 ms during a tour of all its actions.

usage: bench_canvas.py PROGRAM [NAME...]; run it under build-aux/with-display. It measures two
generated graphs of 100,000 nodes, and the models in the folder that BURIN_MODELS names. If
BURIN_EARLIER names this program in the build of another version, the two take turns at opening.
"""

import glob
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from onnx import TensorProto, helper

LAUNCHES = 3
PAIRED_LAUNCHES = 11
COLUMNS = ["open_s", "memory_mb", "frame_ms", "whole_ms", "sharp_ms", "edit_ms", "expand_ms"]
COLUMNS += ["width_px", "height_px", "turn_ms", "vs_earlier"]


def generate(path, scoped):
    """A thousand residual layers of a hundred nodes, no two neighbours alike."""
    nodes, last = [], "x"
    for layer in range(1000):
        for block in range(10):
            skip, start = last, len(nodes)
            for step in range(10):
                scope = f"/stage.{layer // 40}/layer.{layer}/block.{block}/" if scoped else ""
                mix = (layer * 7 + block * 3 + step * step) % 11
                op = "Add" if step == 9 else ["Relu", "Tanh", "Mul", "Sigmoid", "Sub"][mix % 5]
                other = skip if op != "Mul" or step < 2 else f"v{start + mix % step}"
                inputs = [last, other] if op in ("Add", "Mul", "Sub") else [last]
                last = f"v{len(nodes)}"
                nodes.append(helper.make_node(op, inputs, [last], f"{scope}{op}_{len(nodes)}"))
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ["N", 64]) for n in ("x", last))
    onnx.save(helper.make_model(helper.make_graph(nodes, "generated", [x], [y])), path)
    return path


def launch(program, *arguments):
    start = time.monotonic()
    output = subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    figures = {name: float(value) for name, value in map(str.split, output.stdout.splitlines())}
    return figures | {"open_s": figures["painted_at"] - start}


def tour(program, model):
    """The longest turn, and a line for each stall. Actions may write, so they get a copy."""
    with tempfile.TemporaryDirectory() as folder:
        for path in model.parent.glob(glob.escape(model.name) + "*"):
            shutil.copy(path, folder)
        command = [program, Path(folder, model.name), "--tour"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    *stalls, (_, longest) = (line.split(maxsplit=5) for line in output.stdout.splitlines())
    return float(longest), [
        f"{wall:>10} ms, {used:>4} running, {queued:>4} waiting for a core: {activity}"
        for _, _, wall, used, queued, activity in stalls
    ]


def compare_opening(program, earlier, *arguments):
    def open_with(which):
        return launch(which, *arguments, "--quit")["open_s"]

    return statistics.median(
        open_with(program) / open_with(earlier) for _ in range(PAIRED_LAUNCHES)
    )


def find_misses(name, flat, figures):
    targets = {"frame_ms": 8, "width_px": 1600, "height_px": 2200, "vs_earlier": 1.2}
    targets |= {"turn_ms": 100}
    if name.startswith("generated"):
        targets |= {"open_s": 5, "memory_mb": 1000}
    else:
        targets |= {"open_s": 1.5} if flat else {"open_s": 0.7, "memory_mb": 200}
        targets |= {"edit_ms": 100, "expand_ms": 100}
    return [f"{key} > {limit}" for key, limit in targets.items() if figures.get(key, 0) > limit]


def main():
    program, *names = sys.argv[1:]
    folder = os.environ.get("BURIN_MODELS")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("STATE", "DATA", "CONFIG"):
            os.environ[f"XDG_{kind}_HOME"] = scratch
        models = sorted(Path(folder).glob("*.onnx")) if folder else []
        models += [Path(scratch, f"generated_{kind}.onnx") for kind in ("scoped", "plain")]
        print(f"{'':24}" + "".join(f"{column:>11}" for column in COLUMNS))
        for model in (m for m in models if not names or m.stem in names):
            if not model.exists():
                generate(model, "scoped" in model.stem)
            for options in ([], ["--flat"]):
                runs = [launch(program, model, *options)]
                runs += [launch(program, model, *options, "--quit") for _ in range(LAUNCHES - 1)]
                figures = runs[0] | {"open_s": statistics.median(run["open_s"] for run in runs)}
                stalls = []
                if not options:
                    figures["turn_ms"], stalls = tour(program, model)
                if earlier := os.environ.get("BURIN_EARLIER"):
                    figures["vs_earlier"] = compare_opening(program, earlier, model, *options)
                misses = find_misses(model.stem, bool(options), figures)
                missed |= bool(misses)
                cells = "".join(
                    f"{figures[c]:11.2f}" if c in figures else " " * 11 for c in COLUMNS
                )
                print(f"{' '.join([model.stem, *options]):24}{cells}", *misses, flush=True)
                for stall in stalls:
                    print(stall, flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
