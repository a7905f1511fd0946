/* The geometry of a window that slides over the spatial axes of an image, in any rank. It serves
 * convolution and pooling, and read backwards their transposes. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* Where one tap of the window meets the image along one row of positions. */
typedef struct {
  gint64 offset;       /* in the image, of the first position inside it */
  gint64 first, count; /* the positions of the row that are inside */
} BurinRun;

/* The sizes are only meaningful during a run. */
typedef struct {
  int rank;
  gint64 image[BURIN_MAX_RANK], positions[BURIN_MAX_RANK], kernel[BURIN_MAX_RANK],
      strides[BURIN_MAX_RANK], dilations[BURIN_MAX_RANK], before[BURIN_MAX_RANK],
      after[BURIN_MAX_RANK];
  /* From burin_sliding_window_measure(), and the last from burin_sliding_window_list_runs(). */
  gint64 image_size, n_positions, n_taps, n_rows, width, step;
  const BurinRun *runs; /* by tap, then by row */
} BurinSlidingWindow;

/* For rules: these read the node's attributes and leave the window in the call's state. With NULL
 * for @kernel, its sizes are in `kernel_shape`. The first finds the positions on an image, and the
 * second the image that has these positions, unless the node gives it as @wanted. */
void burin_sliding_window_slide(BurinCall *c, int rank, const BurinDim *image,
                                const BurinDim *kernel, BurinDim *positions);
void burin_sliding_window_spread(BurinCall *c, int rank, const BurinDim *positions,
                                 const BurinDim *kernel, const BurinDim *wanted, BurinDim *image);

const BurinSlidingWindow *burin_sliding_window_measure(BurinCall *c);
const BurinSlidingWindow *burin_sliding_window_list_runs(BurinCall *c);

/* One plane with its padding written out. In it, tap t of the window at position p is the element
 * taps[t] + positions[p]. */
typedef struct {
  gint64 size, n_image_rows;
  const gint64 *image_rows, *taps, *positions;
} BurinPadding;

BurinPadding burin_sliding_window_pad(BurinCall *c);

/* Adds one tap's row of values, one for each position, to where they belong in the image. */
void burin_sliding_window_add_back(const BurinSlidingWindow *window, const BurinRowLoops *rows,
                                   gint64 tap, void *image, const void *values);

/* burin-convolution.c: Conv's rule for any two inputs, and its work on any type that burin_gemm()
 * takes. */
void burin_convolution_shape(BurinCall *c, int x, int w, int bias);
void burin_convolve(BurinCall *c, BurinTensor *y, BurinTensor *x, BurinTensor *w,
                    BurinTensor *bias);
/* burin-depthwise.c: FALSE if the convolution is not of its kind. */
gboolean burin_convolve_depthwise(BurinCall *c, const BurinPadding *padding, BurinTensor *y,
                                  BurinTensor *x, BurinTensor *w, BurinTensor *bias);

G_END_DECLS
