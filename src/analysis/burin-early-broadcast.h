/* Early opsets broadcast only when told to, or not at all, although Burin's kernels always do. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* The opset from which the node could broadcast its inputs, if it has to and its own cannot; else
 * 0.
 * @if_in_doubt says whether shapes that only may differ count. */
int burin_node_find_broadcast_need(BurinNode *node, BurinAnalysis *types, gboolean if_in_doubt);

G_END_DECLS
