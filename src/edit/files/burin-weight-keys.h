/* A model's weights under the names that they have in a file of weights. Export and import both go
 * by this list, so they agree. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct {
  char *key; /* unique, printable, and the value's own name wherever that can be */
  BurinValue *value;
  BurinWeight *weight;
  /* From a Constant node that holds one number, or a few integers such as a shape or axes. */
  gboolean is_small_constant;
} BurinKeyedWeight;

/* Of BurinKeyedWeight *: the initializers and the Constant nodes of all graphs and functions. */
GPtrArray *burin_model_dup_keyed_weights(BurinModel *model);

G_END_DECLS
