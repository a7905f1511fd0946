/* The rules that carry a node across each version of its operator, up and down. */
#include "edit/opset/burin-opset-rules.h"

#include "edit/surgery/burin-tidy.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static BurinType *
input_type(BurinConversion *c, guint slot)
{
  return burin_analysis_get_value_type(c->types, burin_node_get_input(c->node, slot));
}

static int
input_rank(BurinConversion *c, guint slot)
{
  return input_type(c, slot) ? input_type(c, slot)->rank : -1;
}

static BurinTensor *
dup_input(BurinConversion *c, guint slot)
{
  return burin_value_dup_small_tensor(burin_node_get_input(c->node, slot), c->types);
}

static gboolean
has_string(BurinConversion *c, const char *name, const char *fallback, const char *value)
{
  return g_str_equal(burin_node_get_string(c->node, name, fallback), value);
}

static void
set_int(BurinNode *node, const char *name, gint64 value)
{
  burin_node_take_attribute(node, burin_attribute_new_int(name, value));
}

static void
set_string(BurinConversion *c, const char *name, const char *value)
{
  burin_node_take_attribute(c->node, burin_attribute_new_string(name, value));
}

static void
set_constant(BurinConversion *c, guint slot, const char *stem, BurinTensor *owned)
{
  g_autoptr(BurinTensor) tensor = owned;
  burin_node_rewire(c->node, slot,
                    burin_graph_add_constant(burin_node_get_graph(c->node), stem, tensor));
}

static gboolean
refuse_unknown_rank(BurinConversion *c)
{
  return burin_fail(c->error, _("the rank of its input is not known"));
}

static gboolean
refuse_value(BurinConversion *c, const char *name)
{
  return burin_fail(c->error, _("opset %d has no equivalent for its “%s”"), c->to, name);
}

static gboolean
refuse(BurinConversion *c)
{
  return burin_fail(c->error, _("it works in another way at opset %d"), c->to);
}

/* These two put a node between the converted one and its first input or output. */
static BurinNode *
add_before(BurinConversion *c, const char *op_type)
{
  BurinValue *input = burin_node_get_input(c->node, 0);
  BurinNode *node =
      burin_graph_add_node(burin_node_get_graph(c->node), c->node, op_type, 1, &input);
  burin_node_set_input(c->node, 0, burin_node_get_output(node, 0));
  return node;
}

static BurinNode *
add_after(BurinConversion *c, const char *op_type)
{
  BurinValue *result = burin_node_get_output(c->node, 0);
  BurinNode *node = burin_graph_add_node(burin_node_get_graph(c->node), burin_list_next(c->node),
                                         op_type, 0, NULL);
  BurinValue *between = burin_node_get_output(node, 0);
  burin_node_set_output(node, 0, result);
  burin_node_set_output(c->node, 0, between);
  burin_node_set_input(node, 0, between);
  return node;
}

static gboolean
is_output_used(BurinConversion *c, guint first)
{
  for (guint i = first; i < burin_node_get_n_outputs(c->node); i++)
    if (burin_node_get_output(c->node, i) &&
        burin_value_get_n_uses(burin_node_get_output(c->node, i)))
      return TRUE;
  return FALSE;
}

static void
keep_first_output(BurinConversion *c)
{
  burin_node_set_outputs(c->node, 1, (BurinValue *[]){burin_node_get_output(c->node, 0)});
}

static gboolean
legacy_up(BurinConversion *c)
{
  BurinNode *node = c->node;
  burin_node_remove_attribute(node, "consumed_inputs");
  if (burin_node_is(node, "BatchNormalization") || burin_node_is(node, "Dropout")) {
    if (!burin_node_get_int(node, "is_test", 0))
      return refuse_value(c, "is_test");
    burin_node_remove_attribute(node, "is_test");
  }
  if (burin_node_is(node, "PRelu") && input_rank(c, 0) != 2 &&
      !burin_dim_is(burin_type_count(input_type(c, 1)), 1))
    return refuse(c);
  if (burin_node_find_attribute(node, "broadcast") && burin_node_find_attribute(node, "axis")) {
    if (input_rank(c, 0) < 0 ||
        burin_node_get_int(node, "axis", 0) + input_rank(c, 1) != input_rank(c, 0))
      return refuse_value(c, "axis");
    burin_node_remove_attribute(node, "axis");
  }
  burin_node_remove_attribute(node, "broadcast");
  return TRUE;
}

