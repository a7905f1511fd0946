/* One attempt at taking all of a model's nodes of one domain to another opset. */
#pragma once

#include "edit/opset/burin-node-fate.h"

G_BEGIN_DECLS

typedef struct {
  const char *domain;
  int version;
  gboolean keeps_strays; /* operators that the standard does not have stay as they are */
  GCancellable *cancellable;
} BurinOpsetGoal;

/* Returns the BurinNodeFates, in the order of the file. The caller rolls back if one has an
 * obstacle, or after a cancellation. */
GPtrArray *burin_model_try_conversion(BurinModel *model, const BurinOpsetGoal *goal);

/* The set of the inputs of functions that some call leaves out. */
GHashTable *burin_model_dup_omitted_inputs(BurinModel *model);

/* Imports that version in @function, or with NULL in the model. */
void burin_model_import_version(BurinModel *model, BurinFunction *function, const char *domain,
                                int version);

G_END_DECLS
