/* Chooses a pass and its options, previews it on a copy of the model, and applies it. */
#include "app/editing/burin-passes-dialog.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-table.h"
#include "app/widgets/burin-widgets.h"
#include "edit/passes/burin-passes.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_PASSES_DIALOG (burin_passes_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, BURIN, PASSES_DIALOG, GtkWindow)

struct _BurinPassesDialog {
  GtkWindow parent_instance;
  BurinDocument *document;
  const BurinPassInfo *pass;
  GPtrArray *fields; /* one widget for each of its options */
  BurinDraft *draft; /* the preview on show, or NULL */
  /* One preview is made at a time, as each holds a copy of the model. NULL when none is. */
  GCancellable *previewing;

  GtkListBox *passes;
  GtkLabel *summary;
  GtkLabel *outcome;
  GtkBox *options;
  GtkCheckButton *only_selected;
  BurinTable *changes;
  GtkWidget *content;
  GtkWidget *confirm;
};

G_DEFINE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, GTK_TYPE_WINDOW)

static const char *
get_option_text(gpointer field)
{
  if (GTK_IS_EDITABLE(field))
    return gtk_editable_get_text(field);
  return gtk_check_button_get_active(field) ? "true" : "false";
}

/* NAME:KEY=VALUE,... with the options that differ from their defaults. */
static char *
dup_pass_word(BurinPassesDialog *self)
{
  GString *word = g_string_new(self->pass->name);
  for (guint i = 0; i < self->fields->len; i++) {
    const char *text = get_option_text(self->fields->pdata[i]);

    if (!g_str_equal(text, self->pass->options[i]->fallback))
      g_string_append_printf(word, "%c%s=%s", strchr(word->str, ':') ? ',' : ':',
                             self->pass->options[i]->name, text);
  }
  return g_string_free(word, FALSE);
}

static BurinCommand *
new_command(BurinPassesDialog *self)
{
  g_autofree char *word = dup_pass_word(self);
  BurinCommand *command = burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD(word));

  if (gtk_check_button_get_active(self->only_selected)) {
    g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);

    burin_command_append(command, BURIN_ARG_WORD("--nodes"), BURIN_ARG_OBJECTS(nodes));
  }
  return command;
}

/* @draft may be NULL. */
static void
show_outcome(BurinPassesDialog *self, const char *outcome, BurinDraft *draft)
{
  GPtrArray *changes = draft != NULL ? draft->report->changes : NULL;

  burin_table_set_records(self->changes, changes);
  g_clear_pointer(&self->draft, burin_draft_unref);
  self->draft = draft != NULL ? burin_draft_ref(draft) : NULL;
  burin_label_set_plain(self->outcome, outcome);
  gtk_widget_set_sensitive(self->confirm, changes != NULL && burin_pass_changes_count(changes) > 0);
}

static void
show_draft(BurinPassesDialog *self, BurinDraft *draft)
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
  show_outcome(self, outcome->str, draft);
}

static void refresh(BurinPassesDialog *self);

static void
on_previewed(GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinPassesDialog) self = data;
  g_autoptr(GCancellable) previewing = g_steal_pointer(&self->previewing);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinDraft) draft = burin_document_draft_finish(self->document, result, &error);

  if (g_cancellable_is_cancelled(previewing))
    refresh(self);
  else if (draft != NULL)
    show_draft(self, draft);
  else
    show_outcome(self, error->message, NULL);
}

static void
refresh(BurinPassesDialog *self)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self)) || burin_submit_is_busy(self))
    return;
  show_outcome(self, _("Finding what would change…"), NULL);
  if (self->previewing != NULL) {
    g_cancellable_cancel(self->previewing);
    return;
  }

  g_autoptr(BurinCommand) command = new_command(self);

  self->previewing = g_cancellable_new();
  burin_document_draft_async(self->document, command, self->previewing, on_previewed,
                             g_object_ref(self));
}

static void
add_option(BurinPassesDialog *self, const BurinPassOption *option)
{
  GtkWidget *field;
  if (option->kind == BURIN_OPTION_SWITCH) {
    field = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _(option->summary), "active",
                         g_str_equal(option->fallback, "true"), NULL);
    gtk_box_append(self->options, field);
  } else {
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *label = burin_label_new(_(option->summary), NULL);
    field = g_object_new(GTK_TYPE_ENTRY, "text", option->fallback, "width-chars", 14, "valign",
                         GTK_ALIGN_CENTER, NULL);
    burin_set_accessible_name(field, _(option->summary));
    gtk_widget_set_hexpand(label, TRUE);
    gtk_box_append(GTK_BOX(row), label);
    gtk_box_append(GTK_BOX(row), field);
    gtk_box_append(self->options, row);
  }
  gtk_widget_set_name(field, option->name);
  BURIN_FOLLOW(field, GTK_IS_EDITABLE(field) ? "changed" : "toggled", refresh, self);
  g_ptr_array_add(self->fields, field);
}

