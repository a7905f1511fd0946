"""`burin-cli weights` and `import-weights`, judged by NumPy and the safetensors package."""

import json
import os
import struct
import subprocess
import zipfile

import numpy as np
import onnx
import pytest
import safetensors
import safetensors.numpy
from burin_testing import BUILD, CLI, cli, cli_json
from edit_testing import Refused, run
from onnx import TensorProto, helper, numpy_helper, parser

FORMATS = ["safetensors", "npz"]
# What the safetensors package calls each type that NumPy lacks.
NARROW_CODES = {
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2": "F8_E5M2",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    "float4_e2m1fn": "F4",
}


def model_of(arrays):
    weights = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = helper.make_graph([], "g", [], [], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 25)])


def arrays_of(model):
    return {weight.name: numpy_helper.to_array(weight) for weight in model.graph.initializer}


def export(folder, model, extension, *options, status=0):
    """The file, and what was said."""
    data = model if isinstance(model, bytes) else model.SerializeToString()
    (folder / "model.onnx").write_bytes(data)
    path = folder / f"weights.{extension}"
    return path, cli("weights", folder / "model.onnx", "-o", path, *options, status=status).stderr


def load(path):
    return dict(np.load(path)) if path.suffix == ".npz" else safetensors.numpy.load_file(path)


def save(path, arrays):
    if path.suffix == ".npz":
        np.savez_compressed(path, **arrays)
    else:
        safetensors.numpy.save_file(arrays, path, {"format": "np"})
    return f"import-weights {path}"


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for name, array in expected.items():
        assert (actual[name].dtype, actual[name].shape) == (array.dtype, array.shape), name
        assert actual[name].tolist() == array.tolist(), name


def assert_round_trip(editor, path, arrays):
    """The file changes nothing in its model, and gives other weights their values back."""
    editor.edit(model_of(arrays), f"import-weights {path}")
    assert not editor.changed
    others = {
        name: np.full_like(array, array.flat[0] if array.size else 0)
        for name, array in arrays.items()
    }
    assert editor.edit(model_of(others), f"import-weights {path}") == model_of(arrays)


def all_types():
    arrays = {}
    for number in sorted(helper.get_all_tensor_dtypes() - {TensorProto.STRING}):
        dtype = helper.tensor_dtype_to_np_dtype(number)
        values = [[1, 0.5], [4, 2], [1, 1]] if "float" in dtype.name else [[1, 0], [-1, -2], [0, 1]]
        arrays[dtype.name] = np.array(values).astype(dtype)
    arrays["complex64"] += 2j
    return arrays | {"scalar": np.array(7.5), "empty": np.zeros((0, 3), np.int8)}


def widened(array):
    if array.dtype.type.__module__ == "numpy":
        return array
    name = array.dtype.name
    return array.astype("f" if "float" in name else "B" if name.startswith("u") else "b")


def test_every_element_type_in_npz(tmp_path, editor):
    arrays = all_types() | {"words": np.array(["é", "", "two"], object)}
    path, notices = export(tmp_path, model_of(arrays), "npz")
    expected = {name: widened(array) for name, array in arrays.items()}
    assert_same(load(path), expected | {"words": arrays["words"].astype(str)})
    assert "1 weight of bfloat16 is written as float32" in notices
    assert "1 weight of int4 is written as int8" in notices
    assert_round_trip(editor, path, arrays)


