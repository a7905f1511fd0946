/* Lets plain loops be vectorized for the processor that the program finds itself on. */

#pragma once

#include <glib.h>
#include <math.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)

#define BURIN_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))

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

/* exp(x) for x <= 0. The vector library takes a slow path where the result underflows, which
 * masked attention scores do all the time. */
BURIN_INLINE float
burin_exp_negativef(float x)
{
  /* Masking the bits keeps the compiler from branching around the call. */
  union {
    float real;
    guint32 bits;
  } value = {x};
  guint32 keep = x < -87.0f ? 0 : G_MAXUINT32;
  value.bits &= keep;
  value.real = expf(value.real);
  value.bits &= keep;
  return value.real;
}
