"""compare's signal-to-noise ratio and top-1 agreement, against NumPy over ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from sample_models import save, save_linear, save_samples


def run(path, samples):
    session = onnxruntime.InferenceSession(path)
    return [session.run(None, sample)[0].astype(np.float64) for sample in samples]


def sqnr(first, second):
    return 10 * np.log10(np.sum(first**2) / np.sum((first - second) ** 2))


def agreement(first, second):
    return np.mean(first.argmax(-1) == second.argmax(-1))


@pytest.fixture
def pair(tmp_path):
    random = np.random.default_rng(0)
    weight = random.normal(size=(6, 5)) / 4
    first = save_linear(tmp_path / "a.onnx", weight)
    second = save_linear(tmp_path / "b.onnx", weight + random.normal(size=weight.shape) / 20)
    samples = [
        {"x": (random.normal(size=(1 + i % 4, 6)) * (1 + i) / 9).astype(np.float32)}
        for i in range(14)
    ]
    return first, second, samples, save_samples(tmp_path / "set", samples)


def test_figures_over_a_set(pair):
    first, second, samples, folder = pair
    report = cli_json("compare", first, second, "--samples", folder, "--repeat", 2, status=1)
    each = list(zip(run(first, samples), run(second, samples), strict=True))
    a, b = (np.concatenate(side) for side in zip(*each, strict=True))
    (output,) = report["values"]["outputs"]
    assert output["sqnr_db"] == pytest.approx(sqnr(a, b), abs=1e-3)
    assert output["top1_agreement"] == pytest.approx(agreement(a, b)) != 1
    assert output["max_abs"] == pytest.approx(np.abs(a - b).max(), rel=1e-4)
    assert output["cosine"] == pytest.approx((a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b))

    ratios = [sqnr(*sides) for sides in each]
    order = np.argsort(ratios)[:10]
    worst = report["samples"]["worst"]
    assert [row["name"] for row in worst] == [f"{i}.npz" for i in order]
    assert [row["sqnr_db"] for row in worst] == pytest.approx(np.sort(ratios)[:10], abs=1e-3)
    assert report["values"]["first_divergent_value"] == "h" and "time" in report

    alone = cli_json(
        "compare", first, second, "--inputs", folder / worst[0]["name"], "--no-time", status=1
    )
    assert alone["values"]["outputs"][0]["sqnr_db"] == worst[0]["sqnr_db"]
    assert alone["values"]["inner"] == report["values"]["inner"]

    text = cli("compare", first, second, "--samples", folder, "--no-time", status=1).stdout
    assert f"{sqnr(a, b):.1f} dB" in text and f"{100 * agreement(a, b):.1f}%" in text


def test_two_runtimes_and_a_bad_file(pair):
    first, _, _, folder = pair
    (folder / "3.npz").write_bytes(b"PK")
    report = cli_json(
        "compare", first, "--other-runtime", "onnxruntime", "--samples", folder, status=1
    )
    assert report["values"]["agree"] and report["values"]["outputs"][0]["top1_agreement"] == 1
    assert [row["name"] for row in report["samples"]["failed"]] == ["3.npz"]
    assert (report["samples"]["count"], report["samples"]["used"]) == (14, 13)


def test_one_sample_that_differs_decides(tmp_path):
    first = save(tmp_path / "a.onnx", "g (float[n] x) => (float[n] y) { y = Identity(x) }")
    second = save(tmp_path / "b.onnx", "g (float[n] z) => (float[n] y) { y = Relu(z) }")
    rows = [[1, 2], [3, -1, 2], [5, 4]]
    folder = save_samples(tmp_path / "set", [{"x": np.float32(row)} for row in rows])
    report = cli_json("compare", first, second, "--samples", folder, "--no-time", status=1)
    assert report["values"]["outputs"][0]["sqnr_db"] == pytest.approx(10 * np.log10(60))
    assert report["samples"]["differing"] == 1 and report["samples"]["worst"][0]["name"] == "1.npz"
    (folder / "1.npz").unlink()
    assert "∞ dB" in cli("compare", first, second, "--samples", folder, "--no-time").stdout


def test_outputs_of_other_shapes_and_on_one_side(tmp_path):
    first = save(
        tmp_path / "a.onnx",
        "g (float[n] x) => (float[m] y, float[n] z) { y = Identity(x) z = Neg(x) }",
    )
    second = save(tmp_path / "b.onnx", "g (float[n] x) => (float[m] y) { y = Unique(x) }")
    folder = save_samples(tmp_path / "set", [{"x": np.float32(x)} for x in ([1, 2], [1, 1], [3])])
    report = cli_json("compare", first, second, "--samples", folder, "--no-time", status=1)
    y, z = report["values"]["outputs"]
    assert "shapes differ" in y["mismatch"] and y["sqnr_db"] is None
    assert "only the first" in z["mismatch"]
    assert report["samples"]["worst"][0]["name"] == "1.npz"


def test_padding_is_left_out_of_the_agreement(tmp_path):
    random = np.random.default_rng(1)
    text = """g (int64[b,s] input_ids, int64[b,s] attention_mask) => (float[b,s,4] y)
              { y = Gather(table, input_ids) }"""
    tables = (random.normal(size=(9, 4)) + random.normal(size=(2, 9, 4)) / 2).astype(np.float32)
    paths = [save(tmp_path / f"{i}.onnx", text, table=table) for i, table in enumerate(tables)]
    ids = random.integers(0, 9, size=(5, 2, 6))
    masks = (np.arange(6) < random.integers(1, 6, size=(5, 2, 1))).astype(np.int64)
    samples = [{"input_ids": i, "attention_mask": m} for i, m in zip(ids, masks, strict=True)]
    folder = save_samples(tmp_path / "set", samples)
    a, b = (np.stack(run(path, samples)) for path in paths)
    report = cli_json("compare", *paths, "--samples", folder, "--no-time", status=1)
    found = report["values"]["outputs"][0]["top1_agreement"]
    assert found == pytest.approx(agreement(a[masks == 1], b[masks == 1])) != agreement(a, b)


LOWEST = np.finfo(np.float32).min
TWENTY = pytest.approx(20, abs=1e-4)
EDGES = {
    # name: (reference, the model's value, SQNR as text, as JSON, agreement)
    "same": (np.float32([1, 2]), np.float32([1, 2]), "∞ dB", None, 1),
    "silent": (np.float32([0, 0]), np.float32([0, 1]), "-∞ dB", None, 0),
    "one_nan": (np.float32([2, 1]), np.float32([np.nan, 1]), "-∞ dB", None, 0),
    "both_nan": (np.float32([np.nan, 10]), np.float32([np.nan, 11]), "20.0 dB", TWENTY, 1),
    "all_nan": (np.float32([np.nan]), np.float32([np.nan]), "–", None, None),
    "infinite": (np.float32([np.inf, 10]), np.float32([np.inf, 9]), "20.0 dB", TWENTY, 1),
    "masked": (np.float32([LOWEST, 10]), np.float32([-65504, 9]), "20.0 dB", TWENTY, 1),
    "unmasked": (np.float32([LOWEST, 1]), np.float32([2, 1]), "0.0 dB", pytest.approx(0), 0),
    "negative": (np.float32([-1e5, 0]), np.float32([-9e4, 0]), "20.0 dB", TWENTY, 1),
    "huge": (np.float64([1e300, 0]), np.float64([1.1e300, 0]), "20.0 dB", TWENTY, 1),
    "tiny": (np.float64([1e-300, 0]), np.float64([1.1e-300, 0]), "20.0 dB", TWENTY, 1),
    "labels": (np.int64([6, 8, 0, 0]), np.int64([6, 8, 0, 1]), "20.0 dB", TWENTY, 0.75),
    "pooled": (
        np.float32([0, 10]).reshape(1, 2, 1, 1),
        np.float32([1, 10]).reshape(1, 2, 1, 1),
        "20.0 dB",
        TWENTY,
        1,
    ),
    "empty": (np.zeros((0, 3), np.float32), np.zeros((0, 3), np.float32), "–", None, None),
}


def test_awkward_numbers(tmp_path):
    helper = onnx.helper
    graph = helper.make_graph(
        [
            helper.make_node("Constant", [], [name], value=onnx.numpy_helper.from_array(edge[1]))
            for name, edge in EDGES.items()
        ],
        "g",
        [],
        [helper.make_empty_tensor_value_info(name) for name in EDGES],
    )
    onnx.save(helper.make_model(graph), tmp_path / "m.onnx")
    np.savez(tmp_path / "r.npz", **{name: edge[0] for name, edge in EDGES.items()})
    arguments = ("compare", tmp_path / "m.onnx", tmp_path / "r.npz")
    rows = {row["name"]: row for row in cli_json(*arguments, status=1)["values"]["outputs"]}
    lines = {line.split()[-1]: line for line in cli(*arguments, status=1).stdout.splitlines()}
    for name, (_, _, text, ratio, share) in EDGES.items():
        assert (rows[name]["sqnr_db"], rows[name]["top1_agreement"]) == (ratio, share), name
        assert f" {text} " in lines[name]


def test_refusals(pair):
    first, second, _, folder = pair
    assert (
        "one run" in cli("compare", first, folder / "0.npz", "--samples", folder, status=2).stderr
    )
    cli("compare", first, second, "--samples", folder, "--structure-only", status=2)
