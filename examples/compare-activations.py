"""Lists a model's nodes, adds an output, and runs it with Relu and with a leaky stand-in.

python3 compare-activations.py [OUT.onnx]
"""

import sys
from array import array

import gi

gi.require_version("Burin", "1")
from gi.repository import Burin, GLib  # noqa: E402

SOURCE = """
<opset_import: ["" : 18]>
layer (float[N, 2] x) => (y) {
    y = Relu(x @ [[1, -1], [2, -2]])
}
"""


def leaky(invocation: Burin.Invocation) -> None:
    x = invocation.dup_input(0)
    values = array("f", (max(v, v / 10) for v in array("f", x.dup_data().get_data())))
    data = GLib.Bytes.new(values.tobytes())
    invocation.set_output(0, Burin.Array.new("float32", x.get_dims(), data))


def run(onnx: Burin.Onnx) -> str:
    evaluation = Burin.Evaluation.new(onnx)
    evaluation.set_value("x", Burin.Array.new_for_text("float32", "[[1, 2]]"))
    evaluation.run()
    return str(evaluation.read_value("total").dup_text())


def main() -> None:
    onnx = Burin.Onnx.new_for_text(SOURCE)
    onnx.apply("total = ReduceSum(y, [1], keepdims=0)\nadd-output total")
    for op in onnx.dup_ops():
        print(op.get_op_type(), [onnx.dup_value_type(name) for name in op.dup_outputs()])

    print("standard:", run(onnx))
    Burin.register_kernel("", "Relu", leaky)
    print("leaky:", run(onnx))
    for path in sys.argv[1:]:
        onnx.save(path)


if __name__ == "__main__":
    main()
