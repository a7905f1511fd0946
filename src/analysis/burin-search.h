/* Finding nodes and values by what they are, or by what they are connected to. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* The ids of the inputs, nodes and initializers, of every graph, that match all the words of
 * @query. A word is text in any case, or /a regular expression/, and may start with name:, op:,
 * attr: or shape: to look in one place only. A hyphen before all that excludes what the word
 * finds. Fails on a bad expression. */
GArray *burin_search(BurinModel *model, BurinAnalysis *analysis, const char *query,
                     GCancellable *cancellable, GError **error);

/* The ids of the nodes and values of @starts, with all that they come from or all that they feed.
 */
GArray *burin_trace(BurinModel *model, GPtrArray *starts, gboolean downstream);

G_END_DECLS
