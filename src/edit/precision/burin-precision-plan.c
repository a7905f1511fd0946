/* Divides a model into the units that convert as one, and settles a verdict for each. */
#include "edit/precision/burin-precision-private.h"

/* The unit of all that keeps its type in any case. No node or value has this id. */
#define FIXED_UNIT 0

static guint *
new_partition(guint n_ids)
{
  guint *parents = g_new(guint, n_ids);
  for (guint id = 0; id < n_ids; id++)
    parents[id] = id;
  return parents;
}

static guint
find_root(guint *parents, guint id)
{
  while (parents[id] != id) {
    parents[id] = parents[parents[id]];
    id = parents[id];
  }
  return id;
}

static guint
get_unit_of_value(BurinPrecisionPlan *self, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  if (!producer || burin_node_is_holder(producer))
    return find_root(self->merged_into, burin_object_get_id(value));
  guint slot = burin_node_get_n_inputs(producer) + burin_value_get_producer_index(value);
  if (!burin_precision_plan_slot_follows(self, producer, slot))
    return FIXED_UNIT;
  return find_root(self->merged_into, burin_object_get_id(producer));
}

static guint
get_unit_of_use(BurinPrecisionPlan *self, const BurinUse *use)
{
  if (!use->node)
    return find_root(self->merged_into, self->unit_of_output[burin_object_get_id(use->output)]);
  if (!burin_node_is_holder(use->node))
    return burin_precision_plan_slot_follows(self, use->node, use->index)
               ? find_root(self->merged_into, burin_object_get_id(use->node))
               : FIXED_UNIT;
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, use->node, i)); i++)
    if (link->use.node && link->use.index == use->index)
      return get_unit_of_value(self, link->to);
  return FIXED_UNIT;
}

const BurinTypeVerdict *
burin_precision_plan_get_value_verdict(BurinPrecisionPlan *self, BurinValue *value)
{
  return &self->verdicts[get_unit_of_value(self, value)];
}

const BurinTypeVerdict *
burin_precision_plan_get_use_verdict(BurinPrecisionPlan *self, const BurinUse *use)
{
  return &self->verdicts[get_unit_of_use(self, use)];
}

gboolean
burin_precision_plan_use_takes_target(BurinPrecisionPlan *self, const BurinUse *use)
{
  return !burin_precision_plan_get_use_verdict(self, use)->cause ||
         burin_precision_plan_use_welcomes_target(self, use);
}

/* A holder converts if any of its links does. */
const BurinTypeVerdict *
burin_precision_plan_get_node_verdict(BurinPrecisionPlan *self, BurinNode *node)
{
  if (!burin_node_is_holder(node))
    return &self->verdicts[find_root(self->merged_into, burin_object_get_id(node))];
  const BurinTypeVerdict *verdict = &self->verdicts[FIXED_UNIT];
  const BurinFlowLink *link;
  for (guint i = 0; verdict->cause && (link = burin_flow_get_link(self->flow, node, i)); i++)
    if (burin_precision_plan_takes(self, link->to))
      verdict = burin_precision_plan_get_value_verdict(self, link->to);
  return verdict;
}

gboolean
burin_precision_plan_converts(BurinPrecisionPlan *self, BurinNode *node)
{
  return !burin_precision_plan_get_node_verdict(self, node)->cause;
}

/* The first reason against a unit stands. */
static void
object_to(BurinPrecisionPlan *self, guint unit, BurinTypeVerdict verdict)
{
  BurinTypeVerdict *known = &self->verdicts[find_root(self->merged_into, unit)];
  if (!known->cause)
    *known = verdict;
}

static void
merge(BurinPrecisionPlan *self, guint a, guint b)
{
  a = find_root(self->merged_into, a);
  b = find_root(self->merged_into, b);
  guint root = MIN(a, b);
  guint other = MAX(a, b);
  if (root == FIXED_UNIT) {
    object_to(self, other, (BurinTypeVerdict){BURIN_CAUSE_UNCONCERNED});
  } else {
    object_to(self, root, self->verdicts[other]);
    self->merged_into[other] = root;
  }
}

