/* Finds the operator of a node: among the tables of kernels, or among those that a program has
 * registered. */

#include "ops/burin-operator.h"

#include "ops/call/burin-call.h"

#define STANDARD(table) extern const BurinOperator table[];
#define RUNTIME(domain, table) STANDARD(table)
#include "ops/kernels/burin-tables.inc"
#undef STANDARD
#undef RUNTIME

G_LOCK_DEFINE_STATIC(customs);
static GHashTable *customs;

/* @runtime_domain is NULL for a table of the standard's operators. */
static void
index_table(GHashTable *by_signature, const BurinOperator *table, const char *runtime_domain)
{
  guint count;
  const BurinSignature *all =
      runtime_domain ? burin_signatures_get_runtime(&count) : burin_signatures_get_all(&count);
  for (const BurinOperator *entry = table; entry->name; entry++)
    for (const BurinSignature *signature = all; signature < all + count; signature++)
      if (g_str_equal(signature->name, entry->name) &&
          (runtime_domain == NULL || g_str_equal(signature->domain, runtime_domain)))
        g_hash_table_insert(by_signature, (gpointer)signature, (gpointer)entry);
}

/* NULL for NULL. */
static const BurinOperator *
find_operator(const BurinSignature *signature)
{
  static GHashTable *by_signature;
  if (g_once_init_enter(&by_signature)) {
    GHashTable *index = g_hash_table_new(NULL, NULL);
#define STANDARD(table) index_table(index, table, NULL);
#define RUNTIME(domain, table) index_table(index, table, domain);
#include "ops/kernels/burin-tables.inc"
    g_once_init_leave(&by_signature, index);
  }
  return g_hash_table_lookup(by_signature, signature);
}

/* Stands in for an operator of which only the signature is known, and so the element types. */
static const BurinOperator signature_only = {.name = "", .rule = burin_fail_without_kernel};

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
  const BurinOperator *found = find_operator(burin_signature_lookup_any(domain, op_type, opset));
  return (found && found->kernel) || find_custom(domain, op_type).compute;
}

const BurinSignature *
burin_node_get_any_signature(BurinNode *node)
{
  const BurinSignature *signature = burin_signature_lookup_any(
      burin_node_get_domain(node), burin_node_get_op_type(node), burin_node_get_opset(node));
  return signature && signature->is_runtime && burin_node_get_callee(node) ? NULL : signature;
}

gboolean
burin_node_is_random(BurinNode *node)
{
  if (burin_node_is(node, "Dropout"))
    return burin_node_get_opset(node) < 7 ? !burin_node_get_int(node, "is_test", 0)
                                          : burin_node_get_input(node, 2) != NULL;
  static const char *const without_kernel[] = {"BiasDropout", "BitmaskBiasDropout",
                                               "BitmaskDropout", "Sampling", NULL};
  const char *domain = burin_node_get_domain(node);
  const char *op_type = burin_node_get_op_type(node);
  if (g_str_equal(domain, "com.microsoft") && g_strv_contains(without_kernel, op_type))
    return TRUE;
  const BurinOperator *found = find_operator(burin_signature_lookup_any(domain, op_type, G_MAXINT));
  return found && (found->flags & BURIN_RANDOM);
}

BurinOperation *
burin_operation_new(BurinNode *node, GPtrArray *bindings, GError **error)
{
  const char *domain = burin_node_get_domain(node);
  const char *op_type = burin_node_get_op_type(node);
  int opset = burin_node_get_opset(node);
  const BurinSignature *signature = burin_signature_lookup_any(domain, op_type, opset);
  const BurinOperator *found = find_operator(signature);
  BurinCustomOperator custom = find_custom(domain, op_type);
  gboolean is_custom = custom.compute || custom.infer;
  if (signature && !found && !is_custom)
    found = &signature_only;
  if (!found && !is_custom) {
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
  if (state != BURIN_CALL_DONE || !c->is_disputed)
    return state == BURIN_CALL_DONE;
  for (int i = 0; i < c->n_outputs; i++)
    g_clear_pointer(&outputs[i], burin_datum_unref);
  return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("runtimes disagree on its result"));
}
