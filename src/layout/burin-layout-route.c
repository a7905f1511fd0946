/* Gives the ranks of a placed level their heights, and runs the wires between them. */
#include "layout/burin-layout-private.h"

#include <math.h>

#define RANK_GAP 20
#define BORDER_GAP 6
#define MAX_EXTRA_GAP 90
#define GAP_PER_SIDESTEP 0.14f
#define INLET_SPACING 14.0
#define INLET_MARGIN 12.0
#define LABEL_DROP 4
#define SNAP 1.6f

typedef struct {
  float top, height;
  float gap; /* above it */
} Rank;

static float
tail_x(const BurinRanked *ranked, const BurinLink *link)
{
  return burin_vertex(ranked, link->tail)->x + link->tail_offset;
}

static float
head_x(const BurinRanked *ranked, const BurinLink *link)
{
  return burin_vertex(ranked, link->head)->x + link->head_offset;
}

static int
compare_by_tail(gconstpointer a, gconstpointer b, gpointer data)
{
  const BurinRanked *ranked = data;
  float first = tail_x(ranked, burin_link(ranked, *(const int *)a));
  float second = tail_x(ranked, burin_link(ranked, *(const int *)b));

  return (first > second) - (first < second);
}

/* Wires meet a box in the order in which they come, each as near as it can to where it is from. */
static void
spread_inlets(BurinRanked *ranked, int *links, int n, float centre, float width)
{
  g_autofree double *x = g_new(double, 2 * (gsize)n);
  double *distance = x + n;
  double reach = MAX(width / 2 - INLET_MARGIN, width / 4);
  double spacing = MIN(INLET_SPACING, 2 * reach / (n - 1));

  g_qsort_with_data(links, n, sizeof *links, compare_by_tail, ranked);
  for (int i = 0; i < n; i++) {
    double wish = tail_x(ranked, burin_link(ranked, links[i])) - centre;
    x[i] = CLAMP(wish, -reach, reach);
    distance[i] = spacing;
  }
  burin_spread(x, distance, n);
  for (int i = 0; i < n; i++)
    burin_link(ranked, links[i])->head_offset =
        round(CLAMP(x[i], i * spacing - reach, reach - (n - 1 - i) * spacing));
}

static void
place_inlets(BurinLayoutJob *job, BurinRanked *ranked)
{
  int n_vertices = ranked->vertices->len;
  int n_links = ranked->links->len;
  g_autofree int *heads = g_new(int, n_links + 1);
  g_autofree int *starts = NULL;

  for (int l = 0; l < n_links; l++)
    heads[l] = burin_link(ranked, l)->arrives ? burin_link(ranked, l)->head : n_vertices;

  g_autofree int *by_head = burin_sort_by_key(heads, n_links, n_vertices + 1, &starts);

  for (int v = 0; v < n_vertices; v++) {
    const BurinVertex *vertex = burin_vertex(ranked, v);
    int n = starts[v + 1] - starts[v];

    if (n == 0)
      continue;

    float width = burin_layout_box(job->layout, vertex->id)->rect.width;
    BurinLink *first = burin_link(ranked, by_head[starts[v]]);
    float sidestep = tail_x(ranked, first) - vertex->x;

    if (n > 1)
      spread_inlets(ranked, &by_head[starts[v]], n, vertex->x, width);
    else if (fabsf(sidestep) < MIN(INLET_SPACING, width / 4))
      first->head_offset = sidestep;
  }
}

static gboolean
is_border(const BurinVertex *vertex)
{
  return vertex->kind == BURIN_VERTEX_ENTRY || vertex->kind == BURIN_VERTEX_EXIT;
}

