/* How the caller of a long rewrite follows it, and learns what it did. */
#pragma once

#include "analysis/burin-assumptions.h"

G_BEGIN_DECLS

typedef struct {
  guint node_id;
  char *text;       /* "conv1 (Conv): takes in the BatchNormalization after it" */
  gboolean is_kept; /* the node is left as it was, and the text says why */
} BurinPassChange;

GPtrArray *burin_pass_changes_new(void);
/* Without the nodes that are only kept. */
guint burin_pass_changes_count(const GPtrArray *changes);

typedef void (*BurinEditProgressFunc)(double fraction, gpointer user_data);

/* How the caller follows a pass. Any of these may be left out. */
typedef struct {
  GPtrArray *changes;
  GPtrArray *notices;
  GCancellable *cancellable;
  BurinEditProgressFunc progress;
  gpointer progress_data;
  BurinAssumptions *assumed; /* receives the facts that the user stated */
  GPtrArray *kept_values; /* the BurinValues that a pass of precision is to leave in their type */
  gboolean has_measured;  /* whether those include what a run on samples showed */
  GHashTable *files;      /* from each path in the pass's options to the text of that file */
} BurinPassWatcher;

/* "conv1 (Conv): @what" */
char *burin_node_dup_remark(BurinNode *node, const char *what);
/* Adds to the changes, if they are wanted. @node may be NULL. */
void burin_watcher_note(const BurinPassWatcher *self, BurinNode *node, const char *what,
                        gboolean is_kept);

G_END_DECLS
