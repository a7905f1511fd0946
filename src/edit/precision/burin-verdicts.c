/* Whether one node or value may take the target type, judged by its ranges and demands. */
#include "edit/precision/burin-precision-private.h"

/* A constant with more elements is a layer's weight. */
#define LARGE_WEIGHT_ELEMENTS 1024
/* Among more, most shares are too small to keep their digits in float16. */
#define MAX_SOFTMAX_CLASSES 4096

static const BurinValueRange *
range_of(const BurinPrecisionPlan *self, BurinValue *value)
{
  return &self->ranges[burin_object_get_id(value)];
}

static gboolean
is_asked_to_stay(const BurinPrecisionPlan *self, BurinNode *node)
{
  return g_strv_contains(self->goal.kept_operators, burin_node_get_op_type(node));
}

static gboolean
signature_allows_target(const BurinPrecisionPlan *self, BurinNode *node, guint slot)
{
  const BurinParam *param = burin_node_get_slot_param(node, slot);
  g_autoptr(BurinType) type = burin_type_dup_with_elements(
      burin_flow_get_value_type(self->flow, burin_node_get_slot_value(node, slot)),
      self->format.dtype);
  return param && burin_type_set_allows(param->types, type);
}

gboolean
burin_precision_plan_slot_follows(const BurinPrecisionPlan *self, BurinNode *node, guint slot)
{
  guint n_inputs = burin_node_get_n_inputs(node);
  if (!burin_precision_plan_takes(self, burin_node_get_slot_value(node, slot)))
    return FALSE;
  /* Its statistics are of its stash type. */
  if (burin_node_is(node, "LayerNormalization") && slot > n_inputs)
    return FALSE;
  if ((burin_node_is(node, "Resize") || burin_node_is(node, "Upsample")) && slot > 0 &&
      slot < n_inputs)
    return self->format.is_roomy;
  return TRUE;
}

gboolean
burin_precision_plan_use_is_indifferent(const BurinPrecisionPlan *self, const BurinUse *use)
{
  return use->node && burin_node_is_understood(use->node) &&
         burin_node_takes_any_type(use->node, use->index) &&
         signature_allows_target(self, use->node, use->index);
}

gboolean
burin_precision_plan_use_welcomes_target(const BurinPrecisionPlan *self, const BurinUse *use)
{
  if (!burin_precision_plan_use_is_indifferent(self, use) ||
      !self->goal.is_chosen(use->node, self->goal.chosen_data) || is_asked_to_stay(self, use->node))
    return FALSE;
  return !burin_precision_plan_narrows(self, burin_node_get_input(use->node, use->index)) ||
         burin_flow_get_dtype(self->flow, burin_node_get_output(use->node, 0)) ==
             self->format.dtype;
}

static gboolean
slot_is_concerned(const BurinPrecisionPlan *self, BurinNode *node, guint slot)
{
  return burin_precision_plan_slot_follows(self, node, slot) &&
         !(slot < burin_node_get_n_inputs(node) && burin_node_takes_any_type(node, slot));
}

static gboolean
has_unknown_types(const BurinPrecisionPlan *self, BurinNode *node)
{
  const GError *failure = burin_analysis_get_failure(self->flow->analysis, node);
  const char *name = burin_node_get_type_attribute(node);
  BurinAttribute *attribute = name ? burin_node_find_attribute(node, name) : NULL;
  if ((failure && failure->code != BURIN_ERROR_UNSUPPORTED) ||
      (attribute && burin_attribute_get_reference(attribute)))
    return TRUE;
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++) {
    BurinValue *value = burin_node_get_slot_value(node, slot);
    const BurinParam *param = burin_node_get_slot_param(node, slot);
    if (!value || burin_flow_get_dtype(self->flow, value))
      continue;
    if (!param || (param->types->tensors | param->types->sequences) >> BURIN_DTYPE_FLOAT32 & 1)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_form(const BurinPrecisionPlan *self, BurinNode *node)
{
  /* Its result has the bits of its input, and so the same width. */
  if (burin_node_is(node, "BitCast"))
    return FALSE;
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++)
    if (burin_precision_plan_slot_follows(self, node, slot) &&
        !signature_allows_target(self, node, slot))
      return FALSE;
  return TRUE;
}

