/* Operators that converters from other frameworks emit where the standard has none. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

extern const BurinOperator burin_pool_operators[];

static void
expand_dims_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  burin_set_shape(c, 0, x->rank + 1, NULL);
  int axis = burin_axis(c, burin_index_or(c, 1, 0), x->rank + 1);
  BurinDim *y = burin_set_shape(c, 0, x->rank + 1, NULL);
  y[axis] = burin_dim(1);
  for (int i = 0; i < x->rank; i++)
    y[i + (i >= axis)] = x->dims[i];
}

static void
unfold_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "dim"), x->rank);
  gint64 size = burin_setting_int(c, "size");
  gint64 step = burin_setting_int(c, "step");
  burin_require(c, step > 0 && step <= G_MAXINT,
                _("attribute “%s” holds %" PRId64 ", which is out of range"), "step", step);
  burin_require(c, size > 0 && burin_dim_less(x->dims[axis], burin_dim(size)) != BURIN_YES,
                _("the window has size %" PRId64), size);
  BurinDim *y = burin_set_shape(c, 0, x->rank + 1, NULL);
  memcpy(y, x->dims, x->rank * sizeof *y);
  y[axis] = burin_dim_add(
      burin_dim_floor_div(burin_dim_sub(y[axis], burin_dim(size)), burin_dim(step)), burin_dim(1));
  y[x->rank] = burin_dim(size);
}

static void
unfold(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  int axis = burin_axis(c, burin_setting_int(c, "dim"), x->rank);
  gint64 strides[BURIN_MAX_RANK];
  burin_dense_strides(x->rank, x->dims, strides);
  strides[x->rank] = strides[axis];
  strides[axis] *= y->dims[axis] > 1 ? burin_setting_int(c, "step") : 0;
  burin_copy_strided(y->data, NULL, x->data, strides, y->rank, y->dims, burin_dtype_size(y->dtype));
}

static void
distance_rule(BurinCall *c)
{
  const BurinDim *a = burin_dims(c, 0, 2);
  const BurinDim *b = burin_dims(c, 1, 2);
  BurinDim inner = burin_match_sizes(c, a[1], b[1], N_("the inner sizes"));
  const BurinDim *y = burin_set_shape(c, 0, BURIN_DIMS(a[0], b[0]));
  c->multiply_adds = burin_dim_mul(burin_product(2, y), inner);
  burin_require_supported(c,
                          burin_setting_text_is(c, "metric", "sqeuclidean") ||
                              burin_setting_text_is(c, "metric", "euclidean"),
                          "metric=%s", burin_setting_text(c, "metric"));
}

/* From the differences themselves, since a product would cancel for rows that are close. */
static void
distance(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *a = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  const double *b = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
  gint64 length = c->in[0].dims[1].value;
  gboolean takes_root = burin_setting_text_is(c, "metric", "euclidean");
  double *target = y->data;
  for (gint64 i = 0; i < y->dims[0]; i++) {
    burin_check_cancelled(c);
    for (gint64 j = 0; j < y->dims[1]; j++) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (gint64 k = 0; k < length; k++) {
        double difference = a[i * length + k] - b[j * length + k];
        sum += difference * difference;
      }
      *target++ = takes_root ? sqrt(sum) : sum;
    }
  }
}

static void
inverse_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  burin_match_sizes(c, x->dims[x->rank - 2], x->dims[x->rank - 1], N_("the height and width"));
  burin_rule_same(c);
}

/* Gauss-Jordan elimination with partial pivoting, on rows that hold the matrix and then the
 * identity. Rows change places by their pointers. */
static void
eliminate(BurinCall *c, double **rows, gint64 n)
{
  const BurinRowLoops *loops = burin_rows_for(BURIN_DTYPE_FLOAT64);
  for (gint64 k = 0; k < n; k++) {
    gint64 best = k;
    for (gint64 i = k + 1; i < n; i++)
      best = fabs(rows[i][k]) > fabs(rows[best][k]) ? i : best;
    double *pivot = rows[best];
    rows[best] = rows[k];
    rows[k] = pivot;
    loops->affine(pivot, pivot, 2 * n, 0, 1 / pivot[k], 0);
    for (gint64 i = 0; i < n; i++)
      if (i != k)
        loops->add(rows[i], pivot, 1, 2 * n, -rows[i][k]);
    burin_check_cancelled(c);
  }
}

