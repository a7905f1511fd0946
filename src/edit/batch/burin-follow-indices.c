/* Items through operators that pick by index. An index that stood for the only item has to become
 * each item's own. */
#include "edit/batch/burin-batch-rules.h"

#define RANGE_OPSET 11
#define BATCH_DIMS_OPSET 12

static BurinValue *
add_scalar(BurinBatch *self, double number)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new_scalar(BURIN_DTYPE_INT64, number);
  return burin_batch_add_constant(self, tensor);
}

/* Each item's position in the batch, as stacked items of that rank. */
static BurinValue *
add_item_numbers(BurinBatch *self, int rank)
{
  if (burin_graph_get_opset(self->graph, "") < RANGE_OPSET)
    burin_batch_refuse(self, _("mending it needs opset %d; use set-opset first"), RANGE_OPSET);
  BurinValue *count = burin_batch_count_items(self).value;
  BurinValue *inputs[] = {
      add_scalar(self, 0),
      burin_batch_add_with_axes(self, "Squeeze", count, 1, (gint64[]){0}),
      add_scalar(self, 1),
  };
  BurinNode *range = burin_graph_add_node(self->graph, self->next, "Range", 3, inputs);
  BurinValue *numbers = burin_node_get_output(range, 0);
  burin_analysis_add_node(self->types, range);
  burin_batch_describe(self, numbers, burin_items_stacked(), &(BurinSizes){.rank = 0});
  self->mend = _("gets indices for each item");
  return burin_batch_stack_to_rank(self, numbers, rank);
}

/* Stacked indices into an axis along which the items lie one after the other, each with @size. */
static BurinValue *
offset_indices(BurinBatch *self, BurinValue *indices, BurinEntrySize size)
{
  BurinSizes shape = burin_batch_get_shape(self, indices);
  BurinValue *step = burin_batch_join(self, 1, &size);
  BurinValue *starts = burin_batch_add(self, "Mul", add_item_numbers(self, shape.rank), step);
  BurinValue *wide =
      burin_batch_add_cast(self, burin_batch_stack(self, indices), BURIN_DTYPE_INT64);
  /* A negative index counts from the end of its own item. */
  BurinValue *moved =
      burin_batch_add(self, "Add", burin_batch_add(self, "Mod", wide, step), starts);
  burin_batch_describe(self, moved, burin_items_stacked(), &shape);
  return moved;
}

static int
get_gather_axis(BurinBatch *self, BurinNode *node)
{
  return burin_node_get_axis(node, burin_batch_get_rank(self, node, 0));
}

static int
get_gather_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int own = get_gather_axis(self, node);
  if (slot == 1)
    return own + axis;
  if (axis == own)
    return -1;
  return axis < own ? axis : axis + burin_batch_get_rank(self, node, 1) - 1;
}

/* Constant indices that pick the same from each of the old items become those of the first. */
static void
reduce_to_first_item(BurinBatch *self, BurinNode *node, BurinItems items)
{
  BurinFact *fact = burin_analysis_get_fact(self->types, burin_node_get_input(node, 1));
  g_autoptr(BurinTensor) all = burin_fact_dup_tensor(fact, BURIN_MAX_ELEMENTS);
  if (!all || !burin_dtype_is_integer(all->dtype) || all->rank == 0 ||
      all->dims[0] != self->old_count || !burin_dim_is(items.runs, 1) ||
      !burin_dim_is_constant(items.size) || items.size.value == 0)
    return;
  gint64 each = all->count / self->old_count;
  for (gint64 i = 0; i < all->count; i++) {
    gint64 index = burin_tensor_get_int(all, i);
    if (index < 0 || index / items.size.value != i / each ||
        index % items.size.value != burin_tensor_get_int(all, i % each))
      return;
  }
  gint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < all->rank; i++)
    dims[i] = i == 0 ? 1 : all->dims[i];
  g_autoptr(BurinTensor) first = burin_tensor_new_view(all, 0, all->rank, dims);
  BurinValue *indices = burin_batch_add_constant(self, first);
  burin_batch_set_items(self, indices, (BurinItems){.is_for_one = TRUE});
  burin_batch_set_input(self, node, 1, indices);
}

/* To pick the only item is to pass all of them on. */
static gboolean
pass_items_on(BurinBatch *self, BurinNode *node, BurinItems items)
{
  BurinSizes indices = burin_batch_read_vector(self, burin_node_get_input(node, 1));
  int rank = burin_batch_get_rank(self, node, 1);
  if (!burin_dim_is(items.size, 1) || indices.rank != 1 || rank > 1 ||
      !(burin_dim_is(indices.dims[0], 0) || burin_dim_is(indices.dims[0], -1)))
    return FALSE;
  burin_batch_become_identity(self, node);
  burin_batch_finish(self, node, items);
  if (rank == 0)
    burin_batch_bring_forward(self, burin_node_get_output(node, 0), items.axis);
  return TRUE;
}

