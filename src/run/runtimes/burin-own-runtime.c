/* Burin's runner behind the interface of all runtimes. */

#include "burin-config.h"

#include "run/burin-runner.h"
#include "run/runtimes/burin-runtime-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinRuntime runtime;
  BurinRunner *runner;
  gint64 deadline;
} OwnRuntime;

static void
clear(BurinRuntime *runtime)
{
  g_clear_pointer(&((OwnRuntime *)runtime)->runner, burin_runner_free);
}

static gboolean
is_late(BurinRunner *runner, const BurinNodeEvent *event, gpointer self)
{
  return g_get_monotonic_time() > ((OwnRuntime *)self)->deadline;
}

static gboolean
prepare(BurinRuntime *runtime, GError **error)
{
  OwnRuntime *self = (OwnRuntime *)runtime;
  g_autoptr(BurinRunner) previous = self->runner;
  self->runner = burin_runner_new(runtime->request->model);
  if (previous != NULL)
    burin_runner_share_weights(self->runner, previous);
  burin_runner_set_threads(self->runner, runtime->choice->threads);
  burin_runner_set_request(self->runner, runtime->request);
  static const BurinRunObserver watchdog = {.after = is_late};
  if (runtime->choice->timeout != 0)
    burin_runner_set_observer(self->runner, &watchdog, self);
  if (runtime->version == NULL)
    runtime->version = g_strdup(BURIN_VERSION);
  return TRUE;
}

static gboolean
feed(BurinRuntime *runtime, GError **error)
{
  burin_runner_give_values(((OwnRuntime *)runtime)->runner, runtime->request);
  return TRUE;
}

static gboolean
run(BurinRuntime *runtime, GError **error)
{
  BurinRunner *runner = ((OwnRuntime *)runtime)->runner;
  ((OwnRuntime *)runtime)->deadline =
      g_get_monotonic_time() + runtime->choice->timeout * G_TIME_SPAN_SECOND;
  burin_runner_start(runner);
  BurinRunState state =
      burin_runner_advance(runner, BURIN_STEP_CONTINUE, runtime->cancellable, error);
  if (state == BURIN_RUN_FINISHED)
    return TRUE;
  if (state != BURIN_RUN_FAILED &&
      !g_cancellable_set_error_if_cancelled(runtime->cancellable, error))
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_HANG,
                _("%s has not finished in %u s, and was stopped."), runtime->label,
                runtime->choice->timeout);
  BurinNode *node = burin_runner_get_node(runner);
  runtime->culprit_id = node != NULL ? burin_object_get_id(node) : 0;
  return FALSE;
}

static BurinDatum *
dup_value(BurinRuntime *runtime, BurinValue *value, GError **error)
{
  BurinDatum *datum =
      burin_runner_get_value(((OwnRuntime *)runtime)->runner, burin_object_get_id(value));
  if (datum != NULL)
    return burin_datum_ref(datum);
  burin_fail_not_computed(error, value);
  return NULL;
}

static gboolean
time_runs(BurinRuntime *runtime, guint number, double *milliseconds, GError **error)
{
  gint64 start = g_get_monotonic_time();
  for (guint i = 0; i < number; i++)
    if (!run(runtime, error))
      return FALSE;
  *milliseconds = (double)(g_get_monotonic_time() - start) / 1000 / number;
  return TRUE;
}

const BurinRuntimeMethods burin_own_runtime_methods = {
    .size = sizeof(OwnRuntime),
    .clear = clear,
    .prepare = prepare,
    .feed = feed,
    .run = run,
    .dup_value = dup_value,
    .time = time_runs,
};
