/* Builds the statements of a lowering, and puts their results in the place of the node's. */
#include "edit/text/burin-lowering.h"

#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-operands.h"

#include <string.h>

#define ALLOW_ZERO_OPSET 14

#define FORMAT_TEXT(text, format)                                                                  \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  g_autofree char *text = g_strdup_vprintf(format, arguments);                                     \
  va_end(arguments)

void
burin_lower_bind_tensor(BurinLowering *self, const char *name, BurinTensor *tensor)
{
  burin_scanner_keep(&self->scanner, tensor, (GDestroyNotify)burin_tensor_unref);
  if (!tensor || tensor->dtype == BURIN_DTYPE_STRING)
    return;
  BurinDType widest = burin_dtype_is_float(tensor->dtype) ? BURIN_DTYPE_FLOAT64 : tensor->dtype;
  BurinTensor *literal = burin_tensor_convert(tensor, widest, NULL);
  burin_scanner_keep(&self->scanner, literal, (GDestroyNotify)burin_tensor_unref);
  burin_builder_bind(&self->builder, name, (BurinOutcome){.literal = literal});
}

void
burin_lower_bind_int(BurinLowering *self, const char *name, gint64 number)
{
  burin_lower_bind_tensor(self, name, burin_tensor_new_copy(BURIN_DTYPE_INT64, 0, NULL, &number));
}

void
burin_lower_bind_float(BurinLowering *self, const char *name, double number)
{
  burin_lower_bind_tensor(self, name, burin_tensor_new_scalar(BURIN_DTYPE_FLOAT64, number));
}

void
burin_lower_bind_ints(BurinLowering *self, const char *name, int count, const gint64 *numbers)
{
  burin_lower_bind_tensor(self, name, burin_tensor_new_vector(BURIN_DTYPE_INT64, count, numbers));
}

void
burin_lower_bind_range(BurinLowering *self, const char *name, int first, int end)
{
  int count = MAX(end - first, 0);
  g_autofree gint64 *numbers = g_new0(gint64, count + 1);
  for (int i = 0; i < count; i++)
    numbers[i] = first + i;
  burin_lower_bind_ints(self, name, count, numbers);
}

static void
bind_value(BurinLowering *self, const char *name, BurinValue *value)
{
  if (value)
    burin_builder_bind(&self->builder, name, (BurinOutcome){.value = value});
}

static void
bind_input(BurinLowering *self, guint slot)
{
  BurinValue *value = burin_node_get_input(self->node, slot);
  g_autofree char *numbered = g_strdup_printf("x%u", slot);
  bind_value(self, numbered, value);
  if (slot == 0)
    bind_value(self, "X", value);
  if (self->signature && (int)slot < self->signature->n_inputs)
    bind_value(self, self->signature->inputs[slot].name, value);
}

static void
bind_attribute(BurinLowering *self, BurinAttribute *attribute)
{
  if (attribute && !burin_attribute_get_reference(attribute))
    burin_lower_bind_tensor(self, burin_attribute_get_name(attribute),
                            burin_attribute_dup_tensor(attribute));
}

void
burin_lowering_begin(BurinLowering *self, BurinNode *node, const BurinSignature *signature,
                     BurinBuilder *builder)
{
  int opset = burin_node_get_opset(node);
  *self = (BurinLowering){
      .node = node,
      .signature = signature,
      .opset = opset,
      .final_opset = builder->final_opset ? builder->final_opset : opset,
      .first_new_id = burin_model_get_n_ids(builder->model),
      .builder = *builder,
  };
  burin_scanner_init(&self->scanner, "", NULL, NULL);
  self->scanner.is_extended = TRUE;
  self->builder.scanner = &self->scanner;
  self->builder.scope = NULL;
  self->builder.is_lowering = TRUE;
  burin_builder_push(&self->builder, &self->scope, burin_node_get_graph(node), TRUE);
  for (int i = 0; signature && i < signature->n_attributes; i++) {
    g_autoptr(BurinAttribute) usual = burin_attribute_spec_dup_default(&signature->attributes[i]);
    bind_attribute(self, usual);
  }
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    bind_attribute(self, burin_node_get_attribute(node, i));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    bind_input(self, i);
}

static gboolean
is_new(BurinLowering *self, gpointer object)
{
  return object && burin_object_get_id(object) >= self->first_new_id;
}

