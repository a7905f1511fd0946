/* Chooses a pass and its options, previews it on a copy of the model, and applies it. */
#include "app/widgets/burin-rows.h"
#include "app/editing/burin-compose.h"
#include "document/burin-document-run.h"
#include "edit/commands/burin-edit.h"
#include "edit/passes/burin-passes.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_PASSES_DIALOG (burin_passes_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, BURIN, PASSES_DIALOG, GtkWindow)

struct _BurinPassesDialog {
  GtkWindow parent_instance;
  BurinDocument *document;
  const BurinPassInfo *pass;
  GPtrArray *fields; /* one widget for each of its options */
  GPtrArray *changes;
  gboolean is_previewing, is_outdated;

  GtkListBox *passes;
  GtkLabel *summary, *outcome;
  GtkBox *options;
  GtkCheckButton *only_selected;
  AdwBin *preview;
  GtkWidget *confirm;
  BurinRows *rows;
};

G_DEFINE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, GTK_TYPE_WINDOW)

/* NAME:KEY=VALUE,... with the options that differ from their defaults. */
static char *
dup_pass_word(BurinPassesDialog *self)
{
  GString *word = g_string_new(self->pass->name);
  for (guint i = 0; i < self->fields->len; i++) {
    gpointer field = self->fields->pdata[i];
    const char *text = GTK_IS_EDITABLE(field)               ? gtk_editable_get_text(field)
                       : gtk_check_button_get_active(field) ? "true"
                                                            : "false";
    if (!g_str_equal(text, self->pass->options[i]->fallback))
      g_string_append_printf(word, "%c%s=%s", strchr(word->str, ':') ? ',' : ':',
                             self->pass->options[i]->name, text);
  }
  return g_string_free(word, FALSE);
}

static GPtrArray *
dup_chosen_nodes(BurinPassesDialog *self)
{
  return gtk_check_button_get_active(self->only_selected)
             ? burin_document_dup_selected_nodes(self->document)
             : NULL;
}

typedef struct {
  BurinModel *copy;
  char *word;
  GPtrArray *nodes, *changes, *notices;
  guint n_before, n_after;
} Preview;

static void
free_preview(gpointer data)
{
  Preview *preview = data;
  g_object_unref(preview->copy);
  g_free(preview->word);
  g_clear_pointer(&preview->nodes, g_ptr_array_unref);
  g_ptr_array_unref(preview->changes);
  g_ptr_array_unref(preview->notices);
  g_free(preview);
}

static guint
count_nodes(BurinModel *model)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  return nodes->len;
}

static void
work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Preview *preview = data;
  GError *error = NULL;
  preview->n_before = count_nodes(preview->copy);
  if (!burin_model_rewrite(preview->copy, preview->word, preview->nodes,
                           &(BurinPassWatcher){preview->changes, preview->notices}, &error)) {
    g_task_return_error(task, error);
    return;
  }
  preview->n_after = count_nodes(preview->copy);
  g_task_return_boolean(task, TRUE);
}

static void
show_changes(BurinPassesDialog *self, const char *outcome, GPtrArray *changes)
{
  g_clear_pointer(&self->changes, g_ptr_array_unref);
  self->changes = changes ? g_ptr_array_ref(changes) : NULL;
  burin_rows_set_count(self->rows, changes ? changes->len : 0);
  burin_label_set_plain(self->outcome, outcome);
  gtk_widget_set_sensitive(self->confirm, changes && changes->len > 0);
}

static void refresh(BurinPassesDialog *self);

static void
on_previewed(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinPassesDialog *self = BURIN_PASSES_DIALOG(source);
  Preview *preview = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  g_task_propagate_boolean(G_TASK(result), &error);
  self->is_previewing = FALSE;
  if (!self->document || self->is_outdated) {
    refresh(self);
    return;
  }

  guint count = preview->changes->len;
  g_autoptr(GString) outcome = g_string_new(error ? error->message : NULL);
  if (count > 0)
    g_string_printf(outcome,
                    ngettext("%u change. Nodes: %u before, %u after.",
                             "%u changes. Nodes: %u before, %u after.", count),
                    count, preview->n_before, preview->n_after);
  for (guint i = 0; i < preview->notices->len; i++)
    g_string_append_printf(outcome, "%s%s", outcome->len ? "\n" : "",
                           (char *)preview->notices->pdata[i]);
  show_changes(self, outcome->str, preview->changes);
}

