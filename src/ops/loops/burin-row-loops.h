/* Loops over one row of numbers, written once for float32 and float64. Kernels that are built from
 * them work on either type through a table. */

#pragma once

#include "tensor/burin-dtype.h"

G_BEGIN_DECLS

typedef struct {
  BurinDType dtype;
  gint64 size;
  double (*sum)(const void *x, gint64 n);
  /* The sum of (x - center)². */
  double (*sum_squares)(const void *x, gint64 n, double center);
  /* y = (x - center) * scale + shift */
  void (*affine)(void *y, const void *x, gint64 n, double center, double scale, double shift);
  /* y = (x - center) * scale * gains + shifts, where @shifts may be NULL. */
  void (*affine_each)(void *y, const void *x, gint64 n, double center, double scale,
                      const void *gains, const void *shifts);
  void (*softmax)(void *y, const void *x, gint64 n, gboolean logarithm);
  void (*fill)(void *y, gint64 n, double value);
  /* These read every @step-th element of x: y = x, y += factor * x, and y = max(y, x). */
  void (*copy)(void *y, const void *x, gint64 step, gint64 n);
  void (*add)(void *y, const void *x, gint64 step, gint64 n, double factor);
  void (*keep_larger)(void *y, const void *x, gint64 step, gint64 n);
  /* Adds x to every @step-th element of y. */
  void (*scatter_add)(void *y, const void *x, gint64 step, gint64 n);
  double (*get)(const void *x, gint64 index);
} BurinRowLoops;

/* The float32 loops for floats of up to 32 bits, and else the float64 ones. */
const BurinRowLoops *burin_rows_for(BurinDType dtype);

G_END_DECLS