static gboolean
has_misfit_attribute(const BurinPrecisionPlan *self, BurinNode *node)
{
  static const char *const applied_wide[] = {"epsilon", "mask_filter_value", NULL};
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(node, i)); i++) {
    const float *numbers = burin_attribute_get_floats(attribute);
    if (!numbers || burin_attribute_get_count(attribute) != 1 ||
        g_strv_contains(applied_wide, burin_attribute_get_name(attribute)))
      continue;
    BurinValueRange range = burin_value_range_of_number(numbers[0]);
    if (burin_value_range_find_misfit(&range, &self->format))
      return TRUE;
  }
  return FALSE;
}

/* Runtimes fuse a node with the DequantizeLinear of its activation only if they are neighbours. */
static gboolean
reads_dequantized(const BurinPrecisionPlan *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input && burin_node_is(burin_value_get_producer(input), "DequantizeLinear") &&
        !(range_of(self, input)->traits & BURIN_RANGE_FIXED))
      return TRUE;
  }
  return FALSE;
}

/* The operators that are delicate only in some forms, or only in bfloat16. */
static gboolean
sums_too_many(const BurinPrecisionPlan *self, BurinNode *node)
{
  gboolean is_softmax = burin_node_is(node, "Softmax") || burin_node_is(node, "LogSoftmax");
  if (burin_node_is(node, "BatchNormalization"))
    return burin_node_get_output(node, 1) != NULL;
  /* A sum in bfloat16 stops growing at 256 equal terms. */
  if (self->format.dtype == BURIN_DTYPE_BFLOAT16)
    return is_softmax || burin_node_is(node, "AveragePool") ||
           burin_node_is(node, "GlobalAveragePool");
  const BurinType *type = burin_flow_get_value_type(self->flow, burin_node_get_input(node, 0));
  if (!is_softmax || !burin_type_is_tensor(type) || type->rank < 1)
    return FALSE;
  BurinDim size = type->dims[type->rank - 1];
  return burin_dim_is_constant(size) && size.value > MAX_SOFTMAX_CLASSES;
}

/* What is wrong with a value in this slot. It may be nothing, although the value is a misfit. */
static BurinMisfit
find_slot_misfit(const BurinPrecisionPlan *self, BurinNode *node, guint slot)
{
  const BurinValueRange *range = range_of(self, burin_node_get_slot_value(node, slot));
  BurinMisfit misfit = burin_value_range_find_misfit(range, &self->format);
  BurinOperatorRole role = burin_node_get_role(node);
  if (slot >= burin_node_get_n_inputs(node))
    return misfit;
  if (slot > 0 && slot == burin_node_get_operator_traits(node)->mask_slot && !misfit &&
      burin_value_range_swamps(range, &self->format))
    return BURIN_MISFIT_OFFSET;
  if (burin_node_is_product(node)) {
    gboolean is_harmless =
        range->belief == BURIN_BELIEF_FAINT || misfit == BURIN_MISFIT_OFFSET ||
        (role == BURIN_ROLE_PRODUCT && slot >= 2 && misfit == BURIN_MISFIT_UNDERFLOW);
    return is_harmless && !(range->traits & BURIN_RANGE_UNSCALED) ? BURIN_MISFIT_NONE : misfit;
  }
  if (misfit)
    return misfit;
  if (burin_node_is(node, "BatchNormalization") && slot == 3 &&
      burin_value_range_swamps(range, &self->format))
    return BURIN_MISFIT_OFFSET;
  if (burin_node_is(node, "BatchNormalization") && slot == 4 &&
      range->low + burin_node_get_float(node, "epsilon", 1e-5F) < self->format.smallest)
    return BURIN_MISFIT_UNDERFLOW;
  if (role == BURIN_ROLE_MULTIPLY && burin_value_range_is_too_fine(range, &self->format))
    return BURIN_MISFIT_UNDERFLOW;
  return BURIN_MISFIT_NONE;
}

