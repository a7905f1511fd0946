/* What ONNX Runtime's operators for decoders and encoders share. */

#pragma once

#include "ops/kernels/microsoft/fused/burin-fused.h"
#include "ops/kernels/onnx/layers/burin-attention.h"

G_BEGIN_DECLS

/* For an optional input that the node's form needs. The refusal names it. */
static inline void
burin_require_input(BurinCall *c, int input)
{
  if (!burin_has_input(c, input))
    burin_shaped(c, input);
}

/* burin-multi-head.c: an attribute that must be a positive number of heads. */
BurinDim burin_setting_heads(BurinCall *c, const char *name);
/* The attribute `scale`, where 0 stands for the usual one. */
double burin_setting_scale(BurinCall *c, const BurinTensor *queries);
/* Requires a bias, if it is there, to fit scores of these four sizes. */
void burin_expect_score_bias(BurinCall *c, int input, const BurinDim *scores);
/* A float32 copy of @x, less the input @zero_point if that is there. */
BurinTensor *burin_less_zero_point(BurinCall *c, BurinTensor *x, int zero_point);

G_END_DECLS
