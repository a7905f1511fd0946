/* What every file of kernels is written with: the call, the loops, and the work on axes.
 *
 * A folder of kernels shares more through a header of its own, with those after it in this order:
 * onnx/math, onnx/arrays, onnx/layers, ml, microsoft. */

#pragma once

#include "ops/call/burin-call.h"
#include "ops/loops/burin-gemm.h"
#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-row-loops.h"
#include "ops/loops/burin-walk.h"

G_BEGIN_DECLS

/* The results belong to the call, and may be views. The first has the elements at @strides from
 * @offset on. */
BurinTensor *burin_strided(BurinCall *c, BurinTensor *x, gint64 offset, int rank,
                           const gint64 *dims, const gint64 *strides);
BurinTensor *burin_permuted(BurinCall *c, BurinTensor *x, const int *order);
/* With the axes in the set @axes moved to the end, and the way back into @target. */
BurinTensor *burin_axes_last(BurinCall *c, BurinTensor *x, guint64 axes);
void burin_restore_axes(BurinTensor *target, const BurinTensor *moved, guint64 axes);
BurinTensor *burin_sliced(BurinCall *c, BurinTensor *x, int axis, gint64 start, gint64 count);

/* The axes that a Reduce operator works on, and the rule that they share. */
guint64 burin_reduced_axes(BurinCall *c);
void burin_reduced_shape(BurinCall *c, guint64 axes);
void burin_rule_reduce(BurinCall *c);

/* One axis from version 13 on, and before that all from it to the end. */
guint64 burin_softmax_axes(BurinCall *c);

G_END_DECLS
