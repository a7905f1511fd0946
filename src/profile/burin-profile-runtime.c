/* Times runs on another runtime, and then has it trace a few more in a session of their own. */

#include "profile/burin-profile-private.h"

#include "inputs/burin-run-watch.h"
#include "run/runtimes/burin-runtime.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A trace has about a kilobyte for each node and run, so a large model gets fewer runs. */
#define MOST_TRACED_RUNS 20
#define MOST_TRACED_NODES 40000
#define MOST_NODES_PER_MS 500

typedef struct {
  BurinModel *model;
  BurinRuntime *runtime;
  BurinProfile *profile;
  GArray *samples;
} TimedModel;

static void
timed_model_clear(gpointer data)
{
  TimedModel *timed = data;
  burin_runtime_free(timed->runtime);
  burin_profile_unref(timed->profile);
  g_array_unref(timed->samples);
}

/* Gives the time of one evaluation once it is warm. */
static gboolean
warm_up(TimedModel *timed, BurinInputs *inputs, double *time, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_inputs_make_request(inputs, timed->model);

  /* The runtime plans its memory in the first run, and allocates by that plan in the second. */
  return burin_runtime_prepare(timed->runtime, request, error) &&
         burin_runtime_time(timed->runtime, 1, &timed->profile->warm_up, error) &&
         burin_runtime_time(timed->runtime, 1, time, error) &&
         burin_runtime_time(timed->runtime, 1, time, error);
}

static guint
count_traced_runs(const TimedModel *timed)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(timed->model);
  double n_nodes = 1;

  for (guint i = 0; i < graphs->len; i++) {
    BurinNode *owner = burin_graph_get_owner(graphs->pdata[i]);
    n_nodes += burin_list_length(burin_graph_get_nodes(graphs->pdata[i]));
    /* Only the time bounds how often the body of a loop runs. */
    if (owner != NULL && !burin_node_is(owner, "If"))
      n_nodes = MAX(n_nodes, g_array_index(timed->samples, double, 0) * MOST_NODES_PER_MS);
  }
  return (guint)CLAMP(MOST_TRACED_NODES / n_nodes, 1, MIN(timed->samples->len, MOST_TRACED_RUNS));
}

static gboolean
trace(TimedModel *timed, guint number, GError **error)
{
  BurinProfile *profile = timed->profile;
  guint count = count_traced_runs(timed);
  g_autoptr(BurinModel) optimized = NULL;
  g_autofree char *text = burin_runtime_trace(timed->runtime, 1 + count, &optimized, error);
  if (text == NULL)
    return FALSE;

  g_autoptr(BurinKernelLog) log = burin_kernel_log_parse(text, BURIN_MAX_SPANS, error);
  if (log == NULL || !burin_kernel_log_place(log, burin_runtime_get_sent_model(timed->runtime),
                                             optimized, error)) {
    g_prefix_error(error, _("Cannot read the profile that %s wrote: "),
                   burin_runtime_get_label(timed->runtime));
    return FALSE;
  }

  profile->runtime = g_strdup(burin_runtime_get_label(timed->runtime));
  profile->runtime_version = g_strdup(burin_runtime_get_version(timed->runtime));
  burin_runtime_take_notices(timed->runtime, profile->notices);
  if (isnan(log->warm_up))
    burin_add_notice(profile->notices, _("The trace was full after one run, so the times of the "
                                         "nodes include their warm-up."));
  burin_profile_add_log(profile, timed->model, log);
  burin_profile_finish(profile, timed->model, log->run_times->len, timed->samples, number);
  profile->timer_overhead =
      burin_timing_summarize(log->run_times, 1).median / MAX(profile->timing.median, 1e-9) - 1;
  return TRUE;
}

/* With an error, @current is the one that has failed. */
static gboolean
measure(TimedModel *models, guint count, BurinInputs *const *inputs,
        const BurinProfileOptions *options, TimedModel **current, GError **error)
{
  double slowest = 0;
  for (guint i = 0; i < count; i++) {
    double time;
    *current = &models[i];
    if (!warm_up(*current, inputs[i], &time, error))
      return FALSE;
    slowest = MAX(slowest, time);
  }

  guint repeat = burin_profile_options_get_repeat(options);
  guint number = burin_profile_options_get_number(options, slowest);
  for (guint round = 0; round < repeat; round++) {
    /* The trace takes about as long again. */
    if (options->on_progress != NULL)
      options->on_progress(0.5 * round / repeat, options->progress_data);
    for (guint i = 0; i < count; i++) {
      double sample;
      *current = &models[round % 2 == 0 ? i : count - 1 - i];
      if (!burin_runtime_time((*current)->runtime, number, &sample, error))
        return FALSE;
      g_array_append_val((*current)->samples, sample);
    }
  }

  for (guint i = 0; i < count; i++) {
    if (options->on_progress != NULL)
      options->on_progress(0.5 + 0.5 * i / count, options->progress_data);
    *current = &models[i];
    if (!trace(*current, number, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
burin_profile_measure_on_runtime(guint count, BurinModel *const *snapshots,
                                 BurinInputs *const *inputs, const BurinProfileOptions *options,
                                 BurinProfile **profiles, GError **error)
{
  g_autoptr(GArray) array = g_array_sized_new(FALSE, FALSE, sizeof(TimedModel), count);
  g_array_set_clear_func(array, timed_model_clear);
  for (guint i = 0; i < count; i++) {
    TimedModel fresh = {
        .model = snapshots[i],
        .runtime = burin_runtime_new(options->runtime),
        .profile = burin_profile_new(),
        .samples = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    burin_runtime_set_cancellable(fresh.runtime, options->cancellable);
    g_array_append_val(array, fresh);
  }

  TimedModel *models = (TimedModel *)array->data;
  TimedModel *current = models;
  if (!measure(models, count, inputs, options, &current, error)) {
    if (options->culprit != NULL && current == &models[count - 1])
      *options->culprit = burin_runtime_get_culprit(current->runtime);
    return FALSE;
  }
  for (guint i = 0; i < count; i++)
    profiles[i] = burin_profile_ref(models[i].profile);
  return TRUE;
}
