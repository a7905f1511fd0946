/* Finds the nodes that have neither a kernel nor a function. */

#include "run/burin-unknown-operators.h"

gboolean
burin_node_is_unknown(BurinNode *node)
{
  return burin_node_get_callee(node) == NULL &&
         !burin_operator_is_supported(burin_node_get_domain(node), burin_node_get_op_type(node),
                                      burin_node_get_opset(node));
}

static void
count_node(GArray *found, BurinNode *node)
{
  BurinUnknownOperator entry = {
      .domain = burin_node_get_domain(node),
      .op_type = burin_node_get_op_type(node),
      .version = burin_node_get_opset(node),
      .n_nodes = 1,
      .first_node_id = burin_object_get_id(node),
  };
  for (guint i = 0; i < found->len; i++) {
    BurinUnknownOperator *seen = &g_array_index(found, BurinUnknownOperator, i);
    if (seen->version == entry.version && g_str_equal(seen->op_type, entry.op_type) &&
        g_str_equal(seen->domain, entry.domain)) {
      seen->n_nodes++;
      return;
    }
  }
  g_array_append_val(found, entry);
}

GArray *
burin_model_dup_unknown_operators(BurinModel *model)
{
  GArray *found = g_array_new(FALSE, FALSE, sizeof(BurinUnknownOperator));
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (burin_node_is_unknown(node))
        count_node(found, node);
  return found;
}
