"""Seeded small graphs with the traits that mislead rewrites, and feeds that bring those out."""

import numpy as np
import onnx
from edit_testing import run
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
# How the first two axes of the inputs x and z are declared. 1 is a batch that can be made dynamic.
NAMINGS = [
    (("N", "S"), ("N", "T")),
    (("None", "None"), ("None", "None")),
    (("?", None), (-1, "?")),
    (("N", "past"), ("N", "past + 1")),
    ((1, "S"), (1, "T")),
    ((1, 3), (1, 3)),
]
BLANKS = {"None", "?", None, -1}
FIRST_SIZES = [2, 3, 2, 4]
TRAITS = []


def trait(function):
    TRAITS.append(function)
    return function


class Graph:
    """Grows by one trait at a time, and takes back each on which ONNX Runtime fails."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.naming = NAMINGS[seed % len(NAMINGS)]
        self.nodes, self.constants, self.stored = [], [], []
        self.count = 0
        self.feed = self.make_feed(FIRST_SIZES)
        self.shapes = {name: array.shape for name, array in self.feed.items()}
        for _ in range(self.rng.integers(3, 8)):
            self.grow()

    def make_feed(self, sizes):
        by_name, feed, sizes = {}, {}, iter(sizes)
        for name, declared in zip("xz", self.naming, strict=True):
            shape = []
            for dim, size in zip(declared, sizes, strict=False):
                if dim in BLANKS:
                    shape.append(size)
                else:
                    shape.append(dim if isinstance(dim, int) else by_name.setdefault(dim, size))
            # Quarters are exact in 16 bits, so that only the rewrite can round.
            feed[name] = np.float32(self.rng.integers(-8, 9, [*shape, 4]) / 4)
        return feed

    def feeds(self):
        sizes = [FIRST_SIZES, [1] * 4, [2, 3, 5, 7], [2, 0, 2, 1], [0, 3, 0, 3], [0] * 4]
        rows, *lengths = self.rng.integers(0, 4, 3)
        feeds = [self.make_feed(one) for one in [*sizes, [rows, lengths[0], rows, lengths[1]]]]
        return [*feeds, {name: 0 * array for name, array in self.feed.items()}]

    def grow(self):
        marks = len(self.nodes), len(self.constants), len(self.stored)
        x = self.pick([*self.shapes, *list(self.shapes)[-1:] * 4])
        try:
            y = self.pick(TRAITS)(self, x, self.shapes[x])
            shape = run(self.model([y]), self.feed)[0].shape
            assert 1 <= len(shape) <= 6 and np.prod(shape) < 2000
            self.shapes[y] = shape
        except Exception:  # ONNX Runtime's errors have no common class.
            del self.nodes[marks[0] :], self.constants[marks[1] :], self.stored[marks[2] :]

    def model(self, outputs=None):
        names = outputs or list(self.shapes)[2:][-3:] or ["x"]
        graph = helper.make_graph(
            self.nodes,
            "random",
            [
                floats(name, [*(None if dim == -1 else dim for dim in declared), 4])
                for name, declared in zip("xz", self.naming, strict=True)
            ],
            [floats(name, None if outputs else [None] * len(self.shapes[name])) for name in names],
            self.constants,
            value_info=[info for info in self.stored if info.name not in names],
        )
        if self.naming[1][0] == -1:
            graph.input[1].type.tensor_type.shape.dim[0].dim_value = -1
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def operand(self, given):
        if isinstance(given, str):
            return given
        array = np.asarray(given)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, self.name()))
        return self.constants[-1].name

    def op(self, op_type, *inputs, **attributes):
        names = [self.operand(given) for given in inputs]
        self.nodes.append(helper.make_node(op_type, names, [self.name()], **attributes))
        return self.nodes[-1].output[0]

    def axis(self, shape):
        return int(self.rng.integers(-len(shape), len(shape)))

    def size(self, x, axis):
        return self.op("Gather", self.op("Shape", x), [axis])

    def any_size(self):
        x = self.pick(list(self.shapes))
        return self.size(x, self.axis(self.shapes[x]))

    def size_expression(self):
        size = self.any_size()
        form = self.pick(["plain", "plain", "two", "constant", "float"])
        if form == "two":
            return self.op(self.pick(["Add", "Sub", "Mul", "Min", "Max"]), size, self.any_size())
        if form == "constant":
            operator = self.pick(["Add", "Sub", "Div", "Mod", "Min", "Max"])
            return self.op(operator, size, [self.pick([1, 2])])
        if form == "float":
            half = self.op("Div", self.op("Cast", size, to=TensorProto.FLOAT), 2.0)
            return self.op("Cast", self.op("Ceil", half), to=TensorProto.INT64)
        return size

    def body(self, op_type, x):
        node = helper.make_node(op_type, [x], [self.name()])
        return helper.make_graph([node], "body", [], [floats(node.output[0], None)])


def floats(name, shape):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


@trait
def idle_arithmetic(g, x, shape):
    return g.op(g.pick(["Mul", "Div"]), g.op("Add", x, 0.0), g.pick([1.0, [1.0], [[1.0]]]))


@trait
def unsqueeze_twice(g, x, shape):
    return g.op("Unsqueeze", g.op("Unsqueeze", x, [g.axis(shape)]), [g.axis(shape)])


@trait
def squeeze(g, x, shape):
    return g.op("Squeeze", x, [shape.index(1)])


@trait
def transpose(g, x, shape):
    return g.op("Transpose", x, perm=g.rng.permutation(len(shape)).tolist())


@trait
def flatten(g, x, shape):
    return g.op("Flatten", x, axis=g.axis(shape))


@trait
def merge_axes(g, x, shape):
    sizes = [g.size(x, axis) for axis in range(len(shape))]
    at = g.rng.integers(len(shape) - 1)
    # With allowzero, the standard forbids a -1 beside a 0.
    merged, allowzero = g.pick([([-1], 0), (g.op("Mul", *sizes[at : at + 2]), g.pick([0, 1]))])
    sizes[at : at + 2] = [merged]
    return g.op("Reshape", x, g.op("Concat", *sizes, axis=0), allowzero=allowzero)


@trait
def reshape_like_another(g, x, shape):
    other = g.pick([name for name, its in g.shapes.items() if np.prod(its) == np.prod(shape)])
    return g.op("Reshape", g.pick([x, flatten(g, x, shape)]), g.op("Shape", other))


@trait
def slice_by_size(g, x, shape):
    end = g.pick([g.size_expression(), [1], [-1], [2**63 - 1]])
    return g.op("Slice", x, [g.pick([0, 0, 1, -1])], end, [g.axis(shape)])


@trait
def append_cache(g, x, shape):
    return g.op("Concat", *g.pick([("x", "z"), (x, x)]), axis=1)


@trait
def branch_on_size(g, x, shape):
    other = g.pick([[0], [1], g.size_expression()])
    condition = g.op(g.pick(["Greater", "Equal", "Less"]), g.size_expression(), other)
    return g.op("If", condition, then_branch=g.body("Neg", x), else_branch=g.body("Abs", x))


@trait
def add_size(g, x, shape):
    return g.op("Add", x, g.op("Cast", g.size_expression(), to=TensorProto.FLOAT))


@trait
def positions(g, x, shape):
    count = g.op("Squeeze", g.size_expression())
    return g.op("Cast", g.op("Range", 0, count, 1), to=TensorProto.FLOAT)


@trait
def expand_like_another(g, x, shape):
    return g.op("Expand", x, g.op("Shape", g.pick(list(g.shapes))))


@trait
def stale_type(g, x, shape):
    y = g.op("Gelu", x, domain="com.microsoft")
    g.stored.append(floats(y, [1, *shape[1:]]))
    return add_size(g, g.op("Add", y, g.op("Cast", g.size(y, 0), to=TensorProto.FLOAT)), shape)


@trait
def linear(g, x, shape):
    weight = g.rng.integers(-2, 3, (shape[-1], 4)) / 2
    return g.op("Add", g.op("MatMul", x, weight), [0.5, 1.0, 0.0, -1.0])


@trait
def masked_softmax(g, x, shape):
    hidden = g.op("Cast", g.op("Equal", g.pick(["x", "z"]), 0.0), to=TensorProto.FLOAT)
    mask = g.op("Mul", hidden, float(g.pick([np.finfo(np.float32).min, -1e9, -1e4])))
    return g.op("Softmax", g.op("Add", x, mask), axis=g.axis(shape))


@trait
def guarded_norm(g, x, shape):
    norm = g.op("ReduceL2", g.pick(["x", "z"]), axes=[-1])
    return g.op("Div", g.op("Mul", x, norm), g.op("Clip", norm, 1e-12))


@trait
def far_scales(g, x, shape):
    factor = g.pick([1e9, 1e5, 1e-9])
    return g.op("Mul", g.op("Div", x, factor), factor)


@trait
def ids_as_floats(g, x, shape):
    ids = g.op("Cast", g.op("Add", g.op("Mul", "x", 4.0), 4099.0), to=TensorProto.INT64)
    return g.op("Gather", np.arange(4200) % 7 / 2, ids)


@trait
def resize_by_computed_scales(g, x, shape):
    scales = g.op("Concat", [1.0] * (len(shape) - 1), [g.pick([0.5, 1.25, 1.7501, 2.0])], axis=0)
    return g.op("Resize", x, "", scales, nearest_mode=g.pick(["floor", "round_prefer_floor"]))


@trait
def stack_in_a_loop(g, x, shape):
    count, going, again, item = (g.name() for _ in range(4))
    flag = helper.make_tensor_value_info
    body = helper.make_graph(
        [helper.make_node("Identity", [going], [again]), helper.make_node("Neg", [x], [item])],
        "body",
        [flag(count, TensorProto.INT64, []), flag(going, TensorProto.BOOL, [])],
        [flag(again, TensorProto.BOOL, []), floats(item, None)],
    )
    # The standard leaves the shape open after no pass at all, so there would be no right result.
    return g.op("Loop", g.op("Squeeze", g.op("Add", g.any_size(), [1])), True, body=body)


def describe(model):
    return onnx.printer.to_text(model)[:6000]
