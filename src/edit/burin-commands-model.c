/* Commands on the model's own fields. */

#include "edit/burin-address.h"
#include "edit/burin-call.h"
#include "edit/burin-opset.h"

static gboolean
set_opset(BurinCall *call)
{
  const char *domain = burin_domain_normalize(call->n_words > 1 ? call->words[0] : "");
  gint64 version;
  if (!burin_call_int(call, call->words[call->n_words - 1], 1, G_MAXINT, &version))
    return FALSE;
  if (!burin_call_option(call, "--bare"))
    return burin_model_convert_opset(call->model, domain, version, call->error);
  burin_model_set_opset_number(call->model, domain, version);
  return TRUE;
}

static gboolean
remove_opset(BurinCall *call)
{
  const BurinEntry *import = burin_opsets_find(burin_model_get_opsets(call->model), call->words[0]);
  if (!import)
    return burin_fail(call->error, _("the model does not import “%s”"), call->words[0]);
  g_autoptr(BurinEntries) opsets =
      burin_entries_without(burin_model_get_opsets(call->model), import->key);
  burin_model_set_opsets(call->model, opsets);
  return TRUE;
}

static gboolean
set_model(BurinCall *call)
{
  static const char *const texts[BURIN_N_TEXTS] = {
      [BURIN_TEXT_DOC] = "doc",
      [BURIN_TEXT_DOMAIN] = "domain",
      [BURIN_TEXT_PRODUCER_NAME] = "producer-name",
      [BURIN_TEXT_PRODUCER_VERSION] = "producer-version",
  };
  const char *field = call->words[0], *word = call->words[1];
  gint64 number;
  for (BurinText text = 0; text < BURIN_N_TEXTS; text++) {
    if (g_strcmp0(field, texts[text]) == 0) {
      burin_object_set_text(call->model, text, word);
      return TRUE;
    }
  }
  if (g_str_equal(field, "ir-version")) {
    if (burin_call_int(call, word, 1, G_MAXINT, &number))
      burin_model_set_ir_version(call->model, number);
  } else if (g_str_equal(field, "model-version")) {
    if (burin_call_int(call, word, 0, G_MAXINT64, &number))
      burin_model_set_model_version(call->model, number);
  } else {
    burin_fail(call->error, _("“%s” is not one of %s"), field,
               "ir-version, producer-name, producer-version, domain, model-version, doc");
  }
  return !*call->error;
}

static gboolean
rename_graph(BurinCall *call)
{
  BurinGraph *graph = burin_address_find_graph(call->model, call->words[0], call->error);
  if (graph &&
      (!*call->words[1] || (!burin_graph_get_owner(graph) && burin_graph_get_function(graph))))
    return burin_fail(call->error, _("that graph cannot be named “%s”"), call->words[1]);
  if (graph)
    burin_object_set_text(graph, BURIN_TEXT_NAME, call->words[1]);
  return graph != NULL;
}

/* With one word, removes the key. */
static gboolean
change_metadata(BurinCall *call)
{
  const char *key = call->words[0], *text = call->words[1];
  const char *word = burin_call_option_word(call, "--node");
  gpointer holder = word ? (gpointer)burin_call_node(call, word) : call->model;
  if (!holder)
    return FALSE;
  BurinEntries *old = burin_object_get_metadata(holder);
  if (!text && !burin_entries_find(old, key))
    return burin_fail(call->error, _("there is no metadata key “%s”"), key);
  g_autoptr(BurinEntries) metadata =
      text ? burin_entries_with(old, (BurinEntry){key, text}) : burin_entries_without(old, key);
  burin_object_set_metadata(holder, metadata);
  return TRUE;
}

const BurinEditCommand burin_model_commands[] = {
    {"set-opset", "[DOMAIN] VERSION [--bare]", set_opset},
    {"remove-opset", "DOMAIN", remove_opset},
    {"set-model", "FIELD VALUE", set_model},
    {"rename-graph", "GRAPH NAME", rename_graph},
    {"set-metadata", "KEY TEXT [--node NODE]", change_metadata},
    {"remove-metadata", "KEY [--node NODE]", change_metadata},
    {NULL},
};
