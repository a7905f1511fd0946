/* Asks for the values to cut a model at, shows the two halves, and saves them. */
#include "app/transfer/burin-transfer-dialogs.h"

#include "analysis/burin-constants.h"
#include "app/editing/burin-pickers.h"
#include "app/transfer/burin-planning-dialog.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-widgets.h"
#include "edit/files/burin-split.h"
#include "edit/surgery/burin-excerpt.h"

#include <glib/gi18n-lib.h>

/* A scattered selection has thousands of ends, and is no cut. */
#define MAX_PREFILLED_VALUES 32

#define BURIN_TYPE_SPLIT_DIALOG (burin_split_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinSplitDialog, burin_split_dialog, BURIN, SPLIT_DIALOG, BurinPlanningDialog)

struct _BurinSplitDialog {
  BurinPlanningDialog parent_instance;

  GtkListBox *list; /* a row for each of the values, and then the one that adds */
  GArray *value_ids;
};

G_DEFINE_FINAL_TYPE(BurinSplitDialog, burin_split_dialog, BURIN_TYPE_PLANNING_DIALOG)

static GVariant *
dup_choices(BurinPlanningDialog *dialog)
{
  const GArray *ids = BURIN_SPLIT_DIALOG(dialog)->value_ids;

  return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, ids->data, ids->len, sizeof(guint32));
}

static gpointer
make_plan(const BurinPlanning *planning, GError **error)
{
  gsize count;
  const guint32 *ids = g_variant_get_fixed_array(planning->choices, &count, sizeof(guint32));
  g_autoptr(GPtrArray) at = g_ptr_array_new();

  for (gsize i = 0; i < count; i++) {
    gpointer value = burin_model_lookup(planning->snapshot, ids[i]);

    if (BURIN_IS_VALUE(value))
      g_ptr_array_add(at, value);
  }
  if (at->len == 0) {
    burin_add_notice(planning->sentences, _("Choose a value to cut at."));
    return NULL;
  }

  BurinSplit *split = burin_split_new(planning->snapshot, at, planning->cancellable, error);

  if (split == NULL)
    return NULL;

  g_autofree char *first = burin_split_dup_summary(split->first);
  g_autofree char *second = burin_split_dup_summary(split->second);

  burin_add_notice(planning->sentences, _("First model: %s"), first);
  burin_add_notice(planning->sentences, _("Second model: %s"), second);
  burin_planning_tell(planning, split->notices);
  return split;
}

static gboolean
save(gpointer split, char *const *paths, const BurinSaveOptions *options, GError **error)
{
  return burin_split_save(split, paths[0], paths[1], options, error);
}

static void
carry_out(BurinPlanningDialog *dialog, gpointer plan)
{
  const BurinSavingJob job = {
      .files = {{_("Save the First Model"), "-first.onnx"},
                {_("Save the Second Model"), "-second.onnx"}},
      .patterns = "*.onnx",
      .save = save,
      .data = burin_split_ref(plan),
      .free_data = (GDestroyNotify)burin_split_unref,
  };

  burin_planning_dialog_save(dialog, &job);
}

static void
on_remove_clicked(GtkWidget *button, BurinSplitDialog *self)
{
  GtkWidget *row = gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW);

  g_array_remove_index(self->value_ids, gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)));
  gtk_list_box_remove(self->list, row);
  burin_focus_first(GTK_WIDGET(self->list));
  burin_prompt_refresh(self);
}

