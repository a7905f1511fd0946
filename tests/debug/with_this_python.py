"""Runs a test program whose other runtimes are those of this interpreter."""

import os
import sys

os.execve(sys.argv[1], sys.argv[1:], os.environ | {"BURIN_PYTHON": sys.executable})
