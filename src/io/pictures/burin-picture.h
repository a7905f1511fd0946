/* The pixels of a picture file, at the depth at which they are stored. */
#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

typedef struct {
  /* [height,width,channels]. With uint8 the channels are RGB or RGBA; with a deeper type they may
   * also be grey, or grey and alpha. Colours are not multiplied by alpha. */
  BurinTensor *pixels;
  int orientation; /* the turn that is still to be made, as in EXIF; 1 is none */
} BurinPicture;

/* The content decides the format. A truncated or corrupt file is refused, with the cause alone.
 * @notices may be NULL. Of an animation or a file with pages, it is the first picture. */
gboolean burin_picture_decode(GBytes *bytes, BurinPicture *picture, GPtrArray *notices,
                              GError **error);
void burin_picture_clear(BurinPicture *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinPicture, burin_picture_clear)

/* The value of white, and of an opaque pixel: 255 or 65535. Other types hold measurements, which
 * have no such value, and give 1. */
double burin_picture_get_white(const BurinPicture *self);

gboolean burin_picture_turn_upright(BurinPicture *self, GError **error);
/* With @crop it keeps the proportions by cutting the edges, and does not stretch. */
gboolean burin_picture_resize(BurinPicture *self, int width, int height, gboolean crop,
                              GError **error);

G_END_DECLS
