/* Compiles the tile kernels for AVX2, with the few instructions that differ by width. */

#include "ops/loops/burin-tiles.h"

#ifdef __x86_64__

#include "ops/loops/burin-simd.h"

#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define INSTRUCTION(name) _mm256_##name
#define LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2
#define MAY_HAVE_QUADS FALSE

#include "ops/loops/burin-vector-types.inc"

TARGET BURIN_INLINE Mask
lanes_between(int first, int end)
{
  Integers lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(end), lane) &
         ~_mm256_cmpgt_epi32(_mm256_set1_epi32(first), lane);
}

TARGET BURIN_INLINE Vector
load_lanes(const float *at, Mask mask)
{
  return _mm256_maskload_ps(at, mask);
}

TARGET BURIN_INLINE void
store_lanes(float *at, Mask mask, Vector x)
{
  _mm256_maskstore_ps(at, mask, x);
}

TARGET BURIN_INLINE Vector
pick_lanes(Vector others, Mask mask, Integers order, Vector x)
{
  return _mm256_blendv_ps(others, _mm256_permutevar8x32_ps(x, order), (Vector)mask);
}

TARGET BURIN_INLINE Vector
load_quads(const float *base, const gint64 *offsets)
{
  return _mm256_loadu2_m128(base + offsets[4], base + offsets[0]);
}

TARGET BURIN_INLINE __m128
add_quads(Vector x)
{
  return _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
}

#include "ops/loops/burin-tiles.inc"
#include "ops/loops/burin-winograd.inc"

#endif

const BurinTileKernels *
burin_tile_kernels_avx2(void)
{
#ifdef __x86_64__
  static const BurinTileKernels kernels = {
      .name = "AVX2",
      .multiply = multiply,
      .convolve = convolve,
  };
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return &kernels;
#endif
  return NULL;
}
