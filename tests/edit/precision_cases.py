"""Small graphs in which float16 is wrong somewhere, each with inputs that show where.

`h` is at hand in each: a layer's result of about unit size, of shape [2,8]."""

from dataclasses import dataclass, field

import numpy as np

RNG = np.random.default_rng(16)
LOWEST = "-3.4028234e38"
X = RNG.standard_normal((2, 8)).astype(np.float32)
KEEP = np.array([[1, 1, 0, 1, 0, 0, 1, 1], [0] * 8])


def weight(*shape: int, scale: float = 0.3) -> str:
    return str(
        (np.random.default_rng(sum(shape)).standard_normal(shape) * scale).round(12).tolist()
    )


W = weight(8, 8)


@dataclass
class Case:
    body: str
    feed: dict[str, np.ndarray] = field(default_factory=dict)
    atol: float = 5e-3
    opset: int = 20
    functions: str = ""

    @property
    def inputs(self) -> dict[str, np.ndarray]:
        return {"x": X} | self.feed

    @property
    def text(self) -> str:
        declared = ", ".join(
            f"{value.dtype}{list(value.shape) or ''} {name}" for name, value in self.inputs.items()
        )
        return f"""<opset_import: ["": {self.opset}]> g ({declared}) => (y, h) {{
            h = MatMul(x, {W})
            {self.body}
        }}
        {self.functions}"""


def floats(*values: object) -> np.ndarray:
    return np.array(values, np.float32)


def loop(count: int, start: str, step: str) -> str:
    return f"""y = Loop({count}, true, {start}, body=(int64 i, bool c, float[2,8] s) => (d, t) {{
        d = Identity(c)
        t = {step}
    }})"""


def masked(body: str, keep: np.ndarray = KEEP, opset: int = 20) -> Case:
    return Case(body, {"m": keep}, opset=opset)


BLOCKED = (1 - KEEP).astype(np.float32)
IDS = {"v": floats(7, 2049, 4099)}
ZEROS = {"v": np.zeros((2, 8), np.float32)}
LARGE = {"v": X * 300}
POSITIONS = {"p": np.array([[0], [1501], [30011]])}
FREQUENCIES = "[[1.0, 0.31622777, 0.1, 0.031622777]]"
TABLE = weight(4100)

