/* What both the debugger and `burin-cli run` need to follow a run. */
#pragma once

#include "run/runtimes/burin-run-request.h"
#include "inputs/burin-inputs.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

void burin_runner_set_inputs(BurinRunner *runner, const BurinInputs *inputs);
/* A request for the outputs of @model, on these inputs. */
BurinRunRequest *burin_inputs_make_request(const BurinInputs *inputs, BurinModel *model);

/* Makes @total the statistics of its elements and those of @part. Its flat indices stay. */
void burin_stats_merge(BurinStats *total, const BurinStats *part);
/* Over all the tensors inside a container, whose flat indices then mean nothing and are -1. */
void burin_datum_compute_stats(BurinDatum *datum, BurinStats *stats);

/* "float32[2,3]  min 0  max 1  mean 0.5  2 NaN", or the elements themselves when they are few. */
void burin_datum_append_summary(BurinDatum *datum, const BurinStats *stats, GString *out);

/* The same for a value whose content is not at hand. */
void burin_stats_append_summary(const BurinType *type, const BurinStats *stats, GString *out);

typedef enum {
  BURIN_TROUBLE_NONE,
  BURIN_TROUBLE_NAN,
  BURIN_TROUBLE_NEW_INFINITY, /* in an output, although no input has one */
} BurinTrouble;

/* Whether a run should stop at this node. @outputs has the statistics of each output slot. */
BurinTrouble burin_event_find_trouble(const BurinNodeEvent *event, const BurinStats *outputs,
                                      gboolean seeks_nan, gboolean seeks_infinity);

/* Adds to the error of a failed run the nodes of the cycle that stopped it, if one did. */
void burin_runner_explain_failure(BurinRunner *runner, GError **error);

G_END_DECLS
