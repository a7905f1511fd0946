/* Reading a document's model: to open it, to reload it, and to recover it after a crash. */
#include "document/burin-document-private.h"

#include "edit/files/burin-text-form.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

/* A model that has been read and analysed, off the main thread. */
typedef struct {
  char *path;            /* NULL for a blank model */
  BurinUnsaved *unsaved; /* to be made again on it; may be NULL */

  BurinModel *model;
  BurinModel *start_snapshot; /* from before those edits, if they do not start from the file */
  BurinModel *snapshot;
  BurinAnalysis *analysis;
  BurinFileStamp *stamp;
  GError *replay_error; /* why the edits after the first @n_replayed were not made */
  guint n_replayed;
} ModelLoading;

static void
clear_results(ModelLoading *self)
{
  g_clear_pointer(&self->unsaved, burin_unsaved_free);
  g_clear_pointer(&self->analysis, burin_analysis_unref);
  g_clear_pointer(&self->stamp, burin_file_stamp_unref);
  g_clear_object(&self->snapshot);
  g_clear_object(&self->start_snapshot);
  g_clear_object(&self->model);
  g_clear_error(&self->replay_error);
}

static void
clear_loading(ModelLoading *self)
{
  clear_results(self);
  g_free(self->path);
}

static gboolean
read_model(ModelLoading *self, GCancellable *cancellable, GError **error)
{
  if (self->unsaved != NULL && self->unsaved->start != NULL) {
    self->model = g_object_ref(self->unsaved->start);
    self->start_snapshot = burin_model_snapshot(self->model);
    /* Nothing tells what the file has in common with this model, so a save has to ask. */
    self->stamp = self->path != NULL ? burin_file_stamp_new_unseen(self->path) : NULL;
    return TRUE;
  }
  if (self->path == NULL) {
    self->model = burin_model_new_blank();
    return TRUE;
  }

  g_autoptr(BurinFileStamp) before = burin_file_stamp_new_without_data(self->path);

  self->model = burin_model_open(self->path, cancellable, error);
  if (self->model == NULL)
    return FALSE;
  self->stamp = burin_file_stamp_new_for_model(self->model);
  if (self->stamp == NULL)
    self->stamp = g_steal_pointer(&before);
  return TRUE;
}

/* An edit that fails does not fail this. @options give the cancellable and the progress. */
static gboolean
load(ModelLoading *self, const BurinScriptOptions *options, GError **error)
{
  if (!read_model(self, options->cancellable, error))
    return FALSE;

  /* A kept start is the very model that the steps were made on. */
  gboolean is_from_file = self->stamp != NULL && self->start_snapshot == NULL;
  g_autofree char *stamp = is_from_file ? burin_file_stamp_to_string(self->stamp) : NULL;

  if (self->unsaved != NULL)
    burin_unsaved_replay(self->unsaved, self->model, stamp, options, &self->n_replayed,
                         &self->replay_error);
  self->snapshot = burin_model_snapshot(self->model);
  self->analysis = burin_analysis_new_named(self->snapshot, NULL, NULL, TRUE, options->cancellable);
  return !g_cancellable_set_error_if_cancelled(options->cancellable, error);
}

static void
take_loading(BurinDocument *self, ModelLoading *loading)
{
  gboolean is_on_disk = loading->start_snapshot == NULL;

  if (!is_on_disk)
    burin_model_mark_saved(loading->model, G_MAXUINT64);
  g_clear_pointer(&self->stamp, burin_file_stamp_unref);
  g_clear_pointer(&self->ignored_stamp, burin_file_stamp_unref);
  self->stamp = g_steal_pointer(&loading->stamp);
  self->storage = BURIN_STORAGE_KEEP;
  burin_baseline_set(&self->baseline, loading->model, 0, loading->start_snapshot, is_on_disk);
  burin_document_replace_model(self, loading->model, loading->analysis);
}

static BurinDocument *
new_document(ModelLoading *loading)
{
  BurinDocument *self = g_object_new(BURIN_TYPE_DOCUMENT, NULL);

  burin_document_set_path(self, loading->path);
  /* Writing it back would drop its comments and spell out its expressions. */
  self->read_only = loading->path != NULL && burin_path_is_text_form(loading->path);
  take_loading(self, loading);
  return self;
}

BurinDocument *
burin_document_new_blank(void)
{
  ModelLoading loading = {NULL};

  load(&loading, &(BurinScriptOptions){NULL}, NULL);

  BurinDocument *self = new_document(&loading);

  clear_loading(&loading);
  return self;
}

BurinDocument *
burin_document_new(BurinModel *model)
{
  BurinDocument *self = g_object_new(BURIN_TYPE_DOCUMENT, NULL);
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(model);
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_named(snapshot, NULL, NULL, TRUE, NULL);

  burin_model_mark_saved(model, G_MAXUINT64);
  burin_baseline_set(&self->baseline, model, burin_model_get_state(model), snapshot, FALSE);
  burin_document_replace_model(self, model, analysis);
  return self;
}

typedef struct {
  ModelLoading loading;
  BurinRecovery *recovery; /* may be NULL */
} DocumentOpening;

static void
free_opening(gpointer data)
{
  DocumentOpening *opening = data;

  clear_loading(&opening->loading);
  g_clear_pointer(&opening->recovery, burin_recovery_unref);
  g_free(opening);
}

