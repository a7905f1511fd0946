/* `burin-cli memory`: the live bytes along a run, and the values that make their peak. */

#include "charts/burin-chart-memory.h"
#include "cli/burin-cli.h"

#define USUAL_TOP 10

static void
add_node_json(JsonBuilder *json, BurinNode *node)
{
  burin_json_add_text(json, "node", burin_node_get_label(node));
  burin_json_add_text(json, "op_type", burin_node_get_op_type(node));
}

static void
add_bytes_json(JsonBuilder *json, const char *key, gint64 bytes, gboolean is_known)
{
  if (is_known)
    burin_json_add_int(json, key, bytes);
  else
    burin_json_add_text(json, key, NULL);
}

static void
add_peak_json(JsonBuilder *json, const BurinMemory *memory)
{
  g_autoptr(GPtrArray) live = burin_memory_dup_live(memory, memory->peak_step);

  burin_json_begin_object(json, "peak");
  burin_json_add_int(json, "step", memory->peak_step);
  if (memory->steps->len > 0)
    add_node_json(json, burin_memory_step(memory, memory->peak_step)->node);
  burin_json_begin_array(json, "values");
  for (guint i = 0; i < live->len; i++) {
    const BurinMemoryBlock *block = live->pdata[i];
    g_autofree char *name = burin_memory_block_dup_name(block);

    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", name);
    burin_cli_add_type_json(json, block->type);
    add_bytes_json(json, "bytes", block->bytes, block->bytes != BURIN_BYTES_UNKNOWN);
    burin_json_add_int(json, "first_step", block->first_step);
    burin_json_add_int(json, "last_step", block->last_step);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
}

static void
print_json(const BurinMemory *memory)
{
  g_autoptr(JsonBuilder) json = json_builder_new();

  burin_json_begin_object(json, NULL);
  add_bytes_json(json, "peak_bytes", memory->peak_bytes, burin_memory_is_complete(memory));
  burin_json_add_int(json, "counted_peak_bytes", memory->peak_bytes);
  add_bytes_json(json, "weight_bytes", memory->weight_bytes.value,
                 burin_dim_is_constant(memory->weight_bytes));
  add_peak_json(json, memory);
  burin_json_begin_array(json, "steps");
  for (guint i = 0; i < memory->steps->len; i++) {
    const BurinMemoryStep *step = burin_memory_step(memory, i);

    burin_json_begin_object(json, NULL);
    add_node_json(json, step->node);
    add_bytes_json(json, "live_bytes", step->live_bytes,
                   step->n_unknown == 0 && memory->assumed_sizes->len == 0);
    burin_json_add_int(json, "counted_bytes", step->live_bytes);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  burin_json_begin_array(json, "assumed_sizes");
  for (guint i = 0; i < memory->assumed_sizes->len; i++)
    burin_json_add_text(json, NULL, memory->assumed_sizes->pdata[i]);
  json_builder_end_array(json);
  burin_json_begin_array(json, "unknown_values");
  for (guint i = 0; i < memory->unsized->len; i++)
    burin_json_add_text(json, NULL, burin_value_get_name(memory->unsized->pdata[i]));
  json_builder_end_array(json);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_text(const BurinMemory *memory, guint top)
{
  g_autofree char *summary = burin_memory_dup_summary(memory);
  g_autoptr(GPtrArray) live = burin_memory_dup_live(memory, memory->peak_step);

  burin_cli_print_line("%s", summary);
  if (memory->steps->len > 0)
    burin_cli_print_line(_("Alive at %s:"),
                         burin_node_get_label(burin_memory_step(memory, memory->peak_step)->node));
  for (guint i = 0; i < MIN(live->len, top); i++) {
    const BurinMemoryBlock *block = live->pdata[i];
    g_autofree char *name = burin_memory_block_dup_name(block);
    g_autofree char *size = burin_memory_block_dup_size(block);
    g_autofree char *type = burin_type_dup_label(block->type);
    int padding = MAX(0, 11 - (int)g_utf8_strlen(size, -1));

    burin_cli_print_line("%*s%s  %s  %s", padding, "", size, name, type != NULL ? type : "");
  }
  if (live->len > top)
    burin_cli_print_line(_("Values not listed: %u"), live->len - top);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(GStrv) dims = NULL;
  g_autofree char *chart_path = NULL;
  int top = USUAL_TOP;
  const GOptionEntry entries[] = {
      {"dim", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dims, N_("Try a size"), N_("NAME=N")},
      {"top", 0, 0, G_OPTION_ARG_INT, &top, N_("Values to list (10)"), "N"},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &chart_path,
       N_("Draw the live bytes, as .png or .svg"), N_("OUT")},
      {NULL}};

  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error) ||
      (chart_path != NULL && !burin_chart_check_path(chart_path, error)))
    return FALSE;
  if (top < 0)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--top cannot be negative"));

  g_autoptr(GHashTable) sizes = burin_cli_parse_sizes(dims, error);
  g_autoptr(BurinModel) model = sizes ? burin_cli_load_model(cli->arguments[0], error) : NULL;

  if (model == NULL || !burin_cli_check_size_names(model, sizes, error))
    return FALSE;

  g_autoptr(BurinMemory) memory = burin_memory_new(model, sizes, NULL);
  g_autoptr(BurinChart) chart = burin_memory_chart_new(memory);

  if (chart_path != NULL && !burin_chart_save(chart, chart_path, error))
    return FALSE;
  if (cli->json)
    print_json(memory);
  else
    print_text(memory, top);
  return TRUE;
}

const BurinSubcommand burin_cmd_memory = {
    .usage = N_("MODEL [--dim NAME=N]... [--json] [--chart OUT.png]"),
    .summary = N_("Show the live bytes along a run, and the values that make the peak"),
    .examples = "  burin-cli memory model.onnx --dim batch=8 --chart memory.png\n",
    .run = run,
};
