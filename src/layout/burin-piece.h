/* A piece is one small layout problem: sizes and links in, positions out. Its bytes are both the
 * message to the helper process and the key under which the answer is cached. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The least room between two neighbours of one rank. */
#define BURIN_PIECE_GAP 14

typedef enum {
  BURIN_ENGINE_DOT,   /* ranks are given; finds the order within each, and x */
  BURIN_ENGINE_NEATO, /* finds x and y */
} BurinEngine;

typedef struct {
  gint32 width;
  gint32 height; /* neato only */
  gint32 rank;   /* dot only; vertices are sorted by it, from 0 */
} BurinPieceVertex;

/* For dot, the head's rank follows the tail's. Offsets count from the vertex's centre. */
typedef struct {
  gint32 tail, head;
  gint32 tail_offset, head_offset;
  gint32 weight;
} BurinPieceLink;

/* The vertices follow this header in memory, and the links follow them. */
typedef struct {
  gint32 engine;
  gint32 n_vertices;
  gint32 n_links;
  gint32 n_pinned; /* this many first vertices keep their order, to match the piece above */
} BurinPiece;

/* The answer is one of these for each vertex: its centre. */
typedef struct {
  float x, y;
} BurinPoint;

static inline BurinPieceVertex *
burin_piece_vertices(const BurinPiece *piece)
{
  return (BurinPieceVertex *)(piece + 1);
}

static inline BurinPieceLink *
burin_piece_links(const BurinPiece *piece)
{
  return (BurinPieceLink *)(burin_piece_vertices(piece) + piece->n_vertices);
}

static inline gsize
burin_piece_size(const BurinPiece *piece)
{
  return sizeof *piece + (gsize)piece->n_vertices * sizeof(BurinPieceVertex) +
         (gsize)piece->n_links * sizeof(BurinPieceLink);
}

/* Zeroed; free it with g_free(). */
BurinPiece *burin_piece_new(BurinEngine engine, int n_vertices, int n_links);

/* The layout that needs no Graphviz: plainer, never failing, and nearly linear in time. */
void burin_piece_place_simply(const BurinPiece *piece, BurinPoint *centres);

/* Moves the vertices of each rank just far enough that none overlap. */
void burin_piece_separate(const BurinPiece *piece, BurinPoint *centres);

/* Moves @x as little as possible so that x[i] - x[i - 1] >= distance[i]. */
void burin_spread(double *x, const double *distance, int n);

G_END_DECLS
