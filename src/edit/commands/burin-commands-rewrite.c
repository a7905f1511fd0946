/* Commands that rewrite much of a model in one step. */
#include "edit/batch/burin-batch.h"
#include "edit/commands/burin-request.h"
#include "edit/files/burin-model-patch.h"
#include "edit/passes/burin-pass-precision.h"
#include "edit/precision/burin-precision.h"
#include "edit/surgery/burin-tidy.h"
#include "edit/target/burin-target.h"

#include <string.h>

static gboolean
dynamic_batch(BurinRequest *request)
{
  const char *name = request->words[0];
  if (name[strspn(name, "0123456789+-?")] == '\0' || burin_size_name_is_blank(name))
    return burin_fail(request->error, _("give the batch a name, such as N, and not “%s”"), name);
  const BurinScriptOptions *script = request->script;
  gboolean is_forced = burin_request_option(request, "--force") != NULL;
  BurinBatchOptions options = {.name = name,
                               .inputs = burin_request_option(request, "--inputs"),
                               .force = is_forced || script->force};
  BurinPassWatcher watcher = {
      .changes = script->changes, .notices = script->notices, .cancellable = script->cancellable};
  /* The history has to replay without the script's options. */
  if (options.force && !is_forced) {
    GString *line = g_string_new(NULL);
    for (char **word = request->line; *word; word++)
      burin_words_append(line, *word);
    burin_words_append(line, "--force");
    request->recorded_line = g_string_free(line, FALSE);
  }
  return burin_model_free_batch(request->model, &options, &watcher, request->error);
}

static BurinType *
dup_pinned(BurinType *type, GHashTable *sizes)
{
  if (!type)
    return NULL;
  g_autoptr(BurinType) item = dup_pinned(type->item, sizes);
  g_autoptr(BurinType) meant = burin_type_interpret(type, sizes);
  BurinType *pinned = burin_type_new(type->kind, type->dtype, item, type->rank, type->dims);
  g_autoptr(BurinType) unpinned = burin_type_interpret(type, NULL);
  for (int i = 0; i < type->rank; i++)
    if (!burin_dim_same(meant->dims[i], unpinned->dims[i]))
      pinned->dims[i] = meant->dims[i];
  return pinned;
}

static void
pin_entries(BurinList *entries, GHashTable *sizes)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    g_autoptr(BurinType) type = dup_pinned(burin_declaration_get_stored_type(entry), sizes);
    burin_declaration_set_stored_type(entry, type);
  }
}

/* An output may have a name of its own for a size that is now fixed. */
static void
pin_outputs(BurinModel *model)
{
  BurinAnalysis *types = burin_model_get_types(model);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(burin_model_get_graph(model))) {
    BurinType *stored = burin_declaration_get_stored_type(output);
    BurinType *inferred = burin_analysis_get_value_type(types, burin_declaration_get_value(output));
    if (!burin_type_is_tensor(stored) || !inferred || inferred->rank != stored->rank)
      continue;
    g_autoptr(BurinType) pinned = burin_type_new_tensor(stored->dtype, stored->rank, stored->dims);
    for (int i = 0; i < stored->rank; i++)
      if (burin_dim_is_constant(inferred->dims[i]))
        pinned->dims[i] = inferred->dims[i];
    burin_declaration_set_stored_type(output, pinned);
  }
}

static gboolean
pin_dim(BurinRequest *request)
{
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(request->model);
  for (char **word = request->words; *word; word++) {
    const char *equals = strrchr(*word, '=');
    gint64 size;
    if (!equals)
      return burin_fail(request->error, _("write “%s” as NAME=SIZE"), *word);
    g_autofree char *name = g_strndup(*word, equals - *word);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      return burin_fail(request->error, _("no input has a size named “%s”"), name);
    if (!burin_request_int(request, equals + 1, 0, BURIN_MAX_ELEMENTS, &size))
      return FALSE;
    g_hash_table_insert(sizes, g_steal_pointer(&name), g_memdup2(&size, sizeof size));
  }
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(request->model);
  for (guint i = 0; i < graphs->len; i++) {
    pin_entries(burin_graph_get_inputs(graphs->pdata[i]), sizes);
    pin_entries(burin_graph_get_outputs(graphs->pdata[i]), sizes);
    pin_entries(burin_graph_get_value_infos(graphs->pdata[i]), sizes);
  }
  pin_outputs(request->model);
  return TRUE;
}

