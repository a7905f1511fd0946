/* Adds up the multiply-adds and the memory of nodes, graphs and the whole model. */

#include "analysis/burin-analysis-private.h"
#include "analysis/burin-quantised-weight.h"
#include "tensor/burin-format.h"
#include "ops/kernels/burin-loop-condition.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

static void
add_work(BurinCost *cost, const BurinInference *record)
{
  gboolean known = record->tick > 0;
  cost->multiply_adds =
      burin_dim_add(cost->multiply_adds, known ? record->multiply_adds : burin_dim_unknown());
  cost->activation_bytes =
      burin_dim_add(cost->activation_bytes, known ? record->activation_bytes : burin_dim_unknown());
}

static BurinCost
work_of_graph(BurinAnalysis *self, BurinGraph *graph)
{
  BurinCost cost = {0};
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    add_work(&cost, burin_analysis_get_record(self, node));
  return cost;
}

static BurinDim
scalar_of(const BurinFact *fact)
{
  if (!burin_dim_is(burin_type_count(burin_fact_get_type(fact)), 1))
    return burin_dim_unknown();
  if (fact->content)
    return fact->content[0];
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, 1);
  return tensor && tensor->dtype != BURIN_DTYPE_STRING ? burin_dim(burin_tensor_get_int(tensor, 0))
                                                       : burin_dim_unknown();
}

/* How often the node runs @body. */
static BurinDim
count_runs(BurinAnalysis *self, BurinNode *node, BurinGraph *body, BurinFact *const *inputs)
{
  guint n_inputs = burin_node_get_n_inputs(node);
  if (burin_node_is(node, "If") && n_inputs == 1) {
    BurinDim condition = scalar_of(inputs[0]);
    gboolean is_then = g_str_equal(burin_graph_get_attribute_name(body), "then_branch");
    return burin_dim_is_constant(condition) ? burin_dim((condition.value != 0) == is_then)
                                            : burin_dim_unknown();
  }
  if (burin_node_is(node, "Loop") && n_inputs >= 2) {
    BurinFact *goes_on = burin_analysis_get_fact(self, burin_graph_get_output(body, 0));
    gboolean never_breaks =
        !burin_node_get_input(node, 1) ||
        (burin_dim_is(scalar_of(inputs[1]), 1) &&
         (burin_dim_is(scalar_of(goes_on), 1) || burin_loop_passes_condition_on(body)));
    return never_breaks ? burin_dim_max(scalar_of(inputs[0]), burin_dim(0)) : burin_dim_unknown();
  }
  if (burin_node_is(node, "Scan") && n_inputs > 0 && burin_node_get_opset(node) >= 9 &&
      !burin_node_find_attribute(node, "scan_input_axes")) {
    const BurinType *scanned = burin_fact_get_type(inputs[n_inputs - 1]);
    return scanned && scanned->rank > 0 ? scanned->dims[0] : burin_dim_unknown();
  }
  return burin_dim_unknown();
}

void
burin_analysis_measure(BurinAnalysis *self, BurinNode *node, GPtrArray *bindings,
                       BurinFact *const *inputs, BurinInference *record)
{
  BurinFunction *callee = burin_node_get_callee(node);
  BurinCost cost = {0};
  if (record->failure) {
    cost.multiply_adds = burin_dim_unknown();
  } else if (callee) {
    cost.multiply_adds = work_of_graph(self, burin_function_get_body(callee)).multiply_adds;
  } else {
    cost.multiply_adds = burin_count_multiply_adds(node, bindings, inputs);
  }

  BurinGraph *body;
  for (guint i = 0; (body = burin_node_get_subgraph(node, i)); i++)
    cost.multiply_adds =
        burin_dim_add(cost.multiply_adds, burin_dim_mul(count_runs(self, node, body, inputs),
                                                        work_of_graph(self, body).multiply_adds));

  for (guint i = 0; i < burin_node_get_n_outputs(node) && !burin_node_is(node, "Constant"); i++)
    if (burin_node_get_output(node, i))
      cost.activation_bytes =
          burin_dim_add(cost.activation_bytes, burin_type_count_bytes(burin_analysis_get_value_type(
                                                   self, burin_node_get_output(node, i))));
  record->multiply_adds = cost.multiply_adds;
  record->activation_bytes = cost.activation_bytes;
}

/* Packed codes count as the numbers that they stand for, and their scales as none. */
static BurinDim
count_parameters(BurinValue *value, BurinWeight *weight)
{
  g_autoptr(BurinQuantisedWeight) quantised = burin_value_dup_quantised_weight(value);
  if (quantised)
    return burin_type_count(quantised->type);
  return burin_dim(value && burin_value_describes_codes(value) ? 0
                                                               : burin_weight_get_count(weight));
}

