/* Runs both models of a verification on one set of inputs, and says what that shows. */
#include "compare/burin-trial.h"

#include "analysis/burin-analysis.h"
#include "compare/burin-alignment-private.h"
#include "compare/burin-single-items.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static void conclude(BurinTrial *self, BurinVerdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void
conclude(BurinTrial *self, BurinVerdict verdict, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_free(self->finding);
  self->verdict = verdict;
  self->finding = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

static void
conclude_from_failure(BurinTrial *self, int side, const GError *error)
{
  if (!g_error_matches(error, BURIN_ERROR, BURIN_ERROR_INVALID) &&
      !g_error_matches(error, BURIN_ERROR, BURIN_ERROR_NOT_FOUND))
    conclude(self, BURIN_VERDICT_UNPROVEN, _("It could not be run: %s"), error->message);
  else if (side == BURIN_FIRST)
    conclude(self, BURIN_VERDICT_UNPROVEN, _("The original fails: %s"), error->message);
  else
    conclude(self, BURIN_VERDICT_DIFFERENT, _("The original runs, but the result fails: %s"),
             error->message);
}

static char *
describe_gap(const char *name, const BurinDeviation *deviation)
{
  if (deviation->mismatch)
    return g_strdup_printf(_("The output “%s” differs: %s."), name, deviation->mismatch);
  if (deviation->has_other_type)
    return g_strdup_printf(_("The output “%s” has another element type."), name);
  if (isinf(deviation->absolute))
    return g_strdup_printf(_("The output “%s” differs in where it is NaN or infinite."), name);
  return g_strdup_printf(_("The output “%s” differs by up to %.3g."), name, deviation->absolute);
}

static const BurinDeviation *
find_wrong_output(const BurinValueComparison *values)
{
  for (guint i = 0; i < values->deviations->len; i++) {
    const BurinDeviation *deviation = values->deviations->pdata[i];
    /* An output that the edit added has no counterpart, and changes no result. */
    gboolean is_added = deviation->value_id != 0 && deviation->is_alone;
    if (deviation->is_output && (!deviation->is_close || deviation->has_other_type) && !is_added)
      return deviation;
  }
  return NULL;
}

static void
conclude_from_values(BurinTrial *self, const BurinValueComparison *values, BurinModel *after)
{
  const BurinDeviation *wrong = find_wrong_output(values);
  const BurinDeviation *first = values->first_divergent;
  double largest = 0;
  guint n_compared = 0;
  for (guint i = 0; i < values->deviations->len; i++) {
    const BurinDeviation *deviation = values->deviations->pdata[i];
    if (deviation->is_output && !deviation->mismatch && !deviation->is_all_nan) {
      largest = MAX(largest, deviation->absolute);
      n_compared++;
    }
  }
  if (!wrong && n_compared == 0) {
    conclude(self, BURIN_VERDICT_UNPROVEN, "%s", _("There is no output with numbers to compare."));
    return;
  }
  if (!wrong) {
    conclude(self, BURIN_VERDICT_SAME, _("The outputs agree; the largest gap is %.3g."), largest);
    return;
  }
  g_autofree char *gap = describe_gap(wrong->name, wrong);
  BurinNode *node = first && first->node_id ? burin_model_lookup(after, first->node_id) : NULL;
  if (node && !wrong->is_alone)
    conclude(self, BURIN_VERDICT_DIFFERENT,
             _("%s The first value that differs is “%s”, from the node “%s” (%s)."), gap,
             first->name, burin_node_get_label(node), burin_node_get_op_type(node));
  else
    conclude(self, BURIN_VERDICT_DIFFERENT, "%s", gap);
}

static BurinInputs *
dup_for_original(const BurinAlignment *alignment, const BurinInputs *inputs, GError **error)
{
  g_autoptr(BurinInputSetup) plain = burin_input_setup_new();
  g_autoptr(BurinInputs) own = burin_inputs_carry_over(alignment, BURIN_FIRST, inputs, plain);
  return burin_inputs_check(own, error) ? g_steal_pointer(&own) : NULL;
}

/* Returns whether an output has another shape, as one has that gained an axis for the items. */
static gboolean
run_whole(BurinTrial *self, const BurinAlignment *alignment, BurinInputs *inputs,
          const BurinCompareOptions *options)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinInputs) original = dup_for_original(alignment, inputs, &error);
  int failed_side = BURIN_FIRST;
  g_autoptr(BurinValueComparison) values =
      original ? burin_compare_values(alignment, (BurinInputs *[]){original, inputs}, options,
                                      &failed_side, &error)
               : NULL;
  if (values)
    conclude_from_values(self, values, alignment->models[BURIN_SECOND]);
  else
    conclude_from_failure(self, failed_side, error);

  const BurinDeviation *wrong = values ? find_wrong_output(values) : NULL;
  return wrong && wrong->mismatch && !wrong->is_alone;
}

