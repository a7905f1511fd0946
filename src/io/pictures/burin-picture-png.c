/* Decodes a PNG file with libpng, into 8 or 16 bits. */

#include "io/pictures/burin-picture-formats.h"

#include <png.h>

typedef struct {
  const guint8 *rest;
  gsize n_left;
  BurinPicture *picture;
  GError **error;
} PngReader;

static void
read_bytes(png_structp png, png_bytep out, size_t size)
{
  PngReader *reader = png_get_io_ptr(png);

  if (size > reader->n_left) {
    burin_picture_fail_truncated(reader->error);
    png_longjmp(png, 1);
  }
  memcpy(out, reader->rest, size);
  reader->rest += size;
  reader->n_left -= size;
}

static void
on_error(png_structp png, const char *message)
{
  burin_picture_fail_damaged(((PngReader *)png_get_error_ptr(png))->error, message);
  png_longjmp(png, 1);
}

/* These are about colour profiles, comments and the like. */
static void
on_warning(png_structp png, const char *message)
{
}

static gboolean
read_pixels(png_structp png, png_infop info, PngReader *reader)
{
  if (setjmp(png_jmpbuf(png)) != 0)
    return FALSE;

  png_set_read_fn(png, reader, read_bytes);
  png_read_info(png, info);
  png_set_expand(png);
  if (png_get_bit_depth(png, info) < 16)
    png_set_gray_to_rgb(png);
  else if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap(png);

  int n_passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  BurinTensor *pixels = reader->picture->pixels =
      burin_pixels_new(png_get_bit_depth(png, info) == 16 ? BURIN_DTYPE_UINT16 : BURIN_DTYPE_UINT8,
                       png_get_image_width(png, info), png_get_image_height(png, info),
                       png_get_channels(png, info), reader->error);
  if (pixels == NULL)
    return FALSE;
  for (int pass = 0; pass < n_passes; pass++)
    for (gint64 row = 0; row < pixels->dims[0]; row++)
      png_read_row(png, (guint8 *)pixels->data + row * png_get_rowbytes(png, info), NULL);
  return TRUE;
}

gboolean
burin_png_decode(GBytes *bytes, BurinPicture *picture, GError **error)
{
  PngReader reader = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), picture, error};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  gboolean is_read = info != NULL
                         ? read_pixels(png, info, &reader)
                         : burin_fail_with(error, BURIN_ERROR_LIMIT, "%s", g_strerror(ENOMEM));

  png_destroy_read_struct(&png, &info, NULL);
  return is_read;
}
