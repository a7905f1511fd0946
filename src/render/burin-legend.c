/* Holds the entries of a legend, breaks them into lines, and draws them. */
#include "render/burin-legend.h"

#include "render/burin-draw.h"
#include "render/burin-font.h"

#include <math.h>

#define LINE_HEIGHT 18
#define ENTRY_GAP 12
#define KEY_GAP 5
#define SWATCH_SIZE 11
#define RAMP_WIDTH 90
#define RAMP_START "0"
#define MAX_LABEL_CHARS 60

static void
clear_entry(gpointer entry)
{
  g_free(((BurinLegendEntry *)entry)->label);
}

BurinLegend *
burin_legend_new(const BurinTheme *theme)
{
  BurinLegend *self = g_new(BurinLegend, 1);

  self->theme = theme;
  self->entries = g_array_new(FALSE, FALSE, sizeof(BurinLegendEntry));
  g_array_set_clear_func(self->entries, clear_entry);
  return self;
}

void
burin_legend_free(BurinLegend *self)
{
  g_array_unref(self->entries);
  g_free(self);
}

static void
add_entry(BurinLegend *self, BurinLegendEntry entry, const char *label)
{
  g_autofree char *shown = burin_text_for_display(label, MAX_LABEL_CHARS);

  for (guint i = 0; i < self->entries->len; i++) {
    const BurinLegendEntry *other = &g_array_index(self->entries, BurinLegendEntry, i);
    if (entry.kind == BURIN_LEGEND_HEADING && other->kind == entry.kind &&
        g_str_equal(other->label, shown))
      return;
  }
  entry.label = g_steal_pointer(&shown);
  g_array_append_val(self->entries, entry);
}

void
burin_legend_add_heading(BurinLegend *self, const char *label)
{
  add_entry(self, (BurinLegendEntry){.kind = BURIN_LEGEND_HEADING}, label);
}

void
burin_legend_add_swatch(BurinLegend *self, BurinColour colour, const char *label)
{
  add_entry(self, (BurinLegendEntry){.kind = BURIN_LEGEND_SWATCH, .colour = colour}, label);
}

void
burin_legend_add_outline(BurinLegend *self, BurinColour colour, const char *label)
{
  add_entry(self, (BurinLegendEntry){.kind = BURIN_LEGEND_OUTLINE, .colour = colour}, label);
}

void
burin_legend_add_sign(BurinLegend *self, BurinColour colour, const char *sign, const char *label)
{
  add_entry(self, (BurinLegendEntry){.kind = BURIN_LEGEND_SIGN, .colour = colour, .sign = sign},
            label);
}

void
burin_legend_add_ramp(BurinLegend *self, const char *highest)
{
  add_entry(self, (BurinLegendEntry){.kind = BURIN_LEGEND_RAMP}, highest);
}

/* The room that comes before the label. */
static double
measure_key(const BurinLegendEntry *entry)
{
  if (entry->kind == BURIN_LEGEND_HEADING)
    return 0;
  if (entry->kind == BURIN_LEGEND_RAMP)
    return burin_font_measure(BURIN_FONT_ROW, RAMP_START) + RAMP_WIDTH + 2 * KEY_GAP;
  return SWATCH_SIZE + KEY_GAP;
}

static void
draw_ramp(const BurinLegend *self, cairo_t *cr, double x, double y)
{
  burin_colour_use(cr, self->theme->text, 1);
  burin_font_draw(BURIN_FONT_ROW, cr, x, y, 1, RAMP_START);
  x = round(x + burin_font_measure(BURIN_FONT_ROW, RAMP_START) + KEY_GAP);
  /* Each step reaches to the end, so that no seams show. Boxes go by the root of their heat too. */
  for (int step = 0; step < RAMP_WIDTH; step += 2) {
    double heat = sqrt(step / (RAMP_WIDTH - 2.0));

    burin_colour_use(cr, burin_theme_get_heat_colour(self->theme, heat), 1);
    cairo_rectangle(cr, x + step, y - SWATCH_SIZE / 2.0, RAMP_WIDTH - step, SWATCH_SIZE);
    cairo_fill(cr);
  }
}

static void
draw_entry(const BurinLegend *self, cairo_t *cr, const BurinLegendEntry *entry, double x, double y)
{
  BurinRect key = {x, y - SWATCH_SIZE / 2.0, SWATCH_SIZE, SWATCH_SIZE};

  burin_colour_use(cr, entry->colour, 1);
  if (entry->kind == BURIN_LEGEND_SWATCH) {
    burin_add_rounded_rect(cr, &key, 2);
    cairo_fill(cr);
  } else if (entry->kind == BURIN_LEGEND_OUTLINE) {
    burin_add_rounded_rect(cr, &key, SWATCH_SIZE);
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
  } else if (entry->kind == BURIN_LEGEND_SIGN) {
    BurinRect disc = burin_rect_grow(key, 1.5f);
    double width = burin_font_measure(BURIN_FONT_TITLE, entry->sign);

    burin_add_rounded_rect(cr, &disc, SWATCH_SIZE);
    cairo_fill(cr);
    burin_colour_use(cr, 0xffffff, 1);
    burin_font_draw(BURIN_FONT_TITLE, cr, x + (SWATCH_SIZE - width) / 2, y, 1, entry->sign);
  } else if (entry->kind == BURIN_LEGEND_RAMP) {
    draw_ramp(self, cr, x, y);
  }
  burin_colour_use(
      cr, entry->kind == BURIN_LEGEND_HEADING ? self->theme->faint_text : self->theme->text, 1);
  burin_font_draw(BURIN_FONT_ROW, cr, x + measure_key(entry), y, 1, entry->label);
}

/* Draws it too, unless @cr is NULL. A heading starts a line. */
static BurinPoint
flow(const BurinLegend *self, cairo_t *cr, BurinPoint corner, double width)
{
  BurinPoint size = {0, 0};
  double x = 0;

  for (guint i = 0; i < self->entries->len; i++) {
    const BurinLegendEntry *entry = &g_array_index(self->entries, BurinLegendEntry, i);
    double room = measure_key(entry) + burin_font_measure(BURIN_FONT_ROW, entry->label);

    if (i == 0 || entry->kind == BURIN_LEGEND_HEADING || x + room > width) {
      size.y += LINE_HEIGHT;
      x = 0;
    }
    if (cr != NULL)
      draw_entry(self, cr, entry, corner.x + x, corner.y + size.y - LINE_HEIGHT / 2.0 + 0.5);
    size.x = MAX(size.x, ceil(x + room));
    x = round(x + room + ENTRY_GAP);
  }
  return size;
}

BurinPoint
burin_legend_measure(const BurinLegend *self, double width)
{
  return flow(self, NULL, (BurinPoint){0, 0}, width);
}

void
burin_legend_draw(const BurinLegend *self, cairo_t *cr, double x, double y, double width)
{
  flow(self, cr, (BurinPoint){x, y}, width);
}
