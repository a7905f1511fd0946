/* Threads a value out through If, Loop, Scan and function calls. */

#include "run/runtimes/burin-hoist.h"

#include <glib/gi18n-lib.h>

#define LOOP_CONTROL_INPUTS 2 /* the count and the condition */
#define FIRST_OPSET_TO_COUNT_BACKWARDS 11
#define OPSET_FOR_IDENTITY 16

/* One step inwards. */
typedef struct {
  BurinNode *node;
  BurinGraph *inside;
} HoistStep;

typedef struct {
  BurinModel *model;
  BurinValue *value;
  BurinDType dtype;
  gboolean has_known_shape;
  GArray *steps; /* from the main graph to the value's */
} Hoist;

static BurinValue *
new_value(BurinModel *model)
{
  g_autofree char *stem = g_strdup_printf("burin_%u", burin_model_get_n_ids(model));
  g_autofree char *name = burin_model_dup_unique_name(model, stem);
  return burin_value_new(model, name);
}

/* A model of ai.onnx.ml alone, or a function of other functions, need not import the standard. */
static void
import_standard(BurinGraph *graph)
{
  BurinModel *model = burin_object_get_model(graph);
  BurinFunction *function = burin_graph_get_function(graph);
  if (burin_graph_get_opset(graph, "") != 0)
    return;
  int version = burin_graph_get_opset(burin_model_get_graph(model), "");
  g_autoptr(BurinEntries) opsets = burin_entries_with(
      function != NULL ? burin_function_get_opsets(function) : burin_model_get_opsets(model),
      (BurinEntry){.key = "", .number = version != 0 ? version : OPSET_FOR_IDENTITY});
  if (function != NULL)
    burin_function_set_opsets(function, opsets);
  else
    burin_model_set_opsets(model, opsets);
}

static BurinNode *
add_node(BurinGraph *graph, guint position, const char *op_type)
{
  BurinModel *model = burin_object_get_model(graph);
  BurinNode *node = burin_node_new(model, "", op_type);
  import_standard(graph);
  burin_node_set_output(node, 0, new_value(model));
  burin_list_insert(burin_graph_get_nodes(graph), position, node);
  return node;
}

static BurinNode *
append_node(BurinGraph *graph, const char *op_type, BurinValue *input)
{
  BurinNode *node = add_node(graph, burin_list_length(burin_graph_get_nodes(graph)), op_type);
  burin_node_set_input(node, 0, input);
  return node;
}

BurinValue *
burin_graph_pass_on(BurinGraph *graph, BurinValue *value)
{
  return burin_node_get_output(append_node(graph, "Identity", value), 0);
}

static BurinValue *
add_constant(BurinGraph *graph, BurinTensor *tensor)
{
  BurinNode *node = add_node(graph, 0, "Constant");
  burin_node_take_attribute(node, burin_attribute_new_tensor("value", tensor));
  return burin_node_get_output(node, 0);
}

static BurinValue *
or_stand_in(Hoist *self, BurinGraph *graph, BurinValue *value)
{
  static const gint64 dims[] = BURIN_STAND_IN_DIMS;
  if (value != NULL)
    return value;
  g_autoptr(BurinTensor) empty = burin_tensor_new(self->dtype, G_N_ELEMENTS(dims), dims, NULL);
  return add_constant(graph, empty);
}

static void
declare(Hoist *self, BurinList *list, guint position, BurinValue *value)
{
  g_autoptr(BurinType) type = burin_type_new_tensor(self->dtype, -1, NULL);
  burin_list_insert(list, position, burin_declaration_new(value, type));
}

/* Makes a new output of @node at @position, where its graphs have one more than they had. */
static BurinValue *
insert_result(BurinNode *node, guint position)
{
  BurinModel *model = burin_object_get_model(node);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  for (guint i = 0; i < MAX(position, burin_node_get_n_outputs(node)); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    g_ptr_array_add(outputs, output != NULL ? output : new_value(model));
  }
  g_ptr_array_insert(outputs, (int)position, new_value(model));
  burin_node_set_outputs(node, outputs->len, (BurinValue **)outputs->pdata);
  return outputs->pdata[position];
}

