/* Ways to spell an operator in others that depend on its node: on ranks, axes, or how many inputs
 * it has. What a pattern can say is in data/lowerings.txt instead.
 *
 * They add to the expansions of edit/text, which are for operators that an opset may lack. Between
 * them, the three cover each operator to which ONNX gives a function body. */
#pragma once

#include "edit/text/burin-expansions.h"

G_BEGIN_DECLS

/* Before it, Softmax and LogSoftmax took all the axes from `axis` on together. */
#define BURIN_ONE_AXIS_SOFTMAX_OPSET 13

/* Each ends in an entry without an operator. An operator may have several rows, the best first. A
 * row that does not suit the node returns without building anything. */
extern const BurinExpansion burin_reduction_decompositions[], burin_shape_decompositions[],
    burin_layer_decompositions[], burin_body_decompositions[];

/* The BurinExpansions that are right for the node at its opset. */
GPtrArray *burin_node_dup_decompositions(BurinNode *node);

G_END_DECLS
