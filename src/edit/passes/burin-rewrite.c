/* The sweep that tries rules on each node, and the questions that rules ask. */
#include "edit/passes/burin-rewrite.h"

#include "analysis/burin-liveness.h"

#include <math.h>

/* Each sweep takes in all that follows from its changes downstream, so few are ever needed. */
#define MAX_SWEEPS 16
/* Rules may undo each other only by our own mistake, but a node is given up on past this. */
#define MAX_TRIES 64

gboolean
burin_rewrite_is_chosen(BurinRewrite *self, BurinNode *node)
{
  for (; self->chosen && node; node = burin_graph_get_owner(burin_node_get_graph(node)))
    if (burin_object_get_id(node) >= self->first_new_id ||
        g_hash_table_contains(self->chosen, node))
      return TRUE;
  return !self->chosen;
}

static gboolean
is_open_to_rules(BurinRewrite *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    if (burin_attribute_get_reference(burin_node_get_attribute(node, i)))
      return FALSE;
  return burin_rewrite_is_chosen(self, node);
}

gboolean
burin_rewrite_may_change(BurinRewrite *self, BurinNode *node)
{
  return is_open_to_rules(self, node) && !burin_analysis_get_failure(self->types, node);
}

gboolean
burin_rewrite_is_cancelled(BurinRewrite *self)
{
  return g_cancellable_is_cancelled(self->watcher.cancellable);
}

/* The number of sweeps is not known ahead, so each stands for half of what is left. */
static void
report_progress(BurinRewrite *self, double share_of_sweep)
{
  if (self->watcher.progress)
    self->watcher.progress(1 - ldexp(1 - share_of_sweep / 2, -self->sweep),
                           self->watcher.progress_data);
}

static void
sweep_graph(BurinRewrite *self, BurinGraph *graph, const BurinRule *rules)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = 0; i < nodes->len && !burin_rewrite_is_cancelled(self); i++) {
    BurinNode *node = nodes->pdata[i];
    const BurinRule *rule = rules;
    if (graph == burin_model_get_graph(self->model))
      report_progress(self, (double)i / nodes->len);
    if (burin_object_is_attached(node))
      burin_analysis_add_node(self->types, node);
    for (int tries = 0; *rule && tries < MAX_TRIES && burin_object_is_attached(node) &&
                        burin_rewrite_may_change(self, node);) {
      guint first_new_id = burin_model_get_n_ids(self->model);
      if (!(*rule++)(self, node))
        continue;
      burin_analysis_add_new(self->types, graph, first_new_id);
      if (burin_object_is_attached(node))
        burin_analysis_add_node(self->types, node);
      rule = rules;
      tries++;
    }
    for (guint j = 0; burin_object_is_attached(node) && burin_node_get_subgraph(node, j); j++)
      sweep_graph(self, burin_node_get_subgraph(node, j), rules);
  }
}

void
burin_rewrite_sweep(BurinRewrite *self, const BurinRule *rules, gboolean repeat)
{
  for (int sweep = 0; sweep < (repeat ? MAX_SWEEPS : 1); sweep++) {
    guint n_changes = self->n_changes;
    g_autoptr(BurinAnalysis) previous = self->types;
    self->types = burin_analysis_new_proven(self->model, previous, self->assumptions, NULL);
    g_hash_table_remove_all(self->expressions);
    g_hash_table_remove_all(self->constants);
    g_hash_table_remove_all(self->sizes);
    /* Inferring a call leaves that call's own types in the function, so callees go first. */
    g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(self->model);
    for (guint i = functions->len; i-- > 0;)
      sweep_graph(self, burin_function_get_body(functions->pdata[i]), rules);
    sweep_graph(self, burin_model_get_graph(self->model), rules);
    self->sweep++;
    if (n_changes == self->n_changes || burin_rewrite_is_cancelled(self))
      break;
  }
}

gint64
burin_rewrite_get_number(BurinRewrite *self, const char *option)
{
  const char *text = g_hash_table_lookup(self->options, option);
  return g_str_equal(text, "true") ? 1 : g_ascii_strtoll(text, NULL, 10);
}

gboolean
burin_rewrite_note(BurinRewrite *self, BurinNode *node, const char *what)
{
  self->n_changes++;
  burin_watcher_note(&self->watcher, node, what, FALSE);
  return TRUE;
}

void
burin_rewrite_note_kept(BurinRewrite *self, BurinNode *node, const char *why)
{
  burin_watcher_note(&self->watcher, node, why, TRUE);
}

