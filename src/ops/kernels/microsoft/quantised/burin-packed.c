/* Unpacks rows of a packed matrix, and multiplies by them while they are in the cache. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/microsoft/quantised/burin-packed.h"

enum { TILE_ROWS = 64, MAX_DOTTED_ROWS = 3, LANES = 8 };

typedef gint32 Codes __attribute__((vector_size(LANES * sizeof(gint32))));

BURIN_INLINE float
zero_point(const BurinPackedMatrix *matrix, gint64 row, gint64 block, int bits)
{
  if (matrix->packed_zeros)
    return (float)burin_packed_code(matrix->packed_zeros,
                                    row * matrix->zero_row_bits + block * bits, bits);
  if (matrix->float_zeros)
    return matrix->float_zeros[row * matrix->n_blocks + block];
  return (float)(1 << (bits - 1));
}

/* Eight codes take as many bytes as one takes bits. */
BURIN_INLINE void
unpack_lanes(float *y, const guint8 *bytes, int bits, float zero, float scale)
{
  guint32 word = 0;
  memcpy(&word, bytes, bits);
  Codes codes = (Codes){0} + (gint32)GUINT32_FROM_LE(word);
  codes = codes >> (Codes){0, 1, 2, 3, 4, 5, 6, 7} * bits & ((1 << bits) - 1);
  *(BurinFloat8 *)y = (__builtin_convertvector(codes, BurinFloat8) - zero) * scale;
}

BURIN_INLINE void
unpack_blocks(const BurinPackedMatrix *matrix, gint64 row, float *restrict y, int bits)
{
  const guint8 *codes = matrix->codes + row * matrix->row_bytes;
  for (gint64 block = 0, i = 0; i < matrix->depth; block++) {
    gint64 end = MIN(i + matrix->block, matrix->depth);
    float scale = matrix->scales[row * matrix->n_blocks + block];
    float zero = zero_point(matrix, row, block, bits);
    for (; bits <= 4 && i % LANES == 0 && i + LANES <= end; i += LANES)
      unpack_lanes(y + i, codes + (guint64)i / LANES * bits, bits, zero, scale);
    for (; i < end; i++)
      y[i] =
          ((float)(bits == 8 ? codes[i] : burin_packed_code(codes, i * bits, bits)) - zero) * scale;
  }
}

static void
unpack_groups(const BurinPackedMatrix *matrix, gint64 row, float *y)
{
  const guint8 *codes = matrix->codes + row * matrix->row_bytes;
  for (gint64 i = 0; i < matrix->depth; i++)
    y[i] = ((float)burin_packed_code(codes, i * matrix->bits, matrix->bits) -
            zero_point(matrix, row, matrix->groups[i], matrix->bits)) *
           matrix->scales[row * matrix->n_blocks + matrix->groups[i]];
}

static void
look_up_row(const BurinPackedMatrix *matrix, gint64 row, float *y)
{
  gint64 first = row * matrix->depth;
  for (gint64 at = first; at < first + matrix->depth;) {
    gint64 block = at / matrix->block;
    for (; at < MIN((block + 1) * matrix->block, first + matrix->depth); at++)
      y[at - first] = matrix->codebook[burin_packed_code(matrix->codes, (at ^ 1) * 4, 4)] *
                      matrix->scales[block];
  }
}

BURIN_VECTORIZED static void
unpack_row(BurinPackedMatrix matrix, gint64 row, float *y)
{
  if (matrix.codebook)
    look_up_row(&matrix, row, y);
  else if (matrix.groups)
    unpack_groups(&matrix, row, y);
  else if (matrix.bits == 2)
    unpack_blocks(&matrix, row, y, 2);
  else if (matrix.bits == 4)
    unpack_blocks(&matrix, row, y, 4);
  else if (matrix.bits == 8)
    unpack_blocks(&matrix, row, y, 8);
  else
    unpack_blocks(&matrix, row, y, matrix.bits);
}

/* Four sums, so that no addition waits for the last. */
BURIN_VECTORIZED static float
dot(const float *a, const float *b, gint64 n)
{
  enum { N_SUMS = 4, STEP = N_SUMS * LANES };
  BurinFloat8 sums[N_SUMS] = {0};
  gint64 i = 0;
  for (; i + STEP <= n; i += STEP) {
#pragma GCC unroll 4
    for (int j = 0; j < N_SUMS; j++)
      sums[j] += ((const BurinFloat8 *)(a + i))[j] * ((const BurinFloat8 *)(b + i))[j];
  }
  BurinFloat8 sum = sums[0] + sums[1] + (sums[2] + sums[3]);
  float total = sum[0] + sum[1] + (sum[2] + sum[3]) + (sum[4] + sum[5] + (sum[6] + sum[7]));
  for (; i < n; i++)
    total += a[i] * b[i];
  return total;
}

