/* Makes the profiles of a document in jobs, and keeps the latest and its baseline. */
#include "document/burin-document-run-private.h"

#include "edit/files/burin-text-form.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinModel *model; /* the live one, by which to tell a reload */
  guint64 state;
  BurinModel *snapshot;
  BurinInputSetup *setup;
  BurinRuntimeChoice *runtime;
  guint repeat;
  guint n_tokens;              /* to generate, or 0 */
  char *path, *optimized_path; /* to read, or NULL */
  BurinProfile *profile;
  BurinProfile *other; /* the one that it will be held against, or NULL */
  BurinProfileDifference *difference;
  guint culprit_id;
} ProfileJob;

static ProfileJob *
profile_job_new(BurinDocumentRun *self, BurinProfile *other)
{
  BurinModel *model = burin_document_get_model(self->document);
  ProfileJob *job = g_new(ProfileJob, 1);

  *job = (ProfileJob){
      .model = g_object_ref(model),
      .state = burin_model_get_state(model),
      .snapshot = burin_model_snapshot(model),
      .setup = burin_input_setup_copy(burin_debugger_get_setup(self->debugger)),
      .runtime = burin_runtime_choice_copy(self->runtime),
      .other = other != NULL ? burin_profile_ref(other) : NULL,
  };
  return job;
}

static void
free_profile_job(gpointer data)
{
  ProfileJob *job = data;

  g_object_unref(job->model);
  g_object_unref(job->snapshot);
  burin_input_setup_free(job->setup);
  burin_runtime_choice_free(job->runtime);
  g_free(job->path);
  g_free(job->optimized_path);
  g_clear_pointer(&job->profile, burin_profile_unref);
  g_clear_pointer(&job->other, burin_profile_unref);
  g_clear_pointer(&job->difference, burin_profile_difference_free);
  g_free(job);
}

static void
report_progress(double fraction, gpointer handle)
{
  burin_job_set_progress(handle, fraction);
}

BurinProfileOptions
burin_job_make_profile_options(BurinJob *job)
{
  return (BurinProfileOptions){
      .cancellable = burin_job_get_cancellable(job),
      .on_progress = report_progress,
      .progress_data = job,
  };
}

/* Returns whether there is a profile. */
static gboolean
hold_against_baseline(ProfileJob *job)
{
  if (job->profile != NULL && job->other != NULL)
    job->difference = burin_profile_difference_new(job->other, job->profile);
  return job->profile != NULL;
}

static void
measure_generation(ProfileJob *job, const BurinInputs *inputs, const BurinProfileOptions *options,
                   GError **error)
{
  g_free(job->setup->end_tokens);
  job->setup->end_tokens = g_strdup("none");

  g_autoptr(BurinGeneration) generation =
      burin_generation_new(job->snapshot, NULL, job->setup, inputs, options->cancellable, error);

  if (generation != NULL)
    burin_profile_measure_generations(1, &generation, job->n_tokens, options, &job->profile, error);
}

static gboolean
measure(BurinJob *handle, gpointer data, GError **error)
{
  ProfileJob *job = data;
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(job->setup, job->snapshot);
  BurinProfileOptions options = burin_job_make_profile_options(handle);

  options.repeat = job->repeat;
  options.runtime = job->runtime;
  options.n_threads = job->runtime->threads;
  options.culprit = &job->culprit_id;
  if (job->n_tokens > 0)
    measure_generation(job, inputs, &options, error);
  else if (burin_inputs_check(inputs, error))
    job->profile = burin_profile_measure(job->snapshot, inputs, &options, error);
  return hold_against_baseline(job);
}

static gboolean
import(BurinJob *handle, gpointer data, GError **error)
{
  ProfileJob *job = data;
  g_autoptr(BurinModel) optimized = NULL;

  if (job->optimized_path != NULL) {
    optimized = burin_model_open(job->optimized_path, burin_job_get_cancellable(handle), error);
    if (optimized == NULL)
      return FALSE;
  }
  job->profile = burin_profile_import(job->snapshot, job->path, optimized, error);
  return hold_against_baseline(job);
}

static gboolean
load(BurinJob *handle, gpointer data, GError **error)
{
  ProfileJob *job = data;

  job->profile = burin_profile_load(job->path, error);
  if (job->profile != NULL && job->other != NULL)
    job->difference = burin_profile_difference_new(job->profile, job->other);
  return job->profile != NULL;
}

