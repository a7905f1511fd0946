/* A debugging session: a run that can be stepped both ways, and that outlives edits.
 *
 * It knows which nodes of the main graph are done, and keeps their values. A change undoes the
 * nodes downstream of it and starts the runner afresh on what is left, with the kept values given.
 * Stepping back, overriding and editing are all that one move.
 *
 * Every call blocks, and one thread at a time may make them, except where noted. BurinDebugger runs
 * one on a thread of its own. */

#pragma once

#include "run/burin-runner.h"
#include "run/runtimes/burin-runtime-choice.h"
#include "generation/burin-generation.h"
#include "debug/burin-records.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_SESSION_STOPPED,
  BURIN_SESSION_RUNNING,
  BURIN_SESSION_PAUSED,
  BURIN_SESSION_FAILED,
  BURIN_SESSION_FINISHED,
} BurinSessionState;

typedef enum {
  BURIN_TRAIT_DONE = 1 << 0, /* inside a loop: in the latest iteration */
  BURIN_TRAIT_SKIPPED = 1 << 1,
  BURIN_TRAIT_OVERRIDDEN = 1 << 2,
  BURIN_TRAIT_UNREPEATABLE = 1 << 3, /* it drew random numbers, or was meddled with halfway */
  BURIN_TRAIT_ASKED = 1 << 4,        /* another runtime has been asked for a value of this node */
} BurinTrait;

/* The session at one moment. It never changes, and any thread may read it. */
typedef struct {
  BurinSessionState state;
  BurinModel *model;   /* the snapshot, which the frames point into; NULL before the first */
  BurinInputs *inputs; /* what it runs on; likewise */
  GArray *frames;      /* BurinRunFrame, the main graph first */
  guint current_id;    /* the node that runs next, or 0 */
  guint culprit_id;    /* the node that failed or made the NaN or infinity, or 0 */
  char *message;       /* why it has paused or failed, or NULL */
  char *runtime;       /* its label; NULL for Burin's own runner */
  char *notice;        /* what that runtime has had to say, or NULL */
  GByteArray *traits;  /* BurinTrait, by id */
  GPtrArray *records;
  guint n_done, n_nodes; /* of the main graph */
  guint64 n_evaluated;   /* how often any node has run */
  gsize kept_bytes;

  /* In a generation: */
  GArray *tokens;          /* BurinToken, with the present pass's once it has finished; else NULL */
  guint token_number;      /* of the one that the present pass chooses, from 1; else 0 */
  char *text;              /* of the tokens; "" without a tokenizer */
  gboolean has_ended;      /* at an end token */
  char *generation_notice; /* or NULL */
  GError *generation_error; /* why it cannot start or go on, or NULL */
} BurinSessionView;

BurinSessionView *burin_session_view_ref(BurinSessionView *self);
void burin_session_view_unref(BurinSessionView *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSessionView, burin_session_view_unref)
gboolean burin_session_view_has(const BurinSessionView *self, guint id, BurinTrait trait);
/* Of BurinRecord, the earliest first; NULL if the value has not been computed. */
GPtrArray *burin_session_view_get_records(const BurinSessionView *self, guint value_id);
BurinRecord *burin_session_view_get_latest(const BurinSessionView *self, guint value_id);

typedef struct _BurinSession BurinSession;

/* @on_progress, which may be NULL, is called a few times a second during a run. */
BurinSession *burin_session_new(void (*on_progress)(gpointer data), gpointer data);
void burin_session_free(BurinSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSession, burin_session_free)
BurinSessionView *burin_session_dup_view(BurinSession *self);
void burin_session_set_budget(BurinSession *self, gsize bytes);
/* For all the calls that follow. A cancelled call leaves the session to be stopped. */
void burin_session_set_cancellable(BurinSession *self, GCancellable *cancellable);

/* It stops the session. On another runtime, steps stay in the main graph. */
void burin_session_set_runtime(BurinSession *self, const BurinRuntimeChoice *choice);

/* Call this first, and again with each later snapshot of the same model or with other inputs. */
void burin_session_update(BurinSession *self, BurinModel *snapshot, BurinInputs *inputs);

/* When no run is under way, these start one; a step then pauses before the first node. */
void burin_session_advance(BurinSession *self, BurinStepKind kind);
void burin_session_run_to(BurinSession *self, guint node_id);
/* Runs only what the value needs, whatever the breakpoints. */
void burin_session_evaluate(BurinSession *self, guint value_id);
void burin_session_step_back(BurinSession *self);
/* Forgets all values, and pauses before the first node. */
void burin_session_restart(BurinSession *self);
/* Frees all values and weights. Breakpoints, overrides and skips stay. */
void burin_session_stop(BurinSession *self);

/* These start a generation from @setup, which the inputs are of, unless one is under way. Each
 * token is a run of its own, to which all else here applies. An edit, other inputs, a restart and a
 * stop end the generation. @model_path may be NULL.
 *
 * The first goes on for @count more tokens; after a pause, so does BURIN_STEP_CONTINUE. The second
 * runs the pass that chooses the token @number, from 1, and ignores breakpoints in earlier ones. */
void burin_session_generate(BurinSession *self, const BurinInputSetup *setup,
                            const char *model_path, guint count);
void burin_session_go_to_token(BurinSession *self, const BurinInputSetup *setup,
                               const char *model_path, guint number);

/* NULL takes the override back. Inside the loop that the run is paused in, both of these hold from
 * the present iteration on; anywhere else, what they affect runs again. */
void burin_session_override(BurinSession *self, guint value_id, BurinDatum *datum);
void burin_session_skip(BurinSession *self, guint node_id, gboolean skipped);

/* The record's content, computed again if it was dropped. */
BurinDatum *burin_session_recall(BurinSession *self, BurinRecord *record, GError **error);

/* Any thread may call the rest, also during a run. */

/* While it is set, runs pause before the next node. */
void burin_session_set_pausing(BurinSession *self, gboolean pausing);

typedef struct {
  GHashTable *nodes;    /* a set of ids */
  GHashTable *op_types; /* a set of strings */
  gboolean at_nan, at_infinity;
} BurinBreakpoints;

/* Read or change them between these two. */
BurinBreakpoints *burin_session_lock_breakpoints(BurinSession *self);
void burin_session_unlock_breakpoints(BurinSession *self);

G_END_DECLS
