/* Lists layers, and gathers the nodes of a run of them. */
#include "analysis/scopes/burin-layer-range.h"

#include "analysis/burin-search.h"

static void
collect_folded(const BurinScope *scope, GPtrArray *layers)
{
  for (guint i = 0; i < scope->children->len; i++) {
    if (scope->repeats)
      g_ptr_array_add(layers, scope->children->pdata[i]);
    else
      collect_folded(scope->children->pdata[i], layers);
  }
}

GPtrArray *
burin_scopes_dup_layers(BurinScopes *scopes)
{
  const BurinScope *scope = burin_scopes_get_root(scopes);
  GPtrArray *layers = g_ptr_array_new();

  collect_folded(scope, layers);
  if (layers->len > 0)
    return layers;
  while (scope->children->len == 1)
    scope = scope->children->pdata[0];
  g_ptr_array_extend(layers, scope->children, NULL, NULL);
  return layers;
}

enum { FEEDS_THEM = 1, FED_BY_THEM = 2 };

static void
mark_reach(guint8 *reach, BurinModel *model, GPtrArray *nodes, gboolean downstream)
{
  g_autoptr(GArray) ids = burin_trace(model, nodes, downstream);

  for (guint i = 0; i < ids->len; i++)
    reach[g_array_index(ids, guint, i)] |= downstream ? FED_BY_THEM : FEEDS_THEM;
}

GPtrArray *
burin_layers_dup_nodes(GPtrArray *layers, guint first, guint last, gboolean from_inputs)
{
  g_autoptr(GPtrArray) own = g_ptr_array_new();

  for (guint i = first; i <= last; i++)
    g_ptr_array_extend(own, ((BurinScope *)layers->pdata[i])->nodes, NULL, NULL);
  /* A constant that other layers read too would make all of those seem fed by these. */
  for (guint i = own->len; i-- > 0;)
    if (burin_node_is_mere_constant(own->pdata[i]) && own->len > 1)
      g_ptr_array_remove_index_fast(own, i);

  BurinGraph *graph = burin_node_get_graph(own->pdata[0]);
  BurinModel *model = burin_object_get_model(graph);
  g_autofree guint8 *reach = g_malloc0(burin_model_get_n_ids(model));
  guint8 wanted = from_inputs ? FEEDS_THEM : FEEDS_THEM | FED_BY_THEM;
  GPtrArray *nodes = g_ptr_array_new();

  mark_reach(reach, model, own, FALSE);
  mark_reach(reach, model, own, TRUE);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if ((reach[burin_object_get_id(node)] & wanted) == wanted)
      g_ptr_array_add(nodes, node);
  return nodes;
}
