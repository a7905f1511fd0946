/* The looks of nodes, groups, inputs and outputs, and of the marks on them. */
#include "render/burin-badges.h"
#include "render/burin-draw-private.h"
#include "render/burin-fold-card.h"
#include "render/burin-font.h"
#include "render/burin-scene-colours.h"

#include <math.h>

#define RADIUS 6
#define FRAME_RADIUS 10
#define FRAME_TINT 0.045
#define WHITE 0xffffff
#define LEGIBLE_PIXELS 11.0
#define BADGE_RADIUS 7.5

static gboolean
is_faded(const BurinPainter *self, int index)
{
  return self->fading && !(self->flags[index] & BURIN_MARK_LIT);
}

BurinColour
burin_painter_get_colour(const BurinPainter *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  const BurinTheme *theme = self->theme;

  if (self->heat != NULL && !item->open && item->kind < BURIN_ITEM_LAYERS)
    return burin_theme_get_heat_colour(theme, self->heat[index]);
  if (item->minor && (self->flags[index] & BURIN_MARK_SELECTED))
    return burin_theme_get_category_colour(theme, item->category);
  return burin_scene_get_item_colour(self->scene, item, theme);
}

/* On whole pixels, so that its edges are sharp. */
static BurinRect
place_box(const BurinPainter *self, int index)
{
  BurinRect rect = burin_painter_place(self, burin_scene_rect(self->scene, index));
  double pixel = self->pixel;

  return (BurinRect){round(rect.x / pixel) * pixel, round(rect.y / pixel) * pixel,
                     round(rect.width / pixel) * pixel, round(rect.height / pixel) * pixel};
}

static void
draw_plate(BurinPainter *self, const BurinRect *rect, double radius, BurinColour fill,
           BurinColour border, double width)
{
  width = MAX(1, round(width / self->pixel)) * self->pixel;

  BurinRect inner = burin_rect_grow(*rect, -width);

  burin_colour_use(self->cr, border, 1);
  burin_add_rounded_rect(self->cr, rect, radius);
  cairo_fill(self->cr);
  if (fill == border)
    return;
  burin_colour_use(self->cr, fill, 1);
  burin_add_rounded_rect(self->cr, &inner, MAX(0, radius - width));
  cairo_fill(self->cr);
}

static void
draw_expander(BurinPainter *self, double x, double y, double scale, gboolean open)
{
  cairo_t *cr = self->cr;

  cairo_set_line_width(cr, 1.6 * scale);
  if (open) {
    cairo_move_to(cr, x, y - 2 * scale);
    cairo_rel_line_to(cr, 4 * scale, 4 * scale);
    cairo_rel_line_to(cr, 4 * scale, -4 * scale);
  } else {
    cairo_move_to(cr, x + 2 * scale, y - 4 * scale);
    cairo_rel_line_to(cr, 4 * scale, 4 * scale);
    cairo_rel_line_to(cr, -4 * scale, 4 * scale);
  }
  cairo_stroke(cr);
}

static void
draw_header(BurinPainter *self, const BurinItem *item, const BurinRect *rect, BurinColour ink,
            double margin)
{
  BurinFont font = item->minor ? BURIN_FONT_ROW : BURIN_FONT_TITLE;
  double x = rect->x + margin;
  double y = rect->y + MIN(rect->height, BURIN_HEADER_HEIGHT) / 2;

  burin_colour_use(self->cr, ink, 1);
  if (item->key != NULL) {
    draw_expander(self, x, y, 1, item->open);
    x += BURIN_EXPANDER_WIDTH;
  } else if (item->caption == NULL && item->n_rows == 0) {
    x = rect->x + (rect->width - burin_font_measure(font, item->title)) / 2;
  }
  burin_font_draw(font, self->cr, x, y, 1, item->title);
  if (item->caption == NULL)
    return;
  burin_colour_use(self->cr, ink, 0.8);
  burin_font_draw(BURIN_FONT_ROW, self->cr,
                  rect->x + rect->width - margin -
                      burin_font_measure(BURIN_FONT_ROW, item->caption),
                  y, 1, item->caption);
}

