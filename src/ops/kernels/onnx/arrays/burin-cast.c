/* Operators that change the element type: Cast, CastLike and BitCast. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

static void
cast_rule(BurinCall *c)
{
  burin_rule_same(c);
  if (c->n_inputs == 2) {
    c->out[0].dtype = c->in[1].dtype;
    return;
  }
  c->out[0].dtype = burin_setting(c, "to")->text
                        ? burin_dtype_from_name(burin_setting_text(c, "to"))
                        : burin_setting_dtype_or(c, "to", BURIN_DTYPE_UNDEFINED);
  burin_require(c, c->operation->signature->outputs[0].types->tensors >> c->out[0].dtype & 1,
                _("this version cannot convert to %s"), burin_dtype_name(c->out[0].dtype));
}

/* The type has only an exponent, so the node says which way to round. */
static guint
encode_power_of_two(double value, int rounding, gboolean saturate)
{
  enum { UP, DOWN, NEAREST, BIAS = 127, HIGHEST = 254, NOT_A_NUMBER = 255 };
  if (isnan(value))
    return NOT_A_NUMBER;
  int exponent;
  double fraction = frexp(fabs(value), &exponent);
  int bits;
  if (isinf(value))
    bits = G_MAXINT;
  else if (value == 0)
    bits = -1;
  else
    bits = exponent - 1 + BIAS +
           (rounding == UP ? fraction > 0.5 : rounding == NEAREST && fraction >= 0.75);
  if (bits >= 0 && bits <= HIGHEST)
    return bits;
  if (saturate)
    return CLAMP(bits, 0, HIGHEST);
  return NOT_A_NUMBER;
}

void
burin_cast_floats(BurinCall *c, BurinTensor *target, BurinTensor *source, gboolean saturate)
{
  if (!burin_dtype_is_float(target->dtype) || burin_dtype_bits(target->dtype) > 8) {
    burin_dtype_convert(source->dtype, source->data, target->dtype, target->data, source->count);
    return;
  }
  const double *values = burin_converted(c, source, BURIN_DTYPE_FLOAT64)->data;
  int rounding = burin_setting_choice(c, "round_mode", "up down nearest");
  for (gint64 i = 0; i < source->count; i++)
    ((guint8 *)target->data)[i] =
        target->dtype == BURIN_DTYPE_FLOAT8E8M0
            ? encode_power_of_two(values[i], rounding, saturate)
            : burin_narrow_float_encode(target->dtype, values[i], saturate);
}

static void
append_number(GString *out, const BurinTensor *tensor, gint64 index)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  double value = burin_tensor_get_double(tensor, index);
  if (!burin_dtype_is_float(tensor->dtype))
    g_string_append_printf(out, tensor->dtype == BURIN_DTYPE_UINT64 ? "%" PRIu64 : "%" PRId64,
                           burin_tensor_get_int(tensor, index));
  else if (!isfinite(value))
    g_string_append(out, isnan(value) ? "NaN" : value > 0 ? "INF" : "-INF");
  else
    g_string_append(out, g_ascii_formatd(text, sizeof text, "%.8g", value));
}

static void
free_text(gpointer text)
{
  g_string_free(text, TRUE);
}

static void
parse_numbers(BurinCall *c, BurinTensor *y, BurinTensor *x)
{
  BurinDType dtype = y->dtype;
  BurinTensor *numbers = burin_temporary(
      c, burin_dtype_is_integer(dtype) ? BURIN_DTYPE_INT64 : BURIN_DTYPE_FLOAT64, x->rank, x->dims);
  for (gint64 i = 0; i < x->count; i++) {
    const char *text = burin_tensor_get_string(x, i)->text;
    char *end;
    char *integer_end;
    double real = g_ascii_strtod(text, &end);
    gint64 integer = dtype == BURIN_DTYPE_UINT64 ? (gint64)g_ascii_strtoull(text, &integer_end, 10)
                                                 : g_ascii_strtoll(text, &integer_end, 10);
    burin_require(c, end > text && end[strspn(end, " \t\r\n")] == '\0', _("“%s” is not a number"),
                  text);
    if (numbers->dtype == BURIN_DTYPE_INT64 && integer_end == end)
      burin_tensor_set_int(numbers, i, integer);
    else
      burin_tensor_set_double(numbers, i, real);
  }
  burin_cast_floats(c, y, numbers, burin_setting_int_or(c, "saturate", 1));
}

void
burin_cast(BurinCall *c, BurinTensor *y, BurinTensor *x)
{
  if (x->dtype == y->dtype) {
    memcpy(y->data, x->data, x->count * burin_dtype_size(x->dtype));
  } else if (x->dtype == BURIN_DTYPE_STRING) {
    parse_numbers(c, y, x);
  } else if (y->dtype == BURIN_DTYPE_STRING) {
    GString *text = burin_own(c, g_string_new(NULL), free_text);
    for (gint64 i = 0; i < x->count; i++) {
      append_number(g_string_truncate(text, 0), x, i);
      burin_tensor_set_string(y, i, text->str, text->len);
    }
  } else {
    burin_cast_floats(c, y, x, burin_setting_int_or(c, "saturate", 1));
  }
  /* The standard leaves floats out of range open; for the narrowest integers its tests expect 0. */
  if (burin_dtype_is_float(x->dtype) && burin_dtype_is_integer(y->dtype) &&
      burin_dtype_bits(y->dtype) < 8)
    for (gint64 i = 0; i < x->count; i++)
      if (burin_tensor_get_double(y, i) != trunc(burin_tensor_get_double(x, i)))
        burin_tensor_set_int(y, i, 0);
}

static void
cast(BurinCall *c)
{
  if (c->in[0].dtype == c->out[0].dtype)
    burin_output_datum(c, 0, c->in[0].datum);
  else
    burin_cast(c, burin_output(c, 0), burin_tensor(c, 0));
}

static BurinDim
cast_size(BurinCall *c, const BurinDim *x)
{

  BurinTruth zero = burin_dim_equal(x[0], burin_dim(0));
  if (c->out[0].dtype != BURIN_DTYPE_BOOL)
    return x[0];
  if (zero == BURIN_MAYBE)
    return burin_dim_unknown();
  return burin_dim(zero == BURIN_NO);
}

static void
bit_cast_rule(BurinCall *c)
{
  cast_rule(c);
  burin_require(
      c, !c->in[0].dtype || burin_dtype_bits(c->in[0].dtype) == burin_dtype_bits(c->out[0].dtype),
      _("%s has another width than the input's type"), burin_dtype_name(c->out[0].dtype));
}

static void
bit_cast(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  memcpy(y->data, burin_tensor(c, 0)->data, burin_tensor_get_bytes(y));
  /* In memory, narrow signed numbers are sign-extended and truth is 1. */
  int spare = 8 - (int)burin_dtype_bits(y->dtype);
  guint8 *bytes = y->data;
  for (gint64 i = 0; spare >= 0 && i < y->count; i++) {
    guint8 high = bytes[i] << spare;
    if (y->dtype == BURIN_DTYPE_BOOL)
      bytes[i] = high != 0;
    else if (burin_dtype_class(y->dtype) == BURIN_CLASS_SIGNED)
      bytes[i] = (gint8)high >> spare;
    else
      bytes[i] = high >> spare;
  }
}

const BurinOperator burin_cast_operators[] = {
    {"Cast", cast_rule, cast, .symbolic = cast_size},
    {"CastLike", cast_rule, cast},
    {"BitCast", bit_cast_rule, bit_cast},
    {NULL},
};
