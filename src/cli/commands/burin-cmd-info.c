/* `burin-cli info`: sums up a model's producer, opsets, interface, operators and cost. */

#include "cli/burin-cli.h"

#include "analysis/burin-analysis.h"
#include "run/burin-unknown-operators.h"
#include "tensor/burin-format.h"

#define MAX_FAULTS_SHOWN 3

typedef struct {
  char *name; /* with its domain, unless that is the default */
  guint count;
} OperatorCount;

typedef struct {
  BurinModel *model;
  guint n_nodes, n_initializers, n_subgraphs;

  GPtrArray *operators;  /* OperatorCount, the most frequent first */
  GPtrArray *data_files; /* borrowed locations */
  GArray *unknown;
  guint n_faults;
  BurinCost cost;
} Summary;

static void
operator_count_free(gpointer data)
{
  g_free(((OperatorCount *)data)->name);
  g_free(data);
}

static int
compare_counts(gconstpointer a, gconstpointer b)
{
  const OperatorCount *first = *(OperatorCount *const *)a;
  const OperatorCount *second = *(OperatorCount *const *)b;
  return first->count != second->count ? (first->count < second->count ? 1 : -1)
                                       : strcmp(first->name, second->name);
}

static char *
qualify(const char *domain, const char *op_type)
{
  return g_strconcat(domain, domain[0] != '\0' ? "." : "", op_type, NULL);
}

static void
count_node(Summary *summary, GHashTable *by_name, BurinNode *node)
{
  g_autofree char *name = qualify(burin_node_get_domain(node), burin_node_get_op_type(node));
  OperatorCount *count = g_hash_table_lookup(by_name, name);
  if (count == NULL) {
    count = g_new0(OperatorCount, 1);
    count->name = g_steal_pointer(&name);
    g_hash_table_insert(by_name, count->name, count);
    g_ptr_array_add(summary->operators, count);
  }
  count->count++;
  summary->n_nodes++;
}

static void
count_weight(Summary *summary, GHashTable *locations, BurinWeight *weight)
{
  summary->n_initializers++;

  const char *location = burin_weight_get_location(weight);
  if (location == NULL)
    return;
  if (g_hash_table_add(locations, (gpointer)location))
    g_ptr_array_add(summary->data_files, (gpointer)location);
  g_autoptr(GError) fault = NULL;
  if (!burin_weight_check(weight, &fault) && summary->n_faults++ < MAX_FAULTS_SHOWN)
    burin_cli_notice("%s", fault->message);
}

static Summary
summarize(BurinModel *model, GHashTable *sizes)
{
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_types(model, NULL, sizes, NULL);
  Summary summary = {
      .model = model,
      .cost = burin_analysis_get_cost(analysis, model),
      .operators = g_ptr_array_new_with_free_func(operator_count_free),
      .data_files = g_ptr_array_new(),
      .unknown = burin_model_dup_unknown_operators(model),
  };
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) locations = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    summary.n_subgraphs += burin_graph_get_owner(graphs->pdata[i]) != NULL;
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      count_node(&summary, by_name, node);
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[i]))
      count_weight(&summary, locations, burin_value_get_weight(value));
  }
  g_ptr_array_sort(summary.operators, compare_counts);
  return summary;
}

static void
summary_clear(Summary *summary)
{
  g_ptr_array_unref(summary->operators);
  g_ptr_array_unref(summary->data_files);
  g_array_unref(summary->unknown);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summary, summary_clear)

