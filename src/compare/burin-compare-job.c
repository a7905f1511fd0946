/* The stages of a comparison: pairing the models, giving both inputs, running and timing them. */
#include "compare/burin-compare-job.h"

#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

BurinCompareJob *
burin_compare_job_new(BurinModel *second)
{
  BurinCompareJob *self = g_new0(BurinCompareJob, 1);

  self->models[BURIN_SECOND] = g_object_ref(second);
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
  }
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
burin_compare_job_resolve_inputs(BurinCompareJob *self, const BurinInputSetup *setup, int lender)
{
  g_return_if_fail(self->models[lender] != NULL);

  int borrower = !lender;
  BurinInputs *lent = burin_inputs_resolve(setup, self->models[lender]);

  self->lender = lender;
  self->inputs[lender] = lent;
  if (self->reference != NULL)
    burin_inputs_take_from(lent, self->reference);
  else if (burin_inputs_check(lent, NULL))
    self->inputs[borrower] = burin_inputs_carry_over(self->alignment, borrower, lent, setup);
}

gboolean
burin_compare_job_evaluate(BurinCompareJob *self, const BurinCompareOptions *options,
                           GError **error)
{
  if (!burin_inputs_check(self->inputs[self->lender], error))
    return FALSE;
  if (self->reference != NULL) {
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
