/* Carries facts through graphs, subgraphs and function calls. The rules are the operators'. */

#include "analysis/burin-analysis-private.h"
#include "analysis/burin-liveness.h"

#include <glib/gi18n-lib.h>

/* Calls inside calls, and loops inside loops, multiply the work. Past this many visits for each
 * object of the model, what lies inside them is unknown. */
#define VISITS_PER_OBJECT 64
#define MIN_VISITS 1000000

typedef struct {
  BurinAnalysis *analysis;
  GCancellable *cancellable;
  gint64 visits_left;
  GPtrArray *calls;    /* the functions being inferred */
  GPtrArray *bindings; /* of the innermost; NULL when its callers differ or there is none */
} Inference;

static BurinInference *
record_of(Inference *pass, gpointer object)
{
  return &g_array_index(pass->analysis->records, BurinInference, burin_object_get_id(object));
}

static void
take_fact(Inference *pass, BurinValue *value, BurinFact *fact)
{
  BurinInference *record = value ? record_of(pass, value) : NULL;
  if (!record || burin_fact_equal(record->fact, fact)) {
    burin_fact_unref(fact);
    return;
  }
  burin_fact_unref(record->fact);
  record->fact = fact;
  record->tick = ++pass->analysis->tick;
}

/* The one place where a stored type becomes a fact. A proof believes only the model's inputs, which
 * whoever runs it has to obey. */
static BurinFact *
dup_stored_fact(Inference *pass, BurinValue *value)
{
  BurinAnalysis *analysis = pass->analysis;
  g_autoptr(BurinType) type = NULL;
  if (!analysis->assumptions)
    type = burin_type_interpret(burin_value_get_stored_type(value), analysis->sizes);
  else if (burin_value_get_input(value) &&
           burin_value_get_graph(value) == burin_model_get_graph(burin_object_get_model(value)))
    type = burin_input_dup_proven_type(value, analysis->assumptions);
  return burin_fact_new(type);
}

/* Adds what the file says to the little that is known, and takes over the reference to that. */
static BurinFact *
complete_with_stored(Inference *pass, BurinValue *value, BurinFact *known)
{
  BurinFact *stored = dup_stored_fact(pass, value);
  if (!known)
    return stored;
  g_autoptr(BurinType) both = NULL;
  gboolean agree = burin_type_unify(burin_fact_get_type(known), burin_fact_get_type(stored), &both);
  burin_fact_unref(stored);
  if (!agree)
    return known;
  burin_fact_unref(known);
  return burin_fact_new(both);
}

/* A function's values serve each of its calls, so one name there would stand for several sizes. */
static void
take_named_fact(Inference *pass, BurinValue *value, BurinFact *fact)
{
  BurinGivenNames *names = pass->calls->len == 0 ? pass->analysis->given_names : NULL;
  take_fact(pass, value, names ? burin_given_names_fill(names, value, fact) : fact);
}

static BurinInference *
read_value(Inference *pass, BurinValue *value)
{
  if (!burin_value_get_graph(value))
    take_fact(pass, value, NULL);
  return record_of(pass, value);
}

static BurinFact *
read_fact(Inference *pass, BurinValue *value)
{
  return value ? read_value(pass, value)->fact : NULL;
}

static void
infer_source(Inference *pass, BurinValue *value, BurinFact *given)
{
  BurinDeclaration *input = burin_value_get_input(value);
  BurinWeight *weight = burin_value_get_weight(value);
  /* From IR version 4 on, an initializer that is also an input is only a default. */
  if (weight && (!input || burin_model_get_ir_version(burin_object_get_model(value)) < 4)) {
    BurinFact *known = record_of(pass, value)->fact;
    if (!known || known->weight != weight)
      take_fact(pass, value, burin_fact_new_weight(weight));
  } else {
    take_named_fact(pass, value, given ? burin_fact_ref(given) : dup_stored_fact(pass, value));
  }
}

static void infer_node(Inference *pass, BurinNode *node);

