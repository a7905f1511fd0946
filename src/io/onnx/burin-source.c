/* Scans a protobuf file within limits, and reads all of it but the large payloads. */

#include "io/onnx/burin-source.h"

#include "io/onnx/burin-wire.h"
#include "model/burin-model-types.h"
#include "onnx.pb-c.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>

/* Reading ahead starts small after each payload, since the next one is usually near, and doubles
 * while the content is all structure. */
#define MIN_READ_AHEAD 512
#define MAX_READ_AHEAD (256 * 1024)
#define LARGEST_RESIDENT_PAYLOAD 1024

typedef struct {
  BurinSource *source;
  GCancellable *cancellable;
  gsize read_ahead;
  guint depth;
  guint graph_depth;
} WireScan;

static gboolean
fill_to(WireScan *scan, gsize end, GError **error)
{
  BurinSource *self = scan->source;
  if (MIN(end, self->size) <= self->filled)
    return TRUE;
  end = MIN(end + scan->read_ahead, self->size);
  scan->read_ahead = MIN(scan->read_ahead * 2, MAX_READ_AHEAD);
  if (g_cancellable_set_error_if_cancelled(scan->cancellable, error) ||
      !burin_disk_file_read(self->file, self->filled, end - self->filled,
                            self->image + self->filled, error))
    return FALSE;
  self->filled = end;
  return TRUE;
}

static void
skip_to(WireScan *scan, gsize end)
{
  BurinSource *self = scan->source;
  if (end <= self->filled)
    return;
  BurinHole hole = {.start = self->filled, .end = end};
  g_array_append_val(self->holes, hole);
  self->filled = end;
  scan->read_ahead = MIN_READ_AHEAD;
}

static gsize
offset_of(BurinSpan span)
{
  return span.data - span.source->image;
}

static gboolean
fail_damaged(BurinSpan at, const char *cause, GError **error)
{
  g_set_error(error, BURIN_ERROR, BURIN_ERROR_INVALID, _("it is damaged at byte %zu: %s"),
              offset_of(at), cause);
  return FALSE;
}

static gboolean
fail_field(WireScan *scan, const ProtobufCMessageDescriptor *message, const BurinField *field,
           BurinWireStatus status, GError **error)
{
  gsize size = scan->source->size;
  if (status == BURIN_WIRE_MALFORMED || scan->depth > 1) {
    g_autofree char *cause =
        g_strdup_printf(status == BURIN_WIRE_MALFORMED ? _("a %s holds something that is no field")
                                                       : _("a field runs past the end of its %s"),
                        message->short_name);
    return fail_damaged(field->whole, cause, error);
  }
  if (field->payload.data != NULL && field->value < G_MAXSIZE - size)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                _("it is truncated at byte %zu, and should have at least %zu bytes"), size,
                offset_of(field->payload) + (gsize)field->value);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, _("it is truncated at byte %zu"),
                size);
  return FALSE;
}

static gboolean
fits_schema(const BurinField *field, const ProtobufCFieldDescriptor *schema)
{
  return field->type == burin_wire_type_of(schema) ||
         (field->type == BURIN_WIRE_BYTES && schema->label == PROTOBUF_C_LABEL_REPEATED);
}

static gboolean
is_whole_packed_run(BurinSpan run, BurinWireType type)
{
  guint64 value;
  while (run.size > 0)
    if (burin_wire_take_number(&run, type, &value) != BURIN_WIRE_OK)
      return FALSE;
  return TRUE;
}

gboolean
burin_field_is_payload(const ProtobufCMessageDescriptor *message,
                       const ProtobufCFieldDescriptor *schema)
{
  return message == &onnx__tensor_proto__descriptor &&
         (schema->id == TENSOR_RAW || (schema->flags & PROTOBUF_C_FIELD_FLAG_PACKED));
}

static gboolean scan_message(WireScan *scan, const ProtobufCMessageDescriptor *message,
                             BurinSpan span, GError **error);

/* `seen` has a bit for each singular message field met so far. */
static gboolean
scan_field(WireScan *scan, const ProtobufCMessageDescriptor *message, const BurinField *field,
           guint32 *seen, GError **error)
{
  const ProtobufCFieldDescriptor *schema =
      protobuf_c_message_descriptor_get_field(message, field->number);
  gsize end = offset_of(field->whole) + field->whole.size;
  if (schema == NULL)
    return fill_to(scan, end, error);

  const char *fault = NULL;
  if (!fits_schema(field, schema)) {
    fault = _("the field “%s” of a %s has the wrong encoding");
  } else if (schema->type == PROTOBUF_C_TYPE_MESSAGE) {
    guint32 bit = schema->label == PROTOBUF_C_LABEL_REPEATED ? 0 : 1u << field->number;
    if ((*seen & bit) == 0) {
      *seen |= bit;
      return scan_message(scan, schema->descriptor, field->payload, error);
    }
    fault = _("the field “%s” occurs twice in one %s, as if two files had been joined");
  } else if (burin_field_is_payload(message, schema) &&
             field->payload.size > LARGEST_RESIDENT_PAYLOAD) {
    skip_to(scan, end);
  } else if (!fill_to(scan, end, error)) {
    return FALSE;
  } else if (field->type != burin_wire_type_of(schema) &&
             !is_whole_packed_run(field->payload, burin_wire_type_of(schema))) {
    fault = _("the field “%s” of a %s ends inside a number");
  }
  if (fault == NULL)
    return TRUE;
  g_autofree char *cause = g_strdup_printf(fault, schema->name, message->short_name);
  return fail_damaged(field->whole, cause, error);
}