/* @holder stands for the weight in @seen, since two values may share one and still be saved twice.
 * @value may be NULL. */
static void
add_weight(gpointer holder, BurinValue *value, BurinWeight *weight, BurinCost *cost,
           GHashTable *seen)
{
  if (!weight || !g_hash_table_add(seen, holder))
    return;
  cost->parameters = burin_dim_add(cost->parameters, count_parameters(value, weight));
  cost->weight_bytes = burin_dim_add(cost->weight_bytes, burin_dim(burin_weight_get_bytes(weight)));
}

static void
add_attribute_weight(BurinNode *node, BurinAttribute *attribute, BurinCost *cost, GHashTable *seen)
{
  BurinWeight *weight = burin_attribute_get_weight(attribute, 0);
  if (!weight || burin_weight_get_count(weight) <= 1)
    return;
  BurinValue *value = burin_node_is(node, "Constant") ? burin_node_get_output(node, 0) : NULL;
  g_autoptr(BurinQuantisedWeight) quantised = burin_value_dup_quantised_weight(value);
  if (quantised || burin_dtype_is_float(burin_weight_get_dtype(weight)))
    add_weight(attribute, value, weight, cost, seen);
}

static void add_graph_weights(BurinGraph *graph, BurinCost *cost, GHashTable *seen, guint depth);

static void
add_node_weights(BurinNode *node, BurinCost *cost, GHashTable *seen, guint depth)
{
  BurinAttribute *attribute;
  BurinGraph *body;
  BurinFunction *callee = burin_node_get_callee(node);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input)
      add_weight(input, input, burin_value_get_weight(input), cost, seen);
  }
  for (guint i = 0; (attribute = burin_node_get_attribute(node, i)); i++)
    add_attribute_weight(node, attribute, cost, seen);
  for (guint i = 0; (body = burin_node_get_subgraph(node, i)); i++)
    add_graph_weights(body, cost, seen, depth);
  if (callee && depth < BURIN_MAX_NESTING && g_hash_table_add(seen, callee))
    add_graph_weights(burin_function_get_body(callee), cost, seen, depth);
}

static void
add_graph_weights(BurinGraph *graph, BurinCost *cost, GHashTable *seen, guint depth)
{
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    add_weight(value, value, burin_value_get_weight(value), cost, seen);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    add_node_weights(node, cost, seen, depth + 1);
}

void
burin_analysis_add_cost(BurinAnalysis *self, BurinNode *node, BurinCost *cost, GHashTable *seen)
{
  g_autoptr(GHashTable) own = seen ? NULL : g_hash_table_new(NULL, NULL);
  add_work(cost, burin_analysis_get_record(self, node));
  add_node_weights(node, cost, seen ? seen : own, 0);
}

BurinCost
burin_analysis_get_cost(BurinAnalysis *self, BurinModel *model)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  BurinCost cost = work_of_graph(self, burin_model_get_graph(model));
  add_graph_weights(burin_model_get_graph(model), &cost, seen, 0);
  return cost;
}

double
burin_cost_get_bits_per_weight(BurinCost cost)
{
  return cost.parameters.value > 0
             ? 8.0 * (double)cost.weight_bytes.value / (double)cost.parameters.value
             : NAN;
}

static char *
format_number(gint64 number, gboolean bytes)
{
  return bytes ? g_format_size(number) : burin_format_count((double)number);
}

char *
burin_cost_to_string(BurinDim figure, gboolean bytes)
{
  if (!burin_dim_is_known(figure))
    return g_strdup(_("unknown"));
  if (burin_dim_is_constant(figure))
    return format_number(figure.value, bytes);

  /* The coefficients, which begin the terms outside any brackets, get their units. */
  g_autofree char *text = burin_dim_to_string(figure);
  GString *out = g_string_new(NULL);
  int depth = 0;
  gboolean term_starts = TRUE;
  for (char *at = text; *at;) {
    if (term_starts && g_ascii_isdigit(*at)) {
      g_autofree char *number = format_number(g_ascii_strtoll(at, &at, 10), bytes);
      g_string_append(out, number);
      term_starts = FALSE;
      continue;
    }
    depth += (*at == '(') - (*at == ')');
    term_starts = depth == 0 && (*at == '+' || *at == '-');
    if (term_starts || (depth == 0 && *at == '*'))
      g_string_append(out, *at == '*' ? " × " : *at == '+' ? " + " : " − ");
    else if (depth > 0 || *at != ' ' || burin_dim_get_symbol(figure))
      g_string_append_c(out, *at);
    at++;
  }
  return g_string_free(out, FALSE);
}
