/* Linear models and support vector machines. */

#include "ops/kernels/ml/burin-scores.h"

/* The products of the samples with @count rows of weights. */
static double *
weigh(BurinCall *c, const BurinTensor *x, const char *name, gint64 count)
{
  double *sums = burin_new(c, double, burin_checked_product(c, x->dims[0], count));
  burin_gemm((BurinGemm){
      .dtype = x->dtype,
      .m = x->dims[0],
      .n = count,
      .k = x->dims[1],
      .a = x->data,
      .b = burin_reals(c, name, burin_checked_product(c, count, x->dims[1])),
      .c = sums,
      .transpose_b = TRUE,
  });
  return sums;
}

static double *
linear_scores(BurinCall *c, const BurinTensor *x, gint64 width)
{
  double *scores = weigh(c, x, "coefficients", width);
  const double *intercepts =
      burin_list_count(c, "intercepts") ? burin_reals(c, "intercepts", width) : NULL;
  for (gint64 i = 0; intercepts && i < x->dims[0] * width; i++)
    scores[i] += intercepts[i % width];
  return scores;
}

static void
count_work(BurinCall *c)
{
  c->multiply_adds =
      burin_dim_mul(c->out[0].dims[0], burin_dim(burin_list_count(c, "coefficients") +
                                                 burin_list_count(c, "support_vectors")));
}

static void
regressor_rule(BurinCall *c)
{
  burin_regressor_shape(c, burin_setting_int_or(c, "targets", 1));
  count_work(c);
}

static void
linear_regressor(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  memcpy(y->data, linear_scores(c, burin_samples(c), y->dims[1]), burin_tensor_get_bytes(y));
  for (gint64 at = 0; at < y->count; at += y->dims[1])
    burin_transform_scores(burin_score_transform(c), (double *)y->data + at, y->dims[1]);
}

static void
linear_classifier_rule(BurinCall *c)
{
  burin_classifier_shape(c, burin_count_classes(c));
  count_work(c);
}

static void
linear_classifier(BurinCall *c)
{
  BurinTensor *x = burin_samples(c);
  BurinScoreTransform transform = burin_score_transform(c);
  gint64 n_classes = burin_count_classes(c);
  gint64 *classes = burin_new(c, gint64, x->dims[0]);
  gint64 width =
      n_classes == 2 && burin_list_count(c, "coefficients") == x->dims[1] ? 1 : n_classes;
  const double *scores = linear_scores(c, x, width);
  double *y = burin_write(c, 1, BURIN_DTYPE_FLOAT64)->data;
  for (gint64 i = 0; i < x->dims[0]; i++, y += n_classes) {
    memcpy(y, scores + i * width, width * sizeof *y);
    classes[i] = width < n_classes ? *y > 0 : burin_best_score(y, width);
    if (width < n_classes)
      burin_complete_scores(transform, TRUE, y);
    else
      burin_transform_scores(transform, y, width);
  }
  burin_output_labels(c, classes);
}

/* The kernel function of each sample with each of @count vectors. */
static double *
compare_with(BurinCall *c, const BurinTensor *x, const char *name, gint64 count)
{
  enum { LINEAR, POLYNOMIAL, RADIAL, SIGMOID };
  int kind = burin_setting_choice(c, "kernel_type", "LINEAR POLY RBF SIGMOID");
  double *values = weigh(c, x, name, count);
  if (kind == LINEAR)
    return values;
  const double *parameters = burin_reals(c, "kernel_params", 3);
  const double gain = parameters[0];
  const double offset = parameters[1];
  const double degree = parameters[2];
  const double *samples = x->data;
  const double *vectors = burin_reals(c, name, count * x->dims[1]);
  for (gint64 i = 0, n = x->dims[1]; i < x->dims[0] * count; i++) {
    double distance = 0;
    for (gint64 k = 0; kind == RADIAL && k < n; k++) {
      double difference = samples[i / count * n + k] - vectors[i % count * n + k];
      distance += difference * difference;
    }
    if (kind == RADIAL)
      values[i] = exp(-gain * distance);
    else if (kind == POLYNOMIAL)
      values[i] = pow(gain * values[i] + offset, degree);
    else
      values[i] = tanh(gain * values[i] + offset);
  }
  return values;
}

