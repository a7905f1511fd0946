/* The reading half of burin-format.h. */

#include "tensor/burin-format.h"
#include "base/burin-quoting.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

static gboolean
only_spaces(const char *text)
{
  while (g_ascii_isspace(*text))
    text++;
  return *text == '\0';
}

gboolean
burin_parse_double(const char *text, double *value)
{
  char *end;
  *value = g_ascii_strtod(text, &end);
  return end != text && only_spaces(end) && !(errno == ERANGE && isinf(*value));
}

gboolean
burin_parse_int(const char *text, gint64 *value)
{
  char *end;
  errno = 0;
  *value = g_ascii_strtoll(text, &end, 10);
  return end != text && only_spaces(end) && errno == 0;
}

static gboolean
parse_bool(const char *text, gboolean *value)
{
  g_autofree char *word = g_strstrip(g_strdup(text));
  *value = g_ascii_strcasecmp(word, "true") == 0;
  return *value || g_ascii_strcasecmp(word, "false") == 0;
}

static gboolean
parse_complex(BurinTensor *self, gint64 index, const char *text)
{
  char *end;
  double parts[2] = {g_ascii_strtod(text, &end), 0};
  if (end == text)
    return FALSE;
  if (*end == '+' || *end == '-') {
    parts[1] = g_ascii_strtod(end, &end);
    if (*end++ != 'j')
      return FALSE;
  } else if (*end == 'j') {
    parts[1] = parts[0];
    parts[0] = 0;
    end++;
  }
  burin_dtype_convert(BURIN_DTYPE_COMPLEX128, parts, self->dtype,
                      (char *)self->data + index * burin_dtype_size(self->dtype), 1);
  return only_spaces(end);
}

static gboolean
parse_integer(BurinTensor *self, gint64 index, const char *text)
{
  gint64 whole;
  guint64 large;
  double real;
  gboolean truth;
  if (self->dtype == BURIN_DTYPE_UINT64 &&
      g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &large, NULL)) {
    burin_tensor_set_int(self, index, (gint64)large);
    return TRUE;
  }
  if (parse_bool(text, &truth)) {
    whole = truth;
  } else if (!burin_parse_int(text, &whole)) {
    /* 3.0 and 1e6 are whole numbers too, as far as a double is exact. */
    if (!burin_parse_double(text, &real) || real != rint(real) || fabs(real) > 0x1p53)
      return FALSE;
    whole = (gint64)real;
  }
  if ((double)whole < burin_dtype_lowest(self->dtype) ||
      (double)whole > burin_dtype_highest(self->dtype))
    return FALSE;
  burin_tensor_set_int(self, index, whole);
  return TRUE;
}

static gboolean
parse_float(BurinTensor *self, gint64 index, const char *text)
{
  double value;
  if (!burin_parse_double(text, &value))
    return FALSE;
  burin_tensor_set_double(self, index, value);
  double stored = burin_tensor_get_double(self, index);
  if (!isfinite(value))
    return isnan(value) ? isnan(stored) : stored == value;
  /* The types without infinity saturate instead. */
  return isfinite(stored) && fabs(value) / 1.25 <= burin_dtype_highest(self->dtype);
}

gboolean
burin_tensor_parse_element(BurinTensor *self, gint64 index, const char *text, GError **error)
{
  BurinDTypeClass kind = burin_dtype_class(self->dtype);
  if (kind == BURIN_CLASS_STRING) {
    burin_tensor_set_string(self, index, text, -1);
    return TRUE;
  }
  if (kind == BURIN_CLASS_FLOAT     ? parse_float(self, index, text)
      : kind == BURIN_CLASS_COMPLEX ? parse_complex(self, index, text)
                                    : parse_integer(self, index, text))
    return TRUE;
  return burin_fail(error, _("“%s” is not a value that %s can hold"), text,
                    burin_dtype_name(self->dtype));
}

typedef struct {
  const char *at;
  GPtrArray *words; /* of GString */
  gboolean any_quoted;
  int rank; /* -1 until an element or an empty list settles it */
  gint64 dims[BURIN_MAX_RANK];
} ListReader;

static void
free_word(gpointer word)
{
  g_string_free(word, TRUE);
}

static char
peek(ListReader *reader)
{
  while (g_ascii_isspace(*reader->at))
    reader->at++;
  return *reader->at;
}

static gboolean
settle_rank(ListReader *reader, int rank, GError **error)
{
  if (reader->rank >= 0 && reader->rank != rank)
    return burin_fail(error, _("the lists do not all nest equally deep"));
  reader->rank = rank;
  return TRUE;
}

static gboolean read_item(ListReader *reader, int depth, GError **error);

