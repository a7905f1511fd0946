/* Problems inside one graph: names, order, nodes, weights and stored types. */

#include "analysis/burin-checker.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED 12

typedef struct {
  BurinChecker *checker;
  BurinGraph *graph;
  GHashTable *value_names, *node_names;
  gboolean is_main;
  gboolean is_needed; /* otherwise one warning on its holder says it all */
  BurinReach reach;
  gboolean order_noted; /* once is enough */
} GraphCheck;

/* Whether @value is defined by the time that @node, in its graph or inside it, runs. */
static gboolean
comes_before(BurinValue *value, BurinNode *node)
{
  BurinNode *producer = burin_value_get_producer(value);
  if (!producer)
    return TRUE;
  BurinGraph *graph = burin_node_get_graph(producer);
  BurinList *nodes = burin_graph_get_nodes(graph);
  return burin_list_find(nodes, producer) <
         burin_list_find(nodes, burin_node_get_ancestor_in(node, graph));
}

static void
check_definition(GraphCheck *scope, BurinValue *value)
{
  const char *name = burin_value_get_name(value);
  BurinGraph *outer = burin_graph_get_outer(scope->graph);
  BurinValue *hidden = outer ? burin_graph_find_value(outer, name) : NULL;
  if (!*name)
    burin_checker_error(scope->checker, value, "missing-name", _("it has no name"));
  else if (!g_hash_table_add(scope->value_names, (gpointer)name))
    burin_checker_error(scope->checker, value, "duplicate-value", _("“%s” is defined twice"), name);
  else if (hidden && comes_before(hidden, burin_graph_get_owner(scope->graph)))
    /* ONNX lets a body's inputs and initializers hide outer names, but not its nodes. */
    burin_checker_report(scope->checker, burin_value_get_producer(value) != NULL, value,
                         "shadowed-value",
                         _("“%s” hides a different value of that name in an outer graph"), name);
  else
    return;
  burin_checker_offer(scope->checker, _("Make the names unique"), "unique-names");
}

static void
check_use(GraphCheck *scope, BurinValue *value, BurinNode *user)
{
  BurinGraph *home = burin_value_get_graph(value);
  const char *name = burin_value_get_name(value);
  if (!home || !burin_graph_contains(home, scope->graph)) {
    burin_checker_error(scope->checker, user ? (gpointer)user : value, "undefined-value",
                        user ? _("it reads “%s”, which is not defined")
                             : _("the output “%s” is not defined"),
                        name);
    return;
  }
  BurinNode *reader = user ? user : burin_graph_get_owner(scope->graph);
  if (!user && home != scope->graph)
    burin_checker_error(scope->checker, scope->graph, "outer-output",
                        _("its output “%s” belongs to an outer graph, and needs an Identity"),
                        name);
  else if (user && !scope->order_noted && !comes_before(value, reader)) {
    scope->order_noted = TRUE;
    burin_checker_error(scope->checker, user, "order",
                        _("it reads “%s” before the node that produces it"), name);
    burin_checker_offer(scope->checker, _("Sort the nodes"), "sort");
  }
}

static void
check_cycle(GraphCheck *scope)
{
  g_autoptr(GPtrArray) cycle = burin_graph_dup_cycle(scope->graph);
  if (!cycle)
    return;
  g_autoptr(GString) path = g_string_new(NULL);
  for (guint i = 0; i < MIN(cycle->len, MAX_LISTED); i++)
    g_string_append_printf(path, "%s → ", burin_node_get_label(cycle->pdata[i]));
  burin_checker_error(scope->checker, cycle->pdata[0], "cycle", _("the nodes form a cycle: %s%s%s"),
                      path->str, cycle->len > MAX_LISTED ? "… → " : "",
                      burin_node_get_label(cycle->pdata[0]));
  scope->order_noted = TRUE;
}

static void
check_weight(GraphCheck *scope, gpointer holder, const char *name, BurinWeight *weight)
{
  g_autoptr(GError) error = NULL;
  if (!burin_weight_check(weight, &error))
    burin_checker_report(scope->checker,
                         BURIN_IS_NODE(holder) || burin_value_get_n_uses(holder) > 0, holder,
                         "tensor-data", _("“%s” cannot be read: %s"), name, error->message);
}

static void
check_attributes(GraphCheck *scope, BurinNode *node)
{
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(node, i)); i++) {
    const char *name = burin_attribute_get_name(attribute);
    const char *fault = NULL;
    if (!*name)
      burin_checker_error(scope->checker, node, "attribute", _("an attribute has no name"));
    else if (burin_node_find_attribute(node, name) != attribute)
      fault = _("the attribute “%s” stands twice");
    else if (burin_attribute_get_reference(attribute) && !burin_graph_get_function(scope->graph))
      fault = _("the attribute “%s” refers to a function's, but this is not in a function");
    else if (burin_attribute_get_kind(attribute) == BURIN_ATTRIBUTE_UNDEFINED)
      fault = _("the attribute “%s” has no type");
    if (fault)
      burin_checker_error(scope->checker, node, "attribute", fault, name);
    for (guint j = 0; burin_attribute_get_weight(attribute, j); j++)
      check_weight(scope, node, name, burin_attribute_get_weight(attribute, j));
  }
}

