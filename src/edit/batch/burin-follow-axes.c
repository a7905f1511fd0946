/* Items through operators that work along some axes, and leave the others alone. */
#include "edit/batch/burin-batch-rules.h"

static int
get_own_axis(BurinBatch *self, BurinNode *node)
{
  return burin_node_get_axis(node, burin_batch_find_highest_rank(self, node));
}

static int
get_other_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  return axis == get_own_axis(self, node) ? -1 : axis;
}

void
burin_follow_along_axis(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_shift(self, node, get_other_lane, BURIN_FIT_EQUAL, get_own_axis(self, node));
}

void
burin_follow_elements(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_shift(self, node, get_other_lane, BURIN_FIT_ANY, get_own_axis(self, node));
}

static int
get_earlier_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  axis += burin_batch_get_rank(self, node, 0) - burin_batch_get_rank(self, node, slot);
  return axis < get_own_axis(self, node) ? axis : -1;
}

void
burin_follow_from_axis(BurinBatch *self, BurinNode *node)
{
  BurinValue *data = burin_node_get_input(node, 0);
  if (!burin_items_are_held(burin_batch_get_items(self, data)) &&
      burin_batch_may_separate(self, node))
    burin_batch_set_input(self, node, 0, burin_batch_stack(self, data));
  burin_batch_keep_or_shift(self, node, get_earlier_lane, BURIN_FIT_BROADCAST,
                            get_own_axis(self, node));
}

/* Before opset 13, all axes from `axis` on count as one. */
#define SINGLE_AXIS_SOFTMAX_OPSET 13

void
burin_follow_softmax(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  if (burin_node_get_opset(node) < SINGLE_AXIS_SOFTMAX_OPSET)
    burin_follow_from_axis(self, node);
  /* For one item that is a constant, so the axis is surely meant for something else. */
  else if (items.kind == BURIN_ITEMS_MERGED && items.axis == get_own_axis(self, node) &&
           burin_dim_is(items.size, 1))
    burin_batch_refuse(self, _("it mixes the items"));
  else
    burin_follow_along_axis(self, node);
}

static int
get_scan_sum_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  BurinSizes axes = burin_batch_read_vector(self, burin_node_get_input(node, 1));
  return burin_axes_find(&axes, burin_batch_get_rank(self, node, 0), axis) < 0 ? axis : -1;
}

void
burin_follow_scan_sum(BurinBatch *self, BurinNode *node)
{
  BurinSizes axes = burin_batch_read_vector(self, burin_node_get_input(node, 1));
  if (!burin_batch_require_constants(self, &axes) ||
      burin_batch_keep_lane(self, node, get_scan_sum_lane, BURIN_FIT_EQUAL) ||
      !burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    return;
  if (axes.dims[0].value >= 0) {
    g_autoptr(BurinTensor) axis =
        burin_tensor_new_scalar(BURIN_DTYPE_INT64, (double)axes.dims[0].value + 1);
    burin_batch_set_input(self, node, 1, burin_batch_add_constant(self, axis));
  }
  burin_batch_finish(self, node, burin_items_stacked());
}

static BurinSizes
read_reduced_axes(BurinBatch *self, BurinNode *node)
{
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  if (axes.rank == 0 && !burin_node_get_int(node, "noop_with_empty_axes", 0))
    for (; axes.rank < burin_batch_get_rank(self, node, 0); axes.rank++)
      axes.dims[axes.rank] = burin_dim(axes.rank);
  return axes;
}

static int
get_reduce_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  BurinSizes axes = read_reduced_axes(self, node);
  int rank = burin_batch_get_rank(self, node, 0);
  if (burin_axes_find(&axes, rank, axis) >= 0)
    return -1;
  return burin_node_get_int(node, "keepdims", 1) ? axis
                                                 : burin_axes_count_others(&axes, rank, axis);
}

