/* `burin-cli split`: cuts a model into two that give the original when they are chained. */

#include "cli/burin-cli-edits.h"
#include "edit/files/burin-split.h"

static gboolean
add_values(BurinModel *model, char **words, GPtrArray *values, GError **error)
{
  for (; *words != NULL; words++) {
    BurinValue *value = burin_address_find_value(model, *words, error);
    if (value == NULL)
      return FALSE;
    g_ptr_array_add(values, value);
  }
  return TRUE;
}

static void
add_half(JsonBuilder *json, const char *key, BurinModel *half)
{
  burin_json_begin_object(json, key);
  burin_json_add_int(json, "nodes", burin_model_count_nodes(half));
  burin_cli_add_declarations_json(json, "inputs",
                                  burin_graph_get_inputs(burin_model_get_graph(half)));
  burin_cli_add_declarations_json(json, "outputs",
                                  burin_graph_get_outputs(burin_model_get_graph(half)));
  json_builder_end_object(json);
}

static void
print_json(const BurinSplit *split)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  json_builder_begin_object(json);
  add_half(json, "first", split->first);
  add_half(json, "second", split->second);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_summary(const char *path, BurinModel *half)
{
  g_autofree char *summary = burin_split_dup_summary(half);
  burin_cli_print_line(_("%s: %s"), path, summary);
}

static gboolean
save(BurinCli *cli, const BurinSplit *split, const char *second_path, GError **error)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  BurinSaveOptions options = {
      .storage = cli->storage, .progress = burin_cli_show_saving, .notices = notices};
  if (!burin_split_save(split, cli->output, second_path, &options, error))
    return FALSE;
  burin_cli_progress(NULL, 0);
  if (cli->json) {
    print_json(split);
  } else {
    print_summary(cli->output, split->first);
    print_summary(second_path, split->second);
  }
  for (guint i = 0; i < split->notices->len; i++)
    burin_cli_notice("%s", (char *)split->notices->pdata[i]);
  burin_cli_notices(notices);
  return TRUE;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GStrv) words = NULL;
  g_autofree char *second_path = NULL;
  const GOptionEntry entries[] = {
      {"second", 0, 0, G_OPTION_ARG_FILENAME, &second_path, N_("Where to write the second model"),
       N_("OUT")},
      {"at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, N_("The values to cut at"), N_("VALUE...")},
      G_OPTION_ENTRY_NULL,
  };
  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_STORAGE | BURIN_CLI_JSON,
                       -1, error))
    return FALSE;
  if (cli->n_arguments == 0)
    return burin_cli_check_arguments(cli, 1, error);
  if (words == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("Name the values to cut at with --at"));
  if (second_path == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("Name the second model with --second"));

  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  g_autoptr(GPtrArray) at = g_ptr_array_new();
  /* An option takes one word, so the further values of --at arrive as arguments. */
  if (model == NULL || !add_values(model, words, at, error) ||
      !add_values(model, cli->arguments + 1, at, error))
    return FALSE;
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(model, NULL, NULL, NULL);
  burin_cli_warn_of_errors(analysis);
  g_autoptr(BurinSplit) split = burin_split_new(model, at, NULL, error);
  return split != NULL && save(cli, split, second_path, error);
}

const BurinSubcommand burin_cmd_split = {
    .usage = N_("MODEL --at VALUE... -o FIRST --second SECOND"),
    .summary = N_("Cut a model into two that give the original when chained"),
    .examples = "  burin-cli split model.onnx --at features -o backbone.onnx --second head.onnx\n",
    .run = run,
};
