/* The object that gathers the editing actions of a document. */
#include "app/editing/burin-editor-private.h"

G_DEFINE_FINAL_TYPE(BurinEditor, burin_editor, G_TYPE_OBJECT)

void
burin_editor_submit(BurinEditor *self, BurinCommand *command)
{
  burin_submit(self->document, self->widget, command, NULL);
  burin_command_unref(command);
}

void
burin_editor_ask(BurinEditor *self, const char *heading, BurinCommand *command,
                 const BurinQuestionInfo *fields)
{
  burin_prompt_show(self->document, self->widget, heading, command, fields);
  burin_command_unref(command);
}

gboolean
burin_editor_has_window(BurinEditor *self)
{
  return self->widget != NULL && gtk_widget_get_root(self->widget) != NULL;
}

void
burin_editor_follow(BurinEditor *self, void (*update)(BurinEditor *self))
{
  BURIN_FOLLOW(self->document, "selection-changed", update, self);
  BURIN_FOLLOW(self->document, "changed", update, self);
  update(self);
}

GActionGroup *
burin_editor_get_edit_actions(BurinEditor *self)
{
  return G_ACTION_GROUP(self->edit);
}

GActionGroup *
burin_editor_get_compose_actions(BurinEditor *self)
{
  return G_ACTION_GROUP(self->compose);
}

BurinEditor *
burin_editor_new(BurinDocument *document, GtkWidget *widget)
{
  BurinEditor *self = g_object_new(BURIN_TYPE_EDITOR, NULL);

  self->document = g_object_ref(document);
  g_set_weak_pointer(&self->widget, widget);
  burin_editor_add_selection_actions(self);
  burin_editor_add_clipboard_actions(self);
  burin_editor_add_weight_actions(self);
  burin_editor_add_model_actions(self);
  burin_editor_add_extract_actions(self);
  burin_editor_add_building_actions(self);
  return self;
}

static void
burin_editor_finalize(GObject *object)
{
  BurinEditor *self = BURIN_EDITOR(object);

  g_clear_weak_pointer(&self->widget);
  g_object_unref(self->edit);
  g_object_unref(self->compose);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_editor_parent_class)->finalize(object);
}

static void
burin_editor_class_init(BurinEditorClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_editor_finalize;
  g_signal_new("show-values", BURIN_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  g_signal_new("write-expression", BURIN_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  g_signal_new("extracted", BURIN_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, BURIN_TYPE_MODEL);
}

static void
burin_editor_init(BurinEditor *self)
{
  self->edit = G_ACTION_MAP(g_simple_action_group_new());
  self->compose = G_ACTION_MAP(g_simple_action_group_new());
}
