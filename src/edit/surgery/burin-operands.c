/* Moves operands between attributes and inputs, as the version of the operator wants. */
#include "edit/surgery/burin-operands.h"

#include "edit/surgery/burin-attribute-text.h"

#include <glib/gi18n-lib.h>

#define MAX_SMALL_ELEMENTS 65536

#define INTS(op_type, since, attribute, slot)                                                      \
  {                                                                                                \
    op_type, since, attribute, slot, BURIN_ATTRIBUTE_INTS, BURIN_DTYPE_INT64, TRUE                 \
  }

static const BurinMovedOperand moved[] = {
    {"Clip", 11, "min", 1, BURIN_ATTRIBUTE_FLOAT},
    {"Clip", 11, "max", 2, BURIN_ATTRIBUTE_FLOAT},
    {"DFT", 20, "axis", 2, BURIN_ATTRIBUTE_INT, BURIN_DTYPE_INT64},
    {"Dropout", 12, "ratio", 1, BURIN_ATTRIBUTE_FLOAT, BURIN_DTYPE_FLOAT32},
    INTS("Pad", 11, "pads", 1),
    {"Pad", 11, "value", 2, BURIN_ATTRIBUTE_FLOAT},
    INTS("ReduceL1", 18, "axes", 1),
    INTS("ReduceL2", 18, "axes", 1),
    INTS("ReduceLogSum", 18, "axes", 1),
    INTS("ReduceLogSumExp", 18, "axes", 1),
    INTS("ReduceMax", 18, "axes", 1),
    INTS("ReduceMean", 18, "axes", 1),
    INTS("ReduceMin", 18, "axes", 1),
    INTS("ReduceProd", 18, "axes", 1),
    INTS("ReduceSum", 13, "axes", 1),
    INTS("ReduceSumSquare", 18, "axes", 1),
    INTS("Reshape", 5, "shape", 1),
    INTS("Slice", 10, "starts", 1),
    INTS("Slice", 10, "ends", 2),
    INTS("Slice", 10, "axes", 3),
    INTS("Split", 13, "split", 1),
    INTS("Squeeze", 13, "axes", 1),
    {"TopK", 10, "k", 1, BURIN_ATTRIBUTE_INT, BURIN_DTYPE_INT64, TRUE},
    INTS("Unsqueeze", 13, "axes", 1),
    {"Upsample", 9, "scales", 1, BURIN_ATTRIBUTE_FLOATS, BURIN_DTYPE_FLOAT32, TRUE},
};

const BurinMovedOperand *
burin_moved_operand_at(const char *op_type, guint index)
{
  for (guint i = 0; i < G_N_ELEMENTS(moved); i++)
    if (moved[i].op_type[0] == op_type[0] && g_str_equal(moved[i].op_type, op_type) && index-- == 0)
      return &moved[i];
  return NULL;
}

BurinTensor *
burin_value_dup_small_tensor(BurinValue *value, BurinAnalysis *types)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (weight)
    return burin_weight_get_count(weight) <= MAX_SMALL_ELEMENTS ? burin_weight_load(weight, NULL)
                                                                : NULL;
  return burin_fact_dup_tensor(burin_analysis_get_fact(types, value), MAX_SMALL_ELEMENTS);
}

/* Inside a function, a Constant node can stand for an attribute that every call is sure to have. */
static gboolean
refer_to_input(BurinNode *node, const BurinMovedOperand *operand, const char *referred,
               GError **error)
{
  BurinGraph *graph = burin_node_get_graph(node);
  BurinFunction *function = burin_graph_get_function(graph);
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(burin_object_get_model(node));
  gboolean given = function && operand->dtype && burin_node_get_opset(node) >= 12 &&
                   operand->is_list == (operand->kind != burin_attribute_kind_item(operand->kind));
  for (guint i = 0; given && !burin_function_find_default(function, referred) && i < nodes->len;
       i++)
    given = burin_node_get_callee(nodes->pdata[i]) != function ||
            burin_node_find_attribute(nodes->pdata[i], referred);
  if (!given)
    return burin_fail(error, _("its attribute “%s” comes from the caller"), operand->attribute);
  g_autofree char *name = g_strconcat("value_", burin_attribute_kind_name(operand->kind), NULL);
  BurinNode *constant = burin_graph_add_node(graph, node, "Constant", 0, NULL);
  burin_node_take_attribute(constant, burin_attribute_new_reference(name, operand->kind, referred));
  burin_node_set_input(node, operand->slot, burin_node_get_output(constant, 0));
  return TRUE;
}