static gboolean
find_part(BurinRequest *request, BurinExcerpt *part)
{
  char **chosen = burin_request_option(request, "--nodes");
  g_autoptr(GPtrArray) from =
      burin_request_dup_values(request, burin_request_option(request, "--from"), FALSE);
  g_autoptr(GPtrArray) to =
      burin_request_dup_values(request, burin_request_option(request, "--to"), FALSE);
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, chosen);
  if (!nodes)
    return FALSE;
  if (!chosen == (from->len + to->len == 0))
    return burin_fail(request->error, _("give either --nodes, or --from and --to"));
  if (chosen) {
    if (!burin_excerpt_init_nodes(part, nodes, request->error))
      return FALSE;
    burin_excerpt_take_renamed_constants(part);
    return TRUE;
  }
  BurinGraph *graph = to->len == 0 ? burin_value_get_graph(from->pdata[0]) : NULL;
  for (guint i = 0; graph && burin_graph_get_output(graph, i); i++)
    g_ptr_array_add(to, burin_graph_get_output(graph, i));
  return burin_excerpt_init_between(part, from, to, request->error);
}

static gboolean
extract(BurinRequest *request)
{
  g_auto(BurinExcerpt) part = {NULL};
  char **from = burin_request_option(request, "--from");
  if (!find_part(request, &part))
    return FALSE;
  for (guint i = from ? g_strv_length(from) : G_MAXUINT; i < part.inputs->len; i++)
    burin_request_notice(request, _("The part also needs “%s”, which is an input too."),
                         burin_value_get_name(part.inputs->pdata[i]));
  burin_excerpt_extract(&part);
  return TRUE;
}

static gboolean
sort(BurinRequest *request)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(request->model);
  for (guint i = 0; i < graphs->len; i++) {
    g_autoptr(GPtrArray) cycle = burin_graph_dup_cycle(graphs->pdata[i]);
    if (cycle)
      return burin_fail(request->error, _("there is no valid order, as %s is on a cycle"),
                        burin_node_get_label(cycle->pdata[0]));
    burin_graph_sort(graphs->pdata[i]);
  }
  return TRUE;
}

static gboolean
unique_names(BurinRequest *request)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(request->model);
  for (guint i = 0; i < graphs->len; i++) {
    BurinGraph *graph = graphs->pdata[i], *outer = burin_graph_get_outer(graph);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    burin_graph_collect_values(graph, values);
    /* Users of the model know its outputs by name, so those have the first claim after inputs. */
    for (int round = 0; round < 2; round++) {
      for (guint j = 0; j < values->len; j++) {
        BurinValue *value = values->pdata[j];
        const char *name = burin_value_get_name(value);
        if (round != !(burin_value_get_input(value) || burin_value_get_output(value)))
          continue;
        if (!*name || g_hash_table_contains(names, name) ||
            (outer && burin_graph_find_value(outer, name)))
          burin_value_rename_unique(value);
        g_hash_table_add(names, (gpointer)burin_value_get_name(value));
      }
    }
    burin_graph_number_nodes(graph, 0);
    if (!*burin_graph_get_name(graph) && (outer || !burin_graph_get_function(graph)))
      burin_object_set_text(graph, BURIN_TEXT_NAME,
                            outer ? burin_graph_get_attribute_name(graph) : "main");
  }
  return TRUE;
}

/* The values of --keep, and those that a run on the samples adds. The history gets these in its
 * line, so that it replays without the samples. */
static GPtrArray *
dup_kept_values(BurinRequest *request)
{
  const BurinScriptOptions *script = request->script;
  char **named = burin_request_option(request, "--keep");
  BurinDType target = burin_pass_get_target_type(request->words[0]);
  g_autoptr(GPtrArray) kept = burin_request_dup_values(request, named, FALSE);
  if (kept && named && !target) {
    burin_fail(request->error, _("--keep is for float16, bfloat16 and float32"));
    return NULL;
  }
  if (!kept || !target || !script->samples)
    return g_steal_pointer(&kept);
  g_autoptr(GPtrArray) measured =
      burin_model_dup_measured_misfits(request->model, target, script->samples, script->notices,
                                       script->cancellable, request->error);
  if (!measured)
    return NULL;

  GString *line = g_string_new(NULL);
  for (char **word = request->line; *word; word++)
    burin_words_append(line, *word);
  if (measured->len > 0)
    burin_words_append(line, "--keep");
  for (guint i = 0; i < measured->len; i++) {
    g_autofree char *address = burin_address_dup(measured->pdata[i]);
    burin_words_append(line, address);
    g_ptr_array_add(kept, burin_imports_note_target(script->imports, measured->pdata[i]));
  }
  request->recorded_line = g_string_free(line, FALSE);
  return g_steal_pointer(&kept);
}

