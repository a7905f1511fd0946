#include "cli/burin-cli-inputs.h"

#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "charts/burin-run-charts.h"

#define MOST_CHANGES_SHOWN 40

typedef struct {
  BurinCliInputs given;
  BurinTolerance tolerance;
  int repeat, number;
  gboolean structure_only, no_time, all;
  char *chart, *error_chart;

  BurinModel *models[2];
  BurinInputs *inputs[2];
  BurinAlignment *alignment;
  BurinValueComparison *values;
  BurinProfile *profiles[2];
} Job;

static void
job_clear(Job *job)
{
  burin_cli_inputs_clear(&job->given);
  g_free(job->chart);
  g_free(job->error_chart);
  g_clear_pointer(&job->alignment, burin_alignment_unref);
  g_clear_pointer(&job->values, burin_value_comparison_free);
  for (int side = 0; side < 2; side++) {
    g_clear_object(&job->models[side]);
    g_clear_pointer(&job->inputs[side], burin_inputs_unref);
    g_clear_pointer(&job->profiles[side], burin_profile_unref);
  }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static gboolean
parse(BurinCli *cli, Job *job, GError **error)
{
  const GOptionEntry entries[] = {
      {"rtol", 0, 0, G_OPTION_ARG_DOUBLE, &job->tolerance.relative,
       N_("The relative tolerance (1e-3)"), N_("X")},
      {"atol", 0, 0, G_OPTION_ARG_DOUBLE, &job->tolerance.absolute,
       N_("The absolute tolerance (1e-5)"), N_("X")},
      {"repeat", 0, 0, G_OPTION_ARG_INT, &job->repeat, N_("Samples to take of each (10)"), N_("N")},
      {"number", 0, 0, G_OPTION_ARG_INT, &job->number,
       N_("Evaluations in each sample (enough for 10 ms)"), N_("N")},
      {"structure-only", 0, 0, G_OPTION_ARG_NONE, &job->structure_only, N_("Run nothing"), NULL},
      {"no-time", 0, 0, G_OPTION_ARG_NONE, &job->no_time, N_("Run each model once only"), NULL},
      {"all", 0, 0, G_OPTION_ARG_NONE, &job->all, N_("List every change and every inner value"),
       NULL},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &job->chart,
       N_("Draw both times by operator, as .png or .svg"), N_("OUT")},
      {"error-chart", 0, 0, G_OPTION_ARG_FILENAME, &job->error_chart,
       N_("Draw the error along the graph"), N_("OUT")},
      G_OPTION_ENTRY_NULL,
  };
  burin_cli_inputs_add_options(&job->given, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, 2, error))
    return FALSE;
  if (!(job->tolerance.relative >= 0 && job->tolerance.absolute >= 0))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--rtol and --atol take 0 or more"));
  return (job->chart == NULL || burin_chart_check_path(job->chart, error)) &&
         (job->error_chart == NULL || burin_chart_check_path(job->error_chart, error));
}

static gboolean
compare_with_reference(Job *job, const char *model_path, const char *reference_path, GError **error)
{
  BurinModel *model = job->models[BURIN_SECOND] = burin_cli_load_model(model_path, error);
  g_autoptr(GPtrArray) reference = model != NULL ? burin_npz_load(reference_path, error) : NULL;
  g_autoptr(BurinInputSetup) setup =
      reference != NULL ? burin_cli_inputs_make_setup(&job->given, model, error) : NULL;
  if (setup == NULL)
    return FALSE;
  BurinInputs *inputs = job->inputs[BURIN_SECOND] = burin_inputs_resolve(setup, model);
  burin_inputs_take_from(inputs, reference);
  BurinCompareOptions options = {job->tolerance, job->given.threads};
  return burin_cli_inputs_report(inputs, error) &&
         (job->values = burin_compare_with_reference(reference, model, inputs, &options, error));
}

