/* A session on another runtime. Its runner only walks through the nodes, and their values come from
 * that runtime: the outputs alone for a plain run, since any other value stops fusions; all of them
 * for steps and breakpoints; and a single one when it is asked for. */

#include "debug/burin-session-private.h"

#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

void
burin_session_set_runtime(BurinSession *self, const BurinRuntimeChoice *choice)
{
  burin_session_stop(self);
  g_clear_pointer(&self->choice, burin_runtime_choice_free);
  self->choice = burin_runtime_choice_copy(choice);
}

void
burin_session_leave_runtime(BurinSession *self)
{
  g_clear_pointer(&self->replay, burin_replay_free);
  g_clear_pointer(&self->runtime, burin_runtime_free);
  g_ptr_array_set_size(self->notices, 0);
}

void
burin_session_forget_replay(BurinSession *self)
{
  g_clear_pointer(&self->replay, burin_replay_free);
}

static BurinReplay *
get_replay(BurinSession *self)
{
  if (self->runtime == NULL)
    self->runtime = burin_runtime_new(self->choice);
  burin_runtime_set_cancellable(self->runtime, self->cancellable);
  if (self->replay != NULL)
    return self->replay;

  g_autoptr(BurinRunRequest) request = burin_inputs_make_request(self->inputs, self->model);
  for (guint id = 1; id < self->traits->len; id++) {
    BurinDatum *override = g_hash_table_lookup(self->overrides, GUINT_TO_POINTER(id));
    if (burin_model_lookup(self->model, id) == NULL)
      continue;
    if (override != NULL)
      burin_run_request_give(request, id, override);
    if (burin_session_has(self, id, BURIN_TRAIT_SKIPPED))
      g_array_append_val(request->skipped, id);
  }
  return self->replay = burin_replay_new(self->runtime, request);
}

/* Nothing is heard of the runtime until it has finished, so the view has to say so beforehand. */
static void
announce_run(BurinSession *self)
{
  if (self->on_progress != NULL)
    self->on_progress(self->progress_data);
}

static gboolean
needs_all_values(BurinSession *self)
{
  BurinBreakpoints *breakpoints = burin_session_lock_breakpoints(self);
  gboolean may_pause = breakpoints->at_nan || breakpoints->at_infinity ||
                       g_hash_table_size(breakpoints->nodes) > 0 ||
                       g_hash_table_size(breakpoints->op_types) > 0;
  burin_session_unlock_breakpoints(self);
  return may_pause || self->goal.step.kind != BURIN_STEP_CONTINUE || self->goal.node_id != 0;
}

gboolean
burin_session_stand_in(BurinNode *node, BurinDatum **outputs, gpointer data, GError **error)
{
  BurinSession *self = data;
  /* The runner goes over a node again when its values are not kept, for the sake of later nodes.
   * Those do not need them here. */
  if (self->goal.settles || burin_session_has(self, burin_object_get_id(node), BURIN_TRAIT_DONE))
    return TRUE;
  BurinReplay *replay = get_replay(self);
  if (needs_all_values(self))
    burin_replay_show_all(replay);
  if (!burin_replay_has_run(replay))
    announce_run(self);
  gboolean has_outputs = burin_replay_give_outputs(node, outputs, replay, error);
  burin_runtime_take_notices(self->runtime, self->notices);
  return has_outputs;
}

BurinDatum *
burin_session_ask_runtime(BurinSession *self, guint value_id, GError **error)
{
  BurinReplay *replay = get_replay(self);
  BurinSessionState state = self->state;
  self->state = BURIN_SESSION_RUNNING;
  announce_run(self);
  BurinDatum *datum = burin_replay_dup_value(replay, value_id, error);
  self->state = state;
  burin_runtime_take_notices(self->runtime, self->notices);
  return datum;
}

BurinNode *
burin_session_get_runtime_culprit(BurinSession *self)
{
  guint id = self->replay != NULL ? burin_replay_get_culprit(self->replay) : 0;
  return id != 0 ? burin_model_lookup(self->model, id) : NULL;
}

/* The node of the main graph that makes or holds the value. One in a function has none, and stands
 * for itself, which any change outdates. */
static guint
find_owner_id(BurinSession *self, BurinValue *value)
{
  BurinGraph *graph = burin_value_get_graph(value);
  BurinNode *node = burin_value_get_producer(value);
  if (node == NULL && graph != NULL)
    node = burin_graph_get_owner(graph);
  BurinNode *owner =
      node != NULL ? burin_node_get_ancestor_in(node, burin_model_get_graph(self->model)) : NULL;
  return owner != NULL ? burin_object_get_id(owner) : burin_object_get_id(value);
}

void
burin_session_record_asked(BurinSession *self, guint value_id, BurinDatum *datum)
{
  BurinValue *value = burin_model_lookup(self->model, value_id);
  gboolean is_inside = burin_value_get_graph(value) != burin_model_get_graph(self->model);
  guint owner_id = find_owner_id(self, value);
  burin_session_mark(self, owner_id, BURIN_TRAIT_ASKED, TRUE);
  burin_records_add(&self->records, value_id, owner_id, 0,
                    is_inside ? g_strdup(_("the last time that it was computed")) : NULL, datum,
                    FALSE);
}