static void
open_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  DocumentOpening *opening = data;
  GError *error = NULL;

  if (opening->recovery != NULL)
    opening->loading.unsaved = burin_recovery_read(opening->recovery, cancellable, &error);
  if (error == NULL)
    load(&opening->loading, &(BurinScriptOptions){.cancellable = cancellable}, &error);
  if (error == NULL)
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void
start_opening(const char *path, BurinRecovery *recovery, GCancellable *cancellable,
              GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, user_data);
  DocumentOpening *opening = g_new0(DocumentOpening, 1);

  opening->loading.path = g_strdup(path);
  opening->recovery = recovery != NULL ? burin_recovery_ref(recovery) : NULL;
  g_task_set_task_data(task, opening, NULL);
  g_task_run_in_thread(task, open_in_thread);
}

void
burin_document_load_async(const char *path, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  start_opening(path, NULL, cancellable, callback, user_data);
}

/* The opening is freed here and not with its task, which its thread may be the last to hold. */
BurinDocument *
burin_document_load_finish(GAsyncResult *result, GError **error)
{
  DocumentOpening *opening = g_task_get_task_data(G_TASK(result));
  BurinDocument *self = NULL;

  if (g_task_propagate_boolean(G_TASK(result), error))
    self = new_document(&opening->loading);
  free_opening(opening);
  return self;
}

void
burin_document_recover_async(BurinRecovery *recovery, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  start_opening(burin_recovery_get_path(recovery), recovery, cancellable, callback, user_data);
}

BurinDocument *
burin_document_recover_finish(GAsyncResult *result, GError **shortfall, GError **error)
{
  DocumentOpening *opening = g_task_get_task_data(G_TASK(result));
  ModelLoading *loading = &opening->loading;

  if (!g_task_propagate_boolean(G_TASK(result), error)) {
    free_opening(opening);
    return NULL;
  }

  BurinDocument *self = new_document(loading);

  burin_document_keep_journal(self);
  if (loading->replay_error == NULL) {
    burin_journal_supersede(self->journal, opening->recovery);
  } else {
    g_propagate_prefixed_error(shortfall, g_steal_pointer(&loading->replay_error),
                               _("Edit %d of %u: "), (int)loading->n_replayed + 1,
                               loading->unsaved->steps->len);
    /* Each step is to stand in one journal: never in two, and never in none. */
    burin_journal_flush(self->journal);
    burin_recovery_set_taken(opening->recovery, loading->n_replayed);
    self->partly_recovered = burin_recovery_ref(opening->recovery);
  }
  free_opening(opening);
  return self;
}

typedef struct {
  ModelLoading loading;
  gboolean replays;
  guint64 last_discarded; /* if it does not replay: the latest state when it was asked for */
  guint64 state;          /* that the document was in when the work began */
} DocumentReload;

static void
free_reload(gpointer data)
{
  clear_loading(&((DocumentReload *)data)->loading);
  g_free(data);
}

static void
prepare_reload(BurinDocument *self, gpointer data)
{
  DocumentReload *reload = data;

  clear_results(&reload->loading);
  g_free(reload->loading.path);
  reload->loading.path = g_strdup(self->path);
  reload->state = burin_model_get_state(self->model);
  if (reload->replays) {
    reload->loading.unsaved = burin_baseline_dup_unsaved(&self->baseline, self->model);
    reload->loading.unsaved->stamp = burin_file_stamp_to_string(self->stamp);
  } else {
    reload->loading.unsaved =
        burin_baseline_dup_steps_after(&self->baseline, self->model, reload->last_discarded);
  }
}

static gboolean
reload_in_job(BurinJob *job, gpointer data, GError **error)
{
  ModelLoading *loading = &((DocumentReload *)data)->loading;
  BurinScriptOptions options = {.cancellable = burin_job_get_cancellable(job),
                                .progress = burin_job_report_progress,
                                .progress_data = job};

  if (loading->unsaved->start != NULL)
    return burin_fail(error, _("The model was not reloaded, as its edits were not made on this "
                               "file and cannot be made again on it."));
  if (!load(loading, &options, error))
    return FALSE;
  if (loading->replay_error == NULL)
    return TRUE;
  g_propagate_prefixed_error(error, g_steal_pointer(&loading->replay_error),
                             _("The model was not reloaded, as edit %u no longer applies: "),
                             loading->n_replayed + 1);
  return FALSE;
}

static gboolean
is_reload_outdated(BurinDocument *self, gpointer reload)
{
  return ((DocumentReload *)reload)->state != burin_model_get_state(self->model) ||
         burin_document_find_job(self, BURIN_JOB_EDIT) != NULL;
}

static void
on_reloaded(BurinDocument *self, gpointer reload, const GError *error)
{
  if (error == NULL)
    take_loading(self, &((DocumentReload *)reload)->loading);
  else
    burin_document_refuse(self, error);
}

void
burin_document_reload(BurinDocument *self, gboolean replay)
{
  static const BurinJobSteps steps = {.kind = BURIN_JOB_RELOAD,
                                      .prepare = prepare_reload,
                                      .work = reload_in_job,
                                      .is_outdated = is_reload_outdated,
                                      .done = on_reloaded,
                                      .free_data = free_reload};
  DocumentReload *reload = g_new0(DocumentReload, 1);

  g_assert(self->path != NULL);
  burin_document_stop_jobs(self, BURIN_JOB_RELOAD);
  /* With nothing to discard, an undo that comes during the reload is to be kept as well. */
  reload->replays = replay || !burin_document_is_modified(self);
  reload->last_discarded =
      burin_model_get_state_at(self->model, burin_model_get_n_steps(self->model));
  if (!reload->replays)
    burin_document_stop_jobs(self, BURIN_JOB_EDIT);
  burin_document_add_job(self, _("Reloading"), &steps, reload);
}

gboolean
burin_document_can_replay(BurinDocument *self)
{
  return self->baseline.is_on_disk;
}
