/* Reads and writes the safetensors format: the length of a header in eight bytes, that header as
 * JSON with each tensor's type, shape and range, and then the tensors' bytes without a gap. */
#include "io/data/burin-weight-formats.h"

#include "base/burin-json.h"
#include "io/burin-output-file.h"
#include "io/burin-raw-data.h"

#include <glib/gi18n-lib.h>

#define LENGTH_SIZE sizeof(guint64)
/* The format's own library refuses a longer one. */
#define MAX_HEADER_SIZE 100000000
#define DATA_ALIGNMENT 8
#define METADATA_KEY "__metadata__"

/* The format also names two 6-bit floats, but does not say how they are packed. */
static const char *const codes[BURIN_N_DTYPES] = {
    [BURIN_DTYPE_BOOL] = "BOOL",
    [BURIN_DTYPE_UINT8] = "U8",
    [BURIN_DTYPE_UINT16] = "U16",
    [BURIN_DTYPE_UINT32] = "U32",
    [BURIN_DTYPE_UINT64] = "U64",
    [BURIN_DTYPE_INT8] = "I8",
    [BURIN_DTYPE_INT16] = "I16",
    [BURIN_DTYPE_INT32] = "I32",
    [BURIN_DTYPE_INT64] = "I64",
    [BURIN_DTYPE_FLOAT16] = "F16",
    [BURIN_DTYPE_BFLOAT16] = "BF16",
    [BURIN_DTYPE_FLOAT32] = "F32",
    [BURIN_DTYPE_FLOAT64] = "F64",
    [BURIN_DTYPE_COMPLEX64] = "C64",
    [BURIN_DTYPE_FLOAT8E4M3FN] = "F8_E4M3",
    [BURIN_DTYPE_FLOAT8E4M3FNUZ] = "F8_E4M3FNUZ",
    [BURIN_DTYPE_FLOAT8E5M2] = "F8_E5M2",
    [BURIN_DTYPE_FLOAT8E5M2FNUZ] = "F8_E5M2FNUZ",
    [BURIN_DTYPE_FLOAT8E8M0] = "F8_E8M0",
    [BURIN_DTYPE_FLOAT4E2M1] = "F4",
};

gboolean
burin_safetensors_holds(const BurinType *type)
{
  /* Other readers take 4-bit floats in pairs along the last axis. */
  if (type->dtype == BURIN_DTYPE_FLOAT4E2M1)
    return type->rank > 0 && type->dims[type->rank - 1].value % 2 == 0;
  return (guint)type->dtype < BURIN_N_DTYPES && codes[type->dtype] != NULL;
}

/* One of the two is set. */
typedef struct {
  BurinDiskFile *file;
  GBytes *bytes;
} Content;

static gboolean
read_content(const Content *content, guint64 offset, gsize size, void *out, GError **error)
{
  if (content->file != NULL)
    return burin_disk_file_read(content->file, offset, size, out, error);
  if (size > 0)
    memcpy(out, (const guint8 *)g_bytes_get_data(content->bytes, NULL) + offset, size);
  return TRUE;
}

#define BURIN_TYPE_SAFETENSOR (burin_safetensor_get_type())
G_DECLARE_FINAL_TYPE(BurinSafetensor, burin_safetensor, BURIN, SAFETENSOR, BurinWeight)

struct _BurinSafetensor {
  BurinWeight parent_instance;
  Content content;
  guint64 offset; /* from the start of the file */
};

G_DEFINE_FINAL_TYPE(BurinSafetensor, burin_safetensor, BURIN_TYPE_WEIGHT)

static BurinTensor *
burin_safetensor_load(BurinWeight *weight, GError **error)
{
  BurinSafetensor *self = BURIN_SAFETENSOR(weight);
  BurinType *type = burin_weight_get_tensor_type(weight);
  gint64 dims[BURIN_MAX_RANK];
  burin_type_get_fixed(type, dims);
  g_autoptr(BurinTensor) tensor = burin_tensor_new_lasting(type->dtype, type->rank, dims, error);
  if (tensor == NULL || !read_content(&self->content, self->offset, burin_weight_get_bytes(weight),
                                      tensor->data, error))
    return NULL;
  burin_unpack_in_place(tensor);
  return g_steal_pointer(&tensor);
}

