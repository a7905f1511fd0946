/* Cuts a ranked level into bands where few wires cross, and places one band under another.
 *
 * The cuts depend only on what is near them, so equal layers give equal pieces, and an edit changes
 * few. Each band repeats the last rank of the one above in its final order, which hides the seam.
 */
#include "layout/burin-layout-private.h"

#include <math.h>

#define SMALLEST_BAND 50
#define LARGEST_BAND 320
#define MAX_REALIGNMENT 900

typedef struct {
  BurinLayoutJob *job;
  BurinRanked *ranked;
  int *vertices, *vertex_starts; /* by rank */
  int *links, *link_starts;      /* by the rank of the head */
  int *in_piece;                 /* each vertex's index in the current piece */
} Bands;

/* Tells equally narrow cuts apart by what lies around them, wherever the band began. */
static guint
hash_cut(const Bands *bands, int rank)
{
  int to = bands->vertex_starts[MIN(rank + 2, bands->ranked->n_ranks)];
  guint hash = 0;

  for (int i = bands->vertex_starts[MAX(rank - 2, 0)]; i < to; i++)
    hash = (hash + (guint)burin_vertex(bands->ranked, bands->vertices[i])->width) * 2654435761u;
  return hash;
}

static int
find_band_end(const Bands *bands, int from)
{
  int n_ranks = bands->ranked->n_ranks;
  int best = from + 1;
  guint64 lowest = G_MAXUINT64;

  if (bands->vertex_starts[n_ranks] - bands->vertex_starts[from] <= LARGEST_BAND / 2)
    return n_ranks;
  for (int end = from + 1; end <= n_ranks; end++) {
    int size = bands->vertex_starts[end] - bands->vertex_starts[from];
    int crossing = end == n_ranks ? 1 : bands->link_starts[end + 1] - bands->link_starts[end];

    if (size > LARGEST_BAND)
      break;

    guint64 cost = (guint64)crossing << 32 | hash_cut(bands, end);

    if (size < SMALLEST_BAND) {
      best = end;
    } else if (cost < lowest) {
      best = end;
      lowest = cost;
    }
  }
  return best;
}

static int
compare_by_x(gconstpointer a, gconstpointer b, gpointer data)
{
  const BurinRanked *ranked = data;
  float first = burin_vertex(ranked, *(const int *)a)->x;
  float second = burin_vertex(ranked, *(const int *)b)->x;

  return (first > second) - (first < second);
}

/* The vertices above that feed the band, from left to right, and then the band's own. */
static GArray *
list_members(Bands *bands, int from, int to, int *n_pinned)
{
  GArray *members = g_array_new(FALSE, FALSE, sizeof(int));

  for (int i = bands->link_starts[from]; i < bands->link_starts[from + 1]; i++) {
    int tail = burin_link(bands->ranked, bands->links[i])->tail;
    if (bands->in_piece[tail] != BURIN_LAYOUT_NONE)
      g_array_append_val(members, tail);
    bands->in_piece[tail] = BURIN_LAYOUT_NONE;
  }
  g_array_sort_with_data(members, compare_by_x, bands->ranked);
  *n_pinned = members->len;
  return g_array_append_vals(members, &bands->vertices[bands->vertex_starts[from]],
                             bands->vertex_starts[to] - bands->vertex_starts[from]);
}

static int
link_weight(const Bands *bands, const BurinLink *link)
{
  gboolean tail_bends = burin_vertex(bands->ranked, link->tail)->kind == BURIN_VERTEX_BEND;
  gboolean head_bends = burin_vertex(bands->ranked, link->head)->kind == BURIN_VERTEX_BEND;

  if (link->weight > 0)
    return link->weight;
  if (tail_bends && head_bends)
    return 16;
  if (tail_bends || head_bends)
    return 1;
  return 2 * burin_layout_net(bands->job->layout, link->net)->weight;
}

