/* Operands that are attributes in some versions of their operator, and inputs in later ones. */
#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

typedef struct {
  const char *op_type;
  int since; /* the first version in which it is an input */
  const char *attribute;
  guint slot;
  BurinAttributeKind kind;
  BurinDType dtype; /* of the input; undefined for that of the first input */
  gboolean is_list; /* the input has rank 1, and not 0 */
} BurinMovedOperand;

/* Those of an operator of the default domain, by slot; NULL past the last. */
const BurinMovedOperand *burin_moved_operand_at(const char *op_type, guint index);

/* The content of a constant, or of a value that @types (may be NULL) has worked out. */
BurinTensor *burin_value_dup_small_tensor(BurinValue *value, BurinAnalysis *types);

/* Puts each such operand where the node's opset wants it. */
gboolean burin_node_place_operands(BurinNode *node, BurinAnalysis *types, GError **error);

/* The operand's integers, from either place. With none given the result is empty; NULL means that
 * they are not constant. */
GArray *burin_node_dup_operand_ints(BurinNode *node, const char *attribute, BurinAnalysis *types);

G_END_DECLS
