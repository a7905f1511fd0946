"""Draws of ONNX Runtime's operators on bytes with a scale and a zero point."""

import numpy as np

from . import layers
from .fused import microsoft


def codes(d, shape, dtype=None):
    limits = np.iinfo(dtype or d.dtype)
    return d.values(shape, dtype, limits.min, limits.max)


def scale(d, shape=(), low=0.02, high=0.05):
    return d.values(shape, "float32", low, high)


def coded(d, shape):
    return [codes(d, shape), scale(d), codes(d, [])]


def weights(d, shape, columns, signed=False):
    """Codes, scales and zero points. Seven bits keep the oracle's sums of pairs from saturating."""
    dtype, each = "int8" if signed else d.pick("int8", "uint8"), d.pick([], [columns])
    values, zeros = (d.values(dims, dtype, -63, 63) for dims in (shape, each))
    return [values, scale(d, each), zeros]


@microsoft("QLinearAdd QLinearMul")
def binary(d):
    shape = d.shape()
    first, second = d.pick((shape, d.broadcastable(shape)), (d.broadcastable(shape), shape))
    a, b = coded(d, first), coded(d, second)
    return [*a[:2], d.maybe(a[2]), *b, scale(d) * 4, d.maybe(codes(d, []))]


@microsoft("QLinearLeakyRelu QLinearSigmoid QLinearSoftmax")
def unary(d):
    shape = d.shape(1)
    d.need(alpha=0.2, opset=d.pick(11, 13), axis=d.int(-len(shape), len(shape) - 1))
    zero = np.array(np.iinfo(d.dtype).min, d.dtype)
    if d.schema.name == "QLinearSoftmax":
        return [*coded(d, shape), np.float32(d.pick(1 / 256, 0.005)), zero]
    return [*coded(d, shape), scale(d) / 4, codes(d, [])]


@microsoft("QLinearWhere")
def where(d):
    d.dtype, shape = np.dtype(d.pick("int8", "uint8")), d.shape(1)
    condition = d.values(d.broadcastable(shape), "bool")
    return [condition, *coded(d, shape), *coded(d, d.broadcastable(shape)), *coded(d, [])[1:]]


@microsoft("QLinearConcat")
def concat(d):
    d.dtype, shape = np.dtype(d.pick("int8", "uint8")), d.shape(1)
    d.need(axis=d.int(-len(shape), len(shape) - 1))
    given = coded(d, [])[1:]
    for _ in range(d.int(2, 5)):
        shape[d.get("axis")] = d.int(1, 4)
        given += coded(d, shape)
    return given


def laid_out(d, shape):
    d.need(channels_last=d.flag())
    is_last = d.get("channels_last") or d.schema.name == "NhwcMaxPool"
    return [shape[0], *shape[2:], shape[1]] if is_last else shape


@microsoft("QLinearAveragePool QLinearGlobalAveragePool NhwcMaxPool")
def pool(d):
    kernel, image = layers.window(d, d.int(1, 3))
    d.need(kernel_shape=kernel)
    d.offer(count_include_pad=d.flag())
    if "auto_pad" not in d.attributes:
        d.offer(ceil_mode=d.flag())
    return [*coded(d, laid_out(d, d.ints(2, 1, 3) + image)), scale(d), codes(d, [])]


@microsoft("QLinearConv")
def convolution(d):
    x, shape, filters = layers.convolution_shapes(d)
    w = weights(d, shape, filters, d.dtype == np.int8)
    w[2] = np.full_like(w[2], w[2].flat[0])
    bias = d.maybe(d.values([filters], "int32", -999, 999))
    return [*coded(d, laid_out(d, x)), *w, scale(d) * 20, codes(d, []), bias]


@microsoft("QGemm")
def gemm(d):
    m, n, k = d.ints(3, 1, 20)
    d.offer(transA=d.flag(), transB=d.flag(), alpha=0.75)
    a = coded(d, [k, m] if d.get("transA") else [m, k])
    b = weights(d, [n, k] if d.get("transB") else [k, n], n, d.dtype == np.int8)
    addend = d.maybe(d.values(d.broadcastable([m, n]), "int32", -999, 999))
    return [*a, *b, addend, *d.pick([], [scale(d) * 20, codes(d, [])])]


@microsoft("DynamicQuantizeMatMul MatMulIntegerToFloat MatMulInteger16")
def product(d):
    n, k = d.int(1, 20), d.pick(d.int(1, 20), 32)
    shape = [*d.shape(1, 2), k]
    if d.schema.name == "MatMulInteger16":
        return [d.values(dims, "int16", -9999, 9999) for dims in (shape, [k, n])]
    b, b_scale, b_zero = weights(d, [k, n], n, d.dtype == np.int8)
    bias = d.maybe(d.values([n], "float32"))
    if d.schema.name == "DynamicQuantizeMatMul":
        return [d.values(shape), b, b_scale, d.maybe(b_zero), bias]
    a, a_scale, a_zero = coded(d, shape)
    return [a, b, a_scale, b_scale, d.maybe(a_zero), d.maybe(b_zero), bias]


@microsoft("DynamicQuantizeLSTM")
def lstm(d):
    x, w, r, *rest = layers.recurrent(d)
    dtype, each = d.pick("int8", "uint8"), d.pick(w.shape[:1], w.shape[:2])
    w, r = (d.values(m.transpose(0, 2, 1).shape, dtype, -63, 63) for m in (w, r))
    zero = np.full(each, 0 if dtype == "int8" else 30, dtype)
    return [x, w, r, *rest, scale(d, each) / 3, zero, scale(d, each) / 3, zero]


@microsoft("QuantizeLinear DequantizeLinear")
def linear(d):
    shape, dtype = d.shape(2), d.pick("int8", "uint8", "int16", "uint16")
    d.offer(axis=d.int(-len(shape), len(shape) - 1))
    each = d.pick([], [shape[d.get("axis", 1)]])
    is_quantize = d.schema.name == "QuantizeLinear"
    x = d.values(shape, "float32") if is_quantize else codes(d, shape, dtype)
    return [x, scale(d, each), codes(d, each, dtype)]
