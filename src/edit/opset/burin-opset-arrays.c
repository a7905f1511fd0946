/* Rules for the operators that make, pick and move elements. */
#include "edit/opset/burin-opset-rules.h"

/* Until version 9 a Constant held floats only. */
static void
constant_down_9(BurinLowering *self)
{
  BurinValue *value = burin_node_get_output(self->node, 0);
  BurinGraph *graph = burin_node_get_graph(self->node);
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (weight && !burin_dtype_is_float(burin_weight_get_dtype(weight)) &&
      !burin_graph_get_function(graph)) {
    BurinValue *constant = burin_value_new_unique(self->builder.model, "constant");
    gboolean needs_node = burin_value_get_output(value) != NULL;
    if (!needs_node)
      burin_node_remove(self->node);
    burin_graph_define_constant(graph, needs_node ? constant : value, weight);
    burin_builder_bind(&self->builder, "constant", (BurinOutcome){.value = constant});
    if (needs_node)
      burin_lower_finally(self, "Y = constant");
  }
}

/* The attributes for single numbers, lists and sparse tensors came later than `value`. */
static void
constant_as_tensor(BurinLowering *self)
{
  if (burin_node_find_attribute(self->node, "value") ||
      (burin_node_find_attribute(self->node, "sparse_value") && self->opset >= 11))
    return;
  BurinFact *fact =
      burin_analysis_get_fact(self->builder.types, burin_node_get_output(self->node, 0));
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, G_MAXINT64);
  g_autoptr(BurinAttribute) value = tensor ? burin_attribute_new_tensor("value", tensor) : NULL;
  if (value)
    burin_node_set_attributes(self->node, 1, &value);
}

static gboolean
has_negative(BurinTensor *tensor)
{
  for (gint64 i = 0; tensor && i < tensor->count; i++)
    if (burin_tensor_get_double(tensor, i) < 0)
      return TRUE;
  return FALSE;
}

/* Most operators count axes from the end only since version 11. */
static void
count_axes_from_start(BurinLowering *self)
{
  const char *name = burin_lower_has(self, "axes") ? "axes" : "axis";
  BurinAttribute *given = burin_node_find_attribute(self->node, name);
  BurinTensor *axes = burin_lower_get_tensor(self, name);
  gboolean is_input = burin_lower_get_value(self, name) != NULL;
  gboolean is_last_by_default =
      burin_node_is(self->node, "TopK") || burin_node_is(self->node, "OneHot");
  if (!(given || is_input) || !has_negative(axes) || axes->count > BURIN_MAX_RANK ||
      (is_last_by_default && burin_tensor_get_int(axes, 0) == -1) ||
      !burin_signature_lookup("", self->signature->name, self->opset))
    return;
  int rank = burin_lower_require_rank(self, "X");
  if (burin_node_is(self->node, "Unsqueeze") || burin_node_is(self->node, "OneHot"))
    rank += (int)axes->count;
  gint64 counted[BURIN_MAX_RANK];
  for (int i = 0; i < axes->count; i++)
    counted[i] = burin_tensor_get_int(axes, i) + (burin_tensor_get_int(axes, i) < 0 ? rank : 0);
  burin_lower_bind_tensor(
      self, name, burin_tensor_new_copy(BURIN_DTYPE_INT64, axes->rank, axes->dims, counted));
  if (is_input)
    burin_lower_input(self, 3, "CastLike(axes, x3)");
  else
    burin_node_take_attribute(self->node, burin_attribute_new(name, burin_attribute_get_kind(given),
                                                              axes->count, counted));
}

