/* Paints the part of a scene that is on view: its frames, wires and labels, and then its boxes. */

#include "render/burin-badges.h"
#include "render/burin-draw-private.h"
#include "render/burin-font.h"

#include <math.h>

#define OVERHANG 40
#define ARROW_LENGTH 7.0
#define ARROW_WIDTH 3.3
#define WIRES_PER_STROKE 48 /* cairo is slow on one path with many crossings */
#define FAR 4096

typedef enum { WIRE_FADED, WIRE_MINOR, WIRE_PLAIN, WIRE_SELECTED, N_WIRE_STYLES } WireStyle;

void
burin_add_rounded_rect(cairo_t *cr, const BurinRect *rect, double radius)
{
  double r = MIN(radius, MIN(rect->width, rect->height) / 2);
  double k = 0.448 * r;
  double left = rect->x;
  double top = rect->y;
  double right = left + rect->width;
  double bottom = top + rect->height;

  cairo_move_to(cr, left + r, top);
  cairo_line_to(cr, right - r, top);
  cairo_curve_to(cr, right - k, top, right, top + k, right, top + r);
  cairo_line_to(cr, right, bottom - r);
  cairo_curve_to(cr, right, bottom - k, right - k, bottom, right - r, bottom);
  cairo_line_to(cr, left + r, bottom);
  cairo_curve_to(cr, left + k, bottom, left, bottom - k, left, bottom - r);
  cairo_line_to(cr, left, top + r);
  cairo_curve_to(cr, left, top + k, left + k, top, left + r, top);
  cairo_close_path(cr);
}

static BurinPoint
place_point(const BurinPainter *self, BurinPoint point)
{
  double far = FAR * MAX(1, self->pixel) + 8 * MAX(self->area.width, self->area.height);

  return (BurinPoint){CLAMP(point.x - self->origin.x, -far, far),
                      CLAMP(point.y - self->origin.y, -far, far)};
}

BurinRect
burin_painter_place(const BurinPainter *self, const BurinRect *rect)
{
  return burin_rect_between(
      place_point(self, (BurinPoint){rect->x, rect->y}),
      place_point(self, (BurinPoint){rect->x + rect->width, rect->y + rect->height}));
}

static guint
join_flags(const BurinMarks *marks, const GPtrArray *objects)
{
  guint flags = 0;

  for (guint i = 0; i < objects->len; i++)
    if (burin_object_get_id(objects->pdata[i]) < marks->n_ids)
      flags |= marks->flags[burin_object_get_id(objects->pdata[i])];
  return flags;
}

/* A scope has run when its last node has. */
static guint
get_done(const BurinMarks *marks, const BurinScope *scope)
{
  guint last = burin_object_get_id(scope->nodes->pdata[scope->nodes->len - 1]);

  return last < marks->n_ids ? marks->flags[last] & BURIN_MARK_DONE : 0;
}

