/* Follows a canvas with a button for each graph and scope around its view. */
#include "app/canvas/burin-breadcrumb.h"

#include "app/widgets/burin-widgets.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_CRUMB_CHARS 24

struct _BurinBreadcrumb {
  GtkBox parent_instance;

  BurinCanvas *canvas; /* weak */
  guint idle;

  GtkBox *crumbs;
  GtkLabel *whereabouts;
};

G_DEFINE_FINAL_TYPE(BurinBreadcrumb, burin_breadcrumb, GTK_TYPE_BOX)

static void
on_go_to(GtkWidget *widget, const char *action, GVariant *place)
{
  const char *scope;
  guint graph;

  g_variant_get(place, "(u&s)", &graph, &scope);
  burin_canvas_enter(BURIN_BREADCRUMB(widget)->canvas, graph, scope[0] != '\0' ? scope : NULL);
}

static void
add_crumb(BurinBreadcrumb *self, const char *text, BurinGraph *graph, const char *scope)
{
  g_autofree char *shown = burin_text_for_display(text, MAX_CRUMB_CHARS);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", shown, "has-frame", FALSE, NULL);

  gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(us)", burin_object_get_id(graph),
                                   g_utf8_validate(scope, -1, NULL) ? scope : "");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "breadcrumb.go-to");
  if (gtk_widget_get_first_child(GTK_WIDGET(self->crumbs)) != NULL)
    gtk_box_append(self->crumbs, gtk_label_new("›"));
  gtk_box_append(self->crumbs, button);
}

static void
add_graph_crumbs(BurinBreadcrumb *self, BurinGraph *graph)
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
add_scope_crumbs(BurinBreadcrumb *self, BurinGraph *graph, const BurinScope *scope)
{
  if (scope == NULL || scope->parent == NULL)
    return;
  add_scope_crumbs(self, graph, scope->parent);
  add_crumb(self, scope->label, graph, scope->key);
}

/* Names the open groups around the middle of the view whose titles have scrolled out of it. */
static void
update_whereabouts(BurinBreadcrumb *self, const BurinScene *scene)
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
on_idle(gpointer data)
{
  BurinBreadcrumb *self = data;

  self->idle = 0;
  if (self->canvas != NULL && burin_canvas_get_scene(self->canvas) != NULL)
    update_whereabouts(self, burin_canvas_get_scene(self->canvas));
  return G_SOURCE_REMOVE;
}

/* The view also moves while the window is being laid out, when nothing may change size. */
static void
on_moved(BurinBreadcrumb *self)
{
  if (self->idle == 0)
    self->idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, on_idle, self, NULL);
}

static void
on_scene_changed(BurinBreadcrumb *self)
{
  const BurinScene *scene = burin_canvas_get_scene(self->canvas);
  const BurinView *view = scene->view;
  BurinScopes *scopes = g_hash_table_lookup(scene->scopes, scene->graph);
  BurinGraph *graph = burin_canvas_get_graph(self->canvas);

  burin_box_clear(self->crumbs);
  if (view->graph != 0 || view->scope != NULL)
    add_graph_crumbs(self, graph);
  if (view->scope != NULL && scopes != NULL)
    add_scope_crumbs(self, graph, burin_scopes_find(scopes, view->scope));
  on_moved(self);
}

void
burin_breadcrumb_set_canvas(BurinBreadcrumb *self, BurinCanvas *canvas)
{
  g_set_weak_pointer(&self->canvas, canvas);
  BURIN_FOLLOW(canvas, "scene-changed", on_scene_changed, self);
  BURIN_FOLLOW(canvas, "moved", on_moved, self);
}

void
burin_breadcrumb_show_open_groups(BurinBreadcrumb *self, gboolean shown)
{
  gtk_widget_set_opacity(GTK_WIDGET(self->whereabouts), shown);
}

static void
burin_breadcrumb_dispose(GObject *object)
{
  BurinBreadcrumb *self = BURIN_BREADCRUMB(object);

  g_clear_handle_id(&self->idle, g_source_remove);
  g_clear_weak_pointer(&self->canvas);
  G_OBJECT_CLASS(burin_breadcrumb_parent_class)->dispose(object);
}

static void
burin_breadcrumb_class_init(BurinBreadcrumbClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_breadcrumb_dispose;
  BURIN_SET_TEMPLATE(klass, "canvas/breadcrumb.ui");
  BURIN_BIND(klass, BurinBreadcrumb, crumbs);
  BURIN_BIND(klass, BurinBreadcrumb, whereabouts);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "breadcrumb.go-to", "(us)", on_go_to);
}

static void
burin_breadcrumb_init(BurinBreadcrumb *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
