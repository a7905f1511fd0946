/* What the files that hold the editor's actions share. Each action's callback gets the editor. */
#pragma once

#include "app/editing/burin-editor.h"
#include "app/editing/burin-prompt.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-widgets.h"

struct _BurinEditor {
  GObject parent_instance;

  BurinDocument *document;
  GtkWidget *widget; /* weak */
  GActionMap *edit;
  GActionMap *compose;
};

/* These two take @command. */
void burin_editor_submit(BurinEditor *self, BurinCommand *command);
void burin_editor_ask(BurinEditor *self, const char *heading, BurinCommand *command,
                      const BurinQuestionInfo *fields);
/* Work that ends later must check this before it shows anything. */
gboolean burin_editor_has_window(BurinEditor *self);
/* Calls @update now, and after each change of the model or of the selection. */
void burin_editor_follow(BurinEditor *self, void (*update)(BurinEditor *self));

/* Removes what is selected. */
void burin_editor_delete_selection(BurinEditor *self);

void burin_editor_add_selection_actions(BurinEditor *self);
void burin_editor_add_clipboard_actions(BurinEditor *self);
void burin_editor_add_weight_actions(BurinEditor *self);
void burin_editor_add_model_actions(BurinEditor *self);
void burin_editor_add_extract_actions(BurinEditor *self);
void burin_editor_add_building_actions(BurinEditor *self);
