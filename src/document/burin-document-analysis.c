/* Keeps a document's types and problems up to date, on a thread and in two stages. */
#include "document/burin-document-private.h"

#define IDS_PER_MS 300
#define MAX_CHECK_DELAY_MS 60
#define ITEMS_COPIED_IN_A_TURN 15000

typedef struct {
  BurinDocument *document;
  BurinModel *snapshot;
  BurinAnalysis *previous;
  GHashTable *sizes;
  BurinTarget *device;
  gboolean checks;
} AnalysisTask;

static void run_stage(BurinDocument *self, BurinModel *snapshot);

static GHashTable *
new_sizes(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void
free_analysing(AnalysisTask *analysing)
{
  g_object_unref(analysing->snapshot);
  burin_analysis_unref(analysing->previous);
  g_hash_table_unref(analysing->sizes);
  g_clear_pointer(&analysing->device, burin_target_unref);
  g_object_unref(analysing->document);
  g_free(analysing);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnalysisTask, free_analysing)

static void
analyse_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  AnalysisTask *analysing = data;
  BurinAnalysis *analysis = burin_analysis_new_named(
      analysing->snapshot, analysing->previous, analysing->sizes, analysing->checks, cancellable);

  if (analysis != NULL && analysing->checks && analysing->device != NULL)
    burin_target_check(analysing->device, analysing->snapshot, analysis, TRUE);
  g_task_return_pointer(task, analysis, (GDestroyNotify)burin_analysis_unref);
}

static void
set_types(BurinDocument *self, BurinAnalysis *types, BurinModel *snapshot)
{
  g_clear_pointer(&self->types, burin_analysis_unref);
  self->types = burin_analysis_ref(types);
  g_set_object(&self->typed_snapshot, snapshot);
}

/* It gives the canvas a head start, as both would share the cores just when the user is waiting. */
static gboolean
start_checking(gpointer data)
{
  BurinDocument *self = data;

  self->analysis_source = 0;
  run_stage(self, self->typed_snapshot);
  return G_SOURCE_REMOVE;
}

static void
on_analysed(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(AnalysisTask) analysing = data;
  BurinDocument *self = analysing->document;
  g_autoptr(BurinAnalysis) analysis = g_task_propagate_pointer(G_TASK(result), NULL);

  if (analysis == NULL)
    return;
  set_types(self, analysis, analysing->snapshot);
  if (!analysing->checks) {
    self->stage = BURIN_CHECKING;
    self->analysis_source =
        g_timeout_add(MIN(burin_model_get_n_ids(self->model) / IDS_PER_MS, MAX_CHECK_DELAY_MS),
                      start_checking, self);
    g_signal_emit_by_name(self, "typed");
    return;
  }
  burin_analysis_unref(self->analysis);
  self->analysis = g_steal_pointer(&analysis);
  g_set_object(&self->snapshot, analysing->snapshot);
  self->stage = BURIN_ANALYSED;
  g_signal_emit_by_name(self, "analysed");
  g_signal_emit_by_name(self, "marks-changed");
}

void
burin_document_cancel_analysis(BurinDocument *self)
{
  g_clear_handle_id(&self->analysis_source, g_source_remove);
  g_cancellable_cancel(self->analysis_cancellable);
  g_object_unref(self->analysis_cancellable);
  self->analysis_cancellable = g_cancellable_new();
}

static void
run_stage(BurinDocument *self, BurinModel *snapshot)
{
  AnalysisTask *analysing = g_new(AnalysisTask, 1);
  /* Its thread may be the last to hold the task, so the task does not hold the document. */
  g_autoptr(GTask) task = g_task_new(NULL, self->analysis_cancellable, on_analysed, analysing);

  *analysing = (AnalysisTask){.document = g_object_ref(self),
                              .snapshot = g_object_ref(snapshot),
                              .previous = burin_analysis_ref(self->types),
                              .sizes = g_hash_table_ref(self->trial_sizes),
                              .device = self->device ? burin_target_ref(self->device) : NULL,
                              .checks = self->stage == BURIN_CHECKING};
  g_task_set_task_data(task, analysing, NULL);
  g_task_run_in_thread(task, analyse_in_thread);
}

