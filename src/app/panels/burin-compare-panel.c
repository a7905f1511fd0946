/* Runs the stages of a comparison as the document's jobs, and shows each result as it comes. */
#include "app/panels/burin-compare-panel.h"

#include "app/panels/burin-compare-tables.h"
#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-file-export.h"
#include "app/running/burin-reduce-dialog.h"
#include "app/running/burin-runtime-dialog.h"
#include "app/samples/burin-sample-choice.h"
#include "app/samples/burin-sample-table.h"
#include "charts/burin-run-charts.h"
#include "document/burin-document-run.h"
#include "edit/files/burin-text-form.h"
#include "samples/burin-sample-comparison.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

/* In the order of the list in the template, and of the work. */
typedef enum { STRUCTURE, VALUES, TIME, N_STAGES } CompareStage;

/* The panel shares it with the job at work and with exports. It is of a snapshot, so the document
 * may change meanwhile. */
typedef struct {
  BurinComparePanel *panel; /* not owned; NULL once the panel has given this up */
  char *path;               /* NULL for two runtimes */
  guint64 state;            /* of the document's model */
  BurinInputSetup *setup;
  BurinTolerance tolerance;
  gboolean is_over_samples;
  char *own_path;            /* of the document, or NULL */
  GCancellable *cancellable; /* for when the panel gives this up */

  CompareStage next; /* its results, and those of later ones, belong to the worker */
  gboolean is_working;
  char *failure; /* of the next stage */
  BurinCompareJob *job;
  BurinDocument *other;       /* a result of STRUCTURE */
  BurinSampleReport *samples; /* a result of VALUES, if it is over samples */
} PanelComparison;

struct _BurinComparePanel {
  BurinPanel parent_instance;

  GtkMenuButton *source;
  GtkDropDown *mode;
  GtkWidget *results;
  GtkWidget *side_by_side;
  GtkWidget *divergence;
  GtkWidget *reduce;
  GtkWidget *chart_column;
  GtkWidget *samples_column;
  GtkEditable *relative;
  GtkEditable *absolute;
  GtkLabel *verdict;
  GtkStack *tables;
  BurinTable *changes;
  BurinTable *differences;
  BurinTable *times;
  BurinTable *worst;
  BurinChartView *chart;

  BurinDocumentRun *run;       /* NULL while the panel is being built or taken apart */
  PanelComparison *comparison; /* or NULL */
  gboolean uses_samples;
  char *titles[2];
  BurinCompareView *view; /* weak */
};

G_DEFINE_FINAL_TYPE(BurinComparePanel, burin_compare_panel, BURIN_TYPE_PANEL)

static void
clear_comparison(gpointer data)
{
  PanelComparison *comparison = data;

  g_free(comparison->path);
  g_free(comparison->failure);
  g_free(comparison->own_path);
  g_object_unref(comparison->cancellable);
  g_clear_pointer(&comparison->samples, burin_sample_report_free);
  burin_input_setup_free(comparison->setup);
  burin_compare_job_free(comparison->job);
  g_clear_object(&comparison->other);
}

static void
release_comparison(gpointer comparison)
{
  g_atomic_rc_box_release_full(comparison, clear_comparison);
}

static void
give_up(PanelComparison *comparison)
{
  comparison->panel = NULL;
  g_cancellable_cancel(comparison->cancellable);
  release_comparison(comparison);
}

static gboolean
compares_runtimes(BurinComparePanel *self)
{
  return self->comparison != NULL && self->comparison->path == NULL;
}

static gboolean
compares_models(BurinComparePanel *self)
{
  return self->comparison != NULL && !compares_runtimes(self) &&
         !burin_path_is_reference(self->comparison->path);
}

static gboolean
has_result(BurinComparePanel *self, CompareStage stage)
{
  return self->comparison != NULL && stage < self->comparison->next &&
         (stage == VALUES || compares_models(self));
}

/* Or NULL. */
static const BurinSampleReport *
get_samples(BurinComparePanel *self)
{
  return has_result(self, VALUES) ? self->comparison->samples : NULL;
}

static void
append_notices(GString *text, GPtrArray *notices)
{
  for (guint i = 0; i < notices->len; i++)
    g_string_append_printf(text, " %s", (char *)notices->pdata[i]);
}

