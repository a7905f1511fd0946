/* Chooses a pass or a conversion and its options, has it previewed, and applies it. */
#include "app/editing/burin-passes-dialog.h"

#include "app/editing/burin-edit-preview.h"
#include "app/editing/burin-question.h"
#include "app/editing/burin-script-line.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-widgets.h"
#include "document/burin-document-device.h"
#include "document/burin-document-run.h"
#include "edit/opset/burin-opset.h"
#include "edit/passes/burin-passes.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_PASSES_DIALOG (burin_passes_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, BURIN, PASSES_DIALOG, GtkWindow)

struct _BurinPassesDialog {
  GtkWindow parent_instance;
  BurinDocument *document;
  const BurinPassInfo *pass;
  GPtrArray *fields; /* a BurinQuestion for each of its options */

  GtkListBox *passes;
  GtkLabel *summary;
  GtkListBox *options;
  BurinScriptLine *script;
  GtkCheckButton *only_selected;
  GtkCheckButton *measures;
  BurinEditPreview *preview;
  GtkWidget *content;
  GtkWidget *confirm;
};

G_DEFINE_FINAL_TYPE(BurinPassesDialog, burin_passes_dialog, GTK_TYPE_WINDOW)

/* Two commands that are listed like passes. Their first option is the command's argument. */
static const BurinPassOption batch_name = {"batch-name", BURIN_OPTION_TEXT, "batch",
                                           N_("Name of the batch dimension")};
static const BurinPassOption batch_force = {"force", BURIN_OPTION_SWITCH, "false",
                                            N_("Go on past nodes that may mix the items")};
static const BurinPassOption opset_version = {"opset-version", BURIN_OPTION_NUMBER, "17",
                                              N_("Version of the standard operators")};
static const BurinPassInfo dynamic_batch = {
    .name = "dynamic-batch",
    .title = N_("Dynamic Batch"),
    .summary = N_("Let the model take any number of items at once"),
    .options = (const BurinPassOption *const[]){&batch_name, &batch_force, NULL},
};
static const BurinPassInfo set_opset = {
    .name = "set-opset",
    .title = N_("Another Opset"),
    .summary = N_("Convert the nodes to an older or a newer opset"),
    .options = (const BurinPassOption *const[]){&opset_version, NULL},
};

/* NULL past the last. */
static const BurinPassInfo *
get_listed(guint row)
{
  static const BurinPassInfo *const conversions[] = {&dynamic_batch, &set_opset};

  return row < G_N_ELEMENTS(conversions) ? conversions[row]
                                         : burin_pass_info_at(row - G_N_ELEMENTS(conversions));
}

static const BurinInputSetup *
get_inputs(BurinPassesDialog *self)
{
  BurinDocumentRun *run = burin_document_get_run(self->document);

  return burin_debugger_get_setup(burin_document_run_get_debugger(run));
}

/* NAME:KEY=VALUE,... with the options that differ from their defaults. */
static char *
dup_pass_word(BurinPassesDialog *self)
{
  GString *word = g_string_new(self->pass->name);
  for (guint i = 0; i < self->fields->len; i++) {
    g_autofree char *text = burin_question_dup_text(self->fields->pdata[i]);

    if (!g_str_equal(text, self->pass->options[i]->fallback))
      g_string_append_printf(word, "%c%s=%s", strchr(word->str, ':') ? ',' : ':',
                             self->pass->options[i]->name, text);
  }
  return g_string_free(word, FALSE);
}

static BurinCommand *
new_pass_command(BurinPassesDialog *self)
{
  g_autofree char *word = dup_pass_word(self);
  BurinCommand *command = burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD(word));

  if (gtk_check_button_get_active(self->only_selected)) {
    g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);

    burin_command_append(command, BURIN_ARG_WORD("--nodes"), BURIN_ARG_OBJECTS(nodes));
  }
  if (self->pass->uses_samples && gtk_check_button_get_active(self->measures))
    burin_command_set_samples(command, get_inputs(self));
  return command;
}

