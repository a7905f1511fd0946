/* A model's data flow as one graph: its nodes in order, their element types, and the links by which
 * values enter and leave subgraphs and functions. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_FLOW_ENTERS,  /* from an input of the holder to one of the body */
  BURIN_FLOW_LEAVES,  /* from an output of the body to one of the holder */
  BURIN_FLOW_RETURNS, /* from an output of the body to its input in the next iteration */
} BurinFlowLinkKind;

typedef struct {
  BurinFlowLinkKind kind;
  BurinNode *holder; /* an If, a Loop, a Scan, a SequenceMap or a call */
  BurinValue *from;
  BurinUse use; /* of @from */
  BurinValue *to;
} BurinFlowLink;

typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
  guint n_ids;
  GPtrArray *nodes;  /* of all graphs, those of each in the order of flow */
  GPtrArray *values; /* all that are defined */
  /* The rest are by id. */
  GPtrArray **sorted_nodes; /* of a graph */
  GArray **links;           /* BurinFlowLink: those of a holder, or those that end in a value */
  BurinType **types;
} BurinFlow;

/* @analysis holds the proven types. */
BurinFlow *burin_flow_new(BurinModel *model, BurinAnalysis *analysis);
void burin_flow_free(BurinFlow *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFlow, burin_flow_free)

/* The proven type, or else what the signatures of the nodes around it imply. NULL gives NULL. */
BurinType *burin_flow_get_value_type(const BurinFlow *self, BurinValue *value);
/* Of a tensor, or of the tensors in a sequence or an optional. */
BurinDType burin_flow_get_dtype(const BurinFlow *self, BurinValue *value);
/* Those of a holder, or those that end in a value. NULL past the last. */
const BurinFlowLink *burin_flow_get_link(const BurinFlow *self, gpointer object, guint index);

/* Whether links tell all that it does. */
gboolean burin_node_is_holder(BurinNode *node);
/* Whether it is a plain operator of the default domain, or one of ONNX Runtime's with a role. */
gboolean burin_node_is_understood(BurinNode *node);

/* The inputs and then the outputs, as one row of slots. An empty one has no value. */
guint burin_node_get_n_slots(BurinNode *node);
BurinValue *burin_node_get_slot_value(BurinNode *node, guint slot);
/* For an understood node. NULL if its signature has no such slot. */
const BurinParam *burin_node_get_slot_param(BurinNode *node, guint slot);

/* The same type with other elements. NULL gives NULL. */
BurinType *burin_type_dup_with_elements(const BurinType *type, BurinDType dtype);

G_END_DECLS
