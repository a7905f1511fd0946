/* Runs a document's slow work on threads: in each of its two lanes, one job at a time and in order.
 */
#include "document/burin-document-private.h"

#define PROGRESS_STEPS 1000

struct _BurinJob {
  BurinDocument *document; /* a reference, which is dropped on the main thread */
  BurinJobSteps steps;
  gpointer data;
  char *label;
  GCancellable *cancellable;
  int progress; /* atomic; negative when unknown */
  gboolean is_running;
  gboolean is_abandoned; /* it has left its lane, and its work is winding down */
};

static GQueue *
get_lane(BurinDocument *self, BurinJobKind kind)
{
  return kind == BURIN_JOB_SIDE ? &self->side_jobs : &self->own_jobs;
}

static void
free_job(BurinJob *job)
{
  if (job->steps.free_data != NULL)
    job->steps.free_data(job->data);
  g_object_unref(job->cancellable);
  g_object_unref(job->document);
  g_free(job->label);
  g_free(job);
}

static void
work_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  BurinJob *job = data;
  GError *error = NULL;

  if (job->steps.work(job, job->data, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void on_work_done(GObject *source, GAsyncResult *result, gpointer data);

static void
start_next(GQueue *lane)
{
  BurinJob *job = g_queue_peek_head(lane);

  if (job == NULL || job->is_running)
    return;

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_work_done, job);

  job->is_running = TRUE;
  if (job->steps.prepare != NULL)
    job->steps.prepare(job->document, job->data);
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, work_in_thread);
}

/* The job leaves its lane before @done, and the next starts only after it, on its result. */
static void
finish(BurinJob *job, const GError *error)
{
  GQueue *lane = get_lane(job->document, job->steps.kind);

  g_queue_remove(lane, job);
  job->steps.done(job->document, job->data, error);
  start_next(lane);
  g_signal_emit_by_name(job->document, "state-changed");
}

/* The edits that wait hold ids of the present model, so they go before a reload. */
static void
start_over(BurinJob *job)
{
  GQueue *lane = get_lane(job->document, job->steps.kind);
  BurinJob *last_edit = burin_document_find_job(job->document, BURIN_JOB_EDIT);

  job->is_running = FALSE;
  g_atomic_int_set(&job->progress, -1);
  if (job->steps.kind == BURIN_JOB_RELOAD && last_edit != NULL) {
    g_queue_remove(lane, job);
    g_queue_insert_after(lane, g_queue_find(lane, last_edit), job);
  }
  start_next(lane);
}

static void
on_work_done(GObject *source, GAsyncResult *result, gpointer data)
{
  BurinJob *job = data;
  g_autoptr(GError) error = NULL;

  g_task_propagate_boolean(G_TASK(result), &error);
  if (job->is_abandoned) {
    free_job(job);
  } else if (job->steps.is_outdated != NULL && job->steps.is_outdated(job->document, job->data)) {
    start_over(job);
  } else {
    finish(job, error);
    free_job(job);
  }
}

void
burin_document_add_job(BurinDocument *self, const char *label, const BurinJobSteps *steps,
                       gpointer data)
{
  BurinJob *job = g_new(BurinJob, 1);
  GQueue *lane = get_lane(self, steps->kind);

  *job = (BurinJob){.document = g_object_ref(self),
                    .steps = *steps,
                    .data = data,
                    .label = g_strdup(label),
                    .cancellable = g_cancellable_new(),
                    .progress = -1};
  if (self->closed)
    g_cancellable_cancel(job->cancellable);
  g_queue_push_tail(lane, job);
  start_next(lane);
  g_signal_emit_by_name(self, "state-changed");
}

void
burin_document_run_job(BurinDocument *self, const char *label, BurinJobFunc work,
                       BurinJobDoneFunc done, gpointer data, GDestroyNotify free_data)
{
  BurinJobSteps steps = {
      .kind = BURIN_JOB_SIDE, .work = work, .done = done, .free_data = free_data};

  burin_document_add_job(self, label, &steps, data);
}

BurinJob *
burin_document_find_job(BurinDocument *self, BurinJobKind kind)
{
  for (GList *link = get_lane(self, kind)->tail; link != NULL; link = link->prev)
    if (((BurinJob *)link->data)->steps.kind == kind)
      return link->data;
  return NULL;
}

BurinJob *
burin_document_find_edit_job(BurinDocument *self, GEqualFunc equals, gconstpointer wanted)
{
  for (GList *link = self->own_jobs.tail; link != NULL; link = link->prev) {
    BurinJob *job = link->data;

    if (job->steps.kind == BURIN_JOB_EDIT && equals(job->data, wanted))
      return job;
  }
  return NULL;
}

gboolean
burin_document_is_running(BurinDocument *self, BurinJobKind kind)
{
  const BurinJob *job = g_queue_peek_head(get_lane(self, kind));

  return job != NULL && job->steps.kind == kind;
}

void
burin_document_stop_job(BurinDocument *self, BurinJob *job)
{
  g_autoptr(GError) error = NULL;

  g_cancellable_cancel(job->cancellable);
  /* The others write files or share their data, so they have to be waited for. */
  if (job->steps.kind != BURIN_JOB_EDIT && job->steps.kind != BURIN_JOB_RELOAD)
    return;
  job->is_abandoned = TRUE;
  g_cancellable_set_error_if_cancelled(job->cancellable, &error);
  finish(job, error);
  if (!job->is_running)
    free_job(job);
}

void
burin_document_stop_jobs(BurinDocument *self, BurinJobKind kind)
{
  BurinJob *job;

  if (kind == BURIN_JOB_SIDE) {
    for (GList *link = self->side_jobs.head; link != NULL; link = link->next)
      burin_document_stop_job(self, link->data);
    return;
  }
  g_assert(kind != BURIN_JOB_SAVE);
  /* The latest first, so that none starts in vain. */
  while ((job = burin_document_find_job(self, kind)) != NULL)
    burin_document_stop_job(self, job);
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

void
burin_job_report_progress(double fraction, gpointer job)
{
  burin_job_set_progress(job, fraction);
}

static BurinJob *
get_shown_job(BurinDocument *self)
{
  return g_queue_peek_head(g_queue_is_empty(&self->own_jobs) ? &self->side_jobs : &self->own_jobs);
}

const char *
burin_document_get_job(BurinDocument *self, double *fraction)
{
  BurinJob *job = get_shown_job(self);

  if (job == NULL)
    return NULL;
  if (fraction != NULL)
    *fraction = (double)g_atomic_int_get(&job->progress) / PROGRESS_STEPS;
  return job->label;
}

void
burin_document_cancel_job(BurinDocument *self)
{
  BurinJob *job = get_shown_job(self);

  if (job != NULL)
    burin_document_stop_job(self, job);
}
