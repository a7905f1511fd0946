/* Softmax and the normalizations. Each brings its groups into rows, and treats one at a time. */

#include "ops/kernels/onnx/layers/burin-normalization.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

typedef struct NormalizationJob NormalizationJob;
struct NormalizationJob {
  void (*treat)(const NormalizationJob *job, gint64 row, void *y, const void *x);
  const BurinRowLoops *rows;
  gint64 length;
  const char *x;
  char *y;
  int variant;
  double epsilon;
  const void *gains, *shifts;
  const double *means;
  const double *variances;
  double *found_means;
  double *found_scales;
  gint64 n_channels;
  gint64 channels_per_row;
  gint64 channels_per_gain;
};

static void
treat_rows(gint64 begin, gint64 end, gpointer data)
{
  const NormalizationJob *job = data;
  gint64 bytes = job->length * job->rows->size;
  for (gint64 row = begin; row < end; row++)
    job->treat(job, row, job->y + row * bytes, job->x + row * bytes);
}

static void
run_rows(BurinCall *c, NormalizationJob *job, BurinTensor *x, BurinTensor *y)
{
  job->rows = burin_rows_for(x->dtype);
  job->x = x->data;
  job->y = y->data;
  if (x->count > 0)
    burin_parallel_for(x->count / job->length, 4 * job->length, treat_rows, job);
}

static BurinDType
real_type(BurinCall *c)
{
  return burin_working_type(c->in[0].dtype);
}

/* From the first input to the first output, with the axes in the set @axes making up a row. */
static void
run_over_axes(BurinCall *c, NormalizationJob *job, guint64 axes)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), real_type(c));
  BurinTensor *y = burin_write(c, 0, x->dtype);
  BurinTensor *moved = burin_axes_last(c, x, axes);
  int n_kept = x->rank - __builtin_popcountll(axes);
  gboolean trailing = (axes & (((guint64)1 << n_kept) - 1)) == 0;
  BurinTensor *target = trailing ? y : burin_temporary(c, x->dtype, moved->rank, moved->dims);
  job->length = burin_count_between_axes(moved, n_kept, x->rank);
  run_rows(c, job, moved, target);
  if (!trailing)
    burin_restore_axes(y, target, axes);
}

static guint64
axes_from(BurinCall *c, int first)
{
  return ((guint64)1 << c->in[0].rank) - ((guint64)1 << first);
}

static int
chosen_axis(BurinCall *c)
{
  return burin_axis(c, burin_setting_int(c, "axis"), burin_shaped(c, 0)->rank);
}

static void
axis_rule(BurinCall *c)
{
  burin_rule_same(c);
  chosen_axis(c);
}

static void
softmax_row(const NormalizationJob *job, gint64 row, void *y, const void *x)
{
  job->rows->softmax(y, x, job->length, job->variant);
}

static void
softmax(BurinCall *c)
{
  run_over_axes(c, &(NormalizationJob){.treat = softmax_row, .variant = c->variant},
                burin_softmax_axes(c));
}

static void
lp_row(const NormalizationJob *job, gint64 row, void *y, const void *x)
{
  double norm = job->variant == 2 ? sqrt(job->rows->sum_squares(x, job->length, 0)) : 0;
  for (gint64 i = 0; job->variant == 1 && i < job->length; i++)
    norm += fabs(job->rows->get(x, i));
  job->rows->affine(y, x, job->length, 0, norm == 0 ? 0 : 1 / norm, 0);
}

static void
lp_normalization(BurinCall *c)
{
  gint64 p = burin_setting_int(c, "p");
  burin_require(c, p == 1 || p == 2, _("p is %" PRId64 ", but only 1 and 2 are defined"), p);
  run_over_axes(c, &(NormalizationJob){.treat = lp_row, .variant = p},
                (guint64)1 << chosen_axis(c));
}

enum { CENTERED, UNCENTERED };

static double
measure_row(const NormalizationJob *job, const void *x, double *mean)
{
  *mean = job->variant == CENTERED ? job->rows->sum(x, job->length) / (double)job->length : 0;
  return job->rows->sum_squares(x, job->length, *mean) / (double)job->length;
}

static void
mean_variance_row(const NormalizationJob *job, gint64 row, void *y, const void *x)
{
  double mean;
  double variance = measure_row(job, x, &mean);
  job->rows->affine(y, x, job->length, mean, 1 / (sqrt(variance) + job->epsilon), 0);
}

static void
mean_variance(BurinCall *c)
{
  run_over_axes(c,
                &(NormalizationJob){
                    .treat = mean_variance_row,
                    .epsilon = burin_setting_float_or(c, "epsilon", 1e-9),
                },
                burin_reduced_axes(c));
}

