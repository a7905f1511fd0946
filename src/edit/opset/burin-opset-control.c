/* Rules for the operators that hold graphs, and for sequences and optional values. */
#include "edit/opset/burin-opset-rules.h"

static void
rename_attribute(BurinNode *node, const char *name, const char *new_name)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  if (attribute)
    burin_node_take_attribute(node, burin_attribute_new_renamed(attribute, new_name));
  burin_node_remove_attribute(node, name);
}

/* The item is scanned up to its @length, and its results are filled up with zeros. */
static void
stop_at_length(BurinLowering *self, BurinValue *length, guint n_states)
{
  BurinNode *scan = self->node;
  BurinLowering item;
  GError *error = NULL;
  burin_lowering_begin(&item, scan, NULL, &self->builder);
  burin_builder_bind(&item.builder, "length", (BurinOutcome){.value = length});
  burin_lower(&item,
              "steps = Range(0, length, 1)\n"
              "missing = Gather(Shape(x%u), [0]) - length",
              n_states);
  for (guint i = n_states; i < burin_node_get_n_inputs(scan); i++)
    burin_lower_input(&item, i, "Gather(x%u, steps)", i);
  for (guint i = n_states; i < burin_node_get_n_outputs(scan); i++)
    burin_lower_output(
        &item, i,
        "Concat(Y, Expand(CastLike(0, Y),\n"
        "                 Concat(missing, Slice(Shape(Y), [1], [%d]), axis=0)), axis=0)",
        BURIN_MAX_RANK);
  if (!burin_lowering_end(&item, &error))
    burin_scanner_fail_from(&self->scanner, NULL, error);
}

/* Version 8 has a batch axis before all others, so the node goes into a Scan over that axis. */
static void
scan_up_9(BurinLowering *self)
{
  BurinNode *scan = self->node;
  BurinModel *model = self->builder.model;
  guint n_inputs = burin_node_get_n_inputs(scan);
  gint64 n_states = (gint64)n_inputs - 1 - burin_node_get_int(scan, "num_scan_inputs", 0);
  if (n_states < 0 || n_states >= n_inputs) {
    burin_lower_refuse_operand(self, "num_scan_inputs");
    return;
  }
  BurinGraph *body = burin_graph_new(model, "batch_item");
  BurinNode *batch = burin_graph_add_node(burin_node_get_graph(scan), scan, "Scan", 0, NULL);
  burin_node_take_attribute(batch, burin_attribute_new_graph("body", body));
  burin_node_remove(scan);
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = burin_node_get_input(scan, 0) ? 0 : 1; i < n_inputs; i++) {
    burin_node_set_input(batch, items->len, burin_node_get_input(scan, i));
    g_ptr_array_add(items, burin_graph_add_body_input(body, "item", BURIN_DTYPE_UNDEFINED));
  }
  burin_node_take_attribute(batch, burin_attribute_new_int("num_scan_inputs", items->len));
  BurinValue *length = burin_node_get_input(scan, 0) ? g_ptr_array_steal_index(items, 0) : NULL;
  burin_node_set_inputs(scan, items->len, (BurinValue **)items->pdata);
  for (guint i = 0; i < burin_node_get_n_outputs(scan); i++) {
    BurinValue *output = burin_node_get_output(scan, i);
    BurinValue *result = burin_value_new_unique(model, "item_result");
    burin_node_set_output(batch, i, output ? output : burin_value_new_unique(model, "unused"));
    burin_node_set_output(scan, i, result);
    burin_list_append(burin_graph_get_outputs(body), burin_declaration_new(result, NULL));
  }
  rename_attribute(scan, "directions", "scan_input_directions");
  burin_list_append(burin_graph_get_nodes(body), scan);
  burin_analysis_add_node(self->builder.types, batch);
  if (length)
    stop_at_length(self, length, (guint)n_states);
}

static gboolean
is_all_zeros(BurinLowering *self, const char *name)
{
  BurinTensor *list = burin_lower_get_tensor(self, name);
  for (gint64 i = 0; list && i < list->count; i++)
    if (burin_tensor_get_int(list, i) != 0)
      return FALSE;
  return TRUE;
}

