/* Brings an object or a scope into sight, by opening whatever hides it. */
#include "app/canvas/burin-canvas-private.h"

static gboolean
open_key(BurinCanvas *self, const char *key)
{
  int item = self->scene != NULL ? burin_scene_find_key(self->scene, key) : -1;
  gboolean shown = item >= 0 && burin_scene_item(self->scene, item)->open;

  if (!shown)
    burin_view_set_open(self->view, key, TRUE);
  return !shown;
}

/* Has its fold show @scope, if that is a layer. Returns whether the view changed. */
static gboolean
choose_layer(BurinCanvas *self, const BurinScope *scope)
{
  if (scope->layer < 0 || (int)burin_view_get_layer(self->view, scope->parent) == scope->layer)
    return FALSE;
  burin_view_show_layer(self->view, scope);
  return TRUE;
}

/* Opens @scope and those around it. Returns whether the view changed. */
static gboolean
open_scopes(BurinCanvas *self, const BurinScope *scope, gboolean on_view)
{
  gboolean changed = FALSE;

  for (; scope->parent != NULL; scope = scope->parent) {
    if (on_view && g_strcmp0(scope->key, self->view->scope) == 0)
      return changed;
    if (burin_view_folds(self->view))
      changed |= choose_layer(self, scope);
    if ((self->view->show & BURIN_SHOW_SCOPES) &&
        (burin_view_folds(self->view) || scope->kind != BURIN_SCOPE_FOLDING))
      changed |= open_key(self, scope->key);
  }
  if (on_view && self->view->scope != NULL) {
    g_clear_pointer(&self->view->scope, g_free);
    changed = self->starts_over = TRUE;
  }
  return changed;
}

static const BurinScope *
scope_of(BurinCanvas *self, BurinNode *node)
{
  BurinGraph *graph = burin_node_get_graph(node);

  return burin_scopes_get_scope(burin_document_get_scopes(self->document, graph),
                                burin_list_find(burin_graph_get_nodes(graph), node));
}

/* Opens all from @scope of @graph outwards, or goes to the graph if it is out of reach. */
static gboolean
open_way_to(BurinCanvas *self, BurinGraph *graph, const BurinScope *scope)
{
  BurinGraph *on_view = burin_canvas_get_graph(self);
  gboolean changed = FALSE;

  while (graph != on_view && burin_graph_get_owner(graph) != NULL) {
    BurinNode *owner = burin_graph_get_owner(graph);
    g_autofree char *key = burin_view_dup_node_key(burin_object_get_id(owner));

    changed |= open_scopes(self, scope, FALSE) | open_key(self, key);
    graph = burin_node_get_graph(owner);
    scope = scope_of(self, owner);
  }
  if (graph != on_view) {
    gboolean is_main = burin_graph_get_function(graph) == NULL;

    self->view->graph = is_main ? 0 : burin_object_get_id(graph);
    g_clear_pointer(&self->view->scope, g_free);
    changed = self->starts_over = TRUE;
  }
  return open_scopes(self, scope, TRUE) || changed;
}

/* The node at which an object is drawn, or NULL if it stands in its graph by itself. */
static BurinNode *
find_host(BurinCanvas *self, gpointer object)
{
  BurinNode *node = BURIN_IS_NODE(object) ? object : NULL;
  BurinValue *value = BURIN_IS_VALUE(object) ? object : NULL;

  if (value != NULL)
    node = burin_value_get_producer(value);
  else if (node != NULL)
    value = burin_node_get_output(node, 0);
  for (int hops = 0; hops < 8 && value != NULL; hops++) {
    gboolean is_row =
        burin_value_find_constant(value) != NULL && !(self->view->show & BURIN_SHOW_CONSTANT_NODES);
    if (!is_row || burin_value_get_n_uses(value) == 0 || burin_value_get_output(value) != NULL)
      break;
    node = burin_value_get_uses(value)[0].node;
    value = burin_node_get_output(node, 0);
  }
  return node;
}

/* The edge that leaves a pair is on view as it is. Returns whether the view changed. */
static gboolean
unfold_pair_around(BurinCanvas *self, BurinNode *host, gpointer object)
{
  BurinQuantisePair pair;

  if (!burin_node_find_quantise_pair(host, &pair) || object == pair.result ||
      burin_view_unfolds_pair(self->view, &pair))
    return FALSE;
  burin_view_unfold_pair(self->view, &pair, TRUE);
  return TRUE;
}

static void
bring_into_sight(BurinCanvas *self, gpointer object, gboolean as_selection)
{
  guint slot;
  BurinNode *host = as_selection ? burin_document_get_selected_use(self->document, &slot) : NULL;
  int item = self->scene != NULL ? burin_scene_find(self->scene, burin_object_get_id(object)) : -1;
  gboolean changed = FALSE;

  if (BURIN_IS_FUNCTION(object))
    object = burin_function_get_body(object);
  if (BURIN_IS_GRAPH(object)) {
    burin_canvas_enter(self, burin_object_get_id(object), NULL);
    return;
  }
  if (host == NULL)
    host = find_host(self, object);

  BurinGraph *graph = NULL;

  if (host != NULL)
    graph = burin_node_get_graph(host);
  else if (BURIN_IS_VALUE(object))
    graph = burin_value_get_graph(object);

  gboolean shown = item >= 0 && self->laying_out == NULL &&
                   burin_scene_item(self->scene, item)->id == burin_object_get_id(object) &&
                   burin_scene_item(self->scene, item)->kind != BURIN_ITEM_OUTER;

  if (graph != NULL && !shown)
    changed = open_way_to(
        self, graph,
        host != NULL ? scope_of(self, host)
                     : burin_scopes_get_root(burin_document_get_scopes(self->document, graph)));
  changed |= unfold_pair_around(self, host, object);
  self->wanted = burin_object_get_id(host != NULL ? (gpointer)host : object);
  self->wants_selection = FALSE;
  if (changed)
    burin_canvas_update(self);
  burin_canvas_show_wanted(self);
}

void
burin_canvas_show_object(BurinCanvas *self, guint id)
{
  gpointer object = burin_model_lookup(burin_document_get_model(self->document), id);

  if (object != NULL)
    bring_into_sight(self, object, FALSE);
}

void
burin_canvas_reveal_selection(BurinCanvas *self)
{
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  gpointer object = burin_document_get_selected(self->document, 0);

  if (scope == NULL) {
    if (object != NULL)
      bring_into_sight(self, object, TRUE);
    return;
  }
  if (g_strcmp0(scope->key, self->view->scope) == 0)
    return;
  if (!(self->view->show & BURIN_SHOW_SCOPES)) {
    bring_into_sight(self, scope->nodes->pdata[0], FALSE);
    return;
  }
  self->wants_selection = TRUE;
  if (burin_canvas_get_selected_item(self) < 0 &&
      ((burin_view_folds(self->view) && choose_layer(self, scope)) |
       open_way_to(self, burin_node_get_graph(scope->nodes->pdata[0]), scope->parent)))
    burin_canvas_update(self);
  burin_canvas_show_wanted(self);
}
