"""Export more architectures, with random weights, for check-models.py.

Usage: python tests/run/export-models.py FOLDER
It needs torch, torchvision, transformers 4.49 and onnxscript, which the other tests do not.
"""

import sys
from pathlib import Path

import torch
import torchvision
import transformers


class Call(torch.nn.Module):
    def __init__(self, model, function):
        super().__init__()
        self.model, self.function = model.eval(), function

    def forward(self, *inputs):
        return self.function(self.model, *inputs)


def decode(model, tokens, mask, *cache):
    past = transformers.DynamicCache.from_legacy_cache(
        tuple(zip(cache[::2], cache[1::2], strict=True))
    )
    if isinstance(model, transformers.GPT2LMHeadModel):
        past = past.to_legacy_cache()
    result = model(tokens, attention_mask=mask, past_key_values=past, use_cache=True)
    return result.logits, *(part for layer in result.past_key_values for part in layer)


def decoder(model, heads):
    inputs = {
        "tokens": (torch.ones(2, 3, dtype=torch.int64), {0: "batch", 1: "seq"}),
        "mask": (torch.ones(2, 8, dtype=torch.int64), {0: "batch", 1: "past + seq"}),
    }
    cache = {f"past_{i}": (torch.zeros(2, heads, 5, 16), {0: "batch", 2: "past"}) for i in range(4)}
    return Call(model, decode), inputs | cache


def encoder(model):
    ones = torch.ones(2, 7, dtype=torch.int64)
    inputs = dict.fromkeys(("tokens", "mask"), (ones, {0: "batch", 1: "seq"}))
    return Call(model, lambda m, x, mask: m(x, attention_mask=mask).last_hidden_state), inputs


def vision(model, key):
    inputs = {"image": (torch.zeros(2, 3, 64, 96), {0: "batch", 2: "height", 3: "width"})}
    return Call(model, lambda m, x: m(x)[key]), inputs


def models():
    t, nets = transformers, torchvision.models.segmentation
    small = {
        "vocab_size": 500,
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "intermediate_size": 128,
    }
    relative = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}
    return {
        "gpt2_cache": decoder(t.GPT2LMHeadModel(t.GPT2Config(500, 512, 64, 2, 4)), 4),
        "qwen2_cache": decoder(
            t.Qwen2ForCausalLM(t.Qwen2Config(num_key_value_heads=2, **small)), 2
        ),
        "t5_encoder": encoder(t.T5EncoderModel(t.T5Config(500, 64, 16, 128, 2, num_heads=4))),
        "deberta_v2": encoder(t.DebertaV2Model(t.DebertaV2Config(**small, **relative))),
        "mpnet": encoder(t.MPNetModel(t.MPNetConfig(**small))),
        "deeplab_v3": vision(nets.deeplabv3_mobilenet_v3_large(weights_backbone=None), "out"),
        "segformer": vision(t.SegformerForSemanticSegmentation(t.SegformerConfig()), "logits"),
    }


for name, (module, inputs) in models().items():
    torch.onnx.export(
        module.eval(),
        tuple(value.clone() for value, _ in inputs.values()),
        Path(sys.argv[1]) / f"{name}.onnx",
        input_names=list(inputs),
        dynamic_axes={key: axes for key, (_, axes) in inputs.items()},
        opset_version=17,
        dynamo=False,
    )
