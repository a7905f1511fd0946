/* Opens files for reading later, and notices when they change underneath. */

#include "io/burin-disk-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/resource.h>
#include <unistd.h>

int
burin_open(const char *path, int flags)
{
  int fd = open(path, flags | O_CLOEXEC, 0666);
  struct rlimit limit;
  if (fd >= 0 || errno != EMFILE || getrlimit(RLIMIT_NOFILE, &limit) != 0)
    return fd;
  /* The limit belongs to the library's host, so it is raised only when the alternative is to fail.
   */
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return open(path, flags | O_CLOEXEC, 0666);
}

gboolean
burin_path_is_blob(const char *path)
{
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(folder);
  return g_str_equal(name, "blobs");
}

gboolean
burin_status_same_file(const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

gboolean
burin_status_same_content(const struct stat *a, const struct stat *b)
{
  return burin_status_same_file(a, b) && a->st_size == b->st_size &&
         a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

char *
burin_status_dup_mark(const struct stat *status)
{
  return g_strdup_printf("%lld:%lld.%09ld", (long long)status->st_size,
                         (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

BurinDiskFile *
burin_disk_file_open(const char *path, GError **error)
{
  g_autoptr(BurinDiskFile) self = g_atomic_rc_box_new0(BurinDiskFile);
  self->path = g_strdup(path);
  self->fd = burin_open(path, O_RDONLY | O_NONBLOCK);
  int failure = 0;
  if (self->fd < 0 || fstat(self->fd, &self->status) != 0)
    failure = errno;
  else if (S_ISDIR(self->status.st_mode))
    failure = EISDIR;
  if (failure != 0) {
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(failure), g_strerror(failure));
    return NULL;
  }
  if (!S_ISREG(self->status.st_mode)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                        _("it is not a regular file"));
    return NULL;
  }
  return g_steal_pointer(&self);
}

BurinDiskFile *
burin_disk_file_ref(BurinDiskFile *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear(gpointer data)
{
  BurinDiskFile *self = data;
  if (self->fd >= 0)
    close(self->fd);
  g_free(self->path);
}

void
burin_disk_file_unref(BurinDiskFile *self)
{
  g_atomic_rc_box_release_full(self, clear);
}

gboolean
burin_disk_file_read(BurinDiskFile *self, guint64 offset, gsize size, void *out, GError **error)
{
  gsize done = 0;
  int failure = 0;
  while (done < size && failure == 0) {
    gssize count = pread(self->fd, (guint8 *)out + done, size - done, (off_t)(offset + done));
    if (count == 0)
      break;
    if (count > 0)
      done += count;
    else if (errno != EINTR)
      failure = errno;
  }

  /* Checked after the read, so that a write that raced with it is noticed too. */
  struct stat now;
  if (failure == 0 && done == size && fstat(self->fd, &now) == 0 &&
      burin_status_same_content(&now, &self->status))
    return TRUE;

  g_autofree char *name = g_filename_display_name(self->path);
  if (failure != 0)
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(failure), _("Cannot read “%s”: %s"), name,
                g_strerror(failure));
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                _("“%s” was changed by another program after it was opened, so the weights in it "
                  "no longer belong to this model. Open the model again."),
                name);
  return FALSE;
}

gboolean
burin_disk_file_is_at(BurinDiskFile *self, const char *path)
{
  struct stat now;
  return stat(path, &now) == 0 && burin_status_same_content(&now, &self->status);
}

void
burin_prefix_open_error(GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot open “%s”: "), name);
}

GBytes *
burin_read_file(const char *path, GError **error)
{
  g_autoptr(GError) failure = NULL;
  g_autoptr(BurinDiskFile) file = NULL;
  struct stat status;
  char *content;
  gsize size;
  if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
    file = burin_disk_file_open(path, &failure);
  if (failure == NULL && g_file_get_contents(path, &content, &size, &failure))
    return g_bytes_new_take(content, size);
  g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}
