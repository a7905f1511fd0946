/* Names, makes, empties, finds and focuses ordinary GTK widgets, and tells their theme. */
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

gboolean
burin_focus_first(GtkWidget *root)
{
  /* These take the focus themselves, though only what is in them has a use for it. */
  gboolean is_frame = GTK_IS_SCROLLED_WINDOW(root) || GTK_IS_SCROLLBAR(root) ||
                      GTK_IS_LIST_BOX(root) || GTK_IS_LABEL(root);

  if (!gtk_widget_get_mapped(root) || !gtk_widget_is_sensitive(root))
    return FALSE;
  if (!is_frame && gtk_widget_grab_focus(root))
    return TRUE;
  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    if (burin_focus_first(child))
      return TRUE;
  return FALSE;
}

gboolean
burin_holds_focus(GtkWidget *root)
{
  GtkRoot *window = gtk_widget_get_root(root);
  GtkWidget *focus = window != NULL ? gtk_root_get_focus(window) : NULL;

  return focus != NULL && (focus == root || gtk_widget_is_ancestor(focus, root));
}

void
burin_fit_to_parent(GtkWindow *dialog)
{
  GtkWidget *parent = GTK_WIDGET(gtk_window_get_transient_for(dialog));
  int width, height;

  gtk_window_get_default_size(dialog, &width, &height);
  gtk_window_set_default_size(dialog, MIN(width, gtk_widget_get_width(parent)),
                              MIN(height, gtk_widget_get_height(parent)));
}

const BurinTheme *
burin_get_screen_theme(void)
{
  AdwStyleManager *styles = adw_style_manager_get_default();
  gboolean dark = adw_style_manager_get_dark(styles);

  return adw_style_manager_get_high_contrast(styles) ? burin_theme_get_high_contrast(dark)
                                                     : burin_theme_get(dark);
}

void
burin_follow_screen_theme(gpointer widget, GCallback redraw)
{
  BURIN_FOLLOW(adw_style_manager_get_default(), "notify::dark", redraw, widget);
  BURIN_FOLLOW(adw_style_manager_get_default(), "notify::high-contrast", redraw, widget);
}
