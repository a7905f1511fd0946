/* Ranks the boxes of one level, and decides which hops become wires and which connectors. */
#include "layout/burin-layout-private.h"

#include <math.h>
#include <stdlib.h>

#define FIRST_RANK 2 /* above it are the entries, then room for connectors */
#define LANE_WIDTH 2
#define OUTLET_WIDTH 14
#define LABEL_CLEARANCE 6
#define MIN_INLET_WIDTH 8

#define LONGEST_WIRE 160 /* in ranks */
#define NEARBY 5
#define DISTANT 12
#define MANY_DISTANT 5
#define WIDE_REACH 100

#define hop_at(level, i) (&g_array_index((level)->hops, BurinHop, i))

static gboolean
is_inner(const BurinHop *hop)
{
  return hop->tail >= 0 && hop->head >= 0 && hop->tail != hop->head;
}

/* Every box goes as late as its consumers allow, so that it is drawn beside what needs it. A cycle
 * is broken at its first box. Returns the last rank. */
static int
rank_boxes(BurinLayoutJob *job, const BurinLevel *level, BurinVertex *vertices)
{
  int n = level->children->len;
  int n_hops = level->hops->len;
  int n_done = 0;
  int n_queued = 0;
  int last_rank = FIRST_RANK;
  int first_unqueued = 0;
  g_autofree int *tails = g_new(int, n_hops + 1);
  g_autofree int *waiting = g_new0(int, n);
  g_autofree int *queue = g_new(int, n);
  g_autofree int *starts = NULL;

  for (int h = 0; h < n_hops; h++) {
    const BurinHop *hop = hop_at(level, h);
    tails[h] = is_inner(hop) ? job->position[hop->tail] : n;
    if (is_inner(hop))
      waiting[job->position[hop->head]]++;
  }

  g_autofree int *by_tail = burin_sort_by_key(tails, n_hops, n + 1, &starts);

  for (int v = 0; v < n; v++)
    if (waiting[v] == 0)
      queue[n_queued++] = v;
  while (n_done < n) {
    if (n_done == n_queued) {
      while (waiting[first_unqueued] == 0)
        first_unqueued++;
      waiting[first_unqueued] = 0;
      queue[n_queued++] = first_unqueued;
    }

    int v = queue[n_done++];

    last_rank = MAX(last_rank, vertices[v].rank);
    for (int i = starts[v]; i < starts[v + 1]; i++) {
      int head = job->position[hop_at(level, by_tail[i])->head];
      if (waiting[head] == 0)
        continue;
      vertices[head].rank = MAX(vertices[head].rank, vertices[v].rank + 1);
      if (--waiting[head] == 0)
        queue[n_queued++] = head;
    }
  }
  while (n_done-- > 0) {
    int v = queue[n_done];
    int earliest = G_MAXINT;

    for (int i = starts[v]; i < starts[v + 1]; i++) {
      int rank = vertices[job->position[hop_at(level, by_tail[i])->head]].rank;
      if (rank > vertices[v].rank)
        earliest = MIN(earliest, rank);
    }
    if (earliest != G_MAXINT)
      vertices[v].rank = earliest - 1;
  }
  return last_rank;
}

static int
compare_ports(const void *a, const void *b)
{
  return ((const BurinPort *)a)->net - ((const BurinPort *)b)->net;
}

static float
port_offset(BurinLayoutJob *job, int group, const GArray *ports, int net)
{
  BurinPort key = {net};
  const BurinPort *port = bsearch(&key, ports->data, ports->len, sizeof key, compare_ports);

  return port->x - burin_layout_box(job->layout, group)->rect.width / 2;
}

static gboolean
starts_net(const BurinLevel *level, guint h)
{
  return h == 0 || hop_at(level, h - 1)->net != hop_at(level, h)->net;
}

static gboolean
leaves_source(BurinLayoutJob *job, const BurinHop *hop)
{
  return hop->tail == burin_layout_net(job->layout, hop->net)->source;
}

static float
outlet_width(BurinLayoutJob *job, int net)
{
  return MAX(OUTLET_WIDTH, burin_layout_net(job->layout, net)->label.width + LABEL_CLEARANCE);
}

