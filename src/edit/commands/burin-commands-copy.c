/* Commands that copy nodes: duplicate and paste. */
#include "edit/commands/burin-request.h"
#include "edit/surgery/burin-clone.h"
#include "edit/surgery/burin-excerpt.h"
#include "edit/files/burin-insert-model.h"
#include "io/onnx/burin-model-file.h"

/* The most bytes of weights that a command carries in its own text. */
#define MAX_INLINE_BYTES (1 << 20)

static gboolean
duplicate(BurinRequest *request)
{
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, request->words);
  g_auto(BurinExcerpt) part = {NULL};
  g_auto(BurinCloner) cloner = {NULL};
  if (!nodes || !burin_excerpt_init_nodes(&part, nodes, request->error))
    return FALSE;
  burin_cloner_init(&cloner, request->model);
  for (guint i = 0; i < part.inputs->len; i++)
    g_hash_table_insert(cloner.twins, part.inputs->pdata[i], part.inputs->pdata[i]);
  for (guint i = 0; i < part.constants->len; i++) {
    BurinValue *value = part.constants->pdata[i];
    if (burin_value_get_producer(value))
      burin_cloner_add_node(&cloner, burin_value_get_producer(value), part.graph);
    else
      burin_graph_define_constant(part.graph, burin_cloner_get_twin(&cloner, value),
                                  burin_value_get_weight(value));
  }
  for (guint i = 0; i < part.nodes->len; i++)
    burin_cloner_add_node(&cloner, part.nodes->pdata[i], part.graph);
  return TRUE;
}

static BurinModel *
load_fragment(BurinRequest *request)
{
  const char *file = burin_request_option_word(request, "--file");
  if (!file == (request->n_words == 0)) {
    burin_fail(request->error, _("give either DATA or --file"));
    return NULL;
  }
  if (file)
    return burin_request_read_model(request, file);
  gsize size;
  guchar *data = g_base64_decode(request->words[0], &size);
  g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
  return burin_model_load_bytes(bytes, NULL, request->error);
}

/* What a pasted node reads: the value of that name if the graph sees one of a fitting type, else a
 * new input of the model. In a body the slot is left for the user to connect. */
static BurinValue *
find_source(BurinRequest *request, BurinGraph *graph, BurinDeclaration *entry, BurinAnalysis *types)
{
  BurinValue *wanted = burin_declaration_get_value(entry);
  BurinValue *present = burin_graph_find_value(graph, burin_value_get_name(wanted));
  BurinType *stored = burin_declaration_get_stored_type(entry);
  g_autoptr(BurinType) type = burin_type_interpret(stored, NULL);
  g_autoptr(BurinType) both = NULL;
  BurinNode *owner = burin_graph_get_owner(graph);
  if (burin_value_is_initializer(wanted))
    return NULL;
  if (present && !(owner && burin_value_depends_on(present, owner)) &&
      burin_type_unify(type, burin_analysis_get_value_type(types, present), &both))
    return burin_imports_note_target(request->script->imports, present);
  if (graph != burin_model_get_graph(request->model))
    return NULL;
  BurinValue *input = burin_value_new_unique(request->model, burin_value_get_name(wanted));
  burin_list_append(burin_graph_get_inputs(graph), burin_declaration_new(input, stored));
  return input;
}

static gboolean
paste(BurinRequest *request)
{
  BurinGraph *graph = burin_request_graph(request, NULL);
  g_autoptr(BurinModel) fragment = graph ? load_fragment(request) : NULL;
  if (!fragment)
    return FALSE;
  g_autoptr(BurinAnalysis) types = burin_analysis_ref(burin_model_get_types(request->model));
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(burin_model_get_graph(fragment)))
    g_ptr_array_add(inputs, find_source(request, graph, entry, types));
  return burin_graph_insert_model(graph, fragment, inputs, NULL, NULL, request->error);
}

char *
burin_fragment_dup_paste_command(BurinModel *fragment, BurinGraph *graph,
                                 const BurinScriptOptions *options, GError **error)
{
  BurinDim bytes = burin_analysis_get_cost(burin_model_get_types(fragment), fragment).weight_bytes;
  g_autofree char *place = burin_address_dup(graph);
  if (options->imports && (!burin_dim_is_constant(bytes) || bytes.value > MAX_INLINE_BYTES)) {
    g_autofree char *key = burin_imports_dup_held_key();
    g_autoptr(BurinModel) kept =
        burin_imports_keep_model(options->imports, key, fragment, options->cancellable, error);
    return kept ? burin_words_join("paste", "--in", place, "--file", key, NULL) : NULL;
  }
  g_autoptr(GBytes) file = burin_model_save_bytes(fragment, BURIN_STORAGE_EMBED, error);
  if (!file)
    return NULL;
  g_autofree char *data = g_base64_encode(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
  return burin_words_join("paste", "--in", place, data, NULL);
}

const BurinVerbSpec burin_copy_verbs[] = {
    {"duplicate", "NODE...", duplicate, BURIN_VERB_DUPLICATE,
     BURIN_VERB_IS_SHORT | BURIN_VERB_SELECTS_NEW},
    {"paste", "[DATA] [--file MODEL] [--in GRAPH]", paste, BURIN_VERB_PASTE,
     BURIN_VERB_SELECTS_NEW},
    {NULL},
};