static gboolean
place_band(Bands *bands, int from, int to)
{
  BurinRanked *ranked = bands->ranked;
  int n_pinned;
  int first_link = bands->link_starts[from];
  g_autoptr(GArray) members = list_members(bands, from, to, &n_pinned);
  g_autofree BurinPiece *piece =
      burin_piece_new(BURIN_ENGINE_DOT, members->len, bands->link_starts[to] - first_link);
  g_autofree BurinPoint *centres = g_new0(BurinPoint, members->len);
  const int *member = (const int *)members->data;
  double shift = 0;

  piece->n_pinned = n_pinned;
  for (int i = 0; i < piece->n_vertices; i++) {
    const BurinVertex *vertex = burin_vertex(ranked, member[i]);
    bands->in_piece[member[i]] = i;
    burin_piece_vertices(piece)[i] = (BurinPieceVertex){
        .width = 2 * ceilf(vertex->width / 2),
        .height = 0,
        .rank = vertex->rank - burin_vertex(ranked, member[0])->rank,
    };
  }
  for (int i = 0; i < piece->n_links; i++) {
    const BurinLink *link = burin_link(ranked, bands->links[first_link + i]);
    burin_piece_links(piece)[i] = (BurinPieceLink){
        .tail = bands->in_piece[link->tail],
        .head = bands->in_piece[link->head],
        .tail_offset = link->tail_offset,
        .head_offset = link->head_offset,
        .weight = link_weight(bands, link),
    };
  }
  if (!burin_placer_place(bands->job->placer, piece, centres, &bands->job->layout->tally,
                          bands->job->cancellable))
    return FALSE;

  for (int i = 0; i < n_pinned; i++)
    shift += (burin_vertex(ranked, member[i])->x - centres[i].x) / n_pinned;
  for (int i = n_pinned; i < piece->n_vertices; i++)
    burin_vertex(ranked, member[i])->x = round(centres[i].x + shift);
  return TRUE;
}

/* A neck is a rank with one vertex, through which all flows. Each layer would end a little to the
 * side of where it began, so the necks at which branches join are put back on one line. */
static void
align_necks(Bands *bands)
{
  float shift = 0;
  float axis = NAN;
  gboolean after_neck = FALSE;

  for (int rank = 0; rank < bands->ranked->n_ranks; rank++) {
    int from = bands->vertex_starts[rank];
    int to = bands->vertex_starts[rank + 1];
    const BurinVertex *first = burin_vertex(bands->ranked, bands->vertices[from]);
    gboolean is_neck = to - from == 1;
    gboolean is_group =
        first->kind == BURIN_VERTEX_BOX && bands->job->levels[first->id + 1] != NULL;

    if (is_neck && !after_neck && !is_group && fabsf(first->x + shift - axis) < MAX_REALIGNMENT)
      shift = axis - first->x;
    if (is_neck)
      axis = is_group ? NAN : first->x + shift;
    for (int i = from; i < to; i++)
      burin_vertex(bands->ranked, bands->vertices[i])->x += shift;
    after_neck = is_neck;
  }
}

gboolean
burin_bands_place(BurinLayoutJob *job, BurinRanked *ranked)
{
  int n_vertices = ranked->vertices->len;
  int n_links = ranked->links->len;
  g_autofree int *keys = g_new(int, MAX(n_vertices, n_links));
  Bands bands = {.job = job, .ranked = ranked, .in_piece = g_new0(int, n_vertices)};
  gboolean placed = TRUE;

  for (int v = 0; v < n_vertices; v++)
    keys[v] = burin_vertex(ranked, v)->rank;
  bands.vertices = burin_sort_by_key(keys, n_vertices, ranked->n_ranks, &bands.vertex_starts);
  for (int l = 0; l < n_links; l++)
    keys[l] = burin_vertex(ranked, burin_link(ranked, l)->head)->rank;
  bands.links = burin_sort_by_key(keys, n_links, ranked->n_ranks, &bands.link_starts);

  for (int from = 0, to; placed && from < ranked->n_ranks; from = to) {
    to = find_band_end(&bands, from);
    placed = place_band(&bands, from, to);
  }
  align_necks(&bands);
  g_free(bands.vertices);
  g_free(bands.vertex_starts);
  g_free(bands.links);
  g_free(bands.link_starts);
  g_free(bands.in_piece);
  return placed;
}
