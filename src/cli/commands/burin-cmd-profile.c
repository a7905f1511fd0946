/* `burin-cli profile`: times a model, or reads ONNX Runtime's profile of it. */

#include "cli/burin-cli-generation.h"

#include "charts/burin-run-charts.h"
#include "compare/burin-profile-difference.h"
#include "io/burin-output-file.h"

#define DEFAULT_TOP 10

enum { OPERATORS, NODES, SCOPES, TIMELINE, N_CHARTS };

typedef struct {
  BurinCliInputs inputs;
  BurinCliGeneration generation;
  int repeat, number, top;
  char *runtime, *import, *optimized, *baseline;
  char *table, *trace, *charts[N_CHARTS];
} ProfileOptions;

static void
options_clear(ProfileOptions *options)
{
  burin_cli_inputs_clear(&options->inputs);
  burin_cli_generation_clear(&options->generation);
  g_free(options->runtime);
  g_free(options->import);
  g_free(options->optimized);
  g_free(options->baseline);
  g_free(options->table);
  g_free(options->trace);
  for (int i = 0; i < N_CHARTS; i++)
    g_free(options->charts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfileOptions, options_clear)

static gboolean
has_baseline_model(const ProfileOptions *options)
{
  return options->baseline != NULL && !burin_path_has_extension(options->baseline, ".json");
}

static gboolean
generates(const ProfileOptions *options)
{
  return options->generation.n_tokens != BURIN_CLI_NO_TOKENS;
}

static gboolean
parse(BurinCli *cli, ProfileOptions *options, GError **error)
{
  const GOptionEntry entries[] = {
      {"repeat", 0, 0, G_OPTION_ARG_INT, &options->repeat, N_("Samples to take (10)"), N_("N")},
      {"number", 0, 0, G_OPTION_ARG_INT, &options->number,
       N_("Evaluations in each sample (enough for 10 ms)"), N_("N")},
      BURIN_CLI_RUNTIME_OPTION(&options->runtime),
      {"import", 0, 0, G_OPTION_ARG_FILENAME, &options->import,
       N_("Read ONNX Runtime’s profile instead of running"), N_("FILE")},
      {"optimized", 0, 0, G_OPTION_ARG_FILENAME, &options->optimized,
       N_("With --import: the optimised model that the same session saved"), N_("FILE")},
      {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->baseline,
       N_("Compare with a .json that --table wrote, or with a model that is timed in turn"),
       N_("FILE")},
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
  burin_cli_generation_add_options(
      &options->generation, cli,
      N_("Generate so many tokens, and profile the prompt and the last"));
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 1, error) ||
      !burin_cli_generation_check(&options->generation, error))
    return FALSE;
  if (options->import != NULL && generates(options))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--import and --tokens exclude each other"));
  for (int i = 0; i < N_CHARTS; i++)
    if (options->charts[i] != NULL && !burin_chart_check_path(options->charts[i], error))
      return FALSE;
  if (options->import != NULL && (options->runtime != NULL || has_baseline_model(options)))
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--import runs nothing, so it takes no --runtime, and no model as "
                             "--baseline"));
  if (options->optimized != NULL && options->import == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--optimized needs --import"));
  return TRUE;
}

static gboolean
measure_generation(BurinModel *model, ProfileOptions *options, const BurinProfileOptions *how,
                   BurinProfile **profiles, GError **error)
{
  BurinCliGeneration endless = options->generation;
  endless.end_tokens = (char *)"none";
  g_autoptr(BurinGeneration) own =
      burin_cli_generation_start(&endless, &options->inputs, model, NULL, error);
  if (own == NULL)
    return FALSE;
  if (!has_baseline_model(options))
    return burin_profile_measure_generations(1, &own, endless.n_tokens, how, &profiles[1], error);

  g_autoptr(BurinModel) baseline = burin_cli_load_model(options->baseline, error);
  g_autoptr(BurinGeneration) other =
      baseline != NULL
          ? burin_cli_generation_start(&endless, &options->inputs, baseline, NULL, error)
          : NULL;
  return other != NULL && burin_profile_measure_generations(2, (BurinGeneration *[]){other, own},
                                                            endless.n_tokens, how, profiles, error);
}

