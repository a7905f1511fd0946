"""run --samples: which files and lines are samples, where they go, and what comes of them."""

import json
import os
import wave

import numpy as np
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from PIL import Image
from sample_models import save, save_linear, save_samples


@pytest.fixture
def same(tmp_path):
    return save(tmp_path / "same.onnx", "g (float[n] x) => (float[n] y) { y = Identity(x) }")


def names(report):
    return [row["name"] for row in report["results"]]


def write(path, *numbers):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.save(file, np.float32(numbers))


@pytest.mark.parametrize("runtime", ["burin", "onnxruntime"])
def test_values_and_totals(tmp_path, runtime):
    random = np.random.default_rng(2)
    model = save_linear(tmp_path / "m.onnx", random.normal(size=(3, 4)) / 3)
    samples = [{"x": random.normal(size=(1 + i % 2, 3)).astype(np.float32)} for i in range(12)]
    folder = save_samples(tmp_path / "set", samples)
    out = tmp_path / "out"
    report = cli_json(
        "run", model, "--samples", folder, "--runtime", runtime, "--value", "h", "-o", out
    )
    session = onnxruntime.InferenceSession(model)
    expected = [session.run(None, sample)[0] for sample in samples]
    assert names(report) == [f"{i}.npz" for i in range(12)]
    for row, y in zip(report["results"], expected, strict=True):
        stored = np.load(out / row["file"])
        np.testing.assert_allclose(stored["y"], y, rtol=1e-4, atol=1e-6)
        np.testing.assert_allclose(np.tanh(stored["h"]), y, rtol=1e-4, atol=1e-6)
        assert row["values"]["y"].get("top") == (y.argmax() if len(y) == 1 else None)
    whole, total = np.concatenate(expected), report["values"]["y"]
    assert [total[key] for key in ("min", "max", "mean", "deviation")] == pytest.approx(
        [whole.min(), whole.max(), whole.mean(), whole.std()], abs=1e-6
    )
    assert total["shape"] == [None, 4]


def test_order_strays_and_links(tmp_path, same):
    root = tmp_path / "all" / "set"
    real = ["a2/9.npy", "a2/10.NPY", "a10/1.npy", "z.npy"]
    hidden = [".hidden/1.npy", "__MACOSX/1.npy", "a2/._9.npy", ".DS_Store", "Thumbs.db"]
    for name in [*real, *hidden, "README.md", "labels.npy", "../beside.npy", "../../far/1.npy"]:
        write(root / name, 1)
    (root / "a2" / "round").symlink_to(root)
    (root / "above").symlink_to("..")
    (root / "a0").symlink_to("a10")
    (root / "linked").symlink_to(tmp_path / "far")
    os.mkfifo(root / "pipe.npy")
    done = cli("run", same, "--samples", root, "--json")
    assert names(json.loads(done.stdout)) == [*real[:3], "linked/1.npy", "z.npy"]
    assert done.stderr.count("\n") == 1 and "“README.md” and 2 other files" in done.stderr


def test_bad_samples_are_named_and_the_rest_count(tmp_path):
    model = save(tmp_path / "m.onnx", "g (float[n] x) => (float[n] y) { y = Add(x, w) }",
                 w=np.float32([1, 2]))  # fmt: skip
    root = tmp_path / "set"
    write(root / "1-long.npy", 1, 2, 3)
    write(root / "2-good.npy", 1, 2)
    write(root / "3-nan.npy", np.nan, 5)
    (root / "4-cut.npy").write_bytes(b"\x93NUM")
    (root / "5-gone.npy").symlink_to("nowhere")
    (root / "6-picture.png").write_bytes(b"")
    done = cli("run", model, "--samples", root, "--json", status=1)
    report = json.loads(done.stdout)
    failed = ["1-long.npy", "4-cut.npy", "5-gone.npy", "6-picture.png"]
    assert [row["name"] for row in report["samples"]["failed"]] == failed
    assert all(name in done.stderr for name in failed)
    assert report["values"]["y"]["mean"] == pytest.approx((2 + 4 + 7) / 3)
    assert report["samples"]["worst"][0]["name"] == "3-nan.npy"
    assert "NaN in 1 sample: 3-nan.npy" in cli("run", model, "--samples", root, status=1).stdout


