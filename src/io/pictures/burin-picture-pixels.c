/* What the readers of all picture formats share: room for pixels, and the words for damage. */

#include "io/pictures/burin-picture-formats.h"

#include <glib/gi18n-lib.h>

/* The fuzzer lowers it, to keep within its memory. */
#ifndef BURIN_MAX_PIXELS
#define BURIN_MAX_PIXELS (1 << 29)
#endif

gboolean
burin_picture_fail_truncated(GError **error)
{
  return burin_fail(error, _("the picture is truncated"));
}

gboolean
burin_picture_fail_damaged(GError **error, const char *cause)
{
  g_autofree char *valid = g_utf8_make_valid(cause, -1);

  return burin_fail(error, _("the picture is damaged or truncated (%s)"), valid);
}

gboolean
burin_picture_check_size(gint64 width, gint64 height, GError **error)
{
  if (width > 0 && height > 0 && width <= BURIN_MAX_PIXELS / height)
    return TRUE;
  return burin_fail_with(error, BURIN_ERROR_LIMIT,
                         _("the picture is %lld×%lld, and Burin reads from 1 to %lld pixels"),
                         (long long)width, (long long)height, (long long)BURIN_MAX_PIXELS);
}

BurinTensor *
burin_pixels_new(BurinDType dtype, gint64 width, gint64 height, int n_channels, GError **error)
{
  if (!burin_picture_check_size(width, height, error))
    return NULL;
  return burin_tensor_new(dtype, 3, (gint64[]){height, width, n_channels}, error);
}

BurinTensor *
burin_pixels_new_from_pixbuf(GdkPixbuf *pixbuf, GError **error)
{
  BurinTensor *pixels =
      burin_pixels_new(BURIN_DTYPE_UINT8, gdk_pixbuf_get_width(pixbuf),
                       gdk_pixbuf_get_height(pixbuf), gdk_pixbuf_get_n_channels(pixbuf), error);

  for (gint64 row = 0; pixels != NULL && row < pixels->dims[0]; row++) {
    gint64 row_size = pixels->dims[1] * pixels->dims[2];

    memcpy((guint8 *)pixels->data + row * row_size,
           gdk_pixbuf_read_pixels(pixbuf) + row * gdk_pixbuf_get_rowstride(pixbuf), row_size);
  }
  return pixels;
}

void
burin_picture_clear(BurinPicture *self)
{
  g_clear_pointer(&self->pixels, burin_tensor_unref);
}

double
burin_picture_get_white(const BurinPicture *self)
{
  if (self->pixels->dtype == BURIN_DTYPE_UINT8)
    return G_MAXUINT8;
  return self->pixels->dtype == BURIN_DTYPE_UINT16 ? G_MAXUINT16 : 1;
}
