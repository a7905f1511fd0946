/* Rules for arithmetic, comparisons, reductions and products. */
#include "edit/opset/burin-opset-rules.h"

#include <math.h>

#define MAX_UNROLLED_POWER 16

static gboolean
has_one_shape(BurinLowering *self)
{
  BurinType *first = burin_lower_get_type(self, "X");
  for (guint i = 1; i < burin_node_get_n_inputs(self->node); i++)
    if (!burin_type_is_resolved(first) ||
        !burin_type_equal(
            first, burin_builder_get_type(&self->builder, burin_node_get_input(self->node, i))))
      return FALSE;
  return TRUE;
}

/* Before version 8 these do not broadcast. No number is greater than itself, NaN included. */
static void
broadcast_by_hand(BurinLowering *self)
{
  guint count = burin_node_get_n_inputs(self->node);
  if (has_one_shape(self))
    return;
  burin_lower(self, "never = x0 > x0");
  for (guint i = 1; i < count; i++)
    burin_lower(self, "never = never or x%u > x%u", i, i);
  burin_lower(self, "ones = CastLike(not never, X)");
  for (guint i = 0; i < count; i++)
    burin_lower_input(self, i, "x%u * ones", i);
}

static void
extreme_by_choosing(BurinLowering *self)
{
  /* Runtimes have no Where for uint64. */
  const char *carrier = burin_lower_get_dtype(self, "X") == BURIN_DTYPE_INT32 ? "int32" : "int64";
  burin_lower(self, "Y = X");
  for (guint i = 1; i < burin_node_get_n_inputs(self->node); i++)
    burin_lower(self, "Y = CastLike(Where(x%u %s Y, Cast(x%u, to=%s), Cast(Y, to=%s)), X)", i,
                burin_node_is(self->node, "Max") ? ">" : "<", i, carrier, carrier);
  burin_lower_finally(self, "Y = Y");
}

static gboolean
is_wide_integer(BurinDType dtype)
{
  return burin_dtype_is_integer(dtype) && burin_dtype_bits(dtype) >= 32;
}

/* Going through float64 would be no shorter, and would blur what is known of sizes. */
static void
extreme_down(BurinLowering *self)
{
  BurinDType dtype = burin_lower_get_dtype(self, "X");
  if (dtype == BURIN_DTYPE_INT32 || (is_wide_integer(dtype) && burin_dtype_bits(dtype) == 64))
    extreme_by_choosing(self);
}

static void
relu_down(BurinLowering *self)
{
  if (is_wide_integer(burin_lower_get_dtype(self, "X")))
    burin_lower_finally(self, "Y = Max(X, 0)");
}

/* The bounds that version 6 takes by default are those of float32, whatever the type. */
static void
clip_up_11(BurinLowering *self)
{
  static const char *const bounds[] = {"min", "max"};
  BurinDType dtype = burin_lower_get_dtype(self, "X");
  for (guint i = 0; i < G_N_ELEMENTS(bounds); i++) {
    float bound = burin_node_get_float(self->node, bounds[i], 0);
    if (dtype == BURIN_DTYPE_FLOAT16 && fabsf(bound) > burin_dtype_highest(dtype))
      burin_lower_bind_float(self, bounds[i], copysign(INFINITY, bound));
    if (burin_node_find_attribute(self->node, bounds[i]) || dtype == BURIN_DTYPE_FLOAT64)
      burin_lower_input(self, i + 1, "CastLike(%s, X)", bounds[i]);
    burin_node_remove_attribute(self->node, bounds[i]);
  }
}

static void
clip_by_extremes(BurinLowering *self)
{
  gboolean chooses = burin_dtype_is_integer(burin_lower_get_dtype(self, "X"));
  burin_lower(self, "Y = X");
  if (burin_lower_has(self, "min"))
    burin_lower(self, "Y = %s", chooses ? "Where(Y < min, min, Y)" : "Max(Y, min)");
  if (burin_lower_has(self, "max"))
    burin_lower(self, "Y = %s", chooses ? "Where(Y > max, max, Y)" : "Min(Y, max)");
  burin_lower_finally(self, "Y = Y");
}

