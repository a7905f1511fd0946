/* Cut, Copy and Paste. Nodes travel as a small model, to any tab and to other Burin processes. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-clipping.h"

#include <glib/gi18n-lib.h>

#define MIME_TYPE "application/x-onnx"

static void
on_sent(GObject *stream, GAsyncResult *result, gpointer serializer)
{
  GError *error = NULL;

  if (g_output_stream_splice_finish(G_OUTPUT_STREAM(stream), result, &error) < 0)
    gdk_content_serializer_return_error(serializer, error);
  else
    gdk_content_serializer_return_success(serializer);
}

static void
on_encoded(GObject *clipping, GAsyncResult *result, gpointer serializer)
{
  GError *error = NULL;
  g_autoptr(GBytes) bytes = g_task_propagate_pointer(G_TASK(result), &error);

  if (bytes == NULL) {
    gdk_content_serializer_return_error(serializer, error);
    return;
  }

  g_autoptr(GInputStream) source = g_memory_input_stream_new_from_bytes(bytes);

  g_output_stream_splice_async(gdk_content_serializer_get_output_stream(serializer), source,
                               G_OUTPUT_STREAM_SPLICE_NONE, G_PRIORITY_DEFAULT, NULL, on_sent,
                               serializer);
}

static void
encode_in_thread(GTask *task, gpointer clipping, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr(BurinModel) model = burin_clipping_dup_snapshot(clipping, &error);
  GBytes *bytes = model != NULL ? burin_model_save_bytes(model, BURIN_STORAGE_EMBED, &error) : NULL;

  if (bytes != NULL)
    g_task_return_pointer(task, bytes, (GDestroyNotify)g_bytes_unref);
  else
    g_task_return_error(task, error);
}

static void
serialize(GdkContentSerializer *serializer)
{
  gpointer clipping = g_value_get_object(gdk_content_serializer_get_value(serializer));
  g_autoptr(GTask) task = g_task_new(clipping, NULL, on_encoded, serializer);

  g_task_run_in_thread(task, encode_in_thread);
}

static void
on_decoded(GObject *stream, GAsyncResult *result, gpointer deserializer)
{
  GError *error = NULL;
  g_autoptr(BurinModel) model = g_task_propagate_pointer(G_TASK(result), &error);

  if (model == NULL) {
    gdk_content_deserializer_return_error(deserializer, error);
    return;
  }
  g_value_take_object(gdk_content_deserializer_get_value(deserializer),
                      burin_clipping_new_for_snapshot(model));
  gdk_content_deserializer_return_success(deserializer);
}

static void
decode_in_thread(GTask *task, gpointer stream, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr(GBytes) bytes = g_memory_output_stream_steal_as_bytes(stream);
  g_autoptr(BurinModel) model = burin_model_load_bytes(bytes, NULL, &error);

  if (model != NULL)
    g_task_return_pointer(task, burin_model_snapshot(model), g_object_unref);
  else
    g_task_return_error(task, error);
}

static void
on_received(GObject *stream, GAsyncResult *result, gpointer deserializer)
{
  GError *error = NULL;

  if (g_output_stream_splice_finish(G_OUTPUT_STREAM(stream), result, &error) < 0) {
    gdk_content_deserializer_return_error(deserializer, error);
    return;
  }

  g_autoptr(GTask) task = g_task_new(stream, NULL, on_decoded, deserializer);

  g_task_run_in_thread(task, decode_in_thread);
}

static void
deserialize(GdkContentDeserializer *deserializer)
{
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();

  g_output_stream_splice_async(memory, gdk_content_deserializer_get_input_stream(deserializer),
                               G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE |
                                   G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                               G_PRIORITY_DEFAULT, NULL, on_received, deserializer);
}

static gboolean
copy_selection(BurinEditor *self)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinClipping) clipping = burin_clipping_new(nodes, &error);

  if (clipping == NULL) {
    burin_document_refuse(self->document, error);
    return FALSE;
  }
  gdk_clipboard_set(gtk_widget_get_clipboard(self->widget), BURIN_TYPE_CLIPPING, clipping);
  return TRUE;
}

static void
on_copy(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  copy_selection(self);
}

static void
on_cut(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (copy_selection(self))
    burin_editor_delete_selection(self);
}

typedef struct {
  BurinDocument *document;
  BurinModel *model; /* keeps the graph alive through a reload */
  BurinGraph *graph;
} Pasting;

static void
free_pasting(Pasting *pasting)
{
  g_object_unref(pasting->model);
  g_object_unref(pasting->document);
  g_free(pasting);
}

static void
on_fragment_made(GObject *clipping, GAsyncResult *result, gpointer data)
{
  Pasting *pasting = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) fragment = burin_clipping_finish(BURIN_CLIPPING(clipping), result, &error);

  if (fragment != NULL) {
    g_autoptr(BurinCommand) command = burin_command_new_paste(fragment, pasting->graph);

    burin_document_edit(pasting->document, command);
  } else {
    burin_document_refuse(pasting->document, error);
  }
  free_pasting(pasting);
}

static void
tell_nothing_to_paste(BurinDocument *document)
{
  burin_document_toast(document, "%s", _("The clipboard holds no nodes."));
}

static void
on_clipboard_read(GObject *clipboard, GAsyncResult *result, gpointer data)
{
  const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, NULL);
  Pasting *pasting = data;

  if (value == NULL) {
    tell_nothing_to_paste(pasting->document);
    free_pasting(pasting);
    return;
  }
  burin_clipping_dup_snapshot_async(g_value_get_object(value), on_fragment_made, pasting);
}

static void
on_paste(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  GdkClipboard *clipboard = gtk_widget_get_clipboard(self->widget);

  /* GTK 4.8 leaks its task when a read fails. */
  if (!gdk_content_formats_contain_mime_type(gdk_clipboard_get_formats(clipboard), MIME_TYPE)) {
    tell_nothing_to_paste(self->document);
    return;
  }

  Pasting *pasting = g_new(Pasting, 1);

  *pasting = (Pasting){
      .document = g_object_ref(self->document),
      .model = g_object_ref(burin_document_get_model(self->document)),
      .graph = burin_document_get_target_graph(self->document),
  };
  gdk_clipboard_read_value_async(clipboard, BURIN_TYPE_CLIPPING, G_PRIORITY_DEFAULT, NULL,
                                 on_clipboard_read, pasting);
}

static void
update_actions(BurinEditor *self)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);

  burin_action_set_enabled(self->edit, "cut", nodes->len > 0);
  burin_action_set_enabled(self->edit, "copy", nodes->len > 0);
}

void
burin_editor_add_clipboard_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {{"cut", on_cut}, {"copy", on_copy}, {"paste", on_paste}};
  static const BurinActionInfo infos[] = {{"edit.cut", N_("Cut"), "<Control>x", TRUE},
                                          {"edit.copy", N_("Copy"), "<Control>c", TRUE},
                                          {"edit.paste", N_("Paste"), "<Control>v", TRUE}};
  static gboolean registered;

  if (!registered) {
    gdk_content_register_serializer(BURIN_TYPE_CLIPPING, MIME_TYPE, serialize, NULL, NULL);
    gdk_content_register_deserializer(MIME_TYPE, BURIN_TYPE_CLIPPING, deserialize, NULL, NULL);
    registered = TRUE;
  }
  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}
