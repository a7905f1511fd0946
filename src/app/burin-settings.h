#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The application's settings; borrowed. */
GSettings *burin_settings_get(void);
void burin_settings_add_recent(const char *path);

/* A folder of shipped files, whether Burin is installed, moved or still in its build folder; or
 * NULL. @installed is relative to the data folder, and @built to the build folder. */
char *burin_find_data_folder(const char *installed, const char *built);

G_END_DECLS