static char *
dup_verdict(BurinComparePanel *self, CompareStage stage)
{
  if (self->comparison == NULL)
    return g_strdup("");
  if (stage != VALUES && compares_runtimes(self))
    return g_strdup(
        _("Two runtimes are compared by their values. The Profile panel has the times."));
  if (stage != VALUES && !compares_models(self))
    return g_strdup(_("Reference values have no structure or time to compare."));
  if (!has_result(self, stage))
    return g_strdup(self->comparison->failure != NULL ? self->comparison->failure
                                                      : _("Comparing…"));

  const BurinCompareJob *job = self->comparison->job;

  if (stage == STRUCTURE) {
    g_autofree char *changes = burin_alignment_dup_verdict(job->alignment);
    /* What most people ask first is whether the results are still the same. */
    g_autofree char *values = dup_verdict(self, VALUES);
    return g_strdup_printf(_("%s → %s:  %s\nValues: %s"), self->titles[0], self->titles[1], changes,
                           values);
  }
  if (stage == TIME)
    return burin_timings_dup_verdict(&job->profiles[0]->timing, &job->profiles[1]->timing,
                                     self->titles[0], self->titles[1]);

  g_autofree char *verdict =
      burin_value_comparison_dup_verdict(job->values, job->models[BURIN_SECOND]);
  GString *text = g_string_new(NULL);

  if (compares_runtimes(self))
    g_string_printf(text, "%s → %s:  ", self->titles[0], self->titles[1]);
  g_string_append(text, verdict);
  burin_append_lowest_fidelity(text, job->values);
  if (get_samples(self) != NULL) {
    g_autofree char *extent = burin_sample_comparison_dup_verdict(get_samples(self));

    g_string_append_printf(text, " %s", extent);
    append_notices(text, get_samples(self)->notices);
  }
  append_notices(text, job->notices);
  for (int side = 0; side < 2; side++)
    if (job->inputs[side] != NULL)
      append_notices(text, job->inputs[side]->notices);
  return g_string_free(text, FALSE);
}

static void
show_verdict(BurinComparePanel *self)
{
  gboolean is_old =
      self->comparison != NULL &&
      self->comparison->state !=
          burin_model_get_state(burin_document_get_model(burin_panel_get_document(self)));
  g_autofree char *verdict = dup_verdict(self, gtk_drop_down_get_selected(self->mode));
  /* The Run panel names another runtime then, which is not the one at work here. */
  gboolean may_mislead = self->comparison != NULL && !compares_runtimes(self) &&
                         self->run != NULL &&
                         burin_document_run_get_runtime(self->run)->kind != BURIN_RUNTIME_OWN;
  g_autofree char *text = g_strconcat(is_old ? _("Before the latest edit: ") : "",
                                      may_mislead ? _("On Burin’s runner: ") : "", verdict, NULL);

  burin_label_set_plain(self->verdict, text);
}

static void
show_source(BurinComparePanel *self)
{
  g_autofree char *title = burin_dup_samples_title(burin_panel_get_document(self));
  g_autofree char *label = self->uses_samples && title != NULL
                               ? g_strdup_printf(_("On “%s”"), title)
                               : g_strdup(_("On the Inputs"));

  gtk_menu_button_set_label(self->source, label);
}

/* NULL if the stage on show has none. It borrows from the comparison. */
static BurinChart *
make_chart(BurinComparePanel *self)
{
  CompareStage stage = gtk_drop_down_get_selected(self->mode);

  if (stage == STRUCTURE || !has_result(self, stage))
    return NULL;
  if (stage == VALUES)
    return burin_error_chart_new(self->comparison->job->values);
  return burin_paired_chart_new(self->comparison->job->profiles, (const char *const *)self->titles);
}

static void
fill_tables(BurinComparePanel *self)
{
  const BurinCompareJob *job = self->comparison != NULL ? self->comparison->job : NULL;
  g_autoptr(GPtrArray) deviations = NULL;
  g_autoptr(GPtrArray) times = NULL;

  if (has_result(self, VALUES))
    deviations = burin_differences_table_make_records(job->values);
  if (has_result(self, TIME))
    times = burin_times_table_make_records(&job->profiles[0]->timing, &job->profiles[1]->timing);
  burin_table_set_records(self->changes,
                          has_result(self, STRUCTURE) ? job->alignment->changes : NULL);
  burin_table_set_records(self->differences, deviations);
  burin_table_set_records(self->times, times);
  burin_sample_table_show(self->worst, get_samples(self));
}

