/* The Preferences dialog, whose rows are bound to the settings. */
#include "app/shell/burin-dialogs.h"

#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-widgets.h"
#include "run/runtimes/burin-interpreters.h"

#include <glib/gi18n-lib.h>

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

static void
apply_python(GtkWidget *row)
{
  g_autoptr(GError) error = NULL;

  if (!burin_interpreters_set_preferred(gtk_editable_get_text(GTK_EDITABLE(row)), &error))
    burin_show_error(row, _("Cannot Save the Preference"), error->message);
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
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/burin/Burin/shell/preferences.ui");

  g_settings_bind_with_mapping(burin_settings_get(), "color-scheme",
                               gtk_builder_get_object(builder, "scheme"), "selected",
                               G_SETTINGS_BIND_DEFAULT, read_scheme, write_scheme, NULL, NULL);
  g_signal_connect(gtk_builder_get_object(builder, "forget"), "clicked", G_CALLBACK(forget_recent),
                   NULL);

  g_autofree char *python = burin_interpreters_dup_preferred();
  GtkEditable *python_row = GTK_EDITABLE(gtk_builder_get_object(builder, "python"));

  gtk_editable_set_text(python_row, python);
  g_signal_connect(python_row, "apply", G_CALLBACK(apply_python), NULL);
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

  GtkWindow *dialog = GTK_WINDOW(gtk_builder_get_object(builder, "window"));

  g_object_set(dialog, "transient-for", window, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present(dialog);
}