static double
dot(const double *a, const double *b, gint64 n)
{
  double sum = 0;
  for (gint64 i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static void
svm_regressor(BurinCall *c)
{
  BurinTensor *x = burin_samples(c);
  gint64 count = MAX(burin_setting_int(c, "n_supports"), 0);
  const double *values =
      count ? compare_with(c, x, "support_vectors", count) : weigh(c, x, "coefficients", 1);
  const double *weights = count ? burin_reals(c, "coefficients", count) : NULL;
  double *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64)->data;
  double rho = *burin_reals(c, "rho", 1);
  for (gint64 i = 0; i < x->dims[0]; i++) {
    y[i] = rho + (count ? dot(weights, values + i * count, count) : values[i]);
    if (burin_setting_int(c, "one_class"))
      y[i] = y[i] > 0 ? 1 : -1;
    burin_transform_scores(burin_score_transform(c), y + i, 1);
  }
}

/* One decision for each pair of classes, as in LIBSVM. */
typedef struct {
  gint64 n_classes;
  gint64 n_pairs;
  gint64 n_vectors;
  gint64 *starts;
  const double *coefficients;
  const double *rho;
  const double *slopes;
  const double *offsets;
  double *votes;
  double *decisions;
  double *matrix;
  double *product;
} Machine;

static void
svm_classifier_rule(BurinCall *c)
{
  gint64 n = burin_count_classes(c);
  gboolean by_pairs = burin_list_count(c, "support_vectors") && !burin_list_count(c, "prob_a");
  burin_classifier_shape(c, by_pairs && n > 2 ? n * (n - 1) / 2 : n);
  count_work(c);
}

static Machine
read_machine(BurinCall *c)
{
  gint64 n = burin_count_classes(c);
  burin_require(c, n >= 2, _("there must be at least two classes"));
  Machine m = {
      .n_classes = n,
      .n_pairs = n * (n - 1) / 2,
      .n_vectors = 0,
      .starts = burin_new0(c, gint64, n + 1),
  };
  const gint64 *counts = burin_integers(c, "vectors_per_class", n);
  for (gint64 i = 0; i < n; i++)
    m.starts[i + 1] = m.n_vectors += burin_checked_product(c, counts[i], 1);
  m.coefficients = burin_reals(c, "coefficients", burin_checked_product(c, n - 1, m.n_vectors));
  m.rho = burin_reals(c, "rho", m.n_pairs);
  if (burin_list_count(c, "prob_a")) {
    m.slopes = burin_reals(c, "prob_a", m.n_pairs);
    m.offsets = burin_reals(c, "prob_b", m.n_pairs);
  }
  m.votes = burin_new(c, double, n);
  m.product = burin_new(c, double, n);
  m.decisions = burin_new(c, double, m.n_pairs);
  m.matrix = burin_new(c, double, n *n);
  return m;
}

static void
vote(const Machine *m, const double *values)
{
  memset(m->votes, 0, m->n_classes * sizeof *m->votes);
  for (gint64 i = 0, pair = 0; i < m->n_classes; i++)
    for (gint64 j = i + 1; j < m->n_classes; j++, pair++) {
      const gint64 *at = m->starts;
      m->decisions[pair] =
          m->rho[pair] +
          dot(m->coefficients + (j - 1) * m->n_vectors + at[i], values + at[i], at[i + 1] - at[i]) +
          dot(m->coefficients + i * m->n_vectors + at[j], values + at[j], at[j + 1] - at[j]);
      m->votes[m->decisions[pair] > 0 ? i : j]++;
    }
}

/* The second method of Wu, Lin and Weng (2004), stopped where LIBSVM stops it. */
static void
couple_probabilities(const Machine *m, double *p)
{
  gint64 n = m->n_classes;
  double *q = memset(m->matrix, 0, n * n * sizeof *q);
  for (gint64 i = 0, pair = 0; i < n; i++) {
    p[i] = 1 / (double)n;
    for (gint64 j = i + 1; j < n; j++, pair++) {
      double wins = 1 / (1 + exp(m->decisions[pair] * m->slopes[pair] + m->offsets[pair]));
      wins = CLAMP(wins, 1e-7, 1 - 1e-7);
      q[i * n + i] += (1 - wins) * (1 - wins);
      q[j * n + j] += wins * wins;
      q[i * n + j] = q[j * n + i] = -wins * (1 - wins);
    }
  }
  for (int round = 0; round < 100; round++) {
    for (gint64 i = 0; i < n; i++)
      m->product[i] = dot(q + i * n, p, n);
    double energy = dot(p, m->product, n);
    double worst = 0;
    for (gint64 i = 0; i < n; i++)
      worst = fmax(worst, fabs(m->product[i] - energy));
    if (worst < 0.005 / (double)n)
      return;
    for (gint64 i = 0; i < n; i++) {
      double change = (energy - m->product[i]) / q[i * n + i];
      double total = 1 + change;
      p[i] += change;
      energy = (energy + change * (change * q[i * n + i] + 2 * m->product[i])) / (total * total);
      for (gint64 j = 0; j < n; j++) {
        m->product[j] = (m->product[j] + change * q[i * n + j]) / total;
        p[j] /= total;
      }
    }
  }
}

static void
svm_classifier(BurinCall *c)
{
  BurinTensor *x = burin_samples(c);
  BurinScoreTransform transform = burin_score_transform(c);
  gint64 width = c->out[1].dims[1].value;
  gint64 *classes = burin_new(c, gint64, x->dims[0]);
  double *y = burin_write(c, 1, BURIN_DTYPE_FLOAT64)->data;
  Machine m = burin_list_count(c, "support_vectors") ? read_machine(c) : (Machine){0};
  const double *values = m.n_classes ? compare_with(c, x, "support_vectors", m.n_vectors)
                                     : weigh(c, x, "coefficients", width);
  double rho = *burin_reals(c, "rho", MAX(burin_list_count(c, "rho"), 1));
  for (gint64 i = 0; i < x->dims[0]; i++, y += width) {
    if (m.n_classes)
      vote(&m, values + i * m.n_vectors);
    for (gint64 k = 0; !m.slopes && k < (m.n_classes ? m.n_pairs : width); k++)
      y[k] = m.n_classes ? m.decisions[k] : values[i * width + k] + rho;
    if (m.slopes)
      couple_probabilities(&m, y);
    classes[i] = m.n_classes ? burin_best_score(m.votes, m.n_classes) : burin_best_score(y, width);
    if (m.n_pairs == 1 && !m.slopes)
      burin_complete_scores(transform, transform != BURIN_SCORES_PLAIN, y);
    else
      burin_transform_scores(transform, y, width);
  }
  burin_output_labels(c, classes);
}

const BurinOperator burin_linear_model_operators[] = {
    {"LinearRegressor", regressor_rule, linear_regressor, BURIN_MULTIPLIES},
    {"LinearClassifier", linear_classifier_rule, linear_classifier, BURIN_MULTIPLIES},
    {"SVMRegressor", regressor_rule, svm_regressor, BURIN_MULTIPLIES},
    {"SVMClassifier", svm_classifier_rule, svm_classifier, BURIN_MULTIPLIES},
    {NULL},
};
