/* The stages of a comparison: pairing the models, giving both inputs, running and timing them. */
#include "compare/burin-compare-job.h"

#include "compare/burin-runtime-comparison.h"
#include "inputs/burin-run-watch.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

BurinCompareJob *
burin_compare_job_new(BurinModel *second)
{
  BurinCompareJob *self = g_new0(BurinCompareJob, 1);

  self->models[BURIN_SECOND] = g_object_ref(second);
  self->notices = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void
burin_compare_job_free(BurinCompareJob *self)
{
  g_clear_pointer(&self->reference, g_ptr_array_unref);
  g_clear_pointer(&self->alignment, burin_alignment_unref);
  g_clear_pointer(&self->values, burin_value_comparison_free);
  for (int side = 0; side < 2; side++) {
    g_clear_pointer(&self->inputs[side], burin_inputs_unref);
    g_clear_pointer(&self->profiles[side], burin_profile_unref);
    g_clear_object(&self->models[side]);
    g_clear_pointer(&self->runtimes[side], burin_runtime_choice_free);
  }
  g_ptr_array_unref(self->notices);
  g_free(self);
}

gboolean
burin_path_is_reference(const char *path)
{
  return burin_path_has_extension(path, ".npz");
}

void
burin_compare_job_align(BurinCompareJob *self, BurinModel *first)
{
  self->models[BURIN_FIRST] = g_object_ref(first);
  self->alignment = burin_alignment_new(first, self->models[BURIN_SECOND]);
}

gboolean
burin_compare_job_load_reference(BurinCompareJob *self, const char *path, GError **error)
{
  self->reference = burin_npz_load(path, error);
  return self->reference != NULL;
}

void
burin_compare_job_set_runtimes(BurinCompareJob *self, const BurinRuntimeChoice *first,
                               const BurinRuntimeChoice *second)
{
  self->runtimes[BURIN_FIRST] = burin_runtime_choice_copy(first);
  self->runtimes[BURIN_SECOND] = burin_runtime_choice_copy(second);
}

void
burin_compare_job_resolve_inputs(BurinCompareJob *self, const BurinInputSetup *setup, int lender)
{
  g_return_if_fail(self->models[lender] != NULL);

  int borrower = !lender;
  BurinInputs *lent = burin_inputs_resolve(setup, self->models[lender]);

  self->lender = lender;
  self->inputs[lender] = lent;
  if (self->reference != NULL)
    burin_inputs_take_from(lent, self->reference);
  else if (self->alignment != NULL && burin_inputs_check(lent, NULL))
    self->inputs[borrower] = burin_inputs_carry_over(self->alignment, borrower, lent, setup);
}

static void
evaluate_on_runtimes(BurinCompareJob *self, const BurinCompareOptions *options, GError **error)
{
  g_autoptr(BurinRunRequest) request =
      burin_inputs_make_request(self->inputs[BURIN_SECOND], self->models[BURIN_SECOND]);
  g_autoptr(BurinRuntime) first = burin_runtime_new(self->runtimes[BURIN_FIRST]);
  g_autoptr(BurinRuntime) second = burin_runtime_new(self->runtimes[BURIN_SECOND]);
  BurinRuntime *runtimes[] = {first, second};
  int failed_side = BURIN_FIRST;

  burin_runtime_set_cancellable(first, options->cancellable);
  burin_runtime_set_cancellable(second, options->cancellable);
  self->values = burin_compare_runtimes(runtimes, request, options->tolerance, self->notices,
                                        &failed_side, error);
  if (self->values != NULL)
    return;
  self->culprit_id = burin_runtime_get_culprit(runtimes[failed_side]);
  /* The others name themselves. */
  if (self->runtimes[failed_side]->kind == BURIN_RUNTIME_OWN)
    g_prefix_error(error, "%s", _("Burin’s runner fails: "));
}

gboolean
burin_compare_job_evaluate(BurinCompareJob *self, const BurinCompareOptions *options,
                           GError **error)
{
  if (!burin_inputs_check(self->inputs[self->lender], error))
    return FALSE;
  if (self->runtimes[BURIN_FIRST] != NULL) {
    evaluate_on_runtimes(self, options, error);
  } else if (self->reference != NULL) {
    self->values = burin_compare_with_reference(self->reference, self->models[BURIN_SECOND],
                                                self->inputs[BURIN_SECOND], options, error);
    /* The arrays may be large, and a window keeps its job for long. */
    g_clear_pointer(&self->reference, g_ptr_array_unref);
  } else if (burin_inputs_check(self->inputs[!self->lender], error)) {
    int failed_side;
    self->values =
        burin_compare_values(self->alignment, self->inputs, options, &failed_side, error);
    if (self->values == NULL)
      g_prefix_error(error, "%s",
                     failed_side == BURIN_FIRST ? _("The first model fails: ")
                                                : _("The second model fails: "));
  }
  return self->values != NULL;
}

gboolean
burin_compare_job_time(BurinCompareJob *self, const BurinProfileOptions *options, GError **error)
{
  g_return_val_if_fail(self->alignment != NULL, FALSE);

  return burin_profile_measure_in_turn(2, self->models, self->inputs, options, self->profiles,
                                       error);
}