/* Where the bounds cross, the upper one wins, but runtimes refuse such attributes. */
static void
clip_down_11(BurinLowering *self)
{
  BurinTensor *least = burin_lower_get_tensor(self, "min");
  BurinTensor *most = burin_lower_get_tensor(self, "max");
  gboolean cross = least && most && least->count == 1 && most->count == 1 &&
                   burin_tensor_get_double(least, 0) > burin_tensor_get_double(most, 0);
  gboolean is_constant =
      !least == !burin_lower_has(self, "min") && !most == !burin_lower_has(self, "max");
  if (cross || !is_constant || burin_lower_get_dtype(self, "X") == BURIN_DTYPE_FLOAT64)
    clip_by_extremes(self);
}

static void
clip_down_12(BurinLowering *self)
{
  if (is_wide_integer(burin_lower_get_dtype(self, "X")))
    clip_by_extremes(self);
}

static void
equal_by_ordering(BurinLowering *self)
{
  BurinDType dtype = burin_lower_get_dtype(self, "A");
  if (burin_dtype_is_float(dtype))
    burin_lower_finally(self, "Y = not (A < B or A > B or IsNaN(A) or IsNaN(B))");
  else if (burin_dtype_is_integer(dtype))
    burin_lower_finally(self, "Y = Cast(A, to=int64) == Cast(B, to=int64)");
}

/* Runtimes may compare only floats at opset 8. A difference keeps its sign as a float, and that of
 * the halves cannot overflow. */
static void
compare_integers(BurinLowering *self)
{
  if (burin_lower_get_dtype(self, "A") != BURIN_DTYPE_INT64)
    return;
  burin_lower_finally(self,
                      "halves = A / 2 - B / 2\n"
                      "rests = (A - A / 2 * 2) - (B - B / 2 * 2)\n"
                      "Y = Cast(halves, to=float) * 2 + Cast(rests, to=float) %s 0",
                      burin_node_is(self->node, "Greater") ? ">" : "<");
}

static void
power_by_multiplying(BurinLowering *self)
{
  BurinTensor *exponent = burin_lower_get_tensor(self, "x1");
  double count = exponent && exponent->rank == 0 ? burin_tensor_get_double(exponent, 0) : 0;
  if (count < 1 || count > MAX_UNROLLED_POWER || count != floor(count))
    return;
  burin_lower(self, "Y = X");
  for (int i = 1; i < (int)count; i++)
    burin_lower(self, "Y = Y * X");
  burin_lower_finally(self, "Y = Y");
}

/* Runtimes take powers of mixed types in float64. Only those of two int64 could be more exact. */
static void
power_down(BurinLowering *self)
{
  BurinDType base = burin_lower_get_dtype(self, "x0");
  BurinDType exponent = burin_lower_get_dtype(self, "x1");
  if (burin_dtype_is_integer(base))
    power_by_multiplying(self);
  else if (!is_wide_integer(exponent) || burin_lower_get_tensor(self, "x1"))
    return;
  if (!burin_object_is_attached(self->node))
    return;
  if (base == BURIN_DTYPE_INT64 && !burin_dtype_is_float(exponent))
    burin_lower_refuse(self, _("it cannot take %s at opset %d"), burin_dtype_name(base),
                       self->final_opset);
  burin_lower_finally(self, "Y = CastLike(Cast(x0, to=double) ** Cast(x1, to=double), X)");
}

static void
modulo_down(BurinLowering *self)
{
  if (!burin_lower_get_int(self, "fmod", 0) &&
      !burin_dtype_is_integer(burin_lower_get_dtype(self, "X")) &&
      burin_lower_require_dtype(self, "X"))
    burin_expansion_apply(burin_expansion_find("Mod"), self);
}

static void
last_extreme_by_flipping(BurinLowering *self)
{
  burin_lower_finally(self,
                      "flipped = Slice(X, [-1], [-9223372036854775807], axis, [-1])\n"
                      "Y = Gather(Shape(X), axis) - 1 - %s(flipped, axis=axis, keepdims=keepdims)",
                      self->signature->name);
}

