/* The layers of a graph as people count them, and the part of it that a run of them makes. */
#pragma once

#include "analysis/scopes/burin-scopes.h"

G_BEGIN_DECLS

/* Of BurinScope, none inside another: the layers of the outermost folds, or without any fold the
 * first scopes of which there are several. It may be empty. */
GPtrArray *burin_scopes_dup_layers(BurinScopes *scopes);

/* The nodes of @layers from @first to @last, and all that lie on the way between them, in the order
 * of their graph. With @from_inputs, also all that they need. */
GPtrArray *burin_layers_dup_nodes(GPtrArray *layers, guint first, guint last, gboolean from_inputs);

G_END_DECLS
