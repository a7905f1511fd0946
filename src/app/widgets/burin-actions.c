/* Keeps the list of described actions, and binds their keys. */
#include "app/widgets/burin-actions.h"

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

const BurinActionInfo *
burin_actions_find(const char *action)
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
burin_actions_describe(const BurinActionInfo *infos, guint count)
{
  if (burin_actions_find(infos[0].action) != NULL)
    return;
  g_array_append_vals(all, infos, count);
  for (guint i = 0; i < count; i++)
    if (infos[i].keys != NULL)
      bind_keys(&infos[i]);
}

/* Under Wayland, GTK 4.8 counts Ctrl and Alt as spent on a function key, since together they would
 * switch to a console, and so takes Ctrl+F5 for F5. */
static gboolean
is_triggered(GtkShortcutTrigger *trigger, GdkEvent *event)
{
  guint key = gdk_key_event_get_keyval(event);

  if (key >= GDK_KEY_F1 && key <= GDK_KEY_F12 && GTK_IS_KEYVAL_TRIGGER(trigger) &&
      gtk_keyval_trigger_get_modifiers(GTK_KEYVAL_TRIGGER(trigger)) !=
          (gdk_event_get_modifier_state(event) & gtk_accelerator_get_default_mod_mask()))
    return FALSE;
  return gtk_shortcut_trigger_trigger(trigger, event, FALSE) != GDK_KEY_MATCH_NONE;
}

static gboolean
on_key(GtkEventControllerKey *controller, guint key, guint code, GdkModifierType state,
       GListModel *shortcuts)
{
  GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(controller));
  GtkWidget *widget = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(controller));

  for (guint i = 0; i < g_list_model_get_n_items(shortcuts); i++) {
    g_autoptr(GtkShortcut) shortcut = g_list_model_get_item(shortcuts, i);

    if (is_triggered(gtk_shortcut_get_trigger(shortcut), event) &&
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

void
burin_action_set_enabled(gpointer map, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), enabled);
}
