/* Prints a model in protobuf's text format, from the schema alone. */

#include "io/onnx/burin-encoder.h"
#include "io/onnx/burin-model-file.h"
#include "onnx.pb-c.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define FLUSH_SIZE 65536
#define LARGEST_UNABBREVIATED 64
#define LARGEST_FETCHED 1024

typedef struct {
  GString *out;
  gboolean abbreviate;
  BurinTextSinkFunc sink;
  gpointer user_data;
} ProtoPrinter;

static void
flush(ProtoPrinter *printer, gsize threshold)
{
  if (printer->out->len < threshold)
    return;
  printer->sink(printer->out->str, printer->out->len, printer->user_data);
  g_string_truncate(printer->out, 0);
}

static void
start_line(ProtoPrinter *printer, int depth, const char *text)
{
  flush(printer, FLUSH_SIZE);
  for (int i = 0; i < depth; i++)
    g_string_append(printer->out, "  ");
  g_string_append(printer->out, text);
}

static void
print_quoted(ProtoPrinter *printer, BurinSpan span, gboolean is_text)
{
  GString *out = printer->out;
  gboolean keep_high = is_text && g_utf8_validate_len((const char *)span.data, span.size, NULL);
  g_string_append_c(out, '"');
  for (gsize i = 0; i < span.size; i++) {
    guint8 byte = span.data[i];
    if (byte == '"' || byte == '\\' || byte == '\n') {
      g_string_append_c(out, '\\');
      g_string_append_c(out, byte == '\n' ? 'n' : byte);
    } else if (g_ascii_isprint(byte) || (byte >= 0x80 && keep_high)) {
      g_string_append_c(out, byte);
    } else {
      const char octal[] = {'\\', '0' + (byte >> 6), '0' + (byte >> 3 & 7), '0' + (byte & 7)};
      g_string_append_len(out, octal, sizeof octal);
    }
    flush(printer, FLUSH_SIZE);
  }
  g_string_append(out, "\"\n");
}

static void
print_number(GString *out, const ProtobufCFieldDescriptor *schema, guint64 bits)
{
  const ProtobufCEnumValue *named =
      schema->type == PROTOBUF_C_TYPE_ENUM
          ? protobuf_c_enum_descriptor_get_value(schema->descriptor, (int)bits)
          : NULL;
  union {
    guint64 bits;
    float single;
    double wide;
  } value = {bits};
  if (named != NULL)
    g_string_append(out, named->name);
  else if (schema->type == PROTOBUF_C_TYPE_FLOAT)
    burin_append_float(out, value.single, BURIN_DTYPE_FLOAT32);
  else if (schema->type == PROTOBUF_C_TYPE_DOUBLE)
    burin_append_float(out, value.wide, BURIN_DTYPE_FLOAT64);
  else if (schema->type == PROTOBUF_C_TYPE_UINT64)
    g_string_append_printf(out, "%" G_GUINT64_FORMAT, bits);
  else
    g_string_append_printf(out, "%" G_GINT64_FORMAT,
                           schema->type == PROTOBUF_C_TYPE_INT64 ? (gint64)bits : (gint32)bits);
  g_string_append_c(out, '\n');
}

static void print_message(ProtoPrinter *printer, const ProtobufCMessageDescriptor *message,
                          BurinSpan span, int depth);

static void
print_field(ProtoPrinter *printer, const ProtobufCFieldDescriptor *schema, BurinField field,
            int depth)
{
  BurinWireType type = burin_wire_type_of(schema);
  if (type != BURIN_WIRE_BYTES) {
    for (guint64 bits; burin_wire_take_number(&field.payload, type, &bits) == BURIN_WIRE_OK;) {
      start_line(printer, depth, schema->name);
      g_string_append(printer->out, ": ");
      print_number(printer->out, schema, bits);
    }
    return;
  }
  start_line(printer, depth, schema->name);
  if (schema->type == PROTOBUF_C_TYPE_MESSAGE) {
    g_string_append(printer->out, " {\n");
    print_message(printer, schema->descriptor, field.payload, depth + 1);
    start_line(printer, depth, "}\n");
  } else {
    g_string_append(printer->out, ": ");
    print_quoted(printer, field.payload, schema->type == PROTOBUF_C_TYPE_STRING);
  }
}

static void
print_message(ProtoPrinter *printer, const ProtobufCMessageDescriptor *message, BurinSpan span,
              int depth)
{
  BurinField field;
  while (burin_wire_next(&span, &field)) {
    const ProtobufCFieldDescriptor *schema =
        protobuf_c_message_descriptor_get_field(message, field.number);
    if (schema == NULL) {
      /* The text format has no way to say this that parsers accept. */
      start_line(printer, depth, "# ");
      g_string_append_printf(printer->out, _("unknown field %u, of %zu bytes"), field.number,
                             field.payload.size);
      g_string_append_c(printer->out, '\n');
    } else if (printer->abbreviate && burin_field_is_payload(message, schema) &&
               field.payload.size > LARGEST_UNABBREVIATED) {
      g_autofree char *size = g_format_size(field.payload.size);
      start_line(printer, depth, "# ");
      g_string_append_printf(printer->out, "%s: %s\n", schema->name, size);
    } else {
      print_field(printer, schema, field, depth);
    }
  }
}

gboolean
burin_model_print_proto(BurinModel *model, gboolean abbreviate, BurinTextSinkFunc sink,
                        gpointer user_data, GError **error)
{
  g_auto(BurinEncoder) encoder = {BURIN_PLACE_AS_IS};
  if (!burin_encoder_run(&encoder, model, error))
    return FALSE;
  g_autoptr(GBytes) bytes =
      burin_rope_flatten(encoder.model, abbreviate ? LARGEST_FETCHED : G_MAXUINT64, error);
  if (bytes == NULL)
    return FALSE;
  g_autoptr(GString) out = g_string_new(NULL);
  ProtoPrinter printer = {
      .out = out,
      .abbreviate = abbreviate,
      .sink = sink,
      .user_data = user_data,
  };
  print_message(&printer, &onnx__model_proto__descriptor,
                (BurinSpan){
                    .source = NULL,
                    .data = g_bytes_get_data(bytes, NULL),
                    .size = g_bytes_get_size(bytes),
                },
                0);
  flush(&printer, 1);
  return TRUE;
}