static void
burin_safetensor_finalize(GObject *object)
{
  BurinSafetensor *self = BURIN_SAFETENSOR(object);
  g_clear_pointer(&self->content.file, burin_disk_file_unref);
  g_clear_pointer(&self->content.bytes, g_bytes_unref);
  G_OBJECT_CLASS(burin_safetensor_parent_class)->finalize(object);
}

static void
burin_safetensor_class_init(BurinSafetensorClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_safetensor_finalize;
  BURIN_WEIGHT_CLASS(klass)->load = burin_safetensor_load;
}

static void
burin_safetensor_init(BurinSafetensor *self)
{
}

/* The header is parsed with its numbers as text, so that none is rounded or wraps around. */
static const char *
get_text(JsonNode *node)
{
  const char *text =
      node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
  return text != NULL ? text : "";
}

/* Returns how many there are, or -1 unless it is a list of up to @most sizes. */
static int
read_sizes(JsonNode *node, guint most, gint64 *sizes)
{
  JsonArray *list = node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  if (list == NULL || json_array_get_length(list) > most)
    return -1;
  for (guint i = 0; i < json_array_get_length(list); i++)
    if (!g_ascii_string_to_signed(get_text(json_array_get_element(list, i)), 10, 0, G_MAXINT64,
                                  &sizes[i], NULL))
      return -1;
  return (int)json_array_get_length(list);
}

static gboolean
read_dtype(JsonNode *node, BurinDType *dtype, GError **error)
{
  for (*dtype = 0; *dtype < BURIN_N_DTYPES; ++*dtype)
    if (g_strcmp0(codes[*dtype], get_text(node)) == 0)
      return TRUE;
  return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                         _("Burin does not read the element type “%s”"), get_text(node));
}

/* The tensors' bytes lie from @data_start to the end of the file. */
static gboolean
describe(BurinSafetensor *self, JsonNode *entry, guint64 data_start, guint64 file_size,
         GError **error)
{
  if (!JSON_NODE_HOLDS_OBJECT(entry))
    return burin_fail(error, _("its header gives no element type"));
  JsonObject *fields = json_node_get_object(entry);
  BurinDType dtype;
  gint64 dims[BURIN_MAX_RANK];
  gint64 range[2];
  gint64 count;
  int rank = read_sizes(json_object_get_member(fields, "shape"), BURIN_MAX_RANK, dims);
  if (!read_dtype(json_object_get_member(fields, "dtype"), &dtype, error))
    return FALSE;
  if (rank < 0)
    return burin_fail(error, _("the shape in its header is not a list of sizes"));
  if (!burin_dims_count(rank, dims, &count, error))
    return FALSE;
  if (read_sizes(json_object_get_member(fields, "data_offsets"), 2, range) != 2 ||
      range[1] < range[0])
    return burin_fail(error, _("its offsets are not a start and an end"));
  if ((guint64)range[1] > file_size - data_start)
    return burin_fail(error, _("its data ends at byte %llu, past the end of the file at %llu"),
                      (unsigned long long)data_start + range[1], (unsigned long long)file_size);

  guint64 needed = burin_packed_size(dtype, count);
  if ((guint64)(range[1] - range[0]) != needed) {
    g_autofree char *shape = burin_dims_to_string(rank, dims);
    return burin_fail(error, _("%s%s needs %llu bytes of data, but it has %llu"),
                      burin_dtype_name(dtype), shape, (unsigned long long)needed,
                      (unsigned long long)(range[1] - range[0]));
  }
  self->offset = data_start + range[0];
  burin_weight_describe(BURIN_WEIGHT(self), dtype, rank, dims, FALSE);
  return TRUE;
}

