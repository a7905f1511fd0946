/* Works out the constant parts of what a conversion has built. */
#include "edit/opset/burin-opset-rules.h"

#define MAX_FOLDED_ELEMENTS 65536

static void
free_input(gpointer tensor)
{
  if (tensor)
    burin_tensor_unref(tensor);
}

static gboolean
is_foldable(BurinNode *node, BurinAnalysis *types)
{
  const char *op_type = burin_node_get_op_type(node);
  if (burin_node_get_n_outputs(node) != 1 || !burin_node_get_output(node, 0) ||
      burin_node_runs_graphs(node) || g_str_has_prefix(op_type, "Random") ||
      g_strv_contains((const char *[]){"Bernoulli", "Constant", "Dropout", "Multinomial", NULL},
                      op_type))
    return FALSE;
  BurinDim count =
      burin_type_count(burin_analysis_get_value_type(types, burin_node_get_output(node, 0)));
  return burin_dim_is_constant(count) ? count.value <= MAX_FOLDED_ELEMENTS
                                      : burin_node_is(node, "NonZero");
}

BurinTensor *
burin_node_dup_small_result(BurinNode *node, BurinAnalysis *types)
{
  if (!is_foldable(node, types))
    return NULL;
  BurinFact *fact = burin_analysis_get_fact(types, burin_node_get_output(node, 0));
  BurinTensor *known = burin_fact_dup_tensor(fact, MAX_FOLDED_ELEMENTS);
  if (known)
    return known;
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    g_ptr_array_add(inputs, burin_value_dup_small_tensor(input, types));
    if (input && !inputs->pdata[i])
      return NULL;
  }
  g_autoptr(BurinDatum) result = NULL;
  if (!burin_evaluate_node(node, (BurinDatum **)inputs->pdata, &result, NULL) ||
      !burin_datum_as_tensor(result))
    return NULL;
  return burin_tensor_ref(burin_datum_as_tensor(result));
}

static void
fold(BurinBuilder *builder, BurinNode *node, guint first_id)
{
  BurinValue *output = burin_node_get_output(node, 0);
  /* What was known of an older value may be more than its new producer shows. */
  if (output && burin_object_get_id(output) < first_id)
    return;
  burin_analysis_add_node(builder->types, node);
  g_autoptr(BurinTensor) result = burin_node_dup_small_result(node, builder->types);
  if (!result)
    return;
  BurinOutcome literal = {.literal = result};
  burin_value_replace_in_nodes(output, burin_builder_materialize(builder, literal, result->dtype),
                               NULL);
  burin_node_remove_with_sources(node);
}

void
burin_fold_new_nodes(BurinBuilder *builder, BurinGraph *graph, guint first_id)
{
  g_auto(BurinScanner) scanner = {NULL};
  BurinBuilder own = *builder;
  BurinNamespace scope;
  burin_scanner_init(&scanner, "", NULL, NULL);
  own.scanner = &scanner;
  burin_builder_push(&own, &scope, graph, FALSE);
  guint end = burin_model_get_n_ids(builder->model);
  for (guint id = first_id; id < end; id++) {
    gpointer object = burin_model_lookup(builder->model, id);
    if (BURIN_IS_NODE(object) && burin_node_get_graph(object) == graph)
      fold(&own, object, first_id);
  }
  burin_builder_pop(&own);
}