static void
smallest_by_negating(BurinLowering *self)
{
  if (burin_lower_get_int(self, "largest", 1) ||
      !burin_dtype_is_float(burin_lower_get_dtype(self, "X")))
    return;
  burin_lower_finally(self, "top = TopK(-X, K, axis=axis)\n Y1 = top[1]\n Y = -top");
}

/* Whether the axes from @axis on hold just what that one axis does. */
static gboolean
is_last_that_counts(BurinLowering *self, int axis)
{
  int rank = burin_lower_get_rank(self, "X");
  for (int i = axis + 1; i < MAX(rank, 0); i++)
    if (!burin_dim_is(burin_lower_get_size(self, "X", i), 1))
      return FALSE;
  return rank >= 0 || axis == -1;
}

/* Before version 13 these work on all the axes from `axis` on, as one. */
static void
softmax_up(BurinLowering *self)
{
  int axis = burin_lower_get_axis(self);
  if (is_last_that_counts(self, axis))
    return;
  burin_lower(self, "rows = %s(Flatten(X, axis=%d), axis=1)", self->signature->name, axis);
  burin_lower_reshape(self, "Y", "rows", "Shape(X)");
  burin_lower_finally(self, "Y = Y");
}

static void
softmax_by_formula(BurinLowering *self)
{
  burin_lower(self, "shifted = X - ReduceMax(X, axis)");
  if (burin_node_is(self->node, "Softmax"))
    burin_lower_finally(self, "grown = Exp(shifted)\n Y = grown / ReduceSum(grown, axis)");
  else if (burin_node_is(self->node, "LogSoftmax"))
    burin_lower_finally(self, "Y = shifted - Log(ReduceSum(Exp(shifted), axis))");
  else
    burin_lower_finally(self,
                        "place = CumSum(Expand(1, Shape(X)), axis) - 1\n"
                        "Y = Where(place == ArgMax(X, axis=axis), CastLike(1, X), CastLike(0, X))");
}

static void
softmax_down(BurinLowering *self)
{
  int axis = burin_lower_get_axis(self);
  int rank = burin_lower_get_rank(self, "X");
  if (is_last_that_counts(self, axis)) {
    burin_lower_set_int(self, "axis", axis);
    return;
  }
  if (rank < 0 || burin_lower_has_failed(self)) {
    softmax_by_formula(self);
    return;
  }
  gint64 swap[BURIN_MAX_RANK];
  for (int i = 0; i < rank; i++)
    swap[i] = i;
  swap[axis] = rank - 1;
  swap[rank - 1] = axis;
  burin_lower_bind_ints(self, "swap", rank, swap);
  burin_lower_set_int(self, "axis", rank - 1);
  burin_lower_input(self, 0, "Transpose(X, perm=swap)");
  burin_lower_output(self, 0, "Transpose(Y, perm=swap)");
}