def test_pictures_go_to_the_open_input(tmp_path):
    model = save(
        tmp_path / "m.onnx",
        """g (float[1,3,2,2] image, float[1,3,2,2] other, float[1] gain) => (float[1,3,1,1] y)
           { s = Add(image, other) m = GlobalAveragePool(s) y = Mul(m, gain) }""",
    )
    (tmp_path / "m.config.json").write_text('{"id2label": {"0": "red", "1": "green", "2": "blue"}}')
    for colour in ("red", "blue"):
        (tmp_path / "set" / colour).mkdir(parents=True)
        Image.new("RGB", (4, 4), colour).save(tmp_path / "set" / colour / "1.png")
    arguments = ("run", model, "--samples", tmp_path / "set")
    assert "“image” or for “other”" in cli(*arguments, status=2).stderr
    arguments += ("--fill", "other=constant:1")
    lines = cli(*arguments, "--set", "gain=3").stdout.splitlines()
    assert lines[0] == "blue/1.png  y: top 2 “blue” at 6, ahead by 3"
    assert lines[1] == "red/1.png  y: top 0 “red” at 6, ahead by 3"
    assert cli(*arguments).stderr.count("“gain” is generated") == 1
    # A fault that is not a sample's is told once.
    assert cli(*arguments, "-i", "gain=none.npy", status=1).stderr.count("\n") == 1


def test_a_sample_takes_the_place_of_a_choice(tmp_path, same):
    folder = save_samples(tmp_path / "set", [{"x": np.float32([i])} for i in range(3)])
    done = cli("run", same, "--samples", folder, "--set", "x=[9]", "--json")
    assert json.loads(done.stdout)["values"]["y"]["max"] == 2
    assert done.stderr.count("take the place") == 1


def test_overrides_and_skips(tmp_path):
    model = save(
        tmp_path / "m.onnx",
        "g (float[1] x) => (float[1] y) { [minus] a = Neg(x) b = Exp(x) y = Add(a, b) }",
    )
    folder = save_samples(tmp_path / "set", [{"x": np.float32([i])} for i in (1, 2)])
    write(tmp_path / "b.npy", 10)
    changes = ("--skip", "minus", "--override", f"b={tmp_path}/b.npy")
    report = cli_json("run", model, "--samples", folder, "--all", *changes)
    assert [row["values"]["y"]["max"] for row in report["results"]] == [11, 12]
    assert set(report["values"]) == {"x", "a", "b", "y"}


