"""Peak memory at 10 and at 1,000 samples, which should be about the same."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from burin_testing import BUILD, CLI
from PIL import Image
from sample_models import save

COUNTS = (10, 1000)
MOST_GROWTH = 1.1
# One input and one output are 0.6 MB each, so keeping either would show at once.
MODEL = """g (float[1,3,224,224] x) => (float[1,3,224,224] y)
           { h = Conv<pads = [1, 1, 1, 1]>(x, w) y = Relu(h) }"""


def peak_megabytes(*args):
    """Of the command, or of its runtime's process if that is larger and has ended by then."""
    done = subprocess.run(
        [BUILD / "tests/io/peak-memory", CLI, *args], capture_output=True, check=True
    )
    return int(done.stdout.split()[-1]) / 1000


def measure(folder):
    random = np.random.default_rng(0)
    model = save(folder / "m.onnx", MODEL, w=random.random((3, 3, 3, 3), np.float32))
    for count in COUNTS:
        (folder / str(count)).mkdir()
        for number in range(count):
            pixels = random.integers(0, 256, (32, 32, 3), np.uint8)
            Image.fromarray(pixels).save(folder / str(count) / f"{number}.png")
    for label, command in {
        "run": ("run", model, "--json"),
        "compare, two models": ("compare", model, model, "--no-time"),
        "compare, two runtimes": ("compare", model, "--other-runtime", "onnxruntime"),
    }.items():
        few, many = (peak_megabytes(*command, "--samples", folder / str(n)) for n in COUNTS)
        print(f"{label}: {few:.1f} MB and {many:.1f} MB, {many / few:.2f} (at most {MOST_GROWTH})")
        yield many / few <= MOST_GROWTH


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        results = list(measure(Path(name)))
    sys.exit(not all(results))