static void
layer_rule(BurinCall *c)
{
  if (c->variant == UNCENTERED)
    c->out[0].dtype = c->in[1].dtype;
  for (int i = 1; i < c->n_outputs; i++) {
    c->out[i].dtype = burin_setting_dtype_or(c, "stash_type", BURIN_DTYPE_FLOAT32);
    burin_require(c, burin_dtype_is_float(c->out[i].dtype), _("the output cannot be of type %s"),
                  burin_dtype_name(c->out[i].dtype));
  }
  axis_rule(c);
  const BurinOperand *x = &c->in[0];
  for (int i = 1; i < c->n_inputs; i++)
    burin_expect_broadcast(c, i, x->rank, x->dims);
  for (int i = 1; i < c->n_outputs; i++) {
    BurinDim *dims = burin_set_shape(c, i, x->rank, x->dims);
    for (int axis = chosen_axis(c); axis < x->rank; axis++)
      dims[axis] = burin_dim(1);
  }
}

static void
layer_row(const NormalizationJob *job, gint64 row, void *y, const void *x)
{
  double mean;
  double scale = 1 / sqrt(measure_row(job, x, &mean) + job->epsilon);
  if (job->gains)
    job->rows->affine_each(y, x, job->length, mean, scale, job->gains, job->shifts);
  else
    job->rows->affine(y, x, job->length, mean, scale, 0);
  if (job->found_means)
    job->found_means[row] = mean;
  if (job->found_scales)
    job->found_scales[row] = scale;
}

static gboolean
spans_one_row(BurinCall *c, int input)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *weights = burin_tensor(c, input);
  int axis = chosen_axis(c);
  return weights == NULL ||
         (weights->count == burin_count_between_axes(x, axis, x->rank) &&
          burin_count_between_axes(weights, 0, weights->rank - (x->rank - axis)) == 1);
}

static double *
statistic(BurinCall *c, int output)
{
  if (!burin_wants_output(c, output))
    return NULL;
  burin_fill(burin_write(c, output, BURIN_DTYPE_FLOAT64), &(double){NAN});
  return burin_write(c, output, BURIN_DTYPE_FLOAT64)->data;
}

static void
layer(BurinCall *c)
{
  BurinDType dtype = real_type(c);
  gboolean per_row = spans_one_row(c, 1) && spans_one_row(c, 2);
  NormalizationJob job = {
      .treat = layer_row,
      .variant = c->variant,
      .epsilon = burin_setting_float(c, "epsilon"),
      .gains = per_row ? burin_read(c, 1, dtype) : NULL,
      .shifts = burin_read(c, 2, dtype),
      .found_means = c->variant == CENTERED ? statistic(c, 1) : NULL,
      .found_scales = statistic(c, c->variant == CENTERED ? 2 : 1),
  };
  run_over_axes(c, &job, axes_from(c, chosen_axis(c)));
  BurinTensor *y = burin_write(c, 0, dtype);
  for (int i = 1; !per_row && burin_has_input(c, i); i++)
    burin_combine(i == 1 ? BURIN_MULTIPLY : BURIN_ADD, y, y,
                  burin_converted(c, burin_tensor(c, i), dtype));
}

void
burin_normalize_layer(BurinCall *c, BurinLayerNorm norm)
{
  NormalizationJob job = {
      .treat = layer_row,
      .length = norm.x->dims[norm.x->rank - 1],
      .variant = norm.is_centered ? CENTERED : UNCENTERED,
      .epsilon = burin_setting_float(c, "epsilon"),
      .gains = norm.gains->data,
      .shifts = norm.shifts ? norm.shifts->data : NULL,
      .found_means = norm.gives_statistics ? statistic(c, 1) : NULL,
      .found_scales = norm.gives_statistics ? statistic(c, 2) : NULL,
  };
  run_rows(c, &job, norm.x, norm.y);
}

static void
group_rule(BurinCall *c)
{
  burin_rule_same(c);
  BurinDim channels = burin_ranked(c, 0, 2, BURIN_MAX_RANK)->dims[1];
  if (burin_setting(c, "num_groups")) {
    burin_divide_exactly(c, channels, burin_dim(burin_setting_int(c, "num_groups")),
                         N_("the channels"));
    channels = c->version < 21 ? burin_dim(burin_setting_int(c, "num_groups")) : channels;
  }
  burin_expect(c, 1, 1, &channels);
  burin_expect(c, 2, 1, &channels);
}

static void
group_row(const NormalizationJob *job, gint64 row, void *y, const void *x)
{
  const double *gains = job->gains;
  const double *shifts = job->shifts;
  gint64 first = row * job->channels_per_row % job->n_channels;
  gint64 n = job->length / job->channels_per_row;
  gint64 bytes = n * job->rows->size;
  double mean = job->means ? job->means[first] : 0;
  double variance = job->means ? job->variances[first] : measure_row(job, x, &mean);
  for (gint64 i = 0; i < job->channels_per_row; i++) {
    gint64 gain = (first + i) / job->channels_per_gain;
    job->rows->affine((char *)y + i * bytes, (const char *)x + i * bytes, n, mean,
                      gains[gain] / sqrt(variance + job->epsilon), shifts[gain]);
  }
}