/* @inputs may be NULL. */
static void
infer_graph(Inference *pass, BurinGraph *graph, BurinFact *const *inputs)
{
  BurinValue *input;
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (!burin_value_get_input(value))
      infer_source(pass, value, NULL);
  for (guint i = 0; (input = burin_graph_get_input(graph, i)); i++)
    infer_source(pass, input, inputs ? inputs[i] : NULL);

  guint n_sorted;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted);
  for (guint i = n_sorted; i < nodes->len; i++) {
    record_of(pass, nodes->pdata[i])->tick = 0;
    for (guint j = 0; j < burin_node_get_n_outputs(nodes->pdata[i]); j++)
      take_fact(pass, burin_node_get_output(nodes->pdata[i], j), NULL);
  }
  for (guint i = 0; i < nodes->len && !g_cancellable_is_cancelled(pass->cancellable); i++)
    infer_node(pass, nodes->pdata[i]);

  /* An entry may outlast the definition of its value, and must then lose the earlier fact. */
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_outputs(graph))
    read_value(pass, burin_declaration_get_value(entry));
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_value_infos(graph))
    read_value(pass, burin_declaration_get_value(entry));
}

static void
forget_graph(Inference *pass, BurinGraph *outermost)
{
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(outermost, graphs);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graphs->pdata[i]))
      take_fact(pass, burin_declaration_get_value(input), NULL);
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      BurinInference *record = record_of(pass, node);
      g_clear_error(&record->failure);
      record->tick = 0;
      record->multiply_adds = record->activation_bytes = burin_dim_unknown();
      for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
        take_fact(pass, burin_node_get_output(node, j), NULL);
    }
  }
}

static void
infer_subgraph(BurinGraph *graph, BurinFact *const *inputs, BurinFact **outputs, gpointer data)
{
  Inference *pass = data;
  BurinValue *output;
  if (pass->visits_left > 0)
    infer_graph(pass, graph, inputs);
  else
    forget_graph(pass, graph);
  record_of(pass, graph)->tick = ++pass->analysis->tick;
  for (guint i = 0; outputs && (output = burin_graph_get_output(graph, i)); i++)
    outputs[i] = burin_fact_ref(read_fact(pass, output));
}

static gboolean
is_fault(const GError *failure)
{
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED;
}

static gboolean
infer_call(Inference *pass, BurinNode *node, BurinFunction *function, BurinFact *const *inputs,
           BurinFact **outputs, GError **error)
{
  BurinGraph *body = burin_function_get_body(function);
  guint n_inputs = burin_list_length(burin_graph_get_inputs(body));
  guint n_outputs = burin_list_length(burin_graph_get_outputs(body));
  const char *name = burin_function_get_name(function);
  if (g_ptr_array_find(pass->calls, function, NULL))
    return burin_fail(error, _("the function %s calls itself"), name);
  if (burin_node_get_n_inputs(node) > n_inputs || burin_node_get_n_outputs(node) > n_outputs)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("it has %u inputs and %u outputs, but the function %s has %u and %u"),
                           burin_node_get_n_inputs(node), burin_node_get_n_outputs(node), name,
                           n_inputs, n_outputs);
  if (pass->calls->len >= BURIN_MAX_NESTING || pass->visits_left <= 0)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("its calls go too deep to follow"));

  g_autofree BurinFact **given = g_new0(BurinFact *, n_inputs + 1);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    given[i] = inputs[i];
  GPtrArray *outer = pass->bindings;
  g_autoptr(GPtrArray) bindings = burin_bindings_new(node, function, outer);
  pass->bindings = bindings;
  g_ptr_array_add(pass->calls, function);
  infer_graph(pass, body, given);
  g_ptr_array_set_size(pass->calls, pass->calls->len - 1);
  pass->bindings = outer;

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    outputs[i] = burin_fact_ref(read_fact(pass, burin_graph_get_output(body, i)));
  BURIN_FOR_EACH (BurinNode, inner, burin_graph_get_nodes(body))
    if (is_fault(record_of(pass, inner)->failure))
      return burin_fail(error, _("in the function %s, at %s: %s"), name,
                        burin_node_get_label(inner), record_of(pass, inner)->failure->message);
  return TRUE;
}

