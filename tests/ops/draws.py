"""Random single-node models: shapes, attributes, element types and versions for each operator."""

from dataclasses import dataclass, field

import numpy as np
from onnx import defs, helper, numpy_helper
from ops_testing import single_node

DRAWS = {}
NUMPY_TYPES = {"float": "float32", "double": "float64", "string": "object"} | {
    name: name for name in "float16 bool int8 int16 int32 int64 uint8 uint16 uint32 uint64".split()
}
WORDS = np.array(["", "a", "A", "b c", " d  e ", "ab,,c", "Straße", "ÉTÉ", "12", "a1_b"], object)
SCHEMAS = {}
for _schema in defs.get_all_schemas_with_history():
    if not _schema.deprecated:
        SCHEMAS.setdefault(_schema.name, {})[_schema.since_version] = _schema


@dataclass
class Draw:
    """One node in the making. The functions below fill in its attributes, and give its inputs."""

    op: str
    rng: np.random.Generator
    version: int
    attributes: dict = field(default_factory=dict)
    n_outputs: int = 1

    def __post_init__(self):
        self.schema = SCHEMAS[self.op][self.version]
        self.dtype = self.pick_type(0) if self.schema.inputs else None

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def floats(self, count, low=-1, high=1):
        return self.rng.uniform(low, high, count).tolist()

    def flag(self):
        return self.int(0, 1)

    def maybe(self, value):
        return value if self.flag() else None

    def pick_type(self, index):
        names = sorted(name[7:-1] for name in self.schema.inputs[index].types)
        usable = [NUMPY_TYPES[name] for name in names if name in NUMPY_TYPES]
        return np.dtype(self.pick(*usable, *["float32"] * 2 * ("float32" in usable)))

    def shape(self, least=0, most=4, empty=False):
        low = 0 if empty and self.int(0, 7) == 0 else 1
        dims = self.ints(self.int(least, most), low, 5)
        if dims and self.int(0, 3) == 0:
            dims[self.int(0, len(dims) - 1)] = self.int(8, 40)
        return dims

    def broadcastable(self, shape):
        return [self.pick(size, size, 1) for size in shape[self.int(0, len(shape)) :]]

    def axis(self, rank, since=11):
        return self.int(-rank if self.version >= since else 0, rank - 1)

    def axes(self, rank, least=1):
        chosen = self.rng.permutation(rank)[: self.int(min(least, rank), rank)]
        return [int(axis) - rank * self.flag() * (self.version >= 11) for axis in chosen]

    def values(self, shape, dtype=None, low=-3, high=3):
        dtype = np.dtype(dtype or self.dtype)
        if dtype.kind == "O":
            return np.asarray(self.rng.choice(WORDS, shape), object)
        if dtype.kind == "f":
            return self.rng.uniform(low, high, shape).astype(dtype)
        low, high = (0, 1) if dtype.kind == "b" else (int(np.ceil(low)), int(high))
        return self.rng.integers(max(low, 0) if dtype.kind == "u" else low, high + 1, shape).astype(
            dtype
        )

    def need(self, **attributes):
        self.attributes |= {
            name: value for name, value in attributes.items() if name in self.schema.attributes
        }

    def offer(self, **attributes):
        self.need(**{name: value for name, value in attributes.items() if self.int(0, 2)})

    def get(self, name, default=0):
        return self.attributes.get(name, default)

    def list_argument(self, name, values):
        """An attribute in old versions, and in new ones the input that is returned."""
        if values is not None and name in self.schema.attributes:
            self.need(**{name: values})
            return None
        return None if values is None else np.array(values, np.int64)

    def model(self, inputs, opset=None):
        inputs = inputs[: self.schema.max_input]
        return single_node(
            self.op,
            opset or self.version,
            inputs,
            self.attributes,
            self.n_outputs,
            self.schema.domain,
        )


