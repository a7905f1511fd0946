/* Builds a statement in a copy of the model, and runs just the nodes that it adds. */

#include "document/burin-expression-preview.h"

#include "edit/surgery/burin-excerpt.h"
#include "edit/files/burin-build-inline.h"
#include "inputs/burin-run-watch.h"

static void
clear_result(gpointer data)
{
  BurinPreviewResult *result = data;
  g_free(result->name);
  g_clear_pointer(&result->type, burin_type_unref);
  g_clear_pointer(&result->datum, burin_datum_unref);
}

static void
add_result(BurinExpressionPreview *self, BurinBuilder *builder, BurinValue *value, gboolean named)
{
  if (!value)
    return;
  BurinPreviewResult result = {named ? g_strdup(burin_value_get_name(value)) : NULL,
                               burin_type_ref(burin_builder_get_type(builder, value)), NULL,
                               burin_object_get_id(value)};
  g_array_append_val(self->results, result);
}

static void
build(BurinExpressionPreview *self, BurinBuilder *builder, const BurinStatementSyntax *statement)
{
  gboolean named = statement->targets->len > 0;
  guint first_new_id = burin_model_get_n_ids(self->copy);
  if (!named && statement->value->kind != BURIN_SYNTAX_CALL) {
    BurinOutcome operand = burin_build_expression(builder, statement->value);
    add_result(self, builder, burin_builder_materialize(builder, operand, 0), FALSE);
  } else {
    burin_build_statement(builder, statement);
    for (guint id = first_new_id; id < burin_model_get_n_ids(self->copy); id++) {
      gpointer value = burin_model_lookup(self->copy, id);
      if (BURIN_IS_VALUE(value) && burin_value_get_n_uses(value) == 0 &&
          burin_graph_contains(burin_value_get_graph(value), builder->scope->graph))
        add_result(self, builder, value, named);
    }
  }
}

BurinExpressionPreview *
burin_expression_preview_new(BurinModel *snapshot, guint graph_id, const char *text, GError **error)
{
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, text, NULL, NULL);
  GPtrArray *statements = burin_parse_statements(&scanner);
  if (!burin_scanner_finish(&scanner, error))
    return NULL;

  g_autoptr(BurinExpressionPreview) self = g_new(BurinExpressionPreview, 1);
  *self = (BurinExpressionPreview){g_array_new(FALSE, FALSE, sizeof(BurinPreviewResult)),
                                   g_object_ref(snapshot), burin_model_copy(snapshot), graph_id};
  g_array_set_clear_func(self->results, clear_result);

  g_auto(BurinBuilder) builder = {NULL};
  BurinNamespace scope;
  scanner.is_extended = TRUE;
  burin_builder_init(&builder, &scanner, self->copy, TRUE);
  builder.build_inline = burin_build_inline;
  burin_builder_push(&builder, &scope, burin_model_lookup(self->copy, graph_id), FALSE);
  for (guint i = 0; i + 1 < statements->len; i++)
    burin_build_statement(&builder, statements->pdata[i]);
  if (!scanner.error)
    build(self, &builder, statements->pdata[statements->len - 1]);
  burin_builder_pop(&builder);
  return burin_scanner_finish(&scanner, error) ? g_steal_pointer(&self) : NULL;
}

void
burin_expression_preview_free(BurinExpressionPreview *self)
{
  g_array_unref(self->results);
  g_object_unref(self->snapshot);
  g_object_unref(self->copy);
  g_free(self);
}

void
burin_preview_sources_clear(BurinPreviewSources *self)
{
  g_clear_pointer(&self->view, burin_session_view_unref);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_clear_pointer(&self->runner, burin_runner_free);
  g_clear_pointer(&self->computed, g_hash_table_unref);
}

void
burin_preview_sources_set(BurinPreviewSources *self, BurinSessionView *view, BurinInputs *inputs)
{
  if (view == self->view && inputs == self->inputs)
    return;
  burin_preview_sources_clear(self);
  self->view = view ? burin_session_view_ref(view) : NULL;
  self->inputs = inputs ? burin_inputs_ref(inputs) : NULL;
}

static gboolean
has_trait(BurinPreviewSources *sources, gpointer object, BurinTrait trait)
{
  return sources->view && burin_session_view_has(sources->view, burin_object_get_id(object), trait);
}

/* Inside a loop, the latest record may be that of the iteration before. */
static BurinDatum *
dup_recorded(BurinPreviewSources *sources, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  BurinRecord *record =
      sources->view ? burin_session_view_get_latest(sources->view, burin_object_get_id(value))
                    : NULL;
  if (!record || (producer && !has_trait(sources, producer, BURIN_TRAIT_DONE) &&
                  !has_trait(sources, value, BURIN_TRAIT_OVERRIDDEN)))
    return NULL;
  return burin_record_dup_datum(record);
}

