/* Which nodes and values of one model stand for which of another, and how the two differ. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

enum { BURIN_FIRST, BURIN_SECOND };

typedef enum { BURIN_REMOVED, BURIN_ADDED, BURIN_CHANGED, BURIN_N_CHANGE_KINDS } BurinChangeKind;

typedef struct {
  BurinChangeKind kind;
  const char *subject; /* "node", "input", "output", "weight", "function" or "opset" */
  guint ids[2];        /* in each model, or 0 */
  char *name;
  char *detail; /* a node's operator, or what has changed */
} BurinChange;

/* It never changes once made, and any thread may read it. */
typedef struct {
  BurinModel *models[2];
  guint *partners[2]; /* by id: the node or value in the other model, or 0 */
  GPtrArray *changes; /* BurinChange */
  guint counts[BURIN_N_CHANGE_KINDS];
  guint n_same, n_renamed; /* nodes without a change, and those of them that have another name */
} BurinAlignment;

/* Both are snapshots. Names count where the neighbours bear them out, and the topology elsewhere.
 */
BurinAlignment *burin_alignment_new(BurinModel *first, BurinModel *second);
BurinAlignment *burin_alignment_ref(BurinAlignment *self);
void burin_alignment_unref(BurinAlignment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinAlignment, burin_alignment_unref)

/* Of an object of the model on @side; NULL for none, and for NULL. */
gpointer burin_alignment_get_partner(const BurinAlignment *self, int side, gpointer object);
/* The value of the first model that should hold the same numbers as this one of the second; or
 * NULL. After a fusion, that is the output of the last of the fused nodes. */
BurinValue *burin_alignment_find_counterpart(const BurinAlignment *self, BurinValue *second);

G_END_DECLS
