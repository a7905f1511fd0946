/* Decides which boxes and edges a view of a model has. */
#include "render/burin-badges.h"
#include "render/burin-fold-card.h"
#include "render/burin-scene-builder.h"
#include "render/burin-scene-colours.h"

#define NONE BURIN_LAYOUT_NONE
#define MAX_ITEMS_TO_OPEN_CALLS 300000 /* calls within calls can multiply without bound */
#define LARGE_GRAPH 2000
#define MAX_SHAPE_ELEMENTS 64

static void add_graph(BurinSceneBuilder *self, BurinGraph *graph, int parent);

int
burin_scene_builder_add_item(BurinSceneBuilder *self, int parent, const BurinItem *item,
                             BurinPoint size)
{
  g_array_append_vals(self->scene->items, item, 1);
  g_array_set_size(self->n_nets, self->scene->items->len);
  return burin_layout_add_box(self->scene->layout, parent, size.x, size.y);
}

void
burin_scene_builder_locate(BurinSceneBuilder *self, gpointer object, int item)
{
  if (object != NULL)
    self->scene->item_of[burin_object_get_id(object)] = item;
}

void
burin_scene_builder_define(BurinSceneBuilder *self, BurinValue *value, int item)
{
  if (value == NULL)
    return;
  self->source_of[burin_object_get_id(value)] = item;
  self->net_of[burin_object_get_id(value)] = NONE;
  burin_scene_builder_locate(self, value, item);
}

int
burin_scene_builder_add_value(BurinSceneBuilder *self, int parent, BurinItemKind kind,
                              BurinValue *value)
{
  BurinItem item = {.kind = kind, .id = burin_object_get_id(value)};
  BurinPoint size = burin_card_fill_value(self->scene, &item, value);

  return burin_scene_builder_add_item(self, parent, &item, size);
}

static gboolean
is_shape(const BurinSceneBuilder *self, BurinValue *value)
{
  return self->roles[burin_object_get_id(value)] == BURIN_ROLE_SHAPE;
}

/* Whether all that the node computes comes from shapes and constants, and is as small as they. */
static gboolean
computes_shapes(BurinSceneBuilder *self, BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);
  gboolean any_shape = FALSE;

  if (burin_node_is(node, "Shape") || burin_node_is(node, "Size"))
    return TRUE;
  if (output == NULL || burin_node_get_subgraph(node, 0) != NULL)
    return FALSE;

  const BurinFact *fact = burin_analysis_get_fact(self->scene->analysis, output);

  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input != NULL && is_shape(self, input))
      any_shape = TRUE;
    else if (input != NULL && burin_value_find_constant(input) == NULL)
      return FALSE;
  }
  if (fact == NULL || !burin_type_is_tensor(fact->type))
    return FALSE;

  BurinDim count = burin_type_count(fact->type);

  return burin_dim_is_constant(count) && count.value <= MAX_SHAPE_ELEMENTS &&
         (any_shape || (fact->tensor != NULL && !burin_dtype_is_float(fact->type->dtype) &&
                        burin_value_find_constant(output) == NULL));
}

static gboolean
assign_roles(BurinSceneBuilder *self, BurinNode *node)
{
  gboolean minor = computes_shapes(self, node);

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    if (output != NULL)
      self->roles[burin_object_get_id(output)] = minor ? BURIN_ROLE_SHAPE : BURIN_ROLE_DATA;
  }
  return minor;
}

/* Whether the value shows as a row inside the nodes that use it. */
static gboolean
is_row(const BurinSceneBuilder *self, BurinValue *value)
{
  if (burin_value_get_output(value) != NULL)
    return FALSE;
  value = burin_scene_get_origin(self->scene, value);
  if (burin_value_get_output(value) != NULL)
    return FALSE;
  if (burin_value_find_constant(value) != NULL)
    return !(self->view->show & BURIN_SHOW_CONSTANT_NODES);
  return is_shape(self, value) && !(self->view->show & BURIN_SHOW_SHAPE_ARITHMETIC);
}

static gboolean
is_folded(const BurinSceneBuilder *self, BurinNode *node)
{
  BurinValue *output = burin_node_get_output(node, 0);

  if (burin_scene_get_badge(self->scene, burin_object_get_id(node)) != NULL)
    return TRUE;
  return burin_node_get_n_outputs(node) == 1 && output != NULL &&
         burin_value_get_n_uses(output) > 0 && is_row(self, output);
}

