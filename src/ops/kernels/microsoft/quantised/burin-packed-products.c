/* MatMulNBits and MatMulBnb4: floats times a weight of a few bits. */

#include "ops/kernels/microsoft/quantised/burin-packed.h"

enum { A, CODES, SCALES, ZERO_POINTS, GROUPS, BIAS };

/* Gives the output its shape, and returns the sizes that the attributes state. */
static BurinPackedMatrix
shape_product(BurinCall *c, gboolean transposed)
{
  BurinPackedMatrix matrix = {
      .n_rows = burin_setting_within(c, "N", 0, G_MAXINT),
      .depth = burin_setting_within(c, "K", 0, G_MAXINT),
      .block = burin_setting_within(c, "block_size", 1, G_MAXINT),
  };
  matrix.n_blocks = (matrix.depth + matrix.block - 1) / matrix.block;
  const BurinOperand *a = burin_ranked(c, A, 1, BURIN_MAX_RANK);
  BurinDim inner = burin_dim(transposed ? matrix.depth : matrix.n_rows);
  burin_match_sizes(c, a->dims[a->rank - 1], inner, N_("the inner sizes"));
  BurinDim *y = burin_set_shape(c, 0, a->rank, a->dims);
  y[a->rank - 1] = burin_dim(transposed ? matrix.n_rows : matrix.depth);
  c->multiply_adds = burin_dim_mul(burin_product(a->rank, y), inner);
  return matrix;
}

/* An empty weight stands for a projection that is left out, such as an adapter's. */
static gboolean
is_left_out(BurinCall *c)
{
  return c->in[CODES].rank >= 0 &&
         burin_dim_is(burin_product(c->in[CODES].rank, c->in[CODES].dims), 0);
}

static void
n_bits_rule(BurinCall *c)
{
  BurinPackedMatrix *matrix = c->state = burin_new(c, BurinPackedMatrix, 1);
  *matrix = shape_product(c, TRUE);
  int bits = matrix->bits = (int)burin_setting_within(c, "bits", 1, 8);
  BurinDim n_rows = burin_dim(matrix->n_rows);
  BurinDim n_blocks = burin_dim(matrix->n_blocks);
  gint64 prepacked = burin_setting_int(c, "weight_prepacked");
  burin_require_supported(c, bits == 2 || bits == 4 || bits == 8, "bits=%d", bits);
  burin_require_supported(c, matrix->block % 8 == 0, "block_size=%" PRId64, matrix->block);
  burin_require_supported(c, prepacked == 0, "weight_prepacked=%" PRId64, prepacked);
  burin_expect_count(c, BIAS, n_rows);
  if (is_left_out(c))
    c->multiply_adds = burin_dim(0);
  /* A weight of open size may yet be empty. */
  gboolean is_open = c->in[CODES].rank < 0 ||
                     !burin_dim_is_constant(burin_product(c->in[CODES].rank, c->in[CODES].dims));
  if (is_left_out(c) || is_open || prepacked)
    return;
  matrix->row_bytes = matrix->n_blocks * ((matrix->block * bits + 7) / 8);
  matrix->zero_row_bits = 8 * burin_packed_bytes(n_blocks, bits).value;
  burin_expect_count(c, CODES, burin_dim_mul(n_rows, burin_dim(matrix->row_bytes)));
  burin_expect_count(c, SCALES, burin_dim_mul(n_rows, n_blocks));
  if (c->in[ZERO_POINTS].dtype == BURIN_DTYPE_UINT8)
    burin_expect_count(c, ZERO_POINTS, burin_dim_mul(n_rows, burin_packed_bytes(n_blocks, bits)));
  else if (c->in[ZERO_POINTS].dtype)
    burin_expect_count(c, ZERO_POINTS, burin_dim_mul(n_rows, n_blocks));
}

static const gint32 *
read_groups(BurinCall *c, const BurinPackedMatrix *matrix)
{
  const BurinTensor *given = burin_tensor(c, GROUPS);
  if (!given)
    return NULL;
  /* It may be padded to whole blocks. */
  if (given->count != matrix->n_blocks * matrix->block)
    burin_expect_count(c, GROUPS, burin_dim(matrix->depth));
  const gint32 *groups = given->data;
  for (gint64 i = 0; i < matrix->depth; i++)
    burin_require(c, groups[i] >= 0 && groups[i] < matrix->n_blocks,
                  _("index %" PRId64 " is out of range for size %" PRId64), (gint64)groups[i],
                  matrix->n_blocks);
  return groups;
}

