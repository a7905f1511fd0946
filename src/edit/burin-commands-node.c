/* Commands that make, change and remove nodes. */

#include "edit/burin-attribute-text.h"
#include "edit/burin-call.h"
#include "edit/burin-wiring.h"

static const char *
choose_domain(BurinCall *call, const char *op_type)
{
  const char *given = burin_call_option_word(call, "--domain");
  return given ? burin_domain_normalize(given) : burin_model_guess_domain(call->model, op_type);
}

/* Imports the node's domain, and refuses an operator that a standard domain lacks. */
static gboolean
admit_operator(BurinCall *call, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node), *op_type = burin_node_get_op_type(node);
  int newest = burin_domain_get_newest_opset(domain);
  burin_graph_import_operator(burin_node_get_graph(node), domain, op_type);
  int opset = burin_node_get_opset(node);
  if (!*op_type)
    return burin_fail(call->error, _("a name cannot be empty"));
  if (opset <= newest && !burin_node_get_callee(node) &&
      !burin_signature_require(domain, op_type, opset, call->error))
    return FALSE;
  burin_node_fill_required_attributes(node);
  return TRUE;
}

static BurinGraph *
innermost_graph(GPtrArray *values)
{
  BurinGraph *innermost = NULL;
  for (guint i = 0; i < values->len; i++) {
    BurinGraph *home = values->pdata[i] ? burin_value_get_graph(values->pdata[i]) : NULL;
    if (home && (!innermost || burin_graph_contains(innermost, home)))
      innermost = home;
  }
  return innermost;
}

static void
add_missing_outputs(BurinNode *node, const char *name)
{
  BurinFunction *callee = burin_node_get_callee(node);
  const BurinSignature *signature =
      burin_signature_lookup(burin_node_get_domain(node), burin_node_get_op_type(node),
                             burin_node_get_opset(node) ? burin_node_get_opset(node) : G_MAXINT);
  guint count = callee ? burin_list_length(burin_graph_get_outputs(burin_function_get_body(callee)))
                : signature ? (guint)signature->min_outputs
                            : 1;
  g_autofree char *stem =
      name ? g_strconcat(name, "_output", NULL) : g_ascii_strdown(burin_node_get_op_type(node), -1);
  for (guint i = burin_node_get_n_outputs(node); i < MAX(count, 1); i++)
    burin_node_set_output(node, i, burin_value_new_unique(burin_object_get_model(node), stem));
}

static gboolean
name_node(BurinCall *call, BurinNode *node, const char *name)
{
  BURIN_FOR_EACH (BurinNode, other, burin_graph_get_nodes(burin_node_get_graph(node)))
    if (other != node && *name && g_str_equal(burin_node_get_name(other), name))
      return burin_fail(call->error, _("the name “%s” is taken"), name);
  burin_object_set_text(node, BURIN_TEXT_NAME, name);
  return TRUE;
}

static gboolean
add_node(BurinCall *call)
{
  const char *name = burin_call_option_word(call, "--name");
  char **outputs = burin_call_option(call, "--outputs");
  BurinEdge edge;
  g_autoptr(GPtrArray) inputs =
      burin_call_dup_values(call, burin_call_option(call, "--inputs"), TRUE);
  if (!inputs || !burin_call_edge(call, &edge))
    return FALSE;
  BurinGraph *graph = burin_call_graph(call, edge.value ? edge.graph : innermost_graph(inputs));
  if (!graph)
    return FALSE;

  if (edge.value)
    g_ptr_array_insert(inputs, 0, edge.value);
  BurinNode *node =
      burin_node_new(call->model, choose_domain(call, call->words[0]), call->words[0]);
  burin_list_append(burin_graph_get_nodes(graph), node);
  if (!burin_call_set_inputs(call, node, inputs) || (name && !name_node(call, node, name)) ||
      (outputs && !burin_call_set_outputs(call, node, outputs)))
    return FALSE;
  add_missing_outputs(node, name);
  return admit_operator(call, node) && (!edge.value || burin_call_splice(call, &edge, node));
}

