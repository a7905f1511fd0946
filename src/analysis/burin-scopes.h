/* The tree of module scopes of one graph, tidied for reading: scopes of a node or two dissolve,
 * chains of single children merge, and nodes without a scope join their neighbours'. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct _BurinScope BurinScope;
struct _BurinScope {
  BurinScope *parent; /* NULL for the root, which stands for the graph */
  char *key;          /* unique in the model, and the same after edits */
  char *label;
  char *path;
  GPtrArray *children; /* BurinScope, in the order of their first nodes */
  GPtrArray *nodes;    /* BurinNode, those of its children included */
  guint n_boxes;       /* of those, the ones that are not mere constants */
  guint index;         /* below burin_scopes_get_count() */
  gboolean opens;      /* in the view that a model opens with */
};

typedef struct _BurinScopes BurinScopes;

BurinScopes *burin_scopes_new(BurinGraph *graph);
void burin_scopes_free(BurinScopes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinScopes, burin_scopes_free)

guint burin_scopes_get_count(BurinScopes *self);
BurinScope *burin_scopes_get_root(BurinScopes *self);
/* NULL if there is none. */
BurinScope *burin_scopes_find(BurinScopes *self, const char *key);
/* For the node at @position in the graph. */
BurinScope *burin_scopes_get_scope(BurinScopes *self, guint position);
/* The name of the dissolved scope that it was in, or NULL. */
const char *burin_scopes_get_caption(BurinScopes *self, guint position);

/* The id of the graph that a scope's key belongs to; 0 for the main one. */
guint burin_scope_key_get_graph(const char *key);

/* The initializer, or the output of a Constant, that @value is or merely renames; or NULL. */
BurinValue *burin_value_find_constant(BurinValue *value);
/* The tensor of that constant, or NULL. */
BurinWeight *burin_value_find_weight(BurinValue *value);
/* Whether the node only gives a constant to other nodes, and so can be a row inside them. */
gboolean burin_node_is_mere_constant(BurinNode *node);

G_END_DECLS
