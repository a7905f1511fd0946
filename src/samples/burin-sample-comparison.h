/* Compares two models, or one on two runtimes, over many samples. */
#pragma once

#include "compare/burin-compare-job.h"
#include "samples/burin-sample-walk.h"

G_BEGIN_DECLS

/* The stage of a comparison that stands in for resolving the inputs and evaluating. The set-up
 * names the inputs of the model on the side @lender, and at least one worst sample must be asked
 * for.
 *
 * The figures of the outputs in the job's values are then those over the whole set. Its inputs, and
 * so its inner values, its first divergence and its times, are those of the worst sample. That is
 * the one with the lowest signal-to-noise ratio in any output, of those that differ if any do. */
BurinSampleReport *burin_compare_job_evaluate_samples(BurinCompareJob *job, int lender,
                                                      const BurinSampleOptions *samples,
                                                      const BurinCompareOptions *options,
                                                      GError **error);

/* How many samples there were and how many differ, in sentences. */
char *burin_sample_comparison_dup_verdict(const BurinSampleReport *report);

G_END_DECLS
