/* A tensor that a model stores, which is read only when it is needed. */
#pragma once

#include "model/burin-model-types.h"

G_BEGIN_DECLS

/* A tensor stored in a model, as an initializer or in an attribute. Its type and shape are at hand;
 * its content may still be on disk. Immutable and thread-safe, so documents, snapshots and the undo
 * history share it. It has no name: that belongs to the value. */
#define BURIN_TYPE_WEIGHT (burin_weight_get_type())
G_DECLARE_DERIVABLE_TYPE(BurinWeight, burin_weight, BURIN, WEIGHT, GObject)

struct _BurinWeightClass {
  GObjectClass parent_class;

  /* The dense content. Any thread may call these. */
  BurinTensor *(*load)(BurinWeight *self, GError **error);
  /* Finds what can be found without reading the content: a missing file, a wrong length. */
  gboolean (*check)(BurinWeight *self, GError **error);
};

/* For a subclass's constructor. @dims are as in the file, and so may be negative or absurd, but
 * @rank is at most BURIN_MAX_RANK. */
void burin_weight_describe(BurinWeight *self, BurinDType dtype, int rank, const gint64 *dims,
                           gboolean sparse);

/* Holds @tensor in memory. */
BurinWeight *burin_weight_new(BurinTensor *tensor);

/* A dense tensor type with constant sizes, for sparse weights too. */
BurinType *burin_weight_get_tensor_type(BurinWeight *self);
BurinDType burin_weight_get_dtype(BurinWeight *self);
/* 0 when the shape is not sound. */
gint64 burin_weight_get_count(BurinWeight *self);
/* Of the dense content packed as in a file; 0 for strings. */
gint64 burin_weight_get_bytes(BurinWeight *self);
gboolean burin_weight_is_sparse(BurinWeight *self);

/* A new reference. Small contents are kept after the first load; large ones are the caller's to
 * keep. */
BurinTensor *burin_weight_load(BurinWeight *self, GError **error);
gboolean burin_weight_check(BurinWeight *self, GError **error);
/* The same type, shape and content. What cannot be loaded equals only itself. */
gboolean burin_weight_equal(BurinWeight *a, BurinWeight *b);

G_END_DECLS