/* What is folded away is found at the first box that uses it. */
static void
locate_folded(BurinSceneBuilder *self, BurinValue *value, int item)
{
  g_autoptr(GPtrArray) stack = g_ptr_array_new();

  g_ptr_array_add(stack, value);
  while (stack->len > 0) {
    value = g_ptr_array_remove_index(stack, stack->len - 1);
    if (value == NULL || burin_scene_find(self->scene, burin_object_get_id(value)) != NONE ||
        !is_row(self, value))
      continue;

    BurinNode *producer = burin_value_get_producer(value);

    burin_scene_builder_locate(self, value, item);
    burin_scene_builder_locate(self, producer, item);
    g_ptr_array_add(stack, burin_scene_get_origin(self->scene, value));
    for (guint i = 0; producer != NULL && i < burin_node_get_n_inputs(producer); i++)
      g_ptr_array_add(stack, burin_node_get_input(producer, i));
  }
}

static void
use(BurinSceneBuilder *self, BurinValue *value, int sink, BurinNode *node, int slot)
{
  if (value != NULL && is_row(self, value))
    locate_folded(self, value, sink);
  else if (value != NULL)
    burin_scene_builder_wire(self, value, sink, node, slot);
}

/* Everything inside a closed node is found at the box that hides it. */
static void
locate_inner(BurinSceneBuilder *self, BurinNode *node, int item)
{
  BurinGraph *graph;

  for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++) {
    BURIN_FOR_EACH (BurinNode, inner, burin_graph_get_nodes(graph)) {
      burin_scene_builder_locate(self, inner, item);
      for (guint i = 0; i < burin_node_get_n_outputs(inner); i++)
        burin_scene_builder_locate(self, burin_node_get_output(inner, i), item);
      locate_inner(self, inner, item);
    }
  }
}

static void
wire_closed_node(BurinSceneBuilder *self, BurinNode *node, int item)
{
  burin_scene_builder_locate(self, node, item);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    use(self, burin_node_get_input(node, i), item, node, i);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    burin_scene_builder_define(self, burin_node_get_output(node, i), item);
  if (burin_node_get_subgraph(node, 0) == NULL)
    return;

  g_autoptr(GPtrArray) captures = g_ptr_array_new();

  burin_node_collect_captures(node, captures);
  for (guint i = 0; i < captures->len; i++)
    use(self, captures->pdata[i], item, node, -1);
  locate_inner(self, node, item);
}

static int
item_of_entry(const BurinSceneBuilder *self, BurinList *entries, guint index)
{
  BurinDeclaration *entry = burin_list_at(entries, index);

  return entry != NULL ? burin_scene_find(self->scene, burin_object_get_id(entry)) : NONE;
}

/* Where the node's inputs and outputs are known to match its body's, wires run right to those. */
static void
wire_open_node(BurinSceneBuilder *self, BurinNode *node, int item, BurinGraph *body)
{
  guint first_output = burin_node_is(node, "Loop") ? 1 : 0;

  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    int formal = body != NULL ? item_of_entry(self, burin_graph_get_inputs(body), i) : NONE;
    use(self, burin_node_get_input(node, i), formal != NONE ? formal : item, node, i);
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    int formal =
        body != NULL ? item_of_entry(self, burin_graph_get_outputs(body), i + first_output) : NONE;
    burin_scene_builder_define(self, burin_node_get_output(node, i),
                               formal != NONE ? formal : item);
  }
}

static void
open_node(BurinSceneBuilder *self, BurinNode *node, int item, BurinFunction *callee)
{
  BurinGraph *graph = burin_node_get_subgraph(node, 0);
  BurinGraph *matching = NULL;

  burin_scene_builder_locate(self, node, item);
  self->depth++;
  if (graph == NULL) {
    guint from = self->pending->len;

    matching = burin_function_get_body(callee);
    g_ptr_array_add(self->calls, callee);
    add_graph(self, matching, item);
    burin_scene_builder_resolve(self, from, item);
    g_ptr_array_remove(self->calls, callee);
  } else if (burin_node_get_subgraph(node, 1) == NULL) {
    add_graph(self, graph, item);
    if (burin_node_is(node, "Loop") || burin_node_is(node, "SequenceMap") ||
        (burin_node_is(node, "Scan") && burin_node_get_opset(node) > 8))
      matching = graph;
  } else {
    for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++) {
      BurinItem body = {.kind = BURIN_ITEM_BODY, .id = burin_object_get_id(graph), .open = TRUE};
      BurinPoint size = burin_card_fill_body(self->scene, &body, graph);
      add_graph(self, graph, burin_scene_builder_add_item(self, item, &body, size));
    }
  }
  self->depth--;
  wire_open_node(self, node, item, matching);
}

