/* The table of element types: their names, sizes and ranges. */

#include "tensor/burin-dtype.h"

#include <float.h>
#include <math.h>

/* How a narrow float spends its codes on what is not a finite number. */
typedef enum {
  SPECIALS_IEEE,          /* the top exponent holds infinities and NaNs */
  SPECIALS_NAN_ON_TOP,    /* only the very last code is NaN */
  SPECIALS_NAN_FOR_MINUS, /* what would be -0 is NaN */
  SPECIALS_NONE,
} Specials;

typedef struct {
  const char *name, *onnx_name;
  BurinDTypeClass kind;
  guint8 size, bits, ir_version;
  guint8 mantissa_bits, bias;
  Specials specials;
} Info;

static const Info infos[BURIN_N_DTYPES] = {
    {"?", "undefined", BURIN_CLASS_NONE, 0, 0, 0},
    {"float32", "float", BURIN_CLASS_FLOAT, 4, 32, 1},
    {"uint8", "uint8", BURIN_CLASS_UNSIGNED, 1, 8, 1},
    {"int8", "int8", BURIN_CLASS_SIGNED, 1, 8, 1},
    {"uint16", "uint16", BURIN_CLASS_UNSIGNED, 2, 16, 1},
    {"int16", "int16", BURIN_CLASS_SIGNED, 2, 16, 1},
    {"int32", "int32", BURIN_CLASS_SIGNED, 4, 32, 1},
    {"int64", "int64", BURIN_CLASS_SIGNED, 8, 64, 1},
    {"string", "string", BURIN_CLASS_STRING, sizeof(gpointer), 0, 1},
    {"bool", "bool", BURIN_CLASS_BOOL, 1, 8, 1},
    {"float16", "float16", BURIN_CLASS_FLOAT, 2, 16, 1, 10, 15, SPECIALS_IEEE},
    {"float64", "double", BURIN_CLASS_FLOAT, 8, 64, 1},
    {"uint32", "uint32", BURIN_CLASS_UNSIGNED, 4, 32, 1},
    {"uint64", "uint64", BURIN_CLASS_UNSIGNED, 8, 64, 1},
    {"complex64", "complex64", BURIN_CLASS_COMPLEX, 8, 64, 1},
    {"complex128", "complex128", BURIN_CLASS_COMPLEX, 16, 128, 1},
    {"bfloat16", "bfloat16", BURIN_CLASS_FLOAT, 2, 16, 4, 7, 127, SPECIALS_IEEE},
    {"float8e4m3fn", "float8e4m3fn", BURIN_CLASS_FLOAT, 1, 8, 9, 3, 7, SPECIALS_NAN_ON_TOP},
    {"float8e4m3fnuz", "float8e4m3fnuz", BURIN_CLASS_FLOAT, 1, 8, 9, 3, 8, SPECIALS_NAN_FOR_MINUS},
    {"float8e5m2", "float8e5m2", BURIN_CLASS_FLOAT, 1, 8, 9, 2, 15, SPECIALS_IEEE},
    {"float8e5m2fnuz", "float8e5m2fnuz", BURIN_CLASS_FLOAT, 1, 8, 9, 2, 16, SPECIALS_NAN_FOR_MINUS},
    {"uint4", "uint4", BURIN_CLASS_UNSIGNED, 1, 4, 10},
    {"int4", "int4", BURIN_CLASS_SIGNED, 1, 4, 10},
    {"float4e2m1", "float4e2m1", BURIN_CLASS_FLOAT, 1, 4, 11, 1, 1, SPECIALS_NONE},
    {"float8e8m0", "float8e8m0", BURIN_CLASS_FLOAT, 1, 8, 12, 0, 127, SPECIALS_NAN_ON_TOP},
    {"uint2", "uint2", BURIN_CLASS_UNSIGNED, 1, 2, 13},
    {"int2", "int2", BURIN_CLASS_SIGNED, 1, 2, 13},
    {"float6e2m3", "float6e2m3", BURIN_CLASS_FLOAT, 1, 6, 14, 3, 1, SPECIALS_NONE},
    {"float6e3m2", "float6e3m2", BURIN_CLASS_FLOAT, 1, 6, 14, 2, 3, SPECIALS_NONE},
};

static const Info *
info_of(BurinDType dtype)
{
  return &infos[(guint)dtype < BURIN_N_DTYPES ? dtype : 0];
}

const char *
burin_dtype_name(BurinDType dtype)
{
  return info_of(dtype)->name;
}

const char *
burin_dtype_onnx_name(BurinDType dtype)
{
  return info_of(dtype)->onnx_name;
}

BurinDType
burin_dtype_from_name(const char *name)
{
  for (guint i = 1; i < BURIN_N_DTYPES; i++)
    if (!g_ascii_strcasecmp(name, infos[i].name) || !g_ascii_strcasecmp(name, infos[i].onnx_name))
      return i;
  return BURIN_DTYPE_UNDEFINED;
}

BurinDTypeClass
burin_dtype_class(BurinDType dtype)
{
  return info_of(dtype)->kind;
}