static gboolean
holder_allows_target(BurinPrecisionPlan *self, const BurinFlowLink *link)
{
  if (burin_node_get_callee(link->holder))
    return burin_graph_get_opset(burin_function_get_body(burin_node_get_callee(link->holder)),
                                 "") >= burin_precision_first_opset(self->format.dtype);
  const BurinSignature *signature = burin_node_get_signature(link->holder);
  BurinValue *outer = link->kind == BURIN_FLOW_ENTERS ? link->from : link->to;
  g_autoptr(BurinType) type = burin_type_dup_with_elements(
      burin_flow_get_value_type(self->flow, outer), self->format.dtype);
  return signature && burin_type_set_allows(signature->outputs[0].types, type);
}

static void
judge_links(BurinPrecisionPlan *self, BurinNode *holder)
{
  BurinTypeVerdict of_holder = self->verdicts[burin_object_get_id(holder)];
  const BurinFlowLink *link;
  for (guint i = 0; (link = burin_flow_get_link(self->flow, holder, i)); i++) {
    guint unit = burin_object_get_id(link->to);
    if (link->use.output) {
      guint *known = &self->unit_of_output[burin_object_get_id(link->use.output)];
      *known = *known ? *known : unit;
      merge(self, *known, unit);
    }
    object_to(self, unit, of_holder);
    if (burin_flow_get_dtype(self->flow, link->from) != burin_flow_get_dtype(self->flow, link->to))
      object_to(self, unit, (BurinTypeVerdict){BURIN_CAUSE_UNKNOWN});
    else if (!holder_allows_target(self, link))
      object_to(self, unit, (BurinTypeVerdict){BURIN_CAUSE_NO_FORM});
    object_to(self, unit, burin_precision_plan_judge_value(self, link->to));
  }
}

/* For a value that no plain node defines. */
static BurinTypeVerdict
judge_source(BurinPrecisionPlan *self, BurinValue *value)
{
  g_autoptr(BurinWeight) constant = burin_value_dup_constant(value);
  if (constant || !burin_precision_plan_takes(self, value))
    return (BurinTypeVerdict){BURIN_CAUSE_UNCONCERNED};
  if (burin_value_get_input(value) &&
      burin_value_get_graph(value) == burin_model_get_graph(self->flow->model))
    return burin_precision_plan_judge_end(self, value);
  gboolean is_linked = burin_flow_get_link(self->flow, value, 0) != NULL;
  return (BurinTypeVerdict){is_linked ? BURIN_CAUSE_NONE : BURIN_CAUSE_UNCONCERNED};
}

static void
judge_outputs(BurinPrecisionPlan *self)
{
  BurinGraph *graph = burin_model_get_graph(self->flow->model);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    BurinValue *value = burin_declaration_get_value(output);
    guint unit = burin_object_get_id(output);
    self->unit_of_output[unit] = unit;
    self->verdicts[unit] = burin_precision_plan_judge_end(self, value);
    /* One name has one type. */
    if (burin_value_get_input(value))
      merge(self, unit, burin_object_get_id(value));
  }
}

static void
merge_around_containers(BurinPrecisionPlan *self)
{
  for (guint i = 0; i < self->flow->values->len; i++) {
    BurinValue *value = self->flow->values->pdata[i];
    if (!burin_precision_plan_takes(self, value) ||
        burin_type_is_tensor(burin_flow_get_value_type(self->flow, value)))
      continue;
    for (guint j = 0; j < burin_value_get_n_uses(value); j++)
      merge(self, get_unit_of_value(self, value),
            get_unit_of_use(self, &burin_value_get_uses(value)[j]));
  }
}

