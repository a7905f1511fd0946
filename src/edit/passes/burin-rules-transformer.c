/* The patterns of LayerNormalization and Gelu, as exporters spell them out. */
#include "edit/passes/burin-fusion.h"

static BurinFusionRule layer_norm_fusions[] = {
    {.pattern = "d = x - ReduceMean(x, mean_axes, keepdims=1, **_)\n"
                "variance = ReduceMean(either(d ** 2, d * d), variance_axes, keepdims=1, **_)\n"
                "d / Sqrt(variance + epsilon) * scale",
     .condition = "dtype(x) == float32 and constant(epsilon) and size(epsilon) == 1 and "
                  "rank(epsilon) <= rank(x)",
     .tests = {{"rank(scale) > 0 and ends_with(x, scale) and "
                "last_axes(mean_axes, x) == rank(scale) and "
                "last_axes(variance_axes, x) == rank(scale)",
                N_("its scale does not span the axes that are normalised")}},
     .replacement = "LayerNormalization(x, scale, axis=-rank(scale), epsilon=epsilon)",
     .note = N_("becomes a LayerNormalization with the nodes before it"),
     .new_op_type = "LayerNormalization"},
    {.pattern = "LayerNormalization(x, scale, axis=axis) + bias",
     .condition = "constant(bias) and rank(bias) > 0 and ends_with(x, bias) and "
                  "(axis == -rank(bias) or axis == rank(x) - rank(bias))",
     .replacement = "LayerNormalization(x, scale, bias, axis=axis)",
     .note = N_("becomes the bias of the LayerNormalization before it"),
     .new_op_type = "LayerNormalization"},
    {NULL},
};

#define HALF_OF_X_TIMES_GATE "either(x * gate * 0.5, x * 0.5 * gate, gate * 0.5 * x)"

static BurinFusionRule gelu_fusions[] = {
    {.pattern = "gate = 1 + Erf(either(x / 2 ** 0.5, x * 0.5 ** 0.5))\n" HALF_OF_X_TIMES_GATE,
     .condition = "dtype(x) == float32",
     .replacement = "Gelu(x)",
     .note = N_("becomes a Gelu with the nodes before it"),
     .new_op_type = "Gelu"},
    {.pattern =
         "cube = either(x ** 3, x * x * x)\n"
         "gate = 1 + Tanh(0.7978845608028654 * (x + 0.044715 * cube))\n" HALF_OF_X_TIMES_GATE,
     .condition = "dtype(x) == float32",
     .replacement = "Gelu(x, approximate=\"tanh\")",
     .note = N_("becomes a Gelu with the nodes before it"),
     .new_op_type = "Gelu"},
    {NULL},
};

gboolean
burin_rule_fuse_layer_norm(BurinRewrite *self, BurinNode *node)
{
  return burin_rewrite_fuse(self, node, layer_norm_fusions);
}

gboolean
burin_rule_fuse_gelu(BurinRewrite *self, BurinNode *node)
{
  return burin_rewrite_fuse(self, node, gelu_fusions);
}
