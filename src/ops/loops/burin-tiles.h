/* Burin's own kernels for products, which hold a tile of the result in vector registers. They are
 * written once, in burin-tiles.inc and burin-winograd.inc, and built for each width of vector. */

#pragma once

#include "ops/loops/burin-gemm.h"

G_BEGIN_DECLS

/* A 3 × 3 convolution with steps of 1, whose result is at least 4 high and wide. */
typedef struct {
  gint64 n_samples, channels, filters, height, width; /* the last two are those of y */
  const float *x;                                     /* padded, so 2 higher and wider */
  const float *weights, *bias;
  float *y;
} BurinWinograd;

typedef struct {
  const char *name;
  /* A product of 4-byte elements with all pitches set, on the calling thread. */
  void (*multiply)(const BurinGemm *product);
  /* FALSE if a result is not finite, as the method would then have spoilt its neighbours. */
  gboolean (*convolve)(const BurinWinograd *convolution);
  gboolean has_quads;
} BurinTileKernels;

/* NULL if the processor lacks the instructions. */
const BurinTileKernels *burin_tile_kernels_avx2(void);
const BurinTileKernels *burin_tile_kernels_avx512(void);
/* The ones in use; NULL if OpenBLAS does all products. */
const BurinTileKernels *burin_get_tile_kernels(void);

G_END_DECLS
