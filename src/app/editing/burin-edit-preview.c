/* Makes a draft of a command and verifies it, each on a thread, and shows what comes of them. */
#include "app/editing/burin-edit-preview.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-table.h"
#include "app/widgets/burin-widgets.h"
#include "compare/burin-verification.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

struct _BurinEditPreview {
  GtkBox parent_instance;
  BurinDocument *document;
  BurinDraft *draft;
  gboolean differs;
  /* One draft is made at a time, as each holds a copy of the model. NULL when none is. */
  GCancellable *drafting;
  BurinCommand *waiting; /* until that has stopped */
  GCancellable *verifying;

  GtkLabel *outcome;
  BurinTable *changes;
  BurinTable *trials;
  GtkLabel *verdict;
  GtkImage *verdict_icon;
  GtkSpinner *spinner;
  GtkWidget *verify;
};

G_DEFINE_FINAL_TYPE(BurinEditPreview, burin_edit_preview, GTK_TYPE_BOX)

static guint changed_signal;

static const struct {
  const char *icon;
  const char *style;
} verdict_looks[] = {
    [BURIN_VERDICT_SAME] = {"object-select-symbolic", "success"},
    [BURIN_VERDICT_DIFFERENT] = {"dialog-error-symbolic", "error"},
    [BURIN_VERDICT_UNPROVEN] = {"dialog-warning-symbolic", "warning"},
};

BurinDraft *
burin_edit_preview_get_draft(BurinEditPreview *self)
{
  return self->draft != NULL && burin_model_get_n_steps(self->draft->after) > 0 ? self->draft
                                                                                : NULL;
}

void
burin_edit_preview_hide_changes(BurinEditPreview *self)
{
  gtk_widget_set_visible(GTK_WIDGET(self->changes), FALSE);
  gtk_label_set_ellipsize(self->outcome, PANGO_ELLIPSIZE_NONE);
  gtk_label_set_ellipsize(self->verdict, PANGO_ELLIPSIZE_NONE);
}

void
burin_edit_preview_hide_verify(BurinEditPreview *self)
{
  gtk_widget_set_visible(gtk_widget_get_parent(self->verify), FALSE);
}

void
burin_edit_preview_update_button(BurinEditPreview *self, GtkButton *button, const char *label,
                                 const char *label_if_different)
{
  GtkWidget *widget = GTK_WIDGET(button);

  gtk_button_set_label(button, self->differs ? label_if_different : label);
  gtk_widget_remove_css_class(widget, self->differs ? "suggested-action" : "destructive-action");
  gtk_widget_add_css_class(widget, self->differs ? "destructive-action" : "suggested-action");
}

/* @result may be NULL. */
static void
show_verification(BurinEditPreview *self, const BurinVerification *result)
{
  gboolean is_running = self->verifying != NULL;
  const char *text = is_running ? _("Running the model before and after…")
                     : burin_edit_preview_get_draft(self) != NULL
                         ? _("Verify checks that the results stay the same.")
                         : "";

  self->differs = result != NULL && result->verdict == BURIN_VERDICT_DIFFERENT;
  burin_label_set_plain(self->verdict, result != NULL ? result->summary : text);
  burin_table_set_records(self->trials, result != NULL ? result->trials : NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->trials), result != NULL && result->trials->len > 1);
  gtk_widget_set_visible(GTK_WIDGET(self->verdict_icon), result != NULL);
  if (result != NULL) {
    gtk_image_set_from_icon_name(self->verdict_icon, verdict_looks[result->verdict].icon);
    gtk_widget_set_css_classes(GTK_WIDGET(self->verdict_icon),
                               (const char *[]){verdict_looks[result->verdict].style, NULL});
  }
  g_object_set(self->spinner, "visible", is_running, "spinning", is_running, NULL);
  gtk_widget_set_sensitive(self->verify, !is_running && burin_edit_preview_get_draft(self) != NULL);
  g_signal_emit(self, changed_signal, 0);
}

/* @draft may be NULL. */
static void
show_outcome(BurinEditPreview *self, const char *outcome, BurinDraft *draft)
{
  g_cancellable_cancel(self->verifying);
  g_clear_object(&self->verifying);
  burin_table_set_records(self->changes, draft != NULL ? draft->report->changes : NULL);
  g_clear_pointer(&self->draft, burin_draft_unref);
  self->draft = draft != NULL ? burin_draft_ref(draft) : NULL;
  burin_label_set_plain(self->outcome, outcome);
  show_verification(self, NULL);
}

void
burin_edit_preview_show_refusal(BurinEditPreview *self, const char *message)
{
  show_outcome(self, message, NULL);
}

static void
show_draft(BurinEditPreview *self, BurinDraft *draft)
{
  const GPtrArray *notices = draft->report->notices;
  guint count = burin_pass_changes_count(draft->report->changes);
  g_autoptr(GString) outcome = g_string_new(NULL);

  if (count > 0)
    g_string_printf(outcome,
                    ngettext("%u change. Nodes: %u before, %u after.",
                             "%u changes. Nodes: %u before, %u after.", count),
                    count, draft->n_nodes_before, draft->n_nodes_after);
  for (guint i = 0; i < notices->len; i++)
    g_string_append_printf(outcome, "%s%s", outcome->len ? "\n" : "", (char *)notices->pdata[i]);
  if (outcome->len == 0 && burin_model_get_n_steps(draft->after) == 0)
    g_string_append(outcome, _("There is nothing to change."));
  show_outcome(self, outcome->str, draft);
}

static void
show_failure(BurinEditPreview *self, const GError *error)
{
  g_autofree char *cause = burin_error_dup_cause(error, NULL);

  show_outcome(self, cause, NULL);
}

