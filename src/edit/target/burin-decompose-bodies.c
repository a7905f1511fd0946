/* Decompositions of the operators that hold graphs of their own. */
#include "edit/surgery/burin-clone.h"
#include "edit/target/burin-decompositions.h"

static BurinGraph *
find_body(BurinLowering *self, const char *name)
{
  BurinAttribute *attribute = burin_node_find_attribute(self->node, name);
  return attribute ? burin_attribute_get_graph(attribute, 0) : NULL;
}

/* Copies the nodes of @body to the end of @graph, where they read @arguments. Returns what its
 * outputs have become. */
static GPtrArray *
dup_inlined_results(BurinGraph *body, BurinGraph *graph, GPtrArray *arguments)
{
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, burin_object_get_model(graph));
  g_autoptr(GPtrArray) captures = g_ptr_array_new();
  burin_node_collect_captures(burin_graph_get_owner(body), captures);
  for (guint i = 0; i < captures->len; i++)
    g_hash_table_insert(cloner.twins, captures->pdata[i], captures->pdata[i]);
  for (guint i = 0; i < arguments->len; i++)
    g_hash_table_insert(cloner.twins, burin_graph_get_input(body, i), arguments->pdata[i]);
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(body))
    if (!burin_value_get_input(value))
      burin_graph_define_constant(graph, burin_cloner_get_twin(&cloner, value),
                                  burin_value_get_weight(value));

  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(body, NULL);
  for (guint i = 0; i < nodes->len; i++)
    burin_cloner_add_node(&cloner, nodes->pdata[i], graph);
  GPtrArray *results = g_ptr_array_new();
  for (guint i = 0; burin_graph_get_output(body, i); i++)
    g_ptr_array_add(results, burin_cloner_get_twin(&cloner, burin_graph_get_output(body, i)));
  return results;
}

static gboolean
check_ports(BurinLowering *self, BurinGraph *body, guint n_inputs, guint n_outputs)
{
  if (!body || burin_list_length(burin_graph_get_inputs(body)) != n_inputs ||
      burin_list_length(burin_graph_get_outputs(body)) != n_outputs)
    burin_lower_refuse(self, _("its body has the wrong number of inputs or outputs"));
  return !burin_lower_has_failed(self);
}

/* Passes `scores` through the graph of that attribute, if there is one. */
static void
modify_scores(BurinLowering *self, const char *attribute)
{
  BurinGraph *body = find_body(self, attribute), *graph = burin_node_get_graph(self->node);
  if (!body || !check_ports(self, body, 1, 1))
    return;
  guint first_new_id = burin_model_get_n_ids(self->builder.model);
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  g_ptr_array_add(arguments, burin_lower_get_value(self, "scores"));
  g_autoptr(GPtrArray) results = dup_inlined_results(body, graph, arguments);
  burin_analysis_add_new(self->builder.types, graph, first_new_id);
  burin_builder_bind(&self->builder, "scores", (BurinOutcome){.value = results->pdata[0]});
}

static void
flexible_attention(BurinLowering *self)
{
  gboolean is_double = burin_lower_require_dtype(self, "Q") == BURIN_DTYPE_FLOAT64;
  if (!burin_lower_has(self, "softmax_precision"))
    burin_lower_bind_int(self, "softmax_precision",
                         is_double ? BURIN_DTYPE_FLOAT64 : BURIN_DTYPE_FLOAT32);
  if (burin_dim_equal(burin_lower_get_size(self, "Q", 1), burin_lower_get_size(self, "K", 1)) !=
      BURIN_YES) {
    burin_lower(self, "sharing = Gather(Shape(Q), 1) / Gather(Shape(K), 1)");
    burin_lower_repeat_items(self, "K", 1, "sharing");
    burin_lower_repeat_items(self, "V", 1, "sharing");
  }
  burin_lower(self, "scores = Cast(Q, to=softmax_precision) @ "
                    "Cast(Transpose(K, perm=[0, 1, 3, 2]), to=softmax_precision)");
  burin_lower(self, "scores = scores %s",
              burin_lower_has(self, "scale") ? "* scale"
                                             : "/ Sqrt(CastLike(Gather(Shape(Q), 3), scores))");
  modify_scores(self, "score_mod");
  burin_lower(self, "scores = Softmax(scores, axis=3)");
  modify_scores(self, "prob_mod");
  burin_lower_finally(self, "Y = CastLike(scores @ CastLike(V, scores), Q)");
}