/* Moves the marks from ids to the items that show or hide them. */
void
burin_painter_resolve_marks(BurinPainter *self)
{
  const BurinScene *scene = self->scene;
  const BurinMarks *marks = self->marks;
  float hottest = 0;

  self->flags = g_new0(guint16, scene->items->len + 1);
  if (marks == NULL)
    return;
  if (marks->heat != NULL)
    self->heat = g_new0(float, scene->items->len + 1);
  for (guint id = 0; id < MIN(marks->n_ids, scene->n_ids); id++) {
    int index = scene->item_of[id];
    guint16 flags = marks->flags[id];

    self->fading |= (flags & BURIN_MARK_LIT) != 0;
    if (index < 0 || (flags == 0 && marks->heat == NULL))
      continue;

    const BurinItem *item = burin_scene_item(scene, index);
    gpointer object = burin_model_lookup(scene->model, id);
    const BurinBadge *badge = burin_scene_get_badge(scene, id);

    /* A badge that is on view shows its own marks. */
    if (badge != NULL && badge->text != NULL) {
      hottest = MAX(hottest, burin_badge_get_heat(badge, marks));
      continue;
    }
    /* A selected value shows on its wires, and a done constant says nothing of its user. */
    if (BURIN_IS_VALUE(object))
      flags &= BURIN_MARKS_OF_VALUES;
    else if (item->id != id && !BURIN_IS_DECLARATION(object))
      flags &= ~BURIN_MARK_DONE;
    self->flags[index] |= flags;
    /* Beside the sum of the hidden layers, every node of the open one would look cold. */
    if (marks->heat != NULL && !item->open && item->kind != BURIN_ITEM_LAYERS) {
      self->heat[index] += marks->heat[id];
      hottest = MAX(hottest, self->heat[index]);
    }
  }
  for (guint i = 0; i < scene->items->len; i++) {
    const BurinItem *item = burin_scene_item(scene, i);
    guint id = item->id;

    if (item->scope != NULL) {
      if (!item->open)
        self->flags[i] |= get_done(marks, item->scope);
      if (g_strcmp0(item->key, marks->scope) == 0)
        self->flags[i] |= BURIN_MARK_SELECTED;
    } else if (item->members != NULL) {
      self->flags[i] |= join_flags(marks, item->members);
    } else if (item->kind == BURIN_ITEM_LAYERS) {
      self->flags[i] |=
          get_done(marks, item->fold->children->pdata[item->first_layer + item->n_layers - 1]);
    } else if (id != 0 && id < marks->n_ids) {
      self->flags[i] |= marks->flags[id];
    }
    if (hottest > 0)
      self->heat[i] = sqrtf(self->heat[i] / hottest);
  }
  self->hottest = hottest;
}

void
burin_painter_clear(BurinPainter *self)
{
  g_free(self->flags);
  g_free(self->heat);
}

static guint
value_flags(const BurinPainter *self, int net)
{
  const BurinNet *about = burin_scene_net(self->scene, net);

  if (self->marks == NULL || about->value == 0 || about->value >= self->marks->n_ids)
    return 0;
  return about->bundle != NULL ? join_flags(self->marks, about->bundle)
                               : self->marks->flags[about->value];
}

static WireStyle
style_of_net(const BurinPainter *self, int net, int edge)
{
  const BurinLayout *layout = self->scene->layout;
  int source = burin_layout_net(layout, net)->source;
  guint flags = value_flags(self, net);

  if (flags & BURIN_MARK_SELECTED)
    return WIRE_SELECTED;
  if (self->fading && !(flags & BURIN_MARK_LIT))
    return WIRE_FADED;
  if ((self->flags[source] & BURIN_MARK_SELECTED) ||
      (edge >= 0 && (self->flags[burin_layout_edge(layout, edge)->sink] & BURIN_MARK_SELECTED)))
    return WIRE_SELECTED;
  return burin_scene_net(self->scene, net)->minor ? WIRE_MINOR : WIRE_PLAIN;
}

static BurinColour
colour_of_style(const BurinPainter *self, WireStyle style)
{
  const BurinTheme *theme = self->theme;
  BurinColour colours[] = {burin_colour_mix(theme->faint_wire, theme->background, 0.6),
                           theme->faint_wire, theme->wire, theme->accent};

  return colours[style];
}

/* Moves straight wires onto whole pixels. */
static BurinPoint
snap(const BurinPainter *self, BurinPoint point)
{
  float *across = self->scene->layout->direction == BURIN_DIRECTION_DOWN ? &point.x : &point.y;

  point = place_point(self, point);
  *across = (floor(*across / self->pixel) + 0.5) * self->pixel;
  return point;
}

static void
add_wire(BurinPainter *self, const BurinLayoutWire *wire)
{
  BurinLayoutWire placed = {.from = snap(self, wire->from), .to = snap(self, wire->to)};
  BurinPoint inner[2];

  burin_layout_get_wire_controls(self->scene->layout, &placed, inner);
  cairo_move_to(self->cr, placed.from.x, placed.from.y);
  if (placed.from.x == placed.to.x || placed.from.y == placed.to.y || self->zoom < 0.05)
    cairo_line_to(self->cr, placed.to.x, placed.to.y);
  else
    cairo_curve_to(self->cr, inner[0].x, inner[0].y, inner[1].x, inner[1].y, placed.to.x,
                   placed.to.y);
}

