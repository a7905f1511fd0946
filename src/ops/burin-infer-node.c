/* One node's facts: its rule, then its content as far as that can be followed. */

#include "ops/call/burin-ratios.h"
#include "ops/burin-operator.h"

#define MAX_FOLDED_ELEMENTS 1024
#define MAX_FOLDING_WORK 65536

/* -1 when unknown. */
static gint64
count_of(const BurinOperand *operand)
{
  BurinDim count =
      operand->rank < 0 ? burin_dim_unknown() : burin_product(operand->rank, operand->dims);
  return burin_dim_is_constant(count) ? count.value : -1;
}

static gboolean
holds_sizes(const BurinOperand *operand)
{
  gint64 count = count_of(operand);
  return count >= 0 && count <= BURIN_MAX_SYMBOLIC_CONTENT &&
         (burin_dtype_is_integer(operand->dtype) || operand->dtype == BURIN_DTYPE_BOOL) &&
         operand->dtype != BURIN_DTYPE_UINT64;
}

/* Runs the kernel in a call of its own. The results belong to @c; NULL if there are none. */
static BurinDatum **
evaluate(BurinCall *c, BurinDatum *const *inputs)
{
  BurinCall *inner = burin_own(c, burin_call_new(), (GDestroyNotify)burin_call_free);
  BurinDatum **outputs = burin_new0(c, BurinDatum *, c->n_outputs);
  GError *error = NULL;
  inner->element_limit = MAX_FOLDING_WORK;
  if (burin_call_start(inner, c->operation, inputs, outputs, NULL, &error) != BURIN_CALL_DONE) {
    if (g_error_matches(error, BURIN_ERROR, BURIN_ERROR_INVALID))
      burin_raise(c, error);
    g_clear_error(&error);
    return NULL;
  }
  for (int i = 0; i < c->n_outputs; i++)
    burin_own(c, outputs[i], (GDestroyNotify)burin_datum_unref);
  return outputs;
}

static gboolean
fold(BurinCall *c)
{
  for (int i = 0; i < c->n_outputs; i++)
    if (count_of(&c->out[i]) > MAX_FOLDED_ELEMENTS || !c->out[i].dtype)
      return FALSE;
  for (int i = 0; i < c->n_inputs; i++) {
    const BurinFact *fact = c->in[i].fact;
    if (c->in[i].present &&
        (!fact || !(fact->tensor || fact->weight) || count_of(&c->in[i]) > MAX_FOLDED_ELEMENTS))
      return FALSE;
  }
  BurinDatum **inputs = burin_new(c, BurinDatum *, c->n_inputs);
  for (int i = 0; i < c->n_inputs; i++) {
    inputs[i] = BURIN_DATUM(burin_tensor(c, i));
    if (c->in[i].present && inputs[i] == NULL)
      return FALSE;
  }
  BurinDatum **outputs = evaluate(c, inputs);
  for (int i = 0; outputs && i < c->n_outputs; i++)
    if (burin_datum_as_tensor(outputs[i]))
      c->out[i].fact = burin_own(c, burin_fact_new_tensor((BurinTensor *)outputs[i]),
                                 (GDestroyNotify)burin_fact_unref);
  return TRUE;
}

/* Runs the real kernel on the elements' positions in a table, and looks the results up in it.
 * Position 0 holds the size 0, which is what kernels fill with. */
static void
move_content(BurinCall *c)
{
  const BurinSignature *signature = c->operation->signature;
  if (c->out[0].dtype != BURIN_DTYPE_INT64 && c->out[0].dtype != BURIN_DTYPE_INT32)
    return;
  for (int i = 0; i < c->n_outputs; i++)
    if (!holds_sizes(&c->out[i]))
      return;

  BurinDatum **inputs = burin_new0(c, BurinDatum *, c->n_inputs);
  BurinDim *table = burin_new(c, BurinDim, c->n_inputs * BURIN_MAX_SYMBOLIC_CONTENT + 1);
  int n_entries = 0;
  table[n_entries++] = burin_dim(0);
  for (int i = 0; i < c->n_inputs; i++) {
    if (!c->in[i].present)
      continue;
    if (g_strcmp0(burin_signature_get_input(signature, i)->variable,
                  signature->outputs[0].variable)) {
      inputs[i] = BURIN_DATUM(burin_tensor(c, i));
    } else if (holds_sizes(&c->in[i])) {
      gint64 dims[BURIN_MAX_RANK];
      for (int axis = 0; axis < c->in[i].rank; axis++)
        dims[axis] = c->in[i].dims[axis].value;
      BurinTensor *positions = burin_temporary(c, c->in[i].dtype, c->in[i].rank, dims);
      BurinContent content = burin_content(c, i);
      for (int j = 0; j < content.n; j++) {
        burin_tensor_set_int(positions, j, n_entries);
        table[n_entries++] = content.at[j];
      }
      inputs[i] = BURIN_DATUM(positions);
    }
    if (inputs[i] == NULL)
      return;
  }
  BurinDatum **outputs = evaluate(c, inputs);
  for (int i = 0; outputs && i < c->n_outputs; i++) {
    BurinTensor *moved = burin_datum_as_tensor(outputs[i]);
    if (moved == NULL)
      continue;
    BurinDim content[BURIN_MAX_SYMBOLIC_CONTENT];
    for (gint64 j = 0; j < moved->count; j++)
      content[j] = table[burin_tensor_get_int(moved, j)];
    burin_set_content(c, i, content);
  }
}

