/* The forward analysis: how large and how small each value of a model may be. */
#pragma once

#include "edit/precision/burin-flow.h"
#include "edit/precision/burin-value-range.h"

G_BEGIN_DECLS

/* By id. Inside a loop or a function, a range covers all iterations and calls. NULL if cancelled,
 * or if the calls are too many to follow. */
BurinValueRange *burin_flow_dup_ranges(const BurinFlow *flow, const BurinFloatFormat *format,
                                       GCancellable *cancellable, GError **error);

/* One step of it: the range of an understood node's first output, from @ranges of its inputs. */
BurinValueRange burin_node_infer_range(BurinNode *node, const BurinFlow *flow,
                                       const BurinFloatFormat *format,
                                       const BurinValueRange *ranges);

/* Whether an input's elements reach the result, unlike a shape, an index or a coordinate. */
gboolean burin_node_input_is_data(BurinNode *node, const BurinFlow *flow, guint slot);

G_END_DECLS
