/* Reading and writing a document, and the queue of slow jobs. */
#include "document/burin-document-private.h"

#include "edit/commands/burin-edit.h"
#include "edit/files/burin-text-form.h"

#include <glib/gi18n-lib.h>

#define PROGRESS_STEPS 1000

struct _BurinJob {
  char *label;
  BurinJobFunc work;
  BurinJobDoneFunc done;
  gpointer data;
  GDestroyNotify free_data;
  GCancellable *cancellable;
  int progress; /* atomic; negative when unknown */
};

typedef struct {
  char *path;
  GPtrArray *steps; /* scripts to replay on it */
  BurinModel *model;
  BurinAnalysis *analysis;
} Loading;

typedef struct {
  char *path;
  BurinModel *model, *snapshot;
  guint64 state;
  BurinStorage storage;
  GPtrArray *notices;
  BurinFileStamp *stamp;
  BurinJobDoneFunc done;
  gpointer data;
} Saving;

static void start_job(BurinDocument *self);

static void
work_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  BurinJob *job = data;
  GError *error = NULL;

  if (job->work(job, job->data, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void
on_job_done(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinDocument *self = BURIN_DOCUMENT(source);
  BurinJob *job = g_queue_pop_head(&self->jobs);
  g_autoptr(GError) error = NULL;

  g_task_propagate_boolean(G_TASK(result), &error);
  if (!g_queue_is_empty(&self->jobs))
    start_job(self);
  job->done(self, job->data, error);
  g_signal_emit_by_name(self, "state-changed");
  if (job->free_data != NULL)
    job->free_data(job->data);
  g_object_unref(job->cancellable);
  g_free(job->label);
  g_free(job);
}

static void
start_job(BurinDocument *self)
{
  g_autoptr(GTask) task = g_task_new(self, NULL, on_job_done, NULL);

  g_task_set_task_data(task, g_queue_peek_head(&self->jobs), NULL);
  g_task_run_in_thread(task, work_in_thread);
}

void
burin_document_run_job(BurinDocument *self, const char *label, BurinJobFunc work,
                       BurinJobDoneFunc done, gpointer data, GDestroyNotify free_data)
{
  BurinJob *job = g_new(BurinJob, 1);

  *job = (BurinJob){g_strdup(label), work, done, data, free_data, g_cancellable_new(), -1};
  if (self->closed)
    g_cancellable_cancel(job->cancellable);
  g_queue_push_tail(&self->jobs, job);
  if (self->jobs.length == 1)
    start_job(self);
  g_signal_emit_by_name(self, "state-changed");
}

GCancellable *
burin_job_get_cancellable(BurinJob *job)
{
  return job->cancellable;
}

void
burin_job_set_progress(BurinJob *job, double fraction)
{
  g_atomic_int_set(&job->progress, (int)(CLAMP(fraction, 0, 1) * PROGRESS_STEPS));
}

const char *
burin_document_get_job(BurinDocument *self, double *fraction)
{
  BurinJob *job = g_queue_peek_head(&self->jobs);

  if (job != NULL && fraction != NULL)
    *fraction = (double)g_atomic_int_get(&job->progress) / PROGRESS_STEPS;
  return job != NULL ? job->label : NULL;
}

void
burin_document_cancel_job(BurinDocument *self)
{
  BurinJob *job = g_queue_peek_head(&self->jobs);

  if (job != NULL)
    g_cancellable_cancel(job->cancellable);
}

static Loading *
new_loading(const char *path)
{
  Loading *loading = g_new0(Loading, 1);

  loading->path = g_strdup(path);
  loading->steps = g_ptr_array_new_with_free_func(g_free);
  return loading;
}

static void
free_loading(gpointer data)
{
  Loading *loading = data;

  g_clear_pointer(&loading->analysis, burin_analysis_unref);
  g_clear_object(&loading->model);
  g_ptr_array_unref(loading->steps);
  g_free(loading->path);
  g_free(loading);
}

static gboolean
load(Loading *loading, GCancellable *cancellable, GError **error)
{
  loading->model = burin_model_open(loading->path, cancellable, error);
  if (loading->model == NULL)
    return FALSE;
  for (guint i = 0; i < loading->steps->len; i++) {
    if (!burin_edit_apply(loading->model, loading->steps->pdata[i], error)) {
      g_prefix_error(error, _("The model was not reloaded, as edit %u no longer applies: "), i + 1);
      return FALSE;
    }
  }

  g_autoptr(BurinModel) snapshot = burin_model_snapshot(loading->model);

  loading->analysis = burin_analysis_new(snapshot, NULL, NULL, cancellable);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static void
load_in_thread(GTask *task, gpointer source, gpointer loading, GCancellable *cancellable)
{
  GError *error = NULL;

  if (load(loading, cancellable, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

void
burin_document_load_async(const char *path, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, user_data);

  g_task_set_task_data(task, new_loading(path), free_loading);
  g_task_run_in_thread(task, load_in_thread);
}

static void
adopt(BurinDocument *self, Loading *loading)
{
  burin_document_replace_model(self, g_steal_pointer(&loading->model),
                               g_steal_pointer(&loading->analysis));
}

BurinDocument *
burin_document_load_finish(GAsyncResult *result, GError **error)
{
  Loading *loading = g_task_get_task_data(G_TASK(result));

  if (!g_task_propagate_boolean(G_TASK(result), error))
    return NULL;

  BurinDocument *self = g_object_new(BURIN_TYPE_DOCUMENT, NULL);

  burin_document_set_path(self, loading->path);
  /* Writing it back would drop its comments and spell out its expressions. */
  self->read_only = burin_path_is_text_form(loading->path);
  adopt(self, loading);
  return self;
}

static gboolean
reload_in_job(BurinJob *job, gpointer loading, GError **error)
{
  return load(loading, job->cancellable, error);
}

static void
on_reloaded(BurinDocument *self, gpointer loading, const GError *error)
{
  if (error == NULL)
    adopt(self, loading);
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    burin_document_toast(self, "%s", error->message);
}

void
burin_document_reload(BurinDocument *self, gboolean replay)
{
  Loading *loading = new_loading(self->path);
  guint position = burin_model_get_position(self->model);

  for (guint i = MAX(0, burin_model_get_saved_position(self->model)); replay && i < position; i++)
    g_ptr_array_add(loading->steps, g_strdup(burin_model_get_step(self->model, i)));
  burin_document_run_job(self, _("Reloading"), reload_in_job, on_reloaded, loading, free_loading);
}

gboolean
burin_document_has_changed_on_disk(BurinDocument *self)
{
  return self->stamp != NULL && g_queue_is_empty(&self->jobs) &&
         burin_file_stamp_has_changed(self->stamp);
}

void
burin_document_ignore_change_on_disk(BurinDocument *self)
{
  g_clear_pointer(&self->stamp, burin_file_stamp_free);
  if (self->path != NULL)
    self->stamp = burin_file_stamp_new(self->path);
}

static void
free_saving(gpointer data)
{
  Saving *saving = data;

  g_clear_pointer(&saving->stamp, burin_file_stamp_free);
  g_ptr_array_unref(saving->notices);
  g_object_unref(saving->snapshot);
  g_object_unref(saving->model);
  g_free(saving->path);
  g_free(saving);
}

static void
report_bytes(guint64 done, guint64 total, gpointer job)
{
  burin_job_set_progress(job, (double)done / MAX(total, 1));
}

static gboolean
save_in_job(BurinJob *job, gpointer data, GError **error)
{
  Saving *saving = data;
  BurinSaveOptions options = {saving->storage, job->cancellable, report_bytes, job,
                              saving->notices};

  if (!burin_model_write(saving->snapshot, saving->path, &options, error))
    return FALSE;
  saving->stamp = burin_file_stamp_new(saving->path);
  return TRUE;
}

void
burin_document_close(BurinDocument *self)
{
  g_clear_pointer(&self->journal, burin_journal_free);
  if (!self->closed) {
    self->closed = TRUE;
    g_signal_emit_by_name(self, "closed");
  }
  for (GList *l = self->jobs.head; l != NULL; l = l->next) {
    BurinJob *job = l->data;

    if (job->work != save_in_job)
      g_cancellable_cancel(job->cancellable);
  }
}

static void
on_saved(BurinDocument *self, gpointer data, const GError *error)
{
  Saving *saving = data;

  if (error == NULL) {
    burin_document_set_path(self, saving->path);
    g_clear_pointer(&self->stamp, burin_file_stamp_free);
    self->stamp = g_steal_pointer(&saving->stamp);
    self->storage = saving->storage;
    burin_model_mark_saved(saving->model, saving->state);
    if (self->journal != NULL)
      burin_document_keep_journal(self);
    for (guint i = 0; i < saving->notices->len; i++)
      burin_document_toast(self, "%s", (const char *)saving->notices->pdata[i]);
    g_signal_emit_by_name(self, "saved");
  }
  saving->done(self, saving->data, error);
}

void
burin_document_save(BurinDocument *self, const char *path, BurinStorage storage,
                    BurinJobDoneFunc done, gpointer data)
{
  Saving *saving = g_new(Saving, 1);

  /* The weights in memory still say how the first file stored them, so a choice has to last. */
  *saving = (Saving){g_strdup(path),
                     g_object_ref(self->model),
                     burin_model_snapshot(self->model),
                     burin_model_get_state(self->model),
                     storage == BURIN_STORAGE_KEEP ? self->storage : storage,
                     g_ptr_array_new_with_free_func(g_free),
                     .done = done,
                     .data = data};
  burin_document_run_job(self, _("Saving"), save_in_job, on_saved, saving, free_saving);
}
