"""Gives the tests of generation this Python as the helper, and a way to save models."""

import sys

import onnx
import pytest


@pytest.fixture(autouse=True)
def this_python(monkeypatch):
    monkeypatch.setenv("BURIN_PYTHON", sys.executable)


@pytest.fixture
def save(tmp_path):
    def write(model, name="model.onnx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        onnx.save(model, tmp_path / name)
        return tmp_path / name

    return write
