/* burin-cli edit: applies commands and script files to a model. */
#include "cli/burin-cli-edits.h"
#include "edit/commands/burin-edit.h"

#define MAX_ECHOED_BYTES 60

/* -e and --script apply in the order given, so both go into one list. Option callbacks get no data
 * of ours. */
typedef struct {
  gboolean is_file;
  char *text;
} ScriptSource;

static GArray *sources;

static void
clear_source(gpointer source)
{
  g_free(((ScriptSource *)source)->text);
}

static gboolean
add_source(const char *option, const char *text, gpointer data, GError **error)
{
  ScriptSource source = {g_str_equal(option, "--script"), g_strdup(text)};
  g_array_append_val(sources, source);
  return TRUE;
}

static gboolean
apply_sources(BurinModel *model, const BurinScriptOptions *options, GError **error)
{
  for (guint i = 0; i < sources->len; i++) {
    const ScriptSource *source = &g_array_index(sources, ScriptSource, i);
    if (source->is_file) {
      if (!burin_edit_apply_file(model, source->text, options, error))
        return FALSE;
    } else if (!burin_edit_apply_with(model, source->text, options, error)) {
      g_prefix_error(error, "%.*s%s: ", MAX_ECHOED_BYTES, source->text,
                     strlen(source->text) > MAX_ECHOED_BYTES ? "…" : "");
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  const GOptionEntry entries[] = {{"command", 'e', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
                                   add_source, N_("Apply a command"), N_("COMMAND")},
                                  {"script", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
                                   add_source, N_("Apply the commands in a file"), N_("FILE")},
                                  {NULL}};
  g_autoptr(GArray) given = sources = g_array_new(FALSE, FALSE, sizeof(ScriptSource));
  g_array_set_clear_func(given, clear_source);
  g_auto(BurinCliEdit) edit = {0};
  burin_cli_edit_add_options(&edit, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE, -1, error))
    return FALSE;
  if (given->len == 0)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("give -e COMMAND or --script FILE"));
  return burin_cli_edit_begin(&edit, cli, error) &&
         apply_sources(edit.model, &edit.options, error) &&
         burin_cli_edit_finish(&edit, cli, error);
}

const BurinSubcommand burin_cmd_edit = {
    .usage = N_("MODEL -o OUT (-e COMMAND | --script FILE)... [--force] [--verify [INPUTS]]"),
    .summary = N_("Apply edit commands: all of them, or none"),
    .examples = "  burin-cli edit model.onnx -o new.onnx -e 'dynamic-batch N' -e 'set-opset 18'\n"
                "  burin-cli edit model.onnx -o new.onnx --script history.txt\n",
    .run = run,
};
