#include "app/panels/burin-run-control.h"

#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>
#include <math.h>

G_DEFINE_FINAL_TYPE(BurinRunControl, burin_run_control, G_TYPE_OBJECT)

void
burin_report_export(GtkWidget *widget, const char *path, const GError *error)
{
  g_autofree char *name = g_filename_display_basename(path);
  if (error != NULL)
    burin_show_error(widget, _("Cannot Export"), error->message);
  else
    burin_document_toast(
        burin_page_get_document(BURIN_PAGE(gtk_widget_get_ancestor(widget, BURIN_TYPE_PAGE))),
        _("Exported “%s”."), name);
}

BurinSessionView *
burin_run_control_get_view(BurinRunControl *self)
{
  return burin_debugger_get_view(self->debugger);
}

static double
get_figure(const BurinStats *stats, const char *name)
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

static void
add_heat(BurinRunControl *self, BurinMarks *marks, guint id, double amount)
{
  if (isnan(amount) || id == 0 || id >= marks->n_ids)
    return;
  double own = marks->heat != NULL ? marks->heat[id] : 0;
  amount = MIN(g_str_equal(self->colouring, "time") ? own + amount : MAX(own, amount), 1e30);
  burin_marks_set_heat(marks, id, amount);
  self->hottest = MAX(self->hottest, amount);
}

static void
mark_values(BurinRunControl *self, BurinMarks *marks, const BurinSessionView *view)
{
  gboolean shows_figures = !g_str_equal(self->colouring, "none");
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
      add_heat(self, marks, producer, get_figure(&record->stats, self->colouring));
  }
}

static void
paint(BurinRunControl *self)
{
  const BurinSessionView *view = burin_run_control_get_view(self);
  g_autoptr(BurinMarks) marks =
      burin_marks_new(burin_model_get_n_ids(burin_document_get_model(self->document)));
  self->hottest = NAN;
  if (!g_str_equal(self->colouring, "none"))
    self->hottest = 0;
  mark_values(self, marks, view);
  if (view->current_id != 0)
    burin_marks_add(marks, view->current_id, BURIN_MARK_CURRENT);
  if (view->culprit_id != 0)
    burin_marks_add(marks, view->culprit_id, BURIN_MARK_FAILED);

  GPtrArray *rows = self->profile != NULL ? self->profile->rows[BURIN_BY_NODE] : NULL;
  for (guint i = 0; rows != NULL && g_str_equal(self->colouring, "time") && i < rows->len; i++) {
    const BurinProfileRow *row = rows->pdata[i];
    add_heat(self, marks, row->node_id, row->time);
  }

  BurinBreakpoints *breakpoints = burin_debugger_lock_breakpoints(self->debugger);
  guint n_points = g_hash_table_size(breakpoints->nodes) + g_hash_table_size(breakpoints->op_types);
  for (guint id = 1; n_points > 0 && id < marks->n_ids; id++) {
    gpointer node = burin_model_lookup(burin_document_get_model(self->document), id);
    if (BURIN_IS_NODE(node) &&
        (g_hash_table_contains(breakpoints->nodes, GUINT_TO_POINTER(id)) ||
         g_hash_table_contains(breakpoints->op_types, burin_node_get_op_type(node))))
      burin_marks_add(marks, id, BURIN_MARK_BREAKPOINT);
  }
  burin_debugger_unlock_breakpoints(self->debugger);
  burin_document_set_marks(self->document, "run", marks);
}

void
burin_run_control_update(BurinRunControl *self)
{
  paint(self);
  g_signal_emit_by_name(self, "changed");
}

void
burin_run_control_set_colouring(BurinRunControl *self, const char *colouring)
{
  self->colouring = g_intern_string(colouring);
  burin_run_control_update(self);
}

static gboolean
is_open_panel(BurinRunControl *self, const char *name)
{
  g_autoptr(GVariant) state = g_action_group_get_action_state(
      g_hash_table_lookup(burin_page_get_actions(self->page), "page"), "panel");
  return g_str_equal(g_variant_get_string(state, NULL), name);
}

void
burin_run_control_reveal(BurinRunControl *self, guint id)
{
  if (id != 0 && burin_model_lookup(burin_document_get_model(self->document), id) != NULL)
    burin_document_reveal(self->document, id);
}

static void
reveal_again(BurinRunControl *self, GdkFrameClock *clock)
{
  g_signal_handlers_disconnect_by_data(clock, self);
  if (self->page != NULL)
    burin_document_reveal_selection(self->document);
}

