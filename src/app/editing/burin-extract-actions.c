/* The actions that keep only a part of the model, in its place or as a new model. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-clipping.h"
#include "app/editing/burin-extract-dialog.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.extract", N_("Extract a Part…"),
     .about = N_("Cut out layers, or what lies between values, as a new model")},
    {"edit.extract-selection", N_("Extract the Selection as a Model")},
    {"edit.start-here", N_("Start the Model Here")},
    {"edit.end-here", N_("End the Model Here")},
};

static void
open_part(BurinEditor *self, BurinModel *model)
{
  g_signal_emit_by_name(self, "extracted", model);
}

static void
on_extract(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  BURIN_FOLLOW(burin_extract_dialog_show(self->document, self->widget), "extracted", open_part,
               self);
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

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}
