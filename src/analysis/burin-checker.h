/* What the checks of the model and of its graphs share. */

#pragma once

#include "analysis/burin-analysis-private.h"

typedef struct {
  BurinAnalysis *analysis;
  BurinModel *model;
  guint8 *needed; /* by id */
  GArray *found;
} BurinChecker;

void burin_checker_error(BurinChecker *self, gpointer object, const char *code, const char *format,
                         ...) G_GNUC_PRINTF(4, 5);
void burin_checker_warn(BurinChecker *self, gpointer object, const char *code, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
/* Gives the problem reported last a fix. */
void burin_checker_offer(BurinChecker *self, const char *label, const char *script);

void burin_check_model(BurinChecker *self);
void burin_check_graph(BurinChecker *self, BurinGraph *graph);
