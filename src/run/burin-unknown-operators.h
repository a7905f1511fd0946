/* The operators of a model that cannot be run, to tell people before a run. */

#pragma once

#include "ops/burin-operator.h"

G_BEGIN_DECLS

typedef struct {
  const char *domain, *op_type; /* borrowed from the model */
  int version;                  /* of the domain's import; 0 if there is none */
  guint n_nodes;
  guint first_node_id;
} BurinUnknownOperator;

/* Whether the node has neither a kernel nor a function of the model. */
gboolean burin_node_is_unknown(BurinNode *node);
/* Of BurinUnknownOperator, from all graphs and functions, in order of appearance. */
GArray *burin_model_dup_unknown_operators(BurinModel *model);

G_END_DECLS
