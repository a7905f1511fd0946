/* Linear quantization, and the products of quantized tensors. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/onnx/layers/burin-quantization.h"
#include "ops/kernels/onnx/layers/burin-sliding-window.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

/* Elements in one run share a scale and a zero point, or each have the next one. */
typedef struct {
  gint64 inner, length; /* of the axes after the chosen one, and of that one */
  gint64 block;
  gint64 n_blocks;
} Granularity;

static gboolean
may_be_single(const BurinOperand *x)
{
  return x->rank < 0 || (x->rank <= 1 && burin_dim_equal(burin_product(x->rank, x->dims),
                                                         burin_dim(1)) != BURIN_NO);
}

static void
check_scales(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_shaped(c, 0);
  gint64 block = burin_setting_int(c, "block_size");
  burin_require(c, block >= 0, _("the block size is %" PRId64), block);
  if (may_be_single(&c->in[1]) && (!burin_has_input(c, 2) || may_be_single(&c->in[2])))
    return;
  int axis = x->rank == 1 ? 0 : burin_axis(c, burin_setting_int_or(c, "axis", 1), x->rank);
  BurinDim dims[BURIN_MAX_RANK];
  memcpy(dims, x->dims, x->rank * sizeof *dims);
  dims[axis] = burin_dim_ceil_div(dims[axis], burin_dim(MAX(block, 1)));
  for (int i = 1; i <= 2; i++)
    burin_expect(c, i, block ? x->rank : 1, block ? dims : dims + axis);
}

typedef struct QuantizationJob QuantizationJob;
struct QuantizationJob {
  void (*convert)(const QuantizationJob *job, gint64 at, gint64 n, gint64 parameter, gint64 step);
  const float *x;
  const float *scales;
  const float *zeros;
  float *y;
  Granularity grain;
  float low;
  float high;
  BurinDType precision;
};

static void
convert_range(gint64 begin, gint64 end, gpointer data)
{
  const QuantizationJob *job = data;
  const Granularity g = job->grain;
  for (gint64 at = begin, n; at < end; at += n) {
    gint64 row = at / g.inner;
    gint64 column = at % g.inner;
    gint64 place = row % g.length;
    if (g.block == 0 && g.inner == 1) {
      job->convert(job, at, n = MIN(g.length - place, end - at), place, 1);
    } else if (g.block == 0) {
      job->convert(job, at, n = MIN(g.inner - column, end - at), place, 0);
    } else {
      n = g.inner > 1 ? g.inner - column : MIN(g.block - place % g.block, g.length - place);
      job->convert(job, at, n = MIN(n, end - at),
                   (row / g.length * g.n_blocks + place / g.block) * g.inner + column, g.inner > 1);
    }
  }
}

static BurinTensor *
convert(BurinCall *c, QuantizationJob *job, BurinTensor *x, BurinTensor *scales, BurinTensor *y)
{
  job->grain = (Granularity){.inner = x->count, .length = 1};
  if (scales->count > 1) {
    int axis = x->rank == 1 ? 0 : burin_axis(c, burin_setting_int_or(c, "axis", 1), x->rank);
    gint64 block = burin_setting_int(c, "block_size");
    job->grain = (Granularity){
        .inner = burin_count_between_axes(x, axis + 1, x->rank),
        .length = x->dims[axis],
        .block = block,
        .n_blocks = block ? scales->dims[axis] : 0,
    };
  }
  job->x = burin_converted(c, x, BURIN_DTYPE_FLOAT32)->data;
  job->y = y->data;
  job->scales = burin_converted(c, scales, BURIN_DTYPE_FLOAT32)->data;
  job->zeros = burin_has_input(c, 2) ? burin_read(c, 2, BURIN_DTYPE_FLOAT32)
                                     : burin_new0(c, float, scales->count);
  burin_parallel_for(x->count, 2, convert_range, job);
  return y;
}

static void
quantize_rule(BurinCall *c)
{
  burin_set_dtype(
      c, 0,
      burin_setting_dtype_or(c, "output_dtype",
                             burin_has_input(c, 2) ? c->in[2].dtype : BURIN_DTYPE_UINT8));
  burin_require(c, !c->in[2].dtype || c->in[2].dtype == c->out[0].dtype,
                _("output_dtype is not the type of the zero point"));
  check_scales(c);
}

