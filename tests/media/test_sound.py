"""Sound as input and output, judged by Python's wave module and NumPy."""

import ctypes
import json
import struct
import wave

import numpy as np
import onnx
import pytest
from burin_testing import cli
from numpy.testing import assert_array_equal
from odd_models import FLOAT, info, make
from onnx import TensorProto

STEREO = np.random.default_rng(0).integers(-32768, 32768, (50, 2)).astype(np.int16)
STEREO[:2, 0] = -32768, 32767
MONO = STEREO[:, :1]
TONE = (np.sin(np.arange(40000) * 0.05) * 0.5).astype(np.float32)
X = [info("x", FLOAT, [1, "n"])]


def save_wav(path, samples=MONO, rate=16000):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def save_with_libsndfile(path, samples, kind):
    """Python itself writes only WAV files of integers."""
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    header = ctypes.create_string_buffer(struct.pack("qiiiii4x", 0, 16000, 1, kind, 0, 0))
    file = ctypes.c_void_p(library.sf_open(bytes(path), 0x20, header))
    assert file
    library.sf_write_float(file, samples.tobytes(), ctypes.c_int64(samples.size))
    library.sf_close(file)


@pytest.mark.parametrize(
    ("shape", "samples", "expected"),
    [
        (["n"], MONO, MONO[:, 0]),
        (["batch", "n"], MONO, MONO.T),
        ([1, 50], MONO, MONO.T),
        (None, MONO, MONO.T),
        (["n", 1], MONO, MONO),
        ([1, 1, 1, "n"], MONO, MONO.T[None, None]),
        ([1, "n", 1, 1], MONO, MONO[None, ..., None]),
        ([2, "n"], STEREO, STEREO.T),
        ([1, 2, "n"], STEREO, STEREO.T[None]),
        ([None, None, None], STEREO, STEREO.T[None]),
        ([1, "n", 2], STEREO, STEREO[None]),
        (["b", "n", "channels"], STEREO, STEREO[None]),
        ([1, "N", "C"], STEREO, STEREO[None]),
        (["N", "C"], STEREO, STEREO),
        (["C", "N"], STEREO, STEREO.T),
        ([1, "time", None], STEREO, STEREO[None]),
    ],
)
def test_layouts(shape, samples, expected, echo, tmp_path):
    save_wav(tmp_path / "x.wav", samples)
    values, notices = echo([info("x", FLOAT, shape)], "-i", "x=x.wav")
    assert_array_equal(values["x"], expected / np.float32(32768), strict=True)
    assert "16000 Hz" in notices
    assert ("given as [1,2,50]" in notices) == (shape == [None] * 3)


def test_int16_input(echo, tmp_path):
    save_wav(tmp_path / "X.WAV")
    values, _ = echo([info("x", TensorProto.INT16, [1, "n"])], "--inputs", "X.WAV")
    assert_array_equal(values["x"], MONO.T, strict=True)


@pytest.mark.parametrize(
    ("kind", "shape", "samples", "cause"),
    [
        (FLOAT, [1, "n"], STEREO, "has 2 channels, but float32[1,n] takes 1"),
        (FLOAT, ["b", "n"], STEREO, "has 2 channels"),
        (FLOAT, [1, 2, "n"], MONO, "has 1 channel, but float32[1,2,n] takes 2"),
        (FLOAT, [1, 100], MONO, "has 50 samples, but float32[1,100] takes 100"),
        (FLOAT, [1, 25], MONO, "has 50 samples"),
        (FLOAT, [1, 80, 3000], MONO, "spectrogram"),
        (FLOAT, ["batch_size", "feature_size", "length"], MONO, "spectrogram"),
        (TensorProto.INT64, [1, "n"], MONO, "floats or int16"),
        (FLOAT, [1, "n"], MONO[:0], "no samples"),
    ],
)
def test_misfits_are_said(kind, shape, samples, cause, echo, tmp_path):
    save_wav(tmp_path / "x.wav", samples)
    message = echo([info("x", kind, shape)], "-i", "x=x.wav", status=1)
    assert cause in message and "x.wav" in message


