/* burin-cli rewrite: lists, previews and applies passes. */
#include "cli/burin-cli-edits.h"
#include "edit/commands/burin-draft.h"
#include "edit/passes/burin-passes.h"
#include "edit/surgery/burin-surgery.h"

static void
list_passes(void)
{
  const BurinPassInfo *pass;
  for (guint i = 0; (pass = burin_pass_info_at(i)); i++) {
    burin_cli_print("%-22s%s\n", pass->name, _(pass->summary));
    for (const BurinPassOption *const *option = pass->options; option && *option; option++) {
      g_autofree char *setting = g_strconcat((*option)->name, "=", (*option)->fallback, NULL);
      burin_cli_print("  %-20s%s\n", setting, _((*option)->summary));
    }
  }
}

/* A misspelt pass is a wrong use, and should not wait for a large model to load. */
static gboolean
check_spelling(char **passes, GError **error)
{
  g_autoptr(BurinModel) empty = burin_model_new();
  for (; *passes; passes++)
    if (!burin_model_rewrite(empty, *passes, NULL, &(BurinPassWatcher){NULL}, error))
      return FALSE;
  return TRUE;
}

static gboolean
apply_pass(BurinModel *model, const char *pass, gboolean previews, GError **error)
{
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD(pass));
  BurinScriptOptions options = {NULL};
  g_autoptr(BurinEditReport) report = burin_edit_report_new(&options);
  guint n_before = burin_model_count_nodes(model);
  guint position = burin_model_get_position(model);
  if (!previews)
    options.changes = NULL;
  if (!burin_command_apply(command, model, &options, error))
    return FALSE;
  for (guint i = 0; i < report->changes->len; i++) {
    g_autofree char *text = burin_printable(((BurinPassChange *)report->changes->pdata[i])->text);
    burin_cli_print("%s\n", text);
  }
  burin_cli_notices(report->notices);
  if (burin_model_get_position(model) > position)
    burin_cli_notice(_("%s: from %u nodes to %u"), pass, n_before, burin_model_count_nodes(model));
  return TRUE;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GStrv) passes = NULL;
  gboolean lists = FALSE, previews = FALSE;
  const GOptionEntry entries[] = {
      {"pass", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &passes, N_("Apply a pass"),
       N_("NAME[:KEY=VALUE,...]")},
      {"list", 0, 0, G_OPTION_ARG_NONE, &lists, N_("List the passes and their options"), NULL},
      {"preview", 0, 0, G_OPTION_ARG_NONE, &previews,
       N_("Print each change; -o may then be left out"), NULL},
      {NULL}};
  if (!burin_cli_parse(cli, entries, BURIN_CLI_OUTPUT | BURIN_CLI_STORAGE, -1, error))
    return FALSE;
  if (lists) {
    list_passes();
    return TRUE;
  }
  if (cli->n_arguments != 1 || !passes || (!cli->output && !previews))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("give one model, -o OUT and --pass NAME"));
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(BurinModel) model =
      check_spelling(passes, error) ? burin_cli_load_model(cli->arguments[0], error) : NULL;
  for (char **pass = passes; model && *pass; pass++)
    if (!apply_pass(model, *pass, previews, error))
      return FALSE;
  return model && (!cli->output || burin_cli_save_edited(cli, model, notices, error));
}

const BurinSubcommand burin_cmd_rewrite = {
    .usage = N_("MODEL -o OUT (--pass NAME[:KEY=VALUE,...])..."),
    .summary = N_("Apply passes; --list names them"),
    .examples = "  burin-cli rewrite model.onnx -o small.onnx --pass simplify\n"
                "  burin-cli rewrite model.onnx -o half.onnx --pass float16:keep-io-types=false\n",
    .run = run,
};
