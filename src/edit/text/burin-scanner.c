/* Reads the tokens of the text form, and words errors with their place. */
#include "edit/text/burin-scanner.h"

#include "base/burin-quoting.h"
#include "tensor/burin-format.h"

#include <string.h>

/* Characters of a long line that are shown on each side of the caret. */
#define CONTEXT 60

typedef struct {
  gpointer pointer;
  GDestroyNotify destroy;
} KeptPointer;

void
burin_scanner_init(BurinScanner *self, const char *text, const char *name, const char *folder)
{
  *self = (BurinScanner){text, text, name, folder,
                         .kept = g_array_new(FALSE, FALSE, sizeof(KeptPointer))};
}

void
burin_scanner_clear(BurinScanner *self)
{
  for (guint i = 0; self->kept && i < self->kept->len; i++)
    g_array_index(self->kept, KeptPointer, i)
        .destroy(g_array_index(self->kept, KeptPointer, i).pointer);
  g_clear_pointer(&self->kept, g_array_unref);
  g_clear_error(&self->error);
}

gpointer
burin_scanner_keep(BurinScanner *self, gpointer pointer, GDestroyNotify destroy)
{
  if (pointer)
    g_array_append_vals(self->kept, &(KeptPointer){pointer, destroy}, 1);
  return pointer;
}

GPtrArray *
burin_scanner_new_array(BurinScanner *self)
{
  return burin_scanner_keep(self, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

static gboolean
starts_character(char byte)
{
  return (byte & 0xc0) != 0x80;
}

void
burin_scanner_respell(BurinScanner *self, const char *quote, const char *content)
{
  if (!self->respellings)
    self->respellings = burin_scanner_keep(self, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                           (GDestroyNotify)g_hash_table_unref);
  g_hash_table_insert(self->respellings, (gpointer)quote, g_strdup(content));
}

char *
burin_scanner_dup_respelt(BurinScanner *self, const char *start, const char *end)
{
  if (!self->respellings)
    return g_strndup(start, end - start);
  GString *text = g_string_new(NULL);
  for (const char *at = start; at < end;) {
    const char *content = *at == '"' ? g_hash_table_lookup(self->respellings, at) : NULL;
    if (!content) {
      g_string_append_c(text, *at++);
      continue;
    }
    g_autoptr(GString) old_content = g_string_new(NULL);
    at = burin_read_quoted(at, old_content);
    burin_append_quoted(text, content, -1);
  }
  return g_string_free(text, FALSE);
}

guint
burin_scanner_get_line(BurinScanner *self, const char *at)
{
  guint line = 1;
  for (const char *p = self->text; p < at; p++)
    line += *p == '\n' || (*p == '\r' && p[1] != '\n');
  return line;
}

static char *
dup_located(BurinScanner *self, const char *at, const char *message)
{
  const char *start = at;
  guint line = burin_scanner_get_line(self, at), column = 1, shown = 0;
  while (start > self->text && start[-1] != '\n' && start[-1] != '\r')
    column += starts_character(*--start);
  const char *first = at;
  while (first > start && shown < CONTEXT)
    shown += starts_character(*--first);
  g_autofree char *excerpt =
      g_utf8_make_valid(first, at - first + MIN(strcspn(at, "\r\n"), CONTEXT));
  return g_strdup_printf("%s%s%u:%u: %s\n  %s\n  %*s^", self->name ? self->name : "",
                         self->name ? ":" : "", line, column, message,
                         g_strdelimit(excerpt, "\t", ' '), shown, "");
}

gboolean
burin_scanner_fail(BurinScanner *self, const char *at, const char *format, ...)
{
  va_list arguments;
  if (self->error)
    return FALSE;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *located = at ? dup_located(self, at, message) : NULL;
  self->at += strlen(self->at);
  return burin_fail(&self->error, "%s", located ? located : message);
}

gboolean
burin_scanner_fail_from(BurinScanner *self, const char *at, GError *error)
{
  g_autoptr(GError) owned = error;
  return burin_scanner_fail(self, at, "%s", owned->message);
}

gboolean
burin_scanner_fail_expected(BurinScanner *self, const char *what)
{
  const char *at = burin_scanner_next(self);
  return burin_scanner_fail(self, *at ? at : self->at,
                            *at ? _("expected %s") : _("expected %s, but the text ends"), what);
}

gboolean
burin_scanner_finish(BurinScanner *self, GError **error)
{
  if (!self->error)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&self->error));
  return FALSE;
}

