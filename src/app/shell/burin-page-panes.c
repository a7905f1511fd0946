/* Remembers the sizes of the page's panes, and shows or hides those at the sides. */
#include "app/shell/burin-page-private.h"

#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>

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
on_panel_hidden(GtkWidget *panel)
{
  if (gtk_widget_get_allocated_height(panel) > 0)
    g_settings_set_int(burin_settings_get(), "panel-height",
                       gtk_widget_get_allocated_height(panel));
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
burin_page_remember_panes(BurinPage *self)
{
  remember_far_pane(self->panel_pane, "panel-height");
  if (self->is_narrow)
    return;
  g_settings_set_int(burin_settings_get(), "outline-width",
                     gtk_paned_get_position(self->outline_pane));
  remember_far_pane(self->inspector_pane, "inspector-width");
}

/* A side pane's action and its setting have the same name. */
static const char *
get_side_name(BurinPage *self, GtkWidget *side)
{
  return side == self->inspector_window ? "show-inspector" : "show-outline";
}

static GtkWidget *
find_side(BurinPage *self, GSimpleAction *action)
{
  gboolean is_outline = g_str_has_suffix(g_action_get_name(G_ACTION(action)), "outline");

  return is_outline ? GTK_WIDGET(self->outline_bin) : self->inspector_window;
}

static void
update_side(BurinPage *self, GtkWidget *side)
{
  const char *name = get_side_name(self, side);
  gboolean shows = self->is_narrow ? side == self->lone_side
                                   : g_settings_get_boolean(burin_settings_get(), name);

  if (!shows && burin_holds_focus(side))
    burin_page_focus_view(self);
  gtk_widget_set_visible(side, shows);
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(self->own_actions, name)),
                            g_variant_new_boolean(shows));
}

static void
update_sides(BurinPage *self)
{
  update_side(self, GTK_WIDGET(self->outline_bin));
  update_side(self, self->inspector_window);
}

void
burin_page_set_narrow(BurinPage *self, gboolean is_narrow)
{
  if (is_narrow == self->is_narrow)
    return;
  self->is_narrow = is_narrow;
  self->lone_side = NULL;
  gtk_widget_set_visible(self->spare_buttons, !is_narrow);
  update_sides(self);
  gtk_paned_set_position(self->outline_pane,
                         g_settings_get_int(burin_settings_get(), "outline-width"));
}

/* What a narrow window shows is not remembered, so that a wide one stays as it was left. */
static void
show_side(BurinPage *self, GtkWidget *side, gboolean shows)
{
  burin_page_remember_panes(self);
  if (self->is_narrow)
    self->lone_side = shows ? side : NULL;
  else
    g_settings_set_boolean(burin_settings_get(), get_side_name(self, side), shows);
  update_sides(self);
}

static void
on_show_side(GSimpleAction *action, GVariant *state, gpointer self)
{
  show_side(self, find_side(self, action), g_variant_get_boolean(state));
}

/* A side pane fills itself a moment after it is shown. */
static gboolean
focus_when_filled(GtkWidget *side, GdkFrameClock *clock, gpointer self)
{
  return gtk_widget_get_mapped(side) && !burin_focus_first(side) && !burin_page_is_settled(self);
}

static void
on_focus_side(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  GtkWidget *side = find_side(self, action);

  show_side(self, side, TRUE);
  if (!burin_focus_first(side))
    gtk_widget_add_tick_callback(side, focus_when_filled, self, NULL);
}

void
burin_page_init_panes(BurinPage *self)
{
  static const GActionEntry entries[] = {
      {"show-outline", .state = "true", .change_state = on_show_side},
      {"show-inspector", .state = "true", .change_state = on_show_side},
      {"focus-outline", on_focus_side},
      {"focus-inspector", on_focus_side},
  };
  static const BurinActionInfo infos[] = {
      {"page.show-outline", N_("Show Outline"), "<Control>b"},
      {"page.show-inspector", N_("Show Inspector"), "<Alt>Return"},
      {"page.focus-outline", N_("Go to the Outline"), "<Control><Shift>b"},
      {"page.focus-inspector", N_("Go to the Inspector"), "<Alt><Shift>Return"},
  };
  GSettings *settings = burin_settings_get();

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(self, "page", entries, G_N_ELEMENTS(entries), self);
  BURIN_FOLLOW(settings, "changed::show-outline", update_sides, self);
  BURIN_FOLLOW(settings, "changed::show-inspector", update_sides, self);
  update_sides(self);
  gtk_paned_set_position(self->outline_pane, g_settings_get_int(settings, "outline-width"));
  if (gtk_widget_get_visible(self->inspector_window)) {
    int width = g_settings_get_int(settings, "inspector-width");

    gtk_widget_set_size_request(self->inspector_window,
                                CLAMP(width, MIN_INSPECTOR_WIDTH, 2 * MIN_INSPECTOR_WIDTH), -1);
    gtk_widget_add_tick_callback(self->inspector_window, release_inspector, self->inspector_pane,
                                 NULL);
  }
  g_signal_connect(self->inspector_window, "show", G_CALLBACK(on_side_shown), "inspector-width");
  g_signal_connect(self->panel_stack, "show", G_CALLBACK(on_side_shown), "panel-height");
  g_signal_connect(self->panel_stack, "hide", G_CALLBACK(on_panel_hidden), NULL);
}
