/* Gives two models the same inputs, runs them, and measures how far their values differ. */
#include "compare/burin-comparison-private.h"

#include "io/data/burin-tensor-file.h"
#include "compare/burin-alignment-private.h"
#include "inputs/burin-bundle.h"
#include "inputs/burin-input-private.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static void
deviation_free(gpointer data)
{
  g_free(((BurinDeviation *)data)->name);
  g_free(((BurinDeviation *)data)->mismatch);
  g_free(data);
}

BurinValueComparison *
burin_value_comparison_new(void)
{
  BurinValueComparison *self = g_new0(BurinValueComparison, 1);

  self->deviations = g_ptr_array_new_with_free_func(deviation_free);
  self->outputs_agree = TRUE;
  return self;
}

void
burin_value_comparison_free(BurinValueComparison *self)
{
  g_ptr_array_unref(self->deviations);
  g_free(self);
}

static BurinDeviation
no_figures(gboolean is_alone)
{
  return (BurinDeviation){
      .is_alone = is_alone, .absolute = NAN, .relative = NAN, .scaled = NAN, .cosine = NAN};
}

static BurinDeviation *
add_deviation(BurinValueComparison *self, BurinDeviation figures, const char *name,
              BurinValue *value, gboolean is_output)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
  BurinDeviation *deviation = g_memdup2(&figures, sizeof figures);

  deviation->name = g_strdup(name);
  deviation->value_id = value != NULL ? burin_object_get_id(value) : 0;
  deviation->node_id = producer != NULL ? burin_object_get_id(producer) : 0;
  deviation->is_output = is_output;
  g_ptr_array_add(self->deviations, deviation);
  return deviation;
}

BurinDeviation *
burin_value_comparison_measure(BurinValueComparison *self, BurinValue *value, BurinDatum *first,
                               BurinDatum *second, const BurinTensor *mask,
                               BurinTolerance tolerance)
{
  gboolean is_output = burin_value_get_output(value) != NULL;
  BurinDeviation figures = no_figures(FALSE);

  if (!burin_deviation_measure(&figures, first, second, tolerance))
    figures.mismatch = burin_dup_shape_mismatch(first, second);
  else if (is_output)
    burin_deviation_count_rows(&figures, first, second, mask);
  self->outputs_agree &= figures.is_close || !is_output;
  return add_deviation(self, figures, burin_value_get_name(value), value, is_output);
}

void
burin_value_comparison_add_lone(BurinValueComparison *self, const char *name, BurinValue *value)
{
  add_deviation(self, no_figures(TRUE), name, value, TRUE)->mismatch =
      g_strdup(value != NULL ? _("there is nothing to compare it with")
                             : _("only the first model has this output"));
  self->outputs_agree &= value != NULL;
}

const BurinTensor *
burin_run_request_find_mask(const BurinRunRequest *request)
{
  BURIN_FOR_EACH (BurinDeclaration, input,
                  burin_graph_get_inputs(burin_model_get_graph(request->model))) {
    BurinValue *value = burin_declaration_get_value(input);
    BurinDatum *given = burin_run_request_get_given(request, burin_object_get_id(value));
    g_autoptr(BurinType) type = given != NULL ? burin_datum_dup_type(given) : NULL;
    if (given != NULL && burin_input_find_role(value, type) == BURIN_ROLE_MASK)
      return burin_datum_as_tensor(given);
  }
  return NULL;
}

/* What the second model's values are held against, by their ids. */
typedef struct {
  GHashTable *expected;
  BurinTolerance tolerance;
  BurinValueComparison *result;
  const BurinTensor *mask;
} Checker;

static void
check_value(Checker *self, BurinValue *value, BurinDatum *datum)
{
  gpointer key = GUINT_TO_POINTER(burin_object_get_id(value));
  g_autoptr(BurinDatum) expected = NULL;

  if (datum == NULL ||
      !g_hash_table_steal_extended(self->expected, key, NULL, (gpointer *)&expected))
    return;

  const BurinDeviation *deviation = burin_value_comparison_measure(
      self->result, value, expected, datum, self->mask, self->tolerance);

  /* Inner values of two shapes were paired by mistake, or are two ways to the same end. */
  if (deviation->mismatch != NULL && !deviation->is_output)
    g_ptr_array_set_size(self->result->deviations, (int)self->result->deviations->len - 1);
  else if (!deviation->is_close && self->result->first_divergent == NULL)
    self->result->first_divergent = deviation;
}

