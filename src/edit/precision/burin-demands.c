/* Finds the nodes that need exact inputs, and follows their demands against the flow. */
#include "edit/precision/burin-demands.h"

#include <string.h>

/* A product over no more terms than homogeneous coordinates have is geometry, and no layer. */
#define MAX_GEOMETRY_TERMS 4
/* A factor beyond this, or its inverse, tells that the other operand is not of the usual size. */
#define RESCALING_FACTOR 1024.0

typedef struct {
  const BurinFlow *flow;
  const BurinFloatFormat *format;
  const BurinValueRange *ranges;
  BurinDemand *demands;
  GPtrArray *pending; /* values whose demand has risen */
} DemandWalk;

static gboolean
has_short_axis(const BurinType *type, int from_end)
{
  if (!burin_type_is_tensor(type) || type->rank < from_end)
    return FALSE;
  BurinDim size = type->dims[type->rank - from_end];
  return burin_dim_is_constant(size) && size.value <= MAX_GEOMETRY_TERMS;
}

static gboolean
is_outer_product(const char *equation)
{
  const char *arrow = strstr(equation, "->");
  for (const char *at = equation; arrow && at < arrow; at++)
    if (g_ascii_isalpha(*at) && !strchr(arrow, *at))
      return FALSE;
  return arrow != NULL;
}

/* A product of inputs and whole numbers alone counts or selects. */
static gboolean
has_learnt_operand(BurinNode *node, const BurinValueRange *ranges)
{
  for (guint i = 0; i < 2; i++) {
    BurinValue *operand = burin_node_get_input(node, i);
    if (operand &&
        !(ranges[burin_object_get_id(operand)].traits & (BURIN_RANGE_RAW | BURIN_RANGE_WHOLE)))
      return TRUE;
  }
  return FALSE;
}

gboolean
burin_node_is_layer(BurinNode *node, const BurinFlow *flow, const BurinValueRange *ranges)
{
  if (burin_node_get_role(node) == BURIN_ROLE_PRODUCT && !has_learnt_operand(node, ranges))
    return FALSE;
  const BurinType *left = burin_flow_get_value_type(flow, burin_node_get_input(node, 0));
  const BurinType *right = burin_flow_get_value_type(flow, burin_node_get_input(node, 1));
  /* These have no weights, and between quantised products they would round for no gain. */
  if (g_strv_contains((const char *[]){"GroupQueryAttention", "MultiHeadAttention", NULL},
                      burin_node_get_op_type(node)))
    return FALSE;
  if (burin_node_is(node, "Einsum"))
    return !is_outer_product(burin_node_get_string(node, "equation", ""));
  if (g_str_has_suffix(burin_node_get_op_type(node), "Gemm"))
    return !has_short_axis(right, burin_node_get_int(node, "transB", 0) ? 1 : 2);
  if (burin_node_is(node, "MatMul"))
    return !has_short_axis(left, 1) && !has_short_axis(right, 2);
  return burin_node_is_product(node);
}

static BurinRangeTraits
get_traits(const DemandWalk *self, BurinValue *value)
{
  return value ? self->ranges[burin_object_get_id(value)].traits : 0;
}

static BurinDemandReach
get_reach(BurinPurpose purpose)
{
  switch (purpose) {
  case BURIN_PURPOSE_NONE:
    return BURIN_REACH_NONE;
  case BURIN_PURPOSE_RESCALING:
  case BURIN_PURPOSE_MASK:
  case BURIN_PURPOSE_STATE:
  case BURIN_PURPOSE_WIDE_NODE:
    return BURIN_REACH_RAW;
  case BURIN_PURPOSE_RANKING:
  case BURIN_PURPOSE_UNKNOWN:
    return BURIN_REACH_NODES;
  case BURIN_PURPOSE_NEAR_ZERO:
    return BURIN_REACH_SMALL;
  default:
    return BURIN_REACH_DIGITS;
  }
}

