/* Single values in protobuf files, as in ONNX's test data. */

#include "io/onnx/burin-encoder.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "onnx.pb-c.h"

#include <glib/gi18n-lib.h>

static const ProtobufCMessageDescriptor *const item_messages[] = {
    [ITEM_TENSOR] = &onnx__tensor_proto__descriptor,
    [ITEM_SPARSE_TENSOR] = &onnx__sparse_tensor_proto__descriptor,
    [ITEM_SEQUENCE] = &onnx__sequence_proto__descriptor,
    [ITEM_MAP] = &onnx__map_proto__descriptor,
    [ITEM_OPTIONAL] = &onnx__optional_proto__descriptor,
};

static int
item_kind_of_type(BurinType *type)
{
  static const int kinds[] = {
      [BURIN_KIND_TENSOR] = ITEM_TENSOR,     [BURIN_KIND_SPARSE_TENSOR] = ITEM_SPARSE_TENSOR,
      [BURIN_KIND_SEQUENCE] = ITEM_SEQUENCE, [BURIN_KIND_MAP] = ITEM_MAP,
      [BURIN_KIND_OPTIONAL] = ITEM_OPTIONAL, [BURIN_KIND_OPAQUE] = ITEM_TENSOR,
  };
  return type != NULL ? kinds[type->kind] : ITEM_TENSOR;
}

static int
item_kind_of_datum(BurinDatum *datum)
{
  static const int kinds[] = {
      [BURIN_DATUM_TENSOR] = ITEM_TENSOR,
      [BURIN_DATUM_SEQUENCE] = ITEM_SEQUENCE,
      [BURIN_DATUM_MAP] = ITEM_MAP,
      [BURIN_DATUM_OPTIONAL] = ITEM_OPTIONAL,
  };
  return kinds[datum->kind];
}

static BurinDatum *decode(BurinSpan message, int kind, BurinType *expected, GError **error);

static BurinDatum *
decode_container(BurinSpan message, int kind, BurinType *item_type, GError **error)
{
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  BurinField field;
  while (burin_wire_next(&message, &field)) {
    int item_kind = (int)field.number - CONTAINER_ITEM_KIND;
    if (item_kind < ITEM_TENSOR || item_kind > ITEM_OPTIONAL)
      continue;
    BurinDatum *item = decode(field.payload, item_kind, item_type, error);
    if (item == NULL)
      return NULL;
    g_ptr_array_add(items, item);
  }
  if (kind == ITEM_OPTIONAL)
    return burin_optional_new(item_type, items->len > 0 ? items->pdata[0] : NULL);
  return burin_sequence_new(item_type, items->len, (BurinDatum **)items->pdata);
}

static BurinTensor *
decode_keys(BurinSpan message, GError **error)
{
  BurinDType dtype = (BurinDType)burin_wire_get_int(message, MAP_KEY_DTYPE);
  if (burin_dtype_is_integer(dtype)) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
    burin_wire_collect(message, MAP_KEYS, BURIN_WIRE_VARINT, numbers);
    g_autoptr(BurinTensor) keys =
        burin_tensor_new_vector(BURIN_DTYPE_INT64, numbers->len, numbers->data);
    return burin_tensor_convert(keys, dtype, error);
  }
  BurinField field;
  gint64 count = 0;
  for (BurinSpan rest = message; burin_wire_next_of(&rest, MAP_STRING_KEYS, &field);)
    count++;
  BurinTensor *keys = burin_tensor_new(BURIN_DTYPE_STRING, 1, &count, error);
  for (gint64 i = 0; keys != NULL && burin_wire_next_of(&message, MAP_STRING_KEYS, &field); i++)
    burin_tensor_set_string(keys, i, (const char *)field.payload.data, (gssize)field.payload.size);
  return keys;
}

/* Kernels take a map's values as one vector when each is a single element. */
static BurinDatum *
join_scalars(BurinContainer *sequence)
{
  g_autoptr(BurinTensor) vector = NULL;
  for (guint i = 0; i < sequence->n_items; i++) {
    BurinTensor *item = burin_datum_as_tensor(sequence->items[i]);
    if (item != NULL && i == 0)
      vector = burin_tensor_new(item->dtype, 1, &(gint64){sequence->n_items}, NULL);
    if (item == NULL || vector == NULL || item->count != 1 || item->dtype != vector->dtype)
      return NULL;
    gsize size = burin_dtype_size(item->dtype);
    memcpy((char *)vector->data + i * size, item->data, size);
  }
  if (vector != NULL)
    burin_tensor_own_strings(vector);
  return BURIN_DATUM(g_steal_pointer(&vector));
}

static BurinDatum *
decode_map(BurinSpan message, BurinType *value_type, GError **error)
{
  g_autoptr(BurinTensor) keys = decode_keys(message, error);
  if (keys == NULL)
    return NULL;
  g_autoptr(BurinDatum) values =
      decode_container(burin_wire_get_span(message, MAP_VALUES), ITEM_SEQUENCE, value_type, error);
  if (values == NULL)
    return NULL;
  BurinContainer *sequence = burin_datum_as_container(values);
  if (sequence->n_items != keys->count) {
    burin_fail(error, _("a map has %lld keys but %u values"), (long long)keys->count,
               sequence->n_items);
    return NULL;
  }
  g_autoptr(BurinDatum) vector = join_scalars(sequence);
  return burin_map_new(keys, vector != NULL ? vector : values);
}

