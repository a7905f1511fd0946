/* Nodes travel on the clipboard as a small model, to any tab and to other Burin processes. */
#include "app/shell/burin-page-editing.h"
#include "app/editing/burin-script.h"
#include "edit/commands/burin-edit.h"

#include <glib/gi18n-lib.h>

#define MIME_TYPE "application/x-onnx"

typedef struct {
  BurinPage *page; /* weak */
  BurinModel *target, *fragment;
  guint graph;
  char *command;
} Pasting;

static void
on_spliced(GObject *stream, GAsyncResult *result, gpointer serializer)
{
  GError *error = NULL;

  if (g_output_stream_splice_finish(G_OUTPUT_STREAM(stream), result, &error) < 0)
    gdk_content_serializer_return_error(serializer, error);
  else
    gdk_content_serializer_return_success(serializer);
}

static void
serialize(GdkContentSerializer *serializer)
{
  GError *error = NULL;
  g_autoptr(GBytes) bytes =
      burin_model_save_bytes(g_value_get_object(gdk_content_serializer_get_value(serializer)),
                             BURIN_STORAGE_EMBED, &error);
  g_autoptr(GInputStream) source =
      bytes != NULL ? g_memory_input_stream_new_from_bytes(bytes) : NULL;

  if (source == NULL)
    gdk_content_serializer_return_error(serializer, error);
  else
    g_output_stream_splice_async(gdk_content_serializer_get_output_stream(serializer), source, 0,
                                 G_PRIORITY_DEFAULT, NULL, on_spliced, serializer);
}

static void
on_received(GObject *stream, GAsyncResult *result, gpointer deserializer)
{
  GError *error = NULL;
  g_autoptr(GBytes) bytes =
      g_output_stream_splice_finish(G_OUTPUT_STREAM(stream), result, &error) < 0
          ? NULL
          : g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
  BurinModel *model = bytes != NULL ? burin_model_load_bytes(bytes, NULL, &error) : NULL;

  if (model == NULL) {
    gdk_content_deserializer_return_error(deserializer, error);
    return;
  }
  g_value_take_object(gdk_content_deserializer_get_value(deserializer), model);
  gdk_content_deserializer_return_success(deserializer);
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

static void
on_copy(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinDocument *document = burin_page_get_document(page);
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) fragment = burin_fragment_new(nodes, &error);

  if (fragment == NULL) {
    burin_document_toast(document, "%s", error->message);
    return;
  }
  gdk_clipboard_set(gtk_widget_get_clipboard(page), BURIN_TYPE_MODEL, fragment);
  if (g_str_equal(g_action_get_name(G_ACTION(action)), "cut"))
    gtk_widget_activate_action(page, "edit.delete", NULL);
}

static void
free_pasting(gpointer data)
{
  Pasting *pasting = data;

  g_clear_weak_pointer(&pasting->page);
  g_clear_object(&pasting->fragment);
  g_object_unref(pasting->target);
  g_free(pasting->command);
  g_free(pasting);
}

static gboolean
write_command(BurinJob *job, gpointer data, GError **error)
{
  Pasting *pasting = data;

  pasting->command = burin_fragment_dup_paste_command(
      pasting->fragment, burin_model_lookup(pasting->target, pasting->graph),
      &(BurinScriptOptions){NULL}, error);
  return pasting->command != NULL &&
         !g_cancellable_set_error_if_cancelled(burin_job_get_cancellable(job), error);
}

static void
on_command_written(BurinDocument *document, gpointer data, const GError *error)
{
  Pasting *pasting = data;

  if (error != NULL)
    burin_document_toast(document, "%s", error->message);
  else if (pasting->page != NULL)
    burin_script_try(pasting->page, pasting->command);
}

static void
on_clipboard_read(GObject *clipboard, GAsyncResult *result, gpointer data)
{
  const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, NULL);
  Pasting *pasting = data;
  BurinDocument *document = pasting->page != NULL ? burin_page_get_document(pasting->page) : NULL;

  if (document != NULL && value != NULL) {
    pasting->fragment = burin_model_copy(g_value_get_object(value));
    burin_document_run_job(document, _("Pasting"), write_command, on_command_written, pasting,
                           free_pasting);
    return;
  }
  if (document != NULL)
    burin_document_toast(document, "%s", _("The clipboard holds no nodes."));
  free_pasting(pasting);
}

static void
on_paste(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  Pasting *pasting = g_new0(Pasting, 1);
  BurinGraph *graph = burin_page_get_target_graph(page);

  g_set_weak_pointer(&pasting->page, page);
  pasting->target = burin_model_snapshot(burin_object_get_model(graph));
  pasting->graph = burin_object_get_id(graph);
  gdk_clipboard_read_value_async(gtk_widget_get_clipboard(page), BURIN_TYPE_MODEL,
                                 G_PRIORITY_DEFAULT, NULL, on_clipboard_read, pasting);
}

static void
update_actions(BurinPage *page)
{
  gpointer map = g_hash_table_lookup(burin_page_get_actions(page), "edit");
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));

  burin_action_set_enabled(map, "cut", nodes->len > 0);
  burin_action_set_enabled(map, "copy", nodes->len > 0);
}

void
burin_clipboard_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {{"cut", on_copy}, {"copy", on_copy}, {"paste", on_paste}};
  static const BurinActionInfo infos[] = {{"edit.cut", N_("Cut"), "<Control>x", TRUE},
                                          {"edit.copy", N_("Copy"), "<Control>c", TRUE},
                                          {"edit.paste", N_("Paste"), "<Control>v", TRUE}};
  static gboolean registered;

  if (!registered) {
    gdk_content_register_serializer(BURIN_TYPE_MODEL, MIME_TYPE, serialize, NULL, NULL);
    gdk_content_register_deserializer(MIME_TYPE, BURIN_TYPE_MODEL, deserialize, NULL, NULL);
    registered = TRUE;
  }
  burin_actions_describe(N_("Editing"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
  g_signal_connect_object(burin_page_get_document(page), "selection-changed",
                          G_CALLBACK(update_actions), page, G_CONNECT_SWAPPED);
  update_actions(page);
}
