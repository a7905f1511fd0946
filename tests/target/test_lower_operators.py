"""Each operator alone, for a device that lacks it. BURIN_DRAWS sets how many random nodes."""

import os
import sys
import zlib
from pathlib import Path

import backend_suite
import numpy as np
import onnx
from edit_testing import RANDOM, assert_close, is_valid, run
from onnx.reference import ReferenceEvaluator
from target_testing import full_name, lower, operators_in, standard_operators

sys.path.append(str(Path(__file__).parents[1] / "edit"))
from test_opset_draws import ORACLE_ERRORS, STANDARD, compare, draw_model

N_DRAWS = int(os.environ.get("BURIN_DRAWS", "3"))
WITH_BODIES = {
    full_name(schema.domain, schema.name)
    for schema in onnx.defs.get_all_schemas_with_history()
    if schema.has_function or schema.has_context_dependent_function
}


def evaluate(editor, model, feed):
    """ONNX Runtime lacks the newest opsets and some element types, and the reference most Scans."""
    if "Scan" in operators_in(model):
        model = editor.valid(model, "set-opset 21\nset-model ir-version 10")
    try:
        return run(model, feed)
    except (*ORACLE_ERRORS, RuntimeError):
        with np.errstate(all="ignore"):
            return ReferenceEvaluator(model).run(None, feed)


def check_case(editor, case, model, op):
    lowered = lower(editor, model, standard_operators() - {op})
    assert op not in operators_in(lowered), "it is left"
    if op in RANDOM:
        return
    infos = backend_suite.fed_inputs(model)
    values = backend_suite.read_values(case.data_sets[0], "input", infos)
    feed = {info.name: value for info, value in zip(infos, values, strict=True)}
    # A Scan over nothing crashes ONNX Runtime.
    if "Scan" in operators_in(lowered) and any(np.size(value) == 0 for value in values):
        return
    expected = backend_suite.read_values(case.data_sets[0], "output", model.graph.output)
    actual = evaluate(editor, lowered, feed)
    try:
        assert_close(actual, expected, case.rtol, case.atol)
    except AssertionError:
        # Some cases ask for more digits than ONNX Runtime gives for the operator itself.
        assert_close(actual, run(model, feed), case.rtol, case.atol)


def test_each_operator_with_a_function_body(editor):
    tried, wrong = set(), []
    for case in backend_suite.cases():
        if case.kind != "node" or "expanded" in case.name:
            continue
        model = case.model()
        op = full_name(model.graph.node[-1].domain, model.graph.node[-1].op_type)
        if op not in WITH_BODIES or not is_valid(model):
            continue
        tried.add(op)
        try:
            check_case(editor, case, model, op)
        except Exception as error:
            wrong.append(f"{case.name}: {' '.join(str(error).split())[:250]}")
    assert not wrong, "\n".join(wrong)
    assert tried == WITH_BODIES


def test_drawn_nodes_are_lowered_rightly_or_left(editor):
    """Each device also lacks a random third of the operators, which makes for longer routes."""
    n_lowered, wrong = 0, []
    for name in sorted(STANDARD):
        for seed in range(N_DRAWS):
            try:
                draw, model, feed, expected = draw_model(name, seed)
            except ORACLE_ERRORS:
                continue
            # ONNX Runtime's Gather copies only the first string of each slice.
            if not is_valid(model) or (name == "GatherND" and draw.dtype == object):
                continue
            rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
            share = 1 / 3 if seed % 2 else 0
            listed = {op for op in sorted(standard_operators()) if rng.random() >= share}
            listed -= operators_in(model)
            try:
                lowered = lower(editor, model, listed)
                if not editor.changed:
                    continue
                assert operators_in(lowered) <= listed
                for pair in zip(run(lowered, feed), expected, strict=True):
                    compare(draw, *pair, widened=False)
                n_lowered += 1
            except Exception as error:
                if "NOT_IMPLEMENTED" not in str(error):
                    wrong.append(f"{name}, seed {seed}: {' '.join(str(error).split())[:250]}")
    assert not wrong, "\n".join(wrong)
    assert n_lowered >= N_DRAWS * 50