/* From afar the title is all there is, and it grows to stay legible for as long as it fits. */
static void
draw_far_title(BurinPainter *self, const BurinItem *item, const BurinRect *rect, BurinColour ink)
{
  double width = burin_font_measure(BURIN_FONT_TITLE, item->title);
  double size = burin_font_get_size(BURIN_FONT_TITLE);
  double scale = MIN(LEGIBLE_PIXELS / (size * self->zoom),
                     MIN((rect->width - 8) / MAX(width, 1), rect->height / (1.2 * size)));
  /* Whole pixel sizes, so that few sets of glyphs have to be rasterised. */
  double pixels = floor(scale * size * self->zoom);

  if (pixels < 4)
    return;
  scale = pixels / (size * self->zoom);
  burin_colour_use(self->cr, ink, 1);
  burin_font_draw(BURIN_FONT_TITLE, self->cr, rect->x + (rect->width - width * scale) / 2,
                  rect->y + rect->height / 2, scale, item->title);
}

static void
draw_rows(BurinPainter *self, const BurinItem *item, const BurinRect *rect)
{
  const BurinTheme *theme = self->theme;
  const BurinMarks *marks = self->marks;

  for (guint i = 0; i < item->n_rows; i++) {
    const BurinRow *row = burin_scene_row(self->scene, item, i);
    double y = rect->y + BURIN_HEADER_HEIGHT + BURIN_ROW_PADDING + (i + 0.5) * BURIN_ROW_HEIGHT;
    double x = rect->x + BURIN_TEXT_MARGIN;

    if (row->kind == BURIN_ROW_CONSTANT && marks != NULL && row->value < marks->n_ids &&
        (marks->flags[row->value] & BURIN_MARK_SELECTED)) {
      BurinRect band = {rect->x + 3, y - BURIN_ROW_HEIGHT / 2., rect->width - 6, BURIN_ROW_HEIGHT};
      burin_colour_use(self->cr, theme->accent, 0.25);
      burin_add_rounded_rect(self->cr, &band, 4);
      cairo_fill(self->cr);
    }

    g_autofree char *sum = NULL;
    g_autofree char *spread = NULL;

    if (row->kind == BURIN_ROW_SPREAD && self->heat != NULL)
      burin_fold_describe_heat(item->fold, marks, &sum, &spread);

    const char *name = sum != NULL ? sum : row->name;
    const char *text = sum != NULL ? spread : row->text;
    gboolean is_faint = row->kind == BURIN_ROW_TEXT || row->kind == BURIN_ROW_ATTRIBUTE ||
                        (row->kind == BURIN_ROW_SPREAD && sum == NULL);

    burin_colour_use(self->cr, is_faint ? theme->faint_text : theme->text, 1);
    burin_font_draw(BURIN_FONT_ROW, self->cr, x, y, 1, name);
    if (name[0] != '\0')
      x += rect->width - 2 * BURIN_TEXT_MARGIN - burin_font_measure(BURIN_FONT_ROW, text) -
           burin_badge_get_room(row->badge);
    burin_font_draw(BURIN_FONT_ROW, self->cr, x, y, 1, text);
  }
}

static void
draw_node(BurinPainter *self, const BurinItem *item, const BurinRect *rect, BurinColour colour)
{
  const BurinTheme *theme = self->theme;
  gboolean quiet = item->minor && self->heat == NULL;
  BurinColour head = quiet ? burin_colour_mix(theme->card, colour, 0.16) : colour;
  BurinColour ink = quiet ? theme->faint_text : WHITE;

  draw_plate(self, rect, RADIUS, head, quiet ? theme->border : colour, 1);
  if (self->zoom < BURIN_ZOOM_FOR_ROWS) {
    draw_far_title(self, item, rect, ink);
    return;
  }
  if (item->n_rows > 0) {
    BurinRect body = burin_rect_grow(*rect, -MAX(1, round(1 / self->pixel)) * self->pixel);
    double header = round((BURIN_HEADER_HEIGHT - 1) / self->pixel) * self->pixel;

    body.y += header;
    body.height -= header;
    burin_colour_use(self->cr, theme->card, 1);
    burin_add_rounded_rect(self->cr, &body, RADIUS - 1);
    cairo_rectangle(self->cr, body.x, body.y, body.width, RADIUS);
    cairo_fill(self->cr);
    draw_rows(self, item, rect);
  }
  draw_header(self, item, rect, ink, BURIN_TEXT_MARGIN);
}

