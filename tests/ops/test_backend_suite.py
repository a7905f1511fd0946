"""ONNX's own conformance suite, at its tolerances."""

import re

import backend_suite
import numpy as np
import onnx
import pytest
from ops_testing import Refused, assert_same

CASES = backend_suite.cases()

# Cases that are expected to fail, and why. docs/operators.md repeats this list.
EXCEPTIONS = {}


def excuse(name):
    return next((why for pattern, why in EXCEPTIONS.items() if re.fullmatch(pattern, name)), None)


def check(server, case):
    infos = case.model().graph.output
    for data in case.data_sets:
        actual = server.run_files(case.path, data, infos)
        for got, wanted in zip(
            actual, backend_suite.read_values(data, "output", infos), strict=True
        ):
            # The suite's own runner allows bfloat16 two units in the last place.
            coarse = getattr(wanted, "dtype", None) == "bfloat16"
            assert_same(got, wanted, max(case.rtol, 2**-6 if coarse else 0), case.atol)


def test_cases(server):
    failures = []
    for case in CASES:
        try:
            check(server, case)
        except (AssertionError, Refused) as error:
            if not excuse(case.name):
                failures.append(f"{case.name}: {' '.join(str(error).split())[:300]}")
    assert not failures, "\n".join(failures)


def test_at_most_one_case_in_a_hundred_is_excused():
    assert len(CASES) > 2000
    assert sum(excuse(case.name) is not None for case in CASES) <= len(CASES) // 100


@pytest.mark.parametrize("path", backend_suite.light_models(), ids=lambda path: path.stem)
def test_light_model(server, path):
    model = onnx.load(path)
    (info,) = backend_suite.fed_inputs(model)
    shape = [dim.dim_value for dim in info.type.tensor_type.shape.dim]
    ramp = (np.arange(np.prod(shape)).reshape(shape) / np.prod(shape)).astype(np.float32)
    expected = backend_suite.decode(
        path.with_name(f"{path.stem}_output_0.pb"), model.graph.output[0]
    )
    assert_same(
        server.run(model, [ramp])[0], expected, 2e-3 if "densenet" in path.stem else 1e-3, 1e-7
    )