static void
show_stage(BurinComparePanel *self)
{
  BurinTable *const tables[N_STAGES] = {self->changes, self->differences, self->times};
  CompareStage stage = gtk_drop_down_get_selected(self->mode);
  BurinChart *chart = make_chart(self);
  const BurinValueComparison *values =
      has_result(self, VALUES) ? self->comparison->job->values : NULL;
  gboolean diverges = values != NULL && values->first_divergent != NULL;
  /* Reducing takes the debugger's inputs, which need not be the sample that differs. */
  gboolean can_reduce =
      compares_runtimes(self) && !self->comparison->is_over_samples &&
      (self->comparison->failure != NULL || (values != NULL && !values->outputs_agree));

  gtk_stack_set_visible_child(self->tables, GTK_WIDGET(tables[stage]));
  gtk_widget_set_visible(GTK_WIDGET(self->tables), has_result(self, stage));
  burin_chart_view_take(self->chart, chart);
  gtk_widget_set_visible(self->chart_column, chart != NULL);
  gtk_widget_set_visible(self->samples_column, stage == VALUES && get_samples(self) != NULL);
  gtk_widget_set_visible(self->results, self->comparison != NULL);
  gtk_widget_set_visible(self->side_by_side, has_result(self, STRUCTURE));
  gtk_widget_set_visible(self->divergence, diverges);
  gtk_widget_set_visible(self->reduce, can_reduce);
  burin_panel_enable(self, "first-divergence", diverges);
  burin_panel_enable(self, "reduce", can_reduce);
  burin_panel_enable(self, "export", chart != NULL);
  burin_panel_enable(self, "again", self->comparison != NULL);
  burin_panel_enable(self, "end", self->comparison != NULL);
  show_verdict(self);
}

static void
ask_for_view(BurinComparePanel *self, const char *name)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "page.show-view", "s", name);
}

static void
update_view(BurinComparePanel *self)
{
  if (self->view == NULL)
    return;
  if (has_result(self, STRUCTURE))
    burin_compare_view_show(
        self->view, self->comparison->job->alignment,
        (BurinDocument *[]){self->comparison->other, burin_panel_get_document(self)},
        (const char *const *)self->titles);
  else
    burin_compare_view_show(self->view, NULL, NULL, NULL);
}

void
burin_compare_panel_set_view(BurinComparePanel *self, BurinCompareView *view)
{
  g_set_weak_pointer(&self->view, view);
  update_view(self);
}

static void
show_structure(BurinComparePanel *self)
{
  const BurinAlignment *alignment = self->comparison->job->alignment;

  burin_mark_changes(alignment, BURIN_FIRST, self->comparison->other, "compare");
  burin_mark_changes(alignment, BURIN_SECOND, burin_panel_get_document(self), "compare");
  update_view(self);
  ask_for_view(self, "compare");
}

static gboolean
compare_structure(PanelComparison *comparison, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinModel) model = burin_model_open(comparison->path, cancellable, error);

  if (model == NULL)
    return FALSE;

  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);

  burin_compare_job_align(comparison->job, snapshot);
  /* Making a document analyses its model, which is slow. Nobody else has this one yet. */
  comparison->other = burin_document_new(model);
  return TRUE;
}

static gboolean
compare_values(PanelComparison *comparison, BurinJob *handle, GError **error)
{
  BurinCompareOptions options = {.tolerance = comparison->tolerance,
                                 .cancellable = burin_job_get_cancellable(handle)};

  if (comparison->is_over_samples) {
    BurinSampleOptions samples =
        burin_job_make_sample_options(handle, comparison->setup, comparison->own_path);

    comparison->samples = burin_compare_job_evaluate_samples(comparison->job, BURIN_SECOND,
                                                             &samples, &options, error);
    return comparison->samples != NULL;
  }
  if (comparison->path != NULL && burin_path_is_reference(comparison->path) &&
      !burin_compare_job_load_reference(comparison->job, comparison->path, error))
    return FALSE;
  /* The set-up names the inputs of the document. */
  burin_compare_job_resolve_inputs(comparison->job, comparison->setup, BURIN_SECOND);
  return burin_compare_job_evaluate(comparison->job, &options, error);
}

static gboolean
run_stage(BurinJob *handle, gpointer data, GError **error)
{
  PanelComparison *comparison = data;
  GCancellable *cancellable = burin_job_get_cancellable(handle);
  BurinProfileOptions timing = burin_job_make_profile_options(handle);

  burin_job_cancel_with(handle, comparison->cancellable);
  if (comparison->next == STRUCTURE)
    return compare_structure(comparison, cancellable, error);
  if (comparison->next == VALUES)
    return compare_values(comparison, handle, error);
  return burin_compare_job_time(comparison->job, &timing, error);
}

