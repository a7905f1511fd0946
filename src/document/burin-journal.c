/* Writes a journal, and the models that it needs, on a thread that always takes the latest record.
 */
#include "document/burin-journal.h"

#include "document/burin-journal-folder.h"
#include "edit/files/burin-model-patch.h"
#include "io/burin-output-file.h"
#include "io/onnx/burin-model-file.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

typedef struct {
  char *path;
  char *stamp;
  BurinUnsaved *unsaved;
} JournalRecord;

struct _BurinJournal {
  GObject parent_instance;

  char *file;
  GCancellable *closing;
  GThread *writer; /* started by the first record that has edits */

  GMutex mutex; /* guards this group */
  GCond changed;
  JournalRecord *waiting;
  gboolean is_writing;
  gboolean has_failed;
  BurinRecovery *superseded;
  char *written_stamp; /* that of the journal on disk; NULL while there is none */

  /* The writer's own. */
  int lock;
  GHashTable *kept; /* from each model that is on disk to its number */
  guint last_number;
  BurinModel *patch; /* the latest, and the states that it leads from and to */
  BurinModel *patch_from;
  BurinModel *patch_to;
};

G_DEFINE_FINAL_TYPE(BurinJournal, burin_journal, G_TYPE_OBJECT)

static void
free_record(JournalRecord *record)
{
  g_free(record->path);
  g_free(record->stamp);
  g_clear_pointer(&record->unsaved, burin_unsaved_free);
  g_free(record);
}

static gboolean
make_private_folder(const char *folder, GError **error)
{
  if (g_mkdir_with_parents(folder, 0700) == 0)
    return TRUE;
  return burin_fail(error, _("Cannot make the folder “%s”: %s"), folder, g_strerror(errno));
}

static gboolean
write_private_file(const char *path, const GString *text, GError **error)
{
  g_autoptr(BurinOutputFile) output = burin_output_file_new(path, error);

  if (output == NULL)
    return FALSE;
  burin_output_file_set_mode(output, 0600);
  burin_output_file_write(output, text->str, text->len, NULL);
  return burin_output_file_commit(output, error);
}

/* The words end at the first NULL. */
G_GNUC_NULL_TERMINATED
static void
append_line(GString *text, const char *key, ...)
{
  va_list words;

  va_start(words, key);
  for (const char *word = key; word != NULL; word = va_arg(words, const char *))
    burin_words_append(text, word);
  va_end(words);
  g_string_append_c(text, '\n');
}

/* Writes @model beside the journal unless it is there, and gives its number as a word. */
static char *
keep_model(BurinJournal *self, BurinModel *model, GHashTable *needed, GError **error)
{
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->kept, model));

  if (number == 0) {
    number = ++self->last_number;

    g_autofree char *folder = burin_journal_dup_kept_folder(self->file, number);
    g_autofree char *path = burin_journal_dup_kept_model(self->file, number);
    BurinSaveOptions options = {.cancellable = self->closing, .is_private = TRUE};

    if (!make_private_folder(folder, error) || !burin_model_save(model, path, &options, error)) {
      burin_remove_tree(folder);
      return NULL;
    }
    g_hash_table_insert(self->kept, g_object_ref(model), GUINT_TO_POINTER(number));
  }
  g_hash_table_add(needed, model);
  return g_strdup_printf("%u", number);
}

static void
remove_unneeded(BurinJournal *self, GHashTable *needed)
{
  GHashTableIter iter;
  gpointer model;
  gpointer number;

  g_hash_table_iter_init(&iter, self->kept);
  while (g_hash_table_iter_next(&iter, &model, &number)) {
    if (g_hash_table_contains(needed, model))
      continue;

    g_autofree char *folder = burin_journal_dup_kept_folder(self->file, GPOINTER_TO_UINT(number));

    burin_remove_tree(folder);
    g_hash_table_iter_remove(&iter);
  }
}

static void
forget_patch(BurinJournal *self)
{
  g_clear_object(&self->patch);
  g_clear_object(&self->patch_from);
  g_clear_object(&self->patch_to);
}