static void
add_node(BurinSceneBuilder *self, BurinNode *node, int parent, const char *caption, gboolean minor)
{
  BurinItem item = {
      .kind = BURIN_ITEM_NODE,
      .id = burin_object_get_id(node),
      .caption = caption,
      .minor = minor,
  };
  gboolean nests = burin_node_get_subgraph(node, 0) != NULL;
  BurinFunction *callee = nests ? NULL : burin_node_get_callee(node);
  BurinShow show = self->view->show;

  if (nests || callee != NULL) {
    g_autofree char *key = burin_view_dup_node_key(item.id);
    gboolean may_open =
        nests || (!g_ptr_array_find(self->calls, callee, NULL) && self->depth < BURIN_MAX_NESTING &&
                  self->scene->items->len < MAX_ITEMS_TO_OPEN_CALLS);

    item.minor = FALSE;
    item.key = g_string_chunk_insert(self->scene->text, key);
    item.open = may_open &&
                burin_view_is_open(self->view, key,
                                   (show & (nests ? BURIN_SHOW_SUBGRAPHS : BURIN_SHOW_FUNCTIONS)));
  }
  for (guint i = 0; (show & BURIN_SHOW_WEIGHTS) && i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input != NULL && is_row(self, input))
      burin_card_add_constant(self->scene, &item, node, i);
  }

  BurinPoint size = burin_card_fill_node(self->scene, &item, node);
  int index = burin_scene_builder_add_item(self, parent, &item, size);

  if (item.open)
    open_node(self, node, index, callee);
  else
    wire_closed_node(self, node, index);
}

/* Only a whole stack is one box: of a part of it, each layer shows by itself. */
static gboolean
shows_as_fold(const BurinSceneBuilder *self, const BurinScope *scope)
{
  GHashTable *only = self->view->only;

  if (!self->folds || !scope->repeats)
    return FALSE;
  if (only == NULL || burin_node_get_graph(scope->nodes->pdata[0]) != self->scene->graph)
    return TRUE;
  for (guint i = 0; i < scope->nodes->len; i++)
    if (!burin_node_is_mere_constant(scope->nodes->pdata[i]) &&
        !g_hash_table_contains(only, GUINT_TO_POINTER(burin_object_get_id(scope->nodes->pdata[i]))))
      return FALSE;
  return TRUE;
}

/* One box for all the layers of the open fold @parent that lie on the side of @layer. */
static void
add_hidden_layers(BurinSceneBuilder *self, const BurinScope *layer, int parent, int *items)
{
  const GPtrArray *layers = layer->parent->children;
  guint shown = burin_scene_item(self->scene, parent)->first_layer;
  gboolean comes_before = layer->layer < (int)shown;
  BurinItem item = {
      .kind = BURIN_ITEM_LAYERS,
      .fold = layer->parent,
      .first_layer = comes_before ? 0 : shown + 1,
      .n_layers = comes_before ? shown : layers->len - shown - 1,
  };
  BurinPoint size = burin_card_fill_hidden_layers(self->scene, &item);
  int index = burin_scene_builder_add_item(self, parent, &item, size);

  for (guint i = item.first_layer; i < item.first_layer + item.n_layers; i++)
    items[((const BurinScope *)layers->pdata[i])->index] = index;
}

static gboolean
opens_by_default(const BurinSceneBuilder *self, const BurinScope *scope, const BurinItem *around)
{
  if (around != NULL && around->folds)
    return TRUE;
  if (self->view->open_scopes != BURIN_OPEN_SOME)
    return self->view->open_scopes == BURIN_OPEN_ALL;
  if (!self->folds || (scope->layer >= 0 && self->view->only == NULL))
    return scope->opens;
  return scope->opens_folded || (scope->repeats && !shows_as_fold(self, scope));
}