static gboolean
variadic_down(BurinConversion *c)
{
  for (guint i = 1; i < burin_node_get_n_inputs(c->node); i++)
    if (!burin_type_is_resolved(input_type(c, 0)) ||
        !burin_type_equal(input_type(c, 0), input_type(c, i)))
      return burin_fail(c->error, _("it does not broadcast before opset 8"));
  return TRUE;
}

/* Until version 9 a Constant held floats only. */
static gboolean
constant_down_9(BurinConversion *c)
{
  BurinValue *value = burin_node_get_output(c->node, 0);
  BurinGraph *graph = burin_node_get_graph(c->node);
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (weight && !burin_dtype_is_float(burin_weight_get_dtype(weight)) &&
      !burin_graph_get_function(graph)) {
    burin_node_remove(c->node);
    burin_graph_define_constant(graph, value, weight);
  }
  return TRUE;
}

static gboolean
constant_down_12(BurinConversion *c)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(burin_node_get_output(c->node, 0));
  if (weight && !burin_weight_is_sparse(weight)) {
    g_autoptr(BurinAttribute) value =
        burin_attribute_new("value", BURIN_ATTRIBUTE_TENSOR, 1, &weight);
    burin_node_set_attributes(c->node, 1, &value);
  }
  return TRUE;
}

static gboolean
dropout_10(BurinConversion *c)
{
  if (is_output_used(c, 1))
    return refuse_value(c, "mask");
  keep_first_output(c);
  return TRUE;
}

static gboolean
dropout_down_12(BurinConversion *c)
{
  g_autoptr(BurinTensor) training = dup_input(c, 2);
  if (is_output_used(c, 1))
    return refuse_value(c, "mask");
  if (burin_node_get_input(c->node, 2) &&
      (!training || training->count != 1 || burin_tensor_get_int(training, 0)))
    return refuse_value(c, "training_mode");
  g_autoptr(BurinTensor) ratio = dup_input(c, 1);
  burin_node_drop_input(c->node, 2);
  if (!ratio)
    burin_node_drop_input(c->node, 1);
  burin_node_remove_attribute(c->node, "seed");
  return TRUE;
}

static gboolean
slice_down(BurinConversion *c)
{
  g_autoptr(BurinTensor) steps = dup_input(c, 4);
  gboolean ones = steps || !burin_node_get_input(c->node, 4);
  for (gint64 i = 0; steps && i < steps->count; i++)
    ones = ones && burin_tensor_get_int(steps, i) == 1;
  burin_node_drop_input(c->node, 4);
  return ones || refuse_value(c, "steps");
}

/* Whether the scales in @slot are constant, and all lie from @low to @high. */
static gboolean
has_scales(BurinConversion *c, guint slot, double low, double high, gboolean whole)
{
  g_autoptr(BurinTensor) scales = dup_input(c, slot);
  for (gint64 i = 0; scales && i < scales->count; i++) {
    double scale = burin_tensor_get_double(scales, i);
    if (scale < low || scale > high || (whole && scale != floor(scale)))
      return FALSE;
  }
  return scales != NULL;
}

static gboolean
upsample_up(BurinConversion *c)
{
  if (!burin_node_place_operands(c->node, c->types, c->error))
    return FALSE;
  burin_object_set_text(c->node, BURIN_TEXT_OP_TYPE, "Resize");
  return TRUE;
}

static gboolean
resize_down_10(BurinConversion *c)
{
  burin_object_set_text(c->node, BURIN_TEXT_OP_TYPE, "Upsample");
  return has_scales(c, 1, 1, INFINITY, FALSE) || refuse_value(c, "scales");
}

static BurinTensor *
new_empty_floats(void)
{
  return burin_tensor_new_zeros(BURIN_DTYPE_FLOAT32, 1, (gint64[]){0}, NULL);
}

