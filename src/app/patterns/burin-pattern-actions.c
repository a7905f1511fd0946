/* The actions that find and replace patterns. */
#include "app/patterns/burin-pattern-actions.h"

#include "app/editing/burin-editor-private.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.find-like-this", N_("Find Like This…")},
    {"edit.find-pattern", N_("Find and Replace a Pattern…")},
};

void
burin_editor_add_pattern_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"find-like-this"},
      {"find-pattern"},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
