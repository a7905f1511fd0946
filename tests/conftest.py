"""Makes the Python that runs the tests the one in which Burin finds runtimes and tokenizers."""

import os
import sys

os.environ["BURIN_PYTHON"] = sys.executable
