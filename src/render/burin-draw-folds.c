/* The looks of a fold's strip: a cell for each layer, with its kind, its heat and its marks. */
#include "render/burin-draw-private.h"
#include "render/burin-fold-card.h"
#include "render/burin-font.h"

#include <math.h>

#define LEAST_MARKED_WIDTH 3
#define LEAST_LETTERED_WIDTH 7.5
#define N_LETTERS 26

static void
draw_stepper(BurinPainter *self, const BurinRect *strip, int side, gboolean is_enabled)
{
  double x = side < 0 ? strip->x - BURIN_STEPPER_WIDTH / 2.0 - 1
                      : strip->x + strip->width + BURIN_STEPPER_WIDTH / 2.0 + 1;

  burin_colour_use(self->cr, self->theme->text, is_enabled ? 1 : 0.25);
  cairo_move_to(self->cr, x + 4 * side, strip->y + strip->height / 2);
  cairo_rel_line_to(self->cr, -8 * side, -6);
  cairo_rel_line_to(self->cr, 0, 12);
  cairo_fill(self->cr);
}

static BurinRect
get_cell(const BurinRect *strip, guint index, guint n)
{
  double width = strip->width / n;
  double gap = width >= 4 ? 1 : 0;

  return (BurinRect){strip->x + index * width, strip->y, width - gap, strip->height};
}

static void
fill_rect(BurinPainter *self, BurinRect rect, BurinColour colour, double least_width)
{
  burin_colour_use(self->cr, colour, 1);
  cairo_rectangle(self->cr, rect.x, rect.y, MAX(rect.width, least_width), rect.height);
  cairo_fill(self->cr);
}

/* A layer that differs is dark, and has the letter of its kind if there is room. */
static void
draw_kind(BurinPainter *self, BurinRect cell, guint variant, gboolean has_heat)
{
  const BurinTheme *theme = self->theme;
  char letter[] = {(char)('A' + variant % N_LETTERS), '\0'};

  if (has_heat)
    cell = (BurinRect){cell.x, cell.y - 3, cell.width, 2};
  fill_rect(self, cell, burin_colour_mix(theme->group, theme->text, 0.15), 1.5);
  if (has_heat || cell.width < LEAST_LETTERED_WIDTH || variant >= N_LETTERS)
    return;
  burin_colour_use(self->cr, theme->card, 1);
  burin_font_draw(BURIN_FONT_LABEL, self->cr,
                  cell.x + (cell.width - burin_font_measure(BURIN_FONT_LABEL, letter)) / 2,
                  cell.y + cell.height / 2, 1, letter);
}

/* The gravest of the layer's marks, each with a shape of its own. */
static void
draw_layer_mark(BurinPainter *self, const BurinRect *cell, guint flags)
{
  const BurinTheme *theme = self->theme;
  BurinPoint centre = burin_rect_centre(cell);
  BurinRect ring = {cell->x, cell->y - 1, MAX(cell->width, LEAST_MARKED_WIDTH), cell->height + 2};
  BurinColour colour;
  const char *sign = burin_marks_get_sign(flags, theme, &colour);

  if (flags & (BURIN_MARK_CURRENT | BURIN_MARK_FOUND | BURIN_MARK_SELECTED)) {
    gboolean is_current = (flags & BURIN_MARK_CURRENT) != 0;

    burin_colour_use(
        self->cr, is_current || !(flags & BURIN_MARK_SELECTED) ? theme->warning : theme->accent, 1);
    cairo_rectangle(self->cr, ring.x, ring.y, ring.width, ring.height);
    cairo_set_line_width(self->cr, is_current ? 3 : 1.5);
    cairo_stroke(self->cr);
  }
  if (sign == NULL)
    return;
  burin_colour_use(self->cr, colour, 1);
  cairo_arc(self->cr, centre.x, centre.y, 5, 0, 2 * G_PI);
  cairo_fill(self->cr);
  burin_colour_use(self->cr, 0xffffff, 1);
  burin_font_draw(BURIN_FONT_TITLE, self->cr,
                  centre.x - 0.4 * burin_font_measure(BURIN_FONT_TITLE, sign), centre.y, 0.8, sign);
}

void
burin_painter_draw_strip(BurinPainter *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  const BurinTheme *theme = self->theme;
  BurinRect place = burin_scene_get_strip(self->scene, index);
  BurinRect strip = burin_painter_place(self, &place);
  guint n = item->fold->children->len;
  g_autofree BurinLayerMarks *marks = burin_fold_dup_marks(item->fold, self->marks);
  double most = 0;

  for (guint i = 0; i < n; i++)
    most = MAX(most, marks[i].heat);
  for (guint i = 0; i < n; i++) {
    BurinRect cell = get_cell(&strip, i, n);
    double bar = most > 0 ? cell.height * marks[i].heat / most : 0;

    fill_rect(self, cell, burin_colour_mix(theme->card, theme->group, most > 0 ? 0.1 : 0.3), 0);
    if (bar > 0)
      fill_rect(self, (BurinRect){cell.x, cell.y + cell.height - bar, cell.width, bar},
                burin_colour_mix(theme->card, theme->text, 0.6), 0);
  }
  for (guint i = 0; i < n; i++) {
    guint variant = ((const BurinScope *)item->fold->children->pdata[i])->variant;

    if (variant != 0)
      draw_kind(self, get_cell(&strip, i, n), variant, most > 0);
  }
  if (item->open) {
    BurinRect cell = get_cell(&strip, item->first_layer, n);

    fill_rect(self, (BurinRect){cell.x, cell.y + cell.height + 1, cell.width, 4}, theme->accent,
              LEAST_MARKED_WIDTH);
    draw_stepper(self, &strip, -1, item->first_layer > 0);
    draw_stepper(self, &strip, 1, item->first_layer + 1 < n);
  }
  for (guint i = 0; i < n; i++) {
    BurinRect cell = get_cell(&strip, i, n);

    draw_layer_mark(self, &cell, marks[i].flags);
  }
}
