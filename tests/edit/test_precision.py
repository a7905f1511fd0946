"""The passes that change element types keep the results, and still pay."""

import numpy as np
import onnx
from burin_testing import cli
from edit_testing import (
    assert_close,
    operators,
    random_feed,
    run,
    runnable_cases,
    with_constant_inputs,
)


def numbers(*shape):
    return np.random.default_rng(sum(shape)).uniform(0.5, 1.5, shape).round(2).tolist()


def source(inputs, body, outputs="y", opset=20):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{\n{body}\n}}'


def test_backend_suite_stays_valid_in_float16(editor):
    converted = 0
    for case, original, full_feed, _ in runnable_cases():
        model, _ = with_constant_inputs(original, full_feed, 1)
        edited = editor.valid(model, "pass float16")
        converted += editor.changed
        assert [info.type for info in edited.graph.output] == [
            info.type for info in model.graph.output
        ], case.name
    assert converted > 500


def test_float16_reports_overflow_and_spares_sizes(editor, tmp_path):
    body = f"""scaled = x @ {numbers(40, 40)} * 1e5
        masked = Where(x > 0, x, -3e38)
        size = Cast(Cast(Size(x), to=float) * 1001 + 1, to=int64)"""
    path, out = tmp_path / "in.onnx", tmp_path / "out.onnx"
    editor.ask(source("float[N,40] x", body, "scaled, masked, size"), path, "")
    report = cli("rewrite", path, "-o", out, "--pass", "float16").stderr
    assert "stay float32" in report and "clamped" in report
    model, edited = onnx.load(path), onnx.load(out)
    onnx.checker.check_model(edited, full_check=True)
    assert [tensor.data_type for tensor in edited.graph.initializer if tensor.dims == [40, 40]] == [
        10
    ]
    feed = random_feed(model)
    scaled, masked, size = run(edited, feed)
    assert_close(scaled / 1e5, run(model, feed)[0] / 1e5, 1e-2, 1e-2)
    assert (masked.min(), size) == (-65504, 120121)


def test_float16_can_take_the_inputs_and_outputs_along(editor):
    edited = editor.valid(
        source("float[N] x", "y = Relu(x) + 1"), "pass float16:keep-io-types=false"
    )
    assert operators(edited) == ["Relu", "Add"]
    assert_close(run(edited, {"x": np.float16([-1, 2])}), [np.float16([1, 3])])
