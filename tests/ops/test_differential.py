"""Random nodes against ONNX Runtime. BURIN_DRAWS sets how many each operator gets."""

import os
import zlib

import numpy as np
import onnxruntime
import pytest
from draws import DRAWS, SCHEMAS, Draw
from onnxruntime.capi import onnxruntime_pybind11_state as state
from ops_testing import Refused, assert_same, run_onnxruntime

N_DRAWS = int(os.environ.get("BURIN_DRAWS", "30"))
OLDEST_OPSET = 7
ORACLE_ERRORS = (
    state.Fail,
    state.NotImplemented,
    state.InvalidGraph,
    state.InvalidArgument,
    state.RuntimeException,
)
onnxruntime.set_default_logger_severity(4)

# What these do to integers does not depend on the type, so floats can stand in for the oracle.
TYPE_BLIND = set(
    "Abs ArgMax ArgMin CenterCropPad Clip Col2Im Compress Concat DepthToSpace Equal"
    " Expand EyeLike Gather"
    " Greater GreaterOrEqual Less LessOrEqual Max MaxPool Min NonZero Pad ReduceMax ReduceMin Relu"
    " Resize Sign SpaceToDepth Split Tile TopK Trilu Unique Upsample Where".split()
)


def versions(op):
    """Each version that ONNX Runtime can have, with an opset that selects it."""
    listed = sorted(SCHEMAS[op])
    if SCHEMAS[op][listed[0]].domain:
        return [(version, version) for version in listed]
    first = max((v for v in listed if v <= OLDEST_OPSET), default=listed[0])
    return [(version, max(version, OLDEST_OPSET)) for version in listed if version >= first]


def ask_oracle(draw, inputs, opset):
    """The results, for element types that it lacks through float32, or None."""
    widened = [
        x.astype(np.float32)
        if x is not None and x.dtype == draw.dtype and x.dtype.kind != "O"
        else x
        for x in inputs
    ]
    attempts = [inputs] if draw.dtype != np.float16 else []
    if draw.dtype.kind == "f" or (draw.op in TYPE_BLIND and draw.dtype != np.int64):
        attempts.append(widened)
    for attempt in attempts:
        try:
            return run_onnxruntime(*draw.model(attempt, opset)), attempt is widened
        except ORACLE_ERRORS:
            continue
    return None, False


def compare(draw, actual, expected, widened):
    if isinstance(expected, list):
        assert_same(actual, expected, 1e-6, 0)
        return
    if widened and expected.dtype == np.float32 and actual.dtype == draw.dtype:
        with np.errstate(over="ignore"):
            expected = expected.astype(draw.dtype)
    if draw.op.startswith("QLinear"):
        # A product that falls on a half may round either way.
        assert_same(actual.astype(float), expected.astype(float), 0, 1)
        assert np.count_nonzero(actual != expected) <= actual.size // 1000 + 1
        return
    finite = np.abs(expected[np.isfinite(expected)]) if expected.dtype.kind == "f" else 0
    tolerance = 2e-3 if expected.dtype == np.float16 else 2e-5
    assert_same(actual, expected, tolerance, tolerance * np.max(finite, initial=1))


@pytest.mark.parametrize("op", sorted(DRAWS))
def test_agrees_with_onnxruntime(server, op):
    failures, n_compared = [], 0
    for seed in range(N_DRAWS):
        version, opset = versions(op)[seed % len(versions(op))]
        draw = Draw(op, np.random.default_rng([zlib.crc32(op.encode()), seed]), version)
        inputs = [x if x is None else np.asarray(x) for x in DRAWS[op](draw)]
        expected, widened = ask_oracle(draw, inputs, opset)
        try:
            # Burin must take every drawn node, also those that the oracle cannot judge.
            actual = server.run(*draw.model(inputs, opset))
            for pair in zip(actual, expected or [], strict=expected is not None):
                compare(draw, *pair, widened)
            n_compared += expected is not None
        except (AssertionError, Refused) as error:
            shapes = [x if x is None else f"{x.dtype}{list(x.shape)}" for x in inputs]
            failures.append(
                f"seed {seed}, version {version}, {shapes}, {str(draw.attributes)[-300:]}: "
                + " ".join(str(error).split())[:300]
            )
    assert not failures, f"{len(failures)} failed\n" + "\n".join(failures[:3])
    assert n_compared >= N_DRAWS // 5