@pytest.mark.parametrize(
    ("encoding", "end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("cp1252", "\n")],
)
def test_lines(tmp_path, encoding, end):
    model = save(tmp_path / "m.onnx", "g (string[1] s) => (string[1] t) { t = Identity(s) }")
    lines = ["café, “cat”", "", " \t", '["not", "a list"]', "last"]
    (tmp_path / "lines.txt").write_bytes(end.join(lines).encode(encoding))
    report = cli_json("run", model, "--samples", tmp_path / "lines.txt", "-o", tmp_path / "out")
    assert [row["line"] for row in report["results"]] == [1, 4, 5]
    for row in report["results"]:
        assert list(np.load(tmp_path / "out" / row["file"])["t"]) == [lines[row["line"] - 1]]


def test_lines_as_tokens(tmp_path):
    model = save(
        tmp_path / "m.onnx", "g (int64[1,3] input_ids) => (int64[1,3] y) { y = Neg(input_ids) }"
    )
    (tmp_path / "lines.txt").write_text("b a\nb\na a a a\n")
    arguments = ("run", model, "--samples", tmp_path / "lines.txt")
    assert cli(*arguments, status=1).stderr.count("tokenizer.json") == 1
    words = {"type": "WordLevel", "vocab": {"[PAD]": 0, "a": 1, "b": 2}, "unk_token": "[PAD]"}
    tokenizer = {"version": "1.0", "model": words, "pre_tokenizer": {"type": "Whitespace"}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    done = cli(*arguments, status=1)
    assert "[[-2, -1, 0]]" in done.stdout and "[[-2, 0, 0]]" in done.stdout
    assert done.stderr.count("is padded") == 1 and "“line 3” cannot be used" in done.stderr


def test_sound_in_and_out(tmp_path, same):
    (tmp_path / "set").mkdir()
    with wave.open(str(tmp_path / "set" / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.int16([0, 16384, -8192] * 10).tobytes())
    total = cli_json("run", same, "--samples", tmp_path / "set")["values"]["y"]
    assert (total["min"], total["max"]) == (-0.25, 0.5)

    model = save(tmp_path / "m.onnx", "g (int16[n] x) => (int16[n] y) { y = Identity(x) }")
    arguments = ("run", model, "--fill", "x=range", "--dim", "n=20", "-o", tmp_path / "y.wav")
    assert "--sample-rate" in cli(*arguments, status=2).stderr
    assert "single value" in cli(*arguments, "--all", "--sample-rate", 8000, status=2).stderr
    cli(*arguments, "--sample-rate", 8000)
    with wave.open(str(tmp_path / "y.wav")) as file:
        assert file.getframerate() == 8000
        assert file.readframes(99) == np.arange(20, dtype=np.int16).tobytes()


def test_written_names_are_safe_and_apart(tmp_path, same):
    awkward = ["a/b.npy", "a_b.npy", "A_B.npy", "-\n*.npy", "é" * 120 + ".npy", "\udcff.npy"]
    for number, name in enumerate(awkward):
        write(tmp_path / "set" / name, number)
    cli_json("run", same, "--samples", tmp_path / "set", "-o", tmp_path / "out")
    files = list((tmp_path / "out").iterdir())
    assert sorted(np.load(file)["y"][0] for file in files) == list(range(len(awkward)))
    assert len({file.name.lower() for file in files}) == len(awkward)
    assert all(file.stem.replace("-", "").replace("_", "").isalnum() for file in files)


def test_refusals(tmp_path, same):
    (tmp_path / "empty").mkdir()
    (tmp_path / "blank.txt").write_text("\n \n")
    (tmp_path / "words.txt").write_text("a\n")
    write(tmp_path / "set" / "1.npy", 1)
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "1.npy").write_text("")
    for arguments, status, message in [
        (["empty"], 1, "no samples"),
        (["blank.txt"], 1, "no samples"),
        (["missing"], 1, "missing"),
        (["set/1.npy"], 1, "is one sample"),
        (["bad"], 1, "No sample could be used"),
        (["words.txt"], 2, "neither token ids nor strings"),
        (["set", "-o", "out.npz"], 2, "takes a folder"),
        (["set", "-o", "set/out"], 2, "cannot lie in"),
        (["set", "--stop-at-nan"], 2, "follow one run"),
    ]:
        done = cli("run", same, "--samples", *arguments, status=status, cwd=tmp_path)
        assert message in done.stderr and not done.stdout


def test_a_sample_that_lacks_what_others_have(tmp_path):
    model = save(
        tmp_path / "m.onnx", "g (float[1] x, float[1] z) => (float[1] y) { y = Add(x, z) }"
    )
    one = np.ones(1, np.float32)
    folder = save_samples(tmp_path / "set", [{"x": one}, {"x": one, "z": one}, {"x": one}])
    report = cli_json("run", model, "--samples", folder, status=1)
    assert [bad["name"] for bad in report["samples"]["failed"]] == ["0.npz", "2.npz"]
    assert "no “z”" in report["samples"]["failed"][0]["error"]
    assert cli_json("run", model, "--samples", folder, "--set", "z=[5]")["samples"]["used"] == 3


def test_lines_that_are_not_all_utf8_are_said_to_be(tmp_path):
    model = save(tmp_path / "m.onnx", "g (string[1] x) => (string[1] y) { y = Identity(x) }")
    (tmp_path / "lines.txt").write_bytes("café\n".encode() + "café\n".encode("cp1252"))
    assert "Windows-1252" in cli("run", model, "--samples", tmp_path / "lines.txt").stderr


def scaling_pair(tmp_path, kind, shape, divisor):
    """A model that takes integers, and its like for floats."""
    whole = f"""g ({kind}{shape} x) => (float{shape} y) <float d = {{{divisor}}}>
        {{ f = Cast<to=1>(x) y = Div(f, d) }}"""
    plain = f"g (float{shape} x) => (float{shape} y) {{ y = Identity(x) }}"
    return save(tmp_path / "whole.onnx", whole), save(tmp_path / "plain.onnx", plain)


@pytest.mark.parametrize("order", [1, -1])
def test_each_side_scales_a_picture_its_own_way(tmp_path, order):
    models = scaling_pair(tmp_path, "uint8", [1, 3, 2, 2], 255)[::order]
    (tmp_path / "set").mkdir()
    Image.new("RGB", (2, 2), (40, 120, 80)).save(tmp_path / "set/a.png")
    cli("compare", *models, "--no-time", "--samples", tmp_path / "set")
    cli("compare", *models, "--no-time", "-i", f"x={tmp_path}/set/a.png")
    typed = cli("compare", *models, "--no-time", "--fill", "x=constant:7", status=1)
    assert "unscaled" in typed.stderr


@pytest.mark.parametrize("order", [1, -1])
def test_each_side_reads_a_sound_its_own_way(tmp_path, order):
    models = scaling_pair(tmp_path, "int16", [1, 4], 32768)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.int16([0, 900, -30000, 5]).tobytes())
    given = ("--no-time", "-i", f"x={tmp_path}/a.wav")
    cli("compare", *models[::order], *given)
    (tmp_path / "plain.onnx.json").write_text('{"sample_rate": 8000}')
    assert "8000 Hz" in cli("compare", *models[::order], *given, status=1).stderr


def test_codes_have_no_noise_beside_floats(tmp_path):
    codes = "g (float[2] x) => (uint8[2] y) <float s = {0.01}> { y = QuantizeLinear(x, s) }"
    plain = "g (float[2] x) => (float[2] y) { y = Identity(x) }"
    models = save(tmp_path / "a.onnx", plain), save(tmp_path / "b.onnx", codes)
    report = cli_json("compare", *models, "--no-time", status=1)
    assert report["values"]["outputs"][0]["sqnr_db"] is None
