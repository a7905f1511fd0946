/* The searchable list of every action that is enabled. */
#include "app/shell/burin-dialogs.h"

#include "app/widgets/burin-picker.h"

#include <glib/gi18n-lib.h>

static void
run_command(BurinWindow *window, const char *detailed)
{
  g_autoptr(GVariant) target = NULL;
  g_autofree char *name = NULL;

  g_action_parse_detailed_name(detailed, &name, &target, NULL);
  gtk_widget_activate_action_variant(GTK_WIDGET(window), name, target);
}

void
burin_show_commands(BurinWindow *window)
{
  const GArray *all = burin_actions_get_all();
  BurinPicker *picker = burin_picker_new(GTK_WIDGET(window), _("Commands"), _("Search commands"));

  for (guint i = 0; i < all->len; i++) {
    const BurinActionInfo *info = &g_array_index(all, BurinActionInfo, i);
    g_autofree char *keys = burin_action_info_dup_key(info);
    GdkModifierType modifiers = 0;
    guint key = 0;

    if (keys != NULL)
      gtk_accelerator_parse(keys, &key, &modifiers);

    g_autofree char *label = gtk_accelerator_get_label(key, modifiers);

    if (burin_window_can_activate(window, info->action) &&
        !g_str_equal(info->action, "win.commands"))
      burin_picker_add(picker, info->action, _(info->title), _(info->group), label);
  }
  g_signal_connect_object(picker, "chosen", G_CALLBACK(run_command), window, G_CONNECT_SWAPPED);
  burin_picker_present(picker);
}