typedef struct {
  const BurinAlignment *alignment;
  BurinTolerance tolerance;
  BurinRunner *batch;   /* the edited model, at its end */
  BurinAnalysis *types; /* of that model */
  gint64 n_items;
  double largest_gap;
} BatchCheck;

static BurinDatum *
get_output(BurinRunner *runner, BurinValue *value)
{
  return burin_runner_get_value(runner, burin_object_get_id(value));
}

static gboolean
tells_only_sizes(const BurinFact *fact)
{
  gboolean is_known = fact && fact->content;
  for (gint64 i = 0; is_known && i < burin_type_count(fact->type).value; i++)
    is_known = burin_dim_is_known(fact->content[i]);
  return is_known;
}

/* What is wrong with the batch's share of one item, or NULL. */
static char *
check_item(BatchCheck *check, BurinRunner *alone, gint64 item)
{
  BurinGraph *before = burin_model_get_graph(check->alignment->models[BURIN_FIRST]);
  BurinGraph *after = burin_model_get_graph(check->alignment->models[BURIN_SECOND]);
  g_autofree int *places = burin_graphs_match_outputs(before, after);
  BurinValue *output;
  for (guint i = 0; (output = burin_graph_get_output(after, i)); i++) {
    const BurinFact *fact = burin_analysis_get_fact(check->types, output);
    /* An output that only reports sizes tells of the whole batch. */
    if (places[i] < 0 || (check->n_items > 1 && tells_only_sizes(fact)))
      continue;
    BurinDatum *expected = get_output(alone, burin_graph_get_output(before, places[i]));
    g_autoptr(BurinDatum) share =
        burin_datum_dup_share(get_output(check->batch, output), expected, item, check->n_items);
    BurinDeviation deviation = {NULL};
    g_autofree char *mismatch = NULL;
    if (!burin_deviation_measure(&deviation, expected, share, check->tolerance))
      deviation.mismatch = mismatch = burin_dup_shape_mismatch(expected, share);
    if (!deviation.is_close || deviation.has_other_type)
      return describe_gap(burin_value_get_name(output), &deviation);
    check->largest_gap = MAX(check->largest_gap, deviation.absolute);
  }
  return NULL;
}

static void
run_item_by_item(BurinTrial *self, const BurinAlignment *alignment, BurinInputs *inputs,
                 gint64 n_items, const BurinCompareOptions *options)
{
  g_autoptr(GError) batch_error = NULL;
  g_autoptr(BurinRunner) batch = burin_compare_run(alignment->models[BURIN_SECOND], inputs, NULL,
                                                   NULL, FALSE, options, &batch_error);
  g_autoptr(BurinAnalysis) types =
      burin_analysis_new_proven(alignment->models[BURIN_SECOND], NULL, NULL, NULL);
  BatchCheck check = {.types = types,
                      .alignment = alignment,
                      .tolerance = options->tolerance,
                      .batch = batch,
                      .n_items = n_items};
  for (gint64 item = 0; item < n_items; item++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(BurinInputs) part = burin_inputs_dup_item(alignment, inputs, item, n_items);
    g_autoptr(BurinInputs) original = dup_for_original(alignment, part, &error);
    g_autoptr(BurinRunner) alone = original
                                       ? burin_compare_run(alignment->models[BURIN_FIRST], original,
                                                           NULL, NULL, FALSE, options, &error)
                                       : NULL;
    if (!alone) {
      conclude_from_failure(self, BURIN_FIRST, error);
      return;
    }
    g_autofree char *fault = batch ? check_item(&check, alone, item) : NULL;
    if (fault) {
      conclude(self, BURIN_VERDICT_DIFFERENT, _("Item %d does not give what it gives alone. %s"),
               (int)item + 1, fault);
      return;
    }
  }
  if (batch)
    conclude(self, BURIN_VERDICT_SAME,
             _("Each item gives what it gives alone; the largest gap is %.3g."), check.largest_gap);
  else
    conclude_from_failure(self, BURIN_SECOND, batch_error);
}

void
burin_trial_run(BurinTrial *self, const BurinAlignment *alignment, BurinInputs *inputs,
                const BurinCompareOptions *options)
{
  g_autoptr(GError) error = NULL;
  if (!burin_inputs_check(inputs, &error)) {
    conclude(self, BURIN_VERDICT_UNPROVEN, _("It could not be run: %s"), error->message);
    return;
  }
  gint64 n_items = burin_inputs_count_items(alignment, inputs, &error);
  if (n_items == 0)
    conclude_from_failure(self, BURIN_FIRST, error);
  else if (n_items > 1)
    run_item_by_item(self, alignment, inputs, n_items, options);
  else if (run_whole(self, alignment, inputs, options) &&
           burin_inputs_have_freed_size(alignment, inputs))
    run_item_by_item(self, alignment, inputs, 1, options);
}
