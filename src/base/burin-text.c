/* Decodes text files, and escapes names for a terminal or a spreadsheet. */

#include "base/burin-text.h"

#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

static const char *
detect_encoding(const guint8 *data, gsize size)
{
  if (size >= 4 && (memcmp(data, "\xff\xfe\0\0", 4) == 0 || memcmp(data, "\0\0\xfe\xff", 4) == 0))
    return "UTF-32";
  if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
    return "UTF-16";
  if (size >= 2 && (data[0] == 0) != (data[1] == 0))
    return data[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  return g_utf8_validate_len((const char *)data, size, NULL) ? NULL : "WINDOWS-1252";
}

gboolean
burin_text_is_windows_1252(GBytes *bytes)
{
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  return size > 0 && g_strcmp0(detect_encoding(data, size), "WINDOWS-1252") == 0;
}

char *
burin_text_decode(GBytes *bytes, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  if (size == 0)
    return g_strdup("");
  const char *encoding = detect_encoding((const guint8 *)data, size);
  g_autofree char *text = encoding != NULL
                              ? g_convert(data, (gssize)size, "UTF-8", encoding, NULL, &size, NULL)
                              : g_strndup(data, size);
  if (text == NULL || strlen(text) != size || !g_utf8_validate(text, -1, NULL)) {
    burin_fail(error, _("it is not text"));
    return NULL;
  }
  const char *mark = "\xef\xbb\xbf";
  return g_str_has_prefix(text, mark) ? g_strdup(text + strlen(mark)) : g_steal_pointer(&text);
}

void
burin_append_printable(GString *out, const char *text)
{
  while (*text != '\0') {
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (g_unichar_validate(character) && !g_unichar_iscntrl(character)) {
      g_string_append_unichar(out, character);
      text = g_utf8_next_char(text);
    } else if (*text == '\n' || *text == '\t') {
      g_string_append(out, *text++ == '\n' ? "\\n" : "\\t");
    } else {
      g_string_append_printf(out, "\\x%02x", (guint8)*text++);
    }
  }
}

char *
burin_printable(const char *text)
{
  GString *out = g_string_new(NULL);
  burin_append_printable(out, text);
  return g_string_free(out, FALSE);
}

void
burin_append_csv_text(GString *out, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) cell = g_string_new(valid);
  if (valid[0] != '\0' && strchr("=+-@", valid[0]) != NULL)
    g_string_prepend_c(cell, '\'');
  if (valid[0] != '\0' && strpbrk(valid, ",;\"\t\r\n") == NULL) {
    g_string_append(out, cell->str);
    return;
  }
  g_string_replace(cell, "\"", "\"\"", 0);
  g_string_append_printf(out, "\"%s\"", cell->str);
}
