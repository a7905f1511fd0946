/* Guards json-glib's parser against deep and broken text, and its builder against stray bytes. */

#include "base/burin-json.h"

#include "base/burin-error.h"
#include "base/burin-text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_JSON_DEPTH 64

/* The length of the string that starts here, quotes included, or 0 if it has no end. */
static gsize
measure_string(const char *text)
{
  for (gsize i = 1; text[i] != '\0'; i++) {
    if (text[i] == '"')
      return i + 1;
    i += text[i] == '\\' && text[i + 1] != '\0';
  }
  return 0;
}

static gboolean
is_quoted_for_parser(const char *word, gboolean numbers_as_text)
{
  const char *unsigned_word = word + (word[0] == '-');
  return g_str_has_prefix(unsigned_word, "NaN") || g_str_has_prefix(unsigned_word, "Infinity") ||
         (numbers_as_text && g_ascii_isdigit(unsigned_word[0]));
}

static gboolean
prepare_json(const char *text, gboolean numbers_as_text, GString *out, GError **error)
{
  int depth = 0;
  int line = 1;
  for (gsize length; *text != '\0'; text += length) {
    length = *text == '"' ? measure_string(text) : MAX(1, strcspn(text, "[]{}:,\" \t\r\n"));
    if (length == 0)
      break;
    line += *text == '\n';
    depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    if (depth > MAX_JSON_DEPTH)
      return burin_fail_with(error, BURIN_ERROR_LIMIT,
                             _("it nests deeper than the limit of %d levels"), MAX_JSON_DEPTH);
    gboolean quote = is_quoted_for_parser(text, numbers_as_text);
    if (quote)
      g_string_append_c(out, '"');
    g_string_append_len(out, text, (gssize)length);
    if (quote)
      g_string_append_c(out, '"');
    /* The parser would take the first of several values and ignore the rest. */
    if (depth <= 0 && !g_ascii_isspace(*text) &&
        text[length + strspn(text + length, " \t\r\n")] != '\0')
      return burin_fail(error, _("it is not JSON: more follows the value that ends in line %d"),
                        line);
  }
  if (depth > 0 || *text != '\0')
    return burin_fail(error, _("it is truncated: the JSON breaks off in line %d"), line);
  return TRUE;
}

JsonNode *
burin_json_parse(const char *text, gboolean numbers_as_text, GError **error)
{
  g_autoptr(GString) prepared = g_string_sized_new(strlen(text));
  if (!prepare_json(text, numbers_as_text, prepared, error))
    return NULL;
  g_autoptr(JsonParser) parser = json_parser_new();
  g_autoptr(GError) failure = NULL;
  if (!json_parser_load_from_data(parser, prepared->str, (gssize)prepared->len, &failure)) {
    const char *cause = failure->message;
    burin_fail(error, _("it is not JSON: line %s"),
               g_str_has_prefix(cause, "<data>:") ? cause + strlen("<data>:") : cause);
    return NULL;
  }
  if (json_parser_get_root(parser) == NULL) {
    burin_fail(error, _("it is empty"));
    return NULL;
  }
  return json_node_ref(json_parser_get_root(parser));
}

static JsonBuilder *
at_key(JsonBuilder *json, const char *key)
{
  if (key != NULL) {
    g_autofree char *valid = g_utf8_validate(key, -1, NULL) ? NULL : burin_printable(key);
    json_builder_set_member_name(json, valid != NULL ? valid : key);
  }
  return json;
}

void
burin_json_add_text(JsonBuilder *json, const char *key, const char *text)
{
  g_autofree char *valid =
      text == NULL || g_utf8_validate(text, -1, NULL) ? NULL : burin_printable(text);
  if (text == NULL)
    json_builder_add_null_value(at_key(json, key));
  else
    json_builder_add_string_value(at_key(json, key), valid != NULL ? valid : text);
}

void
burin_json_add_int(JsonBuilder *json, const char *key, gint64 value)
{
  json_builder_add_int_value(at_key(json, key), value);
}

void
burin_json_add_double(JsonBuilder *json, const char *key, double value)
{
  if (isfinite(value))
    json_builder_add_double_value(at_key(json, key), value);
  else
    json_builder_add_null_value(at_key(json, key));
}

void
burin_json_add_boolean(JsonBuilder *json, const char *key, gboolean value)
{
  json_builder_add_boolean_value(at_key(json, key), value);
}

void
burin_json_begin_object(JsonBuilder *json, const char *key)
{
  json_builder_begin_object(at_key(json, key));
}

void
burin_json_begin_array(JsonBuilder *json, const char *key)
{
  json_builder_begin_array(at_key(json, key));
}

char *
burin_json_to_string(JsonBuilder *json, gboolean pretty)
{
  g_autoptr(JsonNode) root = json_builder_get_root(json);
  g_autofree char *text = json_to_string(root, pretty);
  GString *out = g_string_sized_new(strlen(text) + 1);
  for (const char *p = text; *p != '\0'; p++) {
    /* json-glib 1.6 forgets to escape the last control character. */
    if (*p == '\x1f')
      g_string_append(out, "\\u001f");
    else
      g_string_append_c(out, *p);
  }
  g_string_append_c(out, '\n');
  return g_string_free(out, FALSE);
}
