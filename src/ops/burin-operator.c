/* Finds the operator of a node: among the tables of kernels, or among those that a program has
 * registered. */

#include "ops/burin-operator.h"

#include <glib/gi18n-lib.h>

/* Each file of kernels has one group, which ends with an entry that has no name. */
extern const BurinOperator burin_attention_operators[], burin_binary_operators[],
    burin_cast_operators[], burin_control_operators[], burin_convolution_operators[],
    burin_einsum_operators[], burin_feature_operators[], burin_gather_operators[],
    burin_generator_operators[], burin_gguf_operators[], burin_image_operators[],
    burin_layout_operators[], burin_linear_attention_operators[], burin_linear_model_operators[],
    burin_matrix_operators[], burin_normalization_operators[], burin_order_operators[],
    burin_packing_operators[], burin_pool_operators[], burin_quantization_operators[],
    burin_recurrent_operators[], burin_reduction_operators[], burin_region_operators[],
    burin_resize_operators[], burin_scatter_operators[], burin_sequence_operators[],
    burin_shape_operators[], burin_signal_operators[], burin_text_operators[],
    burin_training_operators[], burin_tree_operators[], burin_unary_operators[];

G_LOCK_DEFINE_STATIC(customs);
static GHashTable *customs;

static const BurinOperator *
find_operator(const char *op_type)
{
  static const BurinOperator *const groups[] = {
      burin_attention_operators,
      burin_binary_operators,
      burin_cast_operators,
      burin_control_operators,
      burin_convolution_operators,
      burin_einsum_operators,
      burin_feature_operators,
      burin_gather_operators,
      burin_generator_operators,
      burin_gguf_operators,
      burin_image_operators,
      burin_layout_operators,
      burin_linear_attention_operators,
      burin_linear_model_operators,
      burin_matrix_operators,
      burin_normalization_operators,
      burin_order_operators,
      burin_packing_operators,
      burin_pool_operators,
      burin_quantization_operators,
      burin_recurrent_operators,
      burin_reduction_operators,
      burin_region_operators,
      burin_resize_operators,
      burin_scatter_operators,
      burin_sequence_operators,
      burin_shape_operators,
      burin_signal_operators,
      burin_text_operators,
      burin_training_operators,
      burin_tree_operators,
      burin_unary_operators,
  };
  static GHashTable *by_name;
  if (g_once_init_enter(&by_name)) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < G_N_ELEMENTS(groups); i++)
      for (const BurinOperator *entry = groups[i]; entry->name; entry++)
        g_hash_table_insert(table, (gpointer)entry->name, (gpointer)entry);
    g_once_init_leave(&by_name, table);
  }
  return g_hash_table_lookup(by_name, op_type);
}

static char *
custom_key(const char *domain, const char *op_type)
{
  return g_strconcat(burin_domain_normalize(domain), "\n", op_type, NULL);
}

void
burin_operator_register(const char *domain, const char *op_type, const BurinCustomOperator *custom)
{
  g_autofree char *key = custom_key(domain, op_type);
  G_LOCK(customs);
  if (customs == NULL)
    g_atomic_pointer_set(&customs, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
  if (custom)
    g_hash_table_insert(customs, g_steal_pointer(&key), g_memdup2(custom, sizeof *custom));
  else
    g_hash_table_remove(customs, key);
  G_UNLOCK(customs);
}

static BurinCustomOperator
find_custom(const char *domain, const char *op_type)
{
  BurinCustomOperator custom = {0};
  if (g_atomic_pointer_get(&customs) == NULL)
    return custom;
  g_autofree char *key = custom_key(domain, op_type);
  G_LOCK(customs);
  const BurinCustomOperator *found = g_hash_table_lookup(customs, key);
  if (found)
    custom = *found;
  G_UNLOCK(customs);
  return custom;
}

gboolean
burin_operator_is_supported(const char *domain, const char *op_type, int opset)
{
  return (burin_signature_lookup(domain, op_type, opset) && find_operator(op_type)) ||
         find_custom(domain, op_type).compute;
}

gboolean
burin_node_is_random(BurinNode *node)
{
  if (burin_node_is(node, "Dropout"))
    return burin_node_get_opset(node) < 7 ? !burin_node_get_int(node, "is_test", 0)
                                          : burin_node_get_input(node, 2) != NULL;
  const BurinOperator *found =
      *burin_node_get_domain(node) ? NULL : find_operator(burin_node_get_op_type(node));
  return found && (found->flags & BURIN_RANDOM);
}

BurinOperation *
burin_operation_new(BurinNode *node, GPtrArray *bindings, GError **error)
{
  const char *domain = burin_node_get_domain(node);
  const char *op_type = burin_node_get_op_type(node);
  int opset = burin_node_get_opset(node);
  const BurinSignature *signature = burin_signature_lookup(domain, op_type, opset);
  const BurinOperator *found = signature ? find_operator(op_type) : NULL;
  BurinCustomOperator custom = find_custom(domain, op_type);
  if (!found && !custom.compute && !custom.infer) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                    _("unknown operator %s in version %d of domain %s"), op_type, opset,
                    *domain ? domain : "ai.onnx");
    return NULL;
  }
  return burin_operation_bind(node, found ? signature : NULL, found, custom, bindings, error);
}

gboolean
burin_evaluate_node(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs,
                    GError **error)
{
  g_autoptr(BurinOperation) operation = burin_operation_new(node, NULL, error);
  if (operation == NULL)
    return FALSE;
  g_autoptr(BurinCall) c = burin_call_new();
  BurinCallState state = burin_call_start(c, operation, inputs, outputs, NULL, error);
  if (state == BURIN_CALL_NEEDS_GRAPH)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                           _("a node with subgraphs cannot be evaluated on its own"));
  return state == BURIN_CALL_DONE;
}
