/* What the canvas shows and where it looks: the actions, the View menu and the breadcrumb. */
#include "app/shell/burin-page-private.h"

#include "app/canvas/burin-minimap.h"
#include "app/widgets/burin-settings.h"
#include "render/burin-font.h"
#include "analysis/burin-search.h"

#include <glib/gi18n-lib.h>

#define ZOOM_STEP 1.25
#define MAX_CRUMB_CHARS 24
#define MIN_HEIGHT_FOR_MINIMAP 240

static const BurinActionInfo view_infos[] = {
    {"page.zoom-in", N_("Zoom In"), "<Control>plus|<Control>equal|<Control>KP_Add"},
    {"page.zoom-out", N_("Zoom Out"), "<Control>minus|<Control>KP_Subtract"},
    {"page.zoom-reset", N_("Actual Size"), "<Control>1"},
    {"page.fit", N_("Fit the Graph"), "<Control>0"},
    {"page.flat", N_("Flat View"), "<Control>l"},
    {"page.expand-all", N_("Expand Everything"), "<Control>bracketright"},
    {"page.collapse-all", N_("Collapse Everything"), "<Control>bracketleft"},
    {"page.overview", N_("Architecture Overview"), "<Control>backslash"},
    {"page.left-to-right", N_("Left to Right")},
    {"page.show-names", N_("Show Names"), "<Control>u"},
    {"page.show-attributes", N_("Show Attributes")},
    {"page.show-weights", N_("Show Weights")},
    {"page.show-types", N_("Show Types and Shapes")},
    {"page.show-shape-arithmetic", N_("Show Shape Arithmetic")},
    {"page.show-constants", N_("Show Constants as Nodes")},
    {"page.show-minimap", N_("Show Minimap")},
    {"page.view::graph", N_("Graph View"), "<Control>g"},
};

static const BurinActionInfo navigation_infos[] = {
    {"page.toggle", N_("Expand or Collapse"), "space", TRUE},
    {"page.enter", N_("Enter"), "<Control>Return|<Alt>Down", TRUE},
    {"page.leave", N_("Leave"), "<Alt>Up"},
    {"page.back", N_("Back"), "<Alt>Left"},
    {"page.forward", N_("Forward"), "<Alt>Right"},
    {"page.producer", N_("Go to Producer"), "p", TRUE},
    {"page.consumers", N_("Go to Consumers"), "c", TRUE},
    {"page.upstream", N_("Highlight Upstream"), "u", TRUE},
    {"page.downstream", N_("Highlight Downstream"), "d", TRUE},
    {"page.select-all", N_("Select All"), "<Control>a", TRUE},
};

static const struct {
  const char *key;
  BurinShow flag;
} details[] = {
    {"show-names", BURIN_SHOW_NAMES},
    {"show-attributes", BURIN_SHOW_ATTRIBUTES},
    {"show-weights", BURIN_SHOW_WEIGHTS},
    {"show-types", BURIN_SHOW_TYPES},
    {"show-shape-arithmetic", BURIN_SHOW_SHAPE_ARITHMETIC},
    {"show-constants", BURIN_SHOW_CONSTANT_NODES},
};

static gboolean
is(GSimpleAction *action, const char *name)
{
  return g_str_equal(g_action_get_name(G_ACTION(action)), name);
}

static void
set_flag(BurinView *view, BurinShow flag, gboolean on)
{
  view->show = on ? view->show | flag : view->show & ~flag;
}

static gboolean
read_settings(BurinPage *self)
{
  BurinView *view = burin_canvas_get_view(self->canvas), before = *view;

  for (guint i = 0; i < G_N_ELEMENTS(details); i++)
    set_flag(view, details[i].flag, g_settings_get_boolean(burin_settings_get(), details[i].key));
  view->direction = g_settings_get_boolean(burin_settings_get(), "left-to-right")
                        ? BURIN_DIRECTION_RIGHT
                        : BURIN_DIRECTION_DOWN;
  return view->show != before.show || view->direction != before.direction;
}

static void
on_settings_changed(BurinPage *self)
{
  if (read_settings(self))
    burin_canvas_update(self->canvas);
}

static void
on_zoom(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinCanvas *canvas = BURIN_PAGE(data)->canvas;
  double zoom = burin_canvas_get_zoom(canvas);

  if (is(action, "fit") && burin_canvas_get_scene(canvas) != NULL) {
    BurinRect bounds = burin_scene_get_bounds(burin_canvas_get_scene(canvas));
    burin_canvas_fit(canvas, &bounds);
  } else {
    burin_canvas_zoom_to(canvas, is(action, "zoom-in")    ? zoom * ZOOM_STEP
                                 : is(action, "zoom-out") ? zoom / ZOOM_STEP
                                                          : 1);
  }
}

