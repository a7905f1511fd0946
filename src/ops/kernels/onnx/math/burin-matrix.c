/* Operators on matrices: the products, and the determinant. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

void
burin_matmul_shape(BurinCall *c, int a_input, int b_input)
{
  const BurinOperand *a = burin_ranked(c, a_input, 1, BURIN_MAX_RANK);
  const BurinOperand *b = burin_ranked(c, b_input, 1, BURIN_MAX_RANK);
  BurinDim inner = burin_match_sizes(c, a->dims[a->rank - 1], b->dims[MAX(b->rank - 2, 0)],
                                     N_("the inner sizes"));
  BurinShape shape;
  shape.rank = 0;
  burin_broadcast(c, &shape, MAX(a->rank - 2, 0), a->dims);
  burin_broadcast(c, &shape, MAX(b->rank - 2, 0), b->dims);
  if (a->rank > 1)
    burin_shape_append(c, &shape, a->dims[a->rank - 2]);
  if (b->rank > 1)
    burin_shape_append(c, &shape, b->dims[b->rank - 1]);
  burin_set_shape(c, 0, shape.rank, shape.dims);
  c->multiply_adds = burin_dim_mul(burin_product(shape.rank, shape.dims), inner);
}

static void
multiply_batch(char *const *rows, const gint64 *steps, gint64 count, gpointer data)
{
  BurinGemm product = *(BurinGemm *)data;
  for (gint64 i = 0; i < count; i++) {
    product.c = rows[0] + i * steps[0];
    product.a = rows[1] + i * steps[1];
    product.b = rows[2] + i * steps[2];
    burin_gemm(product);
  }
}

static void
add_batch_axes(BurinWalk *walk, const BurinTensor *x)
{
  gint64 own[BURIN_MAX_RANK];
  gint64 strides[BURIN_MAX_RANK];
  int lead = walk->rank - MAX(x->rank - 2, 0);
  burin_dense_strides(x->rank, x->dims, own);
  for (int i = 0; i < walk->rank; i++)
    strides[i] = i < lead || x->dims[i - lead] == 1 ? 0 : own[i - lead];
  burin_walk_add(walk, x->data, burin_dtype_size(x->dtype), strides);
}

void
burin_matmul(BurinTensor *y, BurinTensor *a, BurinTensor *b)
{
  BurinGemm product = {
      .dtype = a->dtype,
      .m = a->rank > 1 ? a->dims[a->rank - 2] : 1,
      .n = b->rank > 1 ? b->dims[b->rank - 1] : 1,
      .k = a->dims[a->rank - 1],
      .a = a->data,
      .b = b->data,
      .c = y->data,
  };
  if (y->count == 0)
    return;
  if (burin_count_between_axes(b, 0, b->rank - 2) == 1) {
    product.m = y->count / product.n;
    product.b_is_cold = TRUE;
    burin_gemm(product);
    return;
  }
  BurinWalk walk;
  burin_walk_init(&walk, MAX(a->rank, b->rank) - 2, y->dims);
  burin_walk_add(&walk, y->data, product.m * product.n * burin_dtype_size(y->dtype), NULL);
  add_batch_axes(&walk, a);
  add_batch_axes(&walk, b);
  gint64 n_products = y->count / (product.m * product.n);
  burin_walk_run(&walk, burin_gemm_batch_cost(&product, n_products), multiply_batch, &product);
}

static void
matmul_rule(BurinCall *c)
{
  burin_matmul_shape(c, 0, 1);
}

static void
matmul(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  burin_matmul(burin_write(c, 0, dtype), burin_converted(c, burin_tensor(c, 0), dtype),
               burin_converted(c, burin_tensor(c, 1), dtype));
}

static void
gemm_rule(BurinCall *c)
{
  int rank = c->version < 29 ? 2 : burin_ranked(c, 0, 1, BURIN_MAX_RANK)->rank;
  const BurinDim *a = burin_dims(c, 0, rank);
  const BurinDim *b = burin_dims(c, 1, 2);
  int flip_a = rank > 1 && burin_setting_int(c, "transA");
  int flip_b = burin_setting_int(c, "transB") != 0;
  BurinDim inner = burin_match_sizes(c, a[rank - 1 - flip_a], b[flip_b], N_("the inner sizes"));
  BurinDim *dims = burin_set_shape(c, 0, rank, a);
  if (flip_a)
    dims[rank - 2] = a[rank - 1];
  dims[rank - 1] = b[!flip_b];
  burin_expect_broadcast(c, 2, rank, dims);
  c->multiply_adds = burin_dim_mul(burin_product(rank, dims), inner);
}

static void
scale(BurinCall *c, BurinTensor *y, BurinTensor *x, double factor)
{
  BurinTensor *scalar = burin_temporary(c, y->dtype, 0, y->dims);
  burin_tensor_set_double(scalar, 0, factor);
  burin_combine(BURIN_MULTIPLY, y, x, scalar);
}

static void
gemm(BurinCall *c)
{
  double alpha = burin_setting_float(c, "alpha");
  double beta = burin_setting_float(c, "beta");
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  if (!burin_dtype_is_float(dtype) && (alpha != trunc(alpha) || beta != trunc(beta)))
    dtype = BURIN_DTYPE_FLOAT64;
  BurinTensor *a = burin_converted(c, burin_tensor(c, 0), dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  gboolean flip_a = a->rank > 1 && burin_setting_int(c, "transA");
  gint64 n = y->dims[y->rank - 1];
  gint64 m = flip_a ? y->dims[y->rank - 2] : y->count / n;
  gint64 k = a->dims[a->rank - 1 - flip_a];
  const void *b = burin_read(c, 1, dtype);
  for (gint64 i = 0; i < y->count / (m * n); i++)
    burin_gemm((BurinGemm){
        .dtype = dtype,
        .m = m,
        .n = n,
        .k = k,
        .a = burin_element(a, i * m * k),
        .b = b,
        .c = burin_element(y, i * m * n),
        .transpose_a = flip_a,
        .transpose_b = burin_setting_int(c, "transB") != 0,
        .b_is_cold = TRUE,
    });
  if (alpha != 1)
    scale(c, y, y, alpha);
  if (!burin_has_input(c, 2) || beta == 0)
    return;
  BurinTensor *bias = burin_converted(c, burin_tensor(c, 2), dtype);
  BurinTensor *scaled = beta == 1 ? bias : burin_temporary(c, dtype, bias->rank, bias->dims);
  if (beta != 1)
    scale(c, scaled, bias, beta);
  burin_combine(BURIN_ADD, y, y, scaled);
}

static void
grouped_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 2);
  const BurinDim *weights = burin_dims(c, 1, 3);
  const BurinDim *groups = burin_dims(c, 2, 2);
  int flip = burin_setting_int(c, "transB") != 0;
  BurinDim inner = burin_match_sizes(c, x[1], weights[1 + flip], N_("the inner sizes"));
  burin_expect(c, 3, BURIN_DIMS(weights[0], weights[2 - flip]));
  const BurinDim *dims =
      burin_set_shape(c, 0,
                      BURIN_DIMS(burin_match_sizes(c, x[0], groups[0], N_("the numbers of rows")),
                                 groups[1], weights[2 - flip]));
  c->multiply_adds = burin_dim_mul(burin_product(3, dims), inner);
}

static void
grouped(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), dtype);
  BurinTensor *weights = burin_converted(c, burin_tensor(c, 1), dtype);
  BurinTensor *bias = burin_converted(c, burin_tensor(c, 3), dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  const gint64 *groups = burin_read(c, 2, BURIN_DTYPE_INT64);
  gint64 n = y->dims[2];
  gint64 k = x->dims[1];
  for (gint64 i = 0; i < y->count / n; i++) {
    burin_require(c, groups[i] >= 0 && groups[i] < weights->dims[0],
                  _("index %" PRId64 " is out of range for size %" PRId64), groups[i],
                  weights->dims[0]);
    if (bias)
      memcpy(burin_element(y, i * n), burin_element(bias, groups[i] * n),
             n * burin_dtype_size(dtype));
    burin_gemm((BurinGemm){
        .dtype = dtype,
        .m = 1,
        .n = n,
        .k = k,
        .a = burin_element(x, i / y->dims[1] * k),
        .b = burin_element(weights, groups[i] * n * k),
        .c = burin_element(y, i * n),
        .transpose_b = burin_setting_int(c, "transB") != 0,
        .accumulate = bias != NULL,
    });
  }
}

static void
determinant_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  burin_match_sizes(c, x->dims[x->rank - 2], x->dims[x->rank - 1], N_("the height and width"));
  burin_set_shape(c, 0, x->rank - 2, x->dims);
}

/* Gaussian elimination with partial pivoting, which overwrites the matrix. */
static double
eliminate(double *a, gint64 n)
{
  double result = 1;
  for (gint64 k = 0; k < n; k++) {
    gint64 pivot = k;
    for (gint64 i = k + 1; i < n; i++)
      pivot = fabs(a[i * n + k]) > fabs(a[pivot * n + k]) ? i : pivot;
    for (gint64 j = k; pivot != k && j < n; j++) {
      double other = a[pivot * n + j];
      a[pivot * n + j] = a[k * n + j];
      a[k * n + j] = other;
    }
    if (a[k * n + k] == 0)
      return 0;
    result *= pivot == k ? a[k * n + k] : -a[k * n + k];
    for (gint64 i = k + 1; i < n; i++)
      burin_rows_for(BURIN_DTYPE_FLOAT64)
          ->add(a + i * n + k, a + k * n + k, 1, n - k, -a[i * n + k] / a[k * n + k]);
  }
  return result;
}

static void
determinant(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  gint64 n = c->in[0].dims[y->rank].value;
  double *matrix = burin_new(c, double, n *n);
  for (gint64 i = 0; i < y->count; i++)
    ((double *)y->data)[i] = eliminate(memcpy(matrix, x + i * n * n, n * n * sizeof *x), n);
}

const BurinOperator burin_matrix_operators[] = {
    {"MatMul", matmul_rule, matmul, BURIN_MULTIPLIES},
    {"Gemm", gemm_rule, gemm, BURIN_MULTIPLIES},
    {"GroupedMatMul", grouped_rule, grouped, BURIN_MULTIPLIES},
    {"Det", determinant_rule, determinant},
    {NULL},
};
