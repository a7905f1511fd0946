/* GroupNorm, and its form that adds a residual first, as diffusion models have them. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

enum { X, GAINS, SHIFTS, SKIP, BIAS };

static int
channel_axis(BurinCall *c)
{
  return burin_setting_int(c, "channels_last") ? c->in[X].rank - 1 : 1;
}

static void
group_norm_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, X, 2, BURIN_MAX_RANK);
  BurinDim channels = x->dims[channel_axis(c)];
  gint64 activation = burin_setting_int(c, "activation");
  for (int i = 0; i < c->n_outputs; i++)
    burin_set_shape(c, i, x->rank, x->dims);
  burin_require(c, burin_setting_int(c, "groups") > 0, _("the number of groups must be positive"));
  burin_divide_exactly(c, channels, burin_dim(burin_setting_int(c, "groups")), N_("the channels"));
  burin_expect(c, GAINS, 1, &channels);
  burin_expect(c, SHIFTS, 1, &channels);
  burin_expect(c, BIAS, 1, &channels);
  if (burin_has_input(c, SKIP) && c->in[SKIP].rank == 2)
    burin_expect(c, SKIP, BURIN_DIMS(x->dims[0], channels));
  else
    burin_expect_broadcast(c, SKIP, x->rank, x->dims);
  burin_require_supported(c, activation == 0 || activation == 1, "activation=%" PRId64, activation);
}

/* A tensor of [channels] or [samples, channels], with axes of size 1 to make it fit @x. */
static BurinTensor *
spread_over_image(BurinCall *c, BurinTensor *tensor, const BurinTensor *x)
{
  gint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < x->rank; i++)
    dims[i] = 1;
  dims[0] = tensor->rank == 2 ? x->dims[0] : 1;
  dims[channel_axis(c)] = x->dims[channel_axis(c)];
  return burin_viewed(c, tensor, 0, x->rank, dims);
}

static BurinTensor *
add_residual(BurinCall *c, BurinTensor *x)
{
  BurinTensor *skip = burin_working_input(c, SKIP);
  BurinTensor *sum = burin_wants_output(c, 1) ? burin_write(c, 1, x->dtype)
                                              : burin_temporary(c, x->dtype, x->rank, x->dims);
  burin_combine(BURIN_ADD, sum, x, skip->rank == 2 ? spread_over_image(c, skip, x) : skip);
  if (burin_has_input(c, BIAS))
    burin_combine(BURIN_ADD, sum, sum, spread_over_image(c, burin_working_input(c, BIAS), x));
  return sum;
}

typedef struct {
  const BurinTensor *x; /* with the channels second */
  BurinTensor *y;
  const double *gains;
  const double *shifts;
  gint64 channels_per_group;
  double epsilon;
} GroupJob;

static void
normalize_groups(gint64 begin, gint64 end, gpointer data)
{
  const GroupJob *job = data;
  const BurinRowLoops *rows = burin_rows_for(job->x->dtype);
  gint64 plane_size = burin_count_between_axes(job->x, 2, job->x->rank);
  gint64 length = job->channels_per_group * plane_size;
  for (gint64 group = begin; group < end; group++) {
    const char *x = burin_element(job->x, group * length);
    double mean = rows->sum(x, length) / (double)length;
    double scale = 1 / sqrt(rows->sum_squares(x, length, mean) / (double)length + job->epsilon);
    for (gint64 i = 0; i < job->channels_per_group; i++) {
      gint64 plane = group * job->channels_per_group + i;
      gint64 channel = plane % job->x->dims[1];
      rows->affine(burin_element(job->y, plane * plane_size),
                   burin_element(job->x, plane * plane_size), plane_size, mean,
                   scale * job->gains[channel], job->shifts[channel]);
    }
  }
}

static void
group_norm(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, X);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  gboolean is_moved = channel_axis(c) != 1;
  gint64 n_groups = burin_setting_int(c, "groups");
  if (burin_has_input(c, SKIP))
    x = add_residual(c, x);
  if (is_moved)
    x = burin_permuted(c, x, burin_order_channels_first(c, x->rank));
  GroupJob job = {
      .x = x,
      .y = is_moved ? burin_temporary(c, x->dtype, x->rank, x->dims) : y,
      .gains = burin_read(c, GAINS, BURIN_DTYPE_FLOAT64),
      .shifts = burin_read(c, SHIFTS, BURIN_DTYPE_FLOAT64),
      .channels_per_group = x->dims[1] / n_groups,
      .epsilon = burin_setting_float(c, "epsilon"),
  };
  gint64 n_units = x->dims[0] * n_groups;
  burin_parallel_for(n_units, 4 * (x->count / n_units), normalize_groups, &job);
  if (is_moved)
    burin_copy_broadcast(y, burin_permuted(c, job.y, burin_order_channels_last(c, x->rank)));
  if (burin_setting_int(c, "activation"))
    burin_activate_tensor(burin_lookup_activation("Swish", y->dtype), y, y);
}

const BurinOperator burin_group_norm_operators[] = {
    {"GroupNorm", group_norm_rule, group_norm},
    {"SkipGroupNorm", group_norm_rule, group_norm},
    {NULL},
};
