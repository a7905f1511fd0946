/* The body of burin-row-loops.c, for one type Real. */

BURIN_INLINE Real
NAMED(sum_lanes)(const Real lanes[LANES])
{
  Real four[4];
  for (int j = 0; j < 4; j++)
    four[j] = (lanes[j] + lanes[j + 8]) + (lanes[j + 4] + lanes[j + 12]);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

BURIN_VECTORIZED static double
NAMED(sum)(const void *source, gint64 n)
{
  const Real *x = source;
  double total = 0;
  for (gint64 start = 0; start < n; start += SUM_BLOCK) {
    gint64 end = MIN(start + SUM_BLOCK, n);
    Real lanes[LANES] = {0};
    gint64 i = start;
    for (; i + LANES <= end; i += LANES)
      for (int j = 0; j < LANES; j++)
        lanes[j] += x[i + j];
    total += NAMED(sum_lanes)(lanes);
    for (; i < end; i++)
      total += x[i];
  }
  return total;
}

BURIN_VECTORIZED static double
NAMED(sum_squares)(const void *source, gint64 n, double center)
{
  const Real *x = source;
  const Real middle = (Real)center;
  double total = 0;
  for (gint64 start = 0; start < n; start += SUM_BLOCK) {
    gint64 end = MIN(start + SUM_BLOCK, n);
    Real lanes[LANES] = {0};
    gint64 i = start;
    for (; i + LANES <= end; i += LANES)
      for (int j = 0; j < LANES; j++)
        lanes[j] += (x[i + j] - middle) * (x[i + j] - middle);
    total += NAMED(sum_lanes)(lanes);
    for (; i < end; i++)
      total += (x[i] - middle) * (x[i] - middle);
  }
  return total;
}

BURIN_VECTORIZED static void
NAMED(affine)(void *target, const void *source, gint64 n, double center, double scale, double shift)
{
  Real *y = target;
  const Real *x = source;
#pragma omp simd
  for (gint64 i = 0; i < n; i++)
    y[i] = (x[i] - (Real)center) * (Real)scale + (Real)shift;
}

BURIN_VECTORIZED static void
NAMED(affine_each)(void *target, const void *source, gint64 n, double center, double scale,
                   const void *gains, const void *shifts)
{
  Real *y = target;
  const Real *x = source;
  const Real *gain = gains;
  const Real *shift = shifts;
  for (gint64 i = 0; i < n; i++)
    y[i] = (x[i] - (Real)center) * (Real)scale * gain[i] + (shift ? shift[i] : 0);
}

/* The last lanes overlap the ones before, so that no element is left to a scalar loop. */
BURIN_INLINE Real
NAMED(largest)(const Real *x, gint64 n)
{
  Real lanes[LANES];
  for (int j = 0; j < LANES; j++)
    lanes[j] = -INFINITY;
  for (gint64 i = 0; n < LANES && i < n; i++)
    lanes[i] = x[i];
  for (gint64 i = 0; n >= LANES && i < n; i += LANES) {
    const Real *part = x + MIN(i, n - LANES);
#pragma omp simd
    for (int j = 0; j < LANES; j++)
      lanes[j] = part[j] > lanes[j] ? part[j] : lanes[j];
  }
  Real top = -INFINITY;
#pragma omp simd reduction(max : top)
  for (int j = 0; j < LANES; j++)
    top = lanes[j] > top ? lanes[j] : top;
  return top;
}

/* For a row of LANES to SUM_BLOCK elements, which attention has by the thousand. */
BURIN_INLINE void
NAMED(short_softmax)(Real *y, const Real *x, gint64 n, Real top)
{
  gint64 whole = (n - 1) / LANES * LANES;
  int n_repeated = (int)(whole + LANES - n);
  Real last[LANES];
  Real lanes[LANES];
#pragma omp simd
  for (int j = 0; j < LANES; j++) {
    last[j] = EXP_NEGATIVE(x[n - LANES + j] - top);
    lanes[j] = j < n_repeated ? 0 : last[j];
  }
  for (gint64 i = 0; i < whole; i += LANES) {
#pragma omp simd
    for (int j = 0; j < LANES; j++) {
      Real term = EXP_NEGATIVE(x[i + j] - top);
      y[i + j] = term;
      lanes[j] += term;
    }
  }
  Real scale = 1 / NAMED(sum_lanes)(lanes);
#pragma omp simd
  for (gint64 i = 0; i < whole; i++)
    y[i] *= scale;
#pragma omp simd
  for (int j = 0; j < LANES; j++)
    y[n - LANES + j] = last[j] * scale;
}

BURIN_VECTORIZED static void
NAMED(softmax)(void *target, const void *source, gint64 n, gboolean logarithm)
{
  const Real *x = source;
  Real *y = target;
  Real top = NAMED(largest)(x, n);
  if (!logarithm && n >= LANES && n <= SUM_BLOCK) {
    NAMED(short_softmax)(y, x, n, top);
    return;
  }
  if (logarithm) {
    /* Leaving the largest term out of the sum keeps the digits of results near zero. */
    double rest = 0;
    double n_tops = 0;
#pragma omp simd reduction(+ : rest, n_tops)
    for (gint64 i = 0; i < n; i++) {
      Real term = EXP_NEGATIVE(x[i] - top);
      rest += x[i] - top == 0 ? 0 : term;
      n_tops += x[i] - top == 0 ? 1 : 0;
    }
    NAMED(affine)(y, x, n, top, 1, -log1p(rest + (n_tops - 1)));
    return;
  }
  for (gint64 i = 0; i < n; i++)
    y[i] = EXP_NEGATIVE(x[i] - top);
  NAMED(affine)(y, y, n, 0, 1 / NAMED(sum)(y, n), 0);
}

BURIN_VECTORIZED static void
NAMED(fill)(void *target, gint64 n, double value)
{
  Real *y = target;
  for (gint64 i = 0; i < n; i++)
    y[i] = (Real)value;
}

/* The common steps get loops of their own, which the compiler can vectorize. */
#define STEPPED(update)                                                                            \
  Real *restrict y = target;                                                                       \
  const Real *restrict x = source;                                                                 \
  if (step == 1)                                                                                   \
    for (gint64 i = 0; i < n; i++)                                                                 \
      y[i] = update(y[i], x[i]);                                                                   \
  else if (step == 2)                                                                              \
    for (gint64 i = 0; i < n; i++)                                                                 \
      y[i] = update(y[i], x[2 * i]);                                                               \
  else                                                                                             \
    for (gint64 i = 0; i < n; i++)                                                                 \
    y[i] = update(y[i], x[i * step])
#define COPY(y, x) x
#define ADD(y, x) (y + (Real)factor * x)
#define LARGER(y, x) (x > y || isnan(x) ? x : y)

BURIN_VECTORIZED static void
NAMED(copy)(void *target, const void *source, gint64 step, gint64 n)
{
  STEPPED(COPY);
}

BURIN_VECTORIZED static void
NAMED(add)(void *target, const void *source, gint64 step, gint64 n, double factor)
{
  STEPPED(ADD);
}

BURIN_VECTORIZED static void
NAMED(keep_larger)(void *target, const void *source, gint64 step, gint64 n)
{
  STEPPED(LARGER);
}

static void
NAMED(scatter_add)(void *target, const void *source, gint64 step, gint64 n)
{
  Real *restrict y = target;
  const Real *restrict x = source;
  for (gint64 i = 0; i < n; i++)
    y[i * step] += x[i];
}

static double
NAMED(get)(const void *source, gint64 index)
{
  return ((const Real *)source)[index];
}

static const BurinRowLoops NAMED(rows) = {
    .dtype = REAL_DTYPE,
    .size = sizeof(Real),
    .sum = NAMED(sum),
    .sum_squares = NAMED(sum_squares),
    .affine = NAMED(affine),
    .affine_each = NAMED(affine_each),
    .softmax = NAMED(softmax),
    .fill = NAMED(fill),
    .copy = NAMED(copy),
    .add = NAMED(add),
    .keep_larger = NAMED(keep_larger),
    .scatter_add = NAMED(scatter_add),
    .get = NAMED(get),
};

#undef Real
#undef NAMED
#undef REAL_DTYPE
#undef EXP_NEGATIVE
