/* Where a cut runs through a model's main graph. docs/transfer.md has the rules. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

/* All are arrays of the model's BurinValue. */
typedef struct {
  GPtrArray *first_outputs;  /* the values of the cut, the others that cross, and early outputs */
  GPtrArray *passed;         /* those of them that the second half reads */
  GPtrArray *early_outputs;  /* the model's outputs that the first half gives */
  GPtrArray *second_outputs; /* the rest of the model's outputs */
} BurinSplitPlan;

/* @at holds the values to cut at. */
gboolean burin_split_plan_init(BurinSplitPlan *plan, BurinModel *model, GPtrArray *at,
                               GError **error);
void burin_split_plan_clear(BurinSplitPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinSplitPlan, burin_split_plan_clear)

G_END_DECLS
