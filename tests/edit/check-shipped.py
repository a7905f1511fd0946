"""Judges Burin on optimised, quantised and generative models: check-shipped.py [MODEL...]

Prints a table of each model's agreement with ONNX Runtime, its errors under `check`, and its share
of values with a full shape. A folder that holds model.onnx counts as a model. A trained quantised
model is judged by its float original beside it, such as minilm for minilm_q8 or smol_fp32 for
smol_int4, if it misses the fixed target."""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from backend_suite import fed_inputs
from burin_testing import cli, cli_json
from real_models import Sizes, find_models, make_inputs, open_session

TARGETS = {"float32": 80, "float16": 45, "quantised": 30}
MARGIN, FULL_SHARE, LENGTH = 3, 0.98, 12
QUANTISED = re.compile("Quantize|NBits|Integer|^Q(Linear|Gemm|MoE|Attention)")
RANDOM = re.compile("Random|Bernoulli|Multinomial")
# "The quick brown fox jumps over the lazy dog." in BERT's vocabulary. Any larger one has them too.
TOKENS = np.array([101, 1996, 4248, 2829, 4419, 14523, 2058, 1996, 13971, 3899, 1012, 102])


def ratio(actual, expected):
    """The signal-to-noise ratio of the worst result, in decibels."""
    worst = np.inf
    for found, wanted in zip(actual, expected, strict=True):
        if found.shape != wanted.shape or not np.isfinite(found[np.isfinite(wanted)]).all():
            return -np.inf
        signal = wanted[np.isfinite(wanted)].astype(float)
        noise = np.square(found[np.isfinite(wanted)] - signal).sum()
        if noise:
            worst = min(worst, 10 * np.log10(np.square(signal).sum() / noise))
    return worst


def kind_of(model):
    if any(QUANTISED.search(node.op_type) for node in model.graph.node):
        return "quantised"
    halves = any(weight.data_type == onnx.TensorProto.FLOAT16 for weight in model.graph.initializer)
    return "float16" if halves else "float32"


def judged_values(model):
    """The outputs, or where chance reaches them, the last layers' results that it does not."""
    reached, layers = set(), []
    for node in model.graph.node:
        if RANDOM.search(node.op_type) or reached.intersection(node.input):
            reached.update(node.output)
        elif node.op_type in ("LayerNormalization", "InstanceNormalization", "Conv"):
            layers.append(node.output[0])
    outputs = [info.name for info in model.graph.output]
    return [name for name in outputs if name not in reached] + (layers[-3:] if reached else [])


def head_size(model):
    """The model builder leaves this size of the cache open, but not the width of attention."""
    widths = {info.name: info.type.tensor_type.shape.dim for info in model.graph.value_info}
    for node in model.graph.node:
        heads = [attribute.i for attribute in node.attribute if attribute.name == "num_heads"]
        if heads and node.op_type.endswith("Attention") and widths.get(node.output[0]):
            return widths[node.output[0]][-1].dim_value // heads[0]
    return LENGTH


def first_feed(model, batch):
    sizes = Sizes(batch, LENGTH)
    sizes |= {"past_sequence_length": 0, "past": 0, "kv_cache_dim": head_size(model)}
    # Some exporters name the mask's length after the step that they traced.
    sizes.of = lambda dim: LENGTH if "+" in str(dim) else Sizes.of(sizes, dim)
    feed = make_inputs(model, sizes)
    tables = [weight.dims[0] for weight in model.graph.initializer if len(weight.dims) == 2]
    if "input_ids" in feed and max(tables, default=0) > TOKENS.max():
        feed["input_ids"][:] = np.resize(TOKENS, feed["input_ids"].shape[-1])
    if "position_ids" in feed:
        feed["position_ids"][:] = np.arange(LENGTH)
    if "speed" in feed:
        feed["speed"][:] = 1
    if "style" in feed:
        feed["style"] = (feed["style"] - 0.5) / 4
    return feed


def next_feed(feed, results):
    """One more token, after those that filled the cache in `results`."""
    step = dict(feed)
    for name, value in feed.items():
        if name.startswith("past"):
            step[name] = results[re.sub("^past(_key_values)?", "present", name)]
        elif "mask" in name:
            step[name] = np.ones((len(value), value.shape[1] + 1), value.dtype)
        elif name == "use_cache_branch":
            step[name] = np.ones_like(value)
        else:
            step[name] = value[:, -1:] + (name == "position_ids")
    return step


