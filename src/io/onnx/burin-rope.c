/* Joins pieces of messages and spans of files into a rope, and patches messages field by field. */

#include "io/onnx/burin-rope.h"

#include "io/burin-raw-data.h"

#include <glib/gi18n-lib.h>

#define LARGEST_COPIED_SPAN 1024
#define PIECE_SIZE ((guint64)4 * 1024 * 1024)

typedef struct {
  gsize at; /* in the rope's own bytes */
  BurinPayload payload;
} Insert;

struct _BurinRope {
  GString *bytes;
  GArray *inserts; /* or NULL */
  guint64 size;
};

BurinPayload
burin_payload_for_span(BurinSpan span)
{
  if (burin_span_is_resident(span))
    return (BurinPayload){.memory = span.data, .size = span.size};
  return (BurinPayload){
      .file = span.source->file, .offset = span.data - span.source->image, .size = span.size};
}

BurinPayload
burin_payload_for_weight(BurinWeight *weight)
{
  return (BurinPayload){.weight = weight, .size = burin_weight_get_bytes(weight)};
}

BurinRope *
burin_rope_new(void)
{
  BurinRope *self = g_new0(BurinRope, 1);
  self->bytes = g_string_new(NULL);
  return self;
}

void
burin_rope_free(BurinRope *self)
{
  g_string_free(self->bytes, TRUE);
  g_clear_pointer(&self->inserts, g_array_unref);
  g_free(self);
}

guint64
burin_rope_get_size(const BurinRope *self)
{
  return self->size;
}

static guint
count_inserts(const BurinRope *self)
{
  return self->inserts != NULL ? self->inserts->len : 0;
}

static void
add_insert(BurinRope *self, gsize at, BurinPayload payload)
{
  if (self->inserts == NULL)
    self->inserts = g_array_new(FALSE, FALSE, sizeof(Insert));
  Insert insert = {.at = at, .payload = payload};
  g_array_append_val(self->inserts, insert);
  self->size += payload.size;
}

void
burin_rope_append(BurinRope *self, const void *data, gsize size)
{
  g_string_append_len(self->bytes, data, (gssize)size);
  self->size += size;
}

void
burin_rope_append_payload(BurinRope *self, BurinPayload payload)
{
  if (payload.memory != NULL && payload.size <= LARGEST_COPIED_SPAN)
    burin_rope_append(self, payload.memory, payload.size);
  else if (payload.size > 0)
    add_insert(self, self->bytes->len, payload);
}

void
burin_rope_append_span(BurinRope *self, BurinSpan span)
{
  burin_rope_append_payload(self, burin_payload_for_span(span));
}

static void
append_and_free(BurinRope *self, BurinRope *tail)
{
  for (guint i = 0; i < count_inserts(tail); i++) {
    const Insert *insert = &g_array_index(tail->inserts, Insert, i);
    add_insert(self, self->bytes->len + insert->at, insert->payload);
  }
  burin_rope_append(self, tail->bytes->str, tail->bytes->len);
  burin_rope_free(tail);
}

static void
append_varint(BurinRope *self, guint64 value)
{
  guint8 bytes[BURIN_MAX_VARINT_SIZE];
  gsize size = 0;
  for (; value >= 0x80; value >>= 7)
    bytes[size++] = value | 0x80;
  bytes[size++] = value;
  burin_rope_append(self, bytes, size);
}

void
burin_rope_add_number(BurinRope *self, guint32 number, BurinWireType type, guint64 value)
{
  append_varint(self, number << 3 | type);
  if (type == BURIN_WIRE_FIXED32 || type == BURIN_WIRE_FIXED64)
    burin_rope_append(self, &value, type == BURIN_WIRE_FIXED32 ? 4 : 8);
  else
    append_varint(self, value);
}

void
burin_rope_add_payload(BurinRope *self, guint32 number, BurinPayload payload)
{
  burin_rope_add_number(self, number, BURIN_WIRE_BYTES, payload.size);
  burin_rope_append_payload(self, payload);
}

void
burin_rope_add_bytes(BurinRope *self, guint32 number, const void *data, gsize size)
{
  burin_rope_add_number(self, number, BURIN_WIRE_BYTES, size);
  burin_rope_append(self, data, size);
}

void
burin_rope_add_string(BurinRope *self, guint32 number, const char *string)
{
  g_autofree char *bytes = g_strdup(string);
  burin_rope_add_bytes(self, number, bytes, burin_wire_unescape(bytes));
}

void
burin_rope_add_message(BurinRope *self, guint32 number, BurinRope *message)
{
  burin_rope_add_number(self, number, BURIN_WIRE_BYTES, message->size);
  append_and_free(self, message);
}

typedef struct {
  BurinWriteFunc write;
  gpointer user_data;
  guint64 largest; /* larger payloads are written as NULL data */
  guint8 *buffer;
} Output;