static gboolean
set_op(BurinCall *call)
{
  BurinNode *node = burin_call_node(call, call->words[0]);
  if (!node)
    return FALSE;
  const char *domain = choose_domain(call, call->words[1]);
  if (!g_str_equal(domain, burin_node_get_domain(node)))
    burin_object_set_text(node, BURIN_TEXT_DOMAIN, domain);
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, call->words[1]);
  burin_object_set_text(node, BURIN_TEXT_OVERLOAD, "");
  add_missing_outputs(node, NULL);
  if (!admit_operator(call, node))
    return FALSE;

  const BurinSignature *signature = burin_node_get_signature(node);
  for (guint i = burin_node_get_n_attributes(node); signature && i-- > 0;) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (!attribute)
      continue;
    const char *name = burin_attribute_get_name(attribute);
    const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, name);
    if (!spec || spec->kind != burin_attribute_get_kind(attribute)) {
      burin_call_notice(call, _("The attribute “%s” does not apply to %s, and was removed."), name,
                        signature->name);
      burin_node_remove_attribute(node, name);
    }
  }
  burin_node_fill_required_attributes(node);
  return TRUE;
}

static gboolean
set_attr(BurinCall *call)
{
  BurinNode *node = burin_call_node(call, call->words[0]);
  const char *kind_name = burin_call_option_word(call, "--kind");
  BurinAttributeKind kind = kind_name ? burin_attribute_kind_from_name(kind_name) : 0;
  if (!node)
    return FALSE;
  if (kind_name && !kind)
    return burin_fail(call->error, _("“%s” is not a kind of attribute such as int or floats"),
                      kind_name);
  if (!*call->words[1])
    return burin_fail(call->error, _("a name cannot be empty"));
  g_autofree char *text = burin_call_dup_rest(call, 2);
  BurinAttribute *attribute = burin_attribute_parse(node, call->words[1], text, kind, call->error);
  if (attribute)
    burin_node_take_attribute(node, attribute);
  return attribute != NULL;
}

static gboolean
remove_attr(BurinCall *call)
{
  BurinNode *node = burin_call_node(call, call->words[0]);
  if (!node)
    return FALSE;
  if (!burin_node_find_attribute(node, call->words[1]))
    return burin_fail(call->error, _("%s has no attribute “%s”"), burin_node_get_label(node),
                      call->words[1]);
  burin_node_remove_attribute(node, call->words[1]);
  return TRUE;
}

static void
remove_model_outputs(BurinCall *call, BurinNode *node)
{
  BurinList *outputs = burin_graph_get_outputs(burin_model_get_graph(call->model));
  for (guint i = burin_list_length(outputs); i-- > 0;) {
    BurinDeclaration *output = burin_list_at(outputs, i);
    if (burin_value_get_producer(burin_declaration_get_value(output)) == node)
      burin_list_remove(outputs, output);
  }
}

static gboolean
delete_nodes(BurinCall *call)
{
  g_autoptr(GPtrArray) nodes = burin_call_dup_nodes(call, call->words);
  for (guint i = 0; nodes && i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    if (!burin_object_is_attached(node))
      continue;
    if (burin_call_option(call, "--upstream")) {
      remove_model_outputs(call, node);
      burin_node_remove_with_sources(node);
    } else {
      burin_node_remove(node);
    }
  }
  return nodes != NULL;
}

static gboolean
rename_node(BurinCall *call)
{
  BurinNode *node = burin_call_node(call, call->words[0]);
  return node && name_node(call, node, call->words[1]);
}

static gboolean
set_doc(BurinCall *call)
{
  BurinNode *node = burin_call_node(call, call->words[0]);
  if (node)
    burin_object_set_text(node, BURIN_TEXT_DOC, call->words[1]);
  return node != NULL;
}

const BurinEditCommand burin_node_commands[] = {
    {"add-node",
     "OP [--in GRAPH] [--domain DOMAIN] [--name NAME] [--inputs [VALUE...]] [--outputs NAME...] "
     "[--on VALUE] [--for NODE SLOT]",
     add_node},
    {"set-op", "NODE OP [--domain DOMAIN]", set_op},
    {"set-attr", "NODE NAME VALUE... [--kind KIND]", set_attr},
    {"remove-attr", "NODE NAME", remove_attr},
    {"delete", "NODE... [--upstream]", delete_nodes},
    {"rename-node", "NODE NEW", rename_node},
    {"set-doc", "NODE TEXT", set_doc},
    {NULL},
};
