"""Installs the build into a folder of its own, and uses it from there."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import onnx
import pytest
from burin_testing import BUILD, SOURCE

OPTIONS = {
    option["name"]: option["value"]
    for option in json.loads((BUILD / "meson-info" / "intro-buildoptions.json").read_text())
}
needs_gui = pytest.mark.skipif(not OPTIONS["gui"], reason="built without the window")


def call(*command, **variables):
    kept = {
        k: v for k, v in os.environ.items() if not k.startswith(("BURIN_", "LD_LIBRARY", "PYTHON"))
    }
    environment = kept | {"LC_ALL": "C.UTF-8"} | {k: str(v) for k, v in variables.items()}
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    call("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root)
    return root / Path(OPTIONS["prefix"]).relative_to("/")


def test_the_command_line_finds_its_helper_and_needs_no_gtk(prefix, tmp_path):
    program = prefix / "bin" / "burin-cli"
    samples = list((prefix / "share" / "burin" / "samples").iterdir())
    assert len(samples) == 3
    for sample in samples:
        onnx.checker.check_model(sample, full_check=True)
        assert call(program, "export", sample, "-o", tmp_path / "picture.png").stderr == ""
    for binary in program, prefix / OPTIONS["libdir"] / "libburin.so":
        assert "gtk" not in call("ldd", binary).stdout


def test_the_library_exports_its_header_and_no_more(prefix):
    header = re.sub(r"/\*.*?\*/", "", (prefix / "include/burin-1/burin.h").read_text(), flags=re.S)
    symbols = call("nm", "-D", "--defined-only", prefix / OPTIONS["libdir"] / "libburin.so").stdout
    assert set(re.findall(r" [TDB] (\w+)", symbols)) == set(re.findall(r"(burin_\w+)\(", header))


def test_the_c_example(prefix, tmp_path):
    libraries = prefix / OPTIONS["libdir"]
    flags = call(
        *("pkg-config", "--cflags", "--libs", "burin"), PKG_CONFIG_PATH=libraries / "pkgconfig"
    ).stdout
    moved = [f"-I{prefix}/include/burin-1", f"-L{libraries}"]
    assert f"-I{OPTIONS['prefix']}/include/burin-1" in flags
    example = SOURCE / "examples" / "custom-operator.c"
    call("cc", example, "-o", tmp_path / "example", *moved, *shlex.split(flags))
    lines = call(tmp_path / "example", tmp_path / "cubes.onnx", LD_LIBRARY_PATH=libraries).stdout
    assert lines.splitlines() == [
        "Add -> float32[N] = [1, 2, 3]",
        "Cube -> float32[N] = [1, 8, 27]",
        "ReduceSum -> float32[] = 36",
    ]
    onnx.checker.check_model(tmp_path / "cubes.onnx", full_check=True)


@pytest.mark.skipif(OPTIONS["introspection"] == "disabled", reason="built without introspection")
def test_the_python_example(prefix, tmp_path):
    libraries = prefix / OPTIONS["libdir"]
    # The distribution's own Python is the one that has PyGObject.
    lines = call(
        *("/usr/bin/python3", SOURCE / "examples" / "compare-activations.py", tmp_path / "m.onnx"),
        LD_LIBRARY_PATH=libraries,
        GI_TYPELIB_PATH=libraries / "girepository-1.0",
    ).stdout.splitlines()
    assert lines == [
        "MatMul ['float32[N,2]']",
        "Relu ['float32[N,2]']",
        "ReduceSum ['float32[N]']",
        "standard: [5]",
        "leaky: [4.5]",
    ]
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)


def test_the_manual_pages(prefix):
    for page in (prefix / "share" / "man" / "man1").iterdir():
        assert call("groff", "-Kutf8", "-Tutf8", "-man", "-ww", "-z", page).stderr == ""
    assert r"\-\-stop\-at\-nan" in (prefix / "share/man/man1/burin-cli.1").read_text()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("co", "convert compare"),
        ("run --stop", "--stop-at-nan --stop-at-inf"),
        ("rewrite --pass fuse-ge", "fuse-gemm fuse-gelu"),
        ("info mod", ""),
    ],
)
def test_completion(prefix, line, expected):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _burin_cli "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}" """
    completer = prefix / "share" / "bash-completion" / "completions" / "burin-cli"
    words = call("bash", "-c", script, completer, prefix / "bin" / "burin-cli", *line.split())
    assert words.stdout.strip() == expected


@needs_gui
def test_the_desktop_files(prefix, tmp_path):
    share = prefix / "share"
    desktop = share / "applications" / "org.burin.Burin.desktop"
    assert call("desktop-file-validate", desktop).stdout == ""
    call("appstreamcli", "validate", "--no-net", share / "metainfo/org.burin.Burin.metainfo.xml")
    call("glib-compile-schemas", "--strict", "--dry-run", share / "glib-2.0" / "schemas")
    icons = list(share.glob("icons/hicolor/*/apps/org.burin.Burin*.svg"))
    call("xmllint", "--noout", *icons)
    assert len(icons) == 2

    call("update-mime-database", share / "mime")
    for name, kind in ("m.onnx", "application/x-onnx"), ("m.onnxtxt", "text/x-onnx"):
        (tmp_path / name).write_text("content")
        assert kind in call("gio", "info", tmp_path / name, XDG_DATA_HOME=share).stdout
        assert f"{kind};" in desktop.read_text()
