/* Turns, crops and resizes a picture of any depth. */

#include "io/pictures/burin-picture-formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>

typedef struct {
  int left, top, width, height;
} PixelRegion;

static gboolean
replace_pixels(BurinPicture *self, BurinTensor *pixels)
{
  if (pixels == NULL)
    return FALSE;
  burin_tensor_unref(self->pixels);
  self->pixels = pixels;
  return TRUE;
}

gboolean
burin_picture_turn_upright(BurinPicture *self, GError **error)
{
  int turn = self->orientation;

  if (turn < 2 || turn > 8)
    return TRUE;

  const BurinTensor *stored = self->pixels;
  gboolean swaps_axes = turn >= 5;
  gboolean flips_columns = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  gboolean flips_rows = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  gint64 height = stored->dims[0];
  gint64 width = stored->dims[1];
  gsize size = stored->dims[2] * burin_dtype_size(stored->dtype);
  BurinTensor *upright = burin_pixels_new(stored->dtype, swaps_axes ? height : width,
                                          swaps_axes ? width : height, (int)stored->dims[2], error);

  for (gint64 row = 0; upright != NULL && row < height; row++) {
    for (gint64 column = 0; column < width; column++) {
      gint64 y = flips_rows ? height - 1 - row : row;
      gint64 x = flips_columns ? width - 1 - column : column;

      memcpy((char *)upright->data + (swaps_axes ? x * height + y : y * width + x) * size,
             (const char *)stored->data + (row * width + column) * size, size);
    }
  }
  self->orientation = 1;
  return replace_pixels(self, upright);
}

static BurinTensor *
resize_bytes(const BurinTensor *pixels, PixelRegion used, int width, int height, GError **error)
{
  gint64 row_size = pixels->dims[1] * pixels->dims[2];
  g_autoptr(GdkPixbuf) part = NULL;
  g_autoptr(GdkPixbuf) resized = NULL;

  if (row_size <= G_MAXINT) {
    part = gdk_pixbuf_new_from_data((const guint8 *)pixels->data + used.top * row_size +
                                        used.left * pixels->dims[2],
                                    GDK_COLORSPACE_RGB, pixels->dims[2] == 4, 8, used.width,
                                    used.height, (int)row_size, NULL, NULL);
    resized = gdk_pixbuf_scale_simple(part, width, height, GDK_INTERP_BILINEAR);
  }
  if (resized != NULL)
    return burin_pixels_new_from_pixbuf(resized, error);
  burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory to resize it"));
  return NULL;
}

/* The stretch of old pixels whose mean is a new one. As with GdkPixbuf, it is what the new pixel
 * covers when shrinking. When enlarging it is one old pixel wide, which interpolates linearly. */
typedef struct {
  double start, end;
} PixelSpan;

static PixelSpan
find_span(int index, int new_size, int old_start, int old_size)
{
  double step = (double)old_size / new_size;
  double centre = (index + 0.5) * step;
  double reach = MAX(step, 1) / 2;

  return (PixelSpan){old_start + MAX(centre - reach, 0), old_start + MIN(centre + reach, old_size)};
}

static double
overlap(PixelSpan span, gint64 pixel)
{
  return MIN(span.end, (double)pixel + 1) - MAX(span.start, (double)pixel);
}

/* With @by_alpha a colour counts as much as it shows. */
static double
average(const BurinTensor *pixels, PixelSpan rows, PixelSpan columns, int channel,
        gboolean by_alpha)
{
  double sum = 0;
  double total = 0;

  for (gint64 y = (gint64)rows.start; (double)y < rows.end; y++) {
    for (gint64 x = (gint64)columns.start; (double)x < columns.end; x++) {
      gint64 pixel = (y * pixels->dims[1] + x) * pixels->dims[2];
      double weight = overlap(rows, y) * overlap(columns, x);

      if (by_alpha)
        weight *= burin_tensor_get_double(pixels, pixel + pixels->dims[2] - 1);
      sum += weight * burin_tensor_get_double(pixels, pixel + channel);
      total += weight;
    }
  }
  return total != 0 ? sum / total : 0;
}

static BurinTensor *
resize_deep(const BurinTensor *pixels, PixelRegion used, int width, int height, GError **error)
{
  int n_channels = (int)pixels->dims[2];
  gboolean is_float = burin_dtype_is_float(pixels->dtype);
  /* A mere crop keeps even the colours that do not show. */
  gboolean blends_alpha = pixels->dtype == BURIN_DTYPE_UINT16 && n_channels % 2 == 0 &&
                          (width != used.width || height != used.height);
  BurinTensor *resized = burin_pixels_new(pixels->dtype, width, height, n_channels, error);
  gint64 index = 0;

  for (int y = 0; resized != NULL && y < height; y++) {
    PixelSpan rows = find_span(y, height, used.top, used.height);

    for (int x = 0; x < width; x++) {
      PixelSpan columns = find_span(x, width, used.left, used.width);

      for (int channel = 0; channel < n_channels; channel++) {
        double value =
            average(pixels, rows, columns, channel, blends_alpha && channel < n_channels - 1);

        burin_tensor_set_double(resized, index++, is_float ? value : round(value));
      }
    }
  }
  return resized;
}

gboolean
burin_picture_resize(BurinPicture *self, int width, int height, gboolean crop, GError **error)
{
  int full_height = (int)self->pixels->dims[0];
  int full_width = (int)self->pixels->dims[1];
  double zoom = MAX((double)width / full_width, (double)height / full_height);
  PixelRegion used = {
      .width = crop ? CLAMP((int)round(width / zoom), 1, full_width) : full_width,
      .height = crop ? CLAMP((int)round(height / zoom), 1, full_height) : full_height,
  };

  if (width == full_width && height == full_height)
    return TRUE;
  used.left = (full_width - used.width) / 2;
  used.top = (full_height - used.height) / 2;
  return replace_pixels(self, self->pixels->dtype == BURIN_DTYPE_UINT8
                                  ? resize_bytes(self->pixels, used, width, height, error)
                                  : resize_deep(self->pixels, used, width, height, error));
}
