/* What is known of each value: how it holds the items, one item's shape, and small contents. */
#include "edit/batch/burin-batch-private.h"

BurinItems
burin_items_merged(int axis, BurinDim size, BurinDim runs)
{
  return (BurinItems){.kind = BURIN_ITEMS_MERGED, .axis = axis, .size = size, .runs = runs};
}

BurinItems
burin_items_stacked(void)
{
  return (BurinItems){.kind = BURIN_ITEMS_STACKED, .size = burin_dim(1), .runs = burin_dim(1)};
}

BurinItems
burin_items_on_axis(BurinItems items, int axis)
{
  return burin_items_merged(axis, items.size, items.runs);
}

gboolean
burin_items_lie_alike(BurinItems a, BurinItems b)
{
  if (a.kind != b.kind)
    return FALSE;
  return a.kind != BURIN_ITEMS_MERGED || (a.axis == b.axis && burin_sizes_match(a.size, b.size) &&
                                          burin_sizes_match(a.runs, b.runs));
}

gboolean
burin_sizes_match(BurinDim a, BurinDim b)
{
  return burin_dim_is_known(a) && burin_dim_same(a, b);
}

BurinDim
burin_size_divide_exactly(BurinDim a, BurinDim b)
{
  BurinDim quotient = burin_sizes_match(a, b) ? burin_dim(1) : burin_dim_floor_div(a, b);
  return burin_sizes_match(burin_dim_mul(quotient, b), a) ? quotient : burin_dim_unknown();
}

BurinDim
burin_sizes_multiply(const BurinSizes *sizes, int from, int to)
{
  BurinDim product = burin_dim(1);
  for (int i = from; i < to; i++)
    product = burin_dim_mul(product, i < sizes->rank ? sizes->dims[i] : burin_dim_unknown());
  return product;
}

BurinSizes
burin_sizes_unknown(int rank)
{
  BurinSizes sizes = {.rank = rank <= BURIN_MAX_RANK ? rank : -1};
  for (int i = 0; i < BURIN_MAX_RANK; i++)
    sizes.dims[i] = burin_dim_unknown();
  return sizes;
}

int
burin_axes_find(const BurinSizes *axes, int rank, int axis)
{
  for (int i = 0; i < axes->rank; i++)
    if (burin_dim_is(axes->dims[i], axis) || burin_dim_is(axes->dims[i], axis - rank))
      return i;
  return -1;
}

int
burin_axes_count_others(const BurinSizes *axes, int rank, int axis)
{
  int count = 0;
  for (int before = 0; before < axis; before++)
    count += burin_axes_find(axes, rank, before) < 0;
  return count;
}

BurinSizes
burin_axes_remove(const BurinSizes *axes, int rank, int axis)
{
  BurinSizes others = {.rank = 0};
  for (int i = 0; i < axes->rank; i++)
    if (i != burin_axes_find(axes, rank, axis))
      others.dims[others.rank++] = axes->dims[i];
  return others;
}

BurinItems
burin_batch_get_items(BurinBatch *self, BurinValue *value)
{
  if (!value || burin_object_get_id(value) >= self->items->len)
    return (BurinItems){.kind = BURIN_ITEMS_SHARED};
  return g_array_index(self->items, BurinItems, burin_object_get_id(value));
}

BurinItems
burin_batch_get_operand_items(BurinBatch *self, BurinNode *node, guint slot)
{
  return burin_batch_get_items(self, burin_node_get_input(node, slot));
}

static void
store_items(BurinBatch *self, BurinValue *value, BurinItems items)
{
  if (burin_object_get_id(value) >= self->items->len)
    g_array_set_size(self->items, burin_model_get_n_ids(self->model));
  g_array_index(self->items, BurinItems, burin_object_get_id(value)) = items;
}

static BurinType *
get_element_type(BurinType *type)
{
  return type && type->kind == BURIN_KIND_SEQUENCE ? type->item : type;
}

static BurinSizes
get_shape_with(BurinBatch *self, BurinValue *value, BurinItems items)
{
  BurinType *type = get_element_type(burin_analysis_get_value_type(self->types, value));
  int added = items.kind == BURIN_ITEMS_STACKED;
  if (!type || type->rank < added || type->rank - added > BURIN_MAX_ITEM_RANK ||
      (burin_items_are_held(items) && items.axis >= type->rank))
    return burin_sizes_unknown(-1);
  BurinSizes shape = burin_sizes_unknown(type->rank - added);
  for (int i = 0; i < shape.rank; i++)
    shape.dims[i] = burin_dim_substitute(type->dims[i + added], self->with_one);
  if (items.kind == BURIN_ITEMS_MERGED)
    shape.dims[items.axis] = items.size;
  return shape;
}

BurinSizes
burin_batch_get_shape(BurinBatch *self, BurinValue *value)
{
  return get_shape_with(self, value, burin_batch_get_items(self, value));
}

