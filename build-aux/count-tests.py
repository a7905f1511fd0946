"""Adds up the test cases in Meson's logs: count-tests.py OTHER_FAILURES BUILD_FOLDER..."""

import json
import re
import sys
from pathlib import Path


def count(output: str, succeeded: bool) -> tuple[int, int]:
    """The cases that passed and failed in one program, which speaks TAP or is pytest."""
    passed = len(re.findall(r"^ok \d+ (?!.*# SKIP)", output, re.MULTILINE))
    failed = len(re.findall(r"^not ok ", output, re.MULTILINE))
    for summary in re.findall(r"^\d+ \w+.* in [\d.]+s", output, re.MULTILINE)[-1:]:
        passed += sum(map(int, re.findall(r"(\d+) passed", summary)))
        failed += sum(map(int, re.findall(r"(\d+) (?:failed|error)", summary)))
    return (max(passed, 1), failed) if succeeded else (passed, max(failed, 1))


def main(other_failures: str, *folders: str) -> int:
    passed, failed = 0, int(other_failures)
    for folder in folders:
        log = Path(folder, "meson-logs", "testlog.json")
        if not log.exists():
            failed += 1
            continue
        for line in log.read_text(encoding="utf-8").splitlines():
            test = json.loads(line)
            if test["result"] != "SKIP":
                good, bad = count(test.get("stdout", ""), test["result"] == "OK")
                passed, failed = passed + good, failed + bad
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
