"""Write the generated end of docs/operators.md.

Usage: build-aux/oracle-python tests/ops/operator_page.py [--check]
"""

import collections
import itertools
import re
import subprocess
import sys

import backend_suite
import onnx
from burin_testing import BUILD, SOURCE
from suite_exceptions import EXCEPTIONS, UNSOUND

PAGE = SOURCE / "docs" / "operators.md"
MARK = "<!-- tests/ops/operator_page.py writes the rest of this page. -->\n"
SPELLING = {"runs": "{}", "removed": "removed in {}", "missing": "{} (no kernel)"}


def describe_suite():
    cases = backend_suite.cases()
    kinds = collections.Counter(case.kind for case in cases)
    counts = {
        pattern: sum(bool(re.fullmatch(pattern, case.name)) for case in cases)
        for pattern in EXCEPTIONS | UNSOUND
    }
    passed = len(cases) - sum(counts.values())
    yield f"\n## Results of the backend suite\n\nThe suite of `onnx` {onnx.__version__} has"
    yield f"{len(cases):,} cases: {', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())}."
    yield f"Burin passes {passed:,} of them ({passed / len(cases):.1%}). These are the others."
    yield "\n| Cases | Number | Reason |\n|---|---|---|"
    for pattern, reason in (EXCEPTIONS | UNSOUND).items():
        note = " ONNX's reference implementation fails them too." if pattern in UNSOUND else ""
        name = pattern.replace("|", "\\|")
        yield f"| `{name}` | {counts[pattern]} | {reason}{note} |"


def describe_operators():
    listing = subprocess.check_output([BUILD / "tests" / "ops" / "list-operators"], text=True)
    rows = [line.split("\t") for line in listing.splitlines()]
    assert all(row[3] != "(null)" for row in rows), "An operator has no summary."
    for domain, members in itertools.groupby(rows, lambda row: row[0] or "ai.onnx"):
        title = (
            "ONNX Runtime's in the default domain" if domain == "runtime" else f"Domain `{domain}`"
        )
        yield f"\n## {title}\n"
        yield "| Operator | Versions | Category | Summary |\n|---|---|---|---|"
        for (name, category, summary), group in itertools.groupby(members, lambda row: row[1:4]):
            versions = ", ".join(SPELLING[state].format(since) for *_, since, state in group)
            yield f"| {name} | {versions} | {category} | {summary} |"


current = PAGE.read_text()
page = current.split(MARK)[0] + MARK + "\n".join([*describe_suite(), *describe_operators(), ""])
if sys.argv[1:] != ["--check"]:
    PAGE.write_text(page)
elif page != current:
    sys.exit(f"{PAGE} is out of date.\n{__doc__}")
