/* Finds and reads journals of either format, and sweeps away what belongs to none. */
#include "document/burin-recovery.h"

#include "document/burin-journal-folder.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/onnx/burin-file-stamp.h"
#include "io/onnx/burin-model-file.h"

#include <glib/gstdio.h>
#include <unistd.h>

struct _BurinRecovery {
  char *file;
  int lock;
  gint64 time;
  GPtrArray *lines; /* of words */
  gboolean is_format_1;
  char *path;
  char *stamp;
  char *start;       /* the kept model that the steps start from; NULL for the file at @path */
  gboolean is_saved; /* the file has the steps up to @saved_state already */
  guint64 saved_state;
  guint n_taken; /* of the first steps, by earlier recoveries */
};

static void
clear_recovery(gpointer data)
{
  BurinRecovery *self = data;

  if (self->lock >= 0)
    close(self->lock);
  g_clear_pointer(&self->lines, g_ptr_array_unref);
  g_free(self->file);
  g_free(self->path);
  g_free(self->stamp);
  g_free(self->start);
}

BurinRecovery *
burin_recovery_ref(BurinRecovery *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_recovery_unref(BurinRecovery *self)
{
  g_atomic_rc_box_release_full(self, clear_recovery);
}

static GPtrArray *
split_lines(const char *text)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  g_auto(GStrv) texts = g_strsplit(text, "\n", -1);

  for (char **line = texts; *line != NULL; line++) {
    GStrv words = burin_words_split(*line, NULL);

    if (words != NULL)
      g_ptr_array_add(lines, words);
  }
  return lines;
}

static gboolean
is_line(GStrv words, const char *key, guint n_arguments)
{
  return g_strv_length(words) > n_arguments && g_str_equal(words[0], key);
}

static char *
dup_setting(BurinRecovery *self, const char *key)
{
  for (guint i = 0; i < self->lines->len; i++)
    if (is_line(self->lines->pdata[i], key, 1))
      return g_strdup(((GStrv)self->lines->pdata[i])[1]);
  return NULL;
}

static guint64
read_number(const char *word)
{
  return word != NULL ? g_ascii_strtoull(word, NULL, 10) : 0;
}

static char *
dup_mark_now(const char *path)
{
  struct stat status;

  return stat(path, &status) == 0 ? burin_status_dup_mark(&status) : NULL;
}

static void
read_save_note(BurinRecovery *self)
{
  g_autofree char *note = burin_journal_dup_save_note(self->file);
  g_autofree char *text = NULL;

  if (!g_file_get_contents(note, &text, NULL, NULL))
    return;

  g_autoptr(GPtrArray) lines = split_lines(text);

  for (guint i = 0; i < lines->len; i++) {
    GStrv words = lines->pdata[i];

    if (!is_line(words, "saved", 4) || g_strcmp0(words[1], self->stamp) != 0)
      continue;

    g_autofree char *mark = dup_mark_now(words[2]);

    if (g_strcmp0(mark, words[3]) == 0) {
      burin_recovery_set_path(self, words[2]);
      g_clear_pointer(&self->start, g_free);
      self->saved_state = read_number(words[4]);
      self->is_saved = TRUE;
    }
  }
}

static gboolean
is_unsaved_step(BurinRecovery *self, GStrv words)
{
  return is_line(words, "step", 1) &&
         (!self->is_saved || read_number(words[2]) > self->saved_state);
}