static void
normalize_channels(BurinCall *c, gint64 n_channels, gint64 n_groups, const double *means,
                   const double *variances)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), real_type(c));
  BurinTensor *y = burin_write(c, 0, x->dtype);
  if (x->count == 0)
    return;
  NormalizationJob job = {
      .treat = group_row,
      .length = x->count / x->dims[0] / n_groups,
      .epsilon = burin_setting_float(c, "epsilon"),
      .gains = burin_read(c, 1, BURIN_DTYPE_FLOAT64),
      .shifts = burin_read(c, 2, BURIN_DTYPE_FLOAT64),
      .means = means,
      .variances = variances,
      .n_channels = n_channels,
      .channels_per_row = n_channels / n_groups,
      .channels_per_gain = n_channels / burin_tensor(c, 1)->count,
  };
  run_rows(c, &job, x, y);
}

static void
group(BurinCall *c)
{
  gint64 channels = c->in[0].dims[1].value;
  normalize_channels(c, channels, burin_setting_int_or(c, "num_groups", channels), NULL, NULL);
}

/* Old versions can keep statistics for each position as well as each channel. */
static int
statistic_rank(BurinCall *c)
{
  return c->version == 7 && !burin_setting_int(c, "spatial") ? MAX(c->in[0].rank - 1, 1) : 1;
}

static void
batch_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  const BurinDim *dims = x->rank > 1 ? x->dims + 1 : (BurinDim[]){burin_dim(1)};
  for (int i = 1; i < 5; i++)
    burin_expect(c, i, statistic_rank(c), dims);
  for (int i = 1; i < c->n_outputs; i++)
    burin_set_shape(c, i, statistic_rank(c), dims);
}

static void
batch(BurinCall *c)
{
  gint64 channels = burin_tensor(c, 1)->count;
  const double *means = burin_read(c, 3, BURIN_DTYPE_FLOAT64);
  const double *variances = burin_read(c, 4, BURIN_DTYPE_FLOAT64);
  if (!burin_setting_int_or(c, "training_mode", burin_wants_output(c, 1))) {
    normalize_channels(c, channels, channels, means, variances);
    return;
  }
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT64);
  guint64 kept = x->rank > 1 ? (((guint64)1 << statistic_rank(c)) - 1) << 1 : 0;
  const double *by_channel = burin_axes_last(c, x, ~kept)->data;
  NormalizationJob job = {.rows = burin_rows_for(BURIN_DTYPE_FLOAT64),
                          .length = channels ? x->count / channels : 0};
  double *found[] = {burin_new(c, double, channels), burin_new(c, double, channels)};
  double momentum = burin_setting_float(c, "momentum");
  for (gint64 i = 0; i < channels; i++)
    found[1][i] = measure_row(&job, by_channel + i * job.length, &found[0][i]);
  normalize_channels(c, channels, channels, found[0], found[1]);
  for (int output = 1; output < c->n_outputs; output++) {
    const double *before = output == 1 ? means : variances;
    double *y = burin_write(c, output, BURIN_DTYPE_FLOAT64)->data;
    double keep = output < 3 ? momentum : 0;
    for (gint64 i = 0; i < channels; i++)
      y[i] = before[i] * keep + found[(output - 1) % 2][i] * (1 - keep);
  }
}

static void
lrn_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  burin_require(c, burin_setting_int(c, "size") > 0, _("the size must be positive"));
}

static void
lrn(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  gint64 size = burin_setting_int(c, "size");
  gint64 channels = y->dims[1];
  gint64 plane = burin_count_between_axes(y, 2, y->rank);
  double alpha = burin_setting_float(c, "alpha") / (double)size;
  double beta = burin_setting_float(c, "beta");
  double bias = burin_setting_float(c, "bias");
  for (gint64 row = 0; row < y->dims[0] * channels; row++) {
    gint64 channel = row % channels;
    gint64 below = MIN((size - 1) / 2, channel);
    gint64 above = MIN(size / 2, channels - 1 - channel);
    for (gint64 at = row * plane; at < (row + 1) * plane; at++) {
      double energy = 0;
      for (gint64 i = -below; i <= above; i++)
        energy += x[at + i * plane] * x[at + i * plane];
      ((double *)y->data)[at] = x[at] / pow(bias + alpha * energy, beta);
    }
  }
}

const BurinOperator burin_normalization_operators[] = {
    {"Softmax", axis_rule, softmax, 0, FALSE},
    {"LogSoftmax", axis_rule, softmax, 0, TRUE},
    {"LpNormalization", axis_rule, lp_normalization},
    {"MeanVarianceNormalization", burin_rule_same, mean_variance},
    {"LayerNormalization", layer_rule, layer, 0, CENTERED},
    {"RMSNormalization", layer_rule, layer, 0, UNCENTERED},
    {"GroupNormalization", group_rule, group},
    {"InstanceNormalization", group_rule, group},
    {"BatchNormalization", batch_rule, batch},
    {"LRN", lrn_rule, lrn},
    {NULL},
};

/* What ONNX Runtime adds to the default domain. */
const BurinOperator burin_default_normalization_operators[] = {
    {"LayerNormalization", layer_rule, layer, 0, CENTERED},
    {"SimplifiedLayerNormalization", layer_rule, layer, 0, UNCENTERED},
    {NULL},
};
