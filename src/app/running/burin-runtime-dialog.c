/* The rows of the runtime dialog, and the threads that survey interpreters and set one up. */
#include "app/running/burin-runtime-dialog.h"

#include "app/widgets/burin-widgets.h"
#include "run/runtimes/burin-interpreters.h"

#include <glib/gi18n-lib.h>

#define DEFAULT_PROVIDER "CPUExecutionProvider"
#define LONGEST_STATUS 400

struct _BurinRuntimeDialog {
  AdwWindow parent_instance;

  GtkButton *accept;
  AdwComboRow *kind, *provider, *optimize;
  GtkWidget *threads_row, *place, *findings, *spinner, *set_up;
  GtkSpinButton *threads, *timeout;
  GtkEditable *library, *host, *python;
  GtkLabel *status;

  GCancellable *looking; /* NULL until the first look */
  GPtrArray *found;      /* BurinInterpreter; NULL while it looks */
};

G_DEFINE_FINAL_TYPE(BurinRuntimeDialog, burin_runtime_dialog, ADW_TYPE_WINDOW)

/* NULL for an empty one. */
static char *
dup_entry(GtkEditable *entry)
{
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));

  return text[0] != '\0' ? g_steal_pointer(&text) : NULL;
}

static const char *
get_provider(BurinRuntimeDialog *self)
{
  return gtk_string_object_get_string(adw_combo_row_get_selected_item(self->provider));
}

/* It has only what the rows on show say. */
static BurinRuntimeChoice *
read_choice(BurinRuntimeDialog *self)
{
  BurinRuntimeChoice *choice = burin_runtime_choice_new(adw_combo_row_get_selected(self->kind));

  gtk_spin_button_update(self->threads);
  gtk_spin_button_update(self->timeout);
  if (choice->kind != BURIN_RUNTIME_REFERENCE)
    choice->threads = gtk_spin_button_get_value_as_int(self->threads);
  if (choice->kind != BURIN_RUNTIME_OWN) {
    choice->host = dup_entry(self->host);
    choice->python = dup_entry(self->python);
    choice->timeout = gtk_spin_button_get_value_as_int(self->timeout);
  }
  if (choice->kind == BURIN_RUNTIME_ONNXRUNTIME) {
    choice->optimize = adw_combo_row_get_selected(self->optimize);
    choice->library = dup_entry(self->library);
    if (!g_str_equal(get_provider(self), DEFAULT_PROVIDER))
      choice->provider = g_strdup(get_provider(self));
  }
  return choice;
}

/* The chosen one stays on the list, even if it is not there, so that a run can say so. */
static void
list_providers(BurinRuntimeDialog *self, const char *chosen, GStrv available)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new((const char *[]){DEFAULT_PROVIDER, NULL});
  gboolean is_default = chosen == NULL || g_str_equal(chosen, DEFAULT_PROVIDER);

  if (!is_default)
    gtk_string_list_append(names, chosen);
  for (char **name = available; name != NULL && *name != NULL; name++)
    if (!g_str_equal(*name, DEFAULT_PROVIDER) && g_strcmp0(*name, chosen) != 0)
      gtk_string_list_append(names, *name);
  adw_combo_row_set_model(self->provider, G_LIST_MODEL(names));
  adw_combo_row_set_selected(self->provider, is_default ? 0 : 1);
}

static void
show_status(BurinRuntimeDialog *self, const char *text, gboolean is_busy, gboolean is_fault)
{
  g_autofree char *shown = burin_dup_shortened(text, LONGEST_STATUS);

  gtk_label_set_text(self->status, shown);
  gtk_widget_set_css_classes(GTK_WIDGET(self->status),
                             (const char *[]){is_fault ? "error" : "dim-label", NULL});
  gtk_widget_set_visible(self->spinner, is_busy);
  gtk_widget_set_visible(self->set_up, FALSE);
}

