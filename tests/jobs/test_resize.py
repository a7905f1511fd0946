"""resize-input, judged by the same network built at the new size."""

import random
import subprocess

import numpy as np
import onnx
import pytest
from burin_testing import BUILD, cli
from edit_testing import Refused, assert_equivalent, operators
from job_graphs import Net
from onnx import helper


def tokens(net, x, n, h, w):
    flat = net.Transpose(net.Reshape(x, [n, 4, h * w]), perm=[0, 2, 1])
    heads = net.Transpose(net.Reshape(flat, [n, h * w, 2, 2]), perm=[0, 2, 1, 3])
    scores = net.Softmax(net.MatMul(heads, net.Transpose(heads, perm=[0, 1, 3, 2])))
    mixed = net.Transpose(net.MatMul(scores, heads), perm=[0, 1, 3, 2])
    return net.Reshape(mixed, [n, 4, h, w])


def columns_first(net, x, n, h, w):
    flat = net.Reshape(net.Transpose(x, perm=[0, 1, 3, 2]), [n, 4, -1])
    return net.Reshape(net.CumSum(flat, 2), [n, 4, w, h])


def class_token(net, x, n, h, w):
    token = net.Expand(net.weight("token", 1, 4, 1), [n, 4, 1])
    both = net.Softmax(net.Concat(token, net.Reshape(x, [n, 4, h * w]), axis=2))
    return net.Reshape(net.Slice(both, [1], [1 + h * w], [2]), [n, 4, h, w])


