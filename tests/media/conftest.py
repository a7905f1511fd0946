"""A model that hands its inputs back, to see what the readers make of a file."""

import numpy as np
import onnx
import pytest
from burin_testing import cli
from odd_models import make


@pytest.fixture
def echo(tmp_path):
    def run(inputs, *options, status=0, metadata=None):
        """The arrays by name and the messages; or, for a failure, the messages alone."""
        model = make([], inputs, inputs)
        onnx.helper.set_model_props(model, metadata or {})
        onnx.save(model, tmp_path / "echo.onnx")
        done = cli("run", "echo.onnx", *options, "-o", "out.npz", status=status, cwd=tmp_path)
        return done.stderr if status else (dict(np.load(tmp_path / "out.npz")), done.stderr)

    return run
