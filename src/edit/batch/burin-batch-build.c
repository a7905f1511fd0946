/* Adds the nodes and constants that mends are made of, and keeps the types up to date. */
#include "edit/batch/burin-batch-private.h"

/* The first with NumPy's broadcasting, and with sizes as inputs of Reshape and Tile. */
#define MIN_OPSET 7
#define ALLOWZERO_OPSET 14

static BurinNode *
start_node(BurinBatch *self, const char *op_type, guint n_inputs, BurinValue *const *inputs)
{
  BurinNode *node = burin_graph_add_node(self->graph, self->next, op_type, n_inputs, inputs);
  if (burin_node_get_opset(node) < MIN_OPSET)
    burin_batch_refuse(self, _("mending it needs opset %d; use set-opset first"), MIN_OPSET);
  return node;
}

static BurinValue *
end_node(BurinBatch *self, BurinNode *node)
{
  burin_analysis_add_node(self->types, node);
  g_ptr_array_add(self->loose, burin_node_get_output(node, 0));
  return burin_node_get_output(node, 0);
}

BurinValue *
burin_batch_add(BurinBatch *self, const char *op_type, BurinValue *a, BurinValue *b)
{
  return end_node(self, start_node(self, op_type, b ? 2 : 1, (BurinValue *[]){a, b}));
}

BurinValue *
burin_batch_add_along(BurinBatch *self, const char *op_type, int axis, BurinValue *a, BurinValue *b)
{
  BurinNode *node = start_node(self, op_type, 2, (BurinValue *[]){a, b});
  burin_node_set_axis(node, axis);
  return end_node(self, node);
}

static void
set_ints(BurinBatch *self, BurinNode *node, const char *name, int count, const gint64 *ints)
{
  const BurinMovedOperand *moved;
  for (guint i = 0; (moved = burin_moved_operand_at(burin_node_get_op_type(node), i)); i++) {
    if (g_str_equal(moved->attribute, name) && burin_node_get_opset(node) >= moved->since) {
      burin_batch_set_input(self, node, moved->slot, burin_batch_add_ints(self, count, ints));
      return;
    }
  }
  burin_node_set_ints(node, name, count, ints);
}

BurinValue *
burin_batch_add_with_axes(BurinBatch *self, const char *op_type, BurinValue *data, int count,
                          const gint64 *axes)
{
  BurinNode *node = start_node(self, op_type, 1, &data);
  set_ints(self, node, burin_node_is(node, "Transpose") ? "perm" : "axes", count, axes);
  return end_node(self, node);
}

BurinValue *
burin_batch_add_cast(BurinBatch *self, BurinValue *value, BurinDType dtype)
{
  BurinType *type = burin_analysis_get_value_type(self->types, value);
  if (type && type->dtype == dtype)
    return value;
  BurinNode *node = start_node(self, "Cast", 1, &value);
  burin_node_take_attribute(node, burin_attribute_new_int("to", dtype));
  return end_node(self, node);
}

BurinValue *
burin_batch_add_constant(BurinBatch *self, BurinTensor *tensor)
{
  BurinValue *value = burin_graph_add_constant(self->graph, "batch_constant", tensor);
  burin_analysis_add_constant(self->types, value);
  g_ptr_array_add(self->loose, value);
  return value;
}

BurinValue *
burin_batch_add_ints(BurinBatch *self, int count, const gint64 *ints)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new_vector(BURIN_DTYPE_INT64, count, ints);
  return burin_batch_add_constant(self, tensor);
}

