#include "compare/burin-compare-job.h"

#include "edit/files/burin-text-form.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

BurinCompareJob *
burin_compare_job_new(const char *path, BurinModel *model, const BurinInputSetup *setup,
                      BurinTolerance tolerance)
{
  BurinCompareJob *self = g_rc_box_new(BurinCompareJob);
  *self = (BurinCompareJob){g_strdup(path), burin_model_snapshot(model),
                            burin_input_setup_copy(setup), tolerance};
  return self;
}

BurinCompareJob *
burin_compare_job_ref(BurinCompareJob *self)
{
  return g_rc_box_acquire(self);
}

static void
job_clear(gpointer data)
{
  BurinCompareJob *self = data;
  g_free(self->path);
  g_object_unref(self->snapshot);
  burin_input_setup_free(self->setup);
  g_clear_object(&self->other);
  g_clear_pointer(&self->alignment, burin_alignment_unref);
  g_clear_pointer(&self->values, burin_value_comparison_free);
  for (int side = 0; side < 2; side++) {
    g_clear_pointer(&self->inputs[side], burin_inputs_unref);
    g_clear_pointer(&self->profiles[side], burin_profile_unref);
  }
}

void
burin_compare_job_unref(BurinCompareJob *self)
{
  g_rc_box_release_full(self, job_clear);
}

gboolean
burin_compare_job_has_model(const BurinCompareJob *self)
{
  return !burin_path_has_extension(self->path, ".npz");
}

gboolean
burin_compare_job_align(BurinJob *handle, BurinCompareJob *self, GError **error)
{
  self->other = burin_model_open(self->path, burin_job_get_cancellable(handle), error);
  if (self->other == NULL)
    return FALSE;
  g_autoptr(BurinModel) first = burin_model_snapshot(self->other);
  self->alignment = burin_alignment_new(first, self->snapshot);
  return TRUE;
}

/* The set-up is the document's, so here it is the second side that lends its inputs. */
gboolean
burin_compare_job_evaluate(BurinJob *handle, BurinCompareJob *self, GError **error)
{
  BurinCompareOptions options = {self->tolerance, 0, burin_job_get_cancellable(handle)};
  BurinInputs *own = self->inputs[BURIN_SECOND] = burin_inputs_resolve(self->setup, self->snapshot);
  if (!burin_inputs_check(own, error))
    return FALSE;

  if (self->alignment != NULL) {
    self->inputs[BURIN_FIRST] =
        burin_inputs_carry_over(self->alignment, BURIN_FIRST, own, self->setup);
    if (burin_inputs_check(self->inputs[BURIN_FIRST], error))
      self->values = burin_compare_values(self->alignment, self->inputs, &options, error);
    return self->values != NULL;
  }

  g_autoptr(GPtrArray) reference = burin_npz_load(self->path, error);
  if (reference == NULL)
    return FALSE;
  burin_inputs_take_from(own, reference);
  self->values = burin_compare_with_reference(reference, self->snapshot, own, &options, error);
  return self->values != NULL;
}

static void
report_progress(double fraction, gpointer handle)
{
  burin_job_set_progress(handle, fraction);
}

gboolean
burin_compare_job_time(BurinJob *handle, BurinCompareJob *self, GError **error)
{
  BurinProfileOptions options = {0,     0, 0, burin_job_get_cancellable(handle), report_progress,
                                 handle};
  return burin_profile_measure_in_turn(2, self->alignment->models, self->inputs, &options,
                                       self->profiles, error);
}
