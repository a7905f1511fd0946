"""Time and peak memory of moving 4.8 GB of weights out and in, past every 32-bit offset.

With --single, they are one weight. It needs 15 GB of room in the temporary folder.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import safetensors
from burin_testing import BUILD, CLI
from onnx import TensorProto, helper

COUNT = 1 if "--single" in sys.argv else 48
ELEMENTS = 1_200_000_000 // COUNT
LAST = f"w{COUNT - 1}"


def write_model(folder, name, mark):
    """All weights are zeros, but for their last element."""
    graph = helper.make_graph([], "g", [], [])
    with (folder / f"{name}.bin").open("wb") as data:
        for i in range(COUNT):
            weight = graph.initializer.add(name=f"w{i}", data_type=1, dims=[ELEMENTS])
            weight.data_location = TensorProto.EXTERNAL
            weight.external_data.add(key="location", value=f"{name}.bin")
            weight.external_data.add(key="offset", value=str(4 * ELEMENTS * i))
            data.seek(4 * (ELEMENTS * (i + 1) - 1))
            data.write(np.float32(mark + i).tobytes())
    (folder / f"{name}.onnx").write_bytes(helper.make_model(graph).SerializeToString())


def measure(label, *arguments):
    start = time.perf_counter()
    said = subprocess.check_output([BUILD / "tests/io/peak-memory", CLI, *arguments])
    print(f"{label}: {time.perf_counter() - start:.1f} s, {int(said.split()[-1]) / 1000:.0f} MB")


def read_exported_mark(path):
    if path.suffix == ".npz":
        return np.load(path)[LAST][-1]
    with safetensors.safe_open(path, "np") as file:
        return file.get_slice(LAST)[ELEMENTS - 1 : ELEMENTS][0]


def take_imported_mark(path):
    weight = onnx.load(path, load_external_data=False).graph.initializer[-1]
    place = {entry.key: entry.value for entry in weight.external_data}
    data = path.parent / place["location"]
    mark = np.fromfile(data, np.float32, 1, offset=int(place["offset"]) + 4 * (ELEMENTS - 1))[0]
    data.unlink()
    return mark


def main(folder):
    write_model(folder, "a", 100)
    write_model(folder, "b", 200)
    for extension in "safetensors", "npz":
        path, out = folder / f"w.{extension}", folder / "out.onnx"
        measure(f"export to .{extension}", "weights", folder / "a.onnx", "-o", path)
        assert read_exported_mark(path) == 100 + COUNT - 1
        script = f"import-weights '{path}'"
        measure(f"import from .{extension}", "edit", folder / "b.onnx", "-o", out, "-e", script)
        assert take_imported_mark(out) == 100 + COUNT - 1
        path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