static gboolean
move_to_input(BurinNode *node, const BurinMovedOperand *operand, BurinAnalysis *types,
              GError **error)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, operand->attribute);
  if (burin_node_get_input(node, operand->slot))
    return burin_fail(error, _("“%s” is given twice"), operand->attribute);
  if (burin_attribute_get_reference(attribute))
    return refer_to_input(node, operand, burin_attribute_get_reference(attribute), error);

  BurinType *first = burin_analysis_get_value_type(types, burin_node_get_input(node, 0));
  BurinDType dtype = operand->dtype ? operand->dtype : first ? first->dtype : BURIN_DTYPE_UNDEFINED;
  g_autoptr(BurinTensor) given = burin_attribute_dup_tensor(attribute);
  if (!given || given->dtype == BURIN_DTYPE_STRING || (!operand->is_list && given->count != 1))
    return burin_fail(error, _("its attribute “%s” is of the wrong kind"), operand->attribute);
  if (!dtype)
    return burin_fail(error, _("the element type of its input is not known"));
  g_autoptr(BurinTensor) shaped = burin_tensor_new_view(given, 0, operand->is_list, &given->count);
  g_autoptr(BurinTensor) tensor = burin_tensor_convert(shaped, dtype, error);
  if (tensor)
    burin_node_set_input(
        node, operand->slot,
        burin_graph_add_constant(burin_node_get_graph(node), operand->attribute, tensor));
  return tensor != NULL;
}

static gboolean
move_to_attribute(BurinNode *node, const BurinMovedOperand *operand, BurinAnalysis *types,
                  GError **error)
{
  BurinValue *value = burin_node_get_input(node, operand->slot);
  g_autoptr(BurinTensor) given = burin_value_dup_small_tensor(value, types);
  gboolean is_single = operand->kind == burin_attribute_kind_item(operand->kind);
  if (!given || (is_single && given->count != 1))
    return burin_fail(error, _("“%s” must be a constant at this opset"), operand->attribute);
  if (operand->kind == BURIN_ATTRIBUTE_FLOAT && given->dtype != BURIN_DTYPE_STRING &&
      burin_tensor_get_double(given, 0) != (float)burin_tensor_get_double(given, 0))
    return burin_fail(error, _("“%s” does not fit a float32 attribute"), operand->attribute);
  g_autoptr(BurinTensor) flat = burin_tensor_new_view(given, 0, !is_single, &given->count);
  BurinAttribute *attribute =
      burin_attribute_new_from_tensor(operand->attribute, operand->kind, flat, error);
  if (!attribute)
    return FALSE;
  burin_node_take_attribute(node, attribute);
  burin_node_drop_input(node, operand->slot);
  return TRUE;
}

gboolean
burin_node_place_operands(BurinNode *node, BurinAnalysis *types, GError **error)
{
  const BurinMovedOperand *operand;
  const char *op_type = *burin_node_get_domain(node) ? "" : burin_node_get_op_type(node);
  for (guint i = 0; (operand = burin_moved_operand_at(op_type, i)); i++) {
    if (burin_node_get_opset(node) < operand->since) {
      if (burin_node_get_input(node, operand->slot) &&
          !move_to_attribute(node, operand, types, error))
        return FALSE;
      burin_node_trim_inputs(node);
    } else if (burin_node_find_attribute(node, operand->attribute)) {
      if (!move_to_input(node, operand, types, error))
        return FALSE;
      burin_node_remove_attribute(node, operand->attribute);
    }
  }
  return TRUE;
}

GArray *
burin_node_dup_operand_ints(BurinNode *node, const char *attribute, BurinAnalysis *types)
{
  const BurinMovedOperand *operand;
  BurinAttribute *given = burin_node_find_attribute(node, attribute);
  BurinValue *input = NULL;
  for (guint i = 0; (operand = burin_moved_operand_at(burin_node_get_op_type(node), i)); i++)
    if (g_str_equal(operand->attribute, attribute))
      input = burin_node_get_input(node, operand->slot);
  g_autoptr(BurinTensor) tensor =
      given ? burin_attribute_dup_tensor(given) : burin_value_dup_small_tensor(input, types);
  if ((given || input) && (!tensor || !burin_dtype_is_integer(tensor->dtype)))
    return NULL;
  GArray *ints = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (gint64 i = 0; tensor && i < tensor->count; i++) {
    gint64 item = burin_tensor_get_int(tensor, i);
    g_array_append_val(ints, item);
  }
  return ints;
}
