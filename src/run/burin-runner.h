/* Evaluates a model, node by node, as a machine that can stop anywhere and go on.
 *
 * It works on a burin_model_snapshot(), and nodes and values are named by their ids. One thread at
 * a time may use it; only the GCancellable is for other threads. Planning and weights are kept from
 * run to run, so running again costs only the nodes. */

#pragma once

#include "ops/burin-operator.h"

G_BEGIN_DECLS

typedef struct _BurinRunner BurinRunner;

BurinRunner *burin_runner_new(BurinModel *snapshot);
void burin_runner_free(BurinRunner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRunner, burin_runner_free)

/* Names a function to call whenever a runner that held much memory has been freed. Call this
 * before any other thread starts. */
void burin_set_after_large_run(void (*func)(void));

BurinModel *burin_runner_get_model(BurinRunner *self);
/* Shares the weights that @other has read, such as the runner from before an edit. */
void burin_runner_share_weights(BurinRunner *self, BurinRunner *other);

/* 0, the default, means one for each core. The getter gives the actual number. */
void burin_runner_set_threads(BurinRunner *self, guint n_threads);
guint burin_runner_get_threads(BurinRunner *self);

/* Gives a value: an input, a result kept from before, or an override. It holds at once, also in
 * the middle of a run, and for all later runs and iterations until it is set to NULL. A node whose
 * used outputs are all given is passed over, and from the next start so is whatever only it needed.
 */
void burin_runner_set_value(BurinRunner *self, guint value_id, BurinDatum *datum);
/* Borrowed; NULL if it has not been computed or has been freed. A value of a subgraph or function
 * is that of the latest iteration or call. Initializers are there once a node has used them, and
 * wanted ones at the end. */
BurinDatum *burin_runner_get_value(BurinRunner *self, guint value_id);

/* The values, of any graph, to compute and keep; only what they need is run. NULL, the default,
 * means the main graph's outputs. These two take effect at the next start. */
void burin_runner_set_wanted(BurinRunner *self, const guint *value_ids, guint count);
/* Whether to run the nodes that no wanted value needs as well. */
void burin_runner_set_run_all(BurinRunner *self, gboolean run_all);
/* Whether values stay after their last use. An observer can keep its own choice instead. */
void burin_runner_set_keep_all(BurinRunner *self, gboolean keep_all);
/* A skipped node passes its first input to its first output, and gives its others no value. */
void burin_runner_set_skipped(BurinRunner *self, guint node_id, gboolean skipped);

/* Gives a node's outputs in place of its kernel, as new references. It may leave any of them NULL.
 */
typedef gboolean (*BurinStandInFunc)(BurinNode *node, BurinDatum **outputs, gpointer data,
                                     GError **error);
/* With one, the runner computes nothing and stays in the main graph. It misses no value, and leaves
 * errors as the stand-in words them. */
void burin_runner_set_stand_in(BurinRunner *self, BurinStandInFunc stand_in, gpointer data);

/* A node that has finished. One with subgraphs, or a function call, comes after the nodes inside.
 * Times are in nanoseconds since the start, on a clock that stands still during pauses, observers
 * and the reading of weights. */
typedef struct {
  BurinNode *node;
  BurinDatum *const *inputs, *const *outputs; /* one for each slot, or NULL; borrowed */
  guint depth;                                /* 0 in the main graph */
  gint64 start, duration;
  gint64 own_duration; /* without the nodes inside */
} BurinNodeEvent;

/* Each may be NULL, may call the getters, and returns TRUE to pause. @before is not asked again
 * about the node at which a run goes on. During @after, the event's node is still the current. */
typedef struct {
  gboolean (*before)(BurinRunner *runner, BurinNode *node, gpointer data);
  gboolean (*after)(BurinRunner *runner, const BurinNodeEvent *event, gpointer data);
} BurinRunObserver;

void burin_runner_set_observer(BurinRunner *self, const BurinRunObserver *observer, gpointer data);

typedef enum {
  BURIN_STEP_CONTINUE,
  BURIN_STEP_OVER,      /* the current node, with all that is inside it */
  BURIN_STEP_INTO,      /* to the next node, wherever it is */
  BURIN_STEP_OUT,       /* to the node after the one that holds the current graph */
  BURIN_STEP_ITERATION, /* to the start of the innermost loop's next pass, or past the loop */
} BurinStepKind;

/* Where a step ends. burin_runner_advance() pauses there by itself. An observer that passes over
 * some nodes makes the goal, lets the run continue, and asks before each node that it cares for. */
typedef struct {
  BurinStepKind kind;
  guint depth;    /* the number of frames that the step is measured against */
  guint64 serial; /* of the loop's frame, for BURIN_STEP_ITERATION */
} BurinStepGoal;

BurinStepGoal burin_runner_make_goal(BurinRunner *self, BurinStepKind kind);
gboolean burin_runner_has_reached(BurinRunner *self, const BurinStepGoal *goal);

typedef enum {
  BURIN_RUN_PAUSED,
  BURIN_RUN_FINISHED,
  /* With an error that names the node. That node is the current one and its inputs are there;
   * advancing tries it again, so a run can go on after an override, a skip or a cancellation. */
  BURIN_RUN_FAILED,
} BurinRunState;

/* Forgets what was computed, and pauses before the first node. Nodes that cannot run, for an
 * unknown operator or a cycle, are put last along with all that depends on them: the run fails
 * only when everything else is done. */
void burin_runner_start(BurinRunner *self);
BurinRunState burin_runner_advance(BurinRunner *self, BurinStepKind kind, GCancellable *cancellable,
                                   GError **error);
/* Starts, and goes on to the end through any pause. */
gboolean burin_runner_run(BurinRunner *self, GCancellable *cancellable, GError **error);

typedef struct {
  BurinGraph *graph;
  BurinNode *node;  /* the current one; in an outer frame, the one that is being run */
  gint64 iteration; /* from 0 in the body of a Loop, Scan or SequenceMap; else -1 */
  guint64 serial;   /* from 1, and higher for each graph or iteration that the runner enters */
} BurinRunFrame;

/* The node that runs next, or NULL. */
BurinNode *burin_runner_get_node(BurinRunner *self);
/* Frame 0 is the main graph. There is none before the start and after the end. */
guint burin_runner_get_n_frames(BurinRunner *self);
BurinRunFrame burin_runner_get_frame(BurinRunner *self, guint index);
/* How many nodes of the main graph are done, and how many this run has. */
void burin_runner_get_progress(BurinRunner *self, guint *done, guint *total);
/* The most bytes that values held at once in this run, and the bytes of the weights read. */
gsize burin_runner_get_peak_bytes(BurinRunner *self);
gsize burin_runner_get_weight_bytes(BurinRunner *self);

G_END_DECLS