static gboolean
check_node(BurinRunner *runner, const BurinNodeEvent *event, gpointer checker)
{
  for (guint i = 0; event->depth == 0 && i < burin_node_get_n_outputs(event->node); i++)
    if (burin_node_get_output(event->node, i) != NULL)
      check_value(checker, burin_node_get_output(event->node, i), event->outputs[i]);
  return FALSE;
}

BurinRunner *
burin_compare_run(BurinModel *model, BurinInputs *inputs, const BurinRunObserver *observer,
                  gpointer data, gboolean keeps_all, const BurinCompareOptions *options,
                  GError **error)
{
  g_autoptr(BurinRunner) runner = burin_runner_new(model);

  burin_runner_set_threads(runner, options->n_threads);
  burin_runner_set_inputs(runner, inputs);
  burin_runner_set_observer(runner, observer, data);
  burin_runner_set_keep_all(runner, keeps_all);
  if (burin_runner_run(runner, options->cancellable, error))
    return g_steal_pointer(&runner);
  burin_runner_explain_failure(runner, error);
  return NULL;
}

/* A difference that later nodes make up for is not the cause of a wrong output. So this follows the
 * wrong outputs upstream, as far as values that agree. */
void
burin_value_comparison_find_cause(BurinValueComparison *self, BurinModel *model, double least)
{
  enum { AGREES = 1 << 0, IS_SUSPECT = 1 << 1 };

  g_autofree guint8 *marks = g_new0(guint8, burin_model_get_n_ids(model));

  for (guint i = 0; i < self->deviations->len; i++) {
    const BurinDeviation *deviation = self->deviations->pdata[i];
    if (deviation->is_output)
      marks[deviation->value_id] = deviation->is_close ? AGREES : IS_SUSPECT;
    else
      marks[deviation->value_id] = burin_deviation_is_above(deviation, least) ? 0 : AGREES;
  }

  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(burin_model_get_graph(model), NULL);

  for (guint i = nodes->len; i-- > 0;) {
    BurinNode *node = nodes->pdata[i];
    gboolean is_suspect = FALSE;
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
      is_suspect |= burin_node_get_output(node, j) != NULL &&
                    marks[burin_object_get_id(burin_node_get_output(node, j))] == IS_SUSPECT;
    g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);
    for (guint j = 0; is_suspect && j < reads->len; j++)
      marks[burin_object_get_id(reads->pdata[j])] |= IS_SUSPECT;
  }

  for (guint i = self->deviations->len; i-- > 0;) {
    const BurinDeviation *deviation = self->deviations->pdata[i];
    if (marks[deviation->value_id] == IS_SUSPECT)
      self->first_divergent = deviation;
  }
}

static BurinValueComparison *
check_model(GHashTable *expected, BurinModel *model, BurinInputs *inputs,
            const BurinCompareOptions *options, GError **error)
{
  g_autoptr(BurinValueComparison) result = burin_value_comparison_new();
  g_autoptr(GPtrArray) lone = g_ptr_array_new();
  BurinList *outputs = burin_graph_get_outputs(burin_model_get_graph(model));

  BURIN_FOR_EACH (BurinDeclaration, output, outputs) {
    BurinValue *value = burin_declaration_get_value(output);
    if (!g_hash_table_contains(expected, GUINT_TO_POINTER(burin_object_get_id(value))))
      g_ptr_array_add(lone, value);
  }

  g_autoptr(BurinRunRequest) request = burin_inputs_make_request(inputs, model);
  Checker checker = {expected, options->tolerance, result, burin_run_request_find_mask(request)};
  g_autoptr(BurinRunner) runner = burin_compare_run(
      model, inputs, &(BurinRunObserver){.after = check_node}, &checker, FALSE, options, error);

  if (runner == NULL)
    return NULL;
  BURIN_FOR_EACH (BurinDeclaration, output, outputs) {
    BurinValue *value = burin_declaration_get_value(output);
    check_value(&checker, value, burin_runner_get_value(runner, burin_object_get_id(value)));
  }
  burin_value_comparison_find_cause(result, model, 0);
  for (guint i = 0; i < lone->len; i++)
    burin_value_comparison_add_lone(result, burin_value_get_name(lone->pdata[i]), lone->pdata[i]);
  return g_steal_pointer(&result);
}

