/* The state of a session, which its planning, its observer and its views share. */

#pragma once

#include "debug/burin-session.h"
#include "run/runtimes/burin-replay.h"

G_BEGIN_DECLS

/* A node of the main graph, and how many nodes inside it have been reached. */
typedef struct {
  guint owner_id;
  guint64 n_inner;
} BurinPosition;

typedef struct {
  BurinStepGoal step;
  guint node_id;
  gboolean settles; /* pause at the first node that is not done, or on the way to this position: */
  BurinPosition position;
  gboolean ignores_breakpoints;
} BurinGoal;

struct _BurinSession {
  BurinModel *model;
  GPtrArray *order; /* the main graph's nodes, sorted */
  BurinInputs *inputs;
  GHashTable *overrides; /* value id → BurinDatum */
  GByteArray *traits;
  BurinRecords records;

  BurinRunner *runner; /* NULL when stopped */
  gboolean is_narrow;  /* the runner is set to compute one value only */
  BurinSessionState state;
  guint culprit_id;
  char *message;
  guint nan_owner_id; /* where the NaN that was last paused at arose */
  guint64 n_evaluated;

  BurinRuntimeChoice *choice;
  BurinRuntime *runtime; /* NULL until another runtime is needed */
  BurinReplay *replay;   /* NULL after any change, until a value is needed */
  GPtrArray *notices;

  BurinGeneration *generation; /* or NULL */
  BurinInputs *given_inputs;   /* in a generation: those that @inputs stand in for */
  guint last_token;            /* the number of the token to go on to */
  guint first_watched_token;   /* breakpoints are ignored before this one */
  char *text;
  GError *generation_error;

  BurinGoal goal;
  BurinPosition position;
  guint64 newest_frame;    /* see burin_runner_has_entered() */
  GHashTable *occurrences; /* value id → count, inside the main graph's current node */

  GCancellable *cancellable;
  void (*on_progress)(gpointer data);
  gpointer progress_data;
  gint64 next_progress;

  gint is_pausing;
  GMutex lock;
  BurinBreakpoints breakpoints;
};

static inline gboolean
burin_session_has(BurinSession *self, guint id, BurinTrait trait)
{
  return (self->traits->data[id] & trait) != 0;
}

static inline void
burin_session_mark(BurinSession *self, guint id, BurinTrait trait, gboolean set)
{
  self->traits->data[id] = set ? self->traits->data[id] | trait : self->traits->data[id] & ~trait;
}

/* Whether the innermost frame is newer than the serial in @newest_frame, which then becomes its. */
gboolean burin_runner_has_entered(BurinRunner *runner, guint64 *newest_frame);

/* Undoes the nodes and values that @stale has set, by id, and all that is downstream of them. */
void burin_session_invalidate(BurinSession *self, guint8 *stale);
/* Sets @stale for what differs in @snapshot. */
void burin_session_find_edits(BurinSession *self, BurinModel *snapshot, guint8 *stale);
void burin_session_clear_done(BurinSession *self, BurinGraph *graph);
/* Starts @runner on all that is not done; or, with a @wanted value, on what that needs, without
 * using the outputs of @rerun_id. */
void burin_session_plan(BurinSession *self, BurinRunner *runner, guint wanted, guint rerun_id);

/* The parts of a move. burin_session_start() starts the runner on all that is not done, and fails
 * the run if an input is not to be had. */
gboolean burin_session_is_under_way(BurinSession *self);
void burin_session_forget_values(BurinSession *self);
gboolean burin_session_start(BurinSession *self);
void burin_session_pursue(BurinSession *self, BurinGoal goal);
/* burin_session_update() without regard to a generation. */
void burin_session_take_changes(BurinSession *self, BurinModel *snapshot, BurinInputs *inputs);

/* These do nothing outside a generation. The first is for when the state has changed: a finished
 * pass has a token, and no other. */
void burin_session_renew_token(BurinSession *self);
void burin_session_end_generation(BurinSession *self);
/* Whether it has dealt with that move. */
gboolean burin_session_advance_generation(BurinSession *self, BurinStepKind kind);

extern const BurinRunObserver burin_session_observer;

static inline gboolean
burin_session_is_elsewhere(BurinSession *self)
{
  return self->choice->kind != BURIN_RUNTIME_OWN;
}

/* The rest is for when that is so. The first is a BurinStandInFunc. */
gboolean burin_session_stand_in(BurinNode *node, BurinDatum **outputs, gpointer self,
                                GError **error);
BurinDatum *burin_session_ask_runtime(BurinSession *self, guint value_id, GError **error);
void burin_session_record_asked(BurinSession *self, guint value_id, BurinDatum *datum);
/* After a failure; NULL if the runtime has named no node. */
BurinNode *burin_session_get_runtime_culprit(BurinSession *self);
/* For when the runtime's values are outdated; and for when its helper is to end too. */
void burin_session_forget_replay(BurinSession *self);
void burin_session_leave_runtime(BurinSession *self);

G_END_DECLS
