/* Where Burin's programs find the files that come with them. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A folder of shipped files, whether Burin is installed, moved or still in its build folder; or
 * NULL. @installed is relative to the data folder, and @built to the build folder. */
char *burin_find_data_folder(const char *installed, const char *built);
void burin_bind_translations(void);

G_END_DECLS
