#include "app/panels/burin-run-control.h"

#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-chart-view.h"
#include "compare/burin-compare-job.h"
#include "app/panels/burin-compare-view.h"
#include "charts/burin-run-charts.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_COMPARE_PANEL (burin_compare_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinComparePanel, burin_compare_panel, BURIN, COMPARE_PANEL, GtkBox)

/* In the order of the list in the template, and of the work. */
typedef enum { STRUCTURE, VALUES, TIME, N_STAGES } Stage;

struct _BurinComparePanel {
  GtkBox parent_instance;
  GtkDropDown *mode;
  GtkWidget *tools, *side_by_side, *divergence, *export, *chart_window;
  GtkEditable *relative, *absolute;
  GtkLabel *verdict;
  AdwBin *list_bin;
  BurinChartView *chart;

  BurinRunControl *control;
  BurinCompareJob *job;
  guint64 state; /* of the model that it compares */
  Stage n_done;  /* the results of later stages are not to be touched */
  char *failure; /* of the next stage */
  gboolean is_working;
  char *titles[2];
  BurinDocument *other;
  BurinCompareView *view; /* weak */
  gboolean has_view_tab;
  BurinRows *lists[N_STAGES];
  GPtrArray *deviations; /* the outputs first */
};

G_DEFINE_FINAL_TYPE(BurinComparePanel, burin_compare_panel, GTK_TYPE_BOX)

static void
fill_change(gpointer data, guint position, BurinRowContent *content)
{
  static const char *const icons[] = {"list-remove-symbolic", "list-add-symbolic",
                                      "document-edit-symbolic"};
  static const char *const styles[] = {"error", "success", "warning"};
  static const char *const words[] = {N_("removed"), N_("added"), N_("changed")};
  const BurinChange *change = BURIN_COMPARE_PANEL(data)->job->alignment->changes->pdata[position];
  content->icon = icons[change->kind];
  content->icon_class = styles[change->kind];
  content->cells[0] = g_strdup(_(words[change->kind]));
  content->note = g_strdup(change->subject);
  content->cells[1] = g_strdup(change->name);
  content->cells[2] = g_strdup(change->detail);
  content->tooltip = g_strjoin("\n", change->name, change->detail, NULL);
}

static void
fill_headings(BurinRowContent *content, const char *const *headings)
{
  for (int i = 0; headings[i] != NULL; i++)
    content->cells[i] = g_strdup(headings[i]);
  content->faint = TRUE;
}

static void
fill_deviation(gpointer data, guint position, BurinRowContent *content)
{
  if (position == 0) {
    fill_headings(content, (const char *[]){_("Value"), _("Absolute"), _("Relative"),
                                            _("Of largest"), _("Cosine"), NULL});
    return;
  }
  const BurinDeviation *deviation = BURIN_COMPARE_PANEL(data)->deviations->pdata[position - 1];
  content->icon = deviation->is_close ? "object-select-symbolic" : "dialog-warning-symbolic";
  content->icon_class = deviation->is_close ? "success" : "error";
  content->bold = deviation->is_output;
  content->cells[0] = g_strdup(deviation->name);
  content->note = g_strdup(deviation->mismatch);
  content->tooltip = g_strjoin("\n", deviation->name, deviation->mismatch, NULL);
  if (deviation->mismatch != NULL)
    return;
  content->cells[1] = g_strdup_printf("%.3g", deviation->absolute);
  content->cells[2] = g_strdup_printf("%.3g", deviation->relative);
  content->cells[3] = g_strdup_printf("%.3g", deviation->scaled);
  content->cells[4] = g_strdup_printf("%.7f", deviation->cosine);
}

