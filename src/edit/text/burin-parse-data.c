/* Types, tensors and literals of the text form. */
#include "base/burin-quoting.h"
#include "edit/text/burin-syntax.h"
#include "edit/text/burin-data-keywords.h"
#include "io/onnx/burin-model-file.h"
#include "tensor/burin-format.h"

#include <string.h>

static const char *const containers[] = {
    [BURIN_KIND_SPARSE_TENSOR] = "sparse_tensor",
    [BURIN_KIND_SEQUENCE] = "seq",
    [BURIN_KIND_MAP] = "map",
    [BURIN_KIND_OPTIONAL] = "optional",
    [BURIN_KIND_OPAQUE] = "opaque",
};

const char *
burin_kind_get_word(BurinKind kind)
{
  return containers[kind];
}

const char *
burin_text_get_header_word(BurinText field)
{
  static const char *const words[BURIN_N_TEXTS] = {
      [BURIN_TEXT_DOC] = "doc_string",
      [BURIN_TEXT_DOMAIN] = "domain",
      [BURIN_TEXT_OVERLOAD] = "overload",
      [BURIN_TEXT_PRODUCER_NAME] = "producer_name",
      [BURIN_TEXT_PRODUCER_VERSION] = "producer_version",
  };
  return words[field];
}

static BurinKind
peek_container(BurinScanner *scanner)
{
  for (BurinKind kind = BURIN_KIND_SPARSE_TENSOR; kind <= BURIN_KIND_OPAQUE; kind++)
    if (burin_scanner_sees(scanner, containers[kind]) &&
        *burin_skip_space(burin_skip_name(burin_scanner_next(scanner))) == '(')
      return kind;
  return BURIN_KIND_TENSOR;
}

static BurinDType
peek_dtype(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  g_autofree char *word = g_ascii_islower(*at) ? g_strndup(at, burin_skip_name(at) - at) : NULL;
  return word ? burin_dtype_from_name(word) : BURIN_DTYPE_UNDEFINED;
}

gboolean
burin_scanner_sees_type(BurinScanner *scanner)
{
  return peek_dtype(scanner) || peek_container(scanner) || burin_scanner_sees(scanner, "undefined");
}

static BurinDType
parse_dtype(BurinScanner *scanner)
{
  BurinDType dtype = peek_dtype(scanner);
  if (dtype || burin_scanner_sees(scanner, "undefined"))
    burin_scanner_accept_name(scanner);
  else
    burin_scanner_fail_expected(scanner, _("an element type, such as float"));
  return dtype;
}

static BurinType *
parse_tensor_type(BurinScanner *scanner, BurinKind kind)
{
  BurinDim dims[BURIN_MAX_RANK];
  BurinDType dtype = parse_dtype(scanner);
  int rank = 0;
  if (!burin_scanner_accept(scanner, "["))
    return burin_type_new(kind, dtype, NULL, 0, NULL);
  for (; burin_scanner_has_item(scanner, rank, "]"); rank++) {
    const char *name = burin_scanner_accept_name(scanner);
    if (rank == BURIN_MAX_RANK) {
      burin_scanner_fail(scanner, scanner->at, _("the rank passes the limit of %d"), rank);
      break;
    }
    dims[rank] = name ? burin_dim_symbol(name)
                 : burin_scanner_accept(scanner, "?")
                     ? burin_dim_unknown()
                     : burin_dim(burin_scanner_expect_int(scanner));
  }
  return burin_type_new(kind, dtype, NULL, rank ? rank : -1, dims);
}

static BurinType *
parse_container(BurinScanner *scanner, BurinKind kind)
{
  BurinDType key = BURIN_DTYPE_UNDEFINED;
  if (kind == BURIN_KIND_SPARSE_TENSOR)
    return parse_tensor_type(scanner, kind);
  if (kind == BURIN_KIND_OPAQUE) {
    while (burin_scanner_accept_name(scanner) || burin_scanner_accept(scanner, ","))
      continue;
    return burin_type_new(kind, key, NULL, -1, NULL);
  }
  if (kind == BURIN_KIND_MAP) {
    key = parse_dtype(scanner);
    burin_scanner_expect(scanner, ",");
  }
  return burin_type_new(kind, key, burin_parse_type(scanner), -1, NULL);
}

BurinType *
burin_parse_type(BurinScanner *scanner)
{
  BurinKind kind = peek_container(scanner);
  BurinType *type = NULL;
  if (burin_scanner_enter(scanner) && kind) {
    burin_scanner_accept_name(scanner);
    burin_scanner_expect(scanner, "(");
    type = parse_container(scanner, kind);
    burin_scanner_expect(scanner, ")");
  } else {
    type = parse_tensor_type(scanner, kind);
  }
  burin_scanner_leave(scanner);
  burin_scanner_keep(scanner, type, (GDestroyNotify)burin_type_unref);
  return scanner->error ? NULL : type;
}

