/* What the checks of the model and of its graphs share.
 *
 * A build may depend on there being no error. So an error is what ONNX Runtime refuses, or what
 * leaves the model without one meaning, and never rests on a guess. The rest are warnings. */

#pragma once

#include "analysis/burin-analysis-private.h"

typedef struct {
  BurinAnalysis *analysis;
  BurinAnalysis *proof; /* made only for a model that seems to have a fault */
  BurinModel *model;
  guint8 *needed; /* by id */
  GArray *found;
} BurinChecker;

/* Whether a graph runs when the model does. */
typedef enum { BURIN_REACH_NEVER, BURIN_REACH_MAYBE, BURIN_REACH_ALWAYS } BurinReach;

void burin_checker_error(BurinChecker *self, gpointer object, const char *code, const char *format,
                         ...) G_GNUC_PRINTF(4, 5);
void burin_checker_warn(BurinChecker *self, gpointer object, const char *code, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
void burin_checker_report(BurinChecker *self, gboolean is_error, gpointer object, const char *code,
                          const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Gives the problem reported last a fix. */
void burin_checker_offer(BurinChecker *self, const char *label, const char *script);

BurinAnalysis *burin_checker_get_proof(BurinChecker *self);

void burin_check_model(BurinChecker *self);
void burin_check_graph(BurinChecker *self, BurinGraph *graph);
void burin_check_operator(BurinChecker *self, BurinNode *node, BurinReach reach);