/* Puts each box's nets side by side under it, and makes room for their labels. Returns each hop's
 * offset from its tail's centre. */
static float *
place_outlets(BurinLayoutJob *job, const BurinLevel *level, BurinVertex *vertices)
{
  struct {
    float total;
    float taken;
    float depth;
    int count;
    int arrivals;
  } *outlets = g_malloc0_n(level->children->len, sizeof *outlets);
  float *offsets = g_new0(float, level->hops->len + 1);

  for (guint h = 0; h < level->hops->len; h++) {
    const BurinHop *hop = hop_at(level, h);
    if (hop->arrives)
      outlets[job->position[hop->head]].arrivals++;
    if (starts_net(level, h) && leaves_source(job, hop)) {
      float height = burin_layout_net(job->layout, hop->net)->label.height;
      int v = job->position[hop->tail];
      outlets[v].total += outlet_width(job, hop->net);
      outlets[v].depth = MAX(outlets[v].depth, height > 0 ? height + LABEL_CLEARANCE : 0);
      outlets[v].count++;
    }
  }
  for (guint v = 0; v < level->children->len; v++) {
    BurinRect *rect = &burin_layout_box(job->layout, vertices[v].id)->rect;
    if (job->levels[vertices[v].id + 1] == NULL) {
      rect->width = MAX(rect->width, outlets[v].arrivals * MIN_INLET_WIDTH);
      if (outlets[v].count > 1)
        rect->width = MAX(rect->width, outlets[v].total);
    }
    vertices[v].width = MAX(rect->width, outlets[v].total) + 2 * LABEL_CLEARANCE;
    vertices[v].height = rect->height + outlets[v].depth;
  }
  for (guint h = 0; h < level->hops->len; h++) {
    const BurinHop *hop = hop_at(level, h);
    if (!starts_net(level, h)) {
      offsets[h] = offsets[h - 1];
    } else if (leaves_source(job, hop)) {
      int v = job->position[hop->tail];
      float width = outlet_width(job, hop->net);
      offsets[h] = roundf(outlets[v].taken + (width - outlets[v].total) / 2);
      outlets[v].taken += width;
    } else if (hop->tail >= 0) {
      offsets[h] = port_offset(job, hop->tail, job->levels[hop->tail + 1]->exits, hop->net);
    }
  }
  g_free(outlets);
  return offsets;
}

static int
add_vertex(BurinLayoutJob *job, BurinRanked *ranked, BurinVertexKind kind, int net, int edge,
           int rank)
{
  BurinVertex vertex = {
      .kind = kind,
      .id = net,
      .edge = edge,
      .rank = rank,
      .width = LANE_WIDTH,
  };

  if (kind == BURIN_VERTEX_SEND || kind == BURIN_VERTEX_RECEIVE) {
    gboolean down = job->layout->direction == BURIN_DIRECTION_DOWN;
    float length = burin_layout_net(job->layout, net)->tag_width;
    vertex.width = down ? length : BURIN_LAYOUT_TAG_HEIGHT;
    vertex.height = down ? BURIN_LAYOUT_TAG_HEIGHT : length;
  }
  return g_array_append_val(ranked->vertices, vertex)->len - 1;
}

/* One link for each hop, however many ranks it spans. */
static GArray *
link_hops(BurinLayoutJob *job, const BurinLevel *level, BurinRanked *ranked, const float *offsets)
{
  GArray *spans = g_array_sized_new(FALSE, FALSE, sizeof(BurinLink), level->hops->len);
  int entry = 0;

  for (guint h = 0; h < level->hops->len; h++) {
    const BurinHop *hop = hop_at(level, h);
    BurinLink span = {
        .tail_offset = offsets[h], .net = hop->net, .edge = hop->edge, .arrives = hop->arrives};

    if (hop->tail < 0 && starts_net(level, h))
      entry = add_vertex(job, ranked, BURIN_VERTEX_ENTRY, hop->net, hop->edge, 0);
    span.tail = hop->tail < 0 ? entry : job->position[hop->tail];
    span.head = hop->head < 0 ? add_vertex(job, ranked, BURIN_VERTEX_EXIT, hop->net, hop->edge,
                                           ranked->n_ranks - 1)
                              : job->position[hop->head];
    if (hop->head >= 0 && !hop->arrives)
      span.head_offset = port_offset(job, hop->head, job->levels[hop->head + 1]->entries, hop->net);
    g_array_append_val(spans, span);
  }
  return spans;
}

