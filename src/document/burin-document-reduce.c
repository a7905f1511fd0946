/* Reduces a snapshot on a thread, and saves the part that is left. */
#include "document/burin-document-reduce.h"

#include "document/burin-document-private.h"
#include "document/burin-document-run.h"
#include "inputs/burin-run-watch.h"
#include "reduce/burin-reducer.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinModel *snapshot;
  BurinInputSetup *setup;
  BurinRuntimeChoice *choices[2];
  BurinTolerance tolerance;
  char *path;
  char *report; /* once the part is written */
  BurinReducedFunc done;
  gpointer data;
  GDestroyNotify free_data;
} ReduceJob;

static void
free_reduce_job(gpointer data)
{
  ReduceJob *job = data;

  g_object_unref(job->snapshot);
  burin_input_setup_free(job->setup);
  for (int side = 0; side < 2; side++)
    g_clear_pointer(&job->choices[side], burin_runtime_choice_free);
  g_free(job->path);
  g_free(job->report);
  job->free_data(job->data);
  g_free(job);
}

static void
show_progress(const BurinReduction *so_far, gpointer handle)
{
  burin_job_set_progress(handle, burin_reduction_get_progress(so_far));
}

static gboolean
reduce(BurinJob *handle, gpointer data, GError **error)
{
  ReduceJob *job = data;
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(job->setup, job->snapshot);

  if (!burin_inputs_check(inputs, error))
    return FALSE;

  g_autoptr(BurinRunRequest) whole = burin_inputs_make_request(inputs, job->snapshot);
  BurinReduceOptions options = {
      .runtimes = {job->choices[0], job->choices[1]},
      .tolerance = job->tolerance,
      .cancellable = burin_job_get_cancellable(handle),
      .on_progress = show_progress,
      .progress_data = handle,
  };
  g_autoptr(BurinReduction) result = burin_reduce(whole, &options, error);

  if (result == NULL ||
      !burin_run_request_save(result->best, job->path, BURIN_STORAGE_EMBED, error))
    return FALSE;

  g_autofree char *name = g_filename_display_basename(job->path);
  g_autofree char *summary = burin_reduction_dup_summary(result, name);
  GString *report = g_string_new(summary);

  for (guint i = 0; i < result->notices->len; i++)
    g_string_append_printf(report, " %s", (char *)result->notices->pdata[i]);
  g_string_append_printf(report, "\n\n%s", result->fault);
  job->report = g_string_free(report, FALSE);
  return TRUE;
}

static void
on_reduced(BurinDocument *document, gpointer data, const GError *error)
{
  ReduceJob *job = data;

  if (document->closed)
    return;
  if (job->report != NULL)
    job->done(document, job->path, TRUE, job->report, job->data);
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    job->done(document, job->path, FALSE, error->message, job->data);
}

void
burin_document_reduce(BurinDocument *self, const char *path, const BurinRuntimeChoice *first,
                      const BurinRuntimeChoice *second, BurinTolerance tolerance,
                      BurinReducedFunc done, gpointer data, GDestroyNotify free_data)
{
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(self));
  ReduceJob *job = g_new(ReduceJob, 1);

  *job = (ReduceJob){
      .snapshot = burin_model_snapshot(burin_document_get_model(self)),
      .setup = burin_input_setup_copy(burin_debugger_get_setup(debugger)),
      .choices = {burin_runtime_choice_copy(first),
                  second != NULL ? burin_runtime_choice_copy(second) : NULL},
      .tolerance = tolerance,
      .path = g_strdup(path),
      .done = done,
      .data = data,
      .free_data = free_data,
  };
  burin_document_run_job(self, _("Reducing. Cancel keeps the best so far"), reduce, on_reduced, job,
                         free_reduce_job);
}
