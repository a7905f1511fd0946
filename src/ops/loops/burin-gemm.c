#include "ops/loops/burin-gemm.h"

#include "ops/burin-operator.h"
#include "ops/loops/burin-parallel.h"

#include <cblas.h>

/* Parts start at multiples of this, so that they keep whole cache lines and register tiles. */
#define PART_ALIGNMENT 16

const char *
burin_get_blas_kernel(void)
{
  return openblas_get_corename();
}

static void
multiply_integers(const BurinGemm *g)
{
  const guint64 *a = g->a, *b = g->b;
  gint64 b_step = g->transpose_b ? g->b_pitch : 1;
  for (gint64 i = 0; i < g->m; i++) {
    guint64 *row = (guint64 *)g->c + i * g->c_pitch;
    if (!g->accumulate)
      memset(row, 0, g->n * sizeof *row);
    for (gint64 p = 0; p < g->k; p++) {
      guint64 factor = g->transpose_a ? a[p * g->a_pitch + i] : a[i * g->a_pitch + p];
      const guint64 *other = b + (g->transpose_b ? p : p * g->b_pitch);
      for (gint64 j = 0; j < g->n; j++)
        row[j] += factor * other[j * b_step];
    }
  }
}

static void
multiply(const BurinGemm *g)
{
  enum CBLAS_TRANSPOSE a_form = g->transpose_a ? CblasTrans : CblasNoTrans,
                       b_form = g->transpose_b ? CblasTrans : CblasNoTrans;
  if (g->dtype == BURIN_DTYPE_FLOAT32 && g->m == 1)
    cblas_sgemv(CblasRowMajor, g->transpose_b ? CblasNoTrans : CblasTrans,
                g->transpose_b ? g->n : g->k, g->transpose_b ? g->k : g->n, 1, g->b, g->b_pitch,
                g->a, g->transpose_a ? g->a_pitch : 1, 1, g->c, 1);
  else if (g->dtype == BURIN_DTYPE_FLOAT32)
    cblas_sgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, g->accumulate, g->c, g->c_pitch);
  else if (g->dtype == BURIN_DTYPE_FLOAT64)
    cblas_dgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, g->accumulate, g->c, g->c_pitch);
  else
    multiply_integers(g);
}

static void
multiply_part(gint64 begin, gint64 end, gpointer data)
{
  BurinGemm g = *(BurinGemm *)data;
  gint64 size = burin_dtype_size(g.dtype), first = begin * PART_ALIGNMENT;
  if (g.m > g.n) {
    g.m = MIN(end * PART_ALIGNMENT, g.m) - first;
    g.a = (const char *)g.a + first * (g.transpose_a ? 1 : g.a_pitch) * size;
    g.c = (char *)g.c + first * g.c_pitch * size;
  } else {
    g.n = MIN(end * PART_ALIGNMENT, g.n) - first;
    g.b = (const char *)g.b + first * (g.transpose_b ? g.b_pitch : 1) * size;
    g.c = (char *)g.c + first * size;
  }
  if (!g.accumulate && (g.m == 1 || g.k == 0))
    for (gint64 i = 0; i < g.m; i++)
      memset((char *)g.c + i * g.c_pitch * size, 0, g.n * size);
  if (g.k > 0)
    multiply(&g);
}

void
burin_gemm(BurinGemm g)
{
  static gsize ready;
  if (g_once_init_enter(&ready)) {
    /* Its own threads would spin against ours. */
    openblas_set_num_threads(1);
    g_once_init_leave(&ready, TRUE);
  }
  if (g.m == 0 || g.n == 0)
    return;
  g.a_pitch = g.a_pitch ? g.a_pitch : g.transpose_a ? g.m : g.k;
  g.b_pitch = g.b_pitch ? g.b_pitch : g.transpose_b ? g.k : g.n;
  g.c_pitch = g.c_pitch ? g.c_pitch : g.n;
  burin_parallel_for((MAX(g.m, g.n) + PART_ALIGNMENT - 1) / PART_ALIGNMENT,
                     MAX(MIN(g.m, g.n), 8) * g.k, multiply_part, &g);
}
