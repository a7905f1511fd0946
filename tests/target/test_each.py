"""The command `each`."""

import numpy as np
import onnx
import pytest
from burin_testing import cli
from edit_testing import Refused, assert_equivalent, operators
from target_testing import all_nodes, parse

NESTED = """
g (float[4] x, bool c) => (float[4] y) {
    [same] a = HardSigmoid(x)
    [same] b = HardSigmoid<alpha = 0.5>(a)
    d = HardSigmoid(b)
    e = Relu(d)
    f = If(c) <
        then_branch = t () => (float[4] r) { [same] r = HardSigmoid(e) },
        else_branch = u () => (float[4] r) { [same] r = HardSigmoid(e) }>
    y = local.Gate(f)
}
<domain: "local", opset_import: ["": 21]>
Gate (a) => (b) { [same] b = HardSigmoid(a) }
"""
CHAIN = """
g (float[4] x) => (float[4] y) {
    [one] a = Relu(x)
    [two] b = LeakyRelu<alpha = 0.5>(a)
    [three] c = Relu(b)
    [four] y = Neg(c)
}
"""


def attributes(model, name):
    return [
        onnx.helper.get_attribute_value(attribute)
        for node in all_nodes(model)
        for attribute in node.attribute
        if attribute.name == name
    ]


def test_reaches_unnamed_and_same_named_nodes_everywhere(editor):
    edited = editor.edit(parse(NESTED), "each op:HardSigmoid set-attr {} alpha 0.25")
    assert attributes(edited, "alpha") == [0.25] * 6


def test_a_search_of_several_words_and_a_list(editor):
    edited = editor.valid(parse(CHAIN), "each 'op:Relu -name:one' set-op {} Abs")
    assert operators(edited) == ["Relu", "LeakyRelu", "Abs", "Neg"]
    edited = editor.valid(parse(CHAIN), "each --nodes one four --do set-op {} Abs")
    assert operators(edited) == ["Abs", "LeakyRelu", "Relu", "Abs"]


def test_options_pass_through(editor):
    script = (
        "each op:Relu set-op {} Fast --domain my\neach op:Fast set-attr {} level 2 --kind float"
    )
    edited = editor.edit(parse(CHAIN), script)
    assert [node.domain for node in edited.graph.node] == ["my", "", "my", ""]
    assert [repr(level) for level in attributes(edited, "level")] == ["2.0", "2.0"]


def test_matches_are_fixed_before_the_first_change(editor):
    edited = editor.valid(parse(CHAIN), "each op:Relu add-node Relu --on {}")
    assert operators(edited) == ["Relu", "Relu", "LeakyRelu", "Relu", "Relu", "Neg"]
    assert_equivalent(edited, parse(CHAIN))


def test_the_placeholder_as_a_value_a_text_and_a_graph(editor):
    edited = editor.valid(
        parse(CHAIN), "each op:Relu add-output {}\neach op:Relu rename-node {} old_{}"
    )
    assert [output.name for output in edited.graph.output] == ["y", "a", "c"]
    assert [node.name for node in edited.graph.node] == ["old_one", "two", "old_three", "four"]
    edited = editor.edit(parse(NESTED), "each op:If rename-graph {}.else_branch otherwise")
    assert attributes(edited, "else_branch")[0].name == "otherwise"


def test_a_match_that_an_earlier_repeat_removed_is_passed_over(editor):
    edited = editor.edit(parse(CHAIN), "each --nodes three one --do delete {} --upstream")
    assert operators(edited) == ["Neg"]


def test_files_by_the_name_of_each_match(tmp_path):
    model = parse("""g (float[2] x) => (float[2] y) {
        [p] a = Constant<value = float[2] {0, 0}>()
        [q] b = Constant<value = float[2] {0, 0}>()
        y = Sum(x, a, b) }""")
    onnx.save(model, tmp_path / "in.onnx")
    for number, name in enumerate("pq", 1):
        np.save(tmp_path / f"{name}.npy", np.full(2, number, np.float32))
    script = "each op:Constant set-weight {} --file {}.npy"
    cli("edit", "in.onnx", "-o", "out.onnx", "-e", script, cwd=tmp_path)
    values = attributes(onnx.load(tmp_path / "out.onnx"), "value")
    assert [onnx.numpy_helper.to_array(value).tolist() for value in values] == [[1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("each op:/Relu/ remove-attr {} alpha", "at one (Relu): "),
        ("each op:Nothing set-atr {} alpha 1", "did you mean “set-attr”"),
        ("each op:Nothing set-attr {} alpha", "the form is: set-attr"),
        ("each op:Relu name:one delete {}", "needs quotes"),
        ("each op:Relu rename-node {} same", "at three (Relu): the name “same” is taken"),
        ("each op:Relu prune", "write {}"),
        ("each op:Relu", "the form is"),
        ("each --nodes one delete {}", "the form is"),
        ("each --nodes one --do", "the form is"),
        ("each --nodes five --do delete {}", "there is no node “five”"),
        ("each /(/ delete {}", "regular expression"),
        ("each op:Relu each op:Neg delete {}", "cannot be repeated"),
    ],
)
def test_refusals(editor, script, words):
    with pytest.raises(Refused) as refusal:
        editor.edit(parse(CHAIN), script)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("query", "words"), [("op:Conv", "No node matches"), ("Relu", "3 nodes: 2 Relu, 1 LeakyRelu")]
)
def test_says_what_matched(tmp_path, query, words):
    onnx.save(parse(CHAIN), tmp_path / "in.onnx")
    script = f"each {query} set-doc {{}} seen"
    assert words in cli("edit", "in.onnx", "-o", "out.onnx", "-e", script, cwd=tmp_path).stderr
