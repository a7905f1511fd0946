"""With no input given, or only some, the others are made to fit, as ONNX Runtime confirms."""

import numpy as np
import onnxruntime
import pytest
from burin_testing import cli
from onnx import parser
from tiny_decoders import VOCABULARY, decoder, fused_decoder

KEYS = "past_key_values.0.key"


def made_up(path, *options):
    out = path.with_name("values.npz")
    cli("run", path, "--all", "-o", out, *options)
    values = np.load(out)
    session = onnxruntime.InferenceSession(path)
    feeds = {given.name: values[given.name] for given in session.get_inputs()}
    result = session.run(None, feeds)[0]
    assert not np.isnan(result).any()
    np.testing.assert_allclose(values[session.get_outputs()[0].name], result, atol=1e-4)
    return feeds


@pytest.mark.parametrize("total", ["total", "?", "seq"])
@pytest.mark.parametrize(
    ("options", "n_cached", "n_new"),
    [
        ((), 8, 8),
        (("--dim", "past=5"), 5, 8),
        (("--dim", "past=0", "--dim", "batch=2"), 0, 8),
        (("--set", "input_ids=[[1,2,3]]"), 0, 3),
        (("--set", "input_ids=[[1]]", "--set", "attention_mask=[[1,1,1]]"), 2, 1),
        (("--dim", "batch=3"), 8, 8),
        (("--set", "attention_mask=[[1,1,1]]"), 0, 3),
        (("--set", "use_cache_branch=[false]"), 0, 8),
    ],
)
def test_lengths_agree(save, total, options, n_cached, n_new):
    feeds = made_up(save(decoder("merged", total=total)), *options)
    assert feeds[KEYS].shape[1] == n_cached
    assert feeds["attention_mask"][0].tolist() == [1] * (n_cached + n_new)
    assert feeds["position_ids"][-1].tolist() == list(range(n_cached, n_cached + n_new))
    assert feeds["use_cache_branch"].tolist() == [n_cached > 0]


def test_the_total_length_sets_that_of_the_cache(save):
    assert made_up(save(decoder()), "--dim", "total=11", "--dim", "seq=1")[KEYS].shape[1] == 10


@pytest.mark.parametrize("takes_lengths", [False, True])
@pytest.mark.parametrize("options", [(), ("--dim", "batch=3")])
def test_fused_attention(save, takes_lengths, options):
    feeds = made_up(save(fused_decoder(takes_lengths)), *options)
    assert 1 < feeds["input_ids"].max() < VOCABULARY and feeds["a"].shape[2] == 8


@pytest.mark.parametrize(
    "lookup",
    [
        "s = Constant<value = int64[2] {20, 1}>()  t = Reshape(w, s)",
        "t = Transpose(w)",
        "u = Cast<to=1>(w)  t = Transpose<perm=[1,0]>(u)",
    ],
)
def test_ids_stay_within_a_table_that_is_shared(save, lookup):
    model = parser.parse_model(f"""<ir_version: 9, opset_import: ["" : 18]>
        g (int64[1,200] x) => (float[1,200,1] y) <float[1,20] w = {{{", ".join("1" * 20)}}}>
        {{ {lookup}  y = Gather(t, x) }}""")
    assert set(made_up(save(model))["x"].flat) == set(range(20))


def test_a_column_of_text_gets_its_categories(save):
    model = parser.parse_model("""<ir_version: 9, opset_import: ["" : 18, "ai.onnx.ml" : 1]>
        g (string[5,1] x) => (float[5,1,2] y) <int64[1] first = {0}> {
            column = Gather<axis=1>(x, first)
            y = ai.onnx.ml.OneHotEncoder<cats_strings=["east", "süd"], zeros=0>(column) }""")
    assert set(made_up(save(model))["x"].flat) <= {"east", "süd"}


def test_a_shape_that_is_an_input_keeps_the_elements(save):
    model = parser.parse_model("""<ir_version: 9, opset_import: ["" : 18]>
        g (float[2,3,4] x, int64[n] shape) => (float[?,?,?] y) { y = Reshape(x, shape) }""")
    assert made_up(save(model))["shape"].shape == (3,)


def test_indices_into_an_empty_axis_are_refused(save):
    model = parser.parse_model("""<ir_version: 9, opset_import: ["" : 18]>
        g (float[n,2] x, int64[k,1] at, float[k,2] new) => (float[n,2] y)
        { y = ScatterND(x, at, new) }""")
    assert "axis of size 0" in cli("run", save(model), "--dim", "n=0", status=1).stderr
    cli("run", save(model), "--dim", "n=0", "--dim", "k=0")
