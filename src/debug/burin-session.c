/* A session's moves: stepping either way, overriding, skipping and following edits. */

#include "debug/burin-session-private.h"

#include "base/burin-disposal.h"
#include "inputs/burin-run-watch.h"
#include "tensor/burin-datum.h"

#include <glib/gi18n-lib.h>

BurinSession *
burin_session_new(void (*on_progress)(gpointer data), gpointer data)
{
  BurinSession *self = g_new0(BurinSession, 1);
  self->overrides = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_datum_unref);
  self->traits = g_byte_array_new();
  self->occurrences = g_hash_table_new(NULL, NULL);
  self->choice = burin_runtime_choice_new(BURIN_RUNTIME_OWN);
  self->notices = g_ptr_array_new_with_free_func(g_free);
  self->on_progress = on_progress;
  self->progress_data = data;
  self->breakpoints.nodes = g_hash_table_new(NULL, NULL);
  self->breakpoints.op_types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init(&self->lock);
  burin_records_init(&self->records);
  return self;
}

static void
free_records(gpointer records)
{
  burin_records_clear(records);
  g_free(records);
}

void
burin_session_free(BurinSession *self)
{
  BurinRecords *records = g_memdup2(&self->records, sizeof *records);
  burin_records_init(&self->records);
  burin_session_stop(self);
  burin_records_clear(&self->records);
  burin_dispose_of(records, free_records, records->lists->len);
  g_clear_pointer(&self->order, g_ptr_array_unref);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_clear_object(&self->model);
  g_clear_object(&self->cancellable);
  burin_runtime_choice_free(self->choice);
  g_ptr_array_unref(self->notices);
  g_hash_table_unref(self->overrides);
  g_byte_array_unref(self->traits);
  g_hash_table_unref(self->occurrences);
  g_hash_table_unref(self->breakpoints.nodes);
  g_hash_table_unref(self->breakpoints.op_types);
  g_mutex_clear(&self->lock);
  g_free(self);
}

void
burin_session_set_budget(BurinSession *self, gsize bytes)
{
  burin_records_set_budget(&self->records, bytes);
}

void
burin_session_set_cancellable(BurinSession *self, GCancellable *cancellable)
{
  g_set_object(&self->cancellable, cancellable);
}

void
burin_session_set_pausing(BurinSession *self, gboolean pausing)
{
  g_atomic_int_set(&self->is_pausing, pausing);
}

BurinBreakpoints *
burin_session_lock_breakpoints(BurinSession *self)
{
  g_mutex_lock(&self->lock);
  return &self->breakpoints;
}

void
burin_session_unlock_breakpoints(BurinSession *self)
{
  g_mutex_unlock(&self->lock);
}

static void
set_state(BurinSession *self, BurinSessionState state)
{
  self->state = state;
  self->culprit_id = 0;
  g_clear_pointer(&self->message, g_free);
  burin_session_renew_token(self);
}

static void
fail(BurinSession *self, const GError *error, BurinNode *node)
{
  set_state(self, BURIN_SESSION_FAILED);
  self->message = g_strdup(error->message);
  self->culprit_id = node != NULL ? burin_object_get_id(node) : 0;
}

void
burin_session_forget_values(BurinSession *self)
{
  burin_records_forget(&self->records, NULL, NULL);
  for (guint id = 0; id < self->traits->len; id++)
    burin_session_mark(self, id, BURIN_TRAIT_DONE | BURIN_TRAIT_ASKED, FALSE);
  burin_session_forget_replay(self);
  g_ptr_array_set_size(self->notices, 0);
  self->position = (BurinPosition){0};
}

void
burin_session_stop(BurinSession *self)
{
  burin_session_end_generation(self);
  g_clear_pointer(&self->runner, burin_runner_free);
  burin_session_forget_values(self);
  burin_session_leave_runtime(self);
  set_state(self, BURIN_SESSION_STOPPED);
}

/* Starts the runner afresh. It fails, and stops the run, if an input is not to be had. */
static gboolean
plan(BurinSession *self, guint wanted)
{
  g_autoptr(GError) error = NULL;
  if (!burin_inputs_check(self->inputs, &error)) {
    burin_session_stop(self);
    fail(self, error, NULL);
    return FALSE;
  }
  if (self->runner == NULL || burin_runner_get_model(self->runner) != self->model) {
    g_autoptr(BurinRunner) old = self->runner;
    self->runner = burin_runner_new(self->model);
    burin_runner_set_threads(self->runner, self->choice->threads);
    burin_runner_set_observer(self->runner, &burin_session_observer, self);
    if (burin_session_is_elsewhere(self))
      burin_runner_set_stand_in(self->runner, burin_session_stand_in, self);
    if (old != NULL)
      burin_runner_share_weights(self->runner, old);
  }
  self->is_narrow = wanted != 0;
  self->newest_frame = 0;
  burin_session_plan(self, self->runner, wanted, 0);
  return TRUE;
}

gboolean
burin_session_start(BurinSession *self)
{
  return plan(self, 0);
}

