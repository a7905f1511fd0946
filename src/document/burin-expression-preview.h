/* What a statement would give, found on a copy of the model: its types, and its values as the
 * expression bar shows them. It may be used on any one thread at a time. */
#pragma once

#include "debug/burin-session.h"

G_BEGIN_DECLS

typedef struct {
  char *name; /* NULL unless the statement chose it */
  BurinType *type;
  BurinDatum *datum; /* after burin_trial_evaluate() */
  guint id;
} BurinTrialResult;

typedef struct {
  GArray *results; /* BurinTrialResult, of the last statement */

  /*< private >*/
  BurinModel *snapshot, *copy;
  guint graph_id;
} BurinTrial;

BurinTrial *burin_trial_new(BurinModel *snapshot, guint graph_id, const char *statement,
                            GError **error);
void burin_trial_free(BurinTrial *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTrial, burin_trial_free)

/* Where the values that a statement reads come from. Keep it from one trial to the next. */
typedef struct {
  BurinSessionView *view; /* may be NULL */
  BurinInputs *inputs;    /* may be NULL */

  /*< private >*/
  BurinRunner *runner;
  GHashTable *computed;
} BurinTrialSources;

/* Forgets what it computed for other ones. */
void burin_trial_sources_set(BurinTrialSources *self, BurinSessionView *view, BurinInputs *inputs);
void burin_trial_sources_clear(BurinTrialSources *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinTrialSources, burin_trial_sources_clear)

/* Call it once. It reads what the session holds, and computes the main graph's other values from
 * the inputs. BURIN_ERROR_NOT_FOUND means that a value is not to be had yet. */
gboolean burin_trial_evaluate(BurinTrial *self, BurinTrialSources *sources,
                              GCancellable *cancellable, GError **error);

G_END_DECLS