static void go_on(BurinComparePanel *self);

static void
on_stage_done(BurinDocument *document, gpointer data, const GError *error)
{
  PanelComparison *comparison = data;
  BurinComparePanel *self = comparison->panel;

  if (self == NULL)
    return;
  comparison->is_working = FALSE;
  if (error != NULL) {
    comparison->failure = g_strdup(error->message);
    burin_document_run_reveal(self->run, comparison->job->culprit_id);
  } else {
    comparison->next++;
    fill_tables(self);
    if (comparison->next == VALUES)
      show_structure(self);
  }
  go_on(self);
}

/* Timing takes long, so it waits until someone looks. */
static void
go_on(BurinComparePanel *self)
{
  PanelComparison *comparison = self->comparison;
  gboolean wants_time = compares_models(self) && gtk_drop_down_get_selected(self->mode) == TIME;
  CompareStage last = wants_time ? TIME : VALUES;

  if (comparison != NULL && !comparison->is_working && comparison->failure == NULL &&
      comparison->next <= last) {
    comparison->is_working = TRUE;
    burin_document_run_job(burin_panel_get_document(self), _("Comparing"), run_stage, on_stage_done,
                           g_atomic_rc_box_acquire(comparison), release_comparison);
  }
  show_stage(self);
}

/* The widgets borrow from the comparison, so they let go of it first. */
static void
forget_comparison(BurinComparePanel *self)
{
  PanelComparison *comparison = g_steal_pointer(&self->comparison);

  if (comparison == NULL)
    return;
  burin_document_set_marks(burin_panel_get_document(self), "compare", NULL);
  update_view(self);
  fill_tables(self);
  show_stage(self);
  give_up(comparison);
}

static void
end_comparison(BurinComparePanel *self)
{
  if (self->comparison == NULL)
    return;
  forget_comparison(self);
  ask_for_view(self, "graph");
}

static gboolean
read_tolerance(BurinComparePanel *self, BurinTolerance *tolerance)
{
  return burin_parse_double(gtk_editable_get_text(self->relative), &tolerance->relative) &&
         burin_parse_double(gtk_editable_get_text(self->absolute), &tolerance->absolute) &&
         tolerance->relative >= 0 && tolerance->absolute >= 0;
}

static char *
dup_title(BurinComparePanel *self, int side)
{
  const char *path = self->comparison->path;

  if (compares_runtimes(self))
    return burin_runtime_choice_dup_label(self->comparison->job->runtimes[side]);
  if (side == BURIN_SECOND)
    return g_strdup(_("This model"));
  if (g_strcmp0(path, burin_document_get_path(burin_panel_get_document(self))) == 0)
    return g_strdup(_("The saved model"));
  return g_filename_display_basename(path);
}

static void
name_sides(BurinComparePanel *self)
{
  for (int side = 0; side < 2; side++) {
    g_free(self->titles[side]);
    self->titles[side] = dup_title(self, side);
    burin_table_set_title(self->times, side + 1, self->titles[side]);
  }
}

/* With the file at @path, or else with the document itself on the runtime @other. */
static void
start_comparison(BurinComparePanel *self, const char *path, const BurinRuntimeChoice *other)
{
  BurinDocument *document = burin_panel_get_document(self);
  BurinTolerance tolerance = {0};

  if (!read_tolerance(self, &tolerance)) {
    /* Their fields may be out of sight. */
    gtk_widget_set_visible(self->results, TRUE);
    burin_document_toast(document, _("The tolerances must be numbers such as 1e-3."));
    return;
  }

  g_autoptr(BurinModel) snapshot = burin_model_snapshot(burin_document_get_model(document));
  BurinDebugger *debugger = burin_document_run_get_debugger(self->run);
  g_autofree char *samples = burin_dup_samples_title(document);
  gboolean is_over_samples = self->uses_samples && samples != NULL;
  PanelComparison *comparison = g_atomic_rc_box_new(PanelComparison);

  *comparison = (PanelComparison){
      .panel = self,
      .path = g_strdup(path),
      .state = burin_model_get_state(burin_document_get_model(document)),
      .setup = is_over_samples ? burin_dup_setup_for_samples(document)
                               : burin_input_setup_copy(burin_debugger_get_setup(debugger)),
      .is_over_samples = is_over_samples,
      .own_path = g_strdup(burin_document_get_path(document)),
      .cancellable = g_cancellable_new(),
      .tolerance = tolerance,
      .next = path == NULL || burin_path_is_reference(path) ? VALUES : STRUCTURE,
      .job = burin_compare_job_new(snapshot),
  };
  if (path == NULL)
    burin_compare_job_set_runtimes(comparison->job, burin_document_run_get_runtime(self->run),
                                   other);
  forget_comparison(self);
  self->comparison = comparison;
  name_sides(self);
  if (!compares_models(self) || is_over_samples)
    gtk_drop_down_set_selected(self->mode, VALUES);
  if (!compares_models(self))
    ask_for_view(self, "graph");
  go_on(self);
}

