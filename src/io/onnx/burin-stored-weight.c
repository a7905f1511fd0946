/* Checks and reads a weight's elements where they lie, in the model's file or beside it. */

#include "io/onnx/burin-stored-weight.h"

#include "io/onnx/burin-model-file.h"
#include "io/burin-raw-data.h"
#include "io/onnx/burin-rope.h"
#include "onnx.pb-c.h"

#include <glib/gi18n-lib.h>

G_DEFINE_FINAL_TYPE(BurinStoredWeight, burin_stored_weight, BURIN_TYPE_WEIGHT)

typedef struct {
  BurinDType dtype;
  int rank;
  gint64 dims[BURIN_MAX_RANK];
  gint64 count;
} Shape;

static void
name_the_tensor(BurinSpan tensor, GError **error)
{
  g_autofree char *name = burin_span_dup_string(burin_wire_get_span(tensor, TENSOR_NAME));
  if (name[0] != '\0')
    g_prefix_error(error, _("tensor “%s”: "), name);
  else
    g_prefix_error(error, _("unnamed tensor: "));
}

static gboolean
get_shape(BurinWeight *weight, Shape *shape, GError **error)
{
  BurinType *type = burin_weight_get_tensor_type(weight);
  shape->dtype = type->dtype;
  shape->rank = type->rank;
  for (int i = 0; i < type->rank; i++)
    shape->dims[i] = type->dims[i].value;
  if (burin_dtype_class(shape->dtype) == BURIN_CLASS_NONE)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("its element type %d is not known"),
                           shape->dtype);
  return burin_dims_count(shape->rank, shape->dims, &shape->count, error);
}

static gboolean
fail_length(const Shape *shape, guint64 needed, guint64 found, gboolean in_bytes, GError **error)
{
  g_autofree char *dims = burin_dims_to_string(shape->rank, shape->dims);
  return burin_fail(error,
                    in_bytes ? _("%s%s needs %llu bytes of data, but it has %llu")
                             : _("%s%s needs %llu stored values, but it has %llu"),
                    burin_dtype_name(shape->dtype), dims, (unsigned long long)needed,
                    (unsigned long long)found);
}

static gboolean
read_entry(BurinStoredWeight *self, const char *key, guint64 *value, GError **error)
{
  g_autofree char *text = burin_external_entry_dup(self->span, key);
  if (text == NULL || g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXINT64, value, NULL))
    return TRUE;
  return burin_fail(error, _("its %s “%s” in the data file “%s” is not a number of bytes"), key,
                    text, self->data_file->location);
}

static gboolean
locate(BurinStoredWeight *self, const Shape *shape, guint64 *offset, guint64 *size, GError **error)
{
  BurinDataFile *data = self->data_file;
  if (data->file == NULL)
    return burin_fail(error, _("its data file “%s” cannot be read: %s"), data->location,
                      data->fault);
  if (shape->dtype == BURIN_DTYPE_STRING)
    return burin_fail(error, _("strings cannot be stored in a data file such as “%s”"),
                      data->location);
  guint64 length = 0;
  guint64 file_size = data->file->status.st_size;
  *offset = 0;
  *size = burin_packed_size(shape->dtype, shape->count);
  if (!read_entry(self, "offset", offset, error) || !read_entry(self, "length", &length, error))
    return FALSE;
  guint64 end = *offset + MAX(length, *size);
  if (end > file_size)
    return burin_fail(error,
                      _("its data ends at byte %llu, past the end of the data file “%s”, which has "
                        "%llu bytes"),
                      (unsigned long long)end, data->location, (unsigned long long)file_size);
  return length == 0 || length == *size || fail_length(shape, *size, length, TRUE, error);
}

gboolean
burin_stored_weight_locate(BurinStoredWeight *self, guint64 *offset, guint64 *size, GError **error)
{
  Shape shape;
  if (get_shape(BURIN_WEIGHT(self), &shape, error) && locate(self, &shape, offset, size, error))
    return TRUE;
  name_the_tensor(self->span, error);
  return FALSE;
}

/* The readers of each form of storage. With NULL for @out they only check. */

static gboolean
allocate(const Shape *shape, BurinTensor **out, GError **error)
{
  *out = burin_tensor_new_lasting(shape->dtype, shape->rank, shape->dims, error);
  return *out != NULL;
}

