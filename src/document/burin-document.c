#include "document/burin-document-private.h"

#include "edit/commands/burin-edit.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_TITLE_CHARS 120
#define IDS_PER_MS 300
#define MAX_CHECK_DELAY_MS 60

G_DEFINE_FINAL_TYPE(BurinDocument, burin_document, G_TYPE_OBJECT)

typedef struct {
  BurinModel *snapshot;
  BurinAnalysis *previous;
  GHashTable *sizes;
  gboolean checks;
} Analysing;

static void run_stage(BurinDocument *self, BurinModel *snapshot);

static void
burin_document_dispose(GObject *object)
{
  BurinDocument *self = BURIN_DOCUMENT(object);

  g_cancellable_cancel(self->cancellable);
  g_clear_handle_id(&self->analysis_source, g_source_remove);
  burin_document_close(self);
  g_clear_object(&self->run);
  G_OBJECT_CLASS(burin_document_parent_class)->dispose(object);
}

static void
burin_document_finalize(GObject *object)
{
  BurinDocument *self = BURIN_DOCUMENT(object);

  g_hash_table_unref(self->scopes);
  g_hash_table_unref(self->marks);
  g_hash_table_unref(self->selected);
  g_hash_table_unref(self->trial_sizes);
  g_ptr_array_unref(self->selections);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  g_clear_pointer(&self->stamp, burin_file_stamp_free);
  g_clear_pointer(&self->types, burin_analysis_unref);
  g_clear_object(&self->typed_snapshot);
  g_clear_object(&self->snapshot);
  g_clear_object(&self->model);
  g_object_unref(self->cancellable);
  g_free(self->path);
  g_free(self->title);
  G_OBJECT_CLASS(burin_document_parent_class)->finalize(object);
}

static void
burin_document_class_init(BurinDocumentClass *klass)
{
  static const char *const plain[] = {"changed",       "model-replaced",    "typed",
                                      "analysed",      "selection-changed", "reveal",
                                      "marks-changed", "state-changed",     "saved", "closed"};

  G_OBJECT_CLASS(klass)->dispose = burin_document_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_document_finalize;
  for (guint i = 0; i < G_N_ELEMENTS(plain); i++)
    g_signal_new(plain[i], BURIN_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
  g_signal_new("toast", BURIN_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_STRING);
}

static GHashTable *
new_sizes(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void
burin_document_init(BurinDocument *self)
{
  self->title = g_strdup(_("Untitled"));
  self->cancellable = g_cancellable_new();
  self->trial_sizes = new_sizes();
  self->scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_scopes_free);
  self->marks =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)burin_marks_unref);
  self->selected = g_hash_table_new(NULL, NULL);
  burin_document_reset_selection(self);
}

static void
free_analysing(gpointer data)
{
  Analysing *analysing = data;

  g_object_unref(analysing->snapshot);
  burin_analysis_unref(analysing->previous);
  g_hash_table_unref(analysing->sizes);
  g_free(analysing);
}

static void
analyse_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Analysing *analysing = data;

  g_task_return_pointer(
      task,
      (analysing->checks ? burin_analysis_new : burin_analysis_new_types)(
          analysing->snapshot, analysing->previous, analysing->sizes, cancellable),
      (GDestroyNotify)burin_analysis_unref);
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
  BurinDocument *self = BURIN_DOCUMENT(source);
  g_autoptr(BurinAnalysis) analysis = g_task_propagate_pointer(G_TASK(result), NULL);
  const Analysing *analysing = g_task_get_task_data(G_TASK(result));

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

static void
cancel_analysis(BurinDocument *self)
{
  g_clear_handle_id(&self->analysis_source, g_source_remove);
  g_cancellable_cancel(self->cancellable);
  g_object_unref(self->cancellable);
  self->cancellable = g_cancellable_new();
}

