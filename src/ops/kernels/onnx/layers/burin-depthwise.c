/* Convolutions in which each filter sees one channel, on float32. They are too thin for a matrix
 * product, so each plane is padded in the cache and then slid over eight positions at a time. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/onnx/layers/burin-sliding-window.h"

enum { LANES = 8, BATCH = 8 };

typedef struct {
  const BurinSlidingWindow *window;
  BurinPadding padding;
  const float *x;
  const float *weights;
  const float *bias;
  float *y;
  gint64 n_filters;
  gint64 filters_per_channel;
  /* Where each vector of positions starts, in the padded plane and in the result. The lists are
   * filled up to whole batches with repeats of the last. */
  gint64 n_vectors;
  gint64 *sources;
  gint64 *targets;
} DepthwiseJob;

BURIN_INLINE void
copy_rows(const DepthwiseJob *job, float *padded, const float *x)
{
  const BurinPadding *padding = &job->padding;
  gint64 width = job->window->image[job->window->rank - 1];
  for (gint64 r = 0; r < padding->n_image_rows; r++, x += width) {
    float *row = padded + padding->image_rows[r];
    if (width >= LANES) {
      for (gint64 i = 0; i < width - LANES; i += LANES)
        *(BurinFloat8 *)(row + i) = *(const BurinFloat8 *)(x + i);
      *(BurinFloat8 *)(row + width - LANES) = *(const BurinFloat8 *)(x + width - LANES);
    } else if (width >= 4) {
      memcpy(row, x, 4 * sizeof *x);
      memcpy(row + width - 4, x + width - 4, 4 * sizeof *x);
    } else {
      memcpy(row, x, width * sizeof *x);
    }
  }
}

BURIN_INLINE void
slide(const DepthwiseJob *job, float *y, const float *padded, const float *weights, float bias,
      int step)
{
  gint64 n_taps = job->window->n_taps;
  gint64 n_positions = job->window->n_positions;
  for (gint64 first = 0; first < job->n_vectors; first += BATCH) {
    BurinFloat8 sums[BATCH];
    const float *sources[BATCH];
#pragma GCC unroll 8
    for (int i = 0; i < BATCH; i++) {
      sums[i] = (BurinFloat8){0} + bias;
      sources[i] = padded + job->sources[first + i];
    }
    for (gint64 tap = 0; tap < n_taps; tap++) {
#pragma GCC unroll 8
      for (int i = 0; i < BATCH; i++) {
        const BurinFloat8 *x = (const BurinFloat8 *)(sources[i] + job->padding.taps[tap]);
        if (step == 1)
          sums[i] += weights[tap] * x[0];
        else
          sums[i] += weights[tap] * __builtin_shufflevector(x[0], x[1], 0, 2, 8, 10, 4, 6, 12, 14);
      }
    }
    /* A vector may spill into the next row, which is written after it. */
#pragma GCC unroll 8
    for (int i = 0; i < BATCH; i++) {
      BurinFloat8 sum = sums[i];
      if (step == 2)
        sum = __builtin_shufflevector(sum, sum, 0, 1, 4, 5, 2, 3, 6, 7);
      gint64 target = job->targets[first + i];
      if (target + LANES <= n_positions)
        *(BurinFloat8 *)(y + target) = sum;
      else if (first + i < job->n_vectors)
        memcpy(y + target, &sum, (n_positions - target) * sizeof *y);
    }
  }
}

BURIN_VECTORIZED static void
convolve_planes(gint64 begin, gint64 end, gpointer data)
{
  const DepthwiseJob *job = data;
  const BurinSlidingWindow *w = job->window;
  gsize bytes = (job->padding.size + 2 * LANES) * sizeof(float);
  float *padded = memset(burin_thread_scratch(BURIN_SCRATCH_TILE, bytes), 0, bytes);
  for (gint64 plane = begin; plane < end && !burin_parallel_is_cancelled(); plane++) {
    gint64 filter = plane % job->n_filters;
    float *y = job->y + plane * w->n_positions;
    float bias = job->bias ? job->bias[filter] : 0;
    copy_rows(job, padded, job->x + plane / job->filters_per_channel * w->image_size);
    if (w->step == 1)
      slide(job, y, padded, job->weights + filter * w->n_taps, bias, 1);
    else
      slide(job, y, padded, job->weights + filter * w->n_taps, bias, 2);
  }
}

gboolean
burin_convolve_depthwise(BurinCall *c, const BurinPadding *padding, BurinTensor *y, BurinTensor *x,
                         BurinTensor *weights, BurinTensor *bias)
{
  enum { MAX_FILTERS_PER_CHANNEL = 3, MAX_PLANE = 1 << 24 };
  const BurinSlidingWindow *w = c->state;
  if (y->dtype != BURIN_DTYPE_FLOAT32 || weights->dims[1] != 1 || w->step > 2 ||
      y->dims[1] > MAX_FILTERS_PER_CHANNEL * x->dims[1] || padding->size > MAX_PLANE)
    return FALSE;
  gint64 per_row = (w->width + LANES - 1) / LANES;
  DepthwiseJob job = {
      .window = w,
      .padding = *padding,
      .x = x->data,
      .weights = weights->data,
      .bias = bias ? bias->data : NULL,
      .y = y->data,
      .n_filters = y->dims[1],
      .filters_per_channel = y->dims[1] / x->dims[1],
      .n_vectors = w->n_rows * per_row,
  };
  job.sources = burin_new(c, gint64, job.n_vectors + BATCH);
  job.targets = burin_new(c, gint64, job.n_vectors + BATCH);
  for (gint64 i = 0; i < job.n_vectors + BATCH; i++) {
    gint64 vector = MIN(i, job.n_vectors - 1);
    job.targets[i] = vector / per_row * w->width + vector % per_row * LANES;
    job.sources[i] = padding->positions[job.targets[i]];
  }
  burin_parallel_for(y->dims[0] * y->dims[1], w->n_positions * w->n_taps / 2, convolve_planes,
                     &job);
  return TRUE;
}