static void settle(BurinSession *self, BurinPosition position);

void
burin_session_pursue(BurinSession *self, BurinGoal goal)
{
  g_autoptr(GError) error = NULL;
  set_state(self, BURIN_SESSION_RUNNING);
  self->goal = goal;
  self->next_progress = 0;
  BurinRunState state =
      burin_runner_advance(self->runner, BURIN_STEP_CONTINUE, self->cancellable, &error);
  if (state == BURIN_RUN_FAILED && burin_session_is_elsewhere(self)) {
    fail(self, error, burin_session_get_runtime_culprit(self));
  } else if (state == BURIN_RUN_FAILED) {
    burin_runner_explain_failure(self->runner, &error);
    fail(self, error, burin_runner_get_node(self->runner));
  } else if (state == BURIN_RUN_FINISHED && self->is_narrow) {
    settle(self, goal.position);
  } else {
    self->state = state == BURIN_RUN_PAUSED ? BURIN_SESSION_PAUSED : BURIN_SESSION_FINISHED;
    burin_session_renew_token(self);
  }
}

/* Pauses at the first node that is not done; inside it, if @position lies there. */
static void
settle(BurinSession *self, BurinPosition position)
{
  if (plan(self, 0))
    burin_session_pursue(
        self, (BurinGoal){.settles = TRUE, .position = position, .ignores_breakpoints = TRUE});
}

static guint8 *
new_stale(BurinSession *self, guint id)
{
  guint8 *stale = g_new0(guint8, self->traits->len);
  stale[id] = id != 0;
  return stale;
}

static void
apply_change(BurinSession *self, guint8 *stale)
{
  burin_session_forget_replay(self);
  if (self->runner == NULL) {
    set_state(self, BURIN_SESSION_STOPPED);
    return;
  }
  burin_session_invalidate(self, stale);
  settle(self, self->position);
}

static void
find_new_inputs(const BurinInputs *from, const BurinInputs *to, guint8 *stale)
{
  for (guint i = 0; i < to->inputs->len; i++) {
    const BurinInput *input = to->inputs->pdata[i];
    BurinDatum *before = NULL;
    for (guint j = 0; j < from->inputs->len; j++)
      if (((BurinInput *)from->inputs->pdata[j])->value_id == input->value_id)
        before = ((BurinInput *)from->inputs->pdata[j])->datum;
    stale[input->value_id] |= !burin_datum_equal(before, input->datum);
  }
}

void
burin_session_take_changes(BurinSession *self, BurinModel *snapshot, BurinInputs *inputs)
{
  while (self->traits->len < burin_model_get_n_ids(snapshot))
    g_byte_array_append(self->traits, &(guint8){0}, 1);
  burin_records_grow(&self->records, self->traits->len);

  g_autofree guint8 *stale = new_stale(self, 0);
  g_autoptr(BurinInputs) old_inputs = self->inputs;
  if (self->runner != NULL) {
    burin_session_find_edits(self, snapshot, stale);
    find_new_inputs(old_inputs, inputs, stale);
  }
  self->inputs = burin_inputs_ref(inputs);
  g_set_object(&self->model, snapshot);
  g_clear_pointer(&self->order, g_ptr_array_unref);
  self->order = burin_graph_dup_sorted_nodes(burin_model_get_graph(snapshot), NULL);
  apply_change(self, stale);
}

gboolean
burin_session_is_under_way(BurinSession *self)
{
  /* Another runtime may fail when it is asked for a value after the end. */
  return self->runner != NULL && self->state != BURIN_SESSION_FINISHED &&
         burin_runner_get_n_frames(self->runner) > 0;
}

void
burin_session_restart(BurinSession *self)
{
  burin_session_end_generation(self);
  burin_session_forget_values(self);
  settle(self, self->position);
}

void
burin_session_advance(BurinSession *self, BurinStepKind kind)
{
  if (burin_session_advance_generation(self, kind))
    return;
  if (burin_session_is_under_way(self)) {
    burin_session_pursue(self, (BurinGoal){.step = burin_runner_make_goal(self->runner, kind)});
  } else if (kind != BURIN_STEP_CONTINUE) {
    burin_session_restart(self);
  } else {
    burin_session_end_generation(self);
    burin_session_forget_values(self);
    if (plan(self, 0))
      burin_session_pursue(self, (BurinGoal){.step.kind = BURIN_STEP_CONTINUE});
  }
}

/* The node of the main graph that is or holds the node; 0 inside a function. */
static guint
find_owner(BurinSession *self, BurinNode *node)
{
  BurinNode *owner =
      node != NULL ? burin_node_get_ancestor_in(node, burin_model_get_graph(self->model)) : NULL;
  return owner != NULL ? burin_object_get_id(owner) : 0;
}

