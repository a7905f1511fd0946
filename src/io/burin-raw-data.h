/* Converts between elements in memory and ONNX's raw_data, which packs narrow types. */
#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static inline guint64
burin_packed_size(BurinDType dtype, gint64 count)
{
  return ((guint64)count * burin_dtype_bits(dtype) + 7) / 8;
}

/* The start of the tensor's data holds raw_data; this spreads it out to a whole element each. */
void burin_unpack_in_place(BurinTensor *tensor);

/* Shares the tensor's memory unless its type is narrower than a byte. Not for strings. */
GBytes *burin_pack(BurinTensor *tensor);

G_END_DECLS
