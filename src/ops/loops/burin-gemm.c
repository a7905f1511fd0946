#include "ops/loops/burin-gemm.h"

#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-tiles.h"

#include <cblas.h>

/* Parts start at multiples of these, so that they keep whole register tiles and cache lines. */
enum { ROW_UNIT = 8, COLUMN_UNIT = 16 };
/* The most of b that is gathered, or of a product that is done, between looks at cancellation. */
enum { GATHERED_SIDE = 256, MAX_UNINTERRUPTED_SIDE = 2048 };

static struct {
  const BurinTileKernels *tiles;
  char description[64];
} choice;

static void
choose_kernels(void)
{
  static gsize ready;
  if (!g_once_init_enter(&ready))
    return;
  const char *wish = g_getenv("BURIN_GEMM");
  /* Its own threads would spin against ours. */
  openblas_set_num_threads(1);
  if (g_strcmp0(wish, "openblas") != 0) {
    const BurinTileKernels *wide =
        g_strcmp0(wish, "avx2") != 0 ? burin_tile_kernels_avx512() : NULL;
    choice.tiles = wide ? wide : burin_tile_kernels_avx2();
  }
  g_snprintf(choice.description, sizeof choice.description, "%s%s%s", openblas_get_corename(),
             choice.tiles ? " + Burin " : "", choice.tiles ? choice.tiles->name : "");
  g_once_init_leave(&ready, TRUE);
}

const char *
burin_get_blas_kernel(void)
{
  choose_kernels();
  return choice.description;
}

const BurinTileKernels *
burin_get_tile_kernels(void)
{
  choose_kernels();
  return choice.tiles;
}

gboolean
burin_gemm_has_quads(void)
{
  return burin_get_tile_kernels() && choice.tiles->has_quads;
}

static char *
offset(const BurinGemm *g, const void *base, gint64 n_elements)
{
  return (char *)base + n_elements * (gint64)burin_dtype_size(g->dtype);
}

static BurinGemm
take_part(BurinGemm g, gint64 row, gint64 n_rows, gint64 column, gint64 n_columns)
{
  g.m = MIN(n_rows, g.m - row);
  g.n = MIN(n_columns, g.n - column);
  g.a = offset(&g, g.a, g.k ? row * (g.transpose_a ? 1 : g.a_pitch) : 0);
  g.c = offset(&g, g.c, row * g.c_pitch + column);
  g.bias = g.bias ? offset(&g, g.bias, row) : NULL;
  if (g.b_columns)
    g.b_columns += column;
  else if (g.k > 0)
    g.b = offset(&g, g.b, column * (g.transpose_b ? g.b_pitch : 1));
  return g;
}

static void
add_integer_product(const BurinGemm *g)
{
  gint64 step = g->transpose_b ? g->b_pitch : 1;
  for (gint64 i = 0; i < g->m && !burin_parallel_is_cancelled(); i++)
    for (gint64 p = 0; p < g->k; p++) {
      const void *a = offset(g, g->a, g->transpose_a ? p * g->a_pitch + i : i * g->a_pitch + p),
                 *b = offset(g, g->b, g->transpose_b ? p : p * g->b_pitch);
      void *c = offset(g, g->c, i * g->c_pitch);
      const gint16 *x = a, *y = b;
      if (g->dtype == BURIN_GEMM_PAIRS)
        for (gint64 j = 0; j < g->n; j++)
          ((guint32 *)c)[j] += x[0] * y[2 * j * step] + x[1] * y[2 * j * step + 1];
      else
        for (gint64 j = 0; j < g->n; j++)
          ((guint64 *)c)[j] += *(const guint64 *)a * ((const guint64 *)b)[j * step];
    }
}

static void
multiply_plainly(const BurinGemm *g)
{
  enum CBLAS_TRANSPOSE a_form = g->transpose_a ? CblasTrans : CblasNoTrans,
                       b_form = g->transpose_b ? CblasTrans : CblasNoTrans;
  if (g->dtype == BURIN_DTYPE_FLOAT32 && g->m == 1)
    cblas_sgemv(CblasRowMajor, g->transpose_b ? CblasNoTrans : CblasTrans,
                g->transpose_b ? g->n : g->k, g->transpose_b ? g->k : g->n, 1, g->b, g->b_pitch,
                g->a, g->transpose_a ? g->a_pitch : 1, 1, g->c, 1);
  else if (g->dtype == BURIN_DTYPE_FLOAT32)
    cblas_sgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, 1, g->c, g->c_pitch);
  else if (g->dtype == BURIN_DTYPE_FLOAT64)
    cblas_dgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, 1, g->c, g->c_pitch);
  else
    add_integer_product(g);
}

