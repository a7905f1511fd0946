/* The tree of scopes while it is being built, and the steps that build it. */
#pragma once

#include "analysis/scopes/burin-node-flow.h"
#include "analysis/scopes/burin-scopes.h"

struct _BurinScopes {
  BurinGraph *graph;
  BurinList *nodes;
  GPtrArray *all;
  GHashTable *by_key;
  GStringChunk *names;
  BurinScope **of_node;
  const char **captions;
  guint8 *is_box;
  BurinNodeFlow *flow; /* NULL if no folds are wanted */
};

/* Takes @key and @label. The new scope is empty. */
BurinScope *burin_scopes_add(BurinScopes *self, BurinScope *parent, BurinScopeKind kind, char *key,
                             char *label);
/* The child of @scope that holds the node at @position, or NULL if @scope itself does. */
BurinScope *burin_scopes_get_child_around(BurinScopes *self, const BurinScope *scope,
                                          guint position);
/* Moves @nodes from @scope's parent into @scope. Those in other children take these along. */
void burin_scopes_wrap(BurinScopes *self, BurinScope *scope, GPtrArray *nodes);
/* Has the mere constants follow such moves. Returns whether any did. */
gboolean burin_scopes_place_constants(BurinScopes *self);
/* Brings every scope's children, nodes and count up to date with such moves. */
void burin_scopes_fill(BurinScopes *self);

/* Whether the contents of @scope, whose flow is @flow, would fit a page: with the scopes that open
 * where layers are folded, or @in_full. */
gboolean burin_scopes_fit_page(BurinScopes *self, const BurinScope *scope,
                               const BurinNodeFlow *flow, gboolean in_full);

/* The steps, in their order. */
void burin_scopes_add_named(BurinScopes *self);
void burin_scopes_add_groups(BurinScopes *self, const GPtrArray *groups);
void burin_scopes_add_folds(BurinScopes *self);
void burin_scopes_plan_overview(BurinScopes *self);