static void
on_pass_chosen(BurinPassesDialog *self, GtkListBoxRow *row)
{
  if (!row)
    return;
  self->pass = burin_pass_info_at(gtk_list_box_row_get_index(row));
  gtk_label_set_text(self->summary, _(self->pass->summary));
  g_ptr_array_set_size(self->fields, 0);
  burin_box_clear(self->options);
  for (const BurinPassOption *const *option = self->pass->options; option && *option; option++)
    add_option(self, *option);
  gtk_widget_set_visible(GTK_WIDGET(self->options), self->fields->len > 0);
  refresh(self);
}

static gboolean
on_answer(gpointer widget, const GError *error)
{
  BurinPassesDialog *self = widget;

  if (!gtk_widget_get_visible(widget))
    return FALSE;
  gtk_widget_set_sensitive(self->content, TRUE);
  if (error == NULL)
    gtk_window_destroy(widget);
  else if (burin_error_is_cancellation(error))
    refresh(self);
  else
    show_outcome(self, error->message, NULL);
  return TRUE;
}

static void
on_confirmed(BurinPassesDialog *self)
{
  if (self->draft == NULL)
    return;
  gtk_widget_set_sensitive(self->content, FALSE);
  gtk_widget_set_sensitive(self->confirm, FALSE);
  burin_submit_draft(self->document, self, self->draft, on_answer);
}

static void
describe_change(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinPassChange *change = record;

  content->cells[0] = g_strdup(change->text);
  content->tooltip = g_strdup(change->text);
}

static void
burin_passes_dialog_unmap(GtkWidget *widget)
{
  g_cancellable_cancel(BURIN_PASSES_DIALOG(widget)->previewing);
  GTK_WIDGET_CLASS(burin_passes_dialog_parent_class)->unmap(widget);
}

static void
burin_passes_dialog_finalize(GObject *object)
{
  BurinPassesDialog *self = BURIN_PASSES_DIALOG(object);

  g_ptr_array_unref(self->fields);
  g_clear_pointer(&self->draft, burin_draft_unref);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_passes_dialog_parent_class)->finalize(object);
}

static void
burin_passes_dialog_class_init(BurinPassesDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_passes_dialog_finalize;
  GTK_WIDGET_CLASS(klass)->unmap = burin_passes_dialog_unmap;
  g_type_ensure(BURIN_TYPE_TABLE);
  BURIN_SET_TEMPLATE(klass, "editing/passes-dialog.ui");
  BURIN_BIND(klass, BurinPassesDialog, passes);
  BURIN_BIND(klass, BurinPassesDialog, summary);
  BURIN_BIND(klass, BurinPassesDialog, outcome);
  BURIN_BIND(klass, BurinPassesDialog, options);
  BURIN_BIND(klass, BurinPassesDialog, only_selected);
  BURIN_BIND(klass, BurinPassesDialog, changes);
  BURIN_BIND(klass, BurinPassesDialog, content);
  BURIN_BIND(klass, BurinPassesDialog, confirm);
  BURIN_BIND_CALLBACK(klass, on_pass_chosen);
  BURIN_BIND_CALLBACK(klass, on_confirmed);
  BURIN_BIND_CALLBACK(klass, refresh);
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, "window.close",
                                      NULL);
}

static void
burin_passes_dialog_init(BurinPassesDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->fields = g_ptr_array_new();
  burin_table_bind(self->changes, describe_change, NULL, NULL);
  burin_submit_cancel_on_close(GTK_WINDOW(self));
  for (guint i = 0; burin_pass_info_at(i); i++) {
    const char *name = burin_pass_info_at(i)->name;
    gtk_list_box_append(self->passes, g_object_new(GTK_TYPE_LABEL, "label", name, "name", name,
                                                   "xalign", 0.0, NULL));
  }
}

void
burin_passes_dialog_show(BurinDocument *document, GtkWidget *parent)
{
  BurinPassesDialog *self =
      g_object_new(BURIN_TYPE_PASSES_DIALOG, "transient-for", gtk_widget_get_root(parent), NULL);
  self->document = g_object_ref(document);
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(self->document);
  g_object_set(self->only_selected, "sensitive", selected->len > 0, "active", selected->len > 1,
               NULL);

  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->passes, 0);
  gtk_list_box_select_row(self->passes, first);
  gtk_widget_grab_focus(GTK_WIDGET(first));
  gtk_window_present(GTK_WINDOW(self));
  BURIN_FOLLOW(document, "changed", refresh, self);
  refresh(self);
}