static void
add_operators(JsonBuilder *json, const Summary *summary)
{
  burin_json_begin_object(json, "operators");
  for (guint i = 0; i < summary->operators->len; i++) {
    const OperatorCount *count = summary->operators->pdata[i];
    burin_json_add_int(json, count->name, count->count);
  }
  json_builder_end_object(json);
  burin_json_begin_array(json, "unknown_operators");
  for (guint i = 0; i < summary->unknown->len; i++) {
    const BurinUnknownOperator *unknown = &g_array_index(summary->unknown, BurinUnknownOperator, i);
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "domain", unknown->domain);
    burin_json_add_text(json, "op_type", unknown->op_type);
    burin_json_add_int(json, "version", unknown->version);
    burin_json_add_int(json, "count", unknown->n_nodes);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

/* A number, an expression in the named sizes, or null. */
static void
add_figure(JsonBuilder *json, const char *key, BurinDim figure)
{
  g_autofree char *text = burin_dim_to_string(figure);
  if (burin_dim_is_constant(figure))
    burin_json_add_int(json, key, figure.value);
  else
    burin_json_add_text(json, key, burin_dim_is_known(figure) ? text : NULL);
}

static void
print_json(const Summary *summary)
{
  BurinModel *model = summary->model;
  BurinGraph *graph = burin_model_get_graph(model);
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_add_int(json, "ir_version", burin_model_get_ir_version(model));
  burin_json_add_text(json, "producer_name",
                      burin_object_get_text(model, BURIN_TEXT_PRODUCER_NAME));
  burin_json_add_text(json, "producer_version",
                      burin_object_get_text(model, BURIN_TEXT_PRODUCER_VERSION));
  burin_json_add_text(json, "graph_name", burin_graph_get_name(graph));
  BurinEntries *opsets = burin_model_get_opsets(model);
  BurinEntries *metadata = burin_object_get_metadata(model);
  burin_json_begin_object(json, "opsets");
  for (guint i = 0; i < burin_entries_length(opsets); i++)
    burin_json_add_int(json, burin_domain_normalize(opsets->at[i].key), opsets->at[i].number);
  json_builder_end_object(json);
  burin_json_begin_object(json, "metadata");
  for (guint i = 0; i < burin_entries_length(metadata); i++)
    burin_json_add_text(json, metadata->at[i].key, metadata->at[i].text);
  json_builder_end_object(json);
  burin_cli_add_declarations_json(json, "inputs", burin_graph_get_inputs(graph));
  burin_cli_add_declarations_json(json, "outputs", burin_graph_get_outputs(graph));
  burin_json_add_int(json, "nodes", summary->n_nodes);
  burin_json_add_int(json, "subgraphs", summary->n_subgraphs);
  burin_json_add_int(json, "functions", burin_list_length(burin_model_get_functions(model)));
  burin_json_add_int(json, "initializers", summary->n_initializers);
  add_figure(json, "parameters", summary->cost.parameters);
  add_figure(json, "weight_bytes", summary->cost.weight_bytes);
  burin_json_add_double(json, "bits_per_weight", burin_cost_get_bits_per_weight(summary->cost));
  add_figure(json, "multiply_adds", summary->cost.multiply_adds);
  add_figure(json, "activation_bytes", summary->cost.activation_bytes);
  burin_json_begin_array(json, "data_files");
  for (guint i = 0; i < summary->data_files->len; i++)
    burin_json_add_text(json, NULL, summary->data_files->pdata[i]);
  json_builder_end_array(json);
  add_operators(json, summary);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

/* The heading is shown on the first row of its group alone. */
G_GNUC_PRINTF(3, 4)
static void
print_row(const char *heading, guint index, const char *format, ...)
{
  va_list args;
  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  g_autofree char *printable = burin_printable(g_strchomp(text));
  if (index > 0)
    heading = "";
  burin_cli_print("%s%*s %s\n", heading, (int)MAX(0, 18 - g_utf8_strlen(heading, -1)), "",
                  printable);
}

static void
print_declarations(const char *heading, BurinList *list)
{
  guint index = 0;
  BURIN_FOR_EACH (BurinDeclaration, declaration, list) {
    BurinValue *value = burin_declaration_get_value(declaration);
    g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(declaration));
    print_row(heading, index++, "%s: %s %s", burin_value_get_name(value), type,
              burin_value_is_initializer(value) ? _("(has a default)") : "");
  }
}

static void
print_text(const Summary *summary)
{
  BurinModel *model = summary->model;
  BurinGraph *graph = burin_model_get_graph(model);
  print_row(_("Producer"), 0, "%s %s", burin_object_get_text(model, BURIN_TEXT_PRODUCER_NAME),
            burin_object_get_text(model, BURIN_TEXT_PRODUCER_VERSION));
  print_row(_("IR version"), 0, "%" G_GINT64_FORMAT, burin_model_get_ir_version(model));
  BurinEntries *opsets = burin_model_get_opsets(model);
  BurinEntries *metadata = burin_object_get_metadata(model);
  for (guint i = 0; i < burin_entries_length(opsets); i++)
    print_row(_("Opsets"), i, "%s %" G_GINT64_FORMAT,
              opsets->at[i].key[0] != '\0' ? opsets->at[i].key : "ai.onnx", opsets->at[i].number);
  for (guint i = 0; i < burin_entries_length(metadata); i++)
    print_row(_("Metadata"), i, "%s: %.200s", metadata->at[i].key, metadata->at[i].text);
  print_declarations(_("Inputs"), burin_graph_get_inputs(graph));
  print_declarations(_("Outputs"), burin_graph_get_outputs(graph));

  print_row(_("Nodes"), 0, "%u", summary->n_nodes);
  if (summary->n_subgraphs > 0)
    print_row(_("Subgraphs"), 0, "%u", summary->n_subgraphs);
  if (burin_list_length(burin_model_get_functions(model)) > 0)
    print_row(_("Functions"), 0, "%u", burin_list_length(burin_model_get_functions(model)));
  g_autofree char *parameters = burin_dim_to_string(summary->cost.parameters);
  g_autofree char *bytes = burin_cost_to_string(summary->cost.weight_bytes, TRUE);
  g_autofree char *products = burin_cost_to_string(summary->cost.multiply_adds, FALSE);
  g_autofree char *activations = burin_cost_to_string(summary->cost.activation_bytes, TRUE);
  print_row(_("Parameters"), 0, "%s (%s)", parameters, bytes);
  if (summary->cost.parameters.value > 0)
    print_row(_("Bits per weight"), 0, "%.2f", burin_cost_get_bits_per_weight(summary->cost));
  print_row(_("Multiply-adds"), 0, "%s", products);
  print_row(_("Activations"), 0, "%s", activations);
  for (guint i = 0; i < summary->data_files->len; i++)
    print_row(_("Data files"), i, "%s", (char *)summary->data_files->pdata[i]);
  for (guint i = 0; i < summary->operators->len; i++) {
    const OperatorCount *count = summary->operators->pdata[i];
    print_row(_("Operators"), i, "%-24s %6u", count->name, count->count);
  }
  for (guint i = 0; i < summary->unknown->len; i++) {
    const BurinUnknownOperator *unknown = &g_array_index(summary->unknown, BurinUnknownOperator, i);
    g_autofree char *name = qualify(unknown->domain, unknown->op_type);
    print_row(_("Unknown operators"), i, _("%s, version %d"), name, unknown->version);
  }
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GStrv) dims = NULL;
  const GOptionEntry entries[] = {
      {"dim", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dims, N_("A symbolic size, for the cost"),
       N_("NAME=N")},
      G_OPTION_ENTRY_NULL,
  };
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error))
    return FALSE;
  g_autoptr(GHashTable) sizes = burin_cli_parse_sizes(dims, error);
  if (sizes == NULL)
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (model == NULL)
    return FALSE;
  g_auto(Summary) summary = summarize(model, sizes);
  (cli->json ? print_json : print_text)(&summary);
  return TRUE;
}

const BurinSubcommand burin_cmd_info = {
    .usage = N_("MODEL [--dim NAME=N]… [--json]"),
    .summary = N_("Show a model’s producer, opsets, inputs, outputs, operators and cost"),
    .examples = "  burin-cli info model.onnx\n"
                "  burin-cli info model.onnx --dim batch=1 --json\n",
    .run = run,
};
