"""On random graphs, each rewrite keeps what the oracles compute, or refuses."""

import os
from contextlib import contextmanager
from functools import cache

import numpy as np
import onnx
import pytest
from edit_testing import Refused, assert_close, is_valid, run
from onnx.reference import ReferenceEvaluator
from random_graphs import Graph, describe

# BURIN_SEEDS=5000 searches further.
SEEDS = range(int(os.environ.get("BURIN_SEEDS", "180")))


def in_reference(model, feed):
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feed)


def results_in(oracle, model, feeds):
    """(feed, outputs), without the feeds on which the original fails, as those prove nothing."""
    found = []
    for feed in feeds:
        try:
            found.append((feed, oracle(model, feed)))
        except Exception:  # The oracles' errors have no common class.
            continue
    return found


@cache
def examples():
    graphs = [Graph(seed) for seed in SEEDS]
    return [(graph.model(), results_in(run, graph.model(), graph.feeds())) for graph in graphs]


def rewritten(editor, script, takes=lambda model: True):
    """Each example that the script changes, with the result."""
    for seed, (model, results) in enumerate(examples()):
        try:
            edited = editor.edit(model, script) if takes(model) else None
        except Refused:
            continue
        if edited and editor.changed:
            if is_valid(model):
                onnx.checker.check_model(edited, full_check=True)
            yield seed, model, edited, results


@contextmanager
def blaming(seed, model, feed):
    try:
        yield
    except Exception as error:
        shapes = [array.shape for array in feed.values()]
        raise AssertionError(f"seed {seed} with {shapes}:\n{describe(model)}") from error


@pytest.mark.parametrize(
    ("script", "least_share"),
    [
        ("pass simplify", 0.7),
        ("pass fold-constants", 0.3),
        ("pass remove-no-ops", 0.1),
        ("pass merge-back-to-back", 0.05),
        ("pass merge-subexpressions", 0.4),
        ("pass resolve-if", 0.02),
        ("set-opset 11", 0.6),
        ("set-opset 13", 0.6),
        ("set-opset 21", 0.95),
        ("set-opset 11\npass simplify\nset-opset 18", 0.6),
    ],
)
def test_an_exact_rewrite_keeps_the_results(editor, script, least_share):
    changed = 0
    for seed, model, edited, results in rewritten(editor, script):
        changed += 1
        for feed, expected in results:
            with blaming(seed, model, feed):
                assert_close(run(edited, feed), expected, 1e-5, 1e-5)
    assert changed >= least_share * len(SEEDS)


def test_stated_facts_keep_the_results_where_they_hold(editor):
    def has_names(model):
        return model.graph.input[1].type.tensor_type.shape.dim[1].dim_param == "T"

    changed = 0
    for seed, model, edited, results in rewritten(
        editor, "pass 'simplify:assume=S >= 1; T > 0; S <= 7'", has_names
    ):
        changed += 1
        for feed, expected in results:
            if feed["x"].shape[1] and feed["z"].shape[1]:
                with blaming(seed, model, feed):
                    assert_close(run(edited, feed), expected, 1e-5, 1e-5)
    assert changed >= 0.2 * len(SEEDS)


def assert_near(actual, expected, share):
    for found, wanted in zip(actual, expected, strict=True):
        assert_close(found, wanted, share, share * max(1, np.abs(wanted).max(initial=0)))


@pytest.mark.parametrize(
    ("script", "oracles", "share"),
    [
        ("pass float16", [run, in_reference], 1e-2),
        ("pass float16\npass float32", [run], 1e-2),
        ("pass bfloat16", [in_reference], 8e-2),
    ],
)
def test_another_precision_keeps_the_results_near(editor, script, oracles, share):
    compared = 0
    for seed, model, edited, results in rewritten(editor, script):
        for oracle in oracles:
            for feed, expected in results_in(oracle, model, [feed for feed, _ in results]):
                compared += 1
                with blaming(seed, model, feed):
                    assert_near(oracle(edited, feed), expected, share)
    assert compared >= len(SEEDS)


def assert_items_alone(edited, model, items):
    together = run(edited, {name: np.concatenate([one[name] for one in items]) for name in "xz"})
    for whole, *parts in zip(together, *(run(model, one) for one in items), strict=True):
        # A computed 0 in a Reshape copies a size by accident, so such shapes mean nothing.
        if whole.size == 0 and not any(part.size for part in parts):
            continue
        # An output that had lost the batch axis gets a new first one.
        parts = [part[None] if part.ndim < whole.ndim else part for part in parts]
        grown = np.flatnonzero(np.array(whole.shape) != parts[0].shape)
        for index, part in enumerate(parts):
            share = np.split(whole, len(parts), grown[0])[index] if len(grown) else whole
            assert_close(share, part, 1e-5, 1e-5)


def test_each_item_of_a_dynamic_batch_gives_what_it_gives_alone(editor):
    def has_one_item(model):
        return model.graph.input[0].type.tensor_type.shape.dim[0].dim_value == 1

    changed = 0
    for seed, model, edited, results in rewritten(editor, "dynamic-batch B", has_one_item):
        changed += 1
        for feed, _ in results:
            items = [{name: array * k for name, array in feed.items()} for k in (1, -1, 0)]
            with blaming(seed, model, feed):
                assert_items_alone(edited, model, items)
    assert changed >= 0.05 * len(SEEDS)
