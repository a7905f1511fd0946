/* Putting a whole model into a graph of another. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* Whether a value of type @given can feed the input of another model. */
gboolean burin_input_accepts(BurinDeclaration *input, BurinType *given);
/* Adds the nodes, weights and functions of @source, which is converted to the opsets of @graph on
 * the way. @inputs has a value or NULL for each input of @source, and @outputs, if given, receives
 * a value for each output. */
gboolean burin_graph_insert_model(BurinGraph *graph, BurinModel *source, GPtrArray *inputs,
                                  const char *prefix, GPtrArray *outputs, GError **error);

G_END_DECLS
