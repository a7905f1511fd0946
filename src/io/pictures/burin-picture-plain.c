/* Checks that a BMP or PNM file is as long as its header says. These have no library of their own.
 */

#include "io/pictures/burin-picture-formats.h"

enum { BMP_RLE8 = 1, BMP_RLE4 = 2 };

static guint32
read_little_endian(const guint8 *at, int size)
{
  guint32 number = 0;

  while (size-- > 0)
    number = number << 8 | at[size];
  return number;
}

/* Each code is two bytes: a count and a colour, or 0 and an order. */
static gboolean
has_all_runs(const guint8 *data, gsize size, guint64 at, int bits, gint64 height)
{
  enum { END_OF_ROW, END_OF_PICTURE, MOVE };

  while (at + 2 <= size && height > 0) {
    int order = data[at] == 0 ? data[at + 1] : -1;

    at += 2;
    if (order == END_OF_PICTURE)
      return TRUE;
    if (order == END_OF_ROW)
      height--;
    else if (order == MOVE)
      at += 2;
    else if (order > MOVE) /* that many pixels follow as they are, padded to two bytes */
      at += ((guint64)order * bits + 15) / 16 * 2;
  }
  return height == 0;
}

gboolean
burin_bmp_check(GBytes *bytes, GError **error)
{
  enum {
    START = 10,
    HEADER_SIZE = 14,
    SIZES = 18,
    COMPRESSION = 30,
    N_COLOURS = 46,
    OLD_HEADER_SIZE = 12
  };
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);

  if (size < HEADER_SIZE + OLD_HEADER_SIZE)
    return burin_picture_fail_truncated(error);

  guint64 header_size = read_little_endian(data + HEADER_SIZE, 4);
  gboolean is_old = header_size == OLD_HEADER_SIZE;
  if (!is_old && size < COMPRESSION + 4)
    return burin_picture_fail_truncated(error);

  int field = is_old ? 2 : 4;
  gint64 width = (gint32)read_little_endian(data + SIZES, field);
  gint64 signed_height = (gint32)read_little_endian(data + SIZES + field, field);
  gint64 height = ABS(signed_height);
  int bits = (int)read_little_endian(data + SIZES + field + field + 2, 2);
  guint32 compression = is_old ? 0 : read_little_endian(data + COMPRESSION, 4);
  guint32 n_colours =
      header_size >= 40 && size >= N_COLOURS + 4 ? read_little_endian(data + N_COLOURS, 4) : 0;
  guint64 start = MAX(read_little_endian(data + START, 4), HEADER_SIZE + header_size);

  if (!burin_picture_check_size(width, height, error))
    return FALSE;
  if (start >= size)
    return burin_picture_fail_truncated(error);
  if (bits > 32 || (bits <= 8 && n_colours > size))
    return burin_picture_fail_damaged(error, "BMP");

  gboolean is_whole = compression == BMP_RLE8 || compression == BMP_RLE4
                          ? has_all_runs(data, size, start, bits, height)
                          : start + (width * bits + 31) / 32 * 4 * height <= size;
  return is_whole || burin_picture_fail_truncated(error);
}

/* The next number of up to @max_digits, after any spaces and comments; or -1. */
static gint64
read_pnm_number(const char **at, const char *end, int max_digits)
{
  gboolean is_comment = FALSE;
  gint64 number = -1;

  for (; *at < end && (is_comment || **at == '#' || g_ascii_isspace(**at)); (*at)++)
    is_comment = **at == '#' || (is_comment && **at != '\n');
  for (; *at < end && g_ascii_isdigit(**at) && max_digits-- > 0; (*at)++)
    number = MAX(number, 0) * 10 + g_ascii_digit_value(**at);
  return number;
}

gboolean
burin_pnm_check(GBytes *bytes, GError **error)
{
  enum { MAX_DIGITS = 10 };
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  const char *at = data + 2;
  const char *end = data + size;
  gboolean is_text = data[1] <= '3';
  gboolean is_bitmap = data[1] == '1' || data[1] == '4';
  gint64 width = read_pnm_number(&at, end, MAX_DIGITS);
  gint64 height = read_pnm_number(&at, end, MAX_DIGITS);

  if (height < 0 || (!is_bitmap && read_pnm_number(&at, end, MAX_DIGITS) < 0))
    return burin_picture_fail_damaged(error, "PNM");
  if (!burin_picture_check_size(width, height, error))
    return FALSE;

  gint64 n_values = width * height * (data[1] == '3' || data[1] == '6' ? 3 : 1);
  if (!is_text)
    return end - at > (is_bitmap ? (width + 7) / 8 * height : n_values) ||
           burin_picture_fail_truncated(error);
  while (n_values > 0 && read_pnm_number(&at, end, is_bitmap ? 1 : MAX_DIGITS) >= 0)
    n_values--;
  return n_values == 0 || burin_picture_fail_truncated(error);
}
