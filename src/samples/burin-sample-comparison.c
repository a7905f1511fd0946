/* Runs both sides on each sample, adds up how their outputs differ, and looks into the worst. */
#include "samples/burin-sample-comparison.h"

#include "compare/burin-alignment-private.h"
#include "compare/burin-comparison-private.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* An output that both sides have. */
typedef struct {
  BurinValue *values[2];
  BurinDeviation *total; /* NULL before the first sample */
} OutputPair;

typedef struct {
  BurinCompareJob *job;
  int lender;
  BurinTolerance tolerance;
  BurinSampleWalk *walk;
  BurinModel *models[2];
  BurinRuntime *runtimes[2];
  GArray *pairs;                /* OutputPair */
  BurinValueComparison *totals; /* owns those of the pairs */
} SetComparison;

static void
set_comparison_clear(SetComparison *self)
{
  for (int side = 0; side < 2; side++)
    g_clear_pointer(&self->runtimes[side], burin_runtime_free);
  g_clear_pointer(&self->walk, burin_sample_walk_free);
  g_clear_pointer(&self->pairs, g_array_unref);
  g_clear_pointer(&self->totals, burin_value_comparison_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SetComparison, set_comparison_clear)

static void
pair_outputs(SetComparison *self)
{
  BurinGraph *first = burin_model_get_graph(self->models[BURIN_FIRST]);
  BurinGraph *second = burin_model_get_graph(self->models[BURIN_SECOND]);
  g_autofree int *places = burin_graphs_match_outputs(first, second);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  for (guint i = 0; burin_graph_get_output(second, i) != NULL; i++) {
    OutputPair pair = {
        .values = {burin_graph_get_output(first, places[i]), burin_graph_get_output(second, i)}};

    if (pair.values[BURIN_FIRST] == NULL)
      burin_value_comparison_add_lone(self->totals, burin_value_get_name(pair.values[BURIN_SECOND]),
                                      pair.values[BURIN_SECOND]);
    else if (!g_hash_table_contains(seen, pair.values[BURIN_SECOND]))
      g_array_append_val(self->pairs, pair);
    g_hash_table_add(seen, pair.values[BURIN_FIRST]);
    g_hash_table_add(seen, pair.values[BURIN_SECOND]);
  }
  for (guint i = 0; burin_graph_get_output(first, i) != NULL; i++)
    if (g_hash_table_add(seen, burin_graph_get_output(first, i)))
      burin_value_comparison_add_lone(self->totals,
                                      burin_value_get_name(burin_graph_get_output(first, i)), NULL);
}

static void
start(SetComparison *self, guint n_threads)
{
  BurinCompareJob *job = self->job;
  g_autoptr(BurinRuntimeChoice) own = burin_runtime_choice_parse(NULL, NULL);

  own->threads = n_threads;
  for (int side = 0; side < 2; side++) {
    self->models[side] = job->models[job->alignment != NULL ? side : BURIN_SECOND];
    self->runtimes[side] =
        burin_runtime_new(job->runtimes[side] != NULL ? job->runtimes[side] : own);
  }
  self->pairs = g_array_new(FALSE, FALSE, sizeof(OutputPair));
  self->totals = burin_value_comparison_new();
  pair_outputs(self);
}

static const char *
get_error_prefix(SetComparison *self, int side)
{
  if (self->job->alignment != NULL)
    return side == BURIN_FIRST ? _("The first model fails: ") : _("The second model fails: ");
  /* The other runtimes name themselves. */
  return self->job->runtimes[side]->kind == BURIN_RUNTIME_OWN ? _("Burin’s runner fails: ") : NULL;
}

/* NULL if the sample has failed. */
static BurinRunRequest *
run_side(SetComparison *self, int side)
{
  BurinSampleWalk *walk = self->walk;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinInputs) inputs =
      side == self->lender || self->job->alignment == NULL
          ? burin_inputs_ref(walk->inputs)
          : burin_inputs_carry_over(self->job->alignment, side, walk->inputs, walk->finding->setup);

  burin_sample_walk_add_notices(walk, inputs->notices);
  if (!burin_inputs_check(inputs, &error)) {
    g_prefix_error(&error, "%s", get_error_prefix(self, side));
    burin_sample_walk_fail(walk, error);
    return NULL;
  }

  g_autoptr(BurinRunRequest) request = burin_inputs_make_request(inputs, self->models[side]);

  if (!burin_sample_walk_run(walk, self->runtimes[side], request, get_error_prefix(self, side)))
    return NULL;
  return g_steal_pointer(&request);
}

