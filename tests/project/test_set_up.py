"""`runtimes --set-up`, with the real pip."""

import shutil
import sys

from burin_testing import cli, cli_json


def test_the_private_environment_runs_a_model(scratch, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python3").symlink_to(
        shutil.which("python3", path=f"{sys.base_prefix}/bin")
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for name in ("BURIN_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)

    private = cli_json("runtimes", "--set-up")["interpreters"][-1]
    assert (private["origin"], private["error"]) == ("private", None)
    assert private["path"].startswith(str(tmp_path / "data"))
    assert private["tokenizers"] is not None
    runtime = f"onnxruntime:python={private['path']}"
    assert "agree" in cli("compare", scratch / "model.onnx", "--other-runtime", runtime).stdout
