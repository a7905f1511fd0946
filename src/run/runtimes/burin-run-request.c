/* Builds and copies requests for a run. */

#include "run/runtimes/burin-run-request.h"

#include "run/burin-plan.h"

BurinRunRequest *
burin_run_request_new(BurinModel *model)
{
  BurinRunRequest *self = g_new(BurinRunRequest, 1);
  *self = (BurinRunRequest){
      .model = g_object_ref(model),
      .given = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_datum_unref),
      .wanted = g_array_sized_new(FALSE, FALSE, sizeof(guint), 1),
      .skipped = g_array_new(FALSE, FALSE, sizeof(guint)),
  };
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(burin_model_get_graph(model)))
    burin_run_request_want(self, burin_declaration_get_value(output));
  return self;
}

BurinRunRequest *
burin_run_request_copy(const BurinRunRequest *self)
{
  BurinRunRequest *copy = burin_run_request_new(self->model);
  g_array_set_size(copy->wanted, 0);
  g_array_append_vals(copy->wanted, self->wanted->data, self->wanted->len);
  g_array_append_vals(copy->skipped, self->skipped->data, self->skipped->len);
  GHashTableIter iter;
  gpointer id;
  gpointer datum;
  g_hash_table_iter_init(&iter, self->given);
  while (g_hash_table_iter_next(&iter, &id, &datum))
    burin_run_request_give(copy, GPOINTER_TO_UINT(id), datum);
  return copy;
}

void
burin_run_request_free(BurinRunRequest *self)
{
  g_object_unref(self->model);
  g_hash_table_unref(self->given);
  g_array_unref(self->wanted);
  g_array_unref(self->skipped);
  g_free(self);
}

void
burin_run_request_give(BurinRunRequest *self, guint value_id, BurinDatum *datum)
{
  if (datum != NULL)
    g_hash_table_insert(self->given, GUINT_TO_POINTER(value_id), burin_datum_ref(datum));
  else
    g_hash_table_remove(self->given, GUINT_TO_POINTER(value_id));
}

BurinDatum *
burin_run_request_get_given(const BurinRunRequest *self, guint value_id)
{
  return g_hash_table_lookup(self->given, GUINT_TO_POINTER(value_id));
}

void
burin_run_request_want(BurinRunRequest *self, BurinValue *value)
{
  guint id = burin_object_get_id(value);
  g_array_append_val(self->wanted, id);
}

void
burin_run_request_want_outputs(BurinRunRequest *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) != NULL)
      burin_run_request_want(self, burin_node_get_output(node, i));
}

gboolean
burin_run_request_wants_inner(const BurinRunRequest *self)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  for (guint i = 0; i < self->wanted->len; i++) {
    BurinValue *value = burin_model_lookup(self->model, g_array_index(self->wanted, guint, i));
    if (burin_value_get_producer(value) != NULL &&
        (burin_value_get_graph(value) != graph || burin_value_get_output(value) == NULL))
      return TRUE;
  }
  return FALSE;
}

static gboolean
are_same_ids(const GArray *a, const GArray *b)
{
  return a->len == b->len && (a->len == 0 || memcmp(a->data, b->data, a->len * sizeof(guint)) == 0);
}

static gboolean
is_plain_input(BurinModel *model, guint id)
{
  BurinValue *value = burin_model_lookup(model, id);
  return value != NULL && burin_value_get_input(value) != NULL &&
         !burin_value_is_initializer(value) &&
         burin_value_get_graph(value) == burin_model_get_graph(model);
}

gboolean
burin_run_request_differs_only_in_inputs(const BurinRunRequest *a, const BurinRunRequest *b)
{
  if (a->model != b->model || !are_same_ids(a->wanted, b->wanted) ||
      !are_same_ids(a->skipped, b->skipped) ||
      g_hash_table_size(a->given) != g_hash_table_size(b->given))
    return FALSE;
  GHashTableIter iter;
  gpointer id;
  gpointer datum;
  g_hash_table_iter_init(&iter, a->given);
  while (g_hash_table_iter_next(&iter, &id, &datum)) {
    BurinDatum *other = g_hash_table_lookup(b->given, id);
    if (other == NULL || (other != datum && !is_plain_input(a->model, GPOINTER_TO_UINT(id))))
      return FALSE;
  }
  return TRUE;
}

GPtrArray *
burin_run_request_dup_nodes(const BurinRunRequest *self)
{
  guint n_ids = burin_model_get_n_ids(self->model);
  g_autofree guint8 *marks = g_new0(guint8, n_ids);
  for (guint id = 0; id < n_ids; id++)
    marks[id] = burin_run_request_get_given(self, id) != NULL ? BURIN_PLAN_GIVEN : 0;
  for (guint i = 0; i < self->wanted->len; i++)
    marks[g_array_index(self->wanted, guint, i)] |= BURIN_PLAN_WANTED;
  burin_plan_mark_required(self->model, marks);

  BurinPlan *plan = burin_plan_new(burin_model_get_graph(self->model), marks, FALSE);
  GPtrArray *nodes = g_ptr_array_sized_new(plan->n_steps);
  for (guint i = 0; i < plan->n_steps; i++)
    g_ptr_array_add(nodes, plan->steps[i].node);
  burin_plan_free(plan);
  return nodes;
}

BurinNode *
burin_model_find_random_node(BurinModel *model)
{
  for (guint id = 1; id < burin_model_get_n_ids(model); id++) {
    gpointer node = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(node) && burin_node_is_random(node))
      return node;
  }
  return NULL;
}

void
burin_runner_give_values(BurinRunner *runner, const BurinRunRequest *request)
{
  GHashTableIter iter;
  gpointer id;
  gpointer datum;
  g_hash_table_iter_init(&iter, request->given);
  while (g_hash_table_iter_next(&iter, &id, &datum))
    burin_runner_set_value(runner, GPOINTER_TO_UINT(id), datum);
}

void
burin_runner_set_request(BurinRunner *runner, const BurinRunRequest *request)
{
  burin_runner_give_values(runner, request);
  for (guint i = 0; i < request->skipped->len; i++)
    burin_runner_set_skipped(runner, g_array_index(request->skipped, guint, i), TRUE);
  burin_runner_set_wanted(runner, (guint *)request->wanted->data, request->wanted->len);
}
