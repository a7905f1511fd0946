/* Finds all matches of a pattern in a model, or says why there is none. */
#include "edit/patterns/burin-pattern-private.h"

#include "analysis/burin-liveness.h"
#include "edit/surgery/burin-attribute-text.h"

typedef struct {
  const BurinPattern *pattern;
  BurinMatcher *matcher;
  GHashTable *roots;
  GPtrArray *matches;
  GError *error;
} ModelSearch;

/* A node's graphs come before it, since replacing the node may copy them or remove them. */
static void
search_graph(ModelSearch *search, BurinGraph *graph, gboolean is_chosen)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = 0; i < nodes->len && !search->error; i++) {
    BurinNode *node = nodes->pdata[i];
    gboolean may_be_root = is_chosen || g_hash_table_contains(search->roots, node);
    /* A node that is listed as a match does not stand for the matches inside it. */
    for (guint j = 0; burin_node_get_subgraph(node, j); j++)
      search_graph(search, burin_node_get_subgraph(node, j),
                   is_chosen || (may_be_root && !burin_pattern_may_end_in(search->pattern, node)));
    if (!may_be_root || search->error ||
        g_cancellable_set_error_if_cancelled(search->matcher->cancellable, &search->error))
      continue;
    BurinMatch *match = burin_pattern_match(search->pattern, search->matcher, node, &search->error);
    if (match)
      g_ptr_array_add(search->matches, match);
  }
}

GPtrArray *
burin_pattern_find_all(const BurinPattern *self, BurinMatcher *matcher, BurinModel *model,
                       GHashTable *roots, GError **error)
{
  g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func((GDestroyNotify)burin_match_free);
  ModelSearch search = {self, matcher, roots, matches};
  /* Inferring a new call leaves that call's own types in the function, so callees go first. */
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(model);
  for (guint i = functions->len; i-- > 0;)
    search_graph(&search, burin_function_get_body(functions->pdata[i]), !roots);
  search_graph(&search, burin_model_get_graph(model), !roots);
  if (!search.error)
    return g_steal_pointer(&matches);
  g_propagate_error(error, search.error);
  return NULL;
}

/* Why no node of the model is the operator of @call; NULL if one is. */
static char *
dup_absence(const BurinSyntax *call, GPtrArray *nodes)
{
  BurinNode *namesake = NULL;
  for (guint i = 0; i < nodes->len; i++) {
    if (burin_call_names_operator(call, nodes->pdata[i]))
      return NULL;
    if (g_str_equal(call->name, burin_node_get_op_type(nodes->pdata[i])))
      namesake = nodes->pdata[i];
  }
  if (namesake && *burin_node_get_domain(namesake))
    return g_strdup_printf(_("Nothing matches: the model’s %s is written %s.%s."), call->name,
                           burin_node_get_domain(namesake), call->name);
  g_autoptr(GError) error = NULL;
  if (!call->domain && !burin_signature_lookup("", call->name, G_MAXINT) &&
      !burin_signature_require("", call->name, burin_domain_get_newest_opset(""), &error))
    return g_strdup_printf(_("Nothing matches: %s"), error->message);
  return g_strdup_printf(_("Nothing matches: the model has no %s."), call->name);
}

/* A forgotten bias is the usual reason. */
static char *
dup_hint_at_inputs(const BurinCallTerm *call, GPtrArray *nodes)
{
  guint fewest = G_MAXUINT;
  for (guint i = 0; i < nodes->len; i++)
    if (burin_call_names_operator(call->syntax, nodes->pdata[i]))
      fewest = MIN(fewest, burin_node_get_n_inputs(nodes->pdata[i]));
  if (call->syntax->rest_inputs || fewest <= call->inputs->len + call->keywords->len)
    return NULL;
  return g_strdup_printf(_("Nothing matches: each %s has more inputs than the pattern gives it. "
                           "Name them, or end them with *rest."),
                         call->syntax->name);
}

void
burin_pattern_explain_search(const BurinPattern *self, const BurinMatcher *matcher,
                             BurinModel *model, guint n_matches, GPtrArray *notices)
{
  guint n_undecided = matcher->n_undecided;
  if (n_undecided > 0)
    g_ptr_array_add(
        notices,
        g_strdup_printf(
            ngettext("At %u node too little is proven to tell whether the condition holds.",
                     "At %u nodes too little is proven to tell whether the condition holds.",
                     n_undecided),
            n_undecided));
  if (n_matches > 0)
    return;
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  char *reason = NULL;
  for (guint i = self->calls->len; !reason && n_undecided == 0 && i-- > 0;) {
    const BurinCallTerm *call = self->calls->pdata[i];
    reason = dup_absence(call->syntax, nodes);
    reason = reason ? reason : dup_hint_at_inputs(call, nodes);
  }
  g_ptr_array_add(notices, reason ? reason : g_strdup(_("Nothing matches the pattern.")));
}
