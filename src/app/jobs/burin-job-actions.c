/* The actions that do a whole job on a model's inputs or layers. */
#include "app/jobs/burin-job-actions.h"

#include "app/editing/burin-editor-private.h"
#include "app/jobs/burin-job-prompt.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.resize-input", N_("Resize an Input…"),
     .about = N_("Change its shape, and the constants that hold the old sizes")},
    {"edit.add-preprocessing", N_("Add Preprocessing…"),
     .about = N_("Let the model take raw pixels, and normalise them itself")},
    {"edit.bypass-scope", N_("Drop Layers…"),
     .about = N_("Bypass scopes, and remove their weights and caches")},
};

static void
on_resize_input(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_resize_prompt_show(self->document, self->widget);
}

static void
on_add_preprocessing(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_preprocessing_prompt_show(self->document, self->widget);
}

static void
on_bypass_scope(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_bypass_prompt_show(self->document, self->widget);
}

void
burin_editor_add_job_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"resize-input", on_resize_input},
      {"add-preprocessing", on_add_preprocessing},
      {"bypass-scope", on_bypass_scope},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