static BurinTypeVerdict
judge_slots(const BurinPrecisionPlan *self, BurinNode *node)
{
  BurinTypeVerdict verdict = {BURIN_CAUSE_NONE};
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++) {
    BurinValue *value = burin_node_get_slot_value(node, slot);
    if (!slot_is_concerned(self, node, slot))
      continue;
    if (self->is_kept[burin_object_get_id(value)])
      return (BurinTypeVerdict){.cause = BURIN_CAUSE_MEASURED, .value = value};
    BurinMisfit misfit = BURIN_MISFIT_NONE;
    if (!verdict.cause && burin_precision_plan_narrows(self, value))
      misfit = find_slot_misfit(self, node, slot);
    if (misfit)
      verdict = (BurinTypeVerdict){.cause = BURIN_CAUSE_MISFIT, .value = value, .misfit = misfit};
  }
  return verdict;
}

static BurinTypeVerdict
judge_demands(const BurinPrecisionPlan *self, BurinNode *node)
{
  BurinDemand demand = self->demands[burin_object_get_id(node)];
  if (demand.purpose == BURIN_PURPOSE_WIDE_NODE)
    return (BurinTypeVerdict){.cause = BURIN_CAUSE_DELICATE};
  gboolean is_layer = burin_node_is_layer(node, self->flow, self->ranges);
  for (guint i = 0; i < burin_node_get_n_outputs(node) && !demand.reach && !is_layer; i++)
    if (burin_node_get_output(node, i))
      demand = self->demands[burin_object_get_id(burin_node_get_output(node, i))];
  return (BurinTypeVerdict){.cause = demand.reach ? BURIN_CAUSE_DEMAND : BURIN_CAUSE_NONE,
                            .demand = demand};
}

static BurinCause
judge_operator(const BurinPrecisionPlan *self, BurinNode *node)
{
  if (self->format.is_roomy)
    return BURIN_CAUSE_NONE;
  if (burin_node_fails_in_16_bits(node) ||
      (self->format.dtype == BURIN_DTYPE_BFLOAT16 && !burin_node_get_signature(node)))
    return BURIN_CAUSE_RUNTIME;
  if (has_misfit_attribute(self, node))
    return BURIN_CAUSE_ATTRIBUTE;
  if (reads_dequantized(self, node))
    return BURIN_CAUSE_QUANTIZED;
  return sums_too_many(self, node) ? BURIN_CAUSE_DELICATE : BURIN_CAUSE_NONE;
}

BurinTypeVerdict
burin_precision_plan_judge_node(const BurinPrecisionPlan *self, BurinNode *node)
{
  gboolean is_concerned = FALSE;
  gboolean narrows = FALSE;
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++) {
    if (slot_is_concerned(self, node, slot)) {
      is_concerned = TRUE;
      narrows |= burin_precision_plan_narrows(self, burin_node_get_slot_value(node, slot));
    }
  }
  if (burin_node_is(node, "Constant") || !self->goal.is_chosen(node, self->goal.chosen_data))
    return (BurinTypeVerdict){BURIN_CAUSE_UNCONCERNED};
  /* A Cast to an integer has nothing to convert, but the preview is to show why its input stays. */
  BurinDemand demand = self->demands[burin_object_get_id(node)];
  if (!is_concerned && demand.reach &&
      burin_precision_plan_narrows(self, burin_node_get_input(node, 0)))
    return (BurinTypeVerdict){.cause = BURIN_CAUSE_DEMAND, .demand = demand};
  if (!is_concerned)
    return (BurinTypeVerdict){BURIN_CAUSE_UNCONCERNED};
  if (is_asked_to_stay(self, node))
    return (BurinTypeVerdict){BURIN_CAUSE_ASKED};
  if (burin_node_is_holder(node))
    return (BurinTypeVerdict){BURIN_CAUSE_NONE};
  if (!burin_node_is_understood(node) || has_unknown_types(self, node))
    return (BurinTypeVerdict){BURIN_CAUSE_UNKNOWN};
  if (!has_form(self, node))
    return (BurinTypeVerdict){BURIN_CAUSE_NO_FORM};

  BurinTypeVerdict verdict = judge_slots(self, node);
  if (!verdict.cause && narrows)
    verdict.cause = judge_operator(self, node);
  return !verdict.cause && narrows ? judge_demands(self, node) : verdict;
}

