/* The graph as a runtime runs it, paired with the model that it was made of. */

#pragma once

#include "compare/burin-alignment.h"
#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

/* The first side is @snapshot, and the second is the graph of ONNX Runtime, which @runtime must be.
 * All the nodes of a fused group have their kernel as partner. They count as changed, and nodes
 * that were folded or dropped as removed. */
BurinAlignment *burin_align_with_optimized(BurinModel *snapshot, BurinRuntime *runtime,
                                           GError **error);
/* What has become of the nodes, for people. */
char *burin_optimized_alignment_dup_summary(const BurinAlignment *alignment);

G_END_DECLS
