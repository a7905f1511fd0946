/* Follows the session's runner: records each value, and decides where to pause. */

#include "debug/burin-session-private.h"

#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_US 150000

gboolean
burin_runner_has_entered(BurinRunner *runner, guint64 *newest_frame)
{
  BurinRunFrame innermost = burin_runner_get_frame(runner, burin_runner_get_n_frames(runner) - 1);
  if (innermost.serial <= *newest_frame)
    return FALSE;
  *newest_frame = innermost.serial;
  return TRUE;
}

static guint
get_owner_id(BurinRunner *runner)
{
  return burin_object_get_id(burin_runner_get_frame(runner, 0).node);
}

static char *
describe_place(BurinRunner *runner)
{
  if (burin_runner_get_n_frames(runner) == 1)
    return NULL;
  GString *place = g_string_new(NULL);
  for (guint i = 1; i < burin_runner_get_n_frames(runner); i++) {
    BurinRunFrame frame = burin_runner_get_frame(runner, i);
    const char *separator = place->len > 0 ? " › " : "";
    if (frame.iteration >= 0) {
      g_string_append(place, separator);
      g_string_append_printf(place, _("iteration %lld"), (long long)frame.iteration);
    } else if (burin_graph_get_owner(frame.graph) == NULL) {
      g_string_append_printf(place, "%s%s", separator,
                             burin_node_get_label(burin_runner_get_frame(runner, i - 1).node));
    }
  }
  return g_string_free(place, FALSE);
}

static gboolean
is_of_value(const BurinRecord *record, gpointer id)
{
  return record->value_id == GPOINTER_TO_UINT(id);
}

static BurinRecord *
record(BurinSession *self, BurinValue *value, BurinDatum *datum)
{
  guint id = value != NULL ? burin_object_get_id(value) : 0;
  guint owner = get_owner_id(self->runner);
  if (id == 0 || datum == NULL || burin_session_has(self, id, BURIN_TRAIT_OVERRIDDEN))
    return NULL;
  if (burin_session_has(self, owner, BURIN_TRAIT_ASKED))
    burin_records_forget(&self->records, is_of_value, GUINT_TO_POINTER(id));
  char *place = describe_place(self->runner);
  gsize occurrence = GPOINTER_TO_SIZE(g_hash_table_lookup(self->occurrences, GUINT_TO_POINTER(id)));
  g_hash_table_insert(self->occurrences, GUINT_TO_POINTER(id), GSIZE_TO_POINTER(occurrence + 1));
  return burin_records_add(&self->records, id, owner, occurrence, place, datum,
                           place == NULL &&
                               burin_session_has(self, owner, BURIN_TRAIT_UNREPEATABLE));
}

static gboolean
has_reached(BurinSession *self)
{
  const BurinGoal *goal = &self->goal;
  if (goal->settles)
    return self->position.owner_id != goal->position.owner_id ||
           self->position.n_inner >= goal->position.n_inner;
  return burin_runner_has_reached(self->runner, &goal->step);
}

static gboolean
is_breakpoint(BurinSession *self, BurinNode *node)
{
  BurinBreakpoints *breakpoints = burin_session_lock_breakpoints(self);
  gboolean found =
      g_hash_table_contains(breakpoints->nodes, GUINT_TO_POINTER(burin_object_get_id(node))) ||
      g_hash_table_contains(breakpoints->op_types, burin_node_get_op_type(node));
  burin_session_unlock_breakpoints(self);
  return found;
}

static gboolean
before(BurinRunner *runner, BurinNode *node, gpointer data)
{
  BurinSession *self = data;
  gboolean has_entered = burin_runner_has_entered(runner, &self->newest_frame);
  gboolean in_main_graph = burin_runner_get_n_frames(runner) == 1;
  guint owner = get_owner_id(runner);
  /* A node that is done runs again only because its value was dropped, and goes unnoticed. */
  if (burin_session_has(self, owner, BURIN_TRAIT_DONE))
    return FALSE;

  /* The canvas draws a Constant as a row of the node that reads it, so steps pass over it. */
  gboolean is_stop = !burin_node_is(node, "Constant");
  if (in_main_graph) {
    self->position = (BurinPosition){.owner_id = owner};
    g_hash_table_remove_all(self->occurrences);
  } else {
    self->position.n_inner += is_stop;
  }
  if (has_entered && !in_main_graph) {
    BurinGraph *graph = burin_node_get_graph(node);
    burin_session_clear_done(self, graph);
    BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
      BurinValue *value = burin_declaration_get_value(input);
      record(self, value, burin_runner_get_value(runner, burin_object_get_id(value)));
    }
  }

  if (burin_object_get_id(node) == self->goal.node_id ||
      (is_stop && (self->culprit_id != 0 || has_reached(self))))
    return TRUE;
  if (!self->goal.ignores_breakpoints && is_breakpoint(self, node)) {
    self->message = g_strdup_printf(_("Breakpoint at “%s”"), burin_node_get_label(node));
    return TRUE;
  }
  return is_stop && !self->goal.settles && g_atomic_int_get(&self->is_pausing);
}

