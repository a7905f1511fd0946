/* Matrix products on Burin's own threads: through OpenBLAS, or through the kernels of
 * burin-tiles.h on the processors that they are for. */

#pragma once

#include "tensor/burin-dtype.h"

G_BEGIN_DECLS

/* Each element of a and b is two int16 that are neighbours along k, and those of c are int32. */
#define BURIN_GEMM_PAIRS BURIN_DTYPE_INT32
/* Likewise with four bytes, unsigned in a and signed in b. Only if burin_gemm_has_quads(). */
#define BURIN_GEMM_QUADS BURIN_DTYPE_UINT32

/* c = a × b, or c += a × b, for row-major matrices of float32, float64, 64-bit integers or those.
 */
typedef struct {
  BurinDType dtype;
  gint64 m, n, k;
  const void *a, *b;
  void *c;
  gint64 a_pitch, b_pitch, c_pitch; /* in elements; 0 for dense */
  gboolean transpose_a, transpose_b;
  gboolean accumulate;
  /* If given, each row of c starts from its element of this, and @accumulate is FALSE. */
  const void *bias;
  /* If given, element (i, j) of b is b[b_rows[i] + b_columns[j]]. That is how a convolution sees
   * its image without unfolding it. The columns' offsets never fall. */
  const gint64 *b_rows, *b_columns;
  /* A hint that b is a weight, and so in no cache, while a has just been computed. */
  gboolean b_is_cold;
} BurinGemm;

void burin_gemm(BurinGemm product);
gboolean burin_gemm_has_quads(void);
/* The cost to give a parallel loop over @count such products. A few large ones are each shared out
 * among the threads instead, and for those it is 0. */
gint64 burin_gemm_batch_cost(const BurinGemm *product, gint64 count);

/* The kernel that OpenBLAS chose for this processor, such as "Zen". */
const char *burin_get_blas_kernel(void);

G_END_DECLS
