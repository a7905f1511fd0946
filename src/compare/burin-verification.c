/* Chooses the trials of a verification and their tolerance, and sums them up. */
#include "compare/burin-verification.h"

#include "analysis/burin-analysis.h"
#include "compare/burin-trial.h"
#include "inputs/burin-awkward-inputs.h"

#include <glib/gi18n-lib.h>

/* Shares of a number's size. Each is well above what rounding adds up to in a deep network. */
#define FLOAT32_TOLERANCE 1e-3
#define FLOAT16_TOLERANCE 5e-2
#define BFLOAT16_TOLERANCE 3e-1
/* For results that are all 0 but for rounding. */
#define ABSOLUTE_TOLERANCE 1e-6

typedef void (*NodeVisitor)(BurinNode *node, gpointer data);

static void
visit_nodes(BurinModel *model, NodeVisitor visit, gpointer data)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      visit(node, data);
}

typedef struct {
  BurinAnalysis *types;
  double tolerance;
} ToleranceSearch;

static void
widen_tolerance(BurinNode *node, gpointer data)
{
  ToleranceSearch *search = data;
  BurinType *type = burin_analysis_get_value_type(search->types, burin_node_get_output(node, 0));
  if (type && type->dtype == BURIN_DTYPE_BFLOAT16)
    search->tolerance = MAX(search->tolerance, BFLOAT16_TOLERANCE);
  if (type && type->dtype == BURIN_DTYPE_FLOAT16)
    search->tolerance = MAX(search->tolerance, FLOAT16_TOLERANCE);
}

static double
choose_tolerance(BurinModel *const *models)
{
  ToleranceSearch search = {.tolerance = FLOAT32_TOLERANCE};
  for (int side = 0; side < 2; side++) {
    g_autoptr(BurinAnalysis) types = burin_analysis_new_types(models[side], NULL, NULL, NULL);
    search.types = types;
    visit_nodes(models[side], widen_tolerance, &search);
  }
  return search.tolerance;
}

/* An edit keeps ids, so a node that both models have draws the same numbers in both. */
static void
seed_node(BurinNode *node, gpointer ids)
{
  if (!burin_node_is_random(node))
    return;
  guint id = burin_object_get_id(node);
  g_hash_table_add(ids, GUINT_TO_POINTER(id));
  if (burin_node_find_attribute(node, "seed"))
    return;
  if (!burin_node_is(node, "Dropout"))
    burin_node_take_attribute(node, burin_attribute_new_float("seed", (float)id));
  else if (burin_node_get_opset(node) >= 12)
    burin_node_take_attribute(node, burin_attribute_new_int("seed", id));
}

static BurinModel *
dup_seeded(BurinModel *model, GHashTable *random_ids)
{
  g_autoptr(BurinModel) copy = burin_model_copy(model);
  burin_model_begin(copy);
  visit_nodes(copy, seed_node, random_ids);
  burin_model_commit(copy, "");
  return burin_model_snapshot(copy);
}

static gboolean
is_missing_from(gpointer id, gpointer value, gpointer ids)
{
  return !g_hash_table_contains(ids, id);
}

static gboolean
have_same_ids(GHashTable *a, GHashTable *b)
{
  return g_hash_table_size(a) == g_hash_table_size(b) && !g_hash_table_find(a, is_missing_from, b);
}

/* The user's files may call the inputs what they were called before the edit. */
static BurinInputs *
resolve_usual(const BurinAlignment *alignment, const BurinInputSetup *setup)
{
  g_autoptr(BurinInputs) after = burin_inputs_resolve(setup, alignment->models[BURIN_SECOND]);
  if (burin_inputs_check(after, NULL) && burin_inputs_has_given(after))
    return g_steal_pointer(&after);
  g_autoptr(BurinInputs) before = burin_inputs_resolve(setup, alignment->models[BURIN_FIRST]);
  if (!burin_inputs_check(before, NULL) || !burin_inputs_has_given(before))
    return g_steal_pointer(&after);
  g_autoptr(BurinInputs) carried = burin_inputs_carry_over(alignment, BURIN_SECOND, before, setup);
  return carried->notices->len == 0 ? g_steal_pointer(&carried) : g_steal_pointer(&after);
}

static void
free_trial(gpointer data)
{
  BurinTrial *trial = data;
  g_free(trial->inputs);
  g_free(trial->finding);
  g_free(trial);
}

void
burin_verification_free(BurinVerification *self)
{
  g_ptr_array_unref(self->trials);
  g_free(self->summary);
  g_free(self);
}

