/* The painter's state, shared by the drawing of the scene and of its boxes. */

#pragma once

#include "render/burin-draw.h"

/* The zooms from which each kind of detail is drawn. */
#define BURIN_ZOOM_FOR_ROWS 0.48
#define BURIN_ZOOM_FOR_TITLES 0.2
#define BURIN_ZOOM_FOR_ARROWS 0.3

/* cairo's coordinates have 24 bits, so everything is drawn relative to the area's corner. */
typedef struct {
  const BurinScene *scene;
  cairo_t *cr;
  const BurinTheme *theme;
  const BurinMarks *marks;
  BurinRect area; /* with a margin for what sticks out of its box */
  BurinPoint origin;
  double zoom;
  double pixel;   /* in the scene's units */
  guint16 *flags; /* by item */
  float *heat;    /* by item, from 0 to 1; or NULL */
  float hottest;  /* the amount that counts as 1 */
  gboolean fading;
} BurinPainter;

/* Fills in the flags and the heat, from the scene and the marks alone. */
void burin_painter_resolve_marks(BurinPainter *self);
void burin_painter_clear(BurinPainter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinPainter, burin_painter_clear)

/* Relative to the origin, and cut to a little more than the area. */
BurinRect burin_painter_place(const BurinPainter *self, const BurinRect *rect);

void burin_painter_draw_frame(BurinPainter *self, int index);
void burin_painter_draw_frame_title(BurinPainter *self, int index);
void burin_painter_draw_box(BurinPainter *self, int index);
void burin_painter_draw_marks(BurinPainter *self, int index);
void burin_painter_draw_marks_on(BurinPainter *self, BurinRect rect, guint flags);
void burin_painter_draw_strip(BurinPainter *self, int index);
/* The sign of the gravest of @flags that has one, and its colour; or NULL. */
const char *burin_marks_get_sign(guint flags, const BurinTheme *theme, BurinColour *colour);
void burin_painter_draw_badges(BurinPainter *self);
/* The background inside an open item, or for -1 outside all. */
BurinColour burin_painter_get_ground(const BurinPainter *self, int index);
BurinColour burin_painter_get_colour(const BurinPainter *self, int index);
