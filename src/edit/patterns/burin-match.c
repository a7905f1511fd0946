/* What can be asked of a match: its nodes, and what its names stand for. */
#include "edit/patterns/burin-pattern-private.h"

#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-operands.h"

#include <math.h>

/* Exporters work a constant such as the root of 2/π out in float32, and may end a step away. */
#define FLOAT32_SLACK 2e-7
#define MAX_SHOWN_ITEMS 16

void
burin_match_free(BurinMatch *self)
{
  for (guint i = 0; i < self->pattern->names->len; i++) {
    g_clear_object(&self->bindings[i].attribute);
    g_clear_pointer(&self->bindings[i].values, g_ptr_array_unref);
  }
  g_free(self->bindings);
  g_free(self->nodes);
  g_free(self);
}

GPtrArray *
burin_match_dup_nodes(const BurinMatch *self)
{
  GPtrArray *nodes = g_ptr_array_new();
  g_ptr_array_add(nodes, self->root);
  for (guint i = self->pattern->calls->len; i-- > 0;)
    if (self->nodes[i] && !g_ptr_array_find(nodes, self->nodes[i], NULL))
      g_ptr_array_add(nodes, self->nodes[i]);
  return nodes;
}

gboolean
burin_match_contains_any(const BurinMatch *self, GHashTable *nodes)
{
  for (guint i = 0; i < self->pattern->calls->len; i++)
    if (g_hash_table_contains(nodes, self->nodes[i]))
      return TRUE;
  return FALSE;
}

BurinValue *
burin_match_get_value(const BurinMatch *self, const char *name)
{
  const BurinPatternName *found = burin_pattern_find_name(self->pattern, name);
  return found ? self->bindings[found->index].value : NULL;
}

BurinNode *
burin_match_get_node(const BurinMatch *self, const char *name)
{
  BurinValue *value = burin_match_get_value(self, name);
  return value ? burin_value_get_producer(value) : NULL;
}

static gboolean
is_needed_outside(const BurinMatch *self, GPtrArray *nodes, BurinValue *value)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++)
    if (!g_ptr_array_find(nodes, burin_value_get_uses(value)[i].node, NULL))
      return TRUE;
  for (guint i = 0; i < self->pattern->names->len; i++)
    if (self->bindings[i].value == value &&
        !((BurinPatternName *)self->pattern->names->pdata[i])->definition)
      return TRUE;
  return FALSE;
}

BurinNode *
burin_match_find_shared_node(const BurinMatch *self)
{
  g_autoptr(GPtrArray) nodes = burin_match_dup_nodes(self);
  for (guint i = 1; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
      if (burin_node_get_output(node, j) &&
          is_needed_outside(self, nodes, burin_node_get_output(node, j)))
        return node;
  }
  return NULL;
}

GStrv
burin_match_dup_bindings(const BurinMatch *self)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (guint i = 0; i < self->pattern->names->len; i++) {
    const BurinBinding *binding = &self->bindings[i];
    g_autofree char *text = NULL;
    if (binding->value)
      text = g_strdup(burin_value_get_name(binding->value));
    else if (binding->attribute)
      text = burin_attribute_to_string(binding->attribute, MAX_SHOWN_ITEMS);
    if (text)
      g_strv_builder_add_many(words, ((BurinPatternName *)self->pattern->names->pdata[i])->text,
                              text, NULL);
  }
  return g_strv_builder_end(words);
}

gboolean
burin_call_term_names_attribute(const BurinCallTerm *call, BurinNode *node, const char *name)
{
  const BurinMovedOperand *moved;
  for (guint i = 0; i < call->keywords->len; i++)
    if (g_str_equal(((BurinKeywordTerm *)call->keywords->pdata[i])->name, name))
      return TRUE;
  if (call->n_outputs > 0 && g_str_equal(name, "num_outputs"))
    return TRUE;
  /* The rest `_` lets go of the inputs, in whichever form the opset has them. */
  gboolean drops_rest = g_strcmp0(call->syntax->rest_inputs, "_") == 0;
  for (guint i = 0; (moved = burin_moved_operand_at(burin_node_get_op_type(node), i)); i++)
    if (!*burin_node_get_domain(node) && g_str_equal(moved->attribute, name))
      return moved->slot < call->inputs->len || drops_rest;
  return FALSE;
}

