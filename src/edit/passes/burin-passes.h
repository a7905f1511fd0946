/* Rewrites of a model that keep what it computes. The command `pass` applies one as an edit. */
#pragma once

#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

typedef enum { BURIN_OPTION_SWITCH, BURIN_OPTION_NUMBER, BURIN_OPTION_TEXT } BurinPassOptionKind;

typedef struct {
  const char *name;
  BurinPassOptionKind kind;
  const char *fallback;
  const char *summary; /* for gettext() */
} BurinPassOption;

typedef struct {
  const char *name;
  const char *summary;                   /* for gettext() */
  const BurinPassOption *const *options; /* ends in NULL; may be NULL */
  gboolean uses_samples;                 /* it decides better with sample inputs */
} BurinPassInfo;

/* NULL past the last. */
const BurinPassInfo *burin_pass_info_at(guint index);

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
  /* For the passes that use samples. @kept_values holds the BurinValues to leave in their type, and
   * receives those that a run on @samples adds, so that the pass can be repeated without them. */
  const BurinInputSetup *samples;
  GPtrArray *kept_values;
} BurinPassWatcher;

/* Runs "NAME" or "NAME:KEY=VALUE,..." on @nodes and what is inside them, or with NULL on the whole
 * model. If nothing changes, a notice says why. A cancelled pass leaves its work half done, for the
 * caller to roll back. */
gboolean burin_model_rewrite(BurinModel *model, const char *pass, GPtrArray *nodes,
                             const BurinPassWatcher *watcher, GError **error);

G_END_DECLS