typedef struct {
  const BurinScriptOptions *script;
  GHashTable *texts; /* by path */
} PassFiles;

/* The imports keep a text as a weight of bytes, which has its final NUL and so is never empty. */
static char *
dup_imported_text(BurinImports *imports, const char *path, GError **error)
{
  g_autoptr(BurinWeight) kept = burin_imports_dup_weight(imports, path);
  if (kept) {
    g_autoptr(BurinTensor) bytes = burin_weight_load(kept, error);
    if (bytes && bytes->dtype == BURIN_DTYPE_UINT8)
      return g_strndup(bytes->data, bytes->count);
    if (bytes)
      burin_fail(error, _("“%s” does not hold text"), path);
    return NULL;
  }
  g_autofree char *text = burin_read_text_file(path, error);
  if (!text)
    return NULL;
  g_autoptr(BurinTensor) bytes =
      burin_tensor_new_vector(BURIN_DTYPE_UINT8, (gint64)strlen(text) + 1, text);
  g_autoptr(BurinWeight) weight = burin_weight_new(bytes);
  kept = burin_imports_keep_weight(imports, path, weight, error);
  return kept ? g_steal_pointer(&text) : NULL;
}

static char *
read_pass_file(const char *word, gpointer data, GError **error)
{
  PassFiles *files = data;
  const BurinScriptOptions *script = files->script;
  g_autofree char *path = burin_imports_dup_path(script->imports, script->folder, word);
  char *text = dup_imported_text(script->imports, path, error);
  if (!text)
    return NULL;
  g_hash_table_insert(files->texts, g_strdup(path), text);
  return g_steal_pointer(&path);
}

/* The pass's word with the paths that @texts has for its files. The history gets that one. */
static char *
dup_pass_word(BurinRequest *request, GHashTable *texts)
{
  PassFiles files = {request->script, texts};
  char *pass = burin_pass_read_files(request->words[0], read_pass_file, &files, request->error);
  if (!pass || !request->script->imports || g_str_equal(pass, request->words[0]))
    return pass;
  GString *line = g_string_new(NULL);
  for (char **word = request->line; *word; word++)
    burin_words_append(line, *word == request->words[0] ? pass : *word);
  g_free(request->recorded_line);
  request->recorded_line = g_string_free(line, FALSE);
  return pass;
}

static gboolean
run_pass(BurinRequest *request)
{
  char **chosen = burin_request_option(request, "--nodes");
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, chosen);
  g_autoptr(GPtrArray) kept = dup_kept_values(request);
  g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *pass = kept ? dup_pass_word(request, texts) : NULL;
  const BurinScriptOptions *script = request->script;
  BurinPassWatcher watcher = {.changes = script->changes,
                              .notices = script->notices,
                              .assumed = script->assumed,
                              .cancellable = script->cancellable,
                              .progress = script->progress,
                              .progress_data = script->progress_data,
                              .kept_values = kept,
                              .has_measured = script->samples != NULL,
                              .files = texts};
  return pass &&
         burin_model_rewrite(request->model, pass, chosen ? nodes : NULL, &watcher, request->error);
}

static gboolean
revert(BurinRequest *request)
{
  g_autoptr(BurinModel) patch = burin_request_read_model(request, request->words[0]);
  return patch && burin_model_patch_apply(patch, request->model, request->error);
}

const BurinVerbSpec burin_rewrite_verbs[] = {
    {"pass", "NAME [--nodes NODE...] [--keep VALUE...]", run_pass, BURIN_VERB_PASS,
     BURIN_VERB_KEEPS_MEANING},
    {"dynamic-batch", "NAME [--inputs INPUT...] [--force]", dynamic_batch, BURIN_VERB_DYNAMIC_BATCH,
     BURIN_VERB_KEEPS_MEANING},
    {"pin-dim", "NAME=SIZE...", pin_dim, BURIN_VERB_PIN_DIM},
    {"extract", "[--from VALUE...] [--to VALUE...] [--nodes NODE...]", extract, BURIN_VERB_EXTRACT},
    {"sort", "", sort, BURIN_VERB_SORT},
    {"unique-names", "", unique_names, BURIN_VERB_UNIQUE_NAMES},
    {"revert", "PATCH", revert, BURIN_VERB_REVERT, BURIN_VERB_IS_EXACT},
    {NULL},
};
