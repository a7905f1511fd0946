/* The two ways through a node that the rules share: in a lane, or stacked. */
#include "edit/batch/burin-batch-rules.h"

static gboolean
is_data(BurinNode *node, guint slot)
{
  return burin_node_get_input(node, slot) &&
         burin_role_takes_items(burin_node_get_batch_role(node, slot));
}

typedef struct {
  BurinLaneFunc lane_of;
  BurinFit fit;
  BurinItems items; /* of the result */
} Lane;

/* The axis of the operand that runs in the lane, or -1. */
static int
find_axis_in_lane(BurinBatch *self, BurinNode *node, guint slot, const Lane *lane)
{
  int rank = burin_batch_get_rank(self, node, slot);
  for (int axis = 0; axis < (rank < 0 ? BURIN_MAX_ITEM_RANK : rank); axis++)
    if (lane->lane_of(self, node, slot, axis) == lane->items.axis)
      return axis;
  return -1;
}

static gboolean
sizes_fit(const Lane *lane, BurinDim a, BurinDim b)
{
  return lane->fit == BURIN_FIT_EQUAL ? burin_dim_equal(a, b) != BURIN_NO : burin_sizes_match(a, b);
}

/* The axis along which a shared operand has to be repeated, or -1. */
static int
find_axis_to_repeat(BurinBatch *self, BurinNode *node, guint slot, const Lane *lane)
{
  BurinValue *operand = burin_node_get_input(node, slot);
  if (!is_data(node, slot) || burin_items_are_held(burin_batch_get_items(self, operand)))
    return -1;
  int axis = find_axis_in_lane(self, node, slot, lane);
  gboolean spreads = axis >= 0 && lane->fit == BURIN_FIT_BROADCAST &&
                     burin_dim_is(burin_batch_get_shape(self, operand).dims[axis], 1);
  return spreads ? -1 : axis;
}

static gboolean
operand_fits(BurinBatch *self, BurinNode *node, guint slot, const Lane *lane)
{
  BurinItems items = burin_batch_get_operand_items(self, node, slot);
  if (is_data(node, slot) && burin_items_are_held(items))
    return items.kind == BURIN_ITEMS_MERGED &&
           lane->lane_of(self, node, slot, items.axis) == lane->items.axis &&
           burin_sizes_match(items.runs, lane->items.runs) &&
           sizes_fit(lane, items.size, lane->items.size);

  int axis = find_axis_to_repeat(self, node, slot, lane);
  if (axis < 0)
    return TRUE;
  BurinDim size = burin_batch_get_shape(self, burin_node_get_input(node, slot)).dims[axis];
  return sizes_fit(lane, size, burin_dim_mul(lane->items.size, burin_dim(self->old_count)));
}

gboolean
burin_batch_keep_lane(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of, BurinFit fit)
{
  guint n_inputs = burin_node_get_n_inputs(node);
  Lane lane = {.lane_of = lane_of, .fit = fit, .items.axis = -1};
  for (guint slot = 0; slot < n_inputs && lane.items.axis < 0; slot++) {
    BurinItems items = burin_batch_get_operand_items(self, node, slot);
    if (is_data(node, slot) && items.kind == BURIN_ITEMS_MERGED)
      lane.items = burin_items_on_axis(items, lane_of(self, node, slot, items.axis));
  }
  if (lane.items.axis < 0)
    return FALSE;
  for (guint slot = 0; slot < n_inputs; slot++)
    if (!operand_fits(self, node, slot, &lane))
      return FALSE;

  for (guint slot = 0; slot < n_inputs; slot++) {
    int axis = find_axis_to_repeat(self, node, slot, &lane);
    if (axis >= 0)
      burin_batch_set_input(self, node, slot,
                            burin_batch_arrange(self, burin_node_get_input(node, slot),
                                                burin_items_on_axis(lane.items, axis)));
  }
  burin_batch_finish(self, node, lane.items);
  return TRUE;
}

gboolean
burin_batch_may_separate(BurinBatch *self, BurinNode *node)
{
  gboolean was_single = self->old_count == 1 && !self->was_open;
  /* Items are stacked only behind a node that could not take more than one. */
  for (guint slot = 0; self->was_open && slot < burin_node_get_n_inputs(node); slot++)
    was_single |= burin_batch_get_operand_items(self, node, slot).kind == BURIN_ITEMS_STACKED;
  return was_single || burin_batch_refuse(self, _("it mixes the items"));
}

int
burin_batch_find_highest_rank(BurinBatch *self, BurinNode *node)
{
  int rank = -1;
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++)
    if (is_data(node, slot))
      rank = MAX(rank, burin_batch_get_rank(self, node, slot));
  return rank;
}

gboolean
burin_batch_stack_operands(BurinBatch *self, BurinNode *node, BurinFit fit)
{
  if (!burin_batch_may_separate(self, node))
    return FALSE;
  if (burin_node_is_microsoft(node))
    return burin_batch_refuse(self, _("it mixes the items"));
  int rank = fit == BURIN_FIT_BROADCAST ? burin_batch_find_highest_rank(self, node) : 0;
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
    BurinValue *operand = burin_node_get_input(node, slot);
    if (is_data(node, slot) &&
        (fit != BURIN_FIT_BROADCAST || burin_items_are_held(burin_batch_get_items(self, operand))))
      burin_batch_set_input(self, node, slot, burin_batch_stack_to_rank(self, operand, rank));
  }
  return !burin_batch_has_failed(self);
}

