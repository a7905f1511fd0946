/* Names, makes, empties and finds ordinary GTK widgets. */
#include "app/widgets/burin-widgets.h"

void
burin_set_accessible_name(gpointer widget, const char *name)
{
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *
burin_icon_button_new(const char *icon, const char *name, const char *action)
{
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                   "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  burin_set_accessible_name(button, name);
  if (action != NULL)
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
  return button;
}

void
burin_box_clear(GtkBox *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_last_child(GTK_WIDGET(box))) != NULL)
    gtk_box_remove(box, child);
}

gpointer
burin_find_widget(gpointer root, const char *name)
{
  gpointer found = g_str_equal(gtk_widget_get_name(root), name) ? root : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = burin_find_widget(child, name);
  return found;
}
