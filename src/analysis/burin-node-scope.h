/* The module path of a single node. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* The modules that the node came from, outermost first, as its exporter left them in its metadata
 * or its name: "/encoder/layer.3/Add" gives {"encoder", "layer.3"}. Never NULL. */
GStrv burin_node_dup_scope(BurinNode *node);

G_END_DECLS