static guint
count_outputs(BurinGraph *graph)
{
  return burin_list_length(burin_graph_get_outputs(graph));
}

static BurinValue *hoist_from(Hoist *self, guint depth, BurinValue *earlier);

static BurinValue *
through_if(Hoist *self, const HoistStep *step, guint depth, BurinValue *earlier)
{
  guint position = count_outputs(step->inside);
  BurinGraph *branch;
  for (guint i = 0; (branch = burin_node_get_subgraph(step->node, i)) != NULL; i++) {
    BurinValue *result = branch == step->inside ? hoist_from(self, depth + 1, earlier)
                                                : or_stand_in(self, branch, earlier);
    declare(self, burin_graph_get_outputs(branch), count_outputs(branch),
            burin_graph_pass_on(branch, result));
  }
  return insert_result(step->node, position);
}

/* As one more carried value, since its shape may change from one iteration to the next. */
static BurinValue *
through_loop(Hoist *self, const HoistStep *step, guint depth, BurinValue *earlier)
{
  BurinList *inputs = burin_graph_get_inputs(step->inside);
  guint n_carried = burin_list_length(inputs) - LOOP_CONTROL_INPUTS;
  BurinValue *carried = new_value(self->model);
  declare(self, inputs, burin_list_length(inputs), carried);
  burin_node_set_input(step->node, LOOP_CONTROL_INPUTS + n_carried,
                       or_stand_in(self, burin_node_get_graph(step->node), earlier));
  declare(self, burin_graph_get_outputs(step->inside), 1 + n_carried,
          burin_graph_pass_on(step->inside, hoist_from(self, depth + 1, carried)));
  return insert_result(step->node, n_carried);
}

static void
append_zero(BurinNode *node, const char *name)
{
  BurinAttribute *list = burin_node_find_attribute(node, name);
  if (list == NULL || burin_attribute_get_ints(list) == NULL)
    return;
  guint count = burin_attribute_get_count(list);
  g_autofree gint64 *items = g_new0(gint64, count + 1);
  memcpy(items, burin_attribute_get_ints(list), count * sizeof *items);
  burin_node_take_attribute(node,
                            burin_attribute_new(name, BURIN_ATTRIBUTE_INTS, count + 1, items));
}

/* As one more scan output, of which the last row is taken. */
static BurinValue *
through_scan(Hoist *self, const HoistStep *step, guint depth)
{
  guint position = count_outputs(step->inside);
  declare(self, burin_graph_get_outputs(step->inside), position,
          burin_graph_pass_on(step->inside, hoist_from(self, depth + 1, NULL)));
  append_zero(step->node, "scan_output_axes");
  append_zero(step->node, "scan_output_directions");
  BurinGraph *graph = burin_node_get_graph(step->node);
  g_autoptr(BurinTensor) last = burin_tensor_new_scalar(BURIN_DTYPE_INT64, -1);
  BurinNode *gather = append_node(graph, "Gather", insert_result(step->node, position));
  burin_node_set_input(gather, 1, add_constant(graph, last));
  return burin_node_get_output(gather, 0);
}

/* The calls of a function, with the last that runs in a graph after the others there. */
static GPtrArray *
dup_calls(BurinModel *model, BurinFunction *function)
{
  GPtrArray *calls = g_ptr_array_new();
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graphs->pdata[i], NULL);
    for (guint j = 0; j < nodes->len; j++)
      if (burin_node_get_callee(nodes->pdata[j]) == function)
        g_ptr_array_add(calls, nodes->pdata[j]);
  }
  return calls;
}

static BurinValue *
through_call(Hoist *self, const HoistStep *step, guint depth)
{
  guint position = count_outputs(step->inside);
  BurinValue *result = burin_graph_pass_on(step->inside, hoist_from(self, depth + 1, NULL));
  burin_list_append(burin_graph_get_outputs(step->inside), burin_declaration_new(result, NULL));
  g_autoptr(GPtrArray) calls = dup_calls(self->model, burin_node_get_callee(step->node));
  for (guint i = 0; i < calls->len; i++)
    insert_result(calls->pdata[i], position);
  return burin_node_get_output(step->node, position);
}

