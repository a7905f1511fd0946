/* Commands on the model's own fields. */

#include "edit/surgery/burin-address.h"
#include "edit/commands/burin-request.h"
#include "edit/opset/burin-opset.h"

static gboolean
set_opset(BurinRequest *request)
{
  const char *domain = burin_domain_normalize(request->n_words > 1 ? request->words[0] : "");
  gint64 version;
  if (!burin_request_int(request, request->words[request->n_words - 1], 1, G_MAXINT, &version))
    return FALSE;
  BurinPassWatcher watcher = {.changes = request->script->changes,
                              .notices = request->script->notices,
                              .cancellable = request->script->cancellable};
  if (!burin_request_option(request, "--bare"))
    return burin_model_convert_opset(request->model, domain, version, &watcher, request->error);
  burin_model_set_opset_number(request->model, domain, version);
  return TRUE;
}

static gboolean
remove_opset(BurinRequest *request)
{
  const BurinEntry *import =
      burin_opsets_find(burin_model_get_opsets(request->model), request->words[0]);
  if (!import)
    return burin_fail(request->error, _("the model does not import “%s”"), request->words[0]);
  g_autoptr(BurinEntries) opsets =
      burin_entries_without(burin_model_get_opsets(request->model), import->key);
  burin_model_set_opsets(request->model, opsets);
  return TRUE;
}

static gboolean
set_model(BurinRequest *request)
{
  static const char *const texts[BURIN_N_TEXTS] = {
      [BURIN_TEXT_DOC] = "doc",
      [BURIN_TEXT_DOMAIN] = "domain",
      [BURIN_TEXT_PRODUCER_NAME] = "producer-name",
      [BURIN_TEXT_PRODUCER_VERSION] = "producer-version",
  };
  const char *field = request->words[0], *word = request->words[1];
  gint64 number;
  for (BurinText text = 0; text < BURIN_N_TEXTS; text++) {
    if (g_strcmp0(field, texts[text]) == 0) {
      burin_object_set_text(request->model, text, word);
      return TRUE;
    }
  }
  if (g_str_equal(field, "ir-version")) {
    if (burin_request_int(request, word, 1, G_MAXINT, &number))
      burin_model_set_ir_version(request->model, number);
  } else if (g_str_equal(field, "model-version")) {
    if (burin_request_int(request, word, 0, G_MAXINT64, &number))
      burin_model_set_model_version(request->model, number);
  } else {
    burin_fail(request->error, _("“%s” is not one of %s"), field,
               "ir-version, producer-name, producer-version, domain, model-version, doc");
  }
  return !*request->error;
}

static gboolean
rename_graph(BurinRequest *request)
{
  BurinGraph *graph = burin_imports_note_target(
      request->script->imports,
      burin_address_find_graph(request->model, request->words[0], request->error));
  if (graph &&
      (!*request->words[1] || (!burin_graph_get_owner(graph) && burin_graph_get_function(graph))))
    return burin_fail(request->error, _("that graph cannot be named “%s”"), request->words[1]);
  if (graph)
    burin_object_set_text(graph, BURIN_TEXT_NAME, request->words[1]);
  return graph != NULL;
}

/* With one word, removes the key. */
static gboolean
change_metadata(BurinRequest *request)
{
  const char *key = request->words[0], *text = request->words[1];
  const char *word = burin_request_option_word(request, "--node");
  gpointer holder = word ? (gpointer)burin_request_node(request, word) : request->model;
  if (!holder)
    return FALSE;
  BurinEntries *old = burin_object_get_metadata(holder);
  if (!text && !burin_entries_find(old, key))
    return burin_fail(request->error, _("there is no metadata key “%s”"), key);
  g_autoptr(BurinEntries) metadata =
      text ? burin_entries_with(old, (BurinEntry){key, text}) : burin_entries_without(old, key);
  burin_object_set_metadata(holder, metadata);
  return TRUE;
}

const BurinVerbSpec burin_model_verbs[] = {
    {"set-opset", "[DOMAIN] VERSION [--bare]", set_opset, BURIN_VERB_SET_OPSET,
     BURIN_VERB_KEEPS_MEANING},
    {"remove-opset", "DOMAIN", remove_opset, BURIN_VERB_REMOVE_OPSET, BURIN_VERB_IS_SHORT},
    {"set-model", "FIELD VALUE", set_model, BURIN_VERB_SET_MODEL, BURIN_VERB_IS_SHORT},
    {"rename-graph", "GRAPH NAME", rename_graph, BURIN_VERB_RENAME_GRAPH, BURIN_VERB_IS_SHORT},
    {"set-metadata", "KEY TEXT [--node NODE]", change_metadata, BURIN_VERB_SET_METADATA,
     BURIN_VERB_IS_SHORT},
    {"remove-metadata", "KEY [--node NODE]", change_metadata, BURIN_VERB_REMOVE_METADATA,
     BURIN_VERB_IS_SHORT},
    {NULL},
};
