/* The .npy format, for both plain files and the members of an .npz. */
#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

/* Reads exactly @size bytes. */
typedef gboolean (*BurinReadFunc)(void *out, gsize size, gpointer user_data, GError **error);

/* @available bounds what the header may claim. */
BurinTensor *burin_npy_decode(BurinReadFunc read, gpointer user_data, guint64 available,
                              GError **error);

/* The same for the header alone. */
BurinType *burin_npy_decode_type(BurinReadFunc read, gpointer user_data, guint64 available,
                                 GError **error);

/* For an element type that NumPy lacks, the one that holds all its values: float32, int8 or uint8.
 * Any other stays as it is. */
BurinDType burin_dtype_widen(BurinDType dtype);

/* The file is @header followed by @data, which shares the tensor's memory where it can. */
gboolean burin_npy_encode(BurinTensor *tensor, GBytes **header, GBytes **data, GError **error);

G_END_DECLS
