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

enum { FEEDS_THEM = 1, FED_BY_THEM = 2, FED_BY_INPUTS = 4, KEPT = 8 };

static void
mark_reach(guint8 *reach, BurinModel *model, GPtrArray *starts, guint8 mark)
{
  g_autoptr(GArray) ids = burin_trace(model, starts, mark != FEEDS_THEM);

  for (guint i = 0; i < ids->len; i++)
    reach[g_array_index(ids, guint, i)] |= mark;
}

/* Keeps too what only prepares a weight for @nodes, such as its DequantizeLinear. Extracting
 * brings the mere constants by itself. */
static void
keep_preparers(guint8 *reach, GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++) {
    g_autoptr(GPtrArray) reads = burin_node_dup_reads(nodes->pdata[i]);

    for (guint j = 0; j < reads->len; j++) {
      BurinNode *producer = reads->pdata[j] ? burin_value_get_producer(reads->pdata[j]) : NULL;

      if (producer == NULL || burin_node_is_mere_constant(producer) ||
          (reach[burin_object_get_id(producer)] & (FED_BY_INPUTS | KEPT)))
        continue;
      reach[burin_object_get_id(producer)] |= KEPT;
      g_ptr_array_add(nodes, producer);
    }
  }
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
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  GPtrArray *nodes = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(burin_model_get_graph(model)))
    if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
      g_ptr_array_add(inputs, burin_declaration_get_value(entry));
  mark_reach(reach, model, own, FEEDS_THEM);
  mark_reach(reach, model, own, FED_BY_THEM);
  mark_reach(reach, model, inputs, FED_BY_INPUTS);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    guint8 *marks = &reach[burin_object_get_id(node)];
    gboolean comes_before = from_inputs && !burin_node_is_mere_constant(node);

    if ((*marks & FEEDS_THEM) && ((*marks & FED_BY_THEM) || comes_before)) {
      *marks |= KEPT;
      g_ptr_array_add(nodes, node);
    }
  }
  /* In a body, what no input of the model feeds may still change with each iteration. */
  if (graph == burin_model_get_graph(model))
    keep_preparers(reach, nodes);
  return nodes;
}
