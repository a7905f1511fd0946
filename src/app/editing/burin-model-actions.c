/* The actions that edit the whole model, and those that save and replay its edits as a script. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-passes-dialog.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.dynamic-batch", N_("Make the Batch Dynamic…"),
     .about = N_("Let the model take any batch size")},
    {"edit.set-opset", N_("Convert to Another Opset…")},
    {"edit.pin-dims", N_("Pin Dimensions…"), .about = N_("Give named sizes a fixed, static value")},
    {"edit.change-precision", N_("Change the Precision…"),
     .about = N_("Convert to float16, bfloat16 or float32")},
    {"edit.prune", N_("Prune What No Output Needs")},
    {"edit.sort", N_("Sort the Nodes")},
    {"edit.store-types", N_("Store the Inferred Types")},
    {"edit.drop-types", N_("Drop the Stored Types")},
    {"edit.save-script", N_("Save as Script…")},
    {"edit.replay-script", N_("Replay a Script…")},
};

static void
on_conversion(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_passes_dialog_show(self->document, self->widget, g_action_get_name(G_ACTION(action)));
}

static void
on_change_precision(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_passes_dialog_show(self->document, self->widget, "float16");
}

static void
on_pin_dims(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(burin_document_get_model(self->document));
  GHashTable *tried = burin_document_get_trial_sizes(self->document);

  if (names->len == 0) {
    burin_document_toast(self->document, "%s", _("The inputs have no named dimensions."));
    return;
  }

  BurinCommand *command = burin_command_new(BURIN_VERB_PIN_DIM, BURIN_ARG_END);
  g_autofree BurinQuestionInfo *fields = g_new0(BurinQuestionInfo, names->len + 1);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);

  for (guint i = 0; i < names->len; i++) {
    const gint64 *size = g_hash_table_lookup(tried, names->pdata[i]);

    g_ptr_array_add(texts, g_strdup_printf("%" G_GINT64_FORMAT, size != NULL ? *size : 1));
    fields[i] = (BurinQuestionInfo){names->pdata[i], texts->pdata[i], BURIN_QUESTION_SIZE};
    burin_command_append(command, BURIN_ARG_BLANK_WORDS);
  }
  burin_editor_ask(self, _("Pin Dimensions…"), command, fields);
}

static void
on_tidied(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinDocument *document = BURIN_DOCUMENT(source);
  g_autoptr(GError) error = NULL;
  gboolean changed = FALSE;

  if (!burin_document_edit_finish(document, result, &changed, &error))
    burin_document_refuse(document, error);
  else if (!changed)
    burin_document_toast(document, "%s", _("There was nothing to change."));
}

/* Takes @command. What it changes may be out of sight, so the user hears if there was nothing. */
static void
tidy(BurinEditor *self, BurinCommand *command)
{
  burin_document_edit_async(self->document, command, on_tidied, NULL);
  burin_command_unref(command);
}

static void
on_prune(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  tidy(self, burin_command_new(BURIN_VERB_PRUNE, BURIN_ARG_END));
}

static void
on_sort(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  tidy(self, burin_command_new(BURIN_VERB_SORT, BURIN_ARG_END));
}

static void
on_store_types(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  tidy(self, burin_command_new(BURIN_VERB_STORE_TYPES, BURIN_ARG_END));
}

static void
on_drop_types(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  tidy(self, burin_command_new(BURIN_VERB_DROP_TYPES, BURIN_ARG_WORD("--all")));
}

static void
on_script_saved(BurinDocument *document, gpointer editor, const GError *error)
{
  g_autoptr(BurinEditor) self = editor;

  if (error != NULL && !burin_error_is_cancellation(error) && burin_editor_has_window(self))
    burin_show_error(self->widget, _("The Script Was Not Saved"), error->message);
}

static void
save_script(GtkWidget *widget, const char *path, gpointer editor)
{
  BurinEditor *self = editor;

  burin_document_save_script(self->document, path, on_script_saved, g_object_ref(self));
}

static void
on_save_script(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  g_autofree char *name = burin_document_dup_suggested_path(self->document, "-edits.txt");

  burin_choose_file(self->widget, _("Save as Script"), NULL, name, save_script, g_object_ref(self),
                    g_object_unref);
}

/* The message names a line of the file, and so must stay while the user looks for it. */
static void
on_replayed(GObject *document, GAsyncResult *result, gpointer editor)
{
  g_autoptr(BurinEditor) self = editor;
  g_autoptr(GError) error = NULL;

  if (!burin_document_edit_finish(self->document, result, NULL, &error) &&
      !burin_error_is_cancellation(error) && burin_editor_has_window(self))
    burin_show_error(self->widget, _("Nothing Was Changed"), error->message);
}

static void
replay_script(GtkWidget *widget, const char *path, gpointer editor)
{
  BurinEditor *self = editor;
  g_autoptr(BurinCommand) command = burin_command_new_script_file(path);

  burin_document_edit_async(self->document, command, on_replayed, g_object_ref(self));
}

static void
on_replay_script(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_choose_file(self->widget, _("Replay a Script"), NULL, NULL, replay_script,
                    g_object_ref(self), g_object_unref);
}

void
burin_editor_add_model_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"dynamic-batch", on_conversion},
      {"set-opset", on_conversion},
      {"change-precision", on_change_precision},
      {"pin-dims", on_pin_dims},
      {"prune", on_prune},
      {"sort", on_sort},
      {"store-types", on_store_types},
      {"drop-types", on_drop_types},
      {"save-script", on_save_script},
      {"replay-script", on_replay_script},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