static int
length_of(const BurinRanked *ranked, const BurinLink *span)
{
  return burin_vertex(ranked, span->head)->rank - burin_vertex(ranked, span->tail)->rank;
}

static guint
end_of_net(const GArray *spans, guint from)
{
  guint to = from;

  while (to < spans->len &&
         g_array_index(spans, BurinLink, to).net == g_array_index(spans, BurinLink, from).net)
    to++;
  return to;
}

/* The longest wire allowed, halved until the lanes that the wires need stay in proportion. */
static int
choose_longest_wire(const BurinRanked *ranked, const GArray *spans)
{
  gint64 budget = MIN(20 * (gint64)ranked->vertices->len, 200000) + ranked->vertices->len + 2000;
  int longest = LONGEST_WIRE;

  for (; longest > NEARBY; longest /= 2) {
    gint64 lanes = 0;
    for (guint from = 0, to; from < spans->len; from = to) {
      int reach = 0;
      to = end_of_net(spans, from);
      for (guint i = from; i < to; i++) {
        int length = length_of(ranked, &g_array_index(spans, BurinLink, i));
        if (length <= longest)
          reach = MAX(reach, length - 1);
      }
      lanes += reach;
    }
    if (lanes <= budget)
      break;
  }
  return longest;
}

/* Replaces backward spans, overlong ones, and those of a net that feeds many distant boxes. */
static GArray *
cut_into_connectors(BurinLayoutJob *job, BurinRanked *ranked, const GArray *spans)
{
  GArray *kept = g_array_sized_new(FALSE, FALSE, sizeof(BurinLink), spans->len);
  int longest = choose_longest_wire(ranked, spans);

  for (guint from = 0, to; from < spans->len; from = to) {
    g_autoptr(GArray) received = NULL;
    int n_distant = 0;
    int n_groups = 0;
    int reach = 0;

    to = end_of_net(spans, from);
    for (guint i = from; i < to; i++) {
      int length = length_of(ranked, &g_array_index(spans, BurinLink, i));
      n_distant += length > DISTANT;
      n_groups += length > NEARBY;
      reach = MAX(reach, length);
    }

    gboolean popular =
        burin_layout_net(job->layout, g_array_index(spans, BurinLink, from).net)->is_popular &&
        reach > 2 && to - from > 1;

    popular |= (n_distant >= MANY_DISTANT && reach > WIDE_REACH) || n_groups >= 4 * MANY_DISTANT ||
               (n_groups >= MANY_DISTANT && n_groups * 2 > reach - NEARBY);
    int limit = popular ? 1 : longest;

    for (guint i = from; i < to; i++) {
      BurinLink span = g_array_index(spans, BurinLink, i);
      int length = length_of(ranked, &span);

      if (length > 0 && length <= limit) {
        span.weight = length == 1 ? 2 * burin_layout_net(job->layout, span.net)->weight : 0;
        g_array_append_val(kept, span);
        continue;
      }
      if (received == NULL) {
        BurinLink send = {
            .tail = span.tail,
            .head = 0,
            .tail_offset = span.tail_offset,
            .head_offset = 0,
            .net = span.net,
            .edge = BURIN_LAYOUT_NONE,
            .weight = 1,
        };
        send.head = add_vertex(job, ranked, BURIN_VERTEX_SEND, span.net, BURIN_LAYOUT_NONE,
                               burin_vertex(ranked, span.tail)->rank);
        g_array_append_val(kept, send);
        received = g_array_new(FALSE, FALSE, sizeof(BurinLink));
      }
      span.tail_offset = 0;
      span.weight = 1;
      span.tail = add_vertex(job, ranked, BURIN_VERTEX_RECEIVE, span.net, span.edge,
                             burin_vertex(ranked, span.head)->rank);
      g_array_append_val(received, span);
    }
    if (received != NULL)
      g_array_append_vals(kept, received->data, received->len);
  }
  return kept;
}

