/* Pooling over a window or a whole image, and MaxUnpool. */

#include "ops/kernels/onnx/layers/burin-sliding-window.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

enum { AVERAGE, LARGEST, NORM };

static void
pool_rule(BurinCall *c)
{
  int rank = burin_setting_ints(c, "kernel_shape").n + 2;
  burin_require(c, rank > 2, _("attribute “%s” is missing"), "kernel_shape");
  const BurinDim *x = burin_dims(c, 0, rank);
  BurinDim *y = burin_set_shape(c, 0, rank, x);
  burin_sliding_window_slide(c, rank - 2, x + 2, NULL, y + 2);
  if (c->n_outputs > 1)
    burin_set_shape(c, 1, rank, y);
}

typedef struct {
  const BurinSlidingWindow *window;
  const BurinRowLoops *rows;
  BurinTensor *y;
  BurinTensor *x;
  int kind;
} PoolJob;

static void
pool_planes(gint64 first, gint64 last, gpointer data)
{
  const PoolJob *job = data;
  const BurinSlidingWindow *w = job->window;
  const BurinRowLoops *rows = job->rows;
  for (gint64 plane = first; plane < last && !burin_parallel_is_cancelled(); plane++) {
    char *y = burin_element(job->y, plane * w->n_positions);
    char *x = burin_element(job->x, plane * w->image_size);
    rows->fill(y, w->n_positions, job->kind == LARGEST ? -INFINITY : 0);
    for (gint64 tap = 0; tap < w->n_taps; tap++)
      for (gint64 r = 0; r < w->n_rows; r++) {
        BurinRun run = w->runs[tap * w->n_rows + r];
        char *target = y + (r * w->width + run.first) * rows->size;
        if (job->kind == LARGEST)
          rows->keep_larger(target, x + run.offset * rows->size, w->step, run.count);
        else
          rows->add(target, x + run.offset * rows->size, w->step, run.count, 1);
      }
  }
}

/* One over the number of taps that count at each position. */
static BurinTensor *
averaging_factors(BurinCall *c, const BurinSlidingWindow *w, BurinDType dtype)
{
  BurinTensor *factors = burin_temporary(c, BURIN_DTYPE_FLOAT64, w->rank, w->positions);
  gboolean padded = burin_setting_int(c, "count_include_pad") != 0;
  /* ONNX Runtime's quantised pool also counts the taps that ceil_mode puts beyond the padding. */
  gboolean counts_all =
      padded && g_str_equal(burin_node_get_op_type(c->operation->node), "QLinearAveragePool");
  gint64 position[BURIN_MAX_RANK] = {0};
  for (gint64 p = 0; p < w->n_positions; p++, burin_next_index(w->rank, w->positions, position)) {
    double count = 1;
    for (int i = 0; i < w->rank; i++) {
      gint64 inside = 0;
      gint64 start = position[i] * w->strides[i] - w->before[i];
      for (gint64 tap = 0; tap < w->kernel[i]; tap++) {
        gint64 at = start + tap * w->dilations[i];
        inside += padded ? at < w->image[i] + w->after[i] : at >= 0 && at < w->image[i];
      }
      count *= (double)(counts_all ? w->kernel[i] : inside);
    }
    ((double *)factors->data)[p] = count > 0 ? 1 / count : 0;
  }
  return burin_converted(c, factors, dtype);
}

static gint64
column_major(const BurinSlidingWindow *w, gint64 offset)
{
  gint64 result = 0;
  for (int i = w->rank; i-- > 0; offset /= w->image[i])
    result = result * w->image[i] + offset % w->image[i];
  return result;
}

static void
find_indices(BurinCall *c, const PoolJob *job)
{
  const BurinSlidingWindow *w = job->window;
  gint64 *indices = burin_output(c, 1)->data;
  gboolean by_column = burin_setting_int(c, "storage_order") != 0;
  for (gint64 i = 0; i < job->y->count; i++) {
    gint64 plane = i / w->n_positions;
    gint64 row = i % w->n_positions / w->width;
    gint64 column = i % w->width;
    indices[i] = -1;
    for (gint64 tap = 0; tap < w->n_taps && indices[i] < 0; tap++) {
      BurinRun run = w->runs[tap * w->n_rows + row];
      gint64 offset = run.offset + (column - run.first) * w->step;
      if (column < run.first || column >= run.first + run.count)
        continue;
      double value = job->rows->get(job->x->data, plane * w->image_size + offset);
      if (isnan(value) || value == job->rows->get(job->y->data, i))
        indices[i] = plane * w->image_size + (by_column ? column_major(w, offset) : offset);
    }
  }
}

