/* Says what the colours of a picture mean: a few short entries that flow into lines. */
#pragma once

#include "layout/burin-layout.h"
#include "render/burin-theme.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_LEGEND_HEADING,
  BURIN_LEGEND_SWATCH,
  BURIN_LEGEND_OUTLINE,
  BURIN_LEGEND_SIGN, /* a round badge */
  BURIN_LEGEND_RAMP, /* the colours of heat, from 0 up to the label */
} BurinLegendKind;

typedef struct {
  BurinLegendKind kind;
  BurinColour colour;
  const char *sign; /* static */
  char *label;
} BurinLegendEntry;

typedef struct {
  const BurinTheme *theme;
  GArray *entries; /* BurinLegendEntry */
} BurinLegend;

BurinLegend *burin_legend_new(const BurinTheme *theme);
void burin_legend_free(BurinLegend *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinLegend, burin_legend_free)

/* @label is any bytes. A heading that is there already is not added again. */
void burin_legend_add_heading(BurinLegend *self, const char *label);
void burin_legend_add_swatch(BurinLegend *self, BurinColour colour, const char *label);
void burin_legend_add_outline(BurinLegend *self, BurinColour colour, const char *label);
void burin_legend_add_sign(BurinLegend *self, BurinColour colour, const char *sign,
                           const char *label);
void burin_legend_add_ramp(BurinLegend *self, const char *highest);

/* Its size, in lines of at most @width. An empty legend has none. */
BurinPoint burin_legend_measure(const BurinLegend *self, double width);
void burin_legend_draw(const BurinLegend *self, cairo_t *cr, double x, double y, double width);

G_END_DECLS
