"""Real decoders: Burin's tokens and speed against a greedy loop over ONNX Runtime.

Give the models as arguments, or their folder in BURIN_MODELS. It fails if a float model's differ.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

sys.path.insert(0, str(Path(__file__).parent.parent))
from burin_testing import cli_json
from real_models import find_models

PROMPT = [44, 200, 7, 131, 90]
N_TOKENS = 20


def empty_caches(graph, session):
    heads = {a.name: a.i for node in graph.node for a in node.attribute if "num_heads" in a.name}
    widths = [w.dims[1] * 2 for w in graph.initializer if w.name.startswith("cos_cache")]
    assert not heads or widths, "the width of a head is taken from the rotary table"
    return {
        given.name: np.zeros((1, given.shape[1], 0, widths[0] if heads else given.shape[3]), "f")
        for given in session.get_inputs()
        if given.name.startswith("past_key_values")
    }


def greedy(path, graph):
    """The tokens, and those a second after the prompt."""
    session = onnxruntime.InferenceSession(path)
    wanted = {given.name for given in session.get_inputs()}
    names = [output.name for output in session.get_outputs()]
    caches, ids, times = empty_caches(graph, session), list(PROMPT), []
    for step in range(N_TOKENS):
        start = len(ids) - 1 if caches and step > 0 else 0
        feeds = caches | {
            "input_ids": np.array([ids[start:]]),
            "attention_mask": np.ones((1, len(ids)), np.int64),
            "position_ids": np.arange(start, len(ids))[None],
            "use_cache_branch": np.array([step > 0]),
        }
        before = time.perf_counter()
        results = session.run(None, {name: feeds[name] for name in wanted})
        times.append(time.perf_counter() - before)
        by_name = dict(zip(names, results, strict=True))
        caches = {name: by_name[name.replace("past_key_values", "present")] for name in caches}
        ids.append(int(results[0][0, -1].argmax()))
    return ids[len(PROMPT) :], (N_TOKENS - 1) / sum(times[1:])


def main(arguments):
    os.environ["BURIN_PYTHON"] = sys.executable
    all_agree = True
    for path in find_models(arguments):
        graph = onnx.load(path, load_external_data=False).graph
        is_decoder = "llama" in path.name or any("past" in given.name for given in graph.input)
        if not is_decoder:
            continue
        is_float = all(node.op_type != "MatMulNBits" for node in graph.node)
        expected, speed = greedy(path, graph)
        line = f"{path.parent.name}/{path.name}: the loop {speed:.0f} tokens a second"
        for runtime in ("burin", "onnxruntime"):
            options = ("--tokens", N_TOKENS, "--end-token", "none", "--runtime", runtime)
            result = cli_json("generate", path, "--set", f"input_ids=[{PROMPT}]", *options)
            n_same = len(os.path.commonprefix([expected, result["tokens"]]))
            all_agree &= n_same == N_TOKENS or (runtime == "burin" and not is_float)
            ratio = result["tokens_per_second"] / speed
            line += f"; {runtime} {ratio:.2f} times that, {n_same} of {N_TOKENS} the same"
        print(line)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