GPtrArray *
burin_match_dup_unnamed_attributes(const BurinMatch *self, const BurinCallTerm *call)
{
  BurinNode *node = self->nodes[call->index];
  GPtrArray *attributes = g_ptr_array_new_with_free_func(g_object_unref);
  g_autoptr(BurinAttribute) parts = burin_node_dup_count_of_parts(node);
  if (parts && !burin_call_term_names_attribute(call, node, "num_outputs"))
    g_ptr_array_add(attributes, g_object_ref(parts));
  for (guint i = 0; node && i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (!burin_call_term_names_attribute(call, node, burin_attribute_get_name(attribute)) &&
        !burin_node_has_usual_attribute(node, attribute))
      g_ptr_array_add(attributes, g_object_ref(attribute));
  }
  return attributes;
}

static BurinTensor *
dup_strings(BurinAttribute *attribute)
{
  gint64 count = burin_attribute_get_count(attribute);
  int rank = burin_attribute_get_kind(attribute) == BURIN_ATTRIBUTE_STRINGS;
  BurinTensor *tensor = burin_tensor_new(BURIN_DTYPE_STRING, rank, &count, NULL);
  for (gint64 i = 0; tensor && i < count; i++) {
    const BurinString *string = burin_attribute_get_string(attribute, i);
    burin_tensor_set_string(tensor, i, string->text, string->length);
  }
  return tensor;
}

/* A function gives its constants their type with CastLike, and may have calls of several types. */
static BurinTensor *
dup_cast_constant(BurinValue *value, BurinAnalysis *types)
{
  BurinNode *cast = burin_value_get_producer(value);
  if (!burin_node_is(cast, "Cast") && !burin_node_is(cast, "CastLike"))
    return NULL;
  g_autoptr(BurinTensor) source =
      burin_value_dup_small_tensor(burin_node_get_input(cast, 0), types);
  BurinType *type = burin_analysis_get_value_type(types, value);
  if (!source || !type || !type->dtype)
    return burin_node_is(cast, "CastLike") ? g_steal_pointer(&source) : NULL;
  /* A cast to a narrower float may saturate. */
  return burin_dtype_bits(type->dtype) >= 16 ? burin_tensor_convert(source, type->dtype, NULL)
                                             : NULL;
}

BurinTensor *
burin_binding_dup_tensor(const BurinBinding *self, BurinAnalysis *types)
{
  BurinAttribute *attribute = self->attribute;
  if (self->value) {
    BurinTensor *tensor = burin_value_dup_small_tensor(self->value, types);
    return tensor ? tensor : dup_cast_constant(self->value, types);
  }
  if (!attribute || burin_attribute_get_reference(attribute))
    return NULL;
  if (burin_attribute_get_string(attribute, 0))
    return dup_strings(attribute);
  if (burin_attribute_get_kind(attribute) == BURIN_ATTRIBUTE_TENSOR &&
      burin_attribute_get_weight(attribute, 0))
    return burin_weight_load(burin_attribute_get_weight(attribute, 0), NULL);
  return burin_attribute_dup_tensor(attribute);
}

gboolean
burin_number_is_written_as(double stored, BurinDType dtype, double written)
{
  if (stored == written || (isnan(stored) && isnan(written)))
    return TRUE;
  /* Overflow and underflow are more than rounding. */
  if (!burin_dtype_is_float(dtype) || stored == 0 || !isfinite(stored))
    return FALSE;
  g_autoptr(BurinTensor) rounded = burin_tensor_new_scalar(dtype, written);
  if (stored == burin_tensor_get_double(rounded, 0))
    return fabs(written) <= 2 * burin_dtype_highest(dtype);
  return dtype == BURIN_DTYPE_FLOAT32 && written != floor(written) &&
         fabs(stored - written) <= FLOAT32_SLACK * fabs(written);
}
