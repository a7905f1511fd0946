/* Moves a model's floats to another type, apart from those that need the one they have.
 *
 * Ranges go forwards (burin-ranges.h) and demands go backwards (burin-demands.h). From both,
 * burin-verdicts.c judges each node, burin-precision-plan.c makes the verdicts agree where values
 * must share a type, and burin-retype.c changes the graph. */
#pragma once

#include "analysis/burin-analysis.h"
#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

typedef struct {
  BurinDType target;   /* float16 or bfloat16, from float32; or float32, from those and float64 */
  gboolean keeps_ends; /* the model's inputs and outputs keep their types */
  const char *const *kept_operators;
  GPtrArray *kept_values; /* may be NULL */
  gboolean (*is_chosen)(BurinNode *node, gpointer data);
  gpointer chosen_data;
  GCancellable *cancellable;
} BurinPrecisionGoal;

/* The first opset at which Cast knows the type. */
static inline int
burin_precision_first_opset(BurinDType target)
{
  return target == BURIN_DTYPE_BFLOAT16 ? 13 : 1;
}

typedef struct _BurinPrecisionPlan BurinPrecisionPlan;

/* @types is the proven analysis. What @goal points to must outlive the plan. */
BurinPrecisionPlan *burin_precision_plan_new(BurinModel *model, BurinAnalysis *types,
                                             const BurinPrecisionGoal *goal, GError **error);
void burin_precision_plan_free(BurinPrecisionPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinPrecisionPlan, burin_precision_plan_free)

gboolean burin_precision_plan_converts(BurinPrecisionPlan *self, BurinNode *node);
/* Why a node, or an input or output of the model that was to change, keeps its type: "stays
 * float32, as it sums many elements". NULL if it changes, or if there is nothing to explain. */
char *burin_precision_plan_dup_reason(BurinPrecisionPlan *self, BurinNode *node);
char *burin_precision_plan_dup_end_reason(BurinPrecisionPlan *self, BurinDeclaration *end);
/* Returns how many values have changed their type. After it, the plan can only be freed. */
guint burin_precision_plan_apply(BurinPrecisionPlan *self);

/* Runs the model, and gives the values that @target would not hold, or only just. If the run stops
 * early, a sentence in @notices, which may be NULL, says so. */
GPtrArray *burin_model_dup_measured_misfits(BurinModel *model, BurinDType target,
                                            const BurinInputSetup *samples, GPtrArray *notices,
                                            GCancellable *cancellable, GError **error);

G_END_DECLS