BurinEntries *
burin_parse_entries(BurinScanner *scanner, gboolean numbers)
{
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  burin_scanner_expect(scanner, "[");
  while (burin_scanner_has_item(scanner, entries->len, "]")) {
    BurinEntry entry = {burin_scanner_expect_name(scanner)};
    burin_scanner_expect(scanner, ":");
    if (numbers)
      entry.number = burin_scanner_expect_int(scanner);
    else
      entry.text = burin_scanner_expect_name(scanner);
    g_array_append_val(entries, entry);
  }
  return burin_scanner_keep(scanner,
                            burin_entries_new(entries->len, (BurinEntry *)(gpointer)entries->data),
                            (GDestroyNotify)burin_entries_unref);
}

BurinDataWords
burin_dtype_get_words(BurinDType dtype)
{
  guint bits = burin_dtype_bits(dtype);
  if (burin_dtype_class(dtype) == BURIN_CLASS_COMPLEX)
    return (BurinDataWords){bits == 64 ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_FLOAT64, 2, 1};
  if (bits == 2 || bits == 4)
    return (BurinDataWords){BURIN_DTYPE_UINT8, 1, 8 / bits};
  if (burin_dtype_is_float(dtype) && bits <= 16)
    return (BurinDataWords){bits == 16 ? BURIN_DTYPE_UINT16 : BURIN_DTYPE_UINT8, 1, 1};
  return (BurinDataWords){dtype, 1, 1};
}

static void
unpack(BurinTensor *tensor, const guint8 *bytes, guint per_byte)
{
  guint bits = 8 / per_byte;
  gboolean is_signed = burin_dtype_class(tensor->dtype) == BURIN_CLASS_SIGNED;
  for (gint64 i = 0; i < tensor->count; i++) {
    int field = (bytes[i / per_byte] >> (i % per_byte * bits)) & ((1 << bits) - 1);
    ((gint8 *)tensor->data)[i] = is_signed && field >> (bits - 1) ? field - (1 << bits) : field;
  }
}

/* The items of a list in braces. Their number, not the declared shape, decides the memory used. */
static GByteArray *
parse_items(BurinScanner *scanner, BurinDType dtype, BurinDType word_type)
{
  GByteArray *items = g_byte_array_new();
  g_autoptr(GString) buffer = g_string_new(NULL);
  g_autoptr(BurinTensor) one = burin_tensor_new(word_type, 0, NULL, NULL);
  for (guint i = 0; burin_scanner_has_item(scanner, i > 0, "}"); i++) {
    const char *at = burin_scanner_next(scanner);
    g_autoptr(GError) error = NULL;
    if (items->len > G_MAXINT) {
      burin_scanner_fail(scanner, at, _("a tensor in text may take 2 GB at most"));
    } else if (dtype == BURIN_DTYPE_STRING) {
      const char *text = burin_scanner_expect_name(scanner);
      g_byte_array_append(items, (const guint8 *)&text, sizeof text);
    } else if (burin_tensor_parse_element(one, 0, burin_scanner_expect_number(scanner, buffer),
                                          &error)) {
      g_byte_array_append(items, one->data, burin_dtype_size(word_type));
    } else if (word_type != dtype && burin_dtype_is_integer(word_type)) {
      burin_scanner_fail(scanner, at,
                         _("in braces, %s is written as whole numbers that hold its bits"),
                         burin_dtype_name(dtype));
    } else {
      burin_scanner_fail(scanner, at, "%s", error->message);
    }
  }
  return items;
}

static BurinTensor *
parse_data(BurinScanner *scanner, const char *at, BurinType *type, const gint64 *dims)
{
  BurinDataWords words = burin_dtype_get_words(type->dtype);
  g_autoptr(GByteArray) items = parse_items(scanner, type->dtype, words.dtype);
  gint64 given = items->len / burin_dtype_size(words.dtype), count = 0;
  GError *error = NULL;
  if (!burin_dims_count(type->rank, dims, &count, &error))
    burin_scanner_fail_from(scanner, at, g_steal_pointer(&error));
  gint64 wanted = (count * words.per_element + words.elements - 1) / words.elements;
  if (given != wanted)
    burin_scanner_fail(scanner, at, _("the shape calls for %lld items, and there are %lld"),
                       (long long)wanted, (long long)given);
  BurinTensor *tensor =
      scanner->error ? NULL : burin_tensor_new(type->dtype, type->rank, dims, &error);
  if (error)
    burin_scanner_fail_from(scanner, at, error);
  if (!tensor || count == 0)
    return tensor;
  for (gint64 i = 0; type->dtype == BURIN_DTYPE_STRING && i < count; i++)
    burin_tensor_set_string(tensor, i, ((char **)(gpointer)items->data)[i], -1);
  if (words.elements > 1)
    unpack(tensor, items->data, words.elements);
  else if (type->dtype != BURIN_DTYPE_STRING)
    memcpy(tensor->data, items->data, items->len);
  return tensor;
}