/* An empty tensor comes before the one that starts where it lies. */
static int
compare_places(gconstpointer a, gconstpointer b)
{
  BurinWeight *first = (*(BurinNamedWeight *const *)a)->weight;
  BurinWeight *second = (*(BurinNamedWeight *const *)b)->weight;
  if (BURIN_SAFETENSOR(first)->offset != BURIN_SAFETENSOR(second)->offset)
    return BURIN_SAFETENSOR(first)->offset < BURIN_SAFETENSOR(second)->offset ? -1 : 1;
  return (burin_weight_get_count(first) > 0) - (burin_weight_get_count(second) > 0);
}

/* The format wants each byte to belong to one tensor. That also finds a name given twice, of which
 * the parser keeps only one. */
static gboolean
check_ranges(GPtrArray *named, guint64 data_start, guint64 file_size, GError **error)
{
  guint64 end = data_start;
  g_ptr_array_sort(named, compare_places);
  for (guint i = 0; i < named->len; i++) {
    const BurinNamedWeight *item = named->pdata[i];
    guint64 start = BURIN_SAFETENSOR(item->weight)->offset;
    if (start < end)
      return burin_fail(error, _("the data of “%s” overlaps that of another tensor"), item->name);
    if (start > end)
      break;
    end += burin_weight_get_bytes(item->weight);
  }
  return end == file_size ||
         burin_fail(error, _("its byte %llu belongs to no tensor"), (unsigned long long)end);
}

static gboolean
has_escaped_nul(const char *json)
{
  for (const char *at = json; (at = strchr(at, '\\')) != NULL && at[1] != '\0'; at += 2)
    if (g_str_has_prefix(at, "\\u0000"))
      return TRUE;
  return FALSE;
}

static JsonNode *
read_header(const Content *content, guint64 file_size, guint64 *data_start, GError **error)
{
  char start[LENGTH_SIZE + 1] = {0};
  guint64 length;
  if (file_size >= sizeof start && !read_content(content, 0, sizeof start, start, error))
    return NULL;
  memcpy(&length, start, sizeof length);
  if (memcmp(start, "version h", sizeof start) == 0) {
    burin_fail(error, _("it is a Git LFS pointer. Fetch the weights with “git lfs pull”"));
    return NULL;
  }
  if (start[LENGTH_SIZE] != '{' || length > MAX_HEADER_SIZE) {
    burin_fail(error, _("it is not a safetensors file"));
    return NULL;
  }
  if (length > file_size - LENGTH_SIZE) {
    burin_fail(error, _("its header is truncated or damaged"));
    return NULL;
  }
  g_autofree char *text = g_malloc0(length + 1);
  if (!read_content(content, LENGTH_SIZE, length, text, error))
    return NULL;
  /* A NUL would cut a name short, and so make it another weight's. */
  gboolean is_text = g_utf8_validate_len(text, length, NULL) && !has_escaped_nul(text);
  g_autoptr(JsonNode) header = is_text ? burin_json_parse(text, TRUE, NULL) : NULL;
  if (header == NULL || !JSON_NODE_HOLDS_OBJECT(header)) {
    burin_fail(error, _("its header is truncated or damaged"));
    return NULL;
  }
  *data_start = LENGTH_SIZE + length;
  return g_steal_pointer(&header);
}

static GPtrArray *
open_content(Content content, guint64 file_size, GError **error)
{
  guint64 data_start = 0;
  g_autoptr(JsonNode) header = read_header(&content, file_size, &data_start, error);
  if (header == NULL)
    return NULL;

  g_autoptr(GPtrArray) named = burin_named_weights_new();
  JsonObjectIter iter;
  const char *name;
  JsonNode *entry;
  json_object_iter_init_ordered(&iter, json_node_get_object(header));
  while (json_object_iter_next_ordered(&iter, &name, &entry)) {
    if (g_str_equal(name, METADATA_KEY))
      continue;
    g_autoptr(BurinSafetensor) tensor = g_object_new(BURIN_TYPE_SAFETENSOR, NULL);
    tensor->content.file = content.file != NULL ? burin_disk_file_ref(content.file) : NULL;
    tensor->content.bytes = content.bytes != NULL ? g_bytes_ref(content.bytes) : NULL;
    if (!describe(tensor, entry, data_start, file_size, error)) {
      g_prefix_error(error, _("tensor “%s”: "), name);
      return NULL;
    }
    burin_named_weights_add(named, name, BURIN_WEIGHT(tensor));
  }
  return check_ranges(named, data_start, file_size, error) ? g_steal_pointer(&named) : NULL;
}

