/* Encodes and decodes values for the helper. Numbers are packed as in a model file, and each string
 * follows its length in 64 bits. */

#include "run/runtimes/burin-helper-values.h"

#include "io/burin-raw-data.h"

#include <glib/gi18n-lib.h>

static const char *const kind_names[] = {
    [BURIN_DATUM_TENSOR] = "tensor",
    [BURIN_DATUM_SEQUENCE] = "sequence",
    [BURIN_DATUM_MAP] = "map",
    [BURIN_DATUM_OPTIONAL] = "optional",
};

static void
add_tensor(BurinTensor *tensor, JsonBuilder *json, BurinRope *payload, GPtrArray *held)
{
  burin_json_add_int(json, "dtype", tensor->dtype);
  burin_json_begin_array(json, "dims");
  for (int i = 0; i < tensor->rank; i++)
    burin_json_add_int(json, NULL, tensor->dims[i]);
  json_builder_end_array(json);

  if (tensor->dtype == BURIN_DTYPE_STRING) {
    for (gint64 i = 0; i < tensor->count; i++) {
      const BurinString *string = burin_tensor_get_string(tensor, i);
      guint64 length = string->length;
      burin_rope_append(payload, &length, sizeof length);
      burin_rope_append(payload, string->text, string->length);
    }
    return;
  }
  GBytes *packed = burin_pack(tensor);
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(packed, &size);
  g_ptr_array_add(held, packed);
  burin_json_add_int(json, "size", (gint64)size);
  if (size > 0)
    burin_rope_append_payload(payload, (BurinPayload){.memory = data, .size = size});
}

void
burin_datum_add_to_request(BurinDatum *datum, JsonBuilder *json, BurinRope *payload,
                           GPtrArray *held)
{
  BurinContainer *container = burin_datum_as_container(datum);
  burin_json_add_text(json, "kind", kind_names[datum->kind]);
  if (container == NULL) {
    add_tensor(burin_datum_as_tensor(datum), json, payload, held);
    return;
  }
  burin_json_begin_array(json, "items");
  for (guint i = 0; i < container->n_items; i++) {
    burin_json_begin_object(json, NULL);
    burin_datum_add_to_request(container->items[i], json, payload, held);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

/* What is left of the payload. */
typedef struct {
  const char *data;
  gsize size;
} PayloadRest;

static gboolean
fail_to_fit(GError **error)
{
  return burin_fail(error, _("its content does not fit its type and shape"));
}

static const char *
take(PayloadRest *rest, guint64 size, GError **error)
{
  if (size > rest->size) {
    fail_to_fit(error);
    return NULL;
  }
  rest->data += size;
  rest->size -= size;
  return rest->data - size;
}

static gboolean
read_elements(BurinTensor *tensor, PayloadRest *rest, GError **error)
{
  if (tensor->dtype != BURIN_DTYPE_STRING) {
    guint64 size = burin_packed_size(tensor->dtype, tensor->count);
    const char *packed = take(rest, size, error);
    if (packed == NULL)
      return FALSE;
    memcpy(tensor->data, packed, size);
    burin_unpack_in_place(tensor);
    return TRUE;
  }
  for (gint64 i = 0; i < tensor->count; i++) {
    guint64 length;
    const char *text = take(rest, sizeof length, error);
    if (text == NULL)
      return FALSE;
    memcpy(&length, text, sizeof length);
    if ((text = take(rest, length, error)) == NULL)
      return FALSE;
    burin_tensor_set_string(tensor, i, text, (gssize)length);
  }
  return TRUE;
}

static BurinDatum *
read_tensor(JsonObject *described, PayloadRest *rest, GError **error)
{
  BurinDType dtype = json_object_get_int_member(described, "dtype");
  JsonArray *sizes = json_object_get_array_member(described, "dims");
  guint rank = json_array_get_length(sizes);
  if (rank > BURIN_MAX_RANK || burin_dtype_class(dtype) == BURIN_CLASS_NONE) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                    _("Burin has no tensors of element type %d and rank %u"), dtype, rank);
    return NULL;
  }
  gint64 dims[BURIN_MAX_RANK];
  for (guint i = 0; i < rank; i++)
    dims[i] = json_array_get_int_element(sizes, i);
  g_autoptr(BurinTensor) tensor = burin_tensor_new(dtype, (int)rank, dims, error);
  if (tensor == NULL || !read_elements(tensor, rest, error))
    return NULL;
  return BURIN_DATUM(g_steal_pointer(&tensor));
}

static BurinDatum *
read_datum(JsonObject *described, PayloadRest *rest, GError **error)
{
  const char *kind = json_object_get_string_member(described, "kind");
  if (g_str_equal(kind, kind_names[BURIN_DATUM_TENSOR]))
    return read_tensor(described, rest, error);

  JsonArray *listed = json_object_get_array_member(described, "items");
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  for (guint i = 0; i < json_array_get_length(listed); i++) {
    BurinDatum *item = read_datum(json_array_get_object_element(listed, i), rest, error);
    if (item == NULL)
      return NULL;
    g_ptr_array_add(items, item);
  }
  if (g_str_equal(kind, kind_names[BURIN_DATUM_SEQUENCE]))
    return burin_sequence_new(NULL, items->len, (BurinDatum **)items->pdata);
  if (g_str_equal(kind, kind_names[BURIN_DATUM_OPTIONAL]))
    return burin_optional_new(NULL, items->len > 0 ? items->pdata[0] : NULL);
  return burin_map_new(burin_datum_as_tensor(items->pdata[0]), items->pdata[1]);
}

BurinDatum *
burin_datum_from_answer(const BurinAnswer *answer, GError **error)
{
  PayloadRest rest = {0};
  rest.data = g_bytes_get_data(answer->payload, &rest.size);
  g_autoptr(BurinDatum) datum = read_datum(answer->json, &rest, error);
  if (datum != NULL && rest.size > 0) {
    fail_to_fit(error);
    return NULL;
  }
  return g_steal_pointer(&datum);
}
