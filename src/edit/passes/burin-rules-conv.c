/* Rules that move the work around a Conv into its weights and attributes. */
#include "edit/passes/burin-fusion.h"

#include <math.h>

#define SMALLEST_NORMAL_FLOAT16 0x1p-14

static BurinTensor *
dup_constant(BurinValue *value)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  return weight ? burin_weight_load(weight, NULL) : NULL;
}

/* Whether @tensor broadcasts along the channels of a result of @rank, and nothing else. */
static gboolean
is_per_channel(const BurinTensor *tensor, int rank, gint64 channels)
{
  int axis = tensor->rank - rank + 1;
  return tensor->rank <= rank && (tensor->count == 1 || (axis >= 0 && tensor->count == channels &&
                                                         tensor->dims[axis] == channels));
}

/* Reads the root as result = input * scale + shift, for each channel. */
static gboolean
read_affine(const BurinMatch *match, int rank, gint64 channels, double *scale, double *shift)
{
  BurinNode *node = match->root;
  if (!burin_node_is(node, "BatchNormalization")) {
    g_autoptr(BurinTensor) operand = dup_constant(burin_match_get_value(match, "operand"));
    if (!operand || !is_per_channel(operand, rank, channels))
      return FALSE;
    for (gint64 c = 0; c < channels; c++) {
      double number = burin_tensor_get_double(operand, c % operand->count);
      scale[c] = burin_node_is(node, "Mul") ? number : 1;
      shift[c] = burin_node_is(node, "Mul") ? 0 : number;
    }
    return TRUE;
  }
  g_autoptr(BurinTensor) gain = dup_constant(burin_match_get_value(match, "gain"));
  g_autoptr(BurinTensor) offset = dup_constant(burin_match_get_value(match, "offset"));
  g_autoptr(BurinTensor) mean = dup_constant(burin_match_get_value(match, "mean"));
  g_autoptr(BurinTensor) variance = dup_constant(burin_match_get_value(match, "variance"));
  if (!gain || !offset || !mean || !variance || burin_node_get_n_outputs(node) > 1 ||
      burin_node_get_int(node, "training_mode", 0) || gain->count != channels ||
      offset->count != channels || mean->count != channels || variance->count != channels)
    return FALSE;
  for (gint64 c = 0; c < channels; c++) {
    scale[c] =
        burin_tensor_get_double(gain, c) /
        sqrt(burin_tensor_get_double(variance, c) + burin_node_get_float(node, "epsilon", 1e-5f));
    shift[c] = burin_tensor_get_double(offset, c) - burin_tensor_get_double(mean, c) * scale[c];
  }
  return TRUE;
}

/* Whether weights of this magnitude neither overflow nor sink to where they lose their digits. The
 * wider types do that only far below anything that could count in a result. */
static gboolean
fits_type(BurinDType dtype, double magnitude)
{
  if (dtype == BURIN_DTYPE_FLOAT16 && magnitude != 0 && magnitude < SMALLEST_NORMAL_FLOAT16)
    return FALSE;
  g_autoptr(BurinTensor) rounded = burin_tensor_new_scalar(dtype, magnitude);
  return isfinite(burin_tensor_get_double(rounded, 0));
}

/* NULL also if the element type cannot hold the result. */
static BurinTensor *
dup_scaled(BurinValue *value, const double *scale)
{
  g_autoptr(BurinTensor) kernel = dup_constant(value);
  g_autoptr(BurinTensor) scaled =
      kernel ? burin_tensor_new(kernel->dtype, kernel->rank, kernel->dims, NULL) : NULL;
  if (!scaled)
    return NULL;
  gsize length = kernel->count / kernel->dims[0];
  gsize stride = length * burin_dtype_size(kernel->dtype);
  g_autofree double *row = g_new(double, length + 1);
  for (gint64 c = 0; c < kernel->dims[0]; c++) {
    double largest = 0;
    burin_dtype_convert(kernel->dtype, (char *)kernel->data + c * stride, BURIN_DTYPE_FLOAT64, row,
                        length);
    for (gsize i = 0; i < length; i++) {
      row[i] *= scale[c];
      largest = MAX(largest, fabs(row[i]));
    }
    if (!fits_type(kernel->dtype, largest))
      return NULL;
    burin_dtype_convert(BURIN_DTYPE_FLOAT64, row, kernel->dtype, (char *)scaled->data + c * stride,
                        length);
  }
  return g_steal_pointer(&scaled);
}

static BurinTensor *
dup_shifted(BurinDType dtype, gint64 channels, const BurinTensor *bias, const double *scale,
            const double *shift)
{
  g_autoptr(BurinTensor) shifted = burin_tensor_new(dtype, 1, &channels, NULL);
  for (gint64 c = 0; shifted && c < channels; c++) {
    double number = (bias ? burin_tensor_get_double(bias, c) * scale[c] : 0) + shift[c];
    burin_tensor_set_double(shifted, c, number);
    if (!isfinite(burin_tensor_get_double(shifted, c)))
      return NULL;
  }
  return g_steal_pointer(&shifted);
}

