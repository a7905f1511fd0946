/* The inside of a BurinPrecisionPlan, for the files that make and apply it. */
#pragma once

#include "edit/precision/burin-demands.h"
#include "edit/precision/burin-precision.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_CAUSE_NONE, /* it converts */
  /* For these, even the weights that a node reads stay as they are. */
  BURIN_CAUSE_UNCONCERNED, /* it is not chosen, is part of the interface, or has no such floats */
  BURIN_CAUSE_ASKED,
  BURIN_CAUSE_UNKNOWN,
  /* For these, its large weights may still be stored narrow. */
  BURIN_CAUSE_MEASURED,
  BURIN_CAUSE_NO_FORM,
  BURIN_CAUSE_RUNTIME,
  BURIN_CAUSE_DELICATE,
  BURIN_CAUSE_QUANTIZED,
  BURIN_CAUSE_ATTRIBUTE,
  BURIN_CAUSE_MISFIT,
  BURIN_CAUSE_DEMAND,
  BURIN_CAUSE_NO_GAIN,
} BurinCause;

/* Why something keeps its type. The other fields are details of some causes. */
typedef struct {
  BurinCause cause;
  BurinValue *value;
  BurinMisfit misfit;
  BurinDemand demand;
} BurinTypeVerdict;

/* A unit is what converts as one: a plain node with its results, or else a value that a graph or a
 * holder defines, with the uses that are linked to it. It goes by the id of that node or value.
 * Units that share a sequence, which cannot be cast, or a linked use are merged. */
struct _BurinPrecisionPlan {
  BurinPrecisionGoal goal;
  BurinFloatFormat format;
  BurinFlow *flow;
  /* The rest are by id. */
  BurinValueRange *ranges;
  BurinDemand *demands;
  guint8 *is_kept;            /* of a value among the goal's kept ones */
  guint *merged_into;         /* of a unit */
  guint *unit_of_output;      /* of an entry among a graph's outputs; 0 if it keeps its type */
  BurinTypeVerdict *verdicts; /* of a unit */
};

static inline gboolean
burin_precision_plan_takes(const BurinPrecisionPlan *self, BurinValue *value)
{
  return burin_float_format_takes(&self->format, burin_flow_get_dtype(self->flow, value));
}

static inline gboolean
burin_precision_plan_narrows(const BurinPrecisionPlan *self, BurinValue *value)
{
  return burin_float_format_narrows(&self->format, burin_flow_get_dtype(self->flow, value));
}

/* burin-verdicts.c: each is about the one node or value, whatever its neighbours do. */
BurinTypeVerdict burin_precision_plan_judge_node(const BurinPrecisionPlan *self, BurinNode *node);
BurinTypeVerdict burin_precision_plan_judge_value(const BurinPrecisionPlan *self,
                                                  BurinValue *value);
BurinTypeVerdict burin_precision_plan_judge_end(const BurinPrecisionPlan *self, BurinValue *value);
/* Whether a slot of an understood node gets the target type when the node converts. */
gboolean burin_precision_plan_slot_follows(const BurinPrecisionPlan *self, BurinNode *node,
                                           guint slot);
/* Whether this reader takes either type, so that it needs no Cast; and whether, beyond that, the
 * target type costs it no digits. */
gboolean burin_precision_plan_use_is_indifferent(const BurinPrecisionPlan *self,
                                                 const BurinUse *use);
gboolean burin_precision_plan_use_welcomes_target(const BurinPrecisionPlan *self,
                                                  const BurinUse *use);
/* Whether it is a constant for whose size it is worth a Cast, and may be stored narrow. */
gboolean burin_precision_plan_is_storable(const BurinPrecisionPlan *self, BurinValue *value);

/* burin-precision-plan.c: the verdicts of the units, once they agree. */
const BurinTypeVerdict *burin_precision_plan_get_node_verdict(BurinPrecisionPlan *self,
                                                              BurinNode *node);
const BurinTypeVerdict *burin_precision_plan_get_value_verdict(BurinPrecisionPlan *self,
                                                               BurinValue *value);
const BurinTypeVerdict *burin_precision_plan_get_use_verdict(BurinPrecisionPlan *self,
                                                             const BurinUse *use);
/* Whether a reader converts, or loses nothing if it gets the target type all the same. */
gboolean burin_precision_plan_use_takes_target(BurinPrecisionPlan *self, const BurinUse *use);

G_END_DECLS
