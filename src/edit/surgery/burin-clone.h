/* Copies of nodes, graphs and functions, within a model or from another. Weights are shared. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

typedef struct {
  BurinModel *target;
  GHashTable *twins;   /* from each value of the source to its value in the target, or to NULL */
  GPtrArray *bindings; /* if set, attribute references are replaced by what they stand for */
  const char *prefix;  /* if set, goes before the names of nodes */
  gboolean keeps_names;
} BurinCloner;

/* Zero the rest. Unless @keeps_names, each new value gets a name that the target does not have. */
void burin_cloner_init(BurinCloner *self, BurinModel *target);
void burin_cloner_clear(BurinCloner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinCloner, burin_cloner_clear)

/* Made on first demand. NULL gives NULL. */
BurinValue *burin_cloner_get_twin(BurinCloner *self, BurinValue *value);
/* Adds a copy to the end of @graph, and imports its domains. */
BurinNode *burin_cloner_add_node(BurinCloner *self, BurinNode *node, BurinGraph *graph);

/* Whether a value of type @given can feed the input of another model. */
gboolean burin_input_accepts(BurinDeclaration *input, BurinType *given);
/* Adds the nodes, weights and functions of @source, which is converted to the opsets of @graph on
 * the way. @inputs has a value or NULL for each input of @source, and @outputs, if given, receives
 * a value for each output. */
gboolean burin_graph_insert_model(BurinGraph *graph, BurinModel *source, GPtrArray *inputs,
                                  const char *prefix, GPtrArray *outputs, GError **error);

/* Puts the body of the called function in the place of @call. */
gboolean burin_node_inline_call(BurinNode *call, GError **error);

G_END_DECLS
