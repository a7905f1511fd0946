/* Writes numbers, strings and tensors as text that reads back the same. */

#include "tensor/burin-format.h"

#include <math.h>
#include <string.h>

static double
round_to(BurinDType dtype, double value)
{
  double stored;
  burin_dtype_convert(BURIN_DTYPE_FLOAT64, &value, dtype, &stored, 1);
  burin_dtype_convert(dtype, &stored, BURIN_DTYPE_FLOAT64, &value, 1);
  return value;
}

void
burin_append_float(GString *out, double value, BurinDType dtype)
{
  if (!isfinite(value)) {
    g_string_append(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return;
  }
  /* %g drops trailing zeros, so the search may start at a precision that most values need. */
  BurinDType type = burin_dtype_is_float(dtype) ? dtype : BURIN_DTYPE_FLOAT64;
  int digits;
  if (type == BURIN_DTYPE_FLOAT64)
    digits = 15;
  else if (type == BURIN_DTYPE_FLOAT32)
    digits = 6;
  else
    digits = 3;
  /* Small whole numbers read better in full than as 6.55e+04. */
  if (value == rint(value) && fabs(value) < 1e6)
    digits = 6;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  char format[16];
  for (value = round_to(type, value); digits <= 17; digits++) {
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    g_ascii_formatd(text, sizeof text, format, value);
    if (round_to(type, g_ascii_strtod(text, NULL)) == value)
      break;
  }
  g_string_append(out, text);
}

void
burin_append_quoted(GString *out, const char *text, gssize length)
{
  static const char special[] = "\"\\\n\r\t";
  static const char letters[] = "\"\\nrt";
  const char *end = text + (length < 0 ? strlen(text) : (gsize)length);
  g_string_append_c(out, '"');
  while (text < end) {
    gunichar c = g_utf8_get_char_validated(text, end - text);
    const char *escaped = *text ? strchr(special, *text) : NULL;
    gsize size = 1;
    if (escaped) {
      g_string_append_printf(out, "\\%c", letters[escaped - special]);
    } else if (c >= (gunichar)-2 || c < 0x20 || c == 0x7f) {
      g_string_append_printf(out, "\\x%02x", (guchar)*text);
    } else {
      size = g_utf8_next_char(text) - text;
      g_string_append_len(out, text, size);
    }
    text += size;
  }
  g_string_append_c(out, '"');
}

static void
append_complex(const BurinTensor *self, gint64 index, GString *out)
{
  BurinDType part =
      self->dtype == BURIN_DTYPE_COMPLEX64 ? BURIN_DTYPE_FLOAT32 : BURIN_DTYPE_FLOAT64;
  double parts[2];
  burin_dtype_convert(part, (const char *)self->data + index * burin_dtype_size(self->dtype),
                      BURIN_DTYPE_FLOAT64, parts, 2);
  burin_append_float(out, parts[0], part);
  if (!signbit(parts[1]) || isnan(parts[1]))
    g_string_append_c(out, '+');
  burin_append_float(out, parts[1], part);
  g_string_append_c(out, 'j');
}

void
burin_tensor_append_element(const BurinTensor *self, gint64 index, GString *out)
{
  switch (burin_dtype_class(self->dtype)) {
  case BURIN_CLASS_STRING: {
    const BurinString *string = burin_tensor_get_string(self, index);
    burin_append_quoted(out, string->text, string->length);
    break;
  }
  case BURIN_CLASS_BOOL:
    g_string_append(out, burin_tensor_get_int(self, index) ? "true" : "false");
    break;
  case BURIN_CLASS_SIGNED:
    g_string_append_printf(out, "%" G_GINT64_FORMAT, burin_tensor_get_int(self, index));
    break;
  case BURIN_CLASS_UNSIGNED:
    g_string_append_printf(out, "%" G_GUINT64_FORMAT, (guint64)burin_tensor_get_int(self, index));
    break;
  case BURIN_CLASS_COMPLEX:
    append_complex(self, index, out);
    break;
  default:
    burin_append_float(out, burin_tensor_get_double(self, index), self->dtype);
  }
}

static void
append_nested(const BurinTensor *self, int axis, gint64 *next, GString *out)
{
  if (axis == self->rank) {
    burin_tensor_append_element(self, (*next)++, out);
    return;
  }
  g_string_append_c(out, '[');
  for (gint64 i = 0; i < self->dims[axis]; i++) {
    if (i)
      g_string_append(out, ", ");
    append_nested(self, axis + 1, next, out);
  }
  g_string_append_c(out, ']');
}

char *
burin_tensor_to_string(const BurinTensor *self, gint64 limit)
{
  if (self->count == 0)
    return g_strdup("[]");
  GString *out = g_string_new(NULL);
  gint64 next = 0;
  if (limit < 0 || self->count <= limit) {
    append_nested(self, 0, &next, out);
  } else {
    g_string_append_c(out, '[');
    for (; next < limit; next++) {
      burin_tensor_append_element(self, next, out);
      g_string_append(out, ", ");
    }
    g_string_append(out, "…]");
  }
  return g_string_free(out, FALSE);
}

char *
burin_format_count(double count)
{
  static const char *const units[] = {"", " k", " M", " G", " T", " P"};
  guint unit = 0;
  for (; fabs(count) >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
    count /= 1000;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strconcat(g_ascii_formatd(text, sizeof text, "%.3g", count), units[unit], NULL);
}
