/* Gives a popover a parent while it is open, and hands the focus back afterwards. */
#include "app/widgets/burin-popover.h"

static gboolean
remove_popover(gpointer popover)
{
  gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* A menu activates its item after it has closed, and needs its parent for that. */
static void
remove_popover_soon(GtkWidget *popover)
{
  g_idle_add_full(G_PRIORITY_DEFAULT, remove_popover, g_object_ref(popover), g_object_unref);
}

static void
hand_focus_back(GtkWidget *popover)
{
  g_autoptr(GtkWidget) earlier = g_object_steal_data(G_OBJECT(popover), "earlier-focus");

  g_signal_handlers_disconnect_by_func(popover, hand_focus_back, NULL);
  if (earlier != NULL && gtk_widget_get_mapped(earlier))
    gtk_widget_grab_focus(earlier);
}

void
burin_popover_keep_focus(GtkWidget *popover)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(popover));

  if (focus == NULL)
    return;
  g_object_set_data_full(G_OBJECT(popover), "earlier-focus", g_object_ref(focus), g_object_unref);
  g_signal_connect(popover, "closed", G_CALLBACK(hand_focus_back), NULL);
}

void
burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y)
{
  /* A box positions the popovers among its children, and the outermost outlasts @widget. */
  GtkWidget *parent = NULL;

  for (GtkWidget *outer = widget; outer != NULL; outer = gtk_widget_get_parent(outer))
    if (GTK_IS_BOX(outer))
      parent = outer;

  gtk_widget_translate_coordinates(widget, parent, x, y, &x, &y);
  gtk_widget_set_parent(popover, parent);
  burin_popover_keep_focus(popover);
  gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){x, y, 1, 1});
  g_signal_connect(popover, "closed", G_CALLBACK(remove_popover_soon), NULL);
  gtk_popover_popup(GTK_POPOVER(popover));
}