static void
demand_of(DemandWalk *self, BurinValue *value, BurinDemand demand)
{
  if (!value || !burin_dtype_is_float(burin_flow_get_dtype(self->flow, value)))
    return;
  BurinDemand *known = &self->demands[burin_object_get_id(value)];
  if (demand.reach <= known->reach ||
      (demand.reach == BURIN_REACH_RAW && !(get_traits(self, value) & BURIN_RANGE_RAW)))
    return;
  *known = demand;
  g_ptr_array_add(self->pending, value);
}

static void
make_sink(DemandWalk *self, BurinNode *node, BurinPurpose purpose, guint first_slot)
{
  BurinDemand demand = {.reach = get_reach(purpose), .purpose = purpose, .sink = node};
  BurinDemand of_others = {
      .reach = BURIN_REACH_RAW, .purpose = BURIN_PURPOSE_WIDE_NODE, .sink = node};
  if (burin_node_get_operator_traits(node)->rounds_data)
    of_others =
        (BurinDemand){.reach = BURIN_REACH_NODES, .purpose = BURIN_PURPOSE_RANKING, .sink = node};
  gboolean only_has_coordinates = burin_node_is(node, "Resize") || burin_node_is(node, "Upsample");
  if (!only_has_coordinates)
    self->demands[burin_object_get_id(node)] = demand;
  for (guint i = only_has_coordinates; i < burin_node_get_n_inputs(node); i++)
    demand_of(self, burin_node_get_input(node, i), i >= first_slot ? demand : of_others);
}

/* Whether rounding @value could bring it to zero, or close to that in coarse steps. */
static gboolean
may_vanish(const DemandWalk *self, BurinValue *value)
{
  if (!value)
    return FALSE;
  const BurinValueRange *range = &self->ranges[burin_object_get_id(value)];
  if (range->traits & BURIN_RANGE_NEARLY_WHOLE)
    return TRUE;
  if (range->traits & BURIN_RANGE_FIXED)
    return range->finest < self->format->smallest;
  return !self->format->is_roomy || range->traits & BURIN_RANGE_GUARDED;
}

static gboolean
is_extreme_factor(const DemandWalk *self, BurinValue *value)
{
  if (!(get_traits(self, value) & BURIN_RANGE_FIXED))
    return FALSE;
  const BurinValueRange *range = &self->ranges[burin_object_get_id(value)];
  return burin_value_range_magnitude(range) > RESCALING_FACTOR ||
         (range->finest > 0 && range->finest < 1 / RESCALING_FACTOR);
}

/* Whether an input of the model may bring a mask, of any size, into this node's Softmax. */
static gboolean
may_get_mask(const DemandWalk *self, BurinNode *node)
{
  BurinValue *scores = burin_node_get_input(node, 0);
  guint mask_slot = burin_node_get_operator_traits(node)->mask_slot;
  if (mask_slot) {
    BurinRangeTraits traits = get_traits(self, burin_node_get_input(node, mask_slot));
    return traits & BURIN_RANGE_RAW && !(traits & BURIN_RANGE_WHOLE);
  }
  if (!scores || !(burin_node_is(node, "Softmax") || burin_node_is(node, "LogSoftmax")))
    return FALSE;
  BurinRangeTraits traits = get_traits(self, scores);
  return traits & BURIN_RANGE_MASKED ||
         (traits & BURIN_RANGE_RAW && !burin_value_get_producer(scores));
}

static gboolean
has_misfit_result(const DemandWalk *self, BurinNode *node)
{
  BurinValue *result = burin_node_get_output(node, 0);
  return burin_float_format_narrows(self->format, burin_flow_get_dtype(self->flow, result)) &&
         burin_value_range_find_misfit(&self->ranges[burin_object_get_id(result)], self->format);
}

