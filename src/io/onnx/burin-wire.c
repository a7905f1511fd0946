/* Reads varints and fields of protobuf's wire format, within bounds. */

#include "io/onnx/burin-wire.h"

#define MAX_FIELD_NUMBER ((1u << 29) - 1)
#define ESCAPED_NUL "\xc0\x80"

static inline void
advance(BurinSpan *span, gsize count)
{
  span->data += count;
  span->size -= count;
}

BurinWireStatus
burin_wire_take_varint(BurinSpan *rest, guint64 *value)
{
  *value = 0;
  for (gsize i = 0; i < BURIN_MAX_VARINT_SIZE; i++) {
    if (i == rest->size)
      return BURIN_WIRE_CUT_SHORT;
    *value |= (guint64)(rest->data[i] & 0x7f) << (7 * i);
    if (rest->data[i] < 0x80) {
      advance(rest, i + 1);
      return BURIN_WIRE_OK;
    }
  }
  return BURIN_WIRE_MALFORMED;
}

BurinWireStatus
burin_wire_take_number(BurinSpan *rest, BurinWireType type, guint64 *value)
{
  if (type == BURIN_WIRE_VARINT)
    return burin_wire_take_varint(rest, value);
  if (type != BURIN_WIRE_FIXED32 && type != BURIN_WIRE_FIXED64)
    return BURIN_WIRE_MALFORMED;
  gsize size = type == BURIN_WIRE_FIXED32 ? 4 : 8;
  if (rest->size < size)
    return BURIN_WIRE_CUT_SHORT;
  guint64 bits = 0;
  memcpy(&bits, rest->data, size);
  *value = GUINT64_FROM_LE(bits);
  advance(rest, size);
  return BURIN_WIRE_OK;
}

BurinWireStatus
burin_wire_take_field(BurinSpan *rest, BurinField *field)
{
  BurinSpan cursor = *rest;
  guint64 tag;
  *field = (BurinField){.whole = cursor};
  BurinWireStatus status = burin_wire_take_varint(&cursor, &tag);
  if (status != BURIN_WIRE_OK)
    return status;
  if (tag >> 3 == 0 || tag >> 3 > MAX_FIELD_NUMBER)
    return BURIN_WIRE_MALFORMED;
  field->number = tag >> 3;
  field->type = tag & 7;

  gboolean sized = field->type == BURIN_WIRE_BYTES;
  BurinSpan payload = cursor;
  status = burin_wire_take_number(&cursor, sized ? BURIN_WIRE_VARINT : field->type, &field->value);
  if (status != BURIN_WIRE_OK)
    return status;
  field->payload = sized ? cursor : payload;
  if (sized) {
    if (field->value > cursor.size)
      return BURIN_WIRE_CUT_SHORT;
    advance(&cursor, field->value);
  }
  field->payload.size -= cursor.size;
  field->whole.size -= cursor.size;
  *rest = cursor;
  return BURIN_WIRE_OK;
}

gboolean
burin_wire_next_of(BurinSpan *rest, guint32 number, BurinField *field)
{
  while (burin_wire_next(rest, field))
    if (field->number == number)
      return TRUE;
  return FALSE;
}

gboolean
burin_wire_find(BurinSpan message, guint32 number, BurinField *field)
{
  BurinField next;
  *field = (BurinField){0};
  while (burin_wire_next_of(&message, number, &next))
    *field = next;
  return field->number != 0;
}

BurinSpan
burin_wire_get_span(BurinSpan message, guint32 number)
{
  BurinField field;
  burin_wire_find(message, number, &field);
  return field.payload;
}

gint64
burin_wire_get_int(BurinSpan message, guint32 number)
{
  BurinField field;
  burin_wire_find(message, number, &field);
  return (gint64)field.value;
}

void
burin_wire_collect(BurinSpan message, guint32 number, BurinWireType type, GArray *numbers)
{
  BurinField field;
  guint64 value;
  /* An unpacked field's payload is a packed run of one. */
  while (burin_wire_next_of(&message, number, &field))
    while (burin_wire_take_number(&field.payload, type, &value) == BURIN_WIRE_OK)
      g_array_append_val(numbers, value);
}

BurinWireType
burin_wire_type_of(const ProtobufCFieldDescriptor *field)
{
  switch (field->type) {
  case PROTOBUF_C_TYPE_FLOAT:
    return BURIN_WIRE_FIXED32;
  case PROTOBUF_C_TYPE_DOUBLE:
    return BURIN_WIRE_FIXED64;
  case PROTOBUF_C_TYPE_STRING:
  case PROTOBUF_C_TYPE_BYTES:
  case PROTOBUF_C_TYPE_MESSAGE:
    return BURIN_WIRE_BYTES;
  default:
    return BURIN_WIRE_VARINT;
  }
}

void
burin_span_to_string(BurinSpan span, GString *out)
{
  g_string_truncate(out, 0);
  while (span.size > 0) {
    gsize run = strnlen((const char *)span.data, span.size);
    g_string_append_len(out, (const char *)span.data, (gssize)run);
    if (run < span.size)
      g_string_append(out, ESCAPED_NUL);
    advance(&span, MIN(run + 1, span.size));
  }
}

char *
burin_span_dup_string(BurinSpan span)
{
  GString *string = g_string_sized_new(span.size);
  burin_span_to_string(span, string);
  return g_string_free(string, FALSE);
}

gboolean
burin_span_equals_string(BurinSpan span, const char *string)
{
  if (string == NULL)
    string = "";
  for (gsize i = 0; i < span.size; i++) {
    if (span.data[i] == 0 && g_str_has_prefix(string, ESCAPED_NUL))
      string += strlen(ESCAPED_NUL);
    else if (span.data[i] == 0 || span.data[i] != (guint8)*string++)
      return FALSE;
  }
  return *string == '\0';
}

gsize
burin_wire_unescape(char *string)
{
  gsize length = 0;
  for (const char *p = string; *p != '\0'; length++) {
    gboolean escaped = p[0] == ESCAPED_NUL[0] && p[1] == ESCAPED_NUL[1];
    string[length] = escaped ? '\0' : *p;
    p += escaped ? 2 : 1;
  }
  return length;
}