static gboolean
has_unbound_reference(Inference *pass, BurinNode *node)
{
  BurinAttribute *attribute;
  for (guint i = 0; !pass->bindings && (attribute = burin_node_get_attribute(node, i)); i++)
    if (burin_attribute_get_reference(attribute))
      return TRUE;
  return FALSE;
}

static gboolean
is_current(Inference *pass, BurinNode *node)
{
  const BurinInference *record = record_of(pass, node);
  /* A function's records serve each call in turn, and stored types have no tick. */
  if (record->tick == 0 || record->revision != burin_object_get_deep_revision(node) ||
      pass->calls->len > 0 || (record->failure && !is_fault(record->failure)))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (burin_node_get_input(node, i) &&
        read_value(pass, burin_node_get_input(node, i))->tick > record->tick)
      return FALSE;
  if (!burin_node_get_subgraph(node, 0))
    return TRUE;

  g_autoptr(GPtrArray) captures = g_ptr_array_new();
  burin_node_collect_captures(node, captures);
  for (guint i = 0; i < captures->len; i++)
    if (read_value(pass, captures->pdata[i])->tick > record->tick)
      return FALSE;
  return TRUE;
}

static void
infer_node(Inference *pass, BurinNode *node)
{
  pass->visits_left--;
  if (is_current(pass, node))
    return;

  guint n_inputs = burin_node_get_n_inputs(node);
  guint n_outputs = burin_node_get_n_outputs(node);
  g_autofree BurinFact **inputs = g_new0(BurinFact *, (gsize)n_inputs + n_outputs + 1);
  BurinFact **outputs = inputs + n_inputs;
  for (guint i = 0; i < n_inputs; i++)
    inputs[i] = burin_fact_ref(read_fact(pass, burin_node_get_input(node, i)));

  guint64 started = pass->analysis->tick;
  GError *failure = NULL;
  BurinFunction *callee = burin_node_get_callee(node);
  if (callee && has_unbound_reference(pass, node))
    burin_fail_with(&failure, BURIN_ERROR_UNSUPPORTED, _("it depends on the caller's attributes"));
  else if (callee)
    infer_call(pass, node, callee, inputs, outputs, &failure);
  else
    burin_infer_node(node,
                     &(BurinInferContext){
                         .bindings = pass->bindings,
                         .infer_graph = infer_subgraph,
                         .data = pass,
                         .proves = pass->analysis->assumptions != NULL,
                     },
                     inputs, outputs, &failure);

  /* An unknown or broken node's bodies still deserve their shapes. */
  BurinGraph *subgraph;
  for (guint i = 0; (subgraph = burin_node_get_subgraph(node, i)); i++)
    if (record_of(pass, subgraph)->tick <= started)
      infer_subgraph(subgraph, NULL, NULL, pass);

  for (guint i = 0; i < n_outputs; i++) {
    BurinValue *output = burin_node_get_output(node, i);
    if (output && failure && !is_fault(failure))
      outputs[i] = complete_with_stored(pass, output, outputs[i]);
    take_named_fact(pass, output, outputs[i]);
  }

  BurinInference *record = record_of(pass, node);
  g_clear_error(&record->failure);
  record->failure = failure;
  record->tick = ++pass->analysis->tick;
  record->revision = burin_object_get_deep_revision(node);
  /* Costs are for people to read, and so never come from a proof. */
  if (!pass->analysis->assumptions)
    burin_analysis_measure(pass->analysis, node, pass->bindings, inputs, record);
  for (guint i = 0; i < n_inputs; i++)
    burin_fact_unref(inputs[i]);
}

static BurinFact *
dup_common_input(Inference *pass, GPtrArray *calls, guint index)
{
  BurinFact *common = NULL;
  for (guint i = 0; calls && i < calls->len; i++) {
    BurinFact *fact = read_fact(pass, burin_node_get_input(calls->pdata[i], index));
    if (i == 0) {
      common = burin_fact_ref(fact);
    } else if (!burin_fact_equal(common, fact)) {
      g_autoptr(BurinType) type =
          burin_type_either(burin_fact_get_type(common), burin_fact_get_type(fact));
      burin_fact_unref(common);
      common = burin_fact_new(type);
    }
  }
  return common;
}

