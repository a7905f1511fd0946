/* Fits a node to another signature of its operator: its attributes, operands and element types. */
#include "edit/opset/burin-opset-rules.h"

#include <float.h>
#include <math.h>

void
burin_lower_keep_defaults(BurinLowering *self, const BurinSignature *next)
{
  for (int i = 0; i < self->signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &self->signature->attributes[i];
    const BurinAttributeSpec *next_spec = burin_signature_find_attribute(next, spec->name);
    if (!next_spec || !spec->has_default || burin_node_find_attribute(self->node, spec->name))
      continue;
    g_autoptr(BurinAttribute) usual = burin_attribute_spec_dup_default(spec);
    g_autoptr(BurinAttribute) next_usual = burin_attribute_spec_dup_default(next_spec);
    if (!burin_attribute_equal(usual, next_usual))
      burin_node_take_attribute(self->node, g_steal_pointer(&usual));
  }
}

void
burin_lower_drop_outputs(BurinLowering *self, guint first)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_outputs(self->node); i++) {
    const BurinParam *param = burin_signature_get_output(self->signature, i);
    if (i < first)
      g_ptr_array_add(kept, burin_node_get_output(self->node, i));
    else if (burin_lower_is_output_used(self, i))
      burin_lower_refuse_operand(self, param ? param->name : "?");
  }
  burin_node_set_outputs(self->node, kept->len, (BurinValue **)kept->pdata);
}

static gboolean
is_all_ones(BurinAttribute *attribute)
{
  const gint64 *ints = burin_attribute_get_ints(attribute);
  for (guint i = 0; ints && i < burin_attribute_get_count(attribute); i++)
    if (ints[i] != 1)
      return FALSE;
  return ints != NULL;
}

/* Whether a version without the attribute does the same. */
static gboolean
is_dispensable(BurinAttribute *given, const BurinAttributeSpec *spec)
{
  /* Hints, and settings for element types that came with them. */
  static const char *const idle[] = {"consumed_inputs", "output_sequence", "round_mode",
                                     "saturate",        "sorted",          NULL};
  g_autoptr(BurinAttribute) usual = burin_attribute_spec_dup_default(spec);
  return g_strv_contains(idle, spec->name) || burin_attribute_equal(given, usual) ||
         (g_str_equal(spec->name, "dilations") && is_all_ones(given));
}

static gboolean
fit_attributes(BurinLowering *self, const BurinSignature *next, GError **reason)
{
  for (int i = 0; i < self->signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &self->signature->attributes[i];
    BurinAttribute *given = burin_node_find_attribute(self->node, spec->name);
    if (!given || burin_signature_find_attribute(next, spec->name))
      continue;
    if (!is_dispensable(given, spec))
      return burin_fail(reason, _("opset %d has no equivalent for its “%s”"), self->final_opset,
                        spec->name);
    burin_node_remove_attribute(self->node, spec->name);
  }
  return TRUE;
}

static gboolean
fit_slots(BurinLowering *self, const BurinSignature *next, GError **reason)
{
  if (burin_node_get_n_inputs(self->node) > (guint)next->max_inputs)
    burin_node_trim_inputs(self->node);
  if (burin_node_get_n_inputs(self->node) > (guint)next->max_inputs) {
    const BurinParam *param =
        burin_signature_get_input(self->signature, burin_node_get_n_inputs(self->node) - 1);
    return burin_fail(reason, _("opset %d has no equivalent for its “%s”"), self->final_opset,
                      param ? param->name : "?");
  }
  if (burin_node_get_n_outputs(self->node) > (guint)next->max_outputs)
    burin_lower_drop_outputs(self, next->max_outputs);
  return TRUE;
}

static BurinType *
get_type(BurinLowering *self, BurinValue *value)
{
  return burin_builder_get_type(&self->builder, value);
}

static BurinDType
get_dtype(BurinLowering *self, BurinValue *value)
{
  return burin_type_is_tensor(get_type(self, value)) ? get_type(self, value)->dtype
                                                     : BURIN_DTYPE_UNDEFINED;
}

void
burin_lower_cast_input(BurinLowering *self, guint slot, BurinDType dtype)
{
  BurinValue *input = burin_node_get_input(self->node, slot);
  if (!input || get_dtype(self, input) == dtype)
    return;
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(input);
  g_autoptr(BurinTensor) given = weight ? burin_weight_load(weight, NULL) : NULL;
  g_autoptr(BurinTensor) converted = given ? burin_tensor_convert(given, dtype, NULL) : NULL;
  if (!converted) {
    burin_lower_input(self, slot, "Cast(x%u, to=%d)", slot, dtype);
    return;
  }
  BurinValue *constant = burin_graph_add_constant(burin_node_get_graph(self->node),
                                                  burin_value_get_name(input), converted);
  burin_analysis_add_constant(self->builder.types, constant);
  burin_builder_bind(&self->builder, "converted", (BurinOutcome){.value = constant});
  burin_lower_input(self, slot, "converted");
}

