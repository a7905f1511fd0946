/* Lets plain loops be vectorized for the processor that the program finds itself on. */

#pragma once

#include <glib.h>
#include <math.h>

/* A clone is chosen before ThreadSanitizer has started, which crashes it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)

#define BURIN_VECTORIZED                                                                           \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

#if __GLIBC_PREREQ(2, 35)
/* glibc's vector maths library has these, but declares them only under -ffast-math. */
#define BURIN_HAS_VECTOR_FORM __attribute__((simd("notinbranch"), const))
BURIN_HAS_VECTOR_FORM float expf(float x);
BURIN_HAS_VECTOR_FORM float logf(float x);
BURIN_HAS_VECTOR_FORM float erff(float x);
BURIN_HAS_VECTOR_FORM float tanhf(float x);
BURIN_HAS_VECTOR_FORM float sinf(float x);
BURIN_HAS_VECTOR_FORM float cosf(float x);
#endif

#else
#define BURIN_VECTORIZED
#endif

#define BURIN_INLINE static inline __attribute__((always_inline))

/* Eight floats at any address. */
typedef float BurinFloat8 __attribute__((vector_size(32), aligned(4), may_alias));

/* exp(x) for x <= 0, within two units in the last place, and 0 below the normal range. The vector
 * library takes a slow path there, which masked attention scores reach all the time. */
BURIN_INLINE float
burin_exp_negativef(float x)
{
  /* Adding this rounds to a whole number, and leaves that plus the bias in the lowest bits. */
  const float shift = 0x1.8p23f + 127, ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
  float bounded = x < -87.0f ? -87.0f : x;
  union {
    float real;
    guint32 bits;
  } power = {bounded * (float)M_LOG2E + shift};
  float n = power.real - shift, r = bounded - n * ln2_high - n * ln2_low;
  float tail = ((1 / 5040.0f * r + 1 / 720.0f) * r + 1 / 120.0f) * r + 1 / 24.0f;
  power.bits <<= 23;
  return ((((tail * r + 1 / 6.0f) * r + 0.5f) * r + 1) * r + 1) * (x < -87.0f ? 0 : power.real);
}
