"""Applies the passes and the whole-model jobs to real models: check-real-edits.py [MODEL...]

Each result must pass the full check, and agree with the original in ONNX Runtime at two sizes."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from backend_suite import fed_inputs
from burin_testing import cli
from real_models import Sizes, error_between, find_models, make_inputs, open_session

SIZES = [Sizes(1, 32), Sizes(2, 45)]
PASSES = [
    line.split()[0] for line in cli("rewrite", "--list").stdout.splitlines() if line[0] != " "
]
# ONNX Runtime has no bfloat16 arithmetic to judge with.
SCRIPTS = [f"pass {name}" for name in PASSES if name not in ("bfloat16", "lower")] + [
    "set-opset 13",
    "set-opset 21",
    "set-opset 21\npass simplify\npass fuse-gelu\npass split-gemm",
    "store-types\nprune\nsort",
    *(
        f"substitute '{pattern}' '{replacement}'"
        for pattern, replacement in [
            ("Relu(x)", "Max(x, 0)"),
            ("Clip(x, low, high)", "Min(Max(x, low), high)"),
            ("x * Sigmoid(x)", "x / (1 + Exp(-x))"),
            ("x ** 2", "x * x"),
            ("Softmax(x, axis=-1)", "e = Exp(x - ReduceMax(x, [-1])); e / ReduceSum(e, [-1])"),
            ("Relu(Conv(*all))", "Max(Conv(*all), 0)"),
            ("Tanh(x)", "2 * Sigmoid(2 * x) - 1"),
        ]
    ),
]
# Of the largest value. float16 keeps three digits, and errors add up over the layers.
TOLERANCE, HALF_TOLERANCE = 1e-4, 3e-2


class Trial:
    def __init__(self, source, out):
        self.source, self.out, self.faults = source, out, 0
        self.model = onnx.load(source, load_external_data=False)
        self.session = open_session(source)
        self.feeds = [make_inputs(self.model, sizes) for sizes in SIZES]
        self.expected = [self.session.run(None, feed) for feed in self.feeds]

    def check(self, script, feeds=None, expected=None):
        done = cli("edit", self.source, "-o", self.out, "-e", script, status=None)
        label = f"{self.source.stem}: {script.replace(chr(10), '; ')}"
        is_idle = "changes nothing" in done.stderr or "Nothing matches" in done.stderr
        if done.returncode or is_idle and "\n" not in script:
            print(f"{label}: {done.stderr.splitlines()[0][:150]}", flush=True)
            return
        try:
            onnx.checker.check_model(self.out, full_check=True)
            session = open_session(self.out)
            error = error_between(
                [session.run(None, feed) for feed in feeds or self.feeds], expected or self.expected
            )
        except Exception as failure:  # Those of ONNX Runtime have no common class.
            print(str(failure)[:300])
            error = np.inf
        sound = error <= (HALF_TOLERANCE if "float16" in script else TOLERANCE)
        if "float16" in script and any(node.op_type == "TopK" for node in self.model.graph.node):
            print(f"{label}: error {error:.1e}, not judged, as rounding changes what TopK picks")
            return
        self.faults += not sound
        print(f"{label}: error {error:.1e}{'' if sound else ' WRONG'}", flush=True)

    def check_sizes(self):
        """Pins the named sizes, and frees the batch of that model again."""
        inputs = [(info.name, info.type.tensor_type.shape.dim) for info in fed_inputs(self.model)]
        names = {dim.dim_param for _, dims in inputs for dim in dims} - {""}
        pin = f"pin-dim {' '.join(f'{name}={SIZES[0][name]}' for name in names)}\n" if names else ""
        if pin:
            self.check(f"{pin}pass simplify", self.feeds[:1], self.expected[:1])
        leading = [
            value.shape[:1]
            for value in [*self.feeds[0].values(), *self.expected[0]]
            if isinstance(value, np.ndarray)
        ]
        if leading == [(1,)] * (len(inputs) + len(self.expected[0])):
            feed = {name: np.concatenate([value] * 3) for name, value in self.feeds[0].items()}
            results = [np.concatenate([value] * 3) for value in self.expected[0]]
            self.check(f"{pin}dynamic-batch free", [feed], [results])

    def check_cut(self):
        """The part after a value in the middle, fed with what the part before it gives."""
        types = json.loads(cli("shapes", self.source, "--json").stdout)["values"]
        values = [n.output[0] for n in self.model.graph.node if n.op_type != "Constant"]
        middle = next(
            (
                v
                for v in values[len(values) // 2 : -1]
                if types[v]["type"] == "float32" and types[v]["shape"]
            ),
            None,
        )
        if not middle:
            return
        cli("edit", self.source, "-o", self.out, "-e", f"extract --to '{middle}'")
        onnx.checker.check_model(self.out, full_check=True)
        front = open_session(self.out)
        needed = {info.name: self.feeds[0][info.name] for info in front.get_inputs()}
        feed = self.feeds[0] | {middle: front.run(None, needed)[0]}
        script = f"extract --from '{middle}'"
        cli("edit", self.source, "-o", self.out, "-e", script)
        left = {info.name for info in fed_inputs(onnx.load(self.out, load_external_data=False))}
        self.check(script, [{name: feed[name] for name in left}], self.expected[:1])


if __name__ == "__main__":
    faults = 0
    for source in find_models(sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(source, Path(scratch, "out.onnx"))
            for script in SCRIPTS:
                trial.check(script)
            trial.check_sizes()
            trial.check_cut()
            faults += trial.faults
    sys.exit(f"{faults} wrong results" if faults else 0)
