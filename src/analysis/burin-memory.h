/* How many bytes of values are alive at each step of a run, worked out from their shapes.
 *
 * Nodes run in the runner's order. A value lives from the node that makes it to the last that reads
 * it; the model's inputs and outputs, which the caller holds, live to the end. A result that only
 * gives its input another shape shares that input's bytes. Weights are counted apart. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

#define BURIN_BYTES_UNKNOWN (-1)

typedef struct {
  gpointer object;       /* a value; or a node, for what its subgraphs or its function hold */
  const BurinType *type; /* NULL for a node */
  gint64 bytes;          /* BURIN_BYTES_UNKNOWN if only a run can tell */
  guint first_step;
  guint last_step;
} BurinMemoryBlock;

typedef struct {
  BurinNode *node;
  gint64 live_bytes; /* while it runs, in the blocks of known size */
  guint n_unknown;   /* the other blocks that are alive then */
} BurinMemoryStep;

/* Immutable, with an atomic reference count. */
typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
  GArray *steps;  /* BurinMemoryStep */
  GArray *blocks; /* BurinMemoryBlock, the largest first */
  guint peak_step;
  gint64 peak_bytes;
  BurinDim weight_bytes;
  GPtrArray *assumed_sizes; /* the names that were given no size, and so count as 1 */
  GPtrArray *unsized;       /* the values whose size only a run can tell, in any graph */
} BurinMemory;

#define burin_memory_step(self, i) (&g_array_index((self)->steps, BurinMemoryStep, i))

/* @model must not change while the result lives. @sizes (name -> gint64 *) may be NULL. Returns
 * NULL only when cancelled. */
BurinMemory *burin_memory_new(BurinModel *model, GHashTable *sizes, GCancellable *cancellable);
BurinMemory *burin_memory_ref(BurinMemory *self);
void burin_memory_unref(BurinMemory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinMemory, burin_memory_unref)

/* Whether the peak is the true one: every size was given, and every value's follows from them. */
gboolean burin_memory_is_complete(const BurinMemory *self);
/* The BurinMemoryBlocks that are alive at @step, the largest first. They are borrowed. */
GPtrArray *burin_memory_dup_live(const BurinMemory *self, guint step);
/* The step of the node with this id, or -1. */
int burin_memory_find_step(const BurinMemory *self, guint node_id);
char *burin_memory_block_dup_name(const BurinMemoryBlock *self);
char *burin_memory_block_dup_size(const BurinMemoryBlock *self);
/* "3.2 MB", or "at least 3.2 MB" if that leaves something out. */
char *burin_memory_dup_peak_size(const BurinMemory *self);
/* A few sentences on the peak, and on what the figures leave out. */
char *burin_memory_dup_summary(const BurinMemory *self);

G_END_DECLS
