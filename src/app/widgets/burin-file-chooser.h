/* Asks the user for a file to open or to save. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Calls @chosen, on the main thread, unless the user cancels. @patterns is like "*.npy;*.npz", or
 * NULL. With a @name, which may be a whole path, it asks where to save, and else what to open.
 * The pattern BURIN_FOLDERS asks for a folder. */
#define BURIN_FOLDERS "*/"
typedef void (*BurinPathFunc)(GtkWidget *widget, const char *path, gpointer user_data);
void burin_choose_file(GtkWidget *widget, const char *title, const char *patterns, const char *name,
                       BurinPathFunc chosen, gpointer user_data, GDestroyNotify free_data);

G_END_DECLS
