"""`generate`, `profile --tokens` and `compare --tokens` against a greedy loop over ONNX Runtime."""

import json

import numpy as np
import onnxruntime
import pytest
from burin_testing import cli, cli_json
from onnx import numpy_helper
from tiny_decoders import VOCABULARY, WIDTH, build, decoder, fused_decoder, greedy

PROMPT = [3, 14, 15]
GIVEN = ("--set", f"input_ids=[{PROMPT}]")
EXPECTED = greedy(PROMPT, 12)


def tokens(path, *options, count=12, given=GIVEN):
    return cli_json("generate", path, *given, "--tokens", count, *options)["tokens"]


def refusal(path, *options, given=GIVEN, status=1):
    return cli("generate", path, *given, *options, status=status).stderr


def test_the_expected_tokens_depend_on_all_that_came_before():
    assert len(set(EXPECTED)) > 6
    assert greedy([4, *PROMPT[1:]], 12) != EXPECTED


@pytest.mark.parametrize("runtime", ["burin", "onnxruntime", "reference"])
@pytest.mark.parametrize("form", ["plain", "cache", "merged"])
def test_each_form_on_each_runtime(save, form, runtime):
    assert tokens(save(decoder(form)), "--runtime", runtime) == EXPECTED


@pytest.mark.parametrize("seed", range(1, 9))
def test_random_prompts(save, seed):
    random = np.random.default_rng(seed)
    prompt = random.integers(VOCABULARY, size=random.integers(1, 9)).tolist()
    model = decoder(
        random.choice(["plain", "cache", "merged"]),
        seed=seed,
        total=random.choice(["total", "?", "seq"]),
        ids=random.choice(["int32", "int64"]),
    )
    assert tokens(save(model), given=("--set", f"input_ids=[{prompt}]")) == greedy(prompt, 12, seed)


def test_a_mask_named_for_one_more_token(save):
    model = decoder()
    model.graph.input[2].type.tensor_type.shape.dim[1].dim_param = "past + 1"
    assert tokens(save(model)) == EXPECTED


@pytest.mark.parametrize("takes_lengths", [False, True])
def test_fused_attention_is_paired_by_its_slots(save, takes_lengths):
    session = onnxruntime.InferenceSession(fused_decoder(False).SerializeToString())
    empty = np.zeros((1, 1, 0, WIDTH), np.float32)
    ids = list(PROMPT)
    for _ in range(12):
        row = np.array([ids])
        feeds = {"input_ids": row, "attention_mask": np.ones_like(row), "a": empty, "b": empty}
        ids.append(int(session.run(None, feeds)[0][0, -1].argmax()))
    assert tokens(save(fused_decoder(takes_lengths))) == ids[len(PROMPT) :]


@pytest.mark.parametrize("form", ["cache", "merged"])
def test_meaningless_names_are_paired_by_the_wiring(save, form):
    names = {"past_k": "a", "past_v": "b", "k": "c", "v": "d", "logits": "e", "input_ids": "f"}
    given = ("--set", f"f=[{PROMPT}]")
    assert tokens(save(decoder(form, names=names)), given=given) == EXPECTED


def test_names_that_contradict_the_wiring_are_asked_about(save):
    names = {"past_k": "past_0", "past_v": "past_1", "k": "present_1", "v": "present_0"}
    path = save(decoder(names=names))
    message = refusal(path)
    assert "not clear" in message and "“past_0”" in message and "--pair" in message
    assert tokens(path, "--pair", "past_0=present_1", "--pair", "past_1=present_0") == EXPECTED
    assert "no output “nothing”" in refusal(path, "--pair", "past_0=nothing")
    assert "another type" in refusal(path, "--pair", "past_0=logits")


RECURRENT = f"""recurrent (int64[1,1] token, float[1,1,{WIDTH}] memory, float heat)
    => (float[1,1,{VOCABULARY}] scores, float[1,1,{WIDTH}] result) {{
    words = Gather(embedding, token)
    sum = Add(words, memory)
    hot = Mul(sum, heat)
    result = Sin(hot)
    scores = MatMul(result, wo) }}"""


def test_a_state_is_never_made_up(save):
    model = build(RECURRENT)
    weights = weights_of(model)
    ids, state = [3], 0
    for _ in range(12):
        state = np.sin((weights["embedding"][ids[-1]] + state) * 2)
        ids.append(int((state @ weights["wo"]).argmax()))
    path, given = save(model), ("--set", "token=[[3]]")
    assert "“memory”, “heat”" in refusal(path, given=given)
    given += ("--set", "heat=2", "--pair", "memory=result")
    assert tokens(path, given=given) == ids[1:]
    assert "“heat” stays the same" in cli("generate", path, *given).stderr


