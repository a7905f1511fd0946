/* Ways to be rid of a node that need no other operator in its place. */
#pragma once

#include "edit/text/burin-builder.h"

G_BEGIN_DECLS

/* Bypasses an Identity, and makes an initializer of a Constant or of a node that reads constants
 * alone. Returns FALSE, with nothing changed, for any other. */
gboolean burin_node_dissolve(BurinNode *node, BurinAnalysis *types);
/* For the Transpose that a rewrite has put behind a weight: turns the weight instead, unless that
 * would store it twice. */
void burin_node_fold_if_transposed_weight(BurinNode *node, BurinAnalysis *types);

G_END_DECLS
