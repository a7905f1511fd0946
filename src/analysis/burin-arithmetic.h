/* The precision in which a node is meant to compute, whichever way the model was quantised. */
#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* From BURIN_ARITHMETIC_INT4 on, a later one is a wider one. */
typedef enum {
  BURIN_ARITHMETIC_NONE, /* on sizes, indices, truth values or text; or a mere constant */
  BURIN_ARITHMETIC_UNKNOWN,
  BURIN_ARITHMETIC_CONVERSION,
  BURIN_ARITHMETIC_INT4, /* of any type up to that width */
  BURIN_ARITHMETIC_INT8,
  BURIN_ARITHMETIC_INT16,
  BURIN_ARITHMETIC_WEIGHTS4, /* floats, with weights stored as codes */
  BURIN_ARITHMETIC_WEIGHTS8,
  BURIN_ARITHMETIC_FLOAT16,
  BURIN_ARITHMETIC_FLOAT32,
  BURIN_ARITHMETIC_FLOAT64,
  BURIN_N_ARITHMETICS,
} BurinArithmetic;

/* In a QDQ model every node has float types. There a product counts as quantised if both factors
 * are dequantised, and any other node if its results are quantised again as well. */
BurinArithmetic burin_node_get_arithmetic(BurinNode *node, BurinAnalysis *analysis);
/* Whether it is a convolution or a product of matrices, in any precision. */
gboolean burin_node_multiplies_matrices(BurinNode *node);

/* "8-bit weights, float arithmetic", and for a box "w8". The second is NULL for none. */
const char *burin_arithmetic_get_label(BurinArithmetic self);
const char *burin_arithmetic_get_symbol(BurinArithmetic self);

G_END_DECLS
