/* Converts runs of elements from any type to any other. */

#include "tensor/burin-dtype.h"

#include <math.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Elements pass in blocks through int64 or double, so each type needs a loop in and a loop out
 * rather than one for every other type. */
#define BLOCK 256

#define MAP(From, To, expression)                                                                  \
  do {                                                                                             \
    const From *restrict in = source;                                                              \
    To *restrict out = target;                                                                     \
    for (gsize i = 0; i < count; i++) {                                                            \
      From x = in[i];                                                                              \
      out[i] = (To)(expression);                                                                   \
    }                                                                                              \
  } while (0)

typedef union {
  guint32 bits;
  float value;
} FloatBits;

typedef struct {
  float real, imaginary;
} Complex64;

typedef struct {
  double real, imaginary;
} Complex128;

static inline float
half_to_float(guint16 half)
{
  FloatBits magnitude = {(guint32)(half & 0x7fff) << 13};
  /* Scaling by the difference of the biases also normalises subnormals. */
  magnitude.value *= 0x1p112f;
  magnitude.bits |= ((half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0) | (guint32)(half & 0x8000) << 16;
  return magnitude.value;
}

static inline guint16
float_to_half(float value)
{
  FloatBits single = {.value = value};
  guint32 sign = single.bits >> 16 & 0x8000;
  guint32 magnitude = single.bits & 0x7fffffff;
  if (magnitude >= 0x47800000)
    return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
  if (magnitude < 0x38800000) {
    /* Next to 0.5 a float's last place is a subnormal half's, so the addition does the rounding. */
    FloatBits rounded = {.value = fabsf(value) + 0.5f};
    return sign | (rounded.bits - 0x3f000000);
  }
  return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

static inline gint64
truncate_to_int(double x)
{
  if (x >= 0x1p63)
    return G_MAXINT64;
  return x > -0x1p63 ? (gint64)x : isnan(x) ? 0 : G_MININT64;
}

static void
load_integers(BurinDType from, const void *source, void *target, gsize count)
{
  gboolean is_signed = burin_dtype_class(from) == BURIN_CLASS_SIGNED;
  switch (burin_dtype_size(from)) {
  case 1:
    MAP(guint8, gint64, is_signed ? (x ^ 0x80) - 0x80 : x);
    break;
  case 2:
    MAP(guint16, gint64, is_signed ? (gint16)x : x);
    break;
  case 4:
    MAP(guint32, gint64, is_signed ? (gint64)(gint32)x : (gint64)x);
    break;
  default:
    memcpy(target, source, count * sizeof(gint64));
  }
}

static void
store_integers(const void *source, BurinDType to, void *target, gsize count)
{
  guint bits = burin_dtype_bits(to);
  switch (burin_dtype_size(to)) {
  case 1: {
    gint64 mask = (1 << bits) - 1;
    gint64 sign = burin_dtype_class(to) == BURIN_CLASS_SIGNED ? 1 << (bits - 1) : 0;
    MAP(gint64, guint8, ((x & mask) ^ sign) - sign);
    break;
  }
  case 2:
    MAP(gint64, guint16, x);
    break;
  case 4:
    MAP(gint64, guint32, x);
    break;
  default:
    memcpy(target, source, count * sizeof(gint64));
  }
}

static void
load_reals(BurinDType from, const void *source, void *target, gsize count)
{
  switch (from) {
  case BURIN_DTYPE_FLOAT32:
    MAP(float, double, x);
    break;
  case BURIN_DTYPE_FLOAT64:
    memcpy(target, source, count * sizeof(double));
    break;
  case BURIN_DTYPE_FLOAT16:
    MAP(guint16, double, half_to_float(x));
    break;
  case BURIN_DTYPE_BFLOAT16:
    MAP(guint16, double, (FloatBits){(guint32)x << 16}.value);
    break;
  case BURIN_DTYPE_COMPLEX64:
    MAP(Complex64, double, x.real);
    break;
  case BURIN_DTYPE_COMPLEX128:
    MAP(Complex128, double, x.real);
    break;
  default:
    MAP(guint8, double, burin_narrow_float_decode(from, x));
  }
}

static void
store_reals(const double *source, BurinDType to, void *target, gsize count)
{
  if (to == BURIN_DTYPE_FLOAT32) {
    MAP(double, float, x);
  } else if (to == BURIN_DTYPE_FLOAT64) {
    memcpy(target, source, count * sizeof(double));
  } else if (to == BURIN_DTYPE_BOOL) {
    MAP(double, guint8, x != 0);
  } else if (to == BURIN_DTYPE_UINT64) {
    MAP(double, guint64,
        x >= 0x1p64 ? G_MAXUINT64
        : x >= 0    ? (guint64)x
                    : (guint64)truncate_to_int(x));
  } else if (burin_dtype_is_integer(to)) {
    gint64 whole[BLOCK];
    for (gsize i = 0; i < count; i++)
      whole[i] = truncate_to_int(source[i]);
    store_integers(whole, to, target, count);
  } else if (to == BURIN_DTYPE_COMPLEX64) {
    for (gsize i = 0; i < count; i++)
      ((Complex64 *)target)[i] = (Complex64){.real = (float)source[i], .imaginary = 0};
  } else if (to == BURIN_DTYPE_COMPLEX128) {
    for (gsize i = 0; i < count; i++)
      ((Complex128 *)target)[i] = (Complex128){.real = source[i], .imaginary = 0};
  } else if (burin_dtype_size(to) == 2) {
    MAP(double, guint16, burin_narrow_float_encode(to, x, FALSE));
  } else {
    MAP(double, guint8, burin_narrow_float_encode(to, x, FALSE));
  }
}

#ifdef __x86_64__
/* Converts whole groups of eight with the processor's own instructions, and returns how many. */
__attribute__((target("f16c"))) static gsize
convert_halves(const void *source, void *target, gsize count, gboolean widen)
{
  for (gsize i = 0; i < count / 8; i++)
    if (widen)
      _mm256_storeu_ps((float *)target + 8 * i,
                       _mm256_cvtph_ps(_mm_loadu_si128((const __m128i_u *)source + i)));
    else
      _mm_storeu_si128((__m128i_u *)target + i,
                       _mm256_cvtps_ph(_mm256_loadu_ps((const float *)source + 8 * i),
                                       _MM_FROUND_TO_NEAREST_INT));
  return count - count % 8;
}
#endif

/* The pairs that a double in between would round twice, strip of a part, or slow down. */
static gboolean
convert_directly(BurinDType from, const void *source, BurinDType to, void *target, gsize count)
{
  if (from == to)
    memmove(target, source, count * burin_dtype_size(to));
  else if (from == BURIN_DTYPE_FLOAT32 && to == BURIN_DTYPE_FLOAT64)
    MAP(float, double, x);
  else if (from == BURIN_DTYPE_FLOAT32 && to == BURIN_DTYPE_FLOAT16)
    MAP(float, guint16, float_to_half(x));
  else if (from == BURIN_DTYPE_FLOAT16 && to == BURIN_DTYPE_FLOAT32)
    MAP(guint16, float, half_to_float(x));
  else if (from == BURIN_DTYPE_BFLOAT16 && to == BURIN_DTYPE_FLOAT32)
    MAP(guint16, float, (FloatBits){(guint32)x << 16}.value);
  else if (from == BURIN_DTYPE_INT32 && to == BURIN_DTYPE_FLOAT32)
    MAP(gint32, float, x);
  else if (from == BURIN_DTYPE_INT8 && to == BURIN_DTYPE_FLOAT32)
    MAP(gint8, float, x);
  else if ((from == BURIN_DTYPE_UINT8 || from == BURIN_DTYPE_BOOL) && to == BURIN_DTYPE_FLOAT32)
    MAP(guint8, float, x);
  else if (from == BURIN_DTYPE_INT64 && to == BURIN_DTYPE_FLOAT32)
    MAP(gint64, float, x);
  else if (from == BURIN_DTYPE_UINT64 && to == BURIN_DTYPE_FLOAT32)
    MAP(guint64, float, x);
  else if (from == BURIN_DTYPE_COMPLEX64 && to == BURIN_DTYPE_COMPLEX128)
    return convert_directly(BURIN_DTYPE_FLOAT32, source, BURIN_DTYPE_FLOAT64, target, 2 * count);
  else if (from == BURIN_DTYPE_COMPLEX128 && to == BURIN_DTYPE_COMPLEX64)
    store_reals(source, BURIN_DTYPE_FLOAT32, target, 2 * count);
  else
    return FALSE;
  return TRUE;
}

static void
convert_block(BurinDType from, const void *source, BurinDType to, void *target, gsize count)
{
  double reals[BLOCK];
  if (burin_dtype_is_integer(from) || from == BURIN_DTYPE_BOOL) {
    gint64 whole[BLOCK];
    load_integers(from, source, whole, count);
    if (burin_dtype_is_integer(to)) {
      store_integers(whole, to, target, count);
      return;
    }
    for (gsize i = 0; i < count; i++)
      reals[i] = from == BURIN_DTYPE_UINT64 ? (double)(guint64)whole[i] : (double)whole[i];
  } else {
    load_reals(from, source, reals, count);
  }
  store_reals(reals, to, target, count);
}

void
burin_dtype_convert(BurinDType from, const void *source, BurinDType to, void *target, gsize count)
{
#ifdef __x86_64__
  gboolean widen = from == BURIN_DTYPE_FLOAT16 && to == BURIN_DTYPE_FLOAT32;
  /* Every processor with AVX2 has F16C, which not every compiler can ask about. */
  if ((widen || (from == BURIN_DTYPE_FLOAT32 && to == BURIN_DTYPE_FLOAT16)) &&
      __builtin_cpu_supports("avx2") && count > 0) {
    gsize done = convert_halves(source, target, count, widen);
    source = (const char *)source + done * burin_dtype_size(from);
    target = (char *)target + done * burin_dtype_size(to);
    count -= done;
  }
#endif
  if (count == 0 || convert_directly(from, source, to, target, count))
    return;
  gsize from_size = burin_dtype_size(from);
  gsize to_size = burin_dtype_size(to);
  g_return_if_fail(from_size && to_size && from != BURIN_DTYPE_STRING && to != BURIN_DTYPE_STRING);
  for (gsize done = 0; done < count; done += BLOCK)
    convert_block(from, (const char *)source + done * from_size, to,
                  (char *)target + done * to_size, MIN(BLOCK, count - done));
}
