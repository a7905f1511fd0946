/* The convolution and the gates around the linear attention of hybrid decoders. */

#include "ops/kernels/microsoft/attention/burin-transformer.h"
#include "ops/kernels/onnx/layers/burin-normalization.h"

extern const BurinOperator burin_convolution_operators[];

/* With these values it is the standard's operator. */
static const struct {
  const char *name;
  gint64 value;
} plain_convolution[] = {
    {"ndim", 1},
    {"channels_last", 0},
    {"state_channels_last", -1},
    {"state_window", 0},
    {"state_length", 0},
    {"state_update_capacity", 0},
    {"input_channel_offset", 0},
    {"input_channels", 0},
};

static void
convolution_rule(BurinCall *c)
{
  gboolean is_plain = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(plain_convolution); i++) {
    gint64 value = burin_setting_int(c, plain_convolution[i].name);
    is_plain &= value == plain_convolution[i].value;
    burin_require_supported(c, is_plain, "%s=%" PRId64, plain_convolution[i].name, value);
  }
  burin_require_supported(c, !burin_wants_output(c, 2), "state_update");
  if (is_plain) {
    burin_rule_borrowed(c);
    return;
  }
  c->multiply_adds = burin_dim_unknown();
  if (!burin_setting_int(c, "input_channels"))
    burin_rule_same(c);
  if (burin_has_input(c, 3))
    burin_set_shape(c, 1, burin_shaped(c, 3)->rank, c->in[3].dims);
}

static BurinTensor *
activated(BurinCall *c, const char *name, BurinTensor *x)
{
  BurinTensor *y = burin_temporary(c, x->dtype, x->rank, x->dims);
  burin_activate_tensor(burin_lookup_activation(name, x->dtype), y, x);
  return y;
}

static void
gated_add_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  BurinDim gates[BURIN_MAX_RANK];
  memcpy(gates, x->dims, x->rank * sizeof *gates);
  gates[x->rank - 1] = burin_has_input(c, 3) ? burin_dim_unknown() : burin_dim(1);
  burin_expect(c, 1, x->rank, x->dims);
  burin_expect(c, 2, x->rank, gates);
  burin_require_supported(c, !burin_has_input(c, 3), "gate_weight");
}

static void
gated_add(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  burin_combine(BURIN_MULTIPLY, y, burin_working_input(c, 1), burin_working_input(c, 2));
  burin_combine(BURIN_ADD, y, y, burin_working_input(c, 0));
}

static void
gated_norm_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  burin_divide_exactly(c, x->dims[x->rank - 1], burin_dims(c, 1, 1)[0], N_("the channels"));
  burin_expect(c, 2, x->rank, x->dims);
  burin_setting_choice(c, "activation", "silu swish sigmoid");
}

static void
gated_norm(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *gains = burin_working_input(c, 1);
  gint64 dims[] = {x->count / gains->count, gains->count};
  BurinTensor *groups = burin_temporary(c, x->dtype, 2, dims);
  const char *name = burin_setting_text_is(c, "activation", "sigmoid") ? "Sigmoid" : "Swish";
  burin_normalize_layer(
      c, (BurinLayerNorm){.x = burin_viewed(c, x, 0, 2, dims), .y = groups, .gains = gains});
  burin_combine(BURIN_MULTIPLY, burin_write(c, 0, x->dtype),
                burin_viewed(c, groups, 0, x->rank, x->dims),
                activated(c, name, burin_working_input(c, 2)));
}

enum { DECAYS, DECAY_BIAS, DECAY_SCALE, RATES };

static void
gate_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, DECAYS, 1, BURIN_MAX_RANK);
  for (int i = 0; i < c->n_outputs; i++)
    burin_set_shape(c, i, x->rank, x->dims);
  burin_expect(c, DECAY_BIAS, 1, x->dims + x->rank - 1);
  burin_expect(c, DECAY_SCALE, 1, x->dims + x->rank - 1);
  if (!burin_wants_output(c, 1))
    return;
  burin_require_input(c, RATES);
  burin_expect(c, RATES, x->rank, x->dims);
}

static void
gate(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  burin_combine(BURIN_ADD, y, burin_working_input(c, DECAYS), burin_working_input(c, DECAY_BIAS));
  burin_combine(BURIN_MULTIPLY, y, activated(c, "Softplus", y),
                burin_working_input(c, DECAY_SCALE));
  if (burin_wants_output(c, 1))
    burin_activate_tensor(burin_lookup_activation("Sigmoid", y->dtype), burin_write(c, 1, y->dtype),
                          burin_working_input(c, RATES));
}

const BurinOperator burin_hybrid_operators[] = {
    {"CausalConvWithState", convolution_rule, burin_kernel_borrowed, BURIN_MULTIPLIES,
     BURIN_BORROWS(burin_convolution_operators, "CausalConvWithState", 27)},
    {"GatedAdd", gated_add_rule, gated_add},
    {"GatedRMSNorm", gated_norm_rule, gated_norm},
    {"LinearAttentionGate", gate_rule, gate},
    {NULL},
};