BURIN_INLINE float
round_into(float x, float zero, float low, float high)
{
  float y = nearbyintf(x) + zero;
  return y > high ? high : y >= low ? y : low;
}

BURIN_VECTORIZED static void
quantize_run(const QuantizationJob *job, gint64 at, gint64 n, gint64 parameter, gint64 step)
{
  const float *x = job->x + at;
  const float *scales = job->scales + parameter;
  const float *zeros = job->zeros + parameter;
  const float low = job->low;
  const float high = job->high;
  const float scale = *scales;
  const float zero = *zeros;
  float *restrict y = job->y + at;
  if (step == 0 && job->precision == BURIN_DTYPE_FLOAT32 && low < high) {
    for (gint64 i = 0; i < n; i++)
      y[i] = round_into(x[i] / scale, zero, low, high);
    return;
  }
  for (gint64 i = 0; i < n; i++) {
    float ratio = x[i] / scales[i * step];
    if (job->precision != BURIN_DTYPE_FLOAT32)
      ratio = burin_narrow_float_decode(job->precision,
                                        burin_narrow_float_encode(job->precision, ratio, FALSE));
    y[i] = low < high             ? round_into(ratio, zeros[i * step], low, high)
           : zeros[i * step] != 0 ? ratio + zeros[i * step]
                                  : ratio;
  }
}

BURIN_VECTORIZED static void
narrow_to_bytes(guint8 *restrict y, const float *x, gint64 n)
{
  for (gint64 i = 0; i < n; i++)
    y[i] = (guint8)(gint32)x[i];
}

/* Integer codes are whole and in range by now. */
static void
store_codes(BurinCall *c, BurinTensor *y, BurinTensor *codes)
{
  if (burin_dtype_is_integer(y->dtype) && burin_dtype_size(y->dtype) == 1)
    narrow_to_bytes(y->data, codes->data, y->count);
  else
    burin_cast_floats(c, y, codes, burin_setting_int_or(c, "saturate", 1) != 0);
}

static void
quantize(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *scales = burin_tensor(c, 1);
  BurinTensor *y = burin_output(c, 0);
  BurinDType precision = burin_setting_dtype_or(
      c, "precision", x->dtype == scales->dtype ? x->dtype : BURIN_DTYPE_FLOAT32);
  QuantizationJob job = {.convert = quantize_run, .precision = BURIN_DTYPE_FLOAT32};
  if (precision == BURIN_DTYPE_FLOAT16 || precision == BURIN_DTYPE_BFLOAT16) {
    job.precision = precision;
    x = burin_converted(c, x, precision);
    scales = burin_converted(c, scales, precision);
  }
  if (burin_dtype_is_integer(y->dtype)) {
    job.low = (float)burin_dtype_lowest(y->dtype);
    job.high = (float)burin_dtype_highest(y->dtype);
  }
  store_codes(
      c, y, convert(c, &job, x, scales, burin_temporary(c, BURIN_DTYPE_FLOAT32, x->rank, x->dims)));
}

static void
dequantize_rule(BurinCall *c)
{
  burin_set_dtype(c, 0,
                  burin_setting_dtype_or(c, "output_dtype",
                                         c->version < 19 || c->in[1].dtype == BURIN_DTYPE_FLOAT8E8M0
                                             ? BURIN_DTYPE_FLOAT32
                                             : c->in[1].dtype));
  check_scales(c);
}

BURIN_VECTORIZED static void
dequantize_run(const QuantizationJob *job, gint64 at, gint64 n, gint64 parameter, gint64 step)
{
  const float *x = job->x + at;
  const float *scales = job->scales + parameter;
  const float *zeros = job->zeros + parameter;
  float *restrict y = job->y + at;
  if (step == 0)
    for (gint64 i = 0; i < n; i++)
      y[i] = (x[i] - *zeros) * *scales;
  else
    for (gint64 i = 0; i < n; i++)
      y[i] = (x[i] - zeros[i]) * scales[i];
}

static void
dequantize(BurinCall *c)
{
  convert(c, &(QuantizationJob){dequantize_run}, burin_tensor(c, 0), burin_tensor(c, 1),
          burin_write(c, 0, BURIN_DTYPE_FLOAT32));
}

static void
dynamic_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_set_shape(c, 1, 0, NULL);
  burin_set_shape(c, 2, 0, NULL);
}

