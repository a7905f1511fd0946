/* Weights that are worked out from another when they are read, so that an edit to a large one costs
 * no memory, now or in the history. */

#pragma once

#include "model/burin-weight.h"

G_BEGIN_DECLS

/* @element holds one element of the weight's type. */
BurinWeight *burin_weight_new_patched(BurinWeight *base, gint64 index, BurinTensor *element);
/* The same elements as another numeric type, or in another shape of the same count. */
BurinWeight *burin_weight_new_cast(BurinWeight *base, BurinDType dtype);
BurinWeight *burin_weight_new_reshaped(BurinWeight *base, int rank, const gint64 *dims);

G_END_DECLS