/* How many binary digits the type's numbers may need, the sign aside. */
static guint
count_digits(BurinDType dtype)
{
  if (dtype == BURIN_DTYPE_FLOAT32 || dtype == BURIN_DTYPE_FLOAT64)
    return dtype == BURIN_DTYPE_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG;
  return burin_dtype_bits(dtype) - (burin_dtype_class(dtype) == BURIN_CLASS_SIGNED);
}

static gboolean
holds_type(BurinDType wide, BurinDType dtype)
{
  BurinDTypeClass kind = burin_dtype_class(dtype);
  if (kind == BURIN_CLASS_NONE || kind > BURIN_CLASS_BOOL ||
      (kind == BURIN_CLASS_FLOAT && !burin_dtype_is_float(wide)))
    return FALSE;
  return count_digits(dtype) <= count_digits(wide);
}

/* A wide integer may be a constant that is small, or made of sizes. */
static gboolean
holds_value(BurinLowering *self, BurinDType wide, BurinValue *value)
{
  if (holds_type(wide, get_dtype(self, value)))
    return TRUE;
  if (!burin_dtype_is_integer(get_dtype(self, value)) || !burin_dtype_is_float(wide))
    return FALSE;
  BurinFact *fact = burin_analysis_get_fact(self->builder.types, value);
  g_autoptr(BurinTensor) constant = burin_value_dup_small_tensor(value, self->builder.types);
  for (gint64 i = 0; constant && i < constant->count; i++)
    if (fabs(burin_tensor_get_double(constant, i)) >= ldexp(1, (int)count_digits(wide)))
      return FALSE;
  return constant || (fact->content && wide == BURIN_DTYPE_FLOAT64);
}

/* Whether the operator gives on @wide what it gives on @dtype, once that is cast back. */
static gboolean
works_alike(BurinNode *node, BurinDType dtype, BurinDType wide)
{
  /* These wrap around in the same way in any integer type. */
  static const char *const arithmetic[] = {"Add", "CumSum", "Div", "Mul", "Sub", NULL};
  /* These only compare and move elements, or do not compute in the type of an integer. */
  static const char *const exact[] = {"Abs",       "ArgMax",   "ArgMin",  "Clip", "Equal",
                                      "Flatten",   "GatherND", "Greater", "Less", "Max",
                                      "Min",       "MaxPool",  "Pad",     "Pow",  "ReduceMax",
                                      "ReduceMin", "Relu",     "TopK",    NULL};
  const char *op_type = burin_node_get_op_type(node);
  if (burin_node_get_subgraph(node, 0) || burin_node_is(node, "BitCast"))
    return FALSE;
  if (burin_dtype_is_float(dtype))
    return !g_str_has_prefix(op_type, "Quantize") || burin_dtype_bits(dtype) >= 16;
  return g_strv_contains(exact, op_type) ||
         (burin_dtype_is_integer(wide) && g_strv_contains(arithmetic, op_type));
}

static gboolean
are_tied(const BurinParam *a, const BurinParam *b)
{
  return a && b && a->arity != BURIN_PARAM_MIXED &&
         (a == b || (a->variable && g_strcmp0(a->variable, b->variable) == 0));
}

/* Whether the inputs that share the type of @param can all be computed in @wide. */
static gboolean
can_widen(BurinLowering *self, const BurinSignature *next, const BurinParam *param, BurinDType wide)
{
  if (!(param->types->tensors >> wide & 1))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(self->node); i++) {
    BurinValue *input = burin_node_get_input(self->node, i);
    if (input && are_tied(param, burin_signature_get_input(next, i)) &&
        !(holds_value(self, wide, input) && works_alike(self->node, get_dtype(self, input), wide)))
      return FALSE;
  }
  return TRUE;
}

/* In the order of how widely runtimes have kernels for them. */
static BurinDType
choose_wider(BurinLowering *self, const BurinSignature *next, const BurinParam *param)
{
  static const BurinDType candidates[] = {BURIN_DTYPE_FLOAT32, BURIN_DTYPE_INT32, BURIN_DTYPE_INT64,
                                          BURIN_DTYPE_FLOAT64};
  for (guint i = 0; i < G_N_ELEMENTS(candidates); i++)
    if (can_widen(self, next, param, candidates[i]))
      return candidates[i];
  return BURIN_DTYPE_UNDEFINED;
}

static gboolean
input_fits(BurinLowering *self, const BurinSignature *next, guint slot)
{
  const BurinParam *param = burin_signature_get_input(next, slot);
  BurinValue *input = burin_node_get_input(self->node, slot);
  for (guint i = 0; i < MIN(slot, (guint)next->n_inputs); i++) {
    BurinDType other = get_dtype(self, burin_node_get_input(self->node, i));
    if (are_tied(param, burin_signature_get_input(next, i)) && other && get_dtype(self, input) &&
        other != get_dtype(self, input))
      return FALSE;
  }
  return burin_type_set_allows(param->types, get_type(self, input));
}