static GHashTable *
expected_new(void)
{
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_datum_unref);
}

static void
expect(GHashTable *expected, BurinValue *value, BurinDatum *datum)
{
  if (value != NULL && datum != NULL)
    g_hash_table_insert(expected, GUINT_TO_POINTER(burin_object_get_id(value)),
                        burin_datum_ref(datum));
}

static BurinDatum *
get_result(BurinRunner *runner, BurinValue *value)
{
  return value != NULL ? burin_runner_get_value(runner, burin_object_get_id(value)) : NULL;
}

BurinValueComparison *
burin_compare_values(const BurinAlignment *alignment, BurinInputs *const *inputs,
                     const BurinCompareOptions *options, int *failed_side, GError **error)
{
  BurinGraph *first = burin_model_get_graph(alignment->models[BURIN_FIRST]),
             *second = burin_model_get_graph(alignment->models[BURIN_SECOND]);
  g_autoptr(BurinRunner) runner = burin_compare_run(
      alignment->models[BURIN_FIRST], inputs[BURIN_FIRST], NULL, NULL, TRUE, options, error);

  if (runner == NULL) {
    *failed_side = BURIN_FIRST;
    return NULL;
  }

  g_autoptr(GHashTable) expected = expected_new();

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(second)) {
    for (guint i = 0; !burin_node_is(node, "Constant") && i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      if (value != NULL)
        expect(expected, value,
               get_result(runner, burin_alignment_find_counterpart(alignment, value)));
    }
  }

  g_autofree int *places = burin_graphs_match_outputs(first, second);
  g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);

  for (guint i = 0; burin_graph_get_output(second, i) != NULL; i++) {
    g_hash_table_add(matched, burin_graph_get_output(first, places[i]));
    expect(expected, burin_graph_get_output(second, i),
           get_result(runner, burin_graph_get_output(first, places[i])));
  }
  g_clear_pointer(&runner, burin_runner_free);

  BurinValueComparison *result =
      check_model(expected, alignment->models[BURIN_SECOND], inputs[BURIN_SECOND], options, error);

  if (result == NULL) {
    *failed_side = BURIN_SECOND;
    return NULL;
  }
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(first)) {
    BurinValue *value = burin_declaration_get_value(output);
    if (!g_hash_table_contains(matched, value))
      burin_value_comparison_add_lone(result, burin_value_get_name(value), NULL);
  }
  return result;
}

BurinValueComparison *
burin_compare_with_reference(GPtrArray *reference, BurinModel *snapshot, BurinInputs *inputs,
                             const BurinCompareOptions *options, GError **error)
{
  BurinGraph *graph = burin_model_get_graph(snapshot);
  g_autoptr(GHashTable) expected = expected_new();

  for (guint i = 0; i < reference->len; i++) {
    const BurinNamedDatum *item = reference->pdata[i];
    BurinValue *value = burin_graph_find_value(graph, item->name);
    /* numpy.savez(file, *outputs) numbers its arrays. */
    guint64 place;
    if (value == NULL && g_str_has_prefix(item->name, "arr_") &&
        g_ascii_string_to_unsigned(item->name + strlen("arr_"), 10, 0, G_MAXINT, &place, NULL))
      value = burin_graph_get_output(graph, place);
    if (value != NULL && (burin_value_get_producer(value) || burin_value_get_output(value)))
      expect(expected, value, item->datum);
  }
  if (g_hash_table_size(expected) == 0) {
    burin_fail(error, _("No array of the reference is named like a value that the model computes"));
    return NULL;
  }

  /* With inner values alone, any of them is what was asked about. */
  BurinValueComparison *result = check_model(expected, snapshot, inputs, options, error);
  gboolean has_output = FALSE;

  for (guint i = 0; result != NULL && i < result->deviations->len; i++) {
    const BurinDeviation *deviation = result->deviations->pdata[i];
    has_output |= deviation->is_output && deviation->mismatch == NULL;
  }
  if (result != NULL && !has_output)
    result->outputs_agree &= result->first_divergent == NULL;
  return result;
}