static void
compare_with(GtkWidget *panel, const char *path, gpointer data)
{
  start_comparison(BURIN_COMPARE_PANEL(panel), path, NULL);
}

static void
compare_again(BurinComparePanel *self)
{
  if (self->comparison != NULL)
    start_comparison(self, self->comparison->path, self->comparison->job->runtimes[BURIN_SECOND]);
}

static void
use_samples(gpointer panel)
{
  BurinComparePanel *self = panel;

  self->uses_samples = TRUE;
  show_source(self);
  compare_again(self);
}

static void
on_samples(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *name = g_action_get_name(G_ACTION(action));
  g_autofree char *last = burin_dup_samples_title(burin_panel_get_document(self));

  if (g_str_equal(name, "on-samples") && last != NULL)
    use_samples(self);
  else
    burin_choose_samples(self, !g_str_equal(name, "on-lines"), use_samples);
}

static void
on_inputs(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;

  self->uses_samples = FALSE;
  show_source(self);
  compare_again(self);
}

static void
on_again(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  compare_again(self);
}

static void
on_end(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  end_comparison(self);
}

static void
on_runtime_chosen(BurinComparePanel *self, const BurinRuntimeChoice *other)
{
  start_comparison(self, NULL, other);
}

static void
on_with_runtime(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;

  g_autoptr(BurinRuntimeChoice) offered = burin_runtime_choice_copy(
      compares_runtimes(self) ? self->comparison->job->runtimes[BURIN_SECOND]
                              : burin_document_run_get_runtime(self->run));

  /* What goes wrong in ONNX Runtime is most often an optimisation. */
  if (!compares_runtimes(self)) {
    offered->optimize =
        offered->kind == BURIN_RUNTIME_ONNXRUNTIME && offered->optimize != BURIN_OPTIMIZE_NONE
            ? BURIN_OPTIMIZE_NONE
            : BURIN_OPTIMIZE_ALL;
    offered->kind = BURIN_RUNTIME_ONNXRUNTIME;
  }

  GtkWindow *dialog = burin_runtime_dialog_new(GTK_WIDGET(self), _("Compare with a Runtime"),
                                               _("Compare"), offered);

  BURIN_FOLLOW(dialog, "chosen", on_runtime_chosen, self);
  gtk_window_present(dialog);
}

static void
on_reduce(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;
  BurinRuntimeChoice *const *runtimes = self->comparison->job->runtimes;

  burin_ask_to_reduce(GTK_WIDGET(self), burin_panel_get_document(self), runtimes[BURIN_FIRST],
                      runtimes[BURIN_SECOND], self->comparison->tolerance);
}

static void
on_with_saved(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;
  BurinDocument *document = burin_panel_get_document(self);

  if (burin_document_get_path(document) != NULL)
    compare_with(GTK_WIDGET(self), burin_document_get_path(document), NULL);
  else
    burin_document_toast(document, _("This model has not been saved yet."));
}

static void
on_with_file(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;

  burin_choose_file(GTK_WIDGET(self), _("Compare With"), "*.onnx;*.onnxtxt;*.npz", NULL,
                    compare_with, NULL, NULL);
}

static void
on_mode(BurinComparePanel *self)
{
  if (self->run != NULL)
    go_on(self);
}

static void
on_chart_picked(BurinComparePanel *self, gint64 id)
{
  burin_document_run_reveal(self->run, id);
  burin_chart_view_select(self->chart, id);
}

static void
on_change_picked(BurinComparePanel *self, const BurinChange *change)
{
  if (change->ids[BURIN_SECOND] != 0) {
    on_chart_picked(self, change->ids[BURIN_SECOND]);
  } else if (change->ids[BURIN_FIRST] != 0) {
    ask_for_view(self, "compare");
    burin_document_reveal(self->comparison->other, change->ids[BURIN_FIRST]);
  }
}

