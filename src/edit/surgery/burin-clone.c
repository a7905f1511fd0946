#include "edit/surgery/burin-clone.h"

#include "analysis/burin-liveness.h"
#include "edit/opset/burin-opset.h"

#include <glib/gi18n-lib.h>

void
burin_cloner_init(BurinCloner *self, BurinModel *target)
{
  *self = (BurinCloner){target, g_hash_table_new(NULL, NULL)};
}

void
burin_cloner_clear(BurinCloner *self)
{
  g_clear_pointer(&self->twins, g_hash_table_unref);
}

static void
copy_extras(gpointer copy, gpointer source)
{
  burin_object_set_text(copy, BURIN_TEXT_DOC, burin_object_get_text(source, BURIN_TEXT_DOC));
  burin_object_set_metadata(copy, burin_object_get_metadata(source));
  burin_object_set_origin(copy, burin_object_get_origin(source));
}

BurinValue *
burin_cloner_get_twin(BurinCloner *self, BurinValue *value)
{
  gpointer twin = NULL;
  if (!value || g_hash_table_lookup_extended(self->twins, value, NULL, &twin))
    return twin;
  twin = (self->keeps_names ? burin_value_new
                            : burin_value_new_unique)(self->target, burin_value_get_name(value));
  g_hash_table_insert(self->twins, value, twin);
  return twin;
}

static void
copy_entries(BurinCloner *self, BurinList *copies, BurinList *entries)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinValue *value = burin_cloner_get_twin(self, burin_declaration_get_value(entry));
    if (!value)
      continue;
    BurinDeclaration *copy = burin_declaration_new(value, burin_declaration_get_stored_type(entry));
    copy_extras(copy, entry);
    burin_list_append(copies, copy);
  }
}

static BurinNode *copy_node(BurinCloner *self, BurinNode *node);

static void
fill_graph(BurinCloner *self, BurinGraph *copy, BurinGraph *graph)
{
  copy_entries(self, burin_graph_get_inputs(copy), burin_graph_get_inputs(graph));
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    BurinValue *twin = burin_cloner_get_twin(self, value);
    burin_value_set_weight(twin, burin_value_get_weight(value));
    burin_list_append(burin_graph_get_initializers(copy), twin);
  }
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    burin_list_append(burin_graph_get_nodes(copy), copy_node(self, node));
  copy_entries(self, burin_graph_get_outputs(copy), burin_graph_get_outputs(graph));
  copy_entries(self, burin_graph_get_value_infos(copy), burin_graph_get_value_infos(graph));
}

static BurinAttribute *
find_binding(GPtrArray *bindings, const char *name)
{
  for (guint i = 0; i < bindings->len; i++)
    if (g_str_equal(burin_attribute_get_name(bindings->pdata[i]), name))
      return bindings->pdata[i];
  return NULL;
}

/* NULL for a reference to an attribute that the call leaves out. */
static BurinAttribute *
copy_attribute(BurinCloner *self, BurinAttribute *attribute)
{
  const char *name = burin_attribute_get_name(attribute);
  const char *referred = self->bindings ? burin_attribute_get_reference(attribute) : NULL;
  if (referred)
    attribute = find_binding(self->bindings, referred);
  if (!attribute)
    return NULL;
  if (!burin_attribute_get_graph(attribute, 0))
    return referred ? burin_attribute_new_renamed(attribute, name) : g_object_ref(attribute);

  g_autoptr(GPtrArray) copies = g_ptr_array_new();
  BurinGraph *graph;
  for (guint i = 0; (graph = burin_attribute_get_graph(attribute, i)); i++) {
    BurinGraph *copy = burin_graph_new(self->target, burin_graph_get_name(graph));
    copy_extras(copy, graph);
    fill_graph(self, copy, graph);
    g_ptr_array_add(copies, copy);
  }
  return burin_attribute_new(name, burin_attribute_get_kind(attribute), copies->len, copies->pdata);
}

static BurinNode *
copy_node(BurinCloner *self, BurinNode *node)
{
  BurinNode *copy = burin_node_new(self->target, burin_object_get_text(node, BURIN_TEXT_DOMAIN),
                                   burin_node_get_op_type(node));
  const char *name = burin_node_get_name(node);
  g_autofree char *prefixed = self->prefix && *name ? g_strconcat(self->prefix, name, NULL) : NULL;
  burin_object_set_text(copy, BURIN_TEXT_NAME, prefixed ? prefixed : name);
  burin_object_set_text(copy, BURIN_TEXT_OVERLOAD,
                        burin_object_get_text(node, BURIN_TEXT_OVERLOAD));
  copy_extras(copy, node);

  g_autoptr(GPtrArray) slots = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    g_ptr_array_add(slots, burin_cloner_get_twin(self, burin_node_get_input(node, i)));
  burin_node_set_inputs(copy, slots->len, (BurinValue **)slots->pdata);
  g_ptr_array_set_size(slots, 0);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    g_ptr_array_add(slots, burin_cloner_get_twin(self, burin_node_get_output(node, i)));
  burin_node_set_outputs(copy, slots->len, (BurinValue **)slots->pdata);

  g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(g_object_unref);
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = copy_attribute(self, burin_node_get_attribute(node, i));
    if (attribute)
      g_ptr_array_add(attributes, attribute);
  }
  burin_node_set_attributes(copy, attributes->len, (BurinAttribute **)attributes->pdata);
  return copy;
}

