"""ONNX's own conformance suite, at its tolerances."""

import re
import warnings

import backend_suite
import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from ops_testing import Refused, assert_same
from suite_exceptions import EXCEPTIONS, UNSOUND

CASES = backend_suite.cases()


def is_listed(case, table):
    return any(re.fullmatch(pattern, case.name) for pattern in table)


def check(case, run):
    infos = case.model().graph.output
    for data in case.data_sets:
        actual = run(case, data, infos)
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
            check(case, lambda case, data, infos: server.run_files(case.path, data, infos))
        except (AssertionError, Refused) as error:
            if not is_listed(case, EXCEPTIONS | UNSOUND):
                failures.append(f"{case.name}: {' '.join(str(error).split())[:300]}")
    assert not failures, "\n".join(failures)


def run_reference(case, data, _infos):
    model = case.model()
    infos = backend_suite.fed_inputs(model)
    inputs = backend_suite.read_values(data, "input", infos)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = ReferenceEvaluator(model).run(
            None, {info.name: value for info, value in zip(infos, inputs, strict=True)}
        )
    return [np.asarray(result) for result in results]


def test_unsound_cases_fail_on_the_reference_too():
    for case in CASES:
        if is_listed(case, UNSOUND):
            with pytest.raises(AssertionError):
                check(case, run_reference)


def test_at_most_one_sound_case_in_a_hundred_is_excused():
    sound = [case for case in CASES if not is_listed(case, UNSOUND)]
    assert len(sound) > 2000
    assert sum(is_listed(case, EXCEPTIONS) for case in sound) <= len(sound) // 100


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
