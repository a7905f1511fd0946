/* `burin-cli run`: evaluates a model, and prints or writes the values asked for. */

#include "cli/burin-cli-inputs.h"

#include "cli/burin-cli-results.h"
#include "cli/burin-cli-samples.h"
#include "io/data/burin-tensor-file.h"
#include "inputs/burin-run-watch.h"
#include "inputs/burin-sample-rate.h"
#include "run/runtimes/burin-replay.h"
#include "edit/surgery/burin-address.h"
#include "edit/commands/burin-edit.h"

#include <stdio.h>

typedef struct {
  BurinCliInputs inputs;
  char **values, **overrides, **skipped;
  char *runtime, *samples;
  gboolean all, only, trace, stop_at_nan, stop_at_infinity;
} RunOptions;

static void
options_clear(RunOptions *options)
{
  burin_cli_inputs_clear(&options->inputs);
  g_strfreev(options->values);
  g_strfreev(options->overrides);
  g_strfreev(options->skipped);
  g_free(options->runtime);
  g_free(options->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, options_clear)

typedef struct {
  const RunOptions *options;
  gboolean is_json;
  gboolean has_times; /* which another runtime's nodes lack */
  GError *finding;    /* why the run was stopped */
} Watcher;

static void
append_value(GString *line, BurinValue *value, BurinDatum *datum, const BurinStats *stats)
{
  burin_append_printable(line, burin_value_get_name(value));
  g_string_append(line, ": ");
  burin_datum_append_summary(datum, stats, line);
}

static void
print_trace(Watcher *watcher, BurinRunner *runner, const BurinNodeEvent *event,
            const BurinStats *stats)
{
  g_autoptr(GString) line = g_string_new(NULL);
  if (watcher->has_times)
    g_string_append_printf(line, "%9.3f ms  %*s", (double)event->duration / 1e6,
                           (int)event->depth * 2, "");
  gint64 iteration = burin_runner_get_frame(runner, event->depth).iteration;
  if (iteration >= 0)
    g_string_append_printf(line, "[%" G_GINT64_FORMAT "] ", iteration);
  burin_append_printable(line, burin_node_get_op_type(event->node));
  if (burin_node_get_name(event->node)[0] != '\0') {
    g_string_append_c(line, ' ');
    burin_append_printable(line, burin_node_get_name(event->node));
  }
  const char *separator = " -> ";
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++) {
    BurinValue *value = burin_node_get_output(event->node, i);
    if (value != NULL && event->outputs[i] != NULL) {
      g_string_append(line, separator);
      append_value(line, value, event->outputs[i], &stats[i]);
      separator = "; ";
    }
  }
  fprintf(watcher->is_json ? stderr : stdout, "%s\n", line->str);
}

static void
report_finding(Watcher *watcher, BurinRunner *runner, const BurinNodeEvent *event,
               const BurinStats *stats, BurinTrouble trouble)
{
  BurinNode *node = event->node;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text,
                  trouble == BURIN_TROUBLE_NAN
                      ? _("The first NaN comes from the node “%s” (%s)")
                      : _("The first new infinity comes from the node “%s” (%s)"),
                  burin_node_get_label(node), burin_node_get_op_type(node));
  for (guint depth = event->depth; depth > 0; depth--) {
    gint64 iteration = burin_runner_get_frame(runner, depth).iteration;
    const char *owner = burin_node_get_label(burin_runner_get_frame(runner, depth - 1).node);
    if (iteration >= 0)
      g_string_append_printf(text, _(", in iteration %lld of “%s”"), (long long)iteration, owner);
    else
      g_string_append_printf(text, _(", inside “%s”"), owner);
  }
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    if (event->inputs[i] != NULL && burin_node_get_input(node, i) != NULL) {
      BurinStats input;
      burin_datum_compute_stats(event->inputs[i], &input);
      g_string_append_printf(text, "\n  %s ", _("input"));
      append_value(text, burin_node_get_input(node, i), event->inputs[i], &input);
    }
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    if (event->outputs[i] != NULL && burin_node_get_output(node, i) != NULL) {
      g_string_append_printf(text, "\n  %s ", _("output"));
      append_value(text, burin_node_get_output(node, i), event->outputs[i], &stats[i]);
    }
  }
  burin_fail(&watcher->finding, "%s", text->str);
}

