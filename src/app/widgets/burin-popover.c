/* Gives a popover a parent while it is open, and hands the focus back afterwards. */
#include "app/widgets/burin-popover.h"

static gboolean
remove_popover(gpointer popover)
{
  gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* GTK would move the focus to the window's first widget. And a menu activates its item after it has
 * closed, and needs its parent for that. */
static void
on_popover_closed(GtkWidget *popover)
{
  GtkWidget *earlier = g_object_get_data(G_OBJECT(popover), "earlier-focus");

  if (earlier != NULL && gtk_widget_get_mapped(earlier))
    gtk_widget_grab_focus(earlier);
  g_object_set_data(G_OBJECT(popover), "earlier-focus", NULL);
  g_idle_add_full(G_PRIORITY_DEFAULT, remove_popover, g_object_ref(popover), g_object_unref);
}

void
burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y)
{
  /* A box positions the popovers among its children, and the outermost outlasts @widget. */
  GtkWidget *parent = NULL, *focus = gtk_root_get_focus(gtk_widget_get_root(widget));

  for (GtkWidget *outer = widget; outer != NULL; outer = gtk_widget_get_parent(outer))
    if (GTK_IS_BOX(outer))
      parent = outer;

  gtk_widget_translate_coordinates(widget, parent, x, y, &x, &y);
  if (focus != NULL)
    g_object_set_data_full(G_OBJECT(popover), "earlier-focus", g_object_ref(focus), g_object_unref);
  gtk_widget_set_parent(popover, parent);
  gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){x, y, 1, 1});
  g_signal_connect(popover, "closed", G_CALLBACK(on_popover_closed), NULL);
  gtk_popover_popup(GTK_POPOVER(popover));
}
