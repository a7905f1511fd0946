"""ONNX Runtime's operators that its CPU provider lacks, against NumPy or its standard ones, and
what Burin does with the forms that it cannot run."""

import math

import numpy as np
import onnx
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from onnx import numpy_helper, parser
from ops_testing import Refused, assert_same, run_onnxruntime, single_node
from test_bad_input import spoil

RNG = np.random.default_rng(17)
erf = np.vectorize(math.erf)


def values(*shape):
    return RNG.uniform(-2, 2, shape).astype(np.float32)


def microsoft(op, inputs, n_outputs=1, **attributes):
    return single_node(op, 1, inputs, attributes, n_outputs, "com.microsoft")


def softmax(x):
    return np.exp(x) / np.exp(x).sum((-2, -1), keepdims=True)


def bias_cases():
    x, bias, skip, weights = values(2, 3, 8), values(8), values(2, 3, 8), values(8, 8)
    yield microsoft("BiasAdd", [x, bias, skip]), [x + bias + skip]
    left, right = np.split(x + bias, 2, -1)
    yield microsoft("BiasSplitGelu", [x, bias]), [left * right * (1 + erf(right / 2**0.5)) / 2]
    for given in bias, None:
        expected = run_onnxruntime(*microsoft("FastGelu", [x @ weights, given]))
        yield microsoft("GemmFastGelu", [x, weights, given]), expected
    product = microsoft(
        "FusedMatMulActivation",
        [x, weights],
        transB=1,
        activation="LeakyRelu",
        activation_alpha=0.5,
    )
    yield product, [np.maximum(x @ weights.T, x @ weights.T / 2)]
    x = values(2, 3, 4, 5)
    for inner, mask in (1, values(2, 1, 4, 5)), (0, values(1, 3, 4, 5)):
        node = microsoft("BiasSoftmax", [x, mask], axis=2, is_inner_broadcast=inner)
        yield node, [softmax(x + mask)]


def group_cases():
    x, gains, shifts, bias = values(2, 3, 5, 6), values(6), values(6), values(6)

    def normalized(x, activation):
        groups = x.reshape(2, -1, 2, 3)
        centered = groups - groups.mean((1, 3), keepdims=True)
        y = (centered / np.sqrt(groups.var((1, 3), keepdims=True) + 0.25)).reshape(x.shape)
        y = y * gains + shifts
        return y / (1 + np.exp(-y)) if activation else y

    for last, activation in (1, 0), (1, 1), (0, 1):
        order = (0, 1, 2, 3) if last else (0, 3, 1, 2)
        given = [x.transpose(order), gains, shifts]
        attributes = {"groups": 2, "epsilon": 0.25, "activation": activation, "channels_last": last}
        yield (
            microsoft("GroupNorm", given, **attributes),
            [normalized(x, activation).transpose(order)],
        )
        for skip, n_outputs in (values(*x.shape), 2), (values(2, 1, 1, 6), 1), (values(2, 6), 2):
            total = x + (skip if skip.ndim == 4 else skip[:, None, None]) + bias
            more = [skip.transpose(order) if skip.ndim == 4 else skip, bias]
            expected = [y.transpose(order) for y in (normalized(total, activation), total)]
            yield (
                microsoft("SkipGroupNorm", given + more, n_outputs, **attributes),
                expected[:n_outputs],
            )


def channels_last_cases():
    x, weights, bias = values(2, 4, 7, 9), values(6, 2, 3, 2), values(6)
    attributes = {"group": 2, "strides": [2, 1], "pads": [1, 0, 0, 2], "dilations": [1, 2]}
    (y,) = run_onnxruntime(*single_node("Conv", 11, [x, weights, bias], attributes))
    x, y, weights_last = (np.moveaxis(tensor, 1, -1) for tensor in (x, y, weights))
    yield microsoft("NhwcConv", [x, weights_last, bias], **attributes), [y]
    z = values(*y.shape)
    node = microsoft("NhwcFusedConv", [x, weights, bias, z], activation="Relu", **attributes)
    yield node, [np.maximum(y + z, 0)]