/* What the scope is made of, as a bar in the colours of its nodes. */
static void
draw_shares(BurinPainter *self, const BurinItem *item, const BurinRect *rect)
{
  BurinRect bar = {rect->x + BURIN_TEXT_MARGIN, rect->y + rect->height - 9,
                   rect->width - 2 * BURIN_TEXT_MARGIN, 3};
  double total = 0;
  double x = bar.x;

  for (int c = 0; c < BURIN_MAX_SHARES; c++)
    total += item->shares[c];
  for (int c = 0; total > 0 && c < BURIN_MAX_SHARES; c++) {
    double width = bar.width * item->shares[c] / total;
    if (width == 0)
      continue;
    burin_colour_use(self->cr, burin_scene_get_share_colour(self->scene, c, self->theme), 1);
    cairo_rectangle(self->cr, x, bar.y, width, bar.height);
    cairo_fill(self->cr);
    x += width;
  }
}

static void
draw_closed_scope(BurinPainter *self, const BurinItem *item, const BurinRect *rect,
                  BurinColour colour)
{
  const BurinTheme *theme = self->theme;
  gboolean is_tinted = self->heat != NULL || item->arithmetic != BURIN_ARITHMETIC_NONE;
  BurinColour fill = burin_colour_mix(theme->card, colour, is_tinted ? 0.45 : 0.09);
  BurinColour border = burin_colour_mix(theme->card, colour, 0.7);
  BurinRect behind = {rect->x + 3, rect->y + 3, rect->width, rect->height};
  BurinRect farther = {rect->x + 6, rect->y + 6, rect->width, rect->height};

  if (item->folds)
    draw_plate(self, &farther, RADIUS + 2, fill, burin_colour_mix(fill, border, 0.5), 1);
  draw_plate(self, &behind, RADIUS + 2, fill, burin_colour_mix(fill, border, 0.5), 1);
  draw_plate(self, rect, RADIUS + 2, fill, border, 1);
  if (self->zoom < BURIN_ZOOM_FOR_ROWS) {
    draw_far_title(self, item, rect, theme->text);
    return;
  }
  draw_header(self, item, rect, theme->text, BURIN_TEXT_MARGIN);
  draw_rows(self, item, rect);
  draw_shares(self, item, rect);
}

/* Hidden layers, or a note. */
static void
draw_plain_card(BurinPainter *self, const BurinItem *item, const BurinRect *rect)
{
  const BurinTheme *theme = self->theme;
  gboolean is_note = item->kind == BURIN_ITEM_NOTE;
  BurinColour fill = is_note ? theme->note : burin_colour_mix(theme->card, theme->group, 0.09);
  BurinColour border = burin_colour_mix(fill, theme->text, 0.25);
  BurinRect behind = {rect->x + 3, rect->y + 3, rect->width, rect->height};

  if (!is_note)
    draw_plate(self, &behind, RADIUS, fill, border, 1);
  draw_plate(self, rect, is_note ? 2 : RADIUS, fill, border, 1);
  if (self->zoom < BURIN_ZOOM_FOR_ROWS) {
    draw_far_title(self, item, rect, theme->faint_text);
    return;
  }
  draw_header(self, item, rect, theme->faint_text, BURIN_TEXT_MARGIN);
  draw_rows(self, item, rect);
}