static gboolean
after_node(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  Watcher *watcher = data;
  const RunOptions *options = watcher->options;
  guint done;
  guint total;
  guint n_outputs = burin_node_get_n_outputs(event->node);
  burin_runner_get_progress(runner, &done, &total);
  if (!options->trace)
    burin_cli_progress(_("Running"), (double)done / MAX(total, 1));
  if (!options->trace && !options->stop_at_nan && !options->stop_at_infinity)
    return FALSE;

  g_autofree BurinStats *stats = g_new(BurinStats, n_outputs);
  for (guint i = 0; i < n_outputs; i++)
    burin_datum_compute_stats(event->outputs[i], &stats[i]);
  if (options->trace)
    print_trace(watcher, runner, event, stats);
  BurinTrouble trouble =
      burin_event_find_trouble(event, stats, options->stop_at_nan, options->stop_at_infinity);
  if (trouble != BURIN_TROUBLE_NONE)
    report_finding(watcher, runner, event, stats, trouble);
  return watcher->finding != NULL;
}

static gboolean
apply_override(BurinRunRequest *request, const RunOptions *options, const char *argument,
               GError **error)
{
  const char *equals = strchr(argument, '=');
  if (equals == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--override takes NAME=FILE, not “%s”"),
                           argument);
  g_autofree char *name = g_strndup(argument, equals - argument);
  BurinValue *value = burin_address_find_value(request->model, name, error);
  if (value == NULL)
    return FALSE;
  g_autoptr(BurinType) type = burin_type_interpret(burin_value_get_stored_type(value), NULL);
  g_autoptr(BurinDatum) datum = burin_datum_from_file(equals + 1, burin_value_get_name(value), type,
                                                      options->inputs.image, NULL, error);
  if (datum != NULL)
    burin_run_request_give(request, burin_object_get_id(value), datum);
  else
    g_prefix_error(error, _("Value “%s”: "), name);
  return datum != NULL;
}

/* Unlike an edit command, --skip takes a name that several nodes share, and means the first. */
static BurinNode *
find_node_to_skip(BurinModel *model, const char *name, GError **error)
{
  BurinNode *node = burin_address_find_node(model, name, NULL);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; node == NULL && i < graphs->len; i++) {
    g_autofree char *graph = burin_address_dup(graphs->pdata[i]);
    g_autofree char *first_in_graph = g_strdup_printf("%s#1@%s", name, graph);
    node = burin_address_find_node(model, first_in_graph, NULL);
  }
  return node != NULL ? node : burin_address_find_node(model, name, error);
}

static gboolean
apply_skip(BurinRunRequest *request, const char *name, GError **error)
{
  BurinNode *node = find_node_to_skip(request->model, name, error);
  if (node == NULL)
    return FALSE;
  guint id = burin_object_get_id(node);
  g_array_append_val(request->skipped, id);
  return TRUE;
}

static void
add_id(GArray *ids, BurinValue *value)
{
  guint id = burin_object_get_id(value);
  g_array_append_val(ids, id);
}

static void
add_all_values(GArray *ids, BurinModel *model)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model)))
    if (!burin_value_is_initializer(burin_declaration_get_value(input)))
      add_id(ids, burin_declaration_get_value(input));
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      for (guint slot = 0; slot < burin_node_get_n_outputs(node); slot++)
        if (burin_node_get_output(node, slot) != NULL)
          add_id(ids, burin_node_get_output(node, slot));
}

/* The first @n_named were asked for by name, and so have to be there in the end. */
static GArray *
choose_values(BurinModel *model, const RunOptions *options, guint *n_named, GError **error)
{
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));
  if (!options->only)
    BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(burin_model_get_graph(model)))
      add_id(ids, burin_declaration_get_value(output));
  for (char **name = options->values; name != NULL && *name != NULL; name++) {
    BurinValue *value = burin_address_find_value(model, *name, error);
    if (value == NULL)
      return NULL;
    add_id(ids, value);
  }
  *n_named = ids->len;
  if (options->all)
    add_all_values(ids, model);
  return g_steal_pointer(&ids);
}

/* One run: on Burin's runner, or on another runtime, which the runner then only follows. */
typedef struct {
  BurinRunRequest *request;
  BurinRuntime *runtime;
  BurinRunner *runner;
  BurinReplay *replay; /* NULL on Burin's runner */
} Evaluation;

