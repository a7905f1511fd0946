/* Cuts a matrix product into a part for each thread, and gives each to the code that suits it. */

#include "ops/loops/burin-gemm.h"

#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-tiles.h"

#include <cblas.h>

/* Parts start at multiples of these, so that they keep whole register tiles and cache lines. */
enum { ROW_UNIT = 8, COLUMN_UNIT = 16 };
/* The most of b that is gathered, or of a product that is done, between looks at cancellation. */
enum { GATHERED_SIDE = 256, MAX_UNINTERRUPTED_SIDE = 2048 };
/* OpenBLAS keeps to the calling thread for a product of up to 64³ multiplications, and for a vector
 * times a matrix of fewer than 9216 elements. Only speed depends on these. */
enum { UNSHARED_CUBE_SIDE = 64, UNSHARED_ELEMENTS = 8192 };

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

/* The product that gives a rectangle of the result, cut off at its edges. */
static BurinGemm
take_part(BurinGemm g, gint64 row, gint64 n_rows, gint64 column, gint64 n_columns)
{
  g.m = MIN(n_rows, g.m - row);
  g.n = MIN(n_columns, g.n - column);
  if (g.k > 0)
    g.a = offset(&g, g.a, row * (g.transpose_a ? 1 : g.a_pitch));
  g.c = offset(&g, g.c, row * g.c_pitch + column);
  if (g.bias)
    g.bias = offset(&g, g.bias, row);
  if (g.b_columns)
    g.b_columns += column;
  else if (g.k > 0)
    g.b = offset(&g, g.b, column * (g.transpose_b ? g.b_pitch : 1));
  return g;
}

/* The product that gives some terms of every sum, for a b that is not gathered. */
static BurinGemm
take_terms(BurinGemm g, gint64 first, gint64 n_terms)
{
  g.k = MIN(n_terms, g.k - first);
  g.a = offset(&g, g.a, first * (g.transpose_a ? g.a_pitch : 1));
  g.b = offset(&g, g.b, first * (g.transpose_b ? 1 : g.b_pitch));
  return g;
}

static void
add_integer_product(const BurinGemm *g)
{
  gint64 step = g->transpose_b ? g->b_pitch : 1;
  for (gint64 i = 0; i < g->m && !burin_parallel_is_cancelled(); i++) {
    for (gint64 p = 0; p < g->k; p++) {
      const void *factor =
          offset(g, g->a, g->transpose_a ? p * g->a_pitch + i : i * g->a_pitch + p);
      const void *b_row = offset(g, g->b, g->transpose_b ? p : p * g->b_pitch);
      void *c_row = offset(g, g->c, i * g->c_pitch);
      if (g->dtype == BURIN_GEMM_PAIRS) {
        const gint16 *x = factor;
        const gint16 *y = b_row;
        guint32 *sums = c_row;
        for (gint64 j = 0; j < g->n; j++)
          sums[j] += x[0] * y[2 * j * step] + x[1] * y[2 * j * step + 1];
      } else {
        const guint64 *x = factor;
        const guint64 *y = b_row;
        guint64 *sums = c_row;
        for (gint64 j = 0; j < g->n; j++)
          sums[j] += *x * y[j * step];
      }
    }
  }
}

static gboolean
is_row_times_matrix(const BurinGemm *g)
{
  return g->dtype == BURIN_DTYPE_FLOAT32 && g->m == 1;
}

static void
add_blas_product(const BurinGemm *g)
{
  enum CBLAS_TRANSPOSE a_form = g->transpose_a ? CblasTrans : CblasNoTrans;
  enum CBLAS_TRANSPOSE b_form = g->transpose_b ? CblasTrans : CblasNoTrans;
  gint64 a_step = g->transpose_a ? g->a_pitch : 1;
  if (is_row_times_matrix(g) && g->transpose_b)
    cblas_sgemv(CblasRowMajor, CblasNoTrans, g->n, g->k, 1, g->b, g->b_pitch, g->a, a_step, 1, g->c,
                1);
  else if (is_row_times_matrix(g))
    cblas_sgemv(CblasRowMajor, CblasTrans, g->k, g->n, 1, g->b, g->b_pitch, g->a, a_step, 1, g->c,
                1);
  else if (g->dtype == BURIN_DTYPE_FLOAT32)
    cblas_sgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, 1, g->c, g->c_pitch);
  else
    cblas_dgemm(CblasRowMajor, a_form, b_form, g->m, g->n, g->k, 1, g->a, g->a_pitch, g->b,
                g->b_pitch, 1, g->c, g->c_pitch);
}

/* The library's host may have left OpenBLAS its threads, which would spin against ours and slow a
 * product up to twentyfold. So it gets pieces that it finds too small to share out. */
static void
add_blas_product_in_pieces(const BurinGemm *g)
{
  gint64 width = UNSHARED_CUBE_SIDE;
  gint64 depth = UNSHARED_CUBE_SIDE;
  /* These pieces are long in the direction in which b lies in memory. */
  if (is_row_times_matrix(g) && g->transpose_b) {
    depth = MIN(g->k, UNSHARED_ELEMENTS / ROW_UNIT);
    width = UNSHARED_ELEMENTS / depth / ROW_UNIT * ROW_UNIT;
  } else if (is_row_times_matrix(g)) {
    width = MIN(g->n, UNSHARED_ELEMENTS / ROW_UNIT);
    depth = UNSHARED_ELEMENTS / width / ROW_UNIT * ROW_UNIT;
  }
  for (gint64 row = 0; row < g->m; row += UNSHARED_CUBE_SIDE) {
    for (gint64 column = 0; column < g->n; column += width) {
      BurinGemm part = take_part(*g, row, UNSHARED_CUBE_SIDE, column, width);
      for (gint64 first = 0; first < g->k; first += depth) {
        BurinGemm piece = take_terms(part, first, depth);
        add_blas_product(&piece);
      }
    }
  }
}

