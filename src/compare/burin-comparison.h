/* Runs two models on the same inputs, and compares their values and their times. */

#pragma once

#include "compare/burin-alignment.h"
#include "compare/burin-deviation.h"
#include "profile/burin-profile.h"
#include "run/burin-runner.h"

G_BEGIN_DECLS

typedef struct {
  GPtrArray *deviations; /* BurinDeviation, in the order in which the second model computes them */
  const BurinDeviation *first_divergent; /* or NULL */
  gboolean outputs_agree;
} BurinValueComparison;

void burin_value_comparison_free(BurinValueComparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinValueComparison, burin_value_comparison_free)

/* The inputs of the model on @side: the other side's where they pair up and fit, and else its own,
 * with a notice. */
BurinInputs *burin_inputs_carry_over(const BurinAlignment *alignment, int side,
                                     const BurinInputs *other, const BurinInputSetup *setup);
/* Replaces generated inputs by the arrays of their names in @named, of BurinNamedDatum. */
void burin_inputs_take_from(BurinInputs *inputs, GPtrArray *named);

typedef struct {
  BurinTolerance tolerance;
  guint n_threads;
  GCancellable *cancellable;
} BurinCompareOptions;

/* The runner at its end. @observer may be NULL. */
BurinRunner *burin_compare_run(BurinModel *model, BurinInputs *inputs,
                               const BurinRunObserver *observer, gpointer data, gboolean keeps_all,
                               const BurinCompareOptions *options, GError **error);
/* With an error, @failed_side tells which model it is from. */
BurinValueComparison *burin_compare_values(const BurinAlignment *alignment,
                                           BurinInputs *const *inputs,
                                           const BurinCompareOptions *options, int *failed_side,
                                           GError **error);
/* The first side is @reference, of BurinNamedDatum, as another runtime computed it. */
BurinValueComparison *burin_compare_with_reference(GPtrArray *reference, BurinModel *snapshot,
                                                   BurinInputs *inputs,
                                                   const BurinCompareOptions *options,
                                                   GError **error);

/* Whether the difference could be chance, by Welch's test at 99%, or is under 1%. */
gboolean burin_timings_are_within_noise(const BurinTiming *first, const BurinTiming *second);

/* One sentence each. */
char *burin_alignment_dup_verdict(const BurinAlignment *self);
char *burin_value_comparison_dup_verdict(const BurinValueComparison *self, BurinModel *second);
char *burin_timings_dup_verdict(const BurinTiming *first, const BurinTiming *second,
                                const char *first_name, const char *second_name);

G_END_DECLS