/* To reduce an axis of size 1 beside others is to drop it, so it can be left to the items. */
static gboolean
spare_item_axis(BurinBatch *self, BurinNode *node, const BurinSizes *axes)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int rank = burin_batch_get_rank(self, node, 0);
  gboolean keeps = burin_node_get_int(node, "keepdims", 1) != 0;
  BurinSizes others = burin_axes_remove(axes, rank, items.axis);
  if (items.kind != BURIN_ITEMS_MERGED || !burin_dim_is(items.size, 1) || others.rank == 0 ||
      (!keeps && burin_axes_count_others(axes, rank, items.axis) > 0))
    return FALSE;
  burin_batch_set_operand(self, node, "axes", &others);
  burin_batch_finish(self, node, keeps ? items : burin_items_stacked());
  return TRUE;
}

void
burin_follow_reduce(BurinBatch *self, BurinNode *node)
{
  BurinSizes axes = read_reduced_axes(self, node);
  int rank = burin_batch_get_rank(self, node, 0);
  if (!burin_batch_require_constants(self, &axes) ||
      burin_batch_keep_lane(self, node, get_reduce_lane, BURIN_FIT_EQUAL) ||
      !burin_batch_may_separate(self, node) || spare_item_axis(self, node, &axes))
    return;
  /* Without axes it would reduce the items, so a scalar gets one to lose. */
  if (rank == 0 && !burin_node_get_int(node, "noop_with_empty_axes", 0)) {
    axes = (BurinSizes){.rank = 1};
    rank = 1;
    burin_node_take_attribute(node, burin_attribute_new_int("keepdims", 0));
  }
  burin_batch_set_input(self, node, 0,
                        burin_batch_stack_to_rank(self, burin_node_get_input(node, 0), rank));
  burin_batch_shift_axes(self, node, &axes);
  burin_batch_finish(self, node, burin_items_stacked());
}

static int
get_arg_reduce_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int lane = get_other_lane(self, node, slot, axis);
  return lane - (lane > get_own_axis(self, node) && !burin_node_get_int(node, "keepdims", 1));
}

void
burin_follow_arg_reduce(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_shift(self, node, get_arg_reduce_lane, BURIN_FIT_EQUAL,
                            get_own_axis(self, node));
}

void
burin_follow_quantize(BurinBatch *self, BurinNode *node)
{
  BurinSizes scale = burin_batch_get_shape(self, burin_node_get_input(node, 1));
  if (burin_node_get_int(node, "block_size", 0) > 0 || scale.rank < 0)
    burin_batch_refuse(self, _("it is not known how this operator treats the items"));
  else if (burin_dim_is(burin_sizes_multiply(&scale, 0, scale.rank), 1))
    burin_follow_unary(self, node);
  else
    burin_follow_along_axis(self, node);
}

static int
get_one_hot_axis(BurinBatch *self, BurinNode *node)
{
  return burin_node_get_axis(node, burin_batch_get_rank(self, node, 0) + 1);
}

static int
get_one_hot_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  return axis + (axis >= get_one_hot_axis(self, node));
}

void
burin_follow_one_hot(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_shift(self, node, get_one_hot_lane, BURIN_FIT_EQUAL,
                            get_one_hot_axis(self, node));
}

static int
get_matrices_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  return axis < burin_batch_get_rank(self, node, 0) - 2 ? axis : -1;
}

void
burin_follow_matrices(BurinBatch *self, BurinNode *node)
{
  if (!burin_batch_keep_lane(self, node, get_matrices_lane, BURIN_FIT_EQUAL) &&
      burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    burin_batch_finish(self, node, burin_items_stacked());
}

void
burin_follow_compress(BurinBatch *self, BurinNode *node)
{
  if (burin_node_find_attribute(node, "axis"))
    burin_follow_along_axis(self, node);
  else
    burin_batch_refuse(self, _("it mixes the items"));
}

void
burin_follow_standardize(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  if (axes.rank == 0)
    axes = (BurinSizes){.rank = 3, .dims = {burin_dim(0), burin_dim(2), burin_dim(3)}};
  if (items.kind == BURIN_ITEMS_MERGED &&
      burin_axes_find(&axes, burin_batch_get_rank(self, node, 0), items.axis) < 0) {
    burin_batch_finish(self, node, items);
  } else if (burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL)) {
    burin_batch_shift_axes(self, node, &axes);
    burin_batch_finish(self, node, burin_items_stacked());
  }
}
