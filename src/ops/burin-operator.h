/* Inferring, costing and evaluating one node. Errors give the cause, and leave it to the caller to
 * name the node. Arrays of inputs and outputs have one entry for each of the node's slots. */

#pragma once

#include "ops/call/burin-operation.h"

G_BEGIN_DECLS

/* Whether the operator has a kernel at this opset. Model functions are the caller's business. */
gboolean burin_operator_is_supported(const char *domain, const char *op_type, int opset);
/* The standard's signature or ONNX Runtime's: for showing, checking and running, not rewriting. */
const BurinSignature *burin_node_get_any_signature(BurinNode *node);
/* Whether two runs of the node on the same inputs may differ. Subgraphs are not looked into. */
gboolean burin_node_is_random(BurinNode *node);

/* Finds the node's operator and binds it. Borrows from the node and the bindings. Fails as
 * burin_infer_node() describes. */
BurinOperation *burin_operation_new(BurinNode *node, GPtrArray *bindings, GError **error);

/* Stores a new reference, or NULL, in each of @outputs, also on failure. It fails only on what is
 * certain: with BURIN_ERROR_UNSUPPORTED for an operator or a form that Burin does not know,
 * BURIN_ERROR_USAGE for the first breach of the signature (counts, attributes, element types), and
 * BURIN_ERROR_INVALID for shapes and values that do not fit. @context may be NULL. */
gboolean burin_infer_node(BurinNode *node, const BurinInferContext *context,
                          BurinFact *const *inputs, BurinFact **outputs, GError **error);

/* The multiply-adds of convolutions, matrix products, attention and recurrent layers; 0 for the
 * other operators, subgraphs not counted; unknown where the operator or a size is. */
BurinDim burin_count_multiply_adds(BurinNode *node, GPtrArray *bindings, BurinFact *const *inputs);

/* Stores new references in @outputs. A node with subgraphs needs the runner, and fails here. So
 * does one on whose result runtimes disagree. */
gboolean burin_evaluate_node(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs,
                             GError **error);

/* For the whole process and every opset; runners that have started keep what they had. NULL
 * takes the registration back. */
void burin_operator_register(const char *domain, const char *op_type,
                             const BurinCustomOperator *custom);

G_END_DECLS
