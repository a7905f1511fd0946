/* The command that replaces each match of a pattern. */
#include "edit/commands/burin-request.h"
#include "edit/patterns/burin-substitution.h"
#include "edit/surgery/burin-tidy.h"

static const GError *
get_fault(BurinAnalysis *types, BurinNode *node)
{
  const GError *failure = burin_analysis_get_failure(types, node);
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED ? failure : NULL;
}

/* A result of the right type may still not fit what follows: its content may be a shape, and a
 * function may have calls of several types. */
static gboolean
check_no_new_fault(BurinModel *model, BurinAnalysis *before, GError **error)
{
  /* The edit ends in this order anyway, and so needs no further inference. */
  burin_graph_sort(burin_model_get_graph(model));
  BurinAnalysis *after = burin_model_get_types(model);
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    if (get_fault(after, node) && !get_fault(before, node))
      return burin_fail(error, _("after the replacement, %s (%s) would fail: %s"),
                        burin_node_get_label(node), burin_node_get_op_type(node),
                        get_fault(after, node)->message);
  }
  return TRUE;
}

static gboolean
substitute(BurinRequest *request)
{
  const BurinScriptOptions *script = request->script;
  char **chosen = burin_request_option(request, "--nodes");
  g_autoptr(GPtrArray) roots = burin_request_dup_nodes(request, chosen);
  if (!roots)
    return FALSE;
  g_autoptr(BurinSubstitution) substitution =
      burin_substitution_new(request->words[0], request->words[1],
                             burin_request_option_word(request, "--where"), request->error);
  BurinPassWatcher watcher = {.changes = script->changes,
                              .notices = script->notices,
                              .cancellable = script->cancellable,
                              .progress = script->progress,
                              .progress_data = script->progress_data};
  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_types(request->model));
  return substitution &&
         burin_model_substitute(request->model, substitution, chosen ? roots : NULL, &watcher,
                                request->error) &&
         check_no_new_fault(request->model, before, request->error);
}

const BurinVerbSpec burin_pattern_verbs[] = {
    {"substitute", "PATTERN REPLACEMENT [--where CONDITION] [--nodes NODE...]", substitute,
     BURIN_VERB_SUBSTITUTE},
    {NULL},
};