static void
run_trials(BurinVerification *self, const BurinAlignment *alignment, const BurinInputs *usual,
           const BurinVerifyOptions *options, double tolerance)
{
  BurinCompareOptions compare = {
      .tolerance = {.relative = tolerance, .absolute = ABSOLUTE_TOLERANCE, .of_typical = tolerance},
      .n_threads = options->n_threads,
      .cancellable = options->cancellable,
  };
  g_autoptr(BurinCasePlanner) planner =
      burin_case_planner_new(alignment->models[BURIN_SECOND], usual, options->assumptions);
  BurinVerdict latest = BURIN_VERDICT_UNPROVEN;
  while (latest != BURIN_VERDICT_DIFFERENT && !g_cancellable_is_cancelled(options->cancellable)) {
    const BurinInputCase *chosen = burin_case_planner_next(planner, latest == BURIN_VERDICT_SAME);
    if (!chosen)
      break;
    g_autoptr(BurinInputs) inputs =
        burin_case_planner_make_inputs(planner, chosen, options->setup->seed);
    BurinTrial *trial = g_new0(BurinTrial, 1);
    trial->inputs = burin_case_planner_describe(planner, chosen);
    burin_trial_run(trial, alignment, inputs, &compare);
    g_ptr_array_add(self->trials, trial);
    latest = trial->verdict;
  }
}

static void
give_up(BurinVerification *self, const char *cause)
{
  self->verdict = BURIN_VERDICT_UNPROVEN;
  self->summary = g_strdup_printf(_("The verification could not run. %s"), cause);
}

static void
sum_up(BurinVerification *self, gboolean draws_alike, gboolean has_given, double tolerance)
{
  const BurinTrial *first = self->trials->pdata[0];
  const BurinTrial *last = self->trials->pdata[self->trials->len - 1];
  guint n_same = 0;
  for (guint i = 0; i < self->trials->len; i++)
    n_same += ((BurinTrial *)self->trials->pdata[i])->verdict == BURIN_VERDICT_SAME;

  if (last->verdict == BURIN_VERDICT_DIFFERENT && !draws_alike) {
    give_up(self,
            _("The edit changes which nodes draw random numbers, so the results must differ."));
  } else if (last->verdict == BURIN_VERDICT_DIFFERENT) {
    self->verdict = BURIN_VERDICT_DIFFERENT;
    self->summary =
        g_strdup_printf(_("The results differ with %s. %s"), last->inputs, last->finding);
  } else if (n_same == 0) {
    g_autofree char *cause = g_strdup_printf(_("With %s: %s"), first->inputs, first->finding);
    give_up(self, cause);
  } else {
    guint n_unproven = self->trials->len - n_same;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    ngettext("Verified: the results agree within %2$g%% on %1$u set of inputs.",
                             "Verified: the results agree within %2$g%% on %1$u sets of inputs.",
                             n_same),
                    n_same, 100 * tolerance);
    if (n_unproven > 0)
      g_string_append_printf(
          text, ngettext(" %u more proves nothing.", " %u more prove nothing.", n_unproven),
          n_unproven);
    if (has_given && first->verdict != BURIN_VERDICT_SAME)
      g_string_append(text, _(" Your own inputs prove nothing."));
    self->verdict = BURIN_VERDICT_SAME;
    self->summary = g_string_free(text, FALSE);
  }
}

BurinVerification *
burin_verify(BurinModel *before, BurinModel *after, const BurinVerifyOptions *options,
             GError **error)
{
  g_autoptr(BurinVerification) self = g_new0(BurinVerification, 1);
  self->trials = g_ptr_array_new_with_free_func(free_trial);
  g_autoptr(GHashTable) random_before = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) random_after = g_hash_table_new(NULL, NULL);
  g_autoptr(BurinModel) first = dup_seeded(before, random_before);
  g_autoptr(BurinModel) second = dup_seeded(after, random_after);
  g_autoptr(BurinAlignment) alignment = burin_alignment_new(first, second);
  g_autoptr(BurinInputs) usual = resolve_usual(alignment, options->setup);

  g_autoptr(GError) fault = NULL;
  if (!burin_inputs_check(usual, &fault)) {
    give_up(self, fault->message);
    return g_steal_pointer(&self);
  }
  double tolerance =
      options->tolerance > 0 ? options->tolerance : choose_tolerance(alignment->models);
  run_trials(self, alignment, usual, options, tolerance);
  if (g_cancellable_set_error_if_cancelled(options->cancellable, error))
    return NULL;
  sum_up(self, have_same_ids(random_before, random_after), burin_inputs_has_given(usual),
         tolerance);
  return g_steal_pointer(&self);
}