def pyramid(net, x, n, h, w):
    small = net.conv(x, "down", kernel=2, stride=2)
    merged = net.Add(x, net.Resize(small, "", "", [n, 4, h, w]))
    flat = [net.Reshape(merged, [n, 4, h * w]), net.Reshape(small, [n, 4, -1])]
    sizes = [h * w, (h // 2) * (w // 2)]
    _, second = net.Split(net.Softmax(net.Concat(*flat, axis=2)), sizes, axis=2, outputs=2)
    return net.Reshape(second, [n, 4, h // 2, w // 2])


def doubled(net, x, n, h, w):
    return net.Resize(x, "", "", [2 * h, 2 * w], axes=[2, 3], mode="linear")


def image_pooling(net, x, n, h, w):
    mean = net.AveragePool(x, kernel_shape=[h, w], strides=[h, w])
    spread = net.Resize(mean, "", "", [n, 4, h, w])
    ones = net.ConstantOfShape([n, 1, h, w])
    return net.Concat(
        spread, net.Expand(mean, [n, 4, h, w]), net.Tile(mean, [1, 1, h, w]), ones, axis=1
    )


def classifier(net, x, n, h, w):
    return net.MatMul(
        net.Reshape(net.MaxPool(x, kernel_shape=[h, w]), [n, 4]), net.weight("fc", 4, 3)
    )


def strips(net, x, n, h, w):
    return net.Mul(net.AveragePool(x, kernel_shape=[h, 1]), net.AveragePool(x, kernel_shape=[1, w]))


def sequence_first(net, x, n, h, w):
    rows = net.Reshape(net.Transpose(net.Reshape(x, [n, 4, h * w]), perm=[2, 0, 1]), [h * w * n, 4])
    back = net.Reshape(net.MatMul(rows, net.weight("mix", 4, 4)), [h * w, n, 4])
    return net.Concat(x, net.Reshape(net.Transpose(back, perm=[1, 2, 0]), [n, 4, h, w]), axis=1)


def space_to_depth(net, x, n, h, w):
    blocks = net.Transpose(net.Reshape(x, [n, 4, h // 2, 2, w // 2, 2]), perm=[0, 1, 3, 5, 2, 4])
    return net.conv(net.Reshape(blocks, [n, 16, h // 2, w // 2]), "mix", (16, 2))


def group_norm(net, x, n, h, w):
    groups = net.Reshape(x, [0, 2, -1])
    normal = net.InstanceNormalization(groups, net.weight("g", 2), net.weight("b", 2))
    return net.Reshape(normal, [n, 4, h, w])


def partly_computed(net, x, n, h, w):
    return net.Reshape(x, net.Concat(net.Shape(x, end=1), [4, h * w], axis=0))


def mean_by_sum(net, x, n, h, w):
    return net.Div(net.ReduceSum(x, [2, 3]), float(h * w))


def same_padding(net, x, n, h, w):
    return net.conv(x, "same", kernel=3, stride=2, pads=[h % 2, w % 2, 1, 1])


def last_row(net, x, n, h, w):
    return net.Gather(x, h - 1, axis=2)


def shared_with_a_fixed_reader(net, x, n, h, w):
    table = net.ReduceSum(net.Reshape(net.weight("table", 256), [1, 4, 64]), [2])
    return net.Mul(net.Reshape(x, [n, 4, h * w]), table)


def in_a_branch(net, x, n, h, w):
    def branch(op_type):
        inner = Net()
        inner.scope = op_type
        inner.known = {i: "" for i in range(100 + len(op_type))}
        flat = getattr(inner, op_type)(inner.Reshape(x, [n, 4, h * w]))
        result = helper.make_tensor_value_info(flat, onnx.TensorProto.FLOAT, [n, 4, h * w])
        return helper.make_graph(inner.nodes, op_type, [], [result], inner.weights)

    positive = net.Greater(net.ReduceSum(x, keepdims=0), 0.0)
    flat = net.If(positive, then_branch=branch("Softmax"), else_branch=branch("Neg"))
    return net.Reshape(flat, [n, 4, h, w])


def in_a_loop(net, x, n, h, w):
    inner = Net()
    inner.scope = "body"
    inner.known = {i: "" for i in range(100)}
    inner.input("i", [], onnx.TensorProto.INT64)
    inner.input("go", [], onnx.TensorProto.BOOL)
    result = tokens(inner, inner.input("state", [n, 4, h, w]), n, h, w)
    outputs = [
        helper.make_tensor_value_info(inner.Identity("go"), onnx.TensorProto.BOOL, []),
        helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, [n, 4, h, w]),
    ]
    body = helper.make_graph(inner.nodes, "body", inner.inputs, outputs, inner.weights)
    return net.Reshape(net.Loop(2, True, x, body=body), [n, 4, h * w])


MENDED = [
    tokens, columns_first, class_token, pyramid, doubled, image_pooling, classifier, strips,
    space_to_depth, group_norm, partly_computed, mean_by_sum, same_padding, last_row,
    shared_with_a_fixed_reader, in_a_branch, in_a_loop,
]  # fmt: skip


def export(network, n, h, w, **options):
    net = Net(**options)
    return net.model(network(net, net.conv(net.input("x", [n, 3, h, w]), "stem", (3, 4)), n, h, w))


def assert_resizes(editor, network, old, new, **options):
    script = "resize-input x [{},3,{},{}]".format(*new)
    edited = editor.valid(export(network, *old, **options), script)
    expected = export(network, *new, **options)
    assert edited.graph.input == expected.graph.input
    assert edited.graph.output[0].type == expected.graph.output[0].type
    assert_equivalent(edited, expected)
    return edited


@pytest.mark.parametrize("new", [(1, 12, 20), (1, 16, 4), (1, 6, 6), (3, 10, 12)])
@pytest.mark.parametrize("network", MENDED)
def test_gives_the_export_at_the_new_size(editor, network, new):
    assert_resizes(editor, network, (1, 8, 8), new, constant_nodes=new[1] == 6)


def test_a_batch_of_one_among_merged_axes(editor):
    assert_resizes(editor, sequence_first, (1, 8, 8), (1, 4, 6))
    assert_resizes(editor, sequence_first, (2, 8, 8), (3, 4, 6))
    with pytest.raises(Refused, match=r"\[24,1,12\] or \[24,3,4\]"):
        assert_resizes(editor, sequence_first, (1, 8, 8), (3, 4, 6))


def test_odd_sizes(editor):
    assert_resizes(editor, same_padding, (1, 8, 8), (1, 9, 12))
    assert_resizes(editor, pyramid, (1, 8, 8), (1, 11, 13))


def test_constants_keep_their_names_and_form(editor):
    before = export(tokens, 1, 8, 8, constant_nodes=True)
    after = editor.valid(before, "resize-input x [1, 3, 4, 6]")
    assert sorted(node.output[0] for node in after.graph.node) == sorted(
        node.output[0] for node in before.graph.node
    )


def test_a_series_of_pools_keeps_its_last_window(editor):
    def pools(net, x, n, h, w):
        for _ in range(3):
            x = net.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2])
        return x

    assert_resizes(editor, pools, (1, 8, 8), (1, 16, 24))


def test_operands_that_are_attributes(editor):
    def early(net, x, n, h, w):
        flat = net.Concat(
            net.Reshape(x, [n, 4, h * w]), net.ReduceMax(x, axes=[2], keepdims=0), axis=2
        )
        first, _ = net.Split(flat, split=[h * w, w], axis=2, outputs=2)
        return net.Slice(first, starts=[1], ends=[h * w], axes=[2])

    assert_resizes(editor, early, (1, 8, 8), (1, 5, 7), opset=9)


def test_a_named_batch_stays_open(editor):
    def build(h, w):
        net = Net()
        x = net.input("x", ["N", 4, h, w])
        return net.model(net.Reshape(net.Softmax(net.Reshape(x, [-1, 4, h * w])), [0, 4, h, w]))

    edited = editor.valid(build(8, 8), "resize-input x [N,4,5,6]")
    assert edited.graph.input == build(5, 6).graph.input
    assert_equivalent(edited, build(5, 6), N=2)


def test_inputs_that_belong_together(editor):
    def build(length):
        net = Net()
        both = net.Mul(net.input("a", [2, length]), net.input("b", [2, length]))
        return net.model(net.Reshape(both, [2 * length]))

    with pytest.raises(Refused, match="“b”.* keeps its size"):
        editor.edit(build(5), "resize-input a [2,9]")
    assert_equivalent(editor.valid(build(5), "resize-input a [2,9] b [2,9]"), build(9))


def test_a_function_is_inlined_only_if_constants_change(editor):
    def build(h, target):
        inner = Net(constant_nodes=True)
        result = inner.Reshape("a", target)
        opsets = [helper.make_opsetid("", 18)]
        function = helper.make_function("local", "Flat", ["a"], [result], inner.nodes, opsets)
        net = Net()
        return net.model(net.Flat(net.input("x", [3, h, 2]), domain="local"), functions=[function])

    edited = editor.valid(build(4, [3, 8]), "resize-input x [3,7,2]")
    assert not edited.functions
    assert_equivalent(edited, build(7, [3, 14]))
    assert operators(editor.valid(build(4, [3, -1]), "resize-input x [3,7,2]")) == ["Flat"]


def position_table(net, x, n, h, w):
    return net.Add(net.Reshape(x, [n, 4, h * w]), net.weight("table", 1, 4, h * w), name="culprit")


def flat_gemm(net, x, n, h, w):
    return net.Gemm(net.Flatten(x), net.weight("table", 4 * h * w, 2), name="culprit")


def baked_grid(net, x, n, h, w):
    return net.GridSample(x, net.weight("table", n, h, w, 2), name="culprit")


def baked_order(net, x, n, h, w):
    return net.Gather(x, np.arange(h)[::-1], axis=2, name="culprit")


def windows(net, x, n, h, w):
    return net.Softmax(net.Reshape(x, [n, 4, h // 2, 2, w], name="culprit"), axis=3)


def one_window(net, x, n, h, w):
    return net.Reshape(x, [n, 4, h // 8, 8, w // 8, 8], name="culprit")


def half(net, x, n, h, w):
    return net.Slice(x, [0], [h // 2], [2], name="culprit")


def filled_up(net, x, n, h, w):
    return net.Pad(x, [0, 0, 0, 0, 0, 0, -h % 5, 0], name="culprit")


@pytest.mark.parametrize("new", ["[1,3,16,16]", "[1,3,16,4]"])
@pytest.mark.parametrize(
    "network",
    [position_table, flat_gemm, baked_grid, baked_order, windows, one_window, half, filled_up],
)
def test_refuses_what_cannot_be_known(editor, network, new):
    with pytest.raises(Refused, match="culprit"):
        editor.edit(export(network, 1, 8, 8), f"resize-input x {new}")


def test_a_size_of_one_does_not_broadcast_over_a_table(editor):
    with pytest.raises(Refused, match=r"culprit .*“table”"):
        editor.edit(export(position_table, 1, 8, 8), "resize-input x [1,3,1,1]")


def test_keep_settles_a_doubt(editor):
    def scaled(net, x, n, h, w):
        return net.Mul(x, 64.0, name="boxes")

    with pytest.raises(Refused, match=r"boxes .*old size 64"):
        editor.edit(export(scaled, 1, 64, 64), "resize-input x [1,3,8,8]")
    edited = editor.valid(export(scaled, 1, 64, 64), "resize-input x [1,3,8,8] --keep boxes")
    assert_equivalent(edited, export(scaled, 1, 8, 8))


def test_an_unknown_operator(editor):
    net = Net()
    model = net.model(net.Odd(net.input("x", [2, 3]), domain="custom"), shape=[2, 3])
    with pytest.raises(Refused, match=r"\(Odd\): what it does with another size is not known"):
        editor.edit(model, "resize-input x [2,4]")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("x [1,3,8]", "number of its axes"),
        ("x [1,3,0,8]", "cannot be empty"),
        ("x [1,3,-8,8]", "not a shape"),
        ("x [1,3,8,8", "not a shape"),
        ("x 320", "not a shape"),
        ("x [1,3,h,8]", "give axis 2"),
        ("x [1,5,8,8]", "“stem”"),
        ("x [1,3,8,8] x [1,3,8,8]", "twice"),
        ("x [1,3,99999999999,99999999999]", "elements|large"),
        ("stem [1,3,8,8]", "not an input"),
    ],
)
def test_bad_words(editor, words, cause):
    with pytest.raises(Refused, match=cause):
        editor.edit(export(tokens, 1, 8, 8), f"resize-input {words}")


def test_tells_what_changed(tmp_path):
    model = export(columns_first, 1, 8, 8)
    model.graph.output.append(helper.make_tensor_value_info("stem", 1, [4, 3, 1, 1]))
    onnx.save(model, tmp_path / "a.onnx")
    command = [BUILD / "src" / "burin-cli", "edit", tmp_path / "a.onnx", "-o", tmp_path / "b.onnx"]
    done = subprocess.run(
        [*command, "-e", "resize-input x [1,3,4,6]"], capture_output=True, check=True
    )
    assert "“c2” changes from [1,4,8,8] to [1,4,6,4]" in done.stderr.decode()
    assert "The output “stem” is a constant" in done.stderr.decode()


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("AveragePool(x, kernel_shape=[4, 4], strides=[4, 4])", "adaptive pool"),
        ("Resize(x, scales=[1, 1, 2.5, 2.5])", "fixed size"),
        ("x / (3 * 8 * 8)", "worked out"),
        ("x / (3 * 8 * 8) ** 0.5", "worked out"),
        ("Clip(Reshape(x, [1, 3, 64]), 0, 63)", "worked out"),
        ("x * 2 / 63 - 1", None),
        ("AveragePool(x, kernel_shape=[8, 8], strides=[8, 8])", None),
        ("MaxPool(x, kernel_shape=[2, 2], strides=[2, 2])", None),
        ("Resize(x, scales=[1, 1, 2, 0.5])", None),
    ],
)
def test_tells_what_may_have_come_from_the_old_size(editor, tmp_path, body, warning):
    path = tmp_path / "a.onnx"
    editor.ask(f'<opset_import: ["": 18]> g (float[1,3,8,8] x) => (y) {{ y = {body} }}', path, "")
    told = cli("edit", path, "-o", path, "-e", "resize-input x [1,3,16,16]").stderr
    assert warning in told if warning else "keeps its" not in told and "stays as" not in told


def test_random_regroupings_are_right_or_refused(editor):
    """Axes are merged, split and shuffled at random. Often several have the same old size."""

    def build(seed, sizes):
        rng, net = random.Random(seed), Net()
        axes = [[name] for name in "chw"]
        x = net.input("x", [sizes[name] for name in "chw"])
        for _ in range(4):
            order = rng.sample(range(len(axes)), len(axes))
            names = [name for i in order for name in axes[i]]
            axes = [[names[0]]]
            for name in names[1:]:
                axes += [[*axes.pop(), name]] if rng.random() < 0.5 else [[name]]
            target = [int(np.prod([sizes[name] for name in axis])) for axis in axes]
            if rng.random() < 0.3:
                target[rng.randrange(len(target))] = -1
            x = net.CumSum(net.Reshape(net.Transpose(x, perm=order), target), -1)
        return net.model(x)

    done = 0
    for seed in range(150):
        rng = random.Random(seed)
        old = {name: rng.choice([1, 2, 4, 4, 4, 6]) for name in "chw"}
        new = old | {name: rng.choice([1, 2, 3, 4, 8]) for name in "hw"}
        try:
            edited = editor.valid(build(seed, old), "resize-input x [{c},{h},{w}]".format(**new))
        except Refused:
            continue
        assert_equivalent(edited, build(seed, new))
        done += 1
    assert done > 110
