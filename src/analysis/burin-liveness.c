/* Walks back from the outputs to what they need, and orders functions by their calls. */

#include "analysis/burin-liveness.h"

static gboolean
mark(gpointer object, guint8 *needed)
{
  if (!object || needed[burin_object_get_id(object)])
    return FALSE;
  needed[burin_object_get_id(object)] = TRUE;
  return TRUE;
}

static void
push_outputs(BurinGraph *graph, GPtrArray *pending)
{
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    g_ptr_array_add(pending, burin_declaration_get_value(output));
}

static void
mark_pending(GPtrArray *pending, guint8 *needed)
{
  while (pending->len > 0) {
    BurinValue *value = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    BurinNode *node = burin_value_get_producer(value);
    if (!mark(value, needed) || !mark(node, needed))
      continue;
    BurinGraph *subgraph;
    BurinFunction *callee = burin_node_get_callee(node);
    for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
      g_ptr_array_add(pending, burin_node_get_input(node, i));
    for (guint i = 0; (subgraph = burin_node_get_subgraph(node, i)); i++)
      push_outputs(subgraph, pending);
    if (mark(callee, needed))
      push_outputs(burin_function_get_body(callee), pending);
  }
}

void
burin_value_mark_needed(BurinValue *value, guint8 *needed)
{
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, value);
  mark_pending(pending, needed);
}

guint8 *
burin_model_dup_needed(BurinModel *model)
{
  guint8 *needed = g_new0(guint8, burin_model_get_n_ids(model));
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  push_outputs(burin_model_get_graph(model), pending);
  mark_pending(pending, needed);
  return needed;
}

GHashTable *
burin_model_dup_calls(BurinModel *model)
{
  GHashTable *calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      BurinFunction *callee = burin_node_get_callee(node);
      if (callee && !g_hash_table_contains(calls, callee))
        g_hash_table_insert(calls, callee, g_ptr_array_new());
      if (callee)
        g_ptr_array_add(g_hash_table_lookup(calls, callee), node);
    }
  }
  return calls;
}

static void
place_after_callers(BurinFunction *function, GHashTable *calls, guint8 *seen, GPtrArray *order,
                    guint depth)
{
  /* Inference does not follow a longer chain of calls either. */
  if (depth > BURIN_MAX_NESTING || !mark(function, seen))
    return;
  GPtrArray *callers = g_hash_table_lookup(calls, function);
  for (guint i = 0; callers && i < callers->len; i++)
    place_after_callers(burin_graph_get_function(burin_node_get_graph(callers->pdata[i])), calls,
                        seen, order, depth + 1);
  g_ptr_array_add(order, function);
}

GPtrArray *
burin_model_dup_functions_callers_first(BurinModel *model)
{
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  g_autofree guint8 *seen = g_new0(guint8, burin_model_get_n_ids(model));
  GPtrArray *order = g_ptr_array_new();
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    place_after_callers(function, calls, seen, order, 0);
  return order;
}
