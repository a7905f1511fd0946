/* Shows the type and the value of what is typed, follows the debugger, and adds it on Enter. */
#include "app/editing/burin-expression-bar.h"

#include "app/editing/burin-completer.h"
#include "app/editing/burin-submit.h"
#include "document/burin-document-run.h"
#include "edit/text/burin-printer.h"
#include "document/burin-expression-preview.h"
#include "inputs/burin-run-watch.h"

#include <glib/gi18n-lib.h>

struct _BurinExpressionBar {
  BurinPanel parent_instance;

  GtkEntry *entry;
  GtkLabel *signature;
  GtkLabel *result;

  /* One trial at a time, which alone uses the sources. */
  GCancellable *cancellable;
  gboolean is_outdated;
  gboolean shows_refusal; /* which a preview that is still under way must not cover */
  guint graph_id;
  BurinPreviewSources sources;
};

G_DEFINE_FINAL_TYPE(BurinExpressionBar, burin_expression_bar, BURIN_TYPE_PANEL)

typedef struct {
  /* Not the task's source object, whose last reference the thread might drop. */
  BurinExpressionBar *bar;
  BurinModel *snapshot;
  guint graph_id;
  char *text;
  BurinPreviewSources *sources;
  BurinExpressionPreview *trial;
  char *summary;
  GError *error;
} PreviewWork;

static void
free_work(PreviewWork *work)
{
  g_object_unref(work->bar);
  g_object_unref(work->snapshot);
  g_free(work->text);
  g_clear_pointer(&work->trial, burin_expression_preview_free);
  g_free(work->summary);
  g_clear_error(&work->error);
  g_free(work);
}

static char *
dup_summary(BurinExpressionPreview *trial)
{
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < trial->results->len; i++) {
    const BurinPreviewResult *result = &g_array_index(trial->results, BurinPreviewResult, i);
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
work_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  PreviewWork *work = data;
  if (!work->trial)
    work->trial =
        burin_expression_preview_new(work->snapshot, work->graph_id, work->text, &work->error);
  else
    burin_expression_preview_evaluate(work->trial, work->sources, cancellable, &work->error);
  g_free(work->summary);
  work->summary = work->trial ? dup_summary(work->trial) : NULL;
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
  if (is_fault)
    gtk_widget_add_css_class(GTK_WIDGET(self->result), "error");
  else
    gtk_widget_remove_css_class(GTK_WIDGET(self->result), "error");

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

/* Work under way holds on to the bar, which may thus outlast its window. */
static gboolean
is_in_window(BurinExpressionBar *self)
{
  return gtk_widget_get_root(GTK_WIDGET(self)) != NULL;
}

static BurinGraph *
get_target_graph(BurinExpressionBar *self)
{
  return burin_document_get_target_graph(burin_panel_get_document(self));
}

static void refresh(BurinExpressionBar *self);
static void start(BurinExpressionBar *self, PreviewWork *work);

static void
on_worked(GObject *source, GAsyncResult *result, gpointer data)
{
  PreviewWork *work = data;
  g_autoptr(BurinExpressionBar) self = g_object_ref(work->bar);

  g_clear_object(&self->cancellable);
  if (is_in_window(self) && !self->is_outdated && !self->shows_refusal) {
    show_result(self, work->summary, work->error);
    if (!work->error && !work->sources) {
      BurinDocumentRun *run = burin_document_get_run(burin_panel_get_document(self));
      work->sources = &self->sources;
      burin_preview_sources_set(work->sources, burin_document_run_get_view(run),
                                burin_debugger_get_inputs(burin_document_run_get_debugger(run)));
      start(self, work);
      return;
    }
  }
  free_work(work);
  if (self->is_outdated)
    refresh(self);
}

static void
start(BurinExpressionBar *self, PreviewWork *work)
{
  self->cancellable = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_worked, work);
  g_task_set_task_data(task, work, NULL);
  g_task_run_in_thread(task, work_in_thread);
}

static char *
dup_statement(BurinExpressionBar *self)
{
  return g_strchomp(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))));
}

static void
refresh(BurinExpressionBar *self)
{
  if (!is_in_window(self))
    return;
  g_autofree char *text = dup_statement(self);
  self->shows_refusal = FALSE;
  self->is_outdated = self->cancellable != NULL;
  g_cancellable_cancel(self->cancellable);
  if (!*text)
    show_result(self, NULL, NULL);
  if (self->is_outdated)
    return;
  if (!*text) {
    burin_preview_sources_clear(&self->sources);
    return;
  }

  BurinGraph *graph = get_target_graph(self);
  PreviewWork *work = g_new(PreviewWork, 1);
  self->graph_id = burin_object_get_id(graph);
  *work = (PreviewWork){
      .bar = g_object_ref(self),
      .snapshot = burin_model_snapshot(burin_object_get_model(graph)),
      .graph_id = self->graph_id,
      .text = g_steal_pointer(&text),
  };
  start(self, work);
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
  /* After the turns in which the document makes its snapshot, which this then shares. */
  if (is_in_window(self) && gtk_entry_get_text_length(self->entry) > 0)
    g_idle_add_full(G_PRIORITY_LOW, on_settled, g_object_ref(self), g_object_unref);
}

