/* The Keyboard Shortcuts dialog, made from the described actions. */
#include "app/shell/burin-dialogs.h"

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

static void
add_canvas_shortcuts(AdwPreferencesGroup *group)
{
  const char *const keys[][2] = {
      {_("Follow Edges"), "Up Down"},
      {_("Go to a Neighbour"), "Left Right"},
      {_("Go to the First or Last Node"), "Home End"},
      {_("Pan"), "<Control>Up"},
      {_("Context Menu"), "<Shift>F10"},
      {_("Clear the Selection"), "Escape"},
  };
  const char *const gestures[][2] = {
      {_("Pan"), _("Drag or scroll")},
      {_("Zoom"), _("Pinch, or scroll with Ctrl")},
      {_("Select Several"), _("Click or drag with Shift")},
      {_("Expand or Collapse"), _("Double-click")},
      {_("Connect"), _("Drag from a port")},
      {_("Insert a Node"), _("Select it and drag it onto an edge")},
  };

  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    add_shortcut(group, keys[i][0], gtk_shortcut_label_new(keys[i][1]));
  for (guint i = 0; i < G_N_ELEMENTS(gestures); i++)
    add_shortcut(group, gestures[i][0], gtk_label_new(gestures[i][1]));
}

static void
add_shortcuts(AdwPreferencesPage *page)
{
  const GArray *all = burin_actions_get_all();
  g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);

  add_canvas_shortcuts(add_group(page, _("Canvas")));
  for (guint i = 0; i < all->len; i++) {
    const BurinActionInfo *info = &g_array_index(all, BurinActionInfo, i);
    g_autofree char *key = burin_action_info_dup_key(info);

    if (key == NULL)
      continue;
    if (!g_hash_table_contains(groups, info->group))
      g_hash_table_insert(groups, (char *)info->group, add_group(page, _(info->group)));
    add_shortcut(g_hash_table_lookup(groups, info->group), _(info->title),
                 gtk_shortcut_label_new(key));
  }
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
