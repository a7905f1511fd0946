/* Moves the items of a value from one layout to another, and repeats shared values for each item.
 * Any way between two layouts leads through the stacked one. */
#include "edit/batch/burin-batch-private.h"

#include <string.h>

/* An item's part of an axis, as a number of runs of some length. */
typedef struct {
  BurinEntrySize count;
  BurinEntrySize length;
} Runs;

static Runs
measure_runs(BurinBatch *self, BurinEntrySize size, BurinItems items)
{
  BurinDim length = burin_size_divide_exactly(items.size, items.runs);
  Runs runs = {.count.constant = items.runs.value, .length.constant = length.value};
  if (!burin_dim_is_constant(items.runs) && !burin_dim_is_constant(length))
    burin_batch_refuse(self, _("the items lie between two sizes that are not fixed"));
  else if (!burin_dim_is_constant(length))
    runs.length = burin_batch_divide(self, size, runs.count);
  else if (!burin_dim_is_constant(items.runs))
    runs.count = burin_batch_divide(self, size, runs.length);
  return runs;
}

static BurinValue *
move_axis(BurinBatch *self, BurinValue *value, int rank, int from, int to)
{
  gint64 perm[BURIN_MAX_RANK] = {0};
  int other = 0;
  for (int i = 0; i < rank; i++) {
    other += other == from;
    perm[i] = i == to ? from : other++;
  }
  return from == to ? value : burin_batch_add_with_axes(self, "Transpose", value, rank, perm);
}

static BurinValue *
add_axis(BurinBatch *self, BurinValue *value, gint64 axis)
{
  return burin_batch_add_with_axes(self, "Unsqueeze", value, 1, &axis);
}

static void
measure_item(BurinBatch *self, BurinValue *value, int rank, BurinEntrySize *sizes)
{
  for (int i = 0; i < rank; i++)
    sizes[i] = burin_batch_measure(self, value, i);
}

/* Whether stacking the items would leave the elements in their order. */
static gboolean
lie_outermost(const BurinSizes *shape, BurinItems items)
{
  return burin_dim_is(burin_dim_mul(burin_sizes_multiply(shape, 0, items.axis), items.runs), 1);
}

static BurinValue *
stack_merged(BurinBatch *self, BurinValue *value, const BurinSizes *shape)
{
  BurinItems items = burin_batch_get_items(self, value);
  int axis = items.axis;
  if (burin_dim_is(items.size, 1))
    return add_axis(self, move_axis(self, value, shape->rank, axis, 0), axis + 1);

  BurinEntrySize stacked[BURIN_MAX_RANK] = {burin_batch_count_items(self)};
  BurinEntrySize *sizes = stacked + 1;
  measure_item(self, value, shape->rank, sizes);
  if (!lie_outermost(shape, items)) {
    Runs runs = measure_runs(self, sizes[axis], items);
    BurinEntrySize apart[BURIN_MAX_RANK] = {{0}};
    for (int i = 0; i < shape->rank; i++)
      apart[i < axis ? i : i + 2] = sizes[i];
    apart[axis] = runs.count;
    apart[axis + 1] = stacked[0];
    apart[axis + 2] = runs.length;
    value = burin_batch_add_reshape(self, value, shape->rank + 2, apart);
    value = move_axis(self, value, shape->rank + 2, axis + 1, 0);
  }
  return burin_batch_add_reshape(self, value, shape->rank + 1, stacked);
}

