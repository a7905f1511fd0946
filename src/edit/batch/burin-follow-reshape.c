/* Items through a Reshape. An exporter that traced one batch size leaves that number in the target,
 * where nothing marks it. But the elements keep their order, so the items go to the axis that has
 * as many elements before it as they had. */
#include "edit/batch/burin-batch-rules.h"

typedef struct {
  BurinItems items; /* of the data */
  BurinSizes data;  /* its shape with the old number of items */
  BurinSizes target;
  BurinSizes result;  /* with the old number of items */
  BurinDim old_count; /* the number of items that the target was made for */
  gboolean copies;    /* an entry 0 of the target stands for the size of the data */
} Reshaping;

static gboolean
is_copy(const Reshaping *reshaping, int index)
{
  return reshaping->copies && burin_dim_is(reshaping->target.dims[index], 0);
}

static Reshaping
read_reshaping(BurinBatch *self, BurinNode *node)
{
  Reshaping reshaping = {
      .items = burin_batch_get_operand_items(self, node, 0),
      .data = burin_batch_get_shape(self, burin_node_get_input(node, 0)),
      .target = burin_batch_read_operand(self, node, "shape"),
      .old_count =
          burin_dim(burin_batch_get_operand_items(self, node, 1).is_for_one ? 1 : self->old_count),
      .copies = !burin_node_get_int(node, "allowzero", 0),
  };
  BurinSizes *data = &reshaping.data;
  BurinSizes *result = &reshaping.result;
  if (reshaping.items.kind == BURIN_ITEMS_MERGED)
    data->dims[reshaping.items.axis] = burin_dim_mul(reshaping.items.size, reshaping.old_count);

  *result = burin_sizes_unknown(reshaping.target.rank);
  BurinDim rest = burin_dim(1);
  int open = -1;
  for (int i = 0; i < result->rank; i++) {
    BurinDim entry = burin_dim_substitute(reshaping.target.dims[i], self->with_old);
    if (burin_dim_is(entry, -1)) {
      open = i;
    } else {
      result->dims[i] = is_copy(&reshaping, i) ? data->dims[i] : entry;
      rest = burin_dim_mul(rest, result->dims[i]);
    }
  }
  if (open >= 0 && data->rank >= 0)
    result->dims[open] = burin_size_divide_exactly(burin_sizes_multiply(data, 0, data->rank), rest);
  return reshaping;
}

/* How the items would lie on that axis of the result; shared if they cannot. */
static BurinItems
try_place(const Reshaping *reshaping, int place)
{
  BurinDim before = burin_dim_mul(burin_sizes_multiply(&reshaping->data, 0, reshaping->items.axis),
                                  reshaping->items.runs);
  BurinDim runs =
      burin_size_divide_exactly(before, burin_sizes_multiply(&reshaping->result, 0, place));
  BurinDim size = burin_size_divide_exactly(reshaping->result.dims[place], reshaping->old_count);
  gboolean fits = (burin_dim_is(runs, 1) && burin_dim_is(reshaping->old_count, 1)) ||
                  burin_dim_is_known(burin_size_divide_exactly(size, runs));
  if (!fits || burin_dim_is(runs, 0) || burin_dim_is(size, 0))
    return (BurinItems){.kind = BURIN_ITEMS_SHARED};
  return burin_items_merged(place, size, runs);
}

/* A single item fits several places. All give the right result, but the one that the author meant
 * spares later nodes from moving the items again. */
static int
rate_place(BurinBatch *self, const Reshaping *reshaping, BurinItems placed)
{
  const BurinSizes *data = &reshaping->data;
  const BurinSizes *result = &reshaping->result;
  gboolean stays = placed.axis == reshaping->items.axis;
  if (burin_batch_is_in_size(self, reshaping->target.dims[placed.axis]))
    return 6;
  if (burin_dim_is(placed.size, 1))
    return stays ? 5 : 4;
  if (burin_items_lie_alike(burin_items_on_axis(reshaping->items, placed.axis), placed))
    return 3;
  gboolean makes_rows = placed.axis == result->rank - 2 && data->rank > 0 &&
                        burin_dim_same(result->dims[result->rank - 1], data->dims[data->rank - 1]);
  if (makes_rows)
    return 2;
  return burin_dim_is(placed.runs, 1) ? 1 : 0;
}