typedef struct {
  const BurinPackedMatrix *matrix;
  float *y;
  const float *x;
  gint64 n_rows;
} PackedProduct;

static void
multiply_tiles(gint64 begin, gint64 end, gpointer data)
{
  const PackedProduct *job = data;
  gint64 width = job->matrix->n_rows;
  gint64 depth = job->matrix->depth;
  gboolean is_dotted = job->n_rows <= MAX_DOTTED_ROWS;
  gint64 step = is_dotted ? 1 : TILE_ROWS;
  float *tile = burin_thread_scratch(BURIN_SCRATCH_TILE, MIN(step, width) * depth * sizeof *tile);
  for (gint64 first = begin * TILE_ROWS; first < MIN(end * TILE_ROWS, width); first += step) {
    gint64 count = MIN(step, width - first);
    if (first % TILE_ROWS == 0 && burin_parallel_is_cancelled())
      return;
    for (gint64 i = 0; i < count; i++)
      unpack_row(*job->matrix, first + i, tile + i * depth);
    for (gint64 i = 0; is_dotted && i < job->n_rows; i++)
      job->y[i * width + first] = dot(job->x + i * depth, tile, depth);
    if (!is_dotted)
      burin_gemm((BurinGemm){
          .dtype = BURIN_DTYPE_FLOAT32,
          .m = job->n_rows,
          .n = count,
          .k = depth,
          .a = job->x,
          .b = tile,
          .c = job->y + first,
          .c_pitch = width,
          .transpose_b = TRUE,
      });
  }
}

void
burin_packed_multiply(const BurinPackedMatrix *matrix, float *y, const float *x, gint64 n_rows)
{
  PackedProduct job = {.matrix = matrix, .y = y, .x = x, .n_rows = n_rows};
  burin_parallel_for((matrix->n_rows + TILE_ROWS - 1) / TILE_ROWS,
                     TILE_ROWS * matrix->depth * (n_rows / 16 + 1), multiply_tiles, &job);
}

BURIN_VECTORIZED static void
round_block(float *restrict y, const float *x, gint64 n)
{
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (gint64 i = 0; i < n; i++)
    largest = fabsf(x[i]) > largest ? fabsf(x[i]) : largest;
  float inverse = isfinite(127 / largest) ? 127 / largest : 0;
  for (gint64 i = 0; i < n; i++)
    y[i] = nearbyintf(x[i] * inverse) * (largest / 127);
}

const float *
burin_round_to_bytes(BurinCall *c, const BurinPackedMatrix *matrix, const float *x, gint64 n_rows)
{
  gint64 depth = matrix->depth;
  float *y = burin_new(c, float, burin_checked_product(c, n_rows, depth));
  for (gint64 row = 0; row < n_rows; row++)
    for (gint64 i = 0; i < depth; i += matrix->block)
      round_block(y + row * depth + i, x + row * depth + i, MIN(matrix->block, depth - i));
  return y;
}

void
burin_expect_count(BurinCall *c, int input, BurinDim count)
{
  if (!burin_has_input(c, input) || c->in[input].rank < 0)
    return;
  BurinDim found = burin_product(c->in[input].rank, c->in[input].dims);
  gboolean is_known = burin_dim_is_constant(found) && burin_dim_is_constant(count);
  burin_require(c, is_known ? found.value == count.value : !c->running,
                _("input %s has %" PRId64 " elements, but needs %" PRId64),
                burin_signature_get_input(c->operation->signature, input)->name, found.value,
                count.value);
}

gint64
burin_setting_within(BurinCall *c, const char *name, gint64 least, gint64 most)
{
  gint64 value = burin_setting_int(c, name);
  burin_require(c, value >= least && value <= most,
                _("attribute “%s” holds %" PRId64 ", which is out of range"), name, value);
  return value;
}

BurinDim
burin_packed_bytes(BurinDim n_codes, gint64 bits)
{
  return burin_dim_ceil_div(burin_dim_mul(n_codes, burin_dim(bits)), burin_dim(8));
}