static int
compare_axes(gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* ONNX's own inference of the first version expects them in order. */
static void
sort_axes(BurinLowering *self)
{
  g_autoptr(GArray) axes = burin_node_dup_operand_ints(self->node, "axes", NULL);
  if (!axes || axes->len < 2)
    return;
  g_array_sort(axes, compare_axes);
  burin_node_set_ints(self->node, "axes", axes->len, (gint64 *)(gpointer)axes->data);
}

/* Indices that are only known in a run stay: where one is negative, runtimes take it or stop. */
static void
gather_down(BurinLowering *self)
{
  if (has_negative(burin_lower_get_tensor(self, "indices")))
    burin_lower_input(
        self, 1,
        "indices + CastLike(indices < 0, indices) * CastLike(Gather(Shape(X), axis), indices)");
}

/* Version 9 would give no class for a negative index. */
static void
one_hot_down(BurinLowering *self)
{
  BurinTensor *indices = burin_lower_get_tensor(self, "indices");
  if (indices && !has_negative(indices))
    return;
  burin_lower(self, "class = Cast(indices, to=int64)\n"
                    "count = Squeeze(Reshape(Cast(depth, to=int64), [1]), [0])");
  burin_lower_input(self, 0,
                    "Where(class < 0, Where(class + count < 0, count, class + count), class)");
}

static void
slice_down(BurinLowering *self)
{
  BurinTensor *steps = burin_lower_get_tensor(self, "steps");
  for (gint64 i = 0; steps && i < steps->count; i++)
    if (burin_tensor_get_int(steps, i) != 1)
      return;
  if (steps)
    burin_node_drop_input(self->node, 4);
}

/* Turns the bound @name, which may count from the end, into a place from @least to @most. */
static void
clamp_bound(BurinLowering *self, const char *name, int index, int least, const char *most)
{
  burin_lower(self,
              "bound = Cast(Gather(%ss, %d), to=int64)\n"
              "bound = bound + Cast(bound < 0, to=int64) * size\n"
              "bound = Where(bound < %d, %d, bound)\n"
              "%s = Where(bound > %s, %s, bound)",
              name, index, least, least, name, most, most);
}

void
burin_lower_slice_by_gathering(BurinLowering *self)
{
  int count = MIN(burin_lower_require_size(self, "starts", 0), BURIN_MAX_RANK);
  BurinTensor *axes =
      burin_lower_has(self, "axes") ? burin_lower_require_tensor(self, "axes") : NULL;
  BurinTensor *steps =
      burin_lower_has(self, "steps") ? burin_lower_require_tensor(self, "steps") : NULL;
  burin_lower(self, "Y = X");
  for (int i = 0; i < count; i++) {
    gint64 given = axes && i < axes->count ? burin_tensor_get_int(axes, i) : i;
    gint64 step = steps && i < steps->count ? burin_tensor_get_int(steps, i) : 1;
    int axis = burin_lower_require_axis(self, given, burin_lower_get_rank(self, "X"));
    burin_lower_bind_int(self, "step", CLAMP(step, -G_MAXINT, G_MAXINT));
    burin_lower(self, "size = Gather(Shape(X), %d)", axis);
    clamp_bound(self, "start", i, 0, step < 0 ? "size - 1" : "size");
    clamp_bound(self, "end", i, step < 0 ? -1 : 0, step < 0 ? "size - 1" : "size");
    /* Going backwards, ONNX Runtime reads the highest integers as "to the start". */
    if (step < 0)
      burin_lower(self,
                  "given = Cast(Gather(ends, %d), to=int64)\n"
                  "end = Where(given == 2147483647 or given == 9223372036854775807, -1, end)",
                  i);
    burin_lower(self, "Y = Gather(Y, Range(start, end, step), axis=%d)", axis);
  }
  burin_lower_finally(self, "Y = Y");
}

static void
scatter_up(BurinLowering *self)
{
  burin_object_set_text(self->node, BURIN_TEXT_OP_TYPE, "ScatterElements");
}

static void
scatter_down_11(BurinLowering *self)
{
  int axis = burin_lower_require_axis(self, burin_lower_get_int(self, "axis", 0),
                                      burin_lower_get_rank(self, "X"));
  burin_lower_bind_int(self, "axis", axis);
  gather_down(self);
  burin_lower_set_int(self, "axis", axis);
  burin_object_set_text(self->node, BURIN_TEXT_OP_TYPE, "Scatter");
}

static void
scatter_down_later(BurinLowering *self)
{
  gboolean is_extreme = burin_lower_is_choice(self, "reduction", "max") ||
                        burin_lower_is_choice(self, "reduction", "min");
  if (self->opset < 18 ? is_extreme : burin_lower_is_choice(self, "reduction", "mean"))
    burin_lower_refuse_operand(self, "reduction");
}

static void
split_up(BurinLowering *self)
{
  if (!burin_lower_has(self, "split"))
    burin_lower_set_int(self, "num_outputs", burin_node_get_n_outputs(self->node));
}

/* Only since version 18 may the last part be smaller without saying so. */
static void
split_down(BurinLowering *self)
{
  int count = (int)burin_node_get_n_outputs(self->node);
  if (count == 0 || burin_lower_get_int(self, "num_outputs", 0) != count)
    return;
  int axis = burin_lower_get_axis(self);
  burin_node_remove_attribute(self->node, "num_outputs");
  if (burin_dim_is(burin_dim_mod(burin_lower_get_size(self, "X", axis), burin_dim(count)), 0))
    return;
  burin_lower_bind_range(self, "part", 0, count);
  burin_lower(self,
              "size = Gather(Shape(X), [%d])\n"
              "most = (size + (num_outputs - 1)) / num_outputs",
              axis);
  burin_lower_input(self, 1, "Min(Max(size - most * part, 0), most)");
}

static void
split_by_slicing(BurinLowering *self)
{
  burin_lower(self, "end = [0]");
  for (guint i = 0; i < burin_node_get_n_outputs(self->node); i++)
    burin_lower(self,
                "start = end\n"
                "end = start + Gather(split, [%u])\n"
                "Y%u = Slice(X, start, end, axis)",
                i, i);
  burin_lower_finally(self, "Y = Y0");
}

/* Without a known type the value is needed as an input all the same. */
static void
pad_up_11(BurinLowering *self)
{
  if (burin_node_get_float(self->node, "value", 0) != 0)
    burin_lower_input(self, 2, "CastLike(value, X)");
  burin_node_remove_attribute(self->node, "value");
}

static void
pad_down_18(BurinLowering *self)
{
  if (!burin_lower_has(self, "axes"))
    return;
  burin_lower(self, "count = Shape(axes)");
  burin_lower_spread_over_axes(self, "before", "Slice(pads, [0], count)", "0");
  burin_lower_spread_over_axes(self, "after", "Slice(pads, count, count * 2)", "0");
  burin_lower_input(self, 1, "Concat(before, after, axis=0)");
  burin_node_drop_input(self->node, 3);
}

/* Turns `place`, counted from the first element that is kept, into one of the `kept` elements. */
static void
fold_padded_places(BurinLowering *self)
{
  if (burin_lower_is_choice(self, "mode", "wrap"))
    burin_lower(self, "place = place %% kept");
  else if (burin_lower_is_choice(self, "mode", "reflect"))
    burin_lower(self, "period = Where(kept > 1, kept * 2 - 2, 1)\n"
                      "place = place %% period\n"
                      "place = Where(place < kept, place, period - place)");
  else
    burin_lower(self, "place = Where(place < 0, 0, Where(place < kept, place, kept - 1))");
}

static void
pad_axis_by_gathering(BurinLowering *self, int index, int count, int axis)
{
  burin_lower(self,
              "before = Gather(pads, %d)\n"
              "after = Gather(pads, %d)\n"
              "size = Gather(Shape(X), %d)\n"
              "place = Range(0, before + size + after, 1) - before",
              index, count + index, axis);
  if (burin_lower_is_choice(self, "mode", "constant")) {
    /* The value becomes one more slice, at the end. */
    burin_lower(self,
                "is_other = Cast(Range(0, Size(Shape(X)), 1) != %d, to=int64)\n"
                "filling = Expand(Reshape(constant_value, [1]), (Shape(Y) - 1) * is_other + 1)\n"
                "Y = Concat(Y, filling, axis=%d)\n"
                "place = Where(place < 0 or place > size, size, place)",
                axis, axis);
  } else {
    burin_lower(self, "cut = Where(before < 0, 0 - before, 0)\n"
                      "kept = size - cut + Where(after < 0, after, 0)\n"
                      "place = place - cut");
    fold_padded_places(self);
    burin_lower(self, "place = place + cut");
  }
  burin_lower(self, "Y = Gather(Y, place, axis=%d)", axis);
}

static void
pad_by_gathering(BurinLowering *self)
{
  int count = MIN(burin_lower_require_size(self, "pads", 0) / 2, BURIN_MAX_RANK);
  BurinTensor *axes =
      burin_lower_has(self, "axes") ? burin_lower_require_tensor(self, "axes") : NULL;
  BurinTensor *pads = burin_lower_get_tensor(self, "pads");
  burin_lower(self, "Y = X");
  if (!burin_lower_has(self, "constant_value") && burin_lower_is_choice(self, "mode", "constant"))
    burin_lower(self, "constant_value = CastLike(0, X)");
  for (int i = 0; i < count; i++) {
    gint64 axis = axes && i < axes->count ? burin_tensor_get_int(axes, i) : i;
    if (!pads || burin_tensor_get_int(pads, i) || burin_tensor_get_int(pads, count + i))
      pad_axis_by_gathering(self, i, count,
                            burin_lower_require_axis(self, axis, burin_lower_get_rank(self, "X")));
  }
  burin_lower_finally(self, "Y = Y");
}

static void
pad_down_19(BurinLowering *self)
{
  if (burin_lower_is_choice(self, "mode", "wrap"))
    pad_by_gathering(self);
}

/* The two orders of channels are each other's transposition. */
static void
depth_to_space_by_reordering(BurinLowering *self)
{
  burin_lower_finally(self, "channels = Range(0, Gather(Shape(X), 1), 1)\n"
                            "area = Reshape(blocksize * blocksize, [1])\n"
                            "order = Transpose(Reshape(channels, Concat([-1], area, axis=0)))\n"
                            "X = Gather(X, Reshape(order, [-1]), axis=1)\n"
                            "Y = DepthToSpace(X, blocksize=blocksize)");
}

static void
space_to_depth_by_reordering(BurinLowering *self)
{
  burin_lower_finally(self, "Y = SpaceToDepth(X, blocksize=blocksize)\n"
                            "channels = Range(0, Gather(Shape(Y), 1), 1)\n"
                            "area = Reshape(blocksize * blocksize, [1])\n"
                            "order = Transpose(Reshape(channels, Concat(area, [-1], axis=0)))\n"
                            "Y = Gather(Y, Reshape(order, [-1]), axis=1)");
}

const BurinOpsetRule burin_array_opset_rules[] = {
    {"Constant", 9, .down = constant_down_9},
    {"Slice", 10, .down = slice_down, .instead = burin_lower_slice_by_gathering},
    {"*", 11, .down = count_axes_from_start},
    {"Constant", 11, .down = constant_as_tensor},
    {"DepthToSpace", 11, .instead = depth_to_space_by_reordering},
    {"Gather", 11, .down = gather_down},
    {"OneHot", 11, .down = one_hot_down},
    {"Pad", 11, .up = pad_up_11, .instead = pad_by_gathering},
    {"Scatter", 11, .up = scatter_up},
    {"ScatterElements", 11, .down = scatter_down_11},
    {"Squeeze", 11, .down = sort_axes},
    {"Constant", 12, .down = constant_as_tensor},
    {"Split", 13, .instead = split_by_slicing},
    {"Pad", 18, .down = pad_down_18},
    {"Scatter*", 18, .down = scatter_down_later},
    {"Split", 18, .up = split_up, .down = split_down},
    {"Pad", 19, .down = pad_down_19},
    {"SpaceToDepth", 28, .instead = space_to_depth_by_reordering},
    {"Scatter*", 29, .down = scatter_down_later},
    {NULL},
};
