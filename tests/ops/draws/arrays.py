"""Draws of elementwise operators, reductions, layout and indexing."""

import numpy as np
from onnx import helper, numpy_helper

from .node import NUMPY_TYPES, draws


@draws(
    "Abs Asinh Atan Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish Identity IsNaN"
    " IsInf LeakyRelu Mish Neg Not BitwiseNot Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus"
    " Softsign Swish Tanh ThresholdedRelu Size Dropout Binarizer"
)
def unary(d):
    d.offer(alpha=d.pick(0.3, 1.7), beta=0.4, gamma=1.2, lambd=1.0, bias=1.0, threshold=1.0)
    d.offer(approximate="tanh", detect_negative=d.flag(), detect_positive=d.flag())
    d.need(is_test=1)
    x = d.values(d.shape(empty=True))
    if d.op in ("IsNaN", "IsInf"):
        x = np.where(x > 1, d.rng.choice([np.nan, np.inf, -np.inf], x.shape), x).astype(x.dtype)
    return [x]


@draws("Acos Acosh Asin Atanh Log Reciprocal Sqrt Tan")
def bounded(d):
    low = 1.1 if d.op == "Acosh" else 0.1
    return [d.values(d.shape(empty=True), low=low, high=low + 0.8)]


@draws(
    "Add Sub Mul Div Mod And Or Xor Equal Less Greater LessOrEqual GreaterOrEqual BitwiseAnd"
    " BitwiseOr BitwiseXor BitShift StringConcat"
)
def binary(d):
    shape = d.shape(empty=True)
    a, b = (d.values(d.broadcastable(shape), low=-9, high=9) for _ in range(2))
    d.need(direction=d.pick("LEFT", "RIGHT"), fmod=int(d.dtype.kind == "f" or d.flag()))
    if d.op in ("Div", "Mod", "BitShift"):
        b = np.where((b == 0) | (d.op == "BitShift"), 3, b).astype(b.dtype)
    return [a, b]


@draws("Pow")
def power(d):
    shape = d.shape()
    exponents = d.values(d.broadcastable(shape), d.pick_type(1) if d.version > 7 else None, 0, 3)
    return [d.values(shape, low=1), exponents]


@draws("PRelu")
def prelu(d):
    shape = d.shape(1)
    return [d.values(shape), d.values(d.broadcastable(shape))]


@draws("Sum Mean Max Min")
def variadic(d):
    shape = d.shape(empty=True)
    return [
        d.values(d.broadcastable(shape) if d.version > 7 else shape) for _ in range(d.int(1, 4))
    ]


@draws("Where")
def where(d):
    shape, dtype = d.shape(empty=True), d.pick_type(1)
    inputs = [d.values(d.broadcastable(shape), each) for each in (bool, dtype, dtype)]
    d.dtype = dtype
    return inputs


@draws("Clip")
def clip(d):
    d.offer(min=-1.0, max=2.0)
    return [d.values(d.shape(empty=True)), d.maybe(d.values([])), d.maybe(d.values([], low=0))]


@draws("Cast")
def cast(d):
    target = np.dtype(d.pick(*sorted(set(NUMPY_TYPES.values()) - {"object"})))
    d.need(to=helper.np_dtype_to_tensor_dtype(target))
    if d.dtype.kind == "O":
        return [d.values(d.shape(), "int8", 0, 99).astype(str).astype(object)]
    return [d.values(d.shape(empty=True), low=0 if target.kind == "u" else -99, high=99)]


@draws(
    "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare"
    " ReduceLogSum ReduceLogSumExp"
)
def reduction(d):
    shape = d.ints(d.int(1, 3), 1, 3) if d.op == "ReduceProd" else d.shape(1)
    d.offer(keepdims=d.flag(), noop_with_empty_axes=d.flag())
    x = d.values(shape, low=1 if "Log" in d.op else -1, high=1.5)
    return [x, d.list_argument("axes", d.maybe(d.axes(len(shape))))]


@draws("ArgMax ArgMin Softmax LogSoftmax Hardmax LpNormalization Flatten")
def along_axis(d):
    shape = d.shape(2)
    d.offer(axis=d.axis(len(shape)), keepdims=d.flag(), select_last_index=d.flag(), p=d.int(1, 2))
    return [d.values(shape)]


