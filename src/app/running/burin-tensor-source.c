/* Finds what the Values panel is to show, from the selection and the run, and loads it. */
#include "app/running/burin-tensor-panel-private.h"

#include "render/burin-font.h"
#include "inputs/burin-run-watch.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define MOST_CHOICES 40
#define LONGEST_NAME 60

/* Tasks have no source object, so that no widget is ever released on their threads. A task that was
 * not cancelled proves that the panel is still there. */
GCancellable *
burin_cancellable_renew(GCancellable **cancellable)
{
  g_cancellable_cancel(*cancellable);
  g_clear_object(cancellable);
  return *cancellable = g_cancellable_new();
}

static void
start_task(BurinTensorPanel *self, GTaskThreadFunc work, GAsyncReadyCallback done, gpointer data,
           GDestroyNotify free_data)
{
  g_autoptr(GTask) task = g_task_new(NULL, burin_cancellable_renew(&self->loading), done, self);

  g_task_set_task_data(task, data, free_data);
  g_task_run_in_thread(task, work);
}

static void
compute_stats(GTask *task, gpointer source, gpointer tensor, GCancellable *cancellable)
{
  BurinStats *stats = g_new(BurinStats, 1);

  burin_tensor_compute_stats(tensor, stats);
  g_task_return_pointer(task, stats, g_free);
}

static void
on_stats_computed(GObject *source, GAsyncResult *result, gpointer self)
{
  g_autofree BurinStats *stats = g_task_propagate_pointer(G_TASK(result), NULL);

  if (stats != NULL)
    burin_tensor_panel_show(self, g_task_get_task_data(G_TASK(result)), stats, NULL);
}

static void
append_item(GString *text, BurinDatum *items, gint64 index)
{
  if (burin_datum_as_tensor(items) != NULL) {
    BurinTensor *tensor = burin_datum_as_tensor(items);
    if (tensor->dtype == BURIN_DTYPE_STRING)
      g_string_append(text, burin_tensor_get_string(tensor, index)->text);
    else
      burin_tensor_append_element(tensor, index, text);
    return;
  }

  BurinStats stats;

  burin_datum_compute_stats(burin_datum_as_container(items)->items[index], &stats);
  burin_datum_append_summary(burin_datum_as_container(items)->items[index], &stats, text);
}

/* A map as rows of a key and a value, and a sequence as a line for each item. */
static BurinTensor *
tabulate(BurinContainer *container)
{
  gboolean is_map = container->datum.kind == BURIN_DATUM_MAP;
  gint64 dims[] = {is_map ? burin_datum_as_tensor(container->items[0])->count : container->n_items,
                   is_map ? 2 : 1};
  BurinTensor *table = burin_tensor_new(BURIN_DTYPE_STRING, 2, dims, NULL);

  for (gint64 i = 0; table != NULL && i < table->count; i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_item(text, is_map ? container->items[i % 2] : &container->datum, i / dims[1]);
    burin_tensor_set_string(table, i, text->str, -1);
  }
  return table;
}

void
burin_tensor_panel_load_item(BurinTensorPanel *self)
{
  BurinDatum *datum = self->datum;
  BurinContainer *container = burin_datum_as_container(datum);

  burin_cancellable_renew(&self->loading);
  if (container != NULL && datum->kind != BURIN_DATUM_MAP) {
    if (container->n_items == 0) {
      burin_tensor_panel_show(self, NULL, NULL, _("It holds nothing."));
      return;
    }
    datum = container->items[gtk_spin_button_get_value_as_int(self->item)];
  }

  if (datum->kind != BURIN_DATUM_TENSOR) {
    g_autoptr(BurinTensor) table = tabulate(burin_datum_as_container(datum));
    burin_tensor_panel_show(self, table, NULL, _("It is too large to show."));
  } else if (datum == self->datum && self->record != NULL) {
    burin_tensor_panel_show(self, burin_datum_as_tensor(datum), &self->record->stats, NULL);
  } else {
    burin_tensor_panel_show(self, burin_datum_as_tensor(datum), NULL, NULL);
    start_task(self, compute_stats, on_stats_computed, burin_datum_ref(datum),
               (GDestroyNotify)burin_datum_unref);
  }
}