class Subject:
    def __init__(self, path, scratch):
        self.path, self.scratch = path, scratch
        self.model = onnx.load(path, load_external_data=False)
        self.names = judged_values(self.model)

    def open(self, optimized):
        inner = set(self.names) - {info.name for info in self.model.graph.output}
        if not inner:
            return open_session(self.path, optimized)
        model = onnx.load(self.path)
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
        return open_session(model.SerializeToString(), optimized)

    def feeds(self, session):
        """A single item, a padded batch, and for a decoder one step on a filled cache."""
        feeds = [first_feed(self.model, batch) for batch in (1, 2)]
        if any(info.name.startswith("past") for info in fed_inputs(self.model)):
            results = dict(zip(self.names, session.run(self.names, feeds[0]), strict=True))
            feeds.append(next_feed(feeds[0], results))
        # Speech models take one utterance at a time.
        return feeds[:1] if {"style", "scales"} & set(feeds[0]) else feeds

    def run(self, feed):
        np.savez(self.scratch / "in.npz", **feed)
        wanted = [f"--value={name}" for name in self.names]
        files = ["--inputs", self.scratch / "in.npz", "-o", self.scratch / "out.npz"]
        cli("run", self.path, "--only", *wanted, *files)
        with np.load(self.scratch / "out.npz") as results:
            return [results[name] for name in self.names]

    def rounding_loss(self, feeds, expected):
        """The ratio of ONNX Runtime's result against the float original's, if there is one."""
        original = Path(
            re.sub(r"(_opt)?_q\d(_ext)?\.", ".", str(self.path)).replace("int4", "fp32")
        )
        if original == self.path or not original.exists():
            return None
        other = Subject(original, self.scratch)
        other.names = self.names
        session = other.open(False)
        return ratio(expected, [y for feed in feeds for y in session.run(other.names, feed)])

    def count_errors(self):
        report = cli("check", self.path, status=None)
        return max(len(re.findall(r"\berror:", report.stdout + report.stderr)), report.returncode)

    def full_share(self):
        bare = self.scratch / "bare.onnx"
        cli("edit", self.path, "-o", bare, "-e", "drop-types --all")
        found = cli_json("shapes", bare, "--name-unknown")["values"]
        names = [name for node in self.model.graph.node for name in node.output if name in found]
        shapes = [found[name].get("shape") for name in names]
        return np.mean([shape is not None and None not in shape for shape in shapes])


def judge(subject):
    """Prints the model's row, and says whether it meets its targets."""
    plain = subject.open(False)
    feeds = subject.feeds(plain)
    actual = [y for feed in feeds for y in subject.run(feed)]
    expected = [
        [y for feed in feeds for y in session.run(subject.names, feed)]
        for session in (plain, subject.open(True))
    ]
    ratios = [ratio(actual, results) for results in expected]
    kind = kind_of(subject.model)
    target = TARGETS[kind]
    if kind == "quantised" and min(ratios) < target:
        loss = subject.rounding_loss(feeds, expected[0])
        target = loss + MARGIN if loss is not None and np.isfinite(loss) else target
    errors, share = subject.count_errors(), subject.full_share()
    sound = min(ratios) > target and not errors and share >= FULL_SHARE
    name = subject.path.parent.name if subject.path.stem == "model" else subject.path.stem
    cells = [
        name,
        *(f"{value:.0f}" for value in (*ratios, ratio(*expected[::-1]), target)),
        errors,
        f"{share:.1%}",
    ]
    print("|", " | ".join(map(str, cells)), "|" if sound else "| MISSED", flush=True)
    return sound


if __name__ == "__main__":
    paths = find_models(sys.argv[1:])
    if all(Path(place).is_dir() for place in sys.argv[1:]):
        paths += sorted({p for path in paths for p in path.parent.glob("*/model.onnx")})
    print(
        "| Model | Optimiser off | Optimiser on | On against off | Target | Errors | Full shapes |"
    )
    print("|---" * 7 + "|")
    misses = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as scratch:
            misses += not judge(Subject(path, Path(scratch)))
    sys.exit(f"{misses} models miss a target" if misses else 0)
