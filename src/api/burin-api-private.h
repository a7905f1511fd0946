/* How the public types wrap the private ones. */
#pragma once

#include "analysis/burin-analysis.h"
#include "api/burin.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

/* A BurinArray is a BurinTensor whose fields are hidden. */
#define BURIN_ARRAY_OF(tensor) ((BurinArray *)(tensor))
#define BURIN_TENSOR_OF(array) ((BurinTensor *)(array))

BurinOp *burin_op_new(BurinNode *node);
GPtrArray *burin_graph_dup_ops(BurinGraph *graph);

BurinModel *burin_onnx_get_model(BurinOnnx *self);
/* Borrowed, and true to the model and to the registered operators as they are now. */
BurinAnalysis *burin_onnx_get_types(BurinOnnx *self);

/* Changes whenever a kernel or a shape rule is registered. */
guint burin_get_registry_revision(void);

G_END_DECLS
