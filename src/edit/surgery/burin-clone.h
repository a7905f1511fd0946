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
/* Copies that stand in no list yet. An entry whose value has NULL for its twin gives NULL. */
BurinNode *burin_cloner_copy_node(BurinCloner *self, BurinNode *node);
BurinDeclaration *burin_cloner_copy_declaration(BurinCloner *self, BurinDeclaration *entry);
BurinFunction *burin_function_clone(BurinFunction *function, BurinModel *target);
/* Imports into @graph the domains of @node and of the nodes inside it. */
void burin_node_import_domains(BurinNode *node, BurinGraph *graph);
/* Adds a copy to the end of @graph, and imports its domains. */
BurinNode *burin_cloner_add_node(BurinCloner *self, BurinNode *node, BurinGraph *graph);

/* Puts the body of the called function in the place of @call. */
gboolean burin_node_inline_call(BurinNode *call, GError **error);

G_END_DECLS
