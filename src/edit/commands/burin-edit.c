/* Scripts: lines to commands, and commands to steps of the history. */

#include "analysis/burin-versions.h"
#include "edit/commands/burin-request.h"
#include "edit/surgery/burin-tidy.h"
#include "edit/files/burin-build-inline.h"
#include "base/burin-text.h"

#include <string.h>

/* "y = ..." or "a, b = ...", which no command looks like. */
static gboolean
is_statement(const char *line)
{
  const char *start = line + strspn(line, " \t"), *end = burin_skip_name(start);
  return end > start && end[strspn(end, " \t")] && strchr("=,", end[strspn(end, " \t")]);
}

char *
burin_statement_dup_command(const char *statement, BurinGraph *graph)
{
  gboolean is_main = graph == burin_model_get_graph(burin_object_get_model(graph));
  g_autofree char *address = burin_address_dup(graph);
  if (is_main && is_statement(statement) && !strpbrk(statement, "\r\n"))
    return g_strdup(statement);
  return burin_words_join("let", statement, is_main ? NULL : "--in", address, NULL);
}

static int
find_version_need(BurinModel *model)
{
  BurinVersionNeed need = burin_model_find_version_need(model);
  g_free(need.reason);
  return need.version;
}

typedef struct {
  BurinAnalysis *before;
  guint first_new_id;
  gint64 ir_version;
  int version_need;
} OpenEdit;

static OpenEdit
begin_edit(BurinModel *model)
{
  burin_model_release_names(model);
  burin_model_begin(model);
  return (OpenEdit){burin_analysis_ref(burin_model_get_types(model)), burin_model_get_n_ids(model),
                    burin_model_get_ir_version(model), find_version_need(model)};
}

static void
tidy_after(BurinModel *model, const OpenEdit *edit, BurinVerbTraits traits)
{
  if (burin_model_get_revision(model) == burin_analysis_get_revision(edit->before))
    return;
  burin_model_tidy(model, edit->before, edit->first_new_id,
                   (traits & BURIN_VERB_KEEPS_MEANING) != 0);
  int need = find_version_need(model);
  if (need > edit->version_need && edit->ir_version == burin_model_get_ir_version(model))
    burin_model_raise_ir_version(model, need);
}

/* Nodes inside a new node's graphs are left out, as selecting that node stands for them. */
static void
select_new_objects(BurinModel *model, guint first_id, GArray *ids)
{
  guint n_before = ids->len;
  for (guint id = first_id; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(object) && burin_object_get_id(burin_node_get_graph(object)) < first_id)
      g_array_append_val(ids, id);
  }
  for (guint id = first_id; ids->len == n_before && id < burin_model_get_n_ids(model); id++)
    if (BURIN_IS_VALUE(burin_model_lookup(model, id)))
      g_array_append_val(ids, id);
}

static void
select_after(BurinModel *model, const OpenEdit *edit, BurinVerbTraits traits, GArray *ids)
{
  if (traits & BURIN_VERB_SELECTS_NEW)
    select_new_objects(model, edit->first_new_id, ids);
  BurinNode *result = traits & BURIN_VERB_SELECTS_RESULT
                          ? burin_model_find_newest_node(model, edit->first_new_id)
                          : NULL;
  if (result) {
    guint id = burin_object_get_id(result);
    g_array_append_val(ids, id);
  }
}

/* With NULL for @script, the edit has failed. */
static void
end_edit(BurinModel *model, OpenEdit *edit, const char *script, BurinVerbTraits traits,
         const BurinScriptOptions *options)
{
  if (script) {
    if (!(traits & BURIN_VERB_IS_EXACT))
      tidy_after(model, edit, traits);
    if (options->selection)
      select_after(model, edit, traits, options->selection->ids);
    burin_model_commit(model, script);
  } else {
    burin_model_rollback(model);
  }
  burin_analysis_unref(edit->before);
}

static gboolean
run_command(BurinModel *model, const char *line, const BurinScriptOptions *options,
            GHashTable *made_up_names, GError **error)
{
  g_auto(GStrv) words = burin_words_split(line, error);
  if (!words || !words[0])
    return words != NULL;
  const BurinVerbSpec *spec = burin_verb_find_spec(words[0], error);
  g_auto(BurinRequest) request = {.model = model,
                                  .script = options,
                                  .error = error,
                                  .line = words,
                                  .made_up_names = made_up_names};
  if (!spec || !burin_request_init(&request, spec, words + 1))
    return FALSE;
  OpenEdit edit = begin_edit(model);
  if (burin_request_option(&request, "--bare"))
    edit.version_need = G_MAXINT;
  gboolean done = spec->run(&request);
  const char *recorded = request.recorded_line ? request.recorded_line : line;
  end_edit(model, &edit, done ? recorded : NULL, spec->traits, options);
  return done;
}