static void
gather_by_item_indices(BurinBatch *self, BurinNode *node, int axis)
{
  BurinValue *data = burin_node_get_input(node, 0);
  BurinValue *indices = burin_node_get_input(node, 1);
  if (burin_items_are_held(burin_batch_get_items(self, data))) {
    indices = offset_indices(self, indices, burin_batch_measure(self, data, axis));
    burin_batch_set_input(self, node, 0, burin_batch_merge(self, data, axis));
  }
  burin_batch_set_input(self, node, 1, burin_batch_stack(self, indices));
  burin_batch_finish(self, node, burin_items_on_axis(burin_items_stacked(), axis));
  if (!burin_batch_has_failed(self))
    burin_batch_bring_forward(self, burin_node_get_output(node, 0), axis);
}

void
burin_follow_gather(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  int axis = get_gather_axis(self, node);
  if (burin_batch_keep_lane(self, node, get_gather_lane, BURIN_FIT_EQUAL))
    return;
  gboolean picks_items = items.kind == BURIN_ITEMS_MERGED && items.axis == axis;
  if (picks_items && self->old_count > 1)
    reduce_to_first_item(self, node, items);
  BurinItems picks = burin_batch_get_operand_items(self, node, 1);
  if (!(picks_items && picks.is_for_one) && !burin_batch_may_separate(self, node))
    return;
  if (burin_items_are_held(picks)) {
    gather_by_item_indices(self, node, axis);
  } else if (!picks_items || !pass_items_on(self, node, items)) {
    burin_batch_set_input(self, node, 0, burin_batch_stack(self, burin_node_get_input(node, 0)));
    burin_node_set_axis(node, axis + 1);
    burin_batch_finish(self, node, burin_items_stacked());
  }
}

/* How many axes of the data each list of indices names; -1 if that is not known. */
static int
get_index_depth(BurinBatch *self, BurinNode *node)
{
  BurinSizes shape = burin_batch_get_shape(self, burin_node_get_input(node, 1));
  BurinDim depth = shape.rank > 0 ? shape.dims[shape.rank - 1] : burin_dim_unknown();
  return burin_dim_is_constant(depth) && depth.value <= BURIN_MAX_RANK ? depth.value : -1;
}

/* Starts each of the stacked lists of indices with the number of its item. */
static void
name_item_in_indices(BurinBatch *self, BurinNode *node)
{
  BurinValue *indices = burin_node_get_input(node, 1);
  int rank = burin_batch_get_rank(self, node, 1);
  BurinEntrySize sizes[BURIN_MAX_RANK] = {{0}};
  for (int i = 0; i < rank; i++)
    sizes[i] =
        i < rank - 1 ? burin_batch_measure(self, indices, i) : (BurinEntrySize){.constant = 1};
  BurinValue *numbers = add_item_numbers(self, rank);
  numbers = burin_batch_add(self, "Expand", numbers, burin_batch_join(self, rank, sizes));
  burin_batch_set_input(self, node, 1,
                        burin_batch_add_along(self, "Concat", rank, numbers, indices));
}

static int
get_gather_nd_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int n_lists = burin_batch_get_rank(self, node, 1) - 1;
  gint64 batch_dims = CLAMP(burin_node_get_int(node, "batch_dims", 0), 0, BURIN_MAX_RANK);
  int depth = get_index_depth(self, node);
  if (slot == 1)
    return axis < n_lists ? axis : -1;
  if (axis < batch_dims)
    return axis;
  return depth >= 0 && axis >= batch_dims + depth ? n_lists + axis - batch_dims - depth : -1;
}

void
burin_follow_gather_nd(BurinBatch *self, BurinNode *node)
{
  if (burin_batch_keep_lane(self, node, get_gather_nd_lane, BURIN_FIT_ANY) ||
      !burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    return;
  gint64 batch_dims = CLAMP(burin_node_get_int(node, "batch_dims", 0), 0, BURIN_MAX_RANK);
  if (burin_node_get_opset(node) >= BATCH_DIMS_OPSET)
    burin_node_take_attribute(node, burin_attribute_new_int("batch_dims", batch_dims + 1));
  else
    name_item_in_indices(self, node);
  burin_batch_finish(self, node, burin_items_stacked());
}

static int
get_scatter_nd_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int n_lists = burin_batch_get_rank(self, node, 1) - 1;
  int depth = get_index_depth(self, node);
  int lane = slot == 2 ? axis - n_lists + depth : axis;
  return slot != 1 && depth >= 0 && lane >= depth ? lane : -1;
}

void
burin_follow_scatter_nd(BurinBatch *self, BurinNode *node)
{
  if (burin_batch_keep_lane(self, node, get_scatter_nd_lane, BURIN_FIT_EQUAL) ||
      !burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    return;
  name_item_in_indices(self, node);
  burin_batch_finish(self, node, burin_items_stacked());
}

void
burin_follow_roi_align(BurinBatch *self, BurinNode *node)
{
  BurinValue *images = burin_node_get_input(node, 0);
  BurinValue *owners = burin_node_get_input(node, 2);
  if (!burin_batch_may_separate(self, node))
    return;
  if (burin_items_are_held(burin_batch_get_items(self, images))) {
    owners = offset_indices(self, owners, burin_batch_measure(self, images, 0));
    burin_batch_set_input(self, node, 0, burin_batch_merge(self, images, 0));
  }
  burin_batch_set_input(self, node, 1, burin_batch_merge(self, burin_node_get_input(node, 1), 0));
  burin_batch_set_input(self, node, 2, burin_batch_merge(self, owners, 0));
  burin_batch_finish(self, node, burin_batch_get_operand_items(self, node, 1));
}