static gboolean
have_same_attributes(GPtrArray *calls)
{
  for (guint i = 0; i < calls->len; i++) {
    BurinAttribute *attribute;
    if (burin_node_get_n_attributes(calls->pdata[i]) !=
        burin_node_get_n_attributes(calls->pdata[0]))
      return FALSE;
    for (guint j = 0; (attribute = burin_node_get_attribute(calls->pdata[i], j)); j++)
      if (burin_attribute_get_reference(attribute) ||
          !burin_attribute_equal(attribute, burin_node_get_attribute(calls->pdata[0], j)))
        return FALSE;
  }
  return TRUE;
}

/* Leaves in the function's records what holds for all of its @calls, which may be NULL. */
static void
infer_for_all_calls(Inference *pass, BurinFunction *function, GPtrArray *calls)
{
  BurinGraph *body = burin_function_get_body(function);
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)burin_fact_unref);
  for (guint i = 0; i < burin_list_length(burin_graph_get_inputs(body)); i++)
    g_ptr_array_add(inputs, dup_common_input(pass, calls, i));
  g_autoptr(GPtrArray) bindings = calls && have_same_attributes(calls)
                                      ? burin_bindings_new(calls->pdata[0], function, NULL)
                                      : NULL;
  pass->bindings = bindings;
  g_ptr_array_add(pass->calls, function);
  infer_graph(pass, body, (BurinFact **)inputs->pdata);
  g_ptr_array_set_size(pass->calls, 0);
  pass->bindings = NULL;
}

static void
begin_pass(Inference *pass, BurinAnalysis *analysis, BurinModel *model)
{
  guint n_ids = burin_model_get_n_ids(model);
  if (analysis->records->len < n_ids)
    g_array_set_size(analysis->records, n_ids);
  *pass = (Inference){
      .analysis = analysis,
      .cancellable = NULL,
      .visits_left = MIN_VISITS + (gint64)n_ids * VISITS_PER_OBJECT,
      .calls = g_ptr_array_new(),
  };
}

gboolean
burin_analysis_infer(BurinAnalysis *self, BurinModel *model, GCancellable *cancellable)
{
  Inference pass;
  begin_pass(&pass, self, model);
  pass.cancellable = cancellable;
  infer_graph(&pass, burin_model_get_graph(model), NULL);

  if (burin_list_length(burin_model_get_functions(model)) > 0) {
    g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
    g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(model);
    /* A recursive call's inputs are read before they are inferred, and must not be left over. */
    for (guint i = 0; i < functions->len; i++)
      forget_graph(&pass, burin_function_get_body(functions->pdata[i]));
    for (guint i = 0; i < functions->len; i++)
      infer_for_all_calls(&pass, functions->pdata[i],
                          g_hash_table_lookup(calls, functions->pdata[i]));
  }
  g_ptr_array_unref(pass.calls);
  return !g_cancellable_is_cancelled(cancellable);
}

void
burin_analysis_add_node(BurinAnalysis *self, BurinNode *node)
{
  Inference pass;
  begin_pass(&pass, self, burin_object_get_model(node));
  infer_node(&pass, node);
  g_ptr_array_unref(pass.calls);
}

void
burin_analysis_add_source(BurinAnalysis *self, BurinValue *value)
{
  Inference pass;
  begin_pass(&pass, self, burin_object_get_model(value));
  infer_source(&pass, value, NULL);
  g_ptr_array_unref(pass.calls);
}

void
burin_analysis_set_value_type(BurinAnalysis *self, BurinValue *value, BurinType *type)
{
  Inference pass;
  begin_pass(&pass, self, burin_object_get_model(value));
  take_fact(&pass, value, burin_fact_new(type));
  g_ptr_array_unref(pass.calls);
}