/* Version 10 takes the nearest pixel below when it enlarges, and above when it shrinks. */
static gboolean
resize_up_11(BurinConversion *c)
{
  gboolean shrinks = has_scales(c, 1, 0, INFINITY, FALSE) && !has_scales(c, 1, 1, INFINITY, FALSE);
  if (has_string(c, "mode", "nearest", "nearest")) {
    if (shrinks && !has_scales(c, 1, 0, 1, FALSE))
      return refuse_value(c, "scales");
    set_string(c, "nearest_mode", shrinks ? "ceil" : "floor");
  }
  set_string(c, "coordinate_transformation_mode", "asymmetric");
  burin_node_set_input(c->node, 2, burin_node_get_input(c->node, 1));
  set_constant(c, 1, "roi", new_empty_floats());
  return TRUE;
}

static gboolean
turn_sizes_into_scales(BurinConversion *c)
{
  g_autoptr(BurinTensor) sizes = dup_input(c, 3);
  BurinType *type = input_type(c, 0);
  float scales[BURIN_MAX_RANK];
  if (!sizes || sizes->count != input_rank(c, 0))
    return refuse_value(c, "sizes");
  for (int i = 0; i < type->rank; i++) {
    gint64 size = burin_tensor_get_int(sizes, i), old = type->dims[i].value;
    if (!burin_dim_is_constant(type->dims[i]) || old <= 0)
      return refuse_value(c, "sizes");
    scales[i] = (float)size / (float)old;
    if ((double)scales[i] * (double)old != (double)size)
      return refuse_value(c, "sizes");
  }
  burin_node_drop_input(c->node, 3);
  set_constant(c, 2, "scales", burin_tensor_new_vector(BURIN_DTYPE_FLOAT32, type->rank, scales));
  return TRUE;
}

static gboolean
resize_down_11(BurinConversion *c)
{
  static const char transform[] = "coordinate_transformation_mode";
  if (burin_node_get_input(c->node, 3) && !turn_sizes_into_scales(c))
    return FALSE;
  gboolean asymmetric = has_string(c, transform, "half_pixel", "asymmetric");
  const char *rounding = burin_node_get_string(c->node, "nearest_mode", "round_prefer_floor");
  gboolean same = asymmetric && has_string(c, "mode", "nearest", "linear");
  if (has_string(c, "mode", "nearest", "nearest"))
    same = asymmetric
               ? (g_str_equal(rounding, "floor") && has_scales(c, 2, 1, INFINITY, FALSE)) ||
                     (g_str_equal(rounding, "ceil") && has_scales(c, 2, 0, 1, FALSE))
               : has_string(c, transform, "half_pixel", "half_pixel") &&
                     g_str_has_prefix(rounding, "round") && has_scales(c, 2, 1, INFINITY, TRUE);
  if (!same)
    return refuse_value(c, transform);
  const char *const gone[] = {transform, "nearest_mode", "cubic_coeff_a", "extrapolation_value"};
  for (guint i = 0; i < G_N_ELEMENTS(gone); i++)
    burin_node_remove_attribute(c->node, gone[i]);
  BurinValue *region = burin_node_get_input(c->node, 1);
  burin_node_set_inputs(
      c->node, 2,
      (BurinValue *[]){burin_node_get_input(c->node, 0), burin_node_get_input(c->node, 2)});
  burin_value_remove_if_unused(region);
  return TRUE;
}

static gboolean
resize_up_13(BurinConversion *c)
{
  for (guint slot = 1; slot <= 2; slot++) {
    g_autoptr(BurinTensor) tensor = dup_input(c, slot);
    if (tensor && tensor->count == 0)
      burin_node_drop_input(c->node, slot);
  }
  return !has_string(c, "coordinate_transformation_mode", "", "tf_half_pixel_for_nn") ||
         refuse_value(c, "coordinate_transformation_mode");
}

static gboolean
resize_down_13(BurinConversion *c)
{
  for (guint slot = 1; slot <= 2; slot++)
    if (!burin_node_get_input(c->node, slot))
      set_constant(c, slot, slot == 1 ? "roi" : "scales", new_empty_floats());
  return TRUE;
}

static gboolean
resize_down_19(BurinConversion *c)
{
  return !has_string(c, "coordinate_transformation_mode", "", "half_pixel_symmetric") ||
         refuse_value(c, "coordinate_transformation_mode");
}