static BurinValue *
merge_stacked(BurinBatch *self, BurinValue *value, const BurinSizes *shape, BurinItems wanted)
{
  int axis = wanted.axis;
  if (burin_dim_is(wanted.size, 1)) {
    value = burin_batch_add_with_axes(self, "Squeeze", value, 1, (gint64[]){axis + 1});
    return move_axis(self, value, shape->rank, 0, axis);
  }

  BurinEntrySize sizes[BURIN_MAX_RANK] = {{0}};
  measure_item(self, value, shape->rank, sizes);
  if (!lie_outermost(shape, wanted)) {
    Runs runs = measure_runs(self, sizes[axis], wanted);
    BurinEntrySize apart[BURIN_MAX_RANK] = {burin_batch_count_items(self)};
    for (int i = 0; i < shape->rank; i++)
      apart[i < axis ? i + 1 : i + 2] = sizes[i];
    apart[axis + 1] = runs.count;
    apart[axis + 2] = runs.length;
    value = burin_batch_add_reshape(self, value, shape->rank + 2, apart);
    value = move_axis(self, value, shape->rank + 2, 0, axis + 1);
  }
  sizes[axis] = burin_batch_multiply(self, sizes[axis], burin_batch_count_items(self));
  return burin_batch_add_reshape(self, value, shape->rank, sizes);
}

/* One item's part of a constant that has a part for each of @count items, if they are all equal. */
static BurinTensor *
dup_common_part(BurinTensor *whole, BurinItems items, gint64 count)
{
  gint64 dims[BURIN_MAX_RANK];
  gint64 n_runs = items.runs.value;
  memcpy(dims, whole->dims, whole->rank * sizeof *dims);
  dims[items.axis] /= count;
  g_autoptr(BurinTensor) part = burin_tensor_new(whole->dtype, whole->rank, dims, NULL);
  if (!part || part->count == 0)
    return g_steal_pointer(&part);
  for (int i = 0; i < items.axis; i++)
    n_runs *= dims[i];

  gsize length = burin_tensor_get_bytes(part) / n_runs;
  for (gint64 run = 0; run < n_runs; run++) {
    const char *first = (const char *)whole->data + run * count * length;
    if (memcmp(first, first + length, (count - 1) * length) != 0)
      return NULL;
    memcpy((char *)part->data + run * length, first, length);
  }
  return g_steal_pointer(&part);
}

static gboolean
is_filled_along(BurinBatch *self, BurinValue *value, int axis)
{
  BurinNode *producer = burin_value_get_producer(value);
  while (burin_node_is(producer, "Cast") || burin_node_is(producer, "Identity"))
    producer = burin_value_get_producer(burin_node_get_input(producer, 0));
  if (!burin_node_is(producer, "Expand") && !burin_node_is(producer, "Tile"))
    return burin_node_is(producer, "ConstantOfShape");
  BurinSizes source = burin_batch_get_shape(self, burin_node_get_input(producer, 0));
  int source_axis = axis + source.rank - burin_batch_get_shape(self, value).rank;
  return source.rank >= 0 && (source_axis < 0 || burin_dim_is(source.dims[source_axis], 1));
}

/* For a shared value that was made for the old number of items. */
static BurinValue *
take_one_part(BurinBatch *self, BurinValue *value, BurinItems wanted)
{
  BurinDim size = burin_batch_get_shape(self, value).dims[wanted.axis];
  gboolean fits = wanted.kind == BURIN_ITEMS_MERGED && burin_dim_is_constant(size) &&
                  burin_dim_is_constant(wanted.runs) &&
                  burin_dim_same(size, burin_dim_mul(wanted.size, burin_dim(self->old_count)));
  if (fits && is_filled_along(self, value, wanted.axis)) {
    g_autoptr(BurinTensor) zeros =
        burin_tensor_new_zeros(BURIN_DTYPE_INT64, 1, &wanted.size.value, NULL);
    if (zeros)
      return burin_batch_add_along(self, "Gather", wanted.axis, value,
                                   burin_batch_add_constant(self, zeros));
  }
  BurinFact *fact = fits ? burin_analysis_get_fact(self->types, value) : NULL;
  g_autoptr(BurinTensor) whole = burin_fact_dup_tensor(fact, BURIN_MAX_ELEMENTS);
  g_autoptr(BurinTensor) part = whole && whole->dtype != BURIN_DTYPE_STRING
                                    ? dup_common_part(whole, wanted, self->old_count)
                                    : NULL;
  if (part)
    return burin_batch_add_constant(self, part);
  burin_batch_refuse(self, _("“%s” is not the same for each of the %d items that it was made for"),
                     burin_value_get_name(value), (int)MIN(self->old_count, G_MAXINT));
  return value;
}

