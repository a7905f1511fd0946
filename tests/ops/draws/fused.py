"""Draws of ONNX Runtime's fused operators, and of those that only old models hold."""

import numpy as np

from . import arrays, layers
from .node import draws


def microsoft(names):
    return draws(" ".join(f"com.microsoft:{name}" for name in names.split()))


@microsoft("Gelu QuickGelu")
@draws(":Affine :Scale :ThresholdedRelu :MemcpyFromHost :MemcpyToHost")
def of_one_element(d):
    d.offer(alpha=d.pick(0.5, 1.25), beta=-0.75, scale=1.5)
    return [d.values(d.shape(empty=True))]


@draws(":ParametricSoftplus :ScaledTanh")
def parametric(d):
    d.need(alpha=d.pick(0.5, -2.0), beta=d.pick(-0.75, 40.0))
    return [d.values(d.shape())]


@microsoft("BiasGelu FastGelu")
def biased(d):
    shape = d.shape(1)
    bias = d.values(shape[-1:])
    return [d.values(shape), bias if d.schema.name == "BiasGelu" else d.maybe(bias)]


CONVOLUTION_ACTIVATIONS = {
    "Relu": [],
    "Tanh": [],
    "HardSwish": [],
    "Sigmoid": [],
    "LeakyRelu": [0.25],
    "Clip": [-0.5, 1.5],
    "HardSigmoid": [0.25, 0.375],
}


@microsoft("FusedConv")
def fused_convolution(d):
    x, weights, filters = layers.convolution_shapes(d)
    name = d.pick(None, *CONVOLUTION_ACTIVATIONS)
    if name:
        d.need(activation=name)
    if CONVOLUTION_ACTIVATIONS.get(name):
        d.need(activation_params=CONVOLUTION_ACTIVATIONS[name])
    rank = len(x) - 2
    padding = np.reshape(d.get("pads", [0] * 2 * rank), (2, rank)).sum(0)
    extent = (np.array(weights[2:]) - 1) * d.get("dilations", 1) + 1
    reach = 1 if d.get("auto_pad", "").startswith("SAME") else extent
    positions = (x[2:] + padding - reach) // d.get("strides", 1) + 1
    return [
        d.values(x, None, -1, 1),
        d.values(weights, None, -1, 1),
        d.maybe(d.values([filters])),
        d.maybe(d.values([x[0], filters, *positions])),
    ]


@microsoft("FusedGemm")
def fused_gemm(d):
    d.dtype = np.dtype(d.pick("float32", "float32", "float16"))
    names = "Relu Tanh Sigmoid Softplus Softsign LeakyRelu Elu Selu HardSigmoid ThresholdedRelu"
    d.need(activation=d.pick(*names.split(), "ScaledTanh", "ParametricSoftplus"))
    d.need(activation_alpha=0.375, activation_beta=0.25, activation_gamma=1.5)
    m, n, k = d.ints(3, 1, d.pick(5, 40))
    d.offer(transA=d.flag(), transB=d.flag(), alpha=0.5, beta=3.0)
    a, b = [k, m] if d.get("transA") else [m, k], [n, k] if d.get("transB") else [k, n]
    return [d.values(a, None, -1, 1), d.values(b), d.maybe(d.values(d.broadcastable([m, n])))]


@microsoft("FusedMatMul TransposeMatMul")
def fused_matmul(d):
    m, n, k = d.ints(3, 1, d.pick(5, 40))
    batch = d.ints(d.int(0, 2), 1, 3)
    d.offer(transA=d.flag(), transB=d.flag(), alpha=0.125)
    if batch and d.flag():
        d.offer(transBatchA=d.flag(), transBatchB=d.flag())
    moves_batch = d.get("transBatchA") or d.get("transBatchB")

    def operand(side, rows, columns):
        if not moves_batch and not (side == "B" and d.get("transA")) and d.int(0, 5) == 0:
            return d.values([k])
        if d.get(f"trans{side}"):
            rows, columns = columns, rows
        if d.get(f"transBatch{side}"):
            return d.values([rows, *batch, columns])
        return d.values([*(batch if moves_batch else d.broadcastable(batch)), rows, columns])

    return [operand("A", m, k), operand("B", k, n)]


