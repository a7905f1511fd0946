/* Resize and Upsample, one axis after another. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"
#include "ops/kernels/onnx/layers/burin-interpolation.h"

enum { NEAREST, LINEAR, BILINEAR, CUBIC };
enum { ASYMMETRIC, HALF_PIXEL, SYMMETRIC, PYTORCH, ALIGN_CORNERS, CROP, HALF_PIXEL_FOR_NEAREST };

typedef struct {
  gint64 from;
  gint64 to;
  double scale;
  double start;
  double end;
} Axis;

static int
get_mode(BurinCall *c)
{
  return burin_setting_choice(c, "mode", "nearest linear bilinear cubic");
}

static int
get_transformation(BurinCall *c)
{
  return burin_setting_choice(
      c, "coordinate_transformation_mode",
      "asymmetric half_pixel half_pixel_symmetric pytorch_half_pixel align_corners "
      "tf_crop_and_resize tf_half_pixel_for_nn");
}

static BurinDim
scaled_size(BurinCall *c, BurinDim size, float scale)
{
  enum { DENOMINATOR = 256 };
  burin_require(c, scale > 0 && scale < (float)G_MAXINT, _("a scale is %g"), scale);
  if (floorf(scale * DENOMINATOR) == scale * DENOMINATOR)
    return burin_dim_floor_div(burin_dim_mul(size, burin_dim((gint64)(scale * DENOMINATOR))),
                               burin_dim(DENOMINATOR));
  /* Other scales stand for fractions such as 0.6, which only single precision multiplies out. */
  float scaled = (float)size.value * scale;
  return burin_dim_is_constant(size) && scaled < 1e18f ? burin_dim((gint64)scaled)
                                                       : burin_dim_unknown();
}

static const float *
read_scales(BurinCall *c, int count)
{
  if (c->version < 7) {
    float *scales = burin_new(c, float, 4);
    scales[0] = scales[1] = 1;
    scales[2] = (float)burin_setting_float(c, "height_scale");
    scales[3] = (float)burin_setting_float(c, "width_scale");
    burin_ranked(c, 0, 4, 4);
    return scales;
  }
  BurinTensor *scales =
      c->version < 9 ? burin_setting_tensor(c, "scales") : burin_tensor(c, c->version < 11 ? 1 : 2);
  burin_require(c, scales || burin_has_input(c, c->version < 11 ? 1 : 2),
                _("either scales or sizes must be given"));
  if (scales == NULL)
    burin_give_up(c);
  burin_require(c, scales->count == count, _("there are %" PRId64 " scales for %d axes"),
                scales->count, count);
  return scales->data;
}

static void
fit_sizes(BurinCall *c, int count, const int *chosen, BurinDim *dims, Axis *axes)
{
  enum { STRETCH, NOT_LARGER, NOT_SMALLER };
  int policy =
      burin_setting_choice(c, "keep_aspect_ratio_policy", "stretch not_larger not_smaller");
  BurinContent sizes = burin_dims_argument(c, "sizes", 3);
  burin_require(c, sizes.n == count, _("there are %d sizes for %d axes"), sizes.n, count);
  const BurinDim *x = c->in[0].dims;
  double common = NAN;
  gboolean constant = TRUE;
  for (int i = 0; i < count; i++) {
    constant &= burin_dim_is_constant(sizes.at[i]) && burin_dim_is_constant(x[chosen[i]]);
    double scale = axes[chosen[i]].scale =
        x[chosen[i]].value ? (double)sizes.at[i].value / (double)x[chosen[i]].value : 1;
    common = policy == NOT_LARGER ? fmin(common, scale) : fmax(common, scale);
    dims[chosen[i]] = sizes.at[i];
  }
  for (int i = 0; policy != STRETCH && i < count; i++) {
    double size = floor(common * (double)x[chosen[i]].value + 0.5);
    axes[chosen[i]].scale = common;
    dims[chosen[i]] = constant && fabs(size) < 1e18 ? burin_dim((gint64)size) : burin_dim_unknown();
  }
}

/* ONNX Runtime copies an input that keeps its shape, even where the standard shifts the pixels. */
static gboolean
shifts_in_place(BurinCall *c, const Axis *axes)
{
  gboolean shifts = get_transformation(c) == CROP;
  for (int i = 0; i < c->in[0].rank; i++) {
    if (!burin_dim_same(c->in[0].dims[i], c->out[0].dims[i]))
      return FALSE;
    shifts |= axes[i].scale != 1;
  }
  return shifts;
}