def test_every_element_type_in_safetensors(tmp_path, editor):
    arrays = all_types()
    del arrays["complex128"]
    arrays["odd"] = arrays["float4_e2m1fn"].T.copy()
    path, notices = export(tmp_path, model_of(arrays), "safetensors")
    stored = dict(safetensors.deserialize(path.read_bytes()))
    for name, code in NARROW_CODES.items():
        raw = numpy_helper.from_array(arrays[name]).raw_data
        assert stored[name] == {"dtype": code, "shape": [3, 2], "data": raw}
    with safetensors.safe_open(path, "np") as file:
        plain = {name: file.get_tensor(name) for name in stored if name not in NARROW_CODES}
    assert_same(plain, {n: widened(a) for n, a in arrays.items() if n not in NARROW_CODES})
    assert "bfloat16" not in notices and "uint4 is written as uint8" in notices
    assert_round_trip(editor, path, arrays)

    (length,) = struct.unpack("<Q", path.read_bytes()[:8])
    header = json.loads(path.read_bytes()[8 : 8 + length])
    for name, array in plain.items():
        assert (8 + length + header[name]["data_offsets"][0]) % array.itemsize == 0, name


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    arrays = {"z": np.zeros(1, "D"), "w": np.zeros(1), "s": np.array(["a\0"], object)}
    assert "cannot take “z”, “s”" in export(tmp_path, model_of(arrays), "safetensors", status=1)[1]
    assert "“s” ends in a NUL" in export(tmp_path, model_of(arrays), "npz", status=1)[1]
    assert "64 kB" in export(tmp_path, model_of({"n" * 70000: np.zeros(1)}), "npz", status=1)[1]
    assert ".safetensors or .npz" in export(tmp_path, model_of({}), "bin", status=2)[1]
    assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]


@pytest.mark.parametrize("extension", FORMATS)
def test_a_model_without_weights(tmp_path, editor, extension):
    path, _ = export(tmp_path, model_of({}), extension)
    assert load(path) == {}
    assert_round_trip(editor, path, {})


@pytest.mark.parametrize("extension", FORMATS)
def test_awkward_names(tmp_path, editor, extension):
    kept = ["/a/b:0", "../up", "dir/", 'q"\\u0000', "é😀", "x", "n\\xff", "__MACOSX/w"]
    changed = {
        "__metadata__": "__metadata__@main",
        "": "@main",
        "x.npy": "x.npy@main",
        "é\n\1": "é\\n\\x01",
        "n~": "n\\xff#2",
    }

    def spelt(offset):
        arrays = {name: np.array([i + offset]) for i, name in enumerate([*changed, *kept])}
        return model_of(arrays).SerializeToString().replace(b"n~", b"n\xff")

    path, notices = export(tmp_path, spelt(0), extension)
    assert_same(
        load(path), {key: np.array([i]) for i, key in enumerate([*changed.values(), *kept])}
    )
    assert "“__metadata__@main”" in notices
    editor.ask(spelt(50), tmp_path / "out.onnx", f"import-weights {path}")
    assert (tmp_path / "out.onnx").read_bytes() == spelt(0)


NESTED = """<ir_version: 9, opset_import: ["": 18, "my": 1]>
g (float[2] x, bool c) => (float[2] y) {
  k = Constant<value = float[2] {1, 2}>()
  listed = Constant<value_floats = [3.0, 4.0]>()
  half = Constant<value = float {0.5}>()
  shape = Constant<value = int64[1] {2}>()
  [pick] r = If(c) <
    then_branch = t () => (float[2] p) <float[2] w = {5, 6}> { p = Mul(x, w) },
    else_branch = e () => (float[2] q) <float[2] w = {7, 8}> { q = Mul(x, w) }>
  f = my.Shift(r)
  s = Sum(f, k, listed, half)
  y = Reshape(s, shape)
}
<domain: "my", opset_import: ["": 18]>
Shift (v) => (u) { k = Constant<value = float[2] {9, 10}>() u = Add(v, k) }
"""


