/* Decompositions of products and normalisations, and of operators with any number of inputs. */
#include "edit/target/burin-decompositions.h"

static void
gemm(BurinLowering *self)
{
  float beta = burin_lower_has(self, "C") ? burin_node_get_float(self->node, "beta", 1) : 0;
  burin_lower(self, "Y = %s @ %s", burin_lower_get_int(self, "transA", 0) ? "Transpose(A)" : "A",
              burin_lower_get_int(self, "transB", 0) ? "Transpose(B)" : "B");
  if (burin_node_get_float(self->node, "alpha", 1) != 1)
    burin_lower(self, "Y = Y * alpha");
  if (beta != 0)
    burin_lower(self, "Y = Y + %s", beta != 1 ? "C * beta" : "C");
  burin_lower_finally(self, "Y = Y");
}

static void
grouped_product(BurinLowering *self)
{
  if (burin_lower_get_int(self, "transB", 0))
    burin_lower(self, "weights = Transpose(weights, perm=[0, 2, 1])");
  burin_lower(self, "Y = Squeeze(Unsqueeze(X, [1, 2]) @ Gather(weights, group_indices), [2])");
  burin_lower_finally(self, "Y = Y%s",
                      burin_lower_has(self, "bias") ? " + Gather(bias, group_indices)" : "");
}

/* Makes the vector @name, with an item for each channel, broadcast against `X`. */
static void
line_up_with_channels(BurinLowering *self, const char *name)
{
  burin_lower(self, "%s = CastLike(%s, X)", name, name);
  burin_lower_append_axes(self, name, burin_lower_require_rank(self, "X") - 2);
}

static void
batch_normalization(BurinLowering *self)
{
  gboolean trains = burin_lower_get_int(self, "training_mode", 0) != 0;
  for (guint i = 1; i < burin_node_get_n_outputs(self->node); i++)
    trains = trains || burin_node_get_output(self->node, i);
  if (trains)
    burin_lower_refuse(self, _("it is in training mode"));
  if (!burin_lower_get_int(self, "spatial", 1))
    return;
  burin_lower_widen(self, "x4");
  burin_lower(self, "factor = CastLike(x1, x4) / Sqrt(x4 + epsilon)\n"
                    "offset = CastLike(x2, x4) - CastLike(x3, x4) * factor");
  line_up_with_channels(self, "factor");
  line_up_with_channels(self, "offset");
  burin_lower_finally(self, "Y = X * factor + offset");
}

static void
instance_normalization(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  if (rank < 3)
    return;
  burin_lower_bind_int(self, "axis", 2);
  burin_lower_normalize(self, TRUE);
  line_up_with_channels(self, "scale");
  line_up_with_channels(self, "B");
  burin_lower_finally(self, "Y = CastLike(normalized, X) * scale + B");
}

/* Binds `Y` to all the inputs, taken two at a time by @op_type. */
static void
chain(BurinLowering *self, const char *op_type)
{
  burin_lower(self, "Y = x0");
  for (guint i = 1; i < burin_node_get_n_inputs(self->node); i++)
    burin_lower(self, "Y = %s(Y, x%u)", op_type, i);
}

static void
sum(BurinLowering *self)
{
  chain(self, "Add");
  burin_lower_finally(self, "Y = Y");
}

static void
mean(BurinLowering *self)
{
  chain(self, "Add");
  burin_lower_finally(self, "Y = Y / %u", burin_node_get_n_inputs(self->node));
}

/* Patterns take over from there. */
static void
extreme_by_pairs(BurinLowering *self)
{
  if (burin_node_get_n_inputs(self->node) == 2)
    return;
  chain(self, burin_node_get_op_type(self->node));
  burin_lower_finally(self, "Y = Y");
}

const BurinExpansion burin_layer_decompositions[] = {
    {"BatchNormalization", .lower = batch_normalization},
    {"Gemm", .lower = gemm},
    {"GroupedMatMul", .lower = grouped_product},
    {"InstanceNormalization", .lower = instance_normalization},
    {"Max", .lower = extreme_by_pairs},
    {"Mean", .lower = mean},
    {"Min", .lower = extreme_by_pairs},
    {"Sum", .lower = sum},
    {NULL},
};
