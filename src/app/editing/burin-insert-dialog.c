/* Insert Model: matches another model's inputs to values, and makes an `inline` statement. */
#include "app/editing/burin-insert-dialog.h"

#include "app/editing/burin-prompt.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-rows.h"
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
G_DECLARE_FINAL_TYPE(BurinInsertDialog, burin_insert_dialog, BURIN, INSERT_DIALOG, BurinPrompt)

struct _BurinInsertDialog {
  BurinPrompt parent_instance;

  BurinModel *model; /* keeps the graph and the values on offer alive through a reload */
  BurinGraph *graph;
  char *path;
  GPtrArray *inputs;  /* a GtkDropDown for each */
  GPtrArray *outputs; /* a BurinQuestion for each */
  GError *obstacle;   /* an input that nothing fits */
};

G_DEFINE_FINAL_TYPE(BurinInsertDialog, burin_insert_dialog, BURIN_TYPE_PROMPT)

static BurinCommand *
make_statement(BurinPrompt *prompt, GError **error)
{
  BurinInsertDialog *self = BURIN_INSERT_DIALOG(prompt);
  g_autoptr(GString) text = g_string_new(NULL);

  if (self->obstacle != NULL) {
    g_propagate_error(error, g_error_copy(self->obstacle));
    return NULL;
  }
  for (guint i = 0; i < self->outputs->len; i++) {
    g_autofree char *name = burin_question_dup_text(self->outputs->pdata[i]);

    burin_append_text_name(g_string_append(text, i > 0 ? ", " : ""), name);
  }
  burin_append_quoted(g_string_append(text, self->outputs->len ? " = inline(" : "inline("),
                      self->path, -1);
  for (guint i = 0; i < self->inputs->len; i++) {
    GPtrArray *values = g_object_get_data(self->inputs->pdata[i], "values");
    BurinValue *value = values->pdata[gtk_drop_down_get_selected(self->inputs->pdata[i])];

    burin_append_text_name(g_string_append(text, ", "), burin_value_get_name(value));
  }
  return burin_command_new_statement(g_string_append_c(text, ')')->str, self->graph, FALSE);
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
add_input_row(BurinInsertDialog *self, GtkListBox *list, BurinDeclaration *input, GPtrArray *values)
{
  BurinDocument *document = burin_prompt_get_document(self);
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

  g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(input));
  g_autofree char *id = g_strdup_printf("insert-input-%u", self->inputs->len);
  GtkDropDown *choice = burin_drop_down_new(g_steal_pointer(&shown));

  g_object_set(choice, "name", id, "selected", best, NULL);
  g_object_set_data_full(G_OBJECT(choice), "values", fitting, (GDestroyNotify)g_ptr_array_unref);
  BURIN_FOLLOW(choice, "notify::selected", burin_prompt_refresh, self);
  gtk_list_box_append(list, burin_row_new(name, type, choice, NULL));
  g_ptr_array_add(self->inputs, choice);
  if (fitting->len == 0 && self->obstacle == NULL)
    burin_fail(&self->obstacle, _("No value here fits the input “%s”, which takes %s."), name,
               type);
}

/* A name that is free in the model, and that no other output has been offered. */
static char *
dup_free_name(BurinInsertDialog *self, const char *stem, GHashTable *offered)
{
  char *name = burin_model_dup_unique_name(self->model, stem);

  for (guint number = 1; g_hash_table_contains(offered, name); number++) {
    g_autofree char *numbered = g_strdup_printf("%s_%u", stem, number);

    g_free(name);
    name = burin_model_dup_unique_name(self->model, numbered);
  }
  return name;
}

static void
add_output_rows(BurinInsertDialog *self, BurinGraph *source)
{
  GtkListBox *list = burin_prompt_add_list(self, _("Names for the Outputs"), NULL);
  g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(source)) {
    g_autofree char *own =
        g_utf8_make_valid(burin_value_get_name(burin_declaration_get_value(output)), -1);
    g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(output));
    g_autofree char *label = g_strconcat(own, ": ", type, NULL);
    g_autofree char *id = g_strdup_printf("insert-output-%u", self->outputs->len);
    char *name = dup_free_name(self, own, offered);

    g_hash_table_add(offered, name);
    g_ptr_array_add(self->outputs,
                    burin_prompt_add_field(self, list, &(BurinQuestionInfo){label, name}, id));
  }
}

static void
burin_insert_dialog_finalize(GObject *object)
{
  BurinInsertDialog *self = BURIN_INSERT_DIALOG(object);
  g_object_unref(self->model);
  g_clear_error(&self->obstacle);
  g_free(self->path);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->outputs);
  G_OBJECT_CLASS(burin_insert_dialog_parent_class)->finalize(object);
}

static void
burin_insert_dialog_class_init(BurinInsertDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_insert_dialog_finalize;
  BURIN_PROMPT_CLASS(klass)->make_command = make_statement;
}

static void
burin_insert_dialog_init(BurinInsertDialog *self)
{
  self->inputs = g_ptr_array_new();
  self->outputs = g_ptr_array_new();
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
      burin_prompt_new(BURIN_TYPE_INSERT_DIALOG, document, parent, _("Insert Model"), _("_Insert"));
  GtkListBox *list = burin_prompt_add_list(self, _("Inputs"),
                                           _("Each takes one of the values that fit its type."));
  BurinGraph *graph = burin_document_get_target_graph(document);
  BurinGraph *source = burin_model_get_graph(reading->source);
  g_autoptr(GPtrArray) values = burin_graph_dup_visible_values(graph);

  self->model = g_object_ref(burin_document_get_model(document));
  self->path = g_strdup(reading->path);
  self->graph = graph;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(source))
    if (!burin_value_is_initializer(burin_declaration_get_value(input)))
      add_input_row(self, list, input, values);
  gtk_widget_set_visible(GTK_WIDGET(list), self->inputs->len > 0);
  add_output_rows(self, source);
  burin_prompt_present(self);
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
