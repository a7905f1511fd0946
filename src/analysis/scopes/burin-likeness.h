/* Says whether layers are alike enough to fold, and which of them are the very same. */
#pragma once

#include "analysis/scopes/burin-node-flow.h"

G_BEGIN_DECLS

/* Nodes that may be one of a stack of layers. */
typedef struct {
  GPtrArray *nodes;
  BurinNodeFlow *flow;
  gboolean is_pair;
  guint variant; /* see burin_layers_tell_apart() */
} BurinLayer;

/* @whole is the flow of their graph. It adds a reference to @nodes. */
BurinLayer *burin_layer_new(const BurinNodeFlow *whole, GPtrArray *nodes);
BurinLayer *burin_layer_new_pair(const BurinNodeFlow *whole, const BurinLayer *first,
                                 const BurinLayer *second);
void burin_layer_free(BurinLayer *self);

/* They have most of their operators in common, and end at the same width. */
gboolean burin_layers_are_alike(const BurinLayer *a, const BurinLayer *b);
/* Gives the same variant to layers that differ in nothing but names and learnt numbers. Variant 0
 * is the commonest. */
void burin_layers_tell_apart(GPtrArray *layers);
/* Whether two variants take turns. */
gboolean burin_layers_alternate(GPtrArray *layers);

G_END_DECLS