static gboolean
scan_message(WireScan *scan, const ProtobufCMessageDescriptor *message, BurinSpan span,
             GError **error)
{
  gboolean is_graph = message == &onnx__graph_proto__descriptor;
  scan->depth++;
  scan->graph_depth += is_graph;
  if (scan->graph_depth > BURIN_MAX_NESTING + 1) {
    g_set_error(error, BURIN_ERROR, BURIN_ERROR_LIMIT,
                _("its subgraphs nest deeper than the limit of %d levels"), BURIN_MAX_NESTING);
    return FALSE;
  }
  if (scan->depth > BURIN_MAX_MESSAGE_DEPTH) {
    g_set_error(error, BURIN_ERROR, BURIN_ERROR_LIMIT,
                _("its messages nest deeper than the limit of %d levels, in a %s"),
                BURIN_MAX_MESSAGE_DEPTH, message->short_name);
    return FALSE;
  }

  guint32 seen = 0;
  for (BurinSpan rest = span; rest.size > 0;) {
    BurinField field;
    if (!fill_to(scan, offset_of(rest) + 2 * BURIN_MAX_VARINT_SIZE, error))
      return FALSE;
    BurinWireStatus status = burin_wire_take_field(&rest, &field);
    if (status != BURIN_WIRE_OK)
      return fail_field(scan, message, &field, status, error);
    if (!scan_field(scan, message, &field, &seen, error))
      return FALSE;
  }

  if (message == &onnx__tensor_proto__descriptor &&
      burin_wire_get_int(span, TENSOR_LOCATION) == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
    g_array_append_val(scan->source->external_tensors, span);
  scan->depth--;
  scan->graph_depth -= is_graph;
  return TRUE;
}

static BurinSource *
source_new(void)
{
  BurinSource *self = g_atomic_rc_box_new0(BurinSource);
  self->holes = g_array_new(FALSE, FALSE, sizeof(BurinHole));
  self->external_tensors = g_array_new(FALSE, FALSE, sizeof(BurinSpan));
  return self;
}

static BurinSource *
scan_or_free(BurinSource *self, const ProtobufCMessageDescriptor *message,
             GCancellable *cancellable, GError **error)
{
  WireScan scan = {.source = self, .cancellable = cancellable, .read_ahead = MIN_READ_AHEAD};
  if (scan_message(&scan, message, burin_source_get_span(self), error))
    return self;
  burin_source_unref(self);
  return NULL;
}

BurinSource *
burin_source_new_for_file(BurinDiskFile *file, const ProtobufCMessageDescriptor *message,
                          GCancellable *cancellable, GError **error)
{
  gsize size = file->status.st_size;
  void *image = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (image == MAP_FAILED) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
    return NULL;
  }
#ifdef MADV_NOHUGEPAGE
  /* With huge pages, each few bytes between two payloads would cost megabytes. */
  madvise(image, size, MADV_NOHUGEPAGE);
#endif
  BurinSource *self = source_new();
  self->file = burin_disk_file_ref(file);
  self->image = image;
  self->size = size;
  return scan_or_free(self, message, cancellable, error);
}

BurinSource *
burin_source_new_for_bytes(GBytes *bytes, const ProtobufCMessageDescriptor *message, GError **error)
{
  BurinSource *self = source_new();
  self->bytes = g_bytes_ref(bytes);
  self->image = (guint8 *)g_bytes_get_data(bytes, &self->size);
  self->filled = self->size;
  return scan_or_free(self, message, NULL, error);
}

BurinSource *
burin_source_ref(BurinSource *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
source_clear(gpointer data)
{
  BurinSource *self = data;
  if (self->file != NULL) {
    munmap(self->image, MAX(self->size, 1));
    burin_disk_file_unref(self->file);
  }
  g_clear_pointer(&self->bytes, g_bytes_unref);
  g_clear_pointer(&self->data_files, g_hash_table_unref);
  g_array_unref(self->holes);
  g_array_unref(self->external_tensors);
}

void
burin_source_unref(BurinSource *self)
{
  g_atomic_rc_box_release_full(self, source_clear);
}

gboolean
burin_span_is_resident(BurinSpan span)
{
  if (span.source == NULL || span.size == 0)
    return TRUE;
  GArray *holes = span.source->holes;
  gsize start = offset_of(span);
  guint low = 0;
  guint high = holes->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(holes, BurinHole, middle).end <= start)
      low = middle + 1;
    else
      high = middle;
  }
  return low == holes->len || g_array_index(holes, BurinHole, low).start >= start + span.size;
}

gboolean
burin_span_read(BurinSpan span, gsize offset, gsize size, void *out, GError **error)
{
  g_assert(offset <= span.size && size <= span.size - offset);
  if (size == 0)
    return TRUE;
  BurinSpan part = {.source = span.source, .data = span.data + offset, .size = size};
  if (!burin_span_is_resident(part))
    return burin_disk_file_read(span.source->file, offset_of(part), size, out, error);
  memcpy(out, part.data, size);
  return TRUE;
}

static void
origin_free(gpointer data)
{
  BurinSpan *span = data;
  burin_source_unref(span->source);
  g_free(span);
}

GBytes *
burin_span_to_origin(BurinSpan span)
{
  BurinSpan *kept = g_memdup2(&span, sizeof span);
  burin_source_ref(span.source);
  return g_bytes_new_with_free_func(kept, sizeof *kept, origin_free, kept);
}

BurinSpan
burin_span_from_origin(GBytes *origin)
{
  return origin != NULL ? *(const BurinSpan *)g_bytes_get_data(origin, NULL) : (BurinSpan){0};
}
