/* Removes the nodes that hand a value on, or whose result can be stored. */
#include "edit/target/burin-shortcuts.h"

#include "edit/opset/burin-opset-rules.h"

/* A result may have this many elements more than the constants that it is made from. */
#define MAX_ADDED_ELEMENTS 65536

static gboolean
bypass_identity(BurinNode *node)
{
  BurinValue *source = burin_node_get_input(node, 0), *result = burin_node_get_output(node, 0);
  if (!source || !burin_value_can_replace_freely(result, source))
    return FALSE;
  burin_value_replace(result, source);
  burin_node_remove(node);
  return TRUE;
}

static void
free_input(gpointer tensor)
{
  if (tensor)
    burin_tensor_unref(tensor);
}

/* These are worth working out for a weight of any size: they are quick, and never random. */
static gboolean
is_worked_out_on_weights(BurinNode *node)
{
  static const char *const op_types[] = {
      "Abs",       "Add",       "Cast", "DequantizeLinear", "Div",     "Flatten", "Identity",
      "Mul",       "Neg",       "Sqrt", "Reciprocal",       "Reshape", "Squeeze", "Sub",
      "Transpose", "Unsqueeze", NULL};
  return !*burin_node_get_domain(node) && g_strv_contains(op_types, burin_node_get_op_type(node));
}

static BurinTensor *
dup_result_of_weights(BurinNode *node, BurinAnalysis *types)
{
  g_autoptr(GPtrArray) weights = g_ptr_array_new_with_free_func(g_object_unref);
  gint64 n_elements = 0;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinWeight *weight = burin_value_dup_constant(burin_node_get_input(node, i));
    if (!weight)
      return NULL;
    g_ptr_array_add(weights, weight);
    n_elements = MAX(n_elements, burin_weight_get_count(weight));
  }
  BurinDim count =
      burin_type_count(burin_analysis_get_value_type(types, burin_node_get_output(node, 0)));
  if (!burin_dim_is_constant(count) || count.value - MAX_ADDED_ELEMENTS > n_elements)
    return NULL;

  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);
  for (guint i = 0; i < weights->len; i++) {
    g_ptr_array_add(inputs, burin_weight_load(weights->pdata[i], NULL));
    if (!inputs->pdata[i])
      return NULL;
  }
  g_autoptr(BurinDatum) result = NULL;
  if (!burin_evaluate_node(node, (BurinDatum **)inputs->pdata, &result, NULL))
    return NULL;
  return burin_tensor_ref(burin_datum_as_tensor(result));
}

static BurinWeight *
dup_stored_result(BurinNode *node, BurinAnalysis *types)
{
  g_autoptr(BurinTensor) result = NULL;
  if (burin_node_is(node, "Constant")) {
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(burin_node_get_output(node, 0));
    if (!weight || !burin_weight_is_sparse(weight))
      return g_steal_pointer(&weight);
    result = burin_weight_load(weight, NULL);
  } else {
    result = burin_node_dup_small_result(node, types);
  }
  if (!result && is_worked_out_on_weights(node))
    result = dup_result_of_weights(node, types);
  return result ? burin_weight_new(result) : NULL;
}

static gboolean
store_result(BurinNode *node, BurinAnalysis *types)
{
  BurinGraph *graph = burin_node_get_graph(node);
  BurinValue *result = burin_node_get_output(node, 0);
  /* A function has no initializers, so its constants are nodes. */
  if (burin_node_is(node, "Constant") && burin_graph_get_function(graph))
    return FALSE;
  g_autoptr(BurinWeight) weight = dup_stored_result(node, types);
  if (!weight)
    return FALSE;
  burin_node_remove_with_sources(node);
  burin_graph_define_constant(graph, result, weight);
  burin_analysis_add_constant(types, result);
  return TRUE;
}

gboolean
burin_node_dissolve(BurinNode *node, BurinAnalysis *types)
{
  if (burin_node_get_n_outputs(node) != 1 || !burin_node_get_output(node, 0))
    return FALSE;
  return (burin_node_is(node, "Identity") && bypass_identity(node)) || store_result(node, types);
}

void
burin_node_fold_if_transposed_weight(BurinNode *node, BurinAnalysis *types)
{
  if (burin_node_is(node, "Transpose") && !burin_graph_get_function(burin_node_get_graph(node)) &&
      burin_value_get_n_uses(burin_node_get_input(node, 0)) == 1)
    store_result(node, types);
}
