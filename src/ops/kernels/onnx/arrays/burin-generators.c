/* Operators that make their elements up: constants, ranges and random draws. */

#include "ops/call/burin-ratios.h"
#include "ops/kernels/burin-kernels.h"

static BurinAttribute *
constant_attribute(BurinCall *c)
{
  burin_require(c, c->operation->n_settings == 1, _("exactly one attribute must give the value"));
  return burin_setting_attribute(c, c->operation->settings[0].name);
}

static BurinTensor *
constant_tensor(BurinCall *c)
{
  constant_attribute(c);
  return burin_setting_tensor(c, c->operation->settings[0].name);
}

static void
constant_rule(BurinCall *c)
{
  BurinWeight *weight = burin_attribute_get_weight(constant_attribute(c), 0);
  c->out[0].fact = burin_own(
      c, weight ? burin_fact_new_weight(weight) : burin_fact_new_tensor(constant_tensor(c)),
      (GDestroyNotify)burin_fact_unref);
}

static void
constant(BurinCall *c)
{
  BurinTensor *value = burin_tensor_ref(constant_tensor(c));
  burin_output_datum(c, 0, burin_keep_for_next_run(c, value, (GDestroyNotify)burin_tensor_unref));
}

static void
constant_of_shape_rule(BurinCall *c)
{
  BurinWeight *value = burin_setting_attribute(c, "value")
                           ? burin_attribute_get_weight(burin_setting_attribute(c, "value"), 0)
                           : NULL;
  c->out[0].dtype = value ? burin_weight_get_dtype(value) : BURIN_DTYPE_FLOAT32;
  burin_require(c, !value || burin_weight_get_count(value) == 1,
                _("the value must have exactly one element"));
  BurinContent shape = burin_dims_argument(c, "shape", 0);
  burin_set_shape(c, 0, shape.n, shape.at);
}

static void
constant_of_shape(BurinCall *c)
{
  BurinTensor *value = burin_setting_tensor(c, "value");
  burin_fill(burin_output(c, 0), value ? value->data : NULL);
}

static void
range_rule(BurinCall *c)
{
  BurinDim *length = burin_set_shape(c, 0, 1, NULL);
  if (burin_dtype_is_integer(c->in[0].dtype)) {
    BurinDim start = burin_scalar_dim(c, 0);
    BurinDim delta = burin_has_input(c, 2) ? burin_scalar_dim(c, 2) : burin_dim(1);
    burin_require(c, !burin_dim_is(delta, 0), _("the step is 0"));
    *length = burin_dim_max(burin_dim_ceil_div(burin_dim_sub(burin_scalar_dim(c, 1), start), delta),
                            burin_dim(0));
    if (!c->running && burin_dim_is_constant(*length) &&
        length->value <= BURIN_MAX_SYMBOLIC_CONTENT) {
      BurinDim content[BURIN_MAX_SYMBOLIC_CONTENT];
      for (gint64 i = 0; i < length->value; i++)
        content[i] = burin_dim_add(start, burin_dim_mul(burin_dim(i), delta));
      burin_set_content(c, 0, content);
    }
    return;
  }
  if (!c->running && burin_has_input(c, 2))
    *length = burin_count_float_range(c);
  double steps =
      ceil((burin_scalar_or(c, 1, 0) - burin_scalar_or(c, 0, 0)) / burin_scalar_or(c, 2, 1));
  burin_require(c, steps <= (double)BURIN_MAX_ELEMENTS && burin_scalar_or(c, 2, 1) != 0,
                _("the range would have %g elements"), steps);
  *length = burin_dim(steps > 0 ? (gint64)steps : 0);
}

static void
range(BurinCall *c)
{
  gboolean integer = burin_dtype_is_integer(c->in[0].dtype);
  BurinTensor *y = burin_write(c, 0, integer ? BURIN_DTYPE_INT64 : BURIN_DTYPE_FLOAT64);
  if (integer) {
    guint64 start = burin_index_or(c, 0, 0);
    guint64 delta = burin_index_or(c, 2, 1);
    for (gint64 i = 0; i < y->count; i++)
      ((guint64 *)y->data)[i] = start + i * delta;
  } else {
    double start = burin_scalar_or(c, 0, 0);
    double delta = burin_scalar_or(c, 2, 1);
    for (gint64 i = 0; i < y->count; i++)
      ((double *)y->data)[i] = start + (double)i * delta;
  }
}

static void
choose_dtype(BurinCall *c, BurinDType fallback)
{
  burin_set_dtype(c, 0, burin_setting_dtype_or(c, "dtype", fallback));
}

static void
like_rule(BurinCall *c)
{
  choose_dtype(c, c->in[0].dtype);
  burin_rule_same(c);
}

static void
eye_rule(BurinCall *c)
{
  like_rule(c);
  burin_set_shape(c, 0, 2, burin_dims(c, 0, 2));
}

static void
eye(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  gint64 k = CLAMP(burin_setting_int(c, "k"), -y->dims[0], y->dims[1]);
  burin_fill(y, NULL);
  for (gint64 i = MAX(-k, 0); i < y->dims[0] && i + k < y->dims[1]; i++)
    burin_tensor_set_int(y, i * y->dims[1] + i + k, 1);
}

