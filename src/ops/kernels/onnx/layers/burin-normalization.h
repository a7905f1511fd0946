/* Layer normalization, for the operators that do it after something else. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* Over the last axis. The tensors have one working type, and @y may be @x. */
typedef struct {
  BurinTensor *x;
  BurinTensor *y;
  BurinTensor *gains;
  BurinTensor *shifts; /* or NULL */
  gboolean is_centered;
  /* Whether outputs 1 and 2 are the means and the inverse deviations. */
  gboolean gives_statistics;
} BurinLayerNorm;

/* With the node's attribute `epsilon`. */
void burin_normalize_layer(BurinCall *c, BurinLayerNorm norm);

G_END_DECLS
