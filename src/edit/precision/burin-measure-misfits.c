/* Runs a model on sample inputs, to find the values that a narrower type would not hold. */
#include "edit/precision/burin-operator-roles.h"
#include "edit/precision/burin-precision.h"
#include "edit/precision/burin-value-range.h"
#include "edit/surgery/burin-surgery.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

/* Other inputs will go further than the samples, in both directions. */
#define HEADROOM 4
/* A term counts for nothing in a result that is this many times larger. */
#define NEGLIGIBLE 16

typedef struct {
  BurinFloatFormat format;
  /* By id. */
  guint8 *is_misfit;
  double *magnitudes; /* the largest seen */
} Measuring;

static void
measure_tensor(Measuring *self, guint id, const BurinTensor *tensor)
{
  const BurinFloatFormat *format = &self->format;
  BurinValueRange range = burin_value_range_of_tensor(tensor);
  double magnitude = burin_value_range_magnitude(&range);
  double spread = range.high - range.low;
  /* All of it lies far from zero, and what tells its elements apart is in the last digits. */
  gboolean is_offset = spread > 0 && burin_value_range_swamps(&range, format) &&
                       spread * sqrt(format->highest_whole) < magnitude;
  self->magnitudes[id] = fmax(self->magnitudes[id], magnitude);
  self->is_misfit[id] |= is_offset || magnitude * HEADROOM > format->highest ||
                         burin_value_range_find_misfit(&range, format) == BURIN_MISFIT_WHOLE;
}

static void
measure(Measuring *self, BurinValue *value, BurinDatum *datum)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  BurinContainer *container = burin_datum_as_container(datum);
  if (value && tensor && burin_float_format_narrows(&self->format, tensor->dtype))
    measure_tensor(self, burin_object_get_id(value), tensor);
  for (guint i = 0; container && i < container->n_items; i++)
    measure(self, value, container->items[i]);
}

static gboolean
is_tiny(const Measuring *self, BurinValue *value)
{
  double magnitude = self->magnitudes[burin_object_get_id(value)];
  return magnitude > 0 && magnitude < self->format.smallest * HEADROOM;
}

/* About how much the node magnifies this input, if all of its result is then a sum with that in it;
 * else infinity. */
static double
get_gain_into_sum(const BurinUse *use)
{
  BurinOperatorRole role = burin_node_get_role(use->node);
  if (role == BURIN_ROLE_ADD || role == BURIN_ROLE_SUBTRACT || role == BURIN_ROLE_UNIT ||
      role == BURIN_ROLE_SOFTMAX)
    return 1;
  if (role != BURIN_ROLE_PRODUCT || use->index > 0)
    return INFINITY;
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(burin_node_get_input(use->node, 1));
  BurinValueRange range;
  if (!weight || !burin_value_range_of_weight(weight, &range))
    return INFINITY;
  return fmax(range.gain, burin_value_range_magnitude(&range));
}

/* A tiny value does no harm if it only dies away, until something far larger is added to it.
 * @is_harmless tells that of the values behind it. */
static gboolean
dies_away(const Measuring *self, BurinValue *value, const guint8 *is_harmless)
{
  double magnitude = self->magnitudes[burin_object_get_id(value)];
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    if (!use->node || burin_node_get_n_outputs(use->node) != 1 || burin_node_runs_graphs(use->node))
      return FALSE;
    BurinValue *result = burin_node_get_output(use->node, 0);
    if (!result || is_harmless[burin_object_get_id(result)] ||
        burin_node_get_role(use->node) == BURIN_ROLE_SIZE)
      continue;
    if (is_tiny(self, result) || magnitude * get_gain_into_sum(use) * NEGLIGIBLE >
                                     self->magnitudes[burin_object_get_id(result)])
      return FALSE;
  }
  return TRUE;
}

static void
mark_harmful_underflows(Measuring *self, GPtrArray *values, guint n_ids)
{
  g_autofree guint8 *is_harmless = g_new0(guint8, n_ids);
  for (guint i = values->len; i-- > 0;) {
    guint id = burin_object_get_id(values->pdata[i]);
    if (is_tiny(self, values->pdata[i])) {
      is_harmless[id] = dies_away(self, values->pdata[i], is_harmless);
      self->is_misfit[id] |= !is_harmless[id];
    }
  }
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
  g_autofree double *magnitudes = g_new0(double, n_ids);
  Measuring self = {
      .format = burin_float_format(target), .is_misfit = is_misfit, .magnitudes = magnitudes};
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
  mark_harmful_underflows(&self, values, n_ids);
  GPtrArray *misfits = g_ptr_array_new();
  for (guint i = 0; i < values->len; i++)
    if (is_misfit[burin_object_get_id(values->pdata[i])])
      g_ptr_array_add(misfits, values->pdata[i]);
  return misfits;
}