static BurinItems
place_items(BurinBatch *self, const Reshaping *reshaping)
{
  BurinItems best = {.kind = BURIN_ITEMS_SHARED};
  int best_rating = -1;
  for (int place = 0; place < reshaping->result.rank; place++) {
    BurinItems placed = try_place(reshaping, place);
    if (placed.kind == BURIN_ITEMS_MERGED && rate_place(self, reshaping, placed) > best_rating) {
      best = placed;
      best_rating = rate_place(self, reshaping, placed);
    }
  }
  return best;
}

/* Whether an entry may copy a size that is no longer where or what it was. */
static gboolean
may_copy_wrongly(const Reshaping *reshaping, int place)
{
  for (int i = 0; reshaping->copies && i < reshaping->target.rank; i++) {
    gboolean is_moved = reshaping->items.kind == BURIN_ITEMS_STACKED ||
                        (i == reshaping->items.axis) != (i == place);
    if (is_moved && (is_copy(reshaping, i) || !burin_dim_is_known(reshaping->target.dims[i])))
      return TRUE;
  }
  return FALSE;
}

static gboolean
are_others_above(const BurinSizes *sizes, int place, gint64 bound)
{
  for (int i = 0; i < sizes->rank; i++)
    if (i != place && !(burin_dim_is_constant(sizes->dims[i]) && sizes->dims[i].value > bound))
      return FALSE;
  return TRUE;
}

static void
set_target(BurinBatch *self, BurinNode *node, BurinSizes target, int place, gint64 entry)
{
  target.dims[place] = burin_dim(entry);
  burin_batch_set_operand(self, node, "shape", &target);
  self->mend = _("takes its sizes from the batch");
}

/* Prefers a constant target. Returns FALSE if too little is known of the one that it has. */
static gboolean
mend_target(BurinBatch *self, BurinNode *node, const Reshaping *reshaping, BurinItems placed)
{
  int place = placed.axis;
  BurinDim entry = reshaping->target.dims[place];
  gboolean is_sound = !may_copy_wrongly(reshaping, place);
  gboolean is_only_there = burin_batch_is_only_at(self, burin_node_get_input(node, 1), place);
  gboolean is_open = burin_dim_is(entry, -1) || is_copy(reshaping, place);
  if (is_sound && is_only_there &&
      (is_open || burin_sizes_match(entry, burin_dim_mul(placed.size, self->count))))
    return TRUE;
  if (!is_only_there && (self->old_count > 1 || self->was_open))
    return FALSE;

  if (are_others_above(&reshaping->result, place, 0))
    set_target(self, node, reshaping->result, place, -1);
  else if (!is_sound || !burin_dim_is_known(entry))
    return FALSE;
  else if (is_open)
    burin_batch_use_for_one(self, node, 1);
  else if (reshaping->copies && are_others_above(&reshaping->target, place, -2) &&
           burin_items_lie_alike(placed, reshaping->items))
    set_target(self, node, reshaping->target, place, 0);
  else
    burin_batch_scale_entry(self, node, 1, place);
  return TRUE;
}

/* Right for any target, since an entry that copies moves on with the axis that it copies. */
static void
reshape_stacked(BurinBatch *self, BurinNode *node)
{
  burin_batch_use_for_one(self, node, 1);
  if (!burin_batch_stack_operands(self, node, BURIN_FIT_EQUAL))
    return;
  BurinValue *count = burin_batch_count_items(self).value;
  burin_batch_set_input(
      self, node, 1,
      burin_batch_add_along(self, "Concat", 0, count, burin_node_get_input(node, 1)));
}

void
burin_follow_reshape(BurinBatch *self, BurinNode *node)
{
  Reshaping reshaping = read_reshaping(self, node);
  BurinItems placed = place_items(self, &reshaping);
  if (placed.kind == BURIN_ITEMS_SHARED || !mend_target(self, node, &reshaping, placed)) {
    reshape_stacked(self, node);
    placed = burin_items_stacked();
  }
  burin_batch_finish(self, node, placed);
  if (burin_batch_has_failed(self))
    return;
  BurinValue *result = burin_node_get_output(node, 0);
  burin_batch_describe(self, result, burin_batch_get_items(self, result), &reshaping.result);
}
