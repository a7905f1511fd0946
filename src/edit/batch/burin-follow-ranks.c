/* Items through operators that add, drop, join or reorder axes. */
#include "edit/batch/burin-batch-rules.h"

void
burin_follow_flatten(BurinBatch *self, BurinNode *node)
{
  BurinValue *data = burin_node_get_input(node, 0);
  BurinSizes shape = burin_batch_get_shape(self, data);
  BurinItems items = burin_batch_get_items(self, data);
  int cut = burin_node_get_axis(node, shape.rank);
  gboolean is_stacked = items.kind == BURIN_ITEMS_STACKED;
  gboolean leads = items.axis == 0 && burin_dim_is(items.size, 1) && self->old_count == 1;
  if (is_stacked || (cut == 0 && leads && !self->was_open)) {
    burin_node_set_axis(node, cut + 1);
    burin_batch_finish(self, node,
                       burin_items_merged(0, burin_sizes_multiply(&shape, 0, cut), burin_dim(1)));
    return;
  }
  int first = items.axis < cut ? 0 : cut;
  int end = items.axis < cut ? cut : shape.rank;
  BurinDim runs = burin_dim_mul(burin_sizes_multiply(&shape, first, items.axis), items.runs);
  burin_batch_finish(
      self, node,
      burin_items_merged(items.axis >= cut, burin_sizes_multiply(&shape, first, end), runs));
}

/* Whether its readers cannot tell if a further axis was dropped, or declare that none is. */
static gboolean
is_rank_settled(BurinBatch *self, BurinValue *value, int rank)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    BurinType *declared = use.node ? NULL : burin_declaration_get_stored_type(use.output);
    if (declared && declared->rank == rank &&
        burin_declaration_get_graph(use.output) == burin_model_get_graph(self->model))
      continue;
    if (!burin_node_is(use.node, "Reshape") || use.index != 0)
      return FALSE;
    BurinSizes target = burin_batch_read_operand(self, use.node, "shape");
    for (int j = 0; j < target.rank; j++)
      if (!burin_dim_is_known(target.dims[j]) || burin_dim_is(target.dims[j], 0))
        return FALSE;
    if (target.rank < 0)
      return FALSE;
  }
  return TRUE;
}

static BurinSizes
find_unit_axes(BurinBatch *self, BurinNode *node)
{
  BurinSizes shape = burin_batch_get_shape(self, burin_node_get_input(node, 0));
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinSizes axes = {.rank = 0};
  int doubtful = -1;
  for (int axis = 0; axis < shape.rank; axis++) {
    if (items.kind == BURIN_ITEMS_MERGED && items.axis == axis && self->old_count > 1)
      continue;
    BurinTruth is_unit = burin_dim_equal(shape.dims[axis], burin_dim(1));
    if (is_unit == BURIN_YES)
      axes.dims[axes.rank++] = burin_dim(axis);
    else if (is_unit == BURIN_MAYBE)
      doubtful = axis;
  }
  if (doubtful >= 0 &&
      !is_rank_settled(self, burin_node_get_output(node, 0), shape.rank - axes.rank))
    burin_batch_refuse(self, _("it has no axes, and axis %d may or may not have size 1"), doubtful);
  return axes;
}

static void
set_axes_or_pass(BurinBatch *self, BurinNode *node, const BurinSizes *axes)
{
  if (axes->rank == 0)
    burin_batch_become_identity(self, node);
  else
    burin_batch_set_operand(self, node, "axes", axes);
}

void
burin_follow_squeeze(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int rank = burin_batch_get_rank(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  if (!burin_batch_require_constants(self, &axes))
    return;
  if (axes.rank == 0) {
    axes = find_unit_axes(self, node);
    set_axes_or_pass(self, node, &axes);
  }
  int lane = burin_axes_count_others(&axes, rank, items.axis);
  if (items.kind == BURIN_ITEMS_MERGED && burin_axes_find(&axes, rank, items.axis) < 0) {
    burin_batch_finish(self, node, burin_items_on_axis(items, lane));
    return;
  }
  if (self->old_count > 1) {
    burin_batch_refuse(self, _("it mixes the items"));
  } else if (items.kind == BURIN_ITEMS_STACKED) {
    burin_batch_shift_axes(self, node, &axes);
  } else {
    axes = burin_axes_remove(&axes, rank, items.axis);
    set_axes_or_pass(self, node, &axes);
  }
  burin_batch_finish(self, node, burin_items_on_axis(burin_items_stacked(), lane));
  if (!burin_batch_has_failed(self))
    burin_batch_bring_forward(self, burin_node_get_output(node, 0), lane);
}

void
burin_follow_unsqueeze(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axes");
  int rank = burin_batch_get_rank(self, node, 0) + axes.rank;
  if (!burin_batch_require_constants(self, &axes))
    return;
  if (items.kind == BURIN_ITEMS_MERGED) {
    int lane = 0;
    while (burin_axes_count_others(&axes, rank, lane + 1) <= items.axis)
      lane++;
    items = burin_items_on_axis(items, lane);
  } else if (burin_axes_find(&axes, rank, 0) >= 0) {
    axes = burin_axes_remove(&axes, rank, 0);
    set_axes_or_pass(self, node, &axes);
    items = burin_items_on_axis(items, 0);
  } else {
    burin_batch_shift_axes(self, node, &axes);
  }
  burin_batch_finish(self, node, items);
}

void
burin_follow_transpose(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int rank = burin_batch_get_rank(self, node, 0);
  BurinSizes perm = burin_batch_read_operand(self, node, "perm");
  if (perm.rank == 0)
    for (; perm.rank < rank; perm.rank++)
      perm.dims[perm.rank] = burin_dim(rank - 1 - perm.rank);
  if (items.kind == BURIN_ITEMS_MERGED) {
    items.axis = MAX(burin_axes_find(&perm, rank, items.axis), 0);
  } else if (perm.rank == rank) {
    BurinSizes shifted = {.rank = rank + 1};
    for (int i = 0; i < rank; i++)
      shifted.dims[i + 1] = burin_dim_add(perm.dims[i], burin_dim(1));
    burin_batch_set_operand(self, node, "perm", &shifted);
  }
  burin_batch_finish(self, node, items);
}
