/* Computes a tensor's statistics. */

#include "tensor/burin-stats.h"

#include <math.h>

/* Small enough to stay in the first-level cache between the two passes over it. */
#define BLOCK 1024

static void
load_block(const BurinTensor *self, gint64 start, int count, double *block)
{
  const char *source = (const char *)self->data + start * burin_dtype_size(self->dtype);
  if (burin_dtype_class(self->dtype) != BURIN_CLASS_COMPLEX) {
    burin_dtype_convert(self->dtype, source, BURIN_DTYPE_FLOAT64, block, count);
    return;
  }
  double parts[BLOCK][2];
  burin_dtype_convert(self->dtype, source, BURIN_DTYPE_COMPLEX128, parts, count);
  for (int i = 0; i < count; i++)
    block[i] = hypot(parts[i][0], parts[i][1]);
}

/* Counts what is not finite, and moves the rest to the front. */
static int
keep_finite(double *block, int count, gint64 start, BurinStats *stats)
{
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (isfinite(block[i]))
      block[kept++] = block[i];
    else if (isnan(block[i]))
      stats->nan_at = stats->nans++ ? stats->nan_at : start + i;
    else
      stats->infinity_at = stats->infinities++ ? stats->infinity_at : start + i;
  }
  return kept;
}

static double
sum_of(const double *block, int count)
{
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += block[i];
  return sum;
}

/* The first element equal to @value in the block that begins at @start. */
static gint64
locate(const BurinTensor *self, gint64 start, double value)
{
  double block[BLOCK];
  int count = MIN(BLOCK, self->count - start);
  int at = 0;
  load_block(self, start, count, block);
  while (at + 1 < count && block[at] != value)
    at++;
  return start + at;
}

void
burin_stats_init(BurinStats *stats)
{
  *stats = (BurinStats){
      .minimum = NAN,
      .maximum = NAN,
      .mean = NAN,
      .deviation = NAN,
      .minimum_at = -1,
      .maximum_at = -1,
      .nan_at = -1,
      .infinity_at = -1,
  };
}

void
burin_tensor_compute_stats(const BurinTensor *self, BurinStats *stats)
{
  burin_stats_init(stats);
  stats->count = self->count;
  if (self->dtype == BURIN_DTYPE_STRING) {
    for (gint64 i = 0; i < self->count; i++)
      stats->zeros += burin_tensor_get_string(self, i)->length == 0;
    return;
  }

  double block[BLOCK];
  double seen = 0;
  double mean = 0;
  double squares = 0;
  for (gint64 start = 0; start < self->count; start += BLOCK) {
    int count = MIN(BLOCK, self->count - start);
    load_block(self, start, count, block);
    double sum = sum_of(block, count);
    if (!isfinite(sum)) {
      count = keep_finite(block, count, start, stats);
      sum = sum_of(block, count);
    }
    if (count == 0)
      continue;

    double centre = sum / count;
    double low = block[0];
    double high = block[0];
    double spread = 0;
    double zeros = 0;
#pragma omp simd reduction(+ : spread, zeros) reduction(min : low) reduction(max : high)
    for (int i = 0; i < count; i++) {
      spread += (block[i] - centre) * (block[i] - centre);
      zeros += block[i] == 0 ? 1.0 : 0.0;
      low = block[i] < low ? block[i] : low;
      high = block[i] > high ? block[i] : high;
    }
    if (seen == 0 || low < stats->minimum) {
      stats->minimum = low;
      stats->minimum_at = start;
    }
    if (seen == 0 || high > stats->maximum) {
      stats->maximum = high;
      stats->maximum_at = start;
    }
    /* Merging centred blocks keeps the deviation accurate when the mean is far from zero. */
    double shift = centre - mean;
    squares += spread + shift * (shift * (seen * count / (seen + count)));
    seen += count;
    mean += shift * (count / seen);
    stats->zeros += (gint64)zeros;
  }
  if (seen > 0) {
    stats->mean = mean;
    stats->deviation = sqrt(squares / seen);
    stats->minimum_at = locate(self, stats->minimum_at, stats->minimum);
    stats->maximum_at = locate(self, stats->maximum_at, stats->maximum);
  }
}