/* The innermost item around a node of @scope: an open group, or the closed one that hides it. */
static int
ensure_scope_item(BurinSceneBuilder *self, const BurinScope *scope, int *items)
{
  if (items[scope->index] != G_MAXINT)
    return items[scope->index];

  int parent = ensure_scope_item(self, scope->parent, items);
  const BurinItem *around = parent != NONE ? burin_scene_item(self->scene, parent) : NULL;
  BurinItem item = {.kind = BURIN_ITEM_SCOPE, .scope = scope, .key = scope->key};

  if (around != NULL && !around->open)
    return items[scope->index] = parent;
  if (around != NULL && around->fold == scope->parent && scope->layer != (int)around->first_layer) {
    add_hidden_layers(self, scope, parent, items);
    return items[scope->index];
  }
  item.folds = shows_as_fold(self, scope);
  if (scope->kind == BURIN_SCOPE_FOLDING && !item.folds && (!self->folds || scope->repeats))
    return items[scope->index] = parent;
  item.open = burin_view_is_open(self->view, scope->key, opens_by_default(self, scope, around));
  if (item.folds) {
    item.fold = scope;
    item.first_layer = item.open ? burin_view_get_layer(self->view, scope) : 0;
    item.n_layers = item.open ? 1 : scope->children->len;
  }

  BurinPoint size = (item.folds ? burin_card_fill_fold : burin_card_fill_scope)(self->scene, &item);

  return items[scope->index] = burin_scene_builder_add_item(self, parent, &item, size);
}

/* A flat view wants to know the layers only to give connectors to what feeds them all. In a large
 * graph those edges are so long or so many that they get connectors anyway. */
static gboolean
needs_folds(const BurinSceneBuilder *self, BurinGraph *graph)
{
  return (self->view->show & BURIN_SHOW_SCOPES) || self->view->scope != NULL ||
         burin_list_length(burin_graph_get_nodes(graph)) <= LARGE_GRAPH;
}

BurinScopes *
burin_scene_builder_get_scopes(BurinSceneBuilder *self, BurinGraph *graph)
{
  BurinScopes *scopes = g_hash_table_lookup(self->scene->scopes, graph);

  if (scopes == NULL) {
    scopes = self->view->is_as_named || !needs_folds(self, graph)
                 ? burin_scopes_new_as_named(graph)
                 : burin_scopes_new(graph, self->groups);
    g_hash_table_insert(self->scene->scopes, graph, scopes);
  }
  return scopes;
}

/* Those of @top alone, and of them those in @only, if given. */
static void
add_nodes(BurinSceneBuilder *self, BurinGraph *graph, int parent, const BurinScope *top,
          GHashTable *only)
{
  BurinScopes *scopes = burin_scene_builder_get_scopes(self, graph);
  BurinList *nodes = burin_graph_get_nodes(graph);
  g_autofree int *items = g_new(int, burin_scopes_get_count(scopes));

  for (guint i = 0; i < burin_scopes_get_count(scopes); i++)
    items[i] = i == top->index || !(self->view->show & BURIN_SHOW_SCOPES) ? parent : G_MAXINT;
  for (guint i = 0; i < burin_list_length(nodes); i++) {
    BurinNode *node = burin_list_at(nodes, i);
    const BurinScope *scope = burin_scopes_get_scope(scopes, i);
    gboolean minor = assign_roles(self, node);

    if (is_folded(self, node) || !burin_scope_is_within(scope, top) ||
        (only != NULL && !g_hash_table_contains(only, GUINT_TO_POINTER(burin_object_get_id(node)))))
      continue;

    int around = ensure_scope_item(self, scope, items);

    if (around == NONE || burin_scene_item(self->scene, around)->open)
      add_node(self, node, around, burin_scopes_get_caption(scopes, i), minor);
    else
      wire_closed_node(self, node, around);
  }
}

static void
add_graph(BurinSceneBuilder *self, BurinGraph *graph, int parent)
{
  g_autoptr(GPtrArray) weights = g_ptr_array_new();

  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (!is_row(self, value) || burin_value_get_n_uses(value) == 0)
      g_ptr_array_add(weights, value);
  burin_scene_builder_add_inputs(self, graph, parent);
  burin_scene_builder_add_weights(self, graph, parent, weights);
  add_nodes(self, graph, parent, burin_scopes_get_root(burin_scene_builder_get_scopes(self, graph)),
            NULL);
  burin_scene_builder_add_outputs(self, graph, parent);
}

static gboolean
leaves_view(const BurinSceneBuilder *self, BurinValue *value)
{
  for (guint u = 0; u < burin_value_get_n_uses(value); u++) {
    BurinNode *user = burin_value_get_uses(value)[u].node;
    if (user == NULL || (burin_scene_find(self->scene, burin_object_get_id(user)) == NONE &&
                         !is_folded(self, user)))
      return TRUE;
  }
  return FALSE;
}

