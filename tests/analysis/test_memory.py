"""burin-cli memory, judged by the tensors of ONNX Runtime's run and by the peak of Burin's own."""

import random

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from onnx import TensorProto, helper
from PIL import Image

HEADER = '<ir_version: 9, opset_import: ["" : 18, "local" : 1]>\n'


def write(tmp_path, text):
    onnx.save(onnx.parser.parse_model(HEADER + text), tmp_path / "m.onnx")
    return tmp_path / "m.onnx"


def random_model(seed, with_views):
    draw = random.Random(seed)
    ops = ["Neg", "Concat", "Concat", "ReduceMax"] + ["Flatten", "Identity"] * with_views
    values = ["x"]
    nodes = []
    for i in range(14):
        op = draw.choice(ops)
        inputs = [values[-1], draw.choice(values)] if op == "Concat" else [draw.choice(values[-3:])]
        attributes = {"Concat": {"axis": 0}, "ReduceMax": {"axes": [0]}}.get(op, {})
        nodes.append(helper.make_node(op, inputs, [f"v{i}"], f"n{i}", **attributes))
        values.append(f"v{i}")
    read = {name for node in nodes for name in node.input}
    outputs = [helper.make_empty_tensor_value_info(v) for v in values if v not in read]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", 2048])
    graph = helper.make_graph(nodes, "g", [x], outputs)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=9)


@pytest.mark.parametrize("seed", range(6))
def test_every_step_has_the_bytes_of_a_real_run(tmp_path, seed):
    model = random_model(seed, with_views=False)
    onnx.save(model, tmp_path / "m.onnx")
    report = cli_json("memory", tmp_path / "m.onnx", "--dim", "N=3")

    nodes = model.graph.node
    kept = {"x"} | {output.name for output in model.graph.output}
    names = [node.output[0] for node in nodes]
    model.graph.output.extend(helper.make_empty_tensor_value_info(n) for n in set(names) - kept)
    x = np.ones((3, 2048), np.float32)
    results = onnxruntime.InferenceSession(model.SerializeToString()).run(names, {"x": x})
    sizes = {"x": x.nbytes} | {n: r.nbytes for n, r in zip(names, results, strict=True)}
    for i, step in enumerate(report["steps"]):
        wanted = kept | {names[i]} | {name for node in nodes[i:] for name in node.input}
        live = {"x", *names[: i + 1]} & wanted
        assert step["live_bytes"] == sum(sizes[name] for name in live)
        if i == report["peak"]["step"]:
            assert {v["name"] for v in report["peak"]["values"]} == live
    assert len(report["steps"]) == len(nodes)
    assert report["peak_bytes"] == max(step["live_bytes"] for step in report["steps"])


@pytest.mark.parametrize("seed", range(6))
def test_views_share_bytes_as_in_the_runner(tmp_path, seed):
    onnx.save(random_model(seed, with_views=True), tmp_path / "m.onnx")
    measured = cli_json("profile", tmp_path / "m.onnx", "--dim", "N=5", "--repeat", 1)
    report = cli_json("memory", tmp_path / "m.onnx", "--dim", "N=5")
    assert report["peak_bytes"] == measured["peak_bytes"]


def test_four_bit_values_are_packed(tmp_path):
    path = write(tmp_path, "g (int4[1001] x) => (float[1001] y) { y = Cast<to = 1>(x) }")
    model = onnx.load(path)
    model.opset_import[0].version, model.ir_version = 21, 10
    onnx.save(model, path)
    assert cli_json("memory", path)["peak_bytes"] == 501 + 4004


def test_a_function_counts_what_it_holds_inside(tmp_path):
    path = write(
        tmp_path,
        """g (float[1000] x) => (float[1] y) { y = local.F(x) }
        <domain: "local", opset_import: ["" : 18]>
        F (a) => (b) { c = Concat<axis=0>(a, a) b = ReduceMax(c) }""",
    )
    report = cli_json("memory", path)
    assert report["peak_bytes"] == 4000 + 8000 + 4
    assert report["peak"]["values"][0]["name"] == "inside y"


def test_what_is_left_out_is_said(tmp_path):
    path = write(tmp_path, "g (float[N] x) => (int64[1,?] y) { y = NonZero(x) }")
    report = cli_json("memory", path)
    assert (report["assumed_sizes"], report["unknown_values"]) == (["N"], ["y"])
    assert (report["peak_bytes"], report["counted_peak_bytes"]) == (None, 4)
    given = cli_json("memory", path, "--dim", "N=10")
    assert (given["peak_bytes"], given["steps"][0]["live_bytes"]) == (None, None)
    assert {v["name"]: v["bytes"] for v in given["peak"]["values"]} == {"x": 40, "y": None}
    text = cli("memory", path, "--chart", tmp_path / "c.png").stdout
    assert "taken as 1: N" in text and "may be higher" in text
    assert Image.open(tmp_path / "c.png").width > 0
    assert "M" in cli("memory", path, "--dim", "M=2", status=1).stderr


def test_an_unknown_size_inside_a_function_is_not_counted_as_none(tmp_path):
    path = write(
        tmp_path,
        """g (float[10] x) => (int64[1,1] y) { a = Neg(x) y = local.F(a) }
        <domain: "local", opset_import: ["" : 18]>
        F (a) => (b) { c = NonZero(a) b = ReduceMax(c) }""",
    )
    assert [step["live_bytes"] for step in cli_json("memory", path)["steps"]] == [80, None]


def test_a_model_without_nodes(tmp_path):
    path = write(tmp_path, "g (float[5] x) => (float[5] x) {}")
    assert cli_json("memory", path, "--chart", tmp_path / "c.svg")["peak_bytes"] == 20
