/* Works out what a change undoes, and what is then left to run. */

#include "debug/burin-session-private.h"

#include <glib/gi18n-lib.h>

static guint
id_of(gpointer object)
{
  return object != NULL ? burin_object_get_id(object) : 0;
}

static gboolean
functions_differ(BurinModel *old, BurinModel *snapshot)
{
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(snapshot)) {
    gpointer before = burin_model_lookup(old, id_of(function));
    if (before == NULL ||
        burin_object_get_deep_revision(before) != burin_object_get_deep_revision(function))
      return TRUE;
  }
  return burin_list_length(burin_model_get_functions(old)) !=
         burin_list_length(burin_model_get_functions(snapshot));
}

void
burin_session_find_edits(BurinSession *self, BurinModel *snapshot, guint8 *stale)
{
  gboolean opsets_differ = burin_model_get_opsets(self->model) != burin_model_get_opsets(snapshot);
  gboolean calls_differ = functions_differ(self->model, snapshot);
  for (guint id = 1; id < self->traits->len; id++) {
    gpointer old = burin_model_lookup(self->model, id);
    gpointer now = burin_model_lookup(snapshot, id);
    if (old == NULL || now == NULL)
      stale[id] = old != now;
    else if (BURIN_IS_NODE(now))
      stale[id] = opsets_differ ||
                  (calls_differ && (burin_node_runs_graphs(old) || burin_node_runs_graphs(now))) ||
                  burin_object_get_deep_revision(old) != burin_object_get_deep_revision(now);
    else if (BURIN_IS_VALUE(now))
      stale[id] = burin_value_get_weight(old) != burin_value_get_weight(now) ||
                  id_of(burin_value_get_producer(old)) != id_of(burin_value_get_producer(now));
  }
}

void
burin_session_clear_done(BurinSession *self, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    burin_session_mark(self, id_of(node), BURIN_TRAIT_DONE, FALSE);
    for (guint i = 0; burin_node_get_subgraph(node, i) != NULL; i++)
      burin_session_clear_done(self, burin_node_get_subgraph(node, i));
  }
}

/* Returns whether any of it lies in a function. */
static gboolean
lift_to_main_graph(BurinSession *self, guint8 *stale)
{
  BurinGraph *top = burin_model_get_graph(self->model);
  gboolean in_function = FALSE;
  for (guint id = 1; id < self->traits->len; id++) {
    gpointer object = stale[id] ? burin_model_lookup(self->model, id) : NULL;
    BurinGraph *graph;
    if (BURIN_IS_NODE(object))
      graph = burin_node_get_graph(object);
    else if (BURIN_IS_VALUE(object))
      graph = burin_value_get_graph(object);
    else
      graph = NULL;
    if (graph == NULL || graph == top)
      continue;
    if (burin_graph_get_function(graph) != NULL)
      in_function = TRUE;
    else
      stale[id_of(burin_node_get_ancestor_in(burin_graph_get_owner(graph), top))] = TRUE;
  }
  return in_function;
}

void
burin_session_invalidate(BurinSession *self, guint8 *stale)
{
  gboolean in_function = lift_to_main_graph(self, stale);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  for (guint i = 0; i < self->order->len; i++) {
    BurinNode *node = self->order->pdata[i];
    guint id = id_of(node);
    burin_node_list_reads(node, reads);
    stale[id] |= in_function && burin_node_runs_graphs(node);
    for (guint j = 0; j < reads->len; j++)
      stale[id] |= stale[id_of(reads->pdata[j])];
    for (guint j = 0; stale[id] && j < burin_node_get_n_outputs(node); j++) {
      guint output = id_of(burin_node_get_output(node, j));
      stale[output] |= output != 0 && !burin_session_has(self, output, BURIN_TRAIT_OVERRIDDEN);
    }
  }
  for (guint id = 1; id < self->traits->len; id++) {
    if (stale[id])
      burin_session_mark(self, id, BURIN_TRAIT_DONE | BURIN_TRAIT_ASKED, FALSE);
    /* Nothing tells which calls a value of a function has come from. */
    if (burin_session_has(self, id, BURIN_TRAIT_ASKED) &&
        !BURIN_IS_NODE(burin_model_lookup(self->model, id)))
      burin_session_mark(self, id, BURIN_TRAIT_ASKED, FALSE);
  }
  if (stale[self->position.owner_id])
    self->position.n_inner = 0;
}

static BurinDatum *
get_given(BurinSession *self, guint id)
{
  BurinDatum *datum = g_hash_table_lookup(self->overrides, GUINT_TO_POINTER(id));
  for (guint i = 0; datum == NULL && i < self->inputs->inputs->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];
    datum = input->value_id == id ? input->datum : NULL;
  }
  return datum;
}

