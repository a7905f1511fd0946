"""Draws of products, windows, normalization, images, quantization and signals."""

import numpy as np

from .node import draws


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
    gates = {"RNN": 1, "GRU": 3}.get(d.op, 4)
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
