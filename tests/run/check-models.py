"""Hold real models to ONNX Runtime: every value, and every inferred shape, at two sizes.

Usage: build-aux/oracle-python tests/run/check-models.py [MODEL_OR_FOLDER...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from burin_testing import cli, cli_json
from real_models import Sizes, find_models, make_inputs, open_session

# As a share of the largest magnitude in the value.
TOLERANCE = 1e-3
# Past these, near-ties or random numbers make runtimes differ.
CHAOTIC = {"TopK", "RandomNormalLike"}
# Their sizes depend on the data.
DATA_DEPENDENT = {"Loop", "If", "NonZero", "NonMaxSuppression", "RandomNormalLike"}


def comparable_values(model):
    chaotic, names = set(), []
    noiseless = any(info.name == "scales" for info in model.graph.input)
    for node in model.graph.node:
        has_graphs = any(attribute.HasField("g") for attribute in node.attribute)
        if node.op_type in CHAOTIC or chaotic.intersection(node.input) or (chaotic and has_graphs):
            # Noise that is multiplied by zero ends there.
            if not (noiseless and node.op_type == "Mul" and is_silenced(model, node)):
                chaotic.update(node.output)
                continue
        names += filter(None, node.output)
    return names


def is_silenced(model, node):
    return any(
        other.op_type == "Gather" and other.input[0] == "scales" and other.output[0] in node.input
        for other in model.graph.node
    )


def difference(actual, expected):
    if actual.shape != expected.shape or (
        actual.dtype != expected.dtype and actual.dtype.kind != "U"
    ):
        return np.inf
    if expected.dtype.kind != "f":
        return 0 if np.array_equal(actual, expected) else np.inf
    # Masks hold huge numbers, which must match exactly and not hide errors in the rest.
    usual = np.abs(expected) < 1e30
    if not np.array_equal(actual[~usual], expected[~usual], equal_nan=True):
        return np.inf
    scale = max(np.abs(expected).max(initial=0, where=usual), 1e-30)
    gap = np.abs(np.where(usual, actual, 0) - np.where(usual, expected, 0)).max(initial=0)
    return np.inf if np.isnan(gap) else gap / scale


def claim_holds(claim, value, sizes):
    shape = claim.get("shape")
    return shape is None or (
        len(shape) == value.ndim
        and all(d is None or sizes.of(d) == n for d, n in zip(shape, value.shape, strict=True))
    )


def check(path, folder):
    model = onnx.load(path)
    names = comparable_values(model)
    claims = cli_json("shapes", path)["values"]
    n_resolved = sum(c.get("shape") is not None and None not in c["shape"] for c in claims.values())
    outputs = {info.name for info in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in outputs)
    session = open_session(model.SerializeToString())
    worst, wrong = (0, ""), []
    for sizes in (Sizes(1, 16), Sizes(2, 23)):
        inputs = make_inputs(model, sizes)
        np.savez(
            folder / "in.npz",
            **{k: x.astype(str) if x.dtype == object else x for k, x in inputs.items()},
        )
        cli("run", path, "--inputs", folder / "in.npz", "--all", "-o", folder / "out.npz")
        with np.load(folder / "out.npz") as actual:
            for name, expected in zip(names, session.run(names, inputs), strict=True):
                if isinstance(expected, np.ndarray):
                    worst = max(worst, (difference(actual[name], expected), name))
                    wrong += [] if claim_holds(claims[name], expected, sizes) else [name]
    static = not DATA_DEPENDENT.intersection(node.op_type for node in model.graph.node) and all(
        dim.dim_param or dim.dim_value
        for info in model.graph.input
        for dim in info.type.tensor_type.shape.dim
    )
    sound = worst[0] <= TOLERANCE and not wrong and (not static or n_resolved >= 0.99 * len(claims))
    print(
        f"{'ok' if sound else 'FAILED':6} {path.stem}: {len(names)} values differ by at most"
        f" {worst[0]:.1e} ({worst[1]}); {n_resolved} of {len(claims)} shapes resolved,"
        f" {len(wrong)} wrong {wrong[:3] or ''}",
        flush=True,
    )
    return sound


with tempfile.TemporaryDirectory() as scratch:
    results = [check(path, Path(scratch)) for path in find_models(sys.argv[1:])]
sys.exit(0 if all(results) else 1)
