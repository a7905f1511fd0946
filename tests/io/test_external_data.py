"""Models whose weights lie in other files, judged by what the onnx package reads back."""

import os
import resource
import shutil

import numpy as np
import onnx
import onnxruntime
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


PARTS = ", ".join(f"part{i}" for i in range(128))
SIZES = "int64[128] {name} = {{" + ", ".join(["2"] * 128) + "}}"
SPLIT = f"{PARTS} = Split(all, sizes) y = Identity(part1)"
SIZES_FUNCTIONS = f"""
<domain: "local", opset_import: ["": 18]> Cut (all, sizes) => (y) {{ {SPLIT} }}
<domain: "local", opset_import: ["": 18, "local": 1]> Pass (a, s) => (y) {{ y = local.Cut(a, s) }}
<domain: "local", opset_import: ["": 18]> Own (all) => (y) {{
  sizes = Constant<value = {SIZES.format(name="c")}>() {SPLIT} }}
<domain: "local", opset_import: ["": 18]> Given <cuts> (all) => (y) {{
  sizes = Constant<value: tensor = @cuts>() {SPLIT} }}
"""
BRANCH = f"b () => (float[2] z) {{ {PARTS} = Split(all, given) z = Identity(part1) }}"


@pytest.mark.parametrize("was_external", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        f"{PARTS} = Split(all, given) y = Identity(part1)",
        f"sizes = Constant<value = {SIZES.format(name='c')}>() {SPLIT}",
        f"same = Identity(given) sizes = Cast<to = 7>(same) {SPLIT}",
        "parts = SplitToSequence(all, given) y = SequenceAt(parts, one)",
        f"c = Cast<to = 9>(one) y = If(c) <then_branch = {BRANCH}, else_branch = {BRANCH}>",
        "y = local.Pass(all, given)",
        "y = local.Own(all)",
        f"y = local.Given<cuts = {SIZES.format(name='c')}>(all)",
        "y = Slice(all, two, four)",
    ],
    ids=range(9),
)
def test_what_decides_shapes_stays_in_the_model_file(body, was_external, tmp_path):
    model = onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["": 18, "local": 1]>
        g (float[256] x) => (float[2] y)
        <{SIZES.format(name="given")}, int64 one = {{1}}, int64[1] two = {{2}},
         int64[1] four = {{4}}>
        {{ all = Add(x, w) {body} }} {SIZES_FUNCTIONS}"""
    )
    model.graph.initializer.append(weight("w", WEIGHTS["u"][:256]))
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    source, saved = tmp_path / "source.onnx", tmp_path / "saved.onnx"
    onnx.save(model, source, save_as_external_data=was_external, size_threshold=0)
    cli("convert", source, "-o", saved, "--external-data")

    assert (tmp_path / "saved.onnx.data").stat().st_size in (1024, 2048)
    stored = onnx.load(saved, load_external_data=False).graph.initializer
    assert stored[-1].data_location == onnx.TensorProto.EXTERNAL
    onnx.checker.check_model(saved, full_check=True)
    onnx.shape_inference.infer_shapes_path(
        saved, tmp_path / "inferred.onnx", strict_mode=True, data_prop=True
    )
    (y,) = onnxruntime.InferenceSession(saved).run(None, {"x": np.ones(256, np.float32)})
    np.testing.assert_array_equal(y, WEIGHTS["u"][2:4] + 1)
