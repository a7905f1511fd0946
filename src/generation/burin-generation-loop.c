/* Feeds a generation's passes to a runtime, and times them. */

#include "generation/burin-generation-loop.h"

#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static BurinDatum *
fetch(gpointer runtime, guint value_id, GError **error)
{
  return burin_runtime_dup_value(runtime, value_id, error);
}

static gboolean
evaluate(BurinGeneration *self, BurinRuntime *runtime, double *milliseconds, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_inputs_make_request(self->inputs, self->model);
  if (!burin_runtime_prepare(runtime, request, error))
    return FALSE;
  gint64 start = g_get_monotonic_time();
  gboolean has_run = burin_runtime_run(runtime, error);
  *milliseconds = (double)(g_get_monotonic_time() - start) / 1000;
  return has_run;
}

gboolean
burin_generation_step(BurinGeneration *self, BurinRuntime *runtime, double *milliseconds,
                      GError **error)
{
  gboolean is_ready =
      self->tokens->len == self->pass || burin_generation_advance(self, fetch, runtime, error);
  if (is_ready && evaluate(self, runtime, milliseconds, error) &&
      burin_generation_choose(self, fetch, runtime, error))
    return TRUE;
  g_prefix_error(error, _("Token %u: "), self->tokens->len + 1);
  return FALSE;
}

gboolean
burin_generation_run(BurinGeneration *self, BurinRuntime *runtime, guint count,
                     BurinTokenProgress progress, double *tokens_per_second, GError **error)
{
  double later_time = 0;
  guint n_later = 0;
  *tokens_per_second = NAN;
  while (self->tokens->len < count && !burin_generation_has_ended(self)) {
    double time;
    if (progress.func != NULL)
      progress.func((double)self->tokens->len / count, progress.data);
    if (!burin_generation_step(self, runtime, &time, error))
      return FALSE;
    if (self->pass > 0) {
      later_time += time;
      *tokens_per_second = 1000.0 * ++n_later / MAX(later_time, 1e-3);
    }
  }
  return TRUE;
}