BurinValue *
burin_batch_join(BurinBatch *self, int count, const BurinEntrySize *sizes)
{
  BurinValue *parts[BURIN_MAX_RANK];
  gint64 constants[BURIN_MAX_RANK] = {0};
  int n_parts = 0;
  int n_constants = 0;
  for (int i = 0; i < count; i++) {
    if (!sizes[i].value) {
      constants[n_constants++] = sizes[i].constant;
      continue;
    }
    if (n_constants > 0)
      parts[n_parts++] = burin_batch_add_ints(self, n_constants, constants);
    parts[n_parts++] = sizes[i].value;
    n_constants = 0;
  }
  if (n_constants > 0 || n_parts == 0)
    parts[n_parts++] = burin_batch_add_ints(self, n_constants, constants);
  if (n_parts == 1)
    return parts[0];
  BurinNode *node = start_node(self, "Concat", n_parts, parts);
  burin_node_set_axis(node, 0);
  return end_node(self, node);
}

/* An older Reshape reads a 0 as the size that its input has there, so the input gets that 0. */
static BurinValue *
add_zeros_of_target(BurinBatch *self, BurinValue *data, int rank, BurinValue *target)
{
  gint64 row[BURIN_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++)
    row[i] = i == rank - 1 ? -1 : 1;
  BurinValue *flat = burin_batch_add(self, "Reshape", data, burin_batch_add_ints(self, rank, row));
  BurinValue *is_filled = burin_batch_add_cast(self, target, BURIN_DTYPE_BOOL);
  return burin_batch_add(self, "Tile", flat,
                         burin_batch_add_cast(self, is_filled, BURIN_DTYPE_INT64));
}

BurinValue *
burin_batch_add_reshape(BurinBatch *self, BurinValue *data, int rank, const BurinEntrySize *sizes)
{
  BurinEntrySize target[BURIN_MAX_RANK] = {{0}};
  int n_uncertain = 0;
  for (int i = 0; i < rank; i++)
    n_uncertain += sizes[i].value || sizes[i].constant == 0;
  for (int i = 0; i < rank; i++)
    target[i] = n_uncertain == 1 && (sizes[i].value || sizes[i].constant == 0)
                    ? (BurinEntrySize){.constant = -1}
                    : sizes[i];

  BurinValue *inputs[] = {data, burin_batch_join(self, rank, target)};
  gboolean allows_zero = burin_graph_get_opset(self->graph, "") >= ALLOWZERO_OPSET;
  if (n_uncertain > 1 && !allows_zero)
    inputs[0] = add_zeros_of_target(self, data, rank, inputs[1]);
  BurinNode *node = start_node(self, "Reshape", 2, inputs);
  if (n_uncertain > 1 && allows_zero)
    burin_node_take_attribute(node, burin_attribute_new_int("allowzero", 1));
  return end_node(self, node);
}

static BurinValue *
add_size_of_axis(BurinBatch *self, BurinValue *value, gint64 axis)
{
  BurinValue *shape = burin_batch_add(self, "Shape", value, NULL);
  return burin_batch_add(self, "Gather", shape, burin_batch_add_ints(self, 1, &axis));
}

BurinEntrySize
burin_batch_count_items(BurinBatch *self)
{
  /* A trial that was taken back may have made it. */
  if (!self->count_value || !burin_value_get_producer(self->count_value)) {
    const BurinBatchInput *input = &g_array_index(self->inputs, BurinBatchInput, 0);
    BurinGraph *graph = self->graph;
    BurinNode *next = self->next;
    self->graph = burin_model_get_graph(self->model);
    self->next = burin_list_at(burin_graph_get_nodes(self->graph), 0);
    self->count_value = add_size_of_axis(self, input->value, input->axis);
    self->graph = graph;
    self->next = next;
  }
  return (BurinEntrySize){.value = self->count_value};
}

static BurinEntrySize
compute(BurinBatch *self, const char *op_type, BurinEntrySize a, BurinEntrySize b)
{
  BurinValue *left = burin_batch_join(self, 1, &a);
  BurinValue *right = burin_batch_join(self, 1, &b);
  return (BurinEntrySize){.value = burin_batch_add(self, op_type, left, right)};
}

static gboolean
is_one(BurinEntrySize size)
{
  return !size.value && size.constant == 1;
}

