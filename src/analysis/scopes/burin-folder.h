/* The search for folds among the children and the loose nodes of one scope. */
#pragma once

#include "analysis/scopes/burin-scopes-private.h"

#define BURIN_MIN_FOLDED_BOXES 4 /* that a fold has to hide */

typedef struct {
  BurinScopes *scopes;
  BurinScope *parent;
  gboolean has_weights; /* the whole graph */
  guint n_folds;
  GHashTable *used;       /* the children and the loose nodes that are in a fold now */
  gboolean breaks_scopes; /* the layers take their nodes out of the parent's children */
  GPtrArray *lent;        /* nodes that the parent holds only for this search; or NULL */
} BurinFolder;

/* For each box of @flow, the number of the parent's child that holds it, or -1. @children gets
 * those children, numbered in the order of their last boxes. */
int *burin_folder_dup_units(BurinFolder *self, const BurinNodeFlow *flow, GPtrArray *children);
/* Folds what is alike in @chain, which has the nodes of each layer, and NULL after each sequence of
 * layers that follow one another. */
void burin_folder_fold_chain(BurinFolder *self, GPtrArray *chain, gboolean are_named);
void burin_folder_fold_named_layers(BurinFolder *self);

/* Whether their labels differ only in numbers. */
gboolean burin_scopes_have_same_stem(const BurinScope *a, const BurinScope *b);
