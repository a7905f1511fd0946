/* Follows what is computed from shapes. Such a value now holds the number of items. Where that is
 * right, as in the target of a Reshape, it stays; any other reader gets what one item would give.
 */
#include "edit/batch/burin-batch-rules.h"

/* Bounds the recursion that makes a value for one item. */
#define MAX_DEPTH 200

static BurinValue *
add_item_shape(BurinBatch *self, BurinNode *node)
{
  BurinValue *data = burin_node_get_input(node, 0);
  int rank = burin_batch_get_rank(self, node, 0);
  if (rank < 0) {
    burin_batch_refuse(self, _("the shape of “%s” is not known"), burin_value_get_name(data));
    return data;
  }
  gint64 start = burin_node_get_int(node, "start", 0);
  gint64 end = burin_node_get_int(node, "end", rank);
  start = CLAMP(start < 0 ? start + rank : start, 0, rank);
  end = CLAMP(end < 0 ? end + rank : end, start, rank);
  BurinEntrySize sizes[BURIN_MAX_RANK] = {{0}};
  for (int axis = start; axis < end; axis++)
    sizes[axis - start] = burin_batch_measure(self, data, axis);
  return burin_batch_join(self, end - start, sizes);
}

static gboolean
is_free_of_count(BurinBatch *self, BurinDim size)
{
  return burin_dim_is_known(size) && !burin_batch_is_in_size(self, size);
}

static gboolean
has_content_free_of_count(BurinBatch *self, BurinValue *value)
{
  BurinFact *fact = burin_analysis_get_fact(self->types, value);
  if (!fact || !(fact->content || fact->ratios))
    return fact && (fact->tensor || fact->weight);
  for (gint64 i = 0; i < burin_type_count(fact->type).value; i++) {
    BurinRatio ratio = fact->ratios ? fact->ratios[i] : (BurinRatio){.top = fact->content[i]};
    if (!is_free_of_count(self, ratio.top) || !is_free_of_count(self, ratio.bottom))
      return FALSE;
  }
  return TRUE;
}

static void
mark_counted(BurinBatch *self, BurinNode *node, guint depth)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    if (result && !has_content_free_of_count(self, result))
      burin_batch_set_items(self, result,
                            (BurinItems){.kind = BURIN_ITEMS_COUNTED, .depth = depth});
  }
}

void
burin_follow_shape(BurinBatch *self, BurinNode *node)
{
  burin_analysis_add_node(self->types, node);
  if (burin_node_is(node, "Size") ||
      burin_batch_get_operand_items(self, node, 0).kind != BURIN_ITEMS_STACKED) {
    mark_counted(self, node, 0);
    return;
  }
  BurinValue *result = burin_node_get_output(node, 0);
  BurinValue *shape = add_item_shape(self, node);
  burin_batch_detach(self, result);
  burin_batch_define(self, result, shape);
}

