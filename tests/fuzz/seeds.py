"""Writes starting inputs for the fuzzers: seeds.py model|inputs|media|text FOLDER."""

import io
import sys
import wave
from pathlib import Path

import backend_suite
import numpy as np
import odd_models
import onnx
import safetensors.numpy
from burin_testing import SOURCE
from onnx import numpy_helper
from PIL import Image


def model_seeds():
    for model in odd_models.OPENING.values():
        yield model()
    for case in backend_suite.cases()[::5]:
        if case.path.stat().st_size < 4096:
            yield case.path.read_bytes()


def saved(write, *args, **named):
    out = io.BytesIO()
    write(out, *args, **named)
    return out.getvalue()


def media_seeds():
    pixels = np.arange(48, dtype=np.uint16).reshape(6, 8)
    for kind in "PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM":
        yield saved(Image.fromarray(pixels.astype(np.uint8)).save, kind)
    for kind in "PNG", "TIFF":
        yield saved(Image.fromarray(pixels * 1000).save, kind)
    out = io.BytesIO()
    with wave.open(out, "wb") as sound:
        sound.setparams((3, 2, 8000, 0, "NONE", ""))
        sound.writeframes(pixels.tobytes())
    yield out.getvalue()


def input_seeds():
    arrays = [np.ones((2, 3), ">f4", order="F"), np.arange(3), np.array(["é", ""]), np.array(True)]
    contents = [
        [saved(np.save, array) for array in arrays],
        [saved(write, x=arrays[0], y=arrays[2]) for write in (np.savez, np.savez_compressed)],
        [numpy_helper.from_array(arrays[1]).SerializeToString()],
        [b'Title\r\n\r\nx;y;z\r\n1,5;"2";3\r\n', "x\ty\n1\t2\n".encode("utf-16"), b"1,2,3\n"],
        [b'{"x": [[1, 2, NaN]], "y": {"1": 2}}', b'[{"x": "a", "y": true}]'],
        [b"[[1, 2, 3]]", b'["a\\x00"]', b"{1: 2}"],
        [safetensors.numpy.save({"x": arrays[1], "é": arrays[3]}, {"format": "np"})],
    ]
    for kind, files in enumerate(contents):
        for content in files:
            for variant in range(0, 256, 24):
                yield bytes([kind | variant]) + content


def text_seeds():
    yield b"LeakyRelu(v * c, alpha=a) + v~Elu(v, alpha=a / c) * a~c > 0 or shape(v)[-1] % 2 != 1"
    yield b"p, q = Split(*i, **k)~q, p = Split(*i, **k)~"
    yield b"If(c, then_branch=t, else_branch=e)~If(Not(c), then_branch=e, else_branch=t)~given(t)"
    yield b'd = v * 2; either(Relu(d), Clip(d, 0, either(h, none)))~Min(d, h) + "x"~ends_with(d, v)'
    for path in (SOURCE / "data" / "samples").glob("*.onnxtxt"):
        yield path.read_bytes()
    for case in backend_suite.cases()[::5]:
        if case.path.stat().st_size < 1024:
            yield onnx.printer.to_text(case.model()).encode()


SEEDS = {"model": model_seeds, "inputs": input_seeds, "media": media_seeds, "text": text_seeds}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[sys.argv[1]]()):
        (folder / f"seed-{index}").write_bytes(seed)