static gboolean
read_external(BurinStoredWeight *self, const Shape *shape, BurinTensor **out, GError **error)
{
  guint64 offset = 0;
  guint64 size = 0;
  if (!locate(self, shape, &offset, &size, error))
    return FALSE;
  if (out == NULL)
    return burin_disk_file_read(self->data_file->file, 0, 0, NULL, error);
  if (!allocate(shape, out, error) ||
      !burin_disk_file_read(self->data_file->file, offset, size, (*out)->data, error))
    return FALSE;
  burin_unpack_in_place(*out);
  return TRUE;
}

static gboolean
read_raw(BurinSpan raw, const Shape *shape, BurinTensor **out, GError **error)
{
  guint64 size = burin_packed_size(shape->dtype, shape->count);
  if (raw.size != size)
    return fail_length(shape, size, raw.size, TRUE, error);
  if (out == NULL)
    return TRUE;
  if (!allocate(shape, out, error) || !burin_span_read(raw, 0, size, (*out)->data, error))
    return FALSE;
  burin_unpack_in_place(*out);
  return TRUE;
}

static gboolean
read_strings(BurinSpan tensor, const Shape *shape, BurinTensor **out, GError **error)
{
  BurinField field;
  gint64 found = 0;
  for (BurinSpan rest = tensor; burin_wire_next_of(&rest, TENSOR_STRINGS, &field);)
    found++;
  if (found != shape->count)
    return fail_length(shape, shape->count, found, FALSE, error);
  if (out == NULL)
    return TRUE;
  if (!allocate(shape, out, error))
    return FALSE;
  for (gint64 i = 0; burin_wire_next_of(&tensor, TENSOR_STRINGS, &field); i++)
    burin_tensor_set_string(*out, i, (const char *)field.payload.data, (gssize)field.payload.size);
  return TRUE;
}

static guint32
typed_field_of(BurinDType dtype)
{
  switch (dtype) {
  case BURIN_DTYPE_FLOAT32:
  case BURIN_DTYPE_COMPLEX64:
    return TENSOR_FLOATS;
  case BURIN_DTYPE_FLOAT64:
  case BURIN_DTYPE_COMPLEX128:
    return TENSOR_DOUBLES;
  case BURIN_DTYPE_INT64:
    return TENSOR_INT64S;
  case BURIN_DTYPE_UINT32:
  case BURIN_DTYPE_UINT64:
    return TENSOR_UINT64S;
  default:
    return TENSOR_INT32S;
  }
}

/* Counts the entries of a typed field, and stores the low @unit bytes of each in @out if given. */
static gboolean
walk_typed(BurinSpan tensor, guint32 number, gsize unit, guint8 *out, guint64 *count,
           GError **error)
{
  gboolean is_fixed = number == TENSOR_FLOATS || number == TENSOR_DOUBLES;
  BurinField field;
  for (*count = 0; burin_wire_next_of(&tensor, number, &field);) {
    BurinSpan run = field.payload;
    if (is_fixed) {
      gsize entries = run.size / unit;
      if (out != NULL && !burin_span_read(run, 0, entries * unit, out + *count * unit, error))
        return FALSE;
      *count += entries;
      continue;
    }
    g_autofree guint8 *copy = NULL;
    if (!burin_span_is_resident(run)) {
      copy = g_malloc(run.size);
      if (!burin_span_read(run, 0, run.size, copy, error))
        return FALSE;
      run.data = copy;
    }
    for (guint64 value; burin_wire_take_varint(&run, &value) == BURIN_WIRE_OK; (*count)++)
      if (out != NULL)
        memcpy(out + *count * unit, &value, unit);
  }
  return TRUE;
}

static gboolean
read_typed(BurinSpan tensor, const Shape *shape, BurinTensor **out, GError **error)
{
  guint32 number = typed_field_of(shape->dtype);
  gsize unit = burin_dtype_size(shape->dtype);
  if (burin_dtype_class(shape->dtype) == BURIN_CLASS_COMPLEX)
    unit /= 2;
  /* An entry is a byte of raw_data for 2-bit and 4-bit types, but an element for 6-bit ones. */
  gboolean is_like_raw = burin_dtype_bits(shape->dtype) != 6;
  guint64 needed =
      is_like_raw ? burin_packed_size(shape->dtype, shape->count) / unit : (guint64)shape->count;
  guint64 found;
  if (!walk_typed(tensor, number, unit, NULL, &found, error))
    return FALSE;
  if (found != needed)
    return fail_length(shape, needed, found, FALSE, error);
  if (out == NULL)
    return TRUE;
  if (!allocate(shape, out, error) ||
      !walk_typed(tensor, number, unit, (*out)->data, &found, error))
    return FALSE;
  if (is_like_raw)
    burin_unpack_in_place(*out);
  else
    for (gint64 i = 0; i < shape->count; i++)
      ((guint8 *)(*out)->data)[i] &= 0x3f;
  return TRUE;
}

