/* Operators that older opsets lack, written with those that they have. */
#pragma once

#include "edit/text/burin-builder.h"

G_BEGIN_DECLS

gboolean burin_operator_has_expansion(const char *op_type);
/* Replaces the node, which follows @signature. The new nodes go to the end of its graph. */
gboolean burin_node_expand(BurinNode *node, const BurinSignature *signature, BurinBuilder *builder,
                           GError **error);

G_END_DECLS
