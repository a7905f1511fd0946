/* Moves boxes from where the layout has put them, and has their wires and groups follow. */
#include "layout/burin-layout-private.h"

#include <math.h>

#define STEM 10 /* the straight stretch at each end of a wire that has to turn back */
#define DETOUR 18

typedef enum {
  FOLLOWS_SOURCE,
  FOLLOWS_SINK, /* it comes from a connector */
  RUNS_ANEW,
} Fate;

typedef struct {
  BurinLayout *layout;
  BurinPoint *shifts;  /* by box, with those of its groups */
  BurinPoint *outlets; /* by net, and by edge: where the wires met the boxes */
  BurinPoint *inlets;
  guint8 *fates; /* by edge */
  guint8 *is_net_anew;
} Mover;

static void
shift_point(BurinPoint *point, BurinPoint by)
{
  point->x += by.x;
  point->y += by.y;
}

static void
shift_rect(BurinRect *rect, BurinPoint by)
{
  rect->x += by.x;
  rect->y += by.y;
}

static const BurinRect *
source_rect(const BurinLayout *layout, int net)
{
  return &burin_layout_box(layout, burin_layout_net(layout, net)->source)->rect;
}

static BurinPoint
source_shift(const Mover *self, int net)
{
  return self->shifts[burin_layout_net(self->layout, net)->source];
}

static void
find_ends(Mover *self)
{
  const BurinLayout *layout = self->layout;

  for (guint n = 0; n < layout->nets->len; n++) {
    const BurinRect *box = source_rect(layout, n);
    self->outlets[n] = (BurinPoint){box->x + box->width / 2, box->y + box->height};
  }
  for (guint w = 0; w < layout->wires->len; w++) {
    const BurinLayoutWire *wire = burin_layout_wire(layout, w);
    const BurinRect *box = source_rect(layout, wire->net);

    if (wire->arrow && wire->edge >= 0)
      self->inlets[wire->edge] = wire->to;
    if (fabsf(wire->from.y - box->y - box->height) < 1 && wire->from.x >= box->x &&
        wire->from.x <= box->x + box->width)
      self->outlets[wire->net] = wire->from;
  }
}

/* Whether the connector stands beside the source, and not in another group. Else its edge has wires
 * of its own on the source's side too. */
static gboolean
is_beside_source(const BurinLayout *layout, const BurinLayoutTag *tag)
{
  int group = burin_layout_box(layout, burin_layout_net(layout, tag->net)->source)->parent;
  int box = burin_layout_edge(layout, tag->edge)->sink;

  while (box >= 0 && burin_layout_box(layout, box)->parent != group)
    box = burin_layout_box(layout, box)->parent;
  return box >= 0 && !burin_rect_contains(&burin_layout_box(layout, box)->rect, &tag->rect);
}

/* An edge whose ends part runs anew. If its net has another such, or connectors, all its edges do,
 * so that no shared stretch is left to lead nowhere. */
static void
decide_fates(Mover *self)
{
  const BurinLayout *layout = self->layout;
  g_autofree guint *n_parted = g_new0(guint, layout->nets->len + 1);
  g_autofree guint8 *has_tags = g_new0(guint8, layout->nets->len + 1);

  for (guint t = 0; t < layout->tags->len; t++) {
    const BurinLayoutTag *tag = burin_layout_tag(layout, t);

    has_tags[tag->net] = TRUE;
    if (tag->edge >= 0 && is_beside_source(layout, tag))
      self->fates[tag->edge] = FOLLOWS_SINK;
  }
  for (guint e = 0; e < layout->edges->len; e++) {
    const BurinLayoutEdge *edge = burin_layout_edge(layout, e);
    BurinPoint from = source_shift(self, edge->net);
    BurinPoint to = self->shifts[edge->sink];

    if (self->fates[e] == FOLLOWS_SINK || (from.x == to.x && from.y == to.y))
      continue;
    self->fates[e] = RUNS_ANEW;
    self->is_net_anew[edge->net] = ++n_parted[edge->net] > 1 || has_tags[edge->net];
  }
  for (guint e = 0; e < layout->edges->len; e++)
    if (self->is_net_anew[burin_layout_edge(layout, e)->net])
      self->fates[e] = RUNS_ANEW;
}

