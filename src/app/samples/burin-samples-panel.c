/* Runs the chosen samples as one of the document's jobs, and shows what came of them. */
#include "app/samples/burin-samples-panel.h"

#include "app/samples/burin-sample-choice.h"
#include "app/samples/burin-sample-table.h"
#include "document/burin-document-run.h"
#include "samples/burin-sample-run.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The panel shares it with the job. It is of a snapshot, so the document may change meanwhile. */
typedef struct {
  BurinSamplesPanel *panel; /* not owned; NULL once the panel has given this up */
  BurinModel *snapshot;     /* until the job is done */
  guint64 state;            /* of the document's model */
  char *model_path;
  BurinInputSetup *setup;
  BurinRuntimeChoice *runtime;
  GCancellable *cancellable; /* for when another run takes its place */

  gboolean is_done; /* until then, the rest belongs to the worker */
  BurinSampleReport *report;
  GPtrArray *totals;
  char *failure;
} PanelRun;

struct _BurinSamplesPanel {
  BurinPanel parent_instance;

  GtkWidget *results;
  GtkWidget *tables;
  GtkButton *remembered;
  GtkMenuButton *choice;
  GtkLabel *verdict;
  BurinTable *totals;
  BurinTable *worst;

  PanelRun *run; /* or NULL */
};

G_DEFINE_FINAL_TYPE(BurinSamplesPanel, burin_samples_panel, BURIN_TYPE_PANEL)

static void
clear_run(gpointer data)
{
  PanelRun *run = data;

  g_clear_object(&run->snapshot);
  g_free(run->model_path);
  burin_input_setup_free(run->setup);
  burin_runtime_choice_free(run->runtime);
  g_object_unref(run->cancellable);
  g_clear_pointer(&run->report, burin_sample_report_free);
  g_clear_pointer(&run->totals, g_ptr_array_unref);
  g_free(run->failure);
}

static void
release_run(gpointer run)
{
  g_atomic_rc_box_release_full(run, clear_run);
}

static void
give_up(PanelRun *run)
{
  run->panel = NULL;
  g_cancellable_cancel(run->cancellable);
  release_run(run);
}

static const BurinSampleReport *
get_report(BurinSamplesPanel *self)
{
  return self->run != NULL && self->run->is_done ? self->run->report : NULL;
}

static char *
dup_verdict(BurinSamplesPanel *self)
{
  const BurinSampleReport *report = get_report(self);

  if (report == NULL)
    return g_strdup(self->run->is_done ? self->run->failure : _("Running the samples…"));

  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  g_autofree char *runtime = burin_runtime_choice_dup_label(self->run->runtime);
  g_autofree char *extent = burin_sample_report_dup_extent(report);
  GString *text = g_string_new(
      self->run->state != burin_model_get_state(model) ? _("Before the latest edit: ") : "");

  g_string_append_printf(text, _("%s:  %s"), runtime, extent);
  if (report->n_faulty > 0)
    g_string_append_printf(text,
                           ngettext(" %u gives a NaN or an infinity.",
                                    " %u give a NaN or an infinity.", report->n_faulty),
                           report->n_faulty);
  for (guint i = 0; i < report->notices->len; i++)
    g_string_append_printf(text, " %s", (char *)report->notices->pdata[i]);
  return g_string_free(text, FALSE);
}

static void
show_state(BurinSamplesPanel *self)
{
  g_autofree char *title = burin_dup_samples_title(burin_panel_get_document(self));
  g_autofree char *offer = title != NULL ? g_strdup_printf(_("Run “%s”"), title) : NULL;
  g_autofree char *verdict = self->run != NULL ? dup_verdict(self) : g_strdup("");

  gtk_button_set_label(self->remembered, offer != NULL ? offer : "");
  gtk_widget_set_visible(GTK_WIDGET(self->remembered), title != NULL);
  gtk_menu_button_set_label(self->choice, title != NULL ? title : _("Samples"));
  gtk_widget_set_visible(self->results, self->run != NULL);
  gtk_widget_set_visible(self->tables, get_report(self) != NULL);
  burin_label_set_plain(self->verdict, verdict);
  burin_panel_enable(self, "again", title != NULL);
}

/* The tables borrow from the run, so they let go of it first. */
static void
forget_run(BurinSamplesPanel *self)
{
  burin_table_set_records(self->totals, NULL);
  burin_sample_table_show(self->worst, NULL);
  g_clear_pointer(&self->run, give_up);
  show_state(self);
}