static BurinPurpose
find_purpose_of_cast(const DemandWalk *self, BurinNode *node)
{
  BurinDType to = burin_flow_get_dtype(self->flow, burin_node_get_output(node, 0));
  if (burin_dtype_is_float(to))
    return BURIN_PURPOSE_NONE;
  return to == BURIN_DTYPE_BOOL ? BURIN_PURPOSE_COMPARISON : BURIN_PURPOSE_INTEGER;
}

/* Whether it tells a number that is nearly whole from a constant, as 1 - Min(x, 0.9999) does. */
static gboolean
measures_small_gap(const DemandWalk *self, BurinNode *node)
{
  const BurinOperatorTraits *traits = burin_node_get_operator_traits(node);
  BurinRangeTraits either = get_traits(self, burin_node_get_input(node, 0)) |
                            get_traits(self, burin_node_get_input(node, 1));
  gboolean takes_difference = traits->role == BURIN_ROLE_SUBTRACT ||
                              traits->role == BURIN_ROLE_ADD ||
                              traits->purpose == BURIN_PURPOSE_COMPARISON;
  return takes_difference && either & BURIN_RANGE_NEARLY_WHOLE && either & BURIN_RANGE_FIXED;
}

static gboolean
is_dynamic_scale(BurinValue *value)
{
  return value && burin_node_is(burin_value_get_producer(value), "DynamicQuantizeLinear");
}

/* What the node needs its inputs for, from @first_slot on. */
static BurinPurpose
find_purpose(const DemandWalk *self, BurinNode *node, guint *first_slot)
{
  const BurinOperatorTraits *traits = burin_node_get_operator_traits(node);
  BurinValue *first = burin_node_get_input(node, 0);
  BurinValue *second = burin_node_get_input(node, 1);
  BurinValue *result = burin_node_get_output(node, 0);
  *first_slot = traits->first_slot;
  if (!burin_node_is_understood(node))
    return BURIN_PURPOSE_UNKNOWN;
  if (measures_small_gap(self, node) && (self->format->is_roomy || !traits->purpose))
    return BURIN_PURPOSE_NEAR_ZERO;
  if (traits->purpose == BURIN_PURPOSE_NEAR_ZERO) {
    if (may_vanish(self, burin_node_get_input(node, traits->first_slot)))
      return traits->purpose;
  } else if (traits->purpose) {
    return traits->purpose;
  }

  *first_slot = 0;
  switch (traits->role) {
  case BURIN_ROLE_CAST:
    return find_purpose_of_cast(self, node);
  case BURIN_ROLE_ROOT:
  case BURIN_ROLE_POWER:
    if (get_traits(self, first) & BURIN_RANGE_GUARDED ||
        (get_traits(self, result) & BURIN_RANGE_UNSCALED && may_vanish(self, first)))
      return BURIN_PURPOSE_NEAR_ZERO;
    break;
  case BURIN_ROLE_MULTIPLY:
  case BURIN_ROLE_DIVIDE:
    if (is_dynamic_scale(first) || is_dynamic_scale(second))
      return BURIN_PURPOSE_QUANTIZATION;
    if (get_traits(self, result) & BURIN_RANGE_RAW &&
        (is_extreme_factor(self, first) || is_extreme_factor(self, second)))
      return BURIN_PURPOSE_RESCALING;
    break;
  default:
    break;
  }
  if (may_get_mask(self, node))
    return BURIN_PURPOSE_MASK;
  if (burin_node_is(node, "MaxPool") && burin_node_get_output(node, 1))
    return BURIN_PURPOSE_RANKING;
  return traits->is_delicate || has_misfit_result(self, node) ? BURIN_PURPOSE_WIDE_NODE
                                                              : BURIN_PURPOSE_NONE;
}

static gboolean
is_heeded(const DemandWalk *self, BurinPurpose purpose)
{
  if (self->format->is_roomy)
    return purpose == BURIN_PURPOSE_INTEGER || purpose == BURIN_PURPOSE_NEAR_ZERO;
  return purpose != BURIN_PURPOSE_NONE;
}

