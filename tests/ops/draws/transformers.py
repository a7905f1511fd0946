"""Draws of ONNX Runtime's operators for decoders and encoders."""

import numpy as np

from .fused import microsoft
from .node import draws


def integers(values):
    return np.array(values, np.int32)


def unit(d, *shape):
    return d.values(shape, low=-1, high=1)


@draws(":LayerNormalization :SimplifiedLayerNormalization")
def layer_norm(d):
    shape = d.shape(1)
    d.offer(axis=d.axis(len(shape), since=1), epsilon=0.125)
    row = shape[d.get("axis", -1) :]
    d.n_outputs = d.int(1, len(d.schema.outputs))
    return [d.values(shape), d.values(row), d.maybe(d.values(row))]


@microsoft("SkipLayerNormalization SkipSimplifiedLayerNormalization")
def skip_norm(d):
    shape = [*d.ints(d.int(1, 2), 1, 4), d.int(2, 40)]
    skip = d.pick(shape, shape[-2:], [1, *shape[-2:]]) if len(shape) == 3 else shape
    d.offer(epsilon=0.125)
    d.n_outputs = d.int(1, 4)
    rows = [d.values(shape[-1:]) for _ in range(3)]
    return [d.values(shape), d.values(skip), rows[0], d.maybe(rows[1]), d.maybe(rows[2])]


def embedding_inputs(d, dtype, low, high):
    tokens, width, has_segments = d.ints(2, 1, 5), d.int(4, 20), d.flag()
    d.offer(epsilon=0.125)
    words, positions, segments, gains, shifts = (
        d.values([*rows, width], dtype, low, high) for rows in ([9], [6], [2], [], [])
    )
    return [
        d.values(tokens, np.int32, 0, 8),
        d.values(tokens, np.int32, 0, 1) if has_segments else None,
        words,
        positions,
        segments if has_segments else None,
        gains,
        shifts,
        d.maybe(d.values(tokens, np.int32, 0, 1)),
    ]


@microsoft("EmbedLayerNormalization")
def embedding(d):
    d.dtype = np.dtype(d.pick("float32", "float32", "float16"))
    inputs = embedding_inputs(d, d.dtype, -3, 3)
    batch, length = inputs[0].shape
    d.n_outputs = d.int(2, 3)
    return [*inputs, d.maybe(d.values([d.pick(1, batch), length], np.int32, 0, 5))]


@microsoft("QEmbedLayerNormalization")
def quantized_embedding(d):
    dtype = d.pick(np.int8, np.uint8)
    inputs = embedding_inputs(d, dtype, -100, 100)
    d.n_outputs = 2
    scales = [x if x is None else d.values([], np.float32, 0.01, 0.03) for x in inputs[2:7]]
    zeros = [x if x is None else d.values([], dtype, -20, 20) for x in inputs[2:7]]
    return inputs + scales + zeros


@microsoft("RotaryEmbedding MRotaryEmbedding")
def rotary(d):
    batch, heads, length, pairs = d.ints(4, 1, 4)
    width = 2 * pairs + d.pick(0, 2, 6)
    shape = d.pick([batch, heads, length, width], [batch, length, heads * width])
    d.offer(interleaved=d.flag(), scale=0.5)
    if width > 2 * pairs:
        d.need(rotary_embedding_dim=2 * pairs)
    if width > 2 * pairs or d.schema.name == "MRotaryEmbedding" or d.flag():
        d.need(num_heads=heads)
    places = d.pick([1], [batch, length], [batch, length])
    if d.schema.name == "MRotaryEmbedding":
        sections = d.rng.multinomial(pairs, [1 / 3] * 3).tolist()
        d.need(mrope_section=sections, mrope_layout=d.flag())
        places = [3, batch, length]
    return [d.values(shape), d.values(places, np.int64, 0, 5), unit(d, 9, pairs), unit(d, 9, pairs)]


