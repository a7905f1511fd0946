/* Has a thread work out the live bytes, and links their chart and their table to the selection. */
#include "app/panels/burin-memory-panel.h"

#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-file-export.h"
#include "app/widgets/burin-table.h"
#include "charts/burin-chart-memory.h"

#include <glib/gi18n-lib.h>

#define MAX_TITLE_BYTES 16 /* a longer title would push the sizes out of sight */

enum { COLUMN_NAME, COLUMN_TYPE, COLUMN_SIZE };

struct _BurinMemoryPanel {
  BurinPanel parent_instance;

  GtkWidget *results;
  GtkLabel *summary;
  BurinChartView *chart;
  BurinTable *table; /* of the BurinMemoryBlocks of one step */
  BurinMemory *memory;
  GCancellable *measuring;
};

G_DEFINE_FINAL_TYPE(BurinMemoryPanel, burin_memory_panel, BURIN_TYPE_PANEL)

typedef struct {
  BurinModel *snapshot;
  GHashTable *sizes;
} MemoryRequest;

static void
describe_block(gpointer record, BurinRowContent *content, gpointer self)
{
  const BurinMemoryBlock *block = record;

  content->cells[COLUMN_NAME] = burin_memory_block_dup_name(block);
  content->cells[COLUMN_TYPE] = burin_type_dup_label(block->type);
  content->cells[COLUMN_SIZE] = burin_memory_block_dup_size(block);
  content->tooltip = g_strdup(content->cells[COLUMN_NAME]);
}

static void
show_step(BurinMemoryPanel *self, guint step)
{
  g_autoptr(GPtrArray) live = burin_memory_dup_live(self->memory, step);

  burin_table_set_records(self->table, live);
  burin_table_select(self->table, -1);
  if (step >= self->memory->steps->len)
    return;

  BurinNode *node = burin_memory_step(self->memory, step)->node;
  g_autofree char *name = burin_dup_shortened(burin_node_get_label(node), MAX_TITLE_BYTES);
  g_autofree char *title = g_strdup_printf(_("Alive at %s"), name);

  burin_table_set_title(self->table, COLUMN_NAME,
                        step == self->memory->peak_step ? _("Alive at the peak") : title);
}

/* A selected value, which may have been picked in the table, leaves the table as it is. */
static void
follow_selection(BurinMemoryPanel *self)
{
  gpointer object = burin_document_get_selected(burin_panel_get_document(self), 0);

  if (self->memory == NULL || BURIN_IS_VALUE(object))
    return;

  BurinGraph *graph =
      burin_model_get_graph(burin_document_get_model(burin_panel_get_document(self)));
  BurinNode *node = BURIN_IS_NODE(object) ? burin_node_get_ancestor_in(object, graph) : NULL;
  int step = node != NULL ? burin_memory_find_step(self->memory, burin_object_get_id(node)) : -1;

  burin_chart_view_select(self->chart, step >= 0 ? (gint64)burin_object_get_id(node) : -1);
  show_step(self, step >= 0 ? (guint)step : self->memory->peak_step);
}

static void
enable_actions(BurinMemoryPanel *self)
{
  gboolean has_steps = self->memory != NULL && self->memory->steps->len > 0;

  burin_panel_enable(self, "go-to-peak", has_steps);
  burin_panel_enable(self, "export", has_steps);
}

static void
free_request(gpointer data)
{
  MemoryRequest *request = data;

  g_object_unref(request->snapshot);
  g_hash_table_unref(request->sizes);
  g_free(request);
}

static void
measure_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MemoryRequest *request = data;

  g_task_return_pointer(task, burin_memory_new(request->snapshot, request->sizes, cancellable),
                        (GDestroyNotify)burin_memory_unref);
}

