/* Asks for the format of a file of all weights, shows what that file would hold, and writes it. */
#include "app/transfer/burin-transfer-dialogs.h"

#include "app/transfer/burin-planning-dialog.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-widgets.h"
#include "edit/files/burin-weight-export.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_WEIGHT_EXPORT_DIALOG (burin_weight_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinWeightExportDialog, burin_weight_export_dialog, BURIN,
                     WEIGHT_EXPORT_DIALOG, BurinPlanningDialog)

struct _BurinWeightExportDialog {
  BurinPlanningDialog parent_instance;

  GtkDropDown *format; /* in the order of BurinWeightFormat */
  GtkSwitch *small_constants;
};

G_DEFINE_FINAL_TYPE(BurinWeightExportDialog, burin_weight_export_dialog, BURIN_TYPE_PLANNING_DIALOG)

static GVariant *
dup_choices(BurinPlanningDialog *dialog)
{
  BurinWeightExportDialog *self = BURIN_WEIGHT_EXPORT_DIALOG(dialog);

  return g_variant_new("(ub)", gtk_drop_down_get_selected(self->format),
                       gtk_switch_get_active(self->small_constants));
}

static gpointer
make_plan(const BurinPlanning *planning, GError **error)
{
  guint format;
  gboolean takes_small_constants;

  g_variant_get(planning->choices, "(ub)", &format, &takes_small_constants);

  BurinWeightExport *export =
      burin_weight_export_new(planning->snapshot, format, takes_small_constants, error);

  if (export != NULL) {
    g_ptr_array_add(planning->sentences, burin_weight_export_dup_summary(export));
    burin_planning_tell(planning, export->notices);
  }
  return export;
}

static gboolean
save(gpointer export, char *const *paths, const BurinSaveOptions *options, GError **error)
{
  return burin_weight_export_save(export, paths[0], options, error);
}

static void
carry_out(BurinPlanningDialog *dialog, gpointer plan)
{
  BurinWeightExport *export = plan;
  gboolean is_npz = export->format == BURIN_WEIGHTS_NPZ;
  const BurinSavingJob job = {
      .files = {{_("Export All Weights"), is_npz ? "-weights.npz" : "-weights.safetensors"}},
      .patterns = is_npz ? "*.npz" : "*.safetensors",
      .save = save,
      .data = burin_weight_export_ref(export),
      .free_data = (GDestroyNotify)burin_weight_export_unref,
  };

  burin_planning_dialog_save(dialog, &job);
}

void
burin_weight_export_dialog_show(BurinDocument *document, GtkWidget *parent)
{
  const char *const formats[] = {"Safetensors", "NumPy (.npz)", NULL};
  BurinWeightExportDialog *self = burin_prompt_new(BURIN_TYPE_WEIGHT_EXPORT_DIALOG, document,
                                                   parent, _("Export All Weights"), _("_Export…"));
  GtkListBox *list = burin_prompt_add_list(self, NULL, NULL);

  self->format = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(formats));
  self->small_constants = g_object_new(GTK_TYPE_SWITCH, "name", "small-constants", NULL);
  gtk_widget_set_name(GTK_WIDGET(self->format), "weights-format");
  gtk_list_box_append(list, burin_row_new(_("Format"), NULL, self->format, NULL));
  gtk_list_box_append(
      list, burin_row_new(_("All constants"),
                          _("Include the Constant nodes that hold a scalar, a shape or axes"),
                          self->small_constants, NULL));
  BURIN_FOLLOW(self->format, "notify::selected", burin_prompt_refresh, self);
  BURIN_FOLLOW(self->small_constants, "notify::active", burin_prompt_refresh, self);
  burin_planning_dialog_present(self, NULL);
}

static void
burin_weight_export_dialog_class_init(BurinWeightExportDialogClass *klass)
{
  BurinPlanningDialogClass *planning_class = BURIN_PLANNING_DIALOG_CLASS(klass);

  planning_class->dup_choices = dup_choices;
  planning_class->make_plan = make_plan;
  planning_class->free_plan = (GDestroyNotify)burin_weight_export_unref;
  planning_class->carry_out = carry_out;
}

static void
burin_weight_export_dialog_init(BurinWeightExportDialog *self)
{
}
