"""Installing the tools that benchmarks set Burin beside, and timing whole commands."""

import os
import resource
import subprocess
import sys
from functools import cache
from pathlib import Path

from burin_testing import BUILD, CLI


@cache
def rival_python(*packages):
    """The interpreter of an environment of their own, which has these and ONNX Runtime."""
    home = Path(os.environ.get("BURIN_RIVALS_VENV", BUILD / "rivals"))
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run([home / "bin" / "pip", "install", "-q", *packages, "onnxruntime"], check=True)
    return home / "bin" / "python"


def timed(*command):
    """The finished process, and its seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True)
    return done, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def time_cli(*args):
    runs = [timed(CLI, *args) for _ in range(3)]
    runs[0][0].check_returncode()
    return min(seconds for _, seconds in runs)
