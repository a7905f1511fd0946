/* Rules that work out ahead of time what does not depend on the inputs. */
#include "edit/passes/burin-rewrite.h"

/* Whether it is one of ONNX Runtime's that make floats of packed weights, such as MatMulNBits. */
static gboolean
unpacks_weights(BurinRewrite *self, BurinNode *node)
{
  BurinType *result = burin_rewrite_type(self, burin_node_get_output(node, 0));
  if (burin_node_get_signature(node) || !result || !burin_dtype_is_float(result->dtype))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinType *type = burin_rewrite_type(self, burin_node_get_input(node, i));
    if (type && type->dtype && burin_dtype_bits(type->dtype) <= 8)
      return TRUE;
  }
  return FALSE;
}

static gboolean
widens_quantised(BurinRewrite *self, BurinNode *node)
{
  BurinType *type = burin_rewrite_type(self, burin_node_get_input(node, 0));
  /* The standard's, and ONNX Runtime's of the same names. */
  const char *op_type = burin_node_get_op_type(node);
  return g_str_equal(op_type, "DequantizeLinear") || g_str_equal(op_type, "QuantizeLinear") ||
         (burin_node_is(node, "Cast") && type && type->dtype != BURIN_DTYPE_BOOL &&
          burin_dtype_bits(type->dtype) <= 8 && type->rank > 0 &&
          burin_dtype_is_float(burin_node_get_int(node, "to", 0)));
}

/* The most bytes that the results may take: the cap, and the constants that go with the node. */
static gint64
get_allowance(BurinRewrite *self, BurinNode *node)
{
  gint64 allowance = MIN(burin_rewrite_get_number(self, "max-growth"), G_MAXINT64 / 2);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(input);
    if (input && !weight)
      return -1;
    if (weight && burin_value_get_n_uses(input) == 1 && !burin_weight_is_sparse(weight))
      allowance += burin_weight_get_bytes(weight);
  }
  return allowance;
}

static double
estimate_bytes(BurinRewrite *self, BurinNode *node)
{
  double bytes = 0;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinType *type = burin_rewrite_type(self, burin_node_get_output(node, i));
    BurinDim count = burin_type_count(type);
    if (type && burin_dim_is_constant(count))
      bytes += (double)count.value * (double)burin_dtype_size(type->dtype);
  }
  return bytes;
}

static void
free_datum(gpointer datum)
{
  if (datum)
    burin_datum_unref(datum);
}

/* A tensor for each output, or NULL. */
static GPtrArray *
dup_evaluated(BurinRewrite *self, BurinNode *node)
{
  gint64 allowance = get_allowance(self, node);
  if (allowance < 0 || burin_node_get_subgraph(node, 0) || burin_node_get_callee(node))
    return NULL;
  if (estimate_bytes(self, node) > (double)allowance) {
    burin_rewrite_decline(self, node, _("its result passes max-growth"));
    return NULL;
  }
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_datum);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(free_datum);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(burin_node_get_input(node, i));
    g_ptr_array_add(inputs, weight ? burin_weight_load(weight, NULL) : NULL);
    if (weight && !inputs->pdata[i])
      return NULL;
  }
  g_ptr_array_set_size(outputs, burin_node_get_n_outputs(node));
  if (!burin_evaluate_node(node, (BurinDatum **)inputs->pdata, (BurinDatum **)outputs->pdata, NULL))
    return NULL;
  for (guint i = 0; i < outputs->len; i++) {
    if (burin_node_get_output(node, i) && !burin_datum_as_tensor(outputs->pdata[i]))
      return NULL;
    allowance -= outputs->pdata[i] ? (gint64)burin_datum_get_bytes(outputs->pdata[i]) : 0;
  }
  return allowance >= 0 ? g_steal_pointer(&outputs) : NULL;
}

/* Shape arithmetic that inference has followed, although the node's inputs are not constants. */
static GPtrArray *
dup_proven(BurinRewrite *self, BurinNode *node)
{
  BurinValue *value = burin_node_get_output(node, 0);
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(burin_analysis_get_fact(self->types, value),
                                                        BURIN_MAX_SYMBOLIC_CONTENT);
  if (!tensor || burin_node_get_n_outputs(node) != 1 || burin_node_get_subgraph(node, 0))
    return NULL;
  GPtrArray *outputs = g_ptr_array_new_with_free_func(free_datum);
  g_ptr_array_add(outputs, g_steal_pointer(&tensor));
  return outputs;
}

static void
define(BurinRewrite *self, BurinGraph *graph, BurinValue *value, BurinWeight *weight)
{
  /* Some runtimes want each output of a graph to come from a node. */
  if (burin_value_get_output(value))
    burin_graph_add_constant_node(graph, value, weight);
  else
    burin_graph_define_constant(graph, value, weight);
  burin_analysis_add_constant(self->types, value);
}

static gboolean
fold_constant_node(BurinRewrite *self, BurinNode *node)
{
  BurinValue *value = burin_node_get_output(node, 0);
  BurinGraph *graph = burin_node_get_graph(node);
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (!weight || burin_graph_get_function(graph) || burin_value_get_output(value) ||
      burin_weight_is_sparse(weight))
    return FALSE;
  burin_rewrite_note(self, node, _("becomes an initializer"));
  burin_model_raise_ir_version(self->model, 4);
  burin_node_remove(node);
  define(self, graph, value, weight);
  return TRUE;
}

