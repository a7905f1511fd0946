/* Runs a model on many samples, and sums up the values that it gives. */
#pragma once

#include "samples/burin-sample-walk.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

/* One value over the set. */
typedef struct {
  guint value_id;
  char *name;
  BurinType *type; /* sizes that differ between samples are unknown; NULL if none has computed it */
  BurinStats stats;
  guint n_with_nan, n_with_infinity; /* samples */
  GPtrArray *with_nan;               /* the names of the first few */
} BurinValueTotal;

/* Its type and figures, and the samples that have a NaN, in a line. */
char *burin_value_total_dup_text(const BurinValueTotal *self);

typedef struct {
  BurinRuntime *runtime;
  /* For each sample this gets the inputs that it does not give itself. The wanted values past the
   * first @n_needed may stay uncomputed. */
  const BurinRunRequest *request;
  guint n_needed;
  /* It gets BurinNamedDatum, and the `data` of the options. Its failure ends the run. May be NULL.
   */
  gboolean (*on_values)(const BurinSampleFinding *finding, GPtrArray *values, gpointer data,
                        GError **error);
} BurinSampleRun;

/* @totals receives BurinValueTotal. The worst samples are those with a NaN or an infinity. Then
 * come those whose two top scores are closest, or without scores those with the largest numbers. */
BurinSampleReport *burin_run_samples(const BurinSampleRun *run, const BurinSampleOptions *options,
                                     GPtrArray **totals, GError **error);

/* The place of the largest, if @datum is one row of scores; else -1. */
gint64 burin_datum_find_top_class(BurinDatum *datum);

G_END_DECLS
