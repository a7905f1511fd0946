"""Builds a network as an exporter would: with every size written out, and weights by name."""

import zlib

import numpy as np
import onnx
from onnx import helper, numpy_helper


class Net:
    """`net.Relu(x)` adds a node. A list among its inputs becomes a constant, shared by content."""

    def __init__(self, opset=18, constant_nodes=False):
        self.opset, self.constant_nodes = opset, constant_nodes
        self.nodes, self.inputs, self.weights, self.known = [], [], [], {}
        self.scope = ""

    def input(self, name, shape, dtype=onnx.TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def weight(self, name, *shape):
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        array = (rng.standard_normal(shape) / 3).astype(np.float32)
        self.weights.append(numpy_helper.from_array(array, name))
        return name

    def constant(self, content):
        array = np.asarray(content)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self.known:
            name = self.known[key] = f"c{len(self.known)}"
            tensor = numpy_helper.from_array(array, name)
            if self.constant_nodes:
                self.nodes.append(helper.make_node("Constant", [], [name], value=tensor))
            else:
                self.weights.append(tensor)
        return self.known[key]

    def __getattr__(self, op_type):
        def add(*inputs, outputs=1, name=None, **attributes):
            reads = [item if isinstance(item, str) else self.constant(item) for item in inputs]
            own = f"{self.scope}/{op_type}_{len(self.nodes)}"
            made = [f"{own}_{i}" for i in range(outputs)] if isinstance(outputs, int) else outputs
            self.nodes.append(helper.make_node(op_type, reads, made, name or own, **attributes))
            return made[0] if len(made) == 1 else made

        return add

    def conv(self, x, name, channels=(4, 4), kernel=1, stride=1, **attributes):
        weight = self.weight(name, channels[1], channels[0], kernel, kernel)
        return self.Conv(x, weight, strides=[stride] * 2, **attributes)

    def model(self, *outputs, shape=None, functions=()):
        """The outputs get `shape`, or else what inference finds."""
        declared = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name in outputs
        ]
        graph = helper.make_graph(self.nodes, "net", self.inputs, declared, self.weights)
        domains = sorted({node.domain for node in self.nodes} - {""})
        opsets = [helper.make_opsetid("", self.opset)]
        opsets += [helper.make_opsetid(domain, 1) for domain in domains]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9, functions=functions)
        return onnx.shape_inference.infer_shapes(model, data_prop=True)
