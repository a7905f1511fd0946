/* Burin's runner behind the interface of all runtimes. */

#include "burin-config.h"

#include "run/burin-runner.h"
#include "run/runtimes/burin-runtime-private.h"

typedef struct {
  BurinRuntime runtime;
  BurinRunner *runner;
} OwnRuntime;

static void
clear(BurinRuntime *runtime)
{
  g_clear_pointer(&((OwnRuntime *)runtime)->runner, burin_runner_free);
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
  if (runtime->version == NULL)
    runtime->version = g_strdup(BURIN_VERSION);
  return TRUE;
}

static gboolean
run(BurinRuntime *runtime, GError **error)
{
  BurinRunner *runner = ((OwnRuntime *)runtime)->runner;
  if (burin_runner_run(runner, runtime->cancellable, error))
    return TRUE;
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
    .run = run,
    .dup_value = dup_value,
    .time = time_runs,
};