def key_mask(d, batch, length, total, has_starts=True):
    """Every query sees a key, since the scores of one that sees none are mostly rounding."""
    ends = d.ints(batch, 1, total)
    flags = d.values([batch, length, total], np.int32, 0, 1)
    flags[..., 0] = 1
    forms = [None, integers(ends), integers(ends + [0] * (2 * batch + 2)), flags[:, 0], flags]
    if has_starts:
        starts = [0 if d.get("unidirectional") else d.int(0, end - 1) for end in ends]
        forms += [integers(ends + starts), np.ones((batch, 1), np.int32)]
    d.offer(mask_filter_value=d.pick(-2.0, -1e4))
    return d.pick(*forms)


def score_bias(d, batch, heads, length, total):
    return d.maybe(d.values([d.pick(1, batch), d.pick(1, heads), length, total]))


@microsoft("MultiHeadAttention")
def multi_head(d):
    batch, heads, length, width = d.ints(4, 1, 4)
    form = d.pick("self", "past", "cross", "cached")
    n_keys = length if form in ("self", "past") else d.int(1, 6)
    past = d.int(0, 5) if form == "past" else 0
    value_width = d.pick(width, d.int(1, 5)) if form in ("self", "cross") else width
    d.need(num_heads=heads)
    d.offer(scale=d.pick(0.0, 0.25), unidirectional=d.flag() * (n_keys == length))
    if form == "past" or (form != "cached" and value_width == width and d.flag()):
        d.n_outputs = 3
    keys, values = (
        unit(d, batch, heads, n_keys, n) if form == "cached" else unit(d, batch, n_keys, heads * n)
        for n in (width, value_width)
    )
    return [
        unit(d, batch, length, heads * width),
        keys,
        values,
        d.maybe(unit(d, heads * (2 * width + value_width))),
        key_mask(d, batch, length, past + n_keys, has_starts=False),
        score_bias(d, batch, heads, length, past + n_keys),
        *[unit(d, batch, heads, past, width) for _ in range(2 * (form == "past"))],
    ]


@microsoft("Attention QAttention")
def projecting(d):
    batch, heads, length, width, inner = d.ints(5, 1, 4)
    widths, past = [heads * width] * 3, d.maybe(d.int(0, 4))
    d.need(num_heads=heads)
    d.offer(scale=0.25, unidirectional=d.flag())
    d.n_outputs = 1 if past is None else 2
    total = length + (past or 0)
    mask = key_mask(d, batch, length, total)
    if d.schema.name == "QAttention":
        d.dtype = np.dtype(np.float32)
    elif past is None and d.flag():
        widths[2] = heads * d.int(1, 5)
        d.need(qkv_hidden_sizes=widths)
    cache = None if past is None else unit(d, 2, batch, heads, past, width)
    x, weights, bias = [batch, length, inner], [inner, sum(widths)], unit(d, sum(widths))
    if d.schema.name == "Attention":
        scores = score_bias(d, batch, heads, length, total) if past is None else None
        return [unit(d, *x), unit(d, *weights), bias, mask, cache, scores]
    dtype, columns = d.pick(np.int8, np.uint8), d.pick([], weights[1:])
    return [
        d.values(x, np.uint8, 0, 100),
        d.values(weights, dtype, -60, 60),
        bias,
        d.values([], low=0.005, high=0.01),
        d.values(columns, low=0.01, high=0.02),
        mask,
        d.maybe(d.values([], np.uint8, 0, 100)),
        d.maybe(d.values(columns, dtype, -20, 20)),
        cache,
    ]


def sequence_lengths(d):
    """The number of queries, the total length, and each sample's: a prompt, a step or a chunk."""
    form = d.pick("prompt", "step", "chunk")
    length = 1 if form == "step" else d.int(2, 7)
    total = length if form == "prompt" else length + d.int(1, 6)
    others = [] if form == "chunk" else d.ints(d.int(0, 2), 1, total)
    return length, total, [total, *others]


