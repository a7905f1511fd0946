/* The actions that split a model, move its weights out and in, and trim its inputs. */
#include "app/transfer/burin-transfer-actions.h"

#include "app/editing/burin-editor-private.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.split", N_("Split in Two…")},
    {"edit.export-weights", N_("Export All Weights…")},
    {"edit.import-weights", N_("Import Weights…")},
    {"edit.prune-inputs", N_("Prune Unused Inputs…")},
    {"edit.freeze-defaults", N_("Freeze Defaults…")},
};

void
burin_editor_add_transfer_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"split"},
      {"export-weights"},
      {"import-weights"},
      {"prune-inputs"},
      {"freeze-defaults"},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
