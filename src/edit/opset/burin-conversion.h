/* One attempt at taking all of a model's nodes of one domain to another opset. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

/* What became of one node of the original. */
typedef struct {
  guint node_id;
  const char *op_type;
  char *description;       /* "conv1 (Conv)" */
  BurinFunction *function; /* that it lies in, or NULL */
  gboolean has_only_floats;
  gboolean is_changed;
  gboolean is_replaced;
  char *obstacle; /* why it cannot be converted, or NULL */
} BurinNodeFate;

typedef struct {
  const char *domain;
  int version;
  gboolean keeps_strays; /* operators that the standard does not have stay as they are */
  GCancellable *cancellable;
} BurinOpsetGoal;

/* Returns the BurinNodeFates, in the order of the file. The caller rolls back if one has an
 * obstacle, or after a cancellation. */
GPtrArray *burin_model_try_conversion(BurinModel *model, const BurinOpsetGoal *goal);

/* Imports that version in @function, or with NULL in the model. */
void burin_model_import_version(BurinModel *model, BurinFunction *function, const char *domain,
                                int version);

G_END_DECLS
