/* A weight that is still the TensorProto or SparseTensorProto it was read from. */
#pragma once

#include "io/onnx/burin-data-file.h"
#include "model/burin-weight.h"

G_BEGIN_DECLS

#define BURIN_TYPE_STORED_WEIGHT (burin_stored_weight_get_type())
G_DECLARE_FINAL_TYPE(BurinStoredWeight, burin_stored_weight, BURIN, STORED_WEIGHT, BurinWeight)

struct _BurinStoredWeight {
  BurinWeight parent_instance;
  BurinSpan span;
  BurinDataFile *data_file;      /* NULL unless the data is external */
  BurinWeight *values, *indices; /* NULL unless it is sparse */
};

/* These fail only past a limit. Any other fault shows when the weight is checked or loaded. */
BurinWeight *burin_stored_weight_new(BurinSpan tensor, GError **error);
BurinWeight *burin_stored_weight_new_sparse(BurinSpan sparse, GError **error);

/* Where in its data file an external weight lies. It fails if the data is not all there. */
gboolean burin_stored_weight_locate(BurinStoredWeight *self, guint64 *offset, guint64 *size,
                                    GError **error);

G_END_DECLS
