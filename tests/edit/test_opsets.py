"""Converting between opsets keeps what a model computes."""

import numpy as np
import onnx
import pytest
from edit_testing import (
    Refused,
    assert_close,
    assert_equivalent,
    assert_same_results,
    operators,
    run,
    runnable_cases,
    with_constant_inputs,
)

NEWEST = onnx.defs.onnx_opset_version()
# The newest that the pinned ONNX Runtime loads.
NEWEST_RUNNABLE = 28


# Where the exact result is 0, these expect the rounding error of one way of computing it.
# test_opset_meanings.py has the inverse transform.
EXPECTS_ROUNDING_ERROR = {"test_dft_inverse", "test_dft_inverse_opset19"}


def lacks_kernel(error):
    return "NOT_IMPLEMENTED" in str(error)


@pytest.mark.parametrize(
    ("route", "least"),
    [
        ([7, 18], 1440),
        ([9, 13], 1550),
        ([10, 21], 1590),
        ([11], 1630),
        ([13], 1650),
        ([17], 1655),
        ([19], 1655),
        ([NEWEST, NEWEST_RUNNABLE], 1670),
    ],
)
def test_backend_suite_converts_or_is_refused(editor, route, least):
    compared, wrong = 0, []
    for case, original, full_feed, expected in runnable_cases():
        model, feed = with_constant_inputs(original, full_feed, first=1)
        try:
            for version in route:
                model = editor.valid(model, f"set-opset {version}")
                if version <= NEWEST_RUNNABLE and case.name not in EXPECTS_ROUNDING_ERROR:
                    assert_same_results(case, model, run(model, feed), expected)
            compared += 1
        except Refused as refusal:
            if version > max(entry.version for entry in model.opset_import):
                wrong.append(f"{case.name}: going up: {refusal}")
        except Exception as error:
            if not lacks_kernel(error):
                wrong.append(f"{case.name} at {version}: {str(error)[:300]}")
    assert not wrong, "\n".join(wrong)
    assert compared >= least


def source(opset, body, inputs="float[2,3,4,5] x"):
    return f'<opset_import: ["": {opset}]> g ({inputs}) => (y) {{\n{body}\n}}'


OLD_MEANINGS = [
    (11, "y = Softmax(x)"),
    (11, "y = LogSoftmax(x, axis=2)"),
    (9, "y = Hardmax(x, axis=0)"),
    (7, "y = Upsample(x, scales=[1, 1, 2, 1.5])"),
    (9, "y = Upsample(x, [1, 1, 2, 3.0], mode=linear)"),
    (10, "y = Resize(x, [1, 1, 0.6, 0.6])"),
    (10, "y = Resize(x, [1, 1, 1.7, 2.2], mode=linear)"),
    (9, "y = Slice(x, starts=[1], ends=[3], axes=[2])"),
    (9, "y = Pad(Clip(x, min=-0.5), pads=[0, 0, 1, 1, 0, 0, 2, 2], value=3)"),
    (9, "y = TopK(x, k=2)[1]"),
    (9, "a, y = Split(x, axis=2)"),
    (9, "y = Scatter(x, [[[[1]]]], [[[[7]]]], axis=1)"),
    (10, "y = RoiAlign(x, [[0, 0, 3, 3]], [1], output_height=2, output_width=2)"),
    (16, "y = GridSample(x, Slice(x, [0], [2], [3]), mode=bicubic)"),
    (17, "y = DFT(Unsqueeze(x, [4]))"),
    (12, "y = Squeeze(ReduceSum(x, axes=[1]), axes=[1])"),
]


@pytest.mark.parametrize(("opset", "body"), OLD_MEANINGS)
def test_old_meanings_survive_the_way_up(editor, opset, body):
    model = editor.valid(source(opset, body))
    assert_equivalent(editor.valid(model, "set-opset 21"), model)


