"""bypass-scope, judged by the same network built without those layers."""

from itertools import combinations

import numpy as np
import onnx
import pytest
from edit_testing import Refused, assert_close, assert_equivalent, operators, random_feed, run
from job_graphs import Net
from onnx import helper

WIDTH = 4
HIDDEN = ["batch", "seq", WIDTH]
RUNTIME = {"domain": "com.microsoft"}


def linear(net, x, name):
    return net.MatMul(x, net.weight(f"{net.scope}.{name}", WIDTH, WIDTH))


def vector(net, name):
    return net.weight(f"{net.scope}.{name}", WIDTH)


def decoder(layers):
    """The first layer prepares a gate for all, and its cache tells the length of the past."""
    net = Net()
    x, gate = net.input("x", HIDDEN), net.input("gate", HIDDEN)
    pasts = {i: net.input(f"past.{i}", ["batch", "past", WIDTH]) for i in layers}
    x = net.Add(x, net.Cast(net.Shape(pasts[layers[0]], start=1, end=2), to=onnx.TensorProto.FLOAT))
    for i in layers:
        net.scope = f"/model/layers.{i}"
        normal = net.LayerNormalization(x, vector(net, "norm"))
        if i == layers[0]:
            gate, shape = net.Sigmoid(gate), net.Shape(normal)
        keys = net.Concat(pasts[i], linear(net, normal, "k"), axis=1, outputs=[f"present.{i}"])
        scores = net.Softmax(net.MatMul(net.Mul(normal, gate), net.Transpose(keys, perm=[0, 2, 1])))
        x = net.Add(x, net.Reshape(net.MatMul(scores, keys), shape))
    net.scope = ""
    result = net.Tanh(x, outputs=["y"])
    return net.model(result, *(f"present.{i}" for i in layers), shape=["batch", None, WIDTH])


def fused(layers, op_type="SkipSimplifiedLayerNormalization", first="SimplifiedLayerNormalization"):
    """Each sum is left to the next normalisation, with the bias of the product before it."""
    net = Net()
    residual, update, bias = net.Relu(net.input("x", HIDDEN)), None, None

    def normalise(name, outputs=4):
        scale = [vector(net, name + end) for end in ["", "b"][: 2 - ("Simplified" in op_type)]]
        if update is None:
            return getattr(net, first)(residual, *scale, epsilon=0.01), residual
        made = getattr(net, op_type)(
            residual, update, *scale, bias, epsilon=0.01, outputs=outputs, **RUNTIME
        )
        if outputs == 1:
            return made, None
        net.nodes[-1].output[1:3] = ["", ""]
        return made[0], made[3]

    for i in layers:
        net.scope = f"/model/layers.{i}"
        for part in ("attn", "mlp"):
            normal, residual = normalise(part + "_norm")
            update, bias = linear(net, net.Tanh(normal), part), vector(net, part + "_bias")
    net.scope = "/model/final"
    return net.model(net.Identity(normalise("norm", 1)[0], outputs=["y"]), shape=HIDDEN)


def fused_with_means(layers):
    return fused(layers, "SkipLayerNormalization", "LayerNormalization")


def encoder(layers):
    """Normalises after each sum, in nodes that an optimiser has left without a scope."""
    net = Net()
    x = net.Relu(net.input("x", HIDDEN))
    for i in layers:
        net.scope = f"/model/layers.{i}"
        for part in ("attn", "mlp"):
            update = linear(net, net.Tanh(x), part)
            x = net.SkipLayerNormalization(
                update, x, vector(net, part + "_norm"), name=f"Skip_{i}_{part}", **RUNTIME
            )
    net.nodes[-1].output[0] = "y"
    return net.model("y", shape=HIDDEN)


def by_metadata(layers):
    net = Net()
    x = net.input("x", HIDDEN)
    for i in layers:
        net.scope, first = f"block{i}", len(net.nodes)
        x = net.Add(x, net.Relu(linear(net, x, "w")))
        for node in net.nodes[first:]:
            node.name = node.name.replace("/", "_")
            scopes = str(["", "model", f"model.layers.{i}", node.name])
            helper.set_metadata_props(node, {"pkg.torch.onnx.name_scopes": scopes})
    net.nodes[-1].output[0] = "y"
    model = net.model("y", shape=HIDDEN)
    model.ir_version = 10
    return model


def names(entries):
    return sorted(entry.name for entry in entries)


@pytest.mark.parametrize("dropped", [*combinations(range(4), 1), (0, 1), (3, 2), (1, 0, 3)])
@pytest.mark.parametrize("network", [decoder, fused, fused_with_means, encoder, by_metadata])
def test_equals_the_network_without_them(editor, network, dropped):
    script = "bypass-scope " + " ".join(f"/model/layers.{i}" for i in dropped)
    edit = editor.edit if network is fused else editor.valid  # Its first node is not standard.
    edited = edit(network(range(4)), script)
    expected = network([i for i in range(4) if i not in dropped])
    assert names(edited.graph.input) == names(expected.graph.input)
    assert names(edited.graph.output) == names(expected.graph.output)
    assert names(edited.graph.initializer) == names(expected.graph.initializer)
    assert sorted(operators(edited)) == sorted(operators(expected))
    assert_equivalent(edited, expected, batch=2, past=5)


