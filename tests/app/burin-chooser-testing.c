/* Works GTK's own file chooser. */
#include "burin-app-testing.h"

static gboolean
has_chosen(GtkFileChooser *chooser, GFile *file)
{
  g_autoptr(GFile) chosen = gtk_file_chooser_get_file(chooser);

  return chosen != NULL && g_file_equal(chosen, file);
}

void
burin_test_choose_file(BurinFixture *fixture, const char *path)
{
  GtkFileChooser *chooser = burin_test_find_window(GTK_TYPE_FILE_CHOOSER_DIALOG);
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE)
    gtk_file_chooser_set_current_name(chooser, path);
  else
    gtk_file_chooser_set_file(chooser, file, NULL);
  BURIN_WAIT_FOR(has_chosen(chooser, file));
  g_object_add_weak_pointer(G_OBJECT(chooser), (gpointer *)&chooser);
  gtk_dialog_response(GTK_DIALOG(chooser), GTK_RESPONSE_ACCEPT);
  BURIN_WAIT_FOR(chooser == NULL || !gtk_widget_get_visible(GTK_WIDGET(chooser)));
  g_clear_weak_pointer(&chooser);
  burin_test_settle(fixture);
}
