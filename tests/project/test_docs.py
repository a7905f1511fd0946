"""The manual's commands work, its links lead somewhere, and it leaves no command out."""

import os
import re
import subprocess

import pytest
from burin_testing import CLI, SOURCE, cli

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
# A block such as ```onnx title="loss.onnxtxt" is a file for the commands after it.
BLOCK = re.compile(r'^```(\w+)(?: title="([\w.-]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def page(name):
    return (SOURCE / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", [path for path in PAGES if "```sh" in path.read_text()], ids=lambda path: path.name
)
def test_the_commands_succeed(path, scratch):
    environment = os.environ | {"PATH": f"{CLI.parent}:{os.environ['PATH']}"}
    for language, name, text in BLOCK.findall(path.read_text(encoding="utf-8")):
        if name:
            (scratch / name).write_text(text, encoding="utf-8")
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-ex", "-c", text], cwd=scratch, env=environment, capture_output=True
            )
            assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files(path):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", path.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


def names_in(sources, pattern):
    names = {
        name for path in SOURCE.glob(sources) for name in re.findall(pattern, path.read_text())
    }
    assert len(names) > 10
    return names


def test_nothing_is_left_out():
    commands = re.findall(r"^  ([a-z]+) ", cli("--help").stdout, re.MULTILINE)
    passes = re.findall(r"^\S+", cli("rewrite", "--list").stdout, re.MULTILINE)
    edits = names_in("src/edit/commands/burin-commands-*.c", r'\{"([a-z-]+)",\s+"')
    codes = names_in("src/analysis/*.c", r'checker_(?:error|warn)\([^"]*"([a-z-]+)"')
    wanted = {"cli.md": commands, "passes.md": passes, "scripts.md": edits, "problems.md": codes}
    for name, words in wanted.items():
        assert [w for w in words if not re.search(rf"(`|burin-cli ){w}\b", page(name))] == [], name
