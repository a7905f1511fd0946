/* Compiles the tile kernels for AVX-512, with the few instructions that differ by width. */

#include "ops/loops/burin-tiles.h"

#ifdef __x86_64__

#include "ops/loops/burin-simd.h"

#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,fma")))
#define INSTRUCTION(name) _mm512_##name
#define LANES 16
#define TILE_ROWS 8
#define TILE_VECTORS 3
#define MAY_HAVE_QUADS TRUE

#include "ops/loops/burin-vector-types.inc"

TARGET BURIN_INLINE Mask
lanes_between(int first, int end)
{
  return (Mask)((1U << end) - (1U << first));
}

TARGET BURIN_INLINE Vector
load_lanes(const float *at, Mask mask)
{
  return _mm512_maskz_loadu_ps(mask, at);
}

TARGET BURIN_INLINE void
store_lanes(float *at, Mask mask, Vector x)
{
  _mm512_mask_storeu_ps(at, mask, x);
}

TARGET BURIN_INLINE Vector
pick_lanes(Vector others, Mask mask, Integers order, Vector x)
{
  return _mm512_mask_permutexvar_ps(others, mask, order, x);
}

TARGET BURIN_INLINE Vector
load_quads(const float *base, const gint64 *offsets)
{
  return _mm512_insertf32x8(
      _mm512_castps256_ps512(_mm256_loadu2_m128(base + offsets[4], base + offsets[0])),
      _mm256_loadu2_m128(base + offsets[12], base + offsets[8]), 1);
}

TARGET BURIN_INLINE __m128
add_quads(Vector x)
{
  __m256 half = _mm512_castps512_ps256(x) + _mm512_extractf32x8_ps(x, 1);
  return _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
}

#include "ops/loops/burin-tiles.inc"
#include "ops/loops/burin-winograd.inc"

#endif

const BurinTileKernels *
burin_tile_kernels_avx512(void)
{
#ifdef __x86_64__
  static const BurinTileKernels kernels[] = {{"AVX-512", multiply, convolve},
                                             {"AVX-512", multiply, convolve, TRUE}};
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
    return &kernels[__builtin_cpu_supports("avx512vnni") != 0];
#endif
  return NULL;
}