static gboolean
holds_floats(BurinDatum *datum)
{
  return burin_datum_as_tensor(datum) == NULL ||
         burin_dtype_is_float(burin_datum_as_tensor(datum)->dtype);
}

/* Leaves the input as it is, with a notice, if @datum does not fit. */
static void
offer(BurinInputs *inputs, BurinInput *input, BurinDatum *datum)
{
  g_autoptr(GError) error = NULL;
  BurinDatum *fitted = burin_datum_fit(datum, input->type, FALSE, input->name, NULL, &error);

  if (fitted == NULL) {
    burin_add_notice(inputs->notices,
                     _("The input “%s” cannot be shared, so the two sides differ in it: %s"),
                     input->name, error->message);
    return;
  }
  if (holds_floats(datum) != holds_floats(fitted))
    burin_add_notice(
        inputs->notices,
        _("One side takes integers in “%s”, and the other floats. Both get the same numbers, unscaled."),
        input->name);
  g_clear_pointer(&input->datum, burin_datum_unref);
  g_clear_error(&input->error);
  input->datum = fitted;
  input->is_left_out = FALSE;
}

/* A picture or a sound is scaled to the type that takes it, and a sound has to have the rate. */
static gboolean
keeps_own_reading(const BurinInput *input, BurinDatum *offered)
{
  if (input->source == NULL || (!burin_path_is_picture(input->source) && input->sample_rate == 0))
    return FALSE;
  if (input->datum == NULL)
    return input->sample_rate != 0;
  return holds_floats(input->datum) != holds_floats(offered) ||
         (!holds_floats(offered) &&
          burin_datum_as_tensor(input->datum)->dtype != burin_datum_as_tensor(offered)->dtype);
}

BurinInputs *
burin_inputs_carry_over(const BurinAlignment *alignment, int side, const BurinInputs *other,
                        const BurinInputSetup *setup)
{
  BurinModel *model = alignment->models[side];
  g_autoptr(BurinInputSetup) own = burin_input_setup_copy(setup);

  g_hash_table_unref(own->sizes);
  own->sizes = burin_sizes_copy(other->sizes);

  BurinInputs *inputs = burin_inputs_resolve(own, model);

  g_ptr_array_set_size(inputs->notices, 0);
  g_clear_error(&inputs->error);

  const BurinInput *first_lone = NULL;
  guint n_lone = 0;

  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    guint partner = alignment->partners[side][input->value_id];
    for (guint j = 0; j < other->inputs->len; j++) {
      const BurinInput *given = other->inputs->pdata[j];
      if (given->value_id == partner && given->datum != NULL &&
          !keeps_own_reading(input, given->datum))
        offer(inputs, input, given->datum);
    }
    if (partner == 0 && input->is_left_out && n_lone++ == 0)
      first_lone = input;
  }
  if (n_lone == 1)
    burin_add_notice(inputs->notices,
                     _("Only one of the models has the input “%s”. It is generated: %s."),
                     first_lone->name, first_lone->source);
  else if (n_lone > 1)
    burin_add_notice(
        inputs->notices,
        g_dngettext(GETTEXT_PACKAGE,
                    "Only one of the models has the input “%s” and %u other. They are generated.",
                    "Only one of the models has the input “%s” and %u others. They are generated.",
                    n_lone - 1),
        first_lone->name, n_lone - 1);
  return inputs;
}

void
burin_inputs_take_from(BurinInputs *inputs, GPtrArray *named)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    if (input->is_left_out && burin_named_data_find(named, input->name) != NULL)
      offer(inputs, input, burin_named_data_find(named, input->name));
  }
}