/* Most operators count axes from the end only since version 11. */
static gboolean
negative_axes_down(BurinConversion *c)
{
  if (!burin_node_place_operands(c->node, c->types, c->error))
    return FALSE;
  BurinAttribute *axes = burin_node_find_attribute(c->node, "axes");
  axes = axes ? axes : burin_node_find_attribute(c->node, "axis");
  const gint64 *given = burin_attribute_get_ints(axes);
  if (!given || burin_attribute_get_count(axes) > BURIN_MAX_RANK)
    return TRUE;
  gint64 counted[BURIN_MAX_RANK];
  int count = burin_attribute_get_count(axes), rank = input_rank(c, 0);
  int added = burin_node_is(c->node, "Unsqueeze") ? count : burin_node_is(c->node, "OneHot");
  for (int i = 0; i < count; i++) {
    if (given[i] < 0 && rank < 0)
      return refuse_unknown_rank(c);
    counted[i] = given[i] < 0 ? given[i] + rank + added : given[i];
  }
  burin_node_take_attribute(c->node,
                            burin_attribute_new(burin_attribute_get_name(axes),
                                                burin_attribute_get_kind(axes), count, counted));
  return TRUE;
}

static gboolean
gemm_down(BurinConversion *c)
{
  if (burin_node_get_input(c->node, 2))
    return TRUE;
  if (!input_type(c, 0) || !input_type(c, 0)->dtype)
    return burin_fail(c->error, _("the element type of its input is not known"));
  set_constant(c, 2, "zero", burin_tensor_new_scalar(input_type(c, 0)->dtype, 0));
  return TRUE;
}

static gboolean
scatter_up(BurinConversion *c)
{
  burin_object_set_text(c->node, BURIN_TEXT_OP_TYPE, "ScatterElements");
  return TRUE;
}

static gboolean
scatter_down_11(BurinConversion *c)
{
  burin_object_set_text(c->node, BURIN_TEXT_OP_TYPE, "Scatter");
  return TRUE;
}

static gboolean
scatter_down_18(BurinConversion *c)
{
  return !(has_string(c, "reduction", "", "max") || has_string(c, "reduction", "", "min")) ||
         refuse_value(c, "reduction");
}

static gboolean
is_last_axis(BurinConversion *c, gint64 axis)
{
  return axis == -1 || axis == input_rank(c, 0) - 1;
}

/* Before version 13 these work on all the axes from `axis` on, as one. */
static gboolean
softmax_up(BurinConversion *c)
{
  gint64 axis = burin_node_get_int(c->node, "axis", 1);
  set_int(c->node, "axis", -1);
  if (is_last_axis(c, axis))
    return TRUE;
  BurinValue *input = burin_node_get_input(c->node, 0);
  BurinNode *shape =
      burin_graph_add_node(burin_node_get_graph(c->node), c->node, "Shape", 1, &input);
  set_int(add_before(c, "Flatten"), "axis", axis);
  BurinNode *reshape = add_after(c, "Reshape");
  burin_node_set_input(reshape, 1, burin_node_get_output(shape, 0));
  if (c->to >= 14)
    set_int(reshape, "allowzero", 1);
  return TRUE;
}

static gboolean
softmax_down(BurinConversion *c)
{
  gint64 axis = burin_node_get_int(c->node, "axis", -1), order[BURIN_MAX_RANK];
  int rank = input_rank(c, 0);
  set_int(c->node, "axis", rank > 0 ? rank - 1 : -1);
  if (is_last_axis(c, axis))
    return TRUE;
  if (axis < -rank || axis >= rank)
    return refuse_unknown_rank(c);
  axis += axis < 0 ? rank : 0;
  for (int i = 0; i < rank; i++)
    order[i] = i == axis ? rank - 1 : i == rank - 1 ? axis : i;
  burin_node_set_ints(add_before(c, "Transpose"), "perm", rank, order);
  burin_node_set_ints(add_after(c, "Transpose"), "perm", rank, order);
  return TRUE;
}

static gboolean
quantize_down_13(BurinConversion *c)
{
  burin_node_remove_attribute(c->node, "axis");
  return burin_dim_is(burin_type_count(input_type(c, 1)), 1) || refuse_value(c, "axis");
}

