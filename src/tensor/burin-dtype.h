/* Element types, what each can hold, and conversion among them. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* ONNX's element types, by their numbers in files. A file may hold a number past the last one:
 * every function here accepts it, and treats it like BURIN_DTYPE_UNDEFINED. */
typedef enum {
  BURIN_DTYPE_UNDEFINED = 0,
  BURIN_DTYPE_FLOAT32 = 1,
  BURIN_DTYPE_UINT8 = 2,
  BURIN_DTYPE_INT8 = 3,
  BURIN_DTYPE_UINT16 = 4,
  BURIN_DTYPE_INT16 = 5,
  BURIN_DTYPE_INT32 = 6,
  BURIN_DTYPE_INT64 = 7,
  BURIN_DTYPE_STRING = 8,
  BURIN_DTYPE_BOOL = 9,
  BURIN_DTYPE_FLOAT16 = 10,
  BURIN_DTYPE_FLOAT64 = 11,
  BURIN_DTYPE_UINT32 = 12,
  BURIN_DTYPE_UINT64 = 13,
  BURIN_DTYPE_COMPLEX64 = 14,
  BURIN_DTYPE_COMPLEX128 = 15,
  BURIN_DTYPE_BFLOAT16 = 16,
  BURIN_DTYPE_FLOAT8E4M3FN = 17,
  BURIN_DTYPE_FLOAT8E4M3FNUZ = 18,
  BURIN_DTYPE_FLOAT8E5M2 = 19,
  BURIN_DTYPE_FLOAT8E5M2FNUZ = 20,
  BURIN_DTYPE_UINT4 = 21,
  BURIN_DTYPE_INT4 = 22,
  BURIN_DTYPE_FLOAT4E2M1 = 23,
  BURIN_DTYPE_FLOAT8E8M0 = 24,
  BURIN_DTYPE_UINT2 = 25,
  BURIN_DTYPE_INT2 = 26,
  BURIN_DTYPE_FLOAT6E2M3 = 27,
  BURIN_DTYPE_FLOAT6E3M2 = 28,
  BURIN_N_DTYPES
} BurinDType;

typedef enum {
  BURIN_CLASS_NONE,
  BURIN_CLASS_FLOAT,
  BURIN_CLASS_SIGNED,
  BURIN_CLASS_UNSIGNED,
  BURIN_CLASS_BOOL,
  BURIN_CLASS_COMPLEX,
  BURIN_CLASS_STRING,
} BurinDTypeClass;

/* "float32", as NumPy spells it; "?" when undefined. */
const char *burin_dtype_name(BurinDType dtype);
/* "float", as ONNX's signatures and text form spell it. */
const char *burin_dtype_onnx_name(BurinDType dtype);
/* Takes either spelling in any case. Gives BURIN_DTYPE_UNDEFINED for anything else. */
BurinDType burin_dtype_from_name(const char *name);
BurinDTypeClass burin_dtype_class(BurinDType dtype);
/* Bytes an element in memory. Types narrower than a byte take a whole one there: signed integers
 * sign-extended, floats in the low bits. A string element is a `const BurinString *`. */
gsize burin_dtype_size(BurinDType dtype);
/* Bits an element in a file; 0 for strings. */
guint burin_dtype_bits(BurinDType dtype);
/* The IR version that introduced the type. */
int burin_dtype_ir_version(BurinDType dtype);

static inline gboolean
burin_dtype_is_float(BurinDType dtype)
{
  return burin_dtype_class(dtype) == BURIN_CLASS_FLOAT;
}

static inline gboolean
burin_dtype_is_integer(BurinDType dtype)
{
  BurinDTypeClass kind = burin_dtype_class(dtype);
  return kind == BURIN_CLASS_SIGNED || kind == BURIN_CLASS_UNSIGNED;
}

/* The lowest and highest finite value of a real type. */
double burin_dtype_lowest(BurinDType dtype);
double burin_dtype_highest(BurinDType dtype);

/* Floats of 16 bits and fewer. Encoding rounds to nearest even. Out of range, it gives the largest
 * finite value if @saturate or if the type has neither infinity nor NaN, and else one of those. */
float burin_narrow_float_decode(BurinDType dtype, guint bits);
guint burin_narrow_float_encode(BurinDType dtype, double value, gboolean saturate);

/* Converts @count elements between any types but strings, as C and NumPy would: integers wrap,
 * floats truncate towards zero, complex numbers give their real part, and narrow floats do not
 * saturate. A float too large for 64-bit integers clamps, and NaN becomes 0. */
void burin_dtype_convert(BurinDType from, const void *source, BurinDType to, void *target,
                         gsize count);

G_END_DECLS