/* Sets the second of @profiles, and the first too if the baseline is a model. */
static gboolean
measure(BurinModel *model, ProfileOptions *options, BurinProfile **profiles, GError **error)
{
  BurinProfileOptions how;
  if (!burin_cli_make_profile_options(&options->inputs, options->repeat, options->number, &how,
                                      error))
    return FALSE;
  g_autoptr(BurinRuntime) runtime =
      burin_cli_make_runtime(&options->inputs, options->runtime, error);
  if (runtime == NULL)
    return FALSE;
  how.runtime = burin_runtime_get_choice(runtime);
  how.n_threads = how.runtime->threads;
  if (generates(options))
    return measure_generation(model, options, &how, profiles, error);

  g_autoptr(BurinInputs) inputs = burin_cli_inputs_resolve(&options->inputs, model, error);
  if (inputs == NULL)
    return FALSE;
  if (how.runtime->kind == BURIN_RUNTIME_OWN)
    burin_cli_report_unknown_operators(model);
  if (!has_baseline_model(options))
    return burin_profile_measure_in_turn(1, &model, &inputs, &how, &profiles[1], error);

  g_autoptr(BurinModel) other = burin_cli_load_model(options->baseline, error);
  g_autoptr(BurinInputs) other_inputs =
      other != NULL ? burin_cli_inputs_resolve(&options->inputs, other, error) : NULL;
  return other_inputs != NULL &&
         burin_profile_measure_in_turn(2, (BurinModel *[]){other, model},
                                       (BurinInputs *[]){other_inputs, inputs}, &how, profiles,
                                       error);
}

static BurinProfile *
import(BurinModel *model, const ProfileOptions *options, GError **error)
{
  g_autoptr(BurinModel) optimized = NULL;
  if (options->optimized != NULL) {
    optimized = burin_cli_load_model(options->optimized, error);
    if (optimized == NULL)
      return NULL;
  }
  return burin_profile_import(model, options->import, optimized, error);
}