/* How a wire or a connector moves; FALSE if it goes. */
static gboolean
find_shift(const Mover *self, int net, int edge, BurinPoint *shift)
{
  Fate fate = edge >= 0 ? self->fates[edge] : FOLLOWS_SOURCE;

  *shift = fate == FOLLOWS_SINK ? self->shifts[burin_layout_edge(self->layout, edge)->sink]
                                : source_shift(self, net);
  return fate != RUNS_ANEW && !self->is_net_anew[net];
}

static void
shift_wires(Mover *self)
{
  BurinLayout *layout = self->layout;
  guint n_wires = 0;
  guint n_tags = 0;
  BurinPoint shift;

  for (guint w = 0; w < layout->wires->len; w++) {
    BurinLayoutWire wire = *burin_layout_wire(layout, w);

    if (!find_shift(self, wire.net, wire.edge, &shift))
      continue;
    shift_point(&wire.from, shift);
    shift_point(&wire.to, shift);
    *burin_layout_wire(layout, n_wires++) = wire;
  }
  for (guint t = 0; t < layout->tags->len; t++) {
    BurinLayoutTag tag = *burin_layout_tag(layout, t);

    if (!find_shift(self, tag.net, tag.edge, &shift))
      continue;
    shift_rect(&tag.rect, shift);
    *burin_layout_tag(layout, n_tags++) = tag;
  }
  g_array_set_size(layout->wires, n_wires);
  g_array_set_size(layout->tags, n_tags);
  for (guint n = 0; n < layout->nets->len; n++)
    shift_rect(&burin_layout_net(layout, n)->label, source_shift(self, n));
}

static void
add_path(BurinLayout *layout, int edge, const BurinPoint *points, int n)
{
  for (int i = 1; i < n; i++) {
    BurinLayoutWire wire = {.from = points[i - 1],
                            .to = points[i],
                            .net = burin_layout_edge(layout, edge)->net,
                            .edge = edge,
                            .arrow = i == n - 1};

    g_array_append_val(layout->wires, wire);
  }
}

/* Down past its label and then in a curve; or, to a box that lies higher, around the side. */
static void
run_anew(Mover *self, int index)
{
  BurinLayout *layout = self->layout;
  const BurinLayoutEdge *edge = burin_layout_edge(layout, index);
  const BurinRect *label = &burin_layout_net(layout, edge->net)->label;
  BurinPoint from = self->outlets[edge->net];
  BurinPoint to = self->inlets[index];

  shift_point(&from, source_shift(self, edge->net));
  shift_point(&to, self->shifts[edge->sink]);

  float foot = from.y + STEM + label->height;

  if (to.y >= foot + STEM) {
    add_path(layout, index, (BurinPoint[]){from, {from.x, foot}, to}, 3);
    return;
  }

  const BurinRect *source = source_rect(layout, edge->net);
  const BurinRect *sink = &burin_layout_box(layout, edge->sink)->rect;
  float top = to.y - STEM - 4;
  float side = MAX(source->x + source->width, sink->x + sink->width) + DETOUR;

  if (sink->x > source->x + source->width + DETOUR)
    side = sink->x - DETOUR / 2.0f;
  else if (source->x > sink->x + sink->width + DETOUR)
    side = sink->x + sink->width + DETOUR / 2.0f;
  add_path(layout, index,
           (BurinPoint[]){from, {from.x, foot}, {side, foot}, {side, top}, {to.x, top}, to}, 6);
}

static void
grow_groups(BurinLayout *layout, const BurinPoint *headers)
{
  for (int b = layout->boxes->len - 1; b >= 0; b--) {
    const BurinLayoutBox *box = burin_layout_box(layout, b);

    if (box->parent < 0)
      continue;

    BurinRect *frame = &burin_layout_box(layout, box->parent)->rect;
    BurinRect needed = burin_rect_grow(box->rect, BURIN_GROUP_PADDING - 1);

    if (layout->direction == BURIN_DIRECTION_DOWN) {
      needed.y -= headers[box->parent].y;
      needed.height += headers[box->parent].y;
    } else {
      needed.x -= headers[box->parent].x;
      needed.width += headers[box->parent].x;
    }
    *frame = burin_rect_union(*frame, needed);
  }
}

