/* What is remembered about a model file, in the user's state folder and so out of the reach of
 * whoever made the model. Each @topic is a folder, with a file for each model: @format_line, which
 * gives the version, and then a GVariant as text. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* NULL if there is nothing, or nothing of this format and @type. */
GVariant *burin_model_state_read(const char *topic, const char *model_path, const char *format_line,
                                 const char *type);
gboolean burin_model_state_write(const char *topic, const char *model_path, const char *format_line,
                                 GVariant *state, GError **error);

G_END_DECLS
