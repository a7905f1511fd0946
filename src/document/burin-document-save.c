/* Saving a document, and never over a file that the user has not seen or chosen. */
#include "document/burin-document-private.h"

#include "edit/files/burin-text-form.h"

#include <glib/gi18n-lib.h>

G_DEFINE_QUARK(burin_document_error_quark, burin_document_error)

typedef struct {
  char *chosen_path;            /* NULL for the document's own file */
  BurinFileStamp *chosen_stamp; /* of what the user agreed to replace there */
  BurinStorage storage;
  BurinJobDoneFunc done;
  gpointer data;

  /* Taken when its turn comes */
  char *path;
  BurinFileStamp *own_stamp; /* the document's, if @path is its file */
  BurinModel *snapshot;
  guint64 state;
  BurinJournal *journal;

  /* Results */
  GPtrArray *notices;
  GStrv marks;
  BurinFileStamp *new_stamp;
} DocumentSave;

gboolean
burin_document_has_changed_on_disk(BurinDocument *self)
{
  BurinFileStamp *known = self->ignored_stamp != NULL ? self->ignored_stamp : self->stamp;

  /* A save changes the file itself, and makes its own check just before it does. */
  return known != NULL && !burin_document_is_running(self, BURIN_JOB_SAVE) &&
         burin_file_stamp_has_changed(known);
}

void
burin_document_ignore_change_on_disk(BurinDocument *self)
{
  g_clear_pointer(&self->ignored_stamp, burin_file_stamp_unref);
  if (self->path != NULL)
    self->ignored_stamp = burin_file_stamp_new(self->path);
}

static void
free_save(gpointer data)
{
  DocumentSave *save = data;

  g_clear_pointer(&save->chosen_stamp, burin_file_stamp_unref);
  g_clear_pointer(&save->own_stamp, burin_file_stamp_unref);
  g_clear_pointer(&save->new_stamp, burin_file_stamp_unref);
  g_clear_object(&save->snapshot);
  g_clear_object(&save->journal);
  g_ptr_array_unref(save->notices);
  g_strfreev(save->marks);
  g_free(save->chosen_path);
  g_free(save->path);
  g_free(save);
}

static void
prepare_save(BurinDocument *self, gpointer data)
{
  DocumentSave *save = data;

  save->path = g_strdup(save->chosen_path != NULL ? save->chosen_path : self->path);
  if (g_strcmp0(save->path, self->path) == 0)
    save->own_stamp = burin_file_stamp_ref(self->stamp);
  save->snapshot = burin_model_snapshot(self->model);
  save->state = burin_model_get_state(self->model);
  self->state_being_saved = save->state;
  g_set_object(&save->journal, self->journal);
  /* The weights in memory still say how the first file stored them, so a choice has to last. */
  if (save->storage == BURIN_STORAGE_KEEP && !burin_path_is_text_form(save->path))
    save->storage = self->storage;
}

static gboolean
is_unchanged(BurinFileStamp *stamp)
{
  return stamp != NULL && !burin_file_stamp_has_changed(stamp);
}

static gboolean
check_may_replace(DocumentSave *save, GError **error)
{
  if (is_unchanged(save->own_stamp) || is_unchanged(save->chosen_stamp) ||
      !g_file_test(save->path, G_FILE_TEST_IS_REGULAR))
    return TRUE;

  g_autofree char *name = g_filename_display_name(save->path);

  g_set_error(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK,
              _("Another program has changed “%s”. Saving replaces its work."), name);
  return FALSE;
}

/* Writing a large model takes long enough for another program to get in between. */
static gboolean
confirm_save(const char *const *marks, gpointer data, GError **error)
{
  DocumentSave *save = data;

  if (save->journal != NULL)
    burin_journal_note_save(save->journal, save->path, marks, save->state);
  save->marks = g_strdupv((char **)marks);
  return check_may_replace(save, error);
}

static void
report_bytes(guint64 done, guint64 total, gpointer job)
{
  burin_job_set_progress(job, (double)done / MAX(total, 1));
}

/* Another program may have been quicker than the look at what was written. */
static BurinFileStamp *
take_new_stamp(DocumentSave *save)
{
  g_autoptr(BurinFileStamp) stamp = burin_file_stamp_new(save->path);
  g_autofree char *text = burin_file_stamp_to_string(stamp);

  text[strcspn(text, " ")] = '\0';
  if (g_strv_contains((const char *const *)save->marks, text))
    return g_steal_pointer(&stamp);
  return burin_file_stamp_new_unseen(save->path);
}

static gboolean
save_in_job(BurinJob *job, gpointer data, GError **error)
{
  DocumentSave *save = data;
  BurinSaveOptions options = {.storage = save->storage,
                              .cancellable = burin_job_get_cancellable(job),
                              .progress = report_bytes,
                              .progress_data = job,
                              .notices = save->notices,
                              .confirm = confirm_save,
                              .confirm_data = save};

  if (!check_may_replace(save, error) ||
      !burin_model_write(save->snapshot, save->path, &options, error))
    return FALSE;
  save->new_stamp = take_new_stamp(save);
  return TRUE;
}

static void
on_saved(BurinDocument *self, gpointer data, const GError *error)
{
  DocumentSave *save = data;

  if (error == NULL) {
    gboolean is_other_file = g_strcmp0(self->path, save->path) != 0;

    burin_document_set_path(self, save->path);
    g_clear_pointer(&self->stamp, burin_file_stamp_unref);
    g_clear_pointer(&self->ignored_stamp, burin_file_stamp_unref);
    self->stamp = g_steal_pointer(&save->new_stamp);
    self->storage = save->storage;
    g_clear_pointer(&self->partly_recovered, burin_recovery_unref);
    burin_model_mark_saved(self->model, save->state);
    burin_baseline_set(&self->baseline, self->model, save->state, save->snapshot, TRUE);
    burin_document_update_journal(self);
    burin_document_save_arrangement(self, save->snapshot, is_other_file);
    for (guint i = 0; i < save->notices->len; i++)
      burin_document_toast(self, "%s", (const char *)save->notices->pdata[i]);
    g_signal_emit_by_name(self, "saved");
  }
  save->done(self, save->data, error);
}

void
burin_document_save(BurinDocument *self, const char *path, BurinStorage storage,
                    BurinJobDoneFunc done, gpointer data)
{
  static const BurinJobSteps steps = {.kind = BURIN_JOB_SAVE,
                                      .prepare = prepare_save,
                                      .work = save_in_job,
                                      .done = on_saved,
                                      .free_data = free_save};
  DocumentSave *save = g_new0(DocumentSave, 1);

  g_assert(path != NULL || self->path != NULL);
  if (path != NULL) {
    save->chosen_path = g_canonicalize_filename(path, NULL);
    save->chosen_stamp = burin_file_stamp_new_without_data(path);
  }
  save->storage = storage;
  save->notices = g_ptr_array_new_with_free_func(g_free);
  save->done = done;
  save->data = data;
  burin_document_add_job(self, _("Saving"), &steps, save);
}