/* Each edit after an undo past the save has the same way back, so that is worked out once. */
static void
spell_way_back(BurinJournal *self, BurinUnsaved *unsaved)
{
  if (unsaved->saved != self->patch_from || unsaved->fork != self->patch_to)
    forget_patch(self);
  if (unsaved->fork == NULL)
    return;
  if (self->patch == NULL) {
    g_autoptr(BurinModel) patch = burin_model_patch_new(unsaved->saved, unsaved->fork);

    self->patch = burin_model_snapshot(patch);
    self->patch_from = g_object_ref(unsaved->saved);
    self->patch_to = g_object_ref(unsaved->fork);
  }
  burin_unsaved_add_revert(unsaved, self->patch);
}

static gboolean
append_steps(BurinJournal *self, GString *text, BurinUnsaved *unsaved, GHashTable *needed,
             GError **error)
{
  for (guint i = 0; i < unsaved->steps->len; i++) {
    const BurinUnsavedStep *step = &g_array_index(unsaved->steps, BurinUnsavedStep, i);
    g_autofree char *state = g_strdup_printf("%" G_GUINT64_FORMAT, step->state);

    append_line(text, "step", step->script, state, step->targets, NULL);
    for (guint j = 0; step->imports != NULL && j < burin_imports_get_count(step->imports); j++) {
      g_autofree char *number =
          keep_model(self, burin_imports_get_model(step->imports, j), needed, error);

      if (number == NULL)
        return FALSE;
      append_line(text, "import", burin_imports_get_key(step->imports, j), number,
                  burin_imports_get_mark(step->imports, j), NULL);
    }
  }
  return TRUE;
}

static void
remove_files(BurinJournal *self)
{
  if (self->lock >= 0)
    burin_journal_remove(self->file, self->lock);
  self->lock = -1;
  g_hash_table_remove_all(self->kept);
  forget_patch(self);
}

static gboolean
write_record(BurinJournal *self, JournalRecord *record, GError **error)
{
  BurinUnsaved *unsaved = record->unsaved;
  g_autofree char *folder = g_path_get_dirname(self->file);
  g_autoptr(GString) text = g_string_new(BURIN_JOURNAL_FORMAT_LINE);
  g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);

  if (unsaved == NULL) {
    remove_files(self);
    return TRUE;
  }
  if (!make_private_folder(folder, error))
    return FALSE;
  if (self->lock < 0 && (self->lock = burin_journal_take_lock(self->file)) < 0)
    return burin_fail(error, _("Cannot write “%s”: %s"), self->file, g_strerror(errno));

  if (record->path != NULL)
    append_line(text, "path", record->path, NULL);
  append_line(text, "stamp", record->stamp, NULL);
  if (unsaved->start != NULL) {
    g_autofree char *number = keep_model(self, unsaved->start, needed, error);

    if (number == NULL)
      return FALSE;
    append_line(text, "start", number, NULL);
  }
  burin_unsaved_sum_targets(unsaved);
  spell_way_back(self, unsaved);
  if (!append_steps(self, text, unsaved, needed, error) ||
      !write_private_file(self->file, text, error))
    return FALSE;
  remove_unneeded(self, needed);
  return TRUE;
}

typedef struct {
  GWeakRef journal;
  char *message;
} JournalFailure;

static void
announce_failure(gpointer data)
{
  JournalFailure *failure = data;
  g_autoptr(BurinJournal) self = g_weak_ref_get(&failure->journal);

  if (self != NULL && !g_cancellable_is_cancelled(self->closing))
    g_signal_emit_by_name(self, "failed", failure->message);
  g_weak_ref_clear(&failure->journal);
  g_free(failure->message);
  g_free(failure);
}

/* With the mutex held. */
static void
discard_superseded(BurinJournal *self)
{
  if (self->superseded != NULL)
    burin_recovery_discard(self->superseded);
  g_clear_pointer(&self->superseded, burin_recovery_unref);
}

/* With the mutex held. */
static void
note_outcome(BurinJournal *self, const JournalRecord *record, const GError *error)
{
  if (error == NULL) {
    discard_superseded(self);
    g_free(self->written_stamp);
    self->written_stamp = record->unsaved != NULL ? g_strdup(record->stamp) : NULL;
  } else if (!self->has_failed && !g_cancellable_is_cancelled(self->closing)) {
    JournalFailure *failure = g_new0(JournalFailure, 1);

    g_weak_ref_init(&failure->journal, self);
    failure->message = g_strdup(error->message);
    g_idle_add_once(announce_failure, failure);
  }
  self->has_failed = error != NULL;
}

