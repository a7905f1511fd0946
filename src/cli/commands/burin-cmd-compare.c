/* `burin-cli compare`: its options, and its report as text or JSON. */
#include "cli/burin-cli-generation.h"

#include "charts/burin-run-charts.h"
#include "cli/burin-cli-samples.h"
#include "samples/burin-sample-comparison.h"

#define MOST_CHANGES_SHOWN 40

typedef struct {
  BurinCliInputs given;
  BurinCliGeneration generation;
  BurinTolerance tolerance;
  int repeat;
  int number;
  gboolean structure_only;
  gboolean no_time;
  gboolean all;
  char *chart;
  char *error_chart;
  char *runtimes[2];
  char *samples;
  BurinSampleReport *over_samples; /* what came of them */
} CompareArguments;

static void
clear_arguments(CompareArguments *args)
{
  burin_cli_inputs_clear(&args->given);
  burin_cli_generation_clear(&args->generation);
  g_free(args->samples);
  g_clear_pointer(&args->over_samples, burin_sample_report_free);
  g_free(args->chart);
  g_free(args->error_chart);
  g_free(args->runtimes[BURIN_FIRST]);
  g_free(args->runtimes[BURIN_SECOND]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CompareArguments, clear_arguments)

static gboolean
generates(const CompareArguments *args)
{
  return args->generation.n_tokens != BURIN_CLI_NO_TOKENS;
}

static gboolean
check_generation(BurinCli *cli, const CompareArguments *args, GError **error)
{
  if (args->structure_only || args->samples != NULL || args->chart != NULL ||
      args->error_chart != NULL)
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("--tokens compares tokens alone, so it takes no --samples, --structure-only or chart"));
  if (args->generation.n_tokens == 0)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--tokens takes 1 or more here"));
  return burin_cli_check_arguments(cli, args->runtimes[BURIN_SECOND] != NULL ? 1 : 2, error);
}

static gboolean
parse(BurinCli *cli, CompareArguments *args, GError **error)
{
  const GOptionEntry entries[] = {
      BURIN_CLI_RUNTIME_OPTION(&args->runtimes[BURIN_FIRST]),
      {"other-runtime", 0, 0, G_OPTION_ARG_FILENAME, &args->runtimes[BURIN_SECOND],
       N_("Compare one model with itself on this runtime"), N_("RUNTIME")},
      BURIN_CLI_SAMPLES_OPTION(&args->samples),
      {"repeat", 0, 0, G_OPTION_ARG_INT, &args->repeat, N_("Samples to take of each (10)"),
       N_("N")},
      {"number", 0, 0, G_OPTION_ARG_INT, &args->number,
       N_("Evaluations in each sample (enough for 10 ms)"), N_("N")},
      {"structure-only", 0, 0, G_OPTION_ARG_NONE, &args->structure_only, N_("Run nothing"), NULL},
      {"no-time", 0, 0, G_OPTION_ARG_NONE, &args->no_time, N_("Run each model once only"), NULL},
      {"all", 0, 0, G_OPTION_ARG_NONE, &args->all, N_("List every change and every inner value"),
       NULL},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &args->chart,
       N_("Draw both times by operator, as .png or .svg"), N_("OUT")},
      {"error-chart", 0, 0, G_OPTION_ARG_FILENAME, &args->error_chart,
       N_("Draw the error along the graph"), N_("OUT")},
      G_OPTION_ENTRY_NULL,
  };

  burin_cli_inputs_add_options(&args->given, cli);
  burin_cli_generation_add_options(
      &args->generation, cli, N_("Generate up to so many tokens, and name the first that differs"));
  burin_cli_add_tolerance_options(&args->tolerance, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_JSON, -1, error) ||
      !burin_cli_generation_check(&args->generation, error) ||
      !burin_cli_check_tolerance(args->tolerance, error))
    return FALSE;

  gboolean has_two_runtimes = args->runtimes[BURIN_SECOND] != NULL;

  if (generates(args))
    return check_generation(cli, args, error);
  if (!has_two_runtimes && args->runtimes[BURIN_FIRST] != NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--runtime goes with one model and --other-runtime"));
  if (has_two_runtimes && args->structure_only)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--structure-only and --other-runtime exclude each other"));
  if (args->samples != NULL && args->structure_only)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--structure-only and --samples exclude each other"));
  if (!burin_cli_check_arguments(cli, has_two_runtimes ? 1 : 2, error))
    return FALSE;
  return (args->chart == NULL || burin_chart_check_path(args->chart, error)) &&
         (args->error_chart == NULL || burin_chart_check_path(args->error_chart, error));
}

