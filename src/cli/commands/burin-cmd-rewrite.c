/* burin-cli rewrite: lists, previews and applies passes. */
#include "cli/burin-cli-edits.h"
#include "edit/commands/burin-command.h"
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
  for (; *passes; passes++)
    if (!burin_pass_check_spelling(*passes, error))
      return FALSE;
  return TRUE;
}

static gboolean
apply_pass(BurinCliEdit *edit, const char *pass, gboolean previews, GError **error)
{
  BurinModel *model = edit->model;
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD(pass));
  g_autoptr(GPtrArray) changes = burin_pass_changes_new();
  BurinScriptOptions options = edit->options;
  options.changes = previews ? changes : NULL;
  guint n_before = burin_model_count_nodes(model);
  guint position = burin_model_get_position(model);
  if (!burin_command_apply(command, model, &options, error))
    return FALSE;
  for (guint i = 0; i < changes->len; i++)
    burin_cli_print_line("%s", ((BurinPassChange *)changes->pdata[i])->text);
  burin_cli_notices(options.notices);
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
  g_auto(BurinCliEdit) edit = {0};
  burin_cli_edit_add_options(&edit, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_OUTPUT | BURIN_CLI_STORAGE, -1, error))
    return FALSE;
  if (lists) {
    list_passes();
    return TRUE;
  }
  if (!passes || (!cli->output && !previews && !edit.verifies))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("give one model, -o OUT and --pass NAME"));
  if (!check_spelling(passes, error) || !burin_cli_edit_begin(&edit, cli, error))
    return FALSE;
  for (char **pass = passes; *pass; pass++)
    if (!apply_pass(&edit, *pass, previews, error))
      return FALSE;
  return burin_cli_edit_finish(&edit, cli, error);
}

const BurinSubcommand burin_cmd_rewrite = {
    .usage = N_("MODEL -o OUT (--pass NAME[:KEY=VALUE,...])... [--verify] [INPUTS]"),
    .summary = N_("Apply passes; --list names them"),
    .examples = "  burin-cli rewrite model.onnx -o small.onnx --pass simplify --verify\n"
                "  burin-cli rewrite model.onnx -o half.onnx --pass float16:keep-io-types=false\n",
    .run = run,
};
