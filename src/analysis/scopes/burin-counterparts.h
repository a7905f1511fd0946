/* Which node or value of one layer stands for which in another layer of the same fold. */
#pragma once

#include "analysis/scopes/burin-scopes.h"

G_BEGIN_DECLS

typedef struct _BurinCounterparts BurinCounterparts;

/* Both are layers of @scopes. They may differ. */
BurinCounterparts *burin_counterparts_new(BurinScopes *scopes, const BurinScope *from,
                                          const BurinScope *to);
void burin_counterparts_free(BurinCounterparts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCounterparts, burin_counterparts_free)

/* Whether the first layer has, makes or reads this object, at any depth of its subgraphs. */
gboolean burin_counterparts_knows(BurinCounterparts *self, gpointer object);
/* What the other layer has in its place, which for a shared value is that value itself. NULL if
 * there is nothing, or more than one thing. */
gpointer burin_counterparts_find(BurinCounterparts *self, gpointer object);
/* The boxes of the first layer that the other has not, or has with other settings or inputs. */
GPtrArray *burin_counterparts_get_differing(BurinCounterparts *self);

G_END_DECLS