static gboolean
read_dense(BurinStoredWeight *self, const Shape *shape, BurinTensor **out, GError **error)
{
  if (self->data_file != NULL)
    return read_external(self, shape, out, error);
  if (shape->dtype == BURIN_DTYPE_STRING)
    return read_strings(self->span, shape, out, error);
  BurinSpan raw = burin_wire_get_span(self->span, TENSOR_RAW);
  return raw.size > 0 ? read_raw(raw, shape, out, error)
                      : read_typed(self->span, shape, out, error);
}

/* The flat position of entry @i, or -1 if it lies outside the shape. */
static gint64
sparse_position(const Shape *shape, BurinTensor *indices, gint64 i)
{
  if (indices->rank == 1) {
    gint64 position = burin_tensor_get_int(indices, i);
    return position >= 0 && position < shape->count ? position : -1;
  }
  gint64 position = 0;
  for (int axis = 0; axis < shape->rank && shape->count > 0; axis++) {
    gint64 index = burin_tensor_get_int(indices, i * shape->rank + axis);
    if (index < 0 || index >= shape->dims[axis])
      return -1;
    position = position * shape->dims[axis] + index;
  }
  return shape->count > 0 ? position : -1;
}

static gboolean
read_sparse(BurinStoredWeight *self, const Shape *shape, BurinTensor **out, GError **error)
{
  g_autoptr(BurinTensor) values = burin_weight_load(self->values, error);
  if (values == NULL)
    return FALSE;
  g_autoptr(BurinTensor) indices = NULL;
  if (values->count > 0) {
    if ((indices = burin_weight_load(self->indices, error)) == NULL)
      return FALSE;
    if (!burin_dtype_is_integer(indices->dtype) || indices->rank < 1 || indices->rank > 2 ||
        indices->dims[0] != values->count ||
        (indices->rank == 2 && indices->dims[1] != shape->rank))
      return burin_fail(error, _("its indices do not fit its %lld values and its rank"),
                        (long long)values->count);
  }
  if (out != NULL &&
      (*out = burin_tensor_new_zeros(shape->dtype, shape->rank, shape->dims, error)) == NULL)
    return FALSE;

  gsize size = burin_dtype_size(shape->dtype);
  for (gint64 i = 0; i < values->count; i++) {
    gint64 position = sparse_position(shape, indices, i);
    if (position < 0)
      return burin_fail(error, _("the index of its value %lld lies outside its shape"),
                        (long long)i);
    if (out != NULL)
      memcpy((char *)(*out)->data + position * size, (char *)values->data + i * size, size);
  }
  if (out != NULL)
    burin_tensor_own_strings(*out);
  return TRUE;
}

static gboolean
read_content(BurinWeight *weight, BurinTensor **out, GError **error)
{
  BurinStoredWeight *self = BURIN_STORED_WEIGHT(weight);
  Shape shape;
  if (get_shape(weight, &shape, error) &&
      (self->values != NULL ? read_sparse : read_dense)(self, &shape, out, error))
    return TRUE;
  name_the_tensor(self->values != NULL ? BURIN_STORED_WEIGHT(self->values)->span : self->span,
                  error);
  return FALSE;
}

static BurinTensor *
burin_stored_weight_load(BurinWeight *weight, GError **error)
{
  g_autoptr(BurinTensor) tensor = NULL;
  return read_content(weight, &tensor, error) ? g_steal_pointer(&tensor) : NULL;
}

static gboolean
burin_stored_weight_check(BurinWeight *weight, GError **error)
{
  return read_content(weight, NULL, error);
}

static void
burin_stored_weight_finalize(GObject *object)
{
  BurinStoredWeight *self = BURIN_STORED_WEIGHT(object);
  g_clear_object(&self->values);
  g_clear_object(&self->indices);
  g_clear_pointer(&self->span.source, burin_source_unref);
  G_OBJECT_CLASS(burin_stored_weight_parent_class)->finalize(object);
}

static void
burin_stored_weight_class_init(BurinStoredWeightClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_stored_weight_finalize;
  BURIN_WEIGHT_CLASS(klass)->load = burin_stored_weight_load;
  BURIN_WEIGHT_CLASS(klass)->check = burin_stored_weight_check;
}

static void
burin_stored_weight_init(BurinStoredWeight *self)
{
}

