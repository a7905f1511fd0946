/* Moving nodes from one version of their operators to another. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Converts every node of @domain, in subgraphs and functions too. On failure, which lists the nodes
 * in the way, the caller rolls back. */
gboolean burin_model_convert_opset(BurinModel *model, const char *domain, int version,
                                   GError **error);
/* Imports that version in the model and in the functions that use the domain, and no more. */
void burin_model_set_opset_number(BurinModel *model, const char *domain, int version);

G_END_DECLS
