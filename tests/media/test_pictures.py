"""Pictures of any depth, whole and damaged, judged by Pillow, NumPy and onnx.reference."""

import io
import struct
import zlib

import numpy as np
import onnx
import pytest
from burin_testing import cli
from numpy.testing import assert_allclose, assert_array_equal
from odd_models import FLOAT, info, make, node
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator
from PIL import Image, ImageOps

UINT8, UINT16 = TensorProto.UINT8, TensorProto.UINT16
DEEP = np.random.default_rng(0).integers(1, 65536, (20, 24, 4)).astype(np.uint16)
PHOTO = Image.fromarray((DEEP >> 8).astype(np.uint8))


@pytest.fixture
def read(echo, tmp_path):
    def run(content, kind=UINT8, shape=("h", "w", 3), options="", status=0):
        (tmp_path / "p.webp").write_bytes(content)  # the content decides the format
        arguments = "-i", "x=p.webp", "--image", "layout=nhwc," + options
        result = echo([info("x", kind, shape)], *arguments, status=status)
        return result if status else (result[0]["x"], result[1])

    return run


def saved(kind, mode="RGB", **options):
    out = io.BytesIO()
    PHOTO.convert(mode).save(out, kind, **options)
    return out.getvalue()


def deep_png(pixels):
    """Pillow writes 16 bits only for grey."""
    height, width, channels = pixels.shape
    header = struct.pack(">IIBB3x", width, height, 16, [0, 4, 2, 6][channels - 1])
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    )


def deep_tiff(pixels, is_planar=False, is_tiled=False, tags=None, blocks=None):
    """A big-endian file, in strips of 16 rows or in tiles of 16 by 16."""
    height, width, channels = pixels.shape
    padded = np.pad(pixels, [(0, -height % 16), (0, -width % 16), (0, 0)]) if is_tiled else pixels
    step = 16 if is_tiled else width
    blocks = blocks or [
        plane[y : y + 16, x : x + step].astype(pixels.dtype.newbyteorder(">")).tobytes()
        for plane in (padded.transpose(2, 0, 1) if is_planar else [padded])
        for y in range(0, height, 16)
        for x in range(0, width, step)
    ]
    sizes = [len(block) for block in blocks]
    starts = np.cumsum([1024, *sizes[:-1]]).tolist()
    fields = {256: [width], 257: [height], 258: [pixels.itemsize * 8], 262: [1 + (channels > 2)]}
    fields |= {277: [channels], 284: [1 + is_planar], 339: [1 + "uif".index(pixels.dtype.kind)]}
    if is_tiled:
        fields |= {322: [16], 323: [16], 324: starts, 325: sizes}
    else:
        fields |= {273: starts, 278: [16], 279: sizes}
    if channels == 2:
        fields[338] = [2]
    fields |= tags or {}
    table, lists = struct.pack(">2sHIH", b"MM", 42, 8, len(fields)), b""
    for tag, values in sorted(fields.items()):
        value = values[0] if len(values) == 1 else 512 + len(lists)
        table += struct.pack(">HHII", tag, 4, len(values), value)
        lists += struct.pack(f">{len(values)}I", *values)
    return table.ljust(512, b"\0") + lists.ljust(512, b"\0") + b"".join(blocks)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "write", [deep_png, deep_tiff, lambda p: deep_tiff(p, is_planar=True, is_tiled=True)]
)
def test_sixteen_bits_are_kept(write, channels, read):
    stored = DEEP[..., :channels]
    expected = np.full_like(DEEP, 65535)
    expected[..., :3] = stored[..., : 3 if channels > 2 else 1]
    if channels % 2 == 0:
        expected[..., 3] = stored[..., -1]
    assert_array_equal(read(write(stored), UINT16, ["h", "w", 4])[0], expected, strict=True)


