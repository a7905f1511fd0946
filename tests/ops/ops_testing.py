"""Running models through tests/ops/case-server, and comparing values."""

import os
import select
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from backend_suite import fed_inputs, read_values, write_values
from burin_testing import BUILD
from onnx import helper

# Results are written durably, which is slow on a disk.
MEMORY_FOLDER = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


PATIENCE = int(os.environ.get("BURIN_PATIENCE", "600"))


class Refused(Exception):
    """Burin gave an error."""


class Server:
    def __init__(self, environment=None):
        self.environment = dict(os.environ) | (environment or {})
        self.scratch = tempfile.TemporaryDirectory(dir=MEMORY_FOLDER)
        self.folder = Path(self.scratch.name)
        self.process = None

    def run_files(self, path, inputs, infos):
        if self.process is None:
            self.process = subprocess.Popen(
                [BUILD / "tests" / "ops" / "case-server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env={"UBSAN_OPTIONS": "halt_on_error=1"} | self.environment,
            )
        print(path, inputs, self.folder, sep="\t", file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
            self.process.kill()
        answer = self.process.stdout.readline().strip()
        if not answer:
            status, self.process = self.process.wait(), None
            raise AssertionError(f"the server died with status {status}")
        assert not answer.startswith("shape rule"), answer
        if answer != "ok":
            raise Refused(answer)
        return read_values(self.folder, "output", infos)

    def run(self, model, inputs, read=True):
        onnx.save(model, self.folder / "model.onnx")
        write_values(self.folder, "input", inputs, fed_inputs(model))
        infos = model.graph.output if read else []
        return self.run_files(self.folder / "model.onnx", self.folder, infos)

    def close(self):
        self.scratch.cleanup()
        if self.process:
            self.process.communicate()
            assert self.process.returncode == 0, "the server did not end cleanly"


def run_onnxruntime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [info.name for info in fed_inputs(model)]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def assert_same(actual, expected, rtol, atol):
    if isinstance(expected, dict):
        assert [key.decode() if isinstance(key, bytes) else key for key in actual] == list(expected)
        actual, expected = np.array(list(actual.values())), np.array(list(expected.values()))
        expected = expected.astype(actual.dtype)
    if expected is None:
        assert actual is None
    elif isinstance(expected, list):
        assert isinstance(actual, list) and len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, rtol, atol)
    else:
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if "float" in expected.dtype.name:
            with np.errstate(invalid="ignore"):
                np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol, atol)
        else:
            np.testing.assert_array_equal(actual, expected)


def describe(name, value):
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape
    )


def single_node(op, opset, inputs, attributes, n_outputs=1, domain=""):
    """A model of one node, and its inputs without those that are left out."""
    names = [f"x{i}" if value is not None else "" for i, value in enumerate(inputs)]
    while names and not names[-1]:
        names.pop()
    given = [np.asarray(value) for value in inputs if value is not None]
    outputs = [f"y{i}" for i in range(n_outputs)]
    graph = helper.make_graph(
        [helper.make_node(op, names, outputs, "subject", domain=domain, **attributes)],
        "single",
        [describe(*pair) for pair in zip(filter(None, names), given, strict=True)],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    imports = [helper.make_opsetid(name, n) for name, n in {"": 17, domain: opset}.items()]
    if op == "ZipMap":
        key = (
            onnx.TensorProto.STRING
            if "classlabels_strings" in attributes
            else onnx.TensorProto.INT64
        )
        score = helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, [])
        maps = helper.make_sequence_type_proto(helper.make_map_type_proto(key, score))
        graph.output[0].type.CopyFrom(maps)
    return helper.make_model(graph, opset_imports=imports, ir_version=10), given
