/* Does floating-point arithmetic on symbolic sizes exactly, as fractions. */

#include "ops/call/burin-ratios.h"

#include <float.h>

/* Constants count only if they are multiples of one over this, and not large. */
#define DENOMINATOR 256
#define MAX_CONSTANT 65536

static BurinRatio
whole(BurinDim value)
{
  return (BurinRatio){.top = value, .bottom = burin_dim(1)};
}

static gboolean
is_wide_float(BurinDType dtype)
{
  return dtype == BURIN_DTYPE_FLOAT32 || dtype == BURIN_DTYPE_FLOAT64;
}

/* -1 unless it is a scalar or a short list. */
static gint64
count_of(const BurinOperand *x)
{
  BurinDim count = x->rank == 0 || x->rank == 1 ? burin_product(x->rank, x->dims) : burin_dim(-1);
  return burin_dim_is_constant(count) && count.value <= BURIN_MAX_SYMBOLIC_CONTENT ? count.value
                                                                                   : -1;
}

static BurinRatio
read_ratio(BurinCall *c, int input, gint64 index)
{
  const BurinOperand *x = &c->in[input];
  if (count_of(x) <= 0 || x->fact == NULL)
    return whole(burin_dim_unknown());
  index %= count_of(x);
  if (x->fact->ratios || x->fact->content)
    return x->fact->ratios ? x->fact->ratios[index] : whole(x->fact->content[index]);
  BurinTensor *tensor = burin_tensor(c, input);
  double value = tensor ? burin_tensor_get_double(tensor, index) : NAN;
  for (int bottom = 1; fabs(value) <= MAX_CONSTANT && bottom <= DENOMINATOR; bottom *= 2)
    if (value * bottom == floor(value * bottom))
      return (BurinRatio){.top = burin_dim((gint64)(value * bottom)), .bottom = burin_dim(bottom)};
  return whole(burin_dim_unknown());
}

/* One rounded quotient still has the right floor, but further arithmetic on it may not. */
static BurinRatio
read_exact(BurinCall *c, int input, gint64 index)
{
  BurinRatio x = read_ratio(c, input, index);
  gboolean exact = burin_dim_is_constant(x.bottom) && x.bottom.value <= DENOMINATOR &&
                   __builtin_popcountll(x.bottom.value) == 1;
  return exact ? x : whole(burin_dim_unknown());
}

static BurinRatio
combine(const char *op, BurinRatio a, BurinRatio b)
{
  BurinDim left = burin_dim_mul(a.top, b.bottom);
  BurinDim right = burin_dim_mul(b.top, a.bottom);
  BurinDim bottom = burin_dim_mul(a.bottom, b.bottom);
  if (g_str_equal(op, "Div"))
    return (BurinRatio){.top = left, .bottom = right};
  if (g_str_equal(op, "Mul"))
    return (BurinRatio){.top = burin_dim_mul(a.top, b.top), .bottom = bottom};
  return (BurinRatio){
      .top = (g_str_equal(op, "Add") ? burin_dim_add : burin_dim_sub)(left, right),
      .bottom = bottom,
  };
}

/* Past these, whole numbers are rounded. */
static gboolean
is_exact_in(BurinDType dtype, BurinDim number)
{
  gint64 limit = (gint64)1 << (dtype == BURIN_DTYPE_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG);
  return burin_dim_less_equal(number, burin_dim(limit)) == BURIN_YES &&
         burin_dim_less_equal(burin_dim(-limit), number) == BURIN_YES;
}

gboolean
burin_follow_ratios(BurinCall *c)
{
  static const char *const arithmetic[] = {"Add", "Sub", "Mul", "Div", NULL};
  const BurinOperator *found = c->operation->operator;
  const char *op = found->name;
  gboolean symbolic = FALSE;
  gboolean cast = g_str_equal(op, "Cast");
  for (int i = 0; i < c->n_inputs; i++)
    symbolic |= c->in[i].fact && (c->in[i].fact->ratios || (cast && c->in[i].fact->content));
  BurinOperand *y = &c->out[0];
  gboolean to_integer = cast && c->in[0].fact && c->in[0].fact->ratios &&
                        (y->dtype == BURIN_DTYPE_INT64 || y->dtype == BURIN_DTYPE_INT32);
  if (!symbolic || count_of(y) <= 0 || !(to_integer || is_wide_float(y->dtype)))
    return FALSE;

  BurinRatio ratios[BURIN_MAX_SYMBOLIC_CONTENT];
  BurinDim content[BURIN_MAX_SYMBOLIC_CONTENT];
  for (gint64 i = 0; i < count_of(y); i++) {
    BurinRatio x = read_ratio(c, 0, i);
    if (to_integer)
      content[i] = burin_dim_trunc_div(x.top, x.bottom);
    else if (cast || found->kernel == burin_kernel_view)
      ratios[i] = x;
    else if (g_str_equal(op, "Floor") || g_str_equal(op, "Ceil"))
      ratios[i] = whole((*op == 'F' ? burin_dim_floor_div : burin_dim_ceil_div)(x.top, x.bottom));
    else if (g_strv_contains(arithmetic, op))
      ratios[i] = combine(op, read_exact(c, 0, i), read_exact(c, 1, i));
    else
      return FALSE;
    if (!to_integer && burin_is_proving(c) && !is_exact_in(y->dtype, ratios[i].top))
      ratios[i] = whole(burin_dim_unknown());
  }
  if (to_integer)
    burin_set_content(c, 0, content);
  else
    y->fact = burin_own(c, burin_fact_new_ratios(burin_type_of(c, y), ratios),
                        (GDestroyNotify)burin_fact_unref);
  return TRUE;
}

BurinDim
burin_count_float_range(BurinCall *c)
{
  BurinRatio steps =
      combine("Div", combine("Sub", read_exact(c, 1, 0), read_exact(c, 0, 0)), read_exact(c, 2, 0));
  return burin_dim_max(burin_dim_ceil_div(steps.top, steps.bottom), burin_dim(0));
}
