/* Making the batch of a model dynamic. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Names axis 0 of the inputs, and frees the shapes that hard-code it. @warning receives a sentence
 * if some node is still tied to the old size. */
gboolean burin_model_free_batch(BurinModel *model, const char *name, char **warning,
                                GError **error);

G_END_DECLS