@draws("CumSum CumProd")
def running(d):
    shape = d.ints(d.int(1, 3), 1, 5)
    d.offer(exclusive=d.flag(), reverse=d.flag())
    return [d.values(shape), np.array(d.axis(len(shape)), d.pick(np.int32, np.int64))]


@draws("TopK")
def top_k(d):
    shape, d.n_outputs = d.shape(1), 2
    axis = d.axis(len(shape))
    count = d.int(1, shape[axis])
    d.need(axis=axis, k=count, largest=d.flag())
    return [d.values(shape), np.array([count])]


@draws("Unique")
def unique(d):
    shape, d.n_outputs = d.shape(1, 3), 4
    d.offer(axis=d.axis(len(shape)), sorted=d.flag())
    x = d.values(shape, low=0, high=2)
    return [x.round() if x.dtype.kind == "f" else x]


@draws("NonZero")
def non_zero(d):
    x = d.values(d.shape(1, empty=True))
    return [np.where(d.values(x.shape, bool), x, "" if d.dtype.kind == "O" else 0).astype(d.dtype)]


@draws("Shape")
def shape_of(d):
    d.offer(start=d.int(-6, 6), end=d.int(-6, 6))
    return [d.values(d.shape(empty=True))]


@draws("Reshape")
def reshape(d):
    shape = d.shape(1)
    target = [int(size) for size in d.rng.permutation([*shape, 1])]
    target = [
        0 if d.flag() and shape[i : i + 1] == [size] else size for i, size in enumerate(target)
    ]
    target[d.int(0, len(shape))] = -1
    return [d.values(shape), d.list_argument("shape", target)]


@draws("Squeeze Unsqueeze")
def squeeze(d):
    shape = d.shape(1, empty=True)
    axes = d.axes(len(shape))
    for axis in axes:
        shape[axis] = 1
    x = d.values(shape)
    if d.op == "Unsqueeze":
        return [x.squeeze(tuple(axes)), d.list_argument("axes", axes)]
    return [x, d.list_argument("axes", d.maybe(axes))]


@draws("Transpose")
def transpose(d):
    shape = d.shape(1, 5, empty=True)
    d.offer(perm=d.rng.permutation(len(shape)).tolist())
    return [d.values(shape)]


@draws("Expand")
def expand(d):
    shape = d.shape()
    return [d.values(d.broadcastable(shape)), np.array(d.broadcastable(shape), np.int64)]


@draws("Tile")
def tile(d):
    shape = d.shape(1, 3)
    return [d.values(shape), np.array(d.ints(len(shape), 0, 3))]