/* The type in which the node will give the output, given @wanted for its inputs; or undefined. */
static BurinDType
find_output_dtype(BurinLowering *self, const BurinSignature *next, guint slot,
                  const BurinDType *wanted)
{
  const BurinParam *param = burin_signature_get_output(next, slot);
  gboolean is_widened = FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(self->node); i++) {
    if (wanted[i] && are_tied(param, burin_signature_get_input(next, i)))
      return wanted[i];
    is_widened = is_widened || wanted[i];
  }
  /* Some operators gave float32 alone before they learnt other types. */
  return is_widened && param->types->tensors == 1U << BURIN_DTYPE_FLOAT32 ? BURIN_DTYPE_FLOAT32
                                                                          : BURIN_DTYPE_UNDEFINED;
}

static gboolean
refuse_type(BurinLowering *self, BurinValue *value, gboolean is_input, GError **reason)
{
  BurinDType dtype = get_dtype(self, value);
  g_autofree char *text =
      dtype ? g_strdup(burin_dtype_name(dtype)) : burin_type_to_string(get_type(self, value));
  return burin_fail(
      reason, is_input ? _("it cannot take %s at opset %d") : _("it cannot give %s at opset %d"),
      text, self->final_opset);
}

/* Sets @wanted for each input that has to be cast. */
static gboolean
plan_casts(BurinLowering *self, const BurinSignature *next, BurinDType *wanted, GError **reason)
{
  guint n_inputs = burin_node_get_n_inputs(self->node);
  for (guint i = 0; i < n_inputs; i++) {
    const BurinParam *param = burin_signature_get_input(next, i);
    if (wanted[i] || input_fits(self, next, i))
      continue;
    BurinDType wide = choose_wider(self, next, param);
    if (!wide)
      return refuse_type(self, burin_node_get_input(self->node, i), TRUE, reason);
    for (guint j = 0; j < n_inputs; j++)
      if (are_tied(param, burin_signature_get_input(next, j)))
        wanted[j] = wide;
  }
  for (guint i = 0; i < burin_node_get_n_outputs(self->node); i++) {
    BurinValue *output = burin_node_get_output(self->node, i);
    const BurinParam *param = burin_signature_get_output(next, i);
    if (param && !burin_type_set_allows(param->types, get_type(self, output)) &&
        !find_output_dtype(self, next, i, wanted))
      return refuse_type(self, output, FALSE, reason);
  }
  return TRUE;
}

/* The extreme of no elements is that of the type, which a Cast would not carry over. */
static void
cast_output_back(BurinLowering *self, guint slot, BurinDType dtype)
{
  gboolean is_extreme =
      burin_node_is(self->node, "ReduceMax") || burin_node_is(self->node, "ReduceMin");
  gboolean clips = is_extreme && !burin_dtype_is_float(dtype) && burin_dtype_bits(dtype) <= 16;
  gboolean is_bool = dtype == BURIN_DTYPE_BOOL;
  burin_lower_bind_float(self, "least", is_bool ? 0 : burin_dtype_lowest(dtype));
  burin_lower_bind_float(self, "most", is_bool ? 1 : burin_dtype_highest(dtype));
  burin_lower_output(self, slot, "Cast(%s, to=%d)", clips ? "Clip(Y, least, most)" : "Y", dtype);
}

static gboolean
fit_types(BurinLowering *self, const BurinSignature *next, GError **reason)
{
  guint n_inputs = burin_node_get_n_inputs(self->node);
  guint n_outputs = burin_node_get_n_outputs(self->node);
  g_autofree BurinDType *wanted = g_new0(BurinDType, n_inputs + 1);
  g_autofree BurinDType *former = g_new0(BurinDType, n_outputs + 1);
  if (!plan_casts(self, next, wanted, reason))
    return FALSE;
  for (guint i = 0; i < n_outputs; i++)
    former[i] = get_dtype(self, burin_node_get_output(self->node, i));
  for (guint i = 0; i < n_inputs; i++)
    if (wanted[i])
      burin_lower_cast_input(self, i, wanted[i]);
  for (guint i = 0; i < n_outputs; i++) {
    BurinDType given = find_output_dtype(self, next, i, wanted);
    if (given && former[i] && given != former[i])
      cast_output_back(self, i, former[i]);
  }
  return TRUE;
}

gboolean
burin_lower_fit_node(BurinLowering *self, GError **reason)
{
  const BurinSignature *next = burin_node_get_signature(self->node);
  if (!next || next->deprecated)
    return burin_fail(reason, _("opset %d does not have this operator"), self->final_opset);
  guint first_new_id = burin_model_get_n_ids(self->builder.model);
  if (!burin_node_place_operands(self->node, self->builder.types, reason))
    return FALSE;
  burin_analysis_add_new(self->builder.types, burin_node_get_graph(self->node), first_new_id);
  return fit_attributes(self, next, reason) && fit_slots(self, next, reason) &&
         fit_types(self, next, reason);
}
