/* Rules for normalisation, dropout, quantisation, sampling and recurrent layers. */
#include "edit/opset/burin-opset-rules.h"

/* Without `spatial` there are statistics for each element of an item. Some exporters cleared it
 * and still stored them for each channel. */
static void
batch_normalization_up_9(BurinLowering *self)
{
  BurinDim count = burin_type_count(burin_lower_get_type(self, "scale"));
  gboolean is_by_channel = burin_lower_get_rank(self, "scale") == 1 &&
                           burin_dim_equal(count, burin_lower_get_size(self, "X", 1)) != BURIN_NO;
  if (burin_lower_get_int(self, "spatial", 1) || is_by_channel) {
    burin_node_remove_attribute(self->node, "spatial");
    return;
  }
  burin_lower_drop_outputs(self, 1);
  burin_lower_reshape(
      self, "Y",
      "BatchNormalization(Flatten(X), Reshape(scale, [-1]), Reshape(B, [-1]),\n"
      "                   Reshape(mean, [-1]), Reshape(var, [-1]), epsilon=epsilon)",
      "Shape(X)");
  burin_lower_finally(self, "Y = Y");
}

static void
batch_normalization_up_14(BurinLowering *self)
{
  gboolean is_training = FALSE;
  for (guint i = 1; i < burin_node_get_n_outputs(self->node); i++)
    is_training = is_training || burin_node_get_output(self->node, i);
  burin_lower_drop_outputs(self, is_training ? 3 : 1);
  if (!is_training)
    return;
  burin_lower_set_int(self, "training_mode", 1);
  for (guint i = 1; i < 3; i++)
    if (!burin_node_get_output(self->node, i))
      burin_node_set_output(self->node, i, burin_value_new_unique(self->builder.model, "running"));
}

static void
train_batch_normalization(BurinLowering *self)
{
  if (!burin_lower_get_int(self, "training_mode", 0))
    return;
  burin_lower_reshape(
      self, "x", "X",
      "Concat(Gather(Shape(X), [0, 1]), Gather(Shape(Flatten(X, axis=2)), [1]), axis=0)");
  burin_lower_widen(self, "x");
  burin_lower_finally(self,
                      "mean = ReduceMean(x, [0, 2], keepdims=0)\n"
                      "centred = x - Unsqueeze(mean, [1])\n"
                      "variance = CastLike(ReduceMean(centred * centred, [0, 2], keepdims=0), X)\n"
                      "mean = CastLike(mean, X)\n"
                      "Y1 = input_mean * momentum + mean * (1 - momentum)\n"
                      "Y2 = input_var * momentum + variance * (1 - momentum)\n"
                      "Y = BatchNormalization(X, scale, B, mean, variance, epsilon=epsilon)");
}

/* The scale and the bias went from one for each group to one for each channel. */
static void
group_normalization_up(BurinLowering *self)
{
  burin_lower(self, "channels = Gather(Shape(X), 1)\n"
                    "group = Range(0, channels, 1) / (channels / num_groups)");
  burin_lower_input(self, 1, "Gather(scale, group)");
  burin_lower_input(self, 2, "Gather(bias, group)");
}

/* ONNX's own inference of version 13 fails on the default. */
static void
spell_out_axes(BurinLowering *self)
{
  if (!burin_node_find_attribute(self->node, "axes"))
    burin_node_set_ints(self->node, "axes", 3, (gint64[]){0, 2, 3});
}

/* Version 29 settles what the earlier ones leave to the runtime. */
static void
mean_variance_down(BurinLowering *self)
{
  if (burin_dtype_bits(burin_lower_get_dtype(self, "X")) == 16 ||
      burin_dim_is(burin_lower_get_size(self, "axes", 0), 0))
    burin_expansion_apply(burin_expansion_find("MeanVarianceNormalization"), self);
}

/* Before version 12, runtimes disagree on the mask outside training. */
static void
drop_mask(BurinLowering *self)
{
  burin_lower_drop_outputs(self, 1);
}

static void
dropout_down_12(BurinLowering *self)
{
  BurinTensor *ratio = burin_lower_get_tensor(self, "ratio");
  gboolean drops_none = ratio && ratio->count == 1 && burin_tensor_get_double(ratio, 0) == 0;
  if (burin_lower_has(self, "training_mode") && burin_lower_get_int(self, "training_mode", 1) &&
      !drops_none) {
    burin_lower_refuse_operand(self, "training_mode");
  } else if (burin_lower_is_output_used(self, 1)) {
    burin_lower_finally(self, "Y = X\n Y1 = Expand(true, Shape(X))");
  } else {
    burin_node_drop_input(self->node, 2);
    if (!ratio || ratio->dtype != BURIN_DTYPE_FLOAT32)
      burin_node_drop_input(self->node, 1);
    burin_node_remove_attribute(self->node, "seed");
  }
}

