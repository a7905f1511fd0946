/* `burin-cli profile`: times a model, or reads ONNX Runtime's profile of it. */

#include "cli/burin-cli-inputs.h"

#include "charts/burin-run-charts.h"

#define DEFAULT_TOP 10

enum { OPERATORS, NODES, SCOPES, TIMELINE, N_CHARTS };

typedef struct {
  BurinCliInputs inputs;
  int repeat, number, top;
  char *import, *table, *trace, *charts[N_CHARTS];
} ProfileOptions;

static void
options_clear(ProfileOptions *options)
{
  burin_cli_inputs_clear(&options->inputs);
  g_free(options->import);
  g_free(options->table);
  g_free(options->trace);
  for (int i = 0; i < N_CHARTS; i++)
    g_free(options->charts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfileOptions, options_clear)

static gboolean
parse(BurinCli *cli, ProfileOptions *options, GError **error)
{
  const GOptionEntry entries[] = {
      {"repeat", 0, 0, G_OPTION_ARG_INT, &options->repeat, N_("Samples to take (10)"), N_("N")},
      {"number", 0, 0, G_OPTION_ARG_INT, &options->number,
       N_("Evaluations in each sample (enough for 10 ms)"), N_("N")},
      {"import", 0, 0, G_OPTION_ARG_FILENAME, &options->import,
       N_("Read ONNX Runtime’s profile instead of running"), N_("FILE")},
      {"top", 0, 0, G_OPTION_ARG_INT, &options->top, N_("Nodes and scopes to list (10)"), N_("N")},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &options->charts[OPERATORS],
       N_("Draw time and occurrences by operator, as .png or .svg"), N_("OUT")},
      {"node-chart", 0, 0, G_OPTION_ARG_FILENAME, &options->charts[NODES],
       N_("Draw the slowest nodes"), N_("OUT")},
      {"scope-chart", 0, 0, G_OPTION_ARG_FILENAME, &options->charts[SCOPES],
       N_("Draw the slowest scopes"), N_("OUT")},
      {"timeline", 0, 0, G_OPTION_ARG_FILENAME, &options->charts[TIMELINE], N_("Draw the timeline"),
       N_("OUT")},
      {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
       N_("Write all the rows, as .csv or .json"), N_("OUT")},
      {"trace", 0, 0, G_OPTION_ARG_FILENAME, &options->trace,
       N_("Write the timeline as a Chrome trace"), N_("OUT")},
      G_OPTION_ENTRY_NULL,
  };
  burin_cli_inputs_add_options(&options->inputs, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error))
    return FALSE;
  for (int i = 0; i < N_CHARTS; i++)
    if (options->charts[i] != NULL && !burin_chart_check_path(options->charts[i], error))
      return FALSE;
  return TRUE;
}

static BurinProfile *
measure(BurinModel *model, ProfileOptions *options, GError **error)
{
  BurinProfileOptions how;
  if (!burin_cli_make_profile_options(&options->inputs, options->repeat, options->number, &how,
                                      error))
    return NULL;
  g_autoptr(BurinInputs) inputs = burin_cli_inputs_resolve(&options->inputs, model, error);
  if (inputs == NULL)
    return NULL;
  burin_cli_report_unknown_operators(model);
  return burin_profile_measure(model, inputs, &how, error);
}

static BurinChart *
new_chart(BurinProfile *profile, int kind)
{
  switch (kind) {
  case OPERATORS:
    return burin_operator_chart_new(profile);
  case NODES:
    return burin_slowest_chart_new(profile, BURIN_BY_NODE);
  case SCOPES:
    return burin_slowest_chart_new(profile, BURIN_BY_SCOPE);
  default:
    return burin_timeline_new(profile);
  }
}

static gboolean
save(BurinProfile *profile, const ProfileOptions *options, GError **error)
{
  for (int i = 0; i < N_CHARTS; i++) {
    if (options->charts[i] == NULL)
      continue;
    g_autoptr(BurinChart) chart = new_chart(profile, i);
    if (!burin_chart_save(chart, options->charts[i], error))
      return FALSE;
  }
  return (options->table == NULL || burin_profile_save_table(profile, options->table, error)) &&
         (options->trace == NULL || burin_profile_save_trace(profile, options->trace, error));
}

static void
print_rows(const BurinProfile *profile, BurinGrouping grouping, const char *heading, guint limit,
           gboolean unmatched_only)
{
  for (guint i = 0, n_shown = 0; i < profile->rows[grouping]->len && n_shown < limit; i++) {
    const BurinProfileRow *row = profile->rows[grouping]->pdata[i];
    if (unmatched_only && row->node_id != 0)
      continue;
    if (n_shown++ == 0)
      burin_cli_print("\n%10s %6s %7s %8s  %s\n", "ms", "%", _("calls"), "GFLOP/s", heading);
    g_autofree char *speed =
        g_strdup_printf(row->operations > 0 ? "%.1f" : "", row->operations / row->time / 1e6);
    g_autofree char *op_type =
        g_strdup_printf(grouping == BURIN_BY_NODE ? " (%s)" : "", row->op_type);
    burin_cli_print_line("%10.4f %6.1f %7g %8s  %s%s", row->time,
                         100 * row->time / MAX(profile->node_time, 1e-12), row->calls, speed,
                         row->name, op_type);
  }
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(ProfileOptions) options = {.repeat = -1, .number = -1, .top = DEFAULT_TOP};
  if (!parse(cli, &options, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (model == NULL)
    return FALSE;
  g_autoptr(BurinProfile) profile = options.import != NULL
                                        ? burin_profile_import(model, options.import, error)
                                        : measure(model, &options, error);
  burin_cli_progress(NULL, 0);
  if (profile == NULL || !save(profile, &options, error))
    return FALSE;

  if (cli->json) {
    g_autoptr(JsonBuilder) json = json_builder_new();
    burin_json_begin_object(json, NULL);
    burin_profile_add_json(profile, json);
    json_builder_end_object(json);
    burin_cli_print_json(json);
    return TRUE;
  }
  g_autofree char *timing = burin_profile_dup_timing(profile);
  g_autofree char *conditions = burin_profile_dup_conditions(profile);
  burin_cli_print("%s\n%s\n", timing, conditions);
  print_rows(profile, BURIN_BY_OP_TYPE, _("Operator"), G_MAXUINT, FALSE);
  print_rows(profile, BURIN_BY_NODE, _("Slowest nodes"), options.top, FALSE);
  print_rows(profile, BURIN_BY_SCOPE, _("Slowest scopes"), options.top, FALSE);
  print_rows(profile, BURIN_BY_NODE, _("Nodes that match none of the model’s"), G_MAXUINT, TRUE);
  return TRUE;
}

const BurinSubcommand burin_cmd_profile = {
    .usage = N_("MODEL [INPUTS | --import ORT_PROFILE.json] [--json] [--chart OUT.png]"),
    .summary = N_("Time a model, or read ONNX Runtime’s profile of it"),
    .examples = "  burin-cli profile model.onnx --dim batch=8 --repeat 20 --chart time.png\n"
                "  burin-cli profile model.onnx --table nodes.csv --trace trace.json\n"
                "  burin-cli profile model.onnx --import onnxruntime_profile.json\n",
    .run = run,
};
