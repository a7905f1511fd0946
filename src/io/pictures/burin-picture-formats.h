/* The code for each format, between which burin-picture.c chooses. Errors give the cause alone. */
#pragma once

#include "io/pictures/burin-picture.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

G_BEGIN_DECLS

/* GdkPixbuf has only 8 bits and no WebP, and changes the colours of many TIFFs. */
gboolean burin_png_decode(GBytes *bytes, BurinPicture *picture, GError **error);
gboolean burin_webp_decode(GBytes *bytes, BurinPicture *picture, GError **error);
gboolean burin_tiff_decode(GBytes *bytes, BurinPicture *picture, GPtrArray *notices,
                           GError **error);

/* GdkPixbuf decodes these, but makes up the pixels that a damaged file lacks. */
gboolean burin_jpeg_check(GBytes *bytes, GPtrArray *notices, GError **error);
gboolean burin_gif_check(GBytes *bytes, GError **error);
gboolean burin_bmp_check(GBytes *bytes, GError **error);
gboolean burin_pnm_check(GBytes *bytes, GError **error);

/* These return FALSE. @cause is a library's message. */
gboolean burin_picture_fail_truncated(GError **error);
gboolean burin_picture_fail_damaged(GError **error, const char *cause);

/* Both refuse a size that is absurd, as a header of a few bytes can ask for. */
gboolean burin_picture_check_size(gint64 width, gint64 height, GError **error);
BurinTensor *burin_pixels_new(BurinDType dtype, gint64 width, gint64 height, int n_channels,
                              GError **error);
BurinTensor *burin_pixels_new_from_pixbuf(GdkPixbuf *pixbuf, GError **error);

G_END_DECLS