/* The input options name the inputs of the model on the side @lender. */
static gboolean
compare_values(CompareArguments *args, BurinCompareJob *job, int lender, GError **error)
{
  g_autoptr(BurinInputSetup) setup =
      burin_cli_inputs_make_setup(&args->given, job->models[lender], error);
  BurinCompareOptions options = {.tolerance = args->tolerance, .n_threads = args->given.threads};

  if (setup == NULL)
    return FALSE;
  if (args->samples != NULL) {
    setup->samples = g_strdup(args->samples);

    BurinSampleOptions samples = burin_cli_make_sample_options(setup, NULL);

    args->over_samples = burin_compare_job_evaluate_samples(job, lender, &samples, &options, error);
    burin_cli_notices(job->notices);
    return args->over_samples != NULL;
  }
  burin_compare_job_resolve_inputs(job, setup, lender);
  if (!burin_cli_inputs_report(job->inputs[lender], error))
    return FALSE;
  if (job->inputs[!lender] != NULL)
    burin_cli_notices(job->inputs[!lender]->notices);

  gboolean has_values = burin_compare_job_evaluate(job, &options, error);

  burin_cli_notices(job->notices);
  return has_values;
}

/* Here and below, @job is set as soon as there is one, and so also on failure. */
static gboolean
compare_with_reference(CompareArguments *args, const char *model_path, const char *reference_path,
                       BurinCompareJob **job, GError **error)
{
  g_autoptr(BurinModel) model = burin_cli_load_model(model_path, error);

  if (model == NULL)
    return FALSE;
  *job = burin_compare_job_new(model);
  return burin_compare_job_load_reference(*job, reference_path, error) &&
         compare_values(args, *job, BURIN_SECOND, error);
}

static gboolean
compare_models(CompareArguments *args, char **paths, BurinCompareJob **job, GError **error)
{
  g_autoptr(BurinModel) first = NULL;
  g_autoptr(BurinModel) second = NULL;
  BurinProfileOptions timing;

  if (!burin_cli_make_profile_options(&args->given, args->repeat, args->number, &timing, error))
    return FALSE;
  first = burin_cli_load_model(paths[BURIN_FIRST], error);
  if (first != NULL)
    second = burin_cli_load_model(paths[BURIN_SECOND], error);
  if (second == NULL)
    return FALSE;
  *job = burin_compare_job_new(second);
  burin_compare_job_align(*job, first);
  if (args->structure_only)
    return TRUE;
  return compare_values(args, *job, BURIN_FIRST, error) &&
         (args->no_time || burin_compare_job_time(*job, &timing, error));
}

static gboolean
compare_runtimes(CompareArguments *args, const char *path, BurinCompareJob **job, GError **error)
{
  g_autoptr(BurinRuntimeChoice) first =
      burin_cli_parse_runtime(&args->given, args->runtimes[BURIN_FIRST], error);
  g_autoptr(BurinRuntimeChoice) second =
      first != NULL ? burin_cli_parse_runtime(&args->given, args->runtimes[BURIN_SECOND], error)
                    : NULL;
  g_autoptr(BurinModel) model = second != NULL ? burin_cli_load_model(path, error) : NULL;

  if (model == NULL)
    return FALSE;
  *job = burin_compare_job_new(model);
  burin_compare_job_set_runtimes(*job, first, second);
  return compare_values(args, *job, BURIN_SECOND, error);
}

static gboolean
compare(CompareArguments *args, char **paths, BurinCompareJob **job, GError **error)
{
  if (args->runtimes[BURIN_SECOND] != NULL)
    return compare_runtimes(args, paths[0], job, error);
  if (burin_path_is_reference(paths[1]))
    return compare_with_reference(args, paths[0], paths[1], job, error);
  if (burin_path_is_reference(paths[0]))
    return compare_with_reference(args, paths[1], paths[0], job, error);
  return compare_models(args, paths, job, error);
}

static gboolean
save_charts(const CompareArguments *args, const BurinCompareJob *job, char **paths, GError **error)
{
  if ((args->chart != NULL && job->profiles[0] == NULL) || (args->error_chart && !job->values))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("This comparison has no such chart"));

  g_autoptr(BurinChart) times =
      args->chart != NULL ? burin_paired_chart_new(job->profiles, (const char *const *)paths)
                          : NULL;
  g_autoptr(BurinChart) errors = args->error_chart ? burin_error_chart_new(job->values) : NULL;

  return (times == NULL || burin_chart_save(times, args->chart, error)) &&
         (errors == NULL || burin_chart_save(errors, args->error_chart, error));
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
    burin_json_add_double(json, "sqnr_db", burin_fidelity_get_sqnr(&deviation->fidelity));
    if (outputs)
      burin_json_add_double(json, "top1_agreement",
                            burin_fidelity_get_agreement(&deviation->fidelity));
    if (deviation->mismatch != NULL)
      burin_json_add_text(json, "mismatch", deviation->mismatch);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