static void
add_part_of_graph(BurinSceneBuilder *self, BurinGraph *graph, const BurinScope *top)
{
  add_nodes(self, graph, NONE, top, self->view->only);
  for (guint n = 0; n < top->nodes->len; n++) {
    BurinNode *node = top->nodes->pdata[n];
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      if (value != NULL && self->source_of[burin_object_get_id(value)] != NONE &&
          leaves_view(self, value))
        burin_scene_builder_wire(self, value,
                                 burin_scene_builder_add_value(self, NONE, BURIN_ITEM_OUTER, value),
                                 NULL, -1);
    }
  }
  for (guint i = 0; i < self->scene->badges->len; i++) {
    const BurinQuantisePair *pair = &((BurinBadge *)self->scene->badges->pdata[i])->pair;
    if (burin_value_get_graph(pair->origin) == graph &&
        self->source_of[burin_object_get_id(pair->origin)] != NONE &&
        leaves_view(self, pair->result))
      burin_scene_builder_wire(
          self, pair->result,
          burin_scene_builder_add_value(self, NONE, BURIN_ITEM_OUTER, pair->result), NULL, -1);
  }
}

static int *
new_table(guint n_ids)
{
  return memset(g_new(int, n_ids), 0xff, n_ids * sizeof(int));
}

BurinScene *
burin_scene_new(BurinModel *model, BurinAnalysis *analysis, const BurinView *view)
{
  BurinScene *scene = g_atomic_rc_box_new0(BurinScene);
  gpointer graph = burin_model_lookup(model, view->graph);

  scene->analysis = burin_analysis_ref(analysis);
  scene->model = g_object_ref(model);
  scene->view = burin_view_copy(view);
  scene->graph = BURIN_IS_GRAPH(graph) ? graph : burin_model_get_graph(model);
  scene->layout = burin_layout_new(view->direction, view->engine);
  scene->items = g_array_new(FALSE, FALSE, sizeof(BurinItem));
  scene->rows = g_array_new(FALSE, FALSE, sizeof(BurinRow));
  scene->nets = g_array_new(FALSE, FALSE, sizeof(BurinNet));
  scene->edges = g_array_new(FALSE, FALSE, sizeof(BurinEdge));
  scene->n_ids = burin_model_get_n_ids(model);
  scene->item_of = new_table(scene->n_ids);
  scene->scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_scopes_free);
  scene->text = g_string_chunk_new(1 << 14);
  scene->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  burin_scene_find_badges(scene);

  g_autofree int *source_of = new_table(scene->n_ids);
  g_autofree int *net_of = new_table(scene->n_ids);
  g_autofree guint8 *roles = g_new0(guint8, scene->n_ids);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(BurinPendingUse));
  g_autoptr(GArray) last_sinks = g_array_new(FALSE, TRUE, sizeof(int));
  g_autoptr(GArray) n_nets = g_array_new(FALSE, TRUE, sizeof(int));
  g_autoptr(GPtrArray) calls = g_ptr_array_new();
  g_autoptr(GPtrArray) groups = burin_arrangement_dup_groups(view->arrangement);
  BurinSceneBuilder builder = {
      .scene = scene,
      .view = view,
      .folds = burin_view_folds(view),
      .groups = groups,
      .source_of = source_of,
      .net_of = net_of,
      .roles = roles,
      .pending = pending,
      .last_sinks = last_sinks,
      .n_nets = n_nets,
      .calls = calls,
  };
  BurinScopes *scopes = burin_scene_builder_get_scopes(&builder, scene->graph);
  const BurinScope *top = view->scope != NULL ? burin_scopes_find(scopes, view->scope) : NULL;

  /* A function that is on view cannot open inside itself. */
  if (burin_graph_get_function(scene->graph) != NULL)
    g_ptr_array_add(calls, burin_graph_get_function(scene->graph));
  if (top != NULL || view->only != NULL)
    add_part_of_graph(&builder, scene->graph, top != NULL ? top : burin_scopes_get_root(scopes));
  else
    add_graph(&builder, scene->graph, NONE);
  burin_scene_builder_resolve(&builder, 0, NONE);
  burin_scene_locate_badges(scene);
  burin_scene_sum_up_arithmetic(scene);
  burin_scene_mark_differences(scene);
  burin_scene_builder_arrange(&builder);
  return scene;
}
