/* Sees through the nodes that only hold or rename a constant. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The initializer, or the output of a Constant, that @value is or merely renames; or NULL. */
BurinValue *burin_value_find_constant(BurinValue *value);
/* The tensor of that constant, or NULL. */
BurinWeight *burin_value_find_weight(BurinValue *value);
/* Whether the node only gives a constant to other nodes, and so can be a row inside them. */
gboolean burin_node_is_mere_constant(BurinNode *node);

G_END_DECLS
