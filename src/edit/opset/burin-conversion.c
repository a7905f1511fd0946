/* Takes each function, and then the main graph, through the opsets one at a time. */
#include "edit/opset/burin-conversion.h"

#include "analysis/burin-liveness.h"
#include "edit/opset/burin-opset-rules.h"
#include "edit/opset/burin-opset.h"
#include "edit/surgery/burin-tidy.h"

/* From here on, the expansions of operators that came later need no detours. */
#define ROOMY_OPSET 10

typedef struct {
  BurinModel *model;
  const BurinOpsetGoal *goal;
  BurinBuilder builder;
  GHashTable *fates;   /* from each node to the fate of the one that it is, or was made for */
  GHashTable *omitted; /* the set of the inputs of functions that some call leaves out */
  BurinFunction *function;
  int from, to; /* of the present step, which may be the same */
} Conversion;

void
burin_model_import_version(BurinModel *model, BurinFunction *function, const char *domain,
                           int version)
{
  BurinEntries *opsets =
      function ? burin_function_get_opsets(function) : burin_model_get_opsets(model);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  gboolean found = FALSE;
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    BurinEntry entry = opsets->at[i];
    gboolean matches = g_str_equal(burin_domain_normalize(entry.key), domain);
    entry.number = matches ? version : entry.number;
    if (!matches || !found)
      g_array_append_val(entries, entry);
    found = found || matches;
  }
  if (!found)
    g_array_append_vals(entries, &(BurinEntry){domain, NULL, version}, 1);
  g_autoptr(BurinEntries) changed =
      burin_entries_new(entries->len, (BurinEntry *)(gpointer)entries->data);
  if (function)
    burin_function_set_opsets(function, changed);
  else
    burin_model_set_opsets(model, changed);
}

/* Those for the step that the node is taking. */
static GPtrArray *
dup_rules(Conversion *self, BurinNode *node)
{
  static const BurinOpsetRule *const tables[] = {
      burin_early_opset_rules, burin_array_opset_rules,  burin_math_opset_rules,
      burin_layer_opset_rules, burin_resize_opset_rules, burin_control_opset_rules,
      burin_pool_opset_rules,  burin_shape_opset_rules,
  };
  GPtrArray *rules = g_ptr_array_new();
  for (guint i = 0; !*self->goal->domain && i < G_N_ELEMENTS(tables); i++)
    for (const BurinOpsetRule *rule = tables[i]; rule->op_type; rule++)
      if (rule->version == MAX(self->from, self->to) &&
          g_pattern_match_simple(rule->op_type, burin_node_get_op_type(node)))
        g_ptr_array_add(rules, (gpointer)rule);
  return rules;
}

/* A rule cannot see what the calls of a function will bind. The conversion then inlines them. */
static gboolean
check_independent(Conversion *self, BurinLowering *lowering)
{
  BurinNode *node = lowering->node;
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (burin_attribute_get_reference(attribute))
      return burin_lower_refuse(lowering, _("its attribute “%s” comes from the caller"),
                                burin_attribute_get_name(attribute));
  }
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (g_hash_table_contains(self->omitted, burin_node_get_input(node, i)))
      return burin_lower_refuse(lowering, _("some calls leave out its input “%s”"),
                                burin_value_get_name(burin_node_get_input(node, i)));
  return !burin_lower_has_failed(lowering);
}

static void
replace_misfit(Conversion *self, BurinLowering *lowering, GPtrArray *rules, const GError *reason)
{
  const BurinExpansion *expansion =
      *self->goal->domain ? NULL : burin_expansion_find(burin_node_get_op_type(lowering->node));
  for (guint i = 0; self->to < self->from && i < rules->len; i++) {
    const BurinOpsetRule *rule = rules->pdata[i];
    if (rule->instead) {
      if (check_independent(self, lowering))
        rule->instead(lowering);
      expansion = NULL;
    }
  }
  if (expansion && check_independent(self, lowering))
    burin_expansion_apply(expansion, lowering);
  if (burin_object_is_attached(lowering->node))
    burin_lower_refuse(lowering, "%s", reason->message);
}

static void
cross_version(Conversion *self, BurinLowering *lowering)
{
  BurinNode *node = lowering->node;
  const BurinSignature *next = burin_node_get_signature(node);
  g_autoptr(GPtrArray) rules = dup_rules(self, node);
  if (!*self->goal->domain && self->goal->version < BURIN_OLDEST_USABLE_OPSET) {
    burin_lower_refuse(lowering, _("nodes convert to opset %d or later"),
                       BURIN_OLDEST_USABLE_OPSET);
    return;
  }
  if (next)
    burin_lower_keep_defaults(lowering, next);
  for (guint i = 0; i < rules->len && burin_object_is_attached(node); i++) {
    const BurinOpsetRule *rule = rules->pdata[i];
    BurinLoweringFunc step = self->to > self->from ? rule->up : rule->down;
    if (step && check_independent(self, lowering))
      step(lowering);
  }
  g_autoptr(GError) reason = NULL;
  if (!burin_object_is_attached(node) || burin_lower_has_failed(lowering))
    return;
  burin_model_begin(self->model);
  if (burin_lower_fit_node(lowering, &reason)) {
    burin_model_commit(self->model, NULL);
  } else {
    burin_model_rollback(self->model);
    replace_misfit(self, lowering, rules, reason);
  }
}

