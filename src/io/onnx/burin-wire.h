/* Walks protobuf's wire format in place. Nothing here reads outside the span that it is given. */
#pragma once

#include "io/onnx/burin-fields.h"
#include "io/onnx/burin-source.h"

G_BEGIN_DECLS

#define BURIN_MAX_VARINT_SIZE 10

typedef enum {
  BURIN_WIRE_VARINT = 0,
  BURIN_WIRE_FIXED64 = 1,
  BURIN_WIRE_BYTES = 2,
  BURIN_WIRE_FIXED32 = 5,
} BurinWireType;

typedef struct {
  guint32 number;
  BurinWireType type;
  guint64 value;     /* the number, its bits, or the declared length */
  BurinSpan payload; /* what follows the tag and any length */
  BurinSpan whole;   /* with the tag */
} BurinField;

typedef enum {
  BURIN_WIRE_OK,
  BURIN_WIRE_CUT_SHORT,
  BURIN_WIRE_MALFORMED,
} BurinWireStatus;

/* Each takes one item off the front of `rest`. */
BurinWireStatus burin_wire_take_varint(BurinSpan *rest, guint64 *value);
BurinWireStatus burin_wire_take_number(BurinSpan *rest, BurinWireType type, guint64 *value);
BurinWireStatus burin_wire_take_field(BurinSpan *rest, BurinField *field);

static inline gboolean
burin_wire_next(BurinSpan *rest, BurinField *field)
{
  return rest->size > 0 && burin_wire_take_field(rest, field) == BURIN_WIRE_OK;
}

/* Skips to the next field of that number. */
gboolean burin_wire_next_of(BurinSpan *rest, guint32 number, BurinField *field);

/* The last occurrence, which is the one that counts. The field is zeroed if there is none. */
gboolean burin_wire_find(BurinSpan message, guint32 number, BurinField *field);
BurinSpan burin_wire_get_span(BurinSpan message, guint32 number);
gint64 burin_wire_get_int(BurinSpan message, guint32 number);

/* Appends a repeated field's numbers, packed or not, to an array of guint64 or gint64. */
void burin_wire_collect(BurinSpan message, guint32 number, BurinWireType type, GArray *numbers);

BurinWireType burin_wire_type_of(const ProtobufCFieldDescriptor *field);

/* Names become C strings without loss: a NUL byte turns into the bytes C0 80, as in Java's
 * modified UTF-8. burin_wire_unescape() gives the length of the original, which it restores in
 * place. */
void burin_span_to_string(BurinSpan span, GString *out);
char *burin_span_dup_string(BurinSpan span);
gboolean burin_span_equals_string(BurinSpan span, const char *string);
gsize burin_wire_unescape(char *string);

G_END_DECLS