@pytest.mark.parametrize(
    ("name", "kind", "error"),
    [
        ("x.wav", 0x010003, 2**-22),
        ("x.wav", 0x010006, 0),
        ("x.aiff", 0x020002, 2**-14),
        ("x.au", 0x030002, 2**-14),
        ("x.sph", 0x070002, 2**-14),
        ("x.w64", 0x0B0002, 2**-14),
        ("x.flac", 0x170002, 2**-14),
        ("x.caf", 0x180002, 2**-14),
        ("x.caf", 0x180070, 2**-14),
        ("x.rf64", 0x220002, 2**-14),
        ("x.ogg", 0x200060, 0.1),
        ("x.opus", 0x200064, 0.25),
        ("x.mp3", 0x230082, 0.1),
    ],
)
def test_formats_whole_and_truncated(name, kind, error, echo, tmp_path):
    save_with_libsndfile(tmp_path / name, TONE, kind)
    values, _ = echo(X, "--inputs", name)
    assert values["x"].shape == (1, TONE.size)
    assert np.abs(values["x"] - TONE)[0, 500:-500].max() <= error
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole + b"trailing bytes" * 4)
    assert_array_equal(echo(X, "--inputs", name)[0]["x"], values["x"])
    for length in len(whole) * 3 // 4, len(whole) - 20:
        (tmp_path / name).write_bytes(whole[:length])
        assert "truncated" in echo(X, "--inputs", name, status=1)


@pytest.mark.parametrize(
    ("whole", "data"), [(0xFFFFFFFF, 0xFFFFFFFF), (0x7FFFF024, 0x7FFFF000), (36, 0), (0, 0)]
)
def test_streamed_wav(whole, data, echo, tmp_path):
    save_wav(tmp_path / "x.wav")
    content = bytearray((tmp_path / "x.wav").read_bytes())
    struct.pack_into("<I", content, 4, whole)
    struct.pack_into("<I", content, 40, data)
    (tmp_path / "x.wav").write_bytes(content)
    assert_array_equal(echo(X, "--inputs", "x.wav")[0]["x"], MONO.T / 32768)


def test_mp3_that_does_not_state_its_length(echo, tmp_path):
    """A loud start makes its first frames a bad guide to how many there are."""
    noise = np.random.default_rng(0).normal(0, 0.2, 4000).astype(np.float32)
    save_with_libsndfile(tmp_path / "x.mp3", np.concatenate([noise, TONE * 0]), 0x230082)
    content = (tmp_path / "x.mp3").read_bytes()
    (tmp_path / "x.mp3").write_bytes(content[content.index(content[:2], 40) :])
    assert 44000 <= echo(X, "--inputs", "x.mp3")[0]["x"].size < 47000


@pytest.mark.parametrize("kind", [0x010012, 0x010020, 0x020012, 0x030030, 0x0B0012])
def test_compressed_block_cut_short(kind, echo, tmp_path):
    save_with_libsndfile(tmp_path / "x.wav", TONE, kind)
    whole = (tmp_path / "x.wav").read_bytes()
    (tmp_path / "x.wav").write_bytes(whole + bytes(3000))
    assert 0 <= echo(X, "--inputs", "x.wav")[0]["x"].size - TONE.size < 1024
    (tmp_path / "x.wav").write_bytes(whole[:-10])
    assert "truncated" in echo(X, "--inputs", "x.wav", status=1)


@pytest.mark.parametrize(("name", "kind"), [("x.ogg", 0x200060), ("x.mp3", 0x230082)])
def test_joined_files(name, kind, echo, tmp_path):
    save_with_libsndfile(tmp_path / name, TONE, kind)
    first = (tmp_path / name).read_bytes()
    save_with_libsndfile(tmp_path / name, TONE[:9000], kind)
    second = (tmp_path / name).read_bytes()
    for between in b"", b"TAG".ljust(128):
        (tmp_path / name).write_bytes(first + between + second)
        assert "several streams" in echo(X, "--inputs", name, status=1)


def test_flac_with_a_tag_at_its_end(echo, tmp_path):
    save_with_libsndfile(tmp_path / "x.flac", TONE, 0x170002)
    with (tmp_path / "x.flac").open("ab") as file:
        file.write(b"TAG".ljust(128))
    assert echo(X, "--inputs", "x.flac")[0]["x"].size == TONE.size


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>" * 50, "not sound")])
def test_not_sound(content, cause, echo, tmp_path):
    (tmp_path / "x.wav").write_bytes(content)
    assert cause in echo(X, "--inputs", "x.wav", status=1)


