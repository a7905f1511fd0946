/* Keeps the list of described actions, binds their keys, and makes menus from it. */
#include "app/widgets/burin-actions.h"

#include <glib/gi18n-lib.h>

/* Function keys come before the focused widget, since panes would take some. All others come after
 * it, so that text fields keep their own undo and clipboard. */
typedef enum { KEYS_EARLY, KEYS_LATE, KEYS_GRAPH, N_KEY_SETS } KeySet;

static GArray *all;
static GListStore *key_sets[N_KEY_SETS];

const GArray *
burin_actions_get_all(void)
{
  if (all == NULL) {
    all = g_array_new(FALSE, FALSE, sizeof(BurinActionInfo));
    for (int i = 0; i < N_KEY_SETS; i++)
      key_sets[i] = g_list_store_new(GTK_TYPE_SHORTCUT);
  }
  return all;
}

static const BurinActionInfo *
find_info(const char *action)
{
  for (guint i = 0; i < burin_actions_get_all()->len; i++)
    if (g_str_equal(g_array_index(all, BurinActionInfo, i).action, action))
      return &g_array_index(all, BurinActionInfo, i);
  return NULL;
}

char *
burin_action_info_dup_key(const BurinActionInfo *info)
{
  return info->keys != NULL ? g_strndup(info->keys, strcspn(info->keys, "|")) : NULL;
}

static KeySet
choose_key_set(const BurinActionInfo *info, guint code)
{
  if (info->on_graph)
    return KEYS_GRAPH;
  return code >= GDK_KEY_F1 && code <= GDK_KEY_F12 ? KEYS_EARLY : KEYS_LATE;
}

static void
bind_keys(const BurinActionInfo *info)
{
  g_auto(GStrv) keys = g_strsplit(info->keys, "|", -1);
  g_autoptr(GVariant) target = NULL;
  g_autofree char *name = NULL;

  g_action_parse_detailed_name(info->action, &name, &target, NULL);
  for (char **key = keys; *key != NULL; key++) {
    g_autoptr(GtkShortcut) shortcut =
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*key), gtk_named_action_new(name));
    guint code;

    gtk_accelerator_parse(*key, &code, NULL);
    gtk_shortcut_set_arguments(shortcut, target);
    g_list_store_append(key_sets[choose_key_set(info, code)], shortcut);
  }
}

void
burin_actions_describe(const char *group, const BurinActionInfo *infos, guint count)
{
  if (find_info(infos[0].action) != NULL)
    return;
  for (guint i = 0; i < count; i++) {
    BurinActionInfo info = infos[i];

    info.group = group;
    g_array_append_val(all, info);
    if (info.keys != NULL)
      bind_keys(&info);
  }
}

static gboolean
on_key(GtkEventControllerKey *controller, guint key, guint code, GdkModifierType state,
       GListModel *shortcuts)
{
  GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(controller));
  GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(controller));

  for (guint i = 0; i < g_list_model_get_n_items(shortcuts); i++) {
    g_autoptr(GtkShortcut) shortcut = g_list_model_get_item(shortcuts, i);

    if (gtk_shortcut_trigger_trigger(gtk_shortcut_get_trigger(shortcut), event, FALSE) !=
            GDK_KEY_MATCH_NONE &&
        gtk_shortcut_action_activate(gtk_shortcut_get_action(shortcut), 0, widget,
                                     gtk_shortcut_get_arguments(shortcut)))
      return GDK_EVENT_STOP;
  }
  return GDK_EVENT_PROPAGATE;
}

static void
add_keys(GtkWidget *widget, KeySet set)
{
  GtkEventController *controller = gtk_event_controller_key_new();

  burin_actions_get_all();
  if (set != KEYS_LATE)
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
  g_signal_connect(controller, "key-pressed", G_CALLBACK(on_key), key_sets[set]);
  gtk_widget_add_controller(widget, controller);
}

void
burin_actions_add_window_keys(GtkWidget *window)
{
  add_keys(window, KEYS_EARLY);
  add_keys(window, KEYS_LATE);
}

void
burin_actions_add_graph_keys(GtkWidget *widget)
{
  add_keys(widget, KEYS_GRAPH);
}

static void
append_item(GMenu *menu, const BurinActionInfo *info, gboolean brief)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(_(info->title), info->action);
  g_autofree char *key = burin_action_info_dup_key(info);

  if (key != NULL)
    g_menu_item_set_attribute(item, "accel", "s", key);
  if (brief)
    g_menu_item_set_attribute(item, "hidden-when", "s", "action-disabled");
  g_menu_append_item(menu, item);
}

GMenu *
burin_menu_new(const char *actions, gboolean brief)
{
  g_auto(GStrv) words = g_strsplit(actions, " ", -1);
  g_autoptr(GMenu) section = NULL;
  GMenu *menu = g_menu_new();

  for (char **word = words; *word != NULL; word++) {
    if (g_str_equal(*word, "|")) {
      g_clear_object(&section);
      continue;
    }
    if (section == NULL)
      g_menu_append_section(menu, NULL, G_MENU_MODEL(section = g_menu_new()));

    const BurinActionInfo *info = find_info(*word);

    g_assert(info != NULL);
    append_item(section, info, brief);
  }
  return menu;
}

void
burin_action_set_enabled(gpointer map, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), enabled);
}