static gboolean
reduce_down(BurinConversion *c)
{
  g_autoptr(GArray) axes = burin_node_dup_operand_ints(c->node, "axes", c->types);
  gboolean is_sum = burin_node_is(c->node, "ReduceSum");
  if (!axes || (is_sum && c->to >= 13))
    return TRUE;
  if (axes->len == 0 && burin_node_get_int(c->node, "noop_with_empty_axes", 0))
    return refuse_value(c, "noop_with_empty_axes");
  if (axes->len == 0)
    burin_node_drop_input(c->node, 1);
  burin_node_remove_attribute(c->node, "noop_with_empty_axes");
  return TRUE;
}

static gboolean
batch_normalization_14(BurinConversion *c)
{
  if (burin_node_get_int(c->node, "training_mode", 0) || burin_node_get_n_outputs(c->node) > 1)
    return refuse_value(c, "training_mode");
  return TRUE;
}

static gboolean
reshape_down(BurinConversion *c)
{
  BurinFact *fact = burin_analysis_get_fact(c->types, burin_node_get_input(c->node, 1));
  g_autoptr(BurinTensor) shape = dup_input(c, 1);
  gboolean no_zero = shape || (fact && fact->content);
  gint64 count = shape ? shape->count : no_zero ? burin_type_count(fact->type).value : 0;
  for (gint64 i = 0; i < count; i++) {
    BurinDim size = shape ? burin_dim(burin_tensor_get_int(shape, i)) : fact->content[i];
    no_zero = no_zero && burin_dim_equal(size, burin_dim(0)) == BURIN_NO;
  }
  if (no_zero)
    burin_node_remove_attribute(c->node, "allowzero");
  return TRUE;
}

static gboolean
shape_down(BurinConversion *c)
{
  gint64 start = burin_node_get_int(c->node, "start", 0);
  gint64 end = burin_node_get_int(c->node, "end", G_MAXINT64);
  burin_node_set_attributes(c->node, 0, NULL);
  if (start == 0 && end == G_MAXINT64)
    return TRUE;
  BurinNode *slice = add_after(c, "Slice");
  burin_node_set_ints(slice, "starts", 1, &start);
  burin_node_set_ints(slice, "ends", 1, &end);
  return burin_node_place_operands(slice, c->types, c->error);
}

static gboolean
roi_align_up(BurinConversion *c)
{
  set_string(c, "coordinate_transformation_mode", "output_half_pixel");
  return TRUE;
}

static gboolean
roi_align_down(BurinConversion *c)
{
  gboolean same = has_string(c, "coordinate_transformation_mode", "", "output_half_pixel");
  burin_node_remove_attribute(c->node, "coordinate_transformation_mode");
  return same || refuse_value(c, "coordinate_transformation_mode");
}

static gboolean
split_up(BurinConversion *c)
{
  if (!burin_node_get_input(c->node, 1) && !burin_node_find_attribute(c->node, "split"))
    set_int(c->node, "num_outputs", burin_node_get_n_outputs(c->node));
  return TRUE;
}

/* Only since version 18 may the last part be smaller without saying so. */
static gboolean
split_down(BurinConversion *c)
{
  gint64 count = burin_node_get_int(c->node, "num_outputs", 0);
  gint64 axis = burin_node_get_int(c->node, "axis", 0);
  int rank = input_rank(c, 0);
  if (count <= 0 || count != burin_node_get_n_outputs(c->node))
    return TRUE;
  if (axis < -rank || axis >= rank)
    return refuse_unknown_rank(c);
  BurinDim size = input_type(c, 0)->dims[axis < 0 ? axis + rank : axis];
  burin_node_remove_attribute(c->node, "num_outputs");
  if (burin_dim_is(burin_dim_mod(size, burin_dim(count)), 0))
    return TRUE;
  if (!burin_dim_is_constant(size))
    return refuse_value(c, "num_outputs");
  g_autofree gint64 *parts = g_new(gint64, count);
  gint64 most = (size.value + count - 1) / count;
  for (gint64 i = 0; i < count; i++)
    parts[i] = CLAMP(size.value - i * most, 0, most);
  burin_node_set_ints(c->node, "split", count, parts);
  return TRUE;
}

