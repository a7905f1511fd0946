/* A part of a graph, and what crosses its border. */
#pragma once

#include "edit/burin-surgery.h"

G_BEGIN_DECLS

typedef struct {
  BurinGraph *graph;
  GPtrArray *nodes;     /* in the order of flow */
  GPtrArray *inputs;    /* the values from outside that it reads */
  GPtrArray *constants; /* the same, for those that are initializers or from Constant nodes */
  GPtrArray *outputs;
} BurinPart;

/* The outputs are the values that are read outside, and those of nodes that nothing reads. */
gboolean burin_part_init_nodes(BurinPart *self, GPtrArray *nodes, GError **error);
/* What @to needs, going no further back than @from. */
gboolean burin_part_init_between(BurinPart *self, GPtrArray *from, GPtrArray *to, GError **error);
void burin_part_clear(BurinPart *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinPart, burin_part_clear)

/* Makes the part the whole of its model. */
void burin_part_extract(BurinPart *self);

G_END_DECLS
