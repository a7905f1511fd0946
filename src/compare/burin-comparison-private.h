/* Building a comparison of values, for the files that run the two sides. */
#pragma once

#include "compare/burin-comparison.h"

G_BEGIN_DECLS

/* Empty, and so in agreement. */
BurinValueComparison *burin_value_comparison_new(void);
/* Two shapes count as a difference. */
BurinDeviation *burin_value_comparison_measure(BurinValueComparison *self, BurinValue *value,
                                               BurinDatum *first, BurinDatum *second,
                                               BurinTolerance tolerance);
/* Sets the first divergent value to the one that the wrong outputs go back to, if there are any.
 * Inner values count as agreeing unless they differ by @least of their largest magnitude. */
void burin_value_comparison_find_cause(BurinValueComparison *self, BurinModel *model, double least);

G_END_DECLS