static void
fill_timing(gpointer data, guint position, BurinRowContent *content)
{
  static const char *const names[] = {N_("Average"), N_("Deviation"), N_("Minimum"),
                                      N_("Maximum"), N_("Repeat"),    N_("Number")};
  BurinComparePanel *self = data;
  if (position == 0) {
    fill_headings(content, (const char *[]){"", self->titles[0], self->titles[1], NULL});
    return;
  }
  content->cells[0] = g_strdup(_(names[position - 1]));
  for (int side = 0; side < 2; side++) {
    const BurinTiming *timing = &self->job->profiles[side]->timing;
    const double figures[] = {timing->average, timing->deviation, timing->minimum,
                              timing->maximum, timing->repeat,    timing->number};
    content->cells[side + 1] = position <= 4 ? burin_format_time(figures[position - 1])
                                             : g_strdup_printf("%.0f", figures[position - 1]);
  }
}
#define N_TIMING_ROWS 7

static gboolean
has_result(BurinComparePanel *self, Stage stage)
{
  return self->job != NULL && stage < self->n_done &&
         (stage == VALUES || burin_compare_job_has_model(self->job));
}

static char *
dup_verdict(BurinComparePanel *self, Stage stage)
{
  const BurinCompareJob *job = self->job;
  if (job == NULL)
    return g_strdup(_("Compare this model with its saved state, with another model, or with values "
                      "that another runtime wrote to an .npz file."));
  if (stage != VALUES && !burin_compare_job_has_model(job))
    return g_strdup(_("Reference values have no structure or time to compare."));
  if (!has_result(self, stage))
    return g_strdup(self->failure != NULL ? self->failure : _("Comparing…"));
  if (stage == STRUCTURE) {
    g_autofree char *changes = burin_alignment_dup_verdict(job->alignment);
    return g_strdup_printf("%s → %s:  %s", self->titles[0], self->titles[1], changes);
  }
  if (stage == TIME)
    return burin_timings_dup_verdict(&job->profiles[0]->timing, &job->profiles[1]->timing,
                                     self->titles[0], self->titles[1]);

  g_autofree char *verdict = burin_value_comparison_dup_verdict(job->values, job->snapshot);
  GString *text = g_string_new(verdict);
  for (int side = 0; side < 2; side++)
    for (guint i = 0; job->inputs[side] != NULL && i < job->inputs[side]->notices->len; i++)
      g_string_append_printf(text, " %s", (char *)job->inputs[side]->notices->pdata[i]);
  return g_string_free(text, FALSE);
}

static void
show_verdict(BurinComparePanel *self)
{
  if (self->control == NULL)
    return;
  gboolean is_old =
      self->job != NULL &&
      self->state != burin_model_get_state(burin_document_get_model(self->control->document));
  g_autofree char *verdict = dup_verdict(self, gtk_drop_down_get_selected(self->mode));
  g_autofree char *text = g_strconcat(is_old ? _("Before the latest edit: ") : "", verdict, NULL);
  burin_label_set_plain(self->verdict, text);
}

static void
show(BurinComparePanel *self)
{
  Stage stage = gtk_drop_down_get_selected(self->mode);
  const BurinCompareJob *job = self->job;
  g_ptr_array_set_size(self->deviations, 0);
  for (int outputs = 1; has_result(self, VALUES) && outputs >= 0; outputs--)
    for (guint i = 0; i < job->values->deviations->len; i++)
      if (((BurinDeviation *)job->values->deviations->pdata[i])->is_output == outputs)
        g_ptr_array_add(self->deviations, job->values->deviations->pdata[i]);
  burin_rows_set_count(self->lists[STRUCTURE],
                       has_result(self, STRUCTURE) ? job->alignment->changes->len : 0);
  burin_rows_set_count(self->lists[VALUES],
                       has_result(self, VALUES) ? self->deviations->len + 1 : 0);
  burin_rows_set_count(self->lists[TIME], has_result(self, TIME) ? N_TIMING_ROWS : 0);
  adw_bin_set_child(self->list_bin, GTK_WIDGET(self->lists[stage]));

  BurinChart *chart = NULL;
  if (stage == VALUES && has_result(self, stage))
    chart = burin_error_chart_new(job->values);
  else if (stage == TIME && has_result(self, stage))
    chart = burin_paired_chart_new(job->profiles, (const char *const *)self->titles);
  burin_chart_view_take(self->chart, chart);
  gtk_widget_set_visible(self->chart_window, chart != NULL);
  gtk_widget_set_sensitive(self->export, chart != NULL);
  gtk_widget_set_sensitive(self->tools, job != NULL);
  gtk_widget_set_visible(self->side_by_side, has_result(self, STRUCTURE));
  gtk_widget_set_visible(self->divergence,
                         has_result(self, VALUES) && job->values->first_divergent);
  show_verdict(self);
}

