/* Geometry for a nested graph of boxes, of any size.
 *
 * Every group is laid out by itself, innermost first, and is then one box of its parent. Boxes sit
 * in ranks, and wires bend only in the gaps between ranks, so they never cross a box. A level with
 * many ranks is cut into bands, and Graphviz places one band at a time. */
#pragma once

#include "layout/burin-placer.h"

G_BEGIN_DECLS

#define BURIN_LAYOUT_NONE (-1)
#define BURIN_LAYOUT_LABEL_HEIGHT 14
#define BURIN_LAYOUT_TAG_HEIGHT 18

typedef struct {
  float x, y, width, height;
} BurinRect;

typedef enum {
  BURIN_DIRECTION_DOWN,
  BURIN_DIRECTION_RIGHT,
} BurinDirection;

/* A box that other boxes name as their parent is a group: its size is then that of its header. */
typedef struct {
  BurinRect rect;    /* the size is given, and may grow; the position is found */
  int parent;        /* an earlier box, or BURIN_LAYOUT_NONE */
  BurinPoint offset; /* by which it is moved from there: x across the flow, and y along it */
} BurinLayoutBox;

/* One value: it leaves one box, and its edges carry it to others. */
typedef struct {
  int source;
  int weight;          /* from 1; heavier nets run straighter */
  float tag_width;     /* of its connectors, should it need any */
  BurinRect label;     /* the width is given, 0 for none; the rest is found */
  gboolean is_popular; /* all but its shortest edges become connectors */
} BurinLayoutNet;

typedef struct {
  int net;
  int sink;
} BurinLayoutEdge;

/* A stretch of wire, which leaves and arrives along the direction of flow. */
typedef struct {
  BurinPoint from, to;
  int net;
  int edge; /* BURIN_LAYOUT_NONE where several edges share it */
  gboolean arrow;
} BurinLayoutWire;

/* A labelled connector: one end of an edge that is too long to follow, or that runs backwards. */
typedef struct {
  BurinRect rect;
  int net;
  int edge;
  gboolean sends;
} BurinLayoutTag;

typedef struct {
  BurinDirection direction;
  BurinEngine engine; /* neato's wires are straight lines */
  GArray *boxes;      /* BurinLayoutBox */
  GArray *nets;       /* BurinLayoutNet */
  GArray *edges;      /* BurinLayoutEdge */

  /* Results */
  GArray *wires; /* BurinLayoutWire */
  GArray *tags;  /* BurinLayoutTag */
  float width, height;
  BurinPoint origin; /* where the corner would be if no box had been moved past it */
  BurinPlacerTally tally;
} BurinLayout;

BurinLayout *burin_layout_new(BurinDirection direction, BurinEngine engine);
void burin_layout_free(BurinLayout *self);

/* Each returns the index of what it added. */
int burin_layout_add_box(BurinLayout *self, int parent, float width, float height);
int burin_layout_add_net(BurinLayout *self, int source, float label_width, float tag_width,
                         int weight);
int burin_layout_add_edge(BurinLayout *self, int net, int sink);

/* Call it once. It fails only when cancelled; the tally tells of a helper's faults. */
gboolean burin_layout_run(BurinLayout *self, BurinPlacer *placer, GCancellable *cancellable,
                          GError **error);

#define burin_layout_box(self, i) (&g_array_index((self)->boxes, BurinLayoutBox, i))
#define burin_layout_net(self, i) (&g_array_index((self)->nets, BurinLayoutNet, i))
#define burin_layout_edge(self, i) (&g_array_index((self)->edges, BurinLayoutEdge, i))
#define burin_layout_wire(self, i) (&g_array_index((self)->wires, BurinLayoutWire, i))
#define burin_layout_tag(self, i) (&g_array_index((self)->tags, BurinLayoutTag, i))

/* The two inner control points of the wire's cubic curve. */
void burin_layout_get_wire_controls(const BurinLayout *self, const BurinLayoutWire *wire,
                                    BurinPoint controls[2]);
BurinPoint burin_layout_get_wire_point(const BurinLayout *self, const BurinLayoutWire *wire,
                                       float t);

static inline gboolean
burin_rect_intersects(const BurinRect *a, const BurinRect *b)
{
  return a->x <= b->x + b->width && b->x <= a->x + a->width && a->y <= b->y + b->height &&
         b->y <= a->y + a->height;
}

static inline gboolean
burin_rect_contains(const BurinRect *outer, const BurinRect *inner)
{
  return outer->x <= inner->x && inner->x + inner->width <= outer->x + outer->width &&
         outer->y <= inner->y && inner->y + inner->height <= outer->y + outer->height;
}

static inline BurinRect
burin_rect_grow(BurinRect rect, float by)
{
  return (BurinRect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

static inline BurinRect
burin_rect_between(BurinPoint a, BurinPoint b)
{
  return (BurinRect){MIN(a.x, b.x), MIN(a.y, b.y), ABS(a.x - b.x), ABS(a.y - b.y)};
}

static inline BurinRect
burin_rect_union(BurinRect a, BurinRect b)
{
  return burin_rect_between(
      (BurinPoint){MIN(a.x, b.x), MIN(a.y, b.y)},
      (BurinPoint){MAX(a.x + a.width, b.x + b.width), MAX(a.y + a.height, b.y + b.height)});
}

static inline BurinPoint
burin_rect_centre(const BurinRect *rect)
{
  return (BurinPoint){rect->x + rect->width / 2, rect->y + rect->height / 2};
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinLayout, burin_layout_free)

G_END_DECLS