static void
take_datum(BurinTensorPanel *self, BurinDatum *datum)
{
  g_clear_pointer(&self->datum, burin_datum_unref);
  self->datum = datum;

  guint n_items =
      datum && datum->kind == BURIN_DATUM_SEQUENCE ? burin_datum_as_container(datum)->n_items : 0;
  g_autofree char *label = g_strdup_printf(_("Item, of %u"), n_items);

  gtk_label_set_text(self->item_label, label);
  gtk_widget_set_visible(self->item_row, n_items > 0);
  self->is_updating = TRUE;
  gtk_spin_button_set_range(self->item, 0, MAX(n_items, 1) - 1);
  self->is_updating = FALSE;
  if (datum != NULL)
    burin_tensor_panel_load_item(self);
}

static void
return_tensor(GTask *task, BurinTensor *tensor, GError **error)
{
  if (tensor != NULL)
    g_task_return_pointer(task, tensor, (GDestroyNotify)burin_datum_unref);
  else
    g_task_return_error(task, *error);
}

static void
load_weight(GTask *task, gpointer source, gpointer weight, GCancellable *cancellable)
{
  GError *error = NULL;

  return_tensor(task, burin_weight_load(weight, &error), &error);
}

static void
load_quantised(GTask *task, gpointer source, gpointer weight, GCancellable *cancellable)
{
  GError *error = NULL;

  return_tensor(task, burin_quantised_weight_load(weight, &error), &error);
}

static void
finish_loading(gpointer data, GAsyncResult *result, BurinDatum *datum, const GError *error)
{
  BurinTensorPanel *self = data;

  if (datum != NULL)
    take_datum(self, datum);
  else if (!g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result))))
    burin_tensor_panel_show(self, NULL, self->record ? &self->record->stats : NULL, error->message);
}

static void
on_weight_loaded(GObject *source, GAsyncResult *result, gpointer self)
{
  g_autoptr(GError) error = NULL;
  BurinDatum *datum = g_task_propagate_pointer(G_TASK(result), &error);

  finish_loading(self, result, datum, error);
}

static void
on_recalled(GObject *source, GAsyncResult *result, gpointer self)
{
  g_autoptr(GError) error = NULL;
  BurinDatum *datum = burin_debugger_recall_finish(result, &error);

  finish_loading(self, result, datum, error);
}

static BurinType *
get_known_type(const BurinRecord *record, BurinWeight *weight)
{
  if (record != NULL)
    return record->type;
  return weight != NULL ? burin_weight_get_tensor_type(weight) : NULL;
}

static char *
dup_heading(BurinType *known, const BurinQuantisedWeight *quantised)
{
  if (quantised == NULL)
    return known != NULL ? burin_type_to_string(known) : g_strdup("");

  g_autofree char *type = burin_type_to_string(quantised->type);
  g_autofree char *how = burin_quantised_weight_describe(quantised);

  return g_strdup_printf(_("%s from %s"), type, how);
}

