/* Shows the type and the value of what is typed, follows the debugger, and adds it on Enter. */
#include "app/canvas/burin-canvas.h"
#include "app/shell/burin-page-editing.h"
#include "app/editing/burin-compose.h"
#include "document/burin-document-run.h"
#include "edit/text/burin-printer.h"
#include "document/burin-expression-preview.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_EXPRESSION_BAR (burin_expression_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinExpressionBar, burin_expression_bar, BURIN, EXPRESSION_BAR, GtkBox)

struct _BurinExpressionBar {
  GtkBox parent_instance;
  BurinPage *page; /* NULL once disposed */
  GtkEntry *entry;
  GtkLabel *signature, *result;

  /* One trial at a time, which alone uses the sources. */
  GCancellable *cancellable;
  gboolean is_outdated;
  guint graph_id;
  BurinTrialSources sources;
};

G_DEFINE_FINAL_TYPE(BurinExpressionBar, burin_expression_bar, GTK_TYPE_BOX)

typedef struct {
  BurinModel *snapshot;
  guint graph_id;
  char *text;
  BurinTrialSources *sources;
  BurinTrial *trial;
  char *summary;
  GError *error;
} Job;

static void
free_job(Job *job)
{
  g_object_unref(job->snapshot);
  g_free(job->text);
  g_clear_pointer(&job->trial, burin_trial_free);
  g_free(job->summary);
  g_clear_error(&job->error);
  g_free(job);
}

static char *
dup_summary(BurinTrial *trial)
{
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < trial->results->len; i++) {
    const BurinTrialResult *result = &g_array_index(trial->results, BurinTrialResult, i);
    g_string_append(out, i > 0 ? "\n" : "");
    if (result->name)
      g_string_append_printf(out, "%s: ", result->name);
    g_autofree char *type = burin_type_to_string(result->type);
    if (!result->datum) {
      g_string_append(out, type);
      continue;
    }
    BurinStats stats;
    g_autoptr(GString) value = g_string_new(NULL);
    burin_datum_compute_stats(result->datum, &stats);
    burin_datum_append_summary(result->datum, &stats, value);
    if (result->type && !g_str_has_prefix(value->str, type))
      g_string_append_printf(out, "%s → ", type);
    g_string_append(out, value->str);
  }
  return g_string_free(out, FALSE);
}

/* The first round finds the types, so that they need not wait for the values of the second. */
static void
work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  if (!job->trial)
    job->trial = burin_trial_new(job->snapshot, job->graph_id, job->text, &job->error);
  else
    burin_trial_evaluate(job->trial, job->sources, cancellable, &job->error);
  g_free(job->summary);
  job->summary = job->trial ? dup_summary(job->trial) : NULL;
  g_task_return_boolean(task, TRUE);
}

static void
show_result(BurinExpressionBar *self, const char *summary, const GError *error)
{
  int column = 0;
  g_autofree char *cause = error ? burin_error_dup_cause(error, &column) : NULL;
  g_autofree char *text = summary && cause ? g_strconcat(summary, "  ·  ", cause, NULL)
                                           : g_strdup(cause ? cause : summary);
  burin_label_set_plain(self->result, text ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(self->result), text != NULL);
  gboolean is_fault =
      error && !(summary && g_error_matches(error, BURIN_ERROR, BURIN_ERROR_NOT_FOUND));
  (is_fault ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->result),
                                                                      "error");

  const char *typed = gtk_editable_get_text(GTK_EDITABLE(self->entry));
  g_autoptr(PangoAttrList) marks = pango_attr_list_new();
  if (column > 0 && column <= g_utf8_strlen(typed, -1)) {
    const char *at = g_utf8_offset_to_pointer(typed, column - 1);
    PangoAttribute *underline = pango_attr_underline_new(PANGO_UNDERLINE_ERROR);
    underline->start_index = at - typed;
    underline->end_index = underline->start_index + MAX(strcspn(at, " ,()[]="), 1);
    pango_attr_list_insert(marks, underline);
  }
  gtk_entry_set_attributes(self->entry, marks);
}

static void refresh(BurinExpressionBar *self);
static void start(BurinExpressionBar *self, Job *job);

static void
on_worked(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(source);
  Job *job = data;
  g_clear_object(&self->cancellable);
  if (self->page && !self->is_outdated) {
    show_result(self, job->summary, job->error);
    if (!job->error && !job->sources) {
      BurinDocumentRun *control = burin_document_get_run(burin_page_get_document(self->page));
      job->sources = &self->sources;
      burin_trial_sources_set(job->sources, burin_document_run_get_view(control),
                              burin_debugger_get_inputs(burin_document_run_get_debugger(control)));
      start(self, job);
      return;
    }
  }
  free_job(job);
  if (self->is_outdated)
    refresh(self);
}

static void
start(BurinExpressionBar *self, Job *job)
{
  self->cancellable = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(self, self->cancellable, on_worked, job);
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, work);
}

static char *
dup_statement(BurinExpressionBar *self)
{
  return g_strchomp(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))));
}

static void
refresh(BurinExpressionBar *self)
{
  if (!self->page)
    return;
  g_autofree char *text = dup_statement(self);
  self->is_outdated = self->cancellable != NULL;
  g_cancellable_cancel(self->cancellable);
  if (!*text)
    show_result(self, NULL, NULL);
  if (self->is_outdated)
    return;
  if (!*text) {
    burin_trial_sources_clear(&self->sources);
    return;
  }

  BurinGraph *graph = burin_page_get_target_graph(self->page);
  Job *job = g_new(Job, 1);
  self->graph_id = burin_object_get_id(graph);
  *job = (Job){burin_model_snapshot(burin_object_get_model(graph)), self->graph_id,
               g_steal_pointer(&text)};
  start(self, job);
}

