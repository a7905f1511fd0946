/* Rewrites the nodes that a device lacks into operators that it has: the pass `lower`. */
#pragma once

#include "edit/surgery/burin-watcher.h"
#include "edit/target/burin-target.h"

G_BEGIN_DECLS

typedef struct {
  BurinTarget *target;
  GPtrArray *patterns; /* the user's BurinSubstitutions, which are tried first; may be NULL */
  /* The nodes to take, or NULL for all. The pass's own choice, passed back to it. */
  gboolean (*is_chosen)(gpointer chooser, BurinNode *node);
  gpointer chooser;
  const BurinPassWatcher *watcher;
} BurinLowerOptions;

typedef struct {
  BurinNode *node;
  gboolean is_left;
  char *text; /* what it has become, or why it is left */
} BurinLowerOutcome;

/* Returns a BurinLowerOutcome for each chosen node that the target does not list. A node is either
 * replaced by listed operators alone, or left as it was. It needs an open transaction. */
GArray *burin_model_lower(BurinModel *model, const BurinLowerOptions *options);

G_END_DECLS
