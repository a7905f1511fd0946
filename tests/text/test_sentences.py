"""--text and --tokenizer, judged by the package tokenizers and by ONNX Runtime."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import tokenizers
from burin_testing import cli, cli_json
from text_models import (
    make_byte_pairs,
    make_decoder,
    make_echo,
    make_word_pieces,
    parse,
    run_decoder,
)

# requirements.txt pins a version 1, and one environment cannot hold both.
OLD_VERSION = "0.23.3"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tokenizer.json").write_text(json.dumps(make_word_pieces()))
    Path("bytes.json").write_text(json.dumps(make_byte_pairs()))
    onnx.save(make_echo(rows=16), "model.onnx")


@pytest.fixture(params=[tokenizers.__version__, OLD_VERSION])
def version(request, monkeypatch):
    if request.param == OLD_VERSION:
        place = Path(sys.prefix, f"tokenizers-{OLD_VERSION}")
        if not (place / "tokenizers").exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            subprocess.run([*pip, "--target", place, f"tokenizers=={OLD_VERSION}"], check=True)
        monkeypatch.setenv("PYTHONPATH", str(place))
    return request.param


def encode(path, text, length=None):
    tokenizer = tokenizers.Tokenizer.from_file(path)
    padding = length and tokenizers.Padding(direction=tokenizer.padding.direction, length=length)
    found = tokenizer.compile().encode(text, padding=padding, truncation=None)
    return {"ids": found.ids, "mask": found.attention_mask, "types": found.type_ids}


def run(*args, model=None):
    if model is not None:
        onnx.save(model, "model.onnx")
    said = cli("run", "model.onnx", *args, "-o", "out.npz").stderr
    with np.load("out.npz") as results:
        return dict(results), said


def assert_rows(results, expected, count=1):
    assert {name: results[name].tolist() for name in expected} == {
        name: [row] * count for name, row in expected.items()
    }


def refuse(*args, status=1):
    return cli("run", "model.onnx", *args, status=status).stderr


def test_the_files_own_padding_and_truncation_are_not_used(version, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert cli_json("runtimes")["tokenizers"]["version"] == version
    for text in ("cat", "the cats sat on the café mat zebra !"):
        results, said = run("--text", text)
        assert_rows(results, encode("tokenizer.json", text))
        assert "tokenizer.json”, from beside the model" in said
        assert "generated" not in said and "padded" not in said and "another" not in said
    assert results["ids"].shape == (1, 12) and results["types"][0, -1] == 1


def test_any_text_gives_the_packages_ids(version):
    parts = [
        " cat",
        "at",
        "\n",
        "\t",
        "猫",
        "é",
        "🙂",
        '"',
        "\\",
        "<|endoftext|>",
        "\n@burin ",
        "@end\n",
    ]
    text = "".join(random.Random(22).choices(parts, k=300))
    results, said = run(f"--text={text}", "--tokenizer", "bytes.json", model=make_echo())
    assert_rows(results, encode("bytes.json", text))
    assert said == ""


@pytest.mark.parametrize("direction", ["Right", "Left"])
def test_a_fixed_shape_is_padded_and_filled(version, direction):
    Path("tokenizer.json").write_text(json.dumps(make_word_pieces(direction)))
    results, said = run("--text", "the cat", model=make_echo("2, 7", "int32", rows=16))
    assert_rows(results, encode("tokenizer.json", "the cat", 7), count=2)
    assert results["ids"].dtype == np.int32
    assert "from 4 to 7 tokens" in said and "2 rows" in said


def test_a_stated_length_is_padded_with_the_end_token():
    results, _ = run("--text= cat", "--tokenizer=bytes.json", "--dim=seq=3", model=make_echo())
    assert_rows(results, {"ids": [258, 259, 259], "mask": [1, 0, 0]})


def test_one_axis_and_a_mask_of_ones_own():
    results, _ = run("--text=cat", "--set=attention_mask=[1,0,1]", model=make_echo("seq"))
    assert (results["ids"].tolist(), results["mask"].tolist()) == ([2, 6, 3], [1, 0, 1])


def test_a_decoder_gives_the_logits_of_onnx_runtime():
    results, _ = run("--text", "the cat sat", model=make_decoder())
    expected = run_decoder(encode("tokenizer.json", "the cat sat")["ids"])
    np.testing.assert_allclose(results["logits"], expected, rtol=1e-5, atol=1e-5)


def test_a_model_of_strings_gets_the_text_itself(monkeypatch):
    monkeypatch.setenv("BURIN_PYTHON", "/nowhere")
    onnx.save(parse("g (string[n] x) => (string[n] y) { y = Identity(x) }"), "model.onnx")
    assert '["[a] café"]' in cli("run", "model.onnx", "--text", "[a] café").stdout


@pytest.mark.parametrize(
    ("model", "args", "message"),
    [
        (make_echo("1, 3"), ["--text=the cat"], "has 4 tokens, but the length is fixed at 3"),
        (make_echo(rows=6), ["--text=the cat"], "the id 6, but the model knows only 6 tokens"),
        (make_echo(), ["--text=cat", "--set=input_ids=[[1]]"], "both as text and in another"),
        (make_echo(), ["--text=cat", "--fill=input_ids=range"], "both as text and in another"),
        (make_echo(), ["--text", os.fsdecode(b"caf\xe9")], "not valid UTF-8"),
        (make_echo(), ["--text=cat", "--tokenizer=none.json"], "“none.json” cannot be read"),
        (make_echo(), ["--text=cat", "--tokenizer=."], "it is not a file"),
        (make_echo(), ["--text=cat", "--tokenizer=model.onnx"], "“model.onnx” cannot be read"),
        (make_echo("1, 6", mask_shape="1, 9"), ["--text=cat"], "Give the mask too"),
        (make_decoder(1, 6), ["--text=cat", "--dim=past=2"], "Give the mask too"),
        (parse("g (float[1] x) => (float[1] y) { y = Neg(x) }"), ["--text=a"], "nowhere to go"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(model, args, message):
    onnx.save(model, "model.onnx")
    assert message in refuse(*args)


def test_texts_without_tokens():
    assert "--text is empty" in refuse("--text=", status=2)
    Path("tokenizer.json").write_text(json.dumps({**make_word_pieces(), "post_processor": None}))
    assert "gives no tokens" in refuse("--text= ")


def test_a_tokenizer_of_another_size_is_doubted():
    assert "has 16 tokens, but the model has 999" in run("--text=cat", model=make_echo(rows=999))[1]


def test_broken_tokenizers(version):
    whole = json.dumps(make_word_pieces())
    for content in (whole[:200], '{"vocab_size": 3}'):
        Path("bad.json").write_text(content)
        assert "“bad.json” cannot be read as a" in refuse("--text=cat", "--tokenizer=bad.json")


def test_where_the_tokenizer_is_looked_for():
    for name in ("onnx", "other"):
        Path(name).mkdir()
        onnx.save(make_echo(), f"{name}/m.v2.onnx")
    assert "none was named or found" in cli("run", "other/m.v2.onnx", "--text=a", status=1).stderr
    for path in ("tokenizer.json", "onnx/tokenizer.json", "onnx/m.v2.tokenizer.json"):
        Path(path).write_text(json.dumps(make_word_pieces()), "utf-16")
        assert f"“{Path(path).absolute()}”, from" in cli("run", "onnx/m.v2.onnx", "--text=a").stderr


def write_python(monkeypatch, package):
    """An interpreter in which the package is this text."""
    Path("tokenizers.py").write_text(package)
    Path("python").write_text(f'#!/bin/sh\nPYTHONPATH="$PWD" exec "{sys.executable}" "$@"\n')
    Path("python").chmod(0o755)
    monkeypatch.setenv("BURIN_PYTHON", str(Path("python").absolute()))


def test_a_missing_package_and_the_runtimes_interpreter(monkeypatch):
    write_python(monkeypatch, "raise ImportError('not here')")
    assert "cannot import the package tokenizers: not here" in refuse("--text=cat")
    results, _ = run("--text=cat", f"--runtime=onnxruntime:python={sys.executable}")
    assert results["ids"].tolist() == [[2, 6, 3]]


def test_a_crash(monkeypatch):
    write_python(monkeypatch, "import os; os.kill(os.getpid(), 11)")
    assert "Python with tokenizers has crashed (signal 11" in refuse("--text=cat")
