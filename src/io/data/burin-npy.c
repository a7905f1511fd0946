/* Reads and writes NumPy's .npy format. */

#include "io/data/burin-npy.h"

#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/burin-raw-data.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6
#define HEADER_ALIGNMENT 64
#define MAX_HEADER_SIZE 65536

static const struct {
  const char *code;
  BurinDType dtype;
} codes[] = {
    {"f4", BURIN_DTYPE_FLOAT32},   {"f8", BURIN_DTYPE_FLOAT64},     {"f2", BURIN_DTYPE_FLOAT16},
    {"i1", BURIN_DTYPE_INT8},      {"i2", BURIN_DTYPE_INT16},       {"i4", BURIN_DTYPE_INT32},
    {"i8", BURIN_DTYPE_INT64},     {"u1", BURIN_DTYPE_UINT8},       {"u2", BURIN_DTYPE_UINT16},
    {"u4", BURIN_DTYPE_UINT32},    {"u8", BURIN_DTYPE_UINT64},      {"b1", BURIN_DTYPE_BOOL},
    {"c8", BURIN_DTYPE_COMPLEX64}, {"c16", BURIN_DTYPE_COMPLEX128},
};

typedef struct {
  BurinDType dtype;
  gboolean is_unicode, is_big_endian, is_fortran;
  gsize item_size;
  int rank;
  gint64 dims[BURIN_MAX_RANK];
  gint64 count;
} Header;

/* What follows a key of the header's Python dictionary, or "". */
static const char *
find_value(const char *text, const char *key)
{
  const char *at = strstr(text, key);
  if (at == NULL)
    return "";
  at += strlen(key);
  return at + strspn(at, "'\"") + strspn(at + strspn(at, "'\""), " \t:");
}

static gboolean
parse_descr(const char *value, Header *header, GError **error)
{
  if (value[0] == '[')
    return burin_fail(error, _("it holds a structured array. Save each field as its own array"));
  if (value[0] != '\'' && value[0] != '"')
    return burin_fail(error, _("its header gives no element type"));
  g_autofree char *descr = g_strndup(value + 1, strcspn(value + 1, "'\""));
  header->is_big_endian = descr[0] == '>';
  const char *code = descr + strspn(descr, "<>|=");
  if (code[0] == 'O')
    return burin_fail(error,
                      _("it holds pickled Python objects, which are never loaded, since that "
                        "can run code. Save strings with astype(str)"));
  guint64 length;
  if ((code[0] == 'U' || code[0] == 'S') &&
      g_ascii_string_to_unsigned(code + 1, 10, 1, G_MAXINT32 / 4, &length, NULL)) {
    header->dtype = BURIN_DTYPE_STRING;
    header->is_unicode = code[0] == 'U';
    header->item_size = length * (header->is_unicode ? 4 : 1);
    return TRUE;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(codes); i++) {
    if (g_str_equal(code, codes[i].code)) {
      header->dtype = codes[i].dtype;
      header->item_size = burin_dtype_size(header->dtype);
      return TRUE;
    }
  }
  return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                         _("ONNX has no element type for NumPy’s “%s”. Convert it with astype()"),
                         descr);
}

static gboolean
parse_shape(const char *value, Header *header, GError **error)
{
  if (*value++ != '(')
    return burin_fail(error, _("its header gives no shape"));
  for (value += strspn(value, " "); *value != ')'; value += strspn(value, "L, ")) {
    if (!g_ascii_isdigit(*value))
      return burin_fail(error, _("the shape in its header is not a list of sizes"));
    if (header->rank == BURIN_MAX_RANK)
      return burin_fail_with(error, BURIN_ERROR_LIMIT, _("its rank is past the limit of %d"),
                             BURIN_MAX_RANK);
    header->dims[header->rank++] = g_ascii_strtoll(value, (char **)&value, 10);
  }
  return burin_dims_count(header->rank, header->dims, &header->count, error);
}

static gboolean
read_header(BurinReadFunc read, gpointer user_data, guint64 *available, Header *header,
            GError **error)
{
  guint8 start[MAGIC_SIZE + 6] = {0};
  gsize size = MAGIC_SIZE + 4;
  if (*available >= sizeof start && !read(start, size, user_data, error))
    return FALSE;
  if (memcmp(start, MAGIC, MAGIC_SIZE) != 0)
    return burin_fail(error, start[0] == 0x80 ? _("it is a Python pickle, which is never loaded")
                                              : _("it is not a NumPy array"));
  if (start[MAGIC_SIZE] > 1) {
    if (!read(start + size, 2, user_data, error))
      return FALSE;
    size += 2;
  }
  guint32 length;
  memcpy(&length, start + MAGIC_SIZE + 2, sizeof length);
  if (length > MAX_HEADER_SIZE || length > *available - size)
    return burin_fail(error, _("its header is truncated or damaged"));
  *available -= size + length;
  g_autofree char *text = g_malloc0(length + 1);
  if (!read(text, length, user_data, error))
    return FALSE;
  header->is_fortran = g_str_has_prefix(find_value(text, "fortran_order"), "True");
  return parse_descr(find_value(text, "descr"), header, error) &&
         parse_shape(find_value(text, "shape"), header, error);
}