static void
check_unused(GraphCheck *scope, gpointer object, const char *code, const char *message)
{
  if (!scope->is_needed || scope->checker->needed[burin_object_get_id(object)])
    return;
  burin_checker_warn(scope->checker, object, code, "%s", message);
  burin_checker_offer(scope->checker, _("Prune"), "prune");
}

/* ONNX Runtime turns each Constant into an initializer, and so never sees its name. */
static void
check_node_name(GraphCheck *scope, BurinNode *node)
{
  const char *name = burin_node_get_name(node);
  BurinNode *earlier = g_hash_table_lookup(scope->node_names, name);
  if (!*name)
    return;
  if (!earlier || burin_node_is(earlier, "Constant"))
    g_hash_table_insert(scope->node_names, (gpointer)name, node);
  if (!earlier)
    return;
  if (burin_node_is(earlier, "Constant") || burin_node_is(node, "Constant"))
    burin_checker_warn(scope->checker, node, "duplicate-node", _("another node is named “%s” too"),
                       name);
  else
    burin_checker_error(scope->checker, node, "duplicate-node",
                        _("another node is named “%s” too, which ONNX Runtime refuses"), name);
  burin_checker_offer(scope->checker, _("Make the names unique"), "unique-names");
}

static void
check_node(GraphCheck *scope, BurinNode *node)
{
  check_node_name(scope, node);
  if (burin_node_get_n_inputs(node) + burin_node_get_n_outputs(node) == 0)
    burin_checker_error(scope->checker, node, "signature", _("it has no input and no output"));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (burin_node_get_input(node, i))
      check_use(scope, burin_node_get_input(node, i), node);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i))
      check_definition(scope, burin_node_get_output(node, i));
  check_attributes(scope, node);
  burin_check_operator(scope->checker, node, scope->reach);
  if (!scope->checker->needed[burin_object_get_id(node)])
    check_unused(scope, node, "unused-node", _("no output needs this node"));
}

static gboolean
is_complete(const BurinType *type)
{
  if (!type || type->kind == BURIN_KIND_OPAQUE)
    return type != NULL;
  if (type->kind == BURIN_KIND_TENSOR || type->kind == BURIN_KIND_SPARSE_TENSOR)
    return type->dtype != BURIN_DTYPE_UNDEFINED && type->rank >= 0;
  return type->item != NULL;
}

static void
check_interface(GraphCheck *scope, BurinDeclaration *declaration, gboolean is_output)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  BurinType *stored = burin_declaration_get_stored_type(declaration);
  if (scope->is_main && !is_complete(stored)) {
    /* A runtime can do without all but the element type of an input. */
    gboolean lacks_elements = !stored || (burin_type_is_tensor(stored) && !stored->dtype);
    burin_checker_report(scope->checker, !is_output && lacks_elements, value, "missing-type",
                         _("the model's inputs and outputs need an element type and a rank"));
    if (is_output && is_complete(burin_analysis_get_value_type(scope->checker->analysis, value)))
      burin_checker_offer(scope->checker, _("Store the inferred types"), "store-types --outputs");
  }
  for (int i = 0; stored && i < stored->rank; i++)
    if (burin_dim_is_constant(stored->dims[i]) && stored->dims[i].value < 0)
      burin_checker_warn(scope->checker, value, "negative-size",
                         _("the size of axis %d is stored as %d, and counts as unknown"), i,
                         (int)MAX(stored->dims[i].value, G_MININT));
}

static gboolean
differ_in_elements(const BurinType *a, const BurinType *b)
{
  for (; a && b; a = a->item, b = b->item)
    if (a->kind != b->kind || (a->dtype && b->dtype && a->dtype != b->dtype))
      return TRUE;
  return FALSE;
}

/* ONNX Runtime passes over a stale shape, and over all that is stored about a weight, unless that
 * is the default of an input. */
static gboolean
is_refused(GraphCheck *scope, BurinDeclaration *declaration, BurinType *actual)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  BurinType *stored = burin_declaration_get_stored_type(declaration);
  if (burin_value_get_weight(value))
    return declaration == burin_value_get_input(value);
  return differ_in_elements(stored, actual) &&
         differ_in_elements(
             stored, burin_analysis_get_value_type(burin_checker_get_proof(scope->checker), value));
}

