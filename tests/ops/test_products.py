"""Products and convolutions that are large enough for every path, through each family of kernels.

Small whole numbers make the expected sums exact, so one misplaced element cannot pass as rounding.
"""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from ops_testing import Server, assert_same, single_node

SIZES = [1, 2, 5, 8, 15, 16, 17, 31, 33, 48, 49, 53, 64, 100, 197, 257, 600]


@pytest.fixture(scope="module", params=["widest", "avx2", "openblas"])
def kernels(request):
    running = Server({"BURIN_GEMM": request.param})
    yield running
    running.close()


def whole_numbers(rng, shape, dtype=np.float32):
    return rng.integers(-4, 5, shape).astype(dtype)


def convolve(x, weights, pads, strides):
    padded = np.pad(x.astype(float), [(0, 0), (0, 0), pads[::2], pads[1::2]])
    windows = sliding_window_view(padded, weights.shape[2:], (2, 3))
    windows = windows[:, :, :: strides[0], :: strides[1]]
    with np.errstate(invalid="ignore"):
        return np.tensordot(windows, weights, [(1, 4, 5), (1, 2, 3)]).transpose(0, 3, 1, 2)


def test_gemm(kernels):
    rng = np.random.default_rng(0)
    for _ in range(200):
        m, n, k = rng.choice(SIZES, 3)
        a, b = whole_numbers(rng, (m, k)), whole_numbers(rng, (k, n))
        flips = {"transA": int(rng.integers(2)), "transB": int(rng.integers(2))}
        bias = whole_numbers(rng, [(n,), (m, 1), (m, n), ()][rng.integers(4)])
        inputs = [a.T if flips["transA"] else a, b.T if flips["transB"] else b, bias]
        assert_same(kernels.run(*single_node("Gemm", 17, inputs, flips)), [a @ b + bias], 0, 0)


def test_integer_product(kernels):
    rng = np.random.default_rng(1)
    for _ in range(150):
        m, n, k = rng.choice(SIZES, 3)
        types = rng.choice(["int8", "uint8"], 2).tolist() * 2
        shapes = [(m, k), (k, n), (), (n,) if rng.integers(2) else ()]
        inputs = [rng.integers(0, 256, s).astype(t) for s, t in zip(shapes, types, strict=True)]
        a, b, a_zero, b_zero = (np.asarray(x, float) for x in inputs)
        expected = ((a - a_zero) @ (b - b_zero)).astype(np.int32)
        assert_same(kernels.run(*single_node("MatMulInteger", 17, inputs, {})), [expected], 0, 0)


def test_convolution(kernels):
    rng = np.random.default_rng(2)
    for _ in range(120):
        channels, filters = rng.choice([3, 16, 17, 40, 70, 131], 2)
        side, step = [(3, 1), (3, 1), (3, 2), (1, 1), (1, 2), (5, 3), (2, 19)][rng.integers(7)]
        x = whole_numbers(rng, (rng.integers(1, 4), channels, *rng.integers(5, 32, 2)))
        weights = whole_numbers(rng, (filters, channels, side, side))
        bias = whole_numbers(rng, filters)
        window = {"pads": rng.integers(0, side, 4).tolist(), "strides": [step, step]}
        (actual,) = kernels.run(*single_node("Conv", 17, [x, weights, bias], window))
        expected = (convolve(x, weights, **window) + bias[:, None, None]).astype(np.float32)
        assert_same(actual, expected, 0, 1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("channels", [17, 18, 41])
def test_integer_convolution_is_exact(kernels, channels):
    rng = np.random.default_rng(channels)
    x = rng.integers(0, 256, (2, channels, 14, 21), np.uint8)
    weights = rng.integers(0, 256, (24, channels, 3, 3), np.uint8)
    expected = convolve(x, weights, [0] * 4, [1, 1]).astype(np.int32)
    assert_same(kernels.run(*single_node("ConvInteger", 17, [x, weights], {})), [expected], 0, 0)


@pytest.mark.parametrize("odd", [np.inf, np.nan])
def test_what_is_not_finite_reaches_only_its_own_windows(kernels, odd):
    x, weights = np.ones((1, 16, 60, 60), np.float32), np.ones((16, 16, 3, 3), np.float32)
    x[0, 5, 41, 6] = odd
    expected = convolve(x, weights, [0] * 4, [1, 1]).astype(np.float32)
    assert_same(kernels.run(*single_node("Conv", 17, [x, weights], {})), [expected], 0, 0)