static void
describe_unknown_result(BurinBatch *self, BurinNode *node, guint index, BurinItems items)
{
  const char *ranks = burin_node_get_batch_rule(node)->result_ranks;
  int rank = ranks ? g_ascii_digit_value(burin_letter_for_slot(ranks, index))
                   : burin_batch_find_highest_rank(self, node);
  BurinSizes shape = burin_sizes_unknown(rank);
  burin_batch_describe(self, burin_node_get_output(node, index), items, &shape);
}

void
burin_batch_finish(BurinBatch *self, BurinNode *node, BurinItems items)
{
  if (burin_batch_has_failed(self))
    return;
  const BurinBatchRule *rule = burin_node_get_batch_rule(node);
  burin_analysis_add_node(self->types, node);
  const GError *failure = burin_analysis_get_failure(self->types, node);
  if (failure && failure->code != BURIN_ERROR_UNSUPPORTED) {
    burin_batch_refuse(self, "%s", failure->message);
    return;
  }
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    items.is_for_one |= burin_batch_get_operand_items(self, node, i).is_for_one;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    if (rule && rule->result_lanes && burin_items_are_held(items))
      items.axis = MAX(burin_node_get_result_lane(node, i), 0);
    BurinType *type = burin_analysis_get_value_type(self->types, result);
    gboolean lacks_rule = failure || (burin_node_is_microsoft(node) && (!type || type->rank < 0));
    if (result && lacks_rule && rule && burin_items_are_held(items))
      describe_unknown_result(self, node, i, items);
    else if (result)
      burin_batch_set_items(self, result, items);
  }
}

int
burin_node_get_axis(BurinNode *node, int rank)
{
  const BurinSignature *signature = burin_node_get_signature(node);
  const BurinAttributeSpec *spec =
      signature ? burin_signature_find_attribute(signature, "axis") : NULL;
  gint64 axis = burin_node_get_int(node, "axis", spec && spec->has_default ? spec->i : -1);
  return CLAMP(axis < 0 ? axis + rank : axis, 0, MAX(rank, 0));
}

void
burin_node_set_axis(BurinNode *node, int axis)
{
  burin_node_take_attribute(node, burin_attribute_new_int("axis", axis));
}

void
burin_batch_keep_or_shift(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of, BurinFit fit,
                          int axis)
{
  if (burin_batch_keep_lane(self, node, lane_of, fit) ||
      !burin_batch_stack_operands(self, node, fit))
    return;
  burin_node_set_axis(node, axis + 1);
  burin_batch_finish(self, node, burin_items_stacked());
}

void
burin_batch_shift_axes(BurinBatch *self, BurinNode *node, const BurinSizes *axes)
{
  BurinSizes shifted = *axes;
  for (int i = 0; i < axes->rank; i++)
    shifted.dims[i] = burin_dim_add(axes->dims[i], burin_dim(axes->dims[i].value >= 0));
  if (axes->rank > 0)
    burin_batch_set_operand(self, node, "axes", &shifted);
}

gboolean
burin_batch_can_lie(BurinBatch *self, BurinValue *value, BurinItems wanted)
{
  BurinItems items = burin_batch_get_items(self, value);
  BurinDim size = burin_batch_get_shape(self, value).dims[wanted.axis];
  if (wanted.kind != BURIN_ITEMS_MERGED || items.is_empty || burin_sizes_match(size, wanted.size))
    return TRUE;
  return !burin_items_are_held(items) &&
         burin_sizes_match(size, burin_dim_mul(wanted.size, burin_dim(self->old_count)));
}

BurinValue *
burin_batch_arrange_like(BurinBatch *self, BurinNode *node, BurinValue *value, BurinItems wanted)
{
  BurinItems items = burin_batch_get_items(self, value);
  if (!burin_items_are_held(wanted) || burin_items_lie_alike(items, wanted))
    return value;
  if (!burin_batch_can_lie(self, value, wanted))
    burin_batch_refuse(self, _("it mixes the items"));
  else if (!burin_items_are_held(items) || self->old_count == 1 ||
           burin_batch_may_separate(self, node))
    return burin_batch_arrange(self, value, wanted);
  return value;
}

void
burin_batch_keep_or_enter_lane(BurinBatch *self, BurinNode *node, BurinLaneFunc lane_of,
                               BurinFit fit, int wanted)
{
  if (burin_batch_keep_lane(self, node, lane_of, fit) || !burin_batch_may_separate(self, node))
    return;
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
    BurinValue *operand = burin_node_get_input(node, slot);
    int rank = burin_batch_get_rank(self, node, slot);
    for (int axis = 0; axis < rank; axis++)
      if (burin_items_are_held(burin_batch_get_items(self, operand)) &&
          lane_of(self, node, slot, axis) == wanted)
        burin_batch_set_input(self, node, slot, burin_batch_merge(self, operand, axis));
  }
  if (!burin_batch_keep_lane(self, node, lane_of, fit))
    burin_batch_refuse(self, _("it mixes the items"));
}
