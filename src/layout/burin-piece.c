/* Makes the pieces that go to the helper, and places one simply where the helper cannot. */

#include "layout/burin-piece.h"

#include <math.h>

#define N_SWEEPS 7

BurinPiece *
burin_piece_new(BurinEngine engine, int n_vertices, int n_links)
{
  BurinPiece header = {.engine = engine, .n_vertices = n_vertices, .n_links = n_links};
  BurinPiece *piece = g_malloc0(burin_piece_size(&header));

  *piece = header;
  return piece;
}

/* Isotonic regression: neighbours that want to pass each other are pooled and move as one. */
void
burin_spread(double *x, const double *distance, int n)
{
  typedef struct {
    double sum;
    int count;
  } Pool;
  g_autofree Pool *pools = g_new(Pool, n);
  int n_pools = 0;
  double offset = 0;

  for (int i = 0; i < n; i++) {
    offset += i > 0 ? distance[i] : 0;
    Pool pool = {.sum = x[i] - offset, .count = 1};
    while (n_pools > 0 &&
           pools[n_pools - 1].sum / pools[n_pools - 1].count > pool.sum / pool.count) {
      n_pools--;
      pool.sum += pools[n_pools].sum;
      pool.count += pools[n_pools].count;
    }
    pools[n_pools++] = pool;
    x[i] = offset;
  }
  for (int p = 0, i = 0; p < n_pools; p++)
    for (int k = 0; k < pools[p].count; k++)
      x[i++] += pools[p].sum / pools[p].count;
}

static int
compare_by_x(gconstpointer a, gconstpointer b, gpointer data)
{
  const BurinPoint *centres = data;
  float first = centres[*(const int *)a].x;
  float second = centres[*(const int *)b].x;

  return (first > second) - (first < second);
}

/* Vertices @from to @to are one rank, and their x is where they would like to be. */
static void
settle_rank(const BurinPiece *piece, BurinPoint *centres, int from, int to)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  int n = to - from;

  if (n < 2)
    return;

  g_autofree int *order = g_new(int, n);
  g_autofree double *x = g_new0(double, 2 * (gsize)n);
  double *distance = x + n;

  for (int i = 0; i < n; i++)
    order[i] = from + i;
  if (from >= piece->n_pinned)
    g_qsort_with_data(order, n, sizeof *order, compare_by_x, centres);
  for (int i = 0; i < n; i++) {
    x[i] = centres[order[i]].x;
    /* One less than dot is asked for, so that its rounding does not count as an overlap. */
    if (i > 0)
      distance[i] =
          (vertices[order[i - 1]].width + vertices[order[i]].width) / 2.0 + BURIN_PIECE_GAP - 1;
  }
  burin_spread(x, distance, n);
  for (int i = 0; i < n; i++)
    centres[order[i]].x = x[i];
}

/* Where each rank starts among the vertices, and then the end. */
static GArray *
find_ranks(const BurinPiece *piece)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  GArray *starts = g_array_new(FALSE, FALSE, sizeof(int));

  for (int v = 0; v <= piece->n_vertices; v++)
    if (v == 0 || v == piece->n_vertices || vertices[v].rank != vertices[v - 1].rank)
      g_array_append_val(starts, v);
  return starts;
}

void
burin_piece_separate(const BurinPiece *piece, BurinPoint *centres)
{
  g_autoptr(GArray) starts = find_ranks(piece);

  for (guint r = 0; r + 1 < starts->len; r++)
    settle_rank(piece, centres, g_array_index(starts, int, r), g_array_index(starts, int, r + 1));
}

static void
place_on_grid(const BurinPiece *piece, BurinPoint *centres)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  int columns = ceil(sqrt(piece->n_vertices));
  float x = 0;
  float y = 0;
  float row_height = 0;

  for (int v = 0; v < piece->n_vertices; v++) {
    if (v % columns == 0) {
      y += row_height;
      x = row_height = 0;
    }
    centres[v] = (BurinPoint){x + vertices[v].width / 2.f, y + vertices[v].height / 2.f};
    x += vertices[v].width + 2 * BURIN_PIECE_GAP;
    row_height = MAX(row_height, vertices[v].height + 2 * BURIN_PIECE_GAP);
  }
}

/* Moves every vertex to the weighted mean of its neighbours, one rank after another. */
static void
sweep(const BurinPiece *piece, const GArray *starts, gboolean down, BurinPoint *centres)
{
  const BurinPieceLink *links = burin_piece_links(piece);
  g_autofree int *first = g_new0(int, piece->n_vertices);
  g_autofree int *next = g_new(int, piece->n_links + 1);
  int n_ranks = starts->len - 1;

  for (int l = 0; l < piece->n_links; l++) {
    int v = down ? links[l].head : links[l].tail;
    next[l + 1] = first[v];
    first[v] = l + 1;
  }
  for (int step = 0; step < n_ranks; step++) {
    int rank = down ? step : n_ranks - 1 - step;
    int from = g_array_index(starts, int, rank);
    int to = g_array_index(starts, int, rank + 1);

    for (int v = from; v < to; v++) {
      double sum = 0;
      double weight = 0;
      for (int l = first[v]; l != 0; l = next[l]) {
        const BurinPieceLink *link = &links[l - 1];
        double skew = link->tail_offset - link->head_offset;
        sum += link->weight * (down ? centres[link->tail].x + skew : centres[link->head].x - skew);
        weight += link->weight;
      }
      if (weight > 0)
        centres[v].x = sum / weight;
    }
    settle_rank(piece, centres, from, to);
  }
}

void
burin_piece_place_simply(const BurinPiece *piece, BurinPoint *centres)
{
  if (piece->engine == BURIN_ENGINE_NEATO) {
    place_on_grid(piece, centres);
    return;
  }

  g_autoptr(GArray) starts = find_ranks(piece);

  memset(centres, 0, piece->n_vertices * sizeof *centres);
  for (int i = 0; i < N_SWEEPS; i++)
    sweep(piece, starts, i % 2 == 0, centres);
}
