/* `burin-cli convert`: saves a model again, in the form that the extension picks. */

#include "cli/burin-cli-inputs.h"

static BurinModel *
optimize(BurinModel *model, BurinRuntime *runtime, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_run_request_new(model);
  BurinModel *optimized = burin_runtime_prepare(runtime, request, error)
                              ? burin_runtime_dup_optimized(runtime, error)
                              : NULL;
  const BurinRuntimeChoice *choice = burin_runtime_get_choice(runtime);
  burin_cli_report_runtime(runtime);
  if (optimized != NULL && choice->kind != BURIN_RUNTIME_ONNXRUNTIME)
    burin_cli_notice(_("%s runs the graph as it is."), burin_runtime_get_label(runtime));
  else if (optimized != NULL && choice->optimize == BURIN_OPTIMIZE_ALL)
    burin_cli_notice(_("The graph may have layouts that suit only the processor that it was "
                       "optimised on. With optimize=extended it has none."));
  return optimized;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_autofree char *optimizer = NULL;
  const GOptionEntry entries[] = {
      {"optimized-by", 0, 0, G_OPTION_ARG_FILENAME, &optimizer,
       N_("Save the graph as this runtime would run it"), N_("RUNTIME")},
      G_OPTION_ENTRY_NULL,
  };
  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE, 1, error))
    return FALSE;
  g_autoptr(BurinRuntime) runtime = burin_cli_make_runtime(&(BurinCliInputs){0}, optimizer, error);
  g_autoptr(BurinModel) model =
      runtime != NULL ? burin_cli_load_model(cli->arguments[0], error) : NULL;
  if (model == NULL || optimizer == NULL)
    return model != NULL && burin_cli_save_model(cli, model, error);

  /* The files that its weights come in are the helper's, and no use to keep. */
  if (cli->storage == BURIN_STORAGE_KEEP)
    cli->storage = BURIN_STORAGE_EMBED;
  g_autoptr(BurinModel) optimized = optimize(model, runtime, error);
  return optimized != NULL && burin_cli_save_model(cli, optimized, error);
}

const BurinSubcommand burin_cmd_convert = {
    .usage = N_("MODEL -o OUT [--external-data | --embed-data] [--optimized-by RUNTIME]"),
    .summary = N_("Save a model again, in the form that the extension picks"),
    .examples = "  burin-cli convert model.onnx -o split.onnx --external-data\n"
                "  burin-cli convert model.onnx -o model.onnxtxt\n"
                "  burin-cli convert model.onnx -o fused.onnx --optimized-by onnxruntime\n",
    .run = run,
};