static void
check_stored_type(GraphCheck *scope, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  BurinWeight *weight = burin_value_get_weight(value);
  BurinAnalysis *analysis = scope->checker->analysis;
  BurinType *stored = burin_declaration_get_stored_type(declaration);
  BurinType *actual = weight ? burin_weight_get_tensor_type(weight)
                             : burin_analysis_get_value_type(analysis, value);
  if (!stored || !actual || scope->reach == BURIN_REACH_NEVER || burin_type_equal(stored, actual))
    return;

  g_autoptr(BurinType) meant = burin_type_interpret(stored, analysis->sizes);
  g_autoptr(BurinType) both = NULL;
  if (burin_type_unify(meant, actual, &both))
    return;
  g_autofree char *stored_text = burin_type_to_string(stored);
  g_autofree char *actual_text = burin_type_to_string(actual);
  burin_checker_report(scope->checker, is_refused(scope, declaration, actual), value, "stored-type",
                       _("it is stored as %s, but it is %s"), stored_text, actual_text);
  burin_checker_offer(scope->checker, _("Drop the stale types"), "drop-types");
}

/* The value of an input that is one known integer or truth value, and else @fallback. */
static gint64
get_scalar_input(BurinChecker *checker, BurinNode *node, guint slot, gint64 fallback)
{
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(
      burin_analysis_get_fact(checker->analysis, burin_node_get_input(node, slot)), 1);
  gboolean is_known = tensor && tensor->count == 1 &&
                      (tensor->dtype == BURIN_DTYPE_BOOL || tensor->dtype == BURIN_DTYPE_INT64);
  return is_known ? burin_tensor_get_int(tensor, 0) : fallback;
}

static BurinReach
find_reach_from_owner(BurinChecker *checker, BurinGraph *graph, BurinNode *owner)
{
  if (burin_node_is(owner, "If")) {
    gint64 condition = get_scalar_input(checker, owner, 0, -1);
    gboolean is_then = g_str_equal(burin_graph_get_attribute_name(graph), "then_branch");
    if (condition < 0)
      return BURIN_REACH_MAYBE;
    return is_then == (condition != 0) ? BURIN_REACH_ALWAYS : BURIN_REACH_NEVER;
  }
  for (guint slot = 0; burin_node_is(owner, "Loop") && slot < 2; slot++)
    if (burin_node_get_input(owner, slot) && get_scalar_input(checker, owner, slot, 0) <= 0)
      return BURIN_REACH_MAYBE;
  return burin_node_is(owner, "Loop") || burin_node_is(owner, "Scan") ? BURIN_REACH_ALWAYS
                                                                      : BURIN_REACH_MAYBE;
}

/* A fault in a function's body is also one of each call, which is judged where it stands. */
static BurinReach
find_reach(BurinChecker *checker, BurinGraph *graph)
{
  BurinReach reach = burin_graph_get_function(graph) ? BURIN_REACH_MAYBE : BURIN_REACH_ALWAYS;
  for (BurinNode *owner; (owner = burin_graph_get_owner(graph));
       graph = burin_node_get_graph(owner)) {
    BurinReach step = find_reach_from_owner(checker, graph, owner);
    reach = MIN(reach, step);
  }
  return reach;
}

static void
check_sources(GraphCheck *scope)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(scope->graph)) {
    check_definition(scope, burin_declaration_get_value(input));
    check_interface(scope, input, FALSE);
    check_stored_type(scope, input);
  }
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(scope->graph)) {
    if (!burin_value_get_input(value))
      check_definition(scope, value);
    if (burin_value_get_weight(value))
      check_weight(scope, value, burin_value_get_name(value), burin_value_get_weight(value));
    check_unused(scope, value, "unused-weight", _("no output needs this initializer"));
  }
}

void
burin_check_graph(BurinChecker *self, BurinGraph *graph)
{
  g_autoptr(GHashTable) value_names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) node_names = g_hash_table_new(g_str_hash, g_str_equal);
  BurinNode *owner = burin_graph_get_owner(graph);
  gpointer holder = owner ? (gpointer)owner : burin_graph_get_function(graph);
  GraphCheck scope = {
      .checker = self,
      .graph = graph,
      .value_names = value_names,
      .node_names = node_names,
      .is_main = !holder,
      .is_needed = !holder || self->needed[burin_object_get_id(holder)],
      .reach = find_reach(self, graph),
  };

  if (!*burin_graph_get_name(graph) && (owner || scope.is_main)) {
    burin_checker_warn(self, graph, "missing-name", _("the graph has no name"));
    burin_checker_offer(self, _("Name it"), "unique-names");
  }
  check_sources(&scope);
  check_cycle(&scope);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    check_node(&scope, node);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    check_use(&scope, burin_declaration_get_value(output), NULL);
    check_interface(&scope, output, TRUE);
    check_stored_type(&scope, output);
  }
  BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graph))
    check_stored_type(&scope, info);
}
