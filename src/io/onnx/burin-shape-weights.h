/* The weights whose content shape inference reads. It runs before external data is loaded, in ONNX
 * Runtime as in the onnx package, and fails on a weight that is not in the model file. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* A set of BurinWeight. */
GHashTable *burin_model_find_shape_weights(BurinModel *model);

G_END_DECLS
