/* Offers the model's layers and values for an `extract` command, and runs that on a copy. */
#include "app/editing/burin-extract-dialog.h"

#include "analysis/scopes/burin-layer-range.h"
#include "app/editing/burin-pickers.h"
#include "app/widgets/burin-layer-choice.h"
#include "app/widgets/burin-rows.h"
#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

enum { BETWEEN_VALUES, BY_LAYERS };

/* The values at one end of the part. Each of their rows holds its value's id as "key". */
typedef struct {
  BurinExtractDialog *dialog;
  const char *option;
  GtkListBox *list;
} PartEnd;

struct _BurinExtractDialog {
  BurinPrompt parent_instance;

  GtkDropDown *way;
  GtkListBox *layer_rows;
  GtkDropDown *first;
  GtkDropDown *last;
  GtkSwitch *from_inputs;
  PartEnd ends[2];
};

G_DEFINE_FINAL_TYPE(BurinExtractDialog, burin_extract_dialog, BURIN_TYPE_PROMPT)

static BurinCommand *
make_layers_command(BurinExtractDialog *self, GError **error)
{
  BurinDocument *document = burin_prompt_get_document(self);
  g_autoptr(GPtrArray) layers = burin_layer_choice_dup_layers(self->first, document);
  guint first = gtk_drop_down_get_selected(self->first);
  guint last = gtk_drop_down_get_selected(self->last);

  if (layers == NULL) {
    burin_fail(error, _("The model’s layers have changed. Open this dialog again."));
    return NULL;
  }
  if (last < first) {
    burin_fail(error, _("The last layer comes before the first."));
    return NULL;
  }

  g_autoptr(GPtrArray) nodes =
      burin_layers_dup_nodes(layers, first, last, gtk_switch_get_active(self->from_inputs));

  return burin_command_new(BURIN_VERB_EXTRACT, BURIN_ARG_WORD("--nodes"), BURIN_ARG_OBJECTS(nodes));
}

/* NULL for the last row, which has the button that adds. */
static const char *
get_key(const PartEnd *end, int position)
{
  return g_object_get_data(G_OBJECT(gtk_list_box_get_row_at_index(end->list, position)), "key");
}

/* Returns how many values it has added. */
static guint
append_end(BurinCommand *command, const PartEnd *end)
{
  g_autoptr(GPtrArray) values = g_ptr_array_new();

  for (int i = 0; get_key(end, i) != NULL; i++) {
    BurinValue *value = burin_picked_value(burin_prompt_get_document(end->dialog), get_key(end, i));

    if (value != NULL)
      g_ptr_array_add(values, value);
  }
  if (values->len > 0)
    burin_command_append(command, BURIN_ARG_WORD(end->option), BURIN_ARG_OBJECTS(values));
  return values->len;
}

static BurinCommand *
make_command(BurinPrompt *prompt, GError **error)
{
  BurinExtractDialog *self = BURIN_EXTRACT_DIALOG(prompt);

  if (gtk_drop_down_get_selected(self->way) == BY_LAYERS)
    return make_layers_command(self, error);

  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_EXTRACT, BURIN_ARG_END);
  guint count = append_end(command, &self->ends[0]);

  count += append_end(command, &self->ends[1]);
  return count > 0 ? g_steal_pointer(&command) : NULL;
}

typedef struct {
  BurinModel *snapshot;
  BurinCommand *command;
} Extraction;

static void
free_extraction(gpointer data)
{
  Extraction *extraction = data;

  burin_command_unref(extraction->command);
  g_object_unref(extraction->snapshot);
  g_free(extraction);
}

static void
extract_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Extraction *extraction = data;
  const BurinScriptOptions options = {.cancellable = cancellable};
  GError *error = NULL;
  g_autoptr(BurinDraft) draft =
      burin_draft_new(extraction->snapshot, extraction->command, &options, &error);

  /* A copy has no history, so the new model cannot be undone into the old one. */
  if (draft != NULL)
    g_task_return_pointer(task, burin_model_copy(draft->after), g_object_unref);
  else
    g_task_return_error(task, error);
}

static void
on_extracted(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinExtractDialog) self = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = g_task_propagate_pointer(G_TASK(result), &error);

  if (model != NULL)
    g_signal_emit_by_name(self, "extracted", model);
  burin_prompt_answer(self, error);
  /* A command belongs to the live model, and so is let go of on this thread. */
  free_extraction(g_task_get_task_data(G_TASK(result)));
}

static void
submit(BurinPrompt *self, BurinCommand *command, GCancellable *closing)
{
  g_autoptr(GTask) task = g_task_new(NULL, closing, on_extracted, g_object_ref(self));
  Extraction extraction = {
      .snapshot = burin_model_snapshot(burin_document_get_model(burin_prompt_get_document(self))),
      .command = burin_command_ref(command),
  };

  g_task_set_task_data(task, g_memdup2(&extraction, sizeof extraction), NULL);
  g_task_run_in_thread(task, extract_in_thread);
}

static void
on_remove_clicked(GtkWidget *button, PartEnd *end)
{
  gtk_list_box_remove(end->list, gtk_widget_get_ancestor(button, GTK_TYPE_LIST_BOX_ROW));
  burin_focus_first(GTK_WIDGET(end->list));
  burin_prompt_refresh(end->dialog);
}