static gboolean
compare_models(Job *job, char **paths, GError **error)
{
  BurinProfileOptions timing;
  if (!burin_cli_make_profile_options(&job->given, job->repeat, job->number, &timing, error))
    return FALSE;
  for (int side = 0; side < 2; side++)
    if ((job->models[side] = burin_cli_load_model(paths[side], error)) == NULL)
      return FALSE;
  job->alignment = burin_alignment_new(job->models[BURIN_FIRST], job->models[BURIN_SECOND]);
  if (job->structure_only)
    return TRUE;

  g_autoptr(BurinInputSetup) setup =
      burin_cli_inputs_make_setup(&job->given, job->models[BURIN_FIRST], error);
  if (setup == NULL)
    return FALSE;
  job->inputs[BURIN_FIRST] = burin_inputs_resolve(setup, job->models[BURIN_FIRST]);
  if (!burin_cli_inputs_report(job->inputs[BURIN_FIRST], error))
    return FALSE;
  job->inputs[BURIN_SECOND] =
      burin_inputs_carry_over(job->alignment, BURIN_SECOND, job->inputs[BURIN_FIRST], setup);
  burin_cli_notices(job->inputs[BURIN_SECOND]->notices);

  BurinCompareOptions options = {job->tolerance, job->given.threads};
  return burin_inputs_check(job->inputs[BURIN_SECOND], error) &&
         (job->values = burin_compare_values(job->alignment, job->inputs, &options, error)) &&
         (job->no_time || burin_profile_measure_in_turn(2, job->models, job->inputs, &timing,
                                                        job->profiles, error));
}

static gboolean
save_charts(const Job *job, char **paths, GError **error)
{
  if ((job->chart != NULL && job->profiles[0] == NULL) || (job->error_chart && !job->values))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("This comparison has no such chart"));
  g_autoptr(BurinChart) times =
      job->chart != NULL ? burin_paired_chart_new(job->profiles, (const char *const *)paths) : NULL;
  g_autoptr(BurinChart) errors = job->error_chart ? burin_error_chart_new(job->values) : NULL;
  return (times == NULL || burin_chart_save(times, job->chart, error)) &&
         (errors == NULL || burin_chart_save(errors, job->error_chart, error));
}

static void
add_structure(JsonBuilder *json, const BurinAlignment *alignment)
{
  static const char *const keys[] = {"removed", "added", "changed"};
  burin_json_begin_object(json, "structure");
  burin_json_add_int(json, "same", alignment->n_same);
  burin_json_add_int(json, "renamed", alignment->n_renamed);
  for (BurinChangeKind kind = 0; kind < BURIN_N_CHANGE_KINDS; kind++) {
    burin_json_begin_array(json, keys[kind]);
    for (guint i = 0; i < alignment->changes->len; i++) {
      const BurinChange *change = alignment->changes->pdata[i];
      if (change->kind != kind)
        continue;
      burin_json_begin_object(json, NULL);
      burin_json_add_text(json, "kind", change->subject);
      burin_json_add_text(json, "name", change->name);
      burin_json_add_text(json, "detail", change->detail);
      json_builder_end_object(json);
    }
    json_builder_end_array(json);
  }
  json_builder_end_object(json);
}

