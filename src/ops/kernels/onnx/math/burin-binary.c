/* Functions of two or more elements, with broadcasting. Each is a formula in a and b. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

#include <tgmath.h>

typedef struct {
  BurinWalkFunc f32;
  BurinWalkFunc f64;
  BurinWalkFunc signed64;
  BurinWalkFunc unsigned64;
  BurinWalkFunc boolean;
  BurinWalkFunc string;
} BinaryFormula;

/* A row of a broadcast operand is dense or one element. */
#define ROW(T, a_index, b_index, formula)                                                          \
  _Pragma("omp simd") for (gint64 i = 0; i < n; i++)                                               \
  {                                                                                                \
    T a = left[a_index];                                                                           \
    T b = right[b_index];                                                                          \
    y[i] = formula;                                                                                \
  }
#define LOOP(name, T, Result, formula)                                                             \
  BURIN_VECTORIZED static void name(char *const *rows, const gint64 *steps, gint64 n,              \
                                    gpointer data)                                                 \
  {                                                                                                \
    Result *y = (Result *)rows[0];                                                                 \
    const T *left = (const T *)rows[1], *right = (const T *)rows[2];                               \
    G_GNUC_UNUSED const guint64 bits = GPOINTER_TO_UINT(data);                                     \
    if (steps[1] && steps[2]) {                                                                    \
      ROW(T, i, i, formula)                                                                        \
    } else if (steps[1]) {                                                                         \
      ROW(T, i, 0, formula)                                                                        \
    } else {                                                                                       \
      ROW(T, 0, steps[2] ? i : 0, formula)                                                         \
    }                                                                                              \
  }