static void
update_view(BurinComparePanel *self)
{
  BurinDocument *documents[] = {self->other, self->control->document};
  if (self->view != NULL)
    burin_compare_view_show(self->view, self->other != NULL ? self->job->alignment : NULL,
                            documents, (const char *const *)self->titles);
}

static GtkWidget *
make_view(BurinPage *page, gpointer data)
{
  BurinComparePanel *self = data;
  g_set_weak_pointer(&self->view, g_object_new(BURIN_TYPE_COMPARE_VIEW, NULL));
  update_view(self);
  return GTK_WIDGET(self->view);
}

static void
show_structure(BurinComparePanel *self)
{
  self->other = burin_document_new(self->job->other);
  burin_alignment_mark(self->job->alignment, BURIN_FIRST, self->other);
  burin_alignment_mark(self->job->alignment, BURIN_SECOND, self->control->document);
  if (!self->has_view_tab)
    burin_page_add_view(self->control->page, "compare", _("Side by Side"), make_view, self);
  self->has_view_tab = TRUE;
  update_view(self);
  burin_page_show_view(self->control->page, "compare");
}

typedef struct {
  BurinComparePanel *panel; /* weak */
  BurinCompareJob *job;
  Stage stage;
} Work;

static void
work_free(gpointer data)
{
  Work *work = data;
  g_clear_weak_pointer(&work->panel);
  burin_compare_job_unref(work->job);
  g_free(work);
}

static gboolean
do_work(BurinJob *handle, gpointer data, GError **error)
{
  Work *work = data;
  return (work->stage == STRUCTURE ? burin_compare_job_align
          : work->stage == VALUES  ? burin_compare_job_evaluate
                                   : burin_compare_job_time)(handle, work->job, error);
}

static void go_on(BurinComparePanel *self);

static void
on_work_done(BurinDocument *document, gpointer data, const GError *error)
{
  Work *work = data;
  BurinComparePanel *self = work->panel;
  if (self == NULL || self->job != work->job)
    return;
  self->is_working = FALSE;
  if (error != NULL)
    self->failure = g_strdup(error->message);
  else if (self->n_done++ == STRUCTURE)
    show_structure(self);
  go_on(self);
}

/* Timing takes long, so it waits until someone looks. */
static void
go_on(BurinComparePanel *self)
{
  gboolean wants_time = self->job != NULL && gtk_drop_down_get_selected(self->mode) == TIME &&
                        burin_compare_job_has_model(self->job);
  if (self->job != NULL && !self->is_working && self->failure == NULL &&
      self->n_done < (wants_time ? N_STAGES : TIME)) {
    Work *work = g_new(Work, 1);
    *work = (Work){NULL, burin_compare_job_ref(self->job), self->n_done};
    g_set_weak_pointer(&work->panel, self);
    self->is_working = TRUE;
    burin_document_run_job(self->control->document, _("Comparing"), do_work, on_work_done, work,
                           work_free);
  }
  show(self);
}

static void
forget(BurinComparePanel *self)
{
  BurinCompareJob *job = g_steal_pointer(&self->job);
  self->is_working = FALSE;
  g_clear_pointer(&self->failure, g_free);
  g_clear_object(&self->other);
  burin_document_set_marks(self->control->document, "compare", NULL);
  update_view(self);
  show(self);
  g_clear_pointer(&job, burin_compare_job_unref);
}

static void
end_comparison(BurinComparePanel *self)
{
  if (self->control == NULL || self->job == NULL)
    return;
  forget(self);
  burin_page_show_view(self->control->page, "graph");
}

