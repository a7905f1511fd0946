"""What the tests of edits, passes, text and problems share."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import backend_suite
import numpy as np
import onnx
import onnxruntime as ort
import pytest
from burin_testing import BUILD

ort.set_default_logger_severity(4)


class Refused(Exception):
    pass


class Editor:
    """Applies scripts to models, through one process of edit-server."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.changed = False
        self.process = subprocess.Popen(
            [BUILD / "tests" / "edit" / "edit-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def ask(self, model, out, script):
        if not isinstance(model, Path):
            is_text = isinstance(model, str)
            data = (
                model.encode() if is_text else getattr(model, "SerializeToString", lambda: model)()
            )
            model = self.folder / ("in.onnxtxt" if is_text else "in.onnx")
            model.write_bytes(data)
        print(
            json.dumps([str(model), out and str(out), script]), file=self.process.stdin, flush=True
        )
        line = self.process.stdout.readline()
        assert line, f"the server died on: {script}"
        answer = json.loads(line)
        if answer["refusal"]:
            raise Refused(answer["refusal"])
        self.changed = answer["changed"]
        return answer

    def edit(self, model, script=""):
        """`model` is a ModelProto, its bytes, a path or text."""
        self.ask(model, self.folder / "out.onnx", script)
        return onnx.load(self.folder / "out.onnx")

    def valid(self, model, script=""):
        edited = self.edit(model, script)
        onnx.checker.check_model(edited, full_check=True)
        return edited

    def text(self, model):
        self.ask(model, self.folder / "out.onnxtxt", "")
        return (self.folder / "out.onnxtxt").read_bytes().decode()

    def errors(self, model, script=""):
        return self.ask(model, None, script)["errors"]


@pytest.fixture(scope="module")
def editor():
    with tempfile.TemporaryDirectory(
        dir="/dev/shm" if Path("/dev/shm").is_dir() else None
    ) as folder:
        running = Editor(folder)
        yield running
        running.process.communicate()
        assert running.process.returncode == 0, "the server did not end cleanly"


def run(model, feed):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    # It would take two sizes that are both named None for equal, and fail on reusing a buffer.
    options.enable_mem_reuse = False
    source = str(model) if isinstance(model, Path) else model.SerializeToString()
    return ort.InferenceSession(source, options).run(None, feed)


def random_feed(model, seed=0, **sizes):
    """Named sizes that are not given are 3."""
    rng = np.random.default_rng(seed)
    feed = {}
    for info in backend_suite.fed_inputs(model):
        tensor = info.type.tensor_type
        shape = [dim.dim_value or sizes.get(dim.dim_param, 3) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        values = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, 2, shape)
        feed[info.name] = np.array(values, dtype)
    return feed


def assert_close(actual, expected, rtol=1e-5, atol=1e-6):
    if isinstance(expected, (list, tuple)):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair, rtol, atol)
    elif not isinstance(expected, np.ndarray):
        assert actual == expected
    else:
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, rtol, atol)
        else:
            np.testing.assert_array_equal(actual, expected)


def assert_equivalent(edited, original, **sizes):
    feed = random_feed(original, **sizes)
    assert_close(run(edited, feed), run(original, feed), 1e-4, 1e-5)


def operators(model):
    return [node.op_type for node in model.graph.node]


def is_valid(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (
        onnx.checker.ValidationError,
        onnx.shape_inference.InferenceError,
        RuntimeError,
        ValueError,
    ):
        return False
    return True


RANDOM = {"Bernoulli", "RandomUniformLike", "RandomNormalLike", "RandomUniform", "RandomNormal"}


@cache
def runnable_cases():
    """(case, model, feed, outputs) for the valid, repeatable cases that ONNX Runtime runs."""
    found = []
    for case in backend_suite.cases():
        model = case.model()
        if RANDOM & set(operators(model)) or "training" in case.name or not is_valid(model):
            continue
        infos = backend_suite.fed_inputs(model)
        values = backend_suite.read_values(case.data_sets[0], "input", infos)
        feed = {info.name: value for info, value in zip(infos, values, strict=True)}
        try:
            found.append((case, model, feed, run(model, feed)))
        except Exception:  # Its errors have no common class.
            continue
    return found


def assert_same_results(case, model, actual, before):
    """As ONNX Runtime gave before the edit or, where that strays, as the suite says."""
    try:
        assert_close(actual, before, case.rtol, case.atol)
    except AssertionError:
        expected = backend_suite.read_values(case.data_sets[0], "output", model.graph.output)
        assert_close(actual, expected, case.rtol, case.atol)


def with_constant_inputs(model, feed, first=0):
    """A copy in which the inputs from `first` on are initializers, and what is left to feed."""
    copy, left = onnx.ModelProto(), dict(feed)
    copy.CopyFrom(model)
    copy.ir_version = max(copy.ir_version, 4)
    for info in list(copy.graph.input)[first:]:
        if isinstance(left.get(info.name), np.ndarray) and info.type.HasField("tensor_type"):
            copy.graph.initializer.append(
                onnx.numpy_helper.from_array(left.pop(info.name), info.name)
            )
            copy.graph.input.remove(info)
    # The checker reads some constants as int64 only, although the standard allows int32.
    return (copy, left) if is_valid(copy) else (model, feed)