/* Returns the height of them all. A gap grows with the sidesteps made in it. */
static float
stack_ranks(const BurinRanked *ranked, Rank *ranks)
{
  float y = 0;

  for (guint v = 0; v < ranked->vertices->len; v++) {
    const BurinVertex *vertex = burin_vertex(ranked, v);
    ranks[vertex->rank].height = MAX(ranks[vertex->rank].height, vertex->height);
  }
  for (guint l = 0; l < ranked->links->len; l++) {
    const BurinLink *link = burin_link(ranked, l);
    const BurinVertex *head = burin_vertex(ranked, link->head);
    float sidestep = fabsf(tail_x(ranked, link) - head_x(ranked, link));
    gboolean slight =
        sidestep < SNAP && (is_border(head) || is_border(burin_vertex(ranked, link->tail)));
    float gap = slight ? BORDER_GAP : RANK_GAP + MIN(MAX_EXTRA_GAP, sidestep * GAP_PER_SIDESTEP);

    ranks[head->rank].gap = MAX(ranks[head->rank].gap, roundf(gap));
  }
  for (int r = 0; r < ranked->n_ranks; r++) {
    ranks[r].top = y + (r > 0 && ranks[r].gap == 0 ? RANK_GAP : ranks[r].gap);
    y = ranks[r].top + ranks[r].height;
  }
  return y;
}

/* Lengthens the wire at @previous instead, if both are straight and in line. Returns the index. */
static int
add_wire(BurinLayout *layout, int previous, BurinLayoutWire wire)
{
  if (previous >= 0) {
    BurinLayoutWire *last = burin_layout_wire(layout, previous);
    if (last->edge == wire.edge && !last->arrow && last->from.x == last->to.x &&
        last->to.x == wire.to.x && wire.from.x == wire.to.x && last->to.y == wire.from.y) {
      last->to = wire.to;
      last->arrow = wire.arrow;
      return previous;
    }
  }
  return g_array_append_val(layout->wires, wire)->len - 1;
}

/* The stretch from a vertex to the foot of its rank, which all of a net's links share. */
static int
add_stem(BurinLayout *layout, const BurinRanked *ranked, const Rank *ranks, guint l)
{
  const BurinLink *link = burin_link(ranked, l);
  const BurinVertex *tail = burin_vertex(ranked, link->tail);
  const Rank *rank = &ranks[tail->rank];
  float x = tail_x(ranked, link);
  float y = rank->top + tail->height;
  gboolean shared = FALSE;

  for (guint i = 1; !shared && l + i < ranked->links->len && link[i].net == link->net &&
                    tail->kind != BURIN_VERTEX_RECEIVE;
       i++)
    shared = link[i].tail == link->tail;

  if (tail->kind == BURIN_VERTEX_ENTRY) {
    y = 0;
  } else if (tail->kind == BURIN_VERTEX_BOX) {
    const BurinRect *box = &burin_layout_box(layout, tail->id)->rect;
    BurinLayoutNet *net = burin_layout_net(layout, link->net);

    y = box->y + box->height;
    if (net->source == tail->id) {
      net->label.x = x - box->x - net->label.width / 2;
      net->label.y = box->height + LABEL_DROP;
    }
  }
  if (y >= rank->top + rank->height)
    return BURIN_LAYOUT_NONE;
  return add_wire(layout, BURIN_LAYOUT_NONE,
                  (BurinLayoutWire){
                      .from = {x, y},
                      .to = {x, rank->top + rank->height},
                      .net = link->net,
                      .edge = shared ? BURIN_LAYOUT_NONE : link->edge,
                  });
}

static void
add_wires(BurinLayout *layout, const BurinLevel *level, const BurinRanked *ranked,
          const Rank *ranks)
{
  struct {
    int net; /* + 1, of the latest wire that runs to the foot of this vertex's rank */
    int wire;
  } *feet = g_malloc0_n(ranked->vertices->len, sizeof *feet);

  for (guint l = 0; l < ranked->links->len; l++) {
    const BurinLink *link = burin_link(ranked, l);
    const BurinVertex *head = burin_vertex(ranked, link->head);
    const Rank *above = &ranks[head->rank - 1];
    const Rank *rank = &ranks[head->rank];
    BurinLayoutWire wire = {
        .from = {tail_x(ranked, link), above->top + above->height},
        .to = {head_x(ranked, link), rank->top},
        .net = link->net,
        .edge = link->edge,
        .arrow = link->arrives,
    };

    if (feet[link->tail].net != link->net + 1) {
      feet[link->tail].net = link->net + 1;
      feet[link->tail].wire = add_stem(layout, ranked, ranks, l);
    }

    int index = add_wire(layout, feet[link->tail].wire, wire);

    if (head->kind == BURIN_VERTEX_BEND || head->kind == BURIN_VERTEX_EXIT) {
      wire.from = wire.to;
      wire.to.y = head->kind == BURIN_VERTEX_EXIT
                      ? burin_layout_box(layout, level->group)->rect.height
                      : rank->top + rank->height;
      feet[link->head].net = link->net + 1;
      feet[link->head].wire = add_wire(layout, index, wire);
    }
  }
  g_free(feet);
}

