/* What other kernels borrow of linear quantization. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

extern const BurinOperator burin_quantization_operators[];

/* The work of DynamicQuantizeLinear. */
void burin_quantize_to_bytes(guint8 *restrict y, const float *x, gint64 n, float *scale,
                             guint8 *zero_point);
/* The work of QuantizeLinear, for one scale and a @y of signed or unsigned bytes. */
void burin_store_bytes(BurinTensor *y, const float *x, float scale, float zero);

G_END_DECLS