static gboolean
is_outdated(const BurinRecord *record, gpointer data)
{
  BurinSession *self = data;
  if (record->owner_id == 0)
    return record->datum != get_given(self, record->value_id);
  /* What another runtime has given says nothing of an override that came later. */
  if (burin_session_is_elsewhere(self) &&
      burin_session_has(self, record->value_id, BURIN_TRAIT_OVERRIDDEN))
    return TRUE;
  return !burin_session_has(self, record->owner_id, BURIN_TRAIT_DONE | BURIN_TRAIT_ASKED);
}

static void
record_given(BurinSession *self, guint id)
{
  BurinRecord *latest = burin_records_get_latest(&self->records, id);
  BurinDatum *datum = get_given(self, id);
  if (datum != NULL && (latest == NULL || latest->owner_id != 0))
    burin_records_add(&self->records, id, 0, 0, NULL, datum, TRUE);
}

static void
tidy_records(BurinSession *self)
{
  burin_records_forget(&self->records, is_outdated, self);
  for (guint i = 0; i < self->inputs->inputs->len; i++)
    record_given(self, ((BurinInput *)self->inputs->inputs->pdata[i])->value_id);
  for (guint id = 1; id < self->traits->len; id++)
    if (burin_session_has(self, id, BURIN_TRAIT_OVERRIDDEN))
      record_given(self, id);

  for (guint i = 0; i < self->order->len; i++) {
    BurinNode *node = self->order->pdata[i];
    if (burin_session_has(self, id_of(node), BURIN_TRAIT_DONE))
      continue;
    burin_session_mark(self, id_of(node), BURIN_TRAIT_UNREPEATABLE, FALSE);
    for (guint j = 0; burin_node_get_subgraph(node, j) != NULL; j++)
      burin_session_clear_done(self, burin_node_get_subgraph(node, j));
  }
  if (!burin_session_has(self, self->nan_owner_id, BURIN_TRAIT_DONE))
    self->nan_owner_id = 0;
}

/* A kept output of a node in the main graph. */
static BurinDatum *
get_kept(BurinSession *self, guint id, guint rerun_id)
{
  BurinRecord *record = burin_records_get_latest(&self->records, id);
  if (record == NULL || record->place != NULL || record->owner_id == rerun_id)
    return NULL;
  /* A value that was merely asked for must not take its node out of the run. */
  gboolean is_ahead = burin_session_has(self, record->owner_id, BURIN_TRAIT_ASKED) &&
                      !burin_session_has(self, record->owner_id, BURIN_TRAIT_DONE);
  return is_ahead ? NULL : record->datum;
}

/* A node whose outputs nothing uses is run too, since people want to see them. */
static void
want_outputs(BurinSession *self, BurinNode *node, GArray *wanted)
{
  gboolean is_dead_end = TRUE;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    is_dead_end &= output == NULL || burin_value_get_n_uses(output) == 0;
  }
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    gboolean has_value = i == 0 || !burin_session_has(self, id_of(node), BURIN_TRAIT_SKIPPED);
    if (output != NULL && ((is_dead_end && has_value) || burin_value_get_output(output) != NULL))
      g_array_append_vals(wanted, &(guint){id_of(output)}, 1);
  }
}

/* The runner holds on to what it is given, out of the budget's reach, so it gets only the values
 * that the remaining nodes read. */
static void
find_remaining(BurinSession *self, GArray *wanted, guint8 *needed)
{
  for (guint i = 0; i < self->order->len; i++)
    if (!burin_session_has(self, id_of(self->order->pdata[i]), BURIN_TRAIT_DONE))
      want_outputs(self, self->order->pdata[i], wanted);
  BURIN_FOR_EACH (BurinDeclaration, output,
                  burin_graph_get_outputs(burin_model_get_graph(self->model)))
    if (burin_value_get_graph(burin_declaration_get_value(output)) == NULL)
      g_array_append_vals(wanted, &(guint){id_of(burin_declaration_get_value(output))}, 1);
  for (guint i = 0; i < wanted->len; i++)
    needed[g_array_index(wanted, guint, i)] = TRUE;

  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  for (guint i = self->order->len; i-- > 0;) {
    BurinNode *node = self->order->pdata[i];
    gboolean runs = FALSE;
    for (guint j = 0; j < burin_node_get_n_outputs(node); j++) {
      guint id = id_of(burin_node_get_output(node, j));
      runs |= needed[id] && get_kept(self, id, G_MAXUINT) == NULL;
    }
    burin_node_list_reads(node, reads);
    for (guint j = 0; runs && j < reads->len; j++)
      needed[id_of(reads->pdata[j])] = TRUE;
  }
}

