/* Commands that make, change and remove nodes. */

#include "edit/surgery/burin-attribute-text.h"
#include "edit/commands/burin-request.h"
#include "edit/commands/burin-wiring.h"

static const char *
choose_domain(BurinRequest *request, const char *op_type)
{
  const char *given = burin_request_option_word(request, "--domain");
  return given ? burin_domain_normalize(given) : burin_model_guess_domain(request->model, op_type);
}

/* Imports the node's domain, and refuses an operator that a standard domain lacks. */
static gboolean
admit_operator(BurinRequest *request, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node), *op_type = burin_node_get_op_type(node);
  int newest = burin_domain_get_newest_opset(domain);
  burin_graph_import_operator(burin_node_get_graph(node), domain, op_type);
  int opset = burin_node_get_opset(node);
  if (!*op_type)
    return burin_fail(request->error, _("a name cannot be empty"));
  if (opset <= newest && !burin_node_get_callee(node) &&
      !burin_signature_require(domain, op_type, opset, request->error))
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
  const BurinSignature *signature = burin_signature_lookup_any(
      burin_node_get_domain(node), burin_node_get_op_type(node),
      burin_node_get_opset(node) ? burin_node_get_opset(node) : G_MAXINT);
  guint count = callee ? burin_list_length(burin_graph_get_outputs(burin_function_get_body(callee)))
                : signature ? (guint)signature->min_outputs
                            : 1;
  g_autofree char *stem =
      name ? g_strconcat(name, "_output", NULL) : g_ascii_strdown(burin_node_get_op_type(node), -1);
  for (guint i = burin_node_get_n_outputs(node); i < MAX(count, 1); i++)
    burin_node_set_output(node, i, burin_value_new_unique(burin_object_get_model(node), stem));
}

/* How many nodes of a graph have each name. It stays true from one renaming to the next, so that
 * `each` does not search the graph for every node, and any other change voids it. */
typedef struct {
  guint64 revision;
  GHashTable *counts;
} NameCounts;

static void
free_name_counts(gpointer data)
{
  g_hash_table_unref(((NameCounts *)data)->counts);
  g_free(data);
}

static int
count_name(NameCounts *names, const char *name, int change)
{
  int count = GPOINTER_TO_INT(g_hash_table_lookup(names->counts, name)) + change;
  g_hash_table_insert(names->counts, g_strdup(name), GINT_TO_POINTER(count));
  return count;
}

static NameCounts *
get_name_counts(BurinGraph *graph)
{
  guint64 revision = burin_model_get_revision(burin_object_get_model(graph));
  NameCounts *names = g_object_get_data(G_OBJECT(graph), "burin-name-counts");
  if (names && names->revision == revision)
    return names;
  names = g_new(NameCounts, 1);
  *names = (NameCounts){revision, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    count_name(names, burin_node_get_name(node), 1);
  g_object_set_data_full(G_OBJECT(graph), "burin-name-counts", names, free_name_counts);
  return names;
}

static gboolean
rename_counted(BurinRequest *request, BurinNode *node, const char *name)
{
  NameCounts *names = get_name_counts(burin_node_get_graph(node));
  int n_others = count_name(names, name, 0) - g_str_equal(burin_node_get_name(node), name);
  if (*name && n_others > 0)
    return burin_fail(request->error, _("the name “%s” is taken"), name);
  count_name(names, burin_node_get_name(node), -1);
  count_name(names, name, 1);
  burin_object_set_text(node, BURIN_TEXT_NAME, name);
  names->revision = burin_model_get_revision(request->model);
  return TRUE;
}

static gboolean
name_new_node(BurinRequest *request, BurinNode *node, const char *name)
{
  BURIN_FOR_EACH (BurinNode, other, burin_graph_get_nodes(burin_node_get_graph(node)))
    if (*name && g_str_equal(burin_node_get_name(other), name))
      return burin_fail(request->error, _("the name “%s” is taken"), name);
  burin_object_set_text(node, BURIN_TEXT_NAME, name);
  return TRUE;
}

static gboolean
add_node(BurinRequest *request)
{
  const char *name = burin_request_option_word(request, "--name");
  char **outputs = burin_request_option(request, "--outputs");
  BurinSplice edge;
  g_autoptr(GPtrArray) inputs =
      burin_request_dup_values(request, burin_request_option(request, "--inputs"), TRUE);
  if (!inputs || !burin_request_edge(request, &edge))
    return FALSE;
  BurinGraph *graph =
      burin_request_graph(request, edge.value ? edge.graph : innermost_graph(inputs));
  if (!graph)
    return FALSE;

  if (edge.value)
    g_ptr_array_insert(inputs, 0, edge.value);
  BurinNode *node =
      burin_node_new(request->model, choose_domain(request, request->words[0]), request->words[0]);
  burin_list_append(burin_graph_get_nodes(graph), node);
  if (!burin_request_set_inputs(request, node, inputs) ||
      (name && !name_new_node(request, node, name)) ||
      (outputs && !burin_request_set_outputs(request, node, outputs)))
    return FALSE;
  add_missing_outputs(node, name);
  return admit_operator(request, node) &&
         (!edge.value || burin_request_splice(request, &edge, node));
}

static gboolean
set_op(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  if (!node)
    return FALSE;
  const char *domain = choose_domain(request, request->words[1]);
  if (!g_str_equal(domain, burin_node_get_domain(node)))
    burin_object_set_text(node, BURIN_TEXT_DOMAIN, domain);
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, request->words[1]);
  burin_object_set_text(node, BURIN_TEXT_OVERLOAD, "");
  add_missing_outputs(node, NULL);
  if (!admit_operator(request, node))
    return FALSE;

  const BurinSignature *signature = burin_node_get_any_signature(node);
  for (guint i = burin_node_get_n_attributes(node); signature && i-- > 0;) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (!attribute)
      continue;
    const char *name = burin_attribute_get_name(attribute);
    const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, name);
    if (!spec || spec->kind != burin_attribute_get_kind(attribute)) {
      burin_request_notice(request, _("The attribute “%s” does not apply to %s, and was removed."),
                           name, signature->name);
      burin_node_remove_attribute(node, name);
    }
  }
  burin_node_fill_required_attributes(node);
  return TRUE;
}