const char *
burin_skip_space(const char *at)
{
  while (g_ascii_isspace(*at) || *at == '#')
    at += *at == '#' ? strcspn(at, "\r\n") : 1;
  return at;
}

const char *
burin_scanner_next(BurinScanner *self)
{
  return self->error ? self->at + strlen(self->at) : burin_skip_space(self->at);
}

static gboolean
is_word_character(char c)
{
  return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

const char *
burin_skip_name(const char *at)
{
  const char *end = at;
  if (*at == '"' || *at == '\'') {
    for (end++; *end && *end != *at; end++)
      end += *end == '\\' && end[1];
    return *end ? end + 1 : at;
  }
  if (g_ascii_isdigit(*at))
    return at;
  while (is_word_character(*end) || (*end == '.' && end > at && is_word_character(end[1])))
    end++;
  return end;
}

gboolean
burin_scanner_sees(BurinScanner *self, const char *token)
{
  const char *at = burin_scanner_next(self);
  gsize length = strlen(token);
  return strncmp(at, token, length) == 0 &&
         (!is_word_character(*token) || burin_skip_name(at) == at + length);
}

gboolean
burin_scanner_accept(BurinScanner *self, const char *token)
{
  if (!burin_scanner_sees(self, token))
    return FALSE;
  self->at = burin_scanner_next(self) + strlen(token);
  return TRUE;
}

gboolean
burin_scanner_expect(BurinScanner *self, const char *token)
{
  if (burin_scanner_accept(self, token))
    return TRUE;
  g_autofree char *what = g_strdup_printf(_("“%s”"), token);
  return burin_scanner_fail_expected(self, what);
}

const char *
burin_scanner_accept_name(BurinScanner *self)
{
  const char *at = burin_scanner_next(self), *end = burin_skip_name(at);
  gboolean is_quoted = *at == '"' || *at == '\'';
  if (end == at) {
    if (is_quoted)
      burin_scanner_fail(self, at, _("this quote is not closed"));
    return NULL;
  }
  char *name = g_malloc(end - at + 1), *out = name;
  /* In ONNX's syntax a backslash only makes the next character literal. */
  for (const char *p = at + is_quoted; p < end - is_quoted; p++) {
    p += *p == '\\';
    *out++ = *p;
  }
  *out = '\0';
  self->at = end;
  return burin_scanner_keep(self, name, g_free);
}

const char *
burin_scanner_expect_name(BurinScanner *self)
{
  const char *name = burin_scanner_accept_name(self);
  if (!name)
    burin_scanner_fail_expected(self, _("a name"));
  return name ? name : "";
}

const char *
burin_scanner_expect_number(BurinScanner *self, GString *buffer)
{
  const char *at = burin_scanner_next(self), *end = at + (*at == '-' || *at == '+');
  double number;
  while (g_ascii_isalnum(*end) || *end == '.' ||
         ((*end == '-' || *end == '+') && end > at && g_ascii_tolower(end[-1]) == 'e'))
    end++;
  g_string_append_len(g_string_truncate(buffer, 0), at, end - at);
  if (!burin_parse_double(buffer->str, &number)) {
    burin_scanner_fail_expected(self, _("a number"));
    return "0";
  }
  self->at = end;
  return buffer->str;
}

gint64
burin_scanner_expect_int(BurinScanner *self)
{
  g_autoptr(GString) buffer = g_string_new(NULL);
  const char *at = burin_scanner_next(self);
  gint64 number = 0;
  if (!burin_parse_int(burin_scanner_expect_number(self, buffer), &number))
    burin_scanner_fail(self, at, _("expected %s"), _("a whole number"));
  return number;
}

gboolean
burin_scanner_enter(BurinScanner *self)
{
  if (++self->depth > BURIN_MAX_TEXT_NESTING)
    burin_scanner_fail(self, burin_scanner_next(self), _("this nests deeper than the limit of %d"),
                       BURIN_MAX_TEXT_NESTING);
  return !self->error;
}

void
burin_scanner_leave(BurinScanner *self)
{
  self->depth--;
}

gboolean
burin_scanner_has_item(BurinScanner *self, guint index, const char *end)
{
  if (self->error || burin_scanner_accept(self, end))
    return FALSE;
  if (index == 0 || burin_scanner_accept(self, ","))
    return TRUE;
  g_autofree char *what = g_strdup_printf(_("“,” or “%s”"), end);
  return burin_scanner_fail_expected(self, what);
}
