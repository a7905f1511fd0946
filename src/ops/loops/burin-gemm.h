/* Matrix products, through OpenBLAS on Burin's own threads. */

#pragma once

#include "tensor/burin-dtype.h"

G_BEGIN_DECLS

/* c = a × b, or c += a × b, for row-major matrices of float32, float64, int64 or uint64. */
typedef struct {
  BurinDType dtype;
  gint64 m, n, k;
  const void *a, *b;
  void *c;
  gint64 a_pitch, b_pitch, c_pitch; /* in elements; 0 for dense */
  gboolean transpose_a, transpose_b;
  gboolean accumulate;
} BurinGemm;

void burin_gemm(BurinGemm product);

G_END_DECLS