/* It has a deviation for each pair, in their order. */
static BurinValueComparison *
measure(SetComparison *self, const BurinTensor *mask, GError **error)
{
  g_autoptr(BurinValueComparison) result = burin_value_comparison_new();

  for (guint i = 0; i < self->pairs->len; i++) {
    BurinValue *const *values = g_array_index(self->pairs, OutputPair, i).values;
    g_autoptr(BurinDatum) first = burin_runtime_dup_value(
        self->runtimes[BURIN_FIRST], burin_object_get_id(values[BURIN_FIRST]), error);
    g_autoptr(BurinDatum) second =
        first != NULL ? burin_runtime_dup_value(self->runtimes[BURIN_SECOND],
                                                burin_object_get_id(values[BURIN_SECOND]), error)
                      : NULL;

    if (second == NULL)
      return NULL;
    burin_value_comparison_measure(result, values[BURIN_SECOND], first, second, mask,
                                   self->tolerance);
  }
  return g_steal_pointer(&result);
}

static void
describe(BurinSampleFinding *finding, const BurinValueComparison *result)
{
  const BurinDeviation *worst = NULL;

  finding->is_faulty = !result->outputs_agree;
  for (guint i = 0; i < result->deviations->len; i++) {
    const BurinDeviation *deviation = result->deviations->pdata[i];
    double sqnr =
        deviation->mismatch != NULL ? -INFINITY : burin_fidelity_get_sqnr(&deviation->fidelity);

    if (worst == NULL || sqnr < finding->sqnr || (isnan(finding->sqnr) && !deviation->is_close))
      worst = deviation;
    finding->sqnr = fmin(finding->sqnr, sqnr);
    finding->agreement =
        fmin(finding->agreement, burin_fidelity_get_agreement(&deviation->fidelity));
  }
  finding->badness = isnan(finding->sqnr) ? -INFINITY : -finding->sqnr;
  if (worst == NULL)
    finding->text = g_strdup("");
  else if (worst->mismatch != NULL)
    finding->text = g_strdup_printf("%s: %s", worst->name, worst->mismatch);
  else
    finding->text = g_strdup_printf(_("off by up to %.3g in “%s”"), worst->absolute, worst->name);
}

static void
compare_sample(SetComparison *self)
{
  g_autoptr(BurinRunRequest) first = run_side(self, BURIN_FIRST);
  g_autoptr(BurinRunRequest) second = first != NULL ? run_side(self, BURIN_SECOND) : NULL;

  if (second == NULL)
    return;

  g_autoptr(GError) error = NULL;
  g_autoptr(BurinValueComparison) result =
      measure(self, burin_run_request_find_mask(second), &error);

  if (result == NULL) {
    burin_sample_walk_fail(self->walk, error);
    return;
  }
  describe(self->walk->finding, result);
  self->totals->outputs_agree &= result->outputs_agree;
  for (guint i = self->pairs->len; i-- > 0;) {
    OutputPair *pair = &g_array_index(self->pairs, OutputPair, i);

    if (pair->total != NULL) {
      burin_deviation_merge(pair->total, result->deviations->pdata[i]);
    } else {
      pair->total = g_ptr_array_steal_index(result->deviations, i);
      g_ptr_array_insert(self->totals->deviations, 0, pair->total);
    }
  }
}