static void
on_selection_changed(BurinExpressionBar *self)
{
  if (is_in_window(self) && gtk_entry_get_text_length(self->entry) > 0 &&
      burin_object_get_id(get_target_graph(self)) != self->graph_id)
    queue_refresh(self);
}

static void
on_run_changed(BurinExpressionBar *self, BurinDocumentRun *run)
{
  if (!burin_debugger_is_busy(burin_document_run_get_debugger(run)))
    queue_refresh(self);
}

static gboolean
on_answer(gpointer widget, const GError *error)
{
  BurinExpressionBar *self = widget;

  if (error != NULL && !burin_error_is_cancellation(error) && is_in_window(self)) {
    self->shows_refusal = TRUE;
    show_result(self, NULL, error);
    gtk_widget_error_bell(widget);
  }
  return gtk_widget_get_mapped(widget);
}

static void
add_typed(BurinExpressionBar *self, gboolean as_output)
{
  g_autofree char *text = dup_statement(self);

  if (!*text)
    return;

  g_autoptr(BurinCommand) command =
      burin_command_new_statement(text, get_target_graph(self), as_output);

  burin_submit_typed(burin_panel_get_document(self), self, GTK_EDITABLE(self->entry), command,
                     on_answer);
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
on_close(BurinExpressionBar *self)
{
  gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
  g_signal_emit_by_name(self, "dismissed");
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

/* With text in it, the bar stays to follow the run, and the page takes the focus back. */
static gboolean
on_escape(GtkWidget *widget, GVariant *arguments, gpointer data)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(widget);

  if (gtk_entry_get_text_length(self->entry) > 0)
    return GDK_EVENT_PROPAGATE;
  on_close(self);
  return GDK_EVENT_STOP;
}

static void
burin_expression_bar_constructed(GObject *object)
{
  BurinExpressionBar *self = BURIN_EXPRESSION_BAR(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_expression_bar_parent_class)->constructed(object);
  burin_completer_attach(document, self->entry, self->signature);
  BURIN_FOLLOW(document, "changed", queue_refresh, self);
  BURIN_FOLLOW(document, "selection-changed", on_selection_changed, self);
  BURIN_FOLLOW(burin_document_get_run(document), "changed", on_run_changed, self);
  BURIN_FOLLOW(burin_document_get_run(document), "inputs-changed", queue_refresh, self);
}

static void
burin_expression_bar_unroot(GtkWidget *widget)
{
  g_cancellable_cancel(BURIN_EXPRESSION_BAR(widget)->cancellable);
  GTK_WIDGET_CLASS(burin_expression_bar_parent_class)->unroot(widget);
}

static void
burin_expression_bar_finalize(GObject *object)
{
  burin_preview_sources_clear(&BURIN_EXPRESSION_BAR(object)->sources);
  G_OBJECT_CLASS(burin_expression_bar_parent_class)->finalize(object);
}

static void
burin_expression_bar_class_init(BurinExpressionBarClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_expression_bar_constructed;
  G_OBJECT_CLASS(klass)->finalize = burin_expression_bar_finalize;
  GTK_WIDGET_CLASS(klass)->unroot = burin_expression_bar_unroot;
  BURIN_SET_TEMPLATE(klass, "editing/expression-bar.ui");
  BURIN_BIND(klass, BurinExpressionBar, entry);
  BURIN_BIND(klass, BurinExpressionBar, signature);
  BURIN_BIND(klass, BurinExpressionBar, result);
  BURIN_BIND_CALLBACK(klass, on_typed);
  BURIN_BIND_CALLBACK(klass, on_activate);
  BURIN_BIND_CALLBACK(klass, on_clear);
  BURIN_BIND_CALLBACK(klass, on_close);
  g_signal_new("dismissed", BURIN_TYPE_EXPRESSION_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, on_escape, NULL);
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_Return, GDK_SHIFT_MASK,
                               on_shift_enter, NULL);
}

static void
burin_expression_bar_init(BurinExpressionBar *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}

void
burin_expression_bar_begin(BurinExpressionBar *self)
{
  BurinValue *value = burin_document_get_selected_value(burin_panel_get_document(self));
  if (value && gtk_entry_get_text_length(self->entry) == 0) {
    g_autoptr(GString) name = g_string_new(NULL);
    burin_append_text_name(name, burin_value_get_name(value));
    g_autofree char *valid = g_utf8_make_valid(name->str, -1);
    gtk_editable_set_text(GTK_EDITABLE(self->entry), valid);
  }
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}
