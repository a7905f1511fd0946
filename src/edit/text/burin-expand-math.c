/* Expansions of the operators that work element by element. */
#include "edit/text/burin-expansions.h"

#include <math.h>
#include <string.h>

#define CAST_LIKE_OPSET 15

/* Only an attribute can put a number into a tensor whose type has no name. */
static void
make_float_of_unknown_type(BurinLowering *self, double number)
{
  burin_lower_bind_float(self, "number", number);
  burin_lower_finally(self, "nothing = Slice(Reshape(target_type, [-1]), [0], [0])\n"
                            "zero = Squeeze(Pad(nothing, [0, 1]), [0])\n"
                            "Y = LeakyRelu(-Exp(zero), alpha=-number)");
}

/* Dividing by a negative alpha would swap the two sides of an Elu. */
static void
celu(BurinLowering *self)
{
  burin_lower_finally(self, "%s",
                      burin_node_get_float(self->node, "alpha", 1) > 0
                          ? "Y = Elu(X / alpha) * alpha"
                          : "Y = Relu(X) + (Exp(Relu(-X) / -alpha) - 1) * alpha");
}

static void
cast_like(BurinLowering *self)
{
  BurinDType dtype = burin_lower_get_dtype(self, "target_type");
  BurinTensor *constant = burin_lower_get_tensor(self, "X");
  burin_lower_bind_int(self, "dtype", dtype);
  if (!dtype && self->final_opset >= CAST_LIKE_OPSET)
    return;
  if (!dtype && self->builder.has_only_floats && constant && constant->rank == 0)
    make_float_of_unknown_type(self, burin_tensor_get_double(constant, 0));
  else if (burin_lower_require_dtype(self, "target_type") == burin_lower_get_dtype(self, "X"))
    burin_lower_finally(self, "Y = X");
  else
    burin_lower_finally(self, "Y = Cast(X, to=dtype)");
}

static void
spell_gelu(BurinLowering *self)
{
  if (burin_lower_is_choice(self, "approximate", "tanh"))
    burin_lower(self,
                "gelu = X * (Tanh((X + X * X * X * 0.044715) * 0.7978845608028654) + 1) * 0.5");
  else
    burin_lower(self, "gelu = X * (Erf(X / 2 ** 0.5) + 1) * 0.5");
}

static void
gelu(BurinLowering *self)
{
  spell_gelu(self);
  burin_lower_finally(self, "Y = gelu");
}

static void
gated_gelu(BurinLowering *self)
{
  spell_gelu(self);
  burin_lower_finally(self, "Y = gelu * B");
}

/* Before opset 11 Equal takes no floats, and NaN fails each comparison that is left. */
static void
compare_or_equal(BurinLowering *self)
{
  gboolean is_greater = burin_node_is(self->node, "GreaterOrEqual");
  if (burin_dtype_is_integer(burin_lower_get_dtype(self, "A")))
    burin_lower_finally(self, "Y = not (A %s B)", is_greater ? "<" : ">");
  else if (self->opset >= 11)
    burin_lower_finally(self, "Y = A %s B or A == B", is_greater ? ">" : "<");
  else
    burin_lower_finally(self, "Y = not (A %s B or IsNaN(A) or IsNaN(B))", is_greater ? "<" : ">");
}

static void
is_inf(BurinLowering *self)
{
  burin_lower_bind_float(self, "most",
                         burin_lower_get_int(self, "detect_positive", 1) ? G_MAXDOUBLE
                                                                         : (double)INFINITY);
  burin_lower_bind_float(self, "least",
                         burin_lower_get_int(self, "detect_negative", 1) ? -G_MAXDOUBLE
                                                                         : -(double)INFINITY);
  burin_lower_finally(self, "X = Cast(X, to=double)\n Y = X > most or X < least");
}

static void
modulo(BurinLowering *self)
{
  if (self->opset >= 10)
    burin_lower(self, "Y = Mod(A, B, fmod=1)");
  else if (burin_dtype_is_integer(burin_lower_require_dtype(self, "A")))
    burin_lower(self, "Y = A - A / B * B");
  else
    burin_lower_refuse_operand(self, "fmod");
  if (!burin_lower_get_int(self, "fmod", 0) &&
      burin_dtype_class(burin_lower_get_dtype(self, "A")) != BURIN_CLASS_UNSIGNED)
    burin_lower(self, "Y = Where(Y < 0 and B > 0 or Y > 0 and B < 0, Y + B, Y)");
  burin_lower_finally(self, "Y = Y");
}

/* Binds `worth` to that of each bit of `X`, and returns how many there are. */
static guint
bind_powers_of_two(BurinLowering *self)
{
  gint64 worth[64] = {0};
  guint width = MIN(burin_dtype_bits(burin_lower_require_dtype(self, "X")), G_N_ELEMENTS(worth));
  for (guint i = 0; i < width; i++)
    worth[i] = (gint64)((guint64)1 << i);
  burin_lower_bind_ints(self, "worth", (int)width, worth);
  return width;
}

/* Each bit gets a place along a new last axis, where the logical operator finds it. */
static void
bitwise(BurinLowering *self)
{
  bind_powers_of_two(self);
  burin_lower_finally(self,
                      "divisors = Cast(worth, to=uint64)\n"
                      "a = Cast(Unsqueeze(Cast(A, to=uint64), [-1]) / divisors %% 2, to=bool)\n"
                      "b = Cast(Unsqueeze(Cast(B, to=uint64), [-1]) / divisors %% 2, to=bool)\n"
                      "Y = CastLike(Cast(%s(a, b), to=int64) @ worth, A)",
                      burin_node_get_op_type(self->node) + strlen("Bitwise"));
}