static void
draw_value(BurinPainter *self, const BurinItem *item, const BurinRect *rect, BurinColour colour)
{
  const BurinTheme *theme = self->theme;
  BurinColour ink = burin_colour_mix(colour, theme->text, 0.3);
  double radius = item->kind == BURIN_ITEM_WEIGHT ? 2 : rect->height / 2;
  BurinColour fill = burin_colour_mix(theme->card, colour, 0.13);

  if (item->kind == BURIN_ITEM_OUTER || item->kind == BURIN_ITEM_MISSING) {
    static const double dashes[] = {4, 3};

    draw_plate(self, rect, radius, fill, fill, 1);
    burin_colour_use(self->cr, colour, 1);
    burin_add_rounded_rect(self->cr, rect, radius);
    cairo_set_line_width(self->cr, 1.2);
    cairo_set_dash(self->cr, dashes, G_N_ELEMENTS(dashes), 0);
    cairo_stroke(self->cr);
    cairo_set_dash(self->cr, NULL, 0, 0);
  } else {
    /* An output has a double border, so that it differs from an input in more than colour. */
    BurinRect inner = burin_rect_grow(*rect, -2.5);
    BurinRect behind = {rect->x + 4, rect->y + 3, rect->width, rect->height};

    if (item->members != NULL)
      draw_plate(self, &behind, radius, fill, burin_colour_mix(fill, colour, 0.6), 1);
    draw_plate(self, rect, radius, fill, colour, item->kind == BURIN_ITEM_INPUT ? 1.6 : 1);
    if (item->kind == BURIN_ITEM_OUTPUT)
      draw_plate(self, &inner, radius, fill, colour, 1);
  }
  if (self->zoom < BURIN_ZOOM_FOR_ROWS)
    draw_far_title(self, item, rect, ink);
  else
    draw_header(self, item, rect, ink, BURIN_TEXT_MARGIN + 4);
}

void
burin_painter_draw_box(BurinPainter *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  BurinRect rect = place_box(self, index);
  BurinColour colour = burin_painter_get_colour(self, index);

  if (item->kind == BURIN_ITEM_NODE)
    draw_node(self, item, &rect, colour);
  else if (item->kind == BURIN_ITEM_SCOPE)
    draw_closed_scope(self, item, &rect, colour);
  else if (item->kind < BURIN_ITEM_INPUT)
    draw_plain_card(self, item, &rect);
  else
    draw_value(self, item, &rect, colour);
  if (item->folds && self->zoom >= BURIN_ZOOM_FOR_ROWS)
    burin_painter_draw_strip(self, index);
  if (is_faded(self, index)) {
    BurinRect veil = burin_rect_grow(rect, 1);
    burin_colour_use(self->cr, self->theme->background, 0.78);
    burin_add_rounded_rect(self->cr, &veil, RADIUS);
    cairo_fill(self->cr);
  }
}

/* Nested groups take two tints in turn, as adding them up would darken the deep ones. */
BurinColour
burin_painter_get_ground(const BurinPainter *self, int index)
{
  int depth = 0;

  for (; index >= 0; index = burin_scene_parent(self->scene, index))
    depth++;
  return burin_colour_mix(self->theme->background, self->theme->group,
                          depth == 0       ? 0
                          : depth % 2 == 1 ? FRAME_TINT
                                           : 2 * FRAME_TINT);
}

void
burin_painter_draw_frame(BurinPainter *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  BurinRect rect = place_box(self, index);
  BurinColour ground = burin_painter_get_ground(self, index);
  gboolean is_node = item->kind == BURIN_ITEM_NODE;

  if (MIN(rect.width, rect.height) < 3 * self->pixel)
    return;
  burin_add_rounded_rect(self->cr, &rect, FRAME_RADIUS);
  burin_colour_use(self->cr, ground, 1);
  cairo_fill(self->cr);
  rect = burin_rect_grow(rect, -self->pixel / 2);
  burin_add_rounded_rect(self->cr, &rect, FRAME_RADIUS);
  burin_colour_use(self->cr, burin_painter_get_colour(self, index), is_node ? 0.9 : 0.35);
  cairo_set_line_width(self->cr, MAX(is_node ? 1.6 : 1, self->pixel));
  cairo_stroke(self->cr);
}