/* Whether ONNX Runtime takes up the leave to round A, as it does on x86-64 for constant weights. */
static gboolean
rounds_input(BurinCall *c, const BurinPackedMatrix *matrix)
{
  gboolean has_byte_kernel = matrix->bits > 2 || (matrix->block >= 32 && matrix->block <= 128);
  return burin_setting_int(c, "accuracy_level") == 4 && has_byte_kernel && !matrix->float_zeros &&
         !matrix->groups;
}

static void
multiply_n_bits(BurinCall *c, BurinTensor *y)
{
  BurinPackedMatrix *matrix = c->state;
  gint64 n_rows = y->count / matrix->n_rows;
  matrix->codes = burin_tensor(c, CODES)->data;
  matrix->scales = burin_read(c, SCALES, BURIN_DTYPE_FLOAT32);
  matrix->groups = read_groups(c, matrix);
  if (c->in[ZERO_POINTS].dtype == BURIN_DTYPE_UINT8)
    matrix->packed_zeros = burin_tensor(c, ZERO_POINTS)->data;
  else
    matrix->float_zeros = burin_read(c, ZERO_POINTS, BURIN_DTYPE_FLOAT32);
  const float *a = burin_read(c, A, BURIN_DTYPE_FLOAT32);
  if (rounds_input(c, matrix))
    a = burin_round_to_bytes(c, matrix, a, n_rows);
  burin_packed_multiply(matrix, y->data, a, n_rows);
}

static void
n_bits(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  BurinTensor *bias = burin_converted(c, burin_tensor(c, BIAS), y->dtype);
  if (is_left_out(c))
    burin_fill(y, NULL);
  else
    multiply_n_bits(c, y);
  if (bias)
    burin_combine(BURIN_ADD, y, y, burin_viewed(c, bias, 0, 1, &bias->count));
}

/* By quant_type: four-bit floats, and quantiles of the normal distribution. */
static const float codebooks[2][16] = {
    {0, 1 / 192.0f, 2 / 3.0f, 1, 1 / 3.0f, 0.5f, 1 / 6.0f, 0.25f, -0.0f, -1 / 192.0f, -2 / 3.0f, -1,
     -1 / 3.0f, -0.5f, -1 / 6.0f, -0.25f},
    {-1, -0.6961928f, -0.52507305f, -0.39491749f, -0.28444138f, -0.18477343f, -0.091050036f, 0,
     0.0795803f, 0.1609302f, 0.2461123f, 0.33791524f, 0.44070983f, 0.562617f, 0.72295684f, 1},
};

static void
codebook_rule(BurinCall *c)
{
  gboolean transposed = burin_setting_int(c, "transB") != 0;
  BurinPackedMatrix *matrix = c->state = burin_new(c, BurinPackedMatrix, 1);
  *matrix = shape_product(c, transposed);
  matrix->codebook = codebooks[burin_setting_within(c, "quant_type", 0, 1)];
  BurinDim count = burin_dim(matrix->n_rows * matrix->depth);
  burin_require_supported(c, transposed, "transB=0");
  burin_expect_count(c, CODES, burin_packed_bytes(count, 4));
  burin_expect_count(c, SCALES, burin_dim_ceil_div(count, burin_dim(matrix->block)));
}

static void
codebook_product(BurinCall *c)
{
  BurinPackedMatrix *matrix = c->state;
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  matrix->codes = burin_tensor(c, CODES)->data;
  matrix->scales = burin_read(c, SCALES, y->dtype);
  burin_packed_multiply(matrix, y->data, burin_read(c, A, y->dtype), y->count / matrix->n_rows);
}

const BurinOperator burin_packed_product_operators[] = {
    {"MatMulBnb4", codebook_rule, codebook_product, BURIN_MULTIPLIES},
    {"MatMulNBits", n_bits_rule, n_bits, BURIN_MULTIPLIES},
    {NULL},
};
