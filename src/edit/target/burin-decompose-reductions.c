/* Decompositions of the operators that reduce or normalise along axes. */
#include "edit/target/burin-decompositions.h"

#include <float.h>

static gboolean
is_float(BurinLowering *self)
{
  return burin_dtype_is_float(burin_lower_require_dtype(self, "X"));
}

/* `@result = @op_type(@operand)`, over the node's own axes. @keepdims is an expression. */
static void
reduce(BurinLowering *self, const char *result, const char *op_type, const char *operand,
       const char *keepdims)
{
  BurinTensor *axes = burin_lower_get_tensor(self, "axes");
  gboolean has_axes = burin_lower_has(self, "axes") && (!axes || axes->count > 0);
  gboolean may_skip = burin_lower_get_int(self, "noop_with_empty_axes", 0) != 0;
  if (!has_axes && may_skip)
    burin_lower(self, "%s = %s", result, operand);
  else
    burin_lower(self, "%s = %s(%s%s, keepdims=%s%s)", result, op_type, operand,
                has_axes ? ", axes" : "", keepdims,
                may_skip && !axes ? ", noop_with_empty_axes=1" : "");
}

static void
sum_of_sizes(BurinLowering *self)
{
  reduce(self, "Y", "ReduceSum", "Abs(X)", "keepdims");
  burin_lower_finally(self, "Y = Y");
}

static void
sum_of_squares(BurinLowering *self)
{
  reduce(self, "Y", "ReduceSum", "X * X", "keepdims");
  burin_lower_finally(self, "Y = Y");
}

/* Binds `x` to `X` in a type in which sums neither overflow nor round to whole numbers. */
static void
widen(BurinLowering *self)
{
  burin_lower(self, "x = %s", is_float(self) ? "X" : "Cast(X, to=double)");
  burin_lower_widen(self, "x");
}

static void
length(BurinLowering *self)
{
  widen(self);
  reduce(self, "sum", "ReduceSum", "x * x", "keepdims");
  burin_lower_finally(self, "Y = CastLike(Sqrt(sum), X)");
}

static void
log_of_sum(BurinLowering *self)
{
  widen(self);
  reduce(self, "sum", "ReduceSum", "x", "keepdims");
  burin_lower_finally(self, "Y = CastLike(Log(sum), X)");
}

/* The greatest is taken out first, so that Exp cannot overflow. It is kept finite, as infinity less
 * itself is NaN. */
static void
log_of_sum_of_exponentials(BurinLowering *self)
{
  widen(self);
  gboolean is_double = burin_lower_get_dtype(self, "x") == BURIN_DTYPE_FLOAT64;
  burin_lower_bind_float(self, "most", is_double ? DBL_MAX : (double)FLT_MAX);
  reduce(self, "top", "ReduceMax", "x", "1");
  burin_lower(self, "top = Clip(top, -most, most)");
  reduce(self, "sum", "ReduceSum", "Exp(x - top)", "1");
  burin_lower(self, "y = Log(sum) + top");
  if (!burin_lower_get_int(self, "keepdims", 1))
    reduce(self, "y", "ReduceSum", "y", "0");
  burin_lower_finally(self, "Y = CastLike(y, X)");
}

/* Marks the axes that the node reduces. Returns the rank, or -1 if either is not known. */
static int
find_reduced_axes(BurinLowering *self, gboolean is_reduced[BURIN_MAX_RANK])
{
  int rank = burin_lower_get_rank(self, "X");
  BurinTensor *axes = burin_lower_get_tensor(self, "axes");
  if (rank < 0 || (!axes && burin_lower_has(self, "axes")))
    return -1;
  gboolean takes_all =
      (!axes || axes->count == 0) && !burin_lower_get_int(self, "noop_with_empty_axes", 0);
  for (int i = 0; i < rank; i++)
    is_reduced[i] = takes_all;
  for (gint64 i = 0; axes && i < axes->count; i++)
    is_reduced[burin_lower_require_axis(self, burin_tensor_get_int(axes, i), rank)] = TRUE;
  return rank;
}

static void
mean_by_pooling(BurinLowering *self)
{
  gboolean is_reduced[BURIN_MAX_RANK] = {FALSE};
  int rank = find_reduced_axes(self, is_reduced);
  /* Runtimes pool no float64. */
  if (rank < 3 || !is_float(self) || burin_lower_get_dtype(self, "X") == BURIN_DTYPE_FLOAT64)
    return;
  for (int i = 0; i < rank; i++)
    if (is_reduced[i] != (i >= 2))
      return;
  burin_lower_finally(self, "Y = %s(GlobalAveragePool(X))",
                      burin_lower_get_int(self, "keepdims", 1) ? "" : "Flatten");
}

/* Binds `count` to how many elements go into each of `sum`. */
static void
count_summands(BurinLowering *self)
{
  gboolean is_reduced[BURIN_MAX_RANK] = {FALSE};
  int rank = find_reduced_axes(self, is_reduced);
  gboolean is_fixed = rank >= 0;
  double count = 1;
  for (int i = 0; i < rank; i++) {
    BurinDim size = is_reduced[i] ? burin_lower_get_size(self, "X", i) : burin_dim(1);
    is_fixed = is_fixed && burin_dim_is_constant(size);
    count *= (double)size.value;
  }
  if (is_fixed)
    burin_lower_bind_float(self, "count", count);
  else
    burin_lower(self, "count = CastLike(Size(X), sum) / CastLike(Size(sum), sum)");
}

static void
mean_by_sum(BurinLowering *self)
{
  widen(self);
  reduce(self, "sum", "ReduceSum", "x", "keepdims");
  count_summands(self);
  burin_lower_finally(self, "Y = CastLike(sum / count, X)");
}

