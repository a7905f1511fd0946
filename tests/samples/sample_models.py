"""Small models and folders of samples for the tests beside this file."""

import numpy as np
import onnx
import onnx.parser


def save(path, text, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 19]>\n{text}')
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in weights.items()
    )
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)
    return path


def save_linear(path, weight):
    rows, columns = weight.shape
    text = f"g (float[n,{rows}] x) => (float[n,{columns}] y) {{ h = MatMul(x, w) y = Tanh(h) }}"
    return save(path, text, w=weight.astype(np.float32))


def save_samples(folder, samples):
    """Each is a dict of arrays, and becomes 0.npz, 1.npz and so on."""
    folder.mkdir(exist_ok=True)
    for number, sample in enumerate(samples):
        np.savez(folder / f"{number}.npz", **sample)
    return folder
