"""One small decoder in the forms that exporters write, and the tokens that it should give."""

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser

VOCABULARY, WIDTH, PLACES = 50, 8, 64

LAYER = """
    hidden{0} = Add(words, places)
    q{0} = MatMul(hidden{0}, wq)
    new_k{0} = MatMul(hidden{0}, wk)
    new_v{0} = MatMul(hidden{0}, wv)
    {cache}
    turned{0} = Transpose<perm=[0,2,1]>(k{0})
    scores{0} = MatMul(q{0}, turned{0})
    n_keys{0} = Shape<start=1, end=2>(k{0})
    n_new{0} = Shape<start=1, end=2>(q{0})
    square{0} = Concat<axis=0>(n_new{0}, n_keys{0})
    ones{0} = Expand(one, square{0})
    n_old{0} = Sub(n_keys{0}, n_new{0})
    diagonal{0} = Squeeze(n_old{0})
    causal{0} = Trilu<upper=0>(ones{0}, diagonal{0})
    seen{0} = Mul(causal{0}, mask)
    hiding{0} = Sub(seen{0}, one)
    bias{0} = Mul(hiding{0}, much)
    biased{0} = Add(scores{0}, bias{0})
    shares{0} = Softmax(biased{0})
    mixed{0} = MatMul(shares{0}, v{0})
    sum{0} = Add(mixed{0}, hidden{0})
    state{0} = Sin(sum{0})
    logits{0} = MatMul(state{0}, wo)
"""
WITH_CACHE = "k{0} = Concat<axis=1>(past_k, new_k{0})\n v{0} = Concat<axis=1>(past_v, new_v{0})"
WITHOUT_CACHE = "k{0} = Identity(new_k{0})\n v{0} = Identity(new_v{0})"
USUAL_NAMES = {
    "past_k": "past_key_values.0.key",
    "past_v": "past_key_values.0.value",
    "k": "present.0.key",
    "v": "present.0.value",
}


def layer(cache, suffix=""):
    return LAYER.format(suffix, cache=cache.format(suffix))


def rename(graph, names):
    for value in (*graph.input, *graph.output):
        value.name = names.get(value.name, value.name)
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                rename(attribute.g, names)


def build(text, seed=0, names=None):
    model = parser.parse_model('<ir_version: 9, opset_import: ["" : 18]>' + text)
    random = np.random.default_rng(seed)
    shapes = {"embedding": (VOCABULARY, WIDTH), "table": (PLACES, WIDTH), "wo": (WIDTH, VOCABULARY)}
    shapes |= dict.fromkeys(["wq", "wk", "wv"], (WIDTH, WIDTH))
    weights = {name: random.normal(size=shape) for name, shape in shapes.items()}
    weights |= {"one": 1, "much": 1e4, "wq": weights["wq"] / 20}
    used = onnx.printer.to_text(model)
    for name, array in weights.items():
        if name in used:
            model.graph.initializer.append(numpy_helper.from_array(np.float32(array), name))
    rename(model.graph, names or {})
    return model


def decoder(form="cache", *, seed=0, names=None, total="total", length="seq", ids="int64"):
    """The form is "plain", "cache", "merged", or "delta", which gives the new keys alone."""
    inputs = f"{ids}[batch,{length}] input_ids, int64[batch,{length}] position_ids"
    inputs += f", int64[batch,{length if form == 'plain' else total}] attention_mask"
    outputs = f"float[batch,{length},{VOCABULARY}] logits"
    body = layer(WITHOUT_CACHE if form == "plain" else WITH_CACHE)
    if form != "plain":
        # The values come first here and last among the outputs, so the order is no help.
        inputs += f", float[batch,past,{WIDTH}] past_v, float[batch,past,{WIDTH}] past_k"
        prefix = "new_" if form == "delta" else ""
        outputs += f", float[batch,?,{WIDTH}] {prefix}k, float[batch,?,{WIDTH}] {prefix}v"
    if form == "merged":
        inputs += ", bool[1] use_cache_branch"
        branches = [
            f"{name}_branch = {name} () => (float[?,?,?] logits{name}, float[?,?,?] k{name},"
            f" float[?,?,?] v{name}) {{ {layer(cache, name)} }}"
            for name, cache in (("then", WITH_CACHE), ("else", WITHOUT_CACHE))
        ]
        body = f"logits, k, v = If(use_cache_branch) <{', '.join(branches)}>"
    if names is None:
        names = USUAL_NAMES if form != "delta" else {}
    text = f"""decoder ({inputs}) => ({outputs}) <int64[1] axis = {{1}}> {{
        words = Gather(embedding, input_ids)
        places = Gather(table, position_ids)
        flat_mask = Cast<to=1>(attention_mask)
        mask = Unsqueeze(flat_mask, axis)
        {body} }}"""
    return build(text, seed, names)


def greedy(prompt, count, seed=0):
    """From ONNX Runtime, without any cache, so that the test shares no bookkeeping with Burin."""
    session = onnxruntime.InferenceSession(decoder("plain", seed=seed).SerializeToString())
    ids = list(prompt)
    while len(ids) < len(prompt) + count:
        row = np.array([ids])
        feeds = {"input_ids": row, "attention_mask": np.ones_like(row)}
        logits = session.run(None, feeds | {"position_ids": np.arange(len(ids))[None]})[0]
        ids.append(int(logits[0, -1].argmax()))
    return ids[len(prompt) :]


def fused_decoder(takes_lengths):
    """As onnxruntime-genai writes one, with a head size that only the operator knows."""
    lengths = """
        count = ReduceSum<keepdims=0>(attention_mask, axis)
        total64 = ReduceMax<keepdims=0>(count)
        last64 = Sub(count, axis)
        seqlens_k = Cast<to=6>(last64)
        all = Cast<to=6>(total64)"""
    more = (
        "int32[batch] seqlens_k, int32 all"
        if takes_lengths
        else "int64[batch,total] attention_mask"
    )
    cache = "float[batch,1,past_sequence_length,kv_cache_dim]"
    model = build(f"""decoder (int64[batch,seq] input_ids, {more}, {cache} a, {cache} b)
        => (float[batch,seq,{VOCABULARY}] logits, float[?,1,?,?] c, float[?,1,?,?] d)
        <int64[1] axis = {{1}}> {{
        {"" if takes_lengths else lengths}
        words = Gather(embedding, input_ids)
        q = MatMul(words, wq)
        k = MatMul(words, wk)
        v = MatMul(words, wv)
        mixed, c, d = com.microsoft.GroupQueryAttention<num_heads=1, kv_num_heads=1>
            (q, k, v, a, b, seqlens_k, all)
        sum = Add(mixed, words)
        state = Sin(sum)
        logits = MatMul(state, wo) }}""")
    model.opset_import.add(domain="com.microsoft", version=1)
    return model