/* The picture still starts at 0, 0. */
static void
grow_bounds(BurinLayout *layout)
{
  BurinRect all = {0, 0, layout->width, layout->height};

  for (guint b = 0; b < layout->boxes->len; b++)
    all = burin_rect_union(all,
                           burin_rect_grow(burin_layout_box(layout, b)->rect, BURIN_LAYOUT_MARGIN));
  for (guint n = 0; n < layout->nets->len; n++)
    if (burin_layout_net(layout, n)->label.width > 0)
      all = burin_rect_union(all, burin_layout_net(layout, n)->label);
  for (guint t = 0; t < layout->tags->len; t++)
    all = burin_rect_union(all, burin_layout_tag(layout, t)->rect);
  layout->origin = (BurinPoint){ceilf(-all.x), ceilf(-all.y)};
  layout->width = ceilf(all.width);
  layout->height = ceilf(all.height);
  for (guint b = 0; b < layout->boxes->len; b++)
    shift_rect(&burin_layout_box(layout, b)->rect, layout->origin);
  for (guint n = 0; n < layout->nets->len; n++)
    shift_rect(&burin_layout_net(layout, n)->label, layout->origin);
  for (guint t = 0; t < layout->tags->len; t++)
    shift_rect(&burin_layout_tag(layout, t)->rect, layout->origin);
  for (guint w = 0; w < layout->wires->len; w++) {
    shift_point(&burin_layout_wire(layout, w)->from, layout->origin);
    shift_point(&burin_layout_wire(layout, w)->to, layout->origin);
  }
}

BurinPoint *
burin_layout_dup_headers_if_moved(const BurinLayout *layout)
{
  gboolean is_moved = FALSE;

  for (guint b = 0; b < layout->boxes->len; b++)
    is_moved |=
        burin_layout_box(layout, b)->offset.x != 0 || burin_layout_box(layout, b)->offset.y != 0;

  BurinPoint *headers = is_moved ? g_new(BurinPoint, layout->boxes->len) : NULL;

  for (guint b = 0; is_moved && b < layout->boxes->len; b++)
    headers[b] = (BurinPoint){burin_layout_box(layout, b)->rect.width,
                              burin_layout_box(layout, b)->rect.height};
  return headers;
}

void
burin_layout_move_boxes(BurinLayout *layout, const BurinPoint *headers)
{
  g_autofree BurinPoint *shifts = g_new0(BurinPoint, layout->boxes->len + 1);
  g_autofree BurinPoint *outlets = g_new0(BurinPoint, layout->nets->len + 1);
  g_autofree BurinPoint *inlets = g_new0(BurinPoint, layout->edges->len + 1);
  g_autofree guint8 *fates = g_new0(guint8, layout->edges->len + 1);
  g_autofree guint8 *is_net_anew = g_new0(guint8, layout->nets->len + 1);
  Mover mover = {
      .layout = layout,
      .shifts = shifts,
      .outlets = outlets,
      .inlets = inlets,
      .fates = fates,
      .is_net_anew = is_net_anew,
  };

  find_ends(&mover);
  for (guint b = 0; b < layout->boxes->len; b++) {
    BurinLayoutBox *box = burin_layout_box(layout, b);

    shifts[b] = box->offset;
    if (box->parent >= 0)
      shift_point(&shifts[b], shifts[box->parent]);
  }
  decide_fates(&mover);
  for (guint b = 0; b < layout->boxes->len; b++)
    shift_rect(&burin_layout_box(layout, b)->rect, shifts[b]);
  shift_wires(&mover);
  for (guint e = 0; e < layout->edges->len; e++)
    if (fates[e] == RUNS_ANEW)
      run_anew(&mover, e);
  grow_groups(layout, headers);
  grow_bounds(layout);
}