/* @profiles gets the baseline, if there is one, and the model's own. */
static gboolean
make_profiles(BurinModel *model, ProfileOptions *options, BurinProfile **profiles, GError **error)
{
  if (options->baseline != NULL && !has_baseline_model(options)) {
    profiles[0] = burin_profile_load(options->baseline, error);
    if (profiles[0] == NULL)
      return FALSE;
  }
  if (options->import == NULL)
    return measure(model, options, profiles, error);
  profiles[1] = import(model, options, error);
  return profiles[1] != NULL;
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

/* " (FusedConv, CUDAExecutionProvider; placed by a guess)" */
static char *
dup_details(const BurinProfileRow *row)
{
  g_autofree char *remark = burin_profile_row_dup_remark(row);
  GString *text = g_string_new(" (");

  g_string_append(text, row->op_type);
  if (row->provider != NULL && row->provider[0] != '\0')
    g_string_append_printf(text, ", %s", row->provider);
  if (remark != NULL)
    g_string_append_printf(text, "; %s", remark);
  return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static gboolean
is_added(const BurinProfileRow *row)
{
  return row->role != BURIN_ROLE_WORK;
}

static gboolean
is_unmatched(const BurinProfileRow *row)
{
  return row->node_id == 0;
}

/* Without @is_wanted, all are. */
static void
print_rows(const BurinProfile *profile, BurinGrouping grouping, const char *heading, guint limit,
           gboolean (*is_wanted)(const BurinProfileRow *))
{
  for (guint i = 0, n_shown = 0; i < profile->rows[grouping]->len && n_shown < limit; i++) {
    const BurinProfileRow *row = profile->rows[grouping]->pdata[i];
    if (is_wanted != NULL && !is_wanted(row))
      continue;
    if (n_shown++ == 0)
      burin_cli_print("\n%10s %6s %7s %8s  %s\n", "ms", "%", _("calls"), "GFLOP/s", heading);
    g_autofree char *speed =
        g_strdup_printf(row->operations > 0 ? "%.1f" : "", row->operations / row->time / 1e6);
    g_autofree char *details = grouping == BURIN_BY_NODE ? dup_details(row) : g_strdup("");
    burin_cli_print_line("%10.4f %6.1f %7g %8s  %s%s", row->time,
                         100 * row->time / MAX(profile->node_time, 1e-12), row->calls, speed,
                         row->title, details);
  }
}

static void
print_profile(const BurinProfile *profile, guint top)
{
  g_autofree char *timing = burin_profile_dup_timing(profile);
  g_autofree char *conditions = burin_profile_dup_conditions(profile);
  g_autofree char *speed = burin_profile_dup_token_speed(profile);

  if (profile->prompt != NULL) {
    print_profile(profile->prompt, top);
    burin_cli_print("\n");
  }
  if (speed != NULL)
    burin_cli_print_line("%s", speed);
  burin_cli_print_line("%s", timing);
  burin_cli_print_line("%s", conditions);
  print_rows(profile, BURIN_BY_OP_TYPE, _("Operator"), G_MAXUINT, NULL);
  print_rows(profile, BURIN_BY_NODE, _("Slowest nodes"), top, NULL);
  print_rows(profile, BURIN_BY_SCOPE, _("Slowest scopes"), top, NULL);
  print_rows(profile, BURIN_BY_NODE, _("Slowest kernels that the runtime added"), top, is_added);
  print_rows(profile, BURIN_BY_NODE, _("Nodes that match none of the model’s"), G_MAXUINT,
             is_unmatched);
}

static void
print_changes(const BurinProfileDifference *difference, BurinGrouping grouping, const char *heading,
              guint limit)
{
  GPtrArray *changes = difference->changes[grouping];

  for (guint i = 0; i < MIN(changes->len, limit); i++) {
    const BurinTimeChange *change = changes->pdata[i];
    g_autofree char *kernels = burin_time_change_dup_kernels(change);
    g_autofree char *details = g_strdup_printf(grouping == BURIN_BY_NODE ? " (%s)" : "", kernels);
    if (i == 0)
      burin_cli_print("\n%10s %10s %10s  %s\n", _("before"), _("after"), "ms", heading);
    burin_cli_print_line("%10.4f %10.4f %+10.4f  %s%s", change->times[0], change->times[1],
                         burin_time_change_get_amount(change), change->name, details);
  }
}

static void
print_difference(const BurinProfileDifference *difference, guint top)
{
  g_autofree char *timing = burin_profile_dup_timing(difference->profiles[0]);
  g_autofree char *verdict = burin_profile_difference_dup_verdict(difference);

  burin_cli_print("\n");
  burin_cli_print_line(_("Baseline: %s"), timing);
  burin_cli_print_line("%s", verdict);
  print_changes(difference, BURIN_BY_OP_TYPE, _("Operator"), top);
  print_changes(difference, BURIN_BY_NODE, _("Nodes that changed most"), top);
  print_changes(difference, BURIN_BY_SCOPE, _("Scopes that changed most"), top);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(ProfileOptions) options = {
      .generation.n_tokens = BURIN_CLI_NO_TOKENS,
      .repeat = -1,
      .number = -1,
      .top = DEFAULT_TOP,
  };
  if (!parse(cli, &options, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (model == NULL)
    return FALSE;

  BurinProfile *profiles[2] = {NULL, NULL};
  gboolean is_made = make_profiles(model, &options, profiles, error);
  g_autoptr(BurinProfile) baseline = profiles[0];
  g_autoptr(BurinProfile) profile = profiles[1];
  burin_cli_progress(NULL, 0);
  if (!is_made || !save(profile, &options, error))
    return FALSE;
  burin_cli_notices(profile->notices);

  g_autoptr(BurinProfileDifference) difference =
      baseline != NULL ? burin_profile_difference_new(baseline, profile) : NULL;
  if (cli->json) {
    g_autoptr(JsonBuilder) json = json_builder_new();
    burin_json_begin_object(json, NULL);
    burin_profile_add_json(profile, json);
    if (difference != NULL)
      burin_profile_difference_add_json(difference, json);
    json_builder_end_object(json);
    burin_cli_print_json(json);
    return TRUE;
  }
  print_profile(profile, options.top);
  if (difference != NULL)
    print_difference(difference, options.top);
  return TRUE;
}

const BurinSubcommand burin_cmd_profile = {
    .usage = N_("MODEL [INPUTS | --import ORT_PROFILE.json] [--json] [--chart OUT.png]"),
    .summary = N_("Time a model, or read ONNX Runtime’s profile of it"),
    .examples = "  burin-cli profile model.onnx --dim batch=8 --repeat 20 --chart time.png\n"
                "  burin-cli profile model.onnx --table nodes.csv --trace trace.json\n"
                "  burin-cli profile model.onnx --runtime onnxruntime --table before.json\n"
                "  burin-cli profile edited.onnx --runtime onnxruntime --baseline before.json\n"
                "  burin-cli profile decoder.onnx --text 'Once upon a time' --tokens 20\n"
                "  burin-cli profile model.onnx --import onnxruntime_profile.json\n",
    .run = run,
};