FILL = single_node("GivenTensorFill", 7, [], {"shape": [2, 1], "values": [1.0, 2.0]})
CASES = [*bias_cases(), *group_cases(), *channels_last_cases(), (FILL, [np.array([[1], [2]])])]


@pytest.mark.parametrize(
    ("node", "expected"), CASES, ids=[c[0][0].graph.node[0].op_type for c in CASES]
)
def test_results(server, node, expected):
    for actual, wanted in zip(server.run(*node), expected, strict=True):
        assert_same(actual, wanted.astype(np.float32), 2e-5, 2e-5)


def test_spoiled_cases(server):
    rng = np.random.default_rng(3)
    failures = [
        spoil(server, rng, onnx.ModelProto.FromString(model.SerializeToString()), list(inputs))
        for (model, inputs), _ in CASES[:-1] * 20
    ]
    assert not any(failures), "\n".join(filter(None, failures))


@pytest.mark.parametrize(
    ("node", "cause", "shape"),
    [
        (
            microsoft("CDist", [values(2, 3), values(4, 3)], metric="cosine"),
            "metric=cosine",
            [2, 4],
        ),
        (
            microsoft("FusedGemm", [values(2, 3), values(3, 4)], activation="New"),
            "activation=New",
            [2, 4],
        ),
        (microsoft("Gelu", [values(2, 3)], newer=1), "newer", [2, 3]),
        (
            microsoft(
                "MaxpoolWithMask", [values(1, 1, 4), np.ones((1, 1, 4), np.int32)], kernel_shape=[2]
            ),
            "no kernel",
            [1, 1, 3],
        ),
        (microsoft("FusedMatMul", [values(2, 3), values(2)], transA=1), "transA=1", [3]),
        (microsoft("Rfft", [values(2, 4)]), "no kernel", None),
    ],
)
def test_a_form_that_cannot_be_run_is_named_and_keeps_its_type(
    server, tmp_path, node, cause, shape
):
    with pytest.raises(Refused, match=f"subject.*{cause}"):
        server.run(*node)
    onnx.save(node[0], tmp_path / "m.onnx")
    cli("check", tmp_path / "m.onnx")
    assert cli_json("shapes", tmp_path / "m.onnx")["values"]["y0"] == {
        "type": "float32",
        "shape": shape,
    }


def test_shapes_of_the_blocked_layout(tmp_path):
    model = parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
    g (float[N,16,12,10] x) => (float[N,32,1,1] y) <float[4] scales = {1, 1, 2, 2}> {
      c = Conv<pads=[1,1,1,1]>(x, w)
      r = Relu(c)
      p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r)
      u = Resize(p, "", scales)
      y = GlobalAveragePool(u)
    }""")
    model.graph.initializer.append(numpy_helper.from_array(values(32, 16, 3, 3), "w"))
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "m.onnx")
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    saved = onnx.load(tmp_path / "m.onnx")
    if not any(node.domain == "com.microsoft.nchwc" for node in saved.graph.node):
        pytest.skip("ONNX Runtime has no blocked layout for this processor")
    saved.graph.ClearField("value_info")
    saved.graph.output[0].type.tensor_type.ClearField("shape")
    onnx.save(saved, tmp_path / "m.onnx")
    found = cli_json("shapes", tmp_path / "m.onnx")["values"]
    shapes = {tuple(found[node.output[0]]["shape"][1:]) for node in saved.graph.node}
    assert shapes == {(16, 12, 10), (32, 12, 10), (32, 6, 5), (32, 1, 1)}


def test_random_operators_are_not_merged(tmp_path):
    model = parser.parse_model("""<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
    g (float[2] x, float r, bool t) => (float[2] y) {
      a = com.microsoft.BiasDropout(x, x, "", r, t)
      b = com.microsoft.BiasDropout(x, x, "", r, t)
      y = Sub(a, b)
    }""")
    onnx.save(model, tmp_path / "m.onnx")
    cli("edit", tmp_path / "m.onnx", "-o", tmp_path / "out.onnx", "--command=pass simplify")
    assert len(onnx.load(tmp_path / "out.onnx").graph.node) == 3