/* Each axis becomes two, and its size goes to the one that is reduced, or to the other. */
static void
reduce_by_reshaping(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  gint64 odd[BURIN_MAX_RANK];
  for (int i = 0; i < rank; i++)
    odd[i] = 2 * i + 1;
  burin_lower_bind_ints(self, "odd", MAX(rank, 0), odd);
  burin_lower_spread_over_axes(self, "is_kept", "axes * 0", "1");
  if (!burin_lower_get_int(self, "noop_with_empty_axes", 0))
    burin_lower(self, "is_kept = is_kept * Cast(Size(axes) > 0, to=int64)");
  burin_lower(self, "kept = (Shape(X) - 1) * is_kept + 1\n"
                    "reduced = Shape(X) + 1 - kept\n"
                    "pairs = Concat(Unsqueeze(kept, [1]), Unsqueeze(reduced, [1]), axis=1)");
  burin_lower_reshape(self, "Y", "X", "Reshape(pairs, [-1])");
  burin_lower(self, "Y = %s(Y, odd, keepdims=0)", self->signature->name);
  if (!burin_lower_get_int(self, "keepdims", 1))
    burin_lower_reshape(self, "Y", "Y", "Compress(kept, is_kept > 0, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
reduce_down(BurinLowering *self)
{
  gboolean has_axes = burin_lower_has(self, "axes");
  if (has_axes && !burin_dim_is(burin_lower_get_size(self, "axes", 0), 0)) {
    if (burin_lower_get_tensor(self, "axes"))
      burin_node_remove_attribute(self->node, "noop_with_empty_axes");
    return;
  }
  /* Some still square or take the logarithm, so each element is reduced on its own. */
  if (burin_lower_get_int(self, "noop_with_empty_axes", 0))
    burin_lower_finally(self, "Y = %s(Unsqueeze(X, [0]), [0], keepdims=0)", self->signature->name);
  else if (has_axes)
    burin_node_drop_input(self->node, 1);
}

static void
gemm_down_11(BurinLowering *self)
{
  if (!burin_lower_has(self, "C"))
    burin_lower_input(self, 2, "CastLike(0, %s)", burin_lower_get_dtype(self, "A") ? "A" : "B");
}

/* Version 29 takes a first operand of any rank, and a `beta` of 0 leaves `C` out. */
static void
gemm_down_29(BurinLowering *self)
{
  int rank = burin_lower_get_rank(self, "A");
  gboolean adds = burin_lower_has(self, "C") && burin_node_get_float(self->node, "beta", 1) != 0;
  if (!adds)
    burin_node_drop_input(self->node, 2);
  if (rank == 2)
    return;
  if (burin_lower_get_int(self, "transA", 0) && burin_lower_require_rank(self, "A") > 1)
    burin_lower(self, "A = Einsum(A, equation='...ij->...ji')");
  if (burin_lower_get_int(self, "transB", 0))
    burin_lower(self, "B = Transpose(B)");
  burin_lower_finally(self, "Y = A @ B * alpha%s", adds ? " + C * beta" : "");
}

static void
dft_up(BurinLowering *self)
{
  burin_lower_set_int(self, "axis", burin_lower_get_int(self, "axis", 1));
}

static void
dft_down(BurinLowering *self)
{
  if (!burin_lower_has(self, "axis"))
    burin_lower_set_int(self, "axis", -2);
}

static void
hamming_window_up(BurinLowering *self)
{
  burin_node_take_attribute(self->node, burin_attribute_new_float("alpha", 25.F / 46));
  burin_node_take_attribute(self->node, burin_attribute_new_float("beta", 21.F / 46));
}

static void
hamming_window_down(BurinLowering *self)
{
  if (burin_node_get_float(self->node, "alpha", 0) != 25.F / 46 ||
      burin_node_get_float(self->node, "beta", 0) != 21.F / 46) {
    burin_expansion_apply(burin_expansion_find("HammingWindow"), self);
    return;
  }
  burin_node_remove_attribute(self->node, "alpha");
  burin_node_remove_attribute(self->node, "beta");
}

const BurinOpsetRule burin_math_opset_rules[] = {
    {"Max", 8, .down = broadcast_by_hand},
    {"Mean", 8, .down = broadcast_by_hand},
    {"Min", 8, .down = broadcast_by_hand},
    {"Sum", 8, .down = broadcast_by_hand},
    {"Greater", 9, .down = compare_integers},
    {"Less", 9, .down = compare_integers},
    {"Clip", 11, .up = clip_up_11, .down = clip_down_11},
    {"Equal", 11, .instead = equal_by_ordering},
    {"Gemm", 11, .down = gemm_down_11},
    {"TopK", 11, .instead = smallest_by_negating},
    {"Arg*", 12, .instead = last_extreme_by_flipping},
    {"Clip", 12, .down = clip_down_12},
    {"Max", 12, .down = extreme_down},
    {"Min", 12, .down = extreme_down},
    {"Pow", 12, .down = power_down},
    {"Hardmax", 13, .up = softmax_up, .down = softmax_down},
    {"*Softmax", 13, .up = softmax_up, .down = softmax_down},
    {"ReduceSum", 13, .down = reduce_down, .instead = reduce_by_reshaping},
    {"Relu", 14, .down = relu_down},
    {"Reduce*", 18, .down = reduce_down, .instead = reduce_by_reshaping},
    {"DFT", 20, .up = dft_up, .down = dft_down},
    {"Mod", 28, .down = modulo_down},
    {"Gemm", 29, .down = gemm_down_29},
    {"HammingWindow", 29, .up = hamming_window_up, .down = hamming_window_down},
    {NULL},
};