gboolean
burin_rewrite_decline(BurinRewrite *self, BurinNode *node, const char *why)
{
  self->obstacle = self->obstacle ? self->obstacle : burin_node_dup_remark(node, why);
  return FALSE;
}

void
burin_rewrite_notice(BurinRewrite *self, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  if (self->watcher.notices)
    g_ptr_array_add(self->watcher.notices, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

BurinType *
burin_rewrite_type(BurinRewrite *self, BurinValue *value)
{
  return burin_analysis_get_value_type(self->types, value);
}

int
burin_rewrite_rank(BurinRewrite *self, BurinValue *value)
{
  return burin_rewrite_type(self, value) ? burin_rewrite_type(self, value)->rank : -1;
}

gboolean
burin_rewrite_get_uniform(BurinRewrite *self, BurinValue *value, double *number)
{
  g_autoptr(BurinTensor) tensor = burin_value_dup_small_tensor(value, NULL);
  if (!tensor || tensor->count == 0 || burin_dtype_class(tensor->dtype) > BURIN_CLASS_BOOL)
    return FALSE;
  *number = burin_tensor_get_double(tensor, 0);
  for (gint64 i = 1; i < tensor->count; i++)
    if (burin_tensor_get_double(tensor, i) != *number)
      return FALSE;
  return TRUE;
}

BurinNode *
burin_rewrite_producer(BurinRewrite *self, BurinValue *value, const char *op_type)
{
  BurinNode *node = burin_value_get_producer(value);
  return burin_node_is(node, op_type) && burin_value_get_producer_index(value) == 0 &&
                 burin_rewrite_may_change(self, node)
             ? node
             : NULL;
}

BurinNode *
burin_rewrite_sole_producer(BurinRewrite *self, BurinNode *user, BurinValue *value,
                            const char *op_type)
{
  BurinNode *node = burin_rewrite_producer(self, value, op_type);
  if (!node || burin_node_get_graph(node) != burin_node_get_graph(user))
    return NULL;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    for (guint j = 0; output && j < burin_value_get_n_uses(output); j++) {
      if (i > 0 || burin_value_get_uses(output)[j].node != user) {
        burin_rewrite_decline(self, node, _("its result has another user"));
        return NULL;
      }
    }
  }
  return node;
}

BurinValue *
burin_rewrite_constant(BurinRewrite *self, BurinNode *user, const char *stem, BurinTensor *tensor)
{
  BurinGraph *graph = burin_node_get_graph(user);
  burin_model_raise_ir_version(self->model, 4);
  BurinValue *value = burin_graph_add_constant(graph, stem, tensor);
  BurinValue *shared = burin_rewrite_share(self, graph, value);
  if (shared != value)
    burin_value_remove_if_unused(value);
  else
    burin_analysis_add_constant(self->types, value);
  return shared;
}

BurinValue *
burin_rewrite_ints(BurinRewrite *self, BurinNode *user, const char *stem, guint count,
                   const gint64 *ints)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new_vector(BURIN_DTYPE_INT64, count, ints);
  return burin_rewrite_constant(self, user, stem, tensor);
}

void
burin_node_become(BurinNode *node, const char *op_type, guint n_inputs, BurinValue *const *inputs)
{
  g_autoptr(GPtrArray) former = burin_node_dup_reads(node);
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, op_type);
  burin_node_set_attributes(node, 0, NULL);
  burin_node_set_inputs(node, n_inputs, inputs);
  burin_node_trim_inputs(node);
  for (guint i = 0; i < former->len; i++)
    burin_value_remove_if_unused(former->pdata[i]);
}

gboolean
burin_rewrite_replace(BurinRewrite *self, BurinNode *node, BurinValue *value, const char *what)
{
  BurinValue *result = burin_node_get_output(node, 0);
  if (!result || !value)
    return FALSE;
  if (burin_value_can_replace_freely(result, value)) {
    burin_rewrite_note(self, node, what);
    burin_value_replace(result, value);
    burin_node_remove_with_sources(node);
    return TRUE;
  }
  if (burin_node_is(node, "Identity"))
    return burin_rewrite_decline(self, node, _("it gives an output its name"));
  burin_rewrite_note(self, node, what);
  burin_value_replace_in_nodes(result, value, NULL);
  burin_node_set_outputs(node, 1, &result);
  burin_object_set_text(node, BURIN_TEXT_DOMAIN, "");
  burin_graph_import_domain(burin_node_get_graph(node), "", 0);
  burin_node_become(node, "Identity", 1, &value);
  return TRUE;
}