int
burin_batch_get_rank(BurinBatch *self, BurinNode *node, guint slot)
{
  return burin_batch_get_shape(self, burin_node_get_input(node, slot)).rank;
}

/* An unknown size is at least equal to itself, which is often all that a later node needs. */
static BurinDim
name_if_unknown(BurinDim size, BurinValue *value, int axis)
{
  char name[16];
  if (burin_dim_is_known(size))
    return size;
  g_snprintf(name, sizeof name, "?%d", axis);
  return burin_dim_bounded_symbol(name, burin_object_get_id(value), 0, BURIN_MAX_NAMED_SIZE);
}

void
burin_batch_describe(BurinBatch *self, BurinValue *value, BurinItems items, const BurinSizes *shape)
{
  if (items.axis >= BURIN_MAX_ITEM_RANK) {
    burin_batch_refuse(self, _("“%s” has no axis for the items"), burin_value_get_name(value));
    return;
  }
  items.size = name_if_unknown(items.size, value, items.axis);
  store_items(self, value, items);
  BurinType *known = burin_analysis_get_value_type(self->types, value);
  BurinType *element = get_element_type(known);
  if (shape->rank < 0 || shape->rank > BURIN_MAX_ITEM_RANK ||
      (element && !burin_type_is_tensor(element)))
    return;

  BurinDim dims[BURIN_MAX_RANK];
  int added = items.kind == BURIN_ITEMS_STACKED;
  /* The elements of a sequence need not have one size. */
  for (int i = 0; i < shape->rank; i++)
    dims[i + added] = known == element ? name_if_unknown(shape->dims[i], value, i) : shape->dims[i];
  dims[items.axis] = burin_dim_mul(items.size, self->count);
  g_autoptr(BurinType) tensor = burin_type_new_tensor(
      element ? element->dtype : BURIN_DTYPE_UNDEFINED, shape->rank + added, dims);
  g_autoptr(BurinType) type = known == element
                                  ? burin_type_ref(tensor)
                                  : burin_type_new(known->kind, known->dtype, tensor, -1, NULL);
  burin_analysis_set_value_type(self->types, value, type);
}

void
burin_batch_set_items(BurinBatch *self, BurinValue *value, BurinItems items)
{
  if (!burin_items_are_held(items)) {
    store_items(self, value, items);
    return;
  }
  BurinSizes shape = get_shape_with(self, value, items);
  burin_batch_describe(self, value, items, &shape);
}

void
burin_batch_describe_like(BurinBatch *self, BurinValue *value, BurinValue *model)
{
  burin_analysis_set_value_type(self->types, value,
                                burin_analysis_get_value_type(self->types, model));
  store_items(self, value, burin_batch_get_items(self, model));
}

gboolean
burin_batch_is_in_size(BurinBatch *self, BurinDim size)
{
  return !burin_dim_same(burin_dim_substitute(size, self->with_one), size);
}

BurinSizes
burin_batch_read_vector(BurinBatch *self, BurinValue *value)
{
  BurinFact *fact = burin_analysis_get_fact(self->types, value);
  BurinDim count = fact ? burin_type_count(fact->type) : burin_dim_unknown();
  if (!fact || !burin_dim_is_constant(count) || count.value > BURIN_MAX_RANK)
    return burin_sizes_unknown(-1);
  BurinSizes vector = burin_sizes_unknown(count.value);
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, BURIN_MAX_RANK);
  for (int i = 0; i < vector.rank; i++) {
    if (fact->content)
      vector.dims[i] = fact->content[i];
    else if (tensor && burin_dtype_is_integer(tensor->dtype))
      vector.dims[i] = burin_dim(burin_tensor_get_int(tensor, i));
  }
  return vector;
}

BurinSizes
burin_batch_read_operand(BurinBatch *self, BurinNode *node, const char *name)
{
  const BurinMovedOperand *moved;
  for (guint i = 0; (moved = burin_moved_operand_at(burin_node_get_op_type(node), i)); i++)
    if (g_str_equal(moved->attribute, name) && burin_node_get_input(node, moved->slot))
      return burin_batch_read_vector(self, burin_node_get_input(node, moved->slot));

  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  const gint64 *ints = attribute ? burin_attribute_get_ints(attribute) : NULL;
  BurinSizes vector = burin_sizes_unknown(ints ? (int)burin_attribute_get_count(attribute) : 0);
  for (int i = 0; ints && i < vector.rank; i++)
    vector.dims[i] = burin_dim(ints[i]);
  return vector;
}

gboolean
burin_batch_require_constants(BurinBatch *self, const BurinSizes *sizes)
{
  gboolean are_constant = sizes->rank >= 0;
  for (int i = 0; i < sizes->rank; i++)
    are_constant = are_constant && burin_dim_is_constant(sizes->dims[i]);
  return are_constant ||
         burin_batch_refuse(self, _("what it does with each axis is known only when it runs"));
}
