/* burin-layout: reads pieces from the socket on standard input, and answers each with Graphviz's
 * positions. Graphviz is not thread-safe, cannot be cancelled and exits on faults, so it lives in
 * this process, which its client replaces when it dies. */
#include "layout/burin-piece.h"

#include <gvc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define POINTS_PER_INCH_F 72.0
#define MAX_TABLE_WIDTH 60000 /* Graphviz keeps cell sizes in 16 bits */
#define ORPHAN_SECONDS 600

static void
set(void *object, const char *key, const char *value)
{
  agsafeset(object, (char *)key, (char *)value, "");
}

static void
set_number(void *object, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  set(object, key, g_ascii_formatd(text, sizeof text, "%.7g", value));
}

static int
compare_ints(gconstpointer a, gconstpointer b)
{
  return *(const int *)a - *(const int *)b;
}

/* Graphviz attaches an edge away from a node's centre only at a cell of a table. */
static void
set_port_table(Agraph_t *graph, Agnode_t *node, int width, GArray *positions)
{
  g_autoptr(GString) table = g_string_new("<table border='0' cellspacing='0' cellpadding='0'><tr>");
  int filled = 0;

  g_array_sort(positions, compare_ints);
  for (guint i = 0; i < positions->len; i++) {
    int position = g_array_index(positions, int, i);
    if (position < filled)
      continue;
    if (position > filled)
      g_string_append_printf(table, "<td width='%d'></td>", position - filled);
    g_string_append_printf(table, "<td port='p%d' width='1'></td>", position);
    filled = position + 1;
  }
  g_string_append_printf(table, "<td width='%d'></td></tr></table>", MAX(1, width - filled));
  set(node, "label", agstrdup_html(graph, table->str));
}

static void
attach(Agedge_t *edge, const char *key, const char *side, int width, int offset, GArray **ports)
{
  if (offset == 0 || width > MAX_TABLE_WIDTH)
    return;

  int position = CLAMP(width / 2 + offset, 0, MAX(0, width - 2));
  char name[32];

  if (*ports == NULL)
    *ports = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_append_val(*ports, position);
  g_snprintf(name, sizeof name, "p%d:%s", position, side);
  set(edge, key, name);
}

static void
add_links(Agraph_t *graph, const BurinPiece *piece, Agnode_t **nodes)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  g_autofree GArray **ports = g_new0(GArray *, piece->n_vertices);

  for (int l = 0; l < piece->n_links; l++) {
    const BurinPieceLink *link = &burin_piece_links(piece)[l];
    Agedge_t *edge = agedge(graph, nodes[link->tail], nodes[link->head], NULL, TRUE);

    set_number(edge, "weight", link->weight);
    attach(edge, "tailport", "s", vertices[link->tail].width, link->tail_offset,
           &ports[link->tail]);
    attach(edge, "headport", "n", vertices[link->head].width, link->head_offset,
           &ports[link->head]);
  }
  for (int v = 0; v < piece->n_vertices; v++) {
    if (ports[v] != NULL) {
      set_port_table(graph, nodes[v], vertices[v].width, ports[v]);
      g_array_unref(ports[v]);
    }
  }
}

static void
fix_ranks(Agraph_t *graph, const BurinPiece *piece, Agnode_t **nodes)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  Agraph_t *rank = NULL;

  for (int v = 0; v < piece->n_vertices; v++) {
    if (v == 0 || vertices[v].rank != vertices[v - 1].rank) {
      char name[32];
      g_snprintf(name, sizeof name, "rank%d", vertices[v].rank);
      rank = agsubg(graph, name, TRUE);
      set(rank, "rank", "same");
    }
    agsubnode(rank, nodes[v], TRUE);
  }
  for (int v = 1; v < piece->n_pinned; v++)
    set(agedge(graph, nodes[v - 1], nodes[v], NULL, TRUE), "weight", "1");
}

static gboolean
place(GVC_t *context, const BurinPiece *piece, BurinPoint *centres)
{
  const BurinPieceVertex *vertices = burin_piece_vertices(piece);
  gboolean layered = piece->engine == BURIN_ENGINE_DOT;
  Agraph_t *graph = agopen("piece", Agdirected, NULL);
  g_autofree Agnode_t **nodes = g_new(Agnode_t *, piece->n_vertices);

  agattr(graph, AGRAPH, "rank", "");
  agattr(graph, AGNODE, "label", "");
  agattr(graph, AGNODE, "shape", "box");
  agattr(graph, AGNODE, "fixedsize", "true");
  set(graph, "splines", "none");
  set_number(graph, "nodesep", BURIN_PIECE_GAP / POINTS_PER_INCH_F);
  if (!layered) {
    set(graph, "overlap", "false");
    set(graph, "sep", "+18");
    set(graph, "pack", "true");
    agattr(graph, AGEDGE, "len", "1.6");
  }
  for (int v = 0; v < piece->n_vertices; v++) {
    char name[16];
    g_snprintf(name, sizeof name, "%d", v);
    nodes[v] = agnode(graph, name, TRUE);
    set_number(nodes[v], "width", vertices[v].width / POINTS_PER_INCH_F);
    set_number(nodes[v], "height", MAX(vertices[v].height, 20) / POINTS_PER_INCH_F);
  }
  add_links(graph, piece, nodes);
  if (layered)
    fix_ranks(graph, piece, nodes);

  /* gvLayout() can return 0 after a failure. */
  agreseterrors();
  if (gvLayout(context, graph, layered ? "dot" : "neato") != 0 || agerrors() >= AGERR)
    return FALSE;
  for (int v = 0; v < piece->n_vertices; v++)
    centres[v] = (BurinPoint){ND_coord(nodes[v]).x, -ND_coord(nodes[v]).y};
  gvFreeLayout(context, graph);
  agclose(graph);
  return TRUE;
}

static gboolean
answer_next(GVC_t *context, FILE *out)
{
  BurinPiece header;

  if (fread(&header, sizeof header, 1, stdin) != 1 || header.n_vertices <= 0 || header.n_links < 0)
    return FALSE;

  g_autofree BurinPiece *piece = g_malloc(burin_piece_size(&header));
  g_autofree BurinPoint *centres = g_new(BurinPoint, header.n_vertices);

  *piece = header;
  if (fread(piece + 1, burin_piece_size(piece) - sizeof header, 1, stdin) != 1)
    return FALSE;
  alarm(ORPHAN_SECONDS);
  gboolean placed = place(context, piece, centres);
  alarm(0);
  return placed && fwrite(centres, header.n_vertices * sizeof *centres, 1, out) == 1 &&
         fflush(out) == 0;
}

int
main(int argc, char **argv)
{
  FILE *out = isatty(STDIN_FILENO) ? NULL : fdopen(dup(STDIN_FILENO), "w");

  if (out == NULL) {
    fputs("burin-layout is started by Burin itself.\n", stderr);
    return 2;
  }

  GVC_t *context = gvContext();

  agseterr(AGMAX);
  while (answer_next(context, out))
    continue;
  /* Graphviz does not free all that it allocates, so there is no orderly exit to be had. */
  _exit(feof(stdin) ? EXIT_SUCCESS : EXIT_FAILURE);
}
