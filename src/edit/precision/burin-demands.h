/* The backward analysis: which values lead to something that needs their digits. */
#pragma once

#include "edit/precision/burin-operator-roles.h"
#include "edit/precision/burin-ranges.h"

G_BEGIN_DECLS

/* How far back a demand reaches. None passes a layer: its result is rounded, and then widened. */
typedef enum {
  BURIN_REACH_NONE,
  BURIN_REACH_RAW,    /* through what is computed from inputs alone */
  BURIN_REACH_NODES,  /* through all nodes, though large weights may be stored narrow */
  BURIN_REACH_SMALL,  /* to weights too, for the sake of their smallest elements */
  BURIN_REACH_DIGITS, /* to everything */
} BurinDemandReach;

typedef struct {
  BurinDemandReach reach;
  BurinPurpose purpose;
  BurinNode *sink; /* the node that needs it */
} BurinDemand;

/* By id: what is demanded of a value, and what a node itself demands of its inputs. */
BurinDemand *burin_flow_dup_demands(const BurinFlow *flow, const BurinFloatFormat *format,
                                    const BurinValueRange *ranges);

/* Whether it is a product that demands do not pass, unlike that of positions and frequencies, or
 * of points and a transform. */
gboolean burin_node_is_layer(BurinNode *node, const BurinFlow *flow, const BurinValueRange *ranges);

G_END_DECLS