static void
swap_bytes(guint8 *data, gsize size, gsize unit)
{
  for (gsize at = 0; at < size; at += unit) {
    for (gsize i = 0; i < unit / 2; i++) {
      guint8 byte = data[at + i];
      data[at + i] = data[at + unit - 1 - i];
      data[at + unit - 1 - i] = byte;
    }
  }
}

static gboolean
read_strings(BurinReadFunc read, gpointer user_data, const Header *header, BurinTensor *tensor,
             GError **error)
{
  g_autofree guint8 *item = tensor->count > 0 ? g_malloc(header->item_size) : NULL;
  for (gint64 i = 0; i < tensor->count; i++) {
    if (!read(item, header->item_size, user_data, error))
      return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!header->is_unicode)
      g_string_append_len(text, (char *)item, (gssize)header->item_size);
    if (header->is_unicode && header->is_big_endian)
      swap_bytes(item, header->item_size, 4);
    for (gsize j = 0; header->is_unicode && j < header->item_size / 4; j++) {
      gunichar character = ((gunichar *)item)[j];
      if (!g_unichar_validate(character))
        return burin_fail(error, _("its string %lld is not valid Unicode"), (long long)i);
      g_string_append_unichar(text, character);
    }
    while (text->len > 0 && text->str[text->len - 1] == '\0')
      g_string_truncate(text, text->len - 1);
    burin_tensor_set_string(tensor, i, text->str, (gssize)text->len);
  }
  return TRUE;
}

static BurinTensor *
from_fortran_order(BurinTensor *source, GError **error)
{
  BurinTensor *target = burin_tensor_new(source->dtype, source->rank, source->dims, error);
  if (target == NULL || source->count == 0)
    return target;
  gsize size = burin_dtype_size(source->dtype);
  gint64 index[BURIN_MAX_RANK] = {0};
  gint64 strides[BURIN_MAX_RANK];
  gint64 from = 0;
  for (int axis = 0; axis < source->rank; axis++)
    strides[axis] = axis == 0 ? 1 : strides[axis - 1] * source->dims[axis - 1];
  for (gint64 to = 0; to < source->count; to++) {
    memcpy((char *)target->data + to * size, (char *)source->data + from * size, size);
    for (int axis = source->rank - 1; axis >= 0; axis--) {
      from += strides[axis];
      if (++index[axis] < source->dims[axis])
        break;
      from -= strides[axis] * source->dims[axis];
      index[axis] = 0;
    }
  }
  burin_tensor_own_strings(target);
  return target;
}

/* Also checks that the data which it promises can be there. */
static gboolean
read_sound_header(BurinReadFunc read, gpointer user_data, guint64 available, Header *header,
                  GError **error)
{
  if (!read_header(read, user_data, &available, header, error))
    return FALSE;
  guint64 size;
  if (g_uint64_checked_mul(&size, header->count, header->item_size) && size <= available)
    return TRUE;
  g_autofree char *dims = burin_dims_to_string(header->rank, header->dims);
  return burin_fail(error, _("it is truncated: %llu bytes of data are too few for %s%s"),
                    (unsigned long long)available, burin_dtype_name(header->dtype), dims);
}

BurinType *
burin_npy_decode_type(BurinReadFunc read, gpointer user_data, guint64 available, GError **error)
{
  Header header = {0};
  if (!read_sound_header(read, user_data, available, &header, error))
    return NULL;
  return burin_type_new_fixed(header.dtype, header.rank, header.dims);
}

BurinTensor *
burin_npy_decode(BurinReadFunc read, gpointer user_data, guint64 available, GError **error)
{
  Header header = {0};
  if (!read_sound_header(read, user_data, available, &header, error))
    return NULL;
  guint64 size = header.count * header.item_size;
  g_autoptr(BurinTensor) tensor = burin_tensor_new(header.dtype, header.rank, header.dims, error);
  if (tensor == NULL)
    return NULL;
  if (header.dtype == BURIN_DTYPE_STRING) {
    if (!read_strings(read, user_data, &header, tensor, error))
      return NULL;
  } else {
    if (!read(tensor->data, size, user_data, error))
      return NULL;
    gsize parts = burin_dtype_class(header.dtype) == BURIN_CLASS_COMPLEX ? 2 : 1;
    if (header.is_big_endian)
      swap_bytes(tensor->data, size, header.item_size / parts);
    burin_unpack_in_place(tensor);
  }
  return header.is_fortran ? from_fortran_order(tensor, error) : g_steal_pointer(&tensor);
}

typedef struct {
  BurinDiskFile *file; /* or else the memory */
  const guint8 *memory;
  guint64 offset;
} Cursor;

static gboolean
read_at_cursor(void *out, gsize size, gpointer user_data, GError **error)
{
  Cursor *cursor = user_data;
  cursor->offset += size;
  if (cursor->file != NULL)
    return burin_disk_file_read(cursor->file, cursor->offset - size, size, out, error);
  memcpy(out, cursor->memory + cursor->offset - size, size);
  return TRUE;
}