/* Copies element @source of @from to element @target of @to, for either size of element. */
static inline void
copy_element(void *to, gint64 target, const void *from, gint64 source, gsize size)
{
  if (size == 4)
    memcpy((char *)to + 4 * target, (const char *)from + 4 * source, 4);
  else
    memcpy((char *)to + 8 * target, (const char *)from + 8 * source, 8);
}

static void
gather_and_multiply(const BurinGemm *g)
{
  gsize size = burin_dtype_size(g->dtype);
  void *tile = burin_thread_scratch(BURIN_SCRATCH_PRODUCT, GATHERED_SIDE * g->n * size);
  for (gint64 first = 0; first < g->k && !burin_parallel_is_cancelled(); first += GATHERED_SIDE) {
    gint64 depth = MIN(GATHERED_SIDE, g->k - first);
    for (gint64 p = 0; p < depth; p++)
      for (gint64 j = 0, row = g->b_rows[first + p]; j < g->n; j++)
        copy_element(tile, p * g->n + j, g->b, row + g->b_columns[j], size);
    multiply_plainly(&(BurinGemm){g->dtype, g->m, g->n, depth,
                                  offset(g, g->a, first * (g->transpose_a ? g->a_pitch : 1)), tile,
                                  g->c, g->a_pitch, g->n, g->c_pitch, g->transpose_a});
  }
}

static void
multiply(const BurinGemm *g)
{
  if (choice.tiles && g->k > 0 && burin_dtype_size(g->dtype) == 4 &&
      (g->dtype != BURIN_DTYPE_FLOAT32 || g->m > 1 || g->b_rows)) {
    choice.tiles->multiply(g);
    return;
  }
  gsize size = burin_dtype_size(g->dtype);
  for (gint64 i = 0; !g->accumulate && i < g->m; i++) {
    char *row = memset(offset(g, g->c, i * g->c_pitch), 0, g->n * size);
    for (gint64 j = 0; g->bias && j < g->n; j++)
      copy_element(row, j, g->bias, i, size);
  }
  gint64 width = g->b_rows ? GATHERED_SIDE : MAX_UNINTERRUPTED_SIDE;
  for (gint64 row = 0; g->k > 0 && row < g->m; row += MAX_UNINTERRUPTED_SIDE)
    for (gint64 column = 0; column < g->n && !burin_parallel_is_cancelled(); column += width) {
      BurinGemm part = take_part(*g, row, MAX_UNINTERRUPTED_SIDE, column, width);
      (g->b_rows ? gather_and_multiply : multiply_plainly)(&part);
    }
}

/* The result, cut into a grid with one part for each thread. */
typedef struct {
  BurinGemm whole;
  gint64 height, width, n_across;
} Grid;

static gint64
share(gint64 total, gint64 n_parts, gint64 unit)
{
  return (total + n_parts * unit - 1) / (n_parts * unit) * unit;
}

static void
multiply_parts(gint64 begin, gint64 end, gpointer data)
{
  const Grid *grid = data;
  for (gint64 i = begin; i < end; i++) {
    BurinGemm part = take_part(grid->whole, i / grid->n_across * grid->height, grid->height,
                               i % grid->n_across * grid->width, grid->width);
    multiply(&part);
  }
}

gint64
burin_gemm_batch_cost(const BurinGemm *g, gint64 count)
{
  gint64 n_threads = burin_parallel_get_threads();
  gboolean whole = count % n_threads == 0 || count >= 4 * n_threads;
  return whole ? g->m * g->n * (MIN(g->k, 1 << 20) / 16 + 1) : 0;
}

void
burin_gemm(BurinGemm g)
{
  choose_kernels();
  if (g.m == 0 || g.n == 0)
    return;
  g.a_pitch = g.a_pitch ? g.a_pitch : g.transpose_a ? g.m : g.k;
  g.b_pitch = g.b_pitch ? g.b_pitch : g.transpose_b ? g.k : g.n;
  g.c_pitch = g.c_pitch ? g.c_pitch : g.n;

  /* A part costs its multiplications, and about as much as eight of them for each element read. */
  Grid grid = {g};
  gint64 n_threads = burin_parallel_get_threads(), least = G_MAXINT64;
  for (gint64 n_down = 1; n_down <= n_threads; n_down++) {
    gint64 height = share(g.m, n_down, ROW_UNIT),
           width = share(g.n, n_threads / n_down, COLUMN_UNIT),
           cost = (MIN(height, g.m) + 8) * (MIN(width, g.n) + 8);
    if (cost < least) {
      least = cost;
      grid = (Grid){g, height, width, (g.n + width - 1) / width};
    }
  }
  burin_parallel_for((g.m + grid.height - 1) / grid.height * grid.n_across,
                     least / 16 * MIN(g.k, 1 << 20), multiply_parts, &grid);
}
