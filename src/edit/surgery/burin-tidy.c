/* Puts names, order and stored types right after an edit. */
#include "edit/surgery/burin-tidy.h"

#include "edit/surgery/burin-surgery.h"

void
burin_graph_sort(BurinGraph *graph)
{
  guint n_sorted;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted);
  if (n_sorted == nodes->len)
    burin_list_assign(burin_graph_get_nodes(graph), nodes);
}

void
burin_graph_number_nodes(BurinGraph *graph, guint first_id)
{
  /* From each name to the last number tried after it. */
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) late = g_ptr_array_new();
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_object_get_id(node) >= first_id && *burin_node_get_name(node))
      g_ptr_array_add(late, node);
  if (late->len == 0)
    return;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_object_get_id(node) < first_id)
      g_hash_table_insert(names, (gpointer)burin_node_get_name(node), NULL);

  g_autoptr(GPtrArray) clashing = g_ptr_array_new();
  for (guint i = 0; i < late->len; i++) {
    if (g_hash_table_contains(names, burin_node_get_name(late->pdata[i])))
      g_ptr_array_add(clashing, late->pdata[i]);
    else
      g_hash_table_insert(names, (gpointer)burin_node_get_name(late->pdata[i]), NULL);
  }
  for (guint i = 0; i < clashing->len; i++) {
    const char *stem = burin_node_get_name(clashing->pdata[i]);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(names, stem));
    g_autofree char *name = NULL;
    while (!name || g_hash_table_contains(names, name)) {
      g_free(name);
      name = g_strdup_printf("%s_%u", stem, ++number);
    }
    g_hash_table_insert(names, (gpointer)stem, GUINT_TO_POINTER(number));
    burin_object_set_text(clashing->pdata[i], BURIN_TEXT_NAME, name);
    g_hash_table_insert(names, (gpointer)burin_node_get_name(clashing->pdata[i]), NULL);
  }
}

/* A file links by name. Returns what a use of @value in @graph must be for the two to agree. */
static BurinValue *
reconcile(BurinGraph *graph, BurinValue *value)
{
  BurinGraph *home = value ? burin_value_get_graph(value) : graph;
  if (home == graph)
    return value;
  BurinValue *named;
  while ((named = burin_graph_find_value(graph, burin_value_get_name(value))) && home &&
         burin_value_get_graph(named) != home)
    burin_value_rename_unique(named);
  return !home && named ? named : value;
}

static void
reconcile_names(BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
      burin_node_set_input(node, i, reconcile(graph, burin_node_get_input(node, i)));
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    burin_declaration_set_value(output, reconcile(graph, burin_declaration_get_value(output)));
}

/* A body's node may reuse the name of an outer value only while that is defined after the body. */
static void
rename_hiding_values(BurinGraph *graph, guint64 revision)
{
  BurinGraph *outer = burin_graph_get_outer(graph);
  if (!outer)
    return;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      BurinValue *hidden =
          value ? burin_graph_find_value(outer, burin_value_get_name(value)) : NULL;
      if (!hidden || burin_object_get_revision(burin_value_get_graph(hidden)) <= revision)
        continue;
      BurinGraph *home = burin_value_get_graph(hidden);
      BurinList *nodes = burin_graph_get_nodes(home);
      if (burin_list_find(nodes, burin_value_get_producer(hidden)) <
          burin_list_find(nodes, burin_node_get_ancestor_in(node, home)))
        burin_value_rename_unique(value);
    }
  }
}

void
burin_model_tidy(BurinModel *model, BurinAnalysis *before, guint first_new_id,
                 gboolean keeps_meaning)
{
  guint64 revision = burin_analysis_get_revision(before);
  guint64 edited_revision = burin_model_get_revision(model);
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    reconcile_names(graphs->pdata[i]);
  for (guint i = 0; i < graphs->len; i++) {
    if (burin_object_get_deep_revision(graphs->pdata[i]) > revision) {
      burin_graph_sort(graphs->pdata[i]);
      burin_graph_number_nodes(graphs->pdata[i], first_new_id);
    }
    rename_hiding_values(graphs->pdata[i], revision);
  }
  burin_model_renew_stored_types(model, before, edited_revision, keeps_meaning);
}