static void
place_vertex(BurinLayout *layout, BurinLevel *level, const BurinVertex *vertex, float top)
{
  if (vertex->kind == BURIN_VERTEX_BOX) {
    BurinRect *rect = &burin_layout_box(layout, vertex->id)->rect;
    rect->x = vertex->x - rect->width / 2;
    rect->y = top;
  } else if (is_border(vertex)) {
    BurinPort port = {.net = vertex->id, .x = vertex->x};
    g_array_append_val(vertex->kind == BURIN_VERTEX_ENTRY ? level->entries : level->exits, port);
  } else if (vertex->kind != BURIN_VERTEX_BEND) {
    BurinLayoutTag tag = {
        .rect = {vertex->x - vertex->width / 2, top, vertex->width, vertex->height},
        .net = vertex->id,
        .edge = vertex->edge,
        .sends = vertex->kind == BURIN_VERTEX_SEND,
    };
    g_array_append_val(layout->tags, tag);
  }
}

/* The entry or exit that carries the main flow: the heaviest net, and of those the latest made. */
static const BurinVertex *
find_main_port(const BurinLayout *layout, const BurinRanked *ranked, BurinVertexKind kind)
{
  const BurinVertex *best = NULL;
  gint64 highest = -1;

  for (guint v = 0; v < ranked->vertices->len; v++) {
    const BurinVertex *vertex = burin_vertex(ranked, v);
    const BurinLayoutNet *net = vertex->kind == kind ? burin_layout_net(layout, vertex->id) : NULL;

    if (net != NULL && ((gint64)net->weight << 32 | net->source) > highest) {
      highest = (gint64)net->weight << 32 | net->source;
      best = vertex;
    }
  }
  return best;
}

/* The flow leaves a group in line with where it came in, or a stack of them would be a staircase.
 */
static void
align_exits(const BurinLayout *layout, BurinRanked *ranked)
{
  const BurinVertex *entry = find_main_port(layout, ranked, BURIN_VERTEX_ENTRY);
  const BurinVertex *exit = find_main_port(layout, ranked, BURIN_VERTEX_EXIT);
  float shift = entry != NULL && exit != NULL ? entry->x - exit->x : 0;

  for (guint v = 0; v < ranked->vertices->len; v++)
    if (burin_vertex(ranked, v)->kind == BURIN_VERTEX_EXIT)
      burin_vertex(ranked, v)->x += shift;
}

void
burin_level_route(BurinLayoutJob *job, BurinLevel *level, BurinRanked *ranked)
{
  g_autofree Rank *ranks = g_new0(Rank, ranked->n_ranks);
  float left = G_MAXFLOAT;
  float right = -G_MAXFLOAT;

  align_exits(job->layout, ranked);
  place_inlets(job, ranked);
  for (guint v = 0; v < ranked->vertices->len; v++) {
    const BurinVertex *vertex = burin_vertex(ranked, v);
    left = MIN(left, floorf(vertex->x - vertex->width / 2));
    right = MAX(right, ceilf(vertex->x + vertex->width / 2));
  }

  BurinPoint corner = burin_level_enclose(job, level, right - left, stack_ranks(ranked, ranks));

  for (int r = 0; r < ranked->n_ranks; r++)
    ranks[r].top += corner.y;
  for (guint v = 0; v < ranked->vertices->len; v++) {
    BurinVertex *vertex = burin_vertex(ranked, v);
    vertex->x += corner.x - left;
    place_vertex(job->layout, level, vertex, ranks[vertex->rank].top);
  }
  add_wires(job->layout, level, ranked, ranks);
}
