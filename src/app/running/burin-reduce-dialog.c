/* The file chooser before a reduction, and the report after it. */
#include "app/running/burin-reduce-dialog.h"

#include "app/widgets/burin-widgets.h"
#include "reduce/burin-reducer.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinDocument *document;
  BurinRuntimeChoice *choices[2];
  BurinTolerance tolerance;
} ReduceQuestion;

static void
free_question(gpointer data)
{
  ReduceQuestion *question = data;

  g_object_unref(question->document);
  for (int side = 0; side < 2; side++)
    g_clear_pointer(&question->choices[side], burin_runtime_choice_free);
  g_free(question);
}

static void
open_part(GtkWidget *widget, const char *response, GObject *dialog)
{
  gtk_widget_activate_action(widget, "win.open-uri", "s", g_object_get_data(dialog, "uri"));
}

static void
on_reduced(BurinDocument *document, const char *path, gboolean is_written, const char *report,
           gpointer weak)
{
  g_autoptr(GtkWidget) widget = g_weak_ref_get(weak);

  if (widget == NULL || gtk_widget_get_root(widget) == NULL)
    return;
  if (!is_written) {
    burin_show_error(widget, _("Cannot Reduce the Model"), report);
    return;
  }

  AdwMessageDialog *dialog =
      burin_dialog_new(widget, _("The Model Is Reduced"), report, _("_Close"));

  burin_dialog_add(dialog, "open", _("_Open the Part"), ADW_RESPONSE_SUGGESTED);
  g_object_set_data_full(G_OBJECT(dialog), "uri", g_filename_to_uri(path, NULL, NULL), g_free);
  BURIN_FOLLOW(dialog, "response::open", open_part, widget);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void
free_weak(gpointer weak)
{
  g_weak_ref_clear(weak);
  g_free(weak);
}

static void
on_path_chosen(GtkWidget *widget, const char *path, gpointer data)
{
  ReduceQuestion *question = data;
  g_autofree char *inputs_path = burin_reduction_dup_inputs_path(path);

  /* The chooser has asked about the model alone. */
  if (g_str_equal(path, inputs_path) ||
      (g_file_test(inputs_path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_EXISTS))) {
    g_autofree char *name = g_filename_display_basename(inputs_path);
    burin_document_toast(question->document,
                         _("The inputs of the part would replace “%s”. Choose another name."),
                         name);
    return;
  }

  GWeakRef *weak = g_new(GWeakRef, 1);

  g_weak_ref_init(weak, widget);
  burin_document_reduce(question->document, path, question->choices[0], question->choices[1],
                        question->tolerance, on_reduced, weak, free_weak);
}

void
burin_ask_to_reduce(GtkWidget *widget, BurinDocument *document, const BurinRuntimeChoice *first,
                    const BurinRuntimeChoice *second, BurinTolerance tolerance)
{
  g_autofree char *suggested = burin_document_dup_suggested_path(document, "-reduced.onnx");
  ReduceQuestion *question = g_new(ReduceQuestion, 1);

  *question = (ReduceQuestion){
      .document = g_object_ref(document),
      .choices = {burin_runtime_choice_copy(first),
                  second != NULL ? burin_runtime_choice_copy(second) : NULL},
      .tolerance = tolerance,
  };
  burin_choose_file(widget, _("Save the Smallest Part with the Fault"), "*.onnx", suggested,
                    on_path_chosen, question, free_question);
}