static void
print_json(const BurinCompareJob *job, const BurinSampleReport *samples, const GError *failure)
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
    burin_json_add_text(json, "first_divergent_value",
                        job->values->first_divergent != NULL ? job->values->first_divergent->name
                                                             : NULL);
    add_deviations(json, "outputs", job->values->deviations, TRUE);
    add_deviations(json, "inner", job->values->deviations, FALSE);
    json_builder_end_object(json);
  }
  if (samples != NULL)
    burin_cli_add_samples_json(json, samples, TRUE);
  if (job->profiles[0] != NULL) {
    const BurinTiming *first = &job->profiles[0]->timing;
    const BurinTiming *second = &job->profiles[1]->timing;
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
print_structure(const BurinCompareJob *job, gboolean all)
{
  static const char signs[] = {[BURIN_REMOVED] = '-', [BURIN_ADDED] = '+', [BURIN_CHANGED] = '~'};
  GPtrArray *changes = job->alignment->changes;
  g_autofree char *verdict = burin_alignment_dup_verdict(job->alignment);

  burin_cli_print_line("%s", verdict);
  for (guint i = 0, n_nodes = 0; i < changes->len; i++) {
    const BurinChange *change = changes->pdata[i];
    if (all || !g_str_equal(change->subject, "node") || n_nodes++ < MOST_CHANGES_SHOWN)
      burin_cli_print_line("  %c %s %s: %s", signs[change->kind], change->subject, change->name,
                           change->detail);
    else if (n_nodes == MOST_CHANGES_SHOWN + 1)
      burin_cli_print_line("  %s", _("… (--all lists the other nodes)"));
  }
}

static void
print_deviation(const BurinDeviation *deviation)
{
  g_autofree char *fidelity =
      burin_cli_dup_fidelity_cells(burin_fidelity_get_sqnr(&deviation->fidelity),
                                   burin_fidelity_get_agreement(&deviation->fidelity));

  burin_cli_print_line("%c %10.3g %10.3g %10.7f %s  %s", deviation->is_close ? ' ' : '!',
                       deviation->absolute, deviation->relative, deviation->cosine, fidelity,
                       deviation->name);
}

static void
print_values(const BurinCompareJob *job, gboolean all)
{
  g_autofree char *verdict =
      burin_value_comparison_dup_verdict(job->values, job->models[BURIN_SECOND]);

  burin_cli_print("%s", job->alignment != NULL ? "\n" : "");
  burin_cli_print_line("%s", verdict);
  burin_cli_print("  %10s %10s %10s %10s %7s\n", _("absolute"), _("relative"), _("cosine"),
                  _("SQNR"), _("top-1"));
  for (guint i = 0; i < job->values->deviations->len; i++) {
    const BurinDeviation *deviation = job->values->deviations->pdata[i];
    if (deviation->mismatch != NULL)
      burin_cli_print_line("! %51s  %s: %s", "", deviation->name, deviation->mismatch);
    else if (all || deviation->is_output || deviation == job->values->first_divergent)
      print_deviation(deviation);
  }
}

static void
print_times(const BurinCompareJob *job, char **paths)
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
  g_auto(CompareArguments) args = {
      .generation.n_tokens = BURIN_CLI_NO_TOKENS,
      .tolerance = BURIN_DEFAULT_TOLERANCE,
      .repeat = -1,
      .number = -1,
  };
  g_autoptr(BurinCompareJob) job = NULL;
  g_autoptr(GError) failure = NULL;

  if (!parse(cli, &args, error))
    return FALSE;
  if (generates(&args))
    return burin_cli_compare_tokens(cli, &args.generation, &args.given, args.runtimes, error);

  char **paths = cli->arguments;
  gboolean compared =
      compare(&args, paths, &job, &failure) && save_charts(&args, job, paths, &failure);

  burin_cli_progress(NULL, 0);

  /* What was found before a failure is still worth having. */
  gboolean has_findings = job != NULL && (job->alignment != NULL || job->values != NULL) &&
                          !g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_USAGE);

  if (has_findings && cli->json) {
    print_json(job, args.over_samples, failure);
  } else if (has_findings) {
    if (job->alignment != NULL)
      print_structure(job, args.all);
    if (job->values != NULL)
      print_values(job, args.all);
    if (args.over_samples != NULL)
      burin_cli_print_worst_samples(args.over_samples);
    if (job->profiles[0] != NULL)
      print_times(job, paths);
  }
  if (compared && args.over_samples != NULL && args.over_samples->failed->len > 0)
    return FALSE;
  if (compared)
    return job->values == NULL || job->values->outputs_agree;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

const BurinSubcommand burin_cmd_compare = {
    .usage =
        N_("(A B | MODEL [--runtime A] --other-runtime B) [INPUTS] [--rtol X] [--atol X] [--json]"),
    .summary = N_("Compare two models, or one on two runtimes"),
    .examples = "  burin-cli compare before.onnx after.onnx --dim batch=4\n"
                "  burin-cli compare full.onnx half.onnx --atol 0.01 --error-chart error.png\n"
                "  burin-cli compare full.onnx int8.onnx --samples photos/ --image imagenet\n"
                "  burin-cli compare full.onnx int4.onnx --text 'Once upon a time' --tokens 50\n"
                "  burin-cli compare model.onnx reference.npz --inputs in.npz\n"
                "  burin-cli compare model.onnx --runtime onnxruntime --other-runtime reference\n",
    .run = run,
};