static void
run_stage(BurinDocument *self, BurinModel *snapshot)
{
  g_autoptr(GTask) task = g_task_new(self, self->cancellable, on_analysed, NULL);
  Analysing *analysing = g_new(Analysing, 1);

  *analysing = (Analysing){g_object_ref(snapshot), burin_analysis_ref(self->types),
                           g_hash_table_ref(self->trial_sizes), self->stage == BURIN_CHECKING};
  g_task_set_task_data(task, analysing, free_analysing);
  g_task_run_in_thread(task, analyse_in_thread);
}

static gboolean
take_snapshot(gpointer data)
{
  BurinDocument *self = data;
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(self->model);

  self->analysis_source = 0;
  run_stage(self, snapshot);
  return G_SOURCE_REMOVE;
}

/* A burst of changes, such as a replay, costs one snapshot. */
static void
start_analysis(BurinDocument *self)
{
  cancel_analysis(self);
  self->stage = BURIN_INFERRING;
  self->analysis_source = g_idle_add_full(G_PRIORITY_HIGH, take_snapshot, self, NULL);
}

static void
on_model_changed(BurinDocument *self)
{
  const GError *error = self->journal != NULL ? burin_journal_get_error(self->journal) : NULL;

  if (error != NULL && !self->journal_failed)
    burin_document_toast(self, _("Unsaved edits would not survive a crash. %s"), error->message);
  self->journal_failed |= error != NULL;
  start_analysis(self);
  burin_document_prune_selection(self);
  g_signal_emit_by_name(self, "changed");
  g_signal_emit_by_name(self, "state-changed");
}

void
burin_document_replace_model(BurinDocument *self, BurinModel *model, BurinAnalysis *analysis)
{
  g_autoptr(BurinModel) old = self->model;

  if (old != NULL)
    g_signal_handlers_disconnect_by_data(old, self);
  cancel_analysis(self);
  self->stage = BURIN_ANALYSED;
  self->model = model;
  g_clear_object(&self->snapshot);
  self->snapshot = burin_model_snapshot(model);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  self->analysis = analysis;
  set_types(self, analysis, self->snapshot);
  g_clear_pointer(&self->stamp, burin_file_stamp_free);
  self->stamp = burin_file_stamp_new_for_model(model);
  g_hash_table_remove_all(self->scopes);
  g_hash_table_remove_all(self->marks);
  self->graph_on_view = 0;
  burin_document_reset_selection(self);
  g_signal_connect_object(model, "changed", G_CALLBACK(on_model_changed), self, G_CONNECT_SWAPPED);
  if (old == NULL)
    return;
  if (self->journal != NULL)
    burin_document_keep_journal(self);
  g_signal_emit_by_name(self, "model-replaced");
  g_signal_emit_by_name(self, "selection-changed");
  on_model_changed(self);
}

BurinDocument *
burin_document_new(BurinModel *model)
{
  BurinDocument *self = g_object_new(BURIN_TYPE_DOCUMENT, NULL);
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);

  if (burin_list_length(burin_graph_get_nodes(burin_model_get_graph(model))) > 0)
    burin_model_mark_saved(model, G_MAXUINT64);
  burin_document_replace_model(self, g_object_ref(model),
                               burin_analysis_new(snapshot, NULL, NULL, NULL));

  return self;
}

BurinModel *
burin_document_get_model(BurinDocument *self)
{
  return self->model;
}

const char *
burin_document_get_path(BurinDocument *self)
{
  return self->path;
}

void
burin_document_set_path(BurinDocument *self, const char *path)
{
  char *absolute = path != NULL ? g_canonicalize_filename(path, NULL) : NULL;
  g_autofree char *name =
      path != NULL ? g_filename_display_basename(absolute) : g_strdup(_("Untitled"));

  g_free(self->path);
  g_free(self->title);
  self->path = absolute;
  self->title = burin_text_for_display(name, MAX_TITLE_CHARS);
  self->read_only = FALSE;
}

void
burin_document_set_read_only(BurinDocument *self)
{
  self->read_only = TRUE;
}

gboolean
burin_document_is_read_only(BurinDocument *self)
{
  return self->read_only;
}