def draws(names):
    def register(function):
        DRAWS.update(dict.fromkeys(names.split(), function))
        return function

    return register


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


@draws("MatMul")
def matmul(d):
    m, n, k = d.ints(3, 1, d.pick(5, 40, 40, 300))
    batch = d.ints(d.int(0, 2), 1, 3)
    a = d.pick([k], *[[*d.broadcastable(batch), m, k]] * 4)
    return [d.values(a), d.values(d.pick([k], *[[*d.broadcastable(batch), k, n]] * 4))]


@draws("Gemm")
def gemm(d):
    m, n, k = d.ints(3, 1, d.pick(5, 40, 300))
    d.offer(transA=d.flag(), transB=d.flag(), alpha=2.0, beta=3.0)
    bias = d.values(d.broadcastable([m, n]))
    a, b = [k, m] if d.get("transA") else [m, k], [n, k] if d.get("transB") else [k, n]
    return [d.values(a), d.values(b), d.maybe(bias) if d.version >= 11 else bias]


@draws("Det")
def determinant(d):
    return [d.values(d.ints(d.int(0, 2), 1, 3) + [d.int(1, 4)] * 2)]


@draws("Einsum")
def einsum(d):
    sizes = dict(zip("abcdE", d.ints(5, 1, 4), strict=True))
    hidden = d.ints(d.int(0, 2), 1, 3)
    terms = ["".join(d.rng.choice(list(sizes), d.int(1, 3))) for _ in range(d.int(1, 3))]
    kept = d.rng.permutation(sorted(set("".join(terms))))[: d.int(0, 3)]
    dots = "..." if hidden else ""
    result = d.pick("", f" -> {dots}{''.join(kept)}")
    d.need(equation=",".join(dots + term for term in terms) + result)
    return [d.values(hidden + [sizes[letter] for letter in term]) for term in terms]