/* The lowest integer has no negative, so this is for floats. */
static void
extreme_by_opposite(BurinLowering *self)
{
  if (!is_float(self))
    return;
  reduce(self, "Y", burin_node_is(self->node, "ReduceMin") ? "ReduceMax" : "ReduceMin", "-X",
         "keepdims");
  burin_lower_finally(self, "Y = -Y");
}

static void
place_by_opposite(BurinLowering *self)
{
  if (is_float(self))
    burin_lower_finally(self, "Y = %s(-X, axis=axis, keepdims=keepdims%s)",
                        burin_node_is(self->node, "ArgMin") ? "ArgMax" : "ArgMin",
                        burin_lower_get_int(self, "select_last_index", 0) ? ", select_last_index=1"
                                                                          : "");
}

static void
softmax(BurinLowering *self)
{
  int axis = burin_lower_get_axis(self);
  int end = axis + 1;
  if (self->opset < BURIN_ONE_AXIS_SOFTMAX_OPSET)
    end = axis < 0 ? 0 : burin_lower_require_rank(self, "X");
  burin_lower_bind_range(self, "axes", axis, end);
  burin_lower(self, "shifted = X - ReduceMax(X, axes)\n"
                    "powers = Exp(shifted)\n"
                    "sum = ReduceSum(powers, axes)");
  burin_lower_finally(self, "Y = %s",
                      burin_node_is(self->node, "Softmax") ? "powers / sum" : "shifted - Log(sum)");
}

/* The greatest term of the sum is 1, beside which the small ones would be rounded away. Where the
 * opset has Log1p, it is left out instead. */
static void
precise_log_softmax(BurinLowering *self)
{
  if (burin_signature_lookup("", "Log1p", self->opset))
    burin_lower_finally(self, "axes = Reshape(axis, [1])\n"
                              "shifted = X - ReduceMax(X, axes)\n"
                              "is_top = CastLike(shifted == 0, X)\n"
                              "others = ReduceSum(Exp(shifted) - is_top, axes)\n"
                              "Y = shifted - Log1p(others + (ReduceSum(is_top, axes) - 1))");
}

static void
pool_by_reducing(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  burin_lower_bind_range(self, "axes", 2, rank);
  if (rank > 2)
    burin_lower_finally(self, "Y = %s(X, axes)",
                        burin_node_is(self->node, "GlobalMaxPool") ? "ReduceMax" : "ReduceMean");
}

static void
pool_with_whole_window(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  gint64 window[BURIN_MAX_RANK] = {0};
  for (int i = 2; i < rank; i++)
    window[i - 2] = burin_lower_require_size(self, "X", i);
  if (rank < 3)
    return;
  burin_lower_bind_ints(self, "window", rank - 2, window);
  burin_lower_finally(self, "Y = %s(X, kernel_shape=window)",
                      burin_node_is(self->node, "GlobalMaxPool") ? "MaxPool" : "AveragePool");
}

/* Adds to each element of `y` the one `reach` places before it, as logarithms add. Doubling the
 * reach each time gives every prefix in few steps, none of which can overflow. */
static char *
dup_doubling_step(int axis)
{
  return g_strdup_printf("earlier = Gather(y, Max(places - reach, 0), axis=%d)\n"
                         "earlier2 = Where(column < reach, -inf, earlier)\n"
                         "gap = Where(y == earlier2, 0, -Abs(y - earlier2))\n"
                         "next = Max(y, earlier2) + Log(Exp(gap) + 1)\n",
                         axis);
}

static void
running_log_of_sum(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  int axis = burin_lower_get_axis(self);
  BurinDim size = burin_lower_get_size(self, "X", axis);
  g_autofree char *step = dup_doubling_step(axis);
  widen(self);
  burin_lower(self,
              "size = Gather(Shape(X), %d)\n places = Range(0, size, 1)\n column = places\n y = x",
              axis);
  burin_lower_append_axes(self, "column", rank - 1 - axis);
  if (!burin_dim_is_constant(size))
    burin_lower(self,
                "y = Loop(63, true, x, 1, body=(int64 round, bool going, y, int64 reach) =>\n"
                "                              (bool again, next, int64 further) {\n"
                "%s further = reach * 2\n again = further < size\n"
                "})",
                step);
  for (gint64 reach = 1; burin_dim_is_constant(size) && reach < size.value; reach *= 2) {
    burin_lower_bind_int(self, "reach", reach);
    burin_lower(self, "%s y = next", step);
  }
  burin_lower_finally(self, "Y = CastLike(y, X)");
}

const BurinExpansion burin_reduction_decompositions[] = {
    {"ArgMax", .lower = place_by_opposite},
    {"ArgMin", .lower = place_by_opposite},
    {"GlobalAveragePool", .lower = pool_by_reducing},
    {"GlobalAveragePool", .lower = pool_with_whole_window},
    {"GlobalMaxPool", .lower = pool_by_reducing},
    {"GlobalMaxPool", .lower = pool_with_whole_window},
    {"LogCumSumExp", .lower = running_log_of_sum},
    {"LogSoftmax", .lower = precise_log_softmax},
    {"LogSoftmax", .lower = softmax},
    {"ReduceL1", .lower = sum_of_sizes},
    {"ReduceL2", .lower = length},
    {"ReduceLogSum", .lower = log_of_sum},
    {"ReduceLogSumExp", .lower = log_of_sum_of_exponentials},
    {"ReduceMax", .lower = extreme_by_opposite},
    {"ReduceMean", .lower = mean_by_pooling},
    {"ReduceMean", .lower = mean_by_sum},
    {"ReduceMin", .lower = extreme_by_opposite},
    {"ReduceSumSquare", .lower = sum_of_squares},
    {"Softmax", .lower = softmax},
    {NULL},
};