static void
load(BurinTensorPanel *self, BurinRecord *record, BurinWeight *weight,
     BurinQuantisedWeight *quantised)
{
  gboolean is_running = burin_document_run_get_view(self->run)->state == BURIN_SESSION_RUNNING;

  if (record == self->record && weight == self->weight && (record != NULL || weight != NULL) &&
      burin_quantised_weight_same(quantised, self->quantised) && (!self->is_waiting || is_running))
    return;

  g_autoptr(BurinRecord) old = self->record;

  self->record = record != NULL ? burin_record_ref(record) : NULL;
  g_set_object(&self->weight, weight);
  g_clear_pointer(&self->quantised, burin_quantised_weight_unref);
  self->quantised = quantised != NULL ? burin_quantised_weight_ref(quantised) : NULL;
  burin_cancellable_renew(&self->loading);

  BurinType *known = get_known_type(record, weight);
  g_autofree char *type = dup_heading(known, quantised);

  burin_label_set_plain(self->type, type);
  burin_label_set_plain(self->place, record != NULL && record->place != NULL ? record->place : "");
  take_datum(self, record != NULL ? burin_record_dup_datum(record) : NULL);
  self->is_waiting = record != NULL && self->datum == NULL && is_running;
  gtk_widget_set_visible(self->start, known == NULL);
  gtk_widget_set_visible(self->evaluate, known == NULL && self->value_id != 0);

  if (self->datum != NULL)
    return;
  if (self->is_waiting) {
    burin_tensor_panel_show(self, NULL, &record->stats,
                            _("It was dropped to save memory. Pause the run to see it."));
  } else if (record != NULL) {
    burin_tensor_panel_show(self, NULL, &record->stats, _("Computing it again…"));
    burin_debugger_recall_async(burin_document_run_get_debugger(self->run), record, self->loading,
                                on_recalled, self);
  } else if (quantised != NULL) {
    burin_tensor_panel_show(self, NULL, NULL, _("Reading…"));
    start_task(self, load_quantised, on_weight_loaded, burin_quantised_weight_ref(quantised),
               (GDestroyNotify)burin_quantised_weight_unref);
  } else if (weight != NULL) {
    burin_tensor_panel_show(self, NULL, NULL, _("Reading…"));
    start_task(self, load_weight, on_weight_loaded, g_object_ref(weight), g_object_unref);
  } else {
    burin_tensor_panel_show(
        self, NULL, NULL,
        self->value_id != 0
            ? _("This value has not been computed.")
            : _("Run the model. Then select any node, edge or weight to see its numbers."));
  }
}

static BurinWeight *
find_weight(BurinValue *value)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;

  if (burin_node_is(producer, "Constant") && burin_node_get_n_attributes(producer) > 0)
    return burin_attribute_get_weight(burin_node_get_attribute(producer, 0), 0);
  return value != NULL ? burin_value_get_weight(value) : NULL;
}

void
burin_tensor_panel_load_pass(BurinTensorPanel *self)
{
  GPtrArray *records =
      burin_session_view_get_records(burin_document_run_get_view(self->run), self->value_id);
  gpointer value =
      burin_model_lookup(burin_document_get_model(burin_panel_get_document(self)), self->value_id);
  BurinWeight *weight = BURIN_IS_VALUE(value) ? find_weight(value) : NULL;
  g_autoptr(BurinQuantisedWeight) quantised =
      weight != NULL ? burin_value_dup_quantised_weight(value) : NULL;

  gtk_widget_set_visible(GTK_WIDGET(self->raw), quantised != NULL);
  if (quantised != NULL && !gtk_check_button_get_active(self->raw))
    load(self, NULL, weight, quantised);
  else if (records != NULL)
    load(self, records->pdata[MIN((guint)gtk_spin_button_get_value(self->pass), records->len - 1)],
         NULL, NULL);
  else
    load(self, NULL, weight, NULL);
}

static void
add_choice(GArray *ids, GtkStringList *names, BurinValue *value, const char *role)
{
  if (value == NULL || ids->len >= MOST_CHOICES)
    return;

  g_autofree char *name = burin_text_for_display(burin_value_get_name(value), LONGEST_NAME);

  g_array_append_vals(ids, &(guint){burin_object_get_id(value)}, 1);
  gtk_string_list_take(names, g_strconcat(role, name, NULL));
}

/* Returns the place of the one to show: a node that has yet to run shows what it is about to read.
 */