static BurinDatum *
decode(BurinSpan message, int kind, BurinType *expected, GError **error)
{
  BurinType *item_type = expected != NULL ? expected->item : NULL;
  if (kind == ITEM_MAP)
    return decode_map(message, item_type, error);
  if (kind == ITEM_SEQUENCE || kind == ITEM_OPTIONAL)
    return decode_container(message, kind, item_type, error);
  g_autoptr(BurinWeight) weight = kind == ITEM_TENSOR
                                      ? burin_stored_weight_new(message, error)
                                      : burin_stored_weight_new_sparse(message, error);
  return weight != NULL ? BURIN_DATUM(burin_weight_load(weight, error)) : NULL;
}

static BurinDatum *
load(GBytes *bytes, const char *folder, BurinType *expected, char **name, GError **error)
{
  int kind = item_kind_of_type(expected);
  g_autoptr(BurinSource) source = burin_source_new_for_bytes(bytes, item_messages[kind], error);
  if (source == NULL) {
    g_prefix_error(error, _("it is not a %s: "), item_messages[kind]->short_name);
    return NULL;
  }
  burin_source_open_data_files(source, folder);
  BurinSpan message = burin_source_get_span(source);
  BurinDatum *datum = decode(message, kind, expected, error);
  if (datum != NULL && name != NULL)
    *name = kind == ITEM_SPARSE_TENSOR
                ? g_strdup("")
                : burin_span_dup_string(burin_wire_get_span(
                      message, kind == ITEM_TENSOR ? TENSOR_NAME : CONTAINER_NAME));
  return datum;
}

BurinDatum *
burin_pb_load_bytes(GBytes *bytes, BurinType *expected, char **name, GError **error)
{
  return load(bytes, NULL, expected, name, error);
}

BurinDatum *
burin_pb_load(const char *path, BurinType *expected, char **name, GError **error)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *folder = g_path_get_dirname(path);
  BurinDatum *datum = bytes != NULL ? load(bytes, folder, expected, name, error) : NULL;
  if (datum == NULL)
    burin_prefix_open_error(error, path);
  return datum;
}

static BurinRope *encode(BurinEncoder *encoder, BurinDatum *datum, const char *name);

static BurinRope *
encode_map_values(BurinEncoder *encoder, BurinDatum *values)
{
  BurinTensor *vector = burin_datum_as_tensor(values);
  if (vector == NULL)
    return encode(encoder, values, NULL);
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_tensor_unref);
  for (gint64 i = 0; i < vector->count; i++)
    g_ptr_array_add(items, burin_tensor_new_view(vector, i, 0, NULL));
  g_autoptr(BurinDatum) sequence =
      burin_sequence_new(NULL, items->len, (BurinDatum **)items->pdata);
  return encode(encoder, sequence, NULL);
}

static void
add_map(BurinEncoder *encoder, BurinRope *rope, BurinContainer *map)
{
  BurinTensor *keys = burin_datum_as_tensor(map->items[0]);
  burin_rope_add_number(rope, MAP_KEY_DTYPE, BURIN_WIRE_VARINT, keys->dtype);
  for (gint64 i = 0; i < keys->count; i++) {
    if (keys->dtype == BURIN_DTYPE_STRING) {
      const BurinString *key = burin_tensor_get_string(keys, i);
      burin_rope_add_bytes(rope, MAP_STRING_KEYS, key->text, key->length);
    } else {
      burin_rope_add_number(rope, MAP_KEYS, BURIN_WIRE_VARINT, burin_tensor_get_int(keys, i));
    }
  }
  burin_rope_add_message(rope, MAP_VALUES, encode_map_values(encoder, map->items[1]));
}

static BurinRope *
encode(BurinEncoder *encoder, BurinDatum *datum, const char *name)
{
  BurinContainer *container = burin_datum_as_container(datum);
  if (container == NULL) {
    BurinWeight *weight = burin_weight_new(burin_datum_as_tensor(datum));
    g_ptr_array_add(encoder->owned, weight);
    return burin_encode_weight(encoder, weight, name, (BurinSpan){0}, FALSE);
  }
  BurinRope *rope = burin_rope_new();
  if (name != NULL)
    burin_rope_add_string(rope, CONTAINER_NAME, name);
  if (datum->kind == BURIN_DATUM_MAP) {
    add_map(encoder, rope, container);
    return rope;
  }
  burin_rope_add_number(rope, CONTAINER_ITEM_KIND, BURIN_WIRE_VARINT,
                        container->n_items > 0 ? item_kind_of_datum(container->items[0])
                                               : item_kind_of_type(container->item_type));
  for (guint i = 0; i < container->n_items; i++)
    burin_rope_add_message(rope, CONTAINER_ITEM_KIND + item_kind_of_datum(container->items[i]),
                           encode(encoder, container->items[i], NULL));
  return rope;
}

static gboolean
write_to_file(const void *data, gsize size, gpointer file, GError **error)
{
  return burin_output_file_write(file, data, size, error);
}

gboolean
burin_pb_save(BurinDatum *datum, const char *name, const char *path, GError **error)
{
  g_auto(BurinEncoder) encoder = {.owned = g_ptr_array_new_with_free_func(g_object_unref)};
  encoder.model = encode(&encoder, datum, name);
  if (burin_rope_get_size(encoder.model) > G_MAXINT32)
    return burin_fail_with(error, BURIN_ERROR_LIMIT,
                           _("Cannot write “%s”: the value is past protobuf’s limit of 2 GB. Write "
                             "an .npz instead"),
                           path);
  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  return file != NULL && burin_rope_write(encoder.model, write_to_file, file, error) &&
         burin_output_file_commit(file, error);
}
