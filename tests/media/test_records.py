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
    ],
)
def test_what_lacks_is_named(content, cause, given):
    assert cause in given(content, status=1)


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
