/* `burin-cli reduce`: its options, its progress, and stopping it with Ctrl+C. */

#include "cli/burin-cli-inputs.h"

#include "inputs/burin-run-watch.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "reduce/burin-reducer.h"

#include <glib-unix.h>

typedef struct {
  BurinCliInputs given;
  char *runtimes[2];
  char *command;
  BurinRuntimeChoice *choices[2];
  BurinReduceOptions options;

  BurinRunRequest *whole;
  guint n_nodes_shown;
  BurinReduction *result;
  GError *error;
  int is_done;
} ReduceCall;

static void
call_clear(ReduceCall *call)
{
  burin_cli_inputs_clear(&call->given);
  for (int side = 0; side < 2; side++) {
    g_free(call->runtimes[side]);
    g_clear_pointer(&call->choices[side], burin_runtime_choice_free);
  }
  g_free(call->command);
  g_clear_object(&call->options.cancellable);
  g_clear_pointer(&call->whole, burin_run_request_free);
  g_clear_pointer(&call->result, burin_reduction_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReduceCall, call_clear)

/* All of this is found out before the work, and not after it. */
static gboolean
check_output(const char *path, const BurinCliInputs *given, GError **error)
{
  g_autofree char *inputs_path = burin_reduction_dup_inputs_path(path);
  struct stat written;
  struct stat read;
  if (g_str_equal(path, inputs_path))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("-o takes a model, such as small.onnx"));
  for (char **bundle = given->bundles; bundle != NULL && *bundle != NULL; bundle++)
    if (stat(inputs_path, &written) == 0 && stat(*bundle, &read) == 0 &&
        burin_status_same_file(&written, &read))
      return burin_fail_with(error, BURIN_ERROR_USAGE,
                             _("The inputs of the part would replace “%s”. Give -o another name"),
                             *bundle);
  g_autoptr(BurinOutputFile) probe = burin_output_file_new(inputs_path, error);
  return probe != NULL;
}

static gboolean
parse(BurinCli *cli, ReduceCall *call, GError **error)
{
  const GOptionEntry entries[] = {
      BURIN_CLI_RUNTIME_OPTION(&call->runtimes[0]),
      {"other-runtime", 0, 0, G_OPTION_ARG_FILENAME, &call->runtimes[1],
       N_("The fault is that this one gives other results"), N_("RUNTIME")},
      {"test", 0, 0, G_OPTION_ARG_FILENAME, &call->command,
       N_("The fault is that this fails, given the paths of a model and an .npz"), N_("COMMAND")},
      G_OPTION_ENTRY_NULL,
  };
  burin_cli_inputs_add_options(&call->given, cli);
  burin_cli_add_tolerance_options(&call->options.tolerance, cli);
  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT | BURIN_CLI_JSON | BURIN_CLI_STORAGE, 1,
                       error) ||
      !burin_cli_check_tolerance(call->options.tolerance, error))
    return FALSE;
  if (call->command == NULL && call->runtimes[0] == NULL && call->runtimes[1] == NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("Say what the fault is, with --runtime, --other-runtime or --test"));
  if (call->command != NULL && call->runtimes[1] != NULL)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--test and --other-runtime exclude each other"));
  for (int side = 0; side == 0 || (side == 1 && call->runtimes[1] != NULL); side++) {
    call->choices[side] = burin_cli_parse_runtime(&call->given, call->runtimes[side], error);
    call->options.runtimes[side] = call->choices[side];
    if (call->choices[side] == NULL)
      return FALSE;
  }
  call->options.command = call->command;
  return check_output(cli->output, &call->given, error);
}

static void
show_progress(const BurinReduction *so_far, gpointer data)
{
  ReduceCall *call = data;
  if (so_far->n_nodes != call->n_nodes_shown)
    burin_cli_notice(g_dngettext(GETTEXT_PACKAGE, "Trial %u: %u node has the fault.",
                                 "Trial %u: %u nodes have the fault.", so_far->n_nodes),
                     so_far->n_trials, so_far->n_nodes);
  call->n_nodes_shown = so_far->n_nodes;
  burin_cli_progress(_("Reducing. Ctrl+C keeps the best so far."),
                     burin_reduction_get_progress(so_far));
}

