/* The window's own actions, and its menu of recent models. */
#include "app/shell/burin-window-private.h"

#include "app/shell/burin-dialogs.h"
#include "app/shell/burin-menus.h"
#include "app/widgets/burin-settings.h"
#include "document/burin-journal.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"win.new", N_("New Model"), "<Control>n"},
    {"win.open", N_("Open…"), "<Control>o"},
    {"win.close-tab", N_("Close Tab"), "<Control>w"},
    {"win.commands", N_("Search Commands…"), "<Control>k|<Control><Shift>p"},
    {"win.preferences", N_("Preferences"), "<Control>comma"},
    {"win.shortcuts", N_("Keyboard Shortcuts"), "<Control>question"},
    {"win.about", N_("About Burin")},
    {"win.quit", N_("Quit"), "<Control>q"},
};

gboolean
burin_window_can_activate(BurinWindow *self, const char *detailed)
{
  BurinPage *page = burin_window_get_page(self);
  g_auto(GStrv) parts = g_strsplit_set(detailed, ".:(", 3);
  GActionGroup *group = g_str_equal(parts[0], "win") ? G_ACTION_GROUP(self)
                        : page != NULL ? g_hash_table_lookup(burin_page_get_actions(page), parts[0])
                                       : NULL;

  return group != NULL && g_action_group_has_action(group, parts[1]) &&
         g_action_group_get_action_enabled(group, parts[1]);
}

static void
on_new(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr(BurinDocument) document = burin_document_new_blank();

  burin_window_add_document(self, document);
}

static void
open_path(GtkWidget *self, const char *path, gpointer data)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);

  burin_window_open_file(BURIN_WINDOW(self), file);
}

static void
on_open(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_choose_file(self, _("Open Model"), "*.onnx;*.onnxtxt", NULL, open_path, NULL, NULL);
}

static void
on_open_uri(GSimpleAction *action, GVariant *uri, gpointer self)
{
  g_autoptr(GFile) file = g_file_new_for_uri(g_variant_get_string(uri, NULL));

  burin_window_open_file(self, file);
}

static void
on_cancel_opening(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinWindow *self = data;

  g_cancellable_cancel(self->cancellable);
  g_object_unref(self->cancellable);
  self->cancellable = g_cancellable_new();
}

static void
on_close_tab(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinWindow *self = data;

  if (burin_window_get_page(self) != NULL)
    adw_tab_view_close_page(self->tabs, adw_tab_view_get_selected_page(self->tabs));
}

static void
on_quit(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_close(self);
}

static void
on_commands(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_show_commands(self);
}

static void
on_preferences(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_show_preferences(self);
}

static void
on_shortcuts(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_show_shortcuts(self);
}

static void
on_about(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_show_about(self);
}

static void
make_recent_menu(GtkMenuButton *button, gpointer data)
{
  g_auto(GStrv) uris = g_settings_get_strv(burin_settings_get(), "recent-files");
  g_autoptr(GMenu) menu = g_menu_new();

  for (char **uri = uris; *uri != NULL; uri++) {
    g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);

    if (path == NULL || !g_file_test(path, G_FILE_TEST_EXISTS))
      continue;

    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GString) label = g_string_new(name);

    /* A single underscore would be taken for a mnemonic. */
    g_string_replace(label, "_", "__", 0);

    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);

    g_menu_item_set_action_and_target(item, "win.open-uri", "s", *uri);
    g_menu_append_item(menu, item);
  }
  if (g_menu_model_get_n_items(G_MENU_MODEL(menu)) == 0)
    g_menu_append(menu, _("No Recent Models"), "win.none");
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void
burin_window_init_actions(BurinWindow *self)
{
  static const GActionEntry entries[] = {
      {"new", on_new},
      {"open", on_open},
      {"open-uri", on_open_uri, "s"},
      {"cancel-opening", on_cancel_opening},
      {"close-tab", on_close_tab},
      {"quit", on_quit},
      {"commands", on_commands},
      {"preferences", on_preferences},
      {"shortcuts", on_shortcuts},
      {"about", on_about},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  burin_actions_add_window_keys(GTK_WIDGET(self));
  burin_menu_attach(self->menu_button, "welcome");
  gtk_menu_button_set_create_popup_func(self->recent_button, make_recent_menu, NULL, NULL);
}