BURIN_VECTORIZED void
burin_store_bytes(BurinTensor *y, const float *x, float scale, float zero)
{
  guint8 *restrict bytes = y->data;
  const gint64 count = y->count;
  const float low = (float)burin_dtype_lowest(y->dtype);
  for (gint64 i = 0; i < count; i++)
    bytes[i] = (guint8)(gint32)round_into(x[i] / scale, zero, low, low + 255);
}

BURIN_VECTORIZED void
burin_quantize_to_bytes(guint8 *restrict y, const float *x, gint64 n, float *scale,
                        guint8 *zero_point)
{
  float low = 0;
  float high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (gint64 i = 0; i < n; i++) {
    low = x[i] < low ? x[i] : low;
    high = x[i] > high ? x[i] : high;
  }
  float step = high == low ? 1 : (high - low) / 255;
  float zero = round_into(-low / step, 0, 0, 255);
  for (gint64 i = 0; i < n; i++)
    y[i] = (guint8)round_into(x[i] / step, zero, 0, 255);
  *scale = step;
  *zero_point = (guint8)zero;
}

static void
dynamic(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  burin_quantize_to_bytes(burin_output(c, 0)->data, x->data, x->count, burin_output(c, 1)->data,
                          burin_output(c, 2)->data);
}

/* The products come as plain integer sums, and as QLinear operators that also scale. */
enum { INTEGER, QLINEAR };
enum { Y_SCALE = 6, Y_ZERO, BIAS };

static int
factor_input(BurinCall *c, int factor)
{
  return c->variant == QLINEAR ? 3 * factor : factor;
}

static int
zero_input(BurinCall *c, int factor)
{
  return c->variant == QLINEAR ? 3 * factor + 2 : factor + 2;
}

/* A scale or zero point in a shape that broadcasts to @x. A list lies along @axis. */
static BurinTensor *
parameter(BurinCall *c, int input, BurinDType dtype, const BurinTensor *x, int axis)
{
  BurinTensor *given = burin_converted(c, burin_tensor(c, input), dtype);
  gint64 dims[BURIN_MAX_RANK];
  int rank = given->count == 1 ? 0 : given->rank == 1 && axis >= 0 ? x->rank - axis : given->rank;
  gboolean fits = rank <= x->rank;
  for (int i = 0; fits && i < rank; i++) {
    dims[i] = i < given->rank ? given->dims[i] : 1;
    fits = dims[i] == 1 || dims[i] == x->dims[x->rank - rank + i];
  }
  burin_require(c, fits && (rank > 0 || given->count == 1),
                _("input %d does not fit the tensor that it applies to"), input);
  return burin_viewed(c, given, 0, rank, dims);
}

/* Signed bytes are read with their top bit flipped, which shifts a code and its zero point alike.
 */
BURIN_INLINE void
pair_codes(char *const *rows, gint64 n, guint8 flip, gint64 y_step, gint64 x_step, gint64 zero_step)
{
  gint16 *restrict y = (gint16 *)rows[0];
  const guint8 *even = (guint8 *)rows[1];
  const guint8 *odd = (guint8 *)rows[2];
  const guint8 *zeros = (guint8 *)rows[3];
  for (gint64 i = 0; i < n; i++) {
    int zero = zeros[i * zero_step] ^ flip;
    y[i * y_step] = (gint16)((even[i * x_step] ^ flip) - zero);
    y[i * y_step + 1] = (gint16)((odd[i * x_step] ^ flip) - zero);
  }
}

BURIN_VECTORIZED static void
pair_row(char *const *rows, const gint64 *steps, gint64 n, gpointer data)
{
  guint8 flip = GPOINTER_TO_UINT(data);
  if (steps[1] == 1 && steps[3] == 0)
    pair_codes(rows, n, flip, 2, 1, 0);
  else if (steps[1] == 1 && steps[3] == 1)
    pair_codes(rows, n, flip, 2, 1, 1);
  else if (steps[1] == 2 && steps[3] == 0 && rows[2] == rows[1] + 1)
    pair_codes((char *[]){rows[0], rows[1], rows[1] + 1, rows[3]}, n, flip, 2, 2, 0);
  else
    pair_codes(rows, n, flip, 2, steps[1], steps[3]);
}

/* A factor less its zero point, which if it is a list lies along @axis. For BURIN_GEMM_PAIRS,
 * neighbours along @summed_axis share an element. */