/* The canvas may not have caught up with the change yet. */
static gboolean
on_settled(gpointer data)
{
  refresh(data);
  return G_SOURCE_REMOVE;
}

static void
queue_refresh(BurinExpressionBar *self)
{
  if (self->page && gtk_entry_get_text_length(self->entry) > 0)
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, on_settled, g_object_ref(self), g_object_unref);
}

static void
on_selection_changed(BurinExpressionBar *self)
{
  if (self->page && gtk_entry_get_text_length(self->entry) > 0 &&
      burin_object_get_id(burin_page_get_target_graph(self->page)) != self->graph_id)
    queue_refresh(self);
}

static void
on_run_changed(BurinExpressionBar *self, BurinDocumentRun *control)
{
  if (!burin_debugger_is_busy(burin_document_run_get_debugger(control)))
    queue_refresh(self);
}

static void
add_typed(BurinExpressionBar *self, gboolean as_output)
{
  g_autofree char *text = dup_statement(self);
  g_autoptr(GError) error = NULL;
  if (!*text)
    return;
  if (burin_page_add_statement(self->page, burin_page_get_target_graph(self->page), text, as_output,
                               &error)) {
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
  } else {
    show_result(self, NULL, error);
    gtk_widget_error_bell(GTK_WIDGET(self));
  }
}

static void
on_activate(BurinExpressionBar *self)
{
  add_typed(self, FALSE);
}

static gboolean
on_shift_enter(GtkWidget *widget, GVariant *arguments, gpointer data)
{
  add_typed(BURIN_EXPRESSION_BAR(widget), TRUE);
  return GDK_EVENT_STOP;
}

static gboolean
on_escape(GtkWidget *widget, GVariant *arguments, gpointer data)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(widget);
  return gtk_widget_grab_focus(GTK_WIDGET(burin_page_get_canvas(self->page)));
}

static void
on_clear(BurinExpressionBar *self, GtkEntryIconPosition position)
{
  if (position == GTK_ENTRY_ICON_SECONDARY)
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
}

static void
on_typed(BurinExpressionBar *self)
{
  gboolean has_text = gtk_entry_get_text_length(self->entry) > 0;
  g_object_set(self->entry, "secondary-icon-name", has_text ? "edit-clear-symbolic" : NULL, NULL);
  refresh(self);
}

static void
burin_expression_bar_dispose(GObject *object)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(object);
  g_clear_weak_pointer(&self->page);
  g_cancellable_cancel(self->cancellable);
  gtk_widget_dispose_template(GTK_WIDGET(self), BURIN_TYPE_EXPRESSION_BAR);
  G_OBJECT_CLASS(burin_expression_bar_parent_class)->dispose(object);
}

static void
burin_expression_bar_finalize(GObject *object)
{
  burin_trial_sources_clear(&BURIN_EXPRESSION_BAR(object)->sources);
  G_OBJECT_CLASS(burin_expression_bar_parent_class)->finalize(object);
}

static void
burin_expression_bar_class_init(BurinExpressionBarClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_expression_bar_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_expression_bar_finalize;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                              "/org/burin/Burin/editing/expression-bar.ui");
  BURIN_BIND(klass, BurinExpressionBar, entry);
  BURIN_BIND(klass, BurinExpressionBar, signature);
  BURIN_BIND(klass, BurinExpressionBar, result);
  BURIN_BIND_CALLBACK(klass, on_typed);
  BURIN_BIND_CALLBACK(klass, on_activate);
  BURIN_BIND_CALLBACK(klass, on_clear);
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, on_escape, NULL);
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_Return, GDK_SHIFT_MASK,
                               on_shift_enter, NULL);
}

static void
burin_expression_bar_init(BurinExpressionBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *
burin_expression_bar_new(BurinPage *page)
{
  BurinExpressionBar *self = g_object_new(BURIN_TYPE_EXPRESSION_BAR, NULL);
  /* A trial holds on to the bar, which may thus outlive its page. */
  g_set_weak_pointer(&self->page, page);
  burin_completer_attach(page, self->entry, self->signature);
  BURIN_FOLLOW(burin_page_get_document(page), "changed", queue_refresh, self);
  BURIN_FOLLOW(burin_page_get_document(page), "selection-changed", on_selection_changed, self);
  BURIN_FOLLOW(burin_document_get_run(burin_page_get_document(page)), "changed", on_run_changed, self);
  BURIN_FOLLOW(burin_document_get_run(burin_page_get_document(page)), "inputs-changed", queue_refresh, self);
  return GTK_WIDGET(self);
}

void
burin_expression_bar_begin(GtkWidget *bar)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(bar);
  BurinValue *value = burin_document_get_selected_value(burin_page_get_document(self->page));
  if (value && gtk_entry_get_text_length(self->entry) == 0) {
    g_autoptr(GString) name = g_string_new(NULL);
    burin_append_text_name(name, burin_value_get_name(value));
    g_autofree char *valid = g_utf8_make_valid(name->str, -1);
    gtk_editable_set_text(GTK_EDITABLE(self->entry), valid);
  }
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}