static void
show_pause(BurinRunControl *self, const BurinSessionView *view)
{
  BurinValue *output = burin_graph_get_output(burin_model_get_graph(view->model), 0);
  guint id = view->culprit_id != 0 ? view->culprit_id : view->current_id;
  if (view->state == BURIN_SESSION_FINISHED && id == 0 && output != NULL)
    id = burin_object_get_id(output);
  burin_run_control_reveal(self, id);

  /* The panel that opens now takes room from the canvas, and may hide the node. */
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(self->page));
  if (clock != NULL && is_open_panel(self, ""))
    BURIN_FOLLOW(clock, "after-paint", reveal_again, self);

  if (view->state == BURIN_SESSION_FAILED)
    burin_page_show_panel(self->page, view->frames->len > 0 ? "run" : "inputs");
  else if (is_open_panel(self, "") || is_open_panel(self, "inputs"))
    burin_page_show_panel(self->page, "tensor");
}

static void
on_debugger_changed(BurinRunControl *self)
{
  const BurinSessionView *view = burin_run_control_get_view(self);
  if (self->page == NULL)
    return;
  burin_run_control_update(self);
  if (!self->follows || burin_debugger_is_busy(self->debugger))
    return;
  self->follows = FALSE;
  if (view->state != BURIN_SESSION_STOPPED)
    show_pause(self, view);
}

static void
on_inputs_changed(BurinRunControl *self)
{
  g_signal_emit_by_name(self, "inputs-changed");
}

static void
apply_budget(BurinRunControl *self)
{
  burin_debugger_set_budget(
      self->debugger, (gsize)g_settings_get_int(burin_settings_get(), "run-budget") * 1000000);
}

static void
make_debugger(BurinRunControl *self, BurinInputSetup *setup)
{
  g_clear_object(&self->debugger);
  self->debugger = burin_debugger_new(burin_document_get_model(self->document), setup);
  apply_budget(self);
  BURIN_FOLLOW(self->debugger, "changed", on_debugger_changed, self);
  BURIN_FOLLOW(self->debugger, "inputs-changed", on_inputs_changed, self);
}

/* Ids mean nothing in the new model, so only what is known by name carries over. */
static void
on_model_replaced(BurinRunControl *self)
{
  g_autoptr(BurinDebugger) old = g_steal_pointer(&self->debugger);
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

  g_clear_pointer(&self->profile, burin_profile_unref);
  burin_run_control_set_colouring(self, "none");
}

void
burin_run_control_commit_inputs(BurinRunControl *self)
{
  const char *path = burin_document_get_path(self->document);
  g_autoptr(GError) error = NULL;
  if (path != NULL &&
      !burin_input_setup_remember(burin_debugger_get_setup(self->debugger), path, &error))
    burin_document_toast(self->document, _("The inputs will not be remembered. %s"),
                         error->message);
  burin_debugger_read_inputs(self->debugger);
}

static void
on_page_destroyed(BurinRunControl *self)
{
  g_clear_weak_pointer(&self->page);
  if (burin_run_control_get_view(self)->model != NULL || burin_debugger_is_busy(self->debugger))
    burin_debugger_stop(self->debugger);
}

BurinRunControl *
burin_run_control_get(BurinPage *page)
{
  BurinRunControl *self = g_object_get_data(G_OBJECT(page), "run-control");
  if (self != NULL)
    return self;

  self = g_object_new(BURIN_TYPE_RUN_CONTROL, NULL);
  g_object_set_data_full(G_OBJECT(page), "run-control", self, g_object_unref);
  g_set_weak_pointer(&self->page, page);
  self->document = g_object_ref(burin_page_get_document(page));
  const char *path = burin_document_get_path(self->document);
  make_debugger(self, path != NULL ? burin_input_setup_recall(path) : burin_input_setup_new());
  BURIN_FOLLOW(self->document, "model-replaced", on_model_replaced, self);
  BURIN_FOLLOW(burin_settings_get(), "changed::run-budget", apply_budget, self);
  BURIN_FOLLOW(page, "destroy", on_page_destroyed, self);
  return self;
}

static void
burin_run_control_finalize(GObject *object)
{
  BurinRunControl *self = BURIN_RUN_CONTROL(object);
  g_clear_weak_pointer(&self->page);
  g_clear_object(&self->debugger);
  g_clear_object(&self->document);
  g_clear_pointer(&self->profile, burin_profile_unref);
  G_OBJECT_CLASS(burin_run_control_parent_class)->finalize(object);
}

static void
burin_run_control_class_init(BurinRunControlClass *klass)
{
  static const char *const signals[] = {"changed", "inputs-changed"};
  G_OBJECT_CLASS(klass)->finalize = burin_run_control_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], BURIN_TYPE_RUN_CONTROL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void
burin_run_control_init(BurinRunControl *self)
{
  self->colouring = g_intern_static_string("none");
  self->hottest = NAN;
}