@pytest.mark.parametrize("extension", FORMATS)
def test_constants_subgraphs_and_functions(tmp_path, editor, extension):
    model = parser.parse_model(NESTED)
    path, notices = export(tmp_path, model, extension)
    keys = ["k", "listed", "w@pick.then_branch", "w@pick.else_branch", "k@my.Shift()"]
    arrays = {key: np.array([2 * i + 1, 2 * i + 2], "f") for i, key in enumerate(keys)}
    assert_same(load(path), arrays)
    assert "2 small Constant nodes" in notices
    assert editor.edit(model, f"import-weights {path}") == model
    report = cli_json("weights", tmp_path / "model.onnx", "-o", path, "--all-constants")
    assert {w["name"] for w in report["weights"]} == set(load(path)) == {*keys, "half", "shape"}

    tenfold = {key: 10 * array for key, array in arrays.items()} | {"half": np.array(5, "f")}
    edited = editor.valid(model, save(path, tenfold))
    for choice in True, False:
        feed = {"x": np.array([1, -3], "f"), "c": np.array(choice)}
        np.testing.assert_array_equal(run(edited, feed)[0], 10 * run(model, feed)[0])


def test_sparse_weights(tmp_path, editor):
    model = model_of({})
    values = numpy_helper.from_array(np.array([5, 6], "f"), "s")
    indices = numpy_helper.from_array(np.array([1, 2]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2, 2]))
    path, notices = export(tmp_path, model, "npz")
    assert_same(load(path), {"s": np.array([[0, 5], [6, 0]], "f")})
    assert "with its zeros" in notices
    assert editor.edit(model, f"import-weights {path}") == model
    ones = {"s": np.ones((2, 2), "f")}
    assert editor.edit(model, save(path, ones)) == model_of(ones)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_file_with_some_weights(tmp_path, extension):
    arrays = {name: np.zeros((2, 3), "f") for name in "abc"}
    given = {"a": np.arange(6, dtype="f").reshape(2, 3), "c": arrays["c"]}
    onnx.save(model_of(arrays), tmp_path / "m.onnx")
    script = save(tmp_path / f"some.{extension}", given)
    notices = cli("edit", tmp_path / "m.onnx", "-o", tmp_path / "out.onnx", "-e", script).stderr
    assert "Sets 2 of 3 weights. 1 has these values already." in notices
    assert_same(arrays_of(onnx.load(tmp_path / "out.onnx")), arrays | given)


def test_any_order_of_bytes_and_elements_in_npz(tmp_path, editor):
    array = np.arange(6, dtype="f").reshape(2, 3)
    script = save(tmp_path / "w.npz", {"w": np.asfortranarray(array.astype(">f4"))})
    assert editor.edit(model_of({"w": array * 0}), script) == model_of({"w": array})


@pytest.mark.parametrize("extension", FORMATS)
def test_every_misfit_is_named(tmp_path, editor, extension):
    model = model_of({name: np.zeros((2, 3), "f") for name in ["good", "shape", "type", "weight"]})
    good = np.ones((2, 3), "f")
    given = {"good": good, "shape": good.T.copy(), "type": good.astype("d"), "weigth": good}
    with pytest.raises(Refused) as refusal:
        editor.edit(model, save(tmp_path / f"w.{extension}", given))
    assert sorted(str(refusal.value).split("\n  ")) == [
        "3 arrays do not fit the model, so no weight is set:",
        "the model has no weight named “weigth”; did you mean “weight”?",
        "“shape” is float32[3,2] in the file, but float32[2,3] in the model",
        "“type” is float64[2,3] in the file, but float32[2,3] in the model",
    ]
    with pytest.raises(Refused, match=r"(?s)^50 arrays.*and 30 more$"):
        editor.edit(model, save(tmp_path / f"w.{extension}", {f"n{i}": good for i in range(50)}))


def test_wider_values_must_fit_exactly(tmp_path, editor):
    model = model_of({name: all_types()[name] for name in ["int4", "bfloat16"]})
    given = {"int4": np.full((3, 2), 8, "b"), "bfloat16": np.full((3, 2), 0.1, "f")}
    with pytest.raises(Refused, match=r"(?s)“int4”.*hold the 8 .*“bfloat16”.*hold the 0.1 "):
        editor.edit(model, save(tmp_path / "w.npz", given))


def framed(header, data=bytes(8)):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes


