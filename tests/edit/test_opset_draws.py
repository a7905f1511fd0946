"""Random nodes of every operator give the same in ONNX Runtime at other opsets."""

import os
import sys
import zlib
from pathlib import Path

import numpy as np
import onnx
from edit_testing import Refused, is_valid, run, with_constant_inputs

sys.path.append(str(Path(__file__).parents[1] / "ops"))
from draws import DRAWS, SCHEMAS, Draw
from test_differential import ORACLE_ERRORS, compare, versions

N_DRAWS = int(os.environ.get("BURIN_DRAWS", "9"))
TARGETS = [7, 9, 10, 11, 12, 13, 17, 21]
STANDARD = [op for op in DRAWS if not any(schema.domain for schema in SCHEMAS[op].values())]


def draw_model(op, seed):
    """The other inputs are constants in two draws of three, and in one the sizes have names."""
    rng = np.random.default_rng([zlib.crc32(op.encode()), seed])
    version, opset = versions(op)[rng.integers(len(versions(op)))]
    draw = Draw(op, rng, version)
    model, values = draw.model([x if x is None else np.asarray(x) for x in DRAWS[op](draw)], opset)
    feed = {info.name: value for info, value in zip(model.graph.input, values, strict=True)}
    expected = run(model, feed)
    for output, value in zip(model.graph.output, expected, strict=True):
        if isinstance(value, np.ndarray):
            dtype = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
            output.type.CopyFrom(onnx.helper.make_tensor_type_proto(dtype, [None] * value.ndim))
    if seed % 3 > 0:
        model, feed = with_constant_inputs(model, feed, first=1)
    for info in model.graph.input if seed % 3 == 2 else []:
        for axis, dim in enumerate(info.type.tensor_type.shape.dim):
            dim.dim_param = f"{info.name}_{axis}"
    return draw, model, feed, expected


def test_drawn_nodes_convert_or_are_refused(editor):
    compared, wrong = 0, []
    for op in sorted(STANDARD):
        for seed in range(N_DRAWS):
            try:
                draw, model, feed, expected = draw_model(op, seed)
            except ORACLE_ERRORS:
                continue
            # ONNX Runtime's Gather copies only the first string of each slice.
            if not is_valid(model) or (op == "GatherND" and draw.dtype == object):
                continue
            target = TARGETS[(seed + len(op)) % len(TARGETS)]
            try:
                actual = run(editor.valid(model, f"set-opset {target}"), feed)
                for pair in zip(actual, expected, strict=True):
                    compare(draw, *pair, widened=False)
                compared += 1
            except Refused as refusal:
                if target >= model.opset_import[0].version and op != ":DynamicSlice":
                    wrong.append(f"{op}, seed {seed}, going up: {refusal}")
            except Exception as error:
                if "NOT_IMPLEMENTED" not in str(error):
                    wrong.append(f"{op}, seed {seed}, to {target}: {str(error)[:300]}")
    assert not wrong, "\n".join(wrong)
    assert compared >= N_DRAWS * len(STANDARD) * 0.6
