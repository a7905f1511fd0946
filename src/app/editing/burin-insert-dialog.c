/* Insert Model: matches another model's inputs to values, and makes an `inline` statement. */
#include "app/editing/burin-insert-dialog.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"
#include "edit/files/burin-insert-model.h"
#include "edit/files/burin-text-form.h"
#include "edit/text/burin-printer.h"
#include "inputs/burin-inputs.h"
#include "render/burin-font.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define MAX_NAME_CHARS 48

#define BURIN_TYPE_INSERT_DIALOG (burin_insert_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinInsertDialog, burin_insert_dialog, BURIN, INSERT_DIALOG, GtkWindow)

struct _BurinInsertDialog {
  GtkWindow parent_instance;

  BurinDocument *document;
  BurinModel *model; /* keeps the graph and the values on offer alive through a reload */
  BurinGraph *graph;
  char *path;
  GPtrArray *inputs;  /* a GtkDropDown for each */
  GPtrArray *outputs; /* an AdwEntryRow for each */

  AdwPreferencesGroup *input_group;
  AdwPreferencesGroup *output_group;
  GtkLabel *refusal;
  GtkWidget *confirm;
};

G_DEFINE_FINAL_TYPE(BurinInsertDialog, burin_insert_dialog, GTK_TYPE_WINDOW)

static void
show_refusal(BurinInsertDialog *self, const char *text)
{
  burin_label_set_plain(self->refusal, text);
  gtk_widget_set_visible(GTK_WIDGET(self->refusal), TRUE);
}

static char *
dup_statement(BurinInsertDialog *self)
{
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < self->outputs->len; i++)
    burin_append_text_name(g_string_append(text, i > 0 ? ", " : ""),
                           gtk_editable_get_text(self->outputs->pdata[i]));
  burin_append_quoted(g_string_append(text, self->outputs->len ? " = inline(" : "inline("),
                      self->path, -1);
  for (guint i = 0; i < self->inputs->len; i++) {
    GPtrArray *values = g_object_get_data(self->inputs->pdata[i], "values");
    BurinValue *value = values->pdata[gtk_drop_down_get_selected(self->inputs->pdata[i])];

    burin_append_text_name(g_string_append(text, ", "), burin_value_get_name(value));
  }
  return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static gboolean
on_answer(gpointer widget, const GError *error)
{
  BurinInsertDialog *self = widget;

  if (!gtk_widget_get_visible(widget))
    return FALSE;
  gtk_widget_set_sensitive(self->confirm, TRUE);
  if (error == NULL) {
    gtk_window_destroy(widget);
  } else if (!burin_error_is_cancellation(error)) {
    g_autofree char *cause = burin_error_dup_cause(error, NULL);

    show_refusal(self, cause);
  }
  return TRUE;
}

static void
on_confirmed(BurinInsertDialog *self)
{
  if (!gtk_widget_get_sensitive(self->confirm))
    return;

  g_autofree char *statement = dup_statement(self);
  g_autoptr(BurinCommand) command = burin_command_new_statement(statement, self->graph, FALSE);

  gtk_widget_set_sensitive(self->confirm, FALSE);
  burin_submit(self->document, self, command, on_answer);
}

/* How likely the user means this value for that input. */
static int
rate(BurinDocument *document, BurinValue *value, const char *input_name)
{
  if (g_str_equal(burin_value_get_name(value), input_name))
    return 3 + (value == burin_document_get_selected_value(document));
  if (value == burin_document_get_selected_value(document))
    return 4;
  if (burin_value_get_output(value))
    return 2;
  return burin_value_get_input(value) ? 1 : 0;
}

static void
add_input_row(BurinInsertDialog *self, BurinDeclaration *input, GPtrArray *values)
{
  BurinDocument *document = self->document;
  const char *name = burin_value_get_name(burin_declaration_get_value(input));
  g_autoptr(GtkStringList) shown = gtk_string_list_new(NULL);
  GPtrArray *fitting = g_ptr_array_new();
  int best = 0;
  int best_rating = -1;
  for (guint i = 0; i < values->len; i++) {
    BurinValue *value = values->pdata[i];
    if (!burin_input_accepts(
            input, burin_analysis_get_value_type(burin_document_get_analysis(document), value)))
      continue;
    if (rate(document, value, name) > best_rating) {
      best = fitting->len;
      best_rating = rate(document, value, name);
    }
    g_ptr_array_add(fitting, value);
    gtk_string_list_take(shown,
                         burin_text_for_display(burin_value_get_name(value), MAX_NAME_CHARS));
  }

  g_autofree char *title = burin_text_for_display(name, MAX_NAME_CHARS);
  g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(input));
  g_autofree char *subtitle = g_utf8_make_valid(type, -1);
  g_autofree char *id = g_strdup_printf("insert-input-%u", self->inputs->len);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  GtkWidget *choice =
      gtk_drop_down_new(G_LIST_MODEL(g_steal_pointer(&shown)),
                        gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
  g_object_set(choice, "name", id, "enable-search", TRUE, "valign", GTK_ALIGN_CENTER, "selected",
               best, NULL);
  g_object_set(row, "title", title, "subtitle", subtitle, NULL);
  g_object_set_data_full(G_OBJECT(choice), "values", fitting, (GDestroyNotify)g_ptr_array_unref);
  burin_set_accessible_name(choice, title);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), choice);
  adw_preferences_group_add(self->input_group, row);
  g_ptr_array_add(self->inputs, choice);

  if (fitting->len == 0) {
    g_autofree char *text =
        g_strdup_printf(_("No value here fits the input “%s”, which takes %s."), title, subtitle);
    show_refusal(self, text);
    gtk_widget_set_sensitive(self->confirm, FALSE);
  }
}

