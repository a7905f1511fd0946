/* Losses and optimizer steps. */

#include "ops/kernels/burin-kernels.h"

enum { MEAN, SUM, NONE };

static int
get_reduction(BurinCall *c)
{
  return burin_setting_choice(c, "reduction", "mean sum none");
}

static void
loss_rule(BurinCall *c)
{
  if (get_reduction(c) != NONE)
    burin_set_shape(c, 0, 0, NULL);
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  BurinShape targets = {.rank = 1, .dims = {x->dims[0]}};
  burin_shape_append_all(c, &targets, x->rank - 2, x->dims + 2);
  burin_expect(c, 1, targets.rank, targets.dims);
  burin_expect(c, 2, 1, x->dims + 1);
  if (get_reduction(c) == NONE)
    burin_set_shape(c, 0, targets.rank, targets.dims);
  if (c->n_outputs > 1)
    burin_set_shape(c, 1, x->rank, x->dims);
}

static void
loss(BurinCall *c)
{
  const guint64 class_axis = 1 << 1;
  BurinTensor *x =
      burin_axes_last(c, burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT64), class_axis);
  gint64 n_classes = x->dims[x->rank - 1];
  gint64 count = burin_tensor(c, 1)->count;
  if (c->variant) {
    BurinTensor *scores = x;
    x = burin_temporary(c, x->dtype, x->rank, x->dims);
    for (gint64 at = 0; at < x->count; at += n_classes)
      burin_rows_for(x->dtype)->softmax(burin_element(x, at), burin_element(scores, at), n_classes,
                                        TRUE);
    if (burin_wants_output(c, 1))
      burin_restore_axes(burin_write(c, 1, x->dtype), x, class_axis);
  }
  const gint64 *targets = burin_read(c, 1, BURIN_DTYPE_INT64);
  const double *weights = burin_read(c, 2, BURIN_DTYPE_FLOAT64);
  double *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64)->data;
  double total = 0;
  double total_weight = 0;
  gint64 ignored = burin_setting_int_or(c, "ignore_index", G_MININT64);
  int reduction = get_reduction(c);
  for (gint64 i = 0; i < count; i++) {
    double value = 0;
    if (targets[i] != ignored) {
      burin_require(c, targets[i] >= 0 && targets[i] < n_classes,
                    _("index %" PRId64 " is out of range for size %" PRId64), targets[i],
                    n_classes);
      double weight = weights ? weights[targets[i]] : 1;
      total += value = -weight * ((double *)x->data)[i * n_classes + targets[i]];
      total_weight += weight;
    }
    if (reduction == NONE)
      y[i] = value;
  }
  if (reduction != NONE)
    *y = reduction == MEAN ? total / total_weight : total;
}

/* After the rate and the step count come the tensors, their gradients, and then each kind of state.
 * The variant is how many of these groups there are, and the outputs have all but the gradients. */
static int
count_optimized(BurinCall *c)
{
  int count = (c->n_inputs - 2) / c->variant;
  burin_require(c,
                count * c->variant == c->n_inputs - 2 && c->n_outputs == count * (c->variant - 1),
                _("the numbers of inputs and outputs do not fit each other"));
  return count;
}

static void
optimizer_rule(BurinCall *c)
{
  int count = count_optimized(c);
  for (int i = 0; i < c->n_outputs; i++)
    c->out[i].dtype = c->in[2 + (i < count ? i : i + count)].dtype;
  for (int i = 0; i < count; i++) {
    BurinShape shape = {0};
    for (int input = 2 + i; input < c->n_inputs; input += count)
      burin_broadcast(c, &shape, burin_shaped(c, input)->rank, c->in[input].dims);
    for (int output = i; output < c->n_outputs; output += count)
      burin_set_shape(c, output, shape.rank, shape.dims);
  }
}

typedef struct {
  double rate;
  double steps;
  double alpha;
  double beta;
  double epsilon;
  double decay;
  double shrinkage;
  gboolean nesterov;
} Schedule;

/* Changes one element of a tensor, and those of its state that follow it. */
typedef struct {
  void (*apply)(const Schedule *s, double gradient, double *x);
} Update;

static void
adagrad(const Schedule *s, double gradient, double *x)
{
  x[1] += gradient * gradient;
  x[0] -= s->rate / (1 + s->steps * s->decay) * gradient / (sqrt(x[1]) + s->epsilon);
}

static void
momentum(const Schedule *s, double gradient, double *x)
{
  x[1] = s->alpha * x[1] + (s->steps > 0 ? s->beta : 1) * gradient;
  x[0] -= s->rate * (s->nesterov ? gradient + s->alpha * x[1] : x[1]);
}

static void
adam(const Schedule *s, double gradient, double *x)
{
  double correction =
      s->steps > 0 ? sqrt(1 - pow(s->beta, s->steps)) / (1 - pow(s->alpha, s->steps)) : 1;
  x[1] = s->alpha * x[1] + (1 - s->alpha) * gradient;
  x[2] = s->beta * x[2] + (1 - s->beta) * gradient * gradient;
  x[0] = (1 - s->shrinkage) * (x[0] - s->rate * correction * x[1] / (sqrt(x[2]) + s->epsilon));
}

static void
optimize(BurinCall *c)
{
  const Update *update = c->operation->operator->data;
  Schedule schedule = {
      .rate = burin_scalar_or(c, 0, 0),
      .steps = burin_scalar_or(c, 1, 0),
      .alpha = burin_setting_float(c, "alpha"),
      .beta = burin_setting_float(c, "beta"),
      .epsilon = burin_setting_float(c, "epsilon"),
      .decay = burin_setting_float(c, "decay_factor"),
      .shrinkage = burin_setting_float(c, "norm_coefficient_post"),
      .nesterov = burin_setting_choice(c, "mode", "standard nesterov"),
  };
  double regularization = burin_setting_float(c, "norm_coefficient");
  for (int i = 0, count = count_optimized(c); i < count; i++) {
    BurinTensor *first = burin_output(c, i);
    BurinTensor *gradients = burin_temporary(c, BURIN_DTYPE_FLOAT64, first->rank, first->dims);
    double *results[3];
    double x[3];
    for (int group = 0; group < c->variant; group++) {
      int slot = MAX(group - 1, 0);
      BurinTensor *y = group == 1 ? gradients : burin_write(c, i + slot * count, gradients->dtype);
      burin_copy_broadcast(y, burin_converted(c, burin_tensor(c, 2 + i + group * count), y->dtype));
      results[slot] = group == 1 ? results[slot] : y->data;
    }
    for (gint64 at = 0; at < first->count; at++) {
      for (int slot = 0; slot < c->variant - 1; slot++)
        x[slot] = results[slot][at];
      update->apply(&schedule, ((double *)gradients->data)[at] + regularization * x[0], x);
      for (int slot = 0; slot < c->variant - 1; slot++)
        results[slot][at] = x[slot];
    }
  }
}

const BurinOperator burin_training_operators[] = {
    {"NegativeLogLikelihoodLoss", loss_rule, loss, 0, FALSE},
    {"SoftmaxCrossEntropyLoss", loss_rule, loss, 0, TRUE},
    {"Adagrad", optimizer_rule, optimize, 0, 3, &(const Update){adagrad}},
    {"Momentum", optimizer_rule, optimize, 0, 3, &(const Update){momentum}},
    {"Adam", optimizer_rule, optimize, 0, 4, &(const Update){adam}},
    {NULL},
};
