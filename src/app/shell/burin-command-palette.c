/* The searchable list of every action, with its place in the menus and its key. */
#include "app/shell/burin-dialogs.h"

#include "app/shell/burin-menus.h"
#include "app/widgets/burin-picker.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinWindow *window;
  BurinPicker *picker;
  GHashTable *listed; /* the actions, as some stand in two menus */
} CommandListing;

static void
run_command(BurinWindow *window, const char *detailed)
{
  g_autoptr(GVariant) target = NULL;
  g_autofree char *name = NULL;
  BurinPage *page = burin_window_get_page(window);

  g_action_parse_detailed_name(detailed, &name, &target, NULL);
  if (burin_window_can_activate(window, detailed))
    gtk_widget_activate_action_variant(GTK_WIDGET(window), name, target);
  else if (page != NULL)
    burin_document_toast(burin_page_get_document(page),
                         _("“%s” has nothing to act on. It may need a selection, or a run."),
                         _(burin_actions_find(detailed)->title));
}

static void
list_command(const BurinActionInfo *info, const char *menu, const char *place, gpointer data)
{
  CommandListing *listing = data;
  gboolean is_enabled = burin_window_can_activate(listing->window, info->action);

  if (g_str_equal(info->action, "win.commands") ||
      (!is_enabled && burin_window_get_page(listing->window) == NULL) ||
      !g_hash_table_add(listing->listed, (gpointer)info->action))
    return;

  g_autofree char *keys = burin_action_info_dup_key(info);
  g_autofree char *note =
      g_strjoin(" · ", place, info->about != NULL ? _(info->about) : NULL, NULL);
  GdkModifierType modifiers = 0;
  guint key = 0;

  if (keys != NULL)
    gtk_accelerator_parse(keys, &key, &modifiers);

  g_autofree char *label = gtk_accelerator_get_label(key, modifiers);

  burin_picker_add(listing->picker, info->action, _(info->title), note, label);
  if (!is_enabled)
    burin_picker_dim_last(listing->picker);
}

void
burin_show_commands(BurinWindow *window)
{
  g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
  BurinPicker *picker = burin_picker_new(GTK_WIDGET(window), _("Commands"), _("Search commands"));

  burin_menus_for_each(list_command, &(CommandListing){window, picker, listed});
  g_signal_connect_object(picker, "chosen", G_CALLBACK(run_command), window, G_CONNECT_SWAPPED);
  burin_picker_present(picker);
}
