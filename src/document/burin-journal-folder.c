/* Names, locks and removes the files of journals. */
#include "document/burin-journal-folder.h"

#include "io/burin-output-file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

char *
burin_journal_folder_dup(void)
{
  return g_build_filename(g_get_user_state_dir(), "burin", "journals", NULL);
}

char *
burin_journal_dup_kept_folder(const char *file, guint number)
{
  return g_strdup_printf("%s.d/%u", file, number);
}

char *
burin_journal_dup_kept_model(const char *file, guint number)
{
  g_autofree char *folder = burin_journal_dup_kept_folder(file, number);

  return g_build_filename(folder, "model.onnx", NULL);
}

char *
burin_journal_dup_save_note(const char *file)
{
  return g_strconcat(file, ".saved", NULL);
}

char *
burin_journal_dup_taken_note(const char *file)
{
  return g_strconcat(file, ".taken", NULL);
}

int
burin_journal_take_lock(const char *file)
{
  g_autofree char *path = g_strconcat(file, ".lock", NULL);
  int lock = g_open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);

  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
    close(lock);
    return -1;
  }
  return lock;
}

void
burin_journal_remove(const char *file, int lock)
{
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *prefix = g_strconcat(file, ".", NULL);
  g_autofree char *lock_path = g_strconcat(file, ".lock", NULL);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

  /* The journal goes first and the lock last, so that an interruption leaves only what the next
   * start sweeps away. */
  g_unlink(file);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (g_str_has_prefix(path, prefix) && !g_str_equal(path, lock_path))
      burin_remove_tree(path);
  }
  g_unlink(lock_path);
  close(lock);
}
