/* Values in files: NumPy's .npy and .npz, and the .pb of ONNX's test data. Writing is atomic, and
 * every error names the file and the cause. */
#pragma once

#include "tensor/burin-datum.h"

G_BEGIN_DECLS

typedef struct {
  char *name;
  BurinDatum *datum;
} BurinNamedDatum;

/* An array of BurinNamedDatum *, which copies the names and references the data. */
GPtrArray *burin_named_data_new(void);
void burin_named_data_add(GPtrArray *named, const char *name, BurinDatum *datum);
BurinDatum *burin_named_data_find(GPtrArray *named, const char *name);

/* Either byte order and either element order. Pickled and structured arrays are refused. */
BurinTensor *burin_npy_load(const char *path, GError **error);
GPtrArray *burin_npz_load(const char *path, GError **error);
/* These errors give the cause alone. */
BurinTensor *burin_npy_load_bytes(GBytes *bytes, GError **error);
GPtrArray *burin_npz_load_bytes(GBytes *bytes, GError **error);

/* Types that NumPy lacks widen without loss, to float32, int8 or uint8. */
gboolean burin_npy_save(BurinTensor *tensor, const char *path, GError **error);
/* A sequence becomes NAME[0], NAME[1] and so on; a map NAME.keys and NAME; and a sequence of maps
 * with the same keys NAME.keys and a table NAME with a row for each map. */
gboolean burin_npz_save(GPtrArray *named, const char *path, GError **error);

/* The file does not say whether it holds a tensor, a sequence, a map or an optional, so @expected
 * decides; with NULL it is a tensor. @name, if given, receives the name in the file. */
BurinDatum *burin_pb_load(const char *path, BurinType *expected, char **name, GError **error);
BurinDatum *burin_pb_load_bytes(GBytes *bytes, BurinType *expected, char **name, GError **error);
gboolean burin_pb_save(BurinDatum *datum, const char *name, const char *path, GError **error);

G_END_DECLS
