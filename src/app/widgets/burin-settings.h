/* The user's preferences, and the state of the window that is kept between runs. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The application's settings; borrowed. */
GSettings *burin_settings_get(void);
void burin_settings_add_recent(const char *path);

G_END_DECLS
