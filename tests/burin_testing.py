"""What the oracle tests share: where the programs are, and how to call them."""

import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BURIN_BUILD_DIR", SOURCE / "build"))
CLI = BUILD / "src" / "burin-cli"


def cli(*args, status=0, **options):
    """Run burin-cli and check its exit status; None accepts success and a clean refusal."""
    done = subprocess.run(
        [CLI, *map(str, args)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        **options,
    )
    assert done.returncode in ((0, 1) if status is None else (status,)), done.stderr
    assert "Sanitizer" not in done.stderr and "CRITICAL" not in done.stderr, done.stderr
    return done


def cli_json(*args, status=0):
    return json.loads(cli(*args, "--json", status=status).stdout)