@draws(":ImageScaler")
def image_scaler(d):
    shape = d.shape(4)
    d.need(bias=d.floats(shape[1]))
    d.offer(scale=0.25)
    return [d.values(shape)]


@draws(":Crop")
def crop(d):
    d.need(border=d.ints(4, 0, 2))
    d.offer(scale=d.ints(2, 1, 3))
    return [d.values(d.ints(2, 1, 3) + d.ints(2, 5, 9))]


@draws(":MeanVarianceNormalization")
def mean_variance(d):
    d.offer(across_channels=d.flag(), normalize_variance=d.flag())
    return [d.values(d.ints(2, 1, 3) + d.ints(d.pick(1, 2, 2, 3), 3, 6))]


@draws(":DynamicSlice")
def dynamic_slice(d):
    shape = d.shape(1)
    axes = d.maybe(d.axes(len(shape)))
    dtype = d.pick(np.int32, np.int64)
    bounds = [np.array(d.ints(len(axes or shape), -7, 7), dtype) for _ in range(2)]
    return [d.values(shape), *bounds, axes and np.array(axes, dtype)]


@microsoft("Pad")
def pad(d):
    shape = d.ints(d.int(1, 4), 3, 6)
    d.offer(mode=d.pick("constant", "reflect", "edge"))
    pads = np.array(d.ints(2 * len(shape), 0, 2))
    return [d.values(shape), d.pick(pads, pads[None]), d.maybe(d.values([1]))]


@microsoft("Range")
def ranges(d):
    start, limit, delta = arrays.ranges(d)
    return [start, limit, d.maybe(delta)]


@microsoft("GatherND")
def gather_nd(d):
    data, indices, _ = arrays.by_tuple(d)
    return [data, indices.astype(d.pick(np.int32, np.int64))]


@microsoft("Trilu")
def trilu(d):
    d.dtype = np.dtype(d.pick("float32", "float64", "int64"))
    d.offer(upper=d.flag())
    return [d.values(d.shape(2)), d.maybe(np.array(d.int(-6, 6)))]


microsoft("GridSample")(layers.grid_sample)


@microsoft("Unique")
def unique(d):
    d.dtype, d.n_outputs = np.dtype("float32"), 3
    return [d.values(d.shape(1, 1)).round()]


@microsoft("ExpandDims")
def expand_dims(d):
    shape = d.shape()
    return [d.values(shape), np.array(d.int(-len(shape) - 1, len(shape)), np.int32)]


@microsoft("UnfoldTensor")
def unfold(d):
    shape = d.shape(1)
    d.offer(dim=d.int(-len(shape), len(shape) - 1), step=d.int(1, 3))
    d.need(size=d.int(1, shape[d.get("dim", -1)]))
    return [d.values(shape)]


@microsoft("CDist")
def distances(d):
    d.need(metric=d.pick("euclidean", "sqeuclidean"))
    m, n, k = d.ints(3, 2, 20)
    return [d.values([m, k]), d.values([n, k])]


@microsoft("Inverse")
def inverse(d):
    n = d.int(1, 6)
    matrices = d.values([*d.ints(d.int(0, 2), 1, 3), n, n], None, -1, 1)
    return [matrices + 8 * d.rng.permutation(np.eye(n, dtype=d.dtype))]


@microsoft("CropAndResize")
def crop_and_resize(d):
    d.offer(mode=d.pick("bilinear", "nearest"), extrapolation_value=2.5)
    n_boxes = d.int(1, 4)
    return [
        d.values([2, d.int(1, 3), *d.ints(2, 1, 9)]),
        d.values([n_boxes, 4], None, -0.2, 1.2).clip(*d.pick((0, 1), (-1, 2))),
        d.values([n_boxes], "int32", 0, 1),
        d.values([2], "int32", 1, 5),
    ]
