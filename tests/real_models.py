"""Finding real models, and making inputs for them."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from backend_suite import fed_inputs

SKIPPED = 77


def find_models(arguments, default_names=None):
    """The files and folders among the arguments, or else in the folder BURIN_MODELS."""
    if not arguments and "BURIN_MODELS" not in os.environ:
        print("Give models as arguments, or their folder in BURIN_MODELS.")
        sys.exit(SKIPPED)
    if not arguments and default_names:
        return [Path(os.environ["BURIN_MODELS"], f"{name}.onnx") for name in default_names]
    places = [Path(place) for place in arguments or [os.environ["BURIN_MODELS"]]]
    return [path for place in places for path in sorted(place.glob("*.onnx")) or [place]]


class Sizes(dict):
    """A value for any named size, chosen by what the name suggests."""

    def __init__(self, batch, length):
        super().__init__(min=min, max=max, __builtins__={})
        self.batch, self.length = batch, length

    def __missing__(self, name):
        if "batch" in name or name in ("N", "B"):
            return self.batch
        return {"height": 4 * self.length, "width": 5 * self.length, "past": 5}.get(
            name, self.length
        )

    def of(self, dim):
        return eval(dim, {}, self) if isinstance(dim, str) else dim  # noqa: S307


def known_words(model):
    lists = [a.strings for n in model.graph.node for a in n.attribute if a.name == "cats_strings"]
    return [word.decode() for word in lists[0]] if lists else ["north", "south"]


def make_inputs(model, sizes):
    rng, inputs = np.random.default_rng(0), {}
    for info in fed_inputs(model):
        declared = info.type.tensor_type
        shape = [sizes.of(dim.dim_param or dim.dim_value or "batch") for dim in declared.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
        if dtype.kind == "O":
            value = rng.choice(known_words(model), shape)
        elif info.name == "scales":
            # A Piper voice: no noise, and the normal pace.
            value = np.array([0, 1, 0])
        elif "lengths" in info.name:
            value = np.full(shape, sizes.length)
        elif "mask" in info.name:
            value = np.ones(shape)
            value[1:, -2:] = 0
        elif dtype.kind == "i":
            value = rng.integers(0, 2 if "type" in info.name else 100, shape)
        else:
            value = rng.random(shape)
        inputs[info.name] = value.astype(dtype)
    return inputs


def open_session(model, optimized=False, threads=1):
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = (
        levels.ORT_ENABLE_ALL if optimized else levels.ORT_DISABLE_ALL
    )
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def error_between(actual, expected):
    if isinstance(expected, (list, tuple)):
        return max([error_between(*pair) for pair in zip(actual, expected, strict=True)] or [0])
    if isinstance(expected, dict):
        return error_between(
            np.array([actual[key] for key in expected]), np.array([*expected.values()])
        )
    if expected is None:
        return 0 if actual is None else np.inf
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return np.inf
    if expected.dtype.kind != "f" or not expected.size:
        return 0 if np.array_equal(actual, expected) else np.inf
    finite = np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return np.inf
    actual, expected = actual[finite].astype(float), expected[finite].astype(float)
    error = np.abs(actual - expected).max(initial=0) / np.abs(expected).max(initial=1e-30)
    return np.inf if np.isnan(error) else error