/* Drawn after the wires, which pass behind it. */
void
burin_painter_draw_frame_title(BurinPainter *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  const BurinRect *frame = burin_scene_rect(self->scene, index);
  BurinColour colour = burin_painter_get_colour(self, index);
  gboolean is_node = item->kind == BURIN_ITEM_NODE;
  double size = burin_font_get_size(BURIN_FONT_TITLE);
  double width = burin_font_measure(BURIN_FONT_TITLE, item->title) +
                 (item->key != NULL ? BURIN_EXPANDER_WIDTH : 0);
  double scale = 1;

  if (self->zoom < BURIN_ZOOM_FOR_ROWS) {
    /* It may outgrow the header where that hides no other title. */
    int parent = burin_scene_parent(self->scene, index);
    double clearance =
        parent < 0 ? G_MAXFLOAT : frame->y - burin_scene_rect(self->scene, parent)->y;
    double pixels = MIN(LEGIBLE_PIXELS, floor((frame->width - 16) / width * size * self->zoom));

    if (pixels < 7 || frame->height * self->zoom < 40 || clearance * self->zoom < 14)
      return;
    scale = pixels / (size * self->zoom);
  }

  BurinRect plate = burin_painter_place(
      self, &(BurinRect){frame->x + 4, frame->y + 4, (width + 12) * scale, 19 * scale});
  double x = plate.x + 6 * scale;
  double y = plate.y + plate.height / 2;

  burin_colour_use(self->cr, is_node ? colour : burin_painter_get_ground(self, index),
                   is_node ? 1 : 0.92);
  burin_add_rounded_rect(self->cr, &plate, RADIUS);
  cairo_fill(self->cr);
  burin_colour_use(self->cr, is_node ? WHITE : burin_colour_mix(colour, self->theme->text, 0.35),
                   1);
  if (item->key != NULL) {
    draw_expander(self, x, y, scale, TRUE);
    x += BURIN_EXPANDER_WIDTH * scale;
  }
  burin_font_draw(BURIN_FONT_TITLE, self->cr, x, y, scale, item->title);
  if (self->zoom < BURIN_ZOOM_FOR_ROWS || item->n_rows == 0)
    return;

  BurinRect rows = burin_painter_place(self, frame);

  rows.width = item->card_width;
  for (guint i = 0; i < item->n_rows; i++) {
    const BurinRow *row = burin_scene_row(self->scene, item, i);
    rows.width = MAX(rows.width, burin_font_measure(BURIN_FONT_ROW, row->name) +
                                     burin_font_measure(BURIN_FONT_ROW, row->text) +
                                     burin_badge_get_room(row->badge) + 3 * BURIN_TEXT_MARGIN);
  }
  burin_colour_use(self->cr, burin_painter_get_ground(self, index), 0.92);
  cairo_rectangle(self->cr, rows.x + 4, rows.y + BURIN_HEADER_HEIGHT, rows.width - 8,
                  (item->n_rows + 1.5 * item->folds) * BURIN_ROW_HEIGHT + 2 * BURIN_ROW_PADDING);
  cairo_fill(self->cr);
  draw_rows(self, item, &rows);
  if (item->folds)
    burin_painter_draw_strip(self, index);
}

static void
draw_ring(BurinPainter *self, BurinRect rect, BurinColour colour, double width)
{
  double scale = MAX(1, 0.75 / self->zoom);

  rect = burin_rect_grow(rect, (1.5 + width / 2) * scale);
  burin_colour_use(self->cr, colour, 1);
  burin_add_rounded_rect(self->cr, &rect, RADIUS + 3);
  cairo_set_line_width(self->cr, width * scale);
  cairo_stroke(self->cr);
}

/* Every badge has its own sign as well as its own colour. */
static void
draw_badge(BurinPainter *self, double x, double y, BurinColour colour, const char *sign)
{
  double scale = MAX(1, 0.6 / self->zoom);
  cairo_t *cr = self->cr;

  cairo_arc(cr, x, y, BADGE_RADIUS * scale, 0, 2 * G_PI);
  burin_colour_use(cr, colour, 1);
  cairo_fill_preserve(cr);
  burin_colour_use(cr, self->theme->background, 1);
  cairo_set_line_width(cr, 1.5 * scale);
  cairo_stroke(cr);
  burin_colour_use(cr, WHITE, 1);
  if (sign != NULL) {
    burin_font_draw(BURIN_FONT_TITLE, cr,
                    x - burin_font_measure(BURIN_FONT_TITLE, sign) * scale / 2, y, scale, sign);
    return;
  }
  cairo_move_to(cr, x - 3.5 * scale, y);
  cairo_rel_line_to(cr, 2.5 * scale, 2.8 * scale);
  cairo_rel_line_to(cr, 4.5 * scale, -5.3 * scale);
  cairo_stroke(cr);
}