static void
find_demands_of(DemandWalk *self, BurinNode *node)
{
  if (!burin_node_is_holder(node)) {
    guint first_slot;
    BurinPurpose purpose = find_purpose(self, node, &first_slot);
    if (is_heeded(self, purpose))
      make_sink(self, node, purpose, first_slot);
    return;
  }
  BurinDemand of_state = {.reach = BURIN_REACH_RAW, .purpose = BURIN_PURPOSE_STATE, .sink = node};
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, node, i)); i++)
    if (link->kind == BURIN_FLOW_RETURNS && is_heeded(self, of_state.purpose))
      demand_of(self, link->to, of_state);
}

static guint
count_varying_operands(const DemandWalk *self, BurinNode *node)
{
  guint count = 0;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    count += burin_node_input_is_data(node, self->flow, i) &&
             !(get_traits(self, burin_node_get_input(node, i)) & BURIN_RANGE_FIXED);
  return count;
}

/* What a demand on the node's result asks of its inputs. */
static BurinDemandReach
pass_reach(const DemandWalk *self, BurinNode *node, BurinDemandReach reach)
{
  BurinOperatorRole role = burin_node_get_role(node);
  gboolean divides_by_norm = role == BURIN_ROLE_DIVIDE &&
                             get_traits(self, burin_node_get_input(node, 1)) & BURIN_RANGE_REDUCED;
  if (role == BURIN_ROLE_NORMALIZE || (divides_by_norm && reach < BURIN_REACH_DIGITS))
    return BURIN_REACH_RAW;
  if (reach != BURIN_REACH_SMALL ||
      get_traits(self, burin_node_get_output(node, 0)) & BURIN_RANGE_NEARLY_WHOLE)
    return reach;
  /* These give tiny results of operands that are not tiny. */
  if (role == BURIN_ROLE_POWER || role == BURIN_ROLE_EXPONENTIAL || role == BURIN_ROLE_UNIT ||
      role == BURIN_ROLE_SOFTMAX || burin_node_is(node, "ReduceL2") ||
      burin_node_is(node, "ReduceSumSquare") ||
      (role == BURIN_ROLE_MULTIPLY &&
       burin_node_get_input(node, 0) == burin_node_get_input(node, 1)))
    return BURIN_REACH_RAW;
  return count_varying_operands(self, node) > 1 ? BURIN_REACH_NODES : reach;
}

static void
follow_back(DemandWalk *self, BurinValue *value)
{
  BurinDemand demand = self->demands[burin_object_get_id(value)];
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, value, i)); i++)
    demand_of(self, link->from, demand);
  BurinNode *producer = burin_value_get_producer(value);
  if (!producer || !burin_node_is_understood(producer) ||
      burin_node_is_layer(producer, self->flow, self->ranges))
    return;
  demand.reach = pass_reach(self, producer, demand.reach);
  for (guint i = 0; i < burin_node_get_n_inputs(producer); i++)
    if (burin_node_input_is_data(producer, self->flow, i))
      demand_of(self, burin_node_get_input(producer, i), demand);
}

BurinDemand *
burin_flow_dup_demands(const BurinFlow *flow, const BurinFloatFormat *format,
                       const BurinValueRange *ranges)
{
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  DemandWalk self = {.flow = flow,
                     .format = format,
                     .ranges = ranges,
                     .demands = g_new0(BurinDemand, flow->n_ids),
                     .pending = pending};
  /* Nodes come in the order of flow, so each value is claimed by the nearest that needs it. */
  for (guint i = 0; i < flow->nodes->len; i++) {
    find_demands_of(&self, flow->nodes->pdata[i]);
    while (pending->len > 0)
      follow_back(&self, g_ptr_array_steal_index(pending, pending->len - 1));
  }
  return self.demands;
}
