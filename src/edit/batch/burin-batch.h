/* Making the batch of a model dynamic, so that each item gives what it gives alone. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

typedef struct {
  const char *name;
  char **inputs;  /* "NAME" or "NAME:AXIS" for each one that has the batch; NULL to find them */
  gboolean force; /* a node that cannot be followed gives a notice, and not an error */
} BurinBatchOptions;

/* A failure leaves the work half done, for the caller to roll back. */
gboolean burin_model_free_batch(BurinModel *model, const BurinBatchOptions *options,
                                const BurinPassWatcher *watcher, GError **error);

G_END_DECLS
