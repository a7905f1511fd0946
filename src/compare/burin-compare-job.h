/* One comparison, stage by stage, for the command line and the window alike.
 *
 * The second side is a model. The first is another model, reference values, or the same model on
 * another runtime. Call the stages in the order of this file, one at a time and on any thread, and
 * stop at the first that fails. A stage sets only its own results, so those of earlier ones may be
 * read meanwhile. */
#pragma once

#include "compare/burin-comparison.h"
#include "run/runtimes/burin-runtime-choice.h"

G_BEGIN_DECLS

typedef struct {
  BurinModel *models[2];           /* the first is NULL unless there are two */
  GPtrArray *reference;            /* BurinNamedDatum, until they are compared; or NULL */
  BurinAlignment *alignment;       /* likewise */
  BurinRuntimeChoice *runtimes[2]; /* NULL unless it is one model on two runtimes */
  BurinInputs *inputs[2];
  int lender; /* the side whose inputs the other takes over */
  BurinValueComparison *values;
  GPtrArray *notices; /* that come with the values, or with their failure */
  guint culprit_id;   /* the node that a runtime has failed at, or 0 */
  BurinProfile *profiles[2];
} BurinCompareJob;

/* Both here and below, the job adds a reference to the model, which must not change. */
BurinCompareJob *burin_compare_job_new(BurinModel *second);
void burin_compare_job_free(BurinCompareJob *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCompareJob, burin_compare_job_free)

/* Whether a file stands for reference values, and not for a model. */
gboolean burin_path_is_reference(const char *path);
/* One of these three gives the first side. */
void burin_compare_job_align(BurinCompareJob *self, BurinModel *first);
gboolean burin_compare_job_load_reference(BurinCompareJob *self, const char *path, GError **error);
void burin_compare_job_set_runtimes(BurinCompareJob *self, const BurinRuntimeChoice *first,
                                    const BurinRuntimeChoice *second);

/* @setup names the inputs of the model on the side @lender. The other model takes those that pair
 * up and fit, unless they are faulty, and then it gets none. Faults fail the next stage. */
void burin_compare_job_resolve_inputs(BurinCompareJob *self, const BurinInputSetup *setup,
                                      int lender);
gboolean burin_compare_job_evaluate(BurinCompareJob *self, const BurinCompareOptions *options,
                                    GError **error);
/* For two models only. The options carry the cancellable and the callback for progress. */
gboolean burin_compare_job_time(BurinCompareJob *self, const BurinProfileOptions *options,
                                GError **error);

G_END_DECLS
