/* A journal is lines of quoted words: "burin-journal 1", then "path", "base", "stamp" and each
 * "step". Beside it lies a lock that its program holds, and at times a copy of the model. */
#include "document/burin-journal.h"

#include "analysis/burin-versions.h"
#include "edit/commands/burin-edit.h"
#include "io/onnx/burin-model-file.h"
#include "io/burin-output-file.h"
#include "ops/schema/burin-signature.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define FORMAT_LINE "burin-journal 1"
#define SUFFIX ".journal"

struct _BurinJournal {
  BurinModel *model;
  gulong handler;
  char *path, *stamp, *file;
  int lock;
  int base_position;    /* where in the history the steps begin; -1 if nowhere */
  guint n_copies, copy; /* which copy of the model they apply to; 0 for the file at @path */
  GThreadPool *writer;
  GCancellable *closing;
  GMutex mutex;
  GError *latest_error; /* the writer's, under @mutex */
  GError *error;
};

typedef struct {
  char *text; /* NULL to remove the journal */
  guint copy;
  BurinModel *snapshot; /* to be saved as that copy first */
} Job;

static char *
dup_folder(void)
{
  return g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
}

static char *
dup_stamp(const char *path)
{
  GStatBuf status;
  if (!path || g_stat(path, &status) != 0)
    return g_strdup("none");
  return g_strdup_printf("%lld:%lld.%09ld", (long long)status.st_size,
                         (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static char *
dup_copy_path(const char *file, guint copy)
{
  return g_strdup_printf("%s.%u.onnx", file, copy);
}

/* Removes the copies beside the journal, with their data files, apart from the copy @kept. */
static void
remove_copies(const char *file, guint kept)
{
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *prefix = g_strconcat(file, ".", NULL), *spared = dup_copy_path(file, kept);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_str_has_prefix(path, prefix) && !g_str_has_prefix(path, spared) &&
        !g_str_has_suffix(path, ".lock"))
      g_unlink(path);
  }
}

static void
remove_all(const char *file)
{
  g_autofree char *lock = g_strconcat(file, ".lock", NULL);
  g_unlink(file);
  remove_copies(file, 0);
  g_unlink(lock);
}

/* The descriptor that holds the lock, or -1. */
static int
take_lock(const char *file)
{
  g_autofree char *path = g_strconcat(file, ".lock", NULL);
  int fd = g_open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
    close(fd);
    return -1;
  }
  return fd;
}

static gboolean
write_job(BurinJournal *self, const Job *job, GError **error)
{
  g_autofree char *folder = g_path_get_dirname(self->file);
  g_autofree char *copy = dup_copy_path(self->file, job->copy);
  BurinSaveOptions options = {.cancellable = self->closing};
  if (!job->text) {
    g_unlink(self->file);
    return TRUE;
  }
  g_mkdir_with_parents(folder, 0700);
  if (self->lock < 0)
    self->lock = take_lock(self->file);
  if (job->snapshot && !burin_model_save(job->snapshot, copy, &options, error))
    return FALSE;
  if (job->copy && !g_file_test(copy, G_FILE_TEST_EXISTS))
    return burin_fail(error, _("Cannot keep a copy of the model in “%s”"), folder);
  return burin_write_file(self->file, job->text, strlen(job->text), error);
}

static void
run_job(gpointer data, gpointer journal)
{
  BurinJournal *self = journal;
  g_autofree Job *job = data;
  GError *error = NULL;
  gboolean superseded = !job->snapshot && g_thread_pool_unprocessed(self->writer) > 0;
  if (!superseded && !g_cancellable_is_cancelled(self->closing)) {
    if (write_job(self, job, &error))
      remove_copies(self->file, job->copy);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
    g_clear_error(&self->latest_error);
    self->latest_error = error;
  }
  g_free(job->text);
  g_clear_object(&job->snapshot);
}

static void
add_line(GString *text, const char *key, const char *word)
{
  if (!word)
    return;
  burin_words_append(text, key);
  burin_words_append(text, word);
  g_string_append_c(text, '\n');
}

static void
record(BurinJournal *self)
{
  int position = burin_model_get_position(self->model);
  Job *job = g_new0(Job, 1);
  if (!burin_model_is_modified(self->model)) {
    self->base_position = position;
    self->copy = 0;
    g_thread_pool_push(self->writer, job, NULL);
    return;
  }
  /* Undoing past the base leaves a model that no script leads to. */
  if (position < self->base_position || self->base_position < 0) {
    self->base_position = position;
    self->copy = ++self->n_copies;
    job->snapshot = burin_model_snapshot(self->model);
  }
  GString *text = g_string_new(FORMAT_LINE "\n");
  g_autofree char *copy = self->copy ? dup_copy_path(self->file, self->copy) : NULL;
  add_line(text, "path", self->path);
  add_line(text, "base", copy ? copy : self->path);
  add_line(text, "stamp", copy ? NULL : self->stamp);
  for (int i = self->base_position; i < position; i++)
    add_line(text, "step", burin_model_get_step(self->model, i));
  job->text = g_string_free(text, FALSE);
  job->copy = self->copy;
  g_thread_pool_push(self->writer, job, NULL);
}

