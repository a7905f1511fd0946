/* The tree of module scopes of one graph, tidied for reading: scopes of a node or two dissolve,
 * chains of single children merge, and nodes without a scope join their neighbours'.
 * Repeated layers are found, with or without names, and each stack of them gets a scope: a fold. */
#pragma once

#include "analysis/burin-constants.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_SCOPE_NAMED,   /* by the model */
  BURIN_SCOPE_FOUND,   /* a layer or a run of nodes that had no scope */
  BURIN_SCOPE_FOLDING, /* only there for the sake of folds: other views leave it out */
  BURIN_SCOPE_GROUP,   /* the user's */
} BurinScopeKind;

#define BURIN_PAIR_SIGN " + " /* between the two names in the label of a pair */

typedef struct _BurinScope BurinScope;
struct _BurinScope {
  BurinScope *parent; /* NULL for the root, which stands for the graph */
  BurinScopeKind kind;
  char *key; /* unique in the model, and the same after edits */
  char *label;
  char *path;
  GPtrArray *children;   /* BurinScope, in the order of their first nodes; a fold's in theirs */
  GPtrArray *nodes;      /* BurinNode, those of its children included */
  guint n_boxes;         /* of those, the ones that are not mere constants */
  guint index;           /* below burin_scopes_get_count() */
  gboolean opens;        /* in the first view, if layers are not folded */
  gboolean opens_folded; /* the same if they are */

  gboolean repeats;  /* it is a fold: its children are layers, and each feeds the next */
  gboolean of_pairs; /* each of those is two layers that alternate */
  int layer;         /* its place in the fold that is its parent; else -1 */
  guint variant;     /* equal for layers that differ only in names and weights; 0 the commonest */
};

/* Nodes that the user has grouped. The key of their scope ends in this and their serial. */
#define BURIN_GROUP_KEY "//group"
typedef struct {
  guint serial; /* from 1 */
  char *label;
  GArray *ids;
} BurinNodeGroup;

BurinNodeGroup *burin_node_group_new(guint serial, const char *label);
void burin_node_group_free(BurinNodeGroup *self);
/* That of its group; 0 for any other scope. */
guint burin_scope_get_group_serial(const BurinScope *self);

typedef struct _BurinScopes BurinScopes;

/* @groups, of BurinNodeGroup in any graph of the model, may be NULL. */
BurinScopes *burin_scopes_new(BurinGraph *graph, const GPtrArray *groups);
/* Without groups and folds, which may both take nodes out of the scopes that their names give. */
BurinScopes *burin_scopes_new_as_named(BurinGraph *graph);
/* Makes scopes of a snapshot into those of the model that has @objects, by id. A thread may do that
 * while the model changes. */
void burin_scopes_move(BurinScopes *self, const GPtrArray *objects);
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

/* The innermost layer around @node, which may be NULL or in a subgraph; or NULL. */
const BurinScope *burin_scopes_find_layer(BurinScopes *self, BurinNode *node);
/* How many layers of @fold read @value. */
guint burin_scopes_count_reading_layers(BurinScopes *self, const BurinScope *fold,
                                        BurinValue *value);
gboolean burin_scopes_have_folds(BurinScopes *self);
/* The layer whose label ends in @number, or without numbers the one at that place; or NULL. */
const BurinScope *burin_fold_find_layer(const BurinScope *fold, gint64 number);
/* The first of its nodes that is no mere constant. Only a root may have none. */
BurinNode *burin_scope_get_first_box(const BurinScope *self);
/* Whether @self, which may be NULL, is @outer or lies inside it. */
gboolean burin_scope_is_within(const BurinScope *self, const BurinScope *outer);
/* Its label, and for a fold "×30" after it. */
char *burin_scope_dup_title(const BurinScope *self);

/* The id of the graph that a scope's key belongs to; 0 for the main one. */
guint burin_scope_key_get_graph(const char *key);

G_END_DECLS