static BurinCommand *
new_command(BurinPassesDialog *self)
{
  if (self->pass != &dynamic_batch && self->pass != &set_opset)
    return new_pass_command(self);

  BurinVerb verb = self->pass == &set_opset ? BURIN_VERB_SET_OPSET : BURIN_VERB_DYNAMIC_BATCH;
  g_autofree char *argument = burin_question_dup_text(self->fields->pdata[0]);
  g_autofree char *forces =
      self->pass == &dynamic_batch ? burin_question_dup_text(self->fields->pdata[1]) : NULL;
  BurinCommand *command = burin_command_new(verb, BURIN_ARG_WORD(argument));

  if (g_strcmp0(forces, "true") == 0)
    burin_command_append(command, BURIN_ARG_WORD("--force"));
  return command;
}

static void
refresh(BurinPassesDialog *self)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self)) || burin_submit_is_busy(self))
    return;

  g_autoptr(BurinCommand) command = new_command(self);

  burin_script_line_show(self->script, self->document, command);
  burin_edit_preview_start(self->preview, self->document, command);
}

static void
on_preview_changed(BurinPassesDialog *self)
{
  gtk_widget_set_sensitive(self->confirm, !burin_submit_is_busy(self) &&
                                              burin_edit_preview_get_draft(self->preview) != NULL);
  burin_edit_preview_update_button(self->preview, GTK_BUTTON(self->confirm), _("_Apply"),
                                   _("_Apply Anyway"));
}

static void
show_opset(BurinPassesDialog *self, GtkSpinButton *version)
{
  int now = burin_model_get_standard_opset(burin_document_get_model(self->document));
  int newest = burin_domain_get_newest_opset("");
  g_autofree char *note = g_strdup_printf(_("It is %d now, and the newest is %d"), now, newest);

  gtk_spin_button_set_range(version, 1, MAX(now, newest));
  gtk_spin_button_set_value(version, now);
  adw_action_row_set_subtitle(
      ADW_ACTION_ROW(gtk_widget_get_ancestor(GTK_WIDGET(version), ADW_TYPE_ACTION_ROW)), note);
}

static void
add_option(BurinPassesDialog *self, const BurinPassOption *option)
{
  static const BurinQuestionKind kinds[] = {
      [BURIN_OPTION_SWITCH] = BURIN_QUESTION_SWITCH,
      [BURIN_OPTION_NUMBER] = BURIN_QUESTION_NUMBER,
      [BURIN_OPTION_TEXT] = BURIN_QUESTION_TEXT,
      [BURIN_OPTION_FACTS] = BURIN_QUESTION_FACTS,
      [BURIN_OPTION_OPERATORS] = BURIN_QUESTION_OPERATORS,
      [BURIN_OPTION_FILE] = BURIN_QUESTION_FILE,
  };
  BurinTarget *device = burin_document_get_device(self->document);
  gboolean is_device = device != NULL && g_str_equal(option->name, "target");
  BurinQuestionInfo info = {
      .label = _(option->summary),
      .text = is_device ? burin_target_get_path(device) : option->fallback,
      .kind = kinds[option->kind],
      .unit = option->unit != NULL ? _(option->unit) : NULL,
  };
  BurinQuestion *field = burin_question_new(self->options, self->document, &info, option->name);

  if (option == &opset_version)
    show_opset(self, GTK_SPIN_BUTTON(burin_question_get_control(field)));
  BURIN_FOLLOW(field, "changed", refresh, self);
  BURIN_FOLLOW(field, "activated", gtk_widget_activate_default, self);
  g_ptr_array_add(self->fields, field);
}

/* GTK would go on to the next row, and so choose another rewrite on the way to the options. */
static gboolean
leave_list(GtkWidget *list, GVariant *forward, gpointer data)
{
  gtk_widget_set_can_focus(list, FALSE);
  gtk_widget_child_focus(GTK_WIDGET(gtk_widget_get_root(list)), g_variant_get_boolean(forward)
                                                                    ? GTK_DIR_TAB_FORWARD
                                                                    : GTK_DIR_TAB_BACKWARD);
  gtk_widget_set_can_focus(list, TRUE);
  return TRUE;
}

static void
make_one_tab_stop(GtkWidget *list)
{
  GtkEventController *keys = gtk_shortcut_controller_new();

  for (int forward = 0; forward < 2; forward++)
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new_with_arguments(
            gtk_keyval_trigger_new(GDK_KEY_Tab, forward ? 0 : GDK_SHIFT_MASK),
            gtk_callback_action_new(leave_list, NULL, NULL), "b", forward));
  gtk_widget_add_controller(list, keys);
}