/* It points along the curve's last stretch, which on a flat curve is not the flow's direction. */
static void
add_arrow(BurinPainter *self, const BurinLayoutWire *wire)
{
  BurinLayoutWire placed = {.from = snap(self, wire->from), .to = snap(self, wire->to)};
  BurinPoint tip = placed.to;
  double dx = 0;
  double dy = 0;
  double length = 0;

  for (int step = 1; step <= 40 && length < ARROW_LENGTH; step++) {
    BurinPoint before = burin_layout_get_wire_point(self->scene->layout, &placed, 1 - step / 40.f);
    dx = tip.x - before.x;
    dy = tip.y - before.y;
    length = hypot(dx, dy);
  }
  if (length == 0)
    return;
  dx /= length;
  dy /= length;
  cairo_move_to(self->cr, tip.x, tip.y);
  cairo_rel_line_to(self->cr, -ARROW_LENGTH * dx + ARROW_WIDTH * dy,
                    -ARROW_LENGTH * dy - ARROW_WIDTH * dx);
  cairo_rel_line_to(self->cr, -2 * ARROW_WIDTH * dy, 2 * ARROW_WIDTH * dx);
  cairo_close_path(self->cr);
}

static void
stroke_wires(BurinPainter *self, const GArray *wires, WireStyle style)
{
  const BurinLayout *layout = self->scene->layout;
  double width = style == WIRE_SELECTED ? 2 : 1.1;

  burin_colour_use(self->cr, colour_of_style(self, style), 1);
  cairo_set_line_width(self->cr, MAX(width, 0.6 * width / self->zoom));
  for (guint i = 0; i < wires->len; i++) {
    add_wire(self, burin_layout_wire(layout, g_array_index(wires, int, i)));
    if (i % WIRES_PER_STROKE == WIRES_PER_STROKE - 1)
      cairo_stroke(self->cr);
  }
  cairo_stroke(self->cr);
  for (guint i = 0; self->zoom >= BURIN_ZOOM_FOR_ARROWS && i < wires->len; i++) {
    const BurinLayoutWire *wire = burin_layout_wire(layout, g_array_index(wires, int, i));
    if (wire->arrow) {
      add_arrow(self, wire);
      cairo_fill(self->cr);
    }
  }
}

/* A bundle is a double line, and the tie of a note a dotted one. */
static void
draw_special_wire(BurinPainter *self, const BurinLayoutWire *wire)
{
  static const double dots[] = {2, 3};
  gboolean is_bundle = burin_scene_net(self->scene, wire->net)->bundle != NULL;
  BurinColour colour = colour_of_style(self, style_of_net(self, wire->net, wire->edge));
  cairo_t *cr = self->cr;

  add_wire(self, wire);
  burin_colour_use(cr, is_bundle ? colour : self->theme->faint_text, 1);
  cairo_set_line_width(cr, is_bundle ? 4 : MAX(1.2, self->pixel));
  cairo_set_dash(cr, dots, is_bundle ? 0 : G_N_ELEMENTS(dots), 0);
  cairo_stroke(cr);
  cairo_set_dash(cr, NULL, 0, 0);
  if (!is_bundle)
    return;
  add_wire(self, wire);
  burin_colour_use(cr, self->theme->background, 1);
  cairo_set_line_width(cr, 1.6);
  cairo_stroke(cr);
  if (wire->arrow) {
    add_arrow(self, wire);
    burin_colour_use(cr, colour, 1);
    cairo_set_line_width(cr, 2);
    cairo_fill_preserve(cr);
    cairo_stroke(cr);
  }
}

