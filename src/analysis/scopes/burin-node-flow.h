/* A graph reduced to what the search for repeated layers needs: its boxes in the order of flow,
 * who reads whom, and fingerprints of what each one does. No name counts. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The use of a value that is no constant. */
typedef struct {
  BurinValue *value;
  int producer; /* an earlier box, or -1 for what comes from outside the flow */
  int slot;     /* -1 for a value that a subgraph captures */
} BurinFlowRead;

typedef struct {
  BurinNode *node;
  guint position; /* in its graph */
  guint first_read, n_reads;
  guint op;        /* the same small number for the same operator */
  guint64 detail;  /* with its attributes, its weights' types and shapes, and its small integers */
  guint64 scalars; /* its constant single floats, which may be settings or may be learnt */
  gint64 width;    /* the length of its last vector of weights, such as a bias; or 0 */
  gboolean has_matrix;
} BurinFlowBox;

typedef struct {
  GArray *boxes; /* BurinFlowBox */
  GArray *reads; /* BurinFlowRead */
  guint n_ops;
  int *box_at; /* by position in the graph: its box, or -1. A part has none. */
} BurinNodeFlow;

#define burin_flow_box(self, i) (&g_array_index((self)->boxes, BurinFlowBox, i))
#define burin_flow_read(self, box, i)                                                              \
  (&g_array_index((self)->reads, BurinFlowRead, (box)->first_read + (i)))

/* @is_box tells, by position, which nodes are no mere constants. */
BurinNodeFlow *burin_node_flow_new(BurinGraph *graph, const guint8 *is_box);
/* Of those among @nodes that are boxes of @whole, which is the flow of their graph. */
BurinNodeFlow *burin_node_flow_new_part(const BurinNodeFlow *whole, GPtrArray *nodes);
void burin_node_flow_free(BurinNodeFlow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinNodeFlow, burin_node_flow_free)

gboolean burin_node_flow_has_weights(const BurinNodeFlow *self);

/* For each box, a fingerprint of it and of all that leads to it inside the flow. @shared is a set
 * of outside values that count by identity, or NULL; the others count by who reads them. */
guint64 *burin_node_flow_dup_ancestries(const BurinNodeFlow *self, GHashTable *shared);
/* Works all that follows from each box into those fingerprints. */
void burin_node_flow_add_descendants(const BurinNodeFlow *self, guint64 *prints);

/* A fingerprint of both, in this order. */
static inline guint64
burin_fingerprint_join(guint64 first, guint64 second)
{
  guint64 mixed = (first ^ first >> 29) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) + second + 1;

  return (mixed ^ mixed >> 32) * G_GUINT64_CONSTANT(0xd6e8feb86659fd93);
}

G_END_DECLS
