/* Copies a model into a graph, with its opsets converted and its functions told from those there.
 */
#include "edit/files/burin-insert-model.h"

#include "analysis/burin-liveness.h"
#include "edit/opset/burin-opset.h"
#include "edit/surgery/burin-clone.h"

static gboolean
have_same_name(BurinValue *a, BurinValue *b)
{
  return a && b ? g_str_equal(burin_value_get_name(a), burin_value_get_name(b)) : a == b;
}

static gboolean graphs_read_alike(BurinGraph *a, BurinGraph *b);

static gboolean
attributes_read_alike(BurinAttribute *a, BurinAttribute *b)
{
  if (!b || !burin_attribute_get_graph(a, 0))
    return burin_attribute_equal(a, b);
  for (guint i = 0; i < MAX(burin_attribute_get_count(a), burin_attribute_get_count(b)); i++)
    if (!graphs_read_alike(burin_attribute_get_graph(a, i), burin_attribute_get_graph(b, i)))
      return FALSE;
  return TRUE;
}

static gboolean
nodes_read_alike(BurinNode *a, BurinNode *b)
{
  gboolean alike = g_str_equal(burin_node_get_op_type(a), burin_node_get_op_type(b)) &&
                   g_str_equal(burin_node_get_domain(a), burin_node_get_domain(b)) &&
                   g_str_equal(burin_object_get_text(a, BURIN_TEXT_OVERLOAD),
                               burin_object_get_text(b, BURIN_TEXT_OVERLOAD)) &&
                   burin_node_get_n_attributes(a) == burin_node_get_n_attributes(b);
  for (guint i = 0; alike && i < MAX(burin_node_get_n_inputs(a), burin_node_get_n_inputs(b)); i++)
    alike = have_same_name(burin_node_get_input(a, i), burin_node_get_input(b, i));
  for (guint i = 0; alike && i < MAX(burin_node_get_n_outputs(a), burin_node_get_n_outputs(b)); i++)
    alike = have_same_name(burin_node_get_output(a, i), burin_node_get_output(b, i));
  for (guint i = 0; alike && i < burin_node_get_n_attributes(a); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(a, i);
    alike = attributes_read_alike(
        attribute, burin_node_find_attribute(b, burin_attribute_get_name(attribute)));
  }
  return alike;
}

static gboolean
graphs_read_alike(BurinGraph *a, BurinGraph *b)
{
  if (!a || !b)
    return FALSE;
  BurinList *nodes = burin_graph_get_nodes(b), *weights = burin_graph_get_initializers(b);
  gboolean alike = burin_list_length(burin_graph_get_nodes(a)) == burin_list_length(nodes) &&
                   burin_list_length(burin_graph_get_initializers(a)) == burin_list_length(weights);
  for (guint i = 0; alike && (burin_graph_get_input(a, i) || burin_graph_get_input(b, i)); i++)
    alike = have_same_name(burin_graph_get_input(a, i), burin_graph_get_input(b, i));
  for (guint i = 0; alike && (burin_graph_get_output(a, i) || burin_graph_get_output(b, i)); i++)
    alike = have_same_name(burin_graph_get_output(a, i), burin_graph_get_output(b, i));
  for (guint i = 0; alike && i < burin_list_length(nodes); i++)
    alike = nodes_read_alike(burin_list_at(burin_graph_get_nodes(a), i), burin_list_at(nodes, i));
  for (guint i = 0; alike && i < burin_list_length(weights); i++) {
    BurinValue *own = burin_list_at(burin_graph_get_initializers(a), i);
    BurinValue *other = burin_list_at(weights, i);
    alike = have_same_name(own, other) &&
            burin_weight_equal(burin_value_get_weight(own), burin_value_get_weight(other));
  }
  return alike;
}

static gboolean
functions_read_alike(BurinFunction *a, BurinFunction *b)
{
  for (guint i = 0; burin_function_get_default(a, i) || burin_function_get_default(b, i); i++)
    if (!burin_attribute_equal(burin_function_get_default(a, i), burin_function_get_default(b, i)))
      return FALSE;
  return graphs_read_alike(burin_function_get_body(a), burin_function_get_body(b));
}

static void
add_function(BurinModel *target, BurinFunction *function)
{
  BurinFunction *copy = burin_function_clone(function, target);
  burin_list_append(burin_model_get_functions(target), copy);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_function_get_body(function)))
    burin_node_import_domains(node, burin_function_get_body(copy));
}