static void
quantize_down_13(BurinLowering *self)
{
  if (burin_dim_is(burin_type_count(burin_lower_get_type(self, "x1")), 1))
    burin_node_remove_attribute(self->node, "axis");
  else
    burin_expansion_apply(burin_expansion_find(self->signature->name), self);
}

/* A zero point of that type says what `output_dtype` does. */
static void
quantize_down_21(BurinLowering *self)
{
  gint64 dtype = burin_lower_get_int(self, "output_dtype", 0);
  if (dtype != BURIN_DTYPE_INT8 && dtype != BURIN_DTYPE_UINT8)
    return;
  if (!burin_lower_has(self, "x2"))
    burin_lower_input(self, 2, "Expand(Cast(0, to=output_dtype), Shape(x1))");
  burin_node_remove_attribute(self->node, "output_dtype");
}

/* Weights of a narrow type that the older version lacks are stored in one that holds them. */
static void
dequantize_down(BurinLowering *self)
{
  BurinDType dtype = burin_lower_get_dtype(self, "X");
  gboolean is_narrow = burin_dtype_bits(dtype) > 0 && burin_dtype_bits(dtype) <= 8;
  if (!is_narrow || burin_node_get_signature(self->node)->inputs[0].types->tensors >> dtype & 1)
    return;
  BurinDType wider = burin_dtype_is_float(dtype) ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_INT8;
  burin_lower_cast_input(self, 0, wider);
  burin_lower_cast_input(self, 2, wider);
}

static void
roi_align_up(BurinLowering *self)
{
  burin_lower_set_string(self, "coordinate_transformation_mode", "output_half_pixel");
}

/* Shifting the boxes would not do for `half_pixel`, as version 10 also enlarges the small ones. */
static void
roi_align_down(BurinLowering *self)
{
  if (!burin_lower_is_choice(self, "coordinate_transformation_mode", "output_half_pixel"))
    burin_lower_refuse_operand(self, "coordinate_transformation_mode");
  burin_node_remove_attribute(self->node, "coordinate_transformation_mode");
}

static void
grid_sample_up(BurinLowering *self)
{
  if (!burin_lower_is_choice(self, "mode", "nearest"))
    burin_lower_set_string(self, "mode",
                           burin_lower_is_choice(self, "mode", "bicubic") ? "cubic" : "linear");
}

static void
grid_sample_down(BurinLowering *self)
{
  if (MAX(burin_lower_get_rank(self, "X"), burin_lower_get_rank(self, "grid")) != 4)
    burin_expansion_apply(burin_expansion_find("GridSample"), self);
  else if (!burin_lower_is_choice(self, "mode", "nearest"))
    burin_lower_set_string(self, "mode",
                           burin_lower_is_choice(self, "mode", "cubic") ? "bicubic" : "bilinear");
}

/* With `layout`, the batch comes first in the input, the states and the results. */
static void
put_time_first(BurinLowering *self)
{
  static const guint transposed[] = {0, 5, 6};
  if (!burin_lower_get_int(self, "layout", 0))
    return;
  burin_node_remove_attribute(self->node, "layout");
  for (guint i = 0; i < G_N_ELEMENTS(transposed); i++)
    if (burin_node_get_input(self->node, transposed[i]))
      burin_lower_input(self, transposed[i], "Transpose(x%u, perm=[1, 0, 2])", transposed[i]);
  for (guint i = 0; i < burin_node_get_n_outputs(self->node); i++)
    burin_lower_output(self, i, "Transpose(Y, perm=%s)", i == 0 ? "[2, 0, 1, 3]" : "[1, 0, 2]");
}

const BurinOpsetRule burin_layer_opset_rules[] = {
    {"BatchNormalization", 9, .up = batch_normalization_up_9},
    {"Dropout", 10, .up = drop_mask, .down = drop_mask},
    {"Dropout", 12, .up = drop_mask, .down = dropout_down_12},
    {"DequantizeLinear", 13, .down = quantize_down_13},
    {"MeanVarianceNormalization", 13, .up = spell_out_axes},
    {"QuantizeLinear", 13, .down = quantize_down_13},
    {"BatchNormalization", 14, .up = batch_normalization_up_14,
     .instead = train_batch_normalization},
    {"GRU", 14, .down = put_time_first},
    {"LSTM", 14, .down = put_time_first},
    {"RNN", 14, .down = put_time_first},
    {"RoiAlign", 16, .up = roi_align_up, .down = roi_align_down},
    {"DequantizeLinear", 19, .down = dequantize_down},
    {"GridSample", 20, .up = grid_sample_up, .down = grid_sample_down},
    {"DequantizeLinear", 21, .down = dequantize_down},
    {"GroupNormalization", 21, .up = group_normalization_up},
    {"QuantizeLinear", 21, .down = quantize_down_21},
    {"DequantizeLinear", 23, .down = dequantize_down},
    {"DequantizeLinear", 25, .down = dequantize_down},
    {"MeanVarianceNormalization", 29, .down = mean_variance_down},
    {NULL},
};
