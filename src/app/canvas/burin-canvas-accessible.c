/* The canvas as a screen reader meets it. GTK 4.8 shows it nothing but widgets, so each box in
 * sight gets an invisible one. The canvas keeps the focus, and is named after the selection. */
#include "app/canvas/burin-canvas-private.h"

#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

#define MAX_STAND_INS 120
#define MAX_NAME_BYTES 400
#define REST_MS 150 /* after the view has moved, so that panning pays nothing */

#define BURIN_TYPE_CANVAS_ITEM (burin_canvas_item_get_type())
G_DECLARE_FINAL_TYPE(BurinCanvasItem, burin_canvas_item, BURIN, CANVAS_ITEM, GtkWidget)

struct _BurinCanvasItem {
  GtkWidget parent_instance;

  int index; /* in the scene, or -1 while it waits to be brought up to date */
  graphene_rect_t bounds;
};

G_DEFINE_FINAL_TYPE(BurinCanvasItem, burin_canvas_item, GTK_TYPE_WIDGET)

static void
on_select(GtkWidget *widget, const char *action, GVariant *parameter)
{
  if (BURIN_CANVAS_ITEM(widget)->index >= 0)
    burin_canvas_select_item(BURIN_CANVAS(gtk_widget_get_parent(widget)),
                             BURIN_CANVAS_ITEM(widget)->index);
}

static void
burin_canvas_item_class_init(BurinCanvasItemClass *klass)
{
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_LIST_ITEM);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "item.select", NULL, on_select);
}

static void
burin_canvas_item_init(BurinCanvasItem *self)
{
  gtk_widget_set_can_target(GTK_WIDGET(self), FALSE);
}

static const char *
get_kind_label(const BurinItem *item)
{
  switch (item->kind) {
  case BURIN_ITEM_INPUT:
    return _("input");
  case BURIN_ITEM_OUTPUT:
    return _("output");
  case BURIN_ITEM_WEIGHT:
    return _("weight");
  case BURIN_ITEM_NOTE:
    return _("note");
  default:
    return item->key == NULL ? NULL : item->open ? _("expanded") : _("collapsed");
  }
}

static char *
dup_spoken(GString *lines)
{
  g_string_replace(lines, "\n", ", ", 0);
  return burin_dup_shortened(lines->str, MAX_NAME_BYTES);
}

static char *
dup_item_name(BurinCanvas *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  g_autoptr(GString) text = g_string_new(item->title);
  g_autoptr(GString) details = g_string_new(NULL);

  burin_canvas_describe_item(self, item, details);
  /* The details of a value start with its name. */
  if (text->len > 0 && g_str_has_prefix(details->str, text->str) && details->str[text->len] == '\n')
    g_string_erase(details, 0, (gssize)text->len + 1);
  if (get_kind_label(item) != NULL)
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", get_kind_label(item));
  for (guint i = 0; item->kind == BURIN_ITEM_NOTE && i < item->n_rows; i++)
    g_string_append_printf(text, " %s", burin_scene_row(self->scene, item, i)->text);
  if (details->len > 0)
    g_string_append_printf(text, "\n%s", details->str);
  return dup_spoken(text);
}

static char *
dup_selection_name(BurinCanvas *self)
{
  guint count = burin_document_get_n_selected(self->document);
  int item = burin_canvas_get_selected_item(self);
  gpointer object = burin_document_get_selected(self->document, 0);
  g_autoptr(GString) text = g_string_new(NULL);

  if (count > 1)
    g_string_printf(text, ngettext("%u selected", "%u selected", count), count);
  if (item >= 0 &&
      (object == NULL || burin_scene_item(self->scene, item)->id == burin_object_get_id(object))) {
    g_autofree char *name = dup_item_name(self, item);

    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", name);
  } else if (object != NULL && self->scene != NULL) {
    burin_canvas_describe_object(self, text, burin_object_get_id(object));
  }
  return text->len > 0 ? dup_spoken(text) : g_strdup(_("Graph"));
}

static void
name_after_selection(BurinCanvas *self)
{
  g_autofree char *name = dup_selection_name(self);

  burin_set_accessible_name(self, name);
}

static void
stand_in_for(BurinCanvas *self, BurinCanvasItem *child, int index)
{
  g_autofree char *name = dup_item_name(self, index);
  gboolean is_selected =
      index == burin_canvas_get_selected_item(self) ||
      burin_document_is_selected(self->document, burin_scene_item(self->scene, index)->id);

  child->index = index;
  child->bounds = burin_canvas_from_scene(self, burin_scene_rect(self->scene, index));
  burin_set_accessible_name(child, name);
  gtk_accessible_update_state(GTK_ACCESSIBLE(child), GTK_ACCESSIBLE_STATE_SELECTED, is_selected,
                              -1);
}

static void
remove_from(GtkWidget *child)
{
  while (child != NULL) {
    GtkWidget *next = gtk_widget_get_next_sibling(child);

    gtk_widget_unparent(child);
    child = next;
  }
}

static gboolean
update_stand_ins(gpointer data)
{
  BurinCanvas *self = data;
  GtkWidget *child = gtk_widget_get_first_child(data);
  BurinRect area = self->scene->items->len <= MAX_STAND_INS ? burin_scene_get_bounds(self->scene)
                                                            : burin_canvas_get_visible_area(self);
  guint count = 0;

  self->stand_in_source = 0;
  BURIN_SCENE_FOR_EACH (index, self->scene, BURIN_PART_BOXES, &area) {
    if (count++ == MAX_STAND_INS)
      break;
    if (child == NULL) {
      child = g_object_new(BURIN_TYPE_CANVAS_ITEM, NULL);
      gtk_widget_set_parent(child, data);
    }
    stand_in_for(self, BURIN_CANVAS_ITEM(child), index);
    child = gtk_widget_get_next_sibling(child);
  }
  remove_from(child);
  burin_canvas_allocate_stand_ins(self);
  return G_SOURCE_REMOVE;
}

static void
update_soon(BurinCanvas *self)
{
  g_clear_handle_id(&self->stand_in_source, g_source_remove);
  if (self->scene != NULL)
    self->stand_in_source = g_timeout_add(REST_MS, update_stand_ins, self);
}

static void
on_selection_changed(BurinCanvas *self)
{
  name_after_selection(self);
  update_soon(self);
}

static void
on_scene_changed(BurinCanvas *self)
{
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    BURIN_CANVAS_ITEM(child)->index = -1;
  on_selection_changed(self);
}

void
burin_canvas_allocate_stand_ins(BurinCanvas *self)
{
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    const graphene_rect_t *bounds = &BURIN_CANVAS_ITEM(child)->bounds;

    /* GTK insists on being asked first. */
    gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL, NULL);
    gtk_widget_size_allocate(child,
                             &(GtkAllocation){(int)bounds->origin.x, (int)bounds->origin.y,
                                              (int)bounds->size.width, (int)bounds->size.height},
                             -1);
  }
}

void
burin_canvas_init_accessible(BurinCanvas *self)
{
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Graph"),
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 _("The arrows follow the edges. The outline lists every node."),
                                 -1);
  BURIN_FOLLOW(self->document, "selection-changed", on_selection_changed, self);
  g_signal_connect(self, "scene-changed", G_CALLBACK(on_scene_changed), NULL);
  g_signal_connect(self, "moved", G_CALLBACK(update_soon), NULL);
}

void
burin_canvas_dispose_accessible(BurinCanvas *self)
{
  g_clear_handle_id(&self->stand_in_source, g_source_remove);
  remove_from(gtk_widget_get_first_child(GTK_WIDGET(self)));
}