static void
refresh(BurinPassesDialog *self)
{
  if (!self->document || !self->pass)
    return;
  show_changes(self, _("Finding what would change…"), NULL);
  self->is_outdated = self->is_previewing;
  if (self->is_previewing)
    return;

  Preview *preview = g_new(Preview, 1);
  *preview = (Preview){burin_model_copy(burin_document_get_model(self->document)),
                       dup_pass_word(self), dup_chosen_nodes(self), burin_pass_changes_new(),
                       g_ptr_array_new_with_free_func(g_free)};
  for (guint i = 0; preview->nodes && i < preview->nodes->len; i++)
    preview->nodes->pdata[i] =
        burin_model_lookup(preview->copy, burin_object_get_id(preview->nodes->pdata[i]));
  g_autoptr(GTask) task = g_task_new(self, NULL, on_previewed, NULL);
  g_task_set_task_data(task, preview, free_preview);
  self->is_previewing = TRUE;
  g_task_run_in_thread(task, work);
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
  if (!row || !self->document)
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

static void
on_confirmed(BurinPassesDialog *self)
{
  g_autofree char *word = dup_pass_word(self);
  g_autoptr(GPtrArray) nodes = dup_chosen_nodes(self);
  g_autoptr(GString) script = g_string_new("pass");
  g_autoptr(GError) error = NULL;
  burin_words_append(script, word);
  g_string_append(script, nodes ? " --nodes" : "");
  for (guint i = 0; nodes && i < nodes->len; i++) {
    g_autofree char *address = burin_address_dup(nodes->pdata[i]);
    burin_words_append(script, address);
  }
  if (burin_document_apply(self->document, script->str, &error))
    gtk_window_destroy(GTK_WINDOW(self));
  else
    show_changes(self, error->message, NULL);
}

static void
fill_row(gpointer data, guint position, BurinRowContent *content)
{
  GPtrArray *changes = BURIN_PASSES_DIALOG(data)->changes;
  if (changes && position < changes->len) {
    content->cells[0] = g_strdup(((BurinPassChange *)changes->pdata[position])->text);
    content->tooltip = g_strdup(content->cells[0]);
  }
}

static void
burin_passes_dialog_dispose(GObject *object)
{
  g_clear_object(&BURIN_PASSES_DIALOG(object)->document);
  G_OBJECT_CLASS(burin_passes_dialog_parent_class)->dispose(object);
}

static void
burin_passes_dialog_finalize(GObject *object)
{
  BurinPassesDialog *self = BURIN_PASSES_DIALOG(object);
  g_ptr_array_unref(self->fields);
  g_clear_pointer(&self->changes, g_ptr_array_unref);
  G_OBJECT_CLASS(burin_passes_dialog_parent_class)->finalize(object);
}

static void
burin_passes_dialog_class_init(BurinPassesDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_passes_dialog_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_passes_dialog_finalize;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                              "/org/burin/Burin/editing/passes-dialog.ui");
  BURIN_BIND(klass, BurinPassesDialog, passes);
  BURIN_BIND(klass, BurinPassesDialog, summary);
  BURIN_BIND(klass, BurinPassesDialog, outcome);
  BURIN_BIND(klass, BurinPassesDialog, options);
  BURIN_BIND(klass, BurinPassesDialog, only_selected);
  BURIN_BIND(klass, BurinPassesDialog, preview);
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
  self->rows = burin_rows_new(_("Changes"), NULL, 0, fill_row, self);
  gtk_widget_set_name(GTK_WIDGET(self->rows), "pass-changes");
  adw_bin_set_child(self->preview, GTK_WIDGET(self->rows));
  for (guint i = 0; burin_pass_info_at(i); i++) {
    const char *name = burin_pass_info_at(i)->name;
    gtk_list_box_append(self->passes, g_object_new(GTK_TYPE_LABEL, "label", name, "name", name,
                                                   "xalign", 0.0, NULL));
  }
}

void
burin_show_passes_dialog(BurinPage *page)
{
  BurinPassesDialog *self = g_object_new(BURIN_TYPE_PASSES_DIALOG, "transient-for",
                                         gtk_widget_get_root(GTK_WIDGET(page)), NULL);
  self->document = g_object_ref(burin_page_get_document(page));
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(self->document);
  g_object_set(self->only_selected, "sensitive", selected->len > 0, "active", selected->len > 1,
               NULL);

  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->passes, 0);
  gtk_list_box_select_row(self->passes, first);
  gtk_widget_grab_focus(GTK_WIDGET(first));
  gtk_window_present(GTK_WINDOW(self));
}