void
burin_session_run_to(BurinSession *self, guint node_id)
{
  BurinNode *node = burin_model_lookup(self->model, node_id);
  if (!BURIN_IS_NODE(node))
    return;
  if (burin_session_is_under_way(self) && burin_runner_get_node(self->runner) == node &&
      burin_runner_get_n_frames(self->runner) == 1)
    return;
  if (!burin_session_is_under_way(self) ||
      burin_session_has(self, find_owner(self, node), BURIN_TRAIT_DONE)) {
    g_autofree guint8 *stale = new_stale(self, node_id);
    burin_session_invalidate(self, stale);
    if (!plan(self, 0))
      return;
  }
  guint stop_id = burin_session_is_elsewhere(self) ? find_owner(self, node) : node_id;
  burin_session_pursue(self, (BurinGoal){.node_id = stop_id});
}

/* The run stays where it is, also after a failure, whose inputs are what people want to see. */
static void
evaluate_elsewhere(BurinSession *self, guint value_id)
{
  if (self->runner == NULL)
    settle(self, self->position);
  if (self->runner == NULL)
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinDatum) datum = burin_session_ask_runtime(self, value_id, &error);
  if (datum != NULL)
    burin_session_record_asked(self, value_id, datum);
  else if (g_error_matches(error, BURIN_ERROR, BURIN_ERROR_NOT_FOUND) ||
           g_error_matches(error, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED))
    burin_add_notice(self->notices, "%s.", error->message);
  else
    fail(self, error, burin_session_get_runtime_culprit(self));
}

void
burin_session_evaluate(BurinSession *self, guint value_id)
{
  if (!BURIN_IS_VALUE(burin_model_lookup(self->model, value_id)) ||
      burin_records_get_latest(&self->records, value_id) != NULL)
    return;
  if (burin_session_is_elsewhere(self))
    evaluate_elsewhere(self, value_id);
  else if (plan(self, value_id))
    burin_session_pursue(self,
                         (BurinGoal){.position = self->position, .ignores_breakpoints = TRUE});
}

void
burin_session_step_back(BurinSession *self)
{
  if (self->runner == NULL)
    return;
  if (burin_runner_get_n_frames(self->runner) > 1) {
    settle(self, (BurinPosition){
                     .owner_id = self->position.owner_id,
                     .n_inner = MAX(self->position.n_inner, 1) - 1,
                 });
    return;
  }

  /* Nodes that cannot run are left to the last, so the latest done node may stand after them. */
  guint previous = 0;
  for (guint i = 0; i < self->order->len; i++) {
    BurinNode *node = self->order->pdata[i];
    if (node == burin_runner_get_node(self->runner) && previous != 0)
      break;
    if (burin_session_has(self, burin_object_get_id(node), BURIN_TRAIT_DONE) &&
        !burin_node_is(node, "Constant"))
      previous = burin_object_get_id(node);
  }
  g_autofree guint8 *stale = new_stale(self, previous);
  burin_session_invalidate(self, stale);
  settle(self, (BurinPosition){0});
}

/* Whether a change to something in @graph can take hold in the middle of the current node. */
static gboolean
meddles(BurinSession *self, BurinGraph *graph)
{
  if (!burin_session_is_under_way(self) || graph == NULL ||
      burin_graph_get_function(graph) != NULL || burin_runner_get_n_frames(self->runner) < 2 ||
      find_owner(self, burin_graph_get_owner(graph)) != self->position.owner_id)
    return FALSE;
  burin_session_mark(self, self->position.owner_id, BURIN_TRAIT_UNREPEATABLE, TRUE);
  set_state(self, BURIN_SESSION_PAUSED);
  return TRUE;
}

void
burin_session_override(BurinSession *self, guint value_id, BurinDatum *datum)
{
  BurinValue *value = burin_model_lookup(self->model, value_id);
  if (!BURIN_IS_VALUE(value))
    return;
  if (datum != NULL)
    g_hash_table_insert(self->overrides, GUINT_TO_POINTER(value_id), burin_datum_ref(datum));
  else if (!g_hash_table_remove(self->overrides, GUINT_TO_POINTER(value_id)))
    return;
  burin_session_mark(self, value_id, BURIN_TRAIT_OVERRIDDEN, datum != NULL);

  if (datum != NULL && meddles(self, burin_value_get_graph(value))) {
    burin_runner_set_value(self->runner, value_id, datum);
    burin_records_add(&self->records, value_id, 0, 0, NULL, datum, TRUE);
    return;
  }
  g_autofree guint8 *stale = new_stale(self, value_id);
  if (datum == NULL && burin_value_get_producer(value) != NULL)
    stale[burin_object_get_id(burin_value_get_producer(value))] = TRUE;
  apply_change(self, stale);
}

void
burin_session_skip(BurinSession *self, guint node_id, gboolean skipped)
{
  BurinNode *node = burin_model_lookup(self->model, node_id);
  if (!BURIN_IS_NODE(node))
    return;
  burin_session_mark(self, node_id, BURIN_TRAIT_SKIPPED, skipped);
  g_autofree guint8 *stale = new_stale(self, node_id);
  if (meddles(self, burin_node_get_graph(node)))
    burin_runner_set_skipped(self->runner, node_id, skipped);
  else
    apply_change(self, stale);
}