@pytest.mark.parametrize("form", ["plain", "cache"])
def test_padding_at_the_start(save, form):
    given = ("--set", f"input_ids=[{[0, 0, *PROMPT]}]", "--set", "attention_mask=[[0,0,1,1,1]]")
    assert tokens(save(decoder(form)), given=given) == EXPECTED


def test_padding_at_the_end(save):
    given = ("--set", f"input_ids=[{[*PROMPT, 0, 0]}]", "--set", "attention_mask=[[1,1,1,0,0]]")
    assert tokens(save(decoder("plain")), given=given) == EXPECTED
    assert "ends in padding" in refusal(save(decoder()), given=given)
    fixed = save(decoder("plain", length=5))
    assert tokens(fixed, given=given, count=3) == EXPECTED[:3]
    assert "Token 4: The text has reached the last of the 5 places" in refusal(fixed, given=given)


def test_saved_inputs_go_on_and_give_inner_values(save, tmp_path):
    path, step = save(decoder("merged")), tmp_path / "step.npz"
    tokens(path, "--save-inputs", step, count=5)
    assert np.load(step)["position_ids"].tolist() == [[6]]
    assert tokens(path, given=("--inputs", step), count=8) == EXPECTED[4:]
    cli("run", path, "--inputs", step, "-o", tmp_path / "out.npz")
    assert np.load(tmp_path / "out.npz")["logits"].argmax() == EXPECTED[4]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("generation_config.json", {"eos_token_id": [49, EXPECTED[3]]}),
        ("onnx/genai_config.json", {"model": {"eos_token_id": EXPECTED[3]}}),
        ("onnx/config.json", {"eos_token_id": EXPECTED[3]}),
    ],
)
def test_end_tokens(save, tmp_path, name, content):
    path = save(decoder(), "onnx/model.onnx")
    (tmp_path / name).write_text(json.dumps(content))
    result = cli_json("generate", path, *GIVEN)
    assert (result["tokens"], result["ended"]) == (
        EXPECTED[: EXPECTED.index(EXPECTED[3]) + 1],
        True,
    )
    assert tokens(path, "--end-token", "none") == EXPECTED
    assert tokens(path, "--end-token", f"49,{EXPECTED[0]}") == EXPECTED[:1]
    assert "“soon”" in refusal(path, "--end-token", "soon", status=2)


def test_text_in_and_out(save, tmp_path):
    words = {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "added_tokens": []}
    vocabulary = {f"w{i}": i for i in range(VOCABULARY)}
    words["model"] = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "w0"}
    (tmp_path / "tokenizer.json").write_text(json.dumps(words))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"eos_token": f"w{EXPECTED[2]}"}))
    result = cli_json("generate", save(decoder("merged")), "--text", "w3 w14 w15")
    assert result["tokens"] == EXPECTED[:3]
    assert result["text"] == " ".join(f"w{i}" for i in EXPECTED[:3])


def test_what_cannot_be_generated_is_refused(save, tmp_path):
    assert "should hold 4 tokens" in refusal(
        save(decoder("delta")), "--pair", "past_k=new_k", "--pair", "past_v=new_v"
    )
    assert "fixed length" in refusal(save(decoder(total=16)))
    path = save(decoder())
    assert "one prompt" in refusal(path, given=("--set", "input_ids=[[1],[2]]"))
    assert "has no token" in refusal(path, given=("--set", "input_ids=[[]]"))
    assert "one row of 3" in refusal(path, "--set", "attention_mask=[[1,1,1,1]]")
    np.save(tmp_path / "k.npy", np.zeros((1, 2, WIDTH), np.float32))
    assert "different numbers" in refusal(path, "-i", f"past_key_values.0.key={tmp_path}/k.npy")
    encoder = (
        f"e (int64[1,n] input_ids) => (float[1,n,{WIDTH}] y) {{ y = Gather(embedding, input_ids) }}"
    )
    assert "no decoder" in refusal(save(build(encoder)))


def test_a_failure_names_its_token_and_keeps_the_text(save):
    done = cli("generate", save(decoder()), *GIVEN, "--tokens", 70, status=1)
    assert "Token 63: " in done.stderr and done.stdout.split()[:12] == list(map(str, EXPECTED))
    model = decoder()
    one = next(weight for weight in model.graph.initializer if weight.name == "one")
    one.CopyFrom(numpy_helper.from_array(np.float32("nan"), "one"))
    assert "Token 1: “logits” has a NaN" in refusal(save(model))


