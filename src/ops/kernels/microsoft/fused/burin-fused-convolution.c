/* Convolutions with a sum and an activation folded in, or with the channels last. */

#include "ops/kernels/microsoft/fused/burin-fused.h"
#include "ops/kernels/onnx/layers/burin-sliding-window.h"

enum { X, WEIGHTS, BIAS, SUM };
/* Which operands have their channels last. */
enum { IMAGES_LAST = 1 << 0, WEIGHTS_LAST = 1 << 1 };

const int *
burin_order_channels_first(BurinCall *c, int rank)
{
  int *order = burin_new0(c, int, rank);
  for (int i = 1; i < rank; i++)
    order[i] = i == 1 ? rank - 1 : i - 1;
  return order;
}

const int *
burin_order_channels_last(BurinCall *c, int rank)
{
  int *order = burin_new0(c, int, rank);
  for (int i = 1; i < rank; i++)
    order[i] = i == rank - 1 ? 1 : i + 1;
  return order;
}

void
burin_move_output_channels_last(BurinCall *c)
{
  int rank = c->out[0].rank;
  const BurinDim *found = c->out[0].dims;
  const int *order = burin_order_channels_last(c, rank);
  BurinDim *y = burin_set_shape(c, 0, rank, NULL);
  for (int i = 0; i < rank; i++)
    y[i] = found[order[i]];
}

static void
convolution_rule(BurinCall *c)
{
  const BurinDim *x = c->in[X].dims;
  const BurinDim *weights = c->in[WEIGHTS].dims;
  if ((c->variant & IMAGES_LAST) && c->in[X].rank > 0)
    burin_reorder_input(c, X, burin_order_channels_first(c, c->in[X].rank));
  if ((c->variant & WEIGHTS_LAST) && c->in[WEIGHTS].rank > 0)
    burin_reorder_input(c, WEIGHTS, burin_order_channels_first(c, c->in[WEIGHTS].rank));
  burin_convolution_shape(c, X, WEIGHTS, BIAS);
  c->in[X].dims = x;
  c->in[WEIGHTS].dims = weights;

  if (c->variant & IMAGES_LAST)
    burin_move_output_channels_last(c);
  burin_expect(c, SUM, c->out[0].rank, c->out[0].dims);
}

static void
activate(BurinCall *c, BurinTensor *y)
{
  BurinActivation activation = burin_fused_activation(c, y->dtype);
  const BurinSetting *parameters = burin_setting(c, "activation_params");
  int n_given = parameters ? parameters->count : 0;
  if (!activation.loop)
    return;
  burin_require(c, activation.n_parameters == 0 || n_given == activation.n_parameters,
                _("attribute “%s” has %d entries, but needs %d"), "activation_params", n_given,
                activation.n_parameters);
  for (int i = 0; i < MIN(n_given, activation.n_parameters); i++)
    activation.parameters[i] = parameters->floats[i];
  burin_activate_tensor(activation, y, y);
}

static void
convolve_channels_last(BurinCall *c, BurinTensor *y)
{
  const int *order = burin_order_channels_first(c, y->rank);
  BurinTensor *weights = burin_working_input(c, WEIGHTS);
  gint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < y->rank; i++)
    dims[i] = y->dims[order[i]];
  BurinTensor *planes = burin_temporary(c, y->dtype, y->rank, dims);
  burin_convolve(c, planes, burin_permuted(c, burin_working_input(c, X), order),
                 c->variant & WEIGHTS_LAST ? burin_permuted(c, weights, order) : weights,
                 burin_working_input(c, BIAS));
  burin_copy_broadcast(y, burin_permuted(c, planes, burin_order_channels_last(c, y->rank)));
}

static void
convolution(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, burin_working_type(c->in[X].dtype));
  if (c->variant & IMAGES_LAST)
    convolve_channels_last(c, y);
  else
    burin_convolve(c, y, burin_working_input(c, X), burin_working_input(c, WEIGHTS),
                   burin_working_input(c, BIAS));
  if (burin_has_input(c, SUM))
    burin_combine(BURIN_ADD, y, y, burin_working_input(c, SUM));
  activate(c, y);
}

const BurinOperator burin_fused_convolution_operators[] = {
    {"FusedConv", convolution_rule, convolution, BURIN_MULTIPLIES},
    {"NhwcConv", convolution_rule, convolution, BURIN_MULTIPLIES, IMAGES_LAST | WEIGHTS_LAST},
    {"NhwcFusedConv", convolution_rule, convolution, BURIN_MULTIPLIES, IMAGES_LAST},
    {NULL},
};