static gboolean
write_payload(Output *output, BurinPayload payload, GError **error)
{
  g_autoptr(GBytes) packed = NULL;
  if (payload.weight != NULL) {
    g_autoptr(BurinTensor) tensor = burin_weight_load(payload.weight, error);
    if (tensor == NULL)
      return FALSE;
    packed = burin_pack(tensor);
    g_assert(g_bytes_get_size(packed) == payload.size);
    payload.memory = g_bytes_get_data(packed, NULL);
  }
  for (guint64 done = 0; done < payload.size; done += PIECE_SIZE) {
    gsize size = MIN(PIECE_SIZE, payload.size - done);
    if (payload.file != NULL) {
      if (output->buffer == NULL)
        output->buffer = g_malloc(PIECE_SIZE);
      if (!burin_disk_file_read(payload.file, payload.offset + done, size, output->buffer, error))
        return FALSE;
    }
    if (!output->write(payload.file != NULL ? output->buffer : payload.memory + done, size,
                       output->user_data, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_rope(const BurinRope *self, Output output, GError **error)
{
  gsize done = 0;
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < count_inserts(self); i++) {
    const Insert *insert = &g_array_index(self->inserts, Insert, i);
    gboolean skip = insert->payload.memory == NULL && insert->payload.size > output.largest;
    ok = output.write(self->bytes->str + done, insert->at - done, output.user_data, error) &&
         (skip ? output.write(NULL, insert->payload.size, output.user_data, error)
               : write_payload(&output, insert->payload, error));
    done = insert->at;
  }
  g_free(output.buffer);
  return ok &&
         output.write(self->bytes->str + done, self->bytes->len - done, output.user_data, error);
}

gboolean
burin_rope_write(const BurinRope *self, BurinWriteFunc write, gpointer user_data, GError **error)
{
  return write_rope(self,
                    (Output){
                        .write = write,
                        .user_data = user_data,
                        .largest = G_MAXUINT64,
                    },
                    error);
}

static gboolean
write_to_memory(const void *data, gsize size, gpointer user_data, GError **error)
{
  guint8 **cursor = user_data;
  if (data != NULL)
    memcpy(*cursor, data, size);
  *cursor += size;
  return TRUE;
}

GBytes *
burin_rope_flatten(const BurinRope *self, guint64 largest, GError **error)
{
  g_autofree guint8 *memory = g_try_malloc0(self->size + 1);
  guint8 *cursor = memory;
  if (memory == NULL) {
    g_autofree char *size = g_format_size(self->size);
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory for %s"), size);
    return NULL;
  }
  if (!write_rope(self,
                  (Output){
                      .write = write_to_memory,
                      .user_data = &cursor,
                      .largest = largest,
                  },
                  error))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&memory), self->size);
}

BurinRope *
burin_patch_replace(BurinPatch *self, guint32 number)
{
  if (self->fields[number] == NULL)
    self->fields[number] = burin_rope_new();
  return self->fields[number];
}

void
burin_patch_set_int(BurinPatch *self, guint32 number, gint64 value)
{
  if (burin_wire_get_int(self->origin, number) != value)
    burin_rope_add_number(burin_patch_replace(self, number), number, BURIN_WIRE_VARINT, value);
}

void
burin_patch_set_string(BurinPatch *self, guint32 number, const char *value)
{
  if (burin_span_equals_string(burin_wire_get_span(self->origin, number), value))
    return;
  BurinRope *field = burin_patch_replace(self, number);
  if (value != NULL && value[0] != '\0')
    burin_rope_add_string(field, number, value);
}

void
burin_patch_set_numbers(BurinPatch *self, guint32 number, BurinWireType type, const guint64 *values,
                        guint count)
{
  g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(guint64));
  burin_wire_collect(self->origin, number, type, old);
  if (old->len == count && (count == 0 || memcmp(old->data, values, count * sizeof *values) == 0))
    return;
  BurinRope *field = burin_patch_replace(self, number);
  for (guint i = 0; i < count; i++)
    burin_rope_add_number(field, number, type, values[i]);
}

void
burin_patch_set_message(BurinPatch *self, guint32 number, BurinRope *message)
{
  BurinField old;
  if (message->size == 0 && self->origin.data != NULL &&
      !burin_wire_find(self->origin, number, &old))
    burin_rope_free(message);
  else
    burin_rope_add_message(burin_patch_replace(self, number), number, message);
}

BurinRope *
burin_patch_finish(BurinPatch *self)
{
  guint32 replaced = 0;
  guint32 present = 0;
  for (guint32 number = 1; number < BURIN_PATCH_FIELDS; number++)
    replaced |= self->fields[number] != NULL ? 1u << number : 0;
  BurinField field;
  for (BurinSpan rest = self->origin; replaced != 0 && burin_wire_next(&rest, &field);)
    present |= field.number < BURIN_PATCH_FIELDS ? 1u << field.number : 0;

  /* A replaced field keeps its place, and a new one goes where a canonical writer would put it. */
  BurinRope *out = burin_rope_new();
  guint32 next = 1;
  for (BurinSpan rest = self->origin;;) {
    gboolean more = burin_wire_next(&rest, &field);
    for (; next < MIN(more ? field.number : G_MAXUINT32, BURIN_PATCH_FIELDS); next++)
      if (replaced & ~present & (1u << next))
        append_and_free(out, g_steal_pointer(&self->fields[next]));
    if (!more)
      return out;
    if (field.number >= BURIN_PATCH_FIELDS || !(replaced & (1u << field.number))) {
      /* The tag and length go apart from the payload, which may stay on disk. */
      burin_rope_append(out, field.whole.data, field.whole.size - field.payload.size);
      burin_rope_append_span(out, field.payload);
    } else if (self->fields[field.number] != NULL) {
      append_and_free(out, g_steal_pointer(&self->fields[field.number]));
    }
  }
}
