"""The problems that `burin-cli check` finds, against ONNX's checker, and their fixes."""

import random
import re

import backend_suite
import odd_models
import onnx
import pytest
from burin_testing import cli, cli_json
from edit_testing import is_valid

# ONNX Runtime has these at opsets at which the standard does not.
ALLOWED_BY_RUNTIME = (
    "No Op registered for (LayerNormalization|MeanVarianceNormalization|ThresholdedRelu)"
)


def test_valid_models_have_no_errors(editor):
    paths = [case.path for case in backend_suite.cases()] + backend_suite.light_models()
    found = {path: editor.errors(path) for path in paths if is_valid(onnx.load(path))}
    assert len(found) > 1700
    assert not {path: errors for path, errors in found.items() if errors}


def mutate(model, rng):
    graph = model.graph
    node = rng.choice(graph.node)
    info = rng.choice([*graph.input, *graph.output])
    tensor = info.type.tensor_type if info.type.HasField("tensor_type") else onnx.TypeProto.Tensor()
    attribute = rng.choice(node.attribute) if node.attribute else onnx.AttributeProto()
    dims = tensor.shape.dim

    def change(message, field, value):
        setattr(message, field, value)

    def put(items, value):
        items[rng.randrange(len(items))] = value

    mutations = {
        "operator": lambda: change(node, "op_type", rng.choice(["Relu", "Concat", "Cast", "Nope"])),
        "domain": lambda: change(node, "domain", "absent"),
        "undefined input": lambda: node.input and put(node.input, "nowhere"),
        "empty input": lambda: node.input and put(node.input, ""),
        "cycle": lambda: node.input and put(node.input, node.output[0]),
        "extra input": lambda: node.input.extend(node.input[:1] * 3),
        "missing input": lambda: node.input and node.input.pop(),
        "extra output": lambda: node.output.append("extra"),
        "defined twice": lambda: graph.node.append(node),
        "missing node": lambda: graph.node.remove(node),
        "order": lambda: graph.node.reverse(),
        "unknown attribute": lambda: node.attribute.append(onnx.helper.make_attribute("nope", 1)),
        "missing attribute": lambda: node.attribute and node.attribute.pop(),
        "repeated attribute": lambda: node.attribute and node.attribute.append(attribute),
        "attribute kind": lambda: attribute.CopyFrom(
            onnx.helper.make_attribute(attribute.name, ["x"])
        ),
        "attribute value": lambda: (
            change(attribute, "i", 77)
            if attribute.type == 2
            else attribute.ints and attribute.ints.append(1)
        ),
        "element type": lambda: change(tensor, "elem_type", rng.choice([0, 1, 7, 8, 9, 11])),
        "size": lambda: dims and change(rng.choice(dims), "dim_value", 13),
        "rank": lambda: change(dims.add(), "dim_value", 2),
        "no type": lambda: info.ClearField("type"),
        "no shape": lambda: tensor.ClearField("shape"),
        "no name": lambda: change(graph, "name", ""),
        "opset": lambda: change(model.opset_import[0], "version", rng.randrange(7, 20)),
        "no opset": lambda: model.ClearField("opset_import"),
        "ir version": lambda: change(model, "ir_version", rng.choice([0, 2, 3])),
        "short weight": lambda: graph.initializer.append(
            onnx.TensorProto(name="w?", data_type=1, dims=[3], raw_data=b"1234")
        ),
    }
    name = rng.choice(list(mutations))
    mutations[name]()
    return name


def test_it_finds_what_the_checker_finds(editor):
    rng, invalid, missed = random.Random(5), 0, []
    for case in backend_suite.cases():
        for _ in range(3):
            model = case.model()
            if len(model.graph.node) > 30 or not is_valid(model):
                break
            name = mutate(model, rng)
            if is_valid(model):
                continue
            invalid += 1
            answer = editor.ask(model, None, "")
            if not answer["errors"] and "ir-version" not in answer["codes"]:
                with pytest.raises(Exception) as complaint:
                    onnx.checker.check_model(model, full_check=True)
                if not re.match(ALLOWED_BY_RUNTIME, str(complaint.value)):
                    missed.append(f"{case.name}, {name}: {str(complaint.value)[:240]}")
    assert invalid > 2500
    assert not missed, "\n".join(missed)


EXPECTED = {
    "duplicate_node_names": "error",
    "unsorted": "error",
    "cycle": "error",
    "undefined_input": "error",
    "negative_dimension": "warning",
    "body_shadows_outer": "warning",
    "domain_spelled_out": None,
    "initializer_is_input": None,
    "branch_reads_outer": None,
    "sparse": None,
    "empty_slot": None,
    "awkward_names": None,
    "unknown_fields": None,
}


@pytest.mark.parametrize(("name", "severity"), EXPECTED.items())
def test_odd_models_and_their_fixes(tmp_path, name, severity):
    path = tmp_path / "m.onnx"
    path.write_bytes(odd_models.OPENING[name]())
    problems = cli_json("check", path, status=int(severity == "error"))["problems"]
    assert (problems[0]["severity"] if problems else None) == severity
    if problems and all(problem["fix"] for problem in problems):
        cli("edit", path, "-o", path, *(f"--command={problem['fix']}" for problem in problems))
        assert cli_json("check", path)["problems"] == []
        onnx.checker.check_model(path, full_check=True)


BROKEN = """<ir_version: 8, opset_import: ["": 18]>
g (float[2,3] x, int64[2,3] n) => (float[2,3] y, float[2,3] z, float[2,3] k) <float[9] r> {
  r = Relu(x)
  y = Add(r, n)
  z = MatMul(x, x)
  k = ai.onnx.ml.Binarizer(x)
}"""


def test_all_problems_come_at_once_with_both_sides(editor):
    errors = editor.errors(BROKEN)
    for sides in (
        ("float32[9]", "float32[2,3]"),
        ("int64", "float32"),
        ("[2,3]", "3"),
        ("ai.onnx.ml",),
    ):
        assert any(all(side in error for side in sides) for error in errors), errors
    assert (
        len(editor.errors(BROKEN, "drop-types\nset-opset ai.onnx.ml 3 --bare")) == len(errors) - 2
    )


def test_shapes_can_be_tried_and_stored(editor, tmp_path):
    path, out = tmp_path / "m.onnx", tmp_path / "out.onnx"
    editor.ask("g (float[N,S,4] x) => (y) { c = Concat(x, x, axis=1)\ny = NonZero(c) }", path, "")
    values = cli_json("shapes", path)["values"]
    assert (values["c"], values["y"]["shape"]) == (
        {"type": "float32", "shape": ["N", "2*S", 4]},
        [3, None],
    )
    assert cli_json("shapes", path, "--dim", "S=5")["values"]["c"]["shape"] == ["N", 10, 4]
    cli("shapes", path, "-o", out)
    assert not onnx.load(path).graph.value_info
    assert [info.name for info in onnx.load(out).graph.value_info] == ["c"]
