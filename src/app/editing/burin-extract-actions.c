/* The actions that keep only a part of the model, in its place or as a new model. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-clipping.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.extract", N_("Extract Between Values…")},
    {"edit.extract-selection", N_("Extract as a New Model")},
    {"edit.start-here", N_("Start the Model Here")},
    {"edit.end-here", N_("End the Model Here")},
};

typedef struct {
  BurinEditor *editor;
  BurinPrompt *prompt;
  BurinModel *snapshot;
  BurinCommand *command;
} Extraction;

static void
free_extraction(Extraction *extraction)
{
  g_object_unref(extraction->prompt);
  g_object_unref(extraction->editor);
  burin_command_unref(extraction->command);
  g_object_unref(extraction->snapshot);
  g_free(extraction);
}

static void
extract_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Extraction *extraction = data;
  const BurinScriptOptions options = {.cancellable = cancellable};
  GError *error = NULL;
  g_autoptr(BurinDraft) draft =
      burin_draft_new(extraction->snapshot, extraction->command, &options, &error);

  /* A copy has no history, so the new model cannot be undone into the old one. */
  if (draft != NULL)
    g_task_return_pointer(task, burin_model_copy(draft->after), g_object_unref);
  else
    g_task_return_error(task, error);
}

static void
on_extracted(GObject *source, GAsyncResult *result, gpointer data)
{
  Extraction *extraction = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = g_task_propagate_pointer(G_TASK(result), &error);

  burin_prompt_answer(extraction->prompt, error);
  if (model != NULL)
    g_signal_emit_by_name(extraction->editor, "extracted", model);
  free_extraction(extraction);
}

static gboolean
on_extract_filled(BurinPrompt *prompt, BurinCommand *command, GCancellable *cancellable,
                  BurinEditor *self)
{
  Extraction *extraction = g_new(Extraction, 1);
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, on_extracted, extraction);

  *extraction = (Extraction){
      .editor = g_object_ref(self),
      .prompt = g_object_ref(prompt),
      .snapshot = burin_model_snapshot(burin_document_get_model(self->document)),
      .command = burin_command_ref(command),
  };
  g_task_set_task_data(task, extraction, NULL);
  g_task_run_in_thread(task, extract_in_thread);
  return TRUE;
}

static char *
dup_entry_names(BurinList *entries)
{
  GString *words = g_string_new(NULL);

  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
      burin_words_append(words, burin_value_get_name(burin_declaration_get_value(entry)));
  return g_string_free(words, FALSE);
}

static void
on_extract(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(self->document));
  g_autofree char *from = dup_entry_names(burin_graph_get_inputs(graph));
  g_autofree char *to = dup_entry_names(burin_graph_get_outputs(graph));
  BurinCommand *command =
      burin_command_new(BURIN_VERB_EXTRACT, BURIN_ARG_WORD("--from"), BURIN_ARG_BLANK_WORDS,
                        BURIN_ARG_WORD("--to"), BURIN_ARG_BLANK_WORDS);
  BurinPrompt *prompt =
      burin_editor_ask(self, _("Extract as a New Model"), command,
                       BURIN_FIELDS(_("From these values"), from, _("To these values"), to));

  g_signal_connect_object(prompt, "filled", G_CALLBACK(on_extract_filled), self, G_CONNECT_DEFAULT);
}

static void
on_selection_extracted(GObject *clipping, GAsyncResult *result, gpointer editor)
{
  g_autoptr(BurinEditor) self = editor;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_clipping_finish(BURIN_CLIPPING(clipping), result, &error);

  if (model != NULL)
    g_signal_emit_by_name(self, "extracted", model);
  else
    burin_document_refuse(self->document, error);
}

static void
on_extract_selection(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinClipping) clipping = burin_clipping_new(nodes, &error);

  if (clipping != NULL)
    burin_clipping_dup_model_async(clipping, on_selection_extracted, g_object_ref(self));
  else
    burin_document_refuse(self->document, error);
}

static void
cut_off(BurinEditor *self, const char *option)
{
  BurinValue *value = burin_document_get_selected_value(self->document);

  burin_editor_submit(
      self, burin_command_new(BURIN_VERB_EXTRACT, BURIN_ARG_WORD(option), BURIN_ARG_OBJECT(value)));
}

static void
on_start_here(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  cut_off(self, "--from");
}

static void
on_end_here(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  cut_off(self, "--to");
}

static void
update_actions(BurinEditor *self)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(self->document);
  BurinGraph *main_graph = burin_model_get_graph(burin_document_get_model(self->document));
  BurinValue *value = burin_document_get_selected_value(self->document);
  gboolean can_cut = value != NULL && burin_value_get_producer(value) != NULL &&
                     burin_value_get_graph(value) == main_graph;

  burin_action_set_enabled(self->edit, "extract-selection", nodes->len > 0);
  burin_action_set_enabled(self->edit, "start-here", can_cut);
  burin_action_set_enabled(self->edit, "end-here", can_cut);
}

void
burin_editor_add_extract_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"extract", on_extract},
      {"extract-selection", on_extract_selection},
      {"start-here", on_start_here},
      {"end-here", on_end_here},
  };

  burin_actions_describe(N_("Model"), infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}