/* Tells of a failure, unless nobody waits for the job any more. */
static gboolean
has_result(BurinDocumentRun *self, const ProfileJob *job, const GError *error)
{
  if (self->is_closed || burin_document_get_model(self->document) != job->model ||
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return FALSE;
  if (error != NULL) {
    burin_document_run_reveal(self, job->culprit_id);
    g_signal_emit_by_name(self, "profile-failed", error->message);
  }
  return error == NULL;
}

static void
take_baseline(BurinDocumentRun *self, BurinProfile *baseline)
{
  g_clear_pointer(&self->baseline, burin_profile_unref);
  self->baseline = baseline;
}

static void
take_difference(BurinDocumentRun *self, BurinProfileDifference *difference)
{
  g_clear_pointer(&self->difference, burin_profile_difference_free);
  self->difference = difference;
}

/* What the next profile will be compared with, or NULL. */
static BurinProfile *
get_next_baseline(BurinDocumentRun *self)
{
  return self->profile != NULL && !self->keeps_baseline ? self->profile : self->baseline;
}

void
burin_document_run_retire_profile(BurinDocumentRun *self)
{
  if (self->profile != NULL && !self->keeps_baseline)
    take_baseline(self, burin_profile_ref(self->profile));
  g_clear_pointer(&self->profile, burin_profile_unref);
  take_difference(self, NULL);
}

static void
on_profile_made(BurinDocument *document, gpointer data, const GError *error)
{
  BurinDocumentRun *self = burin_document_get_run(document);
  ProfileJob *job = data;

  if (!has_result(self, job, error))
    return;
  burin_document_run_retire_profile(self);
  self->profile = g_steal_pointer(&job->profile);
  take_difference(self, g_steal_pointer(&job->difference));
  self->profiled_state = job->state;
  burin_document_run_announce_change(self);
}

static void
on_baseline_loaded(BurinDocument *document, gpointer data, const GError *error)
{
  BurinDocumentRun *self = burin_document_get_run(document);
  ProfileJob *job = data;

  if (!has_result(self, job, error))
    return;
  take_baseline(self, g_steal_pointer(&job->profile));
  take_difference(self, g_steal_pointer(&job->difference));
  self->keeps_baseline = TRUE;
  burin_document_run_announce_change(self);
}

void
burin_document_run_measure_generation(BurinDocumentRun *self, guint repeat, guint n_tokens)
{
  ProfileJob *job = profile_job_new(self, get_next_baseline(self));

  job->repeat = repeat;
  job->n_tokens = n_tokens;
  /* A run beside it would take half of the machine. */
  burin_debugger_pause(self->debugger);
  burin_document_run_job(self->document, _("Measuring"), measure, on_profile_made, job,
                         free_profile_job);
}

void
burin_document_run_measure(BurinDocumentRun *self, guint repeat)
{
  burin_document_run_measure_generation(self, repeat, 0);
}

void
burin_document_run_import_profile(BurinDocumentRun *self, const char *path,
                                  const char *optimized_path)
{
  ProfileJob *job = profile_job_new(self, get_next_baseline(self));

  job->path = g_strdup(path);
  job->optimized_path = g_strdup(optimized_path);
  burin_document_run_job(self->document, _("Importing"), import, on_profile_made, job,
                         free_profile_job);
}

void
burin_document_run_load_baseline(BurinDocumentRun *self, const char *path)
{
  ProfileJob *job = profile_job_new(self, self->profile);

  job->path = g_strdup(path);
  burin_document_run_job(self->document, _("Importing"), load, on_baseline_loaded, job,
                         free_profile_job);
}

void
burin_document_run_keep_baseline(BurinDocumentRun *self, gboolean keeps)
{
  self->keeps_baseline = keeps && self->profile != NULL;
  take_baseline(self, self->keeps_baseline ? burin_profile_ref(self->profile) : NULL);
  burin_document_run_announce_change(self);
}

void
burin_document_run_show_prompt(BurinDocumentRun *self, gboolean shows_prompt)
{
  self->shows_prompt = shows_prompt;
  burin_document_run_announce_change(self);
}

static gboolean
is_prompt_on_show(BurinDocumentRun *self)
{
  return self->shows_prompt && self->profile != NULL && self->profile->prompt != NULL;
}

BurinProfile *
burin_document_run_get_profile(BurinDocumentRun *self)
{
  return is_prompt_on_show(self) ? self->profile->prompt : self->profile;
}

BurinProfile *
burin_document_run_get_baseline(BurinDocumentRun *self)
{
  if (self->baseline == NULL || self->baseline == self->profile)
    return NULL;
  return is_prompt_on_show(self) ? self->baseline->prompt : self->baseline;
}

BurinProfileDifference *
burin_document_run_dup_difference(BurinDocumentRun *self)
{
  BurinProfile *profile = burin_document_run_get_profile(self);
  BurinProfile *baseline = burin_document_run_get_baseline(self);

  if (profile == NULL || baseline == NULL)
    return NULL;
  /* The user may have chosen another baseline while the job ran. */
  if (self->difference == NULL || self->difference->profiles[0] != baseline ||
      self->difference->profiles[1] != profile)
    take_difference(self, burin_profile_difference_new(baseline, profile));
  return burin_profile_difference_copy(self->difference);
}

gboolean
burin_document_run_is_profile_outdated(BurinDocumentRun *self)
{
  return self->profile != NULL &&
         self->profiled_state != burin_model_get_state(burin_document_get_model(self->document));
}