static void
replace_stray(Conversion *self, BurinLowering *lowering)
{
  const char *op_type = burin_node_get_op_type(lowering->node);
  const BurinStrayOperator *stray = burin_stray_operator_find(op_type);
  const BurinExpansion *expansion = stray ? &stray->expansion : burin_expansion_find(op_type);
  if (expansion && self->goal->version < BURIN_OLDEST_USABLE_OPSET)
    burin_lower_refuse(lowering, _("nodes convert to opset %d or later"),
                       BURIN_OLDEST_USABLE_OPSET);
  if (expansion && !*self->goal->domain && check_independent(self, lowering))
    burin_expansion_apply(expansion, lowering);
  if (burin_object_is_attached(lowering->node))
    burin_lower_refuse(lowering, _("opset %d does not have this operator"), self->goal->version);
}

static gboolean
is_in_force(const BurinSignature *signature)
{
  return signature && !signature->deprecated;
}

/* Whether to replace now a node whose opset did not have its operator. The sooner that is done, the
 * more is known of the values behind it. One that the final opset has is left to become legal. */
static gboolean
is_stray_due(Conversion *self, BurinNode *node)
{
  const BurinOpsetGoal *goal = self->goal;
  const char *op_type = burin_node_get_op_type(node);
  const BurinStrayOperator *stray = *goal->domain ? NULL : burin_stray_operator_find(op_type);
  if (goal->keeps_strays ||
      (!stray && is_in_force(burin_signature_lookup(goal->domain, op_type, goal->version))))
    return FALSE;
  return self->to >= MIN(stray ? stray->opset : ROOMY_OPSET, goal->version);
}

/* The version in force at the step's start, or else the first one. */
static const BurinSignature *
find_meaning(Conversion *self, BurinNode *node)
{
  const char *domain = self->goal->domain;
  const BurinSignature *signature = NULL;
  for (int opset = self->from; !signature && opset <= burin_domain_get_newest_opset(domain);
       opset++)
    signature = burin_signature_lookup(domain, burin_node_get_op_type(node), opset);
  return signature;
}

/* The last resort for a node that depends on no input. */
static gboolean
replace_by_result(Conversion *self, BurinNode *node)
{
  const char *domain = self->goal->domain;
  burin_model_import_version(self->model, self->function, domain, self->from);
  g_autoptr(BurinTensor) result = burin_node_dup_small_result(node, self->builder.types);
  burin_model_import_version(self->model, self->function, domain, self->to);
  const BurinSignature *constant = burin_signature_lookup("", "Constant", self->goal->version);
  if (!result || *domain || self->function || self->goal->version < BURIN_OLDEST_USABLE_OPSET ||
      !(constant->outputs[0].types->tensors >> result->dtype & 1))
    return FALSE;
  g_autoptr(BurinWeight) weight = burin_weight_new(result);
  BurinGraph *graph = burin_node_get_graph(node);
  burin_node_remove_with_sources(node);
  burin_graph_add_constant_node(graph, burin_node_get_output(node, 0), weight);
  return TRUE;
}

static gboolean
try_rewrite(Conversion *self, BurinNode *node, void (*rewrite)(Conversion *, BurinLowering *),
            GError **error)
{
  BurinGraph *graph = burin_node_get_graph(node);
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    g_ptr_array_add(inputs, burin_node_get_input(node, i));
  BurinLowering lowering;
  burin_model_begin(self->model);
  burin_lowering_begin(&lowering, node, find_meaning(self, node), &self->builder);
  guint first_new_id = lowering.first_new_id;
  rewrite(self, &lowering);
  if (!burin_lowering_end(&lowering, error)) {
    burin_model_rollback(self->model);
    return replace_by_result(self, node);
  }
  burin_fold_new_nodes(&self->builder, graph, first_new_id);
  for (guint i = 0; i < inputs->len; i++)
    burin_value_remove_if_unused(inputs->pdata[i]);
  burin_model_commit(self->model, NULL);
  return TRUE;
}

