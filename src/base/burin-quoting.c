/* Quotes words into a line and splits them out again, whatever bytes they hold. */

#include "base/burin-quoting.h"

#include "base/burin-error.h"

#include <glib/gi18n-lib.h>
#include <string.h>

static gboolean
is_printable(const char *word)
{
  for (const char *at = word; *at; at++)
    if (g_ascii_iscntrl(*at))
      return FALSE;
  return g_utf8_validate(word, -1, NULL);
}

void
burin_words_append(GString *line, const char *word)
{
  if (line->len > 0 && line->str[line->len - 1] != '\n')
    g_string_append_c(line, ' ');
  if (!is_printable(word)) {
    g_string_append(line, "$'");
    for (const char *at = word; *at; at++) {
      if (g_ascii_isprint(*at) && *at != '\'' && *at != '\\')
        g_string_append_c(line, *at);
      else if (*at == '\n')
        g_string_append(line, "\\n");
      else
        g_string_append_printf(line, "\\x%02x", (guchar)*at);
    }
    g_string_append_c(line, '\'');
  } else if (!*word || *word == '#' || *word == '=' || strpbrk(word, " '\"\\$")) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(line, quoted);
  } else {
    g_string_append(line, word);
  }
}

char *
burin_words_join(const char *first, ...)
{
  GString *line = g_string_new(NULL);
  va_list words;
  va_start(words, first);
  for (const char *word = first; word; word = va_arg(words, const char *))
    burin_words_append(line, word);
  va_end(words);
  return g_string_free(line, FALSE);
}

static char
unescape_letter(char letter)
{
  switch (letter) {
  case 'n':
    return '\n';
  case 'r':
    return '\r';
  case 't':
    return '\t';
  default:
    return letter;
  }
}

const char *
burin_read_quoted(const char *at, GString *text)
{
  char quote = *at++;
  while (*at != quote) {
    if (at[0] == '\0' || (at[0] == '\\' && at[1] == '\0'))
      return NULL;
    if (at[0] != '\\') {
      g_string_append_c(text, *at++);
    } else if (at[1] == 'x' && g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3])) {
      int byte = g_ascii_xdigit_value(at[2]) * 16 + g_ascii_xdigit_value(at[3]);
      g_string_append_c(text, (char)byte);
      at += 4;
    } else {
      g_string_append_c(text, unescape_letter(at[1]));
      at += 2;
    }
  }
  return at + 1;
}

/* Returns the place after the closing quote, or NULL. g_shell_parse_argv() lacks $'...', which is
 * what keeps a name with a newline on one line. */
static const char *
read_quoted(const char *at, GString *word)
{
  if (*at == '$')
    return burin_read_quoted(at + 1, word);
  char quote = *at++;
  for (; *at != quote; at++) {
    if (!*at)
      return NULL;
    if (quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]))
      at++;
    g_string_append_c(word, *at);
  }
  return at + 1;
}

GStrv
burin_words_split(const char *line, GError **error)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  const char *at = line;
  while (*(at += strspn(at, " \t\r\n")) && *at != '#') {
    g_autoptr(GString) word = g_string_new(NULL);
    while (at && *at && !strchr(" \t\r\n", *at)) {
      if (*at == '\'' || *at == '"' || (at[0] == '$' && at[1] == '\'')) {
        at = read_quoted(at, word);
        continue;
      }
      at += *at == '\\' && at[1];
      g_string_append_c(word, *at++);
    }
    if (!at) {
      burin_fail_with(error, BURIN_ERROR_USAGE, _("a quote is not closed"));
      return NULL;
    }
    g_strv_builder_add(words, word->str);
  }
  return g_strv_builder_end(words);
}