/* Connectors get thin ranks of their own between those of the boxes, so that they sit right at
 * their box and push no other aside. */
static void
interleave_connectors(BurinRanked *ranked)
{
  for (guint v = 0; v < ranked->vertices->len; v++) {
    BurinVertex *vertex = burin_vertex(ranked, v);
    vertex->rank = 2 * vertex->rank + (vertex->kind == BURIN_VERTEX_SEND) -
                   (vertex->kind == BURIN_VERTEX_RECEIVE);
  }
  ranked->n_ranks *= 2;
}

static void
drop_empty_ranks(BurinRanked *ranked)
{
  g_autofree int *renumbered = g_new0(int, ranked->n_ranks);
  int n_ranks = 0;

  for (guint v = 0; v < ranked->vertices->len; v++)
    renumbered[burin_vertex(ranked, v)->rank] = 1;
  for (int r = 0; r < ranked->n_ranks; r++)
    renumbered[r] = renumbered[r] ? n_ranks++ : 0;
  for (guint v = 0; v < ranked->vertices->len; v++)
    burin_vertex(ranked, v)->rank = renumbered[burin_vertex(ranked, v)->rank];
  ranked->n_ranks = n_ranks;
}

/* The spans of one net from one tail share a single trunk of bends, and branch off it. */
static void
lay_trunk(BurinLayoutJob *job, BurinRanked *ranked, const BurinLink *spans, int n)
{
  int first_bend = ranked->vertices->len;
  int rank = burin_vertex(ranked, spans->tail)->rank;
  int reach = 0;
  int shared_reach = 0;
  int farthest = 0;
  int weight = 0;

  for (int i = 0; i < n; i++) {
    int length = length_of(ranked, &spans[i]);
    weight = MAX(weight, length == 2 ? spans[i].weight : 0);
    shared_reach = MAX(shared_reach, MIN(reach, length));
    if (length > reach) {
      reach = length;
      farthest = i;
    }
  }
  for (int step = 1; step < reach; step++) {
    int edge = step < shared_reach ? BURIN_LAYOUT_NONE : spans[farthest].edge;
    int bend = add_vertex(job, ranked, BURIN_VERTEX_BEND, spans->net, edge, rank + step);
    BurinLink link = {
        .tail = bend - 1,
        .head = bend,
        .tail_offset = 0,
        .head_offset = 0,
        .net = spans->net,
        .edge = edge,
    };

    if (step == 1) {
      link.tail = spans->tail;
      link.tail_offset = spans->tail_offset;
      link.weight = weight;
    }
    g_array_append_val(ranked->links, link);
  }
  for (int i = 0; i < n; i++) {
    BurinLink link = spans[i];
    int length = length_of(ranked, &link);

    if (length > 1) {
      link.tail = first_bend + length - 2;
      link.tail_offset = 0;
    }
    g_array_append_val(ranked->links, link);
  }
}

void
burin_level_rank(BurinLayoutJob *job, const BurinLevel *level, BurinRanked *ranked)
{
  for (guint i = 0; i < level->children->len; i++)
    add_vertex(job, ranked, BURIN_VERTEX_BOX, g_array_index(level->children, int, i),
               BURIN_LAYOUT_NONE, FIRST_RANK);
  ranked->n_ranks = rank_boxes(job, level, burin_vertex(ranked, 0)) + 1 + FIRST_RANK;

  g_autofree float *offsets = place_outlets(job, level, burin_vertex(ranked, 0));
  g_autoptr(GArray) hops = link_hops(job, level, ranked, offsets);
  g_autoptr(GArray) spans = cut_into_connectors(job, ranked, hops);
  const BurinLink *all = (const BurinLink *)spans->data;

  interleave_connectors(ranked);
  drop_empty_ranks(ranked);
  for (guint from = 0, to = 0; from < spans->len; from = to) {
    while (to < spans->len && all[to].net == all[from].net && all[to].tail == all[from].tail)
      to++;
    lay_trunk(job, ranked, &all[from], to - from);
  }
}
