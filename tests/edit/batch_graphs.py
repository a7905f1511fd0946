"""Seeded random graphs for one item, whose operators pay no heed to where the batch is."""

import math

import numpy as np
from onnx import TensorProto, helper, numpy_helper

MAX_ELEMENTS = 600
MAX_RANK = 5


class Graph:
    """Each step takes a value as (name, shape), and gives another or None if it does not apply."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.opset = self.pick([9, 11, 13, 18])
        self.nodes, self.weights, self.values, self.n_names = [], [], [], 0

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def name(self):
        self.n_names += 1
        return f"v{self.n_names}"

    def constant(self, array, dtype=np.int64):
        self.weights.append(numpy_helper.from_array(np.array(array, dtype), self.name()))
        return self.weights[-1].name

    def weight(self, shape):
        return self.constant(self.rng.standard_normal(shape), np.float32)

    def add(self, op, *inputs, n_outputs=1, **attributes):
        outputs = [self.name() for _ in range(n_outputs)]
        self.nodes.append(helper.make_node(op, inputs, outputs, **attributes))
        return outputs[0]

    def add_moved(self, op, x, since, moved, **attributes):
        """`moved` are attributes before the opset `since`, and inputs from then on."""
        if self.opset < since:
            return self.add(op, x, **moved, **attributes)
        return self.add(op, x, *map(self.constant, moved.values()), **attributes)

    def axis(self, rank):
        return int(self.rng.integers(rank))

    def spell(self, axis, rank):
        return axis - rank if self.opset >= 11 and self.rng.random() < 0.4 else axis

    def size_of(self, x, axis):
        return self.add("Gather", self.add("Shape", x), self.constant([axis]))

    def target(self, x, shape, wanted):
        """As a constant, or with the sizes that `x` has too read from its shape."""
        if not wanted or self.rng.random() < 0.6:
            return self.constant(wanted)
        parts = [
            self.size_of(x, self.pick([i for i, own in enumerate(shape) if own == size]))
            if size in shape and self.rng.random() < 0.7
            else self.constant([size])
            for size in wanted
        ]
        return self.add("Concat", *parts, axis=0)

    def like(self, shape):
        """An earlier value with that shape, or a constant."""
        fitting = [name for name, own in self.values if own == shape]
        return self.pick([*fitting, self.weight(shape)])

    def step_unary(self, x, shape):
        return self.add(self.pick(["Tanh", "Neg", "Sigmoid"]), x), shape

    def step_binary(self, x, shape):
        other, other_shape = self.pick(self.values)
        try:
            wide = list(np.broadcast_shapes(shape, other_shape))
        except ValueError:
            other, wide = self.weight(shape[self.axis(len(shape) + 1) :]), shape
        return self.add(self.pick(["Add", "Sub", "Mul"]), x, other), wide

    def step_reshape(self, x, shape):
        wanted, left = [], math.prod(shape)
        while left > 1 and len(wanted) < 3:
            wanted.append(self.pick([size for size in range(1, left + 1) if left % size == 0]))
            left //= wanted[-1]
        wanted += [left] * self.pick([1, int(left > 1)])
        spelt = list(wanted)
        if spelt and self.rng.random() < 0.5:
            spelt[self.axis(len(spelt))] = -1
        for i in range(min(len(spelt), len(shape))):
            spelt[i] = 0 if spelt[i] == shape[i] and self.rng.random() < 0.3 else spelt[i]
        return self.add("Reshape", x, self.target(x, shape, spelt)), wanted

    def step_transpose(self, x, shape):
        perm = self.rng.permutation(len(shape)).tolist()
        return shape and (self.add("Transpose", x, perm=perm), [shape[i] for i in perm])

    def step_flatten(self, x, shape):
        cut = self.axis(len(shape) + 1)
        flat = [math.prod(shape[:cut]), math.prod(shape[cut:])]
        return shape and (self.add("Flatten", x, axis=cut), flat)

    def step_squeeze(self, x, shape):
        axes = [i for i, size in enumerate(shape) if size == 1 and self.rng.random() < 0.7]
        if not axes:
            return self.add("Squeeze", x), [size for size in shape if size != 1]
        spelt = [self.spell(axis, len(shape)) for axis in axes]
        left = [size for i, size in enumerate(shape) if i not in axes]
        return self.add_moved("Squeeze", x, 13, {"axes": spelt}), left

    def step_unsqueeze(self, x, shape):
        axis = self.axis(len(shape) + 1)
        moved = {"axes": [self.spell(axis, len(shape) + 1)]}
        return self.add_moved("Unsqueeze", x, 13, moved), [*shape[:axis], 1, *shape[axis:]]

    def step_reduce(self, x, shape):
        axes = [i for i in range(len(shape)) if self.rng.random() < 0.4]
        keeps = self.pick([0, 1])
        left = np.zeros(shape).sum(tuple(axes) or None, keepdims=keeps).shape
        op, since = self.pick([("ReduceSum", 13), ("ReduceMax", 18), ("ReduceL2", 18)])
        moved = {"axes": [self.spell(axis, len(shape)) for axis in axes]} if axes else {}
        return shape and (self.add_moved(op, x, since, moved, keepdims=keeps), list(left))

    def step_expand(self, x, shape):
        wide = [self.pick([1, 1, 2]) if size == 1 else size for size in shape]
        wide = [self.pick([1, 2])] * self.pick([0, 0, 1]) + wide
        return wide and (self.add("Expand", x, self.target(x, shape, wide)), wide)

    def step_fill(self, x, shape):
        value = numpy_helper.from_array(np.float32([0.5]))
        filled = self.add("ConstantOfShape", self.target(x, shape, shape), value=value)
        return self.add("Add", filled, x), shape

    def step_size(self, x, shape):
        size = self.add("Cast", self.add("Size", x), to=TensorProto.FLOAT)
        return self.add("Div", x, size), shape

    def step_tile(self, x, shape):
        repeats = [self.pick([1, 1, 2]) for _ in shape]
        tiled = [size * times for size, times in zip(shape, repeats, strict=True)]
        return shape and (self.add("Tile", x, self.constant(repeats)), tiled)

    def step_slice(self, x, shape):
        starts = [self.pick([0, 0, size // 2]) for size in shape]
        ends = [self.pick([size, size, size + 5, size // 2 + 1]) for size in shape]
        left = [
            min(end, size) - start for start, end, size in zip(starts, ends, shape, strict=True)
        ]
        if shape and self.opset >= 10:
            return self.add("Slice", x, self.constant(starts), self.target(x, shape, ends)), left
        return shape and (self.add("Slice", x, starts=starts, ends=ends), left)

    def step_pad(self, x, shape):
        pads = [self.pick([0, 0, 0, 1]) for _ in shape * 2]
        padded = [size + pads[i] + pads[i + len(shape)] for i, size in enumerate(shape)]
        return shape and (self.add_moved("Pad", x, 11, {"pads": pads}), padded)

    def step_matmul(self, x, shape):
        fitting = [(name, own) for name, own in self.values if shape and own[-2:][:1] == shape[-1:]]
        weight = [*shape[-1:], 2]
        other, other_shape = self.pick([*fitting, (self.weight(weight), weight)])
        try:
            product = (np.zeros(shape) @ np.zeros(other_shape)).shape
        except ValueError:
            return None
        return self.add("Tanh", self.add("MatMul", x, other)), list(product)

    def step_gemm(self, x, shape):
        if len(shape) != 2:
            return None
        flips = self.pick([0, 1])
        result = [shape[flips], 3]
        weight = self.weight([shape[1 - flips], 3])
        return self.add("Gemm", x, weight, self.like(result), transA=flips), result

    def step_einsum(self, x, shape):
        if self.opset < 12 or len(shape) < 2:
            return None
        equation = self.pick(["...ij,...kj->...ik", "...ij,...ij->...j", "i...,i...", "...i,...i"])
        result = np.einsum(equation, np.zeros(shape), np.zeros(shape)).shape
        return self.add("Einsum", x, self.like(shape), equation=equation), list(result)

    def step_conv(self, x, shape):
        if len(shape) not in (3, 4):
            return None
        kernel = self.weight([2, shape[1]] + [1] * (len(shape) - 2))
        return self.add("Conv", x, kernel), [shape[0], 2, *shape[2:]]

    def step_gru(self, x, shape):
        if len(shape) != 3:
            return None
        weights = self.weight([1, 6, shape[2]]), self.weight([1, 6, 2])
        lengths = self.constant([shape[0]] * shape[1], np.int32)
        state = self.like([1, shape[1], 2])
        result = self.add("GRU", x, *weights, "", lengths, state, hidden_size=2)
        return result, [shape[0], 1, shape[1], 2]

    def step_along(self, x, shape):
        if not shape:
            return None
        axis = self.axis(len(shape))
        size, spelt = shape[axis], self.spell(axis, len(shape))

        def resized(*sizes):
            return [*shape[:axis], *sizes, *shape[axis + 1 :]]

        op = self.pick(["Softmax", "Concat", "Split", "Gather", "ArgMax", "CumSum", "Elements"])
        if op == "Softmax" and size > 1:
            return self.add(op, x, axis=spelt), shape
        if op == "Concat":
            return self.add(op, self.like(shape), x, axis=spelt), resized(2 * size)
        if op == "Split":
            sizes = [1, size - 1] if size > 1 else [1]
            moved = {"split": sizes}
            return self.add_moved(op, x, 13, moved, axis=spelt, n_outputs=len(sizes)), resized(1)
        if op == "Gather":
            indices = self.rng.integers(size, size=self.pick([(), (1,), (2,)]))
            return self.add(op, x, self.constant(indices), axis=spelt), resized(*indices.shape)
        if op == "ArgMax" and self.opset >= 11 and len(shape) <= 3:
            best = self.add(op, x, axis=spelt, keepdims=0)
            return self.add("Gather", self.like(shape), best, axis=axis), resized(*resized())
        if op == "CumSum" and self.opset >= 11:
            return self.add(op, x, self.constant(spelt)), shape
        if op == "Elements" and self.opset >= 11:
            indices = self.constant(self.rng.integers(size, size=resized(2)))
            return self.add("GatherElements", x, indices, axis=spelt), resized(2)
        return None

    def step_by_lists(self, x, shape):
        if self.opset < 11 or not shape:
            return None
        depth = self.axis(len(shape)) + 1
        indices = self.constant([[self.axis(size) for size in shape[:depth]]])
        part = [1, *shape[depth:]]
        if self.rng.random() < 0.5:
            return self.add("GatherND", x, indices), part
        return self.add("ScatterND", self.like(shape), indices, self.like(part)), shape

    def body(self, inputs, build):
        outer, self.nodes = self.nodes, []
        infos = [helper.make_tensor_value_info(name, *rest) for name, *rest in inputs]
        results = [helper.make_empty_tensor_value_info(name) for name in build()]
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, self.name(), infos, results)

    def there_and_back(self, x, shape):
        flat = self.add("Reshape", x, self.constant([1, -1]))
        return self.add("Reshape", self.add("Softmax", flat), self.constant(shape))

    def step_if(self, x, shape):
        branches = {
            "then_branch": self.body([], lambda: [self.there_and_back(x, shape)]),
            "else_branch": self.body([], lambda: [self.add("Neg", self.like(shape))]),
        }
        return self.add("If", self.constant(self.pick([0, 1]), bool), **branches), shape

    def step_loop(self, x, shape):
        turn, going, state = self.name(), self.name(), self.name()
        inputs = [
            (turn, TensorProto.INT64, []),
            (going, TensorProto.BOOL, []),
            (state, TensorProto.FLOAT, shape),
        ]

        def build():
            following = self.there_and_back(self.add("Add", state, x), shape)
            return [self.add("Identity", going), following, self.add("Neg", state)]

        start = self.constant(2), self.constant(True, bool), self.like(shape)
        self.add("Loop", *start, n_outputs=2, body=self.body(inputs, build))
        return self.pick(list(zip(self.nodes[-1].output, [shape, [2, *shape]], strict=True)))

    def step_scan(self, x, shape):
        if len(shape) < 2:
            return None
        axis, place = self.axis(len(shape)), self.axis(len(shape))
        rest = shape[:axis] + shape[axis + 1 :]
        state, row = self.name(), self.name()

        def build():
            total = self.there_and_back(self.add("Add", state, row), rest)
            return [total, self.add("Neg", total)]

        body = self.body([(name, TensorProto.FLOAT, rest) for name in (state, row)], build)
        axes = {"scan_input_axes": [axis], "scan_output_axes": [place]}
        self.add("Scan", self.like(rest), x, n_outputs=2, body=body, num_scan_inputs=1, **axes)
        return self.nodes[-1].output[1], [*rest[:place], shape[axis], *rest[place:]]


def random_model(seed, count=1):
    """The input has the shape [count, ...]. With an odd seed, its second size has a name."""
    graph = Graph(seed)
    steps = [getattr(graph, name) for name in dir(graph) if name.startswith("step_")]
    steps += [graph.step_reshape, graph.step_along] * 3
    if count > 1:
        # That would give an item another result than it has among two.
        steps.remove(graph.step_size)
    shape = [count, *graph.pick([[4], [2, 3], [3, 1, 2], [2, 2, 2], [4, 6]])]
    graph.values.append(("x", shape))
    while len(graph.values) < (8 if count == 1 else 4):
        n_nodes = len(graph.nodes)
        value = graph.pick(steps)(*graph.pick(graph.values[-2:]))
        if value and math.prod(value[1]) <= MAX_ELEMENTS and len(value[1]) <= MAX_RANK:
            graph.values.append(value)
        else:
            del graph.nodes[n_nodes:]

    def declare(name, sizes):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, sizes)

    inputs = [declare("x", [count, "S", *shape[2:]] if seed % 2 else shape)]
    outputs = [declare(*value) for value in graph.values[-3:]]
    proto = helper.make_graph(graph.nodes, "random", inputs, outputs, graph.weights)
    opsets = [helper.make_opsetid("", graph.opset)]
    return helper.make_model(proto, opset_imports=opsets, ir_version=8), shape[1]