@microsoft("GroupQueryAttention")
def group_query(d):
    length, total, lengths = sequence_lengths(d)
    batch, key_heads, width = len(lengths), d.int(1, 3), d.pick(16, 32)
    heads = key_heads * d.int(1, 3)
    d.need(num_heads=heads, kv_num_heads=key_heads)
    d.offer(scale=d.pick(0.0, 0.5), softcap=d.pick(0.0, 0.0, 1.5), causal=d.pick(0, 1, 1, 1))
    d.offer(smooth_softmax=d.pick(0, 0, 1), do_rotary=d.flag(), rotary_interleaved=d.flag())
    if d.get("causal", 1):
        d.offer(local_window_size=d.pick(-1, 1, 3))
    d.n_outputs = d.pick(3, 3, 3, 4)
    if d.n_outputs == 4:
        d.need(qk_output=d.int(1, 2))
    parts = [unit(d, batch, length, n * width) for n in (heads, key_heads, key_heads)]
    capacity = d.pick(total - length, total + 3)
    caches = [unit(d, batch, key_heads, capacity, width) for _ in range(2)]
    pairs = d.pick(8, width // 2)
    rotation = [
        unit(d, 20, pairs),
        unit(d, 20, pairs),
        d.maybe(d.values([batch, length], np.int64, 0, 9)),
    ]
    return [
        *d.pick(parts, [np.concatenate(parts, 2), None, None]),
        *(caches if capacity or d.flag() else [None] * 2),
        integers(lengths) - 1,
        integers(total),
        *(rotation if d.get("do_rotary") else [None] * 3),
        score_bias(d, batch, heads, length, total),
        d.pick(None, None, d.values([heads])),
    ]


@microsoft("LinearAttention")
def linear_attention(d):
    batch, length, width, value_width = d.ints(4, 1, 4)
    heads, key_heads, value_heads = d.pick((2, 2, 2), (4, 2, 2), (2, 2, 4), (2, 4, 4), (4, 1, 2))
    rule = d.pick("linear", "gated", "delta", "gated_delta")
    d.need(q_num_heads=heads, kv_num_heads=value_heads, update_rule=rule)
    d.offer(scale=0.5)
    d.n_outputs = 2
    decays = d.values([batch, length, value_heads * d.pick(1, width)], low=-1, high=0)
    return [
        unit(d, batch, length, heads * width),
        unit(d, batch, length, key_heads * width),
        unit(d, batch, length, value_heads * value_width),
        d.maybe(unit(d, batch, value_heads, width, value_width)),
        decays if "gated" in rule else None,
        unit(d, batch, length, d.pick(1, value_heads)) if "delta" in rule else None,
    ]


@microsoft("CausalConvWithState")
def causal_convolution(d):
    batch, channels, length, taps = d.ints(4, 1, 4)
    d.offer(activation=d.pick("none", "silu"), dilation=d.int(1, 2), ndim=1)
    d.n_outputs = 2
    return [
        d.values([batch, channels, length]),
        d.values([channels, 1, taps]),
        d.maybe(d.values([channels])),
        d.maybe(d.values([batch, channels, (taps - 1) * d.get("dilation", 1)])),
    ]


@microsoft("GatedAdd")
def gated_add(d):
    shape = d.shape(1)
    return [d.values(shape), d.values(shape), d.values([*shape[:-1], 1])]


@microsoft("GatedRMSNorm")
def gated_norm(d):
    width = d.int(1, 9)
    shape = [*d.shape(0, 2), width * d.int(1, 3)]
    d.offer(activation=d.pick("silu", "swish", "sigmoid"), epsilon=0.125)
    return [d.values(shape), d.values([width]), d.values(shape)]


@microsoft("LinearAttentionGate")
def gate(d):
    shape = d.shape(3, 3)
    d.n_outputs = d.int(1, 2)
    rates = d.values(shape) if d.n_outputs == 2 else None
    return [d.values(shape), *(d.values(shape[2:], np.float32) for _ in range(2)), rates]
