/* Generates with two decoders on a thread, and brings back where they part. */
#include "app/generating/burin-parting-job.h"

#include "document/burin-document-run.h"
#include "edit/files/burin-text-form.h"
#include "generation/burin-parting.h"

#include <glib/gi18n-lib.h>

/* The document's decoder is the first side. */
typedef struct {
  BurinPanel *panel; /* weak */
  BurinPartingFunc done;
  BurinModel *snapshot;
  BurinInputSetup *setup;
  char *own_path, *other_path;
  BurinRuntimeChoice *runtimes[2];
  guint n_tokens;
  BurinParting *parting;
} PartingJob;

static void
free_job(gpointer data)
{
  PartingJob *job = data;

  g_clear_weak_pointer(&job->panel);
  g_object_unref(job->snapshot);
  burin_input_setup_free(job->setup);
  g_free(job->own_path);
  g_free(job->other_path);
  for (int side = 0; side < 2; side++)
    burin_runtime_choice_free(job->runtimes[side]);
  g_clear_pointer(&job->parting, burin_parting_free);
  g_free(job);
}

static BurinGeneration *
start(PartingJob *job, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinModel) model =
      path != NULL ? burin_model_open(path, cancellable, error) : g_object_ref(job->snapshot);

  if (model == NULL)
    return NULL;

  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(job->setup, model);

  return burin_generation_new(model, path != NULL ? path : job->own_path, job->setup, inputs,
                              cancellable, error);
}

static gboolean
work(BurinJob *handle, gpointer data, GError **error)
{
  PartingJob *job = data;
  BurinProfileOptions of_job = burin_job_make_profile_options(handle);
  g_autoptr(BurinGeneration) own = start(job, NULL, of_job.cancellable, error);
  g_autoptr(BurinGeneration) other =
      own != NULL ? start(job, job->other_path, of_job.cancellable, error) : NULL;
  g_autoptr(BurinRuntime) first = burin_runtime_new(job->runtimes[0]);
  g_autoptr(BurinRuntime) second = burin_runtime_new(job->runtimes[1]);

  if (other == NULL)
    return FALSE;
  burin_runtime_set_cancellable(first, of_job.cancellable);
  burin_runtime_set_cancellable(second, of_job.cancellable);
  job->parting = burin_parting_find(
      (BurinGeneration *[]){own, other}, (BurinRuntime *[]){first, second}, job->n_tokens,
      (BurinTokenProgress){of_job.on_progress, of_job.progress_data}, error);
  return job->parting != NULL;
}

static char *
dup_verdict(const PartingJob *job)
{
  g_autofree char *first = job->other_path != NULL
                               ? g_strdup(_("This model"))
                               : burin_runtime_choice_dup_label(job->runtimes[0]);
  g_autofree char *second = job->other_path != NULL
                                ? g_filename_display_name(job->other_path)
                                : burin_runtime_choice_dup_label(job->runtimes[1]);
  g_autofree char *verdict =
      burin_parting_dup_verdict(job->parting, (const char *[]){first, second});
  GString *text = g_string_new(NULL);

  g_string_printf(text, _("Compared with %s"), second);
  g_string_append_printf(text, "\n%s", verdict);
  for (guint i = 0; i < job->parting->notices->len; i++)
    g_string_append_printf(text, "\n%s", (char *)job->parting->notices->pdata[i]);
  return g_string_free(text, FALSE);
}

static void
on_done(BurinDocument *document, gpointer data, const GError *error)
{
  PartingJob *job = data;
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(burin_document_get_model(document));

  if (job->panel == NULL || gtk_widget_get_root(GTK_WIDGET(job->panel)) == NULL ||
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (error != NULL) {
    burin_show_error(GTK_WIDGET(job->panel), _("Cannot Compare the Tokens"), error->message);
  } else if (snapshot != job->snapshot) {
    burin_document_toast(document, _("The model has changed meanwhile. Compare again."));
  } else {
    g_autofree char *verdict = dup_verdict(job);
    job->done(job->panel, verdict, job->parting->has_parted ? job->parting->n_agreed + 1 : 0);
  }
}

void
burin_find_parting(BurinPanel *panel, const char *path, const BurinRuntimeChoice *runtime,
                   guint n_tokens, BurinPartingFunc done)
{
  BurinDocument *document = burin_panel_get_document(panel);
  BurinDocumentRun *run = burin_document_get_run(document);
  const BurinRuntimeChoice *own = burin_document_run_get_runtime(run);
  PartingJob *job = g_new(PartingJob, 1);

  *job = (PartingJob){
      .done = done,
      .snapshot = burin_model_snapshot(burin_document_get_model(document)),
      .setup =
          burin_input_setup_copy(burin_debugger_get_setup(burin_document_run_get_debugger(run))),
      .own_path = g_strdup(burin_document_get_path(document)),
      .other_path = g_strdup(path),
      .runtimes = {burin_runtime_choice_copy(own),
                   burin_runtime_choice_copy(runtime != NULL ? runtime : own)},
      .n_tokens = n_tokens,
  };
  g_set_weak_pointer(&job->panel, panel);
  burin_document_run_job(document, _("Comparing"), work, on_done, job, free_job);
}
