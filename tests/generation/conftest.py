"""Gives the tests of generation a way to save models."""

import onnx
import pytest


@pytest.fixture
def save(tmp_path):
    def write(model, name="model.onnx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        onnx.save(model, tmp_path / name)
        return tmp_path / name

    return write
