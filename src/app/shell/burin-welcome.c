/* Fills the page of an empty window with the recent models and the samples. */
#include "app/shell/burin-welcome.h"

#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-widgets.h"
#include "base/burin-data-folders.h"

#include <glib/gi18n-lib.h>

#define MAX_RECENT_ROWS 6

static char *
dup_samples_folder(void)
{
  return burin_find_data_folder("burin/samples", "data/samples");
}

gboolean
burin_is_sample(const char *path)
{
  g_autofree char *samples = dup_samples_folder();
  g_autofree char *folder = g_path_get_dirname(path);

  return g_strcmp0(folder, samples) == 0;
}

char *
burin_dup_folder_label(const char *path)
{
  g_autofree char *folder = g_path_get_dirname(path);
  gsize length = strlen(g_get_home_dir());
  gboolean at_home = length > 1 && g_str_has_prefix(folder, g_get_home_dir()) &&
                     (folder[length] == '\0' || folder[length] == G_DIR_SEPARATOR);
  g_autofree char *shown = g_filename_display_name(folder + (at_home ? length : 0));

  return g_strconcat(at_home ? "~" : "", shown, NULL);
}

static void
add_row(GtkWidget *group, const char *path, gboolean with_folder)
{
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *folder = with_folder ? burin_dup_folder_label(path) : NULL;
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                "title-lines", 1, "subtitle-lines", 1, NULL);

  g_object_set(row, "title", name, "subtitle", folder, "name", name, NULL);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", uri);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-uri");
  adw_preferences_group_add(ADW_PREFERENCES_GROUP(group), row);
  gtk_widget_set_visible(group, TRUE);
}

static void
add_recent(GtkWidget *group)
{
  g_auto(GStrv) uris = g_settings_get_strv(burin_settings_get(), "recent-files");

  for (int i = 0, n = 0; uris[i] != NULL && n < MAX_RECENT_ROWS; i++) {
    g_autofree char *path = g_filename_from_uri(uris[i], NULL, NULL);

    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS)) {
      add_row(group, path, TRUE);
      n++;
    }
  }
}

static int
compare_names(gconstpointer a, gconstpointer b)
{
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static void
add_samples(GtkWidget *group)
{
  g_autofree char *folder = dup_samples_folder();
  g_autoptr(GDir) dir = folder != NULL ? g_dir_open(folder, 0, NULL) : NULL;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL)
    if (g_str_has_suffix(name, ".onnx"))
      g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(paths, compare_names);
  for (guint i = 0; i < paths->len; i++)
    add_row(group, paths->pdata[i], FALSE);
}

GtkWidget *
burin_welcome_new(void)
{
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/burin/Burin/shell/welcome.ui");
  GObject *page = g_object_ref(gtk_builder_get_object(builder, "page"));

  add_recent(GTK_WIDGET(gtk_builder_get_object(builder, "recent")));
  add_samples(GTK_WIDGET(gtk_builder_get_object(builder, "samples")));
  g_object_force_floating(page);
  return GTK_WIDGET(page);
}