static void
show_findings(BurinRuntimeDialog *self)
{
  g_autoptr(BurinRuntimeChoice) choice = read_choice(self);
  const BurinInterpreter *picked = burin_interpreters_pick(self->found, choice->kind);
  const BurinInterpreter *first = self->found->len > 0 ? self->found->pdata[0] : NULL;
  const char *title = burin_runtime_kind_title(choice->kind);
  g_autofree char *text = NULL;

  if (picked != NULL)
    text = g_strdup_printf(_("%s %s, in %s"), title, picked->runtime_versions[choice->kind],
                           picked->path);
  else if (first != NULL && first->failure != NULL)
    text = g_strdup(first->failure);
  else if (first != NULL)
    text = g_strdup_printf(_("%s was not found in %s."), title, first->path);
  else
    text = g_strdup(_("No Python was found."));
  show_status(self, text, FALSE, picked == NULL);
  gtk_widget_set_visible(self->set_up,
                         picked == NULL && burin_interpreters_would_try_private(choice));
  if (choice->kind == BURIN_RUNTIME_ONNXRUNTIME)
    list_providers(self, choice->provider, picked != NULL ? picked->providers : NULL);
}

static void
survey(GTask *task, gpointer source, gpointer choice, GCancellable *cancellable)
{
  GError *error = NULL;
  GPtrArray *found = burin_interpreters_survey(choice, cancellable, &error);

  if (found != NULL)
    g_task_return_pointer(task, found, (GDestroyNotify)g_ptr_array_unref);
  else
    g_task_return_error(task, error);
}

static void
set_up_and_survey(GTask *task, gpointer source, gpointer choice, GCancellable *cancellable)
{
  GError *error = NULL;

  if (burin_interpreters_set_up(cancellable, &error))
    survey(task, source, choice, cancellable);
  else
    g_task_return_error(task, error);
}

/* A task that was not cancelled proves that the dialog is still there. */
static void
on_surveyed(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinRuntimeDialog *self = data;
  g_autoptr(GError) error = NULL;
  GPtrArray *found = g_task_propagate_pointer(G_TASK(result), &error);

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  gtk_widget_set_sensitive(GTK_WIDGET(self->accept), TRUE);
  self->found = found;
  if (found != NULL) {
    show_findings(self);
    return;
  }
  show_status(self, _("The environment could not be set up."), FALSE, TRUE);
  gtk_widget_set_visible(self->set_up, TRUE);
  burin_show_error(GTK_WIDGET(self), _("Cannot Set Up Python"), error->message);
}

static void
start_task(BurinRuntimeDialog *self, GTaskThreadFunc work, const char *status)
{
  g_cancellable_cancel(self->looking);
  g_clear_object(&self->looking);
  g_clear_pointer(&self->found, g_ptr_array_unref);
  self->looking = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->looking, on_surveyed, self);

  show_status(self, status, TRUE, FALSE);
  /* Closing the dialog would cut the installation short. */
  gtk_widget_set_sensitive(GTK_WIDGET(self->accept), work != set_up_and_survey);
  g_task_set_task_data(task, read_choice(self), (GDestroyNotify)burin_runtime_choice_free);
  g_task_run_in_thread(task, work);
}

static void
look_around(BurinRuntimeDialog *self)
{
  start_task(self, survey, _("Looking for Python…"));
}

static void
on_set_up(BurinRuntimeDialog *self)
{
  start_task(self, set_up_and_survey,
             _("Installing onnxruntime, onnx and tokenizers with pip. It may take a minute."));
}

static void
on_kind(BurinRuntimeDialog *self)
{
  BurinRuntimeKind kind = adw_combo_row_get_selected(self->kind);

  if (self->findings == NULL || adw_combo_row_get_model(self->provider) == NULL)
    return;
  gtk_widget_set_visible(GTK_WIDGET(self->provider), kind == BURIN_RUNTIME_ONNXRUNTIME);
  gtk_widget_set_visible(GTK_WIDGET(self->optimize), kind == BURIN_RUNTIME_ONNXRUNTIME);
  gtk_widget_set_visible(GTK_WIDGET(self->library), kind == BURIN_RUNTIME_ONNXRUNTIME);
  gtk_widget_set_visible(self->threads_row, kind != BURIN_RUNTIME_REFERENCE);
  gtk_widget_set_visible(self->place, kind != BURIN_RUNTIME_OWN);
  gtk_widget_set_visible(self->findings, kind != BURIN_RUNTIME_OWN);
  if (kind != BURIN_RUNTIME_OWN && self->looking == NULL)
    look_around(self);
  else if (kind != BURIN_RUNTIME_OWN && self->found != NULL)
    show_findings(self);
}

