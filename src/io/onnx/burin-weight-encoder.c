/* Writes tensors, and decides where the data of each one goes. */

#include "io/onnx/burin-encoder.h"

#include "onnx.pb-c.h"

/* Runtimes map large tensors straight from the file when they start on a page. */
#define PAGE_ALIGNMENT 4096
#define SMALL_ALIGNMENT 64
#define SMALLEST_PAGE_ALIGNED ((guint64)64 * 1024)

static const guint32 data_fields[] = {
    TENSOR_FLOATS,  TENSOR_INT32S,  TENSOR_STRINGS,       TENSOR_INT64S,   TENSOR_RAW,
    TENSOR_DOUBLES, TENSOR_UINT64S, TENSOR_EXTERNAL_DATA, TENSOR_LOCATION,
};

static void
drop_data(BurinPatch *patch)
{
  for (gsize i = 0; i < G_N_ELEMENTS(data_fields); i++)
    burin_patch_replace(patch, data_fields[i]);
}

static GError **
first_error(BurinEncoder *self)
{
  return self->error == NULL ? &self->error : NULL;
}

static void
add_entry(BurinRope *entries, const char *key, const char *value)
{
  BurinRope *entry = burin_rope_new();
  burin_rope_add_string(entry, ENTRY_KEY, key);
  burin_rope_add_string(entry, ENTRY_VALUE, value);
  burin_rope_add_message(entries, TENSOR_EXTERNAL_DATA, entry);
}

static void
add_number_entry(BurinRope *entries, const char *key, guint64 value)
{
  g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, value);
  add_entry(entries, key, text);
}

/* Tensors that shared their data go on sharing it. */
static guint64
add_to_pack(BurinEncoder *self, BurinPayload payload)
{
  static const guint8 padding[PAGE_ALIGNMENT];
  g_autoptr(GBytes) key = g_bytes_new(&payload, sizeof payload);
  const guint64 *known = g_hash_table_lookup(self->pack_offsets, key);
  if (known != NULL)
    return *known;
  guint64 alignment = payload.size >= SMALLEST_PAGE_ALIGNED ? PAGE_ALIGNMENT : SMALL_ALIGNMENT;
  burin_rope_append(self->pack, padding, -burin_rope_get_size(self->pack) % alignment);
  guint64 offset = burin_rope_get_size(self->pack);
  burin_rope_append_payload(self->pack, payload);
  g_hash_table_insert(self->pack_offsets, g_steal_pointer(&key), g_memdup2(&offset, sizeof offset));
  return offset;
}

static void
place_inline(BurinPatch *patch, BurinPayload payload)
{
  drop_data(patch);
  burin_rope_add_payload(patch->fields[TENSOR_RAW], TENSOR_RAW, payload);
}

static void
place_in_pack(BurinEncoder *self, BurinPatch *patch, BurinWeight *weight, BurinPayload payload)
{
  const char *location = self->pack_location;
  if (self->set_aside != NULL && self->error == NULL)
    location = self->set_aside(weight, payload, self->set_aside_data, &self->error);
  if (location == NULL) {
    place_inline(patch, payload);
    return;
  }
  drop_data(patch);
  BurinRope *entries = patch->fields[TENSOR_EXTERNAL_DATA];
  add_entry(entries, "location", location);
  add_number_entry(entries, "offset", self->set_aside != NULL ? 0 : add_to_pack(self, payload));
  add_number_entry(entries, "length", payload.size);
  burin_rope_add_number(patch->fields[TENSOR_LOCATION], TENSOR_LOCATION, BURIN_WIRE_VARINT,
                        ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL);
}

static void
move_reference(BurinPatch *patch, const char *location)
{
  BurinRope *entries = burin_patch_replace(patch, TENSOR_EXTERNAL_DATA);
  BurinField entry;
  for (BurinSpan rest = patch->origin; burin_wire_next_of(&rest, TENSOR_EXTERNAL_DATA, &entry);) {
    if (burin_span_equals_string(burin_wire_get_span(entry.payload, ENTRY_KEY), "location"))
      add_entry(entries, "location", location);
    else
      burin_rope_append_span(entries, entry.whole);
  }
}

static gboolean
is_large(BurinWeight *weight)
{
  return burin_weight_get_bytes(weight) >= BURIN_SMALLEST_EXTERNAL;
}

static gboolean
decides_shapes(BurinEncoder *self, BurinWeight *weight)
{
  return self->shape_weights != NULL && g_hash_table_contains(self->shape_weights, weight);
}

/* For a weight that another program has made external, by a threshold of its own. */
static gboolean
belongs_inline(BurinEncoder *self, BurinWeight *weight)
{
  return self->placement == BURIN_PLACE_INLINE || decides_shapes(self, weight) ||
         (self->placement == BURIN_PLACE_PACKED && !is_large(weight));
}