static void
draw_wires(BurinPainter *self)
{
  GArray *by_style[N_WIRE_STYLES];

  for (int style = 0; style < N_WIRE_STYLES; style++)
    by_style[style] = g_array_new(FALSE, FALSE, sizeof(int));
  BURIN_SCENE_FOR_EACH (w, self->scene, BURIN_PART_WIRES, &self->area) {
    const BurinLayoutWire *wire = burin_layout_wire(self->scene->layout, w);
    const BurinNet *net = burin_scene_net(self->scene, wire->net);

    if (net->bundle != NULL || net->value == 0)
      draw_special_wire(self, wire);
    else if (fabsf(wire->to.x - wire->from.x) + fabsf(wire->to.y - wire->from.y) >
             0.7 * self->pixel)
      g_array_append_val(by_style[style_of_net(self, wire->net, wire->edge)], w);
  }
  for (int style = 0; style < N_WIRE_STYLES; style++) {
    stroke_wires(self, by_style[style], style);
    g_array_unref(by_style[style]);
  }
}

static void
draw_label(BurinPainter *self, int net)
{
  const BurinNet *about = burin_scene_net(self->scene, net);
  const BurinTheme *theme = self->theme;
  BurinType *observed =
      about->bundle == NULL ? burin_marks_get_observed(self->marks, about->value) : NULL;
  g_autofree char *seen = burin_type_dup_label(observed);
  const char *text = seen != NULL ? seen : about->label;
  BurinRect rect = burin_painter_place(self, &burin_layout_net(self->scene->layout, net)->label);
  BurinPoint centre = burin_rect_centre(&rect);

  if (text == NULL)
    return;

  double width = burin_font_measure(BURIN_FONT_LABEL, text);
  WireStyle style = style_of_net(self, net, -1);
  int source = burin_layout_net(self->scene->layout, net)->source;

  if (about->badge != NULL)
    centre.x = rect.x + rect.width - burin_badge_get_room(about->badge) - width / 2 + 1;
  burin_colour_use(self->cr,
                   burin_painter_get_ground(self, burin_scene_parent(self->scene, source)), 1);
  cairo_rectangle(self->cr, centre.x - width / 2 - 2, rect.y + 1, width + 4, rect.height - 1);
  cairo_fill(self->cr);
  burin_colour_use(self->cr,
                   style == WIRE_SELECTED ? theme->accent
                   : seen != NULL         ? theme->input
                                          : theme->faint_text,
                   style == WIRE_FADED ? 0.3 : 1);
  burin_font_draw(BURIN_FONT_LABEL, self->cr, centre.x - width / 2, centre.y, 1, text);
}

/* Each value's connectors share a hue, so that they can be matched at a glance. */
static void
draw_tag(BurinPainter *self, const BurinLayoutTag *tag)
{
  const BurinNet *net = burin_scene_net(self->scene, tag->net);
  const BurinTheme *theme = self->theme;
  BurinRect rect = burin_painter_place(self, &tag->rect);
  WireStyle style = style_of_net(self, tag->net, tag->edge);
  BurinColour hue =
      burin_theme_get_category_colour(theme, 1 + g_str_hash(net->tag) % (BURIN_N_CATEGORIES - 1));
  double alpha = style == WIRE_FADED ? 0.25 : 1;
  double notch = 6;
  cairo_t *cr = self->cr;

  if (style == WIRE_SELECTED)
    hue = theme->accent;
  cairo_move_to(cr, rect.x, rect.y);
  cairo_rel_line_to(cr, rect.width - (tag->sends ? notch : 0), 0);
  cairo_rel_line_to(cr, tag->sends ? notch : 0, rect.height / 2);
  cairo_rel_line_to(cr, tag->sends ? -notch : 0, rect.height / 2);
  cairo_line_to(cr, rect.x, rect.y + rect.height);
  cairo_rel_line_to(cr, tag->sends ? 0 : notch, -rect.height / 2);
  cairo_close_path(cr);
  burin_colour_use(cr, burin_colour_mix(theme->card, hue, 0.16), alpha);
  cairo_fill_preserve(cr);
  burin_colour_use(cr, hue, 0.75 * alpha);
  cairo_set_line_width(cr, style == WIRE_SELECTED ? 2 : 1);
  cairo_stroke(cr);
  if (self->zoom < BURIN_ZOOM_FOR_ROWS)
    return;
  burin_colour_use(cr, burin_colour_mix(hue, theme->text, 0.6), alpha);
  burin_font_draw(BURIN_FONT_LABEL, cr,
                  rect.x + (rect.width - burin_font_measure(BURIN_FONT_LABEL, net->tag)) / 2 +
                      (tag->sends ? -2 : 2),
                  rect.y + rect.height / 2, 1, net->tag);
}

