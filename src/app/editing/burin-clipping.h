/* Some nodes of a model, as they were at one moment. Taking it is quick. The slow part, making
 * them a model of their own, happens on a thread, once, when that model is first wanted. */
#pragma once

#include "model/burin-model.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define BURIN_TYPE_CLIPPING (burin_clipping_get_type())
G_DECLARE_FINAL_TYPE(BurinClipping, burin_clipping, BURIN, CLIPPING, GObject)

/* Fails unless the nodes are of one graph. */
BurinClipping *burin_clipping_new(GPtrArray *nodes, GError **error);
/* For all the nodes of a model. */
BurinClipping *burin_clipping_new_for_snapshot(BurinModel *snapshot);

/* The nodes as a frozen model. The first blocks, and is for threads. */
BurinModel *burin_clipping_dup_snapshot(BurinClipping *self, GError **error);
void burin_clipping_dup_snapshot_async(BurinClipping *self, GAsyncReadyCallback callback,
                                       gpointer user_data);
/* The same as a new model, which is open to change. */
void burin_clipping_dup_model_async(BurinClipping *self, GAsyncReadyCallback callback,
                                    gpointer user_data);
/* For either. */
BurinModel *burin_clipping_finish(BurinClipping *self, GAsyncResult *result, GError **error);

G_END_DECLS