/* Whether the node makes one copy of a shared value for each item, as `h0.expand(batch, -1)`. */
static gboolean
follow_copies(BurinBatch *self, BurinNode *node)
{
  gboolean fills = burin_node_is(node, "ConstantOfShape");
  gboolean tiles = burin_node_is(node, "Tile");
  BurinValue *sizes = burin_node_get_input(node, fills ? 0 : 1);
  BurinValue *data = fills ? NULL : burin_node_get_input(node, 0);
  if (!(fills || tiles || burin_node_is(node, "Expand")) ||
      burin_batch_get_items(self, data).kind != BURIN_ITEMS_SHARED)
    return FALSE;

  BurinSizes target = burin_batch_read_vector(self, sizes);
  BurinSizes source = fills ? burin_sizes_unknown(0) : burin_batch_get_shape(self, data);
  for (int place = 0; source.rank >= 0 && place < target.rank; place++) {
    BurinDim each = burin_size_divide_exactly(target.dims[place], self->count);
    int source_axis = place + source.rank - target.rank;
    BurinDim given = source_axis < 0 ? burin_dim(1) : source.dims[source_axis];
    if (is_free_of_count(self, each) && burin_batch_is_only_at(self, sizes, place) &&
        (tiles || burin_dim_is(given, 1))) {
      BurinDim size = burin_dim_mul(each, given);
      burin_batch_finish(self, node,
                         burin_items_merged(MAX(place, source_axis), size, burin_dim(1)));
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
has_fixed_results(BurinBatch *self, BurinNode *node)
{
  gint64 dims[BURIN_MAX_RANK];
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinType *type = burin_analysis_get_value_type(self->types, burin_node_get_output(node, i));
    if (!burin_type_get_fixed(type, dims))
      return FALSE;
  }
  return !burin_analysis_get_failure(self->types, node);
}

static void
switch_to_one(BurinBatch *self, BurinNode *node, guint slot)
{
  BurinValue *value = burin_node_get_input(node, slot);
  if (burin_batch_get_items(self, value).kind != BURIN_ITEMS_COUNTED)
    return;
  burin_batch_set_input(self, node, slot, burin_batch_get_for_one(self, value));
  self->mend = _("reads the sizes of one item");
}

void
burin_batch_follow_sizes(BurinBatch *self, BurinNode *node)
{
  guint depth = 0;
  if (follow_copies(self, node))
    return;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    depth = MAX(depth, burin_batch_get_operand_items(self, node, i).depth + 1);
  burin_analysis_add_node(self->types, node);
  if (depth <= MAX_DEPTH && has_fixed_results(self, node)) {
    mark_counted(self, node, depth);
    return;
  }
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    switch_to_one(self, node, i);
  burin_batch_finish(self, node, (BurinItems){.kind = BURIN_ITEMS_SHARED});
}

static BurinValue *
add_constant_like(BurinBatch *self, BurinValue *model, const BurinSizes *content)
{
  gint64 dims[BURIN_MAX_RANK];
  BurinType *type = burin_analysis_get_value_type(self->types, model);
  if (content->rank < 0 || !burin_type_get_fixed(type, dims))
    return NULL;
  g_autoptr(BurinTensor) tensor = burin_tensor_new(type->dtype, type->rank, dims, NULL);
  for (int i = 0; tensor && i < content->rank; i++) {
    BurinDim entry = burin_dim_substitute(content->dims[i], self->with_one);
    if (!burin_dim_is_constant(entry))
      return NULL;
    burin_tensor_set_int(tensor, i, entry.value);
  }
  return tensor ? burin_batch_add_constant(self, tensor) : NULL;
}

static BurinValue *
compute_again(BurinBatch *self, BurinValue *value)
{
  BurinNode *original = burin_value_get_producer(value);
  BurinNode *copy = burin_node_new(self->model, burin_node_get_domain(original),
                                   burin_node_get_op_type(original));
  for (guint i = 0; i < burin_node_get_n_attributes(original); i++)
    burin_node_take_attribute(copy, g_object_ref(burin_node_get_attribute(original, i)));
  for (guint i = 0; i < burin_node_get_n_inputs(original); i++)
    burin_node_set_input(copy, i, burin_batch_get_for_one(self, burin_node_get_input(original, i)));
  for (guint i = 0; i < burin_node_get_n_outputs(original); i++)
    burin_node_set_output(copy, i, burin_value_new_unique(self->model, "for_one_item"));
  BurinList *nodes = burin_graph_get_nodes(self->graph);
  burin_list_insert(nodes, burin_list_find(nodes, original), copy);
  burin_analysis_add_node(self->types, copy);
  return burin_node_get_output(copy, burin_value_get_producer_index(value));
}

static BurinValue *
make_for_one(BurinBatch *self, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  BurinSizes content = burin_batch_read_vector(self, value);
  BurinValue *constant = add_constant_like(self, value, &content);
  if (constant)
    return constant;
  if (burin_node_is(producer, "Shape"))
    return add_item_shape(self, producer);
  if (!burin_node_is(producer, "Size"))
    return compute_again(self, value);
  BurinValue *count = burin_batch_count_items(self).value;
  count = burin_batch_add_with_axes(self, "Squeeze", count, 1, (gint64[]){0});
  self->next = burin_list_next(producer);
  return burin_batch_add(self, "Div", value, count);
}

BurinValue *
burin_batch_get_for_one(BurinBatch *self, BurinValue *value)
{
  BurinItems items = burin_batch_get_items(self, value);
  if (items.kind != BURIN_ITEMS_COUNTED)
    return value;
  if (self->was_open) {
    burin_batch_refuse(self, _("it computes with the number of items"));
    return value;
  }
  /* A trial that was taken back may have made it. */
  if (items.for_one && burin_value_get_graph(items.for_one))
    return items.for_one;

  BurinGraph *graph = self->graph;
  BurinNode *next = self->next;
  self->graph = burin_value_get_graph(value);
  self->next = burin_value_get_producer(value);
  items.for_one = make_for_one(self, value);
  self->graph = graph;
  self->next = next;
  if (burin_batch_has_failed(self))
    return value;
  g_ptr_array_add(self->loose, items.for_one);
  burin_batch_set_items(self, items.for_one, (BurinItems){.is_for_one = TRUE});
  burin_batch_set_items(self, value, items);
  return items.for_one;
}

/* Among several old items, a node that read their number would now give something else. The one
 * exception is how exporters spell indexing: a Gather from all items, and a Reshape after it. */
void
burin_batch_use_for_one(BurinBatch *self, BurinNode *node, guint slot)
{
  BurinItems items = burin_batch_get_operand_items(self, node, slot);
  gboolean reads_count =
      items.kind == BURIN_ITEMS_COUNTED || (items.kind == BURIN_ITEMS_SHARED && items.is_for_one);
  gboolean indexes = slot == 1 && (burin_node_is(node, "Gather") || burin_node_is(node, "Reshape"));
  if (self->old_count > 1 && reads_count && !indexes)
    burin_batch_refuse(self, _("it computes with the number of items"));
  else
    switch_to_one(self, node, slot);
}

/* For a vector whose entry at @place is about to be replaced. */
static void
keep_other_entries(BurinBatch *self, BurinNode *node, guint slot, int place)
{
  if (burin_batch_is_only_at(self, burin_node_get_input(node, slot), place))
    switch_to_one(self, node, slot);
  else
    burin_batch_use_for_one(self, node, slot);
}

gboolean
burin_batch_is_only_at(BurinBatch *self, BurinValue *vector, int place)
{
  if (burin_batch_get_items(self, vector).kind != BURIN_ITEMS_COUNTED)
    return TRUE;
  BurinSizes content = burin_batch_read_vector(self, vector);
  for (int i = 0; i < content.rank; i++)
    if (i != place && !is_free_of_count(self, content.dims[i]))
      return FALSE;
  return content.rank >= 0;
}

static BurinValue *
add_all_but_one(BurinBatch *self, BurinValue *model, gint64 others, int place, gint64 entry)
{
  BurinSizes content = burin_batch_read_vector(self, model);
  for (int i = 0; i < content.rank; i++)
    content.dims[i] = burin_dim(i == place ? entry : others);
  return add_constant_like(self, model, &content);
}

void
burin_batch_set_entry(BurinBatch *self, BurinNode *node, guint slot, int place, gint64 entry)
{
  keep_other_entries(self, node, slot, place);
  BurinValue *vector = burin_node_get_input(node, slot);
  BurinSizes content = burin_batch_read_vector(self, vector);
  content.dims[place] = burin_dim(entry);
  BurinValue *changed = add_constant_like(self, vector, &content);
  if (!changed) {
    BurinValue *kept =
        burin_batch_add(self, "Mul", vector, add_all_but_one(self, vector, 1, place, 0));
    changed = burin_batch_add(self, "Add", kept, add_all_but_one(self, vector, 0, place, entry));
  }
  burin_batch_set_input(self, node, slot, changed);
  self->mend = _("takes its sizes from the batch");
}

void
burin_batch_scale_entry(BurinBatch *self, BurinNode *node, guint slot, int place)
{
  BurinSizes content = burin_batch_read_vector(self, burin_node_get_input(node, slot));
  gboolean is_for_old_count = !burin_batch_is_in_size(self, content.dims[place]) &&
                              !burin_batch_get_operand_items(self, node, slot).is_for_one;
  keep_other_entries(self, node, slot, place);
  BurinValue *vector = burin_node_get_input(node, slot);
  if (is_for_old_count && self->old_count > 1)
    vector = burin_batch_add(self, "Div", vector,
                             add_all_but_one(self, vector, 1, place, self->old_count));
  vector = burin_batch_add(self, "Mul", vector, burin_batch_add_factors(self, content.rank, place));
  burin_batch_set_input(self, node, slot, vector);
  self->mend = _("takes its sizes from the batch");
}