static void
convert_node(Conversion *self, BurinNode *node)
{
  BurinNodeFate *fate = g_hash_table_lookup(self->fates, node);
  const BurinSignature *before =
      burin_signature_lookup(self->goal->domain, burin_node_get_op_type(node), self->from);
  gboolean is_stray = !is_in_force(before) && is_stray_due(self, node);
  if (fate->obstacle || (!is_stray && (!before || before == burin_node_get_signature(node))))
    return;
  guint first_new_id = burin_model_get_n_ids(self->model);
  guint64 revision = burin_model_get_revision(self->model);
  g_autoptr(GError) reason = NULL;
  self->builder.has_only_floats = fate->has_only_floats;
  if (!try_rewrite(self, node, is_stray ? replace_stray : cross_version, &reason))
    burin_node_fate_note_obstacle(fate, node, reason);
  fate->is_changed = fate->is_changed || revision != burin_model_get_revision(self->model);
  fate->is_replaced = fate->is_replaced || !burin_object_is_attached(node);
  for (guint id = first_new_id; id < burin_model_get_n_ids(self->model); id++)
    if (BURIN_IS_NODE(burin_model_lookup(self->model, id)))
      g_hash_table_insert(self->fates, burin_model_lookup(self->model, id), fate);
}

/* Replacing an operator that inference did not know brings to light what lies behind it. */
static void
learn_more(Conversion *self, BurinNode *node)
{
  BurinType *type = burin_builder_get_type(&self->builder, burin_node_get_output(node, 0));
  if (!type || type->rank < 0)
    burin_analysis_add_node(self->builder.types, node);
}

static void
step_graph(Conversion *self, BurinGraph *graph)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = 0; i < nodes->len && !g_cancellable_is_cancelled(self->goal->cancellable); i++) {
    BurinNode *node = nodes->pdata[i];
    if (!burin_object_is_attached(node))
      continue;
    for (guint j = 0; burin_node_get_subgraph(node, j); j++)
      step_graph(self, burin_node_get_subgraph(node, j));
    if (g_str_equal(burin_node_get_domain(node), self->goal->domain) &&
        !burin_node_get_callee(node))
      convert_node(self, node);
    if (burin_object_is_attached(node) && !burin_node_get_callee(node))
      learn_more(self, node);
  }
}

static void
take_step(Conversion *self, BurinGraph *graph, int to)
{
  self->from = self->to;
  self->to = to;
  if (self->from != to)
    burin_model_import_version(self->model, self->function, self->goal->domain, to);
  step_graph(self, graph);
}

/* The steps that stay at one opset are for the operators that it does not have. */
static void
convert_body(Conversion *self, BurinFunction *function)
{
  BurinGraph *graph =
      function ? burin_function_get_body(function) : burin_model_get_graph(self->model);
  int version = self->goal->version;
  self->function = function;
  self->to = MIN(burin_graph_get_opset(graph, self->goal->domain),
                 burin_domain_get_newest_opset(self->goal->domain));
  if (self->to < 1)
    return;
  take_step(self, graph, self->to);
  while (self->to != version)
    take_step(self, graph, self->to + (self->to < version ? 1 : -1));
  take_step(self, graph, version);
}

GHashTable *
burin_model_dup_omitted_inputs(BurinModel *model)
{
  g_autoptr(GPtrArray) callers_first = burin_model_dup_functions_callers_first(model);
  GHashTable *omitted = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  for (guint i = 0; i < callers_first->len; i++) {
    GPtrArray *callers = g_hash_table_lookup(calls, callers_first->pdata[i]);
    BurinGraph *body = burin_function_get_body(callers_first->pdata[i]);
    for (guint j = 0; callers && j < callers->len; j++) {
      for (guint slot = 0; burin_graph_get_input(body, slot); slot++) {
        BurinValue *given = burin_node_get_input(callers->pdata[j], slot);
        if (!given || g_hash_table_contains(omitted, given))
          g_hash_table_add(omitted, burin_graph_get_input(body, slot));
      }
    }
  }
  return omitted;
}

GPtrArray *
burin_model_try_conversion(BurinModel *model, const BurinOpsetGoal *goal)
{
  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_proven_types(model));
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(model);
  g_autoptr(GHashTable) by_node = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) omitted = burin_model_dup_omitted_inputs(model);
  Conversion self = {.model = model, .goal = goal, .fates = by_node, .omitted = omitted};
  GPtrArray *fates = burin_node_fates_new(model, by_node);
  burin_builder_init_with_types(&self.builder, model,
                                burin_analysis_new_proven(model, before, NULL, NULL));
  self.builder.final_opset = goal->version;
  for (guint i = functions->len; i-- > 0;)
    convert_body(&self, functions->pdata[i]);
  convert_body(&self, NULL);
  burin_builder_clear(&self.builder);

  gboolean is_blocked = g_cancellable_is_cancelled(goal->cancellable);
  for (guint i = 0; i < fates->len; i++)
    is_blocked = is_blocked || ((BurinNodeFate *)fates->pdata[i])->obstacle;
  if (is_blocked)
    return fates;
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    burin_graph_sort(graphs->pdata[i]);
  burin_node_fates_find_new_faults(model, by_node, before);
  return fates;
}