static gboolean
run_samples(BurinJob *job, gpointer data, GError **error)
{
  PanelRun *run = data;
  g_autoptr(BurinRuntime) runtime = burin_runtime_new(run->runtime);
  g_autoptr(BurinRunRequest) request = burin_run_request_new(run->snapshot);
  BurinSampleRun what = {.runtime = runtime, .request = request, .n_needed = request->wanted->len};
  BurinSampleOptions options = burin_job_make_sample_options(job, run->setup, run->model_path);

  burin_job_cancel_with(job, run->cancellable);
  run->report = burin_run_samples(&what, &options, &run->totals, error);
  return run->report != NULL;
}

static void
on_done(BurinDocument *document, gpointer data, const GError *error)
{
  PanelRun *run = data;
  BurinSamplesPanel *self = run->panel;

  g_clear_object(&run->snapshot);
  if (self == NULL)
    return;
  run->is_done = TRUE;
  run->failure = error != NULL ? g_strdup(error->message) : NULL;
  burin_table_set_records(self->totals, run->totals);
  burin_sample_table_show(self->worst, run->report);
  show_state(self);
}

static void
start_run(gpointer panel)
{
  BurinSamplesPanel *self = panel;
  BurinDocument *document = burin_panel_get_document(self);
  BurinModel *model = burin_document_get_model(document);
  PanelRun *run = g_atomic_rc_box_new(PanelRun);

  *run = (PanelRun){
      .panel = self,
      .snapshot = burin_model_snapshot(model),
      .state = burin_model_get_state(model),
      .model_path = g_strdup(burin_document_get_path(document)),
      .setup = burin_dup_setup_for_samples(document),
      .runtime = burin_runtime_choice_copy(
          burin_document_run_get_runtime(burin_document_get_run(document))),
      .cancellable = g_cancellable_new(),
  };
  forget_run(self);
  self->run = run;
  burin_document_run_job(document, _("Running the samples"), run_samples, on_done,
                         g_atomic_rc_box_acquire(run), release_run);
  show_state(self);
}

static void
on_choose(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_choose_samples(self, g_str_equal(g_action_get_name(G_ACTION(action)), "folder"), start_run);
}

static void
on_again(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  start_run(self);
}

static void
describe_total(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinValueTotal *total = record;
  const double figures[] = {total->stats.minimum, total->stats.maximum, total->stats.mean};
  g_autofree char *text = burin_value_total_dup_text(total);

  content->cells[0] = g_strdup(total->name);
  content->note = burin_type_dup_label(total->type);
  content->tooltip = g_strjoin("\n", total->name, text, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
    content->cells[1 + i] = isnan(figures[i]) ? g_strdup("–") : g_strdup_printf("%.4g", figures[i]);
  content->cells[4] = g_strdup_printf("%" G_GINT64_FORMAT, total->stats.nans);
}

static void
on_total_picked(BurinSamplesPanel *self, const BurinValueTotal *total)
{
  burin_document_run_reveal(burin_document_get_run(burin_panel_get_document(self)),
                            total->value_id);
}

static void
burin_samples_panel_constructed(GObject *object)
{
  BurinSamplesPanel *self = BURIN_SAMPLES_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_samples_panel_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "changed", show_state, self);
  BURIN_FOLLOW(burin_document_get_run(document), "inputs-changed", show_state, self);
  BURIN_FOLLOW(document, "model-replaced", forget_run, self);
  show_state(self);
}

static void
burin_samples_panel_dispose(GObject *object)
{
  /* The children that borrow from the run go first. */
  G_OBJECT_CLASS(burin_samples_panel_parent_class)->dispose(object);
  g_clear_pointer(&BURIN_SAMPLES_PANEL(object)->run, give_up);
}

static void
burin_samples_panel_class_init(BurinSamplesPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_samples_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_samples_panel_dispose;
  BURIN_SET_TEMPLATE(klass, "samples/samples-panel.ui");
  BURIN_BIND(klass, BurinSamplesPanel, results);
  BURIN_BIND(klass, BurinSamplesPanel, tables);
  BURIN_BIND(klass, BurinSamplesPanel, remembered);
  BURIN_BIND(klass, BurinSamplesPanel, choice);
  BURIN_BIND(klass, BurinSamplesPanel, verdict);
  BURIN_BIND(klass, BurinSamplesPanel, totals);
  BURIN_BIND(klass, BurinSamplesPanel, worst);
  BURIN_BIND_CALLBACK(klass, on_total_picked);
}

static void
burin_samples_panel_init(BurinSamplesPanel *self)
{
  static const GActionEntry actions[] = {
      {"folder", on_choose}, {"lines", on_choose}, {"again", on_again}};

  burin_panel_add_actions(self, "samples", actions, G_N_ELEMENTS(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->totals, describe_total, NULL, NULL);
  burin_sample_table_bind(self->worst, self, FALSE);
}
