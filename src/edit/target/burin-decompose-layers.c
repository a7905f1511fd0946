/* Decompositions of products and normalisations, and of operators with any number of inputs. */
#include "edit/target/burin-decompositions.h"

#define STACKED_GEMM_OPSET 29

/* In the newest opsets, Gemm takes stacks of matrices too. */
static void
transpose_matrices(BurinLowering *self, const char *name)
{
  int rank = self->opset < STACKED_GEMM_OPSET ? 2 : burin_lower_require_rank(self, name);
  gint64 order[BURIN_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++)
    order[i] = i < rank - 2 ? i : 2 * rank - 3 - i;
  burin_lower_bind_ints(self, "order", MAX(rank, 0), order);
  burin_lower(self, "%s = Transpose(%s, perm=order)", name, name);
}

static void
gemm(BurinLowering *self)
{
  float beta = burin_lower_has(self, "C") ? burin_node_get_float(self->node, "beta", 1) : 0;
  if (burin_lower_get_int(self, "transA", 0))
    transpose_matrices(self, "A");
  if (burin_lower_get_int(self, "transB", 0))
    transpose_matrices(self, "B");
  burin_lower(self, "Y = A @ B");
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

/* ONNX Runtime's sum of a residual and its normalisation. The plain form has no offset. */
static void
skip_normalization(BurinLowering *self)
{
  gboolean centres = g_str_equal(self->signature->name, "SkipLayerNormalization");
  if (!burin_lower_has(self, "epsilon"))
    burin_lower_bind_float(self, "epsilon", 1e-12);
  burin_lower(self, "X = x0 + skip%s\n Y3 = X", burin_lower_has(self, "bias") ? " + bias" : "");
  if (centres)
    burin_lower(self, "Y = LayerNormalization(X, gamma%s, axis=-1, epsilon=epsilon)",
                burin_lower_has(self, "beta") ? ", beta" : "");
  else
    burin_lower(self, "Y = RMSNormalization(X, gamma, axis=-1, epsilon=epsilon)");
  burin_lower_finally(self, "Y = Y");
}

/* A narrow type would round away the small results of negative inputs. */
static void
gated_gelu(BurinLowering *self)
{
  burin_lower(self, "x = A");
  burin_lower_widen(self, "x");
  burin_lower_finally(self, "Y = CastLike(Gelu(x, approximate=\"%s\") * CastLike(B, x), A)",
                      burin_lower_is_choice(self, "approximate", "tanh") ? "tanh" : "none");
}

/* Cast has the same attributes, so they go over as they are. */
static void
cast_like(BurinLowering *self)
{
  BurinDType dtype = burin_lower_require_dtype(self, "target_type");
  burin_lower(self, "Y = Cast(X, to=%d)", dtype);
  if (burin_lower_has_failed(self))
    return;
  BurinNode *cast = burin_value_get_producer(burin_lower_get_value(self, "Y"));
  for (guint i = 0;
       dtype != burin_lower_get_dtype(self, "X") && i < burin_node_get_n_attributes(self->node);
       i++)
    burin_node_take_attribute(cast, g_object_ref(burin_node_get_attribute(self->node, i)));
  burin_lower_finally(self, "Y = Y");
}

static void
cross_entropy(BurinLowering *self)
{
  const char *reduction = burin_lower_is_choice(self, "reduction", "none")  ? "none"
                          : burin_lower_is_choice(self, "reduction", "sum") ? "sum"
                                                                            : "mean";
  /* An older LogSoftmax takes all the axes from 1 on together. */
  if (self->opset >= BURIN_ONE_AXIS_SOFTMAX_OPSET)
    burin_lower_finally(self,
                        "Y1 = LogSoftmax(X, axis=1)\n"
                        "Y = NegativeLogLikelihoodLoss(Y1, x1%s, reduction=\"%s\"%s)",
                        burin_lower_has(self, "x2") ? ", x2" : "", reduction,
                        burin_lower_has(self, "ignore_index") ? ", ignore_index=ignore_index" : "");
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
    {"CastLike", .lower = cast_like},
    {"GeGLU", .lower = gated_gelu},
    {"Gemm", .lower = gemm},
    {"GroupedMatMul", .lower = grouped_product},
    {"InstanceNormalization", .lower = instance_normalization},
    {"Max", .lower = extreme_by_pairs},
    {"Mean", .lower = mean},
    {"Min", .lower = extreme_by_pairs},
    {"SoftmaxCrossEntropyLoss", .lower = cross_entropy},
    {"Sum", .lower = sum},
    {"com.microsoft.SkipLayerNormalization", .lower = skip_normalization},
    {"com.microsoft.SkipSimplifiedLayerNormalization", .lower = skip_normalization},
    {NULL},
};
