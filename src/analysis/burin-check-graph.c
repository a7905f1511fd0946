/* Problems inside one graph: names, order, nodes, weights and stored types. */

#include "analysis/burin-checker.h"
#include "ops/burin-operator.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED 12

typedef struct {
  BurinChecker *checker;
  BurinGraph *graph;
  GHashTable *value_names, *node_names;
  gboolean is_main;
  gboolean is_needed;   /* otherwise one warning on its holder says it all */
  gboolean is_dead;     /* a branch that is never taken, whose shapes need not fit */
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
    (burin_value_get_producer(value) ? burin_checker_error : burin_checker_warn)(
        scope->checker, value, "shadowed-value",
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
    burin_checker_error(scope->checker, holder, "tensor-data", _("“%s” cannot be read: %s"), name,
                        error->message);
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
check_runtime_operator(GraphCheck *scope, BurinNode *node, const BurinSignature *signature)
{
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(node, i)); i++) {
    const char *name = burin_attribute_get_name(attribute);
    if (!burin_signature_find_attribute(signature, name) && !g_str_has_prefix(name, "__"))
      burin_checker_warn(scope->checker, node, "unknown-attribute",
                         _("Burin does not know the attribute “%s” of %s"), name, signature->name);
  }
  if (!burin_operator_is_supported(signature->domain, signature->name, signature->since))
    burin_checker_warn(scope->checker, node, "no-kernel",
                       _("%s is an operator of ONNX Runtime that Burin cannot run"),
                       signature->name);
}

static void
check_operator(GraphCheck *scope, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node);
  const char *op_type = burin_node_get_op_type(node);
  int opset = burin_node_get_opset(node);
  const BurinSignature *signature = burin_node_get_any_signature(node);
  const GError *failure = burin_analysis_get_failure(scope->checker->analysis, node);
  int newest = burin_domain_get_newest_opset(domain);

  if (!*op_type) {
    burin_checker_error(scope->checker, node, "unknown-operator", _("it names no operator"));
  } else if (signature && signature->deprecated) {
    burin_checker_error(scope->checker, node, "deprecated-operator",
                        _("%s is deprecated from opset %d on"), op_type, signature->since);
  } else if (failure && failure->code == BURIN_ERROR_USAGE) {
    burin_checker_error(scope->checker, node, "signature", "%s", failure->message);
  } else if (failure && failure->code != BURIN_ERROR_UNSUPPORTED) {
    if (!scope->is_dead)
      burin_checker_error(scope->checker, node, "mismatch", "%s", failure->message);
  } else if (signature && signature->is_runtime) {
    check_runtime_operator(scope, node, signature);
  } else if (!failure || signature || burin_node_get_callee(node) || opset == 0) {
    return;
  } else if (opset <= newest) {
    burin_checker_error(scope->checker, node, "unknown-operator",
                        _("opset %d of %s has no operator %s"), opset, *domain ? domain : "ai.onnx",
                        op_type);
  } else {
    burin_checker_warn(scope->checker, node, "unknown-operator",
                       _("the operator %s of %s, version %d, is unknown, and so is not checked"),
                       op_type, *domain ? domain : "ai.onnx", opset);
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

/* What the standard forbids beyond the signature, although a kernel can make sense of it. */
static const char *
find_fine_print_breach(GraphCheck *scope, BurinNode *node)
{
  int opset = burin_node_get_opset(node);
  gint64 keeps_axes = *burin_node_get_domain(node) ? 1 : burin_node_get_int(node, "keepdims", 1);
  if (keeps_axes != 0 && keeps_axes != 1)
    return _("keepdims must be 0 or 1");
  if (burin_node_is(node, "Split") && opset >= 18 &&
      !burin_node_get_input(node, 1) == !burin_node_find_attribute(node, "num_outputs"))
    return _("it needs either the input “split” or the attribute “num_outputs”");
  if (burin_node_is(node, "BatchNormalization") && opset >= 14 &&
      burin_node_get_n_outputs(node) > 1 && !burin_node_find_attribute(node, "training_mode"))
    return _("it has one output only, unless training_mode is set");
  for (guint slot = 1; burin_node_is(node, "Dropout") && slot <= 2; slot++) {
    BurinType *type =
        burin_analysis_get_value_type(scope->checker->analysis, burin_node_get_input(node, slot));
    if (type && type->rank > 0)
      return _("its ratio and its mode must be scalars");
  }
  return NULL;
}

static void
check_node(GraphCheck *scope, BurinNode *node)
{
  const char *name = burin_node_get_name(node);
  if (*name && !g_hash_table_add(scope->node_names, (gpointer)name)) {
    burin_checker_error(scope->checker, node, "duplicate-node",
                        _("another node is named “%s” too, which ONNX Runtime refuses"), name);
    burin_checker_offer(scope->checker, _("Make the names unique"), "unique-names");
  }
  if (burin_node_get_n_inputs(node) + burin_node_get_n_outputs(node) == 0)
    burin_checker_error(scope->checker, node, "signature", _("it has no input and no output"));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (burin_node_get_input(node, i))
      check_use(scope, burin_node_get_input(node, i), node);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i))
      check_definition(scope, burin_node_get_output(node, i));
  check_attributes(scope, node);
  check_operator(scope, node);
  const char *breach = find_fine_print_breach(scope, node);
  if (breach && !burin_analysis_get_failure(scope->checker->analysis, node))
    burin_checker_error(scope->checker, node, "signature", "%s", breach);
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
    burin_checker_error(scope->checker, value, "missing-type",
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

static void
check_stored_type(GraphCheck *scope, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  BurinWeight *weight = burin_value_get_weight(value);
  BurinAnalysis *analysis = scope->checker->analysis;
  BurinType *stored = burin_declaration_get_stored_type(declaration);
  BurinType *actual = weight ? burin_weight_get_tensor_type(weight)
                             : burin_analysis_get_value_type(analysis, value);
  if (!stored || !actual || scope->is_dead || burin_type_equal(stored, actual))
    return;

  g_autoptr(BurinType) meant = burin_type_interpret(stored, analysis->sizes);
  g_autoptr(BurinType) both = NULL;
  if (burin_type_unify(meant, actual, &both))
    return;
  g_autofree char *stored_text = burin_type_to_string(stored);
  g_autofree char *actual_text = burin_type_to_string(actual);
  burin_checker_error(scope->checker, value, "stored-type", _("it is stored as %s, but it is %s"),
                      stored_text, actual_text);
  burin_checker_offer(scope->checker, _("Drop the stale types"), "drop-types");
}

static gboolean
is_dead_branch(BurinChecker *checker, BurinGraph *graph)
{
  for (BurinNode *owner; (owner = burin_graph_get_owner(graph));
       graph = burin_node_get_graph(owner)) {
    g_autoptr(BurinTensor) condition = burin_fact_dup_tensor(
        burin_analysis_get_fact(checker->analysis, burin_node_get_input(owner, 0)), 1);
    if (burin_node_is(owner, "If") && condition && condition->count == 1 &&
        condition->dtype == BURIN_DTYPE_BOOL &&
        g_str_equal(burin_graph_get_attribute_name(graph),
                    burin_tensor_get_int(condition, 0) ? "else_branch" : "then_branch"))
      return TRUE;
  }
  return FALSE;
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
      .is_dead = is_dead_branch(self, graph),
  };

  if (!*burin_graph_get_name(graph) && (owner || scope.is_main)) {
    burin_checker_error(self, graph, "missing-name", _("the graph has no name"));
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
