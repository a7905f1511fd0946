"""Tiny tokenizers and language models. As a program, it writes them and runs a test on them."""

import json
import os
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat sat on mat ##s dog ran ! café <b>".split()  # noqa: SIM905
HEADS = 4


def make_tokenizer(model, specials, **parts):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    added = [{"id": model["vocab"][t], "content": t, "special": True, **flags} for t in specials]
    blank = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor"])
    return {"version": "1.0", "added_tokens": added, "model": model, **blank, **parts}


def make_word_pieces(direction="Right"):
    """Like many published ones, it would pad and cut every text to one length."""
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: number for number, word in enumerate(WORDS)},
    }
    single = [
        {"SpecialToken": {"id": "[CLS]", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
        {"SpecialToken": {"id": "[SEP]", "type_id": 1}},
    ]
    ends = {t: {"id": t, "ids": [WORDS.index(t)], "tokens": [t]} for t in ("[CLS]", "[SEP]")}
    return make_tokenizer(
        model,
        WORDS[:5],
        truncation={"direction": "Right", "max_length": 5, "strategy": "LongestFirst", "stride": 0},
        padding={
            "strategy": {"Fixed": 5},
            "direction": direction,
            "pad_to_multiple_of": None,
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "[PAD]",
        },
        pre_tokenizer={"type": "WhitespaceSplit"},
        post_processor={
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": ends,
        },
        decoder={"type": "WordPiece", "prefix": "##", "cleanup": True},
    )


def make_byte_pairs():
    alphabet = [chr(code) for code in [*range(33, 127), *range(161, 173), *range(174, 324)]]
    tokens = [*alphabet, "Ġc", "at", "Ġcat", "<|endoftext|>"]
    model = {
        "type": "BPE",
        "vocab": {token: number for number, token in enumerate(tokens)},
        "merges": [["Ġ", "c"], ["a", "t"], ["Ġc", "at"]],
    }
    level = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": True,
        "use_regex": True,
    }
    return make_tokenizer(model, tokens[-1:], pre_tokenizer=level, decoder=level)


def parse(text, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> {text}')
    for seed, (name, shape) in enumerate(weights.items()):
        values = np.random.default_rng(seed).standard_normal(shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.checker.check_model(model, full_check=True)
    return model


def make_echo(shape="batch, seq", dtype="int64", rows=300, mask_shape=None):
    """It gives its inputs back."""
    mask_shape = mask_shape or shape
    return parse(
        f"""echo ({dtype}[{shape}] input_ids, {dtype}[{mask_shape}] attention_mask,
                  {dtype}[{shape}] token_type_ids)
            => ({dtype}[{shape}] ids, {dtype}[{mask_shape}] mask, {dtype}[{shape}] types,
                float[{shape}, 2] vectors) {{
              ids = Identity(input_ids)
              mask = Identity(attention_mask)
              types = Identity(token_type_ids)
              vectors = Gather(table, input_ids)
            }}""",
        table=(rows, 2),
    )


def make_decoder(rows="batch", length="seq"):
    """The hidden size is that of the vocabulary, to be mistaken for it."""
    size, width = len(WORDS), len(WORDS) // HEADS
    return parse(
        f"""decoder (int64[{rows}, {length}] input_ids, int64[{rows}, total] attention_mask,
                     float[{rows}, {HEADS}, past, {width}] past_key)
            => (float[{rows}, {length}, {size}] logits, float[{rows}, {length}, {size}] hidden,
                float[{rows}, {HEADS}, total, {width}] present_key) {{
              vectors = Gather(table, input_ids)
              by_head = Constant<value_ints = [0, 0, {HEADS}, {width}]>()
              split = Reshape(vectors, by_head)
              key = Transpose<perm = [0, 2, 1, 3]>(split)
              present_key = Concat<axis = 2>(past_key, key)
              turned = Transpose<perm = [0, 1, 3, 2]>(present_key)
              scores = MatMul(key, turned)
              attention = Softmax(scores)
              mixed = MatMul(attention, present_key)
              by_token = Transpose<perm = [0, 2, 1, 3]>(mixed)
              whole = Constant<value_ints = [0, 0, {size}]>()
              hidden = Reshape(by_token, whole)
              logits = MatMul(hidden, head)
            }}""",
        table=(size, size),
        head=(size, size),
    )


def run_decoder(ids):
    session = onnxruntime.InferenceSession(make_decoder().SerializeToString())
    feeds = {
        "input_ids": np.array([ids]),
        "attention_mask": np.ones((1, len(ids)), np.int64),
        "past_key": np.zeros((1, HEADS, 0, len(WORDS) // HEADS), np.float32),
    }
    return session.run(["logits"], feeds)[0]


def write_all(folder):
    (folder / "tokenizer.json").write_text(json.dumps(make_word_pieces()))
    (folder / "bytes.json").write_text(json.dumps(make_byte_pairs()))
    onnx.save(make_decoder(), folder / "decoder.onnx")
    onnx.save(make_decoder(1, 6), folder / "fixed.onnx")
    with wave.open(str(folder / "speech.wav"), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(8))
    for position, logits in enumerate(run_decoder([2, 5, 6, 3])[0].astype(np.float64)):
        percent = 100 * np.exp(logits.max()) / np.exp(logits).sum()
        tip = f"{WORDS[logits.argmax()]}: {percent:.4g} %, id {logits.argmax()}"
        (folder / f"likeliest-{position}.txt").write_text(tip)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_all(Path(scratch))
        environment = {**os.environ, "BURIN_REFERENCES": scratch, "BURIN_PYTHON": sys.executable}
        sys.exit(subprocess.run(sys.argv[1:], env=environment, check=False).returncode)