static void
evaluation_clear(Evaluation *self)
{
  g_clear_pointer(&self->runner, burin_runner_free);
  g_clear_pointer(&self->replay, burin_replay_free);
  g_clear_pointer(&self->runtime, burin_runtime_free);
  g_clear_pointer(&self->request, burin_run_request_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evaluation, evaluation_clear)

static BurinDatum *
dup_result(Evaluation *self, guint id, GError **error)
{
  BurinDatum *datum = burin_runner_get_value(self->runner, id);
  if (datum != NULL)
    return burin_datum_ref(datum);
  if (self->replay != NULL)
    return burin_replay_dup_value(self->replay, id, error);
  burin_fail_not_computed(error, burin_model_lookup(self->request->model, id));
  return NULL;
}

/* In a folder the place is what counts, so with @by_place a value may stand twice. */
static GPtrArray *
collect_results(Evaluation *self, guint n_named, gboolean by_place, GError **error)
{
  GArray *ids = self->request->wanted;
  g_autoptr(GPtrArray) results = burin_named_data_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < ids->len; i++) {
    guint id = g_array_index(ids, guint, i);
    g_autoptr(GError) failure = NULL;
    g_autoptr(BurinDatum) datum = dup_result(self, id, &failure);
    if (i >= n_named && g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED)) {
      burin_cli_notice("%s", failure->message);
    } else if (datum == NULL &&
               (i < n_named || !g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_NOT_FOUND))) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
    if (datum != NULL &&
        (g_hash_table_add(seen, GUINT_TO_POINTER(id)) || (by_place && i < n_named)))
      burin_named_data_add(
          results, burin_value_get_name(burin_model_lookup(self->request->model, id)), datum);
  }
  return g_steal_pointer(&results);
}

/* Without @inputs, it gives only the overrides. */
static BurinRunRequest *
make_request(BurinModel *model, const BurinInputs *inputs, const RunOptions *options,
             GArray *wanted, GError **error)
{
  /* Nothing changes the model from here on, so it is its own snapshot. */
  g_autoptr(BurinRunRequest) request =
      inputs != NULL ? burin_inputs_make_request(inputs, model) : burin_run_request_new(model);
  g_array_set_size(request->wanted, 0);
  g_array_append_vals(request->wanted, wanted->data, wanted->len);
  for (char **item = options->overrides; item != NULL && *item != NULL; item++)
    if (!apply_override(request, options, *item, error))
      return NULL;
  for (char **name = options->skipped; name != NULL && *name != NULL; name++)
    if (!apply_skip(request, *name, error))
      return NULL;
  return g_steal_pointer(&request);
}

static gboolean
evaluate(Evaluation *self, const RunOptions *options, gboolean is_json, GError **error)
{
  const BurinRuntimeChoice *choice = burin_runtime_get_choice(self->runtime);
  BurinRunner *runner = self->runner = burin_runner_new(self->request->model);
  burin_runner_set_threads(runner, choice->threads);
  burin_runner_set_request(runner, self->request);
  if (choice->kind == BURIN_RUNTIME_OWN) {
    burin_cli_report_unknown_operators(self->request->model);
  } else {
    self->replay = burin_replay_new(self->runtime, self->request);
    burin_runner_set_stand_in(runner, burin_replay_give_outputs, self->replay);
    if (options->trace || options->stop_at_nan || options->stop_at_infinity)
      burin_replay_show_all(self->replay);
  }

  Watcher watcher = {.options = options, .is_json = is_json, .has_times = self->replay == NULL};
  static const BurinRunObserver observer = {.after = after_node};
  burin_runner_set_observer(runner, &observer, &watcher);
  burin_runner_start(runner);
  BurinRunState state = burin_runner_advance(runner, BURIN_STEP_CONTINUE, NULL, error);
  burin_cli_progress(NULL, 0);
  burin_cli_report_runtime(self->runtime);
  if (state == BURIN_RUN_FAILED)
    burin_runner_explain_failure(runner, error);
  else if (watcher.finding != NULL)
    g_propagate_error(error, watcher.finding);
  return state == BURIN_RUN_FINISHED && watcher.finding == NULL;
}

