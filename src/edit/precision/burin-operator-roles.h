/* What each operator does to the size of numbers, and what it needs of its inputs. */
#pragma once

#include "model/burin-node.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_ROLE_OTHER, /* its result is of the usual size, whatever it gets */
  BURIN_ROLE_MOVE,  /* its result is made of elements of its inputs */
  BURIN_ROLE_CAST,
  BURIN_ROLE_FOLLOW, /* its result is no larger than its input */
  BURIN_ROLE_ADD,
  BURIN_ROLE_SUBTRACT,
  BURIN_ROLE_MULTIPLY,
  BURIN_ROLE_DIVIDE,
  BURIN_ROLE_RECIPROCAL,
  BURIN_ROLE_POWER,
  BURIN_ROLE_ROOT,
  BURIN_ROLE_EXPONENTIAL,
  BURIN_ROLE_NEGATE,
  BURIN_ROLE_ABSOLUTE,
  BURIN_ROLE_MAXIMUM,
  BURIN_ROLE_MINIMUM,
  BURIN_ROLE_CLIP,
  BURIN_ROLE_RECTIFY,
  BURIN_ROLE_UNIT,        /* from 0 to 1 */
  BURIN_ROLE_SIGNED_UNIT, /* from -1 to 1 */
  BURIN_ROLE_SOFTMAX,
  BURIN_ROLE_SUMMARY, /* a reduction that stays within its input's bounds */
  BURIN_ROLE_TOTAL,   /* a reduction that grows with the number of elements */
  BURIN_ROLE_NORMALIZE,
  BURIN_ROLE_PRODUCT, /* of its first two inputs, with any others as a bias */
  BURIN_ROLE_LAYER,   /* several products in one node */
  BURIN_ROLE_INTEGER_PRODUCT,
  BURIN_ROLE_DEQUANTIZE,
  BURIN_ROLE_SIZE,
  BURIN_ROLE_FILL,
} BurinOperatorRole;

/* What a value is needed for. */
typedef enum {
  BURIN_PURPOSE_NONE,
  BURIN_PURPOSE_INTEGER,
  BURIN_PURPOSE_COORDINATE,
  BURIN_PURPOSE_QUANTIZATION,
  BURIN_PURPOSE_COMPARISON,
  BURIN_PURPOSE_ANGLE,
  BURIN_PURPOSE_NEAR_ZERO,
  BURIN_PURPOSE_RANKING,
  BURIN_PURPOSE_UNKNOWN,
  BURIN_PURPOSE_RESCALING,
  BURIN_PURPOSE_MASK,
  BURIN_PURPOSE_STATE,
  BURIN_PURPOSE_WIDE_NODE,
} BurinPurpose;

typedef struct {
  const char *op_type;
  BurinOperatorRole role;
  /* It sums many elements or their squares, or magnifies errors, in the type of its input. */
  gboolean is_delicate;
  BurinPurpose purpose; /* of its inputs from @first_slot on */
  guint first_slot;
  gboolean rounds_data;   /* it may quantise the inputs before @first_slot as it runs */
  guint mask_slot;        /* of an attention's additive mask, or 0 */
  gboolean adds_residual; /* it normalises the sum of two inputs, which is also its fourth result */
} BurinOperatorTraits;

/* Never NULL. Its name is empty for an operator that is not in the tables. */
const BurinOperatorTraits *burin_node_get_operator_traits(BurinNode *node);

static inline BurinOperatorRole
burin_node_get_role(BurinNode *node)
{
  return burin_node_get_operator_traits(node)->role;
}

/* Whether it is one of the products and convolutions for whose sake a model is narrowed. */
gboolean burin_node_is_product(BurinNode *node);
/* Whether ONNX Runtime, or the function that defines the operator, fails in 16 bits. */
gboolean burin_node_fails_in_16_bits(BurinNode *node);
/* Whether the type of this input has no bearing on the node's other types. */
gboolean burin_node_takes_any_type(BurinNode *node, guint slot);
/* The attribute that gives the element type of its result, or NULL. */
const char *burin_node_get_type_attribute(BurinNode *node);

G_END_DECLS
