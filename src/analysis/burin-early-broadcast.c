/* Finds nodes whose inputs differ in shape at an opset that wants them equal. */
#include "analysis/burin-early-broadcast.h"

static int
find_first_broadcasting_opset(BurinNode *node)
{
  static const char *const variadic[] = {"Max", "Mean", "Min", "Sum", NULL};
  static const char *const binary[] = {"Add", "And", "Div", "Equal", "Greater", "Less",
                                       "Mul", "Or",  "Pow", "Sub",   "Xor",     NULL};
  if (g_strv_contains(variadic, burin_node_get_op_type(node)))
    return 8;
  return g_strv_contains(binary, burin_node_get_op_type(node)) &&
                 !burin_node_find_attribute(node, "broadcast")
             ? 7
             : 0;
}

static BurinTruth
have_same_shape(const BurinType *a, const BurinType *b)
{
  if (!a || !b || a->rank < 0 || b->rank < 0)
    return BURIN_MAYBE;
  BurinTruth truth = a->rank == b->rank ? BURIN_YES : BURIN_NO;
  for (int i = 0; truth != BURIN_NO && i < a->rank; i++)
    if (burin_dim_equal(a->dims[i], b->dims[i]) != BURIN_YES)
      truth = burin_dim_equal(a->dims[i], b->dims[i]);
  return truth;
}

int
burin_node_find_broadcast_need(BurinNode *node, BurinAnalysis *types, gboolean if_in_doubt)
{
  int opset = burin_node_get_opset(node);
  int first = opset < 8 && !*burin_node_get_domain(node) ? find_first_broadcasting_opset(node) : 0;
  BurinValue *leading = burin_node_get_input(node, 0);
  for (guint i = 1; opset < first && i < burin_node_get_n_inputs(node); i++) {
    BurinValue *other = burin_node_get_input(node, i);
    BurinTruth are_alike = have_same_shape(burin_analysis_get_value_type(types, leading),
                                           burin_analysis_get_value_type(types, other));
    if (other != leading && (are_alike == BURIN_NO || (are_alike == BURIN_MAYBE && if_in_doubt)))
      return first;
  }
  return 0;
}
