/* Matches the arrays of a file with a model's weights. docs/transfer.md has the rules. */
#pragma once

#include "io/data/burin-weight-file.h"

G_BEGIN_DECLS

typedef struct {
  BurinValue *value;   /* an initializer, or the output of a Constant */
  BurinWeight *weight; /* of the same type and shape as the present one */
} BurinWeightChange;

/* Of BurinWeightChange, for each of @given, an array of BurinNamedWeight, that differs from the
 * model's. It changes nothing. The error lists each array that does not fit. @notices may be NULL.
 */
GArray *burin_model_match_weights(BurinModel *model, GPtrArray *given, GPtrArray *notices,
                                  GCancellable *cancellable, GError **error);

G_END_DECLS
