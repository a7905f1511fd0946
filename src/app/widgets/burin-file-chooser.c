/* Runs GTK's file chooser. Tests under AddressSanitizer replace burin_choose_file() when they
 * link, which works only for callers in other files. */
#include "app/widgets/burin-file-chooser.h"

#include "app/widgets/burin-message-dialog.h"
#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>

#define CHOOSER_GRACE_MS 5000

typedef struct {
  GtkWidget *widget; /* weak */
  BurinPathFunc chosen;
  gpointer data;
  GDestroyNotify free_data;
} Choosing;

static void
on_file_chosen(GtkFileChooser *chooser, int response, Choosing *choosing)
{
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;

  if (file != NULL && choosing->widget != NULL && g_file_peek_path(file) == NULL)
    burin_show_error(choosing->widget, _("Cannot Use That Place"),
                     _("Only files on this computer can be used."));
  else if (file != NULL && choosing->widget != NULL)
    choosing->chosen(choosing->widget, g_file_peek_path(file), choosing->data);
  if (choosing->free_data != NULL)
    choosing->free_data(choosing->data);
  g_clear_weak_pointer(&choosing->widget);
  g_free(choosing);
  /* GTK's chooser does not stop all of its own background work when it is freed. */
  g_timeout_add_once(CHOOSER_GRACE_MS, g_object_unref, chooser);
}

static void
add_filter(GtkFileChooser *chooser, const char *name, const char *patterns)
{
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  g_auto(GStrv) each = g_strsplit(patterns, ";", -1);

  gtk_file_filter_set_name(filter, name);
  for (char **pattern = each; *pattern != NULL; pattern++) {
    if (g_str_has_prefix(*pattern, "*."))
      gtk_file_filter_add_suffix(filter, *pattern + 2);
    else
      gtk_file_filter_add_pattern(filter, *pattern);
  }
  gtk_file_chooser_add_filter(chooser, filter);
}

/* That of @name if it has one, or else that of the latest model; or NULL. */
static GFile *
dup_first_folder(const char *name)
{
  g_auto(GStrv) recent = g_settings_get_strv(burin_settings_get(), "recent-files");
  g_autoptr(GFile) file = NULL;

  if (name != NULL && g_path_is_absolute(name))
    file = g_file_new_for_path(name);
  else if (recent[0] != NULL)
    file = g_file_new_for_uri(recent[0]);

  g_autoptr(GFile) folder = file != NULL ? g_file_get_parent(file) : NULL;

  return folder != NULL && g_file_query_exists(folder, NULL) ? g_steal_pointer(&folder) : NULL;
}

void
burin_choose_file(GtkWidget *widget, const char *title, const char *patterns, const char *name,
                  BurinPathFunc chosen, gpointer user_data, GDestroyNotify free_data)
{
  gboolean wants_folder = g_strcmp0(patterns, BURIN_FOLDERS) == 0;
  GtkFileChooserAction opening =
      wants_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN;
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(gtk_file_chooser_native_new(
      title, GTK_WINDOW(gtk_widget_get_root(widget)),
      name != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : opening, NULL, NULL));
  g_autoptr(GFile) folder = dup_first_folder(name);
  Choosing *choosing = g_new(Choosing, 1);

  *choosing = (Choosing){.chosen = chosen, .data = user_data, .free_data = free_data};
  g_set_weak_pointer(&choosing->widget, widget);
  if (patterns != NULL && !wants_folder) {
    g_autoptr(GString) label = g_string_new(patterns);

    g_string_replace(label, ";", ", ", 0);
    add_filter(chooser, label->str, patterns);
    add_filter(chooser, _("All Files"), "*");
  }
  if (folder != NULL)
    gtk_file_chooser_set_current_folder(chooser, folder, NULL);
  if (name != NULL) {
    g_autofree char *base = g_filename_display_basename(name);
    gtk_file_chooser_set_current_name(chooser, base);
  }
  g_signal_connect(chooser, "response", G_CALLBACK(on_file_chosen), choosing);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
