/* Follows sizes through floating-point arithmetic, as in floor(float(height) * 1.5), by keeping
 * them as fractions. This takes sizes to be small enough for float32 to hold the steps exactly. */

#pragma once

#include "ops/call/burin-call.h"

G_BEGIN_DECLS

/* Gives the first output its content, if the node is such a step. */
gboolean burin_follow_ratios(BurinCall *c);
/* The length of a Range of floats; unknown unless its inputs are known in this way. */
BurinDim burin_count_float_range(BurinCall *c);

G_END_DECLS