static gpointer
write_records(gpointer data)
{
  BurinJournal *self = data;

  g_mutex_lock(&self->mutex);
  while (!g_cancellable_is_cancelled(self->closing)) {
    JournalRecord *record = g_steal_pointer(&self->waiting);
    g_autoptr(GError) error = NULL;

    if (record == NULL) {
      g_cond_wait(&self->changed, &self->mutex);
      continue;
    }
    self->is_writing = TRUE;
    g_mutex_unlock(&self->mutex);
    write_record(self, record, &error);
    g_mutex_lock(&self->mutex);
    note_outcome(self, record, error);
    self->is_writing = FALSE;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->mutex);
    free_record(record);
    g_mutex_lock(&self->mutex);
  }
  g_mutex_unlock(&self->mutex);
  return NULL;
}

void
burin_journal_record(BurinJournal *self, const char *path, const char *stamp, BurinUnsaved *unsaved)
{
  if (self->writer == NULL && unsaved == NULL)
    return;

  JournalRecord *record = g_new(JournalRecord, 1);

  *record = (JournalRecord){.path = g_strdup(path),
                            .stamp = g_strdup(stamp != NULL ? stamp : "none"),
                            .unsaved = unsaved};
  g_mutex_lock(&self->mutex);
  g_clear_pointer(&self->waiting, free_record);
  self->waiting = record;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
  if (self->writer == NULL)
    self->writer = g_thread_new("burin-journal", write_records, self);
}

void
burin_journal_supersede(BurinJournal *self, BurinRecovery *recovery)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);

  self->superseded = burin_recovery_ref(recovery);
  if (self->waiting == NULL && !self->is_writing && !self->has_failed)
    discard_superseded(self);
}

/* With the mutex held. */
static void
wait_for_writer(BurinJournal *self)
{
  while ((self->waiting != NULL || self->is_writing) && !g_cancellable_is_cancelled(self->closing))
    g_cond_wait(&self->changed, &self->mutex);
}

gboolean
burin_journal_flush(BurinJournal *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);

  wait_for_writer(self);
  return !self->has_failed;
}

void
burin_journal_note_save(BurinJournal *self, const char *path, const char *const *marks,
                        guint64 state)
{
  g_autofree char *note = burin_journal_dup_save_note(self->file);
  g_autofree char *state_word = g_strdup_printf("%" G_GUINT64_FORMAT, state);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);

  wait_for_writer(self);
  if (self->written_stamp == NULL || g_cancellable_is_cancelled(self->closing))
    return;
  for (; *marks != NULL; marks++)
    append_line(text, "saved", self->written_stamp, path, *marks, state_word, NULL);
  /* A full disk here is no reason to keep the user from saving elsewhere. */
  write_private_file(note, text, NULL);
}

void
burin_journal_close(BurinJournal *self)
{
  g_mutex_lock(&self->mutex);
  g_cancellable_cancel(self->closing);
  discard_superseded(self);
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
  g_clear_pointer(&self->writer, g_thread_join);
  remove_files(self);
}

static void
burin_journal_finalize(GObject *object)
{
  BurinJournal *self = BURIN_JOURNAL(object);

  burin_journal_close(self);
  g_clear_pointer(&self->waiting, free_record);
  g_hash_table_unref(self->kept);
  g_object_unref(self->closing);
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->changed);
  g_free(self->written_stamp);
  g_free(self->file);
  G_OBJECT_CLASS(burin_journal_parent_class)->finalize(object);
}

static void
burin_journal_class_init(BurinJournalClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_journal_finalize;
  g_signal_new("failed", BURIN_TYPE_JOURNAL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_STRING);
}

static void
burin_journal_init(BurinJournal *self)
{
  g_autofree char *folder = burin_journal_folder_dup();
  g_autofree char *id = g_uuid_string_random();

  self->file = g_strconcat(folder, G_DIR_SEPARATOR_S, id, BURIN_JOURNAL_SUFFIX, NULL);
  self->closing = g_cancellable_new();
  self->lock = -1;
  self->kept = g_hash_table_new_full(NULL, NULL, g_object_unref, NULL);
  g_mutex_init(&self->mutex);
  g_cond_init(&self->changed);
}

BurinJournal *
burin_journal_new(void)
{
  return g_object_new(BURIN_TYPE_JOURNAL, NULL);
}