BurinJournal *
burin_journal_new(BurinModel *model, const char *path)
{
  BurinJournal *self = g_new0(BurinJournal, 1);
  g_autofree char *folder = dup_folder(), *id = g_uuid_string_random();
  self->model = g_object_ref(model);
  self->path = path ? g_canonicalize_filename(path, NULL) : NULL;
  self->stamp = dup_stamp(path);
  self->file = g_strconcat(folder, G_DIR_SEPARATOR_S, id, SUFFIX, NULL);
  self->lock = -1;
  self->base_position = burin_model_get_saved_position(model);
  self->closing = g_cancellable_new();
  self->writer = g_thread_pool_new(run_job, self, 1, FALSE, NULL);
  self->handler = g_signal_connect_swapped(model, "changed", G_CALLBACK(record), self);
  g_mutex_init(&self->mutex);
  if (burin_model_is_modified(model))
    record(self);
  return self;
}

void
burin_journal_free(BurinJournal *self)
{
  g_signal_handler_disconnect(self->model, self->handler);
  g_cancellable_cancel(self->closing);
  g_thread_pool_free(self->writer, FALSE, TRUE);
  if (self->lock >= 0) {
    remove_all(self->file);
    close(self->lock);
  }
  g_object_unref(self->closing);
  g_object_unref(self->model);
  g_clear_error(&self->latest_error);
  g_clear_error(&self->error);
  g_mutex_clear(&self->mutex);
  g_free(self->path);
  g_free(self->stamp);
  g_free(self->file);
  g_free(self);
}

const GError *
burin_journal_get_error(BurinJournal *self)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  g_clear_error(&self->error);
  self->error = self->latest_error ? g_error_copy(self->latest_error) : NULL;
  return self->error;
}

static void
free_recovery(gpointer data)
{
  BurinRecovery *self = data;
  g_free(self->file);
  g_free(self->path);
  g_free(self->base);
  g_strfreev(self->steps);
  g_free(self);
}

/* NULL for a format that a later release wrote, which is left for that release. */
static BurinRecovery *
read_recovery(const char *file)
{
  g_autofree char *text = NULL;
  if (!g_file_get_contents(file, &text, NULL, NULL) || !g_str_has_prefix(text, FORMAT_LINE "\n"))
    return NULL;
  BurinRecovery *self = g_new0(BurinRecovery, 1);
  g_autoptr(GStrvBuilder) steps = g_strv_builder_new();
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = burin_words_split(*line, NULL);
    if (!words || g_strv_length(words) != 2)
      continue;
    if (g_str_equal(words[0], "step")) {
      g_strv_builder_add(steps, words[1]);
    } else if (g_str_equal(words[0], "path") && !self->path) {
      self->path = g_strdup(words[1]);
    } else if (g_str_equal(words[0], "base") && !self->base) {
      self->base = g_strdup(words[1]);
    } else if (g_str_equal(words[0], "stamp")) {
      g_autofree char *stamp = dup_stamp(self->base);
      self->model_changed = !g_str_equal(stamp, words[1]);
    }
  }
  self->file = g_strdup(file);
  self->steps = g_strv_builder_end(steps);
  return self;
}

static gint64
get_time(const BurinRecovery *recovery)
{
  GStatBuf status;
  return g_stat(recovery->file, &status) == 0 ? status.st_mtime : 0;
}

static int
compare_ages(gconstpointer a, gconstpointer b)
{
  gint64 first = get_time(*(BurinRecovery **)a), second = get_time(*(BurinRecovery **)b);
  return (first < second) - (first > second);
}

GPtrArray *
burin_recoveries_dup(void)
{
  GPtrArray *found = g_ptr_array_new_with_free_func(free_recovery);
  g_autofree char *folder = dup_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *file = g_build_filename(folder, name, NULL);
    int lock = g_str_has_suffix(name, SUFFIX) ? take_lock(file) : -1;
    if (lock < 0)
      continue;
    BurinRecovery *recovery = read_recovery(file);
    if (recovery)
      g_ptr_array_add(found, recovery);
    close(lock);
  }
  g_ptr_array_sort(found, compare_ages);
  return found;
}

gboolean
burin_recovery_replay(const BurinRecovery *self, BurinModel *model, GError **error)
{
  /* A copy kept aside differs from the saved file even before any step. */
  if (g_strcmp0(self->base, self->path) != 0)
    burin_model_mark_saved(model, G_MAXUINT64);
  for (char **step = self->steps; *step; step++) {
    if (!burin_edit_apply(model, *step, error)) {
      g_prefix_error(error, _("Edit %d of %u: "), (int)(step - self->steps) + 1,
                     g_strv_length(self->steps));
      return FALSE;
    }
  }
  return TRUE;
}

void
burin_recovery_discard(const BurinRecovery *self)
{
  remove_all(self->file);
}
