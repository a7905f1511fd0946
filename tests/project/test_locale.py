"""The translation is whole, and a locale with decimal commas changes no file."""

import os
import re
import subprocess

import pytest
from burin_testing import BUILD, SOURCE, cli


def test_every_string_is_translated(tmp_path):
    marked = {
        str(path.relative_to(SOURCE))
        for path in [*SOURCE.glob("src/**/*.[ch]"), *SOURCE.glob("ui/**/*.ui")]
        if re.search(r'\b(N?C?_|ngettext)\(\s*"|translatable="yes"', path.read_text())
    }
    assert marked - set((SOURCE / "po" / "POTFILES").read_text().split()) == set()

    subprocess.run([SOURCE / "build-aux" / "extract-strings", tmp_path / "now.pot"], check=True)
    for catalogue in "fr.po", "burin.pot":
        lenient = ["--use-untranslated"] if catalogue.endswith(".pot") else []
        command = ["msgcmp", *lenient, SOURCE / "po" / catalogue, tmp_path / "now.pot"]
        subprocess.run(command, check=True)
    subprocess.run(["msgfmt", "--check", "-o", tmp_path / "fr.mo", SOURCE / "po/fr.po"], check=True)


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "fr_FR", "-f", "UTF-8", folder / "fr_FR.UTF-8"], check=True)
    environment = os.environ | {"LOCPATH": str(folder), "LC_ALL": "fr_FR.UTF-8", "LANGUAGE": "fr"}
    half = subprocess.run(["printf", "%.1f", "1"], env=environment, capture_output=True)
    assert half.stdout == b"1,0"
    return environment


def test_messages_are_french(french):
    assert (
        "Aucun problème" in cli("check", BUILD / "data/samples/attention.onnx", env=french).stdout
    )


@pytest.mark.parametrize(
    "words",
    [
        "edit model.onnx -o out.onnx -e y=LeakyRelu(scores*0.25,alpha=1.5e-1)",
        "convert model.onnx -o out.onnxtxt",
        "export model.onnx -o out.dot",
        "show model.onnx --view proto",
        "info model.onnx --json",
        "shapes model.onnx --json",
        "run model.onnx --fill image=constant:0.5 --json",
        "run model.onnx --fill image=random:0.25,0.5 -o out.npy",
    ],
)
def test_results_do_not_depend_on_the_locale(french, scratch, words):
    results = []
    for environment in french, os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "en"}:
        printed = cli(*words.split(), cwd=scratch, env=environment).stdout
        results.append([path.read_bytes() for path in scratch.glob("out.*")] or printed)
    assert results[0] and results[0] == results[1]


def test_folds_in_dot_do_not_depend_on_the_locale(french, scratch):
    steps = "".join(f"v{i + 1} = Tanh(v{i})\n" for i in range(40))
    (scratch / "chain.onnxtxt").write_text(
        f'<ir_version: 9, opset_import: ["" : 18]>\ng (float[2] v0) => (float[2] v40) {{{steps}}}'
    )
    cli("export", "chain.onnxtxt", "-o", "out.dot", cwd=scratch, env=french)
    assert "40 nodes" in (scratch / "out.dot").read_text()
