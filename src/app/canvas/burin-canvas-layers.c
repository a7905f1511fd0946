/* Opens folds and families on the canvas, and steps from one layer of a fold to another. */
#include "app/canvas/burin-canvas-private.h"

#include "analysis/scopes/burin-counterparts.h"

/* The same fold in the live model; NULL if an edit has undone it since the scene was built. */
static const BurinScope *
find_live_fold(BurinCanvas *self, const BurinScope *fold, BurinScopes **scopes)
{
  guint id = burin_object_get_id(burin_node_get_graph(fold->nodes->pdata[0]));
  gpointer graph = burin_model_lookup(burin_document_get_model(self->document), id);

  if (!BURIN_IS_GRAPH(graph))
    return NULL;
  *scopes = burin_document_get_scopes(self->document, graph);

  const BurinScope *live = burin_scopes_find(*scopes, fold->key);

  return live != NULL && live->repeats ? live : NULL;
}

/* The child of @outer, which may be NULL, that has the counterpart of the first node of @scope. */
static const BurinScope *
find_twin_child(BurinScopes *scopes, BurinCounterparts *counterparts, const BurinScope *scope,
                const BurinScope *outer)
{
  for (guint i = 0; outer != NULL && i < scope->nodes->len; i++) {
    BurinNode *twin = burin_node_is_mere_constant(scope->nodes->pdata[i])
                          ? NULL
                          : burin_counterparts_find(counterparts, scope->nodes->pdata[i]);

    if (twin == NULL)
      continue;

    const BurinScope *found = burin_scopes_get_scope(
        scopes, burin_list_find(burin_graph_get_nodes(burin_node_get_graph(twin)), twin));

    while (found != NULL && found->parent != outer)
      found = found->parent;
    return found;
  }
  return NULL;
}

/* The scope in @to that stands for @scope of @from, and is as deep; or NULL. */
static const BurinScope *
find_twin_scope(BurinScopes *scopes, BurinCounterparts *counterparts, const BurinScope *scope,
                const BurinScope *from, const BurinScope *to)
{
  if (scope == from)
    return to;
  return find_twin_child(scopes, counterparts, scope,
                         find_twin_scope(scopes, counterparts, scope->parent, from, to));
}

/* What the user has opened or closed in one layer is so in the next. */
static void
carry_choices(BurinCanvas *self, BurinScopes *scopes, BurinCounterparts *counterparts,
              const BurinScope *from, const BurinScope *to)
{
  for (guint i = 0; i < from->children->len; i++) {
    const BurinScope *child = from->children->pdata[i];
    const BurinScope *twin = find_twin_child(scopes, counterparts, child, to);

    if (twin == NULL)
      continue;
    burin_view_set_open(self->view, twin->key,
                        burin_view_is_open(self->view, child->key, child->opens_folded));
    carry_choices(self, scopes, counterparts, child, twin);
  }
}

/* So that the inspector follows, and no edit hits a layer that is out of sight. */
static void
carry_selection(BurinCanvas *self, BurinScopes *scopes, BurinCounterparts *counterparts,
                const BurinScope *from, const BurinScope *to)
{
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));
  gboolean is_inside = FALSE;

  if (burin_scope_is_within(scope, from)) {
    const BurinScope *twin = find_twin_scope(scopes, counterparts, scope, from, to);

    burin_document_select_scope(self->document, (twin != NULL ? twin : to)->key);
    return;
  }
  for (guint i = 0; i < burin_document_get_n_selected(self->document); i++) {
    gpointer object = burin_document_get_selected(self->document, i);
    gboolean is_known = burin_counterparts_knows(counterparts, object);
    gpointer twin = is_known ? burin_counterparts_find(counterparts, object) : object;

    is_inside |= is_known;
    if (twin != NULL)
      g_array_append_vals(ids, &(guint){burin_object_get_id(twin)}, 1);
  }
  if (is_inside && ids->len == 0)
    burin_document_select_scope(self->document, to->key);
  else if (is_inside)
    burin_document_select_many(self->document, (guint *)ids->data, ids->len);
}

void
burin_canvas_show_layer(BurinCanvas *self, int index, int layer)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  BurinScopes *scopes = NULL;
  const BurinScope *fold = find_live_fold(self, item->fold, &scopes);

  if (fold == NULL || layer < 0 || layer >= (int)fold->children->len) {
    gtk_widget_error_bell(GTK_WIDGET(self));
    return;
  }

  const BurinScope *from = fold->children->pdata[burin_view_get_layer(self->view, fold)];
  const BurinScope *to = fold->children->pdata[layer];

  if (item->open && from != to) {
    g_autoptr(BurinCounterparts) counterparts = burin_counterparts_new(scopes, from, to);

    carry_choices(self, scopes, counterparts, from, to);
    carry_selection(self, scopes, counterparts, from, to);
  }
  burin_view_show_layer(self->view, to);
  self->anchor = index;
  self->holds = item->open ? BURIN_HOLD_CORNER : BURIN_HOLD_ENTRY;
  burin_canvas_update(self);
}

/* The one around the selection, else an open one, else any; or -1. */
static int
find_fold_to_step(BurinCanvas *self)
{
  int found = burin_scene_find_fold(self->scene, burin_canvas_get_selected_item(self));

  for (int wants_open = TRUE; wants_open >= FALSE; wants_open--)
    for (guint i = 0; found < 0 && i < self->scene->items->len; i++)
      if (burin_scene_item(self->scene, i)->folds &&
          burin_scene_item(self->scene, i)->open == wants_open)
        found = i;
  return found;
}

void
burin_canvas_step_layer(BurinCanvas *self, int step)
{
  int index = self->scene != NULL ? find_fold_to_step(self) : -1;

  if (index < 0) {
    gtk_widget_error_bell(GTK_WIDGET(self));
    return;
  }

  const BurinItem *item = burin_scene_item(self->scene, index);
  gboolean is_open = burin_view_is_open(self->view, item->key, item->open);

  burin_canvas_show_layer(self, index,
                          (int)burin_view_get_layer(self->view, item->fold) + (is_open ? step : 0));
}

void
burin_canvas_select_values(BurinCanvas *self, const GPtrArray *values)
{
  g_autofree guint *ids = g_new(guint, values->len);

  for (guint i = 0; i < values->len; i++)
    ids[i] = burin_object_get_id(values->pdata[i]);
  burin_document_select_many(self->document, ids, values->len);
}