static gboolean
can_be_constant_node(BurinRewrite *self, BurinNode *node, BurinValue *value)
{
  const BurinSignature *constant =
      burin_signature_lookup("", "Constant", burin_graph_get_opset(burin_node_get_graph(node), ""));
  return !value ||
         !(burin_value_get_output(value) || burin_graph_get_function(burin_node_get_graph(node))) ||
         (constant &&
          burin_type_set_allows(constant->outputs[0].types, burin_rewrite_type(self, value)));
}

gboolean
burin_rule_fold(BurinRewrite *self, BurinNode *node)
{
  if (burin_node_is(node, "Constant"))
    return fold_constant_node(self, node);
  if (burin_node_is_random(node) || widens_quantised(self, node) || unpacks_weights(self, node))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (!can_be_constant_node(self, node, burin_node_get_output(node, i)))
      return FALSE;
  g_autoptr(GPtrArray) results = dup_proven(self, node);
  results = results ? results : dup_evaluated(self, node);
  if (!results)
    return FALSE;
  BurinGraph *graph = burin_node_get_graph(node);
  burin_rewrite_note(self, node, _("becomes a constant"));
  burin_model_raise_ir_version(self->model, 4);
  burin_node_remove_with_sources(node);
  for (guint i = 0; i < results->len; i++) {
    BurinValue *value = burin_node_get_output(node, i);
    g_autoptr(BurinWeight) weight =
        value && burin_value_get_n_uses(value) ? burin_weight_new(results->pdata[i]) : NULL;
    if (weight)
      define(self, graph, value, weight);
  }
  return TRUE;
}

static gboolean
is_copy_of(BurinDim size, const BurinType *from, int axis)
{
  return from && axis < from->rank && burin_dim_is_known(size) &&
         burin_dim_same(size, from->dims[axis]);
}

/* The entries of a Reshape's target, as far as they are known. Returns how many, or -1. */
static int
read_target(BurinRewrite *self, BurinNode *node, BurinDim *entries)
{
  BurinFact *given = burin_analysis_get_fact(self->types, burin_node_get_input(node, 1));
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(given, BURIN_MAX_RANK);
  if (!burin_node_is(node, "Reshape") || !given || (!tensor && !given->content))
    return -1;
  gint64 count = burin_type_count(given->type).value;
  for (int i = 0; i < MIN(count, BURIN_MAX_RANK); i++)
    entries[i] = tensor ? burin_dim(burin_tensor_get_int(tensor, i)) : given->content[i];
  return count <= BURIN_MAX_RANK ? count : -1;
}

gboolean
burin_rewrite_find_reshape_target(BurinRewrite *self, BurinNode *node, BurinValue *source,
                                  gint64 *target)
{
  const BurinType *from = burin_rewrite_type(self, source);
  const BurinType *to = burin_rewrite_type(self, burin_node_get_output(node, 0));
  BurinDim entries[BURIN_MAX_RANK];
  int wildcard =
      burin_node_get_int(node, "allowzero", 0) ? -1 : read_target(self, node, entries) - 1;
  while (wildcard >= 0 && !burin_dim_is(entries[wildcard], -1))
    wildcard--;
  if (!to || to->rank < 0)
    return FALSE;

  int n_open = 0;
  gboolean others_may_be_empty = FALSE;
  for (int i = 0; i < to->rank; i++) {
    BurinDim size = to->dims[i];
    if (is_copy_of(size, from, i) && !burin_dim_is_constant(size))
      target[i] = 0;
    else if (burin_dim_is_constant(size) && size.value > 0)
      target[i] = size.value;
    else
      target[i] = -1;
    n_open += target[i] < 0;
    /* Without allowzero, a -1 fails beside a size of 0. So the node's own rules those out. */
    gboolean is_ruled_out = wildcard >= 0 && i != wildcard;
    if (target[i] == 0 && !is_ruled_out && burin_dim_equal(size, burin_dim(0)) != BURIN_NO)
      others_may_be_empty = TRUE;
  }
  return n_open == 0 || (n_open == 1 && !others_may_be_empty);
}

/* Sizes that the data has already need not be asked for. */
static gboolean
find_expand_target(const BurinType *from, const BurinType *to, gint64 *target)
{
  if (!from || !to || from->rank < 0 || to->rank < from->rank)
    return FALSE;
  for (int i = 0; i < to->rank; i++) {
    int axis = i + from->rank - to->rank;
    gboolean has_it = axis >= 0 && is_copy_of(to->dims[i], from, axis);
    if (!has_it && !burin_dim_is_constant(to->dims[i]))
      return FALSE;
    target[i] = has_it ? 1 : to->dims[i].value;
  }
  return TRUE;
}

gboolean
burin_rule_fold_shapes(BurinRewrite *self, BurinNode *node)
{
  gboolean is_reshape = burin_node_is(node, "Reshape");
  BurinValue *data = burin_node_get_input(node, 0);
  BurinType *from = burin_rewrite_type(self, data),
            *to = burin_rewrite_type(self, burin_node_get_output(node, 0));
  gint64 target[BURIN_MAX_RANK];
  if (!is_reshape && !burin_node_is(node, "Expand"))
    return FALSE;
  g_autoptr(BurinWeight) constant = burin_value_dup_constant(burin_node_get_input(node, 1));
  BurinFact *given = burin_analysis_get_fact(self->types, burin_node_get_input(node, 1));
  if (constant || !given || !given->content)
    return FALSE;
  if (is_reshape ? !burin_rewrite_find_reshape_target(self, node, data, target)
                 : !find_expand_target(from, to, target))
    return FALSE;
  burin_node_become(
      node, is_reshape ? "Reshape" : "Expand", 2,
      (BurinValue *[]){data, burin_rewrite_ints(self, node, "shape", to->rank, target)});
  return burin_rewrite_note(self, node, _("gets a constant shape"));
}
