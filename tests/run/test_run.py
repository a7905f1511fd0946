"""The options of `burin-cli run`."""

import numpy as np
import odd_models
import onnx
import pytest
from burin_testing import cli
from odd_models import make, node


@pytest.fixture
def run(tmp_path):
    def call(content, *options, x="[1,-2,3]", status=0):
        (tmp_path / "m.onnx").write_bytes(content)
        return cli("run", "m.onnx", "--set", f"x={x}", *options, status=status, cwd=tmp_path)

    return call


def arrays(path):
    return {name: array.tolist() for name, array in np.load(path).items()}


def test_value_and_all(run, tmp_path):
    run(odd_models.empty_slot(), "--value", "a", "-o", "o.npz")
    assert arrays(tmp_path / "o.npz") == {"y": [-2, 4, -6], "a": [2, -4, 6]}
    run(odd_models.awkward_names(), "--all", "-o", "o.npz")
    assert set(arrays(tmp_path / "o.npz")) == {"x", "y", odd_models.AWKWARD}
    assert "no value “z”" in run(odd_models.empty_slot(), "--value", "z", status=1).stderr


def test_values_and_nodes_are_named_as_in_scripts(run):
    nodes = [node("Neg", "x", "a", name="twin"), node("Relu", "a", "y", name="twin")]
    model = make(nodes).SerializeToString()
    assert "[1, 0, 3]" in run(model, "--skip", "twin").stdout
    assert "[-1, 2, -3]" in run(model, "--skip", "twin#2").stdout
    assert "[-1, 2, -3]" in run(model, "--only", "--value", "a@main").stdout
    assert "did you mean “twin”" in run(model, "--skip", "twim", status=1).stderr


def test_folder(run, tmp_path):
    run(odd_models.empty_slot(), "-o", "out/")
    tensor = onnx.load_tensor(tmp_path / "out" / "output_0.pb")
    assert (tensor.name, onnx.numpy_helper.to_array(tensor).tolist()) == ("y", [-2, 4, -6])


def test_past_an_unknown_operator(run, tmp_path):
    assert "--only --value" in run(odd_models.plugin(), "-o", "o.npz", status=1).stderr
    assert not (tmp_path / "o.npz").exists()
    assert "[2, -4, 6]" in run(odd_models.plugin(), "--only", "--value", "a").stdout
    assert "[2, -4, 6]" in run(odd_models.plugin(), "--skip", "y").stdout
    np.save(tmp_path / "y.npy", np.float32([7, 8, 9]))
    assert "[7, 8, 9]" in run(odd_models.plugin(), "--override", "y=y.npy").stdout


def test_stops_at_nan_and_infinity_separately(run):
    nodes = [node("Log", "x", "a", name="log"), node("Sub", "a a", "y", name="sub")]
    model = make(nodes).SerializeToString()
    run(model, "--stop-at-nan", "--stop-at-inf", x="[1,2,3]")
    assert "“sub”" in run(model, "--stop-at-nan", x="[0,1,2]", status=1).stderr
    assert "“log”" in run(model, "--stop-at-inf", x="[0,1,2]", status=1).stderr


def test_trace(run):
    lines = run(odd_models.body_shadows_outer(), "--trace").stdout.splitlines()
    steps = [line.split(" ms")[1].split("->")[0].strip() for line in lines[:-1]]
    assert steps == ["Mul mul", "[0] Neg", "[1] Neg", "[2] Neg", "Loop"]
