/* Makes the form that suits the selection anew, whenever either changes. */
#include "app/inspector/burin-inspector.h"

#include "app/inspector/burin-inspect.h"

#include <glib/gi18n-lib.h>

#define SECTION_SPACING 14

struct _BurinInspector {
  BurinPanel parent_instance;

  BurinCanvas *canvas; /* weak */
  GtkWidget *form;
  char *subject; /* the same for as long as the form is about the same thing */
  gboolean stale;
  guint source;
};

G_DEFINE_FINAL_TYPE(BurinInspector, burin_inspector, BURIN_TYPE_PANEL)

static char *
dup_subject(gpointer object)
{
  return g_strdup_printf("#%u", burin_object_get_id(object));
}

/* What was typed for some nodes must not be carried over to others. */
static char *
dup_subject_of_nodes(GPtrArray *nodes)
{
  GString *subject = g_string_new("#");

  for (guint i = 0; i < nodes->len; i++)
    g_string_append_printf(subject, "%u,", burin_object_get_id(nodes->pdata[i]));
  return g_string_free(subject, FALSE);
}

/* Returns the form's subject. */
static char *
fill(GtkBox *box, BurinDocument *document)
{
  BurinForm form = {
      .document = document, .analysis = burin_document_get_analysis(document), .box = box};
  const BurinScope *scope = burin_document_get_selected_scope(document);
  gpointer object = burin_document_get_selected(document, 0);

  if (scope != NULL || burin_document_get_n_selected(document) > 1) {
    g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
    guint n_values = 0;

    for (guint i = 0; i < burin_document_get_n_selected(document); i++)
      n_values += BURIN_IS_VALUE(burin_document_get_selected(document, i));

    g_autofree char *with_values = g_strdup_printf(
        ngettext("Selection with %u value", "Selection with %u values", n_values), n_values);
    const char *title = n_values > 0 ? with_values : _("Selection");

    burin_inspect_nodes(&form, nodes, scope != NULL ? scope->path : title, scope == NULL);
    return scope != NULL ? g_strdup(scope->key) : dup_subject_of_nodes(nodes);
  }
  if (object == NULL)
    object = burin_document_get_graph_on_view(document);
  if (BURIN_IS_NODE(object))
    burin_inspect_node(&form, object);
  else if (BURIN_IS_VALUE(object))
    burin_inspect_value(&form, object);
  else if (BURIN_IS_FUNCTION(object))
    burin_inspect_graph(&form, burin_function_get_body(object));
  else if (object == burin_model_get_graph(burin_document_get_model(document)))
    burin_inspect_model(&form);
  else
    burin_inspect_graph(&form, object);
  return dup_subject(object);
}

/* The widget with the focus, if it is in the form. */
static GtkWidget *
find_focus(BurinInspector *self)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));

  if (focus == NULL || !gtk_widget_is_ancestor(focus, GTK_WIDGET(self)))
    return NULL;
  return GTK_IS_TEXT(focus) ? gtk_widget_get_parent(focus) : focus;
}

static void
restore_focus(GtkWidget *old, GtkWidget *new)
{
  int start;
  int end;

  if (!GTK_IS_ENTRY(old) || !GTK_IS_ENTRY(new)) {
    gtk_widget_grab_focus(new);
    return;
  }
  gtk_editable_get_selection_bounds(GTK_EDITABLE(old), &start, &end);
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(new));
  gtk_editable_select_region(GTK_EDITABLE(new), start, end);
}

/* @heir is the next form if it has the same subject, and else NULL. */
static void
remove_form(BurinInspector *self, GtkWidget *form, GtkWidget *heir)
{
  GtkWidget *focus = find_focus(self);
  GtkWidget *next_focus =
      focus != NULL && heir != NULL ? burin_find_widget(heir, gtk_widget_get_name(focus)) : NULL;

  burin_form_fields_retire(form, heir);
  if (next_focus != NULL)
    restore_focus(focus, next_focus);
  else if (focus != NULL && self->canvas != NULL)
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
  gtk_box_remove(GTK_BOX(self), form);
}

static gboolean
rebuild(gpointer data)
{
  BurinInspector *self = data;

  self->source = 0;
  if (!gtk_widget_get_mapped(data) || burin_document_awaits_scopes(burin_panel_get_document(self)))
    return G_SOURCE_REMOVE;

  GtkWidget *viewport = gtk_widget_get_ancestor(data, GTK_TYPE_VIEWPORT);
  GtkWidget *old_form = self->form;
  g_autofree char *old_subject = self->subject;

  self->stale = FALSE;
  self->form = gtk_box_new(GTK_ORIENTATION_VERTICAL, SECTION_SPACING);
  gtk_box_append(GTK_BOX(self), self->form);
  self->subject = fill(GTK_BOX(self->form), burin_panel_get_document(self));

  gboolean same = g_strcmp0(old_subject, self->subject) == 0;

  if (old_form != NULL)
    remove_form(self, old_form, same ? self->form : NULL);
  if (!same && viewport != NULL)
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport)), 0);
  return G_SOURCE_REMOVE;
}

static void
schedule(BurinInspector *self)
{
  self->stale = TRUE;
  if (self->source == 0 && self->canvas != NULL)
    self->source = burin_canvas_call_when_settled(self->canvas, rebuild, self);
}

static void
resume(BurinInspector *self)
{
  if (self->stale)
    schedule(self);
}

static void
on_scene_changed(BurinInspector *self)
{
  BurinDocument *document = burin_panel_get_document(self);
  g_autofree char *subject = dup_subject(burin_document_get_graph_on_view(document));

  if (burin_document_get_n_selected(document) == 0 && g_strcmp0(subject, self->subject) != 0)
    schedule(self);
}

static void
burin_inspector_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(burin_inspector_parent_class)->map(widget);
  resume(BURIN_INSPECTOR(widget));
}

static void
burin_inspector_dispose(GObject *object)
{
  BurinInspector *self = BURIN_INSPECTOR(object);

  g_clear_handle_id(&self->source, g_source_remove);
  g_clear_pointer(&self->subject, g_free);
  g_clear_weak_pointer(&self->canvas);
  G_OBJECT_CLASS(burin_inspector_parent_class)->dispose(object);
}

static void
burin_inspector_class_init(BurinInspectorClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_inspector_dispose;
  GTK_WIDGET_CLASS(klass)->map = burin_inspector_map;
}

static void
burin_inspector_init(BurinInspector *self)
{
  self->stale = TRUE;
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "inspector");
}

GtkWidget *
burin_inspector_new(BurinDocument *document, BurinCanvas *canvas)
{
  BurinInspector *self = BURIN_INSPECTOR(burin_panel_new(BURIN_TYPE_INSPECTOR, document));

  g_set_weak_pointer(&self->canvas, canvas);
  BURIN_FOLLOW(document, "selection-changed", schedule, self);
  BURIN_FOLLOW(document, "arranged", schedule, self);
  BURIN_FOLLOW(document, "analysed", schedule, self);
  BURIN_FOLLOW(document, "scoped", resume, self);
  BURIN_FOLLOW(canvas, "scene-changed", on_scene_changed, self);
  return GTK_WIDGET(self);
}