static gint64
broadcast_index(const BurinOperand *output, const BurinOperand *input, gint64 index)
{
  gint64 result = 0;
  gint64 stride = 1;
  for (int back = 1; back <= input->rank; back++) {
    gint64 size = input->dims[input->rank - back].value;
    gint64 output_size = output->dims[output->rank - back].value;
    result += index % output_size % size * stride;
    index /= output_size;
    stride *= size;
  }
  return result;
}

/* Symbolic sizes are only taken to fit the wide signed types. */
static gboolean
may_wrap(BurinDim size, BurinDType dtype)
{
  if (!burin_dim_is_constant(size))
    return dtype != BURIN_DTYPE_INT64 && dtype != BURIN_DTYPE_INT32;
  return dtype != BURIN_DTYPE_BOOL && ((double)size.value < burin_dtype_lowest(dtype) ||
                                       (double)size.value > burin_dtype_highest(dtype));
}

static void
combine_content(BurinCall *c)
{
  const BurinOperand *output = &c->out[0];
  if (!holds_sizes(output) || burin_setting(c, "broadcast"))
    return;
  BurinContent *inputs = burin_new(c, BurinContent, c->n_inputs);
  for (int i = 0; i < c->n_inputs; i++) {
    if (c->in[i].present && (!holds_sizes(&c->in[i]) || c->in[i].rank > output->rank))
      return;
    inputs[i] = burin_content(c, i);
  }
  BurinDim content[BURIN_MAX_SYMBOLIC_CONTENT];
  BurinDim *elements = burin_new(c, BurinDim, c->n_inputs);
  for (gint64 j = 0; j < count_of(output); j++) {
    for (int i = 0; i < c->n_inputs; i++)
      elements[i] = c->in[i].present ? inputs[i].at[broadcast_index(output, &c->in[i], j)]
                                     : burin_dim_unknown();
    content[j] = c->operation->operator->symbolic(c, elements);
    if (may_wrap(content[j], output->dtype))
      content[j] = burin_dim_unknown();
  }
  burin_set_content(c, 0, content);
}

static void
find_content(BurinCall *c)
{
  const BurinOperator *operator= c->operation->operator;
  burin_call_check_attributes(c);
  if (c->is_disputed && burin_is_proving(c))
    return;
  if (c->out[0].fact || (operator->flags & BURIN_RUNS_GRAPHS) ||
      burin_node_is_random(c->operation->node) || c->operation->custom.compute || fold(c) ||
      burin_follow_ratios(c))
    return;
  if (operator->flags & BURIN_MOVES_ELEMENTS)
    move_content(c);
  else if (operator->symbolic)
    combine_content(c);
}

static BurinCall *
begin(BurinOperation *operation, const BurinInferContext *context, BurinFact *const *inputs)
{
  BurinCall *c = burin_call_new();
  burin_call_prepare(c, operation);
  c->context = context;
  for (int i = 0; i < c->n_inputs; i++) {
    c->in[i].present = burin_node_get_input(operation->node, i) != NULL;
    c->in[i].fact = inputs[i];
    burin_call_bind_type(&c->in[i], burin_fact_get_type(inputs[i]));
  }
  return c;
}

gboolean
burin_infer_node(BurinNode *node, const BurinInferContext *context, BurinFact *const *inputs,
                 BurinFact **outputs, GError **error)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    outputs[i] = NULL;
  g_autoptr(BurinOperation) operation =
      burin_operation_new(node, context ? context->bindings : NULL, error);
  if (operation == NULL)
    return FALSE;
  if (operation->custom.infer)
    return operation->custom.infer(node, inputs, outputs, operation->custom.data, error);
  if (operation->operator== NULL)
    return TRUE;

  g_autoptr(BurinCall) c = begin(operation, context, inputs);
  gboolean shaped = burin_call_protect(c, burin_call_apply_rule);
  gboolean sound = shaped && burin_call_protect(c, find_content);
  for (int i = 0; i < c->n_outputs; i++) {
    BurinOperand *output = &c->out[i];
    if (shaped)
      outputs[i] =
          output->fact ? burin_fact_ref(output->fact) : burin_fact_new(burin_type_of(c, output));
    else if (output->dtype) {
      g_autoptr(BurinType) type = burin_type_new_tensor(output->dtype, -1, NULL);
      outputs[i] = burin_fact_new(type);
    }
  }
  /* What the rule finds wrong may be just what the unknown attribute allows. */
  if (!sound && operation->unknown_attribute && c->error->code == BURIN_ERROR_INVALID) {
    g_clear_error(&c->error);
    burin_call_protect(c, burin_call_check_attributes);
  }
  if (!sound)
    g_propagate_error(error, g_steal_pointer(&c->error));
  return sound;
}

BurinDim
burin_count_multiply_adds(BurinNode *node, GPtrArray *bindings, BurinFact *const *inputs)
{
  g_autoptr(BurinOperation) operation = burin_operation_new(node, bindings, NULL);
  if (operation == NULL || operation->operator== NULL || !* operation->operator->name)
    return burin_dim_unknown();
  if (!(operation->operator->flags & BURIN_MULTIPLIES))
    return burin_dim(0);
  g_autoptr(BurinCall) c = begin(operation, NULL, inputs);
  c->multiply_adds = burin_dim_unknown();
  return burin_call_protect(c, burin_call_apply_rule) ? c->multiply_adds : burin_dim_unknown();
}