/* The value, as the graph at @depth can have it. Where it is not computed, that is @earlier, from
 * an earlier iteration; or the stand-in, if that is NULL. */
static BurinValue *
hoist_from(Hoist *self, guint depth, BurinValue *earlier)
{
  if (depth == self->steps->len)
    return self->value;
  const HoistStep *step = &g_array_index(self->steps, HoistStep, depth);
  if (burin_node_is(step->node, "If"))
    return through_if(self, step, depth, earlier);
  if (burin_node_is(step->node, "Loop"))
    return through_loop(self, step, depth, earlier);
  if (burin_node_is(step->node, "Scan"))
    return through_scan(self, step, depth);
  return through_call(self, step, depth);
}

static const char *
find_call(Hoist *self, HoistStep *step)
{
  g_autoptr(GPtrArray) calls = dup_calls(self->model, burin_graph_get_function(step->inside));
  if (calls->len == 0)
    return _("nothing calls its function");
  step->node = calls->pdata[calls->len - 1];
  if (burin_node_get_graph(calls->pdata[0]) != burin_node_get_graph(step->node))
    return _("its function is called from several graphs. Inline the call that you mean");
  return NULL;
}

static gboolean
may_change_shapes(BurinGraph *body)
{
  static const char *const by_data[] = {
      "Compress", "NonMaxSuppression", "NonZero", "Range", "Unique", NULL};
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(body))
    if (g_strv_contains(by_data, burin_node_get_op_type(node)))
      return TRUE;
  return FALSE;
}

static const char *
check_owner(Hoist *self, const HoistStep *step)
{
  gboolean is_loop =
      burin_node_is(step->node, "Loop") &&
      count_outputs(step->inside) + 1 >=
          MAX(burin_list_length(burin_graph_get_inputs(step->inside)), LOOP_CONTROL_INPUTS) &&
      burin_graph_get_input(step->inside, 1) != NULL;
  /* The rows of a scan output are of one shape, and a stand-in has another. */
  gboolean is_scan = burin_node_is(step->node, "Scan") && self->steps->len == 0 &&
                     burin_node_get_opset(step->node) >= FIRST_OPSET_TO_COUNT_BACKWARDS &&
                     (self->has_known_shape || !may_change_shapes(step->inside));
  /* ONNX Runtime has no Identity, If or Loop for types that are smaller than a byte. */
  gboolean is_packed = self->dtype != BURIN_DTYPE_UNDEFINED && self->dtype != BURIN_DTYPE_STRING &&
                       burin_dtype_bits(self->dtype) < 8;
  if (is_packed || (!is_loop && !is_scan && !burin_node_is(step->node, "If")))
    return _("the node around it has no way to give it out");
  if (self->dtype == BURIN_DTYPE_UNDEFINED)
    return _("it lies in a subgraph, and is not known to be a tensor of one element type");
  return NULL;
}

BurinValue *
burin_value_hoist(BurinValue *value, BurinType *type, const char **obstacle)
{
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(HoistStep));
  Hoist self = {
      .model = burin_object_get_model(value),
      .value = value,
      .dtype = burin_type_is_tensor(type) ? type->dtype : BURIN_DTYPE_UNDEFINED,
      .has_known_shape = burin_type_is_resolved(type),
      .steps = steps,
  };
  BurinGraph *graph = burin_value_get_graph(value);
  while (graph != burin_model_get_graph(self.model)) {
    HoistStep step = {.node = burin_graph_get_owner(graph), .inside = graph};
    if (steps->len > BURIN_MAX_NESTING)
      *obstacle = _("its function is recursive");
    else
      *obstacle = step.node != NULL ? check_owner(&self, &step) : find_call(&self, &step);
    if (*obstacle != NULL)
      return NULL;
    g_array_prepend_val(steps, step);
    graph = burin_node_get_graph(step.node);
  }
  return hoist_from(&self, 0, NULL);
}