static void
on_flat(GSimpleAction *action, GVariant *state, gpointer data)
{
  BurinCanvas *canvas = BURIN_PAGE(data)->canvas;

  set_flag(burin_canvas_get_view(canvas), BURIN_SHOW_SCOPES, !g_variant_get_boolean(state));
  burin_canvas_update(canvas);
}

static void
on_open_many(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinCanvas *canvas = BURIN_PAGE(data)->canvas;
  BurinView *view = burin_canvas_get_view(canvas);

  view->open_scopes = is(action, "expand-all") ? BURIN_OPEN_ALL
                      : is(action, "overview") ? BURIN_OPEN_SOME
                                               : BURIN_OPEN_NONE;
  set_flag(view, BURIN_SHOW_SUBGRAPHS | BURIN_SHOW_FUNCTIONS, is(action, "expand-all"));
  if (!is(action, "expand-all"))
    set_flag(view, BURIN_SHOW_SCOPES, TRUE);
  g_hash_table_remove_all(view->choices);
  burin_canvas_update(canvas);
}

static void
on_navigate(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;

  if (is(action, "toggle"))
    burin_canvas_toggle_item(self->canvas, burin_canvas_get_selected_item(self->canvas));
  else if (is(action, "enter"))
    burin_canvas_enter_selection(self->canvas);
  else if (is(action, "leave"))
    burin_canvas_leave(self->canvas);
  else
    burin_document_go(self->document, is(action, "back") ? -1 : 1);
}

static void
on_go_to(GSimpleAction *action, GVariant *place, gpointer self)
{
  const char *scope;
  guint graph;

  g_variant_get(place, "(u&s)", &graph, &scope);
  burin_canvas_enter(BURIN_PAGE(self)->canvas, graph, scope[0] != '\0' ? scope : NULL);
}

static void
on_reveal(GSimpleAction *action, GVariant *id, gpointer self)
{
  burin_document_reveal(BURIN_PAGE(self)->document, g_variant_get_uint32(id));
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
on_neighbours(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;
  gpointer object = burin_document_get_selected(self->document, 0);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  if (is(action, "producer")) {
    BurinValue *value = BURIN_IS_NODE(object) ? find_main_input(object) : object;
    if (value != NULL)
      add_id(ids,
             burin_value_get_producer(value) ? (gpointer)burin_value_get_producer(value) : value);
  } else if (BURIN_IS_VALUE(object)) {
    add_consumers(ids, object);
  } else {
    for (guint i = 0; i < burin_node_get_n_outputs(object); i++)
      add_consumers(ids, burin_node_get_output(object, i));
  }
  if (ids->len == 0)
    return;
  burin_document_select_many(self->document, (guint *)ids->data, ids->len);
  burin_document_reveal_selection(self->document);
}

static void
on_highlight(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinDocument *document = BURIN_PAGE(data)->document;
  g_autoptr(GPtrArray) starts = burin_document_dup_selected_nodes(document);

  for (guint i = 0; i < burin_document_get_n_selected(document); i++)
    if (BURIN_IS_VALUE(burin_document_get_selected(document, i)))
      g_ptr_array_add(starts, burin_document_get_selected(document, i));

  BurinModel *model = burin_document_get_model(document);
  g_autoptr(GArray) ids = burin_trace(model, starts, is(action, "downstream"));
  g_autoptr(BurinMarks) marks =
      burin_marks_new_for_ids(burin_model_get_n_ids(model), ids, BURIN_MARK_LIT);

  burin_document_set_marks(document, "highlight", marks);
}

static void
on_select_all(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinPage *self = data;
  BurinGraph *graph = burin_canvas_get_graph(self->canvas);
  const char *key = burin_canvas_get_view(self->canvas)->scope;
  BurinScopes *scopes = burin_document_get_scopes(self->document, graph);
  const BurinScope *scope = key != NULL ? burin_scopes_find(scopes, key) : NULL;
  GPtrArray *nodes = (scope != NULL ? scope : burin_scopes_get_root(scopes))->nodes;
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  for (guint i = 0; i < nodes->len; i++)
    add_id(ids, nodes->pdata[i]);
  burin_document_select_many(self->document, (guint *)ids->data, ids->len);
}

static void
update_actions(BurinPage *self)
{
  GActionMap *map = self->own_actions;
  const BurinView *view = burin_canvas_get_view(self->canvas);
  gpointer object = burin_document_get_selected(self->document, 0);
  gboolean is_scope = burin_document_get_selected_scope(self->document) != NULL;
  gboolean flows = BURIN_IS_NODE(object) || BURIN_IS_VALUE(object);
  gboolean nests = is_scope || (BURIN_IS_NODE(object) && (burin_node_get_subgraph(object, 0) ||
                                                          burin_node_get_callee(object)));

  burin_action_set_enabled(map, "toggle", nests);
  burin_action_set_enabled(map, "enter",
                           nests || BURIN_IS_GRAPH(object) || BURIN_IS_FUNCTION(object));
  burin_action_set_enabled(map, "leave", view->graph != 0 || view->scope != NULL);
  burin_action_set_enabled(map, "back", burin_document_can_go(self->document, -1));
  burin_action_set_enabled(map, "forward", burin_document_can_go(self->document, 1));
  burin_action_set_enabled(map, "producer", flows);
  burin_action_set_enabled(map, "consumers", flows);
  burin_action_set_enabled(map, "upstream", flows || is_scope);
  burin_action_set_enabled(map, "downstream", flows || is_scope);
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, "flat")),
                            g_variant_new_boolean(!(view->show & BURIN_SHOW_SCOPES)));
}

