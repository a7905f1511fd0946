/* The layout without ranks: neato places each level, and wires are straight lines. */
#include "layout/burin-layout-private.h"

#include <math.h>

gboolean
burin_level_place_freely(BurinLayoutJob *job, const BurinLevel *level)
{
  int n = level->children->len;
  const int *children = (const int *)level->children->data;
  g_autofree BurinPiece *piece = burin_piece_new(BURIN_ENGINE_NEATO, n, level->hops->len);
  g_autofree BurinPoint *centres = g_new(BurinPoint, n);
  BurinRect bounds = {0};

  for (int v = 0; v < n; v++) {
    const BurinRect *rect = &burin_layout_box(job->layout, children[v])->rect;
    burin_piece_vertices(piece)[v] = (BurinPieceVertex){
        .width = ceilf(rect->width),
        .height = ceilf(rect->height),
    };
  }
  piece->n_links = 0;
  for (guint h = 0; h < level->hops->len; h++) {
    const BurinHop *hop = &g_array_index(level->hops, BurinHop, h);
    if (hop->tail >= 0 && hop->head >= 0 && hop->tail != hop->head)
      burin_piece_links(piece)[piece->n_links++] = (BurinPieceLink){
          .tail = job->position[hop->tail],
          .head = job->position[hop->head],
          .weight = 1,
      };
  }
  if (!burin_placer_place(job->placer, piece, centres, &job->layout->tally, job->cancellable))
    return FALSE;

  for (int v = 0; v < n; v++) {
    BurinRect *rect = &burin_layout_box(job->layout, children[v])->rect;
    rect->x = roundf(centres[v].x - rect->width / 2);
    rect->y = roundf(centres[v].y - rect->height / 2);
    bounds = v == 0 ? *rect : burin_rect_union(bounds, *rect);
  }

  BurinPoint corner = burin_level_enclose(job, level, bounds.width, bounds.height);

  for (int v = 0; v < n; v++) {
    BurinRect *rect = &burin_layout_box(job->layout, children[v])->rect;
    rect->x += corner.x - bounds.x;
    rect->y += corner.y - bounds.y;
  }
  return TRUE;
}

static BurinPoint
border_towards(const BurinRect *rect, const BurinRect *other)
{
  BurinPoint centre = burin_rect_centre(rect);
  BurinPoint target = burin_rect_centre(other);
  float dx = target.x - centre.x;
  float dy = target.y - centre.y;
  float scale = MAX(1, 2 * MAX(fabsf(dx) / rect->width, fabsf(dy) / rect->height));

  return (BurinPoint){centre.x + dx / scale, centre.y + dy / scale};
}

void
burin_layout_add_straight_wires(BurinLayout *layout)
{
  for (guint e = 0; e < layout->edges->len; e++) {
    const BurinLayoutEdge *edge = burin_layout_edge(layout, e);
    BurinLayoutNet *net = burin_layout_net(layout, edge->net);
    const BurinRect *source = &burin_layout_box(layout, net->source)->rect;
    const BurinRect *sink = &burin_layout_box(layout, edge->sink)->rect;
    BurinLayoutWire wire = {
        .from = border_towards(source, sink),
        .to = border_towards(sink, source),
        .net = edge->net,
        .edge = e,
        .arrow = TRUE,
    };

    g_array_append_val(layout->wires, wire);
    net->label.x = (wire.from.x + wire.to.x - net->label.width) / 2;
    net->label.y = (wire.from.y + wire.to.y - net->label.height) / 2;
  }
}