static gboolean
read_list(ListReader *reader, int depth, char closer, GError **error)
{
  if (depth == BURIN_MAX_RANK)
    return burin_fail(error, _("lists nest at most %d deep"), BURIN_MAX_RANK);
  gint64 length = 0;
  for (; peek(reader) != closer; length++) {
    if (!read_item(reader, depth + 1, error))
      return FALSE;
    if (peek(reader) == ',')
      reader->at++;
    else if (!*reader->at && closer)
      return burin_fail(error, _("a closing ] is missing"));
    else if (*reader->at != closer)
      return burin_fail(error, _("a comma is missing before “%.20s”"), reader->at);
  }
  if (closer)
    reader->at++;
  if (reader->dims[depth] >= 0 && reader->dims[depth] != length)
    return burin_fail(error, _("one list has %d items where another has %d"), (int)length,
                      (int)reader->dims[depth]);
  reader->dims[depth] = length;
  return length > 0 || settle_rank(reader, depth + 1, error);
}

static gboolean
read_item(ListReader *reader, int depth, GError **error)
{
  char first = peek(reader);
  if (first == '[') {
    reader->at++;
    return read_list(reader, depth, ']', error);
  }
  GString *word = g_string_new(NULL);
  g_ptr_array_add(reader->words, word);
  if (first == '"' || first == '\'') {
    reader->any_quoted = TRUE;
    reader->at = burin_read_quoted(reader->at, word);
    return reader->at ? settle_rank(reader, depth, error)
                      : burin_fail(error, _("a quote is not closed"));
  }

  gsize length = strcspn(reader->at, ",[]");
  g_string_append_len(word, reader->at, length);
  g_string_truncate(word, strlen(g_strchomp(word->str)));
  reader->at += length;
  if (word->len == 0)
    return burin_fail(error, _("a value is missing"));
  return settle_rank(reader, depth, error);
}

static gboolean
read_all(ListReader *reader, const char *text, gboolean as_bare_list, GError **error)
{
  reader->at = text;
  reader->rank = -1;
  g_ptr_array_set_size(reader->words, 0);
  for (int i = 0; i < BURIN_MAX_RANK; i++)
    reader->dims[i] = -1;
  if (as_bare_list)
    return read_list(reader, 0, '\0', error);
  return read_item(reader, 0, error) && (!peek(reader) || read_all(reader, text, TRUE, error));
}

static BurinDType
guess_dtype(const ListReader *reader)
{
  gboolean all_whole = TRUE;
  gboolean all_real = TRUE;
  gboolean all_bool = TRUE;
  gboolean truth;
  for (guint i = 0; i < reader->words->len; i++) {
    const char *word = ((GString *)reader->words->pdata[i])->str;
    gint64 whole;
    double real;
    all_whole = all_whole && burin_parse_int(word, &whole);
    all_real = all_real && burin_parse_double(word, &real);
    all_bool = all_bool && parse_bool(word, &truth);
  }
  if (reader->any_quoted || !(all_real || all_bool))
    return BURIN_DTYPE_STRING;
  if (all_whole)
    return BURIN_DTYPE_INT64;
  if (all_real)
    return BURIN_DTYPE_FLOAT32;
  return BURIN_DTYPE_BOOL;
}

BurinTensor *
burin_tensor_parse(const char *text, BurinDType dtype, GError **error)
{
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(free_word);
  ListReader reader = {.words = words};
  if (!read_all(&reader, text, FALSE, error))
    return NULL;

  g_autoptr(BurinTensor) tensor =
      burin_tensor_new(dtype ? dtype : guess_dtype(&reader), reader.rank, reader.dims, error);
  for (guint i = 0; tensor && i < words->len; i++) {
    const GString *word = words->pdata[i];
    if (tensor->dtype == BURIN_DTYPE_STRING)
      burin_tensor_set_string(tensor, i, word->str, word->len);
    else if (!burin_tensor_parse_element(tensor, i, word->str, error))
      return NULL;
  }
  return g_steal_pointer(&tensor);
}

BurinDType
burin_guess_dtype(GPtrArray *texts)
{
  BurinDType dtype = BURIN_DTYPE_INT64;
  gboolean all_bool = texts->len > 0;
  for (guint i = 0; i < texts->len; i++) {
    const char *text = texts->pdata[i];
    gint64 integer;
    double real;
    all_bool &= g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0;
    if (dtype != BURIN_DTYPE_STRING && !burin_parse_int(text, &integer))
      dtype = burin_parse_double(text, &real) ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_STRING;
  }
  return all_bool ? BURIN_DTYPE_BOOL : dtype;
}
