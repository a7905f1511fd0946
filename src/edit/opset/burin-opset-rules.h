/* What changes in a node when it crosses a version of its operator.
 *
 * A conversion goes one opset at a time, so a rule deals with one step alone. The node's graph
 * imports the new opset already, and the lowering has the signature from before the step. What
 * follows from the signatures needs no rule: operands that move between attributes and inputs,
 * defaults that change, and element types for which a Cast will do. */
#pragma once

#include "edit/surgery/burin-operands.h"
#include "edit/text/burin-expansions.h"

G_BEGIN_DECLS

/* The functions may be NULL. */
typedef struct {
  const char *op_type; /* a pattern: "*" and "Reduce*" are allowed */
  int version;
  BurinLoweringFunc up;      /* to @version */
  BurinLoweringFunc down;    /* from @version */
  BurinLoweringFunc instead; /* replaces a node that the version before cannot take as it is */
} BurinOpsetRule;

/* For the default domain. Each ends in an entry without an operator. */
extern const BurinOpsetRule burin_early_opset_rules[], burin_array_opset_rules[],
    burin_math_opset_rules[], burin_layer_opset_rules[], burin_resize_opset_rules[],
    burin_pool_opset_rules[], burin_shape_opset_rules[], burin_control_opset_rules[];

/* An operator that the standard has dropped or never had, although models of its domain hold it. */
typedef struct {
  BurinExpansion expansion;
  int opset; /* the first at which the expansion has no need of detours */
} BurinStrayOperator;

const BurinStrayOperator *burin_stray_operator_find(const char *op_type);

static inline void
burin_lower_set_int(BurinLowering *self, const char *name, gint64 value)
{
  burin_node_take_attribute(self->node, burin_attribute_new_int(name, value));
}

static inline void
burin_lower_set_string(BurinLowering *self, const char *name, const char *value)
{
  burin_node_take_attribute(self->node, burin_attribute_new_string(name, value));
}

/* Whether the node can stay at its new opset, after moving operands and adding casts as needed. If
 * not, @reason says why. */
gboolean burin_lower_fit_node(BurinLowering *self, GError **reason);
/* Spells out the attributes whose default differs in @next. */
void burin_lower_keep_defaults(BurinLowering *self, const BurinSignature *next);
/* A constant is converted on the spot, as a Cast may not take its type at this opset. */
void burin_lower_cast_input(BurinLowering *self, guint slot, BurinDType dtype);
/* Drops the outputs from @first on, and refuses the node if one of them is read. */
void burin_lower_drop_outputs(BurinLowering *self, guint first);
/* Slice with the names `starts`, `ends` and perhaps `axes` and `steps`, by one Gather an axis. */
void burin_lower_slice_by_gathering(BurinLowering *self);
/* Resize of any form, by picking and weighing pixels one axis after another. */
void burin_lower_resize_by_gathering(BurinLowering *self);

/* Replaces the nodes of @graph from @first_id on by constants, where those are small. */
void burin_fold_new_nodes(BurinBuilder *builder, BurinGraph *graph, guint first_id);
/* The node's one result if its inputs are small constants and it is small too; else NULL. */
BurinTensor *burin_node_dup_small_result(BurinNode *node, BurinAnalysis *types);

G_END_DECLS