/* Statements that follow each other are built together, so that their cost stays linear. */
static gboolean
run_statements(BurinModel *model, BurinScanner *scanner, const BurinScriptOptions *options,
               GHashTable *made_up_names, GError **error)
{
  const char *start = burin_scanner_next(scanner);
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  do {
    g_ptr_array_add(statements, burin_parse_statement(scanner, FALSE));
    burin_parse_line_end(scanner);
  } while (is_statement(burin_scanner_next(scanner)));
  const char *end = scanner->at;
  OpenEdit edit = begin_edit(model);
  gboolean done = burin_graph_add_statements(burin_model_get_graph(model), scanner, statements,
                                             burin_build_inline, made_up_names, error);
  g_autofree char *text = burin_scanner_dup_respelt(scanner, start, end);
  end_edit(model, &edit, done ? text : NULL, BURIN_VERB_SELECTS_RESULT, options);
  return done;
}

/* A line stands for as much of the progress as it takes up of the script. */
typedef struct {
  const BurinScriptOptions *options;
  double start;
  double share;
} LineProgress;

static void
report_line_progress(double fraction, gpointer data)
{
  const LineProgress *line = data;
  double whole = line->start + line->share * fraction;
  if (line->options->progress && whole > 0)
    line->options->progress(whole, line->options->progress_data);
}

static gboolean
run_script(BurinModel *model, const char *script, const BurinScriptOptions *options, GError **error)
{
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, script, options->name, options->folder);
  scanner.imports = options->imports;
  scanner.cancellable = options->cancellable;

  g_autoptr(GHashTable) made_up_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  double length = strlen(script);
  LineProgress progress = {.options = options};
  BurinScriptOptions line_options = *options;
  line_options.progress = report_line_progress;
  line_options.progress_data = &progress;

  for (const char *at; *(at = burin_scanner_next(&scanner));) {
    if (g_cancellable_set_error_if_cancelled(options->cancellable, error))
      return FALSE;
    gsize line_length = strcspn(at, "\r\n");
    progress.start = (at - script) / length;
    progress.share = line_length / length;
    report_line_progress(0, &progress);
    if (is_statement(at)) {
      if (!run_statements(model, &scanner, &line_options, made_up_names, error))
        return FALSE;
      continue;
    }
    scanner.at = at + line_length;
    g_autofree char *line = g_strchomp(g_strndup(at, line_length));
    if (!run_command(model, line, &line_options, made_up_names, error)) {
      if (options->name)
        g_prefix_error(error, "%s:%u: ", options->name, burin_scanner_get_line(&scanner, at));
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
burin_script_is_short(const char *script)
{
  g_auto(GStrv) lines = g_strsplit_set(script, "\r\n", -1);
  guint n_words = 0;
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = burin_words_split(*line, NULL);
    if (words && !words[0])
      continue;
    if (!words || is_statement(*line))
      return FALSE;
    const BurinVerbSpec *spec = burin_verb_find_spec(words[0], NULL);
    n_words += g_strv_length(words);
    if (!spec || !(spec->traits & BURIN_VERB_IS_SHORT) || n_words > BURIN_MAX_SHORT_EDIT_WORDS)
      return FALSE;
  }
  return TRUE;
}

gboolean
burin_edit_apply_with(BurinModel *model, const char *script, const BurinScriptOptions *options,
                      GError **error)
{
  GError *failure = NULL;
  burin_model_begin(model);
  if (run_script(model, script + (g_str_has_prefix(script, "\xef\xbb\xbf") ? 3 : 0), options,
                 &failure)) {
    burin_imports_attach_to_step(options->imports, model);
    burin_model_commit(model, NULL);
    return TRUE;
  }
  burin_model_rollback(model);
  /* A wrong line is bad data, not a wrong use of the program. */
  if (g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_USAGE))
    failure->code = BURIN_ERROR_INVALID;
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean
burin_edit_apply(BurinModel *model, const char *script, GError **error)
{
  return burin_edit_apply_with(model, script, &(BurinScriptOptions){NULL}, error);
}

gboolean
burin_edit_apply_file(BurinModel *model, const char *path, const BurinScriptOptions *options,
                      GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, error);
  if (!bytes)
    return FALSE;
  g_autofree char *script = burin_text_decode(bytes, error);
  g_autofree char *folder = g_path_get_dirname(path);
  if (!script)
    g_prefix_error(error, "%s: ", path);
  BurinScriptOptions file_options = *options;
  file_options.name = path;
  file_options.folder = folder;
  return script && burin_edit_apply_with(model, script, &file_options, error);
}

char *
burin_edit_dup_script(BurinModel *model, guint first)
{
  GString *script = g_string_new(NULL);
  for (guint i = first; i < burin_model_get_position(model); i++)
    g_string_append_printf(script, "%s\n", burin_model_get_step(model, i));
  return g_string_free(script, FALSE);
}
