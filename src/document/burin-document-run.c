/* Ties a debugger and a profile to a document, and turns their state into marks on the graph. */
#include "document/burin-document-run-private.h"

#include "document/burin-document-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Marks hold heat as a float, and a colour scale needs a finite end. */
#define MOST_HEAT 1e30

G_DEFINE_FINAL_TYPE(BurinDocumentRun, burin_document_run, G_TYPE_OBJECT)

static BurinModel *
get_model(BurinDocumentRun *self)
{
  return burin_document_get_model(self->document);
}

static gboolean
colours_by(BurinDocumentRun *self, const char *colouring)
{
  return g_str_equal(self->colouring, colouring);
}

/* NaN if @name is not that of a statistic. */
static double
get_statistic(const BurinStats *stats, const char *name)
{
  const struct {
    const char *name;
    double figure;
  } figures[] = {
      {"minimum", stats->minimum},
      {"maximum", stats->maximum},
      {"mean", stats->mean},
      {"deviation", stats->deviation},
      {"zeros", (double)stats->zeros / (double)MAX(stats->count, 1)},
      {"nans", (double)stats->nans},
      {"infinities", (double)stats->infinities},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
    if (g_str_equal(name, figures[i].name))
      return fabs(figures[i].figure);
  return NAN;
}

/* The times of a node add up. Of the statistics of its outputs, the largest counts. */
static void
add_heat(BurinDocumentRun *self, BurinMarks *marks, guint id, double amount)
{
  if (isnan(amount) || id == 0 || id >= marks->n_ids)
    return;

  double earlier = marks->heat != NULL ? marks->heat[id] : 0;
  double heat = colours_by(self, "time") ? earlier + amount : MAX(earlier, amount);

  heat = MIN(heat, MOST_HEAT);
  burin_marks_set_heat(marks, id, heat);
  self->hottest = MAX(self->hottest, heat);
}

static void
mark_progress(BurinDocumentRun *self, BurinMarks *marks)
{
  const BurinSessionView *view = burin_document_run_get_view(self);
  gboolean shows_figures = !colours_by(self, "none");

  for (guint id = 1; id < view->traits->len; id++) {
    if (burin_session_view_has(view, id, BURIN_TRAIT_DONE))
      burin_marks_add(marks, id, BURIN_MARK_DONE);
    if (burin_session_view_has(view, id, BURIN_TRAIT_SKIPPED))
      burin_marks_add(marks, id, BURIN_MARK_CHANGED);

    BurinRecord *record = burin_session_view_get_latest(view, id);
    BurinValue *value = record != NULL ? burin_model_lookup(view->model, id) : NULL;

    if (value == NULL)
      continue;
    burin_marks_set_observed(marks, id, record->type);
    if (burin_value_get_producer(value) == NULL)
      continue;

    guint producer = burin_object_get_id(burin_value_get_producer(value));

    if (burin_session_view_has(view, id, BURIN_TRAIT_OVERRIDDEN))
      burin_marks_add(marks, producer, BURIN_MARK_CHANGED);
    if (shows_figures)
      add_heat(self, marks, producer, get_statistic(&record->stats, self->colouring));
  }
  if (view->current_id != 0)
    burin_marks_add(marks, view->current_id, BURIN_MARK_CURRENT);
  if (view->culprit_id != 0)
    burin_marks_add(marks, view->culprit_id, BURIN_MARK_FAILED);
}

static void
mark_times(BurinDocumentRun *self, BurinMarks *marks)
{
  GPtrArray *rows = burin_document_run_get_profile(self)->rows[BURIN_BY_NODE];

  for (guint i = 0; i < rows->len; i++) {
    const BurinProfileRow *row = rows->pdata[i];

    add_heat(self, marks, row->node_id, row->time);
  }
}

static void
mark_breakpoints(BurinDocumentRun *self, BurinMarks *marks)
{
  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(self->debugger);
  guint count = g_hash_table_size(breakpoints->nodes) + g_hash_table_size(breakpoints->op_types);

  for (guint id = 1; count > 0 && id < marks->n_ids; id++) {
    gpointer node = burin_model_lookup(get_model(self), id);

    if (BURIN_IS_NODE(node) &&
        (g_hash_table_contains(breakpoints->nodes, GUINT_TO_POINTER(id)) ||
         g_hash_table_contains(breakpoints->op_types, burin_node_get_op_type(node))))
      burin_marks_add(marks, id, BURIN_MARK_BREAKPOINT);
  }
  burin_debugger_unlock_breakpoints(self->debugger);
}

static void
title_heat(BurinDocumentRun *self, BurinMarks *marks)
{
  static const char *const titles[][2] = {
      {"time", N_("Time")},
      {"minimum", N_("Size of the minimum")},
      {"maximum", N_("Size of the maximum")},
      {"mean", N_("Size of the mean")},
      {"deviation", N_("Deviation")},
      {"zeros", N_("Share of zeros")},
      {"nans", N_("NaN count")},
      {"infinities", N_("Infinity count")},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
    if (colours_by(self, titles[i][0]))
      marks->heat_title = _(titles[i][1]);
  marks->format_heat = colours_by(self, "time") ? burin_format_time : NULL;
}

void
burin_document_run_announce_change(BurinDocumentRun *self)
{
  g_autoptr(BurinMarks) marks = burin_marks_new(burin_model_get_n_ids(get_model(self)));

  self->hottest = colours_by(self, "none") ? NAN : 0;
  mark_progress(self, marks);
  if (self->profile != NULL && colours_by(self, "time"))
    mark_times(self, marks);
  title_heat(self, marks);
  mark_breakpoints(self, marks);
  burin_document_set_marks(self->document, "run", marks);
  g_signal_emit_by_name(self, "changed");
}

const char *
burin_document_run_get_colouring(BurinDocumentRun *self)
{
  return self->colouring;
}

void
burin_document_run_set_colouring(BurinDocumentRun *self, const char *colouring)
{
  self->colouring = g_intern_string(colouring);
  burin_document_run_announce_change(self);
}

double
burin_document_run_get_hottest(BurinDocumentRun *self)
{
  return self->hottest;
}

void
burin_document_run_toggle_breakpoint(BurinDocumentRun *self, guint node_id)
{
  GHashTable *nodes = burin_debugger_lock_breakpoints(self->debugger)->nodes;

  if (!g_hash_table_remove(nodes, GUINT_TO_POINTER(node_id)))
    g_hash_table_add(nodes, GUINT_TO_POINTER(node_id));
  burin_debugger_unlock_breakpoints(self->debugger);
  burin_document_run_announce_change(self);
}

void
burin_document_run_toggle_operator_breakpoint(BurinDocumentRun *self, const char *op_type)
{
  GHashTable *op_types = burin_debugger_lock_breakpoints(self->debugger)->op_types;

  if (!g_hash_table_remove(op_types, op_type))
    g_hash_table_add(op_types, g_strdup(op_type));
  burin_debugger_unlock_breakpoints(self->debugger);
  burin_document_run_announce_change(self);
}

BurinDebugger *
burin_document_run_get_debugger(BurinDocumentRun *self)
{
  return self->debugger;
}

BurinSessionView *
burin_document_run_get_view(BurinDocumentRun *self)
{
  return burin_debugger_get_view(self->debugger);
}

void
burin_document_run_set_budget(BurinDocumentRun *self, gsize bytes)
{
  self->budget = bytes;
  self->has_budget = TRUE;
  burin_debugger_set_budget(self->debugger, bytes);
}

void
burin_document_run_commit_inputs(BurinDocumentRun *self)
{
  const char *path = burin_document_get_path(self->document);
  g_autoptr(GError) error = NULL;

  if (path != NULL &&
      !burin_input_setup_remember(burin_debugger_get_setup(self->debugger), path, &error))
    burin_document_toast(self->document, _("The inputs will not be remembered. %s"),
                         error->message);
  burin_debugger_read_inputs(self->debugger);
}

void
burin_document_run_refresh_inputs(BurinDocumentRun *self)
{
  if (burin_document_run_get_view(self)->state == BURIN_SESSION_STOPPED && !self->is_following)
    burin_debugger_read_inputs(self->debugger);
}

const BurinRuntimeChoice *
burin_document_run_get_runtime(BurinDocumentRun *self)
{
  return self->runtime;
}

static void
remember_runtime(BurinDocumentRun *self)
{
  const char *path = burin_document_get_path(self->document);
  g_autoptr(GError) error = NULL;

  if (path != NULL && !burin_runtime_choice_remember(self->runtime, path, &error))
    burin_document_toast(self->document, _("The runtime will not be remembered. %s"),
                         error->message);
}

void
burin_document_run_set_runtime(BurinDocumentRun *self, const BurinRuntimeChoice *choice)
{
  if (burin_runtime_choice_equal(self->runtime, choice))
    return;
  burin_runtime_choice_free(self->runtime);
  self->runtime = burin_runtime_choice_copy(choice);
  remember_runtime(self);
  burin_debugger_set_runtime(self->debugger, choice);
  burin_document_run_announce_change(self);
}

/* The file may be another one now. */
static void
on_saved(BurinDocumentRun *self)
{
  if (self->runtime->kind != BURIN_RUNTIME_OWN)
    remember_runtime(self);
}

BurinDebugger *
burin_document_run_follow(BurinDocumentRun *self)
{
  self->is_following = TRUE;
  return self->debugger;
}

void
burin_document_run_generate(BurinDocumentRun *self, guint count)
{
  burin_debugger_generate(burin_document_run_follow(self), burin_document_get_path(self->document),
                          count);
}

void
burin_document_run_go_to_token(BurinDocumentRun *self, guint number)
{
  burin_debugger_go_to_token(burin_document_run_follow(self),
                             burin_document_get_path(self->document), number);
}

gboolean
burin_document_run_is_following(BurinDocumentRun *self)
{
  return self->is_following;
}

void
burin_document_run_reveal(BurinDocumentRun *self, guint id)
{
  if (id != 0 && burin_model_lookup(get_model(self), id) != NULL)
    burin_document_reveal(self->document, id);
}

/* The node at fault, the next node to run, or the result; or 0. */
static guint
get_place(const BurinSessionView *view, gboolean is_watching)
{
  if (view->culprit_id != 0)
    return view->culprit_id;
  /* From token to token, the value that the user watches stays selected. */
  if (view->current_id != 0 || view->state != BURIN_SESSION_FINISHED || is_watching)
    return view->current_id;

  BurinValue *output = burin_graph_get_output(burin_model_get_graph(view->model), 0);

  return output != NULL ? burin_object_get_id(output) : 0;
}

static void
on_debugger_changed(BurinDocumentRun *self)
{
  if (self->is_closed)
    return;
  burin_document_run_announce_change(self);
  if (!self->is_following || burin_debugger_is_busy(self->debugger))
    return;
  self->is_following = FALSE;

  const BurinSessionView *view = burin_document_run_get_view(self);

  if (view->state == BURIN_SESSION_STOPPED && view->generation_error == NULL)
    return;
  burin_document_run_reveal(
      self,
      get_place(view, view->token_number > 1 && burin_document_get_n_selected(self->document) > 0));
  g_signal_emit_by_name(self, "arrived");
}

static void
on_inputs_changed(BurinDocumentRun *self)
{
  g_signal_emit_by_name(self, "inputs-changed");
}

/* Takes over @setup. */
static void
make_debugger(BurinDocumentRun *self, BurinInputSetup *setup)
{
  self->debugger = burin_debugger_new(get_model(self), setup);
  burin_debugger_set_runtime(self->debugger, self->runtime);
  if (self->has_budget)
    burin_debugger_set_budget(self->debugger, self->budget);
  g_signal_connect_object(self->debugger, "changed", G_CALLBACK(on_debugger_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->debugger, "inputs-changed", G_CALLBACK(on_inputs_changed), self,
                          G_CONNECT_SWAPPED);
}

/* Ids mean nothing in the new model, so only what is known by name carries over. */
static void
on_model_replaced(BurinDocumentRun *self)
{
  g_autoptr(BurinDebugger) old = self->debugger;

  make_debugger(self, burin_input_setup_copy(burin_debugger_get_setup(old)));

  BurinBreakpoints *from = burin_debugger_lock_breakpoints(old);
  BurinBreakpoints *to = burin_debugger_lock_breakpoints(self->debugger);
  g_autoptr(GList) op_types = g_hash_table_get_keys(from->op_types);

  for (GList *item = op_types; item != NULL; item = item->next)
    g_hash_table_add(to->op_types, g_strdup(item->data));
  to->at_nan = from->at_nan;
  to->at_infinity = from->at_infinity;
  burin_debugger_unlock_breakpoints(self->debugger);
  burin_debugger_unlock_breakpoints(old);

  self->is_following = FALSE;
  burin_document_run_retire_profile(self);
  burin_document_run_set_colouring(self, "none");
}

static void
on_closed(BurinDocumentRun *self)
{
  self->is_closed = TRUE;
  if (burin_document_run_get_view(self)->model != NULL || burin_debugger_is_busy(self->debugger))
    burin_debugger_stop(self->debugger);
}

BurinDocumentRun *
burin_document_get_run(BurinDocument *document)
{
  if (document->run != NULL)
    return BURIN_DOCUMENT_RUN(document->run);

  BurinDocumentRun *self = g_object_new(BURIN_TYPE_DOCUMENT_RUN, NULL);
  const char *path = burin_document_get_path(document);

  document->run = G_OBJECT(self);
  self->document = document;
  self->runtime = path != NULL ? burin_runtime_choice_recall(path)
                               : burin_runtime_choice_new(BURIN_RUNTIME_OWN);
  make_debugger(self, path != NULL ? burin_input_setup_recall(path) : burin_input_setup_new());
  g_signal_connect_object(document, "model-replaced", G_CALLBACK(on_model_replaced), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "saved", G_CALLBACK(on_saved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "closed", G_CALLBACK(on_closed), self, G_CONNECT_SWAPPED);
  return self;
}

static void
burin_document_run_finalize(GObject *object)
{
  BurinDocumentRun *self = BURIN_DOCUMENT_RUN(object);

  g_clear_object(&self->debugger);
  g_clear_pointer(&self->runtime, burin_runtime_choice_free);
  g_clear_pointer(&self->profile, burin_profile_unref);
  g_clear_pointer(&self->baseline, burin_profile_unref);
  g_clear_pointer(&self->difference, burin_profile_difference_free);
  G_OBJECT_CLASS(burin_document_run_parent_class)->finalize(object);
}

static void
burin_document_run_class_init(BurinDocumentRunClass *klass)
{
  static const char *const plain_signals[] = {"changed", "inputs-changed", "arrived"};

  G_OBJECT_CLASS(klass)->finalize = burin_document_run_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS(plain_signals); i++)
    g_signal_new(plain_signals[i], BURIN_TYPE_DOCUMENT_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
  g_signal_new("profile-failed", BURIN_TYPE_DOCUMENT_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
burin_document_run_init(BurinDocumentRun *self)
{
  self->colouring = g_intern_static_string("none");
  self->hottest = NAN;
}
