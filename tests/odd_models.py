"""Small models with traits that trip tools up. Unless said otherwise each computes y = -2x."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FLOAT = TensorProto.FLOAT
AWKWARD = 'a <b>&"c\\ ,\n../é'


def info(name, dtype=FLOAT, shape=(3,)):
    return helper.make_tensor_value_info(name, dtype, shape)


def weight(name, values, dtype=np.float32):
    return numpy_helper.from_array(np.array(values, dtype), name)


def node(op, inputs, outputs, **settings):
    return helper.make_node(op, inputs.split(), outputs.split(), **settings)


def make(nodes, inputs=None, outputs=None, weights=(), opsets=(("", 18),), **fields):
    inputs = [info("x")] if inputs is None else inputs
    graph = helper.make_graph(nodes, "g", inputs, outputs or [info("y")], weights)
    imports = [helper.make_opsetid(*opset) for opset in opsets]
    return helper.make_model(graph, opset_imports=imports, ir_version=10, **fields)


def plain():
    return make(
        [node("Mul", "x w", "a", name="mul"), node("Neg", "a", "y", name="neg")],
        weights=[weight("w", [2, 2, 2])],
    )


OPENING = {}
"""By name, a function that gives the bytes of a file that opens and saves back unchanged."""
NOT_DOUBLING = {"cycle", "undefined_input", "plugin", "every_field", "forest"}


def odd(change):
    def build():
        model = plain()
        result = change(model) or model
        return result if isinstance(result, bytes) else result.SerializeToString()

    OPENING[change.__name__] = build
    return build


@odd
def duplicate_node_names(model):
    model.graph.node[1].name = "mul"


@odd
def unsorted(model):
    model.graph.node.reverse()


@odd
def domain_spelled_out(model):
    model.opset_import[0].domain = model.graph.node[0].domain = "ai.onnx"


@odd
def negative_dimension(model):
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = -1


@odd
def initializer_is_input(model):
    model.graph.input.append(info("w"))


@odd
def explicit_defaults(model):
    model.doc_string = model.graph.node[0].domain = model.graph.node[0].doc_string = ""
    model.model_version = 0
    model.graph.initializer[0].data_location = TensorProto.DEFAULT


@odd
def sparse(model):
    del model.graph.initializer[:]
    values, places = weight("w", [2, 2, 2]), weight("", [0, 1, 2], np.int64)
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, places, [3]))


@odd
def empty_slot(model):
    model.graph.initializer.append(weight("top", 100))
    model.graph.node[1].input[0] = "b"
    model.graph.node.insert(1, helper.make_node("Clip", ["a", "", "top"], ["b"]))


@odd
def awkward_names(model):
    model.graph.node[0].output[0] = model.graph.node[1].input[0] = AWKWARD
    model.graph.node[0].name = AWKWARD + "\0after"


@odd
def name_is_not_utf8(model):
    return model.SerializeToString().replace(b"mul", b"m\xff\xc0")


@odd
def unknown_fields(model):
    for message in (model, model.graph, model.graph.node[0], model.graph.initializer[0]):
        message.MergeFromString(b"\xfa\x7f\x06future\xf0\x7f\x07")


@odd
def branch_reads_outer(model):
    def branch(op):
        return helper.make_graph([node(op, "a", op)], op, [], [info(op)])

    model.graph.initializer.append(weight("c", True, np.bool_))
    choice = node("If", "c", "y", then_branch=branch("Neg"), else_branch=branch("Abs"))
    model.graph.node[1].CopyFrom(choice)


@odd
def body_shadows_outer(model):
    go, count = info("go", TensorProto.BOOL, ()), info("i", TensorProto.INT64, ())
    body = helper.make_graph([node("Neg", "a", "b")], "b", [count, go, info("a")], [go, info("b")])
    model.graph.initializer.append(weight("n", 3, np.int64))
    model.graph.node[1].CopyFrom(helper.make_node("Loop", ["n", "", "a"], ["y"], body=body))


@odd
def overloaded_function(model):
    for op in ("Abs", "Neg"):
        model.functions.append(
            helper.make_function(
                "local", "F", ["p"], ["q"], [node(op, "p", "q")], model.opset_import, overload=op
            )
        )
    model.opset_import.append(helper.make_opsetid("local", 1))
    model.graph.node[1].CopyFrom(node("F", "a", "y", domain="local", overload="Neg"))


@odd
def plugin(model):
    model.graph.node[1].CopyFrom(node("Mystery", "a", "y", blob=b"\0\xff\x01", domain="vendor"))
    model.opset_import.append(helper.make_opsetid("vendor", 3))


@odd
def cycle(model):
    model.graph.node[0].input[0] = "y"


@odd
def undefined_input(model):
    model.graph.node[0].input[0] = "nowhere"


@odd
def forest(model):
    trees = node(
        "TreeEnsembleClassifier",
        "x",
        "y scores",
        domain="ai.onnx.ml",
        classlabels_strings=["cat", "dog", "eel"],
        nodes_treeids=[0] * 5,
        nodes_nodeids=[0, 1, 2, 3, 4],
        nodes_featureids=[2, 0, 1, 0, 0],
        nodes_modes=["BRANCH_LEQ", "LEAF", "BRANCH_GT", "LEAF", "LEAF"],
        nodes_values=[0.5, 0.0, -1.25, 0.0, 0.0],
        nodes_truenodeids=[1, 0, 4, 0, 0],
        nodes_falsenodeids=[2, 0, 3, 0, 0],
        nodes_missing_value_tracks_true=[1, 0, 0, 0, 0],
        class_treeids=[0] * 4,
        class_nodeids=[1, 3, 4, 4],
        class_ids=[0, 1, 1, 2],
        class_weights=[1.0, 1.0, 0.25, 0.75],
    )
    return make([trees], opsets=[("ai.onnx.ml", 3)])


def fill(message, depth):
    """Sets every field that the installed onnx package knows."""
    for field in message.DESCRIPTOR.fields:
        if field.name == "data_location" or (field.message_type and depth == 0):
            continue
        target = getattr(message, field.name)
        repeated = hasattr(target, "append")
        if field.message_type:
            child = target.add() if repeated else target
            child.SetInParent()
            fill(child, depth - 1)
            continue
        value = {
            field.TYPE_STRING: f"{field.name}{depth}",
            field.TYPE_BYTES: b"\0\xfe",
            field.TYPE_FLOAT: 0.1,
            field.TYPE_DOUBLE: 0.1,
        }.get(field.type, 1)
        if repeated:
            target.append(value)
        else:
            setattr(message, field.name, value)


@odd
def every_field(_):
    model = onnx.ModelProto()
    fill(model, 6)
    return model