static void
import_domains(BurinNode *node, BurinGraph *graph)
{
  BurinGraph *subgraph;
  burin_graph_import_domain(graph, burin_node_get_domain(node), burin_node_get_opset(node));
  for (guint i = 0; (subgraph = burin_node_get_subgraph(node, i)); i++)
    BURIN_FOR_EACH (BurinNode, inner, burin_graph_get_nodes(subgraph))
      import_domains(inner, graph);
}

BurinNode *
burin_cloner_add_node(BurinCloner *self, BurinNode *node, BurinGraph *graph)
{
  BurinNode *copy = copy_node(self, node);
  burin_list_append(burin_graph_get_nodes(graph), copy);
  import_domains(node, graph);
  return copy;
}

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
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, target);
  cloner.keeps_names = TRUE;
  const char *domain = burin_object_get_text(function, BURIN_TEXT_DOMAIN);
  BurinFunction *copy = burin_function_new(target, domain, burin_function_get_name(function));
  burin_object_set_text(copy, BURIN_TEXT_OVERLOAD,
                        burin_object_get_text(function, BURIN_TEXT_OVERLOAD));
  copy_extras(copy, function);
  burin_function_set_opsets(copy, burin_function_get_opsets(function));
  burin_function_set_parameters(copy, burin_function_get_parameters(function));
  g_autoptr(GPtrArray) defaults = g_ptr_array_new_with_free_func(g_object_unref);
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++)
    g_ptr_array_add(defaults, copy_attribute(&cloner, burin_function_get_default(function, i)));
  burin_function_set_defaults(copy, defaults->len, (BurinAttribute **)defaults->pdata);
  fill_graph(&cloner, burin_function_get_body(copy), burin_function_get_body(function));
  burin_list_append(burin_model_get_functions(target), copy);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_function_get_body(function)))
    import_domains(node, burin_function_get_body(copy));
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
        !burin_model_convert_opset(source, domain, version, error))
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
  if (!reconcile_opsets(graph, source, error))
    return FALSE;
  bring_functions(cloner.target, source);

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

static gboolean
check_inlinable(BurinNode *call, BurinFunction *function, GError **error)
{
  BurinGraph *body = burin_function_get_body(function);
  if (burin_node_get_n_inputs(call) > burin_list_length(burin_graph_get_inputs(body)) ||
      burin_node_get_n_outputs(call) > burin_list_length(burin_graph_get_outputs(body)))
    return burin_fail(error, _("%s has more inputs or outputs than its function"),
                      burin_node_get_label(call));
  if (burin_graph_get_function(burin_node_get_graph(call)) == function)
    return burin_fail(error, _("the function %s calls itself"), burin_function_get_name(function));

  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(body, graphs);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      const char *domain = burin_node_get_domain(node), *op_type = burin_node_get_op_type(node);
      int opset = burin_graph_get_opset(burin_node_get_graph(call), domain);
      if (opset && burin_node_get_signature(node) != burin_signature_lookup(domain, op_type, opset))
        return burin_fail(error, _("the function %s imports another version of %s; use set-opset"),
                          burin_function_get_name(function), op_type);
    }
  }
  return TRUE;
}

gboolean
burin_node_inline_call(BurinNode *call, GError **error)
{
  BurinFunction *function = burin_node_get_callee(call);
  if (!function)
    return burin_fail(error, _("%s does not call a function of the model"),
                      burin_node_get_label(call));
  if (!check_inlinable(call, function, error))
    return FALSE;
  BurinGraph *graph = burin_node_get_graph(call), *body = burin_function_get_body(function);
  g_autoptr(GPtrArray) bindings = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_attributes(call); i++)
    g_ptr_array_add(bindings, burin_node_get_attribute(call, i));
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++)
    g_ptr_array_add(bindings, burin_function_get_default(function, i));
  g_autofree char *prefix =
      *burin_node_get_name(call) ? g_strconcat(burin_node_get_name(call), "/", NULL) : NULL;
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, burin_object_get_model(call));
  cloner.bindings = bindings;
  cloner.prefix = prefix;

  for (guint i = 0; burin_graph_get_input(body, i); i++)
    g_hash_table_insert(cloner.twins, burin_graph_get_input(body, i),
                        burin_node_get_input(call, i));
  /* A graph that the call hands over goes on reading the values that it read. */
  g_autoptr(GPtrArray) captures = g_ptr_array_new();
  burin_node_collect_captures(call, captures);
  for (guint i = 0; i < captures->len; i++)
    g_hash_table_insert(cloner.twins, captures->pdata[i], captures->pdata[i]);
  burin_node_remove(call);

  g_autoptr(GArray) repeated = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < burin_node_get_n_outputs(call); i++) {
    BurinValue *result = burin_node_get_output(call, i), *inner = burin_graph_get_output(body, i);
    if (result && g_hash_table_contains(cloner.twins, inner))
      g_array_append_val(repeated, i);
    else if (result)
      g_hash_table_insert(cloner.twins, inner, result);
  }
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(body, NULL);
  for (guint i = 0; i < nodes->len; i++)
    burin_node_trim_inputs(burin_cloner_add_node(&cloner, nodes->pdata[i], graph));
  for (guint i = 0; i < repeated->len; i++) {
    guint slot = g_array_index(repeated, guint, i);
    BurinValue *source = burin_cloner_get_twin(&cloner, burin_graph_get_output(body, slot));
    burin_node_set_output(burin_graph_add_node(graph, NULL, "Identity", 1, &source), 0,
                          burin_node_get_output(call, slot));
  }
  return TRUE;
}
