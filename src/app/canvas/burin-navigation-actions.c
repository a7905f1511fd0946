/* The actions that enter and leave groups, and that move the selection through the graph. */
#include "app/canvas/burin-canvas-actions.h"

#include "analysis/burin-search.h"
#include "app/widgets/burin-actions.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo navigation_infos[] = {
    {"page.toggle", N_("Expand or Collapse"), "space", TRUE},
    {"page.enter", N_("Enter"), "<Control>Return|<Alt>Down", TRUE},
    {"page.leave", N_("Leave"), "<Alt>Up"},
    {"page.next-layer", N_("Next Layer"), "bracketright", TRUE},
    {"page.previous-layer", N_("Previous Layer"), "bracketleft", TRUE},
    {"page.back", N_("Back"), "<Alt>Left"},
    {"page.forward", N_("Forward"), "<Alt>Right"},
    {"page.producer", N_("Go to Producer"), "p", TRUE},
    {"page.consumers", N_("Go to Consumers"), "c", TRUE},
    {"page.upstream", N_("Highlight Upstream"), "u", TRUE},
    {"page.downstream", N_("Highlight Downstream"), "d", TRUE},
    {"page.select-all", N_("Select All"), "<Control>a", TRUE},
};

static void
on_toggle(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_toggle_item(canvas, burin_canvas_get_selected_item(canvas));
}

static void
on_enter(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_enter_selection(canvas);
}

static void
on_leave(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_leave(canvas);
}

static void
on_next_layer(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_step_layer(canvas, 1);
}

static void
on_previous_layer(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_step_layer(canvas, -1);
}

static void
on_back(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_document_go(burin_canvas_get_document(canvas), -1);
}

static void
on_forward(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_document_go(burin_canvas_get_document(canvas), 1);
}

static void
on_reveal(GSimpleAction *action, GVariant *id, gpointer canvas)
{
  burin_document_reveal(burin_canvas_get_document(canvas), g_variant_get_uint32(id));
}

static void
add_id(GArray *ids, gpointer object)
{
  guint id = burin_object_get_id(object);

  g_array_append_val(ids, id);
}

static void
add_consumers(GArray *ids, BurinValue *value)
{
  for (guint u = 0; value != NULL && u < burin_value_get_n_uses(value); u++) {
    BurinNode *user = burin_value_get_uses(value)[u].node;
    add_id(ids, user != NULL ? (gpointer)user : value);
  }
}

/* The first input that is not a constant, since those show inside the node. */
static BurinValue *
find_main_input(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (burin_node_get_input(node, i) && !burin_value_find_constant(burin_node_get_input(node, i)))
      return burin_node_get_input(node, i);
  return burin_node_get_input(node, 0);
}

static void
on_producer(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  gpointer object = burin_document_get_selected(document, 0);
  BurinValue *value = BURIN_IS_NODE(object) ? find_main_input(object) : object;

  if (value == NULL)
    return;

  BurinNode *producer = burin_value_get_producer(value);

  burin_document_reveal(document,
                        burin_object_get_id(producer != NULL ? (gpointer)producer : value));
}

static void
on_consumers(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  gpointer object = burin_document_get_selected(document, 0);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  if (BURIN_IS_VALUE(object)) {
    add_consumers(ids, object);
  } else {
    for (guint i = 0; i < burin_node_get_n_outputs(object); i++)
      add_consumers(ids, burin_node_get_output(object, i));
  }
  if (ids->len == 0)
    return;
  burin_document_select_many(document, (guint *)ids->data, ids->len);
  burin_document_reveal_selection(document);
}

static void
highlight(BurinDocument *document, gboolean downstream)
{
  g_autoptr(GPtrArray) starts = burin_document_dup_selected_nodes(document);

  for (guint i = 0; i < burin_document_get_n_selected(document); i++)
    if (BURIN_IS_VALUE(burin_document_get_selected(document, i)))
      g_ptr_array_add(starts, burin_document_get_selected(document, i));

  BurinModel *model = burin_document_get_model(document);
  g_autoptr(GArray) ids = burin_trace(model, starts, downstream);
  g_autoptr(BurinMarks) marks =
      burin_marks_new_for_ids(burin_model_get_n_ids(model), ids, BURIN_MARK_LIT);

  burin_document_set_marks(document, "highlight", marks);
}

