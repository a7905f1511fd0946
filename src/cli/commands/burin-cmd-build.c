/* `burin-cli build`: makes a model from its text form. */

#include "cli/burin-cli-edits.h"
#include "edit/files/burin-text-form.h"

static gboolean
run(BurinCli *cli, GError **error)
{
  if (!burin_cli_parse(cli, NULL, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE, 1, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_model_build_file(cli->arguments[0], error);
  if (!model)
    return FALSE;
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  burin_cli_warn_of_errors(analysis);
  return burin_cli_save_model(cli, model, error);
}

const BurinSubcommand burin_cmd_build = {
    .usage = N_("SOURCE.onnxtxt -o OUT"),
    .summary = N_("Build a model from text"),
    .examples = "  burin-cli build loss.onnxtxt -o loss.onnx\n",
    .run = run,
};