static void
on_selection_changed(BurinPage *self)
{
  if (burin_document_get_n_selected(self->document) == 0)
    burin_document_set_marks(self->document, "highlight", NULL);
  update_actions(self);
}

static void
add_crumb(BurinPage *self, const char *text, BurinGraph *graph, const char *scope)
{
  g_autofree char *shown = burin_text_for_display(text, MAX_CRUMB_CHARS);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", shown, "has-frame", FALSE, NULL);

  gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(us)", burin_object_get_id(graph),
                                   g_utf8_validate(scope, -1, NULL) ? scope : "");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "page.go-to");
  if (gtk_widget_get_first_child(GTK_WIDGET(self->breadcrumb)) != NULL)
    gtk_box_append(self->breadcrumb, gtk_label_new("›"));
  gtk_box_append(self->breadcrumb, button);
}

static void
add_graph_crumbs(BurinPage *self, BurinGraph *graph)
{
  BurinGraph *main_graph = burin_model_get_graph(burin_object_get_model(graph));
  BurinNode *owner = burin_graph_get_owner(graph);
  g_autofree char *text = NULL;

  if (graph != main_graph)
    add_graph_crumbs(self, owner != NULL ? burin_node_get_graph(owner) : main_graph);
  if (owner != NULL)
    text =
        g_strjoin(" ", burin_node_get_op_type(owner), burin_graph_get_attribute_name(graph), NULL);
  else if (graph != main_graph)
    text = g_strconcat(burin_function_get_name(burin_graph_get_function(graph)), "()", NULL);
  add_crumb(self, text != NULL ? text : _("Main graph"), graph, "");
}

static void
add_scope_crumbs(BurinPage *self, BurinGraph *graph, const BurinScope *scope)
{
  if (scope == NULL || scope->parent == NULL)
    return;
  add_scope_crumbs(self, graph, scope->parent);
  add_crumb(self, scope->label, graph, scope->key);
}

/* Names the open groups around the middle of the view whose titles have scrolled out of it. */
static void
update_whereabouts(BurinPage *self, const BurinScene *scene)
{
  BurinRect view = burin_canvas_get_visible_area(self->canvas);
  g_autoptr(GString) text = g_string_new(NULL);

  for (int i = burin_scene_hit(scene, burin_rect_centre(&view), 0).group; i >= 0;
       i = burin_scene_parent(scene, i)) {
    if (burin_scene_rect(scene, i)->y < view.y || burin_scene_rect(scene, i)->x < view.x)
      g_string_prepend(g_string_prepend(text, text->len > 0 ? " › " : ""),
                       burin_scene_item(scene, i)->title);
  }
  if (!g_str_equal(gtk_label_get_text(self->whereabouts), text->str))
    gtk_label_set_text(self->whereabouts, text->str);
}

static gboolean
update_zoom_controls(gpointer data)
{
  BurinPage *self = data;
  BurinScene *scene = burin_canvas_get_scene(self->canvas);
  double zoom = burin_canvas_get_zoom(self->canvas);
  g_autofree char *percent = g_strdup_printf("%.*f%%", zoom < 0.02, 100 * zoom);
  BurinRect view = burin_rect_grow(burin_canvas_get_visible_area(self->canvas), 24);
  BurinRect bounds = scene != NULL ? burin_scene_get_bounds(scene) : view;

  if (g_strcmp0(gtk_button_get_label(self->zoom_button), percent) != 0)
    gtk_button_set_label(self->zoom_button, percent);
  gtk_widget_set_visible(
      self->minimap, g_settings_get_boolean(burin_settings_get(), "show-minimap") &&
                         (bounds.width > view.width || bounds.height > view.height) &&
                         gtk_widget_get_height(GTK_WIDGET(self->canvas)) >= MIN_HEIGHT_FOR_MINIMAP);
  if (scene != NULL)
    update_whereabouts(self, scene);
  self->zoom_source = 0;
  return G_SOURCE_REMOVE;
}

