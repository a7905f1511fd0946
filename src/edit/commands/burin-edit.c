/* Scripts: lines to commands, and commands to steps of the history. */

#include "analysis/burin-versions.h"
#include "edit/surgery/burin-address.h"
#include "edit/commands/burin-request.h"
#include "edit/surgery/burin-tidy.h"
#include "edit/text/burin-builder.h"
#include "base/burin-text.h"

#include <string.h>

static const BurinEditCommand *const tables[] = {
    burin_node_commands,  burin_wiring_commands, burin_weight_commands, burin_interface_commands,
    burin_model_commands, burin_job_commands,    burin_copy_commands,   burin_compose_commands,
};

static const BurinEditCommand *
find_command(const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    for (const BurinEditCommand *command = tables[i]; command->name; command++) {
      if (g_str_equal(command->name, name))
        return command;
      g_ptr_array_add(names, (gpointer)command->name);
    }
  }
  g_autofree char *hint = error ? burin_dup_suggestion(name, names) : NULL;
  if (error)
    burin_fail(error, _("there is no command “%s”%s"), name, hint);
  return NULL;
}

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
} Edit;

static Edit
begin_edit(BurinModel *model)
{
  burin_model_release_names(model);
  burin_model_begin(model);
  return (Edit){burin_analysis_ref(burin_model_get_types(model)), burin_model_get_n_ids(model),
                burin_model_get_ir_version(model), find_version_need(model)};
}

/* With NULL for @script, the edit has failed. */
static void
end_edit(BurinModel *model, Edit *edit, const char *script)
{
  g_autoptr(BurinAnalysis) before = edit->before;
  if (!script) {
    burin_model_rollback(model);
    return;
  }
  if (burin_model_get_revision(model) != burin_analysis_get_revision(before)) {
    burin_model_tidy(model, before, edit->first_new_id);
    int need = find_version_need(model);
    if (need > edit->version_need && edit->ir_version == burin_model_get_ir_version(model))
      burin_model_raise_ir_version(model, need);
  }
  burin_model_commit(model, script);
}

static gboolean
run_command(BurinModel *model, const char *line, const BurinScriptOptions *options, GError **error)
{
  g_auto(GStrv) words = burin_words_split(line, error);
  if (!words || !words[0])
    return words != NULL;
  const BurinEditCommand *command = find_command(words[0], error);
  g_auto(BurinRequest) request = {model, options, .error = error};
  if (!command || !burin_request_init(&request, command, words + 1))
    return FALSE;
  Edit edit = begin_edit(model);
  if (burin_request_option(&request, "--bare"))
    edit.version_need = G_MAXINT;
  gboolean done = command->run(&request);
  end_edit(model, &edit, done ? line : NULL);
  return done;
}

/* Statements that follow each other are built together, so that their cost stays linear. */
static gboolean
run_statements(BurinModel *model, BurinScanner *scanner, GError **error)
{
  const char *start = burin_scanner_next(scanner);
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  do {
    g_ptr_array_add(statements, burin_parse_statement(scanner, FALSE));
    burin_parse_line_end(scanner);
  } while (is_statement(burin_scanner_next(scanner)));
  g_autofree char *text = g_strndup(start, scanner->at - start);
  Edit edit = begin_edit(model);
  gboolean done =
      burin_graph_add_statements(burin_model_get_graph(model), scanner, statements, error);
  end_edit(model, &edit, done ? text : NULL);
  return done;
}

static gboolean
run_script(BurinModel *model, const char *script, const BurinScriptOptions *options, GError **error)
{
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, script, options->name, options->folder);
  for (const char *at; *(at = burin_scanner_next(&scanner));) {
    if (is_statement(at)) {
      if (!run_statements(model, &scanner, error))
        return FALSE;
      continue;
    }
    scanner.at = at + strcspn(at, "\r\n");
    g_autofree char *line = g_strchomp(g_strndup(at, scanner.at - at));
    if (!run_command(model, line, options, error)) {
      if (options->name)
        g_prefix_error(error, "%s:%u: ", options->name, burin_scanner_get_line(&scanner, at));
      return FALSE;
    }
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
burin_edit_apply_file(BurinModel *model, const char *path, GPtrArray *notices, GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, error);
  if (!bytes)
    return FALSE;
  g_autofree char *script = burin_text_decode(bytes, error);
  g_autofree char *folder = g_path_get_dirname(path);
  if (!script)
    g_prefix_error(error, "%s: ", path);
  return script &&
         burin_edit_apply_with(model, script, &(BurinScriptOptions){path, folder, notices}, error);
}

char *
burin_edit_dup_script(BurinModel *model, guint first)
{
  GString *script = g_string_new(NULL);
  for (guint i = first; i < burin_model_get_position(model); i++)
    g_string_append_printf(script, "%s\n", burin_model_get_step(model, i));
  return g_string_free(script, FALSE);
}
