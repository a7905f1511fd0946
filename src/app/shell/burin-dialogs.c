#include "app/shell/burin-dialogs.h"

#include "app/widgets/burin-picker.h"
#include "app/widgets/burin-settings.h"
#include "burin-config.h"

#include <glib/gi18n-lib.h>

void
burin_show_about(BurinWindow *window)
{
  adw_show_about_window(GTK_WINDOW(window), "application-name", "Burin", "application-icon",
                        BURIN_APP_ID, "version", BURIN_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                        "comments", _("View, edit, run and profile ONNX models."), NULL);
}

static void
present(gpointer dialog, BurinWindow *parent)
{
  g_object_set(dialog, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present(dialog);
}

static const char *const schemes[] = {"system", "light", "dark"};

static gboolean
read_scheme(GValue *position, GVariant *name, gpointer data)
{
  for (guint i = 0; i < G_N_ELEMENTS(schemes); i++)
    if (g_str_equal(schemes[i], g_variant_get_string(name, NULL)))
      g_value_set_uint(position, i);
  return TRUE;
}

static GVariant *
write_scheme(const GValue *position, const GVariantType *type, gpointer data)
{
  return g_variant_new_string(schemes[g_value_get_uint(position) % G_N_ELEMENTS(schemes)]);
}

static void
forget_recent(GtkButton *button)
{
  g_settings_reset(burin_settings_get(), "recent-files");
  gtk_widget_set_sensitive(GTK_WIDGET(button), FALSE);
}

void
burin_show_preferences(BurinWindow *window)
{
  static const char *const switches[][2] = {
      {"open-flat", N_("Open Models in the Flat View")},
      {"left-to-right", N_("Left to Right")},
      {"show-names", N_("Show Names")},
      {"show-attributes", N_("Show Attributes")},
      {"show-weights", N_("Show Weights")},
      {"show-types", N_("Show Types and Shapes")},
      {"show-shape-arithmetic", N_("Show Shape Arithmetic")},
      {"show-constants", N_("Show Constants as Nodes")},
      {"show-minimap", N_("Show Minimap")},
  };
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource("/org/burin/Burin/shell/preferences.ui");

  g_settings_bind_with_mapping(burin_settings_get(), "color-scheme",
                               gtk_builder_get_object(builder, "scheme"), "selected",
                               G_SETTINGS_BIND_DEFAULT, read_scheme, write_scheme, NULL, NULL);
  g_signal_connect(gtk_builder_get_object(builder, "forget"), "clicked", G_CALLBACK(forget_recent),
                   NULL);
  for (guint i = 0; i < G_N_ELEMENTS(switches); i++) {
    GtkWidget *toggle =
        g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, "name", switches[i][0], NULL);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", _(switches[i][1]),
                                  "activatable-widget", toggle, NULL);

    burin_set_accessible_name(toggle, _(switches[i][1]));
    g_settings_bind(burin_settings_get(), switches[i][0], toggle, "active",
                    G_SETTINGS_BIND_DEFAULT);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), toggle);
    adw_preferences_group_add(ADW_PREFERENCES_GROUP(gtk_builder_get_object(builder, "graph")), row);
  }
  present(gtk_builder_get_object(builder, "window"), window);
}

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
      g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "title", _("Keyboard Shortcuts"), NULL);
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());

  add_shortcuts(page);
  adw_preferences_window_add(dialog, page);
  present(dialog, window);
}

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