/* In release 0.1, dynamic-batch went past every node. A refusal now would lose the later steps. */
static char *
dup_migrated_step(const char *script)
{
  g_autoptr(GRegex) verb =
      g_regex_new("^\\s*dynamic-batch(?=\\s)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

  return g_regex_replace(verb, script, -1, 0, "\\0 --force", 0, NULL);
}

static gboolean
has_something_to_recover(BurinRecovery *self)
{
  for (guint i = 0; i < self->lines->len; i++)
    if (is_unsaved_step(self, self->lines->pdata[i]))
      return TRUE;
  return self->start != NULL;
}

/* FALSE for a format that a later release wrote, which is left for that release. */
static gboolean
read_head(BurinRecovery *self)
{
  g_autofree char *text = NULL;
  GStatBuf status;

  if (g_stat(self->file, &status) != 0 || !g_file_get_contents(self->file, &text, NULL, NULL))
    return FALSE;
  self->is_format_1 = g_str_has_prefix(text, BURIN_JOURNAL_FORMAT_1_LINE);
  if (!self->is_format_1 && !g_str_has_prefix(text, BURIN_JOURNAL_FORMAT_LINE))
    return FALSE;
  self->time = status.st_mtime;
  self->lines = split_lines(text);
  self->path = dup_setting(self, "path");
  self->stamp = dup_setting(self, "stamp");

  g_autofree char *start = dup_setting(self, "start");
  g_autofree char *base = dup_setting(self, "base");

  if (start != NULL) {
    self->start = burin_journal_dup_kept_model(self->file, read_number(start));
  } else if (base != NULL && g_strcmp0(base, self->path) != 0) {
    /* By its name alone, so that it is still found if the user's home has moved. */
    g_autofree char *folder = g_path_get_dirname(self->file);
    g_autofree char *name = g_path_get_basename(base);

    self->start = g_build_filename(folder, name, NULL);
  }
  read_save_note(self);

  g_autofree char *taken_note = burin_journal_dup_taken_note(self->file);
  g_autofree char *taken = NULL;

  g_file_get_contents(taken_note, &taken, NULL, NULL);
  self->n_taken = read_number(taken);
  return TRUE;
}

static int
compare_ages(gconstpointer a, gconstpointer b)
{
  gint64 first = (*(BurinRecovery *const *)a)->time;
  gint64 second = (*(BurinRecovery *const *)b)->time;

  return (first < second) - (first > second);
}

/* Format 1 left the data files of its copies under the names that the model gave them. It is not
 * known whose they are, so they go only when no such journal can be left. */
static void
sweep_strays(const char *folder, GPtrArray *strays, GHashTable *journals)
{
  GHashTableIter iter;
  const char *file;

  g_hash_table_iter_init(&iter, journals);
  while (strays->len > 0 && g_hash_table_iter_next(&iter, (gpointer *)&file, NULL)) {
    g_autofree char *lock = g_strconcat(file, ".lock", NULL);
    g_autofree char *text = NULL;

    if (!g_file_test(lock, G_FILE_TEST_EXISTS))
      continue;
    if (!g_file_get_contents(file, &text, NULL, NULL) ||
        !g_str_has_prefix(text, BURIN_JOURNAL_FORMAT_LINE))
      return;
  }
  for (guint i = 0; i < strays->len; i++) {
    g_autofree char *path = g_build_filename(folder, strays->pdata[i], NULL);

    burin_remove_tree(path);
  }
}

/* NULL if it is in use, is of a later format, or has nothing in it. In the last case it is removed.
 */
static BurinRecovery *
claim(const char *file)
{
  g_autoptr(BurinRecovery) self = g_atomic_rc_box_new0(BurinRecovery);

  self->file = g_strdup(file);
  self->lock = burin_journal_take_lock(file);
  if (self->lock < 0)
    return NULL;
  if (g_file_test(file, G_FILE_TEST_EXISTS)) {
    if (!read_head(self))
      return NULL;
    if (has_something_to_recover(self))
      return g_steal_pointer(&self);
  }
  burin_recovery_discard(self);
  return NULL;
}

GPtrArray *
burin_recoveries_dup(void)
{
  g_autofree char *folder = burin_journal_folder_dup();
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  g_autoptr(GHashTable) journals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) strays = g_ptr_array_new_with_free_func(g_free);

  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    const char *suffix = strstr(name, BURIN_JOURNAL_SUFFIX);

    if (suffix != NULL)
      g_hash_table_add(journals, g_strdup_printf("%s/%.*s" BURIN_JOURNAL_SUFFIX, folder,
                                                 (int)(suffix - name), name));
    else if (name[0] != '.') /* a hidden one is a file that is being written */
      g_ptr_array_add(strays, g_strdup(name));
  }

  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)burin_recovery_unref);
  GHashTableIter iter;
  const char *file;

  g_hash_table_iter_init(&iter, journals);
  while (g_hash_table_iter_next(&iter, (gpointer *)&file, NULL)) {
    BurinRecovery *recovery = claim(file);

    if (recovery != NULL)
      g_ptr_array_add(found, recovery);
  }
  sweep_strays(folder, strays, journals);
  g_ptr_array_sort(found, compare_ages);
  return found;
}