/* @tensor gives the name and the element type: for a sparse weight, that is its values. */
static BurinStoredWeight *
describe(BurinSpan span, BurinSpan tensor, gboolean sparse, GError **error)
{
  g_autoptr(GArray) dims = g_array_sized_new(FALSE, FALSE, sizeof(gint64), 4);
  burin_wire_collect(span, sparse ? SPARSE_DIMS : TENSOR_DIMS, BURIN_WIRE_VARINT, dims);
  g_autoptr(GError) fault = NULL;
  gint64 count;
  if (dims->len > BURIN_MAX_RANK)
    burin_fail_with(&fault, BURIN_ERROR_LIMIT, _("its rank of %u is past the limit of %d"),
                    dims->len, BURIN_MAX_RANK);
  else
    burin_dims_count((int)dims->len, (gint64 *)dims->data, &count, &fault);
  if (g_error_matches(fault, BURIN_ERROR, BURIN_ERROR_LIMIT)) {
    g_propagate_error(error, g_steal_pointer(&fault));
    name_the_tensor(tensor, error);
    return NULL;
  }

  BurinStoredWeight *self = g_object_new(BURIN_TYPE_STORED_WEIGHT, NULL);
  self->span = span;
  if (span.source != NULL)
    burin_source_ref(span.source);
  burin_weight_describe(BURIN_WEIGHT(self), (BurinDType)burin_wire_get_int(tensor, TENSOR_DTYPE),
                        (int)dims->len, (gint64 *)dims->data, sparse);
  return self;
}

BurinWeight *
burin_stored_weight_new(BurinSpan tensor, GError **error)
{
  BurinStoredWeight *self = describe(tensor, tensor, FALSE, error);
  if (self != NULL &&
      burin_wire_get_int(tensor, TENSOR_LOCATION) == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL) {
    g_autofree char *location = burin_external_entry_dup(tensor, "location");
    self->data_file =
        g_hash_table_lookup(tensor.source->data_files, location != NULL ? location : "");
  }
  return (BurinWeight *)self;
}

BurinWeight *
burin_stored_weight_new_sparse(BurinSpan sparse, GError **error)
{
  BurinSpan values = burin_wire_get_span(sparse, SPARSE_VALUES);
  g_autoptr(BurinStoredWeight) self = describe(sparse, values, TRUE, error);
  if (self == NULL || (self->values = burin_stored_weight_new(values, error)) == NULL)
    return NULL;
  self->indices = burin_stored_weight_new(burin_wire_get_span(sparse, SPARSE_INDICES), error);
  return self->indices != NULL ? BURIN_WEIGHT(g_steal_pointer(&self)) : NULL;
}

BurinWeight *
burin_weight_new_external(BurinType *type, BurinEntries *external_data, const char *folder,
                          GError **error)
{
  gint64 dims[BURIN_MAX_RANK];
  if (!burin_type_get_fixed(type, dims)) {
    burin_fail(error, _("a weight in a data file needs a fixed shape"));
    return NULL;
  }

  g_autoptr(BurinRope) tensor = burin_rope_new();
  for (int axis = 0; axis < type->rank; axis++)
    burin_rope_add_number(tensor, TENSOR_DIMS, BURIN_WIRE_VARINT, dims[axis]);
  burin_rope_add_number(tensor, TENSOR_DTYPE, BURIN_WIRE_VARINT, type->dtype);
  for (guint i = 0; i < burin_entries_length(external_data); i++) {
    BurinRope *entry = burin_rope_new();
    burin_rope_add_string(entry, ENTRY_KEY, external_data->at[i].key);
    burin_rope_add_string(entry, ENTRY_VALUE, external_data->at[i].text);
    burin_rope_add_message(tensor, TENSOR_EXTERNAL_DATA, entry);
  }
  burin_rope_add_number(tensor, TENSOR_LOCATION, BURIN_WIRE_VARINT,
                        ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL);

  g_autoptr(GBytes) bytes = burin_rope_flatten(tensor, G_MAXUINT64, error);
  g_autoptr(BurinSource) source =
      bytes != NULL ? burin_source_new_for_bytes(bytes, &onnx__tensor_proto__descriptor, error)
                    : NULL;
  if (source == NULL)
    return NULL;
  burin_source_open_data_files(source, folder);
  return burin_stored_weight_new(burin_source_get_span(source), error);
}

const char *
burin_weight_get_location(BurinWeight *weight)
{
  BurinDataFile *file =
      BURIN_IS_STORED_WEIGHT(weight) ? BURIN_STORED_WEIGHT(weight)->data_file : NULL;
  return file != NULL ? file->location : NULL;
}