GPtrArray *
burin_safetensors_open(BurinDiskFile *file, GError **error)
{
  return open_content((Content){.file = file}, file->status.st_size, error);
}

GPtrArray *
burin_safetensors_open_bytes(GBytes *bytes, GError **error)
{
  return open_content((Content){.bytes = bytes}, g_bytes_get_size(bytes), error);
}

static BurinDType
get_stored_dtype(const BurinNamedWeight *item)
{
  return burin_weight_format_get_dtype(BURIN_WEIGHTS_SAFETENSORS, item->weight);
}

/* With no padding allowed, only this order has each tensor aligned for readers that map the file.
 */
static int
compare_widest_first(gconstpointer a, gconstpointer b)
{
  return (int)burin_dtype_bits(get_stored_dtype(*(BurinNamedWeight *const *)b)) -
         (int)burin_dtype_bits(get_stored_dtype(*(BurinNamedWeight *const *)a));
}

static GString *
make_header(GPtrArray *ordered)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  gint64 offset = 0;
  json_builder_begin_object(json);
  for (guint i = 0; i < ordered->len; i++) {
    const BurinNamedWeight *item = ordered->pdata[i];
    const BurinType *type = burin_weight_get_tensor_type(item->weight);
    BurinDType dtype = get_stored_dtype(item);
    burin_json_begin_object(json, item->name);
    burin_json_add_text(json, "dtype", codes[dtype]);
    burin_json_begin_array(json, "shape");
    for (int axis = 0; axis < type->rank; axis++)
      burin_json_add_int(json, NULL, type->dims[axis].value);
    json_builder_end_array(json);
    burin_json_begin_array(json, "data_offsets");
    burin_json_add_int(json, NULL, offset);
    offset += (gint64)burin_packed_size(dtype, burin_weight_get_count(item->weight));
    burin_json_add_int(json, NULL, offset);
    json_builder_end_array(json);
    json_builder_end_object(json);
  }
  json_builder_end_object(json);

  g_autofree char *text = burin_json_to_string(json, FALSE);
  GString *header = g_string_new(g_strchomp(text));
  while (header->len % DATA_ALIGNMENT != 0)
    g_string_append_c(header, ' ');
  return header;
}

gboolean
burin_safetensors_save(GPtrArray *named, const char *path, BurinWeightFeed *feed, GError **error)
{
  g_autoptr(GPtrArray) ordered = g_ptr_array_new();
  g_ptr_array_extend(ordered, named, NULL, NULL);
  g_ptr_array_sort(ordered, compare_widest_first);
  g_autoptr(GString) header = make_header(ordered);
  guint64 length = header->len;
  if (length > MAX_HEADER_SIZE)
    return burin_fail_with(error, BURIN_ERROR_LIMIT,
                           _("The names and shapes pass the 100 MB that safetensors allows"));

  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  if (file == NULL)
    return FALSE;
  burin_output_file_write(file, &length, sizeof length, NULL);
  burin_output_file_write(file, header->str, header->len, NULL);
  for (guint i = 0; i < ordered->len; i++) {
    g_autoptr(BurinTensor) tensor = burin_weight_feed_load(feed, ordered->pdata[i], error);
    g_autoptr(GBytes) data = tensor != NULL ? burin_pack(tensor) : NULL;
    if (data == NULL ||
        !burin_output_file_write(file, g_bytes_get_data(data, NULL), g_bytes_get_size(data), error))
      return FALSE;
  }
  return burin_output_file_commit(file, error);
}