/* The node works on a batch of one. */
static void
scan_down_9(BurinLowering *self)
{
  static const char *const newer[] = {"scan_input_axes", "scan_output_axes",
                                      "scan_output_directions"};
  for (guint i = 0; i < G_N_ELEMENTS(newer); i++) {
    if (!is_all_zeros(self, newer[i]))
      burin_lower_refuse_operand(self, newer[i]);
    burin_node_remove_attribute(self->node, newer[i]);
  }
  rename_attribute(self->node, "scan_input_directions", "directions");
  for (guint i = burin_node_get_n_inputs(self->node); i-- > 0;)
    burin_lower_input(self, i + 1, "Unsqueeze(x%u, [0])", i);
  burin_node_set_input(self->node, 0, NULL);
  for (guint i = 0; i < burin_node_get_n_outputs(self->node); i++)
    burin_lower_output(self, i, "Squeeze(Y, [0])");
}

/* The axes are for the last of the body's inputs, or of its outputs, which lack the scanned axis.
 */
static void
count_scan_axes_from_start(BurinLowering *self, const char *name, BurinList *entries)
{
  g_autoptr(GArray) axes = burin_node_dup_operand_ints(self->node, name, NULL);
  guint count = burin_list_length(entries);
  if (!axes || axes->len == 0 || axes->len > count)
    return;
  for (guint i = 0; i < axes->len; i++) {
    BurinValue *item = burin_declaration_get_value(burin_list_at(entries, count - axes->len + i));
    burin_builder_bind(&self->builder, "item", (BurinOutcome){.value = item});
    gint64 *axis = &g_array_index(axes, gint64, i);
    if (*axis < 0)
      *axis += burin_lower_require_rank(self, "item") + 1;
  }
  burin_node_set_ints(self->node, name, axes->len, (gint64 *)(gpointer)axes->data);
}

static void
scan_down_11(BurinLowering *self)
{
  BurinGraph *body = burin_node_get_subgraph(self->node, 0);
  if (!body)
    return;
  count_scan_axes_from_start(self, "scan_input_axes", burin_graph_get_inputs(body));
  count_scan_axes_from_start(self, "scan_output_axes", burin_graph_get_outputs(body));
}

/* Before version 11 the branches must give the same shapes. */
static void
if_down(BurinLowering *self)
{
  BurinGraph *first = burin_node_get_subgraph(self->node, 0);
  BurinGraph *second = burin_node_get_subgraph(self->node, 1);
  for (guint i = 0; second && burin_graph_get_output(first, i); i++) {
    g_autoptr(BurinType) both = NULL;
    if (!burin_type_unify(burin_builder_get_type(&self->builder, burin_graph_get_output(first, i)),
                          burin_builder_get_type(&self->builder, burin_graph_get_output(second, i)),
                          &both))
      burin_lower_refuse(self, _("its branches give different shapes, which needs opset 11"));
  }
}

/* Runtimes infer less at older opsets, and need the shapes that a Scan's body gives. */
static void
store_body_shapes(BurinLowering *self)
{
  BurinGraph *body = burin_node_get_subgraph(self->node, 0);
  if (!body || burin_graph_get_function(body))
    return;
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(body)) {
    BurinType *stored = burin_declaration_get_stored_type(output);
    BurinType *proven = burin_builder_get_type(&self->builder, burin_declaration_get_value(output));
    if ((!stored || stored->rank < 0) && proven && proven->dtype)
      burin_declaration_store_fixed_sizes(output, proven);
  }
}