/* Gives the outputs of one sample's comparison the figures of the whole set. */
static void
take_totals(SetComparison *self, BurinValueComparison *values)
{
  values->outputs_agree = self->totals->outputs_agree;
  for (guint i = 0; i < values->deviations->len; i++) {
    BurinDeviation *deviation = values->deviations->pdata[i];

    for (guint j = 0; deviation->is_output && j < self->pairs->len; j++) {
      BurinDeviation *total = g_array_index(self->pairs, OutputPair, j).total;

      if (total->value_id == deviation->value_id) {
        BurinDeviation of_one = *deviation;

        *deviation = *total;
        *total = of_one;
      }
    }
  }
}

/* Only a cancellation is a failure, since the figures over the set are already there. */
static gboolean
look_into_worst(SetComparison *self, BurinSampleReport *report, const BurinCompareOptions *options,
                GError **error)
{
  const BurinSampleFinding *worst = report->worst->pdata[0];
  BurinCompareJob *job = self->job;
  g_autoptr(GError) failure = NULL;

  burin_compare_job_resolve_inputs(job, worst->setup, self->lender);
  if (burin_compare_job_evaluate(job, options, &failure)) {
    take_totals(self, job->values);
  } else if (g_cancellable_set_error_if_cancelled(options->cancellable, error)) {
    return FALSE;
  } else {
    burin_add_notice(job->notices, _("The inner values cannot be compared: %s"), failure->message);
    job->values = g_steal_pointer(&self->totals);
  }
  for (guint i = job->notices->len; i-- > 0;)
    if (g_ptr_array_find_with_equal_func(report->notices, job->notices->pdata[i], g_str_equal,
                                         NULL))
      g_ptr_array_remove_index(job->notices, i);
  for (int side = 0; side < 2; side++)
    if (job->inputs[side] != NULL)
      g_ptr_array_set_size(job->inputs[side]->notices, 0);
  return TRUE;
}

BurinSampleReport *
burin_compare_job_evaluate_samples(BurinCompareJob *job, int lender,
                                   const BurinSampleOptions *samples,
                                   const BurinCompareOptions *options, GError **error)
{
  g_return_val_if_fail(samples->n_worst > 0, NULL);

  if (job->alignment == NULL && job->runtimes[BURIN_FIRST] == NULL) {
    burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("Reference values are of one run, so they cannot be compared over many samples"));
    return NULL;
  }

  g_auto(SetComparison) self = {.job = job, .lender = lender, .tolerance = options->tolerance};

  self.walk = burin_sample_walk_new(job->models[lender], samples, error);
  if (self.walk == NULL)
    return NULL;
  start(&self, options->n_threads);
  while (burin_sample_walk_next(self.walk))
    compare_sample(&self);

  g_autoptr(BurinSampleReport) report = burin_sample_walk_finish(self.walk, error);

  /* The look inside loads both sides anew. */
  for (int side = 0; side < 2; side++)
    g_clear_pointer(&self.runtimes[side], burin_runtime_free);
  if (report == NULL || !look_into_worst(&self, report, options, error))
    return NULL;
  return g_steal_pointer(&report);
}

char *
burin_sample_comparison_dup_verdict(const BurinSampleReport *report)
{
  g_autofree char *extent = burin_sample_report_dup_extent(report);
  const BurinSampleFinding *worst = report->worst->pdata[0];
  GString *text = g_string_new(extent);

  if (report->n_faulty > 0)
    g_string_append_printf(text,
                           g_dngettext(GETTEXT_PACKAGE, " %u is beyond the tolerance.",
                                       " %u are beyond the tolerance.", report->n_faulty),
                           report->n_faulty);
  g_string_append_printf(text, _(" Inner values and times are those of the worst, “%s”."),
                         worst->sample->name);
  return g_string_free(text, FALSE);
}
