/* Puts into words why a node, an input or an output keeps its type. */
#include "edit/precision/burin-precision-private.h"

#include <glib/gi18n-lib.h>

/* Each takes the type that stays, and the name of a value. */
static const char *const misfit_texts[] = {
    [BURIN_MISFIT_OVERFLOW] = N_("stays %s, as “%s” may overflow"),
    [BURIN_MISFIT_UNDERFLOW] = N_("stays %s, as “%s” may underflow"),
    [BURIN_MISFIT_WHOLE] = N_("stays %s, as “%s” may hold whole numbers that would be rounded"),
    [BURIN_MISFIT_OFFSET] = N_("stays %s, as a mask or an offset in “%s” would swamp other digits"),
};

/* Each takes the type that stays, and the label of the node that needs it. */
static const char *const purpose_texts[] = {
    [BURIN_PURPOSE_INTEGER] = N_("stays %s, as its numbers become integers or indices at %s"),
    [BURIN_PURPOSE_COORDINATE] = N_("stays %s, as its numbers are coordinates or scales at %s"),
    [BURIN_PURPOSE_QUANTIZATION] = N_("stays %s, as its numbers are quantisation scales at %s"),
    [BURIN_PURPOSE_COMPARISON] = N_("stays %s, as its numbers are compared at %s"),
    [BURIN_PURPOSE_ANGLE] = N_("stays %s, as its numbers are angles at %s"),
    [BURIN_PURPOSE_NEAR_ZERO] = N_("stays %s, as the smallest of its numbers matter at %s"),
    [BURIN_PURPOSE_RANKING] = N_("stays %s, as its numbers are ranked or rounded at %s"),
    [BURIN_PURPOSE_UNKNOWN] = N_("stays %s, as its numbers reach an unknown operator at %s"),
    [BURIN_PURPOSE_RESCALING] = N_("stays %s, as an input is scaled by a large factor at %s"),
    [BURIN_PURPOSE_MASK] = N_("stays %s, as an input may be an additive mask at %s"),
    [BURIN_PURPOSE_STATE] = N_("stays %s, as rounding would add up over the iterations of %s"),
    [BURIN_PURPOSE_WIDE_NODE] = N_("stays %s, as it only prepares an input for %s"),
};

/* Each takes the type that stays, and may take the target. */
static const char *const cause_texts[] = {
    [BURIN_CAUSE_ASKED] = N_("stays %s, as the option keep names it"),
    [BURIN_CAUSE_UNKNOWN] = N_("stays %s, as the operator or some of its types are not known"),
    [BURIN_CAUSE_NO_FORM] = N_("stays %s, as it has no %s form at this opset"),
    [BURIN_CAUSE_RUNTIME] = N_("stays %s, as runtimes fail on it in %s"),
    [BURIN_CAUSE_DELICATE] = N_("stays %s, as it sums many elements or magnifies their rounding"),
    [BURIN_CAUSE_QUANTIZED] = N_("stays %s, as runtimes fuse it with its DequantizeLinear"),
    [BURIN_CAUSE_ATTRIBUTE] = N_("stays %s, as one of its attributes does not fit %s"),
    [BURIN_CAUSE_NO_GAIN] = N_("stays %s, as it only moves numbers for others that do"),
};

static char *
dup_reason(const BurinPrecisionPlan *self, const BurinTypeVerdict *verdict, BurinValue *example)
{
  const char *type = burin_dtype_name(burin_flow_get_dtype(self->flow, example));
  switch (verdict->cause) {
  case BURIN_CAUSE_NONE:
  case BURIN_CAUSE_UNCONCERNED:
    return NULL;
  case BURIN_CAUSE_MEASURED:
    return g_strdup_printf(_("stays %s, as “%s” did not fit on the samples, or --keep names it"),
                           type, burin_value_get_name(verdict->value));
  case BURIN_CAUSE_MISFIT:
    return g_strdup_printf(_(misfit_texts[verdict->misfit]), type,
                           burin_value_get_name(verdict->value));
  case BURIN_CAUSE_DEMAND:
    return g_strdup_printf(_(purpose_texts[verdict->demand.purpose]), type,
                           burin_node_get_label(verdict->demand.sink));
  default:
    return g_strdup_printf(_(cause_texts[verdict->cause]), type,
                           burin_dtype_name(self->format.dtype));
  }
}

char *
burin_precision_plan_dup_reason(BurinPrecisionPlan *self, BurinNode *node)
{
  for (guint slot = 0; slot < burin_node_get_n_slots(node); slot++) {
    BurinValue *value = burin_node_get_slot_value(node, slot);
    if (burin_precision_plan_takes(self, value))
      return dup_reason(self, burin_precision_plan_get_node_verdict(self, node), value);
  }
  return NULL;
}

char *
burin_precision_plan_dup_end_reason(BurinPrecisionPlan *self, BurinDeclaration *end)
{
  BurinValue *value = burin_declaration_get_value(end);
  if (self->goal.keeps_ends || !burin_precision_plan_takes(self, value))
    return NULL;
  const BurinTypeVerdict *verdict =
      end == burin_value_get_input(value)
          ? burin_precision_plan_get_value_verdict(self, value)
          : burin_precision_plan_get_use_verdict(self, &(BurinUse){.output = end});
  return dup_reason(self, verdict, value);
}
