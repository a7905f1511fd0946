/* `burin-cli shapes`: prints the inferred type of every value, or stores them in the model. */

#include "cli/burin-cli.h"
#include "edit/commands/burin-edit.h"
#include "edit/surgery/burin-surgery.h"

/* Inner names may repeat, and a JSON object's keys must not. */
static char *
dup_key(BurinValue *value, GHashTable *used)
{
  const char *name = burin_value_get_name(value);
  return g_hash_table_add(used, (gpointer)name) ? g_strdup(name) : burin_address_dup(value);
}

static void
print_line(const char *key, BurinFact *fact)
{
  g_autofree char *type = burin_type_to_string(burin_fact_get_type(fact));
  g_autofree char *content = burin_fact_content_to_string(fact, 8);
  g_autofree char *line = g_strconcat(key, ": ", type, content ? " = " : NULL, content, NULL);
  g_autofree char *printable = burin_printable(line);
  burin_cli_print("%s\n", printable);
}

static void
print_values(BurinModel *model, BurinAnalysis *analysis, gboolean as_json)
{
  g_autoptr(GPtrArray) values = burin_model_dup_values(model);
  g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(JsonBuilder) json = json_builder_new();
  guint resolved = 0;
  burin_json_begin_object(json, NULL);
  burin_json_begin_object(json, "values");
  for (guint i = 0; i < values->len; i++) {
    BurinFact *fact = burin_analysis_get_fact(analysis, values->pdata[i]);
    g_autofree char *key = dup_key(values->pdata[i], used);
    resolved += burin_type_is_resolved(burin_fact_get_type(fact));
    if (as_json) {
      burin_json_begin_object(json, key);
      burin_cli_add_type_json(json, burin_fact_get_type(fact));
      json_builder_end_object(json);
    } else {
      print_line(key, fact);
    }
  }
  json_builder_end_object(json);
  burin_json_add_int(json, "resolved", resolved);
  json_builder_end_object(json);
  if (as_json)
    burin_cli_print_json(json);
  else
    burin_cli_notice(_("%u of %u values are fully resolved"), resolved, values->len);
}

/* Types that hold for some sizes only are saved with the inputs fixed to those sizes. */
static gboolean
store(BurinCli *cli, BurinModel *model, char **dims, gboolean names, GError **error)
{
  g_autoptr(GString) script = g_string_new(dims ? "pin-dim" : "");
  for (guint i = 0; dims && dims[i]; i++)
    burin_words_append(script, dims[i]);
  g_string_append(script, names ? "\nstore-types --name-unknown" : "\nstore-types");
  return burin_edit_apply(model, script->str, error) && burin_cli_save_model(cli, model, error);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GStrv) dims = NULL;
  gboolean names = FALSE;
  const GOptionEntry entries[] = {
      {"dim", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dims, N_("Try a size"), N_("NAME=N")},
      {"name-unknown", 0, 0, G_OPTION_ARG_NONE, &names,
       N_("Give the sizes that depend on data a name"), NULL},
      {NULL}};
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON | BURIN_CLI_OUTPUT, 1, error))
    return FALSE;
  g_autoptr(GHashTable) sizes = burin_cli_parse_sizes(dims, error);
  g_autoptr(BurinModel) model = sizes ? burin_cli_load_model(cli->arguments[0], error) : NULL;
  if (!model || !burin_cli_check_size_names(model, sizes, error) ||
      (cli->output && !store(cli, model, dims, names, error)))
    return FALSE;
  if (cli->json || !cli->output) {
    g_autoptr(BurinAnalysis) analysis =
        names ? burin_analysis_new_named(model, NULL, sizes, FALSE, NULL)
              : burin_analysis_new_types(model, NULL, sizes, NULL);
    print_values(model, analysis, cli->json);
  }
  return TRUE;
}

const BurinSubcommand burin_cmd_shapes = {
    .usage = N_("MODEL [--dim NAME=N]... [--name-unknown] [--json] [-o OUT]"),
    .summary = N_("Show the inferred type of every value, or save them in the model"),
    .examples = "  burin-cli shapes model.onnx --dim batch=8\n"
                "  burin-cli shapes model.onnx -o with-shapes.onnx\n",
    .run = run,
};