CASES = {
    "mask-lowest": masked(f"y = Softmax(h + (1 - Cast(m, to=float)) * {LOWEST})"),
    "mask-1e9": masked("y = Softmax(h + (1 - Cast(m, to=float)) * -1e9)"),
    "mask-10000": masked("y = Softmax(h + Cast(Not(m), to=float) * -10000)", KEEP == 1),
    "mask-1000": masked("y = Softmax(h + Where(m, 0.0, -1000.0))", KEEP == 1),
    "mask-subtracted": masked("y = LogSoftmax(h - Cast(Not(m), to=float) * 1e4)", KEEP == 1),
    "mask-filled": masked(f"y = Softmax(Where(m, h, {LOWEST}))", KEEP == 1),
    "mask-infinite": masked("y = Softmax(h + Where(m, 0.0, -inf))", KEEP == 1),
    "mask-twice": masked(
        "b = Where(m, 0.0, -40000.0)\ny = Softmax(h + (b + b * 0.99))",
        KEEP == 1,
    ),
    "mask-as-input": masked("y = Softmax(h + Identity(m))", BLOCKED * np.float32(-1e9)),
    "mask-from-floats": masked("y = Softmax(h + m * -200)", BLOCKED),
    "mask-in-attention": masked(
        "q = Reshape(h, [1, 1, 2, 8])\ny = Attention(q, q, q, m)",
        floats([0, -1e9], [-1e9, -1e9]),
        opset=23,
    ),
    "mask-in-function": Case(
        "y = Attend(Plus(h, h), Where(m, 0.0, -1e9))",
        {"m": KEEP == 1},
        functions="Plus (a, b) => (c) { c = a + b }\n"
        "Attend (s, b) => (p) { p = Softmax(Plus(s, b)) }",
    ),
    "guard-added": Case("y = v / (ReduceSum(Abs(v), [1]) + 1e-9)", ZEROS),
    "guard-max": Case("y = Log(Max(Relu(h), 1e-10))"),
    "guard-subnormal": Case("y = Reciprocal(Relu(v) + 1e-7)", ZEROS),
    "guard-in-root": Case("y = v * Pow(ReduceMean(v * v, [1]) + 1e-12, -0.5)", ZEROS),
    "guard-below-one": Case("y = Log(1 - Clip(Sigmoid(v), 1e-4, 0.9999))", LARGE),
    "guard-in-branch": Case(
        """g = Relu(v) + 1e-12
        y = If(c, then_branch=() => (t) { t = v / g }, else_branch=() => (e) { e = Neg(v) })""",
        ZEROS | {"c": np.array(True)},
    ),
    "guard-as-argument": Case(
        "y = Share(v, 1e-12)", ZEROS, functions="Share (a, e) => (b) { b = a / (Abs(a) + e) }"
    ),
    "guard-of-batch-norm": Case(
        f"y = BatchNormalization(h, {[1e-4] * 8}, {[0.0] * 8}, {[0.0] * 8}, {[1e-8] * 8},"
        " epsilon=1e-12)"
    ),
    "log-of-shares": Case("y = Log(Softmax(h * 12))", atol=0.05),
    "tiny-inputs": Case("y = v / ReduceL2(Identity(v), [1])", {"v": X * 1e-8}),
    "tiny-factor": Case("y = (h * 1e-7) * 1e4 * 1e3"),
    "tiny-channel": Case("y = v * [1.0, 1e-9]", {"v": floats(3, 2e9)}),
    "tiny-weights": Case(f"y = Relu(h @ {weight(8, 8, scale=1e-8)}) * 1e8"),
    "tiny-through-layers": Case(f"y = ((h * 1e-7) @ {W}) @ {W} * 1e7"),
    "large-divisor": Case("y = Relu(v) / 20000", {"v": floats(3e5, 1e6)}),
    "large-varying-divisor": Case("y = Sqrt(Abs(h / (Abs(h) + 1e9))) * 3e4", atol=2e-2),
    "large-after-small": Case(f"y = (h * 1e-3 * 1e9) @ {W} @ {W} / 1e6"),
    "large-factor": Case("y = Relu(h * 60000) / 60000"),
    "large-through-layers": Case(f"y = Relu((h * 1e5) @ {W}) @ {W} / 1e5"),
    "large-weights": Case(f"y = (h * 8) @ {weight(8, 8, scale=1.5e4)} / 1e5", atol=1e-2),
    "large-fill": Case("y = Min(Abs(h), ConstantOfShape([2, 8], value=[1e9])) + 0.5"),
    "large-attribute": Case("y = LeakyRelu(h, alpha=1e6) / 1e6"),
    "large-gemm": Case(f"y = Gemm(h, {W}, alpha=1e6) / 1e6"),
    "offset-removed": Case("y = Identity(v) - 5000.5", {"v": floats(5000.75, 5001.25)}),
    "areas": Case("y = Sqrt(Abs(v) * Abs(Neg(v)))", LARGE),
    "layer-norm": Case(
        """k = h * 200
        d = k - ReduceMean(k, [1])
        y = d / Sqrt(ReduceMean(d ** 2, [1]) + 1e-5)"""
    ),
    "rms-norm": Case("k = h * 200\ny = k * (1 / Sqrt(ReduceMean(k * k, [1]) + 1e-6))"),
    "instance-norm": Case(
        "y = InstanceNormalization(Reshape(h * 200, [1, 2, 8]), [1.0, 1.0], [0.0, 0.0])"
    ),
    "softmax-spelt-out": Case("e = Exp(h * 12)\ny = e / ReduceSum(e, [1])", atol=2e-2),
    "softplus-spelt-out": Case("y = Log(1 + Exp(v))", {"v": floats(-3, 12, 40)}),
    "power-spectrum": Case(f"y = Log((v * v) @ Abs({W}) + 1)", LARGE),
    "long-sum": Case("y = ReduceSum(Abs(v)) / 9000", {"v": np.full(9000, 9, np.float32)}),
    "pooling": Case("y = GlobalAveragePool(Abs(v))", {"v": np.full((1, 1, 48, 48), 3, np.float32)}),
    "broad-softmax": Case("y = Softmax(Abs(v)) * 7e4", {"v": np.zeros(70000, np.float32)}),
    "exponent": Case("y = Exp(Abs(v))", {"v": floats(70.03)}),
    "running-sum": Case("y = CumSum(v, 0)", {"v": np.ones(3000, np.float32)}, atol=0),
    "size": Case("y = h * 0 + Cast(Size(v), to=float) / 1000", {"v": np.ones(70001, bool)}),
    "integers": Case("y = Cast(v, to=float) * 0.001", {"v": np.array([70001, 5])}),
    "ids-cast": Case(f"y = Gather({TABLE}, Cast(Relu(v) + 0, to=int64))", IDS),
    "ids-in-table": Case("y = Cast(Gather([4099.0, 2049.0], v), to=int32)", {"v": np.array(1)}),
    "ids-in-sequence": Case("y = Cast(SequenceAt(SequenceConstruct(v, v), 1), to=int64)", IDS),
    "ids-passed-on": Case(
        "y = Concat(Reshape(h, [16]), Identity(v), axis=0)", {"v": floats(70001)}
    ),
    "ids-selected": Case(
        f"y = Cast(v @ {np.eye(8).tolist()}, to=int64)", {"v": floats(range(4091, 4099))}
    ),
    "ids-compared": Case("y = Equal(Abs(v), 2048.0)", IDS),
    "ids-one-hot": Case("y = ArgMax(OneHot(Abs(v), 4100.0, [0.0, 1.0]), axis=1)", IDS),
    "threshold": Case("y = Abs(v) > 0.5", {"v": floats(0.5001, 0.4999)}),
    "floor": Case("y = Floor(Abs(v) * 2)", {"v": floats(0.49999, 10.4999)}),
    "remainder": Case("y = Mod(Abs(v), 2.0, fmod=1)", IDS),
    "range": Case("y = Range(0.0, Abs(v), 1.0)", {"v": np.array(100.01, np.float32)}),
    "ranking": Case("y = ArgMax(Sigmoid(v))", {"v": floats(9, 10, 9.5)}),
    "rotary": Case(f"y = Sin(Cast(p, to=float) @ {FREQUENCIES})", POSITIONS),
    "rotary-of-floats": Case(f"y = Cos(p @ {FREQUENCIES})", {"p": floats([999.3], [1501])}),
    "rotary-by-einsum": Case(
        'y = Cos(Einsum(p, [1.0, 0.31622777], equation="i,j->ij"))', {"p": floats(999.3, 1501)}
    ),
    "resize": Case("y = Resize(h, scales=Abs(v))", {"v": floats(1, 1.2499)}),
    "grid": Case(
        "y = GridSample(Reshape(Cast(Range(0, 4000, 1) % 2, to=float), [1, 1, 1, 4000]), v * 1)",
        {"v": floats([[[0.7001, 0], [0.9003, 0]]])},
    ),
    "boxes": Case(
        "y = NonMaxSuppression(v + 1, [[[0.9, 0.8]]], [5], [0.5])",
        {"v": floats([[3000, 0, 3000.9, 1], [3000, 0, 3000.8, 1]])},
    ),
    "quantisation-scale": Case(
        "y = QuantizeLinear(Abs(v), Abs(s))",
        {"v": floats(200.52), "s": np.array(1.0004, np.float32)},
    ),
    "loop-counter": Case(loop(3000, "h * 0", "s + 1")),
    "loop-sum": Case(loop(600, "h * 0 + 20", "s + Abs(h) * 0.001")),
    "loop-growth": Case(loop(20, "Abs(h) + 1", "s * 2")),
    "scatter-product": Case('y = ScatterND(h, [[0], [0]], h, reduction="mul")'),
    "variance-function": Case("y = MeanVarianceNormalization(h, axes=[1])"),
    "window": Case("y = h * HannWindow(8)", opset=17),
}