static gboolean
is_left_over(BurinLowering *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) && !is_new(self, burin_node_get_output(node, i)))
      return FALSE;
  return !burin_node_is_used(node);
}

void
burin_declaration_store_fixed_sizes(BurinDeclaration *entry, BurinType *type)
{
  BurinDim dims[BURIN_MAX_RANK];
  if (!burin_type_is_tensor(type))
    return;
  for (int i = 0; i < type->rank; i++)
    dims[i] = burin_dim_is_constant(type->dims[i]) ? type->dims[i] : burin_dim_unknown();
  g_autoptr(BurinType) plain = burin_type_new_tensor(type->dtype, type->rank, dims);
  burin_declaration_set_stored_type(entry, type->dtype ? plain : NULL);
}

/* The text of a body chooses its own names, which the model may have already. */
static void
settle_value(BurinLowering *self, BurinValue *value)
{
  if (burin_value_is_initializer(value) && burin_value_get_n_uses(value) == 0) {
    burin_value_remove_source(value);
  } else if (is_new(self, burin_value_get_graph(value))) {
    g_autoptr(GPtrArray) namesakes =
        burin_model_dup_values_named(self->builder.model, burin_value_get_name(value));
    if (namesakes->len > 1)
      burin_value_rename_unique(value);
  }
}

static void
tidy_new_objects(BurinLowering *self)
{
  BurinModel *model = self->builder.model;
  for (guint id = burin_model_get_n_ids(model); id-- > self->first_new_id;) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_NODE(object) && is_left_over(self, object))
      burin_node_remove(object);
  }
  for (guint id = self->first_new_id; id < burin_model_get_n_ids(model); id++) {
    gpointer object = burin_model_lookup(model, id);
    if (BURIN_IS_VALUE(object))
      settle_value(self, object);
    else if (BURIN_IS_DECLARATION(object))
      burin_declaration_store_fixed_sizes(object, burin_declaration_get_stored_type(object));
  }
}

gboolean
burin_lowering_end(BurinLowering *self, GError **error)
{
  gboolean is_done = burin_scanner_finish(&self->scanner, error);
  if (is_done)
    tidy_new_objects(self);
  burin_builder_pop(&self->builder);
  burin_scanner_clear(&self->scanner);
  return is_done;
}

gboolean
burin_lower_has_failed(BurinLowering *self)
{
  return self->scanner.error != NULL;
}

gboolean
burin_lower_refuse(BurinLowering *self, const char *format, ...)
{
  FORMAT_TEXT(reason, format);
  return burin_scanner_fail(&self->scanner, NULL, "%s", reason);
}

gboolean
burin_lower_refuse_operand(BurinLowering *self, const char *name)
{
  return burin_lower_refuse(self, _("opset %d has no equivalent for its “%s”"), self->final_opset,
                            name);
}

/* A place in our own text would mean nothing to the reader. */
static void
drop_location(GError *error)
{
  char *located = error->message;
  const char *start = strstr(located, ": ");
  start = start ? start + strlen(": ") : located;
  error->message = g_strndup(start, strcspn(start, "\n"));
  g_free(located);
}

void
burin_lower(BurinLowering *self, const char *format, ...)
{
  BurinScanner *scanner = &self->scanner;
  if (scanner->error)
    return;
  FORMAT_TEXT(text, format);
  scanner->text = scanner->at = burin_scanner_keep(scanner, g_steal_pointer(&text), g_free);
  while (*burin_scanner_next(scanner)) {
    BurinStatementSyntax *statement = burin_parse_statement(scanner, FALSE);
    BurinOutcome outcome = burin_build_expression(&self->builder, statement->value);
    if (scanner->error)
      break;
    const BurinEntrySyntax *target = statement->targets->pdata[0];
    burin_builder_bind(&self->builder, target->name, outcome);
  }
  if (scanner->error)
    drop_location(scanner->error);
}

static BurinValue *
materialize(BurinLowering *self, const char *name)
{
  BurinOutcome outcome = {NULL};
  burin_builder_look_up(&self->builder, name, &outcome);
  outcome.at = NULL;
  return burin_builder_materialize(&self->builder, outcome, BURIN_DTYPE_UNDEFINED);
}