/* A function whose name means something else in @target is renamed in @source first. Callees come
 * before their callers, whose bodies then differ too. */
static void
bring_functions(BurinModel *target, BurinModel *source)
{
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(source);
  g_autoptr(GHashTable) calls = burin_model_dup_calls(source);
  for (guint i = functions->len; i-- > 0;) {
    BurinFunction *function = functions->pdata[i], *present;
    const char *domain = burin_object_get_text(function, BURIN_TEXT_DOMAIN);
    const char *overload = burin_object_get_text(function, BURIN_TEXT_OVERLOAD);
    g_autofree char *name = g_strdup(burin_function_get_name(function));
    for (guint number = 1; (present = burin_model_find_function(target, domain, name, overload)) &&
                           !functions_read_alike(function, present);) {
      do {
        g_free(name);
        name = g_strdup_printf("%s_%u", burin_function_get_name(function), number++);
      } while (burin_model_find_function(source, domain, name, overload));
    }
    GPtrArray *callers = g_hash_table_lookup(calls, function);
    for (guint j = 0; callers && j < callers->len; j++)
      burin_object_set_text(callers->pdata[j], BURIN_TEXT_OP_TYPE, name);
    burin_object_set_text(function, BURIN_TEXT_NAME, name);
    if (!present)
      add_function(target, function);
  }
}

static gboolean
reconcile_opsets(BurinGraph *graph, BurinModel *source, GError **error)
{
  g_autoptr(BurinEntries) opsets = burin_entries_ref(burin_model_get_opsets(source));
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    const char *domain = burin_domain_normalize(opsets->at[i].key);
    int version = burin_graph_get_opset(graph, domain);
    if (version && version != opsets->at[i].number && burin_domain_get_newest_opset(domain) &&
        !burin_model_convert_opset(source, domain, version, NULL, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
burin_input_accepts(BurinDeclaration *input, BurinType *given)
{
  g_autoptr(BurinType) wanted =
      burin_type_interpret(burin_declaration_get_stored_type(input), NULL);
  /* The two models name their sizes apart, so only the fixed ones are compared. */
  g_autoptr(BurinType) loose =
      wanted ? burin_type_new(wanted->kind, wanted->dtype, NULL, wanted->rank, wanted->dims) : NULL;
  for (int i = 0; loose && i < loose->rank; i++)
    loose->dims[i] = burin_dim_is_constant(loose->dims[i]) ? loose->dims[i] : burin_dim_unknown();
  g_autoptr(BurinType) both = NULL;
  return burin_type_unify(loose, given, &both);
}

gboolean
burin_graph_insert_model(BurinGraph *graph, BurinModel *original, GPtrArray *inputs,
                         const char *prefix, GPtrArray *outputs, GError **error)
{
  g_autoptr(BurinModel) source = burin_model_copy(original);
  BurinGraph *body = burin_model_get_graph(source);
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, burin_object_get_model(graph));
  cloner.prefix = prefix;
  for (guint i = 0; i < inputs->len; i++)
    if (inputs->pdata[i] || !burin_value_is_initializer(burin_graph_get_input(body, i)))
      g_hash_table_insert(cloner.twins, burin_graph_get_input(body, i), inputs->pdata[i]);
  burin_model_begin(source);
  gboolean is_reconciled = reconcile_opsets(graph, source, error);
  if (is_reconciled)
    bring_functions(cloner.target, source);
  burin_model_commit(source, NULL);
  if (!is_reconciled)
    return FALSE;

  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(body))
    if (!g_hash_table_contains(cloner.twins, value))
      burin_graph_define_constant(graph, burin_cloner_get_twin(&cloner, value),
                                  burin_value_get_weight(value));
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(body, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *copy = burin_cloner_add_node(&cloner, nodes->pdata[i], graph);
    /* Stored types are all that is known of what an unknown operator gives. */
    for (guint j = 0; j < burin_node_get_n_outputs(copy); j++) {
      BurinValue *output = burin_node_get_output(nodes->pdata[i], j);
      if (output && burin_value_get_stored_type(output) && !burin_node_get_signature(copy) &&
          !burin_node_get_callee(copy))
        burin_list_append(burin_graph_get_value_infos(graph),
                          burin_declaration_new(burin_node_get_output(copy, j),
                                                burin_value_get_stored_type(output)));
    }
  }
  for (guint i = 0; outputs && burin_graph_get_output(body, i); i++)
    g_ptr_array_add(outputs, burin_cloner_get_twin(&cloner, burin_graph_get_output(body, i)));
  return TRUE;
}