static double
norm_order(BurinCall *c)
{
  return c->version < 2 ? burin_setting_float(c, "p") : (double)burin_setting_int(c, "p");
}

static BurinTensor *
raise_magnitudes(BurinTensor *y, const BurinTensor *x, double power)
{
  for (gint64 i = 0; i < x->count; i++)
    ((double *)y->data)[i] = pow(fabs(((double *)x->data)[i]), power);
  return y;
}

static PoolJob
start_job(BurinCall *c)
{
  const BurinRowLoops *rows =
      burin_rows_for(c->variant == NORM ? BURIN_DTYPE_FLOAT64 : c->in[0].dtype);
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), rows->dtype);
  if (c->variant == NORM)
    x = raise_magnitudes(burin_temporary(c, BURIN_DTYPE_FLOAT64, x->rank, x->dims), x,
                         norm_order(c));
  return (PoolJob){
      .window = NULL,
      .rows = rows,
      .y = burin_write(c, 0, rows->dtype),
      .x = x,
      .kind = c->variant,
  };
}

static void
pool(BurinCall *c)
{
  PoolJob job = start_job(c);
  job.window = burin_sliding_window_list_runs(c);
  burin_parallel_for(burin_count_between_axes(job.y, 0, 2),
                     job.window->n_positions * job.window->n_taps, pool_planes, &job);
  if (job.kind == AVERAGE)
    burin_combine(BURIN_MULTIPLY, job.y, job.y, averaging_factors(c, job.window, job.y->dtype));
  else if (job.kind == NORM)
    raise_magnitudes(job.y, job.y, 1 / norm_order(c));
  else if (burin_wants_output(c, 1))
    find_indices(c, &job);
}

static void
global_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  BurinDim *y = burin_set_shape(c, 0, x->rank, x->dims);
  for (int i = 2; i < x->rank; i++)
    y[i] = burin_dim(1);
}

static void
global(BurinCall *c)
{
  PoolJob job = start_job(c);
  gint64 n = job.x->count / job.y->count;
  for (gint64 plane = 0; plane < job.y->count; plane++) {
    const void *x = burin_element(job.x, plane * n);
    double result = job.kind == LARGEST ? -INFINITY : job.rows->sum(x, n);
    for (gint64 i = 0; job.kind == LARGEST && i < n && !isnan(result); i++)
      result = job.rows->get(x, i) <= result ? result : job.rows->get(x, i);
    job.rows->fill(burin_element(job.y, plane), 1,
                   job.kind == AVERAGE ? result / (double)n : result);
  }
  if (job.kind == NORM)
    raise_magnitudes(job.y, job.y, 1 / norm_order(c));
}

static void
unpool_rule(BurinCall *c)
{
  int rank = burin_ranked(c, 0, 3, BURIN_MAX_RANK)->rank;
  BurinDim *y = burin_set_shape(c, 0, rank, c->in[0].dims);
  burin_expect(c, 1, rank, y);
  burin_sliding_window_spread(c, rank - 2, c->in[0].dims + 2, NULL, NULL, y + 2);
  if (burin_has_input(c, 2)) {
    burin_set_shape(c, 0, rank, NULL);
    burin_expect(c, 2, BURIN_DIMS(burin_dim(rank)));
    burin_set_shape(c, 0, rank, burin_dims_argument(c, "output_shape", 2).at);
  }
}

static void
unpool(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  const gint64 *indices = burin_read(c, 1, BURIN_DTYPE_INT64);
  burin_fill(y, NULL);
  for (gint64 i = 0; i < x->count; i++)
    memcpy(burin_element(y, burin_checked_index(c, indices[i], y->count)), burin_element(x, i),
           burin_dtype_size(x->dtype));
}

const BurinOperator burin_pool_operators[] = {
    {"AveragePool", pool_rule, pool, 0, AVERAGE},
    {"MaxPool", pool_rule, pool, 0, LARGEST},
    {"LpPool", pool_rule, pool, 0, NORM},
    {"GlobalAveragePool", global_rule, global, 0, AVERAGE},
    {"GlobalMaxPool", global_rule, global, 0, LARGEST},
    {"GlobalLpPool", global_rule, global, 0, NORM},
    {"MaxUnpool", unpool_rule, unpool},
    {NULL},
};
