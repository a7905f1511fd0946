/* Goes through a set of samples, with the inputs of one at a time in memory:
 *
 *   g_autoptr(BurinSampleWalk) walk = burin_sample_walk_new(model, options, error);
 *   while (burin_sample_walk_next(walk))
 *     if (!use(walk->inputs, &failure))
 *       burin_sample_walk_fail(walk, failure);
 *   report = burin_sample_walk_finish(walk, error);
 *
 * A bad sample is named and the walk goes on. A fault that every sample would meet ends it. */
#pragma once

#include "run/runtimes/burin-runtime.h"
#include "samples/burin-sample-set.h"

G_BEGIN_DECLS

/* What became of one sample. It holds no tensors. */
typedef struct {
  BurinSample *sample;
  BurinInputSetup *setup; /* that gives the very same inputs again; NULL if there is none */
  gboolean has_failed;
  gboolean is_faulty;     /* it has failed, or its results differ or are not finite */
  char *text;             /* why it has failed, or else its results in a line */
  double badness;         /* by which the worst are chosen, after those that are faulty */
  double sqnr, agreement; /* in a comparison: the lowest of any output */
} BurinSampleFinding;

typedef struct {
  guint n_samples;
  guint n_done;       /* those that the figures are of */
  guint n_faulty;     /* among these */
  GPtrArray *failed;  /* BurinSampleFinding, in the order of the set */
  GPtrArray *worst;   /* BurinSampleFinding, the worst first */
  GPtrArray *notices; /* each once */
} BurinSampleReport;

void burin_sample_report_free(BurinSampleReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSampleReport, burin_sample_report_free)

/* "Over 12 samples.", and how many could not be used. */
char *burin_sample_report_dup_extent(const BurinSampleReport *self);

typedef struct {
  const BurinInputSetup *setup; /* its `samples` is the set, and it gives the remaining inputs */
  const char *model_path; /* beside which a tokenizer or the names of classes may lie; or NULL */
  guint n_worst;
  GCancellable *cancellable;
  /* Each may be NULL. */
  void (*on_progress)(double fraction, gpointer data);
  void (*on_notice)(const char *notice, gpointer data);
  void (*on_failure)(const BurinSampleFinding *finding, gpointer data);
  gpointer data;
} BurinSampleOptions;

typedef struct {
  /* Of the present sample. */
  BurinSampleFinding *finding; /* for the caller to fill in */
  BurinInputs *inputs;

  /* The rest is private. */
  BurinModel *model;
  BurinSampleOptions options;
  BurinInputSetup *setup; /* that of the options, with its tokenizer */
  BurinSampleSet *set;
  guint next;
  GHashTable *named_inputs; /* the ids of those that any sample names; NULL until needed */
  BurinSampleReport *report;
  GError *error;
} BurinSampleWalk;

/* The set-up names the inputs of @model. Both must stay as they are. */
BurinSampleWalk *burin_sample_walk_new(BurinModel *model, const BurinSampleOptions *options,
                                       GError **error);
void burin_sample_walk_free(BurinSampleWalk *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSampleWalk, burin_sample_walk_free)

/* Counts the present sample as done, unless it has failed, and reads the next that can be read. */
gboolean burin_sample_walk_next(BurinSampleWalk *self);
/* The present sample cannot be used. */
void burin_sample_walk_fail(BurinSampleWalk *self, const GError *error);
/* Nor can any other. */
void burin_sample_walk_stop(BurinSampleWalk *self, const GError *error);
/* Prepares and runs @request, and sees to failures and notices. @prefix, for errors, may be NULL.
 */
gboolean burin_sample_walk_run(BurinSampleWalk *self, BurinRuntime *runtime,
                               const BurinRunRequest *request, const char *prefix);
/* Passes on those that are new. */
void burin_sample_walk_add_notices(BurinSampleWalk *self, GPtrArray *notices);
/* It fails if the walk was stopped, or if no sample could be used. */
BurinSampleReport *burin_sample_walk_finish(BurinSampleWalk *self, GError **error);

G_END_DECLS