static gboolean
pad_down_18(BurinConversion *c)
{
  if (!burin_node_get_input(c->node, 3))
    return TRUE;
  g_autoptr(BurinTensor) axes = dup_input(c, 3), given = dup_input(c, 1);
  gint64 pads[2 * BURIN_MAX_RANK] = {0};
  int rank = input_rank(c, 0);
  if (!axes || !given || given->count != 2 * axes->count)
    return refuse_value(c, "axes");
  for (gint64 i = 0; i < axes->count; i++) {
    gint64 axis = burin_tensor_get_int(axes, i);
    if (axis < -rank || axis >= rank)
      return refuse_unknown_rank(c);
    axis += axis < 0 ? rank : 0;
    pads[axis] = burin_tensor_get_int(given, i);
    pads[rank + axis] = burin_tensor_get_int(given, axes->count + i);
  }
  burin_node_drop_input(c->node, 3);
  set_constant(c, 1, "pads", burin_tensor_new_vector(BURIN_DTYPE_INT64, 2 * rank, pads));
  return TRUE;
}

static gboolean
pad_down_19(BurinConversion *c)
{
  return !has_string(c, "mode", "", "wrap") || refuse_value(c, "mode");
}

static gboolean
dft_up(BurinConversion *c)
{
  if (!burin_node_find_attribute(c->node, "axis"))
    set_int(c->node, "axis", 1);
  return TRUE;
}

static gboolean
dft_down(BurinConversion *c)
{
  if (!burin_node_get_input(c->node, 2))
    set_int(c->node, "axis", -2);
  return TRUE;
}

static gboolean
grid_sample_up(BurinConversion *c)
{
  if (has_string(c, "mode", "", "bilinear") || has_string(c, "mode", "", "bicubic"))
    set_string(c, "mode", burin_node_get_string(c->node, "mode", "") + strlen("bi"));
  return TRUE;
}

static gboolean
grid_sample_down(BurinConversion *c)
{
  if (has_string(c, "mode", "", "linear") || has_string(c, "mode", "", "cubic"))
    set_string(c, "mode", has_string(c, "mode", "", "cubic") ? "bicubic" : "bilinear");
  return input_rank(c, 0) == 4 || burin_fail(c->error, _("it needs an input of rank 4 there"));
}

/* The scale and the bias went from one for each group to one for each channel. */
static gboolean
group_normalization_up(BurinConversion *c)
{
  gint64 groups = burin_node_get_int(c->node, "num_groups", 0);
  BurinDim channels = input_rank(c, 0) > 1 ? input_type(c, 0)->dims[1] : burin_dim_unknown();
  for (guint slot = 1; slot <= 2; slot++) {
    g_autoptr(BurinTensor) given = dup_input(c, slot);
    if (!given || given->count != groups || groups <= 0 || !burin_dim_is_constant(channels))
      return refuse(c);
    BurinTensor *spread = burin_tensor_new(given->dtype, 1, &channels.value, c->error);
    if (!spread)
      return FALSE;
    for (gint64 i = 0; i < spread->count; i++)
      burin_tensor_set_double(spread, i,
                              burin_tensor_get_double(given, i * groups / spread->count));
    set_constant(c, slot, slot == 1 ? "scale" : "bias", spread);
  }
  return TRUE;
}

/* Where the bounds cross, the upper one wins, but runtimes refuse such attributes. */
static gboolean
clip_down(BurinConversion *c)
{
  if (!burin_node_place_operands(c->node, c->types, c->error))
    return FALSE;
  float most = burin_node_get_float(c->node, "max", INFINITY);
  if (burin_node_get_float(c->node, "min", -INFINITY) > most)
    burin_node_take_attribute(c->node, burin_attribute_new_float("min", most));
  return TRUE;
}

/* Older versions keep a last window that starts in the padding. */
static gboolean
pool_down(BurinConversion *c)
{
  BurinType *result = burin_analysis_get_value_type(c->types, burin_node_get_output(c->node, 0));
  int count = result && input_rank(c, 0) == result->rank ? result->rank - 2 : 0;
  const char *const names[] = {"kernel_shape", "strides", "dilations", "pads"};
  const gint64 *lists[G_N_ELEMENTS(names)];
  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    lists[i] = burin_attribute_get_ints(burin_node_find_attribute(c->node, names[i]));
  if (!burin_node_get_int(c->node, "ceil_mode", 0) ||
      !has_string(c, "auto_pad", "NOTSET", "NOTSET") || !lists[0])
    return TRUE;
  for (int i = 0; i < count; i++) {
    gint64 slack = (lists[3] ? lists[3][i] + lists[3][count + i] : 0) -
                   (lists[0][i] - 1) * (lists[2] ? lists[2][i] : 1) - 1;
    BurinDim steps =
        burin_dim_ceil_div(burin_dim_add(input_type(c, 0)->dims[i + 2], burin_dim(slack)),
                           burin_dim(lists[1] ? lists[1][i] : 1));
    if (burin_dim_equal(burin_dim_add(steps, burin_dim(1)), result->dims[i + 2]) == BURIN_NO)
      return refuse_value(c, "ceil_mode");
  }
  return TRUE;
}

