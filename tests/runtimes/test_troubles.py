"""All that can go wrong with the helper is a clear message, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import venv

import numpy as np
import onnxruntime
import pytest
from burin_testing import CLI, cli, cli_json
from runtime_testing import (
    BOTH,
    DOUBLING,
    ENDLESS,
    LIBRARY,
    find_processes,
    run,
    save,
    values,
    wait_until,
)


def assert_nothing_is_left(tmp_path):
    wait_until(lambda: not find_processes(tmp_path))
    assert list((tmp_path / "TMPDIR").glob("burin-*")) == []


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("crash", "has crashed (signal 6, Aborted).\nlast words"),
        ("quit", "has quit with status 3"),
        ("sleep", "was stopped"),
    ],
)
def test_a_library_that_takes_the_runtime_down(trouble, words, monkeypatch, tmp_path):
    save(DOUBLING)
    monkeypatch.setenv("TROUBLE", trouble)
    limit = ",timeout=2" if trouble == "sleep" else ""
    assert words in run(f"onnxruntime:library={LIBRARY}{limit}", status=1).stderr
    assert_nothing_is_left(tmp_path)


def test_stray_output_is_shown_and_does_no_harm(monkeypatch, tmp_path):
    save(DOUBLING)
    monkeypatch.setenv("TROUBLE", "print")
    python = write_program(
        tmp_path / "a, b's $python", f'printf "a banner"; exec "{sys.executable}" "$@"'
    )
    done = run(f"onnxruntime:python={python},library={LIBRARY}")
    assert done.stdout == "y: float32[3] = [-2, 4, -6]\n"
    assert "has printed: a banner\nstray words" in done.stderr
    assert_nothing_is_left(tmp_path)


def test_bytes_in_the_middle_of_an_answer_are_noticed(tmp_path):
    save("g (uint8[4] x) => (uint8[4] y) { y = Identity(x) }", x=np.frombuffer(b"QQQQ", np.uint8))
    python = write_program(tmp_path / "p", f'"{sys.executable}" "$@" | sed -u s/QQQQ/QQnoiseQQ/')
    assert "is garbled" in run(f"onnxruntime:python={python}", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_helper_ends_with_burin_even_in_a_kernel(number, tmp_path):
    save(ENDLESS)
    command = [CLI, "run", "m.onnx", "--inputs", "in.npz", "--runtime", "onnxruntime"]
    with subprocess.Popen(command) as process:
        wait_until(lambda: list((tmp_path / "TMPDIR").glob("burin-*/*model.onnx")))
        process.send_signal(number)
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("runtime", BOTH)
@pytest.mark.parametrize("name", ['["it’s (bad)"]', ""])
def test_the_failing_node_is_named_inside_a_loop(runtime, name):
    save(
        f"""g (float[n] x) => (float[m] y)
          <int64 two = {{2}}, int64[1] five = {{5}}, bool t = {{1}}> {{
          [loop] y = Loop(two, t, x)
            <body = b (int64 i, bool c, float[k] v) => (bool d, float[l] w) {{
            d = Identity(c)
            {name} w = Reshape(v, five) }}> }}"""
    )
    label = "it’s (bad)" if name else "w"
    assert f"node “{label}” (Reshape)" in run(runtime, status=1).stderr


def test_a_node_without_a_kernel_is_named():
    save(
        "g (int16[3] x) => (int16[3] y) { a = Identity(x)\n [sin] y = Sin(a) }",
        x=np.int16([1, 2, 3]),
    )
    done = run("onnxruntime", status=1)
    assert "node “sin” (Sin): ONNX Runtime cannot load the model" in done.stderr
    assert "model.onnx" not in done.stderr


def test_providers():
    save(DOUBLING)
    done = run("onnxruntime:provider=tpu", status=1)
    assert "no provider “tpu”" in done.stderr and "CPUExecutionProvider" in done.stderr
    assert run("onnxruntime:provider=cpu").stderr == ""
    if "AzureExecutionProvider" in onnxruntime.get_available_providers():
        fallback = "from AzureExecutionProvider to CPUExecutionProvider for 2 of the 2 nodes"
        assert fallback in run("onnxruntime:provider=Azure").stderr


def test_a_missing_library_or_interpreter():
    save(DOUBLING)
    assert "the library “no.so”" in run("onnxruntime:library=no.so", status=1).stderr
    assert "/no/python" in run("onnxruntime:python=/no/python", status=1).stderr
    assert "did not start" in run("onnxruntime:python=/bin/true", status=1).stderr


def test_the_first_interpreter_with_the_package_is_taken(monkeypatch, tmp_path):
    save(DOUBLING)
    venv.create(tmp_path / "bare", symlinks=True)
    bare = tmp_path / "bare" / "bin" / "python3"
    monkeypatch.delenv("BURIN_PYTHON")
    monkeypatch.setenv("PATH", f"{bare.parent}:/bin")
    done = run("onnxruntime", status=1)
    assert f"“{bare}” cannot import the package onnxruntime" in done.stderr
    assert "runtimes --set-up" in done.stderr

    private = tmp_path / "XDG_DATA_HOME" / "burin" / "python" / "bin" / "python3"
    active = tmp_path / "active" / "bin" / "python3"
    for python in (private, active):
        write_program(python, f'exec "{sys.executable}" "$@"')
    assert values("onnxruntime")["y"].tolist() == [-2, 4, -6]
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "active"))
    assert cli_json("runtimes")["runtimes"][1]["python"] == str(active)

    # One that is named is not replaced behind the user's back.
    (tmp_path / "XDG_CONFIG_HOME" / "burin").mkdir()
    settings = f"[runtimes]\nformat-version=1\npython={bare}\n"
    (tmp_path / "XDG_CONFIG_HOME" / "burin" / "runtimes.ini").write_text(settings)
    assert "cannot import" in run("onnxruntime", status=1).stderr
    assert not cli_json("runtimes")["runtimes"][1]["available"]


def test_without_python_all_else_works(monkeypatch):
    save(DOUBLING)
    monkeypatch.delenv("BURIN_PYTHON")
    monkeypatch.setenv("PATH", "")
    assert "No Python was found" in run("onnxruntime", status=1).stderr
    assert "No Python was found" in cli("runtimes", "--set-up", status=1).stderr
    assert [r["available"] for r in cli_json("runtimes")["runtimes"]] == [True, False, False]
    assert values("burin")["y"].tolist() == [-2, 4, -6]


def test_nothing_that_comes_with_a_model_is_run(monkeypatch, tmp_path):
    save(DOUBLING)
    for module in ("onnxruntime", "numpy", "json"):
        (tmp_path / f"{module}.py").write_text("open('was-run', 'w')")
    write_program(tmp_path / "python3", "touch was-run")
    assert values("onnxruntime")["y"].tolist() == [-2, 4, -6]
    monkeypatch.delenv("BURIN_PYTHON")
    monkeypatch.setenv("PATH", f".::{os.path.dirname(sys.executable)}")
    assert values("onnxruntime")["y"].tolist() == [-2, 4, -6]
    assert not (tmp_path / "was-run").exists()
