/* Sets the page's canvas up, and keeps what surrounds it in step: the zoom button, the minimap
 * and the search bar. */
#include "app/shell/burin-page-private.h"

#include "app/canvas/burin-canvas-actions.h"
#include "app/canvas/burin-minimap.h"
#include "app/canvas/burin-search-bar.h"
#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>

#define MIN_HEIGHT_FOR_MINIMAP 240 /* below the legend */
#define MIN_WIDTH_FOR_MINIMAP 440  /* beside the zoom buttons */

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
      self->minimap,
      g_settings_get_boolean(burin_settings_get(), "show-minimap") &&
          (bounds.width > view.width || bounds.height > view.height) &&
          gtk_widget_get_height(GTK_WIDGET(self->canvas)) >=
              MIN_HEIGHT_FOR_MINIMAP + burin_canvas_get_legend_bottom(self->canvas) &&
          gtk_widget_get_width(GTK_WIDGET(self->canvas)) >= MIN_WIDTH_FOR_MINIMAP);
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
  gtk_widget_set_visible(self->empty_hint, burin_canvas_get_scene(self->canvas)->items->len == 0);
  on_moved(self);
}

static void
on_view_changed(BurinPage *self)
{
  burin_document_set_graph_on_view(self->document, burin_canvas_get_view(self->canvas)->graph);
  burin_document_set_folds_on_view(self->document,
                                   burin_view_folds(burin_canvas_get_view(self->canvas)));
}

/* The bar is made when it is first wanted, which keeps opening a model quick. */
static BurinSearchBar *
get_search_bar(BurinPage *self)
{
  if (adw_bin_get_child(self->search_bin) == NULL) {
    GtkWidget *bar = burin_panel_new(BURIN_TYPE_SEARCH_BAR, self->document);

    BURIN_FOLLOW(bar, "dismissed", burin_page_focus_view, self);
    adw_bin_set_child(self->search_bin, bar);
  }
  return BURIN_SEARCH_BAR(adw_bin_get_child(self->search_bin));
}

static void
on_find(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_search_bar_open(get_search_bar(self));
}

static void
on_find_next(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_search_bar_step(get_search_bar(self), 1);
}

static void
on_find_previous(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_search_bar_step(get_search_bar(self), -1);
}

static void
on_select_matches(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_search_bar_select_all(get_search_bar(self));
}

void
burin_page_init_canvas(BurinPage *self)
{
  static const GActionEntry entries[] = {
      {"find", on_find},
      {"find-next", on_find_next},
      {"find-previous", on_find_previous},
      {"select-matches", on_select_matches},
  };
  static const BurinActionInfo infos[] = {
      {"page.find", N_("Search"), "<Control>f",
       .about = N_("Find nodes by name, operator or shape")},
      {"page.find-next", N_("Next Match"), "F3"},
      {"page.find-previous", N_("Previous Match"), "<Shift>F3"},
      {"page.select-matches", N_("Select All Matches")},
  };

  burin_canvas_add_view_actions(self->canvas, self->own_actions);
  burin_canvas_set_document(self->canvas, self->document);
  burin_canvas_add_navigation_actions(self->canvas, self->own_actions);
  burin_canvas_add_arrange_actions(self->canvas, self->own_actions);
  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->own_actions, entries, G_N_ELEMENTS(entries), self);
  burin_actions_add_graph_keys(GTK_WIDGET(self->canvas));

  burin_minimap_set_canvas(BURIN_MINIMAP(self->minimap), self->canvas);
  burin_breadcrumb_set_canvas(self->breadcrumb, self->canvas);
  BURIN_FOLLOW(burin_settings_get(), "changed::show-minimap", on_moved, self);
  BURIN_FOLLOW(self->canvas, "view-changed", on_view_changed, self);
  BURIN_FOLLOW(self->canvas, "scene-changed", on_scene_changed, self);
  BURIN_FOLLOW(self->canvas, "moved", on_moved, self);
  on_view_changed(self);
  if (burin_document_get_arrangement_error(self->document) != NULL)
    burin_document_toast(self->document, "%s",
                         burin_document_get_arrangement_error(self->document)->message);
}