static gboolean
only_moves(BurinNode *node)
{
  BurinOperatorRole role = burin_node_get_role(node);
  return role == BURIN_ROLE_MOVE || role == BURIN_ROLE_CAST || role == BURIN_ROLE_FILL ||
         burin_node_is(node, "SequenceEmpty") || burin_node_is(node, "SequenceLength") ||
         burin_node_is(node, "OptionalHasElement") || burin_node_is_holder(node);
}

/* Joins in @regions the converting units that @value connects, and marks them if it gains. */
static void
connect_region(BurinPrecisionPlan *self, BurinValue *value, guint *regions, guint8 *gains)
{
  guint source = get_unit_of_value(self, value);
  gboolean is_storable = burin_precision_plan_is_storable(self, value);

  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    guint user = get_unit_of_use(self, use);
    gains[user] |= is_storable;
    if (!self->verdicts[source].cause && !self->verdicts[user].cause)
      regions[find_root(regions, user)] = find_root(regions, source);
  }
}

/* A region that computes nothing and holds no weight would only round, between two Casts. */
static void
drop_idle_regions(BurinPrecisionPlan *self)
{
  const BurinFlow *flow = self->flow;
  g_autofree guint *regions = new_partition(flow->n_ids);
  g_autofree guint8 *gains = g_new0(guint8, flow->n_ids);
  for (guint i = 0; i < flow->values->len; i++)
    if (burin_precision_plan_takes(self, flow->values->pdata[i]))
      connect_region(self, flow->values->pdata[i], regions, gains);
  for (guint id = 1; id < flow->n_ids; id++) {
    gpointer object = burin_model_lookup(flow->model, id);
    gboolean is_end = self->unit_of_output[id] == id ||
                      (BURIN_IS_VALUE(object) && burin_value_get_input(object) &&
                       burin_value_get_graph(object) == burin_model_get_graph(flow->model));
    if (is_end || (BURIN_IS_NODE(object) && !only_moves(object)))
      gains[find_root(self->merged_into, id)] = TRUE;
  }
  for (guint id = 0; id < flow->n_ids; id++)
    gains[find_root(regions, id)] |= gains[id];
  for (guint id = 0; id < flow->n_ids; id++)
    if (self->merged_into[id] == id && !gains[find_root(regions, id)])
      object_to(self, id, (BurinTypeVerdict){BURIN_CAUSE_NO_GAIN});
}

static gboolean
is_result_wanted(BurinPrecisionPlan *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    for (guint j = 0; result && j < burin_value_get_n_uses(result); j++)
      if (burin_precision_plan_use_takes_target(self, &burin_value_get_uses(result)[j]))
        return TRUE;
  }
  return FALSE;
}

static gboolean
moves_an_input(BurinPrecisionPlan *self, BurinNode *node)
{
  BurinValue *result = burin_node_get_output(node, 0);
  return burin_node_get_role(node) == BURIN_ROLE_MOVE && !self->format.is_roomy && result &&
         self->goal.keeps_ends &&
         self->ranges[burin_object_get_id(result)].traits & BURIN_RANGE_RAW;
}

/* Where all readers keep their type, a Cast is already the one that they need, and an input that is
 * only passed on, such as a column of ids, would be rounded for nothing. */
static void
keep_unwanted_moves(BurinPrecisionPlan *self)
{
  for (guint i = self->flow->nodes->len; i-- > 0;) {
    BurinNode *node = self->flow->nodes->pdata[i];
    if ((burin_node_is(node, "Cast") || moves_an_input(self, node)) &&
        !is_result_wanted(self, node))
      object_to(self, burin_object_get_id(node), (BurinTypeVerdict){BURIN_CAUSE_NO_GAIN});
  }
}

