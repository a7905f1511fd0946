/* The steps that commands, passes and the builder share. All need an open transaction. */

#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* The domain of a new function that names none. */
#define BURIN_LOCAL_DOMAIN "local"

/* What File > New starts from: an empty graph at an opset that runtimes widely take. */
BurinModel *burin_model_new_blank(void);

/* The model's types as they are now, borrowed until the next call that finds it changed. */
BurinAnalysis *burin_model_get_types(BurinModel *model);
/* The same without guesses, for rewrites: see burin_analysis_new_proven(). */
BurinAnalysis *burin_model_get_proven_types(BurinModel *model);
/* While they are held, the first of those gives the types from when that began. It is for a run of
 * changes that alter none. */
void burin_model_hold_types(BurinModel *model, gboolean holds);
/* For when the operators have changed, and not the model. */
void burin_model_forget_types(BurinModel *model);
/* Every defined value: of each graph its inputs, its initializers and its nodes' outputs. */
GPtrArray *burin_model_dup_values(BurinModel *model);
void burin_graph_collect_values(BurinGraph *graph, GPtrArray *values);
/* Those of the graphs around @graph, and then its own. */
GPtrArray *burin_graph_dup_visible_values(BurinGraph *graph);
/* Every node, in the order of the file, with those of a graph before those inside them. */
GPtrArray *burin_model_dup_nodes(BurinModel *model);
guint burin_model_count_nodes(BurinModel *model);
/* The last node made from @first_id on, in a graph that was there before; or NULL. */
BurinNode *burin_model_find_newest_node(BurinModel *model, guint first_id);

BurinValue *burin_value_new_unique(BurinModel *model, const char *stem);
void burin_value_rename_unique(BurinValue *value);
/* Whether a value of @graph cannot have this name, as one that it sees or is seen by has it. */
gboolean burin_graph_has_name_in_reach(BurinGraph *graph, const char *name);
/* The weight of an initializer that cannot be overridden, or of a Constant node; a new reference.
 */
BurinWeight *burin_value_dup_constant(BurinValue *value);
void burin_graph_add_constant_node(BurinGraph *graph, BurinValue *value, BurinWeight *weight);
/* Whether a subgraph needs its own copy of such a constant. ONNX's inference does not see the
 * content of an outer one, and fails on some nodes whose axes or sizes it cannot read. */
static inline gboolean
burin_constant_stays_local(BurinDType dtype, gint64 count)
{
  return burin_dtype_is_integer(dtype) && count <= BURIN_MAX_SYMBOLIC_CONTENT;
}

/* Makes @value a constant that @graph sees, in the form that the place and the IR version allow. */
void burin_graph_define_constant(BurinGraph *graph, BurinValue *value, BurinWeight *weight);
BurinValue *burin_graph_add_constant(BurinGraph *graph, const char *stem, BurinTensor *tensor);
BurinValue *burin_graph_add_ints(BurinGraph *graph, const char *stem, guint count,
                                 const gint64 *ints);
/* A new last input of a subgraph: a scalar of that type, or without a type if that is undefined. */
BurinValue *burin_graph_add_body_input(BurinGraph *body, const char *stem, BurinDType scalar_dtype);
/* Takes it from the initializers and inputs of its graph. */
void burin_value_remove_source(BurinValue *value);

/* A standard node with one new output, in @graph before @next, or last if that is NULL. */
BurinNode *burin_graph_add_node(BurinGraph *graph, BurinNode *next, const char *op_type,
                                guint n_inputs, BurinValue *const *inputs);
void burin_node_remove(BurinNode *node);
void burin_node_trim_inputs(BurinNode *node);
/* These set or empty the slot, and remove what only it needed. */
void burin_node_rewire(BurinNode *node, guint slot, BurinValue *value);
void burin_node_drop_input(BurinNode *node, guint slot);
/* Whether anything reads one of its outputs. */
gboolean burin_node_is_used(BurinNode *node);
/* Tells an analysis that is being added to of a value from burin_graph_define_constant(). */
void burin_analysis_add_constant(BurinAnalysis *types, BurinValue *value);
/* The same for all the initializers from @first_id on, and then such nodes of @graph, by age. */
void burin_analysis_add_new(BurinAnalysis *types, BurinGraph *graph, guint first_id);
void burin_node_set_ints(BurinNode *node, const char *name, guint count, const gint64 *ints);
/* The node's signature at its opset, or NULL. */
const BurinSignature *burin_node_get_signature(BurinNode *node);
/* Whether @value is computed from the node, or from one that holds it. */
gboolean burin_value_depends_on(BurinValue *value, BurinNode *node);

/* Gives the nodes that read @value the other one, apart from @except, which may be NULL. */
void burin_value_replace_in_nodes(BurinValue *value, BurinValue *other, BurinNode *except);
/* Makes the entry give @source under the name that it has now. */
void burin_output_feed(BurinDeclaration *output, BurinValue *source);
/* Both of those: all users of @value get @other. */
void burin_value_replace(BurinValue *value, BurinValue *other);
/* Whether that would need no Identity to keep an output's name. */
gboolean burin_value_can_replace_freely(BurinValue *value, BurinValue *other);

/* Imports the domain where @graph needs it, unless it is there: at @version, or the newest for 0.
 */
void burin_graph_import_domain(BurinGraph *graph, const char *domain, int version);
/* The same, at the newest version that has not deprecated the operator. */
void burin_graph_import_operator(BurinGraph *graph, const char *domain, const char *op_type);
/* For an operator given by name alone: the standard, the model's functions, then the ML domain. */
const char *burin_model_guess_domain(BurinModel *model, const char *op_type);
/* Does nothing if it is as high already. Initializers stay constants. */
void burin_model_raise_ir_version(BurinModel *model, int version);

/* Removes the nodes, initializers and functions that no output needs. Returns how many. */
guint burin_model_prune(BurinModel *model);
/* Removes the source or producer of @value if nothing uses it, and so on upstream. */
void burin_value_remove_if_unused(BurinValue *value);
/* Removes the node, and whatever only it needed. */
void burin_node_remove_with_sources(BurinNode *node);
/* The same for those of @nodes that nothing uses, in a time that does not grow with the product of
 * their number and the graph's size. */
void burin_nodes_remove_if_unused(GPtrArray *nodes);

G_END_DECLS