static gpointer
work(gpointer data)
{
  ReduceCall *call = data;
  call->result = burin_reduce(call->whole, &call->options, &call->error);
  g_atomic_int_set(&call->is_done, TRUE);
  g_main_context_wakeup(NULL);
  return NULL;
}

static gboolean
on_signal(gpointer cancellable)
{
  g_cancellable_cancel(cancellable);
  return G_SOURCE_CONTINUE;
}

/* The work is on a thread, so that this one can take the signals. */
static void
reduce_until_stopped(ReduceCall *call)
{
  call->options.cancellable = g_cancellable_new();
  call->options.on_progress = show_progress;
  call->options.progress_data = call;
  guint sources[] = {g_unix_signal_add(SIGINT, on_signal, call->options.cancellable),
                     g_unix_signal_add(SIGTERM, on_signal, call->options.cancellable)};
  GThread *thread = g_thread_new("burin-reduce", work, call);
  while (!g_atomic_int_get(&call->is_done))
    g_main_context_iteration(NULL, TRUE);
  g_thread_join(thread);
  for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
    g_source_remove(sources[i]);
}

static void
report(BurinCli *cli, const BurinReduction *result)
{
  g_autofree char *inputs_path = burin_reduction_dup_inputs_path(cli->output);
  if (!cli->json) {
    g_autofree char *summary = burin_reduction_dup_summary(result, cli->output);
    g_autofree char *fault = g_strdelimit(g_strdup(result->fault), "\n", ' ');
    burin_cli_print_line("%s", summary);
    burin_cli_print_line("%s", fault);
    return;
  }
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_add_text(json, "model", cli->output);
  burin_json_add_text(json, "inputs", inputs_path);
  burin_json_add_text(json, "fault", result->fault);
  burin_json_add_int(json, "nodes", result->n_nodes);
  burin_json_add_int(json, "nodes_before", result->n_nodes_before);
  burin_json_add_int(json, "trials", result->n_trials);
  burin_json_add_boolean(json, "complete", result->is_complete);
  json_builder_end_object(json);
  burin_cli_print_json(json);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(ReduceCall) call = {.options.tolerance = BURIN_DEFAULT_TOLERANCE};
  if (!parse(cli, &call, error))
    return FALSE;
  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  g_autoptr(BurinInputs) inputs =
      model != NULL ? burin_cli_inputs_resolve(&call.given, model, error) : NULL;
  if (inputs == NULL)
    return FALSE;
  call.whole = burin_inputs_make_request(inputs, model);
  reduce_until_stopped(&call);
  if (call.result == NULL) {
    g_propagate_error(error, call.error);
    return FALSE;
  }
  burin_cli_notices(call.result->notices);
  /* A bug report is best one file, and the part has few of the weights in the old data file. */
  BurinStorage storage = cli->storage == BURIN_STORAGE_KEEP ? BURIN_STORAGE_EMBED : cli->storage;
  if (!burin_run_request_save(call.result->best, cli->output, storage, error))
    return FALSE;
  report(cli, call.result);
  return TRUE;
}

const BurinSubcommand burin_cmd_reduce = {
    .usage = N_("MODEL [INPUTS] -o SMALL.onnx (--runtime A [--other-runtime B] | --test COMMAND)"),
    .summary = N_("Shrink a model that fails or differs to the smallest part that still does"),
    .examples =
        "  burin-cli reduce model.onnx --inputs in.npz -o small.onnx --runtime onnxruntime\n"
        "  burin-cli reduce model.onnx -o small.onnx --runtime onnxruntime "
        "--other-runtime reference\n"
        "  burin-cli reduce model.onnx -o small.onnx --test 'python3 fails.py'\n",
    .run = run,
};