static void
inverse(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  gint64 n = y->dims[y->rank - 1];
  double *both = burin_new(c, double, burin_checked_product(c, 2 * n, n));
  double **rows = burin_new(c, double *, n);
  for (gint64 start = 0; start < y->count; start += n * n) {
    memset(both, 0, 2 * n * n * sizeof *both);
    for (gint64 i = 0; i < n; i++) {
      rows[i] = memcpy(both + 2 * n * i, x + start + n * i, n * sizeof *x);
      rows[i][n + i] = 1;
    }
    eliminate(c, rows, n);
    for (gint64 i = 0; i < n; i++)
      memcpy(burin_element(y, start + n * i), rows[i] + n, n * sizeof *x);
  }
}

static void
crop_and_resize_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 4);
  BurinDim n_boxes = burin_match_sizes(c, burin_dims(c, 1, 2)[0], burin_dims(c, 2, 1)[0],
                                       N_("the numbers of rows"));
  burin_expect(c, 1, BURIN_DIMS(n_boxes, burin_dim(4)));
  burin_expect(c, 3, BURIN_DIMS(burin_dim(2)));
  burin_setting_choice(c, "mode", "bilinear nearest");
  BurinDim *y =
      burin_set_shape(c, 0, BURIN_DIMS(n_boxes, x[1], burin_dim_unknown(), burin_dim_unknown()));
  memcpy(y + 2, burin_dims_argument(c, "crop_size", 3).at, 2 * sizeof *y);
}

/* Where one sample lies between two pixels. */
typedef struct {
  gboolean is_inside;
  gint64 low;
  gint64 high;
  double share; /* of the higher */
} CropSample;

/* In float32, because its rounding decides whether a sample on the edge is inside. */
static void
place_samples(CropSample *samples, gint64 count, float from, float to, gint64 size,
              gboolean nearest)
{
  float last = (float)(size - 1);
  float step = count > 1 ? (to - from) * last / (float)(count - 1) : 0;
  for (gint64 i = 0; i < count; i++) {
    float at = i == count - 1 ? to * last : from * last + (float)i * step;
    if (count == 1)
      at = 0.5f * (from + to) * last;
    samples[i] = (CropSample){.is_inside = at >= 0 && at <= last};
    if (!samples[i].is_inside)
      continue;
    at = nearest ? roundf(at) : at;
    samples[i].low = MIN((gint64)floorf(at), size - 1);
    samples[i].high = MIN((gint64)ceilf(at), size - 1);
    samples[i].share = at - floorf(at);
  }
}

static double
blend(const double *row, CropSample sample)
{
  return row[sample.low] + (row[sample.high] - row[sample.low]) * sample.share;
}

static double
sample_plane(const double *plane, gint64 width, CropSample row, CropSample column)
{
  double top = blend(plane + row.low * width, column);
  return top + (blend(plane + row.high * width, column) - top) * row.share;
}

static void
crop_and_resize(BurinCall *c)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const float *box = burin_read(c, 1, BURIN_DTYPE_FLOAT32);
  const gint64 *images = burin_read(c, 2, BURIN_DTYPE_INT64);
  gboolean nearest = burin_setting_text_is(c, "mode", "nearest");
  double outside = burin_setting_float(c, "extrapolation_value");
  CropSample *rows = burin_new(c, CropSample, y->dims[2]);
  CropSample *columns = burin_new(c, CropSample, y->dims[3]);
  double *target = y->data;
  for (gint64 n = 0; n < y->dims[0]; n++, box += 4) {
    burin_check_cancelled(c);
    burin_require(c, images[n] >= 0 && images[n] < x->dims[0],
                  _("index %" PRId64 " is out of range for size %" PRId64), images[n], x->dims[0]);
    place_samples(rows, y->dims[2], box[0], box[2], x->dims[2], nearest);
    place_samples(columns, y->dims[3], box[1], box[3], x->dims[3], nearest);
    for (gint64 channel = 0; channel < y->dims[1]; channel++) {
      const double *plane =
          (double *)x->data + (images[n] * x->dims[1] + channel) * x->dims[2] * x->dims[3];
      for (gint64 i = 0; i < y->dims[2]; i++)
        for (gint64 j = 0; j < y->dims[3]; j++)
          *target++ = rows[i].is_inside && columns[j].is_inside
                          ? sample_plane(plane, x->dims[3], rows[i], columns[j])
                          : outside;
    }
  }
}

const BurinOperator burin_converter_operators[] = {
    {"CDist", distance_rule, distance, BURIN_MULTIPLIES},
    {"CropAndResize", crop_and_resize_rule, crop_and_resize},
    {"ExpandDims", expand_dims_rule, burin_kernel_view, BURIN_MOVES_ELEMENTS},
    {"Inverse", inverse_rule, inverse},
    {"MaxpoolWithMask", burin_rule_borrowed, BURIN_BORROWS(burin_pool_operators, "MaxPool", 1)},
    {"UnfoldTensor", unfold_rule, unfold},
    {NULL},
};
