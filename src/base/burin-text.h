/* Text from people's files and from models, made fit to parse and to show. */
#pragma once

#include "tensor/burin-type.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* UTF-8 without a byte order mark, from UTF-8, UTF-16 or UTF-32, or else from Windows-1252. It
 * fails for binary data. */
char *burin_text_decode(GBytes *bytes, GError **error);

/* One line of valid UTF-8: control characters and stray bytes become escapes such as \n and \xff.
 */
void burin_append_printable(GString *out, const char *text);
char *burin_printable(const char *text);

/* One CSV cell, quoted if need be. Text that a spreadsheet would take for a formula is led by an
 * apostrophe. */
void burin_append_csv_text(GString *out, const char *text);

/* Refuses nesting that would overflow the parser's stack, and takes Python's NaN and Infinity, as
 * strings. With @numbers_as_text all numbers become strings, so that none is rounded. */
JsonNode *burin_json_parse(const char *text, gboolean numbers_as_text, GError **error);

/* Each adds a member, or with a NULL @key an element. Text may be any bytes; NULL text and numbers
 * that are not finite become null. */
void burin_json_add_text(JsonBuilder *json, const char *key, const char *text);
void burin_json_add_int(JsonBuilder *json, const char *key, gint64 value);
void burin_json_add_double(JsonBuilder *json, const char *key, double value);
void burin_json_add_boolean(JsonBuilder *json, const char *key, gboolean value);
/* The members "type" and "shape". What is not known is null. */
void burin_json_add_type(JsonBuilder *json, const BurinType *type);
void burin_json_begin_object(JsonBuilder *json, const char *key);
void burin_json_begin_array(JsonBuilder *json, const char *key);
/* The finished document, with a final newline. */
char *burin_json_to_string(JsonBuilder *json, gboolean pretty);

G_END_DECLS