/* From far away a box is a few pixels, and many fall on the same ones. */
static void
draw_specks(BurinPainter *self)
{
  double pixel = self->pixel;
  g_autoptr(GHashTable) painted = g_hash_table_new(NULL, NULL);

  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, &self->area) {
    if (burin_scene_item(self->scene, i)->open)
      continue;

    BurinRect rect = burin_painter_place(self, burin_scene_rect(self->scene, i));
    int x = lround(rect.x / pixel);
    int y = lround(rect.y / pixel);
    gboolean faded = self->fading && !(self->flags[i] & BURIN_MARK_LIT);

    if (!g_hash_table_add(painted, GUINT_TO_POINTER((guint)x << 16 ^ (guint)y)))
      continue;
    burin_colour_use(self->cr, burin_painter_get_colour(self, i), faded ? 0.2 : 1);
    cairo_rectangle(self->cr, x * pixel, y * pixel, MAX(2, round(rect.width / pixel)) * pixel,
                    MAX(1, round(rect.height / pixel)) * pixel);
    cairo_fill(self->cr);
  }
}

static void
draw_each(BurinPainter *self, gboolean open, void (*draw)(BurinPainter *, int))
{
  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, &self->area)
    if (burin_scene_item(self->scene, i)->open == open)
      draw(self, i);
}

void
burin_scene_draw(const BurinScene *scene, cairo_t *cr, const BurinRect *area, double zoom,
                 gboolean all_detail, const BurinTheme *theme, const BurinMarks *marks)
{
  g_auto(BurinPainter) painter = {
      .scene = scene,
      .cr = cr,
      .theme = theme,
      .marks = marks,
      .area = burin_rect_grow(*area, OVERHANG),
      .origin = {area->x, area->y},
  };
  BurinPainter *self = &painter;
  double device_scale;

  cairo_surface_get_device_scale(cairo_get_target(cr), &device_scale, NULL);
  painter.zoom = all_detail ? MAX(zoom, 1) : zoom;
  painter.pixel = 1 / (painter.zoom * device_scale);
  burin_painter_resolve_marks(self);

  cairo_save(cr);
  burin_colour_use(cr, theme->background, 1);
  cairo_paint(cr);
  cairo_scale(cr, zoom, zoom);
  draw_each(self, TRUE, burin_painter_draw_frame);
  draw_wires(self);
  if (self->zoom >= BURIN_ZOOM_FOR_ROWS) {
    BURIN_SCENE_FOR_EACH (n, scene, BURIN_PART_LABELS, &self->area)
      if (burin_layout_net(scene->layout, n)->label.width > 0)
        draw_label(self, n);
  }
  if (self->zoom >= BURIN_ZOOM_FOR_TITLES / 2) {
    BURIN_SCENE_FOR_EACH (t, scene, BURIN_PART_TAGS, &self->area)
      draw_tag(self, burin_layout_tag(scene->layout, t));
    draw_each(self, FALSE, burin_painter_draw_box);
  } else {
    draw_specks(self);
  }
  draw_each(self, TRUE, burin_painter_draw_frame_title);
  burin_painter_draw_badges(self);
  BURIN_SCENE_FOR_EACH (i, scene, BURIN_PART_BOXES, &self->area)
    if (self->flags[i] != 0 || burin_scene_item(scene, i)->differs)
      burin_painter_draw_marks(self, i);
  cairo_restore(cr);
}