static void
add_value(BurinSplitDialog *self, BurinValue *value)
{
  guint32 id = burin_object_get_id(value);

  for (guint i = 0; i < self->value_ids->len; i++)
    if (g_array_index(self->value_ids, guint32, i) == id)
      return;

  BurinAnalysis *types = burin_document_get_analysis(burin_prompt_get_document(self));
  g_autofree char *type = burin_type_to_string(burin_analysis_get_value_type(types, value));
  GtkWidget *button = burin_icon_button_new("list-remove-symbolic", _("Remove"), NULL);
  GtkWidget *row = burin_row_new(burin_value_get_name(value), type, NULL, NULL);

  gtk_widget_set_name(button, "remove-value");
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), button);
  g_signal_connect(button, "clicked", G_CALLBACK(on_remove_clicked), self);
  gtk_list_box_insert(self->list, row, (int)self->value_ids->len);
  g_array_append_val(self->value_ids, id);
  burin_prompt_refresh(self);
}

static void
on_value_chosen(BurinSplitDialog *self, const char *key)
{
  BurinValue *value = burin_picked_value(burin_prompt_get_document(self), key);

  if (value != NULL)
    add_value(self, value);
}

static void
on_add_clicked(GtkWidget *button, BurinSplitDialog *self)
{
  BurinDocument *document = burin_prompt_get_document(self);
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(document));
  BurinPicker *picker = burin_value_picker_new(document, button, graph, _("Choose a Value"));

  BURIN_FOLLOW(picker, "chosen", on_value_chosen, self);
  burin_picker_present(picker);
}

/* The selected values, and those that leave the selected nodes or layer. The model's own outputs,
 * such as a layer's cache, find their half by themselves. */
static GPtrArray *
dup_selected_cut(BurinDocument *document)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  g_auto(BurinExcerpt) part = {NULL};
  GPtrArray *values = g_ptr_array_new();

  for (guint i = 0; i < burin_document_get_n_selected(document); i++)
    if (BURIN_IS_VALUE(burin_document_get_selected(document, i)))
      g_ptr_array_add(values, burin_document_get_selected(document, i));
  if (!burin_excerpt_init_nodes(&part, nodes, NULL))
    return values;
  for (guint i = 0; i < part.outputs->len; i++) {
    BurinValue *value = part.outputs->pdata[i];

    if (burin_value_get_n_uses(value) > 0 && burin_value_get_output(value) == NULL &&
        burin_value_find_constant(value) == NULL)
      g_ptr_array_add(values, value);
  }
  return values;
}

void
burin_split_dialog_show(BurinDocument *document, GtkWidget *parent)
{
  BurinSplitDialog *self =
      burin_prompt_new(BURIN_TYPE_SPLIT_DIALOG, document, parent, _("Split in Two"), _("_Save…"));
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("Add a Value…"), "name", "add-value",
                                   "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *row = burin_row_new("", _("The first model ends at these values"), NULL, NULL);
  g_autoptr(GPtrArray) selected = dup_selected_cut(document);

  self->list = burin_prompt_add_list(self, _("Cut at"), NULL);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), button);
  g_signal_connect(button, "clicked", G_CALLBACK(on_add_clicked), self);
  gtk_list_box_append(self->list, row);
  for (guint i = 0; selected->len <= MAX_PREFILLED_VALUES && i < selected->len; i++)
    add_value(self, selected->pdata[i]);
  burin_planning_dialog_present(self,
                                _("The two are saved as new files. This model stays as it is."));
}

static void
burin_split_dialog_finalize(GObject *object)
{
  g_array_unref(BURIN_SPLIT_DIALOG(object)->value_ids);
  G_OBJECT_CLASS(burin_split_dialog_parent_class)->finalize(object);
}

static void
burin_split_dialog_class_init(BurinSplitDialogClass *klass)
{
  BurinPlanningDialogClass *planning_class = BURIN_PLANNING_DIALOG_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = burin_split_dialog_finalize;
  planning_class->dup_choices = dup_choices;
  planning_class->make_plan = make_plan;
  planning_class->free_plan = (GDestroyNotify)burin_split_unref;
  planning_class->carry_out = carry_out;
}

static void
burin_split_dialog_init(BurinSplitDialog *self)
{
  self->value_ids = g_array_new(FALSE, FALSE, sizeof(guint32));
}