static void
compare_with(GtkWidget *panel, const char *path, gpointer data)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(panel);
  BurinDocument *document = self->control->document;
  BurinTolerance tolerance;
  if (!burin_parse_double(gtk_editable_get_text(self->relative), &tolerance.relative) ||
      !burin_parse_double(gtk_editable_get_text(self->absolute), &tolerance.absolute) ||
      !(tolerance.relative >= 0 && tolerance.absolute >= 0)) {
    burin_document_toast(document, _("The tolerances must be numbers such as 1e-3."));
    return;
  }
  BurinModel *model = burin_document_get_model(document);
  BurinCompareJob *job = burin_compare_job_new(
      path, model, burin_debugger_get_setup(self->control->debugger), tolerance);
  forget(self);
  self->job = job;
  self->state = burin_model_get_state(model);
  self->n_done = burin_compare_job_has_model(job) ? STRUCTURE : VALUES;

  gboolean is_saved_state = g_strcmp0(job->path, burin_document_get_path(document)) == 0;
  g_free(self->titles[BURIN_FIRST]);
  self->titles[BURIN_FIRST] =
      is_saved_state ? g_strdup(_("The saved model")) : g_filename_display_basename(job->path);
  if (!burin_compare_job_has_model(job))
    gtk_drop_down_set_selected(self->mode, VALUES);
  go_on(self);
}

static void
compare_again(BurinComparePanel *self)
{
  if (self->job != NULL)
    compare_with(GTK_WIDGET(self), self->job->path, NULL);
}

static void
on_compare_saved(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinDocument *document = burin_page_get_document(page);
  if (burin_document_get_path(document) != NULL)
    compare_with(burin_page_show_panel(page, "compare"), burin_document_get_path(document), NULL);
  else
    burin_document_toast(document, _("This model has not been saved yet."));
}

static void
on_compare_file(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_choose_file(burin_page_show_panel(page, "compare"), _("Compare With"),
                    "*.onnx;*.onnxtxt;*.npz", NULL, compare_with, NULL, NULL);
}

static void
on_mode(BurinComparePanel *self)
{
  if (self->control != NULL)
    go_on(self);
}

static void
on_chart_picked(BurinComparePanel *self, gint64 id)
{
  burin_run_control_reveal(self->control, id);
  burin_chart_view_select(self->chart, id);
}

static void
on_change_picked(BurinComparePanel *self, guint position)
{
  const BurinChange *change = self->job->alignment->changes->pdata[position];
  if (change->ids[BURIN_SECOND] != 0) {
    on_chart_picked(self, change->ids[BURIN_SECOND]);
  } else if (change->ids[BURIN_FIRST] != 0) {
    burin_page_show_view(self->control->page, "compare");
    burin_document_reveal(self->other, change->ids[BURIN_FIRST]);
  }
}

static void
on_deviation_picked(BurinComparePanel *self, guint position)
{
  if (position > 0)
    on_chart_picked(self, ((BurinDeviation *)self->deviations->pdata[position - 1])->node_id);
}

static void
on_divergence_clicked(BurinComparePanel *self)
{
  guint place = 0;
  gtk_drop_down_set_selected(self->mode, VALUES);
  g_ptr_array_find(self->deviations, self->job->values->first_divergent, &place);
  burin_rows_select(self->lists[VALUES], (int)place + 1);
  on_deviation_picked(self, place + 1);
}

static void
on_export_clicked(BurinComparePanel *self)
{
  g_autofree char *path = burin_page_dup_suggested_path(self->control->page, "-comparison.png");
  burin_chart_view_export(self->chart, path);
}

static GtkWidget *
make_panel(BurinPage *page, gpointer control)
{
  BurinComparePanel *self = g_object_new(BURIN_TYPE_COMPARE_PANEL, NULL);
  self->control = g_object_ref(control);
  BURIN_FOLLOW(self->control->document, "changed", show_verdict, self);
  BURIN_FOLLOW(self->control->document, "model-replaced", end_comparison, self);
  show(self);
  return GTK_WIDGET(self);
}