static void
set_entry(GtkEditable *entry, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

  gtk_editable_set_text(entry, valid);
}

static void
on_library_chosen(GtkWidget *dialog, const char *path, gpointer data)
{
  set_entry(BURIN_RUNTIME_DIALOG(dialog)->library, path);
}

static void
on_choose_library(BurinRuntimeDialog *self)
{
  burin_choose_file(GTK_WIDGET(self), _("Library of Custom Operators"), "*.so;*.so.*", NULL,
                    on_library_chosen, NULL, NULL);
}

static void
on_accept(BurinRuntimeDialog *self)
{
  g_autoptr(BurinRuntimeChoice) choice = read_choice(self);

  g_signal_emit_by_name(self, "chosen", choice);
  gtk_window_destroy(GTK_WINDOW(self));
}

GtkWindow *
burin_runtime_dialog_new(GtkWidget *widget, const char *title, const char *verb,
                         const BurinRuntimeChoice *choice)
{
  BurinRuntimeDialog *self = g_object_new(BURIN_TYPE_RUNTIME_DIALOG, "title", title,
                                          "transient-for", gtk_widget_get_root(widget), NULL);

  gtk_button_set_label(self->accept, verb);
  adw_combo_row_set_selected(self->kind, choice->kind);
  adw_combo_row_set_selected(self->optimize, choice->optimize);
  gtk_spin_button_set_value(self->threads, choice->threads);
  gtk_spin_button_set_value(self->timeout, choice->timeout);
  set_entry(self->library, choice->library);
  set_entry(self->host, choice->host);
  set_entry(self->python, choice->python);
  list_providers(self, choice->provider, NULL);
  on_kind(self);
  burin_fit_to_parent(GTK_WINDOW(self));
  return GTK_WINDOW(self);
}

static void
burin_runtime_dialog_dispose(GObject *object)
{
  BurinRuntimeDialog *self = BURIN_RUNTIME_DIALOG(object);

  g_cancellable_cancel(self->looking);
  g_clear_object(&self->looking);
  g_clear_pointer(&self->found, g_ptr_array_unref);
  self->findings = NULL;
  G_OBJECT_CLASS(burin_runtime_dialog_parent_class)->dispose(object);
}

static void
burin_runtime_dialog_class_init(BurinRuntimeDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_runtime_dialog_dispose;
  g_signal_new("chosen", BURIN_TYPE_RUNTIME_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, "window.close",
                                      NULL);
  BURIN_SET_TEMPLATE(klass, "running/runtime-dialog.ui");
  BURIN_BIND(klass, BurinRuntimeDialog, accept);
  BURIN_BIND(klass, BurinRuntimeDialog, kind);
  BURIN_BIND(klass, BurinRuntimeDialog, provider);
  BURIN_BIND(klass, BurinRuntimeDialog, optimize);
  BURIN_BIND(klass, BurinRuntimeDialog, threads_row);
  BURIN_BIND(klass, BurinRuntimeDialog, threads);
  BURIN_BIND(klass, BurinRuntimeDialog, library);
  BURIN_BIND(klass, BurinRuntimeDialog, place);
  BURIN_BIND(klass, BurinRuntimeDialog, host);
  BURIN_BIND(klass, BurinRuntimeDialog, python);
  BURIN_BIND(klass, BurinRuntimeDialog, timeout);
  BURIN_BIND(klass, BurinRuntimeDialog, findings);
  BURIN_BIND(klass, BurinRuntimeDialog, spinner);
  BURIN_BIND(klass, BurinRuntimeDialog, status);
  BURIN_BIND(klass, BurinRuntimeDialog, set_up);
  BURIN_BIND_CALLBACK(klass, on_accept);
  BURIN_BIND_CALLBACK(klass, on_kind);
  BURIN_BIND_CALLBACK(klass, on_choose_library);
  BURIN_BIND_CALLBACK(klass, on_set_up);
  BURIN_BIND_CALLBACK(klass, look_around);
}

static void
burin_runtime_dialog_init(BurinRuntimeDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