/* The view also moves while the window is being laid out, when nothing may change size. */
static void
on_moved(BurinPage *self)
{
  if (self->zoom_source == 0)
    self->zoom_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, update_zoom_controls, self, NULL);
}

static void
on_scene_changed(BurinPage *self)
{
  BurinScene *scene = burin_canvas_get_scene(self->canvas);
  BurinGraph *graph = burin_canvas_get_graph(self->canvas);
  const char *key = scene->view->scope;

  burin_box_clear(self->breadcrumb);
  if (scene->view->graph != 0 || key != NULL)
    add_graph_crumbs(self, graph);
  if (key != NULL)
    add_scope_crumbs(self, graph,
                     burin_scopes_find(burin_document_get_scopes(self->document, graph), key));
  gtk_widget_set_visible(self->empty_hint, scene->items->len == 0);
  on_moved(self);
}

static void
make_view_menu(GtkMenuButton *button, gpointer data)
{
  if (gtk_menu_button_get_menu_model(button) != NULL)
    return;

  g_autoptr(GMenu) menu = burin_menu_new(
      "page.overview page.expand-all page.collapse-all | page.show-names page.show-attributes "
      "page.show-weights page.show-types page.show-shape-arithmetic page.show-constants | "
      "page.left-to-right page.show-minimap",
      FALSE);

  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void
add_setting_action(BurinPage *self, const char *key)
{
  g_autoptr(GAction) action = g_settings_create_action(burin_settings_get(), key);

  g_action_map_add_action(self->own_actions, action);
}

void
burin_page_init_view(BurinPage *self)
{
  static const GActionEntry entries[] = {
      {"zoom-in", on_zoom},         {"zoom-out", on_zoom},
      {"zoom-reset", on_zoom},      {"fit", on_zoom},
      {"expand-all", on_open_many}, {"collapse-all", on_open_many},
      {"overview", on_open_many},   {"flat", NULL, NULL, "false", on_flat},
      {"toggle", on_navigate},      {"enter", on_navigate},
      {"leave", on_navigate},       {"back", on_navigate},
      {"forward", on_navigate},     {"go-to", on_go_to, "(us)"},
      {"reveal", on_reveal, "u"},   {"producer", on_neighbours},
      {"consumers", on_neighbours}, {"upstream", on_highlight},
      {"downstream", on_highlight}, {"select-all", on_select_all},
  };
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  g_signal_connect_object(burin_settings_get(), "changed", G_CALLBACK(on_settings_changed), self,
                          swapped);
  read_settings(self);
  set_flag(burin_canvas_get_view(self->canvas), BURIN_SHOW_SCOPES,
           !g_settings_get_boolean(burin_settings_get(), "open-flat"));
  burin_canvas_set_document(self->canvas, self->document);
  burin_minimap_set_canvas(BURIN_MINIMAP(self->minimap), self->canvas);
  g_signal_connect_object(burin_settings_get(), "changed::show-minimap", G_CALLBACK(on_moved), self,
                          swapped);

  burin_actions_describe(N_("View"), view_infos, G_N_ELEMENTS(view_infos));
  burin_actions_describe(N_("Navigation"), navigation_infos, G_N_ELEMENTS(navigation_infos));
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  for (guint i = 0; i < G_N_ELEMENTS(details); i++)
    add_setting_action(self, details[i].key);
  add_setting_action(self, "left-to-right");
  add_setting_action(self, "show-minimap");
  burin_actions_add_graph_keys(GTK_WIDGET(self->canvas));
  gtk_menu_button_set_create_popup_func(self->view_button, make_view_menu, NULL, NULL);

  g_autoptr(GMenu) section = burin_menu_new("page.toggle page.enter page.leave", TRUE);

  burin_page_add_context_section(self, G_MENU_MODEL(section));
  g_signal_connect_object(self->document, "selection-changed", G_CALLBACK(on_selection_changed),
                          self, swapped);
  g_signal_connect_object(self->canvas, "view-changed", G_CALLBACK(update_actions), self, swapped);
  g_signal_connect_object(self->canvas, "scene-changed", G_CALLBACK(on_scene_changed), self,
                          swapped);
  g_signal_connect_object(self->canvas, "moved", G_CALLBACK(on_moved), self, swapped);
  update_actions(self);
}
