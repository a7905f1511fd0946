/* The stages of one comparison in the window. The document is the second side. Each stage is a
 * BurinJobFunc, and only one runs at a time. */

#pragma once

#include "document/burin-document.h"
#include "compare/burin-comparison.h"

G_BEGIN_DECLS

typedef struct {
  char *path; /* of the other model, or of an .npz of reference values */
  BurinModel *snapshot;
  BurinInputSetup *setup;
  BurinTolerance tolerance;

  BurinModel *other;
  BurinAlignment *alignment; /* NULL for reference values */
  BurinInputs *inputs[2];
  BurinValueComparison *values;
  BurinProfile *profiles[2];
} BurinCompareJob;

BurinCompareJob *burin_compare_job_new(const char *path, BurinModel *model,
                                       const BurinInputSetup *setup, BurinTolerance tolerance);
BurinCompareJob *burin_compare_job_ref(BurinCompareJob *self);
void burin_compare_job_unref(BurinCompareJob *self);
gboolean burin_compare_job_has_model(const BurinCompareJob *self);

gboolean burin_compare_job_align(BurinJob *handle, BurinCompareJob *self, GError **error);
gboolean burin_compare_job_evaluate(BurinJob *handle, BurinCompareJob *self, GError **error);
gboolean burin_compare_job_time(BurinJob *handle, BurinCompareJob *self, GError **error);

G_END_DECLS