static void
on_upstream(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  highlight(burin_canvas_get_document(canvas), FALSE);
}

static void
on_downstream(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  highlight(burin_canvas_get_document(canvas), TRUE);
}

static void
on_select_all(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  BurinGraph *graph = burin_canvas_get_graph(canvas);
  const char *key = burin_canvas_get_view(canvas)->scope;
  BurinScopes *scopes = burin_document_get_scopes(document, graph);
  const BurinScope *scope = key != NULL ? burin_scopes_find(scopes, key) : NULL;
  GPtrArray *nodes = (scope != NULL ? scope : burin_scopes_get_root(scopes))->nodes;
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  for (guint i = 0; i < nodes->len; i++)
    add_id(ids, nodes->pdata[i]);
  burin_document_select_many(document, (guint *)ids->data, ids->len);
}

static void
update_actions(BurinDocument *document, GActionMap *map)
{
  gpointer object = burin_document_get_selected(document, 0);
  gboolean is_scope = burin_document_get_selected_scope(document) != NULL;
  gboolean flows = BURIN_IS_NODE(object) || BURIN_IS_VALUE(object);
  gboolean is_port =
      BURIN_IS_VALUE(object) && (burin_value_get_input(object) || burin_value_get_output(object));
  gboolean nests = is_scope || (BURIN_IS_NODE(object) && (burin_node_get_subgraph(object, 0) ||
                                                          burin_node_get_callee(object)));

  burin_action_set_enabled(map, "toggle", nests || is_port);
  burin_action_set_enabled(map, "enter",
                           nests || BURIN_IS_GRAPH(object) || BURIN_IS_FUNCTION(object));
  burin_action_set_enabled(map, "back", burin_document_can_go(document, -1));
  burin_action_set_enabled(map, "forward", burin_document_can_go(document, 1));
  burin_action_set_enabled(map, "producer", flows);
  burin_action_set_enabled(map, "consumers", flows);
  burin_action_set_enabled(map, "upstream", flows || is_scope);
  burin_action_set_enabled(map, "downstream", flows || is_scope);
}

static void
on_view_changed(BurinCanvas *canvas, GActionMap *map)
{
  const BurinView *view = burin_canvas_get_view(canvas);

  burin_action_set_enabled(map, "leave", view->graph != 0 || view->scope != NULL);
  update_actions(burin_canvas_get_document(canvas), map);
}

static void
on_selection_changed(BurinDocument *document, GActionMap *map)
{
  if (burin_document_get_n_selected(document) == 0)
    burin_document_set_marks(document, "highlight", NULL);
  update_actions(document, map);
}

void
burin_canvas_add_navigation_actions(BurinCanvas *canvas, GActionMap *map)
{
  static const GActionEntry entries[] = {
      {"toggle", on_toggle},
      {"enter", on_enter},
      {"leave", on_leave},
      {"back", on_back},
      {"forward", on_forward},
      {"reveal", on_reveal, "u"},
      {"producer", on_producer},
      {"consumers", on_consumers},
      {"upstream", on_upstream},
      {"downstream", on_downstream},
      {"select-all", on_select_all},
      {"next-layer", on_next_layer},
      {"previous-layer", on_previous_layer},
  };

  burin_actions_describe(navigation_infos, G_N_ELEMENTS(navigation_infos));
  g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), canvas);
  g_signal_connect_object(burin_canvas_get_document(canvas), "selection-changed",
                          G_CALLBACK(on_selection_changed), map, G_CONNECT_DEFAULT);
  g_signal_connect_object(canvas, "view-changed", G_CALLBACK(on_view_changed), map,
                          G_CONNECT_DEFAULT);
  on_view_changed(canvas, map);
}
