/* Inputs or outputs of which each layer has one, such as past_key_values.*.key. */
#pragma once

#include "analysis/burin-analysis.h"
#include "analysis/scopes/burin-scopes.h"

G_BEGIN_DECLS

typedef struct {
  char *title;
  GPtrArray *values; /* in the order of the graph's list */
} BurinPortFamily;

/* The families among @candidates, which are outputs of the graph of @scopes, or else its inputs or
 * its weights. */
GPtrArray *burin_values_dup_port_families(GPtrArray *candidates, gboolean outputs,
                                          BurinScopes *scopes, BurinAnalysis *analysis);
/* What holds for all of @values; NULL if they are known to differ in size, or nothing is known. */
BurinType *burin_values_dup_common_type(GPtrArray *values, BurinAnalysis *analysis);

G_END_DECLS
