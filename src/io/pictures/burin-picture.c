/* Tells a picture's format from its first bytes, and has the right library decode it. */

#include "io/pictures/burin-picture-formats.h"

#include <glib/gi18n-lib.h>

#define JPEG_START "\xff\xd8"
#define JPEG_END "\xff\xd9"

/* A question mark in @signature stands for any byte. */
static gboolean
starts_with(GBytes *bytes, const char *signature)
{
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);

  for (gsize i = 0; signature[i] != '\0'; i++)
    if (i >= size || (signature[i] != '?' && signature[i] != data[i]))
      return FALSE;
  return TRUE;
}

static gboolean
is_tiff(GBytes *bytes)
{
  return starts_with(bytes, "II*") || starts_with(bytes, "MM?*") || starts_with(bytes, "II+") ||
         starts_with(bytes, "MM?+");
}

static gboolean
is_pnm(GBytes *bytes)
{
  const char *data = g_bytes_get_data(bytes, NULL);

  return starts_with(bytes, "P?") && data[1] >= '1' && data[1] <= '6';
}

static gboolean
decode_with_pixbuf(GBytes *bytes, BurinPicture *picture, GError **error)
{
  g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(bytes);
  g_autoptr(GError) failure = NULL;

  /* Without its end mark, GdkPixbuf gets a JPEG's last block wrong. A second mark does no harm. */
  if (starts_with(bytes, JPEG_START))
    g_memory_input_stream_add_data(G_MEMORY_INPUT_STREAM(stream), JPEG_END, strlen(JPEG_END), NULL);

  g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_stream(stream, NULL, &failure);

  if (pixbuf == NULL)
    return burin_fail(error, "%s", failure != NULL ? failure->message : _("it is not a picture"));

  const char *orientation = gdk_pixbuf_get_option(pixbuf, "orientation");
  picture->orientation = orientation != NULL ? (int)g_ascii_strtoll(orientation, NULL, 10) : 1;
  picture->pixels = burin_pixels_new_from_pixbuf(pixbuf, error);
  return picture->pixels != NULL;
}

gboolean
burin_picture_decode(GBytes *bytes, BurinPicture *picture, GPtrArray *notices, GError **error)
{
  gboolean is_intact = TRUE;

  *picture = (BurinPicture){.orientation = 1};
  if (g_bytes_get_size(bytes) == 0)
    is_intact = burin_fail(error, _("the file is empty"));
  else if (starts_with(bytes, "\x89PNG"))
    is_intact = burin_png_decode(bytes, picture, error);
  else if (starts_with(bytes, "RIFF????WEBP"))
    is_intact = burin_webp_decode(bytes, picture, error);
  else if (is_tiff(bytes))
    is_intact = burin_tiff_decode(bytes, picture, notices, error);
  else if (starts_with(bytes, JPEG_START))
    is_intact = burin_jpeg_check(bytes, notices, error);
  else if (starts_with(bytes, "GIF8"))
    is_intact = burin_gif_check(bytes, error);
  else if (starts_with(bytes, "BM"))
    is_intact = burin_bmp_check(bytes, error);
  else if (is_pnm(bytes))
    is_intact = burin_pnm_check(bytes, error);

  if (!is_intact)
    burin_picture_clear(picture);
  return is_intact && (picture->pixels != NULL || decode_with_pixbuf(bytes, picture, error));
}
