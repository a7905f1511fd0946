/* Finds the names of a classifier's classes for the Values panel, and tells its scores from other
 * tensors. */
#include "app/running/burin-tensor-panel-private.h"

#include "io/data/burin-class-names.h"

#include <glib/gi18n-lib.h>

#define MAX_FILE_NAME_BYTES 32

typedef struct {
  GStrv paths; /* the first that can be read counts */
  char *path;
  gboolean was_chosen;
} NamesRequest;

static void
free_request(gpointer data)
{
  g_strfreev(((NamesRequest *)data)->paths);
  g_free(data);
}

static void
read_names(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  NamesRequest *request = data;
  GError *error = NULL;

  for (char **path = request->paths; *path != NULL; path++) {
    g_clear_error(&error);

    GStrv names = burin_class_names_load(*path, &error);

    if (names != NULL) {
      request->path = *path;
      g_task_return_pointer(task, names, (GDestroyNotify)g_strfreev);
      return;
    }
  }
  g_task_return_error(task, error);
}

static gboolean
has_named_axis(BurinTensorPanel *self)
{
  const BurinTensor *tensor = self->slice.tensor;

  for (int axis = 0; tensor != NULL && self->class_names != NULL && axis < tensor->rank; axis++)
    if (tensor->dims[axis] == g_strv_length(self->class_names))
      return TRUE;
  return FALSE;
}

static void
take_names(BurinTensorPanel *self, GStrv names, const char *path)
{
  g_autofree char *file = g_filename_display_basename(path);
  g_autofree char *brief = burin_dup_shortened(file, MAX_FILE_NAME_BYTES);
  g_autofree char *label = g_strdup_printf(_("Names: %s"), brief);

  g_strfreev(self->class_names);
  self->class_names = names;
  gtk_button_set_label(GTK_BUTTON(self->name_classes), label);
  burin_tensor_panel_show_content(self);
}

static void
on_names_read(GObject *source, GAsyncResult *result, gpointer self)
{
  const NamesRequest *request = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  GStrv names = g_task_propagate_pointer(G_TASK(result), &error);

  if (names == NULL) {
    if (request->was_chosen && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      burin_show_error(self, _("Cannot Read the Class Names"), error->message);
    return;
  }

  guint count = g_strv_length(names);

  take_names(self, names, request->path);
  if (request->was_chosen && !has_named_axis(self))
    burin_document_toast(burin_panel_get_document(self),
                         ngettext("The file has %u name, which fits no axis of this tensor.",
                                  "The file has %u names, which fit no axis of this tensor.",
                                  count),
                         count);
}

static void
start_reading(BurinTensorPanel *self, const char *const *paths, gboolean was_chosen)
{
  g_autoptr(GTask) task =
      g_task_new(NULL, burin_cancellable_renew(&self->naming), on_names_read, self);
  NamesRequest request = {.paths = g_strdupv((char **)paths), .was_chosen = was_chosen};

  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  g_task_run_in_thread(task, read_names);
}

void
burin_tensor_panel_find_class_names(BurinTensorPanel *self)
{
  BurinDocument *document = burin_panel_get_document(self);

  if (burin_document_get_path(document) == NULL)
    return;

  g_autofree char *own = burin_document_dup_suggested_path(document, ".config.json");
  g_autofree char *folder = g_path_get_dirname(burin_document_get_path(document));
  g_autofree char *shared = g_build_filename(folder, "config.json", NULL);

  start_reading(self, (const char *[]){own, shared, NULL}, FALSE);
}

static void
on_names_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  start_reading(BURIN_TENSOR_PANEL(panel), (const char *[]){path, NULL}, TRUE);
}

void
burin_tensor_panel_ask_for_class_names(BurinTensorPanel *self)
{
  burin_choose_file(GTK_WIDGET(self), _("Load Class Names"), "*.txt;*.names;*.json", NULL,
                    on_names_chosen, NULL, NULL);
}

gboolean
burin_tensor_panel_shows_scores(BurinTensorPanel *self)
{
  const BurinTensor *tensor = self->slice.tensor;
  BurinModel *model = burin_document_get_model(burin_panel_get_document(self));
  gpointer value = burin_model_lookup(model, self->value_id);

  if (tensor == NULL || tensor->rank != 2 || tensor->dims[0] != 1 || tensor->dims[1] < 2 ||
      !burin_dtype_is_float(tensor->dtype) || !BURIN_IS_VALUE(value) ||
      burin_value_get_output(value) == NULL)
    return FALSE;
  return has_named_axis(self) || burin_input_setup_has_pictures(burin_debugger_get_setup(
                                     burin_document_run_get_debugger(self->run)));
}