def test_subgraphs_and_functions_convert(editor):
    model = editor.valid("""<opset_import: ["": 12]>
        g (float[2,3] x, bool c) => (y) {
          y = If(c, then_branch=() => (t) { t = Total(x, along=[1]) },
                    else_branch=() => (e) { e = ReduceSum(x, axes=[1]) * 2 })
        }
        Total <along> (v) => (w) { w = ReduceSum(Softmax(v), axes=@along) }""")
    converted = editor.valid(model, "set-opset 18")
    assert [entry.version for entry in converted.functions[0].opset_import] == [18]
    for flag in True, False:
        feed = {"x": np.arange(6, dtype=np.float32).reshape(2, 3), "c": np.array(flag)}
        assert_close(run(converted, feed), run(model, feed))


def test_newer_operators_are_spelt_out_on_the_way_down(editor):
    body = "y = Gelu(LayerNormalization(HardSwish(x), [1, 2, 3, 4, 5], [5, 4, 3, 2, 1]))"
    model = editor.valid(source(20, body))
    converted = editor.valid(model, "set-opset 11")
    assert "Erf" in operators(converted)
    assert_equivalent(converted, model)


def test_every_node_in_the_way_is_listed(editor):
    body = "a = StringConcat(x, x)\ny = RegexFullMatch(a, pattern=b)"
    with pytest.raises(Refused, match=r"(?s)2 nodes.*a \(StringConcat\).*y \(RegexFullMatch\)"):
        editor.edit(source(20, body, "string[2] x"), "set-opset 11")


def test_a_function_is_inlined_where_its_calls_must_be_known(editor):
    model = editor.valid("""<opset_import: ["": 17]>
        g (float[2,3,4] x) => (y) { y = Twice(Spread(x, along=1) + Spread(x, along=0)) + Limit(x) }
        Spread <along> (v) => (w) { w = Softmax(v, axis=@along) }
        Limit (v, least) => (w) { w = Clip(v, least) }
        Twice (v) => (w) { w = HardSwish(v) + v }""")
    converted = editor.valid(model, "set-opset 10")
    assert [function.name for function in converted.functions] == ["Twice"]
    assert converted.ir_version == 8
    assert_equivalent(converted, model)


@pytest.mark.parametrize(("opset", "expected"), [(19, 9), (17, 8), (13, 7), (11, 6), (7, 4)])
def test_the_ir_version_falls_and_loses_nothing(editor, opset, expected):
    model = editor.valid(
        source(21, "y = Gelu(x + bias, approximate=tanh)", "float[2] x, float[2] bias")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(2, np.float32), "bias"))
    for node in model.graph.node:
        node.metadata_props.add(key="origin", value=node.op_type)
    converted = editor.valid(model, f"set-opset {opset}")
    assert converted.ir_version == expected
    assert [entry.value for node in converted.graph.node for entry in node.metadata_props] == [
        "Add",
        "Gelu",
    ]
    feed = {"x": np.float32([1, 2]), "bias": np.float32([-3, 0])}
    assert_close(run(converted, feed), run(model, feed))


def test_a_function_whose_calls_differ_in_type(editor):
    model = editor.valid("""<opset_import: ["": 14]>
        g (float[2] x, int8[2] n) => (y, m) { y = Twice(x)
          m = Twice(n) }
        Twice (v) => (w) { w = v + v }""")
    assert_equivalent(editor.valid(model, "set-opset 13"), model)


def test_an_overload_keeps_the_ir_version(editor):
    model = editor.valid("""<opset_import: ["": 21]>
        g (float[2] x) => (y) { y = F(x) }
        F (v) => (w) { w = Relu(v) }""")
    model.functions[0].overload = model.graph.node[0].overload = "one"
    assert editor.valid(model, "set-opset 17").ir_version == 10


def test_an_opset_that_burin_does_not_know_is_not_converted(editor):
    with pytest.raises(Refused, match="can convert from"):
        editor.edit(source(17, "y = Relu(x)"), f"set-opset {NEWEST + 1} --bare\nset-opset 17")


def test_the_ir_version_rises_unless_the_number_is_bare(editor):
    model = editor.valid(source(11, "y = ReduceSum(x, axes=[1])"))
    assert editor.valid(model, "set-opset 21").ir_version == 10
    bare = editor.edit(model, "set-opset 21 --bare")
    assert (bare.ir_version, bare.graph) == (model.ir_version, model.graph)
