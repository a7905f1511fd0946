"""The cases of the backend suite that Burin fails, and why. docs/operators.md repeats them."""

# The reference implementation in the onnx package fails these too, which a test confirms.
UNSOUND = {
    r"test_logsoftmax_small_log_probability_.*_expanded(_ver18)?": (
        "The graph adds a tiny term to 1 and takes the logarithm, but the expected result keeps"
        " digits that the sum's element type cannot hold."
    ),
}

EXCEPTIONS = {
    r"test_bernoulli.*": "The expected draws come from NumPy's global random stream.",
    r"test_dft_inverse(_opset19)?": (
        "Where the exact result is 0, the suite expects its own rounding error of 1.9e-7."
    ),
    r"test_attention_4d_causal_fp16_expanded": (
        "Two of 192 elements differ in the last bit, as Burin rounds a float16 Softmax only once."
    ),
    r"test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": (
        "The suite counts positions beyond the padding in the mean. ONNX Runtime and Burin do not."
    ),
    r"test_gradient_of_add.*": "Gradient, of the training preview, is not implemented.",
    r"test_image_decoder_decode_jpeg2k_rgb": (
        "JPEG 2000 is left to GdkPixbuf, which reads it only with an added loader."
    ),
}