static void
resize_rule(BurinCall *c)
{
  get_mode(c);
  const BurinOperand *x = burin_shaped(c, 0);
  BurinInts given = burin_setting_ints(c, "axes");
  burin_axis_set(c, given, x->rank);
  int count = given.n ? given.n : x->rank;
  int chosen[BURIN_MAX_RANK];
  BurinDim *dims = burin_set_shape(c, 0, x->rank, x->dims);
  Axis *axes = c->state = burin_new(c, Axis, x->rank);
  for (int i = 0; i < count; i++) {
    chosen[i] = given.n ? burin_axis(c, given.at[i], x->rank) : i;
    dims[chosen[i]] = burin_dim_unknown();
  }
  for (int i = 0; i < x->rank; i++)
    axes[i] = (Axis){.from = x->dims[i].value, .scale = 1, .end = 1};

  if (burin_has_input(c, 3) && burin_dims_argument(c, "sizes", 3).n > 0) {
    fit_sizes(c, count, chosen, dims, axes);
  } else {
    const float *scales = read_scales(c, count);
    for (int i = 0; i < count; i++) {
      axes[chosen[i]].scale = scales[i];
      dims[chosen[i]] = scaled_size(c, x->dims[chosen[i]], scales[i]);
    }
  }
  c->is_disputed = shifts_in_place(c, axes);
  if (get_transformation(c) == CROP && c->running) {
    burin_require(c, burin_has_input(c, 1) && burin_tensor(c, 1)->count == 2 * count,
                  _("the region needs a start and an end for each of %d axes"), count);
    const double *region = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
    for (int i = 0; i < count; i++) {
      axes[chosen[i]].start = region[i];
      axes[chosen[i]].end = region[count + i];
    }
  }
}

static double
source_position(const Axis *axis, int transformation, gint64 index)
{
  double at = (double)index;
  double last = (double)axis->from - 1;
  double steps = (double)axis->to - 1;
  double centered = (at + 0.5) / axis->scale - 0.5;
  switch (transformation) {
  case HALF_PIXEL:
    return centered;
  case SYMMETRIC:
    return centered + ((double)axis->from - (double)axis->to / axis->scale) / 2;
  case PYTORCH:
    return steps > 0 ? centered : 0;
  case ALIGN_CORNERS:
    return steps > 0 ? at * last / steps : 0;
  case CROP:
    return (axis->start + (axis->end - axis->start) * (steps > 0 ? at / steps : 0.5)) * last;
  case HALF_PIXEL_FOR_NEAREST:
    return centered + 0.5;
  default:
    return at / axis->scale;
  }
}

static BurinTensor *
pick_nearest(BurinCall *c, BurinTensor *x, int index, const Axis *axis)
{
  enum { PREFER_FLOOR, PREFER_CEIL, FLOOR, CEIL };
  int transformation = get_transformation(c);
  int rounding;
  if (c->version >= 11)
    rounding =
        burin_setting_choice(c, "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil");
  else if (axis->scale < 1)
    rounding = CEIL;
  else
    rounding = FLOOR;
  gint64 *positions = burin_new(c, gint64, axis->to);
  for (gint64 i = 0; i < axis->to; i++) {
    /* Rounding must not move a position that is meant to be exactly on or between two pixels. */
    double at = source_position(axis, transformation, i);
    double half = round(2 * at) / 2;
    at = fabs(at - half) < 1e-7 * (fabs(at) + 1) ? half : at;
    if (rounding == PREFER_FLOOR)
      at = ceil(at - 0.5);
    else if (rounding == PREFER_CEIL)
      at = floor(at + 0.5);
    else if (rounding == FLOOR)
      at = floor(at);
    else
      at = ceil(at);
    positions[i] = (gint64)fmin(fmax(at, 0), (double)axis->from - 1);
  }
  return burin_gathered(c, x, index, axis->to, positions);
}

double
burin_cubic_weight(double distance, double a)
{
  double x = fabs(distance);
  if (x <= 1)
    return ((a + 2) * x - (a + 3)) * x * x + 1;
  if (x < 2)
    return a * (((x - 5) * x + 8) * x - 4);
  return 0;
}

typedef struct {
  const BurinRowLoops *rows;
  BurinTensor *y;
  BurinTensor *x;
  const Axis *axis;
  gint64 inner;
  gint64 n_taps;
  gint64 *positions;
  double *weights;
} Blend;

static void
blend_rows(gint64 begin, gint64 end, gpointer data)
{
  const Blend *job = data;
  for (gint64 row = begin; row < end; row++) {
    gint64 first = row % job->axis->to * job->n_taps;
    gint64 base = row / job->axis->to * job->axis->from;
    char *y = burin_element(job->y, row * job->inner);
    job->rows->fill(y, job->inner, 0);
    for (gint64 tap = first; tap < first + job->n_taps; tap++)
      if (job->weights[tap] != 0)
        job->rows->add(y, burin_element(job->x, (base + job->positions[tap]) * job->inner), 1,
                       job->inner, job->weights[tap]);
  }
}

/* The same along the last axis, where a row would be one element. */
static void
blend_lines(gint64 begin, gint64 end, gpointer data)
{
  const Blend *job = data;
  for (gint64 line = begin; line < end; line++) {
    const float *x = (float *)job->x->data + line * job->axis->from;
    float *y = (float *)job->y->data + line * job->axis->to;
    for (gint64 i = 0, tap = 0; i < job->axis->to; i++) {
      double sum = 0;
      for (; tap < (i + 1) * job->n_taps; tap++)
        sum += job->weights[tap] != 0 ? job->weights[tap] * x[job->positions[tap]] : 0;
      y[i] = (float)sum;
    }
  }
}

