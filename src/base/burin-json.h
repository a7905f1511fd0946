/* Reading JSON from people's files, and writing it with names that may be any bytes. */

#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Refuses nesting that would overflow the parser's stack, and takes Python's NaN and Infinity, as
 * strings. With @numbers_as_text all numbers become strings, so that none is rounded. */
JsonNode *burin_json_parse(const char *text, gboolean numbers_as_text, GError **error);

/* Each adds a member, or with a NULL @key an element. Text may be any bytes; NULL text and numbers
 * that are not finite become null. */
void burin_json_add_text(JsonBuilder *json, const char *key, const char *text);
void burin_json_add_int(JsonBuilder *json, const char *key, gint64 value);
void burin_json_add_double(JsonBuilder *json, const char *key, double value);
void burin_json_add_boolean(JsonBuilder *json, const char *key, gboolean value);
void burin_json_begin_object(JsonBuilder *json, const char *key);
void burin_json_begin_array(JsonBuilder *json, const char *key);
/* The finished document, with a final newline. */
char *burin_json_to_string(JsonBuilder *json, gboolean pretty);

G_END_DECLS