/* A constant that only this Conv reads keeps its name. */
static void
set_operand(BurinRewrite *self, BurinNode *conv, guint slot, BurinTensor *tensor)
{
  BurinValue *former = burin_node_get_input(conv, slot);
  g_autofree char *name = former ? g_strdup(burin_value_get_name(former))
                                 : g_strconcat(burin_node_get_label(conv), ".bias", NULL);
  if (former && burin_value_is_initializer(former) && burin_value_get_n_uses(former) == 1) {
    g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
    burin_value_set_weight(former, weight);
    burin_analysis_add_constant(self->types, former);
  } else {
    burin_node_rewire(conv, slot, burin_rewrite_constant(self, conv, name, tensor));
  }
}

static gboolean
fuse_affine(BurinRewrite *self, const BurinMatch *match)
{
  BurinNode *node = match->root, *conv = burin_match_get_node(match, "conv");
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(burin_node_get_input(conv, 1));
  g_autoptr(BurinTensor) bias = weight ? dup_constant(burin_node_get_input(conv, 2)) : NULL;
  if (!weight || burin_weight_get_count(weight) == 0 || !burin_weight_check(weight, NULL) ||
      (burin_node_get_input(conv, 2) && !bias))
    return FALSE;
  BurinType *type = burin_weight_get_tensor_type(weight);
  gint64 channels = type->dims[0].value;
  g_autofree double *scale = g_new(double, channels), *shift = g_new(double, channels);
  if (!read_affine(match, type->rank, channels, scale, shift) || (bias && bias->count != channels))
    return burin_rewrite_decline(self, node, _("it is not one constant for each channel"));

  gboolean scales = !burin_node_is(node, "Add");
  g_autoptr(BurinTensor) kernel = scales ? dup_scaled(burin_node_get_input(conv, 1), scale) : NULL;
  g_autoptr(BurinTensor) shifted = dup_shifted(type->dtype, channels, bias, scale, shift);
  if (!shifted || (scales && !kernel))
    return burin_rewrite_decline(self, node, _("the fused weights would not fit their type"));
  if (kernel)
    set_operand(self, conv, 1, kernel);
  if (bias || !burin_node_is(node, "Mul"))
    set_operand(self, conv, 2, shifted);
  return burin_rewrite_replace(self, node, burin_node_get_output(conv, 0),
                               _("goes into the weights of the Conv before it"));
}

static gboolean
fuse_pad(BurinRewrite *self, const BurinMatch *match)
{
  BurinNode *conv = match->root, *pad = burin_match_get_node(match, "padded");
  g_autoptr(GArray) added = burin_node_dup_operand_ints(pad, "pads", self->types);
  BurinAttribute *own = burin_node_find_attribute(conv, "pads");
  gint64 pads[2 * BURIN_MAX_RANK];
  if (!added || added->len < 6 || added->len > 2 * BURIN_MAX_RANK ||
      (own && burin_attribute_get_count(own) != added->len - 4))
    return FALSE;
  gboolean fits = TRUE;
  guint rank = added->len / 2, count = 0;
  for (guint i = 0; i < added->len; i++) {
    gint64 size = g_array_index(added, gint64, i);
    fits = fits && size <= G_MAXINT && (i % rank < 2 ? size == 0 : size >= 0);
    if (fits && i % rank >= 2) {
      pads[count] = size + (own ? burin_attribute_get_ints(own)[count] : 0);
      count++;
    }
  }
  if (!fits)
    return burin_rewrite_decline(self, pad, _("a Conv only adds zeros around the spatial axes"));
  burin_rewrite_note(self, pad, _("goes into the padding of the Conv after it"));
  burin_node_remove_attribute(conv, "auto_pad");
  burin_node_set_ints(conv, "pads", count, pads);
  burin_node_rewire(conv, 0, burin_node_get_input(pad, 0));
  return TRUE;
}

static BurinFusionRule conv_fusions[] = {
    {.pattern = "conv = Conv(*_)\n"
                "either(conv * operand, conv + operand,\n"
                "       BatchNormalization(conv, gain, offset, mean, variance))",
     .fuse = fuse_affine},
    {.pattern = "padded = Pad(_, _, either(fill, none), either(axes, none), mode=@mode)\n"
                "Conv(padded, *_, auto_pad=@automatic)",
     .tests = {{"mode == \"constant\" and not given(axes) and (not given(fill) or fill == 0) and "
                "(automatic == \"NOTSET\" or automatic == \"VALID\")",
                N_("a Conv only adds zeros around the spatial axes")}},
     .fuse = fuse_pad},
    {NULL},
};

gboolean
burin_rule_fuse_conv(BurinRewrite *self, BurinNode *node)
{
  return burin_rewrite_fuse(self, node, conv_fusions);
}