static gboolean
mod_down(BurinConversion *c)
{
  return burin_node_get_int(c->node, "fmod", 0) ||
         (input_type(c, 0) && burin_dtype_is_integer(input_type(c, 0)->dtype)) ||
         refuse_value(c, "fmod");
}

/* Runtimes infer less at older opsets, and need the shapes that a Scan's body gives. */
static gboolean
scan_down(BurinConversion *c)
{
  BurinGraph *body = burin_node_get_subgraph(c->node, 0);
  if (!body || burin_graph_get_function(body))
    return TRUE;
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(body)) {
    BurinType *stored = burin_declaration_get_stored_type(output);
    if (!stored || stored->rank < 0)
      burin_output_store_type(
          output, burin_analysis_get_value_type(c->types, burin_declaration_get_value(output)));
  }
  return TRUE;
}

static const BurinOpsetRule rules[] = {
    {"*", 7, legacy_up},
    {"Max", 8, NULL, variadic_down},
    {"Mean", 8, NULL, variadic_down},
    {"Min", 8, NULL, variadic_down},
    {"Sum", 8, NULL, variadic_down},
    {"Constant", 9, NULL, constant_down_9},
    {"Scan", 9, refuse, refuse},
    {"Dropout", 10, dropout_10, dropout_10},
    {"Resize", 10, NULL, resize_down_10},
    {"Slice", 10, NULL, slice_down},
    {"Upsample", 10, upsample_up},
    {"*", 11, NULL, negative_axes_down},
    {"Clip", 11, NULL, clip_down},
    {"Gemm", 11, NULL, gemm_down},
    {"Resize", 11, resize_up_11, resize_down_11},
    {"Scatter", 11, scatter_up},
    {"ScatterElements", 11, NULL, scatter_down_11},
    {"Constant", 12, NULL, constant_down_12},
    {"Dropout", 12, NULL, dropout_down_12},
    {"DequantizeLinear", 13, NULL, quantize_down_13},
    {"Hardmax", 13, softmax_up, softmax_down},
    {"LogSoftmax", 13, softmax_up, softmax_down},
    {"QuantizeLinear", 13, NULL, quantize_down_13},
    {"ReduceSum", 13, NULL, reduce_down},
    {"Resize", 13, resize_up_13, resize_down_13},
    {"Softmax", 13, softmax_up, softmax_down},
    {"BatchNormalization", 14, batch_normalization_14, batch_normalization_14},
    {"Reshape", 14, NULL, reshape_down},
    {"Shape", 15, NULL, shape_down},
    {"RoiAlign", 16, roi_align_up, roi_align_down},
    {"Scan", 16, NULL, scan_down},
    {"Pad", 18, NULL, pad_down_18},
    {"Reduce*", 18, NULL, reduce_down},
    {"Scatter*", 18, NULL, scatter_down_18},
    {"Split", 18, split_up, split_down},
    {"Pad", 19, NULL, pad_down_19},
    {"Resize", 19, NULL, resize_down_19},
    {"DFT", 20, dft_up, dft_down},
    {"GridSample", 20, grid_sample_up, grid_sample_down},
    {"GroupNormalization", 21, group_normalization_up, refuse},
    {"AveragePool", 22, NULL, pool_down},
    {"LpPool", 22, NULL, pool_down},
    {"MaxPool", 22, NULL, pool_down},
    {"Mod", 28, NULL, mod_down},
};

const BurinOpsetRule *
burin_opset_rules_get(guint *count)
{
  *count = G_N_ELEMENTS(rules);
  return rules;
}