static void
on_deviation_picked(BurinComparePanel *self, const BurinDeviation *deviation)
{
  on_chart_picked(self, deviation->node_id);
}

static void
on_divergence(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;
  const BurinDeviation *first = self->comparison->job->values->first_divergent;

  gtk_drop_down_set_selected(self->mode, VALUES);
  burin_table_select_record(self->differences, first);
  on_deviation_picked(self, first);
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinComparePanel *self = data;
  BurinChart *chart = make_chart(self);

  burin_chart_view_pass_on_state(self->chart, chart);
  burin_file_export_chart(BURIN_PANEL(self), "-comparison.png", chart,
                          g_atomic_rc_box_acquire(self->comparison), release_comparison);
}

static void
burin_compare_panel_constructed(GObject *object)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_compare_panel_parent_class)->constructed(object);
  self->run = burin_document_get_run(document);
  BURIN_FOLLOW(document, "changed", show_verdict, self);
  BURIN_FOLLOW(self->run, "changed", show_verdict, self);
  BURIN_FOLLOW(document, "model-replaced", end_comparison, self);
  BURIN_FOLLOW(self->run, "inputs-changed", show_source, self);
  show_source(self);
  show_stage(self);
}

static void
burin_compare_panel_dispose(GObject *object)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(object);

  self->run = NULL;
  g_clear_weak_pointer(&self->view);
  /* The children that borrow from the comparison go first. */
  G_OBJECT_CLASS(burin_compare_panel_parent_class)->dispose(object);
  g_clear_pointer(&self->comparison, give_up);
}

static void
burin_compare_panel_finalize(GObject *object)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(object);

  g_free(self->titles[BURIN_FIRST]);
  g_free(self->titles[BURIN_SECOND]);
  G_OBJECT_CLASS(burin_compare_panel_parent_class)->finalize(object);
}

static void
burin_compare_panel_class_init(BurinComparePanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_compare_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_compare_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_compare_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  BURIN_SET_TEMPLATE(klass, "panels/compare-panel.ui");
  BURIN_BIND(klass, BurinComparePanel, results);
  BURIN_BIND(klass, BurinComparePanel, source);
  BURIN_BIND(klass, BurinComparePanel, mode);
  BURIN_BIND(klass, BurinComparePanel, side_by_side);
  BURIN_BIND(klass, BurinComparePanel, divergence);
  BURIN_BIND(klass, BurinComparePanel, reduce);
  BURIN_BIND(klass, BurinComparePanel, chart_column);
  BURIN_BIND(klass, BurinComparePanel, samples_column);
  BURIN_BIND(klass, BurinComparePanel, worst);
  BURIN_BIND(klass, BurinComparePanel, relative);
  BURIN_BIND(klass, BurinComparePanel, absolute);
  BURIN_BIND(klass, BurinComparePanel, verdict);
  BURIN_BIND(klass, BurinComparePanel, tables);
  BURIN_BIND(klass, BurinComparePanel, changes);
  BURIN_BIND(klass, BurinComparePanel, differences);
  BURIN_BIND(klass, BurinComparePanel, times);
  BURIN_BIND(klass, BurinComparePanel, chart);
  BURIN_BIND_CALLBACK(klass, on_mode);
  BURIN_BIND_CALLBACK(klass, compare_again);
  BURIN_BIND_CALLBACK(klass, on_chart_picked);
  BURIN_BIND_CALLBACK(klass, on_change_picked);
  BURIN_BIND_CALLBACK(klass, on_deviation_picked);
}

static void
burin_compare_panel_init(BurinComparePanel *self)
{
  static const GActionEntry actions[] = {
      {"saved", on_with_saved},     {"file", on_with_file},
      {"runtime", on_with_runtime}, {"first-divergence", on_divergence},
      {"reduce", on_reduce},        {"again", on_again},
      {"export", on_export},        {"end", on_end},
      {"on-inputs", on_inputs},     {"on-samples", on_samples},
      {"on-folder", on_samples},    {"on-lines", on_samples},
  };

  burin_panel_add_actions(self, "compare", actions, G_N_ELEMENTS(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_changes_table_bind(self->changes);
  burin_differences_table_bind(self->differences);
  burin_times_table_bind(self->times);
  burin_sample_table_bind(self->worst, self, TRUE);
}