/* c += a × b, whatever the product says of accumulating and of a bias. */
static void
add_product(const BurinGemm *g)
{
  if (g->dtype != BURIN_DTYPE_FLOAT32 && g->dtype != BURIN_DTYPE_FLOAT64)
    add_integer_product(g);
  else if (openblas_get_num_threads() > 1)
    add_blas_product_in_pieces(g);
  else
    add_blas_product(g);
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
add_gathered_product(const BurinGemm *g)
{
  gsize size = burin_dtype_size(g->dtype);
  void *tile = burin_thread_scratch(BURIN_SCRATCH_PRODUCT, GATHERED_SIDE * g->n * size);
  for (gint64 first = 0; first < g->k && !burin_parallel_is_cancelled(); first += GATHERED_SIDE) {
    gint64 depth = MIN(GATHERED_SIDE, g->k - first);
    for (gint64 p = 0; p < depth; p++) {
      gint64 row = g->b_rows[first + p];
      for (gint64 j = 0; j < g->n; j++)
        copy_element(tile, p * g->n + j, g->b, row + g->b_columns[j], size);
    }
    BurinGemm dense = {
        .dtype = g->dtype,
        .m = g->m,
        .n = g->n,
        .k = depth,
        .a = offset(g, g->a, first * (g->transpose_a ? g->a_pitch : 1)),
        .b = tile,
        .c = g->c,
        .a_pitch = g->a_pitch,
        .b_pitch = g->n,
        .c_pitch = g->c_pitch,
        .transpose_a = g->transpose_a,
    };
    add_product(&dense);
  }
}

static gboolean
suits_tile_kernels(const BurinGemm *g)
{
  if (choice.tiles == NULL || g->k == 0 || burin_dtype_size(g->dtype) != 4)
    return FALSE;
  /* A single row reads each element of b once, so packing b would not pay. */
  return !is_row_times_matrix(g) || g->b_rows != NULL;
}

static void
start_from_bias(const BurinGemm *g)
{
  gsize size = burin_dtype_size(g->dtype);
  for (gint64 i = 0; i < g->m; i++) {
    char *row = offset(g, g->c, i * g->c_pitch);
    memset(row, 0, g->n * size);
    for (gint64 j = 0; g->bias && j < g->n; j++)
      copy_element(row, j, g->bias, i, size);
  }
}

static void
multiply(const BurinGemm *g)
{
  if (suits_tile_kernels(g)) {
    choice.tiles->multiply(g);
    return;
  }
  if (!g->accumulate)
    start_from_bias(g);
  if (g->k == 0)
    return;
  gint64 width = g->b_rows ? GATHERED_SIDE : MAX_UNINTERRUPTED_SIDE;
  for (gint64 row = 0; row < g->m; row += MAX_UNINTERRUPTED_SIDE) {
    for (gint64 column = 0; column < g->n && !burin_parallel_is_cancelled(); column += width) {
      BurinGemm part = take_part(*g, row, MAX_UNINTERRUPTED_SIDE, column, width);
      if (g->b_rows)
        add_gathered_product(&part);
      else
        add_product(&part);
    }
  }
}

/* The result, cut into a grid with one part for each thread. */
typedef struct {
  BurinGemm whole;
  gint64 height;
  gint64 width;
  gint64 n_across;
} ProductGrid;

/* The length of one of @n_parts, rounded up to a multiple of @unit. */
static gint64
share(gint64 total, gint64 n_parts, gint64 unit)
{
  return (total + n_parts * unit - 1) / (n_parts * unit) * unit;
}

static void
multiply_parts(gint64 begin, gint64 end, gpointer data)
{
  const ProductGrid *grid = data;
  for (gint64 i = begin; i < end; i++) {
    gint64 row = i / grid->n_across * grid->height;
    gint64 column = i % grid->n_across * grid->width;
    BurinGemm part = take_part(grid->whole, row, grid->height, column, grid->width);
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
  if (g.a_pitch == 0)
    g.a_pitch = g.transpose_a ? g.m : g.k;
  if (g.b_pitch == 0)
    g.b_pitch = g.transpose_b ? g.k : g.n;
  if (g.c_pitch == 0)
    g.c_pitch = g.n;

  /* A part costs its multiplications, and about as much as eight of them for each element read. */
  ProductGrid grid = {.whole = g};
  gint64 n_threads = burin_parallel_get_threads();
  gint64 least_cost = G_MAXINT64;
  for (gint64 n_down = 1; n_down <= n_threads; n_down++) {
    gint64 height = share(g.m, n_down, ROW_UNIT);
    gint64 width = share(g.n, n_threads / n_down, COLUMN_UNIT);
    gint64 cost = (MIN(height, g.m) + 8) * (MIN(width, g.n) + 8);
    if (cost < least_cost) {
      least_cost = cost;
      grid.height = height;
      grid.width = width;
      grid.n_across = (g.n + width - 1) / width;
    }
  }
  gint64 n_parts = (g.m + grid.height - 1) / grid.height * grid.n_across;
  burin_parallel_for(n_parts, least_cost / 16 * MIN(g.k, 1 << 20), multiply_parts, &grid);
}