static BurinValue *
repeat(BurinBatch *self, BurinValue *value, int rank, int axis)
{
  self->mend = _("gets a shared operand once for each item");
  return burin_batch_add(self, "Tile", value, burin_batch_add_factors(self, rank, axis));
}

static gboolean
check_movable(BurinBatch *self, BurinValue *value, BurinItems wanted)
{
  int rank = burin_batch_get_shape(self, value).rank;
  if (rank < 0 || !burin_type_is_tensor(burin_analysis_get_value_type(self->types, value)))
    return burin_batch_refuse(self, _("the shape of “%s” is not known"),
                              burin_value_get_name(value));
  return wanted.kind == BURIN_ITEMS_STACKED || wanted.axis < rank ||
         burin_batch_refuse(self, _("“%s” has no axis for the items"), burin_value_get_name(value));
}

BurinValue *
burin_batch_arrange(BurinBatch *self, BurinValue *value, BurinItems wanted)
{
  BurinItems items = burin_batch_get_items(self, value);
  if (burin_items_lie_alike(items, wanted) || items.is_empty || !check_movable(self, value, wanted))
    return value;
  gboolean is_shared = !burin_items_are_held(items);
  if (is_shared && self->old_count > 1)
    value = take_one_part(self, value, wanted);
  BurinSizes shape = burin_batch_get_shape(self, value);
  if (burin_batch_has_failed(self))
    return value;

  if (is_shared && wanted.kind == BURIN_ITEMS_MERGED && burin_dim_is(wanted.runs, 1)) {
    value = repeat(self, value, shape.rank, wanted.axis);
  } else {
    if (is_shared)
      value = repeat(self, add_axis(self, value, 0), shape.rank + 1, 0);
    else if (items.kind == BURIN_ITEMS_MERGED)
      value = stack_merged(self, value, &shape);
    if (items.kind != BURIN_ITEMS_STACKED)
      burin_batch_describe(self, value, burin_items_stacked(), &shape);
    if (wanted.kind == BURIN_ITEMS_MERGED)
      value = merge_stacked(self, value, &shape, wanted);
  }
  burin_batch_describe(self, value, wanted, &shape);
  return value;
}

BurinValue *
burin_batch_stack(BurinBatch *self, BurinValue *value)
{
  return burin_batch_arrange(self, value, burin_items_stacked());
}

BurinValue *
burin_batch_stack_to_rank(BurinBatch *self, BurinValue *value, int rank)
{
  gint64 axes[BURIN_MAX_RANK] = {0};
  value = burin_batch_stack(self, value);
  int missing = rank - burin_batch_get_shape(self, value).rank;
  if (missing <= 0 || burin_batch_has_failed(self))
    return value;
  for (int i = 0; i < missing; i++)
    axes[i] = i + 1;
  value = burin_batch_add_with_axes(self, "Unsqueeze", value, missing, axes);
  burin_batch_set_items(self, value, burin_items_stacked());
  return value;
}

BurinValue *
burin_batch_merge(BurinBatch *self, BurinValue *value, int axis)
{
  BurinDim size = burin_batch_get_shape(self, value).dims[axis];
  return burin_batch_arrange(self, value, burin_items_merged(axis, size, burin_dim(1)));
}

void
burin_batch_bring_forward(BurinBatch *self, BurinValue *result, int position)
{
  BurinType *type = burin_analysis_get_value_type(self->types, result);
  if (position > 0 && (!type || type->rank <= position)) {
    burin_batch_refuse(self, _("the shape of “%s” is not known"), burin_value_get_name(result));
    return;
  }
  if (position > 0) {
    int rank = type->rank;
    BurinValue *moved = move_axis(self, burin_batch_detach(self, result), rank, position, 0);
    burin_batch_define(self, result, moved);
  }
  burin_batch_set_items(self, result, burin_items_stacked());
}
