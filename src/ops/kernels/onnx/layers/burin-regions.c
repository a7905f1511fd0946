/* The operators of object detectors, which work on boxes. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/burin-kernels.h"

static gint64
check_image(BurinCall *c, double index)
{
  gint64 n_images = c->in[0].dims[0].value;
  burin_require(c, index >= 0 && index < (double)n_images,
                _("a region lies in image %g of %" PRId64), index, n_images);
  return (gint64)index;
}

static void
align_rule(BurinCall *c)
{
  const BurinDim *regions = burin_dims(c, 1, 2);
  BurinDim count =
      burin_match_sizes(c, regions[0], burin_dims(c, 2, 1)[0], N_("the numbers of regions"));
  burin_expect(c, 1, BURIN_DIMS(count, burin_dim(4)));
  burin_set_shape(c, 0,
                  BURIN_DIMS(count, burin_dims(c, 0, 4)[1],
                             burin_dim(burin_setting_int(c, "output_height")),
                             burin_dim(burin_setting_int(c, "output_width"))));
}

/* The two pixels on one axis that a sample lies between. */
typedef struct {
  gint64 at[2];
  double weights[2];
} Sample;

/* Lists the samples of all @n_bins along one axis, and returns how many each has. */
static gint64
place_samples(BurinCall *c, const double *edges, gint64 n_bins, gint64 size, Sample **samples)
{
  gboolean centered = burin_setting_text_is(c, "coordinate_transformation_mode", "half_pixel");
  double scale = burin_setting_float(c, "spatial_scale");
  double start = edges[0] * scale - (centered ? 0.5 : 0);
  double extent = (edges[2] - edges[0]) * scale;
  double bin = (centered ? extent : fmax(extent, 1)) / (double)n_bins;
  gint64 per_bin = burin_setting_int(c, "sampling_ratio");
  burin_require(c, fabs(bin) < G_MAXINT, _("a region is %g pixels long"), extent);
  per_bin = per_bin > 0 ? per_bin : (gint64)fmax(ceilf((float)bin), 0);
  *samples = burin_new(c, Sample, burin_checked_product(c, n_bins, per_bin));
  for (gint64 i = 0; i < n_bins * per_bin; i++) {
    double at = start + ((double)i + 0.5) * bin / (double)per_bin;
    double inside = at >= -1 && at <= (double)size;
    double near = fmin(fmax(at, 0), (double)size - 1);
    gint64 low = (gint64)near;
    double share = near - (double)low;
    (*samples)[i] = (Sample){
        .at = {low, MIN(low + 1, size - 1)},
        .weights = {inside * (1 - share), inside * share},
    };
  }
  return per_bin;
}

typedef struct {
  BurinTensor *y;
  BurinTensor *x;
  gint64 region;
  gint64 image;
  gint64 n_down;
  gint64 n_across;
  Sample *down;
  Sample *across;
  gboolean largest;
} Alignment;

/* Neighbouring samples are the same in every channel, so several channels go through together. */
enum { CHANNELS = 4 };

BURIN_INLINE void
pool_bin(const Alignment *job, const char *const *planes, const Sample *down, const Sample *across,
         double *results, gboolean single, gboolean largest)
{
  double totals[CHANNELS];
  for (int k = 0; k < CHANNELS; k++)
    totals[k] = largest ? -INFINITY : 0;
  for (gint64 i = 0; i < 2 * job->n_down; i++)
    for (gint64 j = 0; j < 2 * job->n_across; j++) {
      gint64 at = down[i >> 1].at[i & 1] * job->x->dims[3] + across[j >> 1].at[j & 1];
      double weight = down[i >> 1].weights[i & 1] * across[j >> 1].weights[j & 1];
      for (int k = 0; k < CHANNELS; k++) {
        double value =
            weight * (single ? ((const float *)planes[k])[at] : ((const double *)planes[k])[at]);
        totals[k] = largest ? MAX(totals[k], value) : totals[k] + value;
      }
    }
  double count = (double)job->n_down * (double)job->n_across;
  for (int k = 0; k < CHANNELS; k++) {
    if (count == 0)
      results[k] = 0;
    else if (largest)
      results[k] = totals[k];
    else
      results[k] = totals[k] / count;
  }
}

