/* Scripts: lines to commands, and commands to steps of the history. */

#include "analysis/burin-versions.h"
#include "edit/burin-address.h"
#include "edit/burin-call.h"
#include "edit/burin-tidy.h"
#include "io/burin-text.h"

#include <string.h>

static const BurinEditCommand *const tables[] = {
    burin_node_commands,  burin_wiring_commands, burin_weight_commands, burin_interface_commands,
    burin_model_commands, burin_job_commands,    burin_copy_commands,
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
  return g_regex_match_simple(
      "^\\s*([\\w.]+|\"[^\"]*\")(\\s*,\\s*([\\w.]+|\"[^\"]*\")?)*\\s*=", line, G_REGEX_RAW, 0);
}

static int
find_version_need(BurinModel *model)
{
  BurinVersionNeed need = burin_model_find_version_need(model);
  g_free(need.reason);
  return need.version;
}

static gboolean
run_command(BurinModel *model, char **words, const BurinScriptOptions *options, GError **error)
{
  const BurinEditCommand *command = find_command(words[0], error);
  g_auto(BurinCall) call = {model, options, .error = error};
  if (!command || !burin_call_init(&call, command, words + 1))
    return FALSE;

  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_types(model));
  guint first_new_id = burin_model_get_n_ids(model);
  gint64 ir_version = burin_model_get_ir_version(model);
  int old_need = find_version_need(model);
  burin_model_release_names(model);
  if (!command->run(&call))
    return FALSE;
  if (burin_model_get_revision(model) == burin_analysis_get_revision(before))
    return TRUE;

  burin_model_tidy(model, before, first_new_id);
  int need = find_version_need(model);
  if (need > old_need && ir_version == burin_model_get_ir_version(model) &&
      !burin_call_option(&call, "--bare"))
    burin_model_raise_ir_version(model, need);
  return TRUE;
}

static gboolean
run_line(BurinModel *model, char *line, const BurinScriptOptions *options, GError **error)
{
  g_strstrip(line);
  if (strchr(line, '=') && is_statement(line))
    return run_command(model, (char *[]){"let", line, NULL}, options, error);
  g_auto(GStrv) words = burin_words_split(line, error);
  return words && (!words[0] || run_command(model, words, options, error));
}

gboolean
burin_edit_apply_with(BurinModel *model, const char *script, const BurinScriptOptions *options,
                      GError **error)
{
  g_autoptr(GError) failure = NULL;
  g_autofree char *text = g_strdup(script + (g_str_has_prefix(script, "\xef\xbb\xbf") ? 3 : 0));
  guint number = 0;

  burin_model_begin(model);
  for (char *line = text, *next; line && !failure; line = next) {
    char *end = line + strcspn(line, "\r\n");
    next = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    number++;
    burin_model_begin(model);
    if (run_line(model, line, options, &failure))
      burin_model_commit(model, line);
    else
      burin_model_rollback(model);
  }
  if (!failure) {
    burin_model_commit(model, NULL);
    return TRUE;
  }
  burin_model_rollback(model);
  if (options->name)
    g_prefix_error(&failure, "%s:%u: ", options->name, number);
  /* A wrong line is bad data, not a wrong use of the program. */
  if (g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_USAGE))
    failure->code = BURIN_ERROR_INVALID;
  g_propagate_error(error, g_steal_pointer(&failure));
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