static BurinWeight *
read_external(BurinScanner *scanner, BurinType *type, BurinEntries *place, GError **error)
{
  /* One data file holds many tensors, so its name alone would not tell them apart. */
  g_autofree char *type_text = burin_type_to_string(type);
  g_autoptr(GString) key = g_string_new(type_text);
  for (guint i = 0; i < burin_entries_length(place); i++) {
    burin_words_append(key, place->at[i].key);
    burin_words_append(key, place->at[i].text);
  }
  BurinWeight *kept = burin_imports_dup_weight(scanner->imports, key->str);
  if (kept)
    return kept;
  g_autoptr(BurinWeight) weight =
      burin_weight_new_external(type, place, scanner->folder ? scanner->folder : ".", error);
  return weight ? burin_imports_keep_weight(scanner->imports, key->str, weight, error) : NULL;
}

BurinWeight *
burin_parse_weight(BurinScanner *scanner, BurinType *type)
{
  const char *at = burin_scanner_next(scanner);
  gint64 dims[BURIN_MAX_RANK];
  BurinWeight *weight = NULL;
  GError *error = NULL;
  if (!burin_type_get_fixed(type, dims) || !type->dtype) {
    burin_scanner_fail(scanner, at,
                       _("a tensor with values needs an element type and fixed sizes"));
  } else if (burin_scanner_sees(scanner, "...")) {
    burin_scanner_fail(scanner, at, _("the program that wrote this text left these values out"));
  } else if (*at == '[') {
    BurinEntries *place = burin_parse_entries(scanner, FALSE);
    weight = scanner->error ? NULL : read_external(scanner, type, place, &error);
    if (error)
      burin_scanner_fail_from(scanner, at, error);
  } else if (burin_scanner_expect(scanner, "{")) {
    g_autoptr(BurinTensor) tensor = parse_data(scanner, at, type, dims);
    weight = tensor ? burin_weight_new(tensor) : NULL;
  }
  return burin_scanner_keep(scanner, weight, g_object_unref);
}

typedef struct {
  BurinScanner *scanner;
  GPtrArray *words;
  GString *buffer;
  BurinDType dtype;
  int rank; /* -1 until the first element, or empty list, shows it */
  gint64 dims[BURIN_MAX_RANK];
} Literal;

static void
parse_element(Literal *self)
{
  BurinScanner *scanner = self->scanner;
  const char *at = burin_scanner_next(scanner), *word;
  BurinDType dtype = BURIN_DTYPE_STRING;
  if (burin_scanner_sees(scanner, "true") || burin_scanner_sees(scanner, "false"))
    dtype = BURIN_DTYPE_BOOL;
  if (dtype == BURIN_DTYPE_BOOL || *at == '"' || *at == '\'') {
    word = burin_scanner_expect_name(scanner);
  } else {
    word = burin_scanner_expect_number(scanner, self->buffer);
    dtype = word[strspn(word, "+-0123456789")] ? BURIN_DTYPE_FLOAT64 : BURIN_DTYPE_INT64;
  }
  g_ptr_array_add(self->words, g_strdup(word));
  if (!self->dtype || (self->dtype == BURIN_DTYPE_INT64 && dtype == BURIN_DTYPE_FLOAT64))
    self->dtype = dtype;
  if (self->dtype != dtype && !(self->dtype == BURIN_DTYPE_FLOAT64 && dtype == BURIN_DTYPE_INT64))
    burin_scanner_fail(scanner, at, _("a list cannot mix numbers, strings and truth values"));
}

static void
parse_level(Literal *self, int level)
{
  const char *at = burin_scanner_next(self->scanner);
  gboolean regular;
  if (level < BURIN_MAX_RANK && burin_scanner_accept(self->scanner, "[")) {
    gint64 count = 0;
    for (; burin_scanner_has_item(self->scanner, count > 0, "]"); count++)
      parse_level(self, level + 1);
    self->rank = self->rank < 0 ? level + 1 : self->rank;
    regular = level < self->rank && (self->dims[level] < 0 || self->dims[level] == count);
    self->dims[level] = count;
  } else {
    parse_element(self);
    self->rank = self->rank < 0 ? level : self->rank;
    regular = level == self->rank;
  }
  if (!regular)
    burin_scanner_fail(self->scanner, at, _("the rows of this list differ in length"));
}

BurinTensor *
burin_parse_literal(BurinScanner *scanner)
{
  const char *at = burin_scanner_next(scanner);
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) buffer = g_string_new(NULL);
  Literal literal = {scanner, words, buffer, .rank = -1};
  GError *error = NULL;
  memset(literal.dims, -1, sizeof literal.dims);
  parse_level(&literal, 0);
  if (scanner->error)
    return NULL;
  BurinTensor *tensor = burin_tensor_new(literal.dtype ? literal.dtype : BURIN_DTYPE_INT64,
                                         literal.rank, literal.dims, &error);
  burin_scanner_keep(scanner, tensor, (GDestroyNotify)burin_tensor_unref);
  for (guint i = 0; !error && i < words->len; i++)
    burin_tensor_parse_element(tensor, i, words->pdata[i], &error);
  if (error)
    burin_scanner_fail_from(scanner, at, error);
  return scanner->error ? NULL : tensor;
}