const char *
burin_recovery_get_path(BurinRecovery *self)
{
  return self->path;
}

void
burin_recovery_set_path(BurinRecovery *self, const char *path)
{
  g_free(self->path);
  self->path = g_strdup(path);
}

BurinRecoveryFileState
burin_recovery_check_file(BurinRecovery *self)
{
  if (self->path == NULL || self->start != NULL || self->is_saved)
    return BURIN_RECOVERY_FILE_SAME;
  if (!g_file_test(self->path, G_FILE_TEST_EXISTS))
    return BURIN_RECOVERY_FILE_MISSING;

  g_autoptr(BurinFileStamp) stamp = self->is_format_1
                                        ? burin_file_stamp_new_without_data(self->path)
                                        : burin_file_stamp_new(self->path);
  g_autofree char *now = burin_file_stamp_to_string(stamp);

  return g_strcmp0(now, self->stamp) == 0 ? BURIN_RECOVERY_FILE_SAME : BURIN_RECOVERY_FILE_CHANGED;
}

BurinUnsaved *
burin_recovery_read(BurinRecovery *self, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinUnsaved) unsaved = burin_unsaved_new();
  g_autoptr(BurinImports) imports = NULL; /* of the latest step, unless that is left out */
  guint n_steps = 0;

  if (self->n_taken == 0)
    unsaved->stamp = g_strdup(self->stamp);
  if (self->start != NULL &&
      (unsaved->start = burin_model_load(self->start, cancellable, error)) == NULL)
    return NULL;
  for (guint i = 0; i < self->lines->len; i++) {
    GStrv words = self->lines->pdata[i];

    if (is_line(words, "step", 1))
      g_clear_pointer(&imports, burin_imports_unref);
    if (is_unsaved_step(self, words) && n_steps++ >= self->n_taken) {
      g_autofree char *migrated = self->is_format_1 ? dup_migrated_step(words[1]) : NULL;
      BurinUnsavedStep step = {.script = migrated != NULL ? migrated : words[1],
                               .state = read_number(words[2])};

      step.imports = imports = burin_imports_new();
      /* Once some steps are in the file, it is known to fit the rest. */
      if (is_line(words, "step", 3) && !self->is_saved)
        step.targets = words[3];
      burin_unsaved_add_step(unsaved, step);
    } else if (is_line(words, "import", 2) && imports != NULL) {
      g_autofree char *path = burin_journal_dup_kept_model(self->file, read_number(words[2]));
      g_autoptr(BurinModel) model = burin_model_load(path, cancellable, error);

      if (model == NULL)
        return NULL;
      burin_imports_add(imports, words[1], model, words[3]);
    }
  }
  return g_steal_pointer(&unsaved);
}

void
burin_recovery_set_taken(BurinRecovery *self, guint n_steps)
{
  g_autofree char *note = burin_journal_dup_taken_note(self->file);
  g_autofree char *text = g_strdup_printf("%u\n", self->n_taken + n_steps);

  g_file_set_contents_full(note, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

void
burin_recovery_discard(BurinRecovery *self)
{
  if (self->lock >= 0)
    burin_journal_remove(self->file, self->lock);
  self->lock = -1;
}