BurinTypeVerdict
burin_precision_plan_judge_value(const BurinPrecisionPlan *self, BurinValue *value)
{
  guint id = burin_object_get_id(value);
  if (self->is_kept[id])
    return (BurinTypeVerdict){.cause = BURIN_CAUSE_MEASURED, .value = value};
  if (!burin_precision_plan_narrows(self, value))
    return (BurinTypeVerdict){BURIN_CAUSE_NONE};
  BurinMisfit misfit = burin_value_range_find_misfit(&self->ranges[id], &self->format);
  if (misfit)
    return (BurinTypeVerdict){.cause = BURIN_CAUSE_MISFIT, .value = value, .misfit = misfit};
  return (BurinTypeVerdict){.cause =
                                self->demands[id].reach ? BURIN_CAUSE_DEMAND : BURIN_CAUSE_NONE,
                            .demand = self->demands[id]};
}

/* The user has asked for the ends to change, so a mere precaution does not hold one back. */
BurinTypeVerdict
burin_precision_plan_judge_end(const BurinPrecisionPlan *self, BurinValue *value)
{
  if (self->goal.keeps_ends || !burin_precision_plan_takes(self, value))
    return (BurinTypeVerdict){BURIN_CAUSE_UNCONCERNED};
  BurinTypeVerdict verdict = burin_precision_plan_judge_value(self, value);
  gboolean is_precaution = FALSE;
  if (verdict.cause == BURIN_CAUSE_MISFIT)
    is_precaution = verdict.misfit == BURIN_MISFIT_OFFSET ||
                    (verdict.misfit != BURIN_MISFIT_WHOLE &&
                     range_of(self, value)->belief != BURIN_BELIEF_FIRM);
  else if (verdict.cause == BURIN_CAUSE_DEMAND)
    is_precaution =
        burin_value_get_producer(value) || (verdict.demand.purpose != BURIN_PURPOSE_INTEGER &&
                                            verdict.demand.purpose != BURIN_PURPOSE_COORDINATE &&
                                            verdict.demand.purpose != BURIN_PURPOSE_QUANTIZATION);
  return is_precaution ? (BurinTypeVerdict){BURIN_CAUSE_NONE} : verdict;
}

gboolean
burin_precision_plan_is_storable(const BurinPrecisionPlan *self, BurinValue *value)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (!weight || burin_weight_get_count(weight) <= LARGE_WEIGHT_ELEMENTS ||
      !burin_precision_plan_narrows(self, value) ||
      burin_graph_get_opset(burin_value_get_graph(value), "") <
          burin_precision_first_opset(self->format.dtype))
    return FALSE;
  BurinTypeVerdict verdict = burin_precision_plan_judge_value(self, value);
  if (verdict.cause != BURIN_CAUSE_DEMAND)
    return verdict.cause == BURIN_CAUSE_NONE;
  return verdict.demand.reach < BURIN_REACH_SMALL ||
         range_of(self, value)->traits & BURIN_RANGE_WHOLE;
}