static void
add_deviations(JsonBuilder *json, const char *key, GPtrArray *deviations, gboolean outputs)
{
  burin_json_begin_array(json, key);
  for (guint i = 0; i < deviations->len; i++) {
    const BurinDeviation *deviation = deviations->pdata[i];
    if (deviation->is_output != outputs)
      continue;
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", deviation->name);
    burin_json_add_boolean(json, "close", deviation->is_close);
    burin_json_add_double(json, "max_abs", deviation->absolute);
    burin_json_add_double(json, "max_rel", deviation->relative);
    burin_json_add_double(json, "scaled", deviation->scaled);
    burin_json_add_double(json, "cosine", deviation->cosine);
    if (deviation->mismatch != NULL)
      burin_json_add_text(json, "mismatch", deviation->mismatch);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

static void
print_json(const Job *job, const GError *failure)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  if (job->alignment != NULL)
    add_structure(json, job->alignment);
  if (job->values != NULL) {
    guint first = job->values->first_divergent != NULL ? job->values->first_divergent->node_id : 0;
    burin_json_begin_object(json, "values");
    burin_json_add_boolean(json, "agree", job->values->outputs_agree);
    burin_json_add_text(
        json, "first_divergent",
        first != 0 ? burin_node_get_label(burin_model_lookup(job->models[BURIN_SECOND], first))
                   : NULL);
    add_deviations(json, "outputs", job->values->deviations, TRUE);
    add_deviations(json, "inner", job->values->deviations, FALSE);
    json_builder_end_object(json);
  }
  if (job->profiles[0] != NULL) {
    const BurinTiming *first = &job->profiles[0]->timing, *second = &job->profiles[1]->timing;
    burin_json_begin_object(json, "time");
    burin_timing_add_json(first, json, "a");
    burin_timing_add_json(second, json, "b");
    burin_json_add_double(json, "speedup", first->average / second->average);
    burin_json_add_boolean(json, "within_noise", burin_timings_are_within_noise(first, second));
    json_builder_end_object(json);
  }
  if (failure != NULL)
    burin_json_add_text(json, "error", failure->message);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static void
print_structure(const Job *job)
{
  GPtrArray *changes = job->alignment->changes;
  g_autofree char *verdict = burin_alignment_dup_verdict(job->alignment);
  burin_cli_print_line("%s", verdict);
  for (guint i = 0, n_nodes = 0; i < changes->len; i++) {
    const BurinChange *change = changes->pdata[i];
    if (job->all || !g_str_equal(change->subject, "node") || n_nodes++ < MOST_CHANGES_SHOWN)
      burin_cli_print_line("  %c %s %s: %s", "-+~"[change->kind], change -> subject, change -> name,
                           change -> detail);
    else if (n_nodes == MOST_CHANGES_SHOWN + 1)
      burin_cli_print_line("  %s", _("… (--all lists the other nodes)"));
  }
}

static void
print_values(const Job *job)
{
  g_autofree char *verdict =
      burin_value_comparison_dup_verdict(job->values, job->models[BURIN_SECOND]);
  burin_cli_print("%s", job->alignment != NULL ? "\n" : "");
  burin_cli_print_line("%s", verdict);
  burin_cli_print("  %10s %10s %10s\n", _("absolute"), _("relative"), _("cosine"));
  for (guint i = 0; i < job->values->deviations->len; i++) {
    const BurinDeviation *deviation = job->values->deviations->pdata[i];
    if (deviation->mismatch != NULL)
      burin_cli_print_line("! %32s  %s: %s", "", deviation->name, deviation->mismatch);
    else if (job->all || deviation->is_output || deviation == job->values->first_divergent)
      burin_cli_print_line("%c %10.3g %10.3g %10.7f  %s", deviation->is_close ? ' ' : '!',
                           deviation->absolute, deviation->relative, deviation->cosine,
                           deviation->name);
  }
}

static void
print_times(const Job *job, char **paths)
{
  g_autofree char *verdict = burin_timings_dup_verdict(
      &job->profiles[0]->timing, &job->profiles[1]->timing, paths[0], paths[1]);
  burin_cli_print("\n");
  burin_cli_print_line("%s", verdict);
  burin_cli_print("  %10s %10s %10s %10s %6s %6s\n", _("average ms"), _("deviation"), _("minimum"),
                  _("maximum"), _("repeat"), _("number"));
  for (int side = 0; side < 2; side++) {
    const BurinTiming *timing = &job->profiles[side]->timing;
    burin_cli_print_line("  %10.4g %10.2g %10.4g %10.4g %6u %6u  %s", timing->average,
                         timing->deviation, timing->minimum, timing->maximum, timing->repeat,
                         timing->number, paths[side]);
  }
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(Job) job = {.tolerance = BURIN_DEFAULT_TOLERANCE, .repeat = -1, .number = -1};
  if (!parse(cli, &job, error))
    return FALSE;
  char **paths = cli->arguments;
  g_autoptr(GError) failure = NULL;
  int reference = burin_path_has_extension(paths[1], ".npz");
  if (burin_path_has_extension(paths[reference], ".npz")
          ? compare_with_reference(&job, paths[!reference], paths[reference], &failure)
          : compare_models(&job, paths, &failure))
    save_charts(&job, paths, &failure);
  burin_cli_progress(NULL, 0);

  /* What was found before a failure is still worth having. */
  gboolean has_findings = (job.alignment != NULL || job.values != NULL) &&
                          !g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_USAGE);
  if (has_findings && cli->json) {
    print_json(&job, failure);
  } else if (has_findings) {
    if (job.alignment != NULL)
      print_structure(&job);
    if (job.values != NULL)
      print_values(&job);
    if (job.profiles[0] != NULL)
      print_times(&job, paths);
  }
  if (failure == NULL)
    return job.values == NULL || job.values->outputs_agree;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

const BurinSubcommand burin_cmd_compare = {
    .usage = N_("A B [INPUTS] [--rtol X] [--atol X] [--json]"),
    .summary = N_("Compare two models’ structure, values and time"),
    .examples = "  burin-cli compare before.onnx after.onnx --dim batch=4\n"
                "  burin-cli compare full.onnx half.onnx --atol 0.01 --error-chart error.png\n"
                "  burin-cli compare model.onnx reference.npz --inputs in.npz\n",
    .run = run,
};