BurinTensor *
burin_npy_load_bytes(GBytes *bytes, GError **error)
{
  Cursor cursor = {.memory = g_bytes_get_data(bytes, NULL)};
  return burin_npy_decode(read_at_cursor, &cursor, g_bytes_get_size(bytes), error);
}

BurinTensor *
burin_npy_load(const char *path, GError **error)
{
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, error);
  Cursor cursor = {.file = file};
  BurinTensor *tensor =
      file != NULL ? burin_npy_decode(read_at_cursor, &cursor, file->status.st_size, error) : NULL;
  if (tensor == NULL)
    burin_prefix_open_error(error, path);
  return tensor;
}

/* Text becomes NumPy's str, and anything else its bytes. */
static GBytes *
encode_strings(BurinTensor *tensor, GString *descr, GError **error)
{
  gboolean is_text = TRUE;
  gsize width = 1;
  for (gint64 i = 0; i < tensor->count; i++) {
    const BurinString *string = burin_tensor_get_string(tensor, i);
    is_text = is_text && g_utf8_validate_len(string->text, string->length, NULL);
  }
  for (gint64 i = 0; i < tensor->count; i++) {
    const BurinString *string = burin_tensor_get_string(tensor, i);
    width = MAX(width, is_text ? (gsize)g_utf8_strlen(string->text, -1) : string->length);
  }
  g_string_append_printf(descr, "%s%zu", is_text ? "<U" : "|S", width);
  gsize item_size = width * (is_text ? 4 : 1);
  guint8 *data = g_try_malloc0_n(tensor->count + 1, item_size);
  if (data == NULL) {
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory to pad its strings"));
    return NULL;
  }
  for (gint64 i = 0; i < tensor->count; i++) {
    const BurinString *string = burin_tensor_get_string(tensor, i);
    gunichar *out = (gunichar *)(void *)(data + (is_text ? i * item_size : 0));
    if (!is_text)
      memcpy(data + i * item_size, string->text, string->length);
    for (const char *p = string->text; is_text && *p != '\0'; p = g_utf8_next_char(p))
      *out++ = g_utf8_get_char(p);
  }
  return g_bytes_new_take(data, tensor->count * item_size);
}

static const char *
find_code(BurinDType dtype)
{
  for (gsize i = 0; i < G_N_ELEMENTS(codes); i++)
    if (codes[i].dtype == dtype)
      return codes[i].code;
  return NULL;
}

BurinDType
burin_dtype_widen(BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_STRING || find_code(dtype) != NULL)
    return dtype;
  BurinDTypeClass kind = burin_dtype_class(dtype);
  return kind == BURIN_CLASS_SIGNED     ? BURIN_DTYPE_INT8
         : kind == BURIN_CLASS_UNSIGNED ? BURIN_DTYPE_UINT8
                                        : BURIN_DTYPE_FLOAT32;
}

static GBytes *
encode_numbers(BurinTensor *tensor, GString *descr, GError **error)
{
  g_autoptr(BurinTensor) wide =
      burin_tensor_convert(tensor, burin_dtype_widen(tensor->dtype), error);
  if (wide == NULL)
    return NULL;
  g_string_append_printf(descr, "%c%s", burin_dtype_size(wide->dtype) == 1 ? '|' : '<',
                         find_code(wide->dtype));
  return burin_pack(wide);
}

gboolean
burin_npy_encode(BurinTensor *tensor, GBytes **header, GBytes **data, GError **error)
{
  g_autoptr(GString) text = g_string_new_len(MAGIC "\1\0\0\0", MAGIC_SIZE + 4);
  g_string_append(text, "{'descr': '");
  *data =
      (tensor->dtype == BURIN_DTYPE_STRING ? encode_strings : encode_numbers)(tensor, text, error);
  if (*data == NULL)
    return FALSE;
  g_string_append(text, "', 'fortran_order': False, 'shape': (");
  for (int i = 0; i < tensor->rank; i++)
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", tensor->dims[i]);
  g_string_append(text, tensor->rank == 1 ? ",), }" : "), }");
  while ((text->len + 1) % HEADER_ALIGNMENT != 0)
    g_string_append_c(text, ' ');
  g_string_append_c(text, '\n');
  guint16 length = text->len - MAGIC_SIZE - 4;
  memcpy(text->str + MAGIC_SIZE + 2, &length, sizeof length);
  *header = g_string_free_to_bytes(g_steal_pointer(&text));
  return TRUE;
}

gboolean
burin_npy_save(BurinTensor *tensor, const char *path, GError **error)
{
  g_autoptr(GBytes) header = NULL;
  g_autoptr(GBytes) data = NULL;
  if (!burin_npy_encode(tensor, &header, &data, error))
    return FALSE;
  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  if (file == NULL)
    return FALSE;
  burin_output_file_write(file, g_bytes_get_data(header, NULL), g_bytes_get_size(header), NULL);
  burin_output_file_write(file, g_bytes_get_data(data, NULL), g_bytes_get_size(data), NULL);
  return burin_output_file_commit(file, error);
}