static void
add_output_row(BurinInsertDialog *self, BurinDeclaration *output, BurinModel *model)
{
  const char *name = burin_value_get_name(burin_declaration_get_value(output));
  g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(output));
  g_autofree char *label = g_strconcat(name, ": ", type, NULL);
  g_autofree char *short_label = burin_text_for_display(label, 2 * MAX_NAME_CHARS);
  g_autofree char *title = g_markup_escape_text(short_label, -1);
  g_autofree char *unique = burin_model_dup_unique_name(model, name);
  g_autofree char *text = g_utf8_make_valid(unique, -1);
  g_autofree char *id = g_strdup_printf("insert-output-%u", self->outputs->len);
  GtkWidget *row = g_object_new(ADW_TYPE_ENTRY_ROW, "title", title, "text", text, "name", id, NULL);
  BURIN_FOLLOW(gtk_editable_get_delegate(GTK_EDITABLE(row)), "activate", on_confirmed, self);
  adw_preferences_group_add(self->output_group, row);
  g_ptr_array_add(self->outputs, row);
}

static void
burin_insert_dialog_finalize(GObject *object)
{
  BurinInsertDialog *self = BURIN_INSERT_DIALOG(object);
  g_object_unref(self->model);
  g_object_unref(self->document);
  g_free(self->path);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->outputs);
  G_OBJECT_CLASS(burin_insert_dialog_parent_class)->finalize(object);
}

static void
burin_insert_dialog_class_init(BurinInsertDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_insert_dialog_finalize;
  BURIN_SET_TEMPLATE(klass, "editing/insert-dialog.ui");
  BURIN_BIND(klass, BurinInsertDialog, input_group);
  BURIN_BIND(klass, BurinInsertDialog, output_group);
  BURIN_BIND(klass, BurinInsertDialog, refusal);
  BURIN_BIND(klass, BurinInsertDialog, confirm);
  BURIN_BIND_CALLBACK(klass, on_confirmed);
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_Escape, 0, "window.close",
                                      NULL);
}

static void
burin_insert_dialog_init(BurinInsertDialog *self)
{
  self->inputs = g_ptr_array_new();
  self->outputs = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_submit_cancel_on_close(GTK_WINDOW(self));
}

typedef struct {
  GtkWidget *parent; /* weak */
  char *path;
  BurinModel *source;
} InsertedFile;

static void
free_reading(gpointer data)
{
  InsertedFile *reading = data;
  g_clear_weak_pointer(&reading->parent);
  g_free(reading->path);
  g_clear_object(&reading->source);
  g_free(reading);
}

static gboolean
read_source(BurinJob *job, gpointer data, GError **error)
{
  InsertedFile *reading = data;
  reading->source = burin_model_open(reading->path, burin_job_get_cancellable(job), error);
  return reading->source != NULL;
}

static void
on_read(BurinDocument *document, gpointer data, const GError *error)
{
  InsertedFile *reading = data;
  GtkWidget *parent = reading->parent;
  if (!parent || !gtk_widget_get_root(parent) || burin_error_is_cancellation(error))
    return;
  if (error) {
    burin_show_error(parent, _("Cannot Insert the Model"), error->message);
    return;
  }

  BurinInsertDialog *self =
      g_object_new(BURIN_TYPE_INSERT_DIALOG, "transient-for", gtk_widget_get_root(parent), NULL);
  BurinGraph *graph = burin_document_get_target_graph(document);
  BurinGraph *source = burin_model_get_graph(reading->source);
  g_autoptr(GPtrArray) values = burin_graph_dup_visible_values(graph);
  self->document = g_object_ref(document);
  self->model = g_object_ref(burin_document_get_model(document));
  self->path = g_strdup(reading->path);
  self->graph = graph;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(source))
    if (!burin_value_is_initializer(burin_declaration_get_value(input)))
      add_input_row(self, input, values);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(source))
    add_output_row(self, output, burin_document_get_model(document));
  gtk_widget_set_visible(GTK_WIDGET(self->input_group), self->inputs->len > 0);
  gtk_widget_grab_focus(self->confirm);
  gtk_window_present(GTK_WINDOW(self));
}

static void
on_file_chosen(GtkWidget *parent, const char *path, gpointer document)
{
  InsertedFile *reading = g_new0(InsertedFile, 1);
  g_set_weak_pointer(&reading->parent, parent);
  reading->path = g_strdup(path);
  burin_document_run_job(document, _("Reading"), read_source, on_read, reading, free_reading);
}

void
burin_insert_dialog_show(BurinDocument *document, GtkWidget *parent)
{
  burin_choose_file(parent, _("Insert Model"), "*.onnx;*.onnxtxt;*.onnxtext", NULL, on_file_chosen,
                    g_object_ref(document), g_object_unref);
}