/* Whether a MatMul that keeps its type reads it, directly or behind nodes that runtimes drop. */
static gboolean
reaches_wide_matmul(BurinPrecisionPlan *self, BurinValue *value, const guint8 *passes_on)
{
  for (guint i = 0; value && i < burin_value_get_n_uses(value); i++) {
    BurinNode *reader = burin_value_get_uses(value)[i].node;
    if (reader && (passes_on[burin_object_get_id(reader)] ||
                   (g_str_has_suffix(burin_node_get_op_type(reader), "MatMul") &&
                    !burin_precision_plan_converts(self, reader))))
      return TRUE;
  }
  return FALSE;
}

/* ONNX Runtime's optimiser crashes on Transpose, Cast, MatMul. So the Cast has to come first. */
static void
keep_transposes_with_matmuls(BurinPrecisionPlan *self)
{
  static const char *const dropped[] = {"Cast", "Dropout", "Identity", NULL};
  g_autofree guint8 *passes_on = g_new0(guint8, self->flow->n_ids);
  for (guint i = self->flow->nodes->len; i-- > 0;) {
    BurinNode *node = self->flow->nodes->pdata[i];
    if (!reaches_wide_matmul(self, burin_node_get_output(node, 0), passes_on))
      continue;
    passes_on[burin_object_get_id(node)] = g_strv_contains(dropped, burin_node_get_op_type(node));
    if (passes_on[burin_object_get_id(node)] || burin_node_is(node, "Transpose"))
      object_to(self, burin_object_get_id(node), (BurinTypeVerdict){BURIN_CAUSE_NO_GAIN});
  }
}

static void
settle_verdicts(BurinPrecisionPlan *self)
{
  const BurinFlow *flow = self->flow;
  self->verdicts[FIXED_UNIT].cause = BURIN_CAUSE_UNCONCERNED;
  for (guint i = 0; i < flow->nodes->len; i++)
    self->verdicts[burin_object_get_id(flow->nodes->pdata[i])] =
        burin_precision_plan_judge_node(self, flow->nodes->pdata[i]);
  for (guint i = 0; i < flow->values->len; i++) {
    BurinValue *value = flow->values->pdata[i];
    if (get_unit_of_value(self, value) == burin_object_get_id(value))
      self->verdicts[burin_object_get_id(value)] = judge_source(self, value);
  }
  for (guint i = 0; i < flow->nodes->len; i++)
    judge_links(self, flow->nodes->pdata[i]);
  judge_outputs(self);
  merge_around_containers(self);
  keep_unwanted_moves(self);
  if (!self->format.is_roomy) {
    keep_transposes_with_matmuls(self);
    drop_idle_regions(self);
  }
}

BurinPrecisionPlan *
burin_precision_plan_new(BurinModel *model, BurinAnalysis *types, const BurinPrecisionGoal *goal,
                         GError **error)
{
  g_autoptr(BurinPrecisionPlan) self = g_new0(BurinPrecisionPlan, 1);
  self->goal = *goal;
  self->format = burin_float_format(goal->target);
  self->flow = burin_flow_new(model, types);
  self->ranges = burin_flow_dup_ranges(self->flow, &self->format, goal->cancellable, error);
  if (!self->ranges)
    return NULL;
  guint n_ids = self->flow->n_ids;
  self->demands = burin_flow_dup_demands(self->flow, &self->format, self->ranges);
  self->is_kept = g_new0(guint8, n_ids);
  self->merged_into = new_partition(n_ids);
  self->unit_of_output = g_new0(guint, n_ids);
  self->verdicts = g_new0(BurinTypeVerdict, n_ids);
  for (guint i = 0; goal->kept_values && i < goal->kept_values->len; i++)
    self->is_kept[burin_object_get_id(goal->kept_values->pdata[i])] = TRUE;
  settle_verdicts(self);
  return g_steal_pointer(&self);
}

void
burin_precision_plan_free(BurinPrecisionPlan *self)
{
  burin_flow_free(self->flow);
  g_free(self->ranges);
  g_free(self->demands);
  g_free(self->is_kept);
  g_free(self->merged_into);
  g_free(self->unit_of_output);
  g_free(self->verdicts);
  g_free(self);
}