static void
add_value(PartEnd *end, const char *key)
{
  BurinDocument *document = burin_prompt_get_document(end->dialog);
  BurinValue *value = burin_picked_value(document, key);
  int position = 0;

  while (get_key(end, position) != NULL && !g_str_equal(get_key(end, position), key))
    position++;
  if (value == NULL || get_key(end, position) != NULL)
    return;

  g_autofree char *type = burin_type_to_string(
      burin_analysis_get_value_type(burin_document_get_analysis(document), value));
  GtkWidget *button = burin_icon_button_new("list-remove-symbolic", _("Remove"), NULL);
  GtkWidget *added = burin_row_new(burin_value_get_name(value), type, NULL, NULL);

  adw_action_row_add_suffix(ADW_ACTION_ROW(added), button);
  g_object_set_data_full(G_OBJECT(added), "key", g_strdup(key), g_free);
  g_signal_connect(button, "clicked", G_CALLBACK(on_remove_clicked), end);
  gtk_list_box_insert(end->list, added, position);
  burin_prompt_refresh(end->dialog);
}

static void
on_choose_clicked(GtkWidget *button, PartEnd *end)
{
  BurinDocument *document = burin_prompt_get_document(end->dialog);
  BurinPicker *picker = burin_value_picker_new(
      document, button, burin_document_get_target_graph(document), _("Choose a Value"));

  g_signal_connect_swapped(picker, "chosen", G_CALLBACK(add_value), end);
  burin_picker_present(picker);
}

static void
add_end(BurinExtractDialog *self, PartEnd *end, const char *option, const char *title,
        const char *fallback)
{
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("Add a Value…"), "name", option + 2,
                                   "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *row = burin_row_new("", fallback, NULL, NULL);

  *end = (PartEnd){self, option, burin_prompt_add_list(self, title, NULL)};
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), button);
  g_signal_connect(button, "clicked", G_CALLBACK(on_choose_clicked), end);
  gtk_list_box_append(end->list, row);
}

static void
on_way_chosen(BurinExtractDialog *self)
{
  gboolean by_layers = gtk_drop_down_get_selected(self->way) == BY_LAYERS;

  gtk_widget_set_visible(GTK_WIDGET(self->layer_rows), by_layers);
  for (int i = 0; i < 2; i++)
    gtk_widget_set_visible(GTK_WIDGET(self->ends[i].list), !by_layers);
  burin_prompt_refresh(self);
}

static void
on_first_chosen(BurinExtractDialog *self)
{
  /* The first layers are most use with what comes before them: they then run on the same inputs. */
  gtk_switch_set_active(self->from_inputs, gtk_drop_down_get_selected(self->first) == 0);
  gtk_drop_down_set_selected(self->last, MAX(gtk_drop_down_get_selected(self->first),
                                             gtk_drop_down_get_selected(self->last)));
  burin_prompt_refresh(self);
}

static void
add_layer_rows(BurinExtractDialog *self)
{
  BurinDocument *document = burin_prompt_get_document(self);

  self->layer_rows = burin_prompt_add_list(self, NULL, NULL);
  self->first = burin_layer_choice_new(document, "first-layer");
  self->last = burin_layer_choice_new(document, "last-layer");
  self->from_inputs = g_object_new(GTK_TYPE_SWITCH, "name", "from-inputs", "active", TRUE, NULL);
  gtk_list_box_append(self->layer_rows, burin_row_new(_("First layer"), NULL, self->first, NULL));
  gtk_list_box_append(self->layer_rows, burin_row_new(_("Last layer"), NULL, self->last, NULL));
  gtk_list_box_append(
      self->layer_rows,
      burin_row_new(_("Start at the model’s inputs"),
                    _("Keep all that comes before, so that the part runs on the same inputs"),
                    self->from_inputs, NULL));
  BURIN_FOLLOW(self->first, "notify::selected", on_first_chosen, self);
  BURIN_FOLLOW(self->last, "notify::selected", burin_prompt_refresh, self);
  BURIN_FOLLOW(self->from_inputs, "notify::active", burin_prompt_refresh, self);
}

BurinExtractDialog *
burin_extract_dialog_show(BurinDocument *document, GtkWidget *parent)
{
  const char *const ways[] = {_("What lies between values"), _("A run of layers"), NULL};
  BurinExtractDialog *self = burin_prompt_new(BURIN_TYPE_EXTRACT_DIALOG, document, parent,
                                              _("Extract a Part"), _("_Extract"));
  GtkListBox *list = burin_prompt_add_list(
      self, NULL, _("The part opens as a new model. This one stays as it is."));
  BurinValue *selected = burin_document_get_selected_value(document);

  self->way = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(ways));
  gtk_widget_set_name(GTK_WIDGET(self->way), "extract-way");
  gtk_list_box_append(list, burin_row_new(_("Cut out"), NULL, self->way, NULL));
  add_layer_rows(self);
  add_end(self, &self->ends[0], "--from", _("Start at"), _("Without any, at the model’s inputs"));
  add_end(self, &self->ends[1], "--to", _("End at"), _("Without any, at the model’s outputs"));
  if (selected != NULL) {
    g_autofree char *key = g_strdup_printf("%u", burin_object_get_id(selected));

    add_value(&self->ends[1], key);
  }

  gboolean has_layers = gtk_drop_down_get_selected_item(self->first) != NULL;

  gtk_widget_set_sensitive(GTK_WIDGET(self->way), has_layers);
  gtk_drop_down_set_selected(self->way, has_layers ? BY_LAYERS : BETWEEN_VALUES);
  BURIN_FOLLOW(self->way, "notify::selected", on_way_chosen, self);
  on_way_chosen(self);
  burin_prompt_present(self);
  return self;
}

static void
burin_extract_dialog_class_init(BurinExtractDialogClass *klass)
{
  BURIN_PROMPT_CLASS(klass)->make_command = make_command;
  BURIN_PROMPT_CLASS(klass)->submit = submit;
  g_signal_new("extracted", BURIN_TYPE_EXTRACT_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, BURIN_TYPE_MODEL);
}

static void
burin_extract_dialog_init(BurinExtractDialog *self)
{
}
