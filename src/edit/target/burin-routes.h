/* The search for a way from one node to operators that a device has. */
#pragma once

#include "edit/target/burin-lower.h"

G_BEGIN_DECLS

typedef struct _BurinRouter BurinRouter;

/* It infers the model as it is now, so later changes must be its own. */
BurinRouter *burin_router_new(BurinModel *model, const BurinLowerOptions *options);
void burin_router_free(BurinRouter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRouter, burin_router_free)

/* Applies the first of the user's patterns that ends in @node, is rid of an unlisted node, and
 * leads to listed operators. Returns whether there is one. */
gboolean burin_router_try_own_patterns(BurinRouter *self, BurinNode *node);
/* Replaces the node by listed operators. Else it changes nothing, and @obstacle says why. */
gboolean burin_router_lower(BurinRouter *self, BurinNode *node, char **obstacle);

G_END_DECLS
