"""A simplified size means in Python what the expression that it came from means."""

import contextlib
import itertools
import random

import onnx
from burin_testing import cli_json
from onnx import helper

FORMS = ["({}+{})", "({}-{})", "{}*{}", "({}//{})", "({}%{})", "min({}, {})", "max({}, {})"]


def draw(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["a", "b", str(rng.randint(1, 8))])
    return rng.choice(FORMS).format(draw(rng, depth - 1), draw(rng, depth - 1))


def test_python_reads_sizes_alike(tmp_path):
    rng = random.Random(3)
    texts = {f"x{i}": draw(rng, 3) for i in range(600)}
    infos = [helper.make_tensor_value_info(name, 1, [text]) for name, text in texts.items()]
    onnx.save(helper.make_model(helper.make_graph([], "g", infos, infos)), tmp_path / "m.onnx")
    values = cli_json("shapes", tmp_path / "m.onnx")["values"]
    pairs = [(text, values[name]["shape"][0]) for name, text in texts.items()]
    known = [(given, str(shown)) for given, shown in pairs if shown is not None]
    assert len(known) > 0.8 * len(pairs)
    for (given, shown), a, b in itertools.product(known, (1, 2, 7, 30), (1, 3, 16)):
        with contextlib.suppress(ZeroDivisionError):
            expected = eval(given, {"a": a, "b": b})
            assert eval(shown, {"a": a, "b": b}) == expected, (given, shown)
