/* Follows the session's runner: records each value, and decides where to pause. */

#include "debug/burin-session-private.h"

#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_INTERVAL_US 150000

gboolean
burin_passes_follow(GArray *passes, BurinRunner *runner, guint64 *n_passes)
{
  guint depth = burin_runner_get_n_frames(runner);
  gboolean is_new = FALSE;
  for (guint i = 0; i < depth; i++) {
    BurinRunFrame frame = burin_runner_get_frame(runner, i);
    const BurinPass *known = i < passes->len ? &g_array_index(passes, BurinPass, i) : NULL;
    is_new = known == NULL || known->graph != frame.graph || known->iteration != frame.iteration;
    if (is_new) {
      BurinPass pass = {frame.graph, frame.iteration, ++*n_passes};
      g_array_set_size(passes, i);
      g_array_append_val(passes, pass);
    }
  }
  g_array_set_size(passes, depth);
  return is_new;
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

static BurinRecord *
record(BurinSession *self, BurinValue *value, BurinDatum *datum)
{
  guint id = value != NULL ? burin_object_get_id(value) : 0, owner = get_owner_id(self->runner);
  if (id == 0 || datum == NULL || burin_session_has(self, id, BURIN_TRAIT_OVERRIDDEN))
    return NULL;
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
  guint depth = self->passes->len;
  if (goal->settles)
    return self->position.owner_id != goal->position.owner_id ||
           self->position.n_inner >= goal->position.n_inner;
  switch (goal->kind) {
  case BURIN_STEP_INTO:
    return TRUE;
  case BURIN_STEP_OVER:
    return depth <= goal->depth;
  case BURIN_STEP_OUT:
    return depth < goal->depth;
  case BURIN_STEP_ITERATION:
    return depth < goal->depth ||
           g_array_index(self->passes, BurinPass, goal->depth - 1).serial != goal->serial;
  default:
    return FALSE;
  }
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
  gboolean has_entered = burin_passes_follow(self->passes, runner, &self->n_passes);
  guint owner = get_owner_id(runner);
  /* A node that is done runs again only because its value was dropped, and goes unnoticed. */
  if (burin_session_has(self, owner, BURIN_TRAIT_DONE))
    return FALSE;

  /* The canvas draws a Constant as a row of the node that reads it, so steps pass over it. */
  gboolean is_stop = !burin_node_is(node, "Constant");
  if (self->passes->len == 1) {
    self->position = (BurinPosition){owner};
    g_hash_table_remove_all(self->occurrences);
  } else {
    self->position.n_inner += is_stop;
  }
  if (has_entered && self->passes->len > 1) {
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
is_new_nan(BurinSession *self, BurinNode *node)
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
  return burin_node_get_subgraph(node, 0) == NULL && burin_node_get_callee(node) == NULL;
}

static void
look_for_trouble(BurinSession *self, const BurinNodeEvent *event, const BurinStats *stats)
{
  BurinBreakpoints breakpoints = *burin_session_lock_breakpoints(self);
  burin_session_unlock_breakpoints(self);
  gboolean has_nan = FALSE;
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++)
    has_nan |= stats[i].nans > 0;

  const char *format = NULL;
  if (breakpoints.at_nan && has_nan && is_new_nan(self, event->node)) {
    self->nan_owner_id = get_owner_id(self->runner);
    format = _("“%s” (%s) gave a NaN");
  } else if (breakpoints.at_infinity && burin_event_has_new_infinity(event, stats)) {
    format = _("“%s” (%s) gave a new infinity");
  } else {
    return;
  }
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
  g_array_set_size(self->passes, MIN(self->passes->len, event->depth + 1));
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

const BurinRunObserver burin_session_observer = {before, after};
