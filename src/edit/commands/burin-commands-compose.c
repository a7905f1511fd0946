/* Commands that build with expressions, and that move nodes into and out of functions. */
#include "analysis/burin-liveness.h"
#include "edit/commands/burin-request.h"
#include "edit/surgery/burin-clone.h"
#include "edit/surgery/burin-excerpt.h"
#include "edit/files/burin-build-inline.h"

#include <string.h>

static gboolean
let(BurinRequest *request)
{
  BurinGraph *graph = burin_request_graph(request, NULL);
  g_autofree char *text = burin_request_dup_rest(request, 0);
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, text, NULL, request->script->folder);
  scanner.imports = request->script->imports;
  scanner.cancellable = request->script->cancellable;
  GPtrArray *statements = burin_parse_statements(&scanner);
  if (!graph || !burin_graph_add_statements(graph, &scanner, statements, burin_build_inline,
                                            request->made_up_names, request->error))
    return FALSE;
  g_autofree char *respelt = burin_scanner_dup_respelt(&scanner, text, text + strlen(text));
  if (!g_str_equal(respelt, text))
    request->recorded_line = burin_statement_dup_command(respelt, graph);
  return TRUE;
}

/* A path that leaves the part and comes back would run through the call itself. */
static gboolean
check_convex(BurinRequest *request, BurinExcerpt *part)
{
  g_autofree guint8 *upstream = g_new0(guint8, burin_model_get_n_ids(request->model));
  for (guint i = 0; i < part->inputs->len; i++)
    burin_value_mark_needed(part->inputs->pdata[i], upstream);
  for (guint i = 0; i < part->nodes->len; i++) {
    BurinNode *node = part->nodes->pdata[i];
    if (upstream[burin_object_get_id(node)])
      return burin_fail(request->error,
                        _("%s feeds the chosen nodes through one that is not chosen"),
                        burin_node_get_label(node));
    for (guint j = 0; j < burin_node_get_n_attributes(node); j++)
      if (burin_attribute_get_reference(burin_node_get_attribute(node, j)))
        return burin_fail(request->error, _("%s takes an attribute from its function's caller"),
                          burin_node_get_label(node));
  }
  return TRUE;
}

static void
declare_twins(BurinCloner *cloner, BurinList *entries, GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++)
    burin_list_append(entries,
                      burin_declaration_new(burin_cloner_get_twin(cloner, values->pdata[i]), NULL));
}

static gboolean
make_function(BurinRequest *request)
{
  const char *name = request->words[0], *domain = burin_request_option_word(request, "--domain");
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, request->words + 1);
  g_auto(BurinExcerpt) part = {NULL};
  domain = domain ? domain : BURIN_LOCAL_DOMAIN;
  if (!nodes || !burin_excerpt_init_nodes(&part, nodes, request->error) ||
      !check_convex(request, &part))
    return FALSE;
  if (!*name)
    return burin_fail(request->error, _("a name cannot be empty"));
  if (burin_model_find_function(request->model, domain, name, NULL) ||
      burin_signature_lookup(burin_domain_normalize(domain), name, G_MAXINT))
    return burin_fail(request->error, _("the name “%s” is taken"), name);

  BurinFunction *function = burin_function_new(request->model, domain, name);
  BurinGraph *body = burin_function_get_body(function);
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, request->model);
  cloner.keeps_names = TRUE;
  burin_list_append(burin_model_get_functions(request->model), function);
  /* Weights stay outside, as inputs, so that other calls can bring their own. */
  for (guint i = 0; i < part.constants->len; i++) {
    BurinNode *constant = burin_value_get_producer(part.constants->pdata[i]);
    if (constant && !burin_attribute_get_reference(burin_node_get_attribute(constant, 0)))
      burin_cloner_add_node(&cloner, constant, body);
    else
      g_ptr_array_add(part.inputs, part.constants->pdata[i]);
  }
  declare_twins(&cloner, burin_graph_get_inputs(body), part.inputs);
  for (guint i = 0; i < part.nodes->len; i++)
    burin_cloner_add_node(&cloner, part.nodes->pdata[i], body);
  declare_twins(&cloner, burin_graph_get_outputs(body), part.outputs);

  BurinNode *node = burin_node_new(request->model, domain, name);
  BurinList *list = burin_graph_get_nodes(part.graph);
  burin_list_insert(list, burin_list_find(list, part.nodes->pdata[0]), node);
  for (guint i = 0; i < part.nodes->len; i++)
    burin_node_remove(part.nodes->pdata[i]);
  burin_node_set_inputs(node, part.inputs->len, (BurinValue **)part.inputs->pdata);
  burin_node_set_outputs(node, part.outputs->len, (BurinValue **)part.outputs->pdata);
  burin_graph_import_domain(part.graph, domain, 0);
  for (guint i = 0; i < part.constants->len; i++)
    burin_value_remove_if_unused(part.constants->pdata[i]);
  return TRUE;
}

static gboolean
inline_call(BurinRequest *request)
{
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, request->words);
  for (guint i = 0; nodes && i < nodes->len; i++) {
    BurinFunction *function = burin_node_get_callee(nodes->pdata[i]);
    if (!burin_object_is_attached(nodes->pdata[i]))
      continue;
    if (!burin_node_inline_call(nodes->pdata[i], request->error))
      return FALSE;
    g_autoptr(GHashTable) calls = burin_model_dup_calls(request->model);
    if (!g_hash_table_contains(calls, function))
      burin_list_remove(burin_model_get_functions(request->model), function);
  }
  return nodes != NULL;
}

const BurinVerbSpec burin_compose_verbs[] = {
    {"let", "STATEMENT... [--in GRAPH]", let, BURIN_VERB_LET, BURIN_VERB_SELECTS_RESULT},
    {"make-function", "NAME NODE... [--domain DOMAIN]", make_function, BURIN_VERB_MAKE_FUNCTION},
    {"inline-call", "NODE...", inline_call, BURIN_VERB_INLINE_CALL},
    {NULL},
};
