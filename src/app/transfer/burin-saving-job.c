/* Carries a save from its file choosers, through a job, to a toast or an error dialog. */
#include "app/transfer/burin-saving-job.h"

#include "app/widgets/burin-widgets.h"
#include "edit/files/burin-name-list.h"

#include <glib/gi18n-lib.h>

/* The chooser that is open, or the job, holds the reference. */
typedef struct {
  BurinSavingJob job;
  BurinDocument *document; /* weak */
  GtkWidget *parent;       /* weak */
  GPtrArray *paths;        /* those chosen so far */
  GPtrArray *notices;
} PendingSave;

static void
clear_pending(gpointer data)
{
  PendingSave *pending = data;

  pending->job.free_data(pending->job.data);
  g_clear_weak_pointer(&pending->document);
  g_clear_weak_pointer(&pending->parent);
  g_ptr_array_unref(pending->paths);
  g_ptr_array_unref(pending->notices);
}

static void
release_pending(gpointer pending)
{
  g_atomic_rc_box_release_full(pending, clear_pending);
}

static void
report_progress(guint64 done, guint64 total, gpointer job)
{
  burin_job_set_progress(job, (double)done / (double)MAX(total, 1));
}

static gboolean
save_files(BurinJob *job, gpointer data, GError **error)
{
  PendingSave *pending = data;
  const BurinSaveOptions options = {
      .cancellable = burin_job_get_cancellable(job),
      .progress = report_progress,
      .progress_data = job,
      .notices = pending->notices,
  };

  return pending->job.save(pending->job.data, (char *const *)pending->paths->pdata, &options,
                           error);
}

static void
on_saved(BurinDocument *document, gpointer data, const GError *error)
{
  PendingSave *pending = data;
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

  if (error != NULL) {
    if (pending->parent != NULL && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      burin_show_error(pending->parent, _("Cannot Export"), error->message);
    return;
  }
  for (guint i = 0; i < pending->paths->len; i++)
    g_ptr_array_add(names, g_filename_display_basename(pending->paths->pdata[i]));

  g_autofree char *list = burin_names_dup_list(names, BURIN_MAX_SAVED_FILES);

  burin_document_toast(document, _("Exported %s."), list);
  for (guint i = 0; i < pending->notices->len; i++)
    burin_document_toast(document, "%s", (char *)pending->notices->pdata[i]);
}

static void go_on(PendingSave *pending);

static void
on_path_chosen(GtkWidget *parent, const char *path, gpointer data)
{
  PendingSave *pending = data;

  g_ptr_array_add(pending->paths, g_strdup(path));
  if (pending->document != NULL)
    go_on(pending);
}

/* A later file is offered in the folder that was chosen for the first. */
static char *
dup_offered_path(PendingSave *pending, const char *ending)
{
  g_autofree char *beside_model = burin_document_dup_suggested_path(pending->document, ending);

  if (pending->paths->len == 0)
    return g_steal_pointer(&beside_model);

  g_autofree char *folder = g_path_get_dirname(pending->paths->pdata[0]);
  g_autofree char *name = g_path_get_basename(beside_model);

  return g_build_filename(folder, name, NULL);
}

static void
go_on(PendingSave *pending)
{
  const BurinSavingJob *job = &pending->job;
  guint next = pending->paths->len;

  if (next == BURIN_MAX_SAVED_FILES || job->files[next].title == NULL) {
    burin_document_run_job(pending->document, _("Exporting"), save_files, on_saved,
                           g_atomic_rc_box_acquire(pending), release_pending);
    return;
  }

  g_autofree char *offered = dup_offered_path(pending, job->files[next].ending);

  burin_choose_file(pending->parent, job->files[next].title, job->patterns, offered, on_path_chosen,
                    g_atomic_rc_box_acquire(pending), release_pending);
}

void
burin_saving_job_start(const BurinSavingJob *job, BurinDocument *document, GtkWidget *parent)
{
  PendingSave *pending = g_atomic_rc_box_new0(PendingSave);

  pending->job = *job;
  pending->paths = g_ptr_array_new_with_free_func(g_free);
  pending->notices = g_ptr_array_new_with_free_func(g_free);
  g_set_weak_pointer(&pending->document, document);
  g_set_weak_pointer(&pending->parent, parent);
  go_on(pending);
  release_pending(pending);
}
