"""With all of its inputs constant, each case of the backend suite folds to the right result.

A case is passed over only for one of the reasons below, and each reason must still apply somewhere.
"""

import re
from collections import Counter

import backend_suite
import numpy as np
import pytest
from edit_testing import RANDOM, assert_close, operators, run
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from suite_exceptions import EXCEPTIONS, UNSOUND

CONTAINER_INPUT = "an input is a sequence or an optional, which no initializer can hold"
DRAWS = "it draws random numbers, so that no result is the right one"
LISTED = "the suite's own result is disputed: see suite_exceptions.py"
# Why a node may be left. What remains of such a case is then run, and judged all the same.
LEFT = {
    "folding would undo the quantisation": r"(De)?[qQ]uantizeLinear|Cast",
    "nodes with a body are not evaluated": r"Loop|Scan|SequenceMap|If|FlexAttention",
    "a sequence or an optional is no constant": r"Sequence.*|SplitToSequence|Optional",
}
NO_CONSTANT_NODE = "an output needs a node, and this opset has no Constant of its type"


def with_all_constant(case):
    model = case.model()
    infos = backend_suite.fed_inputs(model)
    values = backend_suite.read_values(case.data_sets[0], "input", infos)
    if not all(info.type.HasField("tensor_type") for info in infos):
        return None
    for info, value in zip(infos, values, strict=True):
        model.graph.initializer.append(numpy_helper.from_array(value, info.name))
    del model.graph.input[:]
    model.ir_version = max(model.ir_version, 4)
    return model


def reason_to_pass_over(case, model):
    if model is None:
        return CONTAINER_INPUT
    trains = "training_dropout" in case.name
    if trains or RANDOM & set(operators(model)):
        return DRAWS
    return None


def reason_for_leaving(node, opset):
    for reason, pattern in LEFT.items():
        if re.fullmatch(pattern, node.op_type):
            return reason
    assert opset < 9, f"{node.op_type} is left for no stated reason"
    return NO_CONSTANT_NODE


def reasons_for_leaving(folded):
    """Those of the nodes that have only constant inputs."""
    opset = {entry.domain: entry.version for entry in folded.opset_import}.get("", 0)
    constants = {tensor.name for tensor in folded.graph.initializer} | {""}
    constants |= {node.output[0] for node in folded.graph.node if node.op_type == "Constant"}
    return {
        reason_for_leaving(node, opset)
        for node in folded.graph.node
        if node.op_type != "Constant" and set(node.input) <= constants
    }


def evaluate(folded):
    """The reference knows the newest opset, but gets Loop, Optional and the first Scan wrong."""
    left = set(operators(folded))
    if not left & {"Loop", "Optional"} and not (
        "Scan" in left and folded.opset_import[0].version < 9
    ):
        return ReferenceEvaluator(folded).run(None, {})
    output = folded.graph.output[0]
    if output.type.tensor_type.elem_type != TensorProto.BFLOAT16:
        return run(folded, {})
    folded.graph.node.append(
        helper.make_node("Cast", [output.name], ["wide"], to=TensorProto.FLOAT)
    )
    output.name, output.type.tensor_type.elem_type = "wide", TensorProto.FLOAT
    return [run(folded, {})[0].astype(helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16))]


def assert_is_expected(case, actual, expected):
    if isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_is_expected(case, *pair)
    elif expected.dtype.kind in "OUS":
        assert actual.astype(str).tolist() == expected.astype(str).tolist()
    elif expected.dtype.kind in "biuc":
        assert_close(actual, expected)
    else:
        assert actual.dtype == expected.dtype
        # As the suite's own runner has it.
        rtol = max(case.rtol, 2**-6) if expected.dtype.name == "bfloat16" else case.rtol
        assert_close(actual.astype(np.float64), expected.astype(np.float64), rtol, case.atol)


@pytest.mark.parametrize("name", ["fold-constants", "simplify"])
def test_every_case_folds_to_its_result(editor, name):
    wrong, used = [], Counter()
    for case in backend_suite.cases():
        model = with_all_constant(case)
        if reason := reason_to_pass_over(case, model):
            used[reason] += 1
            continue
        try:
            folded = editor.edit(model, f"pass {name}:max-growth=100000000")
            used.update(reasons_for_leaving(folded))
            expected = backend_suite.read_values(case.data_sets[0], "output", model.graph.output)
            assert_is_expected(case, evaluate(folded), expected)
        except Exception as error:
            if any(re.fullmatch(pattern, case.name) for pattern in UNSOUND | EXCEPTIONS):
                used[LISTED] += 1
            else:
                wrong.append(f"{case.name}: {' '.join(str(error).split())[:200]}")
    assert not wrong, "\n".join(wrong)
    assert set(used) == {CONTAINER_INPUT, DRAWS, LISTED, NO_CONSTANT_NODE, *LEFT}, used
