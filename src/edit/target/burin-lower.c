/* Takes the router through the main graph and then the functions, and clears up after it. */
#include "edit/target/burin-lower.h"

#include "analysis/burin-liveness.h"
#include "edit/surgery/burin-surgery.h"
#include "edit/target/burin-routes.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinModel *model;
  const BurinLowerOptions *options;
  BurinRouter *router;
  GArray *outcomes;
} LowerSweep;

static void
clear_outcome(gpointer outcome)
{
  g_free(((BurinLowerOutcome *)outcome)->text);
}

static char *
dup_replacement(BurinModel *model, guint first_id)
{
  g_autoptr(BurinTally) made = burin_tally_new();
  for (guint id = first_id; id < burin_model_get_n_ids(model); id++)
    if (BURIN_IS_NODE(burin_model_lookup(model, id)))
      burin_tally_add(made, burin_node_get_op_type(burin_model_lookup(model, id)));
  g_autofree char *summary = burin_tally_to_string(made);
  if (!*summary)
    return g_strdup(_("removed, as its result needs no node"));
  return g_strdup_printf(_("replaced by %s"), summary);
}

static gboolean
is_chosen(LowerSweep *self, BurinNode *node)
{
  return !self->options->is_chosen || self->options->is_chosen(self->options->chooser, node);
}

static void
lower_node(LowerSweep *self, BurinNode *node)
{
  if (burin_target_lists(self->options->target, node) || !is_chosen(self, node))
    return;
  guint first_id = burin_model_get_n_ids(self->model);
  BurinLowerOutcome outcome = {node};
  outcome.is_left = !burin_router_lower(self->router, node, &outcome.text);
  if (!outcome.is_left)
    outcome.text = dup_replacement(self->model, first_id);
  g_array_append_val(self->outcomes, outcome);
}

static void
apply_own_patterns(LowerSweep *self, BurinNode *node)
{
  guint first_id = burin_model_get_n_ids(self->model);
  if (!is_chosen(self, node) || !burin_router_try_own_patterns(self->router, node))
    return;
  BurinLowerOutcome outcome = {node, .text = dup_replacement(self->model, first_id)};
  g_array_append_val(self->outcomes, outcome);
}

static void
visit_nodes(LowerSweep *self, BurinGraph *graph, void (*visit)(LowerSweep *, BurinNode *))
{
  const BurinPassWatcher *watcher = self->options->watcher;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = 0; i < nodes->len && !g_cancellable_is_cancelled(watcher->cancellable); i++) {
    BurinNode *node = nodes->pdata[i];
    if (watcher->progress && graph == burin_model_get_graph(self->model))
      watcher->progress((double)i / nodes->len, watcher->progress_data);
    if (burin_object_is_attached(node))
      visit(self, node);
    for (guint j = 0; burin_object_is_attached(node) && burin_node_get_subgraph(node, j); j++)
      visit_nodes(self, burin_node_get_subgraph(node, j), visit);
  }
}

/* The user's patterns get a round of their own. One may span several nodes, and must find them
 * before the first of them is lowered alone. */
static void
sweep_graph(LowerSweep *self, BurinGraph *graph)
{
  if (self->options->patterns)
    visit_nodes(self, graph, apply_own_patterns);
  visit_nodes(self, graph, lower_node);
}

/* A function that had no calls to begin with is the user's to remove. */
static void
remove_inlined_functions(BurinModel *model, GHashTable *former_calls)
{
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(model);
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  for (guint i = 0; i < functions->len; i++) {
    GPtrArray *callers = g_hash_table_lookup(calls, functions->pdata[i]);
    gboolean is_called = FALSE;
    for (guint j = 0; callers && j < callers->len && !is_called; j++)
      is_called = burin_object_is_attached(callers->pdata[j]);
    if (!is_called && g_hash_table_contains(former_calls, functions->pdata[i]))
      burin_list_remove(burin_model_get_functions(model), functions->pdata[i]);
  }
}

/* Callees go first, as inferring a call leaves that call's own types in the function. */
static void
sweep_functions(LowerSweep *self)
{
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(self->model);
  if (functions->len == 0)
    return;
  g_autoptr(BurinRouter) router = burin_router_new(self->model, self->options);
  self->router = router;
  for (guint i = functions->len; i-- > 0;)
    sweep_graph(self, burin_function_get_body(functions->pdata[i]));
  self->router = NULL;
}

static void
sweep_main_graph(LowerSweep *self)
{
  g_autoptr(BurinRouter) router = burin_router_new(self->model, self->options);
  self->router = router;
  sweep_graph(self, burin_model_get_graph(self->model));
  self->router = NULL;
}

static GHashTable *
dup_used_domains(BurinModel *model)
{
  GHashTable *domains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  for (guint i = 0; i < nodes->len; i++)
    if (*burin_node_get_domain(nodes->pdata[i]))
      g_hash_table_add(domains, g_strdup(burin_node_get_domain(nodes->pdata[i])));
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    g_hash_table_add(domains, g_strdup(burin_object_get_text(function, BURIN_TEXT_DOMAIN)));
  return domains;
}

/* A device may refuse a model for importing a domain that it does not know. */
static void
drop_vacated_imports(BurinModel *model, GHashTable *former_domains)
{
  g_autoptr(GHashTable) domains = dup_used_domains(model);
  BurinEntries *opsets = burin_model_get_opsets(model);
  g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    const char *domain = opsets->at[i].key;
    if (!*domain || g_hash_table_contains(domains, domain) ||
        !g_hash_table_contains(former_domains, domain))
      g_array_append_val(kept, opsets->at[i]);
  }
  if (kept->len == burin_entries_length(opsets))
    return;
  g_autoptr(BurinEntries) fewer = burin_entries_new(kept->len, (BurinEntry *)(gpointer)kept->data);
  burin_model_set_opsets(model, fewer);
}

/* A node that was left may have gone since, with the last one that read it or with its function. */
static void
forget_vanished_nodes(GArray *outcomes)
{
  for (guint i = outcomes->len; i-- > 0;) {
    const BurinLowerOutcome *outcome = &g_array_index(outcomes, BurinLowerOutcome, i);
    if (outcome->is_left && !burin_object_is_attached(outcome->node))
      g_array_remove_index(outcomes, i);
  }
}

GArray *
burin_model_lower(BurinModel *model, const BurinLowerOptions *options)
{
  GArray *outcomes = g_array_new(FALSE, FALSE, sizeof(BurinLowerOutcome));
  g_array_set_clear_func(outcomes, clear_outcome);
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  g_autoptr(GHashTable) domains = dup_used_domains(model);
  LowerSweep self = {.model = model, .options = options, .outcomes = outcomes};

  sweep_main_graph(&self);
  remove_inlined_functions(model, calls);
  sweep_functions(&self);
  remove_inlined_functions(model, calls);
  drop_vacated_imports(model, domains);
  forget_vanished_nodes(outcomes);
  return outcomes;
}
