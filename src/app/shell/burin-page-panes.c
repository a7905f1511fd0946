/* Remembers the sizes of the page's panes, and shows or hides those at the sides. */
#include "app/shell/burin-page-private.h"

#include "app/widgets/burin-settings.h"

#define MIN_INSPECTOR_WIDTH 270

static int
get_pane_length(GtkPaned *pane)
{
  return gtk_widget_get_size(GTK_WIDGET(pane),
                             gtk_orientable_get_orientation(GTK_ORIENTABLE(pane)));
}

/* The panes at the right and at the bottom are remembered by the size of their far side. */
static void
restore_far_pane(GtkPaned *pane, const char *key, int length)
{
  int size = g_settings_get_int(burin_settings_get(), key);

  gtk_paned_set_position(pane, MAX(length - size - 1, length / 3));
}

static void
remember_far_pane(GtkPaned *pane, const char *key)
{
  if (gtk_widget_get_visible(gtk_paned_get_end_child(pane)) && get_pane_length(pane) > 0)
    g_settings_set_int(burin_settings_get(), key,
                       get_pane_length(pane) - gtk_paned_get_position(pane) - 1);
}

static void
on_side_shown(GtkWidget *side, const char *key)
{
  GtkPaned *pane = GTK_PANED(gtk_widget_get_parent(side));

  if (get_pane_length(pane) > 0)
    restore_far_pane(pane, key, get_pane_length(pane));
}

static void
on_side_hidden(GtkWidget *side, const char *key)
{
  int size = GTK_IS_STACK(side) ? gtk_widget_get_allocated_height(side)
                                : gtk_widget_get_allocated_width(side);

  if (size > 0)
    g_settings_set_int(burin_settings_get(), key, size);
}

/* A pane cannot be told the size of its far side before it has a size itself. So the inspector asks
 * for its remembered width at first, and then hands it over to the pane. */
static gboolean
release_inspector(GtkWidget *inspector, GdkFrameClock *clock, gpointer pane)
{
  if (gtk_widget_get_width(inspector) == 0)
    return gtk_widget_get_visible(inspector);
  gtk_paned_set_position(pane, gtk_paned_get_position(pane));
  gtk_widget_set_size_request(inspector, MIN_INSPECTOR_WIDTH, -1);
  return G_SOURCE_REMOVE;
}

void
burin_page_init_panes(BurinPage *self)
{
  GSettings *settings = burin_settings_get();

  g_settings_bind(settings, "show-outline", self->outline_bin, "visible", G_SETTINGS_BIND_GET);
  g_settings_bind(settings, "show-inspector", self->inspector_window, "visible",
                  G_SETTINGS_BIND_GET);
  gtk_paned_set_position(self->outline_pane, g_settings_get_int(settings, "outline-width"));
  if (gtk_widget_get_visible(self->inspector_window)) {
    int width = g_settings_get_int(settings, "inspector-width");

    gtk_widget_set_size_request(self->inspector_window,
                                CLAMP(width, MIN_INSPECTOR_WIDTH, 2 * MIN_INSPECTOR_WIDTH), -1);
    gtk_widget_add_tick_callback(self->inspector_window, release_inspector, self->inspector_pane,
                                 NULL);
  }
  g_signal_connect(self->inspector_window, "show", G_CALLBACK(on_side_shown), "inspector-width");
  g_signal_connect(self->inspector_window, "hide", G_CALLBACK(on_side_hidden), "inspector-width");
  g_signal_connect(self->panels.stack, "show", G_CALLBACK(on_side_shown), "panel-height");
  g_signal_connect(self->panels.stack, "hide", G_CALLBACK(on_side_hidden), "panel-height");
}

void
burin_page_remember_panes(BurinPage *self)
{
  g_settings_set_int(burin_settings_get(), "outline-width",
                     gtk_paned_get_position(self->outline_pane));
  remember_far_pane(self->inspector_pane, "inspector-width");
  remember_far_pane(self->panel_pane, "panel-height");
}
