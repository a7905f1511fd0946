"""Measures what `float16` saves and costs on real models: check-precision.py [MODEL...]

The error is the largest difference from the original in ONNX Runtime, as a share of the largest
value. The batch has two rows, and of a mask the second is all padding."""

import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
from burin_testing import cli
from real_models import Sizes, error_between, find_models, make_inputs, open_session

PRODUCTS = {"MatMul", "Gemm", "Einsum", "Conv", "ConvTranspose", "LSTM", "GRU", "RNN"}
MAX_SIZE_SHARE = 0.55
TOLERANCE = 3e-2


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from all_nodes(attribute.g)


def find_error(source: Path, out: Path, model: onnx.ModelProto) -> float:
    feed = make_inputs(model, Sizes(2, 32))
    for name, value in feed.items():
        if "mask" in name:
            value[1:] = 0
    actual, expected = (open_session(path).run(None, feed) for path in (out, source))
    return float(error_between(actual, expected))


def check(source: Path, out: Path) -> bool:
    """Prints the model's row, and returns whether it meets the targets."""
    preview = cli("rewrite", source, "-p", "float16", "--preview").stdout.splitlines()
    cli("rewrite", source, "-p", "float16", "-o", out)
    onnx.checker.check_model(out, full_check=True)
    model = onnx.load(source, load_external_data=False)
    operators = [node.op_type for node in all_nodes(model.graph)]
    n_products = sum(operator in PRODUCTS for operator in operators)
    n_narrow = sum(
        line.endswith(f"({operator}): works in float16")
        for line in preview
        for operator in PRODUCTS
    )
    share = out.stat().st_size / source.stat().st_size
    error = find_error(source, out, model)
    print(
        f"| `{source.stem}` | {share:.1%} | {n_narrow} of {n_products} | {error:.1e} |", flush=True
    )
    # A quantised model has nothing to halve, and any rounding moves its steps.
    if "MatMulInteger" in operators:
        return math.isfinite(error)
    # With random weights, scores are nearly tied, and any rounding changes what TopK picks.
    return share <= MAX_SIZE_SHARE and (error <= TOLERANCE or "TopK" in operators)


if __name__ == "__main__":
    print("| Model | Size | Products in float16 | Error |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        missed = [
            source.stem
            for source in find_models(sys.argv[1:])
            if not check(source, Path(scratch, "out.onnx"))
        ]
    sys.exit(f"Targets missed: {', '.join(missed)}" if missed else 0)
