/* ONNX Runtime's forms of Gelu, and its other operators that begin by adding a bias. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

enum { BY_ERF, BY_TANH };

/* Requires the input @bias, if it is there, to fit the last axis of the first output. */
static void
expect_bias(BurinCall *c, int bias)
{
  if (!burin_has_input(c, bias) || c->out[0].rank < 0)
    return;
  burin_require(c, c->out[0].rank > 0, _("a scalar cannot take a bias"));
  burin_expect(c, bias, 1, c->out[0].dims + c->out[0].rank - 1);
}

static void
biased_rule(BurinCall *c)
{
  burin_rule_same(c);
  expect_bias(c, 1);
}

static void
apply_gelu(BurinCall *c, BurinTensor *y, BurinTensor *x, BurinTensor *bias)
{
  if (bias)
    burin_combine(BURIN_ADD, y, x, bias);
  const char *name = c->variant == BY_TANH ? "FastGelu" : "Gelu";
  burin_activate_tensor(burin_lookup_activation(name, y->dtype), y, bias ? y : x);
}

static void
gelu(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  apply_gelu(c, burin_write(c, 0, x->dtype), x, burin_working_input(c, 1));
}

static void
product_rule(BurinCall *c)
{
  burin_matmul_shape(c, 0, 1);
  expect_bias(c, 2);
}

static void
product_gelu(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  burin_matmul(y, x, burin_working_input(c, 1));
  apply_gelu(c, y, y, burin_working_input(c, 2));
}

static void
split_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 3);
  BurinDim width = burin_match_sizes(c, x[2], burin_dims(c, 1, 1)[0], N_("the channels"));
  burin_set_shape(
      c, 0,
      BURIN_DIMS(x[0], x[1], burin_divide_exactly(c, width, burin_dim(2), N_("the channels"))));
}

static void
split_gelu(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  BurinTensor *sum = burin_temporary(c, x->dtype, x->rank, x->dims);
  gint64 half = y->dims[2];
  burin_combine(BURIN_ADD, sum, x, burin_working_input(c, 1));
  apply_gelu(c, y, burin_sliced(c, sum, 2, half, half), NULL);
  burin_combine(BURIN_MULTIPLY, y, y, burin_sliced(c, sum, 2, 0, half));
}

static void
add_rule(BurinCall *c)
{
  biased_rule(c);
  burin_expect(c, 2, burin_shaped(c, 0)->rank, c->in[0].dims);
}

static void
add(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  burin_combine(BURIN_ADD, y, x, burin_working_input(c, 1));
  burin_combine(BURIN_ADD, y, y, burin_working_input(c, 2));
}

/* Only the bias's number of elements counts: it is whole rows, which are used in turn or each for
 * a stretch of the input's. */
static void
softmax_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_shaped(c, 0);
  const BurinOperand *bias = burin_shaped(c, 1);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  BurinDim length = burin_product(x->rank - axis, x->dims + axis);
  if (burin_dim_is(burin_product(x->rank, x->dims), 0))
    return;
  BurinDim n_rows = burin_divide_exactly(c, burin_product(bias->rank, bias->dims), length,
                                         N_("the elements of the bias"));
  burin_divide_exactly(c, burin_product(axis, x->dims), n_rows, N_("the numbers of rows"));
}

static void
softmax(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *bias = burin_working_input(c, 1);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  const BurinRowLoops *rows = burin_rows_for(x->dtype);
  int axis = burin_axis(c, burin_setting_int(c, "axis"), x->rank);
  gint64 length = burin_count_between_axes(x, axis, x->rank);
  gint64 n_rows = x->count / length;
  gint64 n_biases = bias->count / length;
  gboolean by_stretch = burin_setting_int(c, "is_inner_broadcast") != 0;
  for (gint64 row = 0; row < n_rows; row++) {
    gint64 bias_row = by_stretch ? row / (n_rows / n_biases) : row % n_biases;
    char *target = burin_element(y, row * length);
    rows->copy(target, burin_element(x, row * length), 1, length);
    rows->add(target, burin_element(bias, bias_row * length), 1, length, 1);
    rows->softmax(target, target, length, FALSE);
  }
}

const BurinOperator burin_gelu_operators[] = {
    {"BiasAdd", add_rule, add},
    {"BiasGelu", biased_rule, gelu, 0, BY_ERF},
    {"BiasSoftmax", softmax_rule, softmax},
    {"BiasSplitGelu", split_rule, split_gelu, 0, BY_ERF},
    {"FastGelu", biased_rule, gelu, 0, BY_TANH},
    {"Gelu", biased_rule, gelu, 0, BY_ERF},
    {"GemmFastGelu", product_rule, product_gelu, BURIN_MULTIPLIES, BY_TANH},
    {NULL},
};