def test_loud_floats_are_not_clipped(echo, tmp_path):
    save_with_libsndfile(tmp_path / "x.wav", TONE * 4, 0x010006)
    values, notices = echo(X, "--inputs", "x.wav")
    assert_array_equal(values["x"][0], TONE * 4)
    assert "beyond -1 to 1" in notices
    whole = [info("x", TensorProto.INT16, ["n"])]
    assert "full scale" in echo(whole, "--inputs", "x.wav", status=1)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("echo.onnx.json", {"audio": {"sample_rate": 22050}}),
        ("preprocessor_config.json", {"sampling_rate": 22050}),
        ("config.json", {"data": {"sampling_rate": 22050.0}}),
    ],
)
def test_rate_from_beside_the_model(name, config, echo, tmp_path):
    save_wav(tmp_path / "x.wav")
    (tmp_path / name).write_text(json.dumps(config))
    message = echo(X, "--inputs", "x.wav", status=1)
    assert "16000 Hz" in message and "22050 Hz" in message and name in message
    assert echo(X, "--inputs", "x.wav", metadata={"sample_rate": "16000"})[1] == ""


def test_given_rate_comes_first(echo, tmp_path):
    save_wav(tmp_path / "x.wav")
    other = {"SampleRate": "8000"}
    assert "metadata" in echo(X, "--inputs", "x.wav", metadata=other, status=1)
    assert echo(X, "--inputs", "x.wav", "--sample-rate", 16000, metadata=other)[1] == ""
    assert "44100" in echo(X, "--inputs", "x.wav", "--sample-rate", 44100, status=1)


def test_inputs_that_describe_the_sound(echo, tmp_path):
    save_wav(tmp_path / "x.wav")
    inputs = [
        info("state", FLOAT, [2, "b", 128]),
        info("x", FLOAT, ["b", "n"]),
        info("sr", TensorProto.INT64, []),
        info("x_lens", TensorProto.INT32, ["b"]),
    ]
    values, _ = echo(inputs, "--inputs", "x.wav")
    assert (values["x"].shape, values["sr"], values["x_lens"].tolist()) == ((1, 50), 16000, [50])
    assert "“sr”" in echo(inputs, "--inputs", "x.wav", "--set", "sr=8000", status=1)
    assert echo(inputs, metadata={"sr": "8000"})[0]["sr"] == 8000


def test_two_inputs_that_could_take_it(echo, tmp_path):
    save_wav(tmp_path / "x.wav")
    assert "“x”, “y”" in echo([*X, info("y", FLOAT, [1, "n"])], "--inputs", "x.wav", status=1)


@pytest.fixture
def write(tmp_path):
    def run(array, *options, status=0):
        """Saves the array as y.wav, and gives the messages."""
        inputs = [info("x", onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)]
        onnx.save(make([], inputs, inputs), tmp_path / "m.onnx")
        np.save(tmp_path / "x.npy", array)
        arguments = "run", "m.onnx", "-i", "x=x.npy", "-o", "y.wav", *options
        return cli(*arguments, status=status, cwd=tmp_path).stderr

    return run


@pytest.mark.parametrize(
    ("arrange", "channels"),
    [(lambda a: a.T[None, None], 1), (lambda a: a.T[None], 2), (lambda a: a[None], 2)],
)
def test_writing_floats(arrange, channels, write, tmp_path):
    samples = TONE.reshape(-1, channels) * 3
    assert "beyond -1 to 1" in write(arrange(samples), "--sample-rate", 22050)
    content = (tmp_path / "y.wav").read_bytes()
    assert struct.unpack_from("<HHI", content, 20) == (3, channels, 22050)
    assert content[content.index(b"data") + 8 :] == samples.tobytes()


def test_writing_int16(write, tmp_path):
    (tmp_path / "m.onnx.json").write_text('{"audio": {"sample_rate": 8000}}')
    assert "channels" in write(STEREO.T)
    with wave.open(str(tmp_path / "y.wav")) as file:
        assert (file.getframerate(), file.readframes(99)) == (8000, STEREO.tobytes())


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([0, np.nan], np.float32), "element 1 is NaN"),
        (np.zeros((1, 80, 100), np.float32), "not one sound"),
        (np.zeros((2, 1, 100), np.float32), "not one sound"),
        (np.zeros(100, np.int64), "not one sound"),
    ],
)
def test_refused_writing_keeps_the_file(array, cause, write, tmp_path):
    (tmp_path / "y.wav").write_text("old")
    assert cause in write(array, "--sample-rate", 8000, status=1)
    assert (tmp_path / "y.wav").read_text() == "old"


def test_writing_needs_a_rate(write, tmp_path):
    assert "--sample-rate" in write(TONE, status=2)
    assert not (tmp_path / "y.wav").exists()
