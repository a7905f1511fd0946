/* The actions that hold a model against a device's list of operators. */
#include "app/target/burin-target-actions.h"

#include "app/editing/burin-editor-private.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.check-target", N_("Check Against a Device…")},
    {"edit.lower", N_("Lower for the Device…")},
    {"edit.forget-target", N_("Forget the Device")},
};

void
burin_editor_add_target_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"check-target"},
      {"lower"},
      {"forget-target"},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