#define NUMERIC(name, formula, signed_formula, unsigned_formula)                                   \
  LOOP(name##_f32, float, float, formula)                                                          \
  LOOP(name##_f64, double, double, formula)                                                        \
  LOOP(name##_i64, gint64, gint64, signed_formula)                                                 \
  LOOP(name##_u64, guint64, guint64, unsigned_formula)                                             \
  static const BinaryFormula name##_formula = {name##_f32, name##_f64, name##_i64, name##_u64}
/* Signed numbers wrap around just as unsigned ones do. */
#define WRAPPING(name, formula)                                                                    \
  LOOP(name##_f32, float, float, formula)                                                          \
  LOOP(name##_f64, double, double, formula)                                                        \
  LOOP(name##_u64, guint64, guint64, formula)                                                      \
  static const BinaryFormula name##_formula = {name##_f32, name##_f64, name##_u64, name##_u64}
#define COMPARISON(name, formula, ...)                                                             \
  LOOP(name##_f32, float, guint8, formula)                                                         \
  LOOP(name##_f64, double, guint8, formula)                                                        \
  LOOP(name##_i64, gint64, guint8, formula)                                                        \
  LOOP(name##_u64, guint64, guint8, formula)                                                       \
  static const BinaryFormula name##_formula = {name##_f32, name##_f64, name##_i64, name##_u64,     \
                                               __VA_ARGS__}
#define BITWISE(name, formula)                                                                     \
  LOOP(name##_u64, guint64, guint64, formula)                                                      \
  LOOP(name##_bool, guint8, guint8, formula)                                                       \
  static const BinaryFormula name##_formula = {NULL, NULL, name##_u64, name##_u64, name##_bool}

static guint64
power_unsigned(guint64 base, guint64 exponent)
{
  guint64 result = 1;
  for (; exponent; exponent >>= 1, base *= base)
    result *= exponent & 1 ? base : 1;
  return result;
}

static gint64
power_signed(gint64 base, gint64 exponent)
{
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  return (gint64)power_unsigned(base, exponent < 0 ? exponent & 1 : exponent);
}

static double
floored_remainder(double a, double b)
{
  double rest = fmod(a, b);
  if (rest == 0)
    return copysign(0.0, b);
  if ((rest < 0) != (b < 0))
    return rest + b;
  return rest;
}

static gint64
floored_integer_remainder(gint64 a, gint64 b)
{
  gint64 rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static gboolean
strings_equal(const BurinString *a, const BurinString *b)
{
  gsize length = a ? a->length : 0;
  return length == (b ? b->length : 0) && (length == 0 || memcmp(a->text, b->text, length) == 0);
}

typedef const BurinString *Text;
LOOP(equal_strings, Text, guint8, strings_equal(a, b))
LOOP(square_f32, float, float, ((void)b, (a)*a))
LOOP(shift_left, guint64, guint64, b < bits ? a << b : 0)
LOOP(shift_right_i64, gint64, gint64, a >> ((guint64)b < bits ? b : 63))
LOOP(shift_right_u64, guint64, guint64, b < bits ? a >> b : 0)
WRAPPING(add, a + b);
WRAPPING(sub, a - b);
WRAPPING(mul, (a)*b);
NUMERIC(div, a / b, b == -1 ? (gint64)(0 - (guint64)a) : a / b, a / b);
NUMERIC(pow, pow(a, b), power_signed(a, b), power_unsigned(a, b));
NUMERIC(mod, floored_remainder(a, b), floored_integer_remainder(a, b), a % b);
NUMERIC(fmod, fmod(a, b), b == -1 ? 0 : a % b, a % b);
NUMERIC(max, a > b || isnan(a) ? a : b, MAX(a, b), MAX(a, b));
NUMERIC(min, a < b || isnan(a) ? a : b, MIN(a, b), MIN(a, b));
NUMERIC(prelu, a < 0 ? a * b : a, a < 0 ? (gint64)((guint64)a * (guint64)b) : a, ((void)b, a));
COMPARISON(equal, a == b, .string = equal_strings);
COMPARISON(less, a < b);
COMPARISON(less_equal, a <= b);
COMPARISON(greater, a > b);
COMPARISON(greater_equal, a >= b);
BITWISE(both, (a)&b);
BITWISE(either, a | b);
BITWISE(differ, a ^ b);

static BurinWalkFunc
loop_for(const BinaryFormula *formula, BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_FLOAT32)
    return formula->f32;
  if (dtype == BURIN_DTYPE_FLOAT64)
    return formula->f64;
  if (dtype == BURIN_DTYPE_INT64)
    return formula->signed64;
  if (dtype == BURIN_DTYPE_UINT64)
    return formula->unsigned64;
  if (dtype == BURIN_DTYPE_BOOL)
    return formula->boolean;
  return formula->string;
}

static void
apply(BurinWalkFunc loop, BurinTensor *y, const BurinTensor *a, const BurinTensor *b, guint bits)
{
  if (y->count == 1) {
    loop((char *[]){y->data, a->data, b->data}, (gint64[]){0, 0, 0}, 1, GUINT_TO_POINTER(bits));
    return;
  }
  BurinWalk walk;
  burin_walk_init(&walk, y->rank, y->dims);
  burin_walk_add_broadcast(&walk, y);
  burin_walk_add_broadcast(&walk, a);
  burin_walk_add_broadcast(&walk, b);
  burin_walk_run(&walk, 1, loop, GUINT_TO_POINTER(bits));
}

BurinWalkFunc
burin_combination_loop(BurinCombination combination, BurinDType dtype)
{
  static const BinaryFormula *const formulas[] = {&add_formula, &mul_formula, &max_formula,
                                                  &min_formula};
  if (dtype == BURIN_DTYPE_BOOL)
    return combination == BURIN_ADD || combination == BURIN_MAXIMUM ? either_bool : both_bool;
  return loop_for(formulas[combination], dtype);
}

void
burin_combine(BurinCombination combination, BurinTensor *y, const BurinTensor *a,
              const BurinTensor *b)
{
  apply(burin_combination_loop(combination, y->dtype), y, a, b, 0);
}

void
burin_rule_broadcast(BurinCall *c)
{
  BurinShape shape;
  shape.rank = 0;
  for (int i = 0; i < c->n_inputs; i++)
    burin_broadcast(c, &shape, burin_shaped(c, i)->rank, c->in[i].dims);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

/* Before version 7, the second operand lines up with the first from a given axis on. Returns how
 * many axes of size 1 it needs at its end to broadcast the modern way. */
static int
legacy_padding(BurinCall *c)
{
  if (c->version >= 7)
    return 0;
  int spare = c->in[0].rank - c->in[1].rank;
  gboolean per_channel =
      c->operation->operator->data == & prelu_formula && c->in[1].rank == 1 && spare> 0;
  gint64 axis;
  if (per_channel)
    axis = 1;
  else if (burin_setting_int(c, "broadcast") && burin_setting(c, "axis"))
    axis = burin_axis(c, burin_setting_int(c, "axis"), MAX(c->in[0].rank, 1));
  else
    axis = spare;
  burin_require(c, axis <= spare,
                _("the second input does not fit into the first from axis %" PRId64 " on"), axis);
  return spare - axis;
}

static void
one_way_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_shaped(c, 0);
  burin_shaped(c, 1);
  burin_expect_broadcast(c, 1, x->rank - legacy_padding(c), x->dims);
}

static void
binary_rule(BurinCall *c)
{
  if (c->version < 7 && burin_setting_int(c, "broadcast"))
    one_way_rule(c);
  else
    burin_rule_broadcast(c);
}

static void
compute(BurinCall *c, const BinaryFormula *formula, BurinDType dtype)
{
  if (loop_for(formula, dtype) == NULL)
    dtype = BURIN_DTYPE_INT64;
  BurinTensor *a = burin_converted(c, burin_tensor(c, 0), dtype);
  BurinTensor *b = burin_converted(c, burin_tensor(c, 1), dtype);
  int padding = legacy_padding(c);
  if (padding > 0) {
    gint64 dims[BURIN_MAX_RANK];
    for (int i = 0; i < b->rank + padding; i++)
      dims[i] = i < b->rank ? b->dims[i] : 1;
    b = burin_viewed(c, b, 0, b->rank + padding, dims);
  }
  apply(loop_for(formula, dtype),
        burin_write(c, 0, c->out[0].dtype == BURIN_DTYPE_BOOL ? BURIN_DTYPE_BOOL : dtype), a, b,
        burin_dtype_bits(c->in[0].dtype));
}

static void
binary(BurinCall *c)
{
  compute(c, c->operation->operator->data, burin_working_type(c->in[0].dtype));
}

static void
divide(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  if (!burin_dtype_is_float(dtype)) {
    BurinTensor *divisors = burin_converted(c, burin_tensor(c, 1), dtype);
    for (gint64 i = 0; i < divisors->count; i++)
      burin_require(c, ((gint64 *)divisors->data)[i] != 0,
                    _("integer division by zero: element %" PRId64 " of the divisor is 0"), i);
  }
  compute(c, burin_setting_int(c, "fmod") ? &fmod_formula : c->operation->operator->data, dtype);
}

static void
power(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  BurinTensor *exponent = burin_tensor(c, 1);
  if (dtype == BURIN_DTYPE_FLOAT32 && exponent->count == 1 &&
      burin_tensor_get_double(exponent, 0) == 2)
    compute(c, &(BinaryFormula){square_f32}, dtype);
  else
    compute(c, &pow_formula,
            exponent->dtype == BURIN_DTYPE_FLOAT64 ||
                    burin_dtype_is_float(dtype) != burin_dtype_is_float(exponent->dtype)
                ? BURIN_DTYPE_FLOAT64
                : dtype);
}

static void
bit_shift(BurinCall *c)
{
  static const BinaryFormula directions[] = {{NULL, NULL, shift_left, shift_left},
                                             {NULL, NULL, shift_right_i64, shift_right_u64}};
  compute(c, &directions[burin_setting_choice(c, "direction", "LEFT RIGHT")],
          burin_working_type(c->in[0].dtype));
}

static void
variadic(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  BurinTensor *y = burin_write(c, 0, dtype);
  BurinTensor *so_far = burin_converted(c, burin_tensor(c, 0), dtype);
  if (c->n_inputs == 1)
    burin_copy_broadcast(y, so_far);
  for (int i = 1; i < c->n_inputs; i++, so_far = y)
    burin_combine(c->variant, y, so_far, burin_converted(c, burin_tensor(c, i), dtype));
}

static void
mean(BurinCall *c)
{
  variadic(c);
  const BurinRowLoops *rows = burin_rows_for(c->in[0].dtype);
  BurinTensor *y = burin_write(c, 0, rows->dtype);
  rows->affine(y->data, y->data, y->count, 0, 1.0 / c->n_inputs, 0);
}

BURIN_INLINE void
select_words(char *const *rows, gint64 n, gint64 yes_step, gint64 no_step)
{
  const guint8 *condition = (guint8 *)rows[1];
  const guint32 *yes = (guint32 *)rows[2];
  const guint32 *no = (guint32 *)rows[3];
  guint32 *restrict y = (guint32 *)rows[0];
  for (gint64 i = 0; i < n; i++) {
    guint32 a = yes[i * yes_step];
    guint32 b = no[i * no_step];
    y[i] = condition[i] ? a : b;
  }
}

BURIN_VECTORIZED static void
select_row(char *const *rows, const gint64 *steps, gint64 n, gpointer data)
{
  gsize size = GPOINTER_TO_SIZE(data);
  if (size == 4 && steps[1] && steps[2] && steps[3])
    select_words(rows, n, 1, 1);
  else if (size == 4 && steps[1] && steps[2])
    select_words(rows, n, 1, 0);
  else if (size == 4 && steps[1] && steps[3])
    select_words(rows, n, 0, 1);
  else if (size == 4 && steps[1])
    select_words(rows, n, 0, 0);
  else
    for (gint64 i = 0; i < n; i++) {
      int chosen = rows[1][i * steps[1]] ? 2 : 3;
      memcpy(rows[0] + i * size, rows[chosen] + i * steps[chosen], size);
    }
}

static void
where(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  BurinWalk walk;
  burin_walk_init(&walk, y->rank, y->dims);
  burin_walk_add_broadcast(&walk, y);
  for (int i = 0; i < 3; i++)
    burin_walk_add_broadcast(&walk, burin_tensor(c, i));
  burin_walk_run(&walk, 1, select_row, GSIZE_TO_POINTER(burin_dtype_size(y->dtype)));
}

static BurinDim
combine_sizes(BurinCall *c, const BurinDim *x)
{
  static BurinDim (*const operations[])(BurinDim, BurinDim) = {burin_dim_add, burin_dim_mul,
                                                               burin_dim_max, burin_dim_min};
  BurinDim result = x[0];
  for (int i = 1; i < c->n_inputs; i++)
    result = operations[c->variant](result, x[i]);
  return result;
}

static BurinDim
sub_sizes(BurinCall *c, const BurinDim *x)
{
  return burin_dim_sub(x[0], x[1]);
}

static BurinDim
div_sizes(BurinCall *c, const BurinDim *x)
{
  return burin_dim_trunc_div(x[0], x[1]);
}

static BurinDim
mod_sizes(BurinCall *c, const BurinDim *x)
{
  return burin_setting_int(c, "fmod") ? burin_dim_sub(x[0], burin_dim_mul(div_sizes(c, x), x[1]))
                                      : burin_dim_mod(x[0], x[1]);
}

enum { EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL };

static BurinDim
compare_sizes(BurinCall *c, const BurinDim *x)
{
  static BurinTruth (*const tests[])(BurinDim, BurinDim) = {
      burin_dim_equal, burin_dim_less, burin_dim_less_equal, burin_dim_less, burin_dim_less_equal};
  int swap = c->variant >= GREATER;
  BurinTruth truth = tests[c->variant](x[swap], x[!swap]);
  return truth == BURIN_MAYBE ? burin_dim_unknown() : burin_dim(truth == BURIN_YES);
}

static BurinDim
select_size(BurinCall *c, const BurinDim *x)
{
  if (burin_dim_is_constant(x[0]))
    return x[x[0].value ? 1 : 2];
  if (burin_dim_same(x[1], x[2]))
    return x[1];
  return burin_dim_unknown();
}

const BurinOperator burin_binary_operators[] = {
    {"Add", binary_rule, binary, 0, BURIN_ADD, &add_formula, combine_sizes},
    {"Sub", binary_rule, binary, 0, 0, &sub_formula, sub_sizes},
    {"Mul", binary_rule, binary, 0, BURIN_MULTIPLY, &mul_formula, combine_sizes},
    {"Div", binary_rule, divide, 0, 0, &div_formula, div_sizes},
    {"Mod", binary_rule, divide, 0, 0, &mod_formula, mod_sizes},
    {"Pow", binary_rule, power},
    {"PRelu", one_way_rule, binary, 0, 0, &prelu_formula},
    {"Equal", binary_rule, binary, 0, EQUAL, &equal_formula, compare_sizes},
    {"Less", binary_rule, binary, 0, LESS, &less_formula, compare_sizes},
    {"LessOrEqual", binary_rule, binary, 0, LESS_EQUAL, &less_equal_formula, compare_sizes},
    {"Greater", binary_rule, binary, 0, GREATER, &greater_formula, compare_sizes},
    {"GreaterOrEqual", binary_rule, binary, 0, GREATER_EQUAL, &greater_equal_formula,
     compare_sizes},
    {"And", binary_rule, binary, 0, BURIN_MINIMUM, &both_formula, combine_sizes},
    {"Or", binary_rule, binary, 0, BURIN_MAXIMUM, &either_formula, combine_sizes},
    {"Xor", binary_rule, binary, 0, 0, &differ_formula},
    {"BitwiseAnd", binary_rule, binary, 0, 0, &both_formula},
    {"BitwiseOr", binary_rule, binary, 0, 0, &either_formula},
    {"BitwiseXor", binary_rule, binary, 0, 0, &differ_formula},
    {"BitShift", binary_rule, bit_shift},
    {"Sum", burin_rule_broadcast, variadic, 0, BURIN_ADD},
    {"Mean", burin_rule_broadcast, mean, 0, BURIN_ADD},
    {"Max", burin_rule_broadcast, variadic, 0, BURIN_MAXIMUM, NULL, combine_sizes},
    {"Min", burin_rule_broadcast, variadic, 0, BURIN_MINIMUM, NULL, combine_sizes},
    {"Where", burin_rule_broadcast, where, .symbolic = select_size},
    {NULL},
};