/* The body's inputs become items of the sequences, or the tensors themselves. */
static void
feed_body_from_inputs(BurinLowering *self, BurinGraph *body)
{
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(body))
    g_ptr_array_add(items, burin_declaration_get_value(input));
  burin_list_assign(burin_graph_get_inputs(body), none);
  BurinValue *step = burin_graph_add_body_input(body, "step", BURIN_DTYPE_INT64);
  for (guint i = 0; i < items->len; i++) {
    BurinValue *source = burin_node_get_input(self->node, i);
    BurinType *type = burin_builder_get_type(&self->builder, source);
    gboolean is_sequence = i == 0 || (type && type->kind == BURIN_KIND_SEQUENCE);
    if (i > 0 && !type)
      burin_lower_refuse_operand(self, "additional_inputs");
    BurinNode *pick = burin_graph_add_node(body, NULL, is_sequence ? "SequenceAt" : "Identity",
                                           is_sequence ? 2 : 1, (BurinValue *[]){source, step});
    burin_node_set_output(pick, 0, items->pdata[i]);
  }
}

static BurinDeclaration *
new_body_output(BurinGraph *body, const char *op_type, guint n_inputs, BurinValue *const *inputs)
{
  BurinNode *node = burin_graph_add_node(body, NULL, op_type, n_inputs, inputs);
  return burin_declaration_new(burin_node_get_output(node, 0), NULL);
}

/* A Loop takes the body over, and carries a growing sequence for each of its results. */
static void
map_by_looping(BurinLowering *self)
{
  BurinGraph *body = burin_node_get_subgraph(self->node, 0);
  if (!body)
    return;
  feed_body_from_inputs(self, body);
  BurinValue *going = burin_graph_add_body_input(body, "going", BURIN_DTYPE_BOOL);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  g_ptr_array_add(outputs, new_body_output(body, "Identity", 1, &going));
  burin_lower(self, "count = SequenceLength(X)");
  burin_node_set_inputs(self->node, 0, NULL);
  burin_lower_input(self, 0, "count");
  burin_lower_input(self, 1, "true");
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(body)) {
    BurinValue *result = burin_declaration_get_value(output);
    BurinValue *so_far = burin_graph_add_body_input(body, "so_far", BURIN_DTYPE_UNDEFINED);
    burin_builder_bind(&self->builder, "result", (BurinOutcome){.value = result});
    burin_lower_input(self, outputs->len + 1, "SequenceEmpty(dtype=%d)",
                      burin_lower_require_dtype(self, "result"));
    g_ptr_array_add(outputs,
                    new_body_output(body, "SequenceInsert", 2, (BurinValue *[]){so_far, result}));
  }
  burin_list_assign(burin_graph_get_outputs(body), outputs);
  burin_object_set_text(self->node, BURIN_TEXT_OP_TYPE, "Loop");
}

/* An older Identity takes only tensors. */
static void
bypass(BurinLowering *self)
{
  BurinValue *input = burin_node_get_input(self->node, 0);
  BurinValue *output = burin_node_get_output(self->node, 0);
  BurinType *type = burin_lower_get_type(self, "X");
  if (input && output && !burin_value_get_output(output)) {
    burin_value_replace_in_nodes(output, input, NULL);
    burin_node_remove(self->node);
  } else if (type && type->kind == BURIN_KIND_SEQUENCE && type->item && type->item->dtype) {
    burin_lower_finally(self, "Y = SequenceErase(SequenceInsert(X, Cast(0, to=%d)))",
                        type->item->dtype);
  }
}

/* Since version 18 these also take what is not optional. */
static void
skip_optional(BurinLowering *self)
{
  BurinType *type = burin_lower_get_type(self, "X");
  gboolean is_given = burin_lower_has(self, "X");
  if (is_given && (!type || type->kind == BURIN_KIND_OPTIONAL))
    return;
  if (burin_node_is(self->node, "OptionalGetElement"))
    burin_lower_finally(self, "Y = X");
  else
    burin_lower_finally(self, "Y = %s", is_given ? "true" : "false");
}

const BurinOpsetRule burin_control_opset_rules[] = {
    {"Scan", 9, .up = scan_up_9, .down = scan_down_9},
    {"If", 11, .down = if_down},
    {"Scan", 11, .down = scan_down_11},
    {"Identity", 14, .instead = bypass},
    {"Identity", 16, .instead = bypass},
    {"Scan", 16, .down = store_body_shapes},
    {"SequenceMap", 17, .down = map_by_looping},
    {"Optional*Element", 18, .down = skip_optional},
    {NULL},
};
