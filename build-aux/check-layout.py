"""Checks the rules for the layout of the sources: check-layout.py BUILD_FOLDER [SOURCE_FOLDER]

Which folder uses which is judged twice: by the includes, and by the symbols of the built objects.
Only the symbols show a function that a low header declares and a higher folder defines.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A folder of src/, with its subfolders, may use only those before it.
ORDER = """
    base tensor model io ops analysis run inputs generation debug profile compare samples edit
    reduce arrangement layout render charts listing document api cli app/widgets app/canvas
    app/editing app/patterns app/jobs app/transfer app/target app/inspector app/sound app/running
    app/generating app/samples app/panels app/shell
""".split()  # noqa: SIM905
MAX_C_FILES_IN_FOLDER = 22
# Rewrites may use only what is proven, and these functions give guesses.
REWRITES = (
    "edit/opset",
    "edit/batch",
    "edit/precision",
    "edit/passes",
    "edit/patterns",
    "edit/target",
    "edit/jobs",
)
GUESSES = {
    "burin_analysis_new",
    "burin_analysis_new_named",
    "burin_analysis_new_types",
    "burin_dim_parse",
    "burin_model_get_types",
    "burin_type_interpret",
}

C_SUFFIXES = (".c", ".h", ".inc")
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
GTK_HEADER = re.compile(r"(gtk|gdk|gsk)/|adwaita\.h")
GTK_SYMBOL = re.compile(r"(gtk|gsk|adw|gdk(?!_pixbuf))_")
C_COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL
)
C_OPENING = re.compile(r"/\*(.*?)\*/", re.DOTALL)
PYTHON_OPENING = re.compile(r'(?:#![^\n]*\n)?r?"""(.*?)"""', re.DOTALL)
MIN_WORDS_OF_JOB = 3


@dataclass(frozen=True)
class Use:
    """One file's need of another. The paths are relative to src/."""

    user: Path
    used: Path
    means: str

    def __str__(self) -> str:
        return f"src/{self.user} {self.means} src/{self.used}"


@dataclass
class Symbols:
    defined: set[str]
    needed: set[str]


def read_sources(folder: Path, suffixes: tuple[str, ...]) -> dict[Path, str]:
    return {
        path.relative_to(folder): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*"))
        if path.suffix in suffixes
    }


def read_symbols(build: Path, src: Path) -> dict[Path, Symbols]:
    """The global symbols of each source in src/ that has been compiled."""
    source_of: dict[str, Path] = {}
    for command in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        source = Path(command["directory"], command["file"]).resolve()
        built = Path(command["directory"], command["output"])
        if source.is_relative_to(src) and source.exists() and built.exists():
            source_of[str(built)] = source.relative_to(src)
    symbols = {source: Symbols(defined=set(), needed=set()) for source in source_of.values()}
    if not symbols:
        return symbols
    options = ["--portability", "--print-file-name", "--extern-only"]
    for line in subprocess.check_output(["nm", *options, *source_of], text=True).splitlines():
        built_name, description = line.rsplit(": ", 1)
        name, kind = description.split()[:2]
        of_source = symbols[source_of[built_name]]
        (of_source.needed if kind in "Uvw" else of_source.defined).add(name)
    return symbols


def uses_by_includes(sources: dict[Path, str], src: Path) -> Iterator[Use]:
    for path, text in sources.items():
        for name in INCLUDE.findall(text):
            for place in (src / path.parent, src):
                header = (place / name).resolve()
                if header.is_relative_to(src) and header.is_file():
                    yield Use(user=path, used=header.relative_to(src), means="includes")
                    break


def uses_by_symbols(symbols: dict[Path, Symbols]) -> Iterator[Use]:
    definers: defaultdict[str, list[Path]] = defaultdict(list)
    for path, of_source in symbols.items():
        for name in of_source.defined:
            definers[name].append(path)
    for path, of_source in symbols.items():
        for name in sorted(of_source.needed):
            for definer in definers[name]:
                yield Use(user=path, used=definer, means=f"needs {name} of")


def place_in_order(path: Path) -> int | None:
    return next((i for i, folder in enumerate(ORDER) if path.is_relative_to(folder)), None)


def check_order(sources: dict[Path, str], uses: list[Use]) -> Iterator[str]:
    for path in sources:
        if place_in_order(path) is None:
            yield f"src/{path} is in a folder that has no place in the order"
    for use in uses:
        user, used = place_in_order(use.user), place_in_order(use.used)
        if user is not None and used is not None and used > user:
            yield f"{use}, but {ORDER[used]} comes after {ORDER[user]}"


def find_shortest_circle(start: Path, edges: dict[Path, dict[Path, Use]]) -> list[Use]:
    """The uses that lead from a folder back to it, or none."""
    ways: dict[Path, list[Use]] = {start: []}
    queue = [start]
    for folder in queue:
        for target, use in edges.get(folder, {}).items():
            if target == start:
                return [*ways[folder], use]
            if target not in ways:
                ways[target] = [*ways[folder], use]
                queue.append(target)
    return []


