/* Reads the classical models' attributes, and turns their raw scores into outputs and labels. */

#include "ops/kernels/ml/burin-scores.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

const char *
burin_one_of(BurinCall *c, const char *prefix)
{
  const char *name = NULL;
  int count = 0;
  for (int i = 0; i < c->operation->n_settings; i++) {
    const BurinSetting *setting = burin_setting(c, c->operation->settings[i].name);
    if (g_str_has_prefix(setting->name, prefix) && setting->count > 0) {
      name = setting->name;
      count++;
    }
  }
  burin_require(c, count == 1, _("exactly one attribute must start with “%s”"), prefix);
  return name;
}

BurinDType
burin_list_dtype(BurinCall *c, const char *name)
{
  BurinAttribute *attribute = burin_setting_attribute(c, name);
  BurinAttributeKind kind = burin_attribute_get_kind(attribute);
  if (kind == BURIN_ATTRIBUTE_STRINGS)
    return BURIN_DTYPE_STRING;
  if (kind == BURIN_ATTRIBUTE_INTS)
    return BURIN_DTYPE_INT64;
  if (kind == BURIN_ATTRIBUTE_FLOATS)
    return BURIN_DTYPE_FLOAT32;
  return burin_weight_get_dtype(burin_attribute_get_weight(attribute, 0));
}

BurinTensor *
burin_needed_list(BurinCall *c, const char *name)
{
  burin_require(c, burin_setting_attribute(c, name), _("attribute “%s” is missing"), name);
  return burin_setting_tensor(c, name);
}

static const char *
given_name(BurinCall *c, const char *name)
{
  const char *twin = burin_own(c, g_strconcat(name, "_as_tensor", NULL), g_free);
  return burin_setting(c, twin) ? twin : name;
}

gint64
burin_list_count(BurinCall *c, const char *name)
{
  BurinAttribute *attribute = burin_setting_attribute(c, given_name(c, name));
  BurinWeight *weight = attribute ? burin_attribute_get_weight(attribute, 0) : NULL;
  if (weight)
    return burin_weight_get_count(weight);
  if (attribute)
    return burin_attribute_get_count(attribute);
  return 0;
}

static void
check_count(BurinCall *c, const char *name, gint64 count)
{
  burin_require(c, burin_list_count(c, name) == count,
                _("attribute “%s” has %" PRId64 " entries, but needs %" PRId64), name,
                burin_list_count(c, name), count);
}

const double *
burin_reals(BurinCall *c, const char *name, gint64 count)
{
  check_count(c, name, count);
  return count ? burin_converted(c, burin_needed_list(c, given_name(c, name)), BURIN_DTYPE_FLOAT64)
                     ->data
               : burin_new(c, double, 0);
}

const gint64 *
burin_integers(BurinCall *c, const char *name, gint64 count)
{
  check_count(c, name, count);
  return burin_setting_ints(c, name).at;
}

static BurinDim
count_samples(BurinCall *c)
{
  if (c->in[0].rank < 0)
    return burin_dim_unknown();
  if (burin_ranked(c, 0, 1, 2)->rank > 1)
    return c->in[0].dims[0];
  return burin_dim(1);
}

void
burin_regressor_shape(BurinCall *c, gint64 width)
{
  burin_set_shape(c, 0, BURIN_DIMS(count_samples(c), burin_dim(width)));
}

void
burin_classifier_shape(BurinCall *c, gint64 width)
{
  c->out[0].dtype = burin_list_dtype(c, burin_one_of(c, "classlabels_"));
  burin_set_shape(c, 0, BURIN_DIMS(count_samples(c)));
  burin_set_shape(c, 1, BURIN_DIMS(count_samples(c), burin_dim(width)));
}

gint64
burin_count_classes(BurinCall *c)
{
  return burin_list_count(c, burin_one_of(c, "classlabels_"));
}

BurinTensor *
burin_samples(BurinCall *c)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT64);
  return x->rank == 2 ? x : burin_viewed(c, x, 0, 2, (gint64[]){1, x->count});
}

BurinScoreTransform
burin_score_transform(BurinCall *c)
{
  if (burin_setting(c, "post_transform")->text)
    return burin_setting_choice(c, "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT");
  gint64 number = burin_setting_int(c, "post_transform");
  burin_require(c, number >= 0 && number <= BURIN_SCORES_PROBIT,
                _("attribute “%s” holds %" PRId64 ", which is out of range"), "post_transform",
                number);
  return number;
}

/* Winitzki's approximation, which the standard's reference uses too. */
static double
probit(double p)
{
  const double a = 0.147;
  double x = 2 * p - 1;
  double logarithm = log((1 - x) * (1 + x));
  double v = 2 / (G_PI * a) + logarithm / 2;
  return copysign(sqrt(2 * (sqrt(v * v - logarithm / a) - v)), x);
}

void
burin_transform_scores(BurinScoreTransform transform, double *scores, gint64 count)
{
  for (gint64 i = 0; transform == BURIN_SCORES_LOGISTIC && i < count; i++)
    scores[i] = 1 / (1 + exp(-scores[i]));
  for (gint64 i = 0; transform == BURIN_SCORES_PROBIT && i < count; i++)
    scores[i] = probit(scores[i]);
  for (gint64 i = 0; transform == BURIN_SCORES_SOFTMAX_ZERO && i < count; i++)
    scores[i] = fabs(scores[i]) > 1e-7 ? scores[i] : -G_MAXDOUBLE;
  if (transform == BURIN_SCORES_SOFTMAX || transform == BURIN_SCORES_SOFTMAX_ZERO)
    burin_rows_for(BURIN_DTYPE_FLOAT64)->softmax(scores, scores, count, FALSE);
}

void
burin_complete_scores(BurinScoreTransform transform, gboolean is_probability, double *pair)
{
  pair[1] = pair[0];
  pair[0] = (is_probability && transform != BURIN_SCORES_LOGISTIC) - pair[1];
  if (transform == BURIN_SCORES_LOGISTIC || transform == BURIN_SCORES_PROBIT)
    burin_transform_scores(transform, pair, 2);
}

gint64
burin_best_score(const double *scores, gint64 count)
{
  gint64 best = 0;
  for (gint64 i = 1; i < count; i++)
    best = scores[i] > scores[best] ? i : best;
  return best;
}

void
burin_output_labels(BurinCall *c, const gint64 *classes)
{
  burin_output_datum(c, 0,
                     burin_gathered(c, burin_needed_list(c, burin_one_of(c, "classlabels_")), 0,
                                    c->out[0].dims[0].value, classes));
}
