"""A value that a record lacks is named, and never made up."""

import json

import numpy as np
import pytest
from odd_models import FLOAT, info
from onnx import TensorProto

COLUMNS = [info("length", FLOAT, ["n", 1]), info("width", FLOAT, ["n", 1])]
FULL = {"length": 1, "width": 2}


@pytest.fixture
def given(echo, tmp_path):
    def run(content, *options, inputs=COLUMNS, status=0):
        (tmp_path / "in.json").write_text(json.dumps(content))
        return echo(inputs, "--inputs", "in.json", *options, status=status)

    return run


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"length": 1}, FULL], "record 1 has no “width”"),
        ([FULL, FULL, {"width": 1}], "record 3 has no “length”"),
        ([{}, FULL], "record 1 has no “length”"),
        ([{"length": 1}, {"length": 2}], "record 1 has no “width”, nor has any other"),
        ([FULL, {"length": 1, "width": None}], "record 2 has null for “width”"),
        ([FULL, None], "record 2 is not an object"),
        ({"length": 1}, "record 1 has no “width”"),
        ({"length": [1, 2]}, "no “width”"),
        ({"length": {"0": 1, "7": 2}, "width": {"0": 1}}, "index “7” has no “width”"),
        ({"length": {"0": 1}, "width": {"0": 1, "7": 2}}, "index “7” has no “length”"),
        ({"length": {"0": None}, "width": {"0": 1}}, "index “0” has null for “length”"),
        ({"length": {"0": 1}}, "no “width”"),
    ],
)
def test_what_lacks_is_named(content, cause, given):
    assert cause in given(content, status=1)


@pytest.mark.parametrize(
    "content",
    [
        {"length": {"5": 1, "2": 3}, "width": {"2": 4, "5": 2}},
        {"first": FULL, "second": {"width": 4, "length": 3}},
    ],
)
def test_rows_are_matched_by_index(content, given):
    values, _ = given(content)
    assert (values["length"].tolist(), values["width"].tolist()) == ([[1], [3]], [[2], [4]])


@pytest.mark.parametrize(
    "content",
    [
        [{"x": 1, "a": 2}, {"a": 4, "x": 3}],
        {"x": {"0": 1, "1": 3}, "a": {"1": 4, "0": 2}},
        {"0": {"x": 1, "a": 2}, "1": {"a": 4, "x": 3}},
    ],
)
@pytest.mark.parametrize("name", ["x", "features"])
def test_a_table_for_one_input(content, name, given):
    values, notices = given(content, inputs=[info(name, FLOAT, ["n", 2])])
    assert values[name].tolist() == [[1, 2], [3, 4]] and "from “x” to “a”" in notices


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([FULL, {"width": 1}], "record 2 has no “length”"),
        ([FULL | {"depth": 3}], "expected float32[n,2]"),
        ({"x": {"shape": [1, 2], "data": [3, 4]}}, "an object"),
    ],
)
def test_a_table_that_does_not_fit(content, cause, given):
    assert cause in given(content, inputs=[info("x", FLOAT, ["n", 2])], status=1)


def test_arrays_may_give_some_of_the_inputs(echo, tmp_path):
    np.savez(tmp_path / "in.npz", length=np.ones((2, 1), np.float32))
    assert "“width” is generated" in echo(COLUMNS, "--inputs", "in.npz")[1]


def test_other_keys_may_come_and_go(given):
    values, notices = given([FULL | {"note": None}, {"width": 4, "length": 3}])
    assert values["width"].tolist() == [[2], [4]] and "“note”" in notices


def test_a_column_from_elsewhere(given, tmp_path):
    lengths = [{"length": 1}, {"length": 2}]
    (tmp_path / "more.csv").write_text("width\n5\n6\n")
    assert given(lengths, "--inputs", "more.csv")[0]["width"].tolist() == [[5], [6]]
    assert given(lengths, "--set", "width=[7,8]")[0]["width"].tolist() == [[7], [8]]


def test_a_mask_follows_from_the_ids(given):
    inputs = [info(name, TensorProto.INT64, ["b", "n"]) for name in ("input_ids", "attention_mask")]
    values, _ = given([{"input_ids": [4, 5]}], inputs=inputs)
    assert values["attention_mask"].tolist() == [[1, 1]]
