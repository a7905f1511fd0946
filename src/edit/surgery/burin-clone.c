/* Copies nodes, graphs and functions, and puts a function's body in place of its call. */
#include "edit/surgery/burin-clone.h"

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

BurinDeclaration *
burin_cloner_copy_declaration(BurinCloner *self, BurinDeclaration *entry)
{
  BurinValue *value = burin_cloner_get_twin(self, burin_declaration_get_value(entry));
  if (!value)
    return NULL;
  BurinDeclaration *copy = burin_declaration_new(value, burin_declaration_get_stored_type(entry));
  copy_extras(copy, entry);
  return copy;
}

static void
copy_entries(BurinCloner *self, BurinList *copies, BurinList *entries)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinDeclaration *copy = burin_cloner_copy_declaration(self, entry);
    if (copy)
      burin_list_append(copies, copy);
  }
}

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
    burin_list_append(burin_graph_get_nodes(copy), burin_cloner_copy_node(self, node));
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
  BurinAttribute *copy =
      burin_attribute_new(name, burin_attribute_get_kind(attribute), copies->len, copies->pdata);
  if (!referred)
    burin_attribute_set_origin(copy, burin_attribute_get_origin(attribute));
  return copy;
}

BurinNode *
burin_cloner_copy_node(BurinCloner *self, BurinNode *node)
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

void
burin_node_import_domains(BurinNode *node, BurinGraph *graph)
{
  BurinGraph *subgraph;
  burin_graph_import_domain(graph, burin_node_get_domain(node), burin_node_get_opset(node));
  for (guint i = 0; (subgraph = burin_node_get_subgraph(node, i)); i++)
    BURIN_FOR_EACH (BurinNode, inner, burin_graph_get_nodes(subgraph))
      burin_node_import_domains(inner, graph);
}

BurinNode *
burin_cloner_add_node(BurinCloner *self, BurinNode *node, BurinGraph *graph)
{
  BurinNode *copy = burin_cloner_copy_node(self, node);
  burin_list_append(burin_graph_get_nodes(graph), copy);
  burin_node_import_domains(node, graph);
  return copy;
}

BurinFunction *
burin_function_clone(BurinFunction *function, BurinModel *target)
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
  return copy;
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