BURIN_VECTORIZED static void
align_channels(gint64 begin, gint64 end, gpointer data)
{
  const Alignment *job = data;
  const gint64 *dims = job->y->dims;
  gboolean single = job->x->dtype == BURIN_DTYPE_FLOAT32;
  for (gint64 first = begin; first < end; first += CHANNELS) {
    const char *planes[CHANNELS];
    double results[CHANNELS];
    for (int k = 0; k < CHANNELS; k++)
      planes[k] = burin_element(job->x, (job->image * dims[1] + MIN(first + k, end - 1)) *
                                            burin_count_between_axes(job->x, 2, 4));
    for (gint64 i = 0; i < dims[2]; i++)
      for (gint64 j = 0; j < dims[3]; j++) {
        const Sample *down = job->down + i * job->n_down;
        const Sample *across = job->across + j * job->n_across;
        if (single && !job->largest)
          pool_bin(job, planes, down, across, results, TRUE, FALSE);
        else
          pool_bin(job, planes, down, across, results, single, job->largest);
        for (gint64 k = 0; k < MIN(CHANNELS, end - first); k++) {
          gint64 at = ((job->region * dims[1] + first + k) * dims[2] + i) * dims[3] + j;
          if (single)
            ((float *)job->y->data)[at] = (float)results[k];
          else
            ((double *)job->y->data)[at] = results[k];
        }
      }
  }
}

static void
align(BurinCall *c)
{
  Alignment job = {
      .y = burin_write(c, 0, burin_working_type(c->in[0].dtype)),
      .x = burin_converted(c, burin_tensor(c, 0), burin_working_type(c->in[0].dtype)),
      .largest = burin_setting_choice(c, "mode", "avg max"),
  };
  const double *regions = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
  const gint64 *images = burin_read(c, 2, BURIN_DTYPE_INT64);
  const gint64 *dims = job.y->dims;
  burin_require(c, job.x->count > 0, _("the images are empty"));
  for (gsize mark = c->n_owned; job.region < dims[0]; job.region++, regions += 4) {
    burin_check_cancelled(c);
    job.image = check_image(c, (double)images[job.region]);
    job.n_across = place_samples(c, regions, dims[3], job.x->dims[3], &job.across);
    job.n_down = place_samples(c, regions + 1, dims[2], job.x->dims[2], &job.down);
    burin_parallel_for(dims[1],
                       8 * burin_checked_product(c, dims[2] * job.n_down, dims[3] * job.n_across),
                       align_channels, &job);
    burin_call_release(c, mark);
  }
}

static void
roi_pool_rule(BurinCall *c)
{
  BurinInts bins = burin_setting_ints(c, "pooled_shape");
  burin_require(c, bins.n == 2, _("attribute “%s” has %d entries, but needs %d"), "pooled_shape",
                bins.n, 2);
  BurinDim count = burin_dims(c, 1, 2)[0];
  burin_expect(c, 1, BURIN_DIMS(count, burin_dim(5)));
  burin_set_shape(
      c, 0,
      BURIN_DIMS(count, burin_dims(c, 0, 4)[1], burin_dim(bins.at[0]), burin_dim(bins.at[1])));
}

/* Single precision, as the edges of the bins depend on the rounding. */
static void
find_bin(const float *edges, float scale, gint64 bin, gint64 n_bins, gint64 size, gint64 range[2])
{
  float start = roundf(edges[0] * scale);
  float step = fmaxf(roundf(edges[2] * scale) - start + 1, 1) / (float)n_bins;
  range[0] = (gint64)fmin(fmaxf(floorf((float)bin * step) + start, 0), (double)size);
  range[1] = (gint64)fmin(fmaxf(ceilf((float)(bin + 1) * step) + start, 0), (double)size);
}

static void
roi_pool(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *pixels = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  const float *regions = burin_read(c, 1, BURIN_DTYPE_FLOAT32);
  float scale = (float)burin_setting_float(c, "spatial_scale");
  gint64 index[4] = {0};
  gint64 rows[2];
  gint64 columns[2];
  for (gint64 i = 0; i < y->count; i++, burin_next_index(4, y->dims, index)) {
    const float *region = regions + 5 * index[0];
    gint64 plane = check_image(c, region[0]) * x->dims[1] + index[1];
    find_bin(region + 2, scale, index[2], y->dims[2], x->dims[2], rows);
    find_bin(region + 1, scale, index[3], y->dims[3], x->dims[3], columns);
    double top = rows[0] < rows[1] && columns[0] < columns[1] ? -INFINITY : 0;
    for (gint64 row = rows[0]; row < rows[1]; row++)
      for (gint64 column = columns[0]; column < columns[1]; column++)
        top = fmax(top, pixels[(plane * x->dims[2] + row) * x->dims[3] + column]);
    ((double *)y->data)[i] = top;
  }
}