/* After the first, only a NaN that a node makes from numbers is worth another pause. */
static gboolean
would_nan_be_new(BurinSession *self, BurinNode *node)
{
  if (self->nan_owner_id == 0)
    return TRUE;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    BurinRecord *latest =
        input != NULL ? burin_records_get_latest(&self->records, burin_object_get_id(input)) : NULL;
    if (latest != NULL && latest->stats.nans > 0)
      return FALSE;
  }
  return !burin_node_runs_graphs(node);
}

static void
look_for_trouble(BurinSession *self, const BurinNodeEvent *event, const BurinStats *stats)
{
  BurinBreakpoints breakpoints = *burin_session_lock_breakpoints(self);
  burin_session_unlock_breakpoints(self);
  gboolean seeks_nan = breakpoints.at_nan && would_nan_be_new(self, event->node);
  BurinTrouble trouble = burin_event_find_trouble(event, stats, seeks_nan, breakpoints.at_infinity);
  if (trouble == BURIN_TROUBLE_NONE)
    return;
  if (trouble == BURIN_TROUBLE_NAN)
    self->nan_owner_id = get_owner_id(self->runner);

  const char *format =
      trouble == BURIN_TROUBLE_NAN ? _("“%s” (%s) gave a NaN") : _("“%s” (%s) gave a new infinity");
  g_autofree char *finding = g_strdup_printf(format, burin_node_get_label(event->node),
                                             burin_node_get_op_type(event->node));
  g_autofree char *place = describe_place(self->runner);
  self->culprit_id = burin_object_get_id(event->node);
  self->message = g_strconcat(finding, place != NULL && place[0] ? ", " : NULL, place, NULL);
}

static void
refill_outputs(BurinSession *self, const BurinNodeEvent *event)
{
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++) {
    BurinValue *output = burin_node_get_output(event->node, i);
    BurinRecord *latest =
        output != NULL ? burin_records_get_latest(&self->records, burin_object_get_id(output))
                       : NULL;
    if (latest != NULL && event->outputs[i] != NULL)
      burin_records_refill(&self->records, latest, event->outputs[i]);
  }
}

static void
finish_node(BurinSession *self, const BurinNodeEvent *event, guint owner)
{
  if (burin_node_is_random(event->node))
    burin_session_mark(self, owner, BURIN_TRAIT_UNREPEATABLE, TRUE);
  g_autofree BurinStats *stats = g_new0(BurinStats, burin_node_get_n_outputs(event->node));
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++) {
    BurinRecord *made = record(self, burin_node_get_output(event->node, i), event->outputs[i]);
    if (made != NULL)
      stats[i] = made->stats;
  }
  if (!self->goal.ignores_breakpoints && self->culprit_id == 0)
    look_for_trouble(self, event, stats);
  burin_session_mark(self, burin_object_get_id(event->node), BURIN_TRAIT_DONE, TRUE);
}

static gboolean
after(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  BurinSession *self = data;
  guint owner = get_owner_id(runner);
  self->n_evaluated++;
  if (!burin_session_has(self, owner, BURIN_TRAIT_DONE))
    finish_node(self, event, owner);
  else if (event->depth == 0)
    refill_outputs(self, event);

  gint64 now = g_get_monotonic_time();
  if (self->next_progress != 0 && now >= self->next_progress && self->on_progress != NULL)
    self->on_progress(self->progress_data);
  if (now >= self->next_progress)
    self->next_progress = now + PROGRESS_INTERVAL_US;
  return FALSE;
}

const BurinRunObserver burin_session_observer = {.before = before, .after = after};
