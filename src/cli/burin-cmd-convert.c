/* `burin-cli convert`: saves a model again, in the form that the extension picks. */

#include "cli/burin-cli.h"

static gboolean
run(BurinCli *cli, GError **error)
{
  if (!burin_cli_parse(cli, NULL, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE, 1, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  return model != NULL && burin_cli_save_model(cli, model, error);
}

const BurinSubcommand burin_cmd_convert = {
    .usage = N_("MODEL -o OUT [--external-data | --embed-data]"),
    .summary = N_("Save a model again, in the form that the extension picks"),
    .examples = "  burin-cli convert model.onnx -o split.onnx --external-data\n"
                "  burin-cli convert model.onnx -o model.onnxtxt\n",
    .run = run,
};