static guint
list_choices(BurinTensorPanel *self, GArray *ids, GtkStringList *names)
{
  const BurinSessionView *view = burin_document_run_get_view(self->run);
  gpointer node = burin_document_get_selected(burin_panel_get_document(self), 0);

  if (!BURIN_IS_NODE(node)) {
    add_choice(ids, names, BURIN_IS_VALUE(node) ? node : NULL, "");
    return 0;
  }

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    add_choice(ids, names, burin_node_get_output(node, i), _("Out: "));

  guint n_outputs = ids->len;

  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    add_choice(ids, names, burin_node_get_input(node, i), _("In: "));
  if (burin_object_get_id(node) != view->current_id)
    return 0;
  for (guint i = n_outputs; i < ids->len; i++)
    if (burin_session_view_get_latest(view, g_array_index(ids, guint, i)) != NULL)
      return i;
  return 0;
}

static gboolean
has_same_names(GtkDropDown *choice, GtkStringList *names)
{
  GtkStringList *old = GTK_STRING_LIST(gtk_drop_down_get_model(choice));

  for (guint i = 0; old != NULL && i <= g_list_model_get_n_items(G_LIST_MODEL(names)); i++)
    if (g_strcmp0(gtk_string_list_get_string(old, i), gtk_string_list_get_string(names, i)) != 0)
      return FALSE;
  return old != NULL;
}

static void
update_choices(BurinTensorPanel *self)
{
  g_autoptr(GArray) old = self->choices;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  self->choices = g_array_new(FALSE, FALSE, sizeof(guint));

  guint place = list_choices(self, self->choices, names);
  guint count = self->choices->len;

  self->is_chosen &= count > 0 && old->len == count &&
                     memcmp(old->data, self->choices->data, count * sizeof(guint)) == 0;
  if (self->is_chosen)
    place = MIN(gtk_drop_down_get_selected(self->choice), count - 1);
  if (!has_same_names(self->choice, names))
    gtk_drop_down_set_model(self->choice, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->choice, place);
  gtk_widget_set_visible(GTK_WIDGET(self->choice), count > 0);
  self->value_id = count > 0 ? g_array_index(self->choices, guint, place) : 0;
}

/* A plain run on another runtime gives only the outputs, so a look at any other value asks for it:
 * once, since there may be none to be had. */
static void
ask_runtime(BurinTensorPanel *self, const BurinSessionView *view)
{
  BurinDebugger *debugger = burin_document_run_get_debugger(self->run);
  gboolean has_ended = view->state == BURIN_SESSION_FINISHED || view->state == BURIN_SESSION_FAILED;

  if (view->runtime == NULL || self->value_id == 0 || burin_debugger_is_busy(debugger))
    return;

  BurinValue *value = burin_model_lookup(view->model, self->value_id);
  BurinNode *producer = BURIN_IS_VALUE(value) ? burin_value_get_producer(value) : NULL;
  gboolean is_passed =
      producer != NULL &&
      burin_session_view_has(view, burin_object_get_id(producer), BURIN_TRAIT_DONE);

  if (self->record != NULL || self->weight != NULL || !(has_ended || is_passed)) {
    self->asked_id = 0;
  } else if (self->asked_id != self->value_id) {
    self->asked_id = self->value_id;
    burin_debugger_evaluate(debugger, self->value_id);
  }
}

void
burin_tensor_panel_refresh(BurinTensorPanel *self)
{
  if (self->run == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->is_updating = TRUE;
  update_choices(self);

  const BurinSessionView *view = burin_document_run_get_view(self->run);
  GPtrArray *records = burin_session_view_get_records(view, self->value_id);
  BurinRecord *latest = burin_session_view_get_latest(view, self->value_id);
  guint count = records != NULL ? records->len : 0;

  gtk_widget_set_visible(self->pass_row,
                         count > 1 || (latest && latest->place && latest->place[0]));
  gtk_spin_button_set_range(self->pass, 0, MAX(count, 1) - 1);
  if (latest != self->latest) {
    g_clear_pointer(&self->latest, burin_record_unref);
    self->latest = latest != NULL ? burin_record_ref(latest) : NULL;
    gtk_spin_button_set_value(self->pass, count);
  }
  self->is_updating = FALSE;
  burin_tensor_panel_load_pass(self);
  burin_tensor_panel_follow_tokens(self);
  ask_runtime(self, view);
}
