/* A node: one use of an operator, with its inputs, outputs and attributes. */
#pragma once

#include "model/burin-attribute.h"
#include "model/burin-value.h"

G_BEGIN_DECLS

#define BURIN_TYPE_NODE (burin_node_get_type())
G_DECLARE_FINAL_TYPE(BurinNode, burin_node, BURIN, NODE, BurinObject)

BurinNode *burin_node_new(BurinModel *model, const char *domain, const char *op_type);

/* The graph that lists it, or NULL. */
BurinGraph *burin_node_get_graph(BurinNode *self);
const char *burin_node_get_name(BurinNode *self);
const char *burin_node_get_op_type(BurinNode *self);
/* Normalised: "" for the default domain, however it is spelt. */
const char *burin_node_get_domain(BurinNode *self);
/* For messages: its name, else its first output's, else its operator. */
const char *burin_node_get_label(BurinNode *self);
/* Whether it is this operator of the default domain. Accepts NULL. */
gboolean burin_node_is(BurinNode *self, const char *op_type);
/* The version of its domain that the enclosing function or the model imports; 0 if none. */
int burin_node_get_opset(BurinNode *self);
/* The model's function that it calls, or NULL. */
BurinFunction *burin_node_get_callee(BurinNode *self);

/* An empty slot is NULL, and so is one past the end. Setting one past the end adds empty slots. */
guint burin_node_get_n_inputs(BurinNode *self);
BurinValue *burin_node_get_input(BurinNode *self, guint index);
void burin_node_set_input(BurinNode *self, guint index, BurinValue *value);
void burin_node_set_inputs(BurinNode *self, guint count, BurinValue *const *values);
/* A value stands in one output slot of one attached node at most. */
guint burin_node_get_n_outputs(BurinNode *self);
BurinValue *burin_node_get_output(BurinNode *self, guint index);
void burin_node_set_output(BurinNode *self, guint index, BurinValue *value);
void burin_node_set_outputs(BurinNode *self, guint count, BurinValue *const *values);

guint burin_node_get_n_attributes(BurinNode *self);
BurinAttribute *burin_node_get_attribute(BurinNode *self, guint index);
BurinAttribute *burin_node_find_attribute(BurinNode *self, const char *name);
/* The first item of the attribute, or @fallback when it is absent or of another kind. */
gint64 burin_node_get_int(BurinNode *self, const char *name, gint64 fallback);
float burin_node_get_float(BurinNode *self, const char *name, float fallback);
const char *burin_node_get_string(BurinNode *self, const char *name, const char *fallback);
/* Takes over the caller's reference. It replaces the attribute of that name, or goes last. */
void burin_node_take_attribute(BurinNode *self, BurinAttribute *attribute);
void burin_node_remove_attribute(BurinNode *self, const char *name);
/* All at once, adding its own references. */
void burin_node_set_attributes(BurinNode *self, guint count, BurinAttribute *const *attributes);

/* The graphs in its attributes, in order; NULL past the last. */
BurinGraph *burin_node_get_subgraph(BurinNode *self, guint index);
/* Adds the outer values that its subgraphs use at any depth, unless @values has them already. */
void burin_node_collect_captures(BurinNode *self, GPtrArray *values);
/* What it reads: its inputs, without the empty slots, and then those outer values. The first
 * replaces the content of @reads, so that a walk over a whole graph needs only one array. */
void burin_node_list_reads(BurinNode *self, GPtrArray *reads);
GPtrArray *burin_node_dup_reads(BurinNode *self);
/* Whether it has subgraphs or calls a function of the model. */
gboolean burin_node_runs_graphs(BurinNode *self);
/* The node itself or the enclosing node that stands in @graph; NULL if it is not inside @graph. */
BurinNode *burin_node_get_ancestor_in(BurinNode *self, BurinGraph *graph);

G_END_DECLS
