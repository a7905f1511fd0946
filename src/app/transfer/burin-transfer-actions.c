/* The actions that split a model, move its weights out and in, and trim its inputs. */
#include "app/transfer/burin-transfer-actions.h"

#include "app/editing/burin-editor-private.h"
#include "app/transfer/burin-transfer-dialogs.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.split", N_("Split in Two…"),
     .about = N_("Cut a model into two that give the original when chained")},
    {"edit.export-weights", N_("Export All Weights…"), .about = N_("To a .safetensors or an .npz")},
    {"edit.import-weights", N_("Import Weights…"),
     .about = N_("By name, from a .safetensors or an .npz")},
    {"edit.prune-inputs", N_("Prune Unused Inputs…")},
    {"edit.freeze-defaults", N_("Freeze Defaults…"), .about = N_("Initializers stop being inputs")},
};

static void
on_split(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_split_dialog_show(self->document, self->widget);
}

static void
on_export_weights(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_weight_export_dialog_show(self->document, self->widget);
}

static void
on_weights_chosen(GtkWidget *widget, const char *path, gpointer editor)
{
  BurinEditor *self = editor;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *description =
      g_strdup_printf(_("Each array of “%s” sets the weight of its name."), name);

  if (burin_editor_has_window(self))
    burin_draft_dialog_show(self->document, widget, _("Import Weights…"), description,
                            BURIN_VERB_IMPORT_WEIGHTS, path);
}

static void
on_import_weights(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_choose_file(self->widget, _("Import Weights"), "*.safetensors;*.npz", NULL,
                    on_weights_chosen, g_object_ref(self), g_object_unref);
}

static void
on_prune_inputs(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_draft_dialog_show(
      self->document, self->widget, _("Prune Unused Inputs…"),
      _("Removes the inputs, nodes, weights and functions that no output needs."), BURIN_VERB_PRUNE,
      "--inputs");
}

static void
on_freeze_defaults(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;

  burin_draft_dialog_show(self->document, self->widget, _("Freeze Defaults…"),
                          _("An initializer that is also an input can be overridden, so runtimes "
                            "do not optimise it as a constant. This makes it one."),
                          BURIN_VERB_FREEZE_DEFAULTS, NULL);
}

void
burin_editor_add_transfer_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"split", on_split},
      {"export-weights", on_export_weights},
      {"import-weights", on_import_weights},
      {"prune-inputs", on_prune_inputs},
      {"freeze-defaults", on_freeze_defaults},
  };

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
}