static BurinTensor *
blend(BurinCall *c, BurinTensor *x, int index, const Axis *axis)
{
  gboolean cubic = get_mode(c) == CUBIC;
  gboolean inside_only = burin_setting_int(c, "exclude_outside") != 0;
  double squeeze = burin_setting_int(c, "antialias") ? CLAMP(axis->scale, 1e-9, 1) : 1;
  double a = burin_setting_float(c, "cubic_coeff_a");
  gint64 reach = (gint64)ceil((cubic ? 2 : 1) / squeeze);
  gint64 dims[BURIN_MAX_RANK];
  int transformation = get_transformation(c);
  memcpy(dims, x->dims, x->rank * sizeof *dims);
  dims[index] = axis->to;
  Blend job = {
      .rows = burin_rows_for(x->dtype),
      .y = burin_temporary(c, x->dtype, x->rank, dims),
      .x = x,
      .axis = axis,
      .inner = burin_count_between_axes(x, index + 1, x->rank),
      .n_taps = 2 * reach,
  };
  job.positions = burin_new(c, gint64, burin_checked_product(c, axis->to, job.n_taps));
  job.weights = burin_new(c, double, axis->to *job.n_taps);
  for (gint64 i = 0; i < axis->to; i++) {
    double at = fmin(fmax(source_position(axis, transformation, i), -1e15), 1e15);
    double total = 0;
    double *weights = job.weights + i * job.n_taps;
    for (gint64 tap = 0; tap < job.n_taps; tap++) {
      gint64 position = (gint64)floor(at) + 1 - reach + tap;
      gint64 nearest = job.positions[i * job.n_taps + tap] = CLAMP(position, 0, axis->from - 1);
      double distance = ((double)position - at) * squeeze;
      total += weights[tap] = inside_only && nearest != position ? 0
                              : cubic                            ? burin_cubic_weight(distance, a)
                                                                 : fmax(1 - fabs(distance), 0);
    }
    for (gint64 tap = 0; total != 0 && tap < job.n_taps; tap++)
      weights[tap] /= total;
  }
  if (job.inner == 1 && x->dtype == BURIN_DTYPE_FLOAT32)
    burin_parallel_for(job.y->count / axis->to, 4 * axis->to * job.n_taps, blend_lines, &job);
  else
    burin_parallel_for(job.y->count / job.inner, job.inner * job.n_taps, blend_rows, &job);
  return job.y;
}

static void
extrapolate(BurinCall *c, BurinTensor *y, int index, const Axis *axis)
{
  gint64 inner = burin_count_between_axes(y, index + 1, y->rank);
  double value = burin_setting_float(c, "extrapolation_value");
  for (gint64 row = 0; row < y->count / inner; row++) {
    double at = source_position(axis, CROP, row % axis->to);
    for (gint64 i = 0; (at < 0 || at > (double)axis->from - 1) && i < inner; i++)
      if (y->dtype == BURIN_DTYPE_STRING)
        burin_tensor_set_string(y, row * inner + i, "", 0);
      else
        burin_tensor_set_double(y, row * inner + i, value);
  }
}

BurinTensor *
burin_real_input(BurinCall *c, int input, BurinDType dtype)
{
  BurinDTypeClass kind = burin_dtype_class(c->in[input].dtype);
  burin_require(c, kind != BURIN_CLASS_STRING && kind != BURIN_CLASS_COMPLEX,
                _("only real numbers can be interpolated"));
  return burin_converted(c, burin_tensor(c, input), dtype);
}

static gboolean
is_changed(const Axis *axis, int transformation)
{
  return axis->to != axis->from || axis->scale != 1 || axis->start != 0 || axis->end != 1 ||
         transformation == HALF_PIXEL_FOR_NEAREST;
}

static void
resize(BurinCall *c)
{
  Axis *axes = c->state;
  BurinDType dtype = c->in[0].dtype;
  gboolean nearest = get_mode(c) == NEAREST;
  int transformation = get_transformation(c);
  BurinTensor *x =
      nearest ? burin_tensor(c, 0) : burin_real_input(c, 0, burin_rows_for(dtype)->dtype);
  burin_require(c, x->count > 0, _("an empty tensor cannot be enlarged"));
  /* The last axis is the slowest to work on, so it goes while an enlarged image is still small. */
  for (int i = x->rank; i-- > 0;) {
    axes[i].to = c->out[0].dims[i].value;
    if (is_changed(&axes[i], transformation))
      x = (nearest ? pick_nearest : blend)(c, x, i, &axes[i]);
  }
  for (int i = 0; transformation == CROP && i < x->rank; i++)
    if (is_changed(&axes[i], transformation))
      extrapolate(c, x, i, &axes[i]);
  for (gint64 i = 0; x->dtype != dtype && burin_dtype_is_integer(dtype) && i < x->count; i++) {
    double *value = (double *)x->data + i;
    *value = CLAMP(nearbyint(*value), burin_dtype_lowest(dtype), burin_dtype_highest(dtype));
  }
  burin_output_datum(c, 0, burin_converted(c, x, dtype));
}

const BurinOperator burin_resize_operators[] = {
    {"Resize", resize_rule, resize},
    {"Upsample", resize_rule, resize},
    {NULL},
};
