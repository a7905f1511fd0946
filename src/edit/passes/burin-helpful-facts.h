/* Finds the facts about sizes with which a pass would do more. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* For a model that the pass has been through. @start is its word up to where more facts may follow,
 * as in "simplify:assume=N >= 1". Returns "batch >= 1; seq >= 1", none of which could be left out,
 * and how many more nodes would go; or NULL if no fact helps. */
char *burin_find_helpful_facts(BurinModel *model, const char *start, GCancellable *cancellable,
                               guint *n_saved);

G_END_DECLS
