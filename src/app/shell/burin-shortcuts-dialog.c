/* The Keyboard Shortcuts dialog, made from the menus. */
#include "app/shell/burin-dialogs.h"

#include "app/shell/burin-menus.h"

#include <glib/gi18n-lib.h>

static void
add_shortcut(AdwPreferencesGroup *group, const char *title, GtkWidget *keys)
{
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), title);
  gtk_widget_set_valign(keys, GTK_ALIGN_CENTER);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), keys);
  adw_preferences_group_add(group, row);
}

static AdwPreferencesGroup *
add_group(AdwPreferencesPage *page, const char *title)
{
  AdwPreferencesGroup *group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

  adw_preferences_page_add(page, group);
  return group;
}

typedef struct {
  const char *title;
  const char *keys;
} KeyHint;

static void
add_key_hints(AdwPreferencesGroup *group, const KeyHint *hints, guint count)
{
  for (guint i = 0; i < count; i++)
    add_shortcut(group, _(hints[i].title), gtk_shortcut_label_new(hints[i].keys));
}

static void
add_canvas_shortcuts(AdwPreferencesGroup *group)
{
  static const KeyHint keys[] = {
      {N_("Follow Edges"), "Up Down"},
      {N_("Go to a Neighbour"), "Left Right"},
      {N_("Go to the First or Last Node"), "Home End"},
      {N_("Select Several"), "<Shift>Down"},
      {N_("Move a Box"), "<Control><Shift>Right"},
      {N_("Pan"), "<Control>Up"},
      {N_("Context Menu"), "<Shift>F10"},
      {N_("Return to the Graph, or Clear the Selection"), "Escape"},
  };
  const char *const gestures[][2] = {
      {_("Pan"), _("Drag or scroll")},
      {_("Zoom"), _("Pinch, or scroll with Ctrl")},
      {_("Select Several"), _("Click or drag with Shift")},
      {_("Expand or Collapse"), _("Double-click")},
      {_("Connect"), _("Drag from a port")},
      {_("Insert a Node"), _("Select it and drag it onto an edge")},
  };

  add_key_hints(group, keys, G_N_ELEMENTS(keys));
  for (guint i = 0; i < G_N_ELEMENTS(gestures); i++)
    add_shortcut(group, gestures[i][0], gtk_label_new(gestures[i][1]));
}

typedef struct {
  AdwPreferencesPage *page;
  AdwPreferencesGroup *group; /* of the menu in hand */
} ShortcutListing;

static void
list_shortcut(const BurinActionInfo *info, const char *menu, const char *place, gpointer data)
{
  ShortcutListing *listing = data;
  g_autofree char *key = burin_action_info_dup_key(info);

  if (key == NULL)
    return;
  if (!g_str_equal(adw_preferences_group_get_title(listing->group), menu))
    listing->group = add_group(listing->page, menu);
  add_shortcut(listing->group, _(info->title), gtk_shortcut_label_new(key));
}

static void
add_shortcuts(AdwPreferencesPage *page)
{
  static const KeyHint chart_keys[] = {
      {N_("Go from Figure to Figure"), "Up Down"},
      {N_("Go to Its Node or Element"), "Return"},
      {N_("Zoom"), "plus minus"},
      {N_("Pan"), "Left Right"},
      {N_("Sort a Table by a Column"), "1...5"},
  };
  ShortcutListing listing = {page, add_group(page, _("Canvas"))};

  add_canvas_shortcuts(listing.group);
  add_key_hints(add_group(page, _("Charts and Tables")), chart_keys, G_N_ELEMENTS(chart_keys));
  burin_menus_for_each(list_shortcut, &listing);
}

/* GtkShortcutsWindow does not scroll, and so would not fit a small screen. */
void
burin_show_shortcuts(BurinWindow *window)
{
  /* A page describes its actions when it is made. */
  if (burin_window_get_page(window) == NULL) {
    g_autoptr(BurinModel) model = burin_model_new();
    g_autoptr(BurinDocument) document = burin_document_new(model);

    g_object_unref(g_object_ref_sink(burin_page_new(document)));
  }

  AdwPreferencesWindow *dialog =
      g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "title", _("Keyboard Shortcuts"), "transient-for",
                   window, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());

  add_shortcuts(page);
  adw_preferences_window_add(dialog, page);
  gtk_window_present(GTK_WINDOW(dialog));
}
