/* The actions that do a whole job on a model's inputs or layers. */
#include "app/jobs/burin-job-actions.h"

#include "app/editing/burin-editor-private.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.resize-input", N_("Resize an Input…")},
    {"edit.add-preprocessing", N_("Add Preprocessing…")},
    {"edit.bypass-scope", N_("Drop Layers…")},
};

void
burin_editor_add_job_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"resize-input"},
      {"add-preprocessing"},
      {"bypass-scope"},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
