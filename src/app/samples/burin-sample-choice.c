/* Asks for a set of samples, remembers it, and hands it to jobs. */
#include "app/samples/burin-sample-choice.h"

#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

#define N_WORST 50
#define MOST_BYTES_OF_TITLE 24

static BurinInputSetup *
get_setup(BurinDocument *document)
{
  return burin_debugger_get_setup(
      burin_document_run_get_debugger(burin_document_get_run(document)));
}

static void
on_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  const BurinSamplesChosenFunc *chosen = data;
  BurinDocument *document = burin_panel_get_document(panel);
  BurinInputSetup *setup = get_setup(document);

  burin_input_setup_drop_sample(setup);
  g_free(setup->samples);
  setup->samples = g_strdup(path);
  burin_document_run_commit_inputs(burin_document_get_run(document));
  (*chosen)(panel);
}

void
burin_choose_samples(gpointer panel, gboolean wants_folder, BurinSamplesChosenFunc chosen)
{
  burin_choose_file(
      panel, wants_folder ? _("Choose a Folder of Samples") : _("Choose a Text File of Samples"),
      wants_folder ? BURIN_FOLDERS : "*.txt", NULL, on_chosen, g_memdup2(&chosen, sizeof chosen),
      g_free);
}

char *
burin_dup_samples_title(BurinDocument *document)
{
  const char *path = get_setup(document)->samples;

  if (path == NULL || path[0] == '\0')
    return NULL;

  g_autofree char *name = g_filename_display_basename(path);

  return burin_dup_shortened(name, MOST_BYTES_OF_TITLE);
}

BurinInputSetup *
burin_dup_setup_for_samples(BurinDocument *document)
{
  BurinInputSetup *setup = burin_input_setup_copy(get_setup(document));

  burin_input_setup_drop_sample(setup);
  return setup;
}

static void
show_progress(double fraction, gpointer job)
{
  burin_job_set_progress(job, fraction);
}

BurinSampleOptions
burin_job_make_sample_options(BurinJob *job, const BurinInputSetup *setup, const char *model_path)
{
  return (BurinSampleOptions){
      .setup = setup,
      .model_path = model_path,
      .n_worst = N_WORST,
      .cancellable = burin_job_get_cancellable(job),
      .on_progress = show_progress,
      .data = job,
  };
}

static void
pass_on_cancellation(GCancellable *source, gpointer target)
{
  g_cancellable_cancel(target);
}

void
burin_job_cancel_with(BurinJob *job, GCancellable *other)
{
  g_cancellable_connect(other, G_CALLBACK(pass_on_cancellation),
                        g_object_ref(burin_job_get_cancellable(job)), g_object_unref);
}