void
burin_document_keep_journal(BurinDocument *self)
{
  g_clear_pointer(&self->journal, burin_journal_free);
  self->journal = burin_journal_new(self->model, self->path);
  self->journal_failed = FALSE;
}

gboolean
burin_document_recover(BurinDocument *self, const BurinRecovery *recovery, GError **error)
{
  if (g_strcmp0(recovery->base, recovery->path) != 0) {
    burin_document_set_path(self, recovery->path);
    burin_document_ignore_change_on_disk(self);
  }
  return burin_recovery_replay(recovery, self->model, error);
}

const char *
burin_document_get_title(BurinDocument *self)
{
  return self->title;
}

gboolean
burin_document_is_modified(BurinDocument *self)
{
  return burin_model_is_modified(self->model);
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
  return self->stage != BURIN_INFERRING;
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
  start_analysis(self);
}

BurinScopes *
burin_document_get_scopes(BurinDocument *self, BurinGraph *graph)
{
  if (self->scopes_revision != burin_model_get_revision(self->model))
    g_hash_table_remove_all(self->scopes);
  self->scopes_revision = burin_model_get_revision(self->model);

  BurinScopes *scopes = g_hash_table_lookup(self->scopes, graph);

  if (scopes == NULL)
    g_hash_table_insert(self->scopes, graph, scopes = burin_scopes_new(graph));
  return scopes;
}

gboolean
burin_document_apply(BurinDocument *self, const char *script, GError **error)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);

  if (!burin_edit_apply_with(self->model, script, &(BurinScriptOptions){.notices = notices}, error))
    return FALSE;
  for (guint i = 0; i < notices->len; i++)
    burin_document_toast(self, "%s", (const char *)notices->pdata[i]);
  return TRUE;
}

gboolean
burin_document_try(BurinDocument *self, const char *script)
{
  g_autoptr(GError) error = NULL;

  if (burin_document_apply(self, script, &error))
    return TRUE;
  burin_document_toast(self, "%s", error->message);
  return FALSE;
}

void
burin_document_toast(BurinDocument *self, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  g_autofree char *valid = g_utf8_make_valid(text, -1);

  g_signal_emit_by_name(self, "toast", valid);
}

void
burin_document_set_marks(BurinDocument *self, const char *layer, BurinMarks *marks)
{
  if (marks != NULL)
    g_hash_table_insert(self->marks, g_strdup(layer), burin_marks_ref(marks));
  else if (!g_hash_table_remove(self->marks, layer))
    return;
  g_signal_emit_by_name(self, "marks-changed");
}

static void
merge_layer(gpointer name, gpointer layer, gpointer marks)
{
  burin_marks_merge(marks, layer);
}

BurinMarks *
burin_document_dup_marks(BurinDocument *self)
{
  BurinMarks *marks = burin_marks_new(burin_model_get_n_ids(self->model));
  const BurinSelection *selection = self->selections->pdata[self->current];

  g_hash_table_foreach(self->marks, merge_layer, marks);
  for (guint i = 0; i < selection->ids->len; i++)
    burin_marks_add(marks, g_array_index(selection->ids, guint, i), BURIN_MARK_SELECTED);
  marks->scope = g_strdup(selection->scope);
  for (guint i = 0; i < burin_analysis_get_n_problems(self->analysis); i++) {
    const BurinProblem *problem = burin_analysis_get_problem(self->analysis, i);
    burin_marks_add(marks, problem->node_id != 0 ? problem->node_id : problem->object_id,
                    problem->severity == BURIN_SEVERITY_ERROR ? BURIN_MARK_ERROR
                                                              : BURIN_MARK_WARNING);
  }
  return marks;
}

char *
burin_document_dup_suggested_path(BurinDocument *self, const char *ending)
{
  g_autofree char *stem = g_strdup(self->path != NULL ? self->path : self->title);
  char *dot = strrchr(stem, '.');

  if (dot != NULL && strchr(dot, G_DIR_SEPARATOR) == NULL)
    *dot = '\0';
  return g_strconcat(stem, ending, NULL);
}
