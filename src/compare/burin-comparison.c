/* Gives two models the same inputs, runs them, and measures how far their values differ. */
#include "compare/burin-comparison.h"

#include "io/data/burin-tensor-file.h"
#include "compare/burin-alignment-private.h"
#include "inputs/burin-input-private.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BLOCK 1024

typedef struct {
  BurinTolerance tolerance;
  double absolute;
  double relative;
  double magnitude;
  double product;
  double squares[2];
  gboolean is_far;
} Sums;

static void
add_numbers(Sums *sums, double a, double b)
{
  if (!isfinite(a) || !isfinite(b)) {
    if (a != b && !(isnan(a) && isnan(b))) {
      sums->absolute = sums->relative = INFINITY;
      sums->is_far = TRUE;
    }
    return;
  }

  double gap = fabs(a - b);

  sums->absolute = MAX(sums->absolute, gap);
  sums->magnitude = MAX(sums->magnitude, fabs(a));
  if (a != 0 && gap > sums->relative * fabs(a))
    sums->relative = gap / fabs(a);
  sums->is_far |= gap > sums->tolerance.absolute + sums->tolerance.relative * fabs(a);
  sums->product += a * b;
  sums->squares[0] += a * a;
  sums->squares[1] += b * b;
}

static void
add_strings(Sums *sums, BurinTensor *a, BurinTensor *b)
{
  gboolean are_equal = burin_tensor_equal(a, b);

  add_numbers(sums, 1, are_equal);
  sums->is_far |= !are_equal;
}

static gboolean
is_whole(BurinDType dtype)
{
  return burin_dtype_is_integer(dtype) || dtype == BURIN_DTYPE_BOOL;
}

static void
add_tensors(Sums *sums, BurinTensor *const *tensors)
{
  gboolean are_whole = is_whole(tensors[0]->dtype) && is_whole(tensors[1]->dtype);
  gboolean are_complex = burin_dtype_class(tensors[0]->dtype) == BURIN_CLASS_COMPLEX ||
                         burin_dtype_class(tensors[1]->dtype) == BURIN_CLASS_COMPLEX;

  double numbers[2][2 * BLOCK];
  gint64 integers[2][BLOCK];
  for (gint64 start = 0; start < tensors[0]->count; start += BLOCK) {
    gsize count = MIN(BLOCK, tensors[0]->count - start);
    for (int side = 0; side < 2; side++) {
      BurinDType dtype = tensors[side]->dtype;
      const char *source = (const char *)tensors[side]->data + start * burin_dtype_size(dtype);
      burin_dtype_convert(dtype, source, are_complex ? BURIN_DTYPE_COMPLEX128 : BURIN_DTYPE_FLOAT64,
                          numbers[side], count);
      if (are_whole)
        burin_dtype_convert(dtype, source, BURIN_DTYPE_INT64, integers[side], count);
    }
    for (gsize i = 0; i < count << are_complex; i++)
      add_numbers(sums, numbers[0][i], numbers[1][i]);
    sums->is_far |= are_whole && memcmp(integers[0], integers[1], count * sizeof(gint64)) != 0;
  }
}

/* FALSE if the two are not of one shape. */
static gboolean
add_data(Sums *sums, BurinDatum *a, BurinDatum *b)
{
  if (a->kind != b->kind)
    return FALSE;

  BurinContainer *first = burin_datum_as_container(a);
  BurinContainer *second = burin_datum_as_container(b);

  if (first != NULL) {
    for (guint i = 0; first->n_items == second->n_items && i < first->n_items; i++)
      if (!add_data(sums, first->items[i], second->items[i]))
        return FALSE;
    return first->n_items == second->n_items;
  }

  BurinTensor *tensors[] = {burin_datum_as_tensor(a), burin_datum_as_tensor(b)};
  gboolean is_text = tensors[0]->dtype == BURIN_DTYPE_STRING;

  if (tensors[0]->rank != tensors[1]->rank ||
      is_text != (tensors[1]->dtype == BURIN_DTYPE_STRING) ||
      memcmp(tensors[0]->dims, tensors[1]->dims, tensors[0]->rank * sizeof(gint64)) != 0)
    return FALSE;
  if (is_text)
    add_strings(sums, tensors[0], tensors[1]);
  else
    add_tensors(sums, tensors);
  return TRUE;
}

static void
deviation_free(gpointer data)
{
  g_free(((BurinDeviation *)data)->name);
  g_free(((BurinDeviation *)data)->mismatch);
  g_free(data);
}

void
burin_value_comparison_free(BurinValueComparison *self)
{
  g_ptr_array_unref(self->deviations);
  g_free(self);
}

static BurinDeviation *
add_deviation(BurinValueComparison *self, const char *name, BurinValue *value, gboolean is_output)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
  BurinDeviation *deviation = g_new(BurinDeviation, 1);

  *deviation = (BurinDeviation){g_strdup(name),
                                value != NULL ? burin_object_get_id(value) : 0,
                                producer != NULL ? burin_object_get_id(producer) : 0,
                                is_output,
                                .absolute = NAN,
                                .relative = NAN,
                                .scaled = NAN,
                                .cosine = NAN};
  g_ptr_array_add(self->deviations, deviation);
  return deviation;
}

/* What the second model's values are held against, by their ids. */
typedef struct {
  GHashTable *expected;
  BurinTolerance tolerance;
  BurinValueComparison *result;
} Checker;