static BurinTensor *
centered(BurinCall *c, int factor, BurinDType dtype, int axis, int summed_axis)
{
  BurinTensor *x = burin_tensor(c, factor_input(c, factor));
  BurinTensor *zeros = burin_temporary(c, x->dtype, 0, x->dims);
  burin_fill(zeros, NULL);
  if (burin_has_input(c, zero_input(c, factor)))
    zeros = parameter(c, zero_input(c, factor), x->dtype, x, axis);
  if (dtype != BURIN_GEMM_PAIRS) {
    /* These are always copies, as the factors have eight bits. */
    x = burin_converted(c, x, dtype);
    zeros = burin_converted(c, zeros, dtype);
    burin_rows_for(dtype)->affine(zeros->data, zeros->data, zeros->count, 0, -1, 0);
    burin_combine(BURIN_ADD, x, x, zeros);
    return x;
  }
  int own_axis = summed_axis - (x->rank - zeros->rank);
  burin_require(c, own_axis < 0 || zeros->dims[own_axis] == 1,
                _("input %d does not fit the tensor that it applies to"), zero_input(c, factor));
  gint64 dims[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  memcpy(dims, x->dims, x->rank * sizeof *dims);
  burin_dense_strides(x->rank, x->dims, strides);
  gint64 gap = strides[summed_axis];
  dims[summed_axis] /= 2;
  strides[summed_axis] *= 2;
  BurinTensor *y = burin_temporary(c, dtype, x->rank, dims);
  BurinWalk walk;
  burin_walk_init(&walk, y->rank, dims);
  burin_walk_add_broadcast(&walk, y);
  burin_walk_add(&walk, x->data, 1, strides);
  burin_walk_add(&walk, burin_element(x, x->count ? gap : 0), 1, strides);
  burin_walk_add_broadcast(&walk, zeros);
  burin_walk_run(&walk, 1, pair_row, GUINT_TO_POINTER(x->dtype == BURIN_DTYPE_INT8 ? 0x80 : 0));
  return y;
}

/* @axes are where lists of scales lie in the result, for the two factors. */
static void
requantize(BurinCall *c, BurinTensor *sums, const int axes[2])
{
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *scaled = burin_converted(c, sums, BURIN_DTYPE_FLOAT32);
  BurinTensor *a = parameter(c, 1, BURIN_DTYPE_FLOAT32, y, axes[0]);
  BurinTensor *b = parameter(c, 4, BURIN_DTYPE_FLOAT32, y, axes[1]);
  if (a->rank > 0)
    burin_combine(BURIN_MULTIPLY, scaled, scaled, a);
  BurinTensor *factors = burin_temporary(c, BURIN_DTYPE_FLOAT32, b->rank, b->dims);
  float first = a->rank > 0 ? 1 : *(float *)a->data;
  float last = (float)burin_scalar_or(c, Y_SCALE, 1);
  float zero = (float)burin_scalar_or(c, Y_ZERO, 0);
  float one = 1;
  for (gint64 i = 0; i < b->count; i++)
    ((float *)factors->data)[i] = first * ((float *)b->data)[i] / last;
  burin_combine(BURIN_MULTIPLY, scaled, scaled, factors);
  gboolean integer = burin_dtype_is_integer(y->dtype);
  BurinTensor *rounded = burin_temporary(c, BURIN_DTYPE_FLOAT32, y->rank, y->dims);
  QuantizationJob job = {
      .convert = quantize_run,
      .x = scaled->data,
      .scales = &one,
      .zeros = &zero,
      .y = rounded->data,
      .grain = {y->count, 1},
      .low = integer ? (float)burin_dtype_lowest(y->dtype) : 0,
      .high = integer ? (float)burin_dtype_highest(y->dtype) : 0,
      .precision = BURIN_DTYPE_FLOAT32,
  };
  burin_parallel_for(y->count, 2, convert_range, &job);
  store_codes(c, y, rounded);
}

/* What cannot go in pairs goes in floats that are wide enough to add it up exactly. */
static BurinDType
product_type(BurinCall *c, gint64 n_to_pair, gint64 depth)
{
  if (n_to_pair % 2 == 0 && burin_dtype_is_integer(c->in[0].dtype) &&
      burin_dtype_is_integer(c->in[factor_input(c, 1)].dtype))
    return BURIN_GEMM_PAIRS;
  return depth <= (1 << 24) / (255 * 255) ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_FLOAT64;
}

static BurinTensor *
new_sums(BurinCall *c, BurinDType dtype)
{
  BurinTensor *y = burin_output(c, 0);
  return c->variant == QLINEAR ? burin_temporary(c, dtype, y->rank, y->dims)
                               : burin_write(c, 0, dtype);
}

static void
matmul_rule(BurinCall *c)
{
  burin_matmul_shape(c, 0, factor_input(c, 1));
}

/* The second factor is nearly always the same weight as last time, so what @prepare makes of it is
 * kept. */
static BurinTensor *
second_factor(BurinCall *c, BurinDType dtype,
              BurinTensor *(*prepare)(BurinCall *c, BurinDType dtype))
{
  BurinTensor *codes = burin_tensor(c, factor_input(c, 1));
  BurinTensor *zeros =
      burin_has_input(c, zero_input(c, 1)) ? burin_tensor(c, zero_input(c, 1)) : codes;
  GPtrArray *kept = c->operation->cache;
  if (kept == NULL || kept->pdata[0] != codes || kept->pdata[1] != zeros ||
      ((BurinTensor *)kept->pdata[2])->dtype != dtype) {
    BurinTensor *tensors[] = {codes, zeros, prepare(c, dtype)};
    kept = burin_keep_for_next_run(
        c, g_ptr_array_new_with_free_func((GDestroyNotify)burin_tensor_unref),
        (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < G_N_ELEMENTS(tensors); i++)
      g_ptr_array_add(kept, burin_tensor_ref(tensors[i]));
  }
  return kept->pdata[2];
}

static BurinTensor *
center_matrices(BurinCall *c, BurinDType dtype)
{
  int rank = c->in[factor_input(c, 1)].rank;
  return centered(c, 1, dtype, rank - 1, MAX(rank - 2, 0));
}

/* The second factor as signed bytes in quads. Two more rows hold each column's zero point, and its
 * sum less that. */
BURIN_VECTORIZED static void
arrange_quads(guint32 *restrict y, const guint8 *codes, gint64 depth, gint64 n, guint8 flip)
{
  guint32 *zeros = y + depth / 4 * n;
  guint32 *sums = zeros + n;
  for (gint64 j = 0; j < n; j++)
    sums[j] = -(guint32)depth * zeros[j];
  for (gint64 p = 0; p < depth; p += 4, y += n, codes += 4 * n) {
#pragma omp simd
    for (gint64 j = 0; j < n; j++) {
      guint32 quad = 0;
      guint32 sum = 0;
#pragma GCC unroll 4
      for (int i = 0; i < 4; i++) {
        guint32 code = codes[i * n + j] ^ flip;
        quad |= code << 8 * i;
        sum += (code ^ 0x80) - 0x80;
      }
      y[j] = quad;
      sums[j] += sum;
    }
  }
}

static BurinTensor *
prepare_quads(BurinCall *c, BurinDType dtype)
{
  BurinTensor *b = burin_tensor(c, factor_input(c, 1));
  BurinTensor *y = burin_temporary(c, dtype, 2, (gint64[]){b->dims[0] / 4 + 2, b->dims[1]});
  BurinTensor *zeros = burin_tensor(c, zero_input(c, 1));
  guint8 flip = b->dtype == BURIN_DTYPE_UINT8 ? 0x80 : 0;
  gint32 *row = (gint32 *)burin_element(y, b->count / 4);
  for (gint64 j = 0; j < b->dims[1]; j++)
    row[j] = (gint32)(zeros ? burin_tensor_get_int(zeros, j % zeros->count) : 0) - flip;
  arrange_quads(y->data, b->data, b->dims[0], b->dims[1], flip);
  return y;
}

typedef struct {
  BurinGemm product;
  const guint8 *codes;
  guint8 flip;
  guint32 zero;
} Bytes;

/* Makes rows of the first factor unsigned, and starts their sums with what the zero points add. */
BURIN_VECTORIZED static void
start_sums(gint64 begin, gint64 end, gpointer data)
{
  const Bytes job = *(Bytes *)data;
  gint64 n = job.product.n;
  gint64 depth = 4 * job.product.k;
  const guint32 *zeros = (const guint32 *)job.product.b + job.product.k * n;
  const guint32 *sums = zeros + n;
  for (gint64 i = begin; i < end; i++) {
    guint8 *row = (guint8 *)job.product.a + i * depth;
    guint32 *y = (guint32 *)job.product.c + i * n;
    guint32 total = 0;
    for (gint64 p = 0; p < depth; p++)
      total += row[p] = job.codes[i * depth + p] ^ job.flip;
    for (gint64 j = 0; j < n; j++)
      y[j] = 0 - total * zeros[j] - job.zero * sums[j];
  }
}

/* The usual layer, with one zero point for its input, on processors that multiply bytes. */
static gboolean
suits_quads(BurinCall *c)
{
  BurinTensor *b = burin_tensor(c, factor_input(c, 1));
  BurinTensor *a_zeros = burin_tensor(c, zero_input(c, 0));
  BurinTensor *b_zeros = burin_tensor(c, zero_input(c, 1));
  return burin_gemm_has_quads() && b->rank == 2 && b->count > 0 && b->dims[0] % 4 == 0 &&
         (a_zeros == NULL || a_zeros->count == 1) &&
         (b_zeros == NULL || b_zeros->count == 1 ||
          (b_zeros->rank == 1 && b_zeros->count == b->dims[1]));
}

static void
multiply_quads(BurinCall *c, BurinTensor *sums)
{
  BurinTensor *a = burin_tensor(c, 0);
  BurinTensor *b = second_factor(c, BURIN_GEMM_QUADS, prepare_quads);
  guint8 flip = a->dtype == BURIN_DTYPE_INT8 ? 0x80 : 0;
  Bytes job = {
      .product = {BURIN_GEMM_QUADS, sums->count / b->dims[1], b->dims[1], b->dims[0] - 2,
                  burin_new(c, guint8, a->count), b->data, sums->data, .accumulate = TRUE},
      .codes = a->data,
      .flip = flip,
      .zero = (guint32)burin_index_or(c, zero_input(c, 0), 0) + flip,
  };
  burin_parallel_for(job.product.m, job.product.n + job.product.k, start_sums, &job);
  burin_gemm(job.product);
}

static void
matmul(BurinCall *c)
{
  int a_rank = c->in[0].rank;
  int rank = c->out[0].rank;
  gint64 depth = c->in[0].dims[a_rank - 1].value;
  BurinDType dtype = product_type(c, depth, depth);
  BurinTensor *sums = new_sums(c, dtype);
  if (dtype == BURIN_GEMM_PAIRS && suits_quads(c))
    multiply_quads(c, sums);
  else
    burin_matmul(sums, centered(c, 0, dtype, a_rank - 2, a_rank - 1),
                 second_factor(c, dtype, center_matrices));
  if (c->variant == QLINEAR)
    requantize(c, sums, (int[]){rank - 2, rank - 1});
}

static void
conv_rule(BurinCall *c)
{
  burin_convolution_shape(c, 0, factor_input(c, 1), BIAS);
}

static BurinTensor *
center_filters(BurinCall *c, BurinDType dtype)
{
  return centered(c, 1, dtype, 0, 1);
}

static void
conv(BurinCall *c)
{
  const BurinTensor *weights = burin_tensor(c, factor_input(c, 1));
  BurinDType dtype =
      product_type(c, weights->dims[1], burin_count_between_axes(weights, 1, weights->rank));
  BurinTensor *sums = new_sums(c, dtype);
  burin_convolve(c, sums, centered(c, 0, dtype, 1, 1), second_factor(c, dtype, center_filters),
                 burin_converted(c, burin_tensor(c, BIAS), dtype));
  if (c->variant == QLINEAR)
    requantize(c, sums, (int[]){0, 1});
}

const BurinOperator burin_quantization_operators[] = {
    {"QuantizeLinear", quantize_rule, quantize},
    {"DequantizeLinear", dequantize_rule, dequantize},
    {"DynamicQuantizeLinear", dynamic_rule, dynamic},
    {"MatMulInteger", matmul_rule, matmul, BURIN_MULTIPLIES, INTEGER},
    {"QLinearMatMul", matmul_rule, matmul, BURIN_MULTIPLIES, QLINEAR},
    {"ConvInteger", conv_rule, conv, BURIN_MULTIPLIES, INTEGER},
    {"QLinearConv", conv_rule, conv, BURIN_MULTIPLIES, QLINEAR},
    {NULL},
};
