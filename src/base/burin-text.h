/* Text from people's files and from models, made fit to parse and to show. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* UTF-8 without a byte order mark, from UTF-8, UTF-16 or UTF-32, or else from Windows-1252. It
 * fails for binary data. */
char *burin_text_decode(GBytes *bytes, GError **error);
/* Whether it comes to that last resort. */
gboolean burin_text_is_windows_1252(GBytes *bytes);

/* One line of valid UTF-8: control characters and stray bytes become escapes such as \n and \xff.
 */
void burin_append_printable(GString *out, const char *text);
char *burin_printable(const char *text);

/* One CSV cell, quoted if need be. Text that a spreadsheet would take for a formula is led by an
 * apostrophe. */
void burin_append_csv_text(GString *out, const char *text);

G_END_DECLS