static void
place_external(BurinEncoder *self, BurinPatch *patch, BurinStoredWeight *weight)
{
  /* Data that cannot be read fails a request to move it, but not a save that merely repacks. */
  BurinPayload payload = {.file = weight->data_file->file};
  if (self->placement == BURIN_PLACE_AS_IS ||
      !burin_stored_weight_locate(weight, &payload.offset, &payload.size,
                                  self->placement == BURIN_PLACE_REPACKED ? NULL
                                                                          : first_error(self))) {
    g_ptr_array_add(self->external, g_object_ref(weight));
    const char *location =
        self->moved != NULL ? g_hash_table_lookup(self->moved, weight->data_file) : NULL;
    if (location != NULL)
      move_reference(patch, location);
  } else if (belongs_inline(self, BURIN_WEIGHT(weight)) || payload.size == 0) {
    place_inline(patch, payload);
  } else {
    place_in_pack(self, patch, BURIN_WEIGHT(weight), payload);
  }
}

static void
place_stored(BurinEncoder *self, BurinPatch *patch, BurinStoredWeight *stored, gboolean movable)
{
  BurinWeight *weight = BURIN_WEIGHT(stored);
  if (stored->data_file != NULL) {
    place_external(self, patch, stored);
  } else if (self->placement == BURIN_PLACE_PACKED && movable && is_large(weight) &&
             burin_weight_check(weight, NULL)) {
    BurinSpan raw = burin_wire_get_span(stored->span, TENSOR_RAW);
    place_in_pack(self, patch, weight,
                  raw.size > 0 ? burin_payload_for_span(raw) : burin_payload_for_weight(weight));
  }
}

static void
place_new(BurinEncoder *self, BurinPatch *patch, BurinWeight *weight, gboolean movable)
{
  BurinType *type = burin_weight_get_tensor_type(weight);
  guint64 dims[BURIN_MAX_RANK];
  for (int i = 0; i < type->rank; i++)
    dims[i] = type->dims[i].value;
  burin_patch_set_numbers(patch, TENSOR_DIMS, BURIN_WIRE_VARINT, dims, type->rank);
  burin_patch_set_int(patch, TENSOR_DTYPE, type->dtype);

  if (type->dtype == BURIN_DTYPE_STRING) {
    g_autoptr(BurinTensor) tensor = burin_weight_load(weight, first_error(self));
    drop_data(patch);
    for (gint64 i = 0; tensor != NULL && i < tensor->count; i++) {
      const BurinString *string = burin_tensor_get_string(tensor, i);
      burin_rope_add_bytes(patch->fields[TENSOR_STRINGS], TENSOR_STRINGS, string->text,
                           string->length);
    }
    return;
  }
  gboolean wants_pack = movable && is_large(weight);
  self->has_large_new_weight |= wants_pack;
  if (wants_pack && self->placement >= BURIN_PLACE_REPACKED)
    place_in_pack(self, patch, weight, burin_payload_for_weight(weight));
  else
    place_inline(patch, burin_payload_for_weight(weight));
}

BurinRope *
burin_encode_weight(BurinEncoder *self, BurinWeight *weight, const char *name, BurinSpan replaced,
                    gboolean movable)
{
  BurinStoredWeight *stored = BURIN_IS_STORED_WEIGHT(weight) ? BURIN_STORED_WEIGHT(weight) : NULL;
  BurinPatch patch = {.origin = stored != NULL ? stored->span : replaced};
  if (stored != NULL && stored->values != NULL) {
    BurinSpan none = {0};
    burin_patch_set_message(&patch, SPARSE_VALUES,
                            burin_encode_weight(self, stored->values, name, none, FALSE));
    burin_patch_set_message(&patch, SPARSE_INDICES,
                            burin_encode_weight(self, stored->indices, NULL, none, FALSE));
    return burin_patch_finish(&patch);
  }
  if (name != NULL)
    burin_patch_set_string(&patch, TENSOR_NAME, name);
  movable = movable && !decides_shapes(self, weight);
  if (stored != NULL)
    place_stored(self, &patch, stored, movable);
  else
    place_new(self, &patch, weight, movable);
  return burin_patch_finish(&patch);
}

BurinRope *
burin_encode_foreign(BurinEncoder *self, const ProtobufCMessageDescriptor *message, BurinSpan span)
{
  if (message == &onnx__tensor_proto__descriptor) {
    BurinWeight *weight = burin_stored_weight_new(span, first_error(self));
    if (weight == NULL)
      return burin_rope_new();
    g_ptr_array_add(self->owned, weight);
    return burin_encode_weight(self, weight, NULL, span, FALSE);
  }
  BurinPatch patch = {.origin = span};
  BurinField field;
  while (burin_wire_next(&span, &field)) {
    const ProtobufCFieldDescriptor *schema =
        protobuf_c_message_descriptor_get_field(message, field.number);
    if (schema != NULL && schema->type == PROTOBUF_C_TYPE_MESSAGE)
      burin_rope_add_message(burin_patch_replace(&patch, field.number), field.number,
                             burin_encode_foreign(self, schema->descriptor, field.payload));
  }
  return burin_patch_finish(&patch);
}
