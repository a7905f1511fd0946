/* The looks of the badges that stand for quantise pairs, with the marks of the nodes inside. */
#include "render/burin-badges.h"
#include "render/burin-draw-private.h"
#include "render/burin-font.h"

#include <math.h>

#define FADED_ALPHA 0.25

static guint
flags_of(const BurinMarks *marks, gpointer node)
{
  guint id = node != NULL ? burin_object_get_id(node) : G_MAXUINT;

  return marks != NULL && id < marks->n_ids ? marks->flags[id] : 0;
}

static float
heat_of(const BurinMarks *marks, gpointer node)
{
  guint id = node != NULL ? burin_object_get_id(node) : G_MAXUINT;

  return marks != NULL && marks->heat != NULL && id < marks->n_ids ? marks->heat[id] : 0;
}

guint
burin_badge_get_flags(const BurinBadge *self, const BurinMarks *marks)
{
  return flags_of(marks, self->pair.quantise) | flags_of(marks, self->pair.dequantise);
}

float
burin_badge_get_heat(const BurinBadge *self, const BurinMarks *marks)
{
  return heat_of(marks, self->pair.quantise) + heat_of(marks, self->pair.dequantise);
}

static void
draw_pill(BurinPainter *self, const BurinBadge *badge, const BurinRect *rect, double alpha)
{
  const BurinTheme *theme = self->theme;
  BurinColour colour = burin_theme_get_category_colour(theme, BURIN_CATEGORY_QUANTIZATION);
  double width = burin_font_measure(BURIN_FONT_LABEL, badge->text);

  if (self->heat != NULL)
    colour = burin_theme_get_heat_colour(
        theme,
        self->hottest > 0 ? sqrtf(burin_badge_get_heat(badge, self->marks) / self->hottest) : 0);
  burin_add_rounded_rect(self->cr, rect, BURIN_BADGE_HEIGHT);
  burin_colour_use(self->cr, burin_colour_mix(theme->card, colour, self->heat != NULL ? 0.4 : 0.2),
                   alpha);
  cairo_fill_preserve(self->cr);
  burin_colour_use(self->cr, colour, alpha);
  cairo_set_line_width(self->cr, 1);
  cairo_stroke(self->cr);
  burin_colour_use(self->cr, theme->text, alpha);
  burin_font_draw(BURIN_FONT_LABEL, self->cr, rect->x + (rect->width - width) / 2,
                  rect->y + rect->height / 2, 1, badge->text);
}

/* From afar the badge is left out, but never a problem or a breakpoint inside it. */
static void
draw_badge(BurinPainter *self, const BurinBadge *badge, BurinRect rect)
{
  guint flags = burin_badge_get_flags(badge, self->marks);

  rect = burin_painter_place(self, &rect);
  if (self->zoom >= BURIN_ZOOM_FOR_ROWS)
    draw_pill(self, badge, &rect, self->fading && !(flags & BURIN_MARK_LIT) ? FADED_ALPHA : 1);
  burin_painter_draw_marks_on(self, rect, flags & ~BURIN_MARK_DONE);
}

void
burin_painter_draw_badges(BurinPainter *self)
{
  const BurinScene *scene = self->scene;

  if (scene->badges->len == 0)
    return;
  BURIN_SCENE_FOR_EACH (n, scene, BURIN_PART_LABELS, &self->area)
    if (burin_scene_net(scene, n)->badge != NULL &&
        burin_layout_net(scene->layout, n)->label.width > 0)
      draw_badge(self, burin_scene_net(scene, n)->badge, burin_scene_get_net_badge_rect(scene, n));
  BURIN_SCENE_FOR_EACH (i, scene, BURIN_PART_BOXES, &self->area) {
    const BurinItem *item = burin_scene_item(scene, i);

    for (guint r = 0; r < item->n_rows; r++)
      if (burin_scene_row(scene, item, r)->badge != NULL)
        draw_badge(self, burin_scene_row(scene, item, r)->badge,
                   burin_scene_get_row_badge_rect(scene, i, r));
  }
}
