/* What passes share. Most are a list of rules, which a sweep tries on each node in the order of
 * flow, inferring types as it goes. */
#pragma once

#include "edit/surgery/burin-operands.h"
#include "edit/passes/burin-passes.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef struct {
  BurinModel *model;
  /* What is proven of all that lies before the node being visited, and of that node. */
  BurinAnalysis *types;
  const BurinAssumptions *assumptions;
  GHashTable *options; /* all of the pass's, with their defaults filled in */
  GHashTable *chosen;  /* the set of nodes; NULL for all */
  guint first_new_id, n_changes;
  BurinPassWatcher watcher;
  int sweep;       /* how many are done */
  char *obstacle;  /* the first reason why a rule that came close did not fire */
  GError *refusal; /* set by a pass that cannot take this model at all */
  /* What this sweep has seen, for the rules that reuse values. */
  GHashTable *expressions, *constants, *sizes;
  gint64 max_shared_bytes;
} BurinRewrite;

/* Returns whether it changed anything. Nodes that it makes go before the one that it was given. */
typedef gboolean (*BurinRule)(BurinRewrite *rewrite, BurinNode *node);

/* Tries @rules, which end in NULL, until nothing changes, or just once. */
void burin_rewrite_sweep(BurinRewrite *self, const BurinRule *rules, gboolean repeat);
/* Every long loop asks, and stops if so. */
gboolean burin_rewrite_is_cancelled(BurinRewrite *self);
gboolean burin_rewrite_is_chosen(BurinRewrite *self, BurinNode *node);
/* It is chosen, has no fault, and takes no attribute from a caller. */
gboolean burin_rewrite_may_change(BurinRewrite *self, BurinNode *node);
gint64 burin_rewrite_get_number(BurinRewrite *self, const char *option);
/* Counts a change, and returns TRUE. @what is translated. */
gboolean burin_rewrite_note(BurinRewrite *self, BurinNode *node, const char *what);
/* Lists a node that is left as it was, which counts as no change. */
void burin_rewrite_note_kept(BurinRewrite *self, BurinNode *node, const char *why);
/* Returns FALSE. */
gboolean burin_rewrite_decline(BurinRewrite *self, BurinNode *node, const char *why);
void burin_rewrite_notice(BurinRewrite *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

BurinType *burin_rewrite_type(BurinRewrite *self, BurinValue *value);
/* -1 if it is not known. */
int burin_rewrite_rank(BurinRewrite *self, BurinValue *value);
/* Whether @value is a constant whose elements are all the same, and that number. */
gboolean burin_rewrite_get_uniform(BurinRewrite *self, BurinValue *value, double *number);
/* The chosen node of that operator which gives @value as its first output, or NULL. */
BurinNode *burin_rewrite_producer(BurinRewrite *self, BurinValue *value, const char *op_type);
/* The same, if it stands in the graph of @user and nothing else reads it. */
BurinNode *burin_rewrite_sole_producer(BurinRewrite *self, BurinNode *user, BurinValue *value,
                                       const char *op_type);

/* A constant that @user sees, shared with an equal one. */
BurinValue *burin_rewrite_constant(BurinRewrite *self, BurinNode *user, const char *stem,
                                   BurinTensor *tensor);
BurinValue *burin_rewrite_ints(BurinRewrite *self, BurinNode *user, const char *stem, guint count,
                               const gint64 *ints);
/* An equal constant that @graph sees, or else @value, which is remembered. */
BurinValue *burin_rewrite_share(BurinRewrite *self, BurinGraph *graph, BurinValue *value);
/* Makes the node another standard operator without attributes, keeping its name and outputs. */
void burin_node_become(BurinNode *node, const char *op_type, guint n_inputs,
                       BurinValue *const *inputs);
/* Gives the users of the node's first output @value, and removes the node. An output whose name
 * needs it keeps an Identity. */
gboolean burin_rewrite_replace(BurinRewrite *self, BurinNode *node, BurinValue *value,
                               const char *what);

gboolean burin_rule_identity(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_no_op(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_back_to_back(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_constant_if(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_share_constants(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_common_expression(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_common_sizes(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fold(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fold_shapes(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fuse_gemm(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fuse_centring(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_split_gemm(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fuse_conv(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fuse_layer_norm(BurinRewrite *self, BurinNode *node);
gboolean burin_rule_fuse_gelu(BurinRewrite *self, BurinNode *node);

/* A constant target with which a Reshape of @source always gives the shape of the node's result. */
gboolean burin_rewrite_find_reshape_target(BurinRewrite *self, BurinNode *node, BurinValue *source,
                                           gint64 *target);

G_END_DECLS
