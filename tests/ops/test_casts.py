"""Conversion between element types, against NumPy and ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest
from onnx import defs, helper
from ops_testing import assert_same, single_node

NARROW = [
    np.dtype(getattr(ml_dtypes, name, name))
    for name in "float16 bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz"
    " float4_e2m1fn float6_e2m3fn float6_e3m2fn".split()
]
PLAIN = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()


def check(server, x, dtype):
    attributes = {"to": helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), "saturate": 0}
    (actual,) = server.run(*single_node("Cast", defs.onnx_opset_version(), [x], attributes))
    with np.errstate(all="ignore"):
        assert_same(actual, x.astype(dtype), 0, 0)


def every_value(dtype):
    return np.arange(2 ** ml_dtypes.finfo(dtype).bits).astype(f"u{dtype.itemsize}").view(dtype)


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_every_narrow_float_widens(server, dtype):
    check(server, every_value(dtype), np.float32)
    check(server, every_value(dtype), np.float64)


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_rounding_at_and_beside_every_midpoint(server, dtype):
    with np.errstate(all="ignore"):
        exact = every_value(dtype).astype(np.float64)
        exact = np.unique(exact[np.isfinite(exact)])
        steps = np.concatenate([exact, [2 * exact[-1] - exact[-2]]])
        middles = ((steps[1:] + steps[:-1]) / 2).astype(np.float32)
    beside = [np.nextafter(middles, np.float32(end)) for end in (-np.inf, np.inf)]
    check(server, np.concatenate([exact.astype(np.float32), middles, *beside]), dtype)


@pytest.mark.parametrize("source", PLAIN)
def test_plain_types(server, source):
    rng = np.random.default_rng(0)
    # A float outside the range of an integer type has no defined result.
    floats = rng.uniform(0, 127, 999)
    integers = rng.integers(-(2**63), 2**63, 999) >> rng.integers(0, 64, 999)
    for target in [*PLAIN, "float16"]:
        check(server, (floats if "float" in source else integers).astype(source), target)
