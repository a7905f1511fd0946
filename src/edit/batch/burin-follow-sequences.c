/* Items through sequences, all of whose elements have to hold them alike. */
#include "edit/batch/burin-batch-rules.h"

void
burin_follow_sequence_building(BurinBatch *self, BurinNode *node)
{
  guint n_parts = burin_node_is(node, "SequenceInsert") ? 2 : burin_node_get_n_inputs(node);
  guint first = 0;
  while (!burin_items_are_held(burin_batch_get_operand_items(self, node, first)))
    first++;
  BurinItems items = burin_batch_get_operand_items(self, node, first);
  BurinSizes common = burin_batch_get_shape(self, burin_node_get_input(node, first));
  for (guint slot = 0; slot < n_parts; slot++) {
    BurinValue *part = burin_node_get_input(node, slot);
    if (burin_batch_get_items(self, part).is_empty)
      continue;
    part = burin_batch_arrange_like(self, node, part, items);
    burin_batch_set_input(self, node, slot, part);
    BurinSizes shape = burin_batch_get_shape(self, part);
    common.rank = shape.rank == common.rank ? common.rank : -1;
    for (int axis = 0; axis < common.rank; axis++)
      if (!burin_dim_same(shape.dims[axis], common.dims[axis]))
        common.dims[axis] = burin_dim_unknown();
  }
  burin_batch_finish(self, node, items);
  if (!burin_batch_has_failed(self))
    burin_batch_describe(self, burin_node_get_output(node, 0), items, &common);
}

void
burin_follow_sequence_length(BurinBatch *self, BurinNode *node)
{
  burin_batch_finish(self, node, (BurinItems){.kind = BURIN_ITEMS_SHARED});
}

static int
get_split_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int own = burin_node_get_axis(node, burin_batch_get_rank(self, node, 0));
  gboolean drops = !burin_node_get_input(node, 1) && !burin_node_get_int(node, "keepdims", 1);
  return axis == own ? -1 : axis - (drops && axis > own);
}

void
burin_follow_split_to_sequence(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_shift(self, node, get_split_lane, BURIN_FIT_EQUAL,
                            burin_node_get_axis(node, burin_batch_get_rank(self, node, 0)));
}

static int
get_joined_axis(BurinBatch *self, BurinNode *node)
{
  int added = burin_node_get_int(node, "new_axis", 0) != 0;
  return burin_node_get_axis(node, burin_batch_get_rank(self, node, 0) + added);
}

static int
get_joined_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int own = get_joined_axis(self, node);
  if (burin_node_get_int(node, "new_axis", 0))
    return axis + (axis >= own);
  return axis == own ? -1 : axis;
}

void
burin_follow_concat_from_sequence(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int axis = get_joined_axis(self, node);
  BurinValue *result = burin_node_get_output(node, 0);
  if (items.kind == BURIN_ITEMS_STACKED || get_joined_lane(self, node, 0, items.axis) >= 0) {
    burin_batch_keep_or_shift(self, node, get_joined_lane, BURIN_FIT_EQUAL, axis);
  } else if (burin_batch_may_separate(self, node)) {
    /* Each element adds its runs, of which nobody knows the number. */
    BurinDim length = burin_size_divide_exactly(items.size, items.runs);
    burin_batch_finish(self, node, burin_items_merged(axis, burin_dim_unknown(), items.runs));
    BurinDim runs = burin_batch_get_items(self, result).size;
    burin_batch_set_items(self, result,
                          burin_items_merged(axis, burin_dim_mul(runs, length), runs));
  }
}