/* The task holds no reference to the widget, which must not be freed on a thread. */
static void
on_measured(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinMemoryPanel) self = data;
  BurinMemory *memory = g_task_propagate_pointer(G_TASK(result), NULL);

  if (memory == NULL)
    return;

  g_autoptr(BurinMemory) earlier = g_steal_pointer(&self->memory);
  g_autofree char *summary = burin_memory_dup_summary(memory);

  self->memory = memory;
  enable_actions(self);
  gtk_widget_set_visible(self->results, memory->steps->len > 0);
  burin_label_set_plain(self->summary, summary);
  burin_chart_view_take(self->chart, burin_memory_chart_new(memory));
  show_step(self, memory->peak_step);
  follow_selection(self);
}

static void
copy_size(gpointer name, gpointer size, gpointer sizes)
{
  g_hash_table_insert(sizes, g_strdup(name), g_memdup2(size, sizeof(gint64)));
}

static void
stop_measuring(BurinMemoryPanel *self)
{
  g_cancellable_cancel(self->measuring);
  g_clear_object(&self->measuring);
}

static void
refresh(BurinMemoryPanel *self)
{
  BurinDocument *document = burin_panel_get_document(self);

  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  stop_measuring(self);
  self->measuring = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->measuring, on_measured, g_object_ref(self));
  MemoryRequest *request = g_new(MemoryRequest, 1);

  request->snapshot = burin_model_snapshot(burin_document_get_model(document));
  request->sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_hash_table_foreach(burin_document_get_trial_sizes(document), copy_size, request->sizes);
  g_task_set_task_data(task, request, free_request);
  g_task_run_in_thread(task, measure_in_thread);
}

static void
forget(BurinMemoryPanel *self)
{
  stop_measuring(self);
  burin_table_set_records(self->table, NULL);
  burin_chart_view_take(self->chart, NULL);
  g_clear_pointer(&self->memory, burin_memory_unref);
  enable_actions(self);
}

static void
on_step_picked(BurinMemoryPanel *self, gint64 node_id)
{
  burin_document_reveal(burin_panel_get_document(self), node_id);
}

static void
on_block_picked(BurinMemoryPanel *self, const BurinMemoryBlock *block)
{
  burin_document_reveal(burin_panel_get_document(self), burin_object_get_id(block->object));
}

static void
on_go_to_peak(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinMemoryPanel *self = data;

  on_step_picked(
      self, burin_object_get_id(burin_memory_step(self->memory, self->memory->peak_step)->node));
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinMemoryPanel *self = data;

  burin_file_export_chart(BURIN_PANEL(self), "-memory.png", burin_memory_chart_new(self->memory),
                          NULL, NULL);
}

static void
burin_memory_panel_constructed(GObject *object)
{
  BurinDocument *document = burin_panel_get_document(object);

  G_OBJECT_CLASS(burin_memory_panel_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "typed", refresh, object);
  BURIN_FOLLOW(document, "model-replaced", forget, object);
  BURIN_FOLLOW(document, "selection-changed", follow_selection, object);
  g_signal_connect_after(object, "map", G_CALLBACK(refresh), NULL);
}

static void
burin_memory_panel_dispose(GObject *object)
{
  BurinMemoryPanel *self = BURIN_MEMORY_PANEL(object);

  stop_measuring(self);
  G_OBJECT_CLASS(burin_memory_panel_parent_class)->dispose(object);
  g_clear_pointer(&self->memory, burin_memory_unref);
}

static void
burin_memory_panel_class_init(BurinMemoryPanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_memory_panel_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_memory_panel_dispose;
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  BURIN_SET_TEMPLATE(klass, "panels/memory-panel.ui");
  BURIN_BIND(klass, BurinMemoryPanel, results);
  BURIN_BIND(klass, BurinMemoryPanel, summary);
  BURIN_BIND(klass, BurinMemoryPanel, chart);
  BURIN_BIND(klass, BurinMemoryPanel, table);
  BURIN_BIND_CALLBACK(klass, on_step_picked);
  BURIN_BIND_CALLBACK(klass, on_block_picked);
}

static void
burin_memory_panel_init(BurinMemoryPanel *self)
{
  static const GActionEntry actions[] = {
      {"go-to-peak", on_go_to_peak},
      {"export", on_export},
  };

  burin_panel_add_actions(self, "memory", actions, G_N_ELEMENTS(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_block, NULL, self);
  enable_actions(self);
}
