/* Measures and draws one line of text, from any thread. Sizes scale exactly with the zoom. */
#pragma once

#include <cairo.h>
#include <glib.h>

G_BEGIN_DECLS

typedef enum {
  BURIN_FONT_TITLE,
  BURIN_FONT_ROW,
  BURIN_FONT_LABEL,
  BURIN_N_FONTS,
} BurinFont;

double burin_font_get_size(BurinFont font);
/* @text is valid UTF-8. */
double burin_font_measure(BurinFont font, const char *text);
/* In the current colour, starting at @x and centred on @y, at @scale times the font's size. */
void burin_font_draw(BurinFont font, cairo_t *cr, double x, double y, double scale,
                     const char *text);

/* Any bytes as one line of valid UTF-8. Past @max_chars, its middle becomes an ellipsis. */
char *burin_text_for_display(const char *text, int max_chars);

G_END_DECLS