def check_circles(uses: list[Use]) -> Iterator[str]:
    """A circle that leaves one entry of ORDER breaks the order too, and is reported as that."""
    edges: defaultdict[Path, dict[Path, Use]] = defaultdict(dict)
    for use in uses:
        if use.user.parent != use.used.parent and (
            place_in_order(use.user) == place_in_order(use.used)
        ):
            edges[use.user.parent].setdefault(use.used.parent, use)
    reported: set[frozenset[Use]] = set()
    for folder in sorted(edges):
        circle = find_shortest_circle(folder, edges)
        if circle and frozenset(circle) not in reported:
            reported.add(frozenset(circle))
            yield "a circle among folders: " + "; ".join(map(str, circle))


def check_gtk(sources: dict[Path, str], symbols: dict[Path, Symbols]) -> Iterator[str]:
    for path, text in sources.items():
        if path.is_relative_to("app"):
            continue
        found = [name for name in INCLUDE.findall(text) if GTK_HEADER.match(name)]
        if path in symbols:
            found += sorted(filter(GTK_SYMBOL.match, symbols[path].needed))
        if found:
            yield f"src/{path} uses GTK ({found[0]}), which only app may"


def check_guesses(symbols: dict[Path, Symbols]) -> Iterator[str]:
    for path, of_source in symbols.items():
        if any(map(path.is_relative_to, REWRITES)):
            for name in sorted(of_source.needed & GUESSES):
                yield f"src/{path} is a rewrite, but {name} gives guesses"


def check_built(sources: dict[Path, str], symbols: dict[Path, Symbols]) -> Iterator[str]:
    for path in sources:
        if path.suffix == ".c" and path not in symbols:
            yield f"src/{path} has not been built, so its symbols are unknown"


def check_folder_sizes(sources: dict[Path, str]) -> Iterator[str]:
    for folder, count in Counter(path.parent for path in sources if path.suffix == ".c").items():
        if count > MAX_C_FILES_IN_FOLDER:
            yield f"src/{folder} has {count} C files, and the limit is {MAX_C_FILES_IN_FOLDER}"


def check_jobs(files: dict[Path, str]) -> Iterator[str]:
    for path, text in files.items():
        opening = (PYTHON_OPENING if path.suffix == ".py" else C_OPENING).match(text)
        if opening is None or len(re.findall(r"\w+", opening[1])) < MIN_WORDS_OF_JOB:
            yield f"{path} does not start with a comment that states its job"


def check_file_names(files: dict[Path, str]) -> Iterator[str]:
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for path in files:
        if path.suffix in C_SUFFIXES:
            by_name[path.name].append(str(path))
    for name, paths in by_name.items():
        if len(paths) > 1:
            yield f"the file name {name} is used more than once: {', '.join(paths)}"


def find_type_names(text: str) -> set[str]:
    """What a C file defines. `typedef struct _Name Name` only declares: the struct defines Name."""
    code = C_COMMENT_OR_LITERAL.sub(" ", text)
    code = re.sub(r"\btypedef\s+struct\s+_?(\w+)\s+\1\s*;", "", code)
    names = set(re.findall(r"\b(?:struct|union|enum)\s+_?(\w+)\s*\{", code))
    for typedef in re.finditer(r"\btypedef\b", code):
        declaration = ""
        depth = 0
        for character in code[typedef.end() :]:
            if character == ";" and depth == 0:
                break
            depth += (character in "{[") - (character in "}]")
            if depth == 0:
                declaration += character
        declaration = re.sub(r"__attribute__\s*\(\(.*\)\)", "", declaration)
        function = re.search(r"\(\s*\*\s*(\w+)\s*\)|(\w+)\s*\((?!\s*\*)", declaration)
        if function:
            names.add(function[1] or function[2])
        else:
            names.update(re.findall(r"(\w+)[\s\\\]]*(?:,|$)", declaration))
    return names


def check_type_names(sources: dict[Path, str]) -> Iterator[str]:
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for path, text in sources.items():
        for name in find_type_names(text):
            by_name[name].append(f"src/{path}")
    for name, paths in sorted(by_name.items()):
        if len(paths) > 1:
            yield f"the type {name} is defined more than once: {', '.join(paths)}"


def check(build: Path, root: Path) -> Iterator[str]:
    src = root / "src"
    sources = read_sources(src, C_SUFFIXES)
    symbols = read_symbols(build, src)
    uses = [*uses_by_includes(sources, src), *uses_by_symbols(symbols)]
    files = {
        Path(folder, path): text
        for folder in ("src", "tests")
        for path, text in read_sources(root / folder, (*C_SUFFIXES, ".py")).items()
    }
    yield from check_built(sources, symbols)
    yield from check_order(sources, uses)
    yield from check_circles(uses)
    yield from check_gtk(sources, symbols)
    yield from check_guesses(symbols)
    yield from check_folder_sizes(sources)
    yield from check_jobs(files)
    yield from check_file_names(files)
    yield from check_type_names(sources)


def main(build: str, root: str = str(Path(__file__).parent.parent)) -> int:
    breaches = list(check(Path(build), Path(root).resolve()))
    for breach in breaches:
        print(breach)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
