/* Sums and products over axes, whole and running. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

enum { SUM, MEAN, SUM_SQUARE, L1, L2, PRODUCT, LOG_SUM, LOG_SUM_EXP };

/* Exporters count elements by reducing a shape. */
static void
total_rule(BurinCall *c)
{
  burin_rule_reduce(c);
  const BurinFact *fact = c->in[0].fact;
  if (fact == NULL || fact->content == NULL || c->in[0].rank != 1 || burin_reduced_axes(c) == 0)
    return;
  BurinDim total = burin_dim(c->variant == PRODUCT);
  for (gint64 i = 0; i < c->in[0].dims[0].value; i++)
    total = (c->variant == PRODUCT ? burin_dim_mul : burin_dim_add)(total, fact->content[i]);
  burin_set_content(c, 0, &total);
}

static double
add_logarithms(double a, double b)
{
  return a == b ? a + G_LN2 : (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

static double
reduce_reals(int kind, const BurinRowLoops *rows, const void *x, gint64 n)
{
  double total;
  if (kind == PRODUCT)
    total = 1;
  else if (kind == LOG_SUM_EXP)
    total = -INFINITY;
  else
    total = 0;
  switch (kind) {
  case SUM:
    return rows->sum(x, n);
  case MEAN:
    return rows->sum(x, n) / (double)n;
  case LOG_SUM:
    return log(rows->sum(x, n));
  case SUM_SQUARE:
    return rows->sum_squares(x, n, 0);
  case L2:
    return sqrt(rows->sum_squares(x, n, 0));
  default:
    for (gint64 i = 0; i < n; i++) {
      double value = rows->get(x, i);
      if (kind == PRODUCT)
        total *= value;
      else if (kind == L1)
        total += fabs(value);
      else
        total = add_logarithms(total, value);
    }
    return total;
  }
}

static guint64
reduce_integers(int kind, gboolean is_signed, const guint64 *x, gint64 n)
{
  guint64 total = kind == PRODUCT;
  for (gint64 i = 0; i < n; i++)
    total = kind == PRODUCT ? total * x[i]
                            : total + (kind == SUM_SQUARE                            ? x[i] * x[i]
                                       : kind == L1 && is_signed && (gint64)x[i] < 0 ? 0 - x[i]
                                                                                     : x[i]);
  if (kind != MEAN || n == 0)
    return total;
  if (is_signed)
    return (guint64)((gint64)total / n);
  return total / n;
}

typedef struct {
  int kind;
  const BurinTensor *x;
  BurinTensor *y;
  gint64 length;
} ReductionJob;

static void
reduce_rows(gint64 begin, gint64 end, gpointer data)
{
  const ReductionJob *job = data;
  const BurinRowLoops *rows =
      burin_dtype_is_float(job->x->dtype) ? burin_rows_for(job->x->dtype) : NULL;
  for (gint64 i = begin; i < end; i++) {
    const void *row = burin_element(job->x, i * job->length);
    if (rows)
      rows->fill(burin_element(job->y, i), 1, reduce_reals(job->kind, rows, row, job->length));
    else
      ((guint64 *)job->y->data)[i] =
          reduce_integers(job->kind, job->x->dtype == BURIN_DTYPE_INT64, row, job->length);
  }
}

static void
reduce(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  if (!burin_dtype_is_float(dtype) && (c->variant == L2 || c->variant >= LOG_SUM))
    dtype = BURIN_DTYPE_FLOAT64;
  BurinTensor *x =
      burin_axes_last(c, burin_converted(c, burin_tensor(c, 0), dtype), burin_reduced_axes(c));
  BurinTensor *y = burin_write(c, 0, dtype);
  ReductionJob job = {.kind = c->variant, .x = x, .y = y, .length = x->count / y->count};
  burin_parallel_for(y->count, job.length + 8, reduce_rows, &job);
}

static void
running_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_axis(c, burin_index_or(c, 1, burin_setting_int(c, "axis")), burin_shaped(c, 0)->rank);
}

static void
add_logarithm_rows(char *const *rows, const gint64 *steps, gint64 n, gpointer data)
{
  for (gint64 i = 0; i < n; i++)
    ((double *)rows[0])[i] = add_logarithms(((double *)rows[1])[i], ((double *)rows[2])[i]);
}

static void
running(BurinCall *c)
{
  BurinDType dtype =
      c->variant == LOG_SUM_EXP ? BURIN_DTYPE_FLOAT64 : burin_working_type(c->in[0].dtype);
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  BurinWalkFunc loop =
      c->variant == LOG_SUM_EXP
          ? add_logarithm_rows
          : burin_combination_loop(c->variant == SUM ? BURIN_ADD : BURIN_MULTIPLY, dtype);
  int axis = burin_axis(c, burin_index_or(c, 1, burin_setting_int(c, "axis")), x->rank);
  gboolean exclusive = burin_setting_int(c, "exclusive") != 0;
  gboolean reverse = burin_setting_int(c, "reverse") != 0;
  gint64 n = x->dims[axis];
  gint64 inner = burin_count_between_axes(x, axis + 1, x->rank);
  gint64 size = burin_dtype_size(dtype);
  gint64 step = reverse ? -inner : inner;
  for (gint64 outer = 0; outer < burin_count_between_axes(x, 0, axis); outer++) {
    gint64 at = (outer * n + (reverse ? n - 1 : 0)) * inner;
    if (exclusive)
      for (gint64 i = 0; i < inner; i++)
        burin_tensor_set_int(y, at + i, c->variant == PRODUCT);
    else
      memcpy(burin_element(y, at), burin_element(x, at), inner * size);
    for (gint64 i = 1; i < n; i++, at += step)
      loop((char *[]){burin_element(y, at + step), burin_element(y, at),
                      burin_element(x, exclusive ? at : at + step)},
           (gint64[]){size, size, size}, inner, NULL);
  }
}

const BurinOperator burin_reduction_operators[] = {
    {"ReduceSum", total_rule, reduce, 0, SUM},
    {"ReduceProd", total_rule, reduce, 0, PRODUCT},
    {"ReduceMean", burin_rule_reduce, reduce, 0, MEAN},
    {"ReduceSumSquare", burin_rule_reduce, reduce, 0, SUM_SQUARE},
    {"ReduceL1", burin_rule_reduce, reduce, 0, L1},
    {"ReduceL2", burin_rule_reduce, reduce, 0, L2},
    {"ReduceLogSum", burin_rule_reduce, reduce, 0, LOG_SUM},
    {"ReduceLogSumExp", burin_rule_reduce, reduce, 0, LOG_SUM_EXP},
    {"CumSum", running_rule, running, 0, SUM},
    {"CumProd", running_rule, running, 0, PRODUCT},
    {"LogCumSumExp", running_rule, running, 0, LOG_SUM_EXP},
    {NULL},
};