static gboolean
parse(BurinCli *cli, RunOptions *options, GError **error)
{
  const GOptionEntry entries[] = {
      BURIN_CLI_RUNTIME_OPTION(&options->runtime),
      BURIN_CLI_SAMPLES_OPTION(&options->samples),
      {"value", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->values,
       N_("Give this inner value too"), N_("NAME")},
      {"all", 0, 0, G_OPTION_ARG_NONE, &options->all, N_("Give every value"), NULL},
      {"only", 0, 0, G_OPTION_ARG_NONE, &options->only,
       N_("Leave out the outputs, and run only what --value needs"), NULL},
      {"override", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->overrides,
       N_("Take an inner value from a file"), N_("NAME=FILE")},
      {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->skipped,
       N_("Let a node pass on its first input"), N_("NODE")},
      {"trace", 0, 0, G_OPTION_ARG_NONE, &options->trace, N_("Print one line for each node"), NULL},
      {"stop-at-nan", 0, 0, G_OPTION_ARG_NONE, &options->stop_at_nan,
       N_("Name the first node that gives a NaN, and fail"), NULL},
      {"stop-at-inf", 0, 0, G_OPTION_ARG_NONE, &options->stop_at_infinity,
       N_("Name the first node that makes a new infinity, and fail"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  burin_cli_inputs_add_options(&options->inputs, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_OUTPUT | BURIN_CLI_JSON, 1, error))
    return FALSE;
  if (options->samples != NULL &&
      (options->trace || options->stop_at_nan || options->stop_at_infinity))
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("--trace, --stop-at-nan and --stop-at-inf follow one run. Use them on a "
          "sample that --samples has named"));
  return !options->only || options->values != NULL ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("--only needs a --value"));
}

static gboolean
run_samples(BurinCli *cli, RunOptions *options, Evaluation *evaluation, guint n_named,
            GError **error)
{
  BurinModel *model = evaluation->request->model;
  g_autoptr(BurinInputSetup) setup = burin_cli_inputs_make_setup(&options->inputs, model, error);
  BurinSampleRun samples = {
      .runtime = evaluation->runtime,
      .request = evaluation->request,
      .n_needed = n_named,
  };
  if (setup == NULL)
    return FALSE;
  setup->samples = g_strdup(options->samples);
  if (burin_runtime_get_choice(evaluation->runtime)->kind == BURIN_RUNTIME_OWN)
    burin_cli_report_unknown_operators(model);
  return burin_cli_run_samples(cli, samples, setup, error);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(RunOptions) options = {0};
  g_auto(Evaluation) evaluation = {0};
  if (!parse(cli, &options, error))
    return FALSE;
  evaluation.runtime = burin_cli_make_runtime(&options.inputs, options.runtime, error);
  if (evaluation.runtime == NULL)
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  guint n_named = 0;
  g_autoptr(GArray) ids = model != NULL ? choose_values(model, &options, &n_named, error) : NULL;
  if (ids == NULL)
    return FALSE;
  if (options.samples != NULL) {
    evaluation.request = make_request(model, NULL, &options, ids, error);
    return evaluation.request != NULL && run_samples(cli, &options, &evaluation, n_named, error);
  }
  BurinInputSetup said = {.sample_rate = MAX(options.inputs.sample_rate, 0)};
  guint32 rate = burin_cli_is_sound(cli->output) ? burin_sample_rate_find(&said, model, NULL) : 0;
  if (!burin_cli_check_output(cli->output, ids->len, rate, error))
    return FALSE;
  g_autoptr(BurinInputs) inputs = burin_cli_inputs_resolve(&options.inputs, model, error);
  evaluation.request = inputs != NULL ? make_request(model, inputs, &options, ids, error) : NULL;
  if (evaluation.request == NULL)
    return FALSE;
  if (!evaluate(&evaluation, &options, cli->json, error)) {
    if (evaluation.replay == NULL && g_error_matches(*error, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED))
      burin_cli_notice(_("--only --value NAME gives what does not depend on such a node, and "
                         "--override or --skip carries the run past it. --runtime onnxruntime may "
                         "be able to run it."));
    return FALSE;
  }
  g_autoptr(GPtrArray) results =
      collect_results(&evaluation, n_named, burin_cli_is_folder(cli->output), error);
  if (results == NULL ||
      (cli->output != NULL && !burin_cli_write_results(results, cli->output, rate, error)))
    return FALSE;
  if (cli->output == NULL || cli->json)
    burin_cli_print_results(results, cli->json);
  return TRUE;
}

const BurinSubcommand burin_cmd_run = {
    .usage = N_("MODEL [INPUTS] [--samples PATH] [-o OUT] [--value NAME]… [--all] [--stop-at-nan]"),
    .summary = N_("Evaluate a model"),
    .examples = "  burin-cli run model.onnx --inputs in.npz -o out.npz\n"
                "  burin-cli run model.onnx -i image=cat.jpg --image imagenet\n"
                "  burin-cli run model.onnx --samples photos/ --image imagenet\n"
                "  burin-cli run model.onnx --dim batch=2 --trace --stop-at-nan\n"
                "  burin-cli run model.onnx --runtime onnxruntime:provider=cuda --value logits\n",
    .run = run,
};
