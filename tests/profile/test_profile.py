"""`burin-cli profile`, on its own runs and on profiles that ONNX Runtime writes."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import odd_models
import onnx
import onnxruntime as ort
import pytest
from burin_testing import cli, cli_json
from odd_models import info, make, node, weight
from onnx import TensorProto, helper
from PIL import Image

SHAPE = [64, 64]
QUICK = ["--repeat", "3", "--number", "2"]


@pytest.fixture
def looping(tmp_path):
    """A Constant, a MatMul, and a Loop of five passes over a nameless Tanh and a MatMul."""
    go, count = info("go", TensorProto.BOOL, ()), info("i", TensorProto.INT64, ())
    body = helper.make_graph(
        [node("Tanh", "h", "t"), node("MatMul", "t w", "next", name="/block/inner/MatMul")],
        "body",
        [count, go, info("h", shape=SHAPE)],
        [go, info("next", shape=SHAPE)],
    )
    nodes = [
        node("Constant", "", "n", value=weight("", 5, np.int64)),
        node("MatMul", "x w", "a", name="/block/MatMul"),
        helper.make_node("Loop", ["n", "", "a"], ["b"], body=body, name="loop"),
        node("Neg", "b", "y"),
    ]
    ends = [info("x", shape=SHAPE)], [info("y", shape=SHAPE)]
    onnx.save(make(nodes, *ends, [weight("w", np.eye(64))]), tmp_path / "loop.onnx")
    return tmp_path / "loop.onnx"


def by(rows, key):
    return {row[key]: row for row in rows}


def test_report(looping):
    report = cli_json("profile", looping, *QUICK, "--threads", "1")
    run = report["run"]
    assert (run["repeat"], run["number"], report["threads"]) == (3, 2, 1)
    assert 0 < run["min_ms"] <= run["median_ms"] <= run["max_ms"]
    middle = 3 * run["average_ms"] - run["min_ms"] - run["max_ms"]
    assert run["median_ms"] == pytest.approx(middle)
    assert run["deviation_ms"] == pytest.approx(
        np.std([run["min_ms"], middle, run["max_ms"]], ddof=1)
    )
    assert report["gflops"] * run["average_ms"] * 1e6 == pytest.approx(6 * 2 * 64**3)

    counts = {name: row["count"] for name, row in by(report["op_types"], "op_type").items()}
    assert counts == {"MatMul": 6, "Tanh": 5, "Loop": 1, "Neg": 1, "Constant": 1}
    scopes = by(report["scopes"], "name")
    assert (scopes["block"]["count"], scopes["block/inner"]["count"]) == (6, 5)
    matrices = by(report["op_types"], "op_type")["MatMul"]["total_ms"]
    assert scopes["block"]["total_ms"] == pytest.approx(matrices)


def test_nested_time_counts_once(looping, tmp_path):
    report = cli_json("profile", looping, "--repeat", "1", "--trace", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    outer = [event for event in events if event["name"] in ("n", "/block/MatMul", "loop", "y")]
    assert (len(events), len(outer)) == (14, 4)
    total = sum(row["total_ms"] for row in report["nodes"])
    assert total == pytest.approx(sum(event["dur"] for event in outer) / 1000)


def test_exports(tmp_path):
    (tmp_path / "m.onnx").write_bytes(odd_models.awkward_names())
    files = {"chart": "a.png", "node-chart": "b.svg", "timeline": "c.svg", "table": "d.csv"}
    options = [f"--{option}={name}" for option, name in files.items()]
    cli("profile", "m.onnx", *QUICK, *options, cwd=tmp_path)
    assert len(Image.open(tmp_path / "a.png").getcolors(1 << 20)) > 10
    for name in ("b.svg", "c.svg"):
        assert ElementTree.parse(tmp_path / name).getroot().tag.endswith("svg")
    with open(tmp_path / "d.csv", errors="replace", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["kind"] == "node"]
    assert by(rows, "op_type")["Mul"]["name"].startswith(odd_models.AWKWARD)
    cli("profile", "m.onnx", "--chart", "a.gif", status=2, cwd=tmp_path)
    cli("profile", "m.onnx", "--repeat", "0", status=2, cwd=tmp_path)


def record(path, level=ort.GraphOptimizationLevel.ORT_DISABLE_ALL, shape=SHAPE):
    options = ort.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(path.with_suffix(""))
    options.graph_optimization_level = level
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    for _ in range(4):
        session.run(None, {"x": np.ones(shape, np.float32)})
    return path.parent / session.end_profiling()


def test_import(looping):
    path = record(looping)
    events = json.loads(path.read_text())
    runs = [event["dur"] / 1000 for event in events if event["name"] == "model_run"]
    report = cli_json("profile", looping, "--import", path)
    assert report["warm_up_ms"] == pytest.approx(runs[0])
    assert report["run"]["average_ms"] == pytest.approx(np.mean(runs[1:]))
    assert report["unmatched"] == []
    counts = {name: row["count"] for name, row in by(report["op_types"], "op_type").items()}
    assert counts == {"MatMul": 6, "Tanh": 5, "Loop": 1, "Neg": 1}

    loops = [event["dur"] / 1000 for event in events if event["name"] == "loop_kernel_time"]
    inside = sum(
        row["total_ms"]
        for row in report["nodes"]
        if row["name"] != "/block/MatMul" and row["op_type"] != "Neg"
    )
    assert inside == pytest.approx(np.mean(loops[1:]))


def test_import_keeps_fused_nodes(tmp_path):
    shape = [1, 16, 8, 8]
    nodes = [
        node("Conv", "x w", "a", name="conv"),
        node("Relu", "a", "b", name="relu"),
        node("Softmax", "b", "y", name="soft"),
    ]
    ends = [info("x", shape=shape)], [info("y", shape=shape)]
    onnx.save(make(nodes, *ends, [weight("w", np.ones((16, 16, 1, 1)))]), tmp_path / "m.onnx")
    path = record(tmp_path / "m.onnx", ort.GraphOptimizationLevel.ORT_ENABLE_ALL, shape)
    ran = {e["name"] for e in json.loads(path.read_text()) if e["name"].endswith("_kernel_time")}
    report = cli_json("profile", tmp_path / "m.onnx", "--import", path)
    assert {row["name"] + "_kernel_time" for row in report["nodes"]} == ran
    assert all(row["matched"] for row in report["nodes"])


def test_import_prefers_the_time_on_the_device(looping, tmp_path):
    name = "/block/MatMul_kernel_time"
    events = [
        {"cat": "Session", "name": "model_run", "ts": 0, "dur": 900},
        {"cat": "Node", "name": name, "ts": 10, "dur": 5, "args": {"op_name": "MatMul"}},
        {"cat": "Kernel", "name": "gemm", "ts": 20, "dur": 700, "args": {"parent_name": name}},
    ]
    (tmp_path / "gpu.json").write_text(json.dumps(events))
    report = cli_json("profile", looping, "--import", tmp_path / "gpu.json")
    assert report["nodes"][0]["total_ms"] == pytest.approx(0.7)


def test_import_refuses(looping, tmp_path):
    path = record(looping)
    (tmp_path / "other.onnx").write_bytes(odd_models.sparse())
    message = cli("profile", tmp_path / "other.onnx", "--import", path, status=1).stderr
    assert "another model" in message
    for content, cause in ((path.read_text()[:2000], "truncated"), ("[1, {}]", "not an ONNX")):
        path.write_text(content)
        assert cause in cli("profile", looping, "--import", path, status=1).stderr
