/* Packs and unpacks the elements that are narrower than a byte. */

#include "io/burin-raw-data.h"

void
burin_unpack_in_place(BurinTensor *tensor)
{
  guint8 *data = tensor->data;
  if (tensor->dtype == BURIN_DTYPE_BOOL) {
    for (gint64 i = 0; i < tensor->count; i++)
      data[i] = data[i] != 0;
    return;
  }
  guint bits = burin_dtype_bits(tensor->dtype);
  if (bits >= 8 || bits == 0)
    return;
  guint sign = burin_dtype_class(tensor->dtype) == BURIN_CLASS_SIGNED ? 1u << (bits - 1) : 0;
  /* Backwards, so that each packed byte is read before an element lands on it. */
  for (gint64 i = tensor->count - 1; i >= 0; i--) {
    guint64 byte = i * bits / 8;
    guint64 shift = i * bits % 8;
    guint window = data[byte] | (shift + bits > 8 ? data[byte + 1] << 8 : 0);
    guint value = (window >> shift) & ((1u << bits) - 1);
    data[i] = (value ^ sign) - sign;
  }
}

GBytes *
burin_pack(BurinTensor *tensor)
{
  guint bits = burin_dtype_bits(tensor->dtype);
  gsize size = burin_packed_size(tensor->dtype, tensor->count);
  if (bits >= 8)
    return g_bytes_new_with_free_func(tensor->data, size, (GDestroyNotify)burin_tensor_unref,
                                      burin_tensor_ref(tensor));
  const guint8 *data = tensor->data;
  guint8 *packed = g_malloc0(size + 1);
  for (gint64 i = 0; i < tensor->count; i++) {
    guint64 byte = i * bits / 8;
    guint window = (data[i] & ((1u << bits) - 1)) << (i * bits % 8);
    packed[byte] |= window & 0xff;
    packed[byte + 1] |= window >> 8;
  }
  return g_bytes_new_take(packed, size);
}
