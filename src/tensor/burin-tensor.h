/* Dense tensors in memory. */

#pragma once

#include "tensor/burin-dtype.h"
#include "base/burin-error.h"

G_BEGIN_DECLS

#define BURIN_MAX_RANK 32
#define BURIN_MAX_ELEMENTS ((gint64)1 << 40)

typedef enum {
  BURIN_DATUM_TENSOR,
  BURIN_DATUM_SEQUENCE,
  BURIN_DATUM_MAP,
  BURIN_DATUM_OPTIONAL,
} BurinDatumKind;

/* Anything that flows along an edge; see burin-datum.h. Reference counts are atomic, and a datum
 * never changes once its maker has handed it on, so threads share them freely. */
typedef struct {
  BurinDatumKind kind;
  gatomicrefcount references;
} BurinDatum;

/* ONNX strings are bytes. They may hold NULs, and one more follows the last byte. */
typedef struct {
  gsize length;
  char text[];
} BurinString;

/* A dense row-major array. The fields are there to be read. */
typedef struct {
  BurinDatum datum;
  BurinDType dtype;
  int rank;
  gint64 count;
  void *data;         /* never NULL; aligned to the element, and to 64 bytes if large and ours */
  GBytes *storage;    /* keeps @data alive; NULL when the data is part of this allocation */
  GPtrArray *strings; /* the BurinStrings that the elements point to */
  gint64 dims[];
} BurinTensor;

/* The product of @dims. Fails on a negative size, or past the limits on rank and elements. */
gboolean burin_dims_count(int rank, const gint64 *dims, gint64 *count, GError **error);
/* "[2,3]" */
char *burin_dims_to_string(int rank, const gint64 *dims);

/* The content is not set, except that strings are empty. Fails when memory cannot be had. */
BurinTensor *burin_tensor_new(BurinDType dtype, int rank, const gint64 *dims, GError **error);
/* The same for a tensor that will be kept, such as a weight: a large one gets huge pages. */
BurinTensor *burin_tensor_new_lasting(BurinDType dtype, int rank, const gint64 *dims,
                                      GError **error);
BurinTensor *burin_tensor_new_zeros(BurinDType dtype, int rank, const gint64 *dims, GError **error);
/* Shares @storage, which must be aligned to the element and large enough. With strings, it must
 * be writable and hold valid pointers or NULLs by the time they are read. */
BurinTensor *burin_tensor_new_for_bytes(BurinDType dtype, int rank, const gint64 *dims,
                                        GBytes *storage, GError **error);
/* Copies @data, strings included, for sizes that are known to be sound. */
BurinTensor *burin_tensor_new_copy(BurinDType dtype, int rank, const gint64 *dims,
                                   const void *data);
BurinTensor *burin_tensor_new_vector(BurinDType dtype, gint64 count, const void *data);
BurinTensor *burin_tensor_new_scalar(BurinDType dtype, double value);
/* Another shape over the elements of @source from @offset on, without a copy. They must fit. */
BurinTensor *burin_tensor_new_view(BurinTensor *source, gint64 offset, int rank,
                                   const gint64 *dims);
/* By burin_dtype_convert(); strings only convert to strings. The same type gives a reference. */
BurinTensor *burin_tensor_convert(BurinTensor *self, BurinDType dtype, GError **error);

BurinTensor *burin_tensor_ref(BurinTensor *self);
void burin_tensor_unref(BurinTensor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTensor, burin_tensor_unref)

gsize burin_tensor_get_bytes(const BurinTensor *self);
/* Same type, shape and bits. */
gboolean burin_tensor_equal(const BurinTensor *a, const BurinTensor *b);
guint burin_tensor_hash(const BurinTensor *self);

/* One element by flat index, converted. For loops, burin_dtype_convert() is much faster. */
double burin_tensor_get_double(const BurinTensor *self, gint64 index);
gint64 burin_tensor_get_int(const BurinTensor *self, gint64 index);
void burin_tensor_set_double(BurinTensor *self, gint64 index, double value);
void burin_tensor_set_int(BurinTensor *self, gint64 index, gint64 value);

/* Never NULL, although the element may be: that stands for the empty string. */
const BurinString *burin_tensor_get_string(const BurinTensor *self, gint64 index);
/* Copies @text; a negative @length means up to the NUL. */
void burin_tensor_set_string(BurinTensor *self, gint64 index, const char *text, gssize length);
/* String elements may be moved between tensors like numbers. This then makes the tensor hold its
 * own copies, so that it outlives the others. It does nothing for other types. */
void burin_tensor_own_strings(BurinTensor *self);

G_END_DECLS
