/* Giving inputs other sizes, along with the constants that were made for the old ones. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

typedef struct {
  BurinValue *input; /* of the main graph */
  BurinType *type;   /* as it is to be stored */
} BurinNewShape;

/* The constants of @kept_nodes are taken to hold no size of an input. A failure leaves the work
 * half done, for the caller to roll back. */
gboolean burin_model_resize_inputs(BurinModel *model, const BurinNewShape *shapes, guint n_shapes,
                                   GPtrArray *kept_nodes, const BurinPassWatcher *watcher,
                                   GError **error);

G_END_DECLS