BurinNode *
burin_lower_hand_over(BurinLowering *self, BurinValue *result, BurinValue *output)
{
  BurinNode *producer = burin_value_get_producer(result);
  if (!is_new(self, result) || !producer || burin_node_is(producer, "Constant") ||
      !is_new(self, producer)) {
    result = burin_builder_add_node(&self->builder, "Identity", result, NULL, NULL);
    producer = burin_value_get_producer(result);
  }
  guint slot = burin_value_get_producer_index(result);
  burin_value_replace_in_nodes(result, output, NULL);
  burin_node_set_output(producer, slot, output);
  if (!burin_analysis_get_fact(self->builder.types, output))
    burin_analysis_add_node(self->builder.types, producer);
  return producer;
}

void
burin_node_inherit_description(BurinNode *heir, BurinNode *node)
{
  burin_object_set_text(heir, BURIN_TEXT_NAME, burin_node_get_name(node));
  burin_object_set_text(heir, BURIN_TEXT_DOC, burin_object_get_text(node, BURIN_TEXT_DOC));
  burin_object_set_metadata(heir, burin_object_get_metadata(node));
}

static BurinValue *
find_result(BurinLowering *self, guint slot)
{
  g_autofree char *name = slot ? g_strdup_printf("Y%u", slot) : g_strdup("Y");
  BurinValue *result = materialize(self, name);
  if (!result && burin_lower_is_output_used(self, slot)) {
    const BurinParam *param =
        self->signature ? burin_signature_get_output(self->signature, slot) : NULL;
    burin_lower_refuse_operand(self, param ? param->name : name);
  }
  return result;
}

void
burin_lower_finally(BurinLowering *self, const char *format, ...)
{
  FORMAT_TEXT(text, format);
  burin_lower(self, "%s", text);
  if (burin_lower_has_failed(self))
    return;
  guint count = burin_node_get_n_outputs(self->node);
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    BurinValue *result = burin_node_get_output(self->node, i) ? find_result(self, i) : NULL;
    if (result && g_ptr_array_find(results, result, NULL))
      result = burin_builder_add_node(&self->builder, "Identity", result, NULL, NULL);
    g_ptr_array_add(results, result);
  }
  if (burin_lower_has_failed(self))
    return;
  burin_node_remove(self->node);
  for (guint i = 0; i < count; i++) {
    if (!results->pdata[i])
      continue;
    BurinNode *heir =
        burin_lower_hand_over(self, results->pdata[i], burin_node_get_output(self->node, i));
    if (i == 0)
      burin_node_inherit_description(heir, self->node);
  }
}

void
burin_lower_input(BurinLowering *self, guint slot, const char *format, ...)
{
  FORMAT_TEXT(expression, format);
  burin_lower(self, "new_input = %s", expression);
  if (burin_lower_has_failed(self))
    return;
  burin_node_set_input(self->node, slot, materialize(self, "new_input"));
  bind_input(self, slot);
}

void
burin_lower_output(BurinLowering *self, guint slot, const char *format, ...)
{
  FORMAT_TEXT(expression, format);
  BurinValue *output = burin_node_get_output(self->node, slot);
  if (!output || burin_lower_has_failed(self))
    return;
  g_autofree char *stem = g_ascii_strdown(burin_node_get_op_type(self->node), -1);
  BurinValue *between = burin_value_new_unique(self->builder.model, stem);
  burin_node_set_output(self->node, slot, between);
  burin_analysis_add_node(self->builder.types, self->node);
  bind_value(self, "Y", between);
  burin_lower(self, "Y = %s", expression);
  if (!burin_lower_has_failed(self))
    burin_lower_hand_over(self, materialize(self, "Y"), output);
}

void
burin_lower_reshape(BurinLowering *self, const char *result, const char *data, const char *shape)
{
  burin_lower(self, "old_data = %s\n new_shape = %s", data, shape);
  gboolean is_plain = burin_lower_can_reshape_plainly(self, "old_data", "new_shape");
  gboolean allows_zero = MIN(self->opset, self->final_opset) >= ALLOW_ZERO_OPSET;
  /* An older Reshape reads a 0 as the size that its input has there, so the input gets that 0. */
  if (!is_plain && !allows_zero)
    burin_lower(self, "old_data = Expand(Reshape(old_data, [-1]),\n"
                      "                  Cast(new_shape != 0, to=int64))");
  burin_lower(self, "%s = Reshape(old_data, new_shape%s)", result,
              !is_plain && allows_zero ? ", allowzero=1" : "");
}
