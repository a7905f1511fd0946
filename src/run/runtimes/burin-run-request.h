/* What a runtime is asked to compute. Nodes and values are named by their ids. */
#pragma once

#include "run/burin-runner.h"

G_BEGIN_DECLS

typedef struct {
  BurinModel *model; /* which must not change */
  GHashTable *given; /* value id → BurinDatum: the inputs, and overrides of any other value */
  GArray *wanted;    /* value ids, of any graph; only what they need is run */
  GArray *skipped;   /* ids of the nodes that pass on their first input */
} BurinRunRequest;

/* With nothing given, and the outputs wanted. */
BurinRunRequest *burin_run_request_new(BurinModel *model);
BurinRunRequest *burin_run_request_copy(const BurinRunRequest *self);
void burin_run_request_free(BurinRunRequest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRunRequest, burin_run_request_free)

/* A NULL @datum takes it back. */
void burin_run_request_give(BurinRunRequest *self, guint value_id, BurinDatum *datum);
BurinDatum *burin_run_request_get_given(const BurinRunRequest *self, guint value_id);
void burin_run_request_want(BurinRunRequest *self, BurinValue *value);
void burin_run_request_want_outputs(BurinRunRequest *self, BurinNode *node);
/* Whether it wants a computed value that is no output of the model. */
gboolean burin_run_request_wants_inner(const BurinRunRequest *self);
/* Whether the two ask the same of one model, but for what is fed to inputs without a default. */
gboolean burin_run_request_differs_only_in_inputs(const BurinRunRequest *a,
                                                  const BurinRunRequest *b);
/* The nodes of the main graph that it needs, in an order in which they can run. */
GPtrArray *burin_run_request_dup_nodes(const BurinRunRequest *self);

/* Any node that makes two runs differ, or NULL. */
BurinNode *burin_model_find_random_node(BurinModel *model);

/* For a new runner of the request's model. */
void burin_runner_set_request(BurinRunner *runner, const BurinRunRequest *request);
/* Only its given values. */
void burin_runner_give_values(BurinRunner *runner, const BurinRunRequest *request);

G_END_DECLS