static void
draw_pointer(BurinPainter *self, const BurinRect *rect, BurinColour colour)
{
  double scale = MAX(1, 0.75 / self->zoom);

  burin_colour_use(self->cr, colour, 1);
  cairo_move_to(self->cr, rect->x - 8 * scale,
                rect->y + MIN(rect->height, BURIN_HEADER_HEIGHT) / 2);
  cairo_rel_line_to(self->cr, -12 * scale, -8 * scale);
  cairo_rel_line_to(self->cr, 0, 16 * scale);
  cairo_fill(self->cr);
}

void
burin_painter_draw_marks(BurinPainter *self, int index)
{
  BurinRect rect = place_box(self, index);

  burin_painter_draw_marks_on(self, rect, self->flags[index]);
  if (burin_scene_item(self->scene, index)->differs)
    draw_badge(self, rect.x + rect.width, rect.y + rect.height / 2, self->theme->group, "≠");
}

const char *
burin_marks_get_sign(guint flags, const BurinTheme *theme, BurinColour *colour)
{
  const struct {
    guint flags;
    BurinColour colour;
    const char *sign;
  } signs[] = {
      {BURIN_MARK_ERROR | BURIN_MARK_FAILED, theme->error, "×"},
      {BURIN_MARK_BREAKPOINT, theme->error, "·"},
      {BURIN_MARK_WARNING, theme->warning, "!"},
      {BURIN_MARK_CHANGED, theme->warning, "~"},
      {BURIN_MARK_ADDED, theme->success, "+"},
      {BURIN_MARK_REMOVED, theme->error, "-"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(signs); i++) {
    *colour = signs[i].colour;
    if (flags & signs[i].flags)
      return signs[i].sign;
  }
  return NULL;
}

static void
draw_sign(BurinPainter *self, double x, double y, guint flags)
{
  BurinColour colour;
  const char *sign = burin_marks_get_sign(flags, self->theme, &colour);

  if (sign != NULL)
    draw_badge(self, x, y, colour, sign);
}

/* What is removed has a broken ring, which tells it from what is added at any zoom. */
static void
draw_difference_ring(BurinPainter *self, BurinRect rect, gboolean is_added)
{
  double dash = 5 * MAX(1, 0.75 / self->zoom);

  cairo_set_dash(self->cr, &dash, is_added ? 0 : 1, 0);
  draw_ring(self, rect, is_added ? self->theme->success : self->theme->error, 2);
  cairo_set_dash(self->cr, NULL, 0, 0);
}

void
burin_painter_draw_marks_on(BurinPainter *self, BurinRect rect, guint flags)
{
  const BurinTheme *theme = self->theme;
  double right = rect.x + rect.width;
  double bottom = rect.y + rect.height;

  if (flags & (BURIN_MARK_CURRENT | BURIN_MARK_FAILED)) {
    BurinColour colour = flags & BURIN_MARK_FAILED ? theme->error : theme->warning;
    draw_ring(self, burin_rect_grow(rect, flags & BURIN_MARK_SELECTED ? 3 : 0), colour, 3);
    draw_pointer(self, &rect, colour);
  } else if (flags & (BURIN_MARK_FOUND | BURIN_MARK_CHANGED)) {
    draw_ring(self, rect, theme->warning, 2);
  } else if (flags & (BURIN_MARK_ADDED | BURIN_MARK_REMOVED)) {
    draw_difference_ring(self, rect, (flags & BURIN_MARK_ADDED) != 0);
  }
  if (flags & BURIN_MARK_SELECTED)
    draw_ring(self, rect, theme->accent, 2.5);

  draw_sign(self, right, rect.y,
            flags & (BURIN_MARK_ERROR | BURIN_MARK_FAILED | BURIN_MARK_WARNING));
  draw_sign(self, rect.x, rect.y, flags & BURIN_MARK_BREAKPOINT);
  draw_sign(self, rect.x, bottom,
            flags & (BURIN_MARK_CHANGED | BURIN_MARK_ADDED | BURIN_MARK_REMOVED));
  if ((flags & BURIN_MARK_DONE) && self->zoom >= BURIN_ZOOM_FOR_ARROWS)
    draw_badge(self, right, bottom, theme->success, NULL);
}
