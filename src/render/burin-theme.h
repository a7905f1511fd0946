/* The colours of a drawing, as 0xRRGGBB. */
#pragma once

#include "analysis/burin-arithmetic.h"
#include "ops/schema/burin-catalog.h"

#include <cairo.h>

G_BEGIN_DECLS

typedef guint32 BurinColour;

typedef struct {
  gboolean dark;
  gboolean high_contrast;
  BurinColour background, card, border, text, faint_text;
  BurinColour wire, faint_wire, group, accent;
  BurinColour input, output, error, warning, success, note;
} BurinTheme;

const BurinTheme *burin_theme_get(gboolean dark);
const BurinTheme *burin_theme_get_high_contrast(gboolean dark);
/* White text reads well on each of these. */
BurinColour burin_theme_get_category_colour(const BurinTheme *self, BurinCategory category);
/* Blues for codes and oranges for floats, which stay apart without red and green. */
BurinColour burin_theme_get_arithmetic_colour(const BurinTheme *self, BurinArithmetic arithmetic);
/* From cool at 0 to hot at 1. */
BurinColour burin_theme_get_heat_colour(const BurinTheme *self, double heat);

/* @a at 0, and @b at 1. */
BurinColour burin_colour_mix(BurinColour a, BurinColour b, double amount);
void burin_colour_use(cairo_t *cr, BurinColour colour, double alpha);

G_END_DECLS
