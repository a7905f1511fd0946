/* What the files of bypass-scope share.
 *
 * A value that leaves a scope is one of three things. A stream is what the layer is there to
 * change, and its readers get the like value that enters. A side output, such as a cache, only
 * leaves the model, and goes. Shared work, such as a mask, does not depend on a stream, and stays.
 */
#pragma once

#include "edit/jobs/burin-bypass.h"
#include "edit/jobs/burin-job-report.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef struct {
  BurinValue *output, *input;
} BurinJoin;

typedef struct {
  BurinGraph *graph;
  BurinAnalysis *types; /* proven, from before this scope is dropped */
  const guint8 *needed; /* by id: what the outputs of the model needed then */
  GHashTable *nodes;    /* the set of those in the scope */
  GPtrArray *inputs;    /* the values that enter, but for constants */
  GPtrArray *outputs;   /* those that leave */
  GHashTable *own;      /* the set of the values inside that are computed from a stream */

  GArray *joins;           /* of BurinJoin */
  GPtrArray *side_outputs; /* of BurinValue */
  /* A fused layer leaves its last addition to the first node of the next. These are such nodes, in
   * the scope and after it, or NULL. */
  BurinNode *entry_sum, *exit_sum;
} BurinBypass;

/* Whether it reads only the shape of its input. */
static inline gboolean
burin_node_only_measures(BurinNode *node)
{
  return burin_node_is(node, "Shape") || burin_node_is(node, "Size");
}

/* burin-bypass-pairing.c */

/* Sorts the outputs of the scope. It may add a node that ends the scope but lacks its name. */
gboolean burin_bypass_pair(BurinBypass *self, GError **error);
/* SkipLayerNormalization or SkipSimplifiedLayerNormalization. Accepts NULL. */
gboolean burin_node_is_skip_norm(BurinNode *node);
BurinTruth burin_types_have_same_shape(const BurinType *a, const BurinType *b);

/* burin-bypass-sums.c */

/* Makes the sum after the scope give what the scope began with. */
void burin_bypass_mend_exit_sum(BurinBypass *self, GPtrArray *changes);

G_END_DECLS
