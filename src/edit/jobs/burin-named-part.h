/* The words that name a scope of the main graph in a command. */
#pragma once

#include "analysis/scopes/burin-scopes.h"

G_BEGIN_DECLS

/* "/model/layers.3", or "/encoder/fold0/layer 3" for a layer that was found without names. NULL for
 * the root, for a user's group and for a scope of another graph. */
char *burin_scope_dup_word(const BurinScope *scope);

/* For each of @words a GPtrArray of its nodes. A word may leave out the start of the path. */
GPtrArray *burin_model_dup_named_parts(BurinModel *model, char **words, GError **error);

/* Whether neither its name nor its metadata give it a scope, as with the nodes that optimisers
 * fuse. */
gboolean burin_node_is_stray(BurinNode *node);

G_END_DECLS