BurinEntrySize
burin_batch_multiply(BurinBatch *self, BurinEntrySize a, BurinEntrySize b)
{
  if (is_one(a) || is_one(b))
    return is_one(a) ? b : a;
  return compute(self, "Mul", a, b);
}

BurinEntrySize
burin_batch_divide(BurinBatch *self, BurinEntrySize a, BurinEntrySize b)
{
  return is_one(b) ? a : compute(self, "Div", a, b);
}

BurinEntrySize
burin_batch_measure(BurinBatch *self, BurinValue *value, int axis)
{
  BurinItems items = burin_batch_get_items(self, value);
  BurinDim size = burin_batch_get_shape(self, value).dims[axis];
  if (burin_dim_is_constant(size))
    return (BurinEntrySize){.constant = size.value};
  BurinEntrySize whole = {
      .value = add_size_of_axis(self, value, axis + (items.kind == BURIN_ITEMS_STACKED))};
  if (items.kind == BURIN_ITEMS_MERGED && items.axis == axis)
    return burin_batch_divide(self, whole, burin_batch_count_items(self));
  return whole;
}

BurinValue *
burin_batch_add_factors(BurinBatch *self, int count, int place)
{
  BurinEntrySize factors[BURIN_MAX_RANK] = {{0}};
  for (int i = 0; i < count; i++)
    factors[i] = i == place ? burin_batch_count_items(self) : (BurinEntrySize){.constant = 1};
  return burin_batch_join(self, count, factors);
}

void
burin_batch_set_input(BurinBatch *self, BurinNode *node, guint slot, BurinValue *value)
{
  BurinValue *former = burin_node_get_input(node, slot);
  if (former == value)
    return;
  g_ptr_array_add(self->loose, former);
  burin_node_set_input(node, slot, value);
}

void
burin_batch_set_operand(BurinBatch *self, BurinNode *node, const char *name,
                        const BurinSizes *constants)
{
  gint64 ints[BURIN_MAX_RANK] = {0};
  for (int i = 0; i < constants->rank; i++)
    ints[i] = constants->dims[i].value;
  set_ints(self, node, name, constants->rank, ints);
}

void
burin_batch_become_identity(BurinBatch *self, BurinNode *node)
{
  burin_batch_set_input(self, node, 1, NULL);
  burin_node_trim_inputs(node);
  burin_node_set_attributes(node, 0, NULL);
  burin_object_set_text(node, BURIN_TEXT_OP_TYPE, "Identity");
  self->mend = _("passes all items on");
}

BurinValue *
burin_batch_detach(BurinBatch *self, BurinValue *result)
{
  BurinNode *node = burin_value_get_producer(result);
  BurinValue *inner = burin_value_new_unique(self->model, burin_value_get_name(result));
  burin_node_set_output(node, burin_value_get_producer_index(result), inner);
  burin_batch_describe_like(self, inner, result);
  g_ptr_array_add(self->loose, inner);
  self->next = burin_list_next(node);
  return inner;
}

void
burin_batch_define(BurinBatch *self, BurinValue *result, BurinValue *computed)
{
  BurinItems items = burin_batch_get_items(self, computed);
  if (!burin_value_get_producer(computed) || burin_value_get_n_uses(computed) > 0 ||
      computed == self->count_value)
    computed = burin_batch_add(self, "Identity", computed, NULL);
  BurinNode *producer = burin_value_get_producer(computed);
  burin_node_set_output(producer, burin_value_get_producer_index(computed), result);
  if (burin_items_are_held(items))
    burin_batch_describe_like(self, result, computed);
  else
    burin_analysis_add_node(self->types, producer);
  burin_batch_set_items(self, result, items);
}

void
burin_batch_feed(BurinBatch *self, BurinDeclaration *output, BurinValue *value)
{
  if (burin_declaration_get_value(output) == value)
    return;
  g_ptr_array_add(self->loose, burin_declaration_get_value(output));
  burin_output_feed(output, value);
  burin_batch_describe_like(self, burin_declaration_get_value(output), value);
}