static void
check_value(Checker *self, BurinValue *value, BurinDatum *datum)
{
  gpointer key = GUINT_TO_POINTER(burin_object_get_id(value));
  g_autoptr(BurinDatum) expected = NULL;

  if (datum == NULL ||
      !g_hash_table_steal_extended(self->expected, key, NULL, (gpointer *)&expected))
    return;

  gboolean is_output = burin_value_get_output(value) != NULL;
  Sums sums = {self->tolerance};
  gboolean fits = add_data(&sums, expected, datum);

  /* Inner values of two shapes were paired by mistake, or are two ways to the same end. */
  if (!fits && !is_output)
    return;

  BurinDeviation *deviation =
      add_deviation(self->result, burin_value_get_name(value), value, is_output);

  if (fits) {
    double norms = sqrt(sums.squares[0]) * sqrt(sums.squares[1]);
    deviation->is_close = !sums.is_far;
    deviation->absolute = sums.absolute;
    deviation->relative = sums.relative;
    deviation->scaled = sums.magnitude > 0 ? sums.absolute / sums.magnitude : sums.absolute;
    deviation->cosine = norms > 0 ? CLAMP(sums.product / norms, -1, 1) : sums.absolute == 0;
  } else {
    g_autoptr(BurinType) first = burin_datum_dup_type(expected);
    g_autoptr(BurinType) second = burin_datum_dup_type(datum);
    g_autofree char *before = burin_type_to_string(first);
    g_autofree char *after = burin_type_to_string(second);
    deviation->mismatch = g_strdup_printf(_("the shapes differ: %s and %s"), before, after);
  }
  self->result->outputs_agree &= deviation->is_close || !is_output;
  if (!deviation->is_close && self->result->first_divergent == NULL)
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

static BurinRunner *
run(BurinModel *model, BurinInputs *inputs, const BurinRunObserver *observer, gpointer data,
    const BurinCompareOptions *options, GError **error)
{
  g_autoptr(BurinRunner) runner = burin_runner_new(model);

  burin_runner_set_threads(runner, options->n_threads);
  burin_runner_set_inputs(runner, inputs);
  burin_runner_set_observer(runner, observer, data);
  burin_runner_set_keep_all(runner, observer == NULL);
  if (burin_runner_run(runner, options->cancellable, error))
    return g_steal_pointer(&runner);
  burin_runner_explain_failure(runner, error);
  return NULL;
}

/* A difference that later nodes make up for is not the cause of a wrong output. So this follows the
 * wrong outputs upstream, as far as values that agree. */
static void
find_cause(BurinValueComparison *self, BurinModel *model)
{
  enum { AGREES = 1 << 0, IS_SUSPECT = 1 << 1 };

  g_autofree guint8 *marks = g_new0(guint8, burin_model_get_n_ids(model));

  for (guint i = 0; i < self->deviations->len; i++) {
    const BurinDeviation *deviation = self->deviations->pdata[i];
    marks[deviation->value_id] = deviation->is_close    ? AGREES
                                 : deviation->is_output ? IS_SUSPECT
                                                        : 0;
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
  g_autoptr(BurinValueComparison) result = g_new(BurinValueComparison, 1);

  *result = (BurinValueComparison){g_ptr_array_new_with_free_func(deviation_free), NULL, TRUE};

  g_autoptr(GPtrArray) lone = g_ptr_array_new();
  BurinList *outputs = burin_graph_get_outputs(burin_model_get_graph(model));

  BURIN_FOR_EACH (BurinDeclaration, output, outputs) {
    BurinValue *value = burin_declaration_get_value(output);
    if (!g_hash_table_contains(expected, GUINT_TO_POINTER(burin_object_get_id(value))))
      g_ptr_array_add(lone, value);
  }

  Checker checker = {expected, options->tolerance, result};
  g_autoptr(BurinRunner) runner =
      run(model, inputs, &(BurinRunObserver){.after = check_node}, &checker, options, error);

  if (runner == NULL)
    return NULL;
  BURIN_FOR_EACH (BurinDeclaration, output, outputs) {
    BurinValue *value = burin_declaration_get_value(output);
    check_value(&checker, value, burin_runner_get_value(runner, burin_object_get_id(value)));
  }
  find_cause(result, model);
  for (guint i = 0; i < lone->len; i++)
    add_deviation(result, burin_value_get_name(lone->pdata[i]), lone->pdata[i], TRUE)->mismatch =
        g_strdup(_("there is nothing to compare it with"));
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
                     const BurinCompareOptions *options, GError **error)
{
  BurinGraph *first = burin_model_get_graph(alignment->models[BURIN_FIRST]),
             *second = burin_model_get_graph(alignment->models[BURIN_SECOND]);
  g_autoptr(BurinRunner) runner =
      run(alignment->models[BURIN_FIRST], inputs[BURIN_FIRST], NULL, NULL, options, error);

  if (runner == NULL) {
    g_prefix_error(error, _("The first model fails: "));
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
    g_prefix_error(error, _("The second model fails: "));
    return NULL;
  }
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(first)) {
    BurinValue *value = burin_declaration_get_value(output);
    if (g_hash_table_contains(matched, value))
      continue;
    add_deviation(result, burin_value_get_name(value), NULL, TRUE)->mismatch =
        g_strdup(_("only the first model has this output"));
    result->outputs_agree = FALSE;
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
  g_clear_pointer(&input->datum, burin_datum_unref);
  g_clear_error(&input->error);
  input->datum = fitted;
  input->is_left_out = FALSE;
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

  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    guint partner = alignment->partners[side][input->value_id];
    for (guint j = 0; j < other->inputs->len; j++) {
      const BurinInput *given = other->inputs->pdata[j];
      if (given->value_id == partner && given->datum != NULL)
        offer(inputs, input, given->datum);
    }
    if (partner == 0 && input->is_left_out)
      burin_add_notice(inputs->notices,
                       _("Only one of the models has the input “%s”. It is generated: %s."),
                       input->name, input->source);
  }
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