static gboolean
set_attr(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  const char *kind_name = burin_request_option_word(request, "--kind");
  BurinAttributeKind kind = kind_name ? burin_attribute_kind_from_name(kind_name) : 0;
  if (!node)
    return FALSE;
  if (kind_name && !kind)
    return burin_fail(request->error, _("“%s” is not a kind of attribute such as int or floats"),
                      kind_name);
  if (!*request->words[1])
    return burin_fail(request->error, _("a name cannot be empty"));
  g_autofree char *text = burin_request_dup_rest(request, 2);
  BurinAttribute *attribute =
      burin_attribute_parse(node, request->words[1], text, kind, request->error);
  if (attribute)
    burin_node_take_attribute(node, attribute);
  return attribute != NULL;
}

static gboolean
remove_attr(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  if (!node)
    return FALSE;
  if (!burin_node_find_attribute(node, request->words[1]))
    return burin_fail(request->error, _("%s has no attribute “%s”"), burin_node_get_label(node),
                      request->words[1]);
  burin_node_remove_attribute(node, request->words[1]);
  return TRUE;
}

static void
remove_model_outputs(BurinRequest *request, BurinNode *node)
{
  BurinList *outputs = burin_graph_get_outputs(burin_model_get_graph(request->model));
  for (guint i = burin_list_length(outputs); i-- > 0;) {
    BurinDeclaration *output = burin_list_at(outputs, i);
    if (burin_value_get_producer(burin_declaration_get_value(output)) == node)
      burin_list_remove(outputs, output);
  }
}

static gboolean
delete_nodes(BurinRequest *request)
{
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, request->words);
  for (guint i = 0; nodes && i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    if (!burin_object_is_attached(node))
      continue;
    if (burin_request_option(request, "--upstream")) {
      remove_model_outputs(request, node);
      burin_node_remove_with_sources(node);
    } else {
      burin_node_remove(node);
    }
  }
  return nodes != NULL;
}

static gboolean
rename_node(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  return node && rename_counted(request, node, request->words[1]);
}

static gboolean
set_doc(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  if (node)
    burin_object_set_text(node, BURIN_TEXT_DOC, request->words[1]);
  return node != NULL;
}

const BurinVerbSpec burin_node_verbs[] = {
    {"add-node",
     "OP [--in GRAPH] [--domain DOMAIN] [--name NAME] [--inputs [VALUE...]] [--outputs NAME...] "
     "[--on VALUE] [--for NODE SLOT]",
     add_node, BURIN_VERB_ADD_NODE, BURIN_VERB_IS_SHORT | BURIN_VERB_SELECTS_NEW},
    {"set-op", "NODE OP [--domain DOMAIN]", set_op, BURIN_VERB_SET_OP, BURIN_VERB_IS_SHORT},
    {"set-attr", "NODE NAME VALUE... [--kind KIND]", set_attr, BURIN_VERB_SET_ATTR,
     BURIN_VERB_IS_SHORT},
    {"remove-attr", "NODE NAME", remove_attr, BURIN_VERB_REMOVE_ATTR, BURIN_VERB_IS_SHORT},
    {"delete", "NODE... [--upstream]", delete_nodes, BURIN_VERB_DELETE, BURIN_VERB_IS_SHORT},
    {"rename-node", "NODE NEW", rename_node, BURIN_VERB_RENAME_NODE, BURIN_VERB_IS_SHORT},
    {"set-doc", "NODE TEXT", set_doc, BURIN_VERB_SET_DOC, BURIN_VERB_IS_SHORT},
    {NULL},
};