static BurinValue *
add_pair_node(BurinGraph *graph, const char *op_type, BurinValue *first, BurinValue *second)
{
  BurinValue *inputs[] = {first, second};
  return burin_node_get_output(burin_graph_add_node(graph, NULL, op_type, second ? 2 : 1, inputs),
                               0);
}

/* The item of each sequence for this round; a tensor is the same in all rounds. */
static GPtrArray *
dup_samples(BurinLowering *self, BurinGraph *round, BurinValue *position)
{
  GPtrArray *samples = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_inputs(self->node); i++) {
    BurinValue *input = burin_node_get_input(self->node, i);
    BurinType *type = burin_builder_get_type(&self->builder, input);
    if (!type)
      burin_lower_refuse(self, _("the element type of “%s” is not known"),
                         input ? burin_value_get_name(input) : "");
    else if (!burin_type_is_tensor(type))
      input = add_pair_node(round, "SequenceAt", input, position);
    g_ptr_array_add(samples, input);
  }
  return samples;
}

/* Has the loop carry a sequence, which starts empty and gains @item in each round. */
static void
collect(BurinLowering *self, BurinNode *loop, guint slot, BurinValue *item)
{
  BurinGraph *round = burin_node_get_subgraph(loop, 0);
  BurinValue *original = burin_graph_get_output(find_body(self, "body"), slot);
  burin_builder_bind(&self->builder, "item", (BurinOutcome){.value = original});
  BurinDType dtype = burin_lower_require_dtype(self, "item");
  burin_lower(self, "empty = SequenceEmpty(dtype=%d)", dtype);
  if (burin_lower_has_failed(self))
    return;
  BurinType *type = burin_lower_get_type(self, "empty");
  BurinValue *before = burin_value_new_unique(self->builder.model, "collected");
  BurinValue *result = burin_value_new_unique(self->builder.model, "loop");
  burin_list_append(burin_graph_get_inputs(round), burin_declaration_new(before, type));
  burin_list_append(
      burin_graph_get_outputs(round),
      burin_declaration_new(add_pair_node(round, "SequenceInsert", before, item), type));
  burin_node_set_input(loop, 2 + slot, burin_lower_get_value(self, "empty"));
  burin_node_set_output(loop, slot, result);
  g_autofree char *name = slot > 0 ? g_strdup_printf("Y%u", slot) : g_strdup("Y");
  burin_builder_bind(&self->builder, name, (BurinOutcome){.value = result});
}

static void
map_by_loop(BurinLowering *self)
{
  BurinGraph *body = find_body(self, "body");
  burin_lower(self, "length = SequenceLength(X)");
  if (!check_ports(self, body, burin_node_get_n_inputs(self->node),
                   burin_node_get_n_outputs(self->node)))
    return;
  BurinNode *loop = burin_node_new(self->builder.model, "", "Loop");
  BurinGraph *round = burin_graph_new(self->builder.model, "body");
  burin_node_take_attribute(loop, burin_attribute_new_graph("body", round));
  burin_node_set_input(loop, 0, burin_lower_get_value(self, "length"));
  burin_list_append(burin_graph_get_nodes(burin_node_get_graph(self->node)), loop);

  BurinValue *position = burin_graph_add_body_input(round, "position", BURIN_DTYPE_INT64);
  BurinValue *going = burin_graph_add_body_input(round, "going", BURIN_DTYPE_BOOL);
  burin_list_append(burin_graph_get_outputs(round),
                    burin_declaration_new(add_pair_node(round, "Identity", going, NULL),
                                          burin_value_get_stored_type(going)));
  g_autoptr(GPtrArray) samples = dup_samples(self, round, position);
  if (burin_lower_has_failed(self))
    return;
  g_autoptr(GPtrArray) items = dup_inlined_results(body, round, samples);
  for (guint i = 0; i < items->len; i++)
    collect(self, loop, i, items->pdata[i]);
  burin_analysis_add_node(self->builder.types, loop);
  burin_lower_finally(self, "Y = Y");
}

const BurinExpansion burin_body_decompositions[] = {
    {"SequenceMap", .lower = map_by_loop},
    {"ai.onnx.preview.FlexAttention", .lower = flexible_attention},
    {NULL},
};
