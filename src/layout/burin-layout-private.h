/* Inside the layout, x runs across the flow and y along it, whatever the direction. */
#pragma once

#include "layout/burin-layout.h"

#define BURIN_GROUP_PADDING 14
#define BURIN_LAYOUT_MARGIN 24

/* The part of an edge that lies in one level. NONE at either end is the level's border. */
typedef struct {
  int net;
  int edge;
  int tail, head;
  gboolean arrives; /* the head is the edge's sink, and not a group around it */
} BurinHop;

/* Where a net crosses a group's border. */
typedef struct {
  int net;
  float x;
} BurinPort;

/* The contents of one group, or of the top. */
typedef struct {
  int group;
  GArray *children;        /* int */
  GArray *hops;            /* BurinHop, sorted by net */
  GArray *entries, *exits; /* BurinPort, sorted by net */
  guint first_wire, end_wire, first_tag, end_tag;
} BurinLevel;

typedef enum {
  BURIN_VERTEX_BOX,
  BURIN_VERTEX_ENTRY,
  BURIN_VERTEX_EXIT,
  BURIN_VERTEX_BEND, /* keeps a lane free for a wire that passes a rank */
  BURIN_VERTEX_SEND,
  BURIN_VERTEX_RECEIVE,
} BurinVertexKind;

typedef struct {
  BurinVertexKind kind;
  int id; /* the box, or else the net */
  int edge;
  int rank;
  float width, height; /* with the labels of its nets */
  float x;             /* of the centre */
} BurinVertex;

/* Joins vertices of neighbouring ranks. A net's links are consecutive, tails first. */
typedef struct {
  int tail, head;
  float tail_offset, head_offset;
  int net, edge;
  gboolean arrives;
  int weight; /* 0 to go by what it joins */
} BurinLink;

typedef struct {
  GArray *vertices; /* BurinVertex */
  GArray *links;    /* BurinLink */
  int n_ranks;
} BurinRanked;

#define burin_vertex(ranked, i) (&g_array_index((ranked)->vertices, BurinVertex, i))
#define burin_link(ranked, i) (&g_array_index((ranked)->links, BurinLink, i))

typedef struct {
  BurinLayout *layout;
  BurinPlacer *placer;
  GCancellable *cancellable;
  BurinLevel **levels; /* by box + 1; NULL for a box without children */
  int *position;       /* of each box among its level's children */
} BurinLayoutJob;

/* Ranks one level, and cuts its hops into links. */
void burin_level_rank(BurinLayoutJob *job, const BurinLevel *level, BurinRanked *ranked);

/* Finds every vertex's x. FALSE when cancelled. */
gboolean burin_bands_place(BurinLayoutJob *job, BurinRanked *ranked);

/* Turns placed vertices into rectangles, wires and ports, relative to the level's corner. */
void burin_level_route(BurinLayoutJob *job, BurinLevel *level, BurinRanked *ranked);

/* Sizes the level's group around contents of this size, and returns where they start. */
BurinPoint burin_level_enclose(BurinLayoutJob *job, const BurinLevel *level, float width,
                               float height);

gboolean burin_level_place_freely(BurinLayoutJob *job, const BurinLevel *level);
void burin_layout_add_straight_wires(BurinLayout *layout);

/* The sizes that the boxes were given, which for groups are their headers'; NULL if no box has an
 * offset. Take them before the layout, and move the boxes after it. */
BurinPoint *burin_layout_dup_headers_if_moved(const BurinLayout *layout);
void burin_layout_move_boxes(BurinLayout *layout, const BurinPoint *headers);

/* Stable counting sort. Returns the order; @starts gets n_keys + 1 offsets into it. */
int *burin_sort_by_key(const int *keys, int n, int n_keys, int **starts);
