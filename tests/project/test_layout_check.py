"""Shows on small made-up trees that each rule of build-aux/check-layout.py can fail."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "build-aux" / "check-layout.py"
JOB = "/* A file for the test. */\n"
CALLER = JOB + "void {0}(void);\nvoid calls_{0}(void) {{ {0}(); }}\n"

SOUND = {
    "src/base/low.h": JOB + "typedef struct { int Job; } Low;\nvoid low(void);\n",
    "src/base/low.c": JOB + '#include "base/low.h"\nvoid low(void) {}\n',
    "src/io/onnx/reader.h": JOB + "/* typedef int Low; */\ntypedef struct _Low Low;\n",
    "src/io/data/image.h": JOB
    + '#include "io/onnx/reader.h"\n#include <gdk-pixbuf/gdk-pixbuf.h>\n',
    "src/io/data/image.c": CALLER.format("low") + "void image(void) {}\n",
    "src/app/shell/page.h": JOB + "#include <gtk/gtk.h>\ntypedef void (*Job)(Low *low);\n",
    "src/app/shell/page.c": CALLER.format("gtk_init") + "void page(void) {}\n",
    "tests/test_low.py": '"""Tests the low folder."""\n',
}

BREACHES = {
    "order by include": ({"src/base/a.h": JOB + '#include "io/onnx/reader.h"\n'}, "io comes after"),
    "order by relative include": (
        {"src/base/a.h": JOB + '#include "../io/onnx/reader.h"\n'},
        "io comes after base",
    ),
    "order by symbol": ({"src/base/a.c": CALLER.format("image")}, "needs image of"),
    "order in app": ({"src/app/panels/a.c": CALLER.format("page")}, "app/shell comes after"),
    "unknown folder": ({"src/misc/a.h": JOB}, "no place in the order"),
    "circle by include": ({"src/io/onnx/a.h": JOB + '#include "io/data/image.h"\n'}, "a circle"),
    "circle by symbol": ({"src/io/onnx/a.c": CALLER.format("image")}, "a circle"),
    "circle of three": (
        {
            "src/io/a.h": JOB + '#include "io/data/image.h"\n',
            "src/io/onnx/b.h": JOB + '#include "io/a.h"\n',
        },
        "a circle",
    ),
    "GTK by include": ({"src/document/a.h": JOB + "#include <adwaita.h>\n"}, "uses GTK"),
    "GTK by symbol": ({"src/document/a.c": CALLER.format("gtk_init")}, "uses GTK"),
    "guess": ({"src/edit/passes/a.c": CALLER.format("burin_model_get_types")}, "gives guesses"),
    "large folder": ({f"src/run/{i}.c": JOB + f"int v{i};" for i in range(23)}, "has 23 C files"),
    "no job in C": ({"tests/a.h": "#pragma once\n" + JOB}, "states its job"),
    "empty job": ({"src/run/a.inc": "/* a.inc */\n"}, "states its job"),
    "no job in Python": ({"tests/a.py": "import os\n"}, "states its job"),
    "file name": ({"tests/low.h": JOB}, "file name low.h"),
    "struct": ({"src/run/a.h": JOB + "typedef struct {\n  int a[2];\n} Job;\n"}, "type Job"),
    "array": ({"src/run/a.h": JOB + "typedef int Low[4];\n"}, "type Low"),
    "GObject": ({"src/run/a.h": JOB + "struct _Low { GObject parent; };\n"}, "type Low"),
    "not built": ({"src/run/unbuilt.c": JOB}, "has not been built"),
}


def check(root, files):
    commands = []
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if path.suffix == ".c" and path.stem != "unbuilt":
            output = f"{len(commands)}.o"
            subprocess.run(["cc", "-Isrc", "-c", name, "-o", output], cwd=root, check=True)
            commands.append({"directory": str(root), "file": name, "output": output})
    (root / "compile_commands.json").write_text(json.dumps(commands))
    return subprocess.run([sys.executable, CHECK, root, root], capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, SOUND)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_is_reported_once(tmp_path, breach):
    files, words = BREACHES[breach]
    result = check(tmp_path, SOUND | files)
    assert result.returncode == 1
    [line] = result.stdout.splitlines()
    assert words in line
