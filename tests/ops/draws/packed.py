"""Draws of ONNX Runtime's operators on weights of a few bits, and of its mixtures of experts."""

import numpy as np

from .fused import microsoft


def random_bytes(d, *shape):
    return d.values(shape, "uint8", 0, 255)


def packed(count, bits):
    return -(-count * bits // 8)


@microsoft("MatMulNBits")
def n_bits(d):
    d.dtype = np.dtype(d.pick("float32", "float32", "float16"))
    bits, block = d.pick(2, 4, 4, 8), d.pick(16, 32, 64, 128, 256)
    rows, depth = d.pick(d.int(1, 9), d.int(60, 140)), d.pick(block * d.int(1, 3), d.int(1, 300))
    blocks = -(-depth // block)
    d.need(N=rows, K=depth, bits=bits, block_size=block)
    d.offer(accuracy_level=d.int(0, 3))
    zeros = d.pick(None, random_bytes(d, rows, packed(blocks, bits)), d.values([rows, blocks]))
    scales = d.values([rows, blocks], None, -0.1, 0.1)
    if d.flag():
        scales, zeros = scales.ravel(), zeros if zeros is None else zeros.ravel()
    # With groups, ONNX Runtime overlooks packed zero points.
    may_group = bits == 4 and (zeros is None or zeros.dtype != np.uint8)
    return [
        d.values([*d.shape(0, 2, empty=True), depth]),
        random_bytes(d, rows, blocks, packed(block, bits)),
        scales,
        zeros,
        d.maybe(d.values([depth], "int32", 0, blocks - 1)) if may_group else None,
        d.maybe(d.values([rows])),
    ]


@microsoft("MatMulBnb4")
def codebook(d):
    d.dtype = np.dtype("float32")
    rows, depth, block = d.int(1, 70), d.int(1, 70), d.pick(16, 64)
    d.need(N=rows, K=depth, block_size=block, quant_type=d.flag())
    codes = random_bytes(d, packed(rows * depth, 4))
    return [d.values([*d.shape(1, 2), depth]), codes, d.values([-(-rows * depth // block)])]


@microsoft("GatherBlockQuantized")
def gather(d):
    bits, block = d.pick(2, 4, 8), d.pick(16, 32)
    *leading, width = shape = [*d.shape(1, 2), d.int(1, 40)]
    blocks = -(-(width * 8 // bits) // block)
    d.need(bits=bits, block_size=block, quantize_axis=d.pick(-1, len(leading)))
    return [
        random_bytes(d, *shape),
        d.values(d.shape(0, 2), d.pick("int32", "int64"), -shape[0] - 1, shape[0]),
        d.values([*leading, blocks], d.pick("float32", "float16")),
        d.maybe(random_bytes(d, *leading, packed(blocks, bits))),
    ]


def experts(d):
    """The tokens and their scores, and the shapes of the two layers."""
    count, width, inner = d.int(1, 5), 32 * d.int(1, 3), 32 * d.int(1, 3)
    activation = d.pick("relu", "gelu", "silu", "identity", "swiglu", "swiglu")
    gated = activation == "swiglu"
    d.need(k=d.int(1, count), activation_type=activation, swiglu_fusion=int(gated))
    d.need(normalize_routing_weights=d.flag())
    d.offer(activation_alpha=1.702, activation_beta=1.0, swiglu_limit=1.5)
    tokens = d.shape(1, 2)
    given = [d.values([*tokens, width]), d.values([np.prod(tokens), count])]
    return given, [(count, inner * (1 + gated), width), (count, width, inner)]


@microsoft("MoE")
def float_experts(d):
    d.dtype = np.dtype("float32")
    given, layers = experts(d)
    is_old = d.get("swiglu_fusion") == 0 and d.flag()
    for count, rows, depth in layers:
        shape = [count, depth, rows] if is_old else [count, rows, depth]
        given += [d.values(shape, None, -0.3, 0.3), d.maybe(d.values([count, rows]))]
    return given


@microsoft("QMoE")
def quantised_experts(d):
    d.dtype = np.dtype(d.pick("float32", "float32", "float16"))
    given, layers = experts(d)
    bits, block, zeros = d.pick(2, 3, 4, 4, 8), d.pick(0, 16, 32), []
    # ONNX Runtime rounds the input of 8-bit blocks if they are constants, which these are not.
    block *= bits != 8
    d.need(expert_weight_bits=bits, **{"block_size": block} if block else {})
    d.need(weights_prepacked=0 if bits == 3 else d.pick(0, -1))
    for count, rows, depth in layers:
        shape = [count, rows, depth // block] if block else [count, rows]
        given += [
            random_bytes(d, count, rows, packed(depth, bits)),
            d.values(shape, None, 0.1 / 2**bits, 0.5 / 2**bits),
            d.maybe(d.values([count, rows])),
        ]
        given_zeros = random_bytes(d, *shape[:-1], packed(shape[-1], bits))
        # It also quantises anew any 4-bit weights that are neither constant nor have zero points.
        zeros.append(given_zeros if bits == 4 else d.maybe(given_zeros))
    return [*given, None, None, None, *zeros, None, d.maybe(d.values(given[1].shape, None, 0.1, 1))]