static void
on_drafted(GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinEditPreview) self = data;
  g_autoptr(GCancellable) drafting = g_steal_pointer(&self->drafting);
  g_autoptr(BurinCommand) waiting = g_steal_pointer(&self->waiting);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinDraft) draft = burin_document_draft_finish(self->document, result, &error);

  if (waiting != NULL)
    burin_edit_preview_start(self, self->document, waiting);
  else if (g_cancellable_is_cancelled(drafting))
    return;
  else if (draft != NULL)
    show_draft(self, draft);
  else
    show_failure(self, error);
}

void
burin_edit_preview_start(BurinEditPreview *self, BurinDocument *document, BurinCommand *command)
{
  g_set_object(&self->document, document);
  show_outcome(self, _("Finding what would change…"), NULL);
  g_clear_pointer(&self->waiting, burin_command_unref);
  if (self->drafting != NULL) {
    self->waiting = burin_command_ref(command);
    g_cancellable_cancel(self->drafting);
    return;
  }
  self->drafting = g_cancellable_new();
  burin_document_draft_async(document, command, self->drafting, on_drafted, g_object_ref(self));
}

typedef struct {
  BurinDraft *draft;
  BurinModel *after; /* a snapshot, since the main thread may adopt the draft meanwhile */
  BurinInputSetup *setup;
} VerifyWork;

static void
free_work(gpointer data)
{
  VerifyWork *work = data;

  burin_draft_unref(work->draft);
  g_object_unref(work->after);
  burin_input_setup_free(work->setup);
  g_free(work);
}

static void
verify_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const VerifyWork *work = data;
  BurinVerifyOptions options = {.setup = work->setup,
                                .assumptions = work->draft->report->assumed,
                                .cancellable = cancellable};
  GError *error = NULL;
  BurinVerification *result = burin_verify(work->draft->before, work->after, &options, &error);

  if (result != NULL)
    g_task_return_pointer(task, result, (GDestroyNotify)burin_verification_free);
  else
    g_task_return_error(task, error);
}

static void
on_verified(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autoptr(BurinEditPreview) self = data;
  g_autoptr(BurinVerification) result = g_task_propagate_pointer(G_TASK(task), NULL);

  /* It was cancelled, and what it was about is no longer on show. */
  if (result == NULL)
    return;
  g_clear_object(&self->verifying);
  show_verification(self, result);
}

static void
on_verify(BurinEditPreview *self)
{
  if (self->draft == NULL || self->verifying != NULL)
    return;

  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(self->document));
  VerifyWork work = {
      .draft = burin_draft_ref(self->draft),
      .after = burin_model_snapshot(self->draft->after),
      .setup = burin_input_setup_copy(burin_debugger_get_setup(debugger)),
  };

  self->verifying = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->verifying, on_verified, g_object_ref(self));

  g_task_set_task_data(task, g_memdup2(&work, sizeof work), free_work);
  g_task_run_in_thread(task, verify_in_thread);
  show_verification(self, NULL);
}

static void
describe_change(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinPassChange *change = record;

  content->cells[0] = g_strdup(change->text);
  content->tooltip = g_strdup(change->text);
  content->faint = change->is_kept;
}

static void
describe_trial(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinTrial *trial = record;

  content->icon = verdict_looks[trial->verdict].icon;
  content->icon_class = verdict_looks[trial->verdict].style;
  content->cells[0] = g_strdup(trial->inputs);
  content->cells[1] = g_strdup(trial->finding);
  content->tooltip = g_strdup_printf(_("With %s: %s"), trial->inputs, trial->finding);
}

static void
burin_edit_preview_unmap(GtkWidget *widget)
{
  BurinEditPreview *self = BURIN_EDIT_PREVIEW(widget);

  g_clear_pointer(&self->waiting, burin_command_unref);
  g_cancellable_cancel(self->drafting);
  if (self->verifying != NULL) {
    g_cancellable_cancel(self->verifying);
    g_clear_object(&self->verifying);
    show_verification(self, NULL);
  }
  GTK_WIDGET_CLASS(burin_edit_preview_parent_class)->unmap(widget);
}

static void
burin_edit_preview_finalize(GObject *object)
{
  BurinEditPreview *self = BURIN_EDIT_PREVIEW(object);

  g_clear_object(&self->verifying);
  g_clear_pointer(&self->draft, burin_draft_unref);
  g_clear_object(&self->document);
  G_OBJECT_CLASS(burin_edit_preview_parent_class)->finalize(object);
}

static void
burin_edit_preview_class_init(BurinEditPreviewClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_edit_preview_finalize;
  GTK_WIDGET_CLASS(klass)->unmap = burin_edit_preview_unmap;
  changed_signal = g_signal_new("changed", G_TYPE_FROM_CLASS(klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
  g_type_ensure(BURIN_TYPE_TABLE);
  BURIN_SET_TEMPLATE(klass, "editing/edit-preview.ui");
  BURIN_BIND(klass, BurinEditPreview, outcome);
  BURIN_BIND(klass, BurinEditPreview, changes);
  BURIN_BIND(klass, BurinEditPreview, trials);
  BURIN_BIND(klass, BurinEditPreview, verdict);
  BURIN_BIND(klass, BurinEditPreview, verdict_icon);
  BURIN_BIND(klass, BurinEditPreview, spinner);
  BURIN_BIND(klass, BurinEditPreview, verify);
  BURIN_BIND_CALLBACK(klass, on_verify);
}

static void
burin_edit_preview_init(BurinEditPreview *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->changes, describe_change, NULL, NULL);
  burin_table_bind(self->trials, describe_trial, NULL, NULL);
}