gsize
burin_dtype_size(BurinDType dtype)
{
  return info_of(dtype)->size;
}

guint
burin_dtype_bits(BurinDType dtype)
{
  return info_of(dtype)->bits;
}

int
burin_dtype_ir_version(BurinDType dtype)
{
  return info_of(dtype)->ir_version;
}

static guint
sign_bit(const Info *info)
{
  return 1u << (info->bits - 1);
}

static guint
largest_finite_code(const Info *info)
{
  guint last = sign_bit(info) - 1;
  if (info->specials == SPECIALS_IEEE)
    return last - (1u << info->mantissa_bits);
  return info->specials == SPECIALS_NAN_ON_TOP ? last - 1 : last;
}

double
burin_dtype_highest(BurinDType dtype)
{
  const Info *info = info_of(dtype);
  if (dtype == BURIN_DTYPE_FLOAT32)
    return FLT_MAX;
  if (dtype == BURIN_DTYPE_FLOAT64)
    return DBL_MAX;
  if (dtype == BURIN_DTYPE_FLOAT8E8M0)
    return 0x1p127;
  if (info->kind == BURIN_CLASS_FLOAT)
    return burin_narrow_float_decode(dtype, largest_finite_code(info));
  if (info->kind == BURIN_CLASS_BOOL)
    return 1;
  return ldexp(1, info->bits - (info->kind == BURIN_CLASS_SIGNED)) - 1;
}

double
burin_dtype_lowest(BurinDType dtype)
{
  const Info *info = info_of(dtype);
  if (dtype == BURIN_DTYPE_FLOAT8E8M0)
    return 0x1p-127;
  if (info->kind == BURIN_CLASS_FLOAT)
    return -burin_dtype_highest(dtype);
  return info->kind == BURIN_CLASS_SIGNED ? -ldexp(1, info->bits - 1) : 0;
}

float
burin_narrow_float_decode(BurinDType dtype, guint bits)
{
  if (dtype == BURIN_DTYPE_FLOAT8E8M0)
    return bits == 0xff ? NAN : ldexpf(1, (int)bits - 127);

  const Info *info = info_of(dtype);
  guint code = bits & (sign_bit(info) - 1);
  gboolean negative = (bits & sign_bit(info)) != 0;
  int exponent = code >> info->mantissa_bits;
  guint mantissa = code & ((1u << info->mantissa_bits) - 1);
  float magnitude;

  if (info->specials == SPECIALS_NAN_FOR_MINUS && negative && code == 0)
    return NAN;
  if (code > largest_finite_code(info))
    magnitude = info->specials == SPECIALS_IEEE && mantissa == 0 ? INFINITY : NAN;
  else
    magnitude = ldexpf(mantissa + (exponent ? 1u << info->mantissa_bits : 0),
                       MAX(exponent, 1) - info->bias - info->mantissa_bits);
  return negative ? -magnitude : magnitude;
}

static guint
nan_code(const Info *info, guint sign)
{
  switch (info->specials) {
  case SPECIALS_IEEE:
    return sign | (largest_finite_code(info) + 1) | 1u << (info->mantissa_bits - 1);
  case SPECIALS_NAN_ON_TOP:
    return sign | (sign_bit(info) - 1);
  case SPECIALS_NAN_FOR_MINUS:
    return sign_bit(info);
  default:
    /* A type without NaN takes a zero of the other sign, as in the reference implementation. */
    return sign ^ sign_bit(info);
  }
}

static guint
encode_power_of_two(double value, gboolean saturate)
{
  if (isnan(value) || value < 0 || (value == 0 && !saturate))
    return 0xff;
  if (isinf(value))
    return saturate ? 0xfe : 0xff;
  int exponent = 0;
  double fraction = frexp(value, &exponent);
  int code = value == 0 ? 0 : exponent + 126 + (fraction >= 0.75);
  return CLAMP(code, 0, saturate ? 0xfe : 0xff);
}

guint
burin_narrow_float_encode(BurinDType dtype, double value, gboolean saturate)
{
  if (dtype == BURIN_DTYPE_FLOAT8E8M0)
    return encode_power_of_two(value, saturate);

  const Info *info = info_of(dtype);
  guint sign = signbit(value) ? sign_bit(info) : 0;
  guint largest = largest_finite_code(info);
  guint code = G_MAXUINT;

  if (isnan(value))
    return nan_code(info, sign);
  if (!isinf(value)) {
    int exponent = MAX(value == 0 ? G_MININT : ilogb(value), 1 - info->bias);
    /* Rounding may carry into the exponent, which the sum takes care of. */
    code = ((guint)(exponent + info->bias - 1) << info->mantissa_bits) +
           (guint)rint(ldexp(fabs(value), info->mantissa_bits - exponent));
  }
  if (code > largest) {
    if (saturate || info->specials == SPECIALS_NONE)
      return sign | largest;
    return info->specials == SPECIALS_IEEE ? sign | (largest + 1) : nan_code(info, sign);
  }
  return code == 0 && info->specials == SPECIALS_NAN_FOR_MINUS ? 0 : sign | code;
}