def test_all_layers(editor):
    assert_equivalent(editor.edit(fused(range(2)), "bypass-scope layers.0 layers.1"), fused([]))
    edited = editor.valid(by_metadata(range(2)), "bypass-scope layers.0 layers.1 layers.0/")
    feed = random_feed(edited)
    assert_close(run(edited, feed), [feed["x"]])


def test_brings_in_no_operator_that_the_checker_refuses(editor):
    def build(layers):
        model = fused(layers, first="LayerNormalization")
        model.graph.node[1].op_type = (
            "LayerNormalization" if layers[0] == 0 else "SimplifiedLayerNormalization"
        )
        return model

    assert_equivalent(editor.valid(build([0, 1]), "bypass-scope layers.0"), build([1]))


def test_layers_without_names(editor):
    def build(layers):
        net = Net()
        x = net.Relu(net.input("x", HIDDEN))
        for i in layers:
            net.scope = str(i)
            x = net.Add(x, linear(net, net.Tanh(linear(net, net.Sigmoid(x), "a")), "b"))
        model = net.model(net.Neg(x, outputs=["y"]))
        for node in model.graph.node:
            node.name = ""
        return model

    edited = editor.valid(build(range(12)), "bypass-scope 'layer 3'")
    assert_equivalent(edited, build([i for i in range(12) if i != 3]))


def test_shared_weights_stay_and_so_does_idle_work_elsewhere(editor):
    net = Net()
    x, shared = net.input("x", [2, WIDTH]), net.weight("shared", WIDTH, WIDTH)
    net.Neg(x, outputs=["idle"])
    for net.scope in ("/a", "/b"):
        inner = net.MatMul(x, shared)
        x = net.Add(x, inner)
        if net.scope == "/a":
            net.Abs(inner, name="/probe/Abs")
    edited = editor.valid(net.model(x), "bypass-scope a")
    assert operators(edited) == ["Neg", "MatMul", "Add"]


def scope_of(body):
    net = Net()
    a, b = net.input("a", [2, WIDTH]), net.input("b", [2, WIDTH])
    net.scope = "/part"
    made = body(net, a, b)
    net.scope = ""
    return net.model(*(net.Neg(value) for value in made))


def test_two_streams(editor):
    model = scope_of(lambda net, a, b: [net.Relu(net.Add(b, linear(net, a, "w"))), net.Tanh(a)])
    edited = editor.valid(model, "bypass-scope part")
    feed = random_feed(model)
    assert_close(run(edited, feed), [np.negative(feed["b"]), np.negative(feed["a"])])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda net, a, b: [net.Relu(net.Add(a, b))], "could be joined to “a” or to “b”"),
        (lambda net, a, b: [net.Relu(a), net.Tanh(a)], "both would be joined to “a”"),
        (lambda net, a, b: [net.Transpose(a)], r"float32\[4,2\], and no input .*float32\[2,4\]"),
        (lambda net, a, b: [net.Odd(a, domain="custom")], "no input is sure"),
        (lambda net, a, b: [net.Relu(a), net.ReduceSum(net.Relu(a))], "no input is sure"),
    ],
)
def test_refuses(editor, body, cause):
    with pytest.raises(Refused, match=cause):
        editor.edit(scope_of(body), "bypass-scope part")


def test_names(editor):
    with pytest.raises(Refused, match="no scope “/model/layer.1”; did you mean “/model/layers.1”"):
        editor.edit(decoder(range(2)), "bypass-scope /model/layer.1")
    net = Net()
    x = net.input("x", [2])
    for net.scope in ("/a/mlp", "/b/mlp"):
        x = net.Relu(x)
    with pytest.raises(Refused, match="could be the scope /a/mlp or /b/mlp"):
        editor.edit(net.model(x), "bypass-scope mlp")


def stack(layers, inside, outside=lambda net, x, made: made):
    net = Net()
    x = first = net.Tanh(net.input("x", HIDDEN))
    for i in layers:
        net.scope = f"/model/layers.{i}"
        made = inside(net, net.Relu(linear(net, x, "w")), first)
        net.scope = ""
        x = outside(net, x, made)
    return net.model(net.Tanh(x, outputs=["y"]), shape=HIDDEN)


def test_a_value_that_each_layer_adds_is_not_the_stream(editor):
    model = stack(range(3), lambda net, made, first: net.Add(made, first))
    with pytest.raises(Refused, match="could be joined to"):
        editor.edit(model, "bypass-scope layers.2")


def test_a_sum_around_the_scope_goes_with_it(editor):
    parts = (lambda net, made, first: net.Sigmoid(made), lambda net, x, made: net.Add(x, made))
    edited = editor.valid(stack(range(3), *parts), "bypass-scope layers.1")
    assert_equivalent(edited, stack([0, 2], *parts))
