/* Building a comparison of values, for the files that run the two sides. */
#pragma once

#include "compare/burin-comparison.h"
#include "run/runtimes/burin-run-request.h"

G_BEGIN_DECLS

/* Empty, and so in agreement. */
BurinValueComparison *burin_value_comparison_new(void);
/* Two shapes count as a difference. @mask is the attention mask of the run, or NULL. */
BurinDeviation *burin_value_comparison_measure(BurinValueComparison *self, BurinValue *value,
                                               BurinDatum *first, BurinDatum *second,
                                               const BurinTensor *mask, BurinTolerance tolerance);
/* Adds an output that only one side has. @value is the second model's, or NULL if that lacks it. */
void burin_value_comparison_add_lone(BurinValueComparison *self, const char *name,
                                     BurinValue *value);
/* The attention mask among the inputs that it gives, or NULL. */
const BurinTensor *burin_run_request_find_mask(const BurinRunRequest *request);
/* Sets the first divergent value to the one that the wrong outputs go back to, if there are any.
 * Inner values count as agreeing unless they differ by @least of their largest magnitude. */
void burin_value_comparison_find_cause(BurinValueComparison *self, BurinModel *model, double least);

G_END_DECLS