void
burin_compare_panel_attach(BurinRunControl *control)
{
  static const GActionEntry entries[] = {{"compare-saved", on_compare_saved},
                                         {"compare-file", on_compare_file}};
  static const BurinActionInfo infos[] = {{"run.compare-saved", N_("Compare with Saved")},
                                          {"run.compare-file", N_("Compare with File…")}};
  burin_actions_describe(N_("Running"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(control->page, "run", entries, G_N_ELEMENTS(entries), control->page);
  burin_page_add_panel(control->page, "compare", _("Compare"), make_panel, control);
}

static void
burin_compare_panel_dispose(GObject *object)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(object);
  g_clear_object(&self->control);
  g_clear_object(&self->other);
  g_clear_weak_pointer(&self->view);
  for (Stage stage = 0; stage < N_STAGES; stage++)
    g_clear_object(&self->lists[stage]);
  G_OBJECT_CLASS(burin_compare_panel_parent_class)->dispose(object);
}

static void
burin_compare_panel_finalize(GObject *object)
{
  BurinComparePanel *self = BURIN_COMPARE_PANEL(object);
  g_clear_pointer(&self->job, burin_compare_job_unref);
  g_ptr_array_unref(self->deviations);
  g_free(self->failure);
  g_free(self->titles[BURIN_FIRST]);
  g_free(self->titles[BURIN_SECOND]);
  G_OBJECT_CLASS(burin_compare_panel_parent_class)->finalize(object);
}

static void
burin_compare_panel_class_init(BurinComparePanelClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_compare_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_compare_panel_finalize;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                              "/org/burin/Burin/panels/compare-panel.ui");
  BURIN_BIND(klass, BurinComparePanel, mode);
  BURIN_BIND(klass, BurinComparePanel, tools);
  BURIN_BIND(klass, BurinComparePanel, side_by_side);
  BURIN_BIND(klass, BurinComparePanel, divergence);
  BURIN_BIND(klass, BurinComparePanel, export);
  BURIN_BIND(klass, BurinComparePanel, chart_window);
  BURIN_BIND(klass, BurinComparePanel, relative);
  BURIN_BIND(klass, BurinComparePanel, absolute);
  BURIN_BIND(klass, BurinComparePanel, verdict);
  BURIN_BIND(klass, BurinComparePanel, list_bin);
  BURIN_BIND(klass, BurinComparePanel, chart);
  BURIN_BIND_CALLBACK(klass, on_mode);
  BURIN_BIND_CALLBACK(klass, on_divergence_clicked);
  BURIN_BIND_CALLBACK(klass, compare_again);
  BURIN_BIND_CALLBACK(klass, on_export_clicked);
  BURIN_BIND_CALLBACK(klass, end_comparison);
  BURIN_BIND_CALLBACK(klass, on_chart_picked);
}

static void
burin_compare_panel_init(BurinComparePanel *self)
{
  static const BurinColumn change_columns[] = {{16}, {44}, {0}};
  static const BurinColumn value_columns[] = {{0}, {9, TRUE}, {9, TRUE}, {10, TRUE}, {10, TRUE}};
  static const BurinColumn time_columns[] = {{10}, {0, TRUE}, {0, TRUE}};
  self->deviations = g_ptr_array_new();
  self->titles[BURIN_SECOND] = g_strdup(_("This model"));
  gtk_widget_init_template(GTK_WIDGET(self));
  self->lists[STRUCTURE] = burin_rows_new(_("Changes"), change_columns, 3, fill_change, self);
  self->lists[VALUES] = burin_rows_new(_("Differences"), value_columns, 5, fill_deviation, self);
  self->lists[TIME] = burin_rows_new(_("Times"), time_columns, 3, fill_timing, self);
  for (Stage stage = 0; stage < N_STAGES; stage++)
    gtk_widget_set_name(GTK_WIDGET(g_object_ref_sink(self->lists[stage])), "compare-list");
  BURIN_FOLLOW(self->lists[STRUCTURE], "picked", on_change_picked, self);
  BURIN_FOLLOW(self->lists[VALUES], "picked", on_deviation_picked, self);
}
