/* A graph: nodes, inputs, outputs, initializers and stored types. */
#pragma once

#include "model/burin-list.h"
#include "model/burin-node.h"

G_BEGIN_DECLS

/* The main graph, a graph in a node's attribute, or a function's body. */
#define BURIN_TYPE_GRAPH (burin_graph_get_type())
G_DECLARE_FINAL_TYPE(BurinGraph, burin_graph, BURIN, GRAPH, BurinObject)

/* For an attribute. The model and the functions come with their own. */
BurinGraph *burin_graph_new(BurinModel *model, const char *name);
const char *burin_graph_get_name(BurinGraph *self);

/* Of BurinNode, in the file's order, which need not be a valid one. */
BurinList *burin_graph_get_nodes(BurinGraph *self);
/* Of BurinDeclaration. */
BurinList *burin_graph_get_inputs(BurinGraph *self);
BurinList *burin_graph_get_outputs(BurinGraph *self);
BurinList *burin_graph_get_value_infos(BurinGraph *self);
/* Of BurinValue with a weight, dense and sparse alike. */
BurinList *burin_graph_get_initializers(BurinGraph *self);

/* The value of an input or output entry; NULL past the end. */
BurinValue *burin_graph_get_input(BurinGraph *self, guint index);
BurinValue *burin_graph_get_output(BurinGraph *self, guint index);

/* The node that holds it, that node's graph, and the attribute's name; or NULL. */
BurinNode *burin_graph_get_owner(BurinGraph *self);
BurinGraph *burin_graph_get_outer(BurinGraph *self);
const char *burin_graph_get_attribute_name(BurinGraph *self);
/* The function that it is the body of or lies inside, at any depth; or NULL. */
BurinFunction *burin_graph_get_function(BurinGraph *self);
/* Whether @inner is this graph or lies inside it. */
gboolean burin_graph_contains(BurinGraph *self, BurinGraph *inner);
/* The version of @domain imported by the enclosing function, or else by the model; 0 if none. */
int burin_graph_get_opset(BurinGraph *self, const char *domain);
/* What @name means here: a value of this graph, else of the nearest enclosing one. */
BurinValue *burin_graph_find_value(BurinGraph *self, const char *name);

/* The nodes with each after those it depends on, captured values included, and otherwise in their
 * stored order. Nodes on or behind a cycle come last; @n_sorted, if given, counts the others. */
GPtrArray *burin_graph_dup_sorted_nodes(BurinGraph *self, guint *n_sorted);
/* The nodes of one cycle in the order of flow, or NULL. */
GPtrArray *burin_graph_dup_cycle(BurinGraph *self);
/* Adds this graph and then all those inside it, each before its own. */
void burin_graph_collect_graphs(BurinGraph *self, GPtrArray *graphs);

G_END_DECLS