void
burin_session_plan(BurinSession *self, BurinRunner *runner, guint wanted_id, guint rerun_id)
{
  if (runner == self->runner)
    tidy_records(self);
  g_autoptr(GArray) wanted = g_array_sized_new(FALSE, FALSE, sizeof(guint), 1);
  g_autofree guint8 *needed = g_new0(guint8, self->traits->len);
  if (wanted_id != 0)
    g_array_append_val(wanted, wanted_id);
  else
    find_remaining(self, wanted, needed);

  for (guint id = 1; id < self->traits->len; id++) {
    gpointer object = burin_model_lookup(self->model, id);
    if (BURIN_IS_NODE(object))
      burin_runner_set_skipped(runner, id, burin_session_has(self, id, BURIN_TRAIT_SKIPPED));
    if (!BURIN_IS_VALUE(object))
      continue;
    BurinDatum *datum = get_given(self, id);
    if (datum == NULL && (wanted_id != 0 || needed[id]))
      datum = get_kept(self, id, rerun_id != 0 ? rerun_id : G_MAXUINT);
    burin_runner_set_value(runner, id, datum);
  }
  burin_runner_set_wanted(runner, (guint *)wanted->data, wanted->len);
  burin_runner_start(runner);
}

/* Follows a second runner, which leaves the session's own where it is, up to one record. */
typedef struct {
  BurinRecord *record;
  BurinValue *value;
  guint64 newest_frame;
  guint64 n_seen;
  BurinDatum *datum;
} RecordSearch;

static gboolean
meet_value(RecordSearch *search, BurinRunner *runner)
{
  if (id_of(burin_runner_get_frame(runner, 0).node) == search->record->owner_id &&
      search->n_seen++ == search->record->occurrence) {
    BurinDatum *datum = burin_runner_get_value(runner, search->record->value_id);
    search->datum = datum != NULL ? burin_datum_ref(datum) : NULL;
  }
  return search->datum != NULL;
}

static gboolean
search_before(BurinRunner *runner, BurinNode *node, gpointer data)
{
  RecordSearch *search = data;
  return burin_runner_has_entered(runner, &search->newest_frame) &&
         burin_value_get_input(search->value) != NULL &&
         burin_value_get_graph(search->value) == burin_node_get_graph(node) &&
         meet_value(search, runner);
}

static gboolean
search_after(BurinRunner *runner, const BurinNodeEvent *event, gpointer data)
{
  RecordSearch *search = data;
  return event->node == burin_value_get_producer(search->value) && meet_value(search, runner);
}

BurinDatum *
burin_session_recall(BurinSession *self, BurinRecord *record, GError **error)
{
  if (record->datum != NULL)
    return burin_datum_ref(record->datum);
  if (!burin_records_contain(&self->records, record)) {
    burin_fail(error, _("The run has moved on, and this value is no longer part of it"));
    return NULL;
  }
  BurinDatum *live = burin_runner_get_value(self->runner, record->value_id);
  if (live != NULL && record->place == NULL)
    return burin_datum_ref(live);
  if (burin_session_has(self, record->owner_id, BURIN_TRAIT_UNREPEATABLE)) {
    burin_fail(error, _("The value was dropped to save memory, and would come out differently now, "
                        "because of random numbers or an override. Raise the memory budget"));
    return NULL;
  }

  if (burin_session_is_elsewhere(self)) {
    BurinDatum *datum = burin_session_ask_runtime(self, record->value_id, error);
    if (datum != NULL)
      burin_records_refill(&self->records, record, datum);
    return datum;
  }

  static const BurinRunObserver observer = {.before = search_before, .after = search_after};
  RecordSearch search = {
      .record = record,
      .value = burin_model_lookup(self->model, record->value_id),
  };
  g_autoptr(BurinRunner) runner = burin_runner_new(self->model);
  burin_runner_share_weights(runner, self->runner);
  burin_runner_set_observer(runner, &observer, &search);
  burin_session_plan(self, runner, record->value_id, record->owner_id);
  if (burin_runner_advance(runner, BURIN_STEP_CONTINUE, self->cancellable, error) ==
      BURIN_RUN_FAILED) {
    g_clear_pointer(&search.datum, burin_datum_unref);
  } else if (search.datum == NULL) {
    burin_fail(error, _("The value could not be computed again"));
  } else {
    burin_records_refill(&self->records, record, search.datum);
  }
  return search.datum;
}
