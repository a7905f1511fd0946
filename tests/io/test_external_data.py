"""Models whose weights lie in other files, judged by what the onnx package reads back."""

import os
import resource
import shutil

import numpy as np
import onnx
import pytest
from burin_testing import cli
from odd_models import info, make, node, weight
from onnx import numpy_helper

WEIGHTS = {name: np.random.default_rng(i).random(600, np.float32) for i, name in enumerate("uv")}


def build():
    return make(
        [node("Add", "u v", "y")],
        [],
        [info("y", shape=[600])],
        [weight(name, values) for name, values in WEIGHTS.items()],
    )


def save_external(folder, **options):
    folder.mkdir(exist_ok=True)
    path = folder / "model.onnx"
    onnx.save(build(), path, save_as_external_data=True, **{"location": "weights.bin", **options})
    return path


def assert_whole(path):
    stored = {t.name: numpy_helper.to_array(t) for t in onnx.load(path).graph.initializer}
    np.testing.assert_equal(stored, WEIGHTS)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def relocate(path, **entries):
    model = onnx.load(path, load_external_data=False)
    tensor = model.graph.initializer[0]
    del tensor.external_data[:]
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    path.write_bytes(model.SerializeToString())


@pytest.mark.parametrize("one_file", [True, False])
def test_save_as_brings_the_data(one_file, tmp_path):
    path = save_external(tmp_path / "a", all_tensors_to_one_file=one_file)
    (tmp_path / "b").mkdir()
    cli("convert", path, "-o", tmp_path / "b" / "model.onnx")
    assert contents(tmp_path / "b") == contents(tmp_path / "a")


def test_save_as_spares_a_stranger_of_the_same_name(tmp_path):
    path = save_external(tmp_path / "a")
    (tmp_path / "weights.bin").write_bytes(b"someone else's")
    cli("convert", path, "-o", tmp_path / "copy.onnx")
    assert (tmp_path / "weights.bin").read_bytes() == b"someone else's"
    assert_whole(tmp_path / "copy.onnx")


def test_saving_in_place_does_not_grow(tmp_path):
    path = save_external(tmp_path)
    cli("convert", path, "-o", path, "--external-data")
    first = contents(tmp_path)
    for options in ([], ["--external-data"], ["--external-data"]):
        cli("convert", path, "-o", path, *options)
        assert contents(tmp_path) == first
    assert_whole(path)


def test_embed_and_externalise(tmp_path):
    path = tmp_path / "model.onnx"
    onnx.save(build(), path)
    size = path.stat().st_size
    path.chmod(0o640)
    cli("convert", path, "-o", path, "--external-data")
    assert path.stat().st_size < 400
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o640}
    assert_whole(path)
    cli("convert", path, "-o", path, "--embed-data")
    assert list(contents(tmp_path)) == ["model.onnx"]
    assert size <= path.stat().st_size <= size + 4
    assert_whole(path)


def test_download_cache_layout(tmp_path):
    save_external(tmp_path / "blobs")
    snapshot = tmp_path / "snapshots" / "main"
    snapshot.mkdir(parents=True)
    for name, blob in (("model.onnx", "0a"), ("weights.bin", "1b")):
        shutil.move(tmp_path / "blobs" / name, tmp_path / "blobs" / blob)
        (snapshot / name).symlink_to(f"../../blobs/{blob}")
    cli("run", snapshot / "model.onnx", "-o", tmp_path / "y.npy")
    np.testing.assert_equal(np.load(tmp_path / "y.npy"), WEIGHTS["u"] + WEIGHTS["v"])

    blobs = contents(tmp_path / "blobs")
    cli("convert", snapshot / "model.onnx", "-o", snapshot / "model.onnx", "--external-data")
    assert contents(tmp_path / "blobs") == blobs
    assert_whole(snapshot / "model.onnx")


def test_offset_and_length_are_optional(tmp_path):
    path = save_external(tmp_path)
    relocate(path, location="weights.bin")
    cli("run", path, "-o", tmp_path / "y.npy")
    np.testing.assert_equal(np.load(tmp_path / "y.npy"), WEIGHTS["u"] + WEIGHTS["v"])


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"location": "absent.bin"}, "No such file"),
        ({"location": "weights.bin", "offset": 4000}, "past the end"),
        ({"location": "../outside.bin"}, "leaves the model’s folder"),
        ({"location": "{outside}"}, "leaves the model’s folder"),
        ({"location": "link.bin"}, "leaves the model’s folder"),
    ],
)
def test_unreadable_data(entries, cause, tmp_path):
    path = save_external(tmp_path / "a")
    outside = shutil.copy(tmp_path / "a" / "weights.bin", tmp_path / "outside.bin")
    (tmp_path / "a" / "link.bin").symlink_to(outside)
    location = entries["location"].format(outside=outside)
    relocate(path, **{**entries, "location": location})
    message = cli("run", path, status=1).stderr
    assert cause in message and location in message and "“u”" in message

    before = path.read_bytes()
    assert cause in cli("convert", path, "-o", path).stderr
    assert path.read_bytes() == before
    cli("convert", path, "-o", tmp_path / "whole.onnx", "--embed-data", status=1)
    assert not (tmp_path / "whole.onnx").exists()


@pytest.mark.parametrize("option", ["--embed-data", "--external-data"])
def test_no_room(option, tmp_path):
    path = save_external(tmp_path)
    before = contents(tmp_path)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    message = cli("convert", path, "-o", path, option, status=1, preexec_fn=limit).stderr
    assert "Cannot write" in message
    assert contents(tmp_path) == before


def test_writes_through_a_link(tmp_path):
    path = save_external(tmp_path)
    (tmp_path / "link.onnx").symlink_to("model.onnx")
    cli("convert", path, "-o", tmp_path / "link.onnx", "--embed-data")
    assert os.readlink(tmp_path / "link.onnx") == "model.onnx"
    assert path.stat().st_size > 4800
