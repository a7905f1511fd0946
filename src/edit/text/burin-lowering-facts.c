/* What a lowering knows of the names in its scope. */
#include "edit/surgery/burin-operands.h"
#include "edit/text/burin-lowering.h"

static BurinOutcome
look_up(BurinLowering *self, const char *name)
{
  BurinOutcome outcome = {NULL};
  burin_builder_look_up(&self->builder, name, &outcome);
  return outcome;
}

gboolean
burin_lower_has(BurinLowering *self, const char *name)
{
  BurinOutcome outcome = look_up(self, name);
  return outcome.value || outcome.literal;
}

BurinValue *
burin_lower_get_value(BurinLowering *self, const char *name)
{
  return look_up(self, name).value;
}

BurinType *
burin_lower_get_type(BurinLowering *self, const char *name)
{
  BurinOutcome outcome = look_up(self, name);
  if (!outcome.literal)
    return burin_builder_get_type(&self->builder, outcome.value);
  BurinTensor *literal = outcome.literal;
  BurinType *type = burin_type_new_fixed(literal->dtype, literal->rank, literal->dims);
  return burin_scanner_keep(&self->scanner, type, (GDestroyNotify)burin_type_unref);
}

BurinDType
burin_lower_get_dtype(BurinLowering *self, const char *name)
{
  BurinType *type = burin_lower_get_type(self, name);
  return burin_type_is_tensor(type) ? type->dtype : BURIN_DTYPE_UNDEFINED;
}

int
burin_lower_get_rank(BurinLowering *self, const char *name)
{
  BurinType *type = burin_lower_get_type(self, name);
  return type ? type->rank : -1;
}

BurinDim
burin_lower_get_size(BurinLowering *self, const char *name, int axis)
{
  BurinType *type = burin_lower_get_type(self, name);
  if (!type || type->rank < 0 || axis < -type->rank || axis >= type->rank)
    return burin_dim_unknown();
  return type->dims[axis < 0 ? axis + type->rank : axis];
}

BurinTensor *
burin_lower_get_tensor(BurinLowering *self, const char *name)
{
  BurinOutcome outcome = look_up(self, name);
  if (!outcome.value)
    return outcome.literal;
  BurinTensor *tensor = burin_value_dup_small_tensor(outcome.value, self->builder.types);
  burin_scanner_keep(&self->scanner, tensor, (GDestroyNotify)burin_tensor_unref);
  return tensor && tensor->dtype != BURIN_DTYPE_STRING ? tensor : NULL;
}

gint64
burin_lower_get_int(BurinLowering *self, const char *name, gint64 fallback)
{
  BurinTensor *tensor = burin_lower_get_tensor(self, name);
  return tensor && tensor->count == 1 ? burin_tensor_get_int(tensor, 0) : fallback;
}

gboolean
burin_lower_is_choice(BurinLowering *self, const char *attribute, const char *choice)
{
  const BurinAttributeSpec *spec =
      self->signature ? burin_signature_find_attribute(self->signature, attribute) : NULL;
  const char *fallback = spec && spec->s ? spec->s : "";
  return g_str_equal(burin_node_get_string(self->node, attribute, fallback), choice);
}

gboolean
burin_lower_is_output_used(BurinLowering *self, guint slot)
{
  BurinValue *output = burin_node_get_output(self->node, slot);
  return output && burin_value_get_n_uses(output) > 0;
}

static const char *
get_label(BurinLowering *self, const char *name)
{
  BurinValue *value = burin_lower_get_value(self, name);
  return value ? burin_value_get_name(value) : name;
}

BurinDType
burin_lower_require_dtype(BurinLowering *self, const char *name)
{
  BurinDType dtype = burin_lower_get_dtype(self, name);
  if (!dtype)
    burin_lower_refuse(self, _("the element type of “%s” is not known"), get_label(self, name));
  return dtype;
}

int
burin_lower_require_rank(BurinLowering *self, const char *name)
{
  int rank = burin_lower_get_rank(self, name);
  if (rank < 0)
    burin_lower_refuse(self, _("the rank of “%s” is not known"), get_label(self, name));
  return rank;
}

int
burin_lower_require_size(BurinLowering *self, const char *name, int axis)
{
  BurinDim size = burin_lower_get_size(self, name, axis);
  if (burin_dim_is_constant(size) && size.value >= 0 && size.value <= G_MAXINT)
    return (int)size.value;
  burin_lower_refuse(self, _("the size of “%s” on axis %d is not fixed"), get_label(self, name),
                     axis);
  return 0;
}

BurinTensor *
burin_lower_require_tensor(BurinLowering *self, const char *name)
{
  BurinTensor *tensor = burin_lower_get_tensor(self, name);
  if (!tensor)
    burin_lower_refuse(self, _("“%s” must be a constant at this opset"), name);
  return tensor;
}

int
burin_lower_require_axis(BurinLowering *self, gint64 axis, int rank)
{
  if (rank >= 0 && axis >= -rank && axis < rank)
    return (int)(axis < 0 ? axis + rank : axis);
  if (rank < 0 && axis >= 0 && axis < BURIN_MAX_RANK)
    return (int)axis;
  if (rank < 0)
    burin_lower_refuse(self, _("the rank of “%s” is not known"), get_label(self, "X"));
  else
    burin_lower_refuse_operand(self, "axis");
  return 0;
}

int
burin_lower_get_axis(BurinLowering *self)
{
  int rank = burin_lower_get_rank(self, "X");
  if (!burin_lower_require_tensor(self, "axis"))
    return 0;
  gint64 axis = burin_lower_get_int(self, "axis", 0);
  if (rank < 0 && axis < 0 && axis >= -BURIN_MAX_RANK)
    return (int)axis;
  return burin_lower_require_axis(self, axis, rank);
}

static gboolean
is_never_zero(BurinDim size)
{
  return burin_dim_equal(size, burin_dim(0)) == BURIN_NO;
}

gboolean
burin_lower_can_reshape_plainly(BurinLowering *self, const char *data, const char *shape)
{
  if (is_never_zero(burin_type_count(burin_lower_get_type(self, data))))
    return TRUE;
  BurinTensor *constant = burin_lower_get_tensor(self, shape);
  BurinFact *fact =
      burin_analysis_get_fact(self->builder.types, burin_lower_get_value(self, shape));
  if (!constant && !(fact && fact->content))
    return FALSE;
  gint64 count = constant ? constant->count : burin_type_count(fact->type).value;
  for (int i = 0; i < count; i++) {
    BurinDim size = constant ? burin_dim(burin_tensor_get_int(constant, i)) : fact->content[i];
    if (!is_never_zero(size) &&
        burin_dim_equal(size, burin_lower_get_size(self, data, i)) != BURIN_YES)
      return FALSE;
  }
  return TRUE;
}
