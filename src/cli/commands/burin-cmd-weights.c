/* `burin-cli weights`: writes all of a model's weights to a .safetensors or an .npz. */

#include "cli/burin-cli.h"
#include "edit/files/burin-weight-export.h"

static void
print_json(const BurinWeightExport *export)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  json_builder_begin_object(json);
  burin_json_begin_array(json, "weights");
  for (guint i = 0; i < export->weights->len; i++) {
    const BurinNamedWeight *item = export->weights->pdata[i];
    BurinDType stored = burin_weight_format_get_dtype(export->format, item->weight);
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", item->name);
    burin_cli_add_type_json(json, burin_weight_get_tensor_type(item->weight));
    burin_json_add_text(json, "written_as", burin_dtype_name(stored));
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  gboolean takes_small_constants = FALSE;
  const GOptionEntry entries[] = {
      {"all-constants", 0, 0, G_OPTION_ARG_NONE, &takes_small_constants,
       N_("Include the Constant nodes that hold a scalar, a shape or axes"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  BurinWeightFormat format;
  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_JSON, 1, error) ||
      !burin_weight_format_from_path(cli->output, &format, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  g_autoptr(BurinWeightExport) export =
      model != NULL ? burin_weight_export_new(model, format, takes_small_constants, error) : NULL;
  BurinSaveOptions options = {.progress = burin_cli_show_saving};
  if (export == NULL || !burin_weight_export_save(export, cli->output, &options, error))
    return FALSE;

  g_autofree char *summary = burin_weight_export_dup_summary(export);
  burin_cli_progress(NULL, 0);
  if (cli->json)
    print_json(export);
  else
    burin_cli_print_line(_("%s: %s"), cli->output, summary);
  for (guint i = 0; i < export->notices->len; i++)
    burin_cli_notice("%s", (char *)export->notices->pdata[i]);
  return TRUE;
}

const BurinSubcommand burin_cmd_weights = {
    .usage = N_("MODEL -o OUT.{safetensors,npz} [--all-constants]"),
    .summary = N_("Write all weights to a file, by name"),
    .examples = "  burin-cli weights model.onnx -o weights.safetensors\n"
                "  burin-cli edit model.onnx -o new.onnx -e 'import-weights weights.safetensors'\n",
    .run = run,
};
