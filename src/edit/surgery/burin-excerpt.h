/* A part of a graph, and what crosses its border. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

typedef struct {
  BurinGraph *graph;
  GPtrArray *nodes;     /* in the order of flow */
  GPtrArray *inputs;    /* the values from outside that it reads */
  GPtrArray *constants; /* the same, for those that are initializers or from Constant nodes */
  GPtrArray *outputs;
} BurinExcerpt;

/* The graph of which @nodes are a part; NULL if they are no part of one. */
BurinGraph *burin_excerpt_find_graph(GPtrArray *nodes, GError **error);
/* The outputs are the values that are read outside, and those of nodes that nothing reads. */
gboolean burin_excerpt_init_nodes(BurinExcerpt *self, GPtrArray *nodes, GError **error);
/* Counts the inputs that are weights under another name as constants. PyTorch stores equal
 * weights once, and gives each layer its own through an Identity outside that layer. */
void burin_excerpt_take_renamed_constants(BurinExcerpt *self);
/* What @to needs, going no further back than @from. */
gboolean burin_excerpt_init_between(BurinExcerpt *self, GPtrArray *from, GPtrArray *to,
                                    GError **error);
void burin_excerpt_clear(BurinExcerpt *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinExcerpt, burin_excerpt_clear)

/* Makes the part the whole of its model. */
void burin_excerpt_extract(BurinExcerpt *self);

/* The nodes, all of one graph, as a model of their own, with the weights and functions that they
 * need. It shares the weights. Save it to extract them, or hold on to it as the clipboard. */
BurinModel *burin_fragment_new(GPtrArray *nodes, GError **error);

G_END_DECLS
