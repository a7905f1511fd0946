/* Runs a model on sample inputs, to find the values that a narrower type would not hold. */
#include "edit/precision/burin-precision.h"
#include "edit/precision/burin-value-range.h"
#include "edit/surgery/burin-surgery.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

/* Other inputs will go further than the samples, in both directions. */
#define HEADROOM 4

typedef struct {
  BurinFloatFormat format;
  guint8 *is_misfit; /* by id */
} Measuring;

static gboolean
tensor_misfits(const BurinTensor *tensor, const BurinFloatFormat *format)
{
  if (!burin_float_format_narrows(format, tensor->dtype))
    return FALSE;
  BurinValueRange range = burin_value_range_of_tensor(tensor);
  double magnitude = burin_value_range_magnitude(&range);
  if (burin_value_range_find_misfit(&range, format) || magnitude * HEADROOM > format->highest ||
      (magnitude > 0 && magnitude < format->smallest * HEADROOM))
    return TRUE;
  /* All of it lies far from zero, and what tells its elements apart is in the last digits. */
  double spread = range.high - range.low;
  return spread > 0 && burin_value_range_swamps(&range, format) &&
         spread * sqrt(format->highest_whole) < magnitude;
}

static void
measure(Measuring *self, BurinValue *value, BurinDatum *datum)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  BurinContainer *container = burin_datum_as_container(datum);
  if (!value || self->is_misfit[burin_object_get_id(value)])
    return;
  if (tensor)
    self->is_misfit[burin_object_get_id(value)] = tensor_misfits(tensor, &self->format);
  for (guint i = 0; container && i < container->n_items; i++)
    measure(self, value, container->items[i]);
}

static gboolean
measure_node(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  /* The content of constants is known without a run. */
  if (burin_node_is(event->node, "Constant"))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++)
    measure(data, burin_node_get_output(event->node, i), event->outputs[i]);
  return FALSE;
}

static gboolean
run_and_measure(Measuring *self, BurinModel *snapshot, const BurinInputs *inputs,
                GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    measure(self, burin_model_lookup(snapshot, input->value_id), input->datum);
  }
  g_autoptr(BurinRunner) runner = burin_runner_new(snapshot);
  burin_runner_set_inputs(runner, inputs);
  burin_runner_set_observer(runner, &(BurinRunObserver){.after = measure_node}, self);
  return burin_runner_run(runner, cancellable, error);
}

GPtrArray *
burin_model_dup_measured_misfits(BurinModel *model, BurinDType target,
                                 const BurinInputSetup *samples, GPtrArray *notices,
                                 GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(samples, snapshot);
  if (!burin_inputs_check(inputs, error))
    return NULL;
  guint n_ids = burin_model_get_n_ids(snapshot);
  g_autofree guint8 *is_misfit = g_new0(guint8, n_ids);
  Measuring self = {.format = burin_float_format(target), .is_misfit = is_misfit};
  g_autoptr(GError) failure = NULL;
  if (!run_and_measure(&self, snapshot, inputs, cancellable, &failure)) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    if (notices)
      burin_add_notice(notices, _("The run on the samples stopped, so not all was measured: %s"),
                       failure->message);
  }

  /* In the order of the file, which unlike the ids does not depend on earlier edits. */
  g_autoptr(GPtrArray) values = burin_model_dup_values(model);
  GPtrArray *misfits = g_ptr_array_new();
  for (guint i = 0; i < values->len; i++)
    if (is_misfit[burin_object_get_id(values->pdata[i])])
      g_ptr_array_add(misfits, values->pdata[i]);
  return misfits;
}
