/* The statistics of a tensor: range, mean, deviation, and counts of special values. */

#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

/* The first four figures cover the finite elements, and are NaN when there is none. Complex
 * numbers count by their magnitude. Of strings, only the empty ones are counted, as zeros. */
typedef struct {
  double minimum, maximum, mean, deviation;
  gint64 count, zeros, nans, infinities;
  /* Flat indices of the first such element, or -1. */
  gint64 minimum_at, maximum_at, nan_at, infinity_at;
} BurinStats;

/* The statistics of no elements. */
void burin_stats_init(BurinStats *stats);
void burin_tensor_compute_stats(const BurinTensor *self, BurinStats *stats);

G_END_DECLS
