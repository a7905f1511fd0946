/* What the passes of an analysis share: its record of each object, and their entry points. */

#pragma once

#include "analysis/burin-analysis.h"
#include "analysis/burin-given-names.h"

/* What is known of one value or node. A node is inferred again when it has been edited, or when
 * one of its inputs has a later tick than its own. */
typedef struct {
  guint64 tick; /* when a value's fact last changed, or a node was last inferred; 0 for never */
  guint64 revision;
  BurinFact *fact;
  GError *failure;
  BurinDim multiply_adds, activation_bytes;
} BurinInference;

struct _BurinAnalysis {
  GArray *records; /* by id */
  guint64 tick, revision;
  GHashTable *sizes;
  BurinAssumptions *assumptions; /* NULL unless it is a proof */
  BurinGivenNames *given_names;  /* NULL unless it names unknown sizes */
  GArray *problems;
  guint n_errors;
};

/* Never NULL: an object that is newer than the analysis has an empty record. */
const BurinInference *burin_analysis_get_record(BurinAnalysis *self, gpointer object);
/* FALSE if it was cancelled. */
gboolean burin_analysis_infer(BurinAnalysis *self, BurinModel *model, GCancellable *cancellable);
/* Sets the node's multiply-adds and activation bytes, once its outputs and bodies are inferred. */
void burin_analysis_measure(BurinAnalysis *self, BurinNode *node, GPtrArray *bindings,
                            BurinFact *const *inputs, BurinInference *record);
void burin_analysis_check(BurinAnalysis *self, BurinModel *model);
void burin_problem_clear(gpointer problem);