static GRand *
random_source(BurinCall *c)
{
  /* Kept, so that each pass of a loop goes on with the stream. */
  if (c->operation->cache)
    return c->operation->cache;
  const BurinSetting *seed = burin_setting(c, "seed");
  guint32 bits = g_random_int();
  if (seed && seed->ints)
    bits = (guint32)seed->ints[0];
  else if (seed)
    bits = fabsf(seed->floats[0]) < 1e18f ? (guint32)(gint64)seed->floats[0] : 0;
  return burin_keep_for_next_run(c, g_rand_new_with_seed(bits), (GDestroyNotify)g_rand_free);
}

/* As NumPy makes them from the same generator, so that a seed gives the reference's numbers. */
static double
draw(GRand *source)
{
  guint64 high = g_rand_int(source) >> 5;
  return ldexp((double)(high << 26 | g_rand_int(source) >> 6), -53);
}

static void
random_rule(BurinCall *c)
{
  choose_dtype(c, BURIN_DTYPE_FLOAT32);
  BurinContent shape = burin_dims_argument(c, "shape", 0);
  burin_set_shape(c, 0, shape.n, shape.at);
}

static void
uniform(BurinCall *c)
{
  GRand *source = random_source(c);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  double low = burin_setting_float(c, "low");
  double high = burin_setting_float(c, "high");
  for (gint64 i = 0; i < y->count; i++)
    ((double *)y->data)[i] = low + (high - low) * draw(source);
}

static void
normal(BurinCall *c)
{
  GRand *source = random_source(c);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  double mean = burin_setting_float(c, "mean");
  double scale = burin_setting_float(c, "scale");
  for (gint64 i = 0; i < y->count; i++) {
    double radius = sqrt(-2 * log(1 - draw(source)));
    ((double *)y->data)[i] = mean + scale * radius * cos(2 * G_PI * draw(source));
  }
}

static void
bernoulli(BurinCall *c)
{
  GRand *source = random_source(c);
  const double *chances = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_BOOL);
  for (gint64 i = 0; i < y->count; i++)
    ((guint8 *)y->data)[i] = draw(source) < chances[i];
}

static void
multinomial_rule(BurinCall *c)
{
  choose_dtype(c, BURIN_DTYPE_INT32);
  const BurinDim *x = burin_dims(c, 0, 2);
  burin_require(c, !burin_dim_is(x[1], 0), _("there are no classes to draw from"));
  burin_set_shape(c, 0, BURIN_DIMS(x[0], burin_dim(burin_setting_int(c, "sample_size"))));
}

static void
multinomial(BurinCall *c)
{
  GRand *source = random_source(c);
  const double *scores = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_INT64);
  gint64 n = c->in[0].dims[1].value;
  double *chances = burin_new(c, double, n);
  for (gint64 row = 0; row < y->dims[0]; row++) {
    burin_rows_for(BURIN_DTYPE_FLOAT64)->softmax(chances, scores + row * n, n, FALSE);
    for (gint64 i = 0; i < y->dims[1]; i++) {
      gint64 chosen = 0;
      double left = draw(source);
      while (chosen < n - 1 && left >= chances[chosen])
        left -= chances[chosen++];
      ((gint64 *)y->data)[row * y->dims[1] + i] = chosen;
    }
  }
}

static void
dropout_rule(BurinCall *c)
{
  burin_rule_same(c);
  c->out[1].rank = c->in[0].rank;
  c->out[1].dims = c->in[0].dims;
}

static void
dropout(BurinCall *c)
{
  gboolean training =
      c->version < 7 ? !burin_setting_int(c, "is_test") : burin_index_or(c, 2, FALSE) != 0;
  double ratio = training ? burin_scalar_or(c, 1, burin_setting_float_or(c, "ratio", 0.5)) : 0;
  burin_require(c, ratio >= 0 && ratio < 1, _("the ratio is %g, which is not in [0, 1)"), ratio);
  if (ratio == 0) {
    burin_kernel_view(c);
    if (burin_wants_output(c, 1))
      burin_fill(burin_write(c, 1, BURIN_DTYPE_BOOL), &(guint8){1});
    return;
  }
  GRand *source = random_source(c);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  guint8 *mask = burin_write(c, 1, BURIN_DTYPE_BOOL)->data;
  for (gint64 i = 0; i < y->count; i++) {
    mask[i] = draw(source) >= ratio;
    ((double *)y->data)[i] = mask[i] ? x[i] / (1 - ratio) : 0;
  }
}

const BurinOperator burin_generator_operators[] = {
    {"Constant", constant_rule, constant, BURIN_OWN_OUTPUTS | BURIN_CACHES_RESULT},
    {"ConstantOfShape", constant_of_shape_rule, constant_of_shape},
    {"Range", range_rule, range},
    {"EyeLike", eye_rule, eye},
    {"RandomUniform", random_rule, uniform, BURIN_RANDOM},
    {"RandomUniformLike", like_rule, uniform, BURIN_RANDOM},
    {"RandomNormal", random_rule, normal, BURIN_RANDOM},
    {"RandomNormalLike", like_rule, normal, BURIN_RANDOM},
    {"Bernoulli", like_rule, bernoulli, BURIN_RANDOM},
    {"Multinomial", multinomial_rule, multinomial, BURIN_RANDOM},
    {"Dropout", dropout_rule, dropout},
    {NULL},
};
