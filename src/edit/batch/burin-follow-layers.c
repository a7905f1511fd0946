/* Items through elementwise operators and layers. */
#include "edit/batch/burin-batch-rules.h"

void
burin_follow_unary(BurinBatch *self, BurinNode *node)
{
  BurinItems items = burin_batch_get_operand_items(self, node, 0);
  BurinSizes shape = burin_batch_get_shape(self, burin_node_get_input(node, 0));
  burin_batch_finish(self, node, items);
  if (burin_node_is_microsoft(node) && !burin_batch_has_failed(self))
    burin_batch_describe(self, burin_node_get_output(node, 0), items, &shape);
}

static int
get_broadcast_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  /* Before opset 7, an attribute could say where the second operand starts. */
  if (slot == 1 && burin_node_find_attribute(node, "axis"))
    return axis + burin_node_get_axis(node, burin_batch_get_rank(self, node, 0));
  return axis + burin_batch_find_highest_rank(self, node) - burin_batch_get_rank(self, node, slot);
}

static gboolean
can_broadcast(BurinNode *node)
{
  int opset = burin_node_get_opset(node);
  if (*burin_node_get_domain(node) || opset >= 8 || burin_node_is(node, "PRelu"))
    return TRUE;
  if (opset < 7)
    return burin_node_get_int(node, "broadcast", 0) != 0;
  return !g_strv_contains((const char *[]){"Max", "Mean", "Min", "Sum", NULL},
                          burin_node_get_op_type(node));
}

void
burin_follow_broadcast(BurinBatch *self, BurinNode *node)
{
  BurinFit fit = can_broadcast(node) ? BURIN_FIT_BROADCAST : BURIN_FIT_EQUAL;
  if (!burin_batch_keep_lane(self, node, get_broadcast_lane, fit) &&
      burin_batch_stack_operands(self, node, fit))
    burin_batch_finish(self, node, burin_items_stacked());
}

/* With the attribute `layout`, a recurrent layer has the batch first in everything. */
static int
read_lane_letter(BurinNode *node, char letter, int rank)
{
  if (letter == BURIN_ROLE_THIRD_LAST)
    return rank - 3;
  if (letter == BURIN_ROLE_FOURTH_LAST)
    return rank - 4;
  if (!g_ascii_isdigit(letter))
    return -1;
  return burin_node_get_int(node, "layout", 0) ? 0 : g_ascii_digit_value(letter);
}

int
burin_node_get_result_lane(BurinNode *node, guint index)
{
  const char *lanes = burin_node_get_batch_rule(node)->result_lanes;
  return read_lane_letter(node, burin_letter_for_slot(lanes ? lanes : "0", index), 0);
}

static int
get_fixed_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  char role = burin_node_get_batch_role(node, slot);
  int rank = burin_batch_get_rank(self, node, slot);
  if (axis != read_lane_letter(node, role, rank) || burin_node_reads_offset(node, slot, rank))
    return -1;
  return burin_node_get_result_lane(node, 0);
}

void
burin_follow_fixed_lanes(BurinBatch *self, BurinNode *node)
{
  gboolean mixes = burin_node_get_int(node, "training_mode", 0) != 0;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    /* Asking for its statistics puts BatchNormalization into training. */
    if (result && burin_node_get_result_lane(node, i) < 0)
      mixes |= burin_value_get_n_uses(result) > 0 || burin_node_is(node, "BatchNormalization");
  }
  if (mixes) {
    burin_batch_refuse(self, _("it mixes the items"));
    return;
  }
  burin_batch_keep_or_enter_lane(self, node, get_fixed_lane, BURIN_FIT_EQUAL,
                                 burin_node_get_result_lane(node, 0));
}

static int
get_row_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  return axis < burin_batch_get_rank(self, node, slot) - 1 ? axis : -1;
}

void
burin_follow_rows(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_enter_lane(self, node, get_row_lane, BURIN_FIT_EQUAL, 0);
}

static int
get_reversal_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int lane = burin_node_get_int(node, "batch_axis", 1) != 0;
  return slot == 1 || axis == lane ? lane : -1;
}

void
burin_follow_reverse_sequence(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_enter_lane(self, node, get_reversal_lane, BURIN_FIT_EQUAL,
                                 get_reversal_lane(self, node, 1, 0));
}

static int
get_fourier_lane(BurinBatch *self, BurinNode *node, guint slot, int axis)
{
  int rank = burin_batch_get_rank(self, node, 0);
  BurinSizes axes = burin_batch_read_operand(self, node, "axis");
  /* The default has changed along with its place. */
  if (axes.rank == 0)
    axes = (BurinSizes){.rank = 1, .dims = {burin_dim(burin_node_get_opset(node) < 20 ? 1 : -2)}};
  gboolean is_lane = burin_dim_is_constant(axes.dims[0]) && burin_axes_find(&axes, rank, axis) < 0;
  return is_lane && axis < rank - 1 ? axis : -1;
}

void
burin_follow_fourier(BurinBatch *self, BurinNode *node)
{
  burin_batch_keep_or_enter_lane(self, node, get_fourier_lane, BURIN_FIT_EQUAL, 0);
}

void
burin_follow_shared_scale(BurinBatch *self, BurinNode *node)
{
  burin_batch_refuse(self, _("it finds one scale for all items together"));
}

void
burin_follow_selection(BurinBatch *self, BurinNode *node)
{
  burin_batch_refuse(self, _("the size of its result may differ from item to item"));
}
