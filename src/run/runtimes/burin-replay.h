/* Lets a BurinRunner walk through the main graph with the values of another runtime, so that steps,
 * breakpoints, traces and the search for a NaN work there as they do here. That runtime runs the
 * whole request at once, when the first node is reached. */
#pragma once

#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

typedef struct _BurinReplay BurinReplay;

/* It borrows @runtime. */
BurinReplay *burin_replay_new(BurinRuntime *runtime, const BurinRunRequest *request);
void burin_replay_free(BurinReplay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinReplay, burin_replay_free)

/* From now on each node has its outputs, and not only the wanted ones, which stops the runtime's
 * fusions. If a node fails, those that do not depend on it still have theirs. */
void burin_replay_show_all(BurinReplay *self);
/* Whether the next node will have its outputs without a run. */
gboolean burin_replay_has_run(BurinReplay *self);
/* A BurinStandInFunc. */
gboolean burin_replay_give_outputs(BurinNode *node, BurinDatum **outputs, gpointer self,
                                   GError **error);
/* Any value: from the run if that has it, and else from a run of only what it needs. */
BurinDatum *burin_replay_dup_value(BurinReplay *self, guint value_id, GError **error);
/* After a failure: the id of the node that the runtime has named, or 0. */
guint burin_replay_get_culprit(BurinReplay *self);

G_END_DECLS