@draws("Concat")
def concat(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    d.need(axis=axis)
    parts = []
    for size in d.ints(d.int(1, 4), 0, 4):
        shape[axis] = size
        parts.append(d.values(shape))
    return parts


@draws("Split")
def split(d):
    shape, d.n_outputs = d.shape(1), d.int(1, 3)
    axis, sizes = d.axis(len(shape)), d.maybe(d.ints(d.n_outputs, 1, 3))
    shape[axis] = sum(sizes) if sizes else d.n_outputs * 3 - (d.version >= 18) * d.flag()
    d.need(axis=axis, **({} if sizes else {"num_outputs": d.n_outputs}))
    return [d.values(shape), d.list_argument("split", sizes)]


@draws("Slice")
def slices(d):
    shape = d.shape(1)
    axes = d.axes(len(shape))
    starts = d.ints(len(axes), -7, 7)
    ends = [d.pick(d.int(-7, 7), d.int(-7, 7), 2**40, -(2**40)) for _ in axes]
    steps = np.array([d.pick(1, 1, 2, 3, -1, -2) for _ in axes])
    lists = {"starts": starts, "ends": ends, "axes": axes}
    return [d.values(shape), *(d.list_argument(*pair) for pair in lists.items()), d.maybe(steps)]


@draws("Pad")
def pad(d):
    shape = d.ints(d.int(1, 4), 3, 6)
    mode = d.pick("constant", "reflect", "edge", "wrap" if d.version >= 19 else "edge")
    axes = d.maybe(d.axes(len(shape))) if d.version >= 18 else None
    pads = d.ints(2 * len(axes or shape), -1 if mode == "constant" else 0, 2)
    d.need(mode=mode, value=1.5)
    value = d.maybe(d.values([]))
    return [d.values(shape), d.list_argument("pads", pads), value, d.list_argument("axes", axes)]


@draws("CenterCropPad")
def center_crop_pad(d):
    shape = d.shape(1)
    axes = d.axes(len(shape))
    d.need(axes=axes)
    return [d.values(shape), np.array(d.ints(len(axes), 1, 7))]


@draws("DepthToSpace SpaceToDepth")
def blocks(d):
    block = d.int(1, 3)
    d.need(blocksize=block, mode=d.pick("DCR", "CRD"))
    factors = [1, block**2, 1, 1] if d.op == "DepthToSpace" else [1, 1, block, block]
    return [d.values(np.multiply(d.ints(4, 1, 3), factors))]


@draws("Trilu EyeLike")
def triangle(d):
    d.offer(upper=d.flag(), k=d.int(-4, 4))
    return [d.values(d.shape(2, 4 if d.op == "Trilu" else 2)), d.maybe(np.array(d.int(-6, 6)))]


@draws("ReverseSequence")
def reverse_sequence(d):
    shape, time = d.shape(2), d.flag()
    d.need(time_axis=time, batch_axis=1 - time)
    return [d.values(shape), np.array(d.ints(shape[1 - time], 1, shape[time]))]


@draws("Gather")
def gather(d):
    shape = d.shape(1, 3)
    axis = d.axis(len(shape))
    d.need(axis=axis)
    if d.dtype.kind == "O":
        # ONNX Runtime copies only the first string of each slice.
        shape = shape[: axis % len(shape) + 1]
        d.need(axis=(axis := len(shape) - 1))
    low = -shape[axis] * (d.version >= 11)
    return [d.values(shape), d.values(d.shape(0, 2, True), d.pick_type(1), low, shape[axis] - 1)]


@draws("GatherElements ScatterElements Scatter")
def by_element(d):
    shape = d.shape(1, 3)
    axis = d.axis(len(shape))
    d.need(axis=axis)
    if d.dtype.kind in "fi" and d.dtype.itemsize > 2:
        d.offer(reduction=d.pick("add", "mul", "max" if d.version >= 18 else "none"))
    order = d.rng.random(shape).argsort(axis)[tuple(slice(d.int(1, size)) for size in shape)]
    indices = order - shape[axis] * d.flag() * (d.version >= 11)
    return [d.values(shape), indices, d.values(indices.shape)]


@draws("GatherND ScatterND")
def by_tuple(d):
    shape = d.shape(2)
    lead = d.flag() if "batch_dims" in d.schema.attributes else 0
    depth = d.int(1, len(shape) - lead)
    d.need(batch_dims=lead)
    sizes = shape[lead : lead + depth]
    flat = d.rng.permutation(int(np.prod(sizes)))[: d.int(1, 4)]
    indices = np.stack(np.unravel_index(flat, sizes), -1)
    indices = np.broadcast_to(indices, (*shape[:lead], *indices.shape))
    return [d.values(shape), indices, d.values([len(flat), *shape[depth:]])]


@draws("Compress")
def compress(d):
    shape = d.shape(1)
    d.offer(axis=d.axis(len(shape)))
    return [d.values(shape), d.values([d.int(1, shape[d.get("axis")])], bool)]


@draws("OneHot")
def one_hot(d):
    shape, d.dtype = d.shape(1, 2), np.dtype("int64")
    d.offer(axis=d.axis(len(shape) + 1))
    indices = d.values(shape, low=-6 * (d.version >= 11), high=6)
    return [indices, np.array(d.int(1, 5)), d.values([2], d.pick("float32", "int64"))]


@draws("Range")
def ranges(d):
    scale = 0.25 if d.dtype.kind == "f" else 1
    return [np.array(n * scale, d.dtype) for n in (*d.ints(2, -20, 20), d.pick(1, 3, -1, -4))]


@draws("ConstantOfShape")
def constant_of_shape(d):
    d.offer(value=numpy_helper.from_array(d.values([1], d.pick("float64", "int8", "bool"))))
    return [np.array(d.shape(empty=True), np.int64)]
