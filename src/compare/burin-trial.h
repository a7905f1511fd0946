/* One trial of a verification: both models on one set of inputs. */
#pragma once

#include "compare/burin-verification.h"

G_BEGIN_DECLS

/* Sets the verdict and the finding. @inputs are the second model's. */
void burin_trial_run(BurinTrial *self, const BurinAlignment *alignment, BurinInputs *inputs,
                     const BurinCompareOptions *options);

G_END_DECLS