DAMAGED = [
    (b"", "not a safetensors file"),
    (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    (struct.pack("<Q", 2**63) + b"{}", "not a safetensors file"),
    (framed({"w": entry()})[:20], "truncated"),
    (framed(b'{"w": '), "damaged"),
    (framed({"w\0x": entry()}), "damaged"),
    (framed({"w": entry()})[:-1], "past the end"),
    (framed({"w": entry()}) + b"x", "belongs to no tensor"),
    (framed({"w": entry(data_offsets=[4, 12])}, bytes(12)), "belongs to no tensor"),
    (framed({"w": entry(), "v": entry()}), "overlaps"),
    (framed({"w": entry(data_offsets=[8, 0])}), "not a start and an end"),
    (framed({"w": entry(data_offsets=[2**64, 2**64 + 8])}), "not a start and an end"),
    (framed({"w": entry(shape=[3])}), "needs 12 bytes"),
    (framed({"w": entry(shape=[-2])}), "not a list of sizes"),
    (framed({"w": entry(shape=[None])}), "not a list of sizes"),
    (framed({"w": entry(shape=[2**62, 4])}), "limit"),
    (framed({"w": entry(dtype="F99")}), "F99"),
    (framed({"w": entry(dtype=True)}), "element type"),
    (framed({"w": []}), "no element type"),
]


@pytest.mark.parametrize(("content", "message"), DAMAGED, ids=range(len(DAMAGED)))
def test_damaged_safetensors(tmp_path, editor, content, message):
    (tmp_path / "w.safetensors").write_bytes(content)
    with pytest.raises(Refused, match=f"w.safetensors.*{message}"):
        editor.edit(model_of({"w": np.ones(2, "f")}), f"import-weights {tmp_path}/w.safetensors")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_damaged_npz(tmp_path, editor):
    path, model = tmp_path / "w.npz", model_of({"w": np.ones(2, "f")})
    np.savez(path, w=np.full(2, 3, "f"))
    whole = path.read_bytes()
    path.write_bytes(whole.replace(np.float32(3).tobytes(), bytes(4)))
    with pytest.raises(Refused, match="array “w”: CRC"):
        editor.edit(model, f"import-weights {path}")
    path.write_bytes(whole)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("w.npy", archive.read("w.npy"))
    with pytest.raises(Refused, match="two arrays named “w”"):
        editor.edit(model, f"import-weights {path}")


def test_external_data(tmp_path):
    arrays = {"w": np.arange(600, dtype="f")}
    path, data, out = tmp_path / "m.onnx", tmp_path / "data.safetensors", tmp_path / "w.npz"
    onnx.save(model_of(arrays), path, save_as_external_data=True, location=data.name)
    assert "or its data" in cli("weights", path, "-o", data, status=1).stderr
    cli("weights", path, "-o", out)
    data.unlink()
    assert "“data.safetensors” cannot be read" in cli("weights", path, "-o", out, status=1).stderr
    cli("edit", path, "-o", path, "-e", f"import-weights {out}")
    assert_same(arrays_of(onnx.load(path)), arrays)
    assert path.stat().st_size < 1000


@pytest.mark.parametrize("extension", FORMATS)
def test_memory_does_not_hold_all_weights(tmp_path, extension):
    def peak(count):
        model, size = model_of({}), 2**21
        for i in range(count):
            weight = model.graph.initializer.add(name=f"w{i}", data_type=2, dims=[size])
            weight.data_location = TensorProto.EXTERNAL
            weight.external_data.add(key="location", value="zeros")
        (tmp_path / "zeros").write_bytes(bytes(size))
        (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
        command = [CLI, "weights", tmp_path / "m.onnx", "-o", tmp_path / f"w.{extension}"]
        # AddressSanitizer would otherwise hold on to what is freed.
        environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        said = subprocess.check_output([BUILD / "tests/io/peak-memory", *command], env=environment)
        return int(said.split()[-1]) * 1024

    assert peak(32) - peak(2) < 20e6