/* A negative number shifts to the right as its complement does. */
static void
bit_shift(BurinLowering *self)
{
  gboolean is_signed = burin_dtype_class(burin_lower_get_dtype(self, "X")) == BURIN_CLASS_SIGNED;
  burin_lower(self,
              "x = Cast(X, to=int64)\n"
              "count = Cast(Y, to=int64)\n"
              "fits = Cast(count > -1 and count < %u, to=int64)\n"
              "factor = Gather(worth, count * fits)\n"
              "negative = Cast(%s, to=int64)",
              bind_powers_of_two(self), is_signed ? "x < 0" : "0");
  if (burin_lower_is_choice(self, "direction", "LEFT"))
    burin_lower(self, "y = x * factor * fits");
  else
    burin_lower(self, "plain = Cast(x * (1 - negative * 2) - negative, to=uint64)\n"
                      "y = Cast(plain / Cast(factor, to=uint64), to=int64) * fits\n"
                      "y = y * (1 - negative * 2) - negative");
  burin_lower_finally(self, "Y = CastLike(y, X)");
}

static void
bit_cast(BurinLowering *self)
{
  BurinDType from = burin_lower_require_dtype(self, "X");
  gint64 to = burin_lower_get_int(self, "to", 0);
  gboolean is_whole = burin_dtype_is_integer(from) || from == BURIN_DTYPE_BOOL;
  if (from == to || (is_whole && burin_dtype_is_integer((BurinDType)to)))
    burin_lower_finally(self, "Y = Cast(X, to=to)");
  else
    burin_lower_refuse_operand(self, "to");
}

static void
bernoulli(BurinLowering *self)
{
  burin_lower(self, "drawn = RandomUniformLike(X%s) < X",
              burin_lower_has(self, "seed") ? ", seed=seed" : "");
  burin_lower_finally(self, "Y = %s",
                      burin_lower_has(self, "dtype") ? "Cast(drawn, to=dtype)"
                                                     : "CastLike(drawn, X)");
}

/* Both choices are laid end to end, and each element is picked from one or the other. */
static void
where(BurinLowering *self)
{
  burin_lower(self,
              "full = Shape(Cast(condition, to=float) + Cast(X, to=float) + Cast(Y, to=float))\n"
              "count = ReduceProd(full, keepdims=0)\n"
              "both = Concat(Reshape(Expand(Y, full), [-1]), Reshape(Expand(X, full), [-1]),\n"
              "              axis=0)\n"
              "chosen = Reshape(Expand(Cast(condition, to=int64), full), [-1])");
  burin_lower_reshape(self, "Y", "Gather(both, Range(0, count, 1) + chosen * count)", "full");
  burin_lower_finally(self, "Y = Y");
}

const BurinExpansion burin_math_expansions[] = {
    {"Acosh", "Y = Log(X + Sqrt(X - 1) * Sqrt(X + 1))"},
    {"Atanh", "Y = Log((1 + X) / (1 - X)) * 0.5"},
    {"Bernoulli", .lower = bernoulli},
    {"BitCast", .lower = bit_cast},
    {"BitShift", .lower = bit_shift},
    {"BitwiseAnd", .lower = bitwise},
    {"BitwiseNot", "Y = CastLike(-1 - Cast(X, to=int64), X)"},
    {"BitwiseOr", .lower = bitwise},
    {"BitwiseXor", .lower = bitwise},
    {"CastLike", .lower = cast_like},
    {"Celu", .lower = celu},
    {"Cosh", "root = Exp(Abs(X) * 0.5)\n Y = root * (root * 0.5) + 0.5 / root / root"},
    {"Expm1", "Y = Tanh(X * 0.5) * (Exp(X) + 1)"},
    {"GeGLU", .lower = gated_gelu},
    {"Gelu", .lower = gelu},
    {"GreaterOrEqual", .lower = compare_or_equal},
    {"HardSwish", "Y = X * HardSigmoid(X, alpha=1 / 6, beta=0.5)"},
    {"IsInf", .lower = is_inf},
    {"IsNaN", "Y = not (X < 1 or X > 0)"},
    {"LessOrEqual", .lower = compare_or_equal},
    /* The quotient makes up for what the sum has lost in rounding. */
    {"Log1p", "sum = X + 1\n"
              "Y = Where(sum == 1 or sum == inf, X, Log(sum) * (X / (sum - 1)))"},
    {"Mish", "Y = X * Tanh(Softplus(X))"},
    {"Mod", .lower = modulo},
    {"Round", "low = Floor(X)\n"
              "is_odd = low > Floor(low * 0.5) * 2\n"
              "Y = Where(X - low > 0.5 or is_odd and not (X - low < 0.5), low + 1, low)"},
    {"Shrink", "Y = Where(X < -lambd, X + bias, Where(X > lambd, X - bias, 0))"},
    /* The last term is 0, or NaN for NaN. */
    {"Sign", "x = Cast(X, to=double)\n"
             "sign = Cast(x > 0, to=float) - Cast(x < 0, to=float) + Tanh(Cast(X, to=float)) * 0\n"
             "Y = CastLike(sign, X)"},
    {"Sinh", "Y = Tanh(X) * Cosh(X)"},
    {"SwiGLU", "Y = Swish(A, alpha=alpha) * B"},
    {"Swish", "Y = X * Sigmoid(X * alpha)"},
    {"ThresholdedRelu", "Y = Where(X > alpha, X, 0)"},
    {"Where", .lower = where},
    {NULL},
};