static gboolean
take_snapshot(gpointer data)
{
  BurinDocument *self = data;

  if (!burin_model_prepare_snapshot(self->model, ITEMS_COPIED_IN_A_TURN)) {
    /* Events and frames go before the rest. */
    g_source_set_priority(g_main_current_source(), G_PRIORITY_DEFAULT_IDLE);
    return G_SOURCE_CONTINUE;
  }

  g_autoptr(BurinModel) snapshot = burin_model_snapshot(self->model);

  self->analysis_source = 0;
  self->stage = BURIN_INFERRING;
  run_stage(self, snapshot);
  burin_document_search_scopes(self);
  return G_SOURCE_REMOVE;
}

/* A burst of changes, such as a replay, costs one snapshot. */
void
burin_document_start_analysis(BurinDocument *self)
{
  burin_document_cancel_analysis(self);
  self->stage = BURIN_COPYING;
  self->analysis_source = g_idle_add_full(G_PRIORITY_HIGH, take_snapshot, self, NULL);
}

BurinAnalysis *
burin_document_get_analysis(BurinDocument *self)
{
  return self->analysis;
}

BurinModel *
burin_document_get_analysed_model(BurinDocument *self)
{
  return self->snapshot;
}

gboolean
burin_document_is_analysed(BurinDocument *self)
{
  return self->stage == BURIN_ANALYSED;
}

BurinAnalysis *
burin_document_get_types(BurinDocument *self, BurinModel **snapshot)
{
  *snapshot = self->typed_snapshot;
  return self->types;
}

gboolean
burin_document_has_types(BurinDocument *self)
{
  return self->stage > BURIN_INFERRING;
}

GHashTable *
burin_document_get_trial_sizes(BurinDocument *self)
{
  return self->trial_sizes;
}

static void
put_size(gpointer name, gpointer size, gpointer sizes)
{
  g_hash_table_insert(sizes, g_strdup(name), g_memdup2(size, sizeof(gint64)));
}

/* The table is replaced, as a thread may be reading it. */
void
burin_document_set_trial_size(BurinDocument *self, const char *name, gint64 size)
{
  g_autoptr(GHashTable) old = self->trial_sizes;

  self->trial_sizes = new_sizes();
  g_hash_table_foreach(old, put_size, self->trial_sizes);
  if (size > 0)
    put_size((char *)name, &size, self->trial_sizes);
  else
    g_hash_table_remove(self->trial_sizes, name);
  burin_document_start_analysis(self);
}

BurinTarget *
burin_document_get_device(BurinDocument *self)
{
  return self->device;
}

void
burin_document_set_device(BurinDocument *self, BurinTarget *target)
{
  g_autoptr(BurinTarget) old = self->device;

  self->device = target != NULL ? burin_target_ref(target) : NULL;
  if (old != target)
    burin_document_start_analysis(self);
}

void
burin_document_set_analysis(BurinDocument *self, BurinAnalysis *analysis)
{
  burin_document_cancel_analysis(self);
  self->stage = BURIN_ANALYSED;
  g_clear_object(&self->snapshot);
  self->snapshot = burin_model_snapshot(self->model);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  self->analysis = burin_analysis_ref(analysis);
  set_types(self, analysis, self->snapshot);
}

void
burin_document_init_analysis(BurinDocument *self)
{
  self->analysis_cancellable = g_cancellable_new();
  self->trial_sizes = new_sizes();
}

void
burin_document_clear_analysis(BurinDocument *self)
{
  g_hash_table_unref(self->trial_sizes);
  g_clear_pointer(&self->device, burin_target_unref);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  g_clear_pointer(&self->types, burin_analysis_unref);
  g_clear_object(&self->typed_snapshot);
  g_clear_object(&self->snapshot);
  g_object_unref(self->analysis_cancellable);
}