static void
suppression_rule(BurinCall *c)
{
  const BurinDim *scores = burin_dims(c, 1, 3);
  burin_expect(c, 0, BURIN_DIMS(scores[0], scores[2], burin_dim(4)));
  burin_set_shape(c, 0, BURIN_DIMS(burin_dim_unknown(), burin_dim(3)));
}

typedef struct {
  float score;
  float low[2];
  float high[2];
  gint64 index;
} Box;

static int
compare_boxes(const void *first, const void *second)
{
  const Box *a = first;
  const Box *b = second;
  return a->score != b->score ? (a->score < b->score ? 1 : -1) : (a->index > b->index ? 1 : -1);
}

static Box
make_box(const float *x, gboolean centered, float score, gint64 index)
{
  Box box = {.score = score, .index = index};
  for (int i = 0; i < 2; i++) {
    box.low[i] = centered ? x[i] - x[i + 2] / 2 : MIN(x[i], x[i + 2]);
    box.high[i] = centered ? x[i] + x[i + 2] / 2 : MAX(x[i], x[i + 2]);
  }
  return box;
}

static float
overlap(const Box *a, const Box *b)
{
  float shared = 1;
  float area_a = 1;
  float area_b = 1;
  for (int i = 0; i < 2; i++) {
    shared *= MAX(MIN(a->high[i], b->high[i]) - MAX(a->low[i], b->low[i]), 0);
    area_a *= a->high[i] - a->low[i];
    area_b *= b->high[i] - b->low[i];
  }
  return shared > 0 ? shared / (area_a + area_b - shared) : 0;
}

static void
suppress(BurinCall *c)
{
  const BurinTensor *scores = burin_tensor(c, 1);
  const float *corners = burin_tensor(c, 0)->data;
  gint64 n = scores->dims[2];
  gint64 limit = CLAMP(burin_index_or(c, 2, 0), 0, n);
  gint64 count = 0;
  gint64 n_lists = n ? scores->count / n : 0;
  double most = burin_scalar_or(c, 3, 0);
  double least = burin_scalar_or(c, 4, NAN);
  gboolean centered = burin_setting_int(c, "center_point_box") != 0;
  gint64 *chosen = burin_new(c, gint64, 3 * n_lists * limit);
  Box *boxes = burin_new(c, Box, n_lists ? n : 0);
  for (gint64 list = 0; list < n_lists; list++) {
    gint64 image = list / scores->dims[1];
    gint64 n_boxes = 0;
    gint64 n_kept = 0;
    for (gint64 i = 0; i < n; i++) {
      float score = ((float *)scores->data)[list * n + i];
      if (!isnan(score) && !(score <= least))
        boxes[n_boxes++] = make_box(corners + 4 * (image * n + i), centered, score, i);
    }
    qsort(boxes, n_boxes, sizeof *boxes, compare_boxes);
    for (gint64 i = 0; i < n_boxes && n_kept < limit; i++) {
      gint64 rival = 0;
      while (rival < n_kept && overlap(&boxes[rival], &boxes[i]) <= most)
        rival++;
      if (rival < n_kept)
        continue;
      burin_check_cancelled(c);
      boxes[n_kept++] = boxes[i];
      memcpy(chosen + 3 * count++, (gint64[]){image, list % scores->dims[1], boxes[i].index},
             3 * sizeof *chosen);
    }
  }
  memcpy(burin_output_shaped(c, 0, 2, (gint64[]){count, 3})->data, chosen,
         3 * count * sizeof *chosen);
}

const BurinOperator burin_region_operators[] = {
    {"RoiAlign", align_rule, align},
    {"MaxRoiPool", roi_pool_rule, roi_pool},
    {"NonMaxSuppression", suppression_rule, suppress},
    {NULL},
};
