/* `burin-cli build`: makes a model from its text form. */

#include "cli/burin-cli-edits.h"
#include "edit/files/burin-text-form.h"

static gboolean
run(BurinCli *cli, GError **error)
{
  if (!burin_cli_parse(cli, NULL, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE, 1, error))
    return FALSE;
  g_autoptr(GPtrArray) notices = g_ptr_array_new();
  g_autoptr(BurinModel) model = burin_model_build_file(cli->arguments[0], error);
  return model && burin_cli_save_edited(cli, model, notices, error);
}

const BurinSubcommand burin_cmd_build = {
    .usage = N_("SOURCE.onnxtxt -o OUT"),
    .summary = N_("Build a model from text"),
    .examples = "  burin-cli build loss.onnxtxt -o loss.onnx\n",
    .run = run,
};
