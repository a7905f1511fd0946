/* Functions of one element. Each operator is a formula in x, and in its attributes p and q. */

#include "ops/loops/burin-simd.h"

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

#include <tgmath.h>

typedef struct {
  BurinWalkFunc f32;
  BurinWalkFunc f64;
  BurinWalkFunc signed64;
  BurinWalkFunc unsigned64;
  const char *p;
  const char *q;
} UnaryFormula;

#define LOOP(name, T, Result, Parameter, formula)                                                  \
  BURIN_VECTORIZED static void name(char *const *rows, const gint64 *steps, gint64 n,              \
                                    gpointer data)                                                 \
  {                                                                                                \
    Result *y = (Result *)rows[0];                                                                 \
    const T *source = (const T *)rows[1];                                                          \
    G_GNUC_UNUSED const Parameter p = ((double *)data)[0], q = ((double *)data)[1];                \
    _Pragma("omp simd") for (gint64 i = 0; i < n; i++)                                             \
    {                                                                                              \
      const T x = source[i];                                                                       \
      y[i] = (Result)(formula);                                                                    \
    }                                                                                              \
  }
#define REAL_LOOPS(name, formula)                                                                  \
  LOOP(name##_f32, float, float, float, formula)                                                   \
  LOOP(name##_f64, double, double, double, formula)
#define REAL(name, formula, ...)                                                                   \
  REAL_LOOPS(name, formula)                                                                        \
  static const UnaryFormula name##_formula = {name##_f32, name##_f64, __VA_ARGS__}
#define NUMERIC(name, formula, signed_formula, unsigned_formula)                                   \
  LOOP(name##_i64, gint64, gint64, double, signed_formula)                                         \
  LOOP(name##_u64, guint64, guint64, double, unsigned_formula)                                     \
  REAL(name, formula, name##_i64, name##_u64)
#define TEST(name, formula, ...)                                                                   \
  LOOP(name##_f32, float, guint8, float, formula)                                                  \
  LOOP(name##_f64, double, guint8, double, formula)                                                \
  static const UnaryFormula name##_formula = {name##_f32, name##_f64, __VA_ARGS__}

#define AS_X(constant) ((__typeof__(x))(constant))

#define SIGMOID(v) _Generic(v, float : sigmoid_float, default : sigmoid_double)(v)
#define SOFTPLUS(v) ((v > 0 ? v : 0) + log1p(exp(-fabs(v))))
#define UNIT(v) (v < 0 ? 0 : v > 1 ? 1 : v)
#define GELU(v) (AS_X(0.5) * v * (1 + erf(v * AS_X(G_SQRT2 / 2))))
#define GELU_TANH(v)                                                                               \
  (AS_X(0.5) * v * (1 + tanh(AS_X(M_2_SQRTPI * M_SQRT1_2) * (v + AS_X(0.044715) * v * v * v))))

BURIN_INLINE float
sigmoid_float(float x)
{
  float small = burin_exp_negativef(-fabsf(x));
  return (x < 0 ? small : 1) / (1 + small);
}

BURIN_INLINE double
sigmoid_double(double x)
{
  return 1 / (1 + exp(-x));
}

NUMERIC(abs, fabs(x), x < 0 ? 0 - (guint64)x : (guint64)x, x);
NUMERIC(neg, -x, 0 - (guint64)x, 0 - x);
NUMERIC(relu, x < 0 ? 0 : x, x < 0 ? 0 : x, x);
NUMERIC(sign, x > 0 ? 1 : x < 0 ? -1 : x, (x > 0) - (x < 0), x > 0);
REAL(acos, acos(x));
REAL(acosh, acosh(x));
REAL(asin, asin(x));
REAL(asinh, asinh(x));
REAL(atan, atan(x));
REAL(atanh, atanh(x));
REAL(ceil, ceil(x));
REAL(cos, cos(x));
REAL(cosh, cosh(x));
REAL(erf, erf(x));
REAL(exp, exp(x));
REAL(expm1, expm1(x));
REAL(floor, floor(x));
REAL(log, log(x));
REAL(log1p, log1p(x));
REAL(reciprocal, 1 / x);
REAL(round, nearbyint(x));
REAL(sin, sin(x));
REAL(sinh, sinh(x));
REAL(sqrt, sqrt(x));
REAL(tan, tan(x));
REAL(tanh, tanh(x));
REAL(affine, (p)*x + q, .p = "alpha", .q = "beta");
REAL(parametric_softplus, (p)*SOFTPLUS((q * x)), .p = "alpha", .q = "beta");
REAL(scale, (p)*x, .p = "scale");
REAL(scaled_tanh, (p)*tanh(q *x), .p = "alpha", .q = "beta");
REAL(binarizer, x > p, .p = "threshold");
REAL(celu, x > 0 ? x : p * expm1(x / p), .p = "alpha");
REAL(clip, (x < p ? p : x) > q ? q : x < p ? p : x);
REAL(elu, x < 0 ? p * expm1(x) : x, .p = "alpha");
REAL(gelu, GELU(x));
REAL(gelu_tanh, GELU_TANH(x));
REAL(hard_sigmoid, UNIT((p * x + q)), .p = "alpha", .q = "beta");
REAL(hard_swish, (x)*UNIT((x * AS_X(1.0 / 6) + AS_X(0.5))));
REAL(leaky_relu, x < 0 ? p * x : x, .p = "alpha");
REAL(mish, (x)*tanh(SOFTPLUS(x)));
REAL(selu, (q) * (x > 0 ? x : p * expm1(x)), .p = "alpha", .q = "gamma");
REAL(shrink, x<-p ? x + q : x> p ? x - q : 0, .p = "lambd", .q = "bias");
REAL(sigmoid, SIGMOID(x));
REAL(softplus, SOFTPLUS(x));
REAL(softsign, x / (1 + fabs(x)));
REAL(swish, (x)*SIGMOID(p *x), .p = "alpha");
REAL(thresholded_relu, x > p ? x : 0, .p = "alpha");
TEST(is_nan, isnan(x) != 0);
TEST(is_inf, (p != 0 && x == -INFINITY) || (q != 0 && x == INFINITY));
LOOP(invert, guint64, guint64, double, ~x)
LOOP(negate, guint8, guint8, double, !x)

static void
apply(BurinWalkFunc loop, BurinTensor *y, const BurinTensor *x, double p, double q)
{
  BurinWalk walk;
  burin_walk_init(&walk, 1, &x->count);
  burin_walk_add(&walk, y->data, burin_dtype_size(y->dtype), NULL);
  burin_walk_add(&walk, x->data, burin_dtype_size(x->dtype), NULL);
  burin_walk_run(&walk, 2, loop, (double[]){p, q});
}

typedef struct {
  const char *name;
  const UnaryFormula *formula;
  int n_parameters;
  double p;
  double q;
} NamedActivation;

static const NamedActivation recurrent_activations[] = {
    {"Sigmoid", &sigmoid_formula},
    {"Tanh", &tanh_formula},
    {"Relu", &relu_formula},
    {"Softsign", &softsign_formula},
    {"Softplus", &softplus_formula},
    {"Elu", &elu_formula, 1, 1},
    {"LeakyRelu", &leaky_relu_formula, 1, 0.01},
    {"ThresholdedRelu", &thresholded_relu_formula, 1, 1},
    {"Affine", &affine_formula, 2, 1, 0},
    {"ScaledTanh", &scaled_tanh_formula, 2, 1, 1},
    {"HardSigmoid", &hard_sigmoid_formula, 2, 0.2, 0.5},
    {NULL},
};

static const NamedActivation fused_activations[] = {
    {"Celu", &celu_formula, 1, 1},
    {"Clip", &clip_formula, 2, -INFINITY, INFINITY},
    {"FastGelu", &gelu_tanh_formula},
    {"Gelu", &gelu_formula},
    {"HardSwish", &hard_swish_formula},
    {"ParametricSoftplus", &parametric_softplus_formula, 2, 1, 1},
    {"Selu", &selu_formula, 2, 1.67326319217681884765625, 1.05070102214813232421875},
    {"Swish", &swish_formula, 1, 1},
    {NULL},
};

static BurinActivation
search_activations(const NamedActivation *known, const char *name, BurinDType dtype)
{
  for (; known->name; known++)
    if (g_ascii_strcasecmp(name, known->name) == 0)
      return (BurinActivation){
          .loop = dtype == BURIN_DTYPE_FLOAT32 ? known->formula->f32 : known->formula->f64,
          .n_parameters = known->n_parameters,
          .parameters = {known->p, known->q},
      };
  return (BurinActivation){.loop = NULL};
}

BurinActivation
burin_find_activation(BurinCall *c, const char *name, BurinDType dtype)
{
  BurinActivation found = search_activations(recurrent_activations, name, dtype);
  burin_require(c, found.loop, _("“%s” is not an activation function"), name);
  return found;
}

BurinActivation
burin_lookup_activation(const char *name, BurinDType dtype)
{
  BurinActivation found = search_activations(recurrent_activations, name, dtype);
  return found.loop ? found : search_activations(fused_activations, name, dtype);
}

BurinActivation
burin_clipping(BurinDType dtype, double low, double high)
{
  return (BurinActivation){
      .loop = dtype == BURIN_DTYPE_FLOAT32 ? clip_f32 : clip_f64,
      .n_parameters = 2,
      .parameters = {low, high},
  };
}

void
burin_activate(BurinActivation activation, void *y, const void *x, gint64 count)
{
  activation.loop((char *[]){y, (char *)x}, NULL, count, activation.parameters);
}

void
burin_activate_tensor(BurinActivation activation, BurinTensor *y, const BurinTensor *x)
{
  apply(activation.loop, y, x, activation.parameters[0], activation.parameters[1]);
}

static void
map_input(BurinCall *c, const UnaryFormula *formula, double p, double q)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  if (!burin_dtype_is_float(dtype) && formula->signed64 == NULL)
    dtype = BURIN_DTYPE_FLOAT64;
  BurinWalkFunc loop;
  if (dtype == BURIN_DTYPE_FLOAT32)
    loop = formula->f32;
  else if (dtype == BURIN_DTYPE_FLOAT64)
    loop = formula->f64;
  else if (dtype == BURIN_DTYPE_INT64)
    loop = formula->signed64;
  else
    loop = formula->unsigned64;
  apply(loop, burin_write(c, 0, c->out[0].dtype == BURIN_DTYPE_BOOL ? BURIN_DTYPE_BOOL : dtype),
        burin_converted(c, burin_tensor(c, 0), dtype), p, q);
}

static const UnaryFormula *
choose_formula(BurinCall *c)
{
  gboolean tanh_form = c->operation->operator->data == & gelu_formula &&
                       burin_setting_choice(c, "approximate", "none tanh");
  return tanh_form ? &gelu_tanh_formula : c->operation->operator->data;
}

static void
unary(BurinCall *c)
{
  const UnaryFormula *formula = choose_formula(c);
  map_input(c, formula, formula->p ? burin_setting_float(c, formula->p) : 0,
            formula->q ? burin_setting_float(c, formula->q) : 0);
}

static void
is_inf(BurinCall *c)
{
  map_input(c, &is_inf_formula, burin_setting_int(c, "detect_negative"),
            burin_setting_int(c, "detect_positive"));
}

static void
bitwise_not(BurinCall *c)
{
  map_input(c, &(UnaryFormula){.signed64 = invert, .unsigned64 = invert}, 0, 0);
}

static void
logical_not(BurinCall *c)
{
  apply(negate, burin_output(c, 0), burin_tensor(c, 0), 0, 0);
}

static void
clip_rule(BurinCall *c)
{
  burin_rule_same(c);
  for (int i = 1; i <= 2; i++)
    if (burin_has_input(c, i) && c->in[i].rank >= 0)
      burin_match_sizes(c, burin_product(c->in[i].rank, c->in[i].dims), burin_dim(1),
                        N_("the actual and allowed numbers of elements in a bound"));
}

static void
clip(BurinCall *c)
{
  BurinDType dtype = burin_working_type(c->in[0].dtype);
  double low = burin_scalar_or(c, 1, burin_setting_float_or(c, "min", -INFINITY));
  double high = burin_scalar_or(c, 2, burin_setting_float_or(c, "max", INFINITY));
  if (burin_dtype_is_float(dtype)) {
    map_input(c, &clip_formula, low, high);
    return;
  }
  /* A double cannot hold every 64-bit bound. */
  BurinTensor *y = burin_write(c, 0, dtype);
  burin_copy_broadcast(y, burin_converted(c, burin_tensor(c, 0), dtype));
  for (int i = 1; i <= 2; i++)
    if (burin_has_input(c, i))
      burin_combine(i == 1 ? BURIN_MAXIMUM : BURIN_MINIMUM, y, y,
                    burin_viewed(c, burin_converted(c, burin_tensor(c, i), dtype), 0, 0, y->dims));
}

static void
gated_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_expect(c, 1, burin_shaped(c, 0)->rank, c->in[0].dims);
}

static void
gated(BurinCall *c)
{
  unary(c);
  BurinTensor *y = burin_write(c, 0, burin_working_type(c->in[0].dtype));
  burin_combine(BURIN_MULTIPLY, y, y, burin_converted(c, burin_tensor(c, 1), y->dtype));
}

/* For the operators whose two attributes have no defaults. */
static void
parametric_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_require(c, burin_setting(c, "alpha"), _("attribute “%s” is missing"), "alpha");
  burin_require(c, burin_setting(c, "beta"), _("attribute “%s” is missing"), "beta");
}

static BurinDim
neg_size(BurinCall *c, const BurinDim *x)
{
  return burin_dim_sub(burin_dim(0), x[0]);
}

static BurinDim
abs_size(BurinCall *c, const BurinDim *x)
{
  return burin_dim_max(x[0], neg_size(c, x));
}

static BurinDim
relu_size(BurinCall *c, const BurinDim *x)
{
  return burin_dim_max(x[0], burin_dim(0));
}

static BurinDim
not_size(BurinCall *c, const BurinDim *x)
{
  return burin_dim_sub(burin_dim(1), x[0]);
}

static BurinDim
clip_size(BurinCall *c, const BurinDim *x)
{
  BurinDim raised = burin_has_input(c, 1) ? burin_dim_max(x[0], x[1]) : x[0];
  return burin_has_input(c, 2) ? burin_dim_min(raised, x[2]) : raised;
}

#define UNARY(name, formula, ...)                                                                  \
  {                                                                                                \
    name, burin_rule_same, unary, .data = &formula##_formula, __VA_ARGS__                          \
  }

const BurinOperator burin_unary_operators[] = {
    UNARY("Abs", abs, .symbolic = abs_size),
    UNARY("Acos", acos),
    UNARY("Acosh", acosh),
    UNARY("Asin", asin),
    UNARY("Asinh", asinh),
    UNARY("Atan", atan),
    UNARY("Atanh", atanh),
    UNARY("Binarizer", binarizer),
    UNARY("Ceil", ceil),
    UNARY("Celu", celu),
    UNARY("Cos", cos),
    UNARY("Cosh", cosh),
    UNARY("Elu", elu),
    UNARY("Erf", erf),
    UNARY("Exp", exp),
    UNARY("Expm1", expm1),
    UNARY("Floor", floor),
    UNARY("Gelu", gelu),
    UNARY("HardSigmoid", hard_sigmoid),
    UNARY("HardSwish", hard_swish),
    UNARY("IsNaN", is_nan),
    UNARY("LeakyRelu", leaky_relu),
    UNARY("Log", log),
    UNARY("Log1p", log1p),
    UNARY("Mish", mish),
    UNARY("Neg", neg, .symbolic = neg_size),
    UNARY("Reciprocal", reciprocal),
    UNARY("Relu", relu, .symbolic = relu_size),
    UNARY("Round", round),
    UNARY("Selu", selu),
    UNARY("Shrink", shrink),
    UNARY("Sigmoid", sigmoid),
    UNARY("Sign", sign),
    UNARY("Sin", sin),
    UNARY("Sinh", sinh),
    UNARY("Softplus", softplus),
    UNARY("Softsign", softsign),
    UNARY("Sqrt", sqrt),
    UNARY("Swish", swish),
    UNARY("Tan", tan),
    UNARY("Tanh", tanh),
    UNARY("ThresholdedRelu", thresholded_relu),
    {"BitwiseNot", burin_rule_same, bitwise_not},
    {"Clip", clip_rule, clip, .symbolic = clip_size},
    {"GeGLU", gated_rule, gated, .data = &gelu_formula},
    {"IsInf", burin_rule_same, is_inf},
    {"Not", burin_rule_same, logical_not, .symbolic = not_size},
    {"SwiGLU", gated_rule, gated, .data = &swish_formula},
    {NULL},
};

const BurinOperator burin_experimental_unary_operators[] = {
    UNARY("Affine", affine),
    UNARY("Scale", scale),
    UNARY("ThresholdedRelu", thresholded_relu),
    {"ParametricSoftplus", parametric_rule, unary, .data = &parametric_softplus_formula},
    {"ScaledTanh", parametric_rule, unary, .data = &scaled_tanh_formula},
    {NULL},
};

const BurinOperator burin_microsoft_unary_operators[] = {
    UNARY("QuickGelu", swish),
    {NULL},
};