static void
prepare_runner(BurinPreviewSources *sources, BurinModel *snapshot)
{
  if (sources->runner && burin_runner_get_model(sources->runner) == snapshot)
    return;
  g_clear_pointer(&sources->runner, burin_runner_free);
  g_clear_pointer(&sources->computed, g_hash_table_unref);
  sources->runner = burin_runner_new(snapshot);
  sources->computed = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_datum_unref);
  burin_runner_set_inputs(sources->runner, sources->inputs);

  for (guint id = 1; id < burin_model_get_n_ids(snapshot); id++) {
    gpointer object = burin_model_lookup(snapshot, id);
    if (BURIN_IS_NODE(object) && has_trait(sources, object, BURIN_TRAIT_SKIPPED))
      burin_runner_set_skipped(sources->runner, id, TRUE);
    if (!BURIN_IS_VALUE(object) ||
        (burin_value_get_graph(object) != burin_model_get_graph(snapshot) &&
         !has_trait(sources, object, BURIN_TRAIT_OVERRIDDEN)))
      continue;
    g_autoptr(BurinDatum) datum = dup_recorded(sources, object);
    if (datum)
      burin_runner_set_value(sources->runner, id, datum);
  }
}

static BurinDatum *
compute(BurinPreviewSources *sources, BurinValue *value, GCancellable *cancellable, GError **error)
{
  guint id = burin_object_get_id(value);
  if (!burin_inputs_check(sources->inputs, error))
    return NULL;
  prepare_runner(sources, burin_object_get_model(value));
  BurinDatum *datum = g_hash_table_lookup(sources->computed, value);
  if (datum)
    return burin_datum_ref(datum);

  burin_runner_set_wanted(sources->runner, &id, 1);
  if (!burin_runner_run(sources->runner, cancellable, error))
    return NULL;
  datum = burin_runner_get_value(sources->runner, id);
  if (!datum) {
    burin_fail(error, _("“%s” has no value in this run"), burin_value_get_name(value));
    return NULL;
  }
  g_hash_table_insert(sources->computed, value, burin_datum_ref(datum));
  return burin_datum_ref(datum);
}

/* A value that is a constant, or was there before the statement. */
static BurinDatum *
fetch(BurinExpressionPreview *self, BurinPreviewSources *sources, guint id,
      GCancellable *cancellable, GError **error)
{
  BurinValue *value = burin_model_lookup(self->snapshot, id);
  BurinDatum *recorded = value ? dup_recorded(sources, value) : NULL;
  if (recorded)
    return recorded;
  BurinValue *twin = value ? value : burin_model_lookup(self->copy, id);
  g_autoptr(BurinWeight) weight = twin ? burin_value_dup_constant(twin) : NULL;
  if (weight)
    return BURIN_DATUM(burin_weight_load(weight, error));

  if (!value)
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                    _("Add the lines before the last to see the value"));
  else if (burin_value_get_graph(value) != burin_model_get_graph(self->snapshot))
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _("Step past “%s” to see the value"),
                    burin_value_get_name(value));
  else if (!sources->inputs)
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _("Set the inputs or run to see the value"));
  else
    return compute(sources, value, cancellable, error);
  return NULL;
}

/* The new nodes run as a model of their own, so that a loop around them is not run again. */
static BurinRunner *
run_new_nodes(BurinExpressionPreview *self, GPtrArray *nodes, BurinPreviewSources *sources,
              GCancellable *cancellable, GError **error)
{
  g_auto(BurinExcerpt) part = {NULL};
  g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  if (!burin_excerpt_init_nodes(&part, nodes, error))
    return NULL;
  for (guint i = 0; i < part.inputs->len; i++) {
    BurinDatum *datum =
        fetch(self, sources, burin_object_get_id(part.inputs->pdata[i]), cancellable, error);
    if (!datum)
      return NULL;
    g_ptr_array_add(operands, datum);
  }

  burin_excerpt_extract(&part);
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(self->copy);
  g_autoptr(BurinRunner) runner = burin_runner_new(snapshot);
  for (guint i = 0; i < operands->len; i++) {
    BurinValue *input = burin_graph_get_input(burin_model_get_graph(snapshot), i);
    burin_runner_set_value(runner, burin_object_get_id(input), operands->pdata[i]);
  }
  for (guint i = 0; i < part.constants->len; i++) {
    guint id = burin_object_get_id(part.constants->pdata[i]);
    BurinValue *constant = burin_model_lookup(self->snapshot, id);
    g_autoptr(BurinDatum) override = constant ? dup_recorded(sources, constant) : NULL;
    burin_runner_set_value(runner, id, override);
  }
  return burin_runner_run(runner, cancellable, error) ? g_steal_pointer(&runner) : NULL;
}

gboolean
burin_expression_preview_evaluate(BurinExpressionPreview *self, BurinPreviewSources *sources,
                                  GCancellable *cancellable, GError **error)
{
  BurinGraph *graph = burin_model_lookup(self->copy, self->graph_id);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (!burin_model_lookup(self->snapshot, burin_object_get_id(node)))
      g_ptr_array_add(nodes, node);

  g_autoptr(BurinRunner) runner =
      nodes->len > 0 ? run_new_nodes(self, nodes, sources, cancellable, error) : NULL;
  if (nodes->len > 0 && !runner)
    return FALSE;
  for (guint i = 0; i < self->results->len; i++) {
    BurinPreviewResult *result = &g_array_index(self->results, BurinPreviewResult, i);
    BurinDatum *datum = runner ? burin_runner_get_value(runner, result->id) : NULL;
    if (datum)
      result->datum = burin_datum_ref(datum);
    else if (!(result->datum = fetch(self, sources, result->id, cancellable, error)))
      return FALSE;
  }
  return TRUE;
}