def test_scaling_of_sixteen_bits(read):
    colours = DEEP[..., :3]
    png = deep_png(colours)
    assert_allclose(read(png, FLOAT)[0], colours / 65535, rtol=1e-6)
    expected = (colours / 65535 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert_allclose(read(png, FLOAT, options="imagenet")[0], expected, atol=1e-6)
    values, notices = read(png, FLOAT, options="scale=1")
    assert_array_equal(values, colours)
    assert "white is 65535" in notices
    values, notices = read(png, UINT8)
    assert_array_equal(values, np.round(colours / 257))
    assert "16 bits" in notices
    assert "cannot hold" in read(png, TensorProto.INT16, status=1)


def test_sixteen_bits_through_resizing(read):
    grey, png = DEEP[..., 0], deep_png(DEEP[..., :1])
    floats = Image.fromarray(grey.astype(np.float32))
    for size, way in ((6, 10), Image.Resampling.BOX), ((50, 33), Image.Resampling.BILINEAR):
        assert_allclose(read(png, UINT16, size[::-1])[0], floats.resize(size, way), atol=0.51)
    assert_array_equal(read(png, UINT16, [20, 20], "fit=crop")[0], grey[:, 2:22])
    hidden = np.array([[[1000, 65535], [50000, 0]]], np.uint16)
    assert read(deep_png(hidden), UINT16, [1, 1, 4])[0].tolist() == [[[1000] * 3 + [32768]]]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2", "i4", "u4"])
def test_measurements_are_not_scaled(dtype, read):
    values = (DEEP[..., :1] / 7 - 100 * (dtype != "u4")).astype(dtype)
    assert_array_equal(read(deep_tiff(values), TensorProto.DOUBLE, ["h", "w", 1])[0], values)


def test_odd_tiffs(read):
    def grey(content):
        return read(content, UINT16, ["h", "w"])[0].tolist()

    two = np.array([[[0x123], [0xABC]]], np.uint16)
    assert grey(deep_tiff(two, tags={258: [12]}, blocks=[b"\x12\x3a\xbc"])) == [[0x123, 0xABC]]
    assert grey(deep_tiff(two, tags={262: [0]})) == [[0xFEDC, 0xF543]]
    assert grey(deep_tiff(two, tags={274: [8]})) == [[0xABC], [0x123]]
    assert grey(deep_tiff(np.array([[[100, 13107]]], np.uint16), tags={338: [1]})) == [[500]]
    assert "cannot hold" in read(deep_tiff(DEEP / 65535), status=1)
    assert "4 channels of 16 bits" in read(deep_tiff(DEEP, tags={262: [9]}), status=1)


BYTES = np.array(PHOTO)


def rgba_by_pillow(content):
    return np.array(Image.open(io.BytesIO(content)).convert("RGBA"))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGBA", "CMYK"])
def test_tiffs_of_eight_bits(mode, read):
    content = saved("TIFF", mode)
    assert_array_equal(read(content, shape=["h", "w", 4])[0], rgba_by_pillow(content))


def test_odd_tiffs_of_eight_bits(read):
    def rgba(pixels, **options):
        return read(deep_tiff(pixels, **options), shape=["h", "w", 4])[0]

    assert_array_equal(rgba(BYTES[..., :3], tags={262: [1]})[..., :3], BYTES[..., :3])
    assert_array_equal(rgba(BYTES, is_planar=True, is_tiled=True, tags={338: [2]}), BYTES)
    assert_array_equal(read(saved("TIFF", big_tiff=True))[0], BYTES[..., :3])
    one = np.array([[[20, 10, 0, 51]]], np.uint8)
    assert rgba(one, tags={338: [1]}).tolist() == [[[100, 50, 0, 51]]]
    assert rgba(one, tags={258: [4]}, blocks=[b"\x12\x3f"]).tolist() == [[[17, 34, 51, 255]]]
    assert rgba(one[..., :1], tags={262: [0]}).tolist() == [[[235, 235, 235, 255]]]
    five = np.array([[[255, 0, 55, 0, 9]]], np.uint8)
    assert rgba(five, tags={262: [5], 338: [2]}).tolist() == [[[0, 255, 200, 9]]]
    assert rgba(one[..., :2], tags={338: [0]}).tolist() == [[[20, 20, 20, 255]]]
    assert "first 4 of" in read(deep_tiff(five))[1]
    assert "5 channels" in read(deep_tiff(five, tags={262: [1]}), status=1)


def test_tiff_that_lost_its_palette(read):
    assert "palette" in read(deep_tiff(BYTES[..., :1], tags={262: [3]}), status=1)
    content = bytearray(saved("TIFF", "P"))
    entry = content.index(struct.pack("<HHI", 320, 3, 768))
    struct.pack_into("<I", content, entry + 8, len(content) - 100)
    assert "palette" in read(content, status=1)


@pytest.mark.parametrize("turn", range(1, 9))
def test_tiff_orientation(turn, read):
    upright = PHOTO.copy()
    upright.getexif()[0x112] = turn
    expected = np.array(ImageOps.exif_transpose(upright))
    assert_array_equal(read(deep_tiff(BYTES[..., :3], tags={274: [turn]}))[0], expected[..., :3])
    luma = np.where([True, False, False], BYTES[..., :3], np.uint8(128))
    content = deep_tiff(luma, tags={262: [6], 274: [turn], 530: [1, 1]})
    assert_array_equal(read(content)[0], expected[..., [0, 0, 0]])


@pytest.mark.parametrize(
    ("shape", "expected", "is_guessed"),
    [
        (["batch", "height", "width", "channels"], (1, 20, 24, 3), False),
        (["N", "H", "W", "C"], (1, 20, 24, 3), False),
        (["H", "W", None], (20, 24, 3), False),
        ([None, "img_h", None, None], (1, 20, 24, 3), False),
        ([1, 20, 24, None], (1, 20, 24, 3), False),
        (["N", "C", "H", "W"], (1, 3, 20, 24), False),
        ([None, None, "height", "width"], (1, 3, 20, 24), False),
        (["batch", "height", "width"], (1, 20, 24), False),
        (["s0", "s1", "s2", "s3"], (1, 3, 20, 24), True),
        (None, (1, 3, 20, 24), True),
    ],
)
def test_layout_by_the_names_of_sizes(shape, expected, is_guessed, echo, tmp_path):
    (tmp_path / "p.png").write_bytes(saved("PNG"))
    values, notices = echo([info("x", UINT8, shape)], "-i", "x=p.png")
    assert (values["x"].shape, "NCHW" in notices) == (expected, is_guessed)


@pytest.mark.parametrize("name", ["p.jfif", "p.JPE"])
def test_other_names_of_jpeg(name, echo, tmp_path):
    (tmp_path / name).write_bytes(FILES["jpeg"])
    values, _ = echo([info("x", UINT8, ["h", "w", 3])], "--inputs", name)
    assert_array_equal(values["x"], by_pillow(FILES["jpeg"]))


def run_length_bmp():
    runs = b"\0\3\1\0\1\0\0\0" * 20 + b"\0\1"
    header = struct.pack("<2sI4xIIiiHHI12xI4x", b"BM", 62 + len(runs), 62, 40, 3, 20, 1, 8, 1, 2)
    return header + b"\1\2\3\0\4\5\6\0" + runs


FILES = {
    "jpeg": saved("JPEG", subsampling=0, quality=95),
    "progressive": saved("JPEG", subsampling=0, quality=95, progressive=True),
    "png": saved("PNG"),
    "palette": saved("PNG", "P"),
    "one-bit": saved("PNG", "1"),
    "grey-alpha": saved("PNG", "LA"),
    "gif": saved("GIF"),
    "bmp": saved("BMP"),
    "run-lengths": run_length_bmp(),
    "ppm": saved("PPM"),
    "tiff": saved("TIFF"),
    "lzw": saved("TIFF", compression="tiff_lzw"),
    "turned-tiff": deep_tiff(BYTES, tags={274: [6], 338: [2]}),
    "ycbcr": saved("TIFF", "YCbCr", compression="jpeg"),
    "webp": saved("WEBP"),
    "lossless": saved("WEBP", "RGBA", lossless=True),
    "animated": saved("WEBP", save_all=True, append_images=[PHOTO.rotate(180)]),
    "deep-png": deep_png(DEEP),
    "deep-tiff": deep_tiff(DEEP[..., :3]),
}


def by_pillow(content):
    return np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB"))


@pytest.mark.parametrize("name", FILES)
def test_whole_and_truncated(name, read):
    content = FILES[name]
    if not name.startswith("deep"):
        assert_array_equal(read(content + b"trailing bytes")[0], by_pillow(content))
    for length in len(content) // 2, len(content) - 30:
        assert "truncated" in read(content[:length], status=1)


def test_progressive_jpeg_cut_between_scans(read):
    content = FILES["progressive"]
    assert "truncated" in read(content[: content.rindex(b"\xff\xc4")], status=1)


@pytest.mark.parametrize("name", ["jpeg", "progressive", "png", "gif", "lzw", "lossless"])
def test_corrupt(name, read):
    content = bytearray(FILES[name])
    start = len(content) * 2 // 3 if name != "lossless" else 26
    content[start : start + 40] = b"\xff\xd9" * 20
    assert "damaged" in read(content, status=1)


def test_harmless_flaws_of_jpeg(read):
    content = FILES["jpeg"]
    for flawed in content[:-2], content[:20] + b"\0\0" + content[20:]:
        values, notices = read(flawed)
        assert_array_equal(values, by_pillow(content))
        assert notices == ""
    assert "stray bytes" in read(content[:-2] + b"\1" * 30 + content[-2:])[1]
    cmyk = saved("JPEG", "CMYK")
    assert_allclose(read(cmyk)[0], by_pillow(cmyk), atol=1)


@pytest.mark.parametrize("turn", range(2, 9))
def test_orientation(turn, read):
    exif = Image.Exif()
    exif[0x112] = turn
    content = saved("WEBP" if turn % 2 else "JPEG", exif=exif, subsampling=0)
    assert_array_equal(read(content)[0], by_pillow(content))


@pytest.mark.parametrize("name", ["webp", "lossless", "deep-png", "turned-tiff"])
def test_image_decoder(name, tmp_path):
    nodes = [node("ImageDecoder", "x", "y", pixel_format="BGR")]
    model = make(nodes, [info("x", UINT8, ["n"])], [info("y", UINT8, None)], opsets=[("", 20)])
    onnx.save(model, tmp_path / "m.onnx")
    content = np.frombuffer(FILES[name], np.uint8)
    np.savez(tmp_path / "whole.npz", x=content)
    np.savez(tmp_path / "cut.npz", x=content[:-30])
    cli("run", "m.onnx", "--inputs", "whole.npz", "-o", "y.npy", cwd=tmp_path)
    [expected] = ReferenceEvaluator(model).run(None, {"x": content})
    assert_array_equal(np.load(tmp_path / "y.npy"), expected, strict=True)
    assert "truncated" in cli("run", "m.onnx", "--inputs", "cut.npz", cwd=tmp_path, status=1).stderr
