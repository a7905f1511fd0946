/* One model on two runtimes, or on one with two sets of settings. */
#pragma once

#include "compare/burin-comparison.h"
#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

/* The wanted values of @request, in its order, from one run on each of the two. With an error,
 * @failed_side tells which it is from. */
BurinValueComparison *burin_compare_request(BurinRuntime *const *runtimes,
                                            const BurinRunRequest *request,
                                            BurinTolerance tolerance, int *failed_side,
                                            GError **error);

/* The outputs, from runs that ask for nothing else; then the inner values; and the first value that
 * differs, even if asking for inner values makes the difference go away. */
BurinValueComparison *burin_compare_runtimes(BurinRuntime *const *runtimes,
                                             const BurinRunRequest *request,
                                             BurinTolerance tolerance, GPtrArray *notices,
                                             int *failed_side, GError **error);

/* Rounding puts some inner value of most models beyond the tolerance. So to be taken for the cause
 * of these wrong outputs, a value has to differ by this share of its largest magnitude too. */
double burin_value_comparison_get_least_cause(const BurinValueComparison *outputs);
/* The first that differs by as much, or NULL. */
const BurinDeviation *burin_value_comparison_find_above(const BurinValueComparison *self,
                                                        double least);

G_END_DECLS