static void
on_pass_chosen(BurinPassesDialog *self, GtkListBoxRow *row)
{
  if (!row)
    return;
  self->pass = get_listed(gtk_list_box_row_get_index(row));
  gtk_widget_set_visible(GTK_WIDGET(self->only_selected),
                         self->pass != &dynamic_batch && self->pass != &set_opset);
  gtk_widget_set_visible(GTK_WIDGET(self->measures), self->pass->uses_samples);
  gtk_label_set_text(self->summary, _(self->pass->summary));
  g_ptr_array_set_size(self->fields, 0);
  burin_list_box_clear(self->options);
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
    burin_edit_preview_show_refusal(self->preview, error->message);
  return TRUE;
}

static void
on_confirmed(BurinPassesDialog *self)
{
  BurinDraft *draft = burin_edit_preview_get_draft(self->preview);

  if (draft == NULL)
    return;
  gtk_widget_set_sensitive(self->content, FALSE);
  gtk_widget_set_sensitive(self->confirm, FALSE);
  burin_submit_draft(self->document, self, draft, on_answer);
}

static void
burin_passes_dialog_finalize(GObject *object)
{
  BurinPassesDialog *self = BURIN_PASSES_DIALOG(object);

  g_ptr_array_unref(self->fields);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_passes_dialog_parent_class)->finalize(object);
}

static void
burin_passes_dialog_class_init(BurinPassesDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_passes_dialog_finalize;
  g_type_ensure(BURIN_TYPE_EDIT_PREVIEW);
  g_type_ensure(BURIN_TYPE_SCRIPT_LINE);
  BURIN_SET_TEMPLATE(klass, "editing/passes-dialog.ui");
  BURIN_BIND(klass, BurinPassesDialog, passes);
  BURIN_BIND(klass, BurinPassesDialog, summary);
  BURIN_BIND(klass, BurinPassesDialog, measures);
  BURIN_BIND(klass, BurinPassesDialog, options);
  BURIN_BIND(klass, BurinPassesDialog, script);
  BURIN_BIND(klass, BurinPassesDialog, only_selected);
  BURIN_BIND(klass, BurinPassesDialog, preview);
  BURIN_BIND(klass, BurinPassesDialog, content);
  BURIN_BIND(klass, BurinPassesDialog, confirm);
  BURIN_BIND_CALLBACK(klass, on_pass_chosen);
  BURIN_BIND_CALLBACK(klass, on_confirmed);
  BURIN_BIND_CALLBACK(klass, on_preview_changed);
  BURIN_BIND_CALLBACK(klass, refresh);
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, "window.close",
                                      NULL);
}

static void
burin_passes_dialog_init(BurinPassesDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->fields = g_ptr_array_new_with_free_func(g_object_unref);
  gtk_window_set_default_widget(GTK_WINDOW(self), self->confirm);
  burin_submit_cancel_on_close(GTK_WINDOW(self));
  make_one_tab_stop(GTK_WIDGET(self->passes));
  for (guint i = 0; get_listed(i); i++) {
    const char *title = _(get_listed(i)->title);
    GtkWidget *row =
        g_object_new(GTK_TYPE_LIST_BOX_ROW, "name", get_listed(i)->name, "child",
                     g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, NULL), NULL);

    burin_set_accessible_name(row, title);
    gtk_list_box_append(self->passes, row);
  }
}

void
burin_passes_dialog_show(BurinDocument *document, GtkWidget *parent, const char *name)
{
  BurinPassesDialog *self =
      g_object_new(BURIN_TYPE_PASSES_DIALOG, "transient-for", gtk_widget_get_root(parent), NULL);
  self->document = g_object_ref(document);
  burin_fit_to_parent(GTK_WINDOW(self));
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(self->document);
  g_object_set(self->only_selected, "sensitive", selected->len > 0, "active", selected->len > 1,
               NULL);

  const BurinInputSetup *inputs = get_inputs(self);
  gtk_check_button_set_active(self->measures, burin_input_setup_has_choices(inputs));

  guint position = 0;
  while (
      !g_str_equal(get_listed(position)->name, name != NULL ? name : burin_pass_info_at(0)->name))
    position++;
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->passes, position);
  gtk_list_box_select_row(self->passes, row);
  gtk_widget_grab_focus(name != NULL ? burin_question_get_control(self->fields->pdata[0])
                                     : GTK_WIDGET(row));
  gtk_window_present(GTK_WINDOW(self));
  BURIN_FOLLOW(document, "changed", refresh, self);
  refresh(self);
}
