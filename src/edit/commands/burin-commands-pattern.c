/* The command that replaces each match of a pattern. */
#include "edit/commands/burin-request.h"
#include "edit/patterns/burin-substitution.h"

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
  return substitution && burin_model_substitute(request->model, substitution, chosen ? roots : NULL,
                                                &watcher, request->error);
}

const BurinVerbSpec burin_pattern_verbs[] = {
    {"substitute", "PATTERN REPLACEMENT [--where CONDITION] [--nodes NODE...]", substitute,
     BURIN_VERB_SUBSTITUTE},
    {NULL},
};
