/* Whether a value would do as an input of a node. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_FITS, /* or nothing is known against it */
  BURIN_MISFITS_TYPE,
  BURIN_MISFITS_SHAPE,
} BurinInputFit;

/* By the node's signature and its shape rule, beside its other inputs. @slot may be past its last.
 */
BurinInputFit burin_node_try_input(BurinNode *node, guint slot, BurinValue *value,
                                   BurinAnalysis *analysis);

G_END_DECLS