def window(d, rank, automatic=True):
    """Chooses a window's attributes, and returns its size and that of an image that fits."""
    kernel = d.pick(d.ints(rank, 1, 4), [3] * rank, [1] * rank)
    d.offer(strides=d.pick(d.ints(rank, 1, 3), [1] * rank, [2] * rank))
    if automatic and d.int(0, 3) == 0:
        d.need(auto_pad=d.pick("SAME_UPPER", "SAME_LOWER", "VALID"))
        kernel = np.maximum(kernel, d.get("strides", 1)).tolist()
    else:
        d.offer(pads=[d.int(0, size - 1) for size in kernel * 2])
        d.offer(dilations=d.pick(d.ints(rank, 1, 2), [1] * rank))
    return kernel, [2 * size + d.int(0, d.pick(4, 60 // rank**2 + 8)) for size in kernel]


def convolution_shapes(d):
    kernel, image = window(d, d.pick(1, 2, 2, 2, 3), d.op != "ConvTranspose")
    groups = d.pick(1, 1, 2, 7)
    channels, filters = d.pick([1, 1], d.ints(2, 1, 4), d.ints(2, 1, 4 + 70 // groups))
    d.need(group=groups)
    weights = [groups * filters, channels]
    if d.op == "ConvTranspose":
        weights = [groups * channels, filters]
    return [d.int(1, 2), groups * channels, *image], weights + kernel, groups * filters


@draws("Conv ConvTranspose")
def convolution(d):
    x, weights, filters = convolution_shapes(d)
    d.offer(output_padding=[d.int(0, step - 1) for step in d.get("strides", [1] * (len(x) - 2))])
    return [d.values(x, None, -1, 1), d.values(weights, None, -1, 1), d.maybe(d.values([filters]))]


@draws("MaxPool AveragePool LpPool")
def pool(d):
    kernel, image = window(d, d.int(1, 3))
    d.need(kernel_shape=kernel)
    d.offer(count_include_pad=d.flag(), storage_order=d.flag(), p=d.int(1, 3))
    d.offer(ceil_mode=d.flag() * ("auto_pad" not in d.attributes))
    d.n_outputs = d.int(1, d.schema.max_output)
    return [d.values(d.ints(2, 1, 3) + image, low=-9, high=9)]


@draws("GlobalAveragePool GlobalMaxPool GlobalLpPool LRN")
def whole_channels(d):
    d.need(size=d.pick(1, 3, 5), p=d.int(1, 3), alpha=0.1)
    return [d.values(d.shape(4, 4) if d.op == "LRN" else d.shape(3, 5))]


@draws("Col2Im")
def col2im(d):
    # ONNX Runtime is right in two dimensions only.
    kernel, image = window(d, 2, False)
    d.dtype = np.dtype(d.pick("float32", "float64"))
    rank = len(kernel)
    pads = np.reshape(d.get("pads", [0] * 2 * rank), (2, rank)).sum(0)
    reach = np.subtract(kernel, 1) * d.get("dilations", 1) + 1
    count = np.prod((image + pads - reach) // d.get("strides", 1) + 1)
    return [d.values([2, 2 * np.prod(kernel), count]), np.array(image), np.array(kernel)]


@draws("BatchNormalization InstanceNormalization GroupNormalization")
def by_channel(d):
    shape, groups = [*d.shape(2, 3), 6], d.int(1, 3)
    shape[1] *= groups
    d.need(num_groups=groups, epsilon=0.01)
    return [d.values(shape), *(d.values(shape[1:2], low=0.5) for _ in range(4))]


@draws("LayerNormalization RMSNormalization")
def by_layer(d):
    shape = [*d.shape(0, 3), d.int(3, 40)]
    axis = d.axis(len(shape))
    d.need(axis=axis, epsilon=0.01)
    d.n_outputs = d.int(1, d.schema.max_output) if d.dtype == "float32" else 1
    return [d.values(shape), d.values(shape[axis:]), d.maybe(d.values(shape[axis:]))]


@draws("MeanVarianceNormalization")
def mean_variance(d):
    d.offer(axes=d.pick([2, 3], [0, 1], [1, 3]))
    return [d.values(d.ints(4, 3, 5))]


@draws("RNN GRU LSTM")
def recurrent(d):
    gates = {"RNN": 1, "GRU": 3, "LSTM": 4}[d.op]
    steps, batch, width, hidden = d.ints(4, 1, 6)
    direction = d.pick("forward", "reverse", "bidirectional")
    n = 1 + (direction == "bidirectional")
    d.need(hidden_size=hidden, direction=direction)
    d.offer(linear_before_reset=d.flag(), input_forget=d.flag(), clip=0.8)
    if d.flag():
        count = n * max(gates - 1, 1)
        d.need(activations=[d.pick("Tanh", "Sigmoid", "Softsign", "Relu") for _ in range(count)])
    d.n_outputs = d.schema.max_output

    def small(*shape):
        return d.values(shape, low=-0.7, high=0.7)

    return [
        small(steps, batch, width),
        small(n, gates * hidden, width),
        small(n, gates * hidden, hidden),
        d.maybe(small(n, 2 * gates * hidden)),
        d.maybe(d.values([batch], "int32", 1, steps)),
        *(d.maybe(small(n, batch, hidden)) for _ in range(2)),
        d.maybe(small(n, 3 * hidden)),
    ]


@draws("Attention")
def attention(d):
    batch, heads, length, width, value_width = d.ints(5, 1, 4)
    queries, past = heads * d.int(1, 2), d.pick(0, 3)
    d.offer(is_causal=d.flag(), scale=0.4, softcap=1.5)
    shapes = [[queries, width], [heads, width], [heads, value_width]]
    if d.flag():
        d.need(q_num_heads=queries, kv_num_heads=heads)
        inputs = [d.values([batch, length, n * size]) for n, size in shapes]
    else:
        inputs = [d.values([batch, n, length, size]) for n, size in shapes]
    mask = d.values([*d.broadcastable([batch, queries]), length, past + length], d.pick(None, bool))
    mask[..., 0] = 1
    d.n_outputs = 3 if past else 1
    return [*inputs, d.maybe(mask), *(d.values([batch, n, past, w]) for n, w in shapes[1:] if past)]


@draws("RotaryEmbedding")
def rotary(d):
    batch, heads, length, half = d.ints(4, 1, 4)
    turned = d.int(1, half)
    d.need(interleaved=d.flag(), num_heads=heads, rotary_embedding_dim=2 * turned)
    positions = d.maybe(d.values([batch, length], "int64", 0, 8))
    cache = [batch, length, turned] if positions is None else [9, turned]
    shape = d.pick([batch, heads, length, 2 * half], [batch, length, heads * 2 * half])
    return [d.values(shape), d.values(cache), d.values(cache), positions]


@draws("Resize Upsample")
def resize(d):
    mode = d.pick("nearest", "linear", "cubic" if d.version >= 11 else "linear")
    if mode != "nearest":
        d.dtype = np.dtype("float32")
    shape = d.ints(2, 1, 2) + d.ints(2, 4, 9)
    choices = [1.25, 1.5, 2, 3] + [0.5, 0.75, 0.6] * (d.op == "Resize")
    scales = np.array([1, 1, d.pick(*choices), d.pick(*choices)], np.float32)
    transformation = d.pick(
        *"half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize".split(),
        "half_pixel_symmetric" if d.version >= 19 else "half_pixel",
    )
    d.need(mode=mode, scales=scales.tolist(), coordinate_transformation_mode=transformation)
    d.offer(cubic_coeff_a=-0.5, extrapolation_value=2.0, exclude_outside=int(mode == "cubic"))
    if d.version < 11:
        return [d.values(shape), scales]
    # Other modes often land on the edge between two pixels, where rounding errors decide.
    if mode == "nearest":
        d.need(coordinate_transformation_mode=d.pick("asymmetric", "half_pixel"))
        d.need(nearest_mode=d.pick("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"))
        scales[2:] = d.pick(0.5, 2, 4), d.pick(0.5, 1, 2)
    elif transformation != "tf_crop_and_resize":
        d.offer(antialias=int(transformation == "half_pixel"))
    region = np.array([0, 0, *d.floats(2, -0.2, 0.4), 1, 1, *d.floats(2, 0.6, 1.2)], np.float32)
    if mode == "nearest" or d.flag():
        return [d.values(shape), region, scales]
    sizes = np.array(shape[:2] + [size + d.pick(-3, -1, 1, 7) for size in shape[2:]])
    return [d.values(shape), region, scales[:0] if d.version < 13 else None, sizes]


@draws("GridSample")
def grid_sample(d):
    d.dtype = np.dtype("float32")
    rank, prefix = (2, "bi") if d.version < 20 else (d.int(2, 3), "")
    d.offer(
        mode=d.pick("nearest", prefix + "linear", prefix + ("cubic" if rank == 2 else "linear"))
    )
    d.offer(padding_mode=d.pick("zeros", "border", "reflection"), align_corners=d.flag())
    grid = d.values([2, *d.ints(rank, 1, 4), rank], None, -1.8, 1.8)
    return [d.values([2, d.int(1, 3), *d.ints(rank, 2, 6)]), grid]


@draws("AffineGrid")
def affine_grid(d):
    rank = d.int(2, 3)
    d.offer(align_corners=d.flag())
    return [d.values([2, rank, rank + 1]), np.array([2, 1, *d.ints(rank, 2, 5)])]


@draws("RoiAlign MaxRoiPool")
def regions(d):
    count, d.dtype = d.int(1, 4), np.dtype("float32")
    d.need(output_height=d.int(1, 3), output_width=d.int(1, 3), pooled_shape=d.ints(2, 1, 3))
    d.offer(sampling_ratio=d.int(0, 3), spatial_scale=0.5, mode=d.pick("avg", "max"))
    d.offer(coordinate_transformation_mode=d.pick("half_pixel", "output_half_pixel"))
    corners = np.sort(d.values([count, 2, 2], None, -2, 14), 1).reshape(count, 4)
    x, images = d.values([2, 3, 9, 11]), d.values([count], "int64", 0, 1)
    if d.op == "RoiAlign":
        return [x, corners, images]
    return [x, np.column_stack([images, corners]).astype(d.dtype)]


@draws("NonMaxSuppression")
def suppression(d):
    count = d.int(1, 30)
    d.offer(center_point_box=d.flag())
    limits = [np.array([d.int(0, 9)]), d.values([1], None, 0, 0.6), d.maybe(d.values([1]))]
    return [d.values([2, count, 4], low=0), d.values([2, d.int(1, 3), count]), *limits]


def codes(d, shape, dtype):
    # On some processors ONNX Runtime saturates sums of two products of large codes.
    return d.values(shape, dtype, -60, 60)


@draws("QuantizeLinear DequantizeLinear")
def quantize(d):
    shape, dtype = d.shape(2), d.pick("int8", "uint8", "int16" if d.version >= 21 else "int8")
    axis, scales, d.dtype = d.axis(len(shape)), [], np.dtype("float32")
    if d.version >= 13 and d.flag():
        block = d.pick(0, 2, 3) * (d.version >= 21)
        d.need(axis=axis, block_size=block)
        scales = list(shape) if block else [shape[axis]]
        scales[axis if block else 0] = -(-shape[axis] // (block or 1))
    x = d.values(shape) if d.op == "QuantizeLinear" else codes(d, shape, dtype)
    return [x, d.values(scales, None, 0.01, 0.1), codes(d, scales, dtype)]


@draws("DynamicQuantizeLinear")
def dynamic_quantize(d):
    d.n_outputs = 3
    return [d.values(d.shape(1), low=d.pick(-3, 1), high=d.pick(2, 9))]


@draws("MatMulInteger QLinearMatMul ConvInteger QLinearConv")
def quantized_product(d):
    first = d.pick("uint8", "uint8", "int8")
    second, bias = d.pick("int8", first), None
    if "Conv" in d.op:
        a, b, width = convolution_shapes(d)
        bias = d.maybe(codes(d, [width], "int32"))
    else:
        m, width, k = d.ints(3, 1, d.pick(9, 70, 600))
        a, b = [*d.ints(d.flag(), 1, 2), m, k], [k, width]
    listed = [] if d.op == "ConvInteger" else d.pick([], [width])
    a, b, a_zero = codes(d, a, first), codes(d, b, second), codes(d, [], first)
    if "Integer" in d.op:
        return [a, b, a_zero, d.maybe(codes(d, listed, second))]
    scales = [d.values(shape, "float32", 0.01, 0.02) for shape in ([], listed, [])]
    b_zero = np.full(listed, 3, second)
    return [a, scales[0], a_zero, b, scales[1], b_zero, scales[2] * 9, codes(d, [], first), bias]


@draws("DFT")
def dft(d):
    shape = [d.int(1, 2), *d.ints(d.int(1, 2), 2, 17)]
    axis = d.int(1, len(shape) - 1)
    inverse = d.flag()
    one_sided = d.flag() * (1 - inverse)
    d.need(axis=axis, inverse=inverse, onesided=one_sided)
    x = d.values([*shape, 1 if one_sided else d.int(1, 2)])
    return [x, d.maybe(np.array(d.int(2, 20))), np.array(axis)]


@draws("STFT")
def stft(d):
    length = d.int(2, 12)
    d.offer(onesided=d.flag())
    x = d.values([2, d.int(12, 40), 1])
    return [x, np.array(d.int(1, 5)), d.maybe(d.values([length])), np.array(length)]


@draws("HannWindow HammingWindow BlackmanWindow")
def cosine_window(d):
    d.offer(periodic=d.flag(), output_datatype=11)
    return [np.array(d.int(2, 30), d.dtype)]


@draws("MelWeightMatrix")
def mel(d):
    counts = [np.array(n, d.dtype) for n in (d.int(2, 9), d.pick(32, 100), 16000)]
    return [*counts, d.values([], "float32", 0, 300), d.values([], "float32", 4000, 7000)]


@draws("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def loss(d):
    shape = [d.int(8, 12), d.int(3, 5), *d.shape(0, 2)]
    d.offer(reduction=d.pick("none", "sum", "mean"), ignore_index=1)
    d.n_outputs = d.int(1, d.schema.max_output)
    targets = d.values(shape[:1] + shape[2:], "int64", 0, shape[1] - 1)
    return [d.values(shape), targets, d.maybe(d.values(shape[1:2], low=0.5))]


@draws("StringSplit RegexFullMatch")
def strings(d):
    d.offer(delimiter=d.pick(",", " ", "b"), maxsplit=d.int(1, 2))
    d.need(
        pattern=d.pick(
            r"\w+",
            r"a|a.*",
            r"(?i)[a-z ]*",
            r"\pL{3,}",
            r"...",
            r"\d*$",
            r"[\W\d]+|.*\bc\b",
            r"\S\B[]\w]+",
        )
    )
    d.n_outputs = d.schema.max_output
    return [d.values(d.shape())]


@draws("TfIdfVectorizer")
def ngrams(d):
    d.dtype = np.dtype(d.pick("int32", "int64"))
    least = d.int(1, 2)
    d.need(mode=d.pick("TF", "IDF", "TFIDF"), max_skip_count=d.int(0, 2), ngram_counts=[0, 2, 6])
    d.need(min_gram_length=least, max_gram_length=d.int(least, 3))
    d.need(pool_int64s=[0, 2, 0, 1, 1, 1, 2, 0, 1], ngram_indexes=d.rng.permutation(5).tolist())
    d.offer(weights=d.floats(5))
    return [d.values([*d.ints(d.flag(), 1, 3), 20], low=0, high=2)]


@draws("Scaler Imputer Normalizer ArrayFeatureExtractor")
def features(d):
    width = d.int(1, 5)
    count = d.pick(1, width)
    d.need(scale=d.floats(count), offset=d.floats(count), norm=d.pick("MAX", "L1", "L2"))
    x = d.values([*d.ints(d.flag(), 1, 4), width])
    if d.dtype.kind == "f":
        d.need(imputed_value_floats=d.floats(count), replaced_value_float=0.5)
        x.flat[0] = 0.5
    else:
        d.need(imputed_value_int64s=d.ints(count, 5, 9), replaced_value_int64=1)
    return [x, np.array(d.ints(3, 0, width - 1))]


@draws("LabelEncoder CategoryMapper OneHotEncoder")
def encoders(d):
    d.dtype = np.dtype(d.pick("object", "int64"))
    words, numbers = list(d.rng.permutation(WORDS)[:4]), [2, -1, 0, 7]
    kind, keys = ("strings", words) if d.dtype.kind == "O" else ("int64s", numbers)
    values = d.pick({"values_strings": words}, {"values_int64s": numbers})
    d.need(**{f"keys_{kind}": keys, f"cats_{kind}": keys}, **values, classes_strings=words)
    if d.op == "CategoryMapper":
        d.need(cats_strings=words, cats_int64s=numbers)
    d.offer(default_int64=9, default_string="none")
    return [d.values(d.shape(1, 2))]


@draws("FeatureVectorizer")
def vectorizer(d):
    count = d.int(1, 3)
    d.need(inputdimensions=d.ints(count, 1, 4))
    return [d.values([3, d.int(1, 4)]) for _ in range(count)]


def labels(d, count):
    names = [f"c{i}" for i in range(count)]
    numbers = {"classlabels_ints": range(count), "classlabels_int64s": range(count)}
    d.need(**d.pick({"classlabels_strings": names}, numbers))
    d.n_outputs = d.schema.max_output


@draws("ZipMap")
def zip_map(d):
    labels(d, 3)
    return [d.values([*d.ints(d.flag(), 1, 4), 3])]


@draws("LinearRegressor LinearClassifier")
def linear_model(d):
    count, width = d.int(1, 4), d.int(1, 5)
    labels(d, max(count, 2))
    d.need(targets=count, coefficients=d.floats(count * width), intercepts=d.floats(count))
    if count > 1:
        d.offer(post_transform=d.pick("SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"))
    return [d.values([d.int(1, 6), width])]


@draws("SVMRegressor SVMClassifier")
def support_vectors(d):
    classes, width = d.int(2, 4) if d.op == "SVMClassifier" else 2, d.int(1, 5)
    counts, pairs = d.ints(classes, 1, 3), classes * (classes - 1) // 2
    labels(d, classes)
    d.need(vectors_per_class=counts, n_supports=sum(counts), one_class=d.flag())
    d.need(support_vectors=d.floats(sum(counts) * width), rho=d.floats(pairs))
    d.need(coefficients=d.floats(sum(counts) * (classes - 1)), kernel_params=[0.3, 0.5, 2.0])
    d.need(kernel_type=d.pick("LINEAR", "POLY", "RBF", "SIGMOID"))
    if d.flag():
        d.need(prob_a=d.floats(pairs), prob_b=d.floats(pairs))
    return [d.values([d.int(1, 6), width])]


@draws("TreeEnsembleRegressor TreeEnsembleClassifier")
def trees(d):
    n_trees, width, count = d.int(1, 4), d.int(1, 4), d.int(2, 4)
    labels(d, count)
    modes = [f"BRANCH_{name}" for name in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ")]
    d.need(
        n_targets=count,
        nodes_treeids=np.repeat(range(n_trees), 7).tolist(),
        nodes_nodeids=list(range(7)) * n_trees,
        nodes_truenodeids=[1, 3, 5, 0, 0, 0, 0] * n_trees,
        nodes_falsenodeids=[2, 4, 6, 0, 0, 0, 0] * n_trees,
        nodes_modes=[d.pick(*modes) if i % 7 < 3 else "LEAF" for i in range(7 * n_trees)],
        nodes_featureids=d.ints(7 * n_trees, 0, width - 1),
        nodes_values=[float(value) for value in d.ints(7 * n_trees, -2, 2)],
    )
    # Converters give a model of two classes the score of only one, and ONNX Runtime reads no other.
    targets = [0] if count == 2 and d.n_outputs > 1 else range(count)
    votes = [(t, leaf, k) for t in range(n_trees) for leaf in range(3, 7) for k in targets]
    transform = d.pick("NONE", "LOGISTIC", "SOFTMAX" if len(targets) > 1 else "NONE")
    weights = d.floats(len(votes), d.pick(0, -1) if transform == "NONE" else -1, 1 / n_trees)
    weights[0] = weights[0] if transform == "NONE" else -0.5
    lists = dict(zip(("treeids", "nodeids", "ids"), zip(*votes, strict=True), strict=True))
    for name, values in (lists | {"weights": weights}).items():
        d.need(**{f"target_{name}": values, f"class_{name}": values})
    d.need(post_transform=transform)
    d.offer(aggregate_function=d.pick("SUM", "AVERAGE", "MIN", "MAX"))
    d.offer(nodes_missing_value_tracks_true=d.ints(7 * n_trees, 0, 1))
    d.offer(base_values=d.floats(len(targets)))
    x = d.values([d.int(1, 9), width])
    return [np.where(x > 2, np.nan, x).astype(x.dtype) if x.dtype.kind == "f" else x]