def test_where_two_decoders_part(save):
    first, second = decoder(), decoder("merged")
    table = next(weight for weight in second.graph.initializer if weight.name == "table")
    places = numpy_helper.to_array(table).copy()
    places[7] *= -1
    table.CopyFrom(numpy_helper.from_array(places, "table"))
    paths = save(first), save(second, "second.onnx")
    found = cli_json("compare", *paths, *GIVEN, "--tokens", 12, status=1)["generation"]
    assert found["first_different_token"] == 6 and found["sides"][0]["tokens"] == EXPECTED[:6]
    assert found["sides"][1]["tokens"] == tokens(paths[1], count=6)
    assert "They part at token 6" in cli("compare", *paths, *GIVEN, "--tokens", 12, status=1).stdout
    assert cli_json("compare", *paths, *GIVEN, "--tokens", 5)["generation"]["same"]
    both = cli("compare", paths[0], "--other-runtime", "onnxruntime", *GIVEN, "--tokens", 12)
    assert "as far as token 12" in both.stdout


@pytest.mark.parametrize("runtime", ["burin", "onnxruntime:optimize=none"])
def test_the_profile_tells_the_prompt_from_later_tokens(save, runtime):
    options = ("--tokens", 4, "--repeat", 2, "--number", 1, "--runtime", runtime)
    profile = cli_json("profile", save(decoder("merged")), *GIVEN, *options)
    assert (profile["generation"]["prompt_tokens"], profile["generation"]["tokens"]) == (3, 4)
    assert profile["generation"]["tokens_per_second"] > 0

    def count_joins(part):
        return sum(row["count"] for row in part["op_types"] if row["op_type"] == "Concat")

    assert (count_joins(profile["prompt"]), count_joins(profile)) == (1, 3)


def with_input_shape(model, index, *sizes):
    for dim, size in zip(model.graph.input[index].type.tensor_type.shape.dim, sizes, strict=True):
        dim.dim_param = size
    return model


@pytest.mark.parametrize("sizes", [("seq", "seq"), ("tgt_len", "src_len"), ("q", "k")])
def test_a_mask_with_a_row_for_each_token_is_not_taken_for_one_row(save, sizes):
    assert "Nothing tells how" in refusal(save(with_input_shape(decoder("plain"), 2, *sizes)))


def test_other_layouts_and_meanings_are_refused(save):
    assert "first axis" in refusal(save(with_input_shape(decoder("plain"), 0, "seq", "batch")))
    assert "nothing else" in refusal(save(decoder("plain")), "--set", "attention_mask=[[-9,1,1]]")


def weights_of(model):
    return {weight.name: numpy_helper.to_array(weight) for weight in model.graph.initializer}


def sum_tokens(model, prompt, window):
    """Of the two models below, whose state is the sum of the last words."""
    weights, ids = weights_of(model), list(prompt)
    for _ in range(12):
        state = np.sin(weights["embedding"][ids[-window:]].sum(0))
        ids.append(int((state @ weights["wo"]).argmax()))
    return ids[len(prompt) :]


SUMMING = """
    words = Gather(embedding, input_ids)
    {}
    sum = ReduceSum(present, axis)
    state = Sin(sum)
    logits = MatMul(state, wo)"""


def test_a_cache_that_is_written_into(save, tmp_path):
    write = """
        n = Shape<start=1>(input_ids)  end = Add(start_pos, n)
        from = Squeeze(start_pos)  to = Squeeze(end)  step = Squeeze(axis)
        range = Range(from, to, step)  column = Unsqueeze(range, axis)
        size = Shape(words)  places = Expand(column, size)
        present = ScatterElements<axis=1>(past, places, words)"""
    model = build(f"""g (int64[1,seq] input_ids, int64[1] start_pos, float[1,max_len,{WIDTH}] past)
        => (float[1,1,{VOCABULARY}] logits, float[1,max_len,{WIDTH}] present)
        <int64[1] axis = {{1}}> {{ {SUMMING.format(write)} }}""")
    path, step = save(model), tmp_path / "step.npz"
    expected = sum_tokens(model, PROMPT, 99)
    assert tokens(path, "--dim", "max_len=16", "--save-inputs", step) == expected
    assert "Token 7" in refusal(path)
    np.savez(step, past=np.load(step)["past"])
    assert "give “start_pos” too" in refusal(path, "--inputs", step)
    assert "axis of size 0" in refusal(path, "--dim", "max_len=0")


@pytest.mark.parametrize("prompt", [PROMPT, PROMPT * 3])
def test_a_window_without_a_mask(save, prompt):
    keep = "all = Concat<axis=1>(past, words)  present = Slice(all, from, to, axis)"
    model = build(f"""g (int64[1,seq] input_ids, float[1,past,{WIDTH}] past)
        => (float[1,1,{VOCABULARY}] logits, float[1,?,{WIDTH}] present)
        <int64[1] axis = {{1}}, int64[1] from = {{-5}}, int64[1] to = {{99}}>
        {{ {SUMMING.format(keep)} }}""")
    given = ("--set", f"input_ids=[{prompt}]")
    assert tokens(save(model), given=given) == sum_tokens(model, prompt, 5)
