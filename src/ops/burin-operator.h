/* Inferring, costing and evaluating one node. Errors give the cause, and leave it to the caller to
 * name the node. Arrays of inputs and outputs have one entry for each of the node's slots. */

#pragma once

#include "model/burin-model.h"
#include "ops/call/burin-fact.h"
#include "ops/schema/burin-signature.h"

G_BEGIN_DECLS

/* Whether the operator has a kernel at this opset. Model functions are the caller's business. */
gboolean burin_operator_is_supported(const char *domain, const char *op_type, int opset);
/* Whether two runs of the node on the same inputs may differ. Subgraphs are not looked into. */
gboolean burin_node_is_random(BurinNode *node);

/* Whether the body of a Loop only hands its condition on to the next iteration. */
gboolean burin_loop_passes_condition_on(BurinGraph *graph);

/* What the attribute references inside @function stand for when @call calls it: its attributes
 * and then the defaults. @outer is the bindings in force at @call, or NULL. */
GPtrArray *burin_bindings_new(BurinNode *call, BurinFunction *function, GPtrArray *outer);

typedef struct {
  GPtrArray *bindings; /* of the enclosing function's call, or NULL */
  /* Infers a subgraph from one fact for each of its inputs, and stores a new reference, or NULL,
   * for each of its outputs. It may be called several times for one graph, and the last call is
   * the one that holds for every iteration. May be NULL. */
  void (*infer_graph)(BurinGraph *graph, BurinFact *const *inputs, BurinFact **outputs,
                      gpointer data);
  gpointer data;
} BurinInferContext;

/* Stores a new reference, or NULL, in each of @outputs, also on failure. It fails only on what is
 * certain: with BURIN_ERROR_UNSUPPORTED for an unknown operator, BURIN_ERROR_USAGE for the first
 * breach of the signature (counts, attributes, element types), and BURIN_ERROR_INVALID for shapes
 * and values that do not fit. @context may be NULL. */
gboolean burin_infer_node(BurinNode *node, const BurinInferContext *context,
                          BurinFact *const *inputs, BurinFact **outputs, GError **error);

/* The multiply-adds of convolutions, matrix products, attention and recurrent layers; 0 for the
 * other operators, subgraphs not counted; unknown where the operator or a size is. */
BurinDim burin_count_multiply_adds(BurinNode *node, GPtrArray *bindings, BurinFact *const *inputs);

/* Stores new references in @outputs. A node with subgraphs needs the runner, and fails here. */
gboolean burin_evaluate_node(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs,
                             GError **error);

/* An operator of one's own, or a replacement for a standard one. Both functions store new
 * references. Without @infer a standard operator keeps its rule, and without @compute its kernel.
 */
typedef struct {
  gboolean (*infer)(BurinNode *node, BurinFact *const *inputs, BurinFact **outputs, gpointer data,
                    GError **error);
  gboolean (*compute)(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs,
                      gpointer data, GError **error);
  gpointer data;
} BurinCustomOperator;

/* For the whole process and every opset; runners that have started keep what they had. NULL
 * takes the registration back. */
void burin_operator_register(const char *domain, const char *op_type,
                             const BurinCustomOperator *custom);

/* The kernel that OpenBLAS chose for this processor, such as "Zen". */
const char *burin_get_blas_kernel(void);

G_END_DECLS
