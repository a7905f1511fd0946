/* Writes a file beside its target, and puts it in place only when it is whole. */

#include "io/burin-output-file.h"

#include "io/burin-disk-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define BUFFER_SIZE (64 * 1024)
#define MAX_LINKS 40

struct _BurinOutputFile {
  char *path;
  char *target;
  char *temporary; /* NULL while the content has no name */
  int fd;
  gboolean direct;
  gboolean synced;
  int failure;
  guint64 room; /* bytes that the process may still write to this file */
  GByteArray *buffer;
};

gboolean
burin_path_has_extension(const char *path, const char *extension)
{
  gsize length = strlen(path), tail = strlen(extension);
  return length >= tail && g_ascii_strcasecmp(path + length - tail, extension) == 0;
}

char *
burin_output_path_resolve(const char *path)
{
  char *current = g_strdup(path);
  for (int i = 0; i < MAX_LINKS; i++) {
    g_autofree char *link = g_file_read_link(current, NULL);
    if (link == NULL || burin_path_is_blob(link))
      break;
    g_autofree char *folder = g_path_get_dirname(current);
    g_free(current);
    current = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
  }
  return current;
}

static gboolean
report(BurinOutputFile *self, GError **error)
{
  if (self->failure == 0)
    return TRUE;
  g_autofree char *name = g_filename_display_name(self->path);
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(self->failure), _("Cannot write “%s”: %s"),
              name, g_strerror(self->failure));
  return FALSE;
}

static char *
make_temporary_name(const char *target)
{
  g_autofree char *folder = g_path_get_dirname(target);
  return g_strdup_printf("%s/.burin-%08x%08x.part", folder, g_random_int(), g_random_int());
}

static int
open_beside_target(BurinOutputFile *self)
{
#ifdef O_TMPFILE
  /* A file with no name leaves nothing behind when the process is killed. */
  if (access("/proc/self/fd", X_OK) == 0) {
    g_autofree char *folder = g_path_get_dirname(self->target);
    int fd = burin_open(folder, O_TMPFILE | O_WRONLY);
    if (fd >= 0)
      return fd;
  }
#endif
  self->temporary = make_temporary_name(self->target);
  return burin_open(self->temporary, O_CREAT | O_EXCL | O_WRONLY);
}

void
burin_output_file_set_mode(BurinOutputFile *self, guint mode)
{
  fchmod(self->fd, mode & 0777);
}

BurinOutputFile *
burin_output_file_new(const char *path, GError **error)
{
  g_autoptr(BurinOutputFile) self = g_new0(BurinOutputFile, 1);
  self->path = g_strdup(path);
  self->target = burin_output_path_resolve(path);
  self->buffer = g_byte_array_new();
  self->fd = -1;
  self->room = G_MAXUINT64;

  struct stat old;
  gboolean exists = stat(path, &old) == 0;
  self->direct = exists && !S_ISREG(old.st_mode);
  if (self->direct)
    self->fd = burin_open(path, O_WRONLY);
  else if (!exists || access(path, W_OK) == 0)
    self->fd = open_beside_target(self);
  if (self->fd < 0) {
    self->failure = errno;
    report(self, error);
    return NULL;
  }

  /* A write past this limit would not fail, but end the process with a signal. */
  struct rlimit limit;
  if (!self->direct && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    self->room = limit.rlim_cur;

  if (exists && !self->direct) {
    /* Only root may give a file away, and some file systems have no modes. */
    if (fchown(self->fd, old.st_uid, old.st_gid) != 0 &&
        fchown(self->fd, (uid_t)-1, old.st_gid) != 0)
      g_debug("The owner of %s is not kept", path);
    burin_output_file_set_mode(self, old.st_mode);
  }
  return g_steal_pointer(&self);
}

void
burin_output_file_free(BurinOutputFile *self)
{
  if (self->fd >= 0)
    close(self->fd);
  if (self->temporary != NULL)
    g_unlink(self->temporary);
  g_free(self->temporary);
  g_free(self->target);
  g_free(self->path);
  g_byte_array_unref(self->buffer);
  g_free(self);
}

static void
write_all(BurinOutputFile *self, const guint8 *data, gsize size)
{
  if (size > self->room && self->failure == 0)
    self->failure = EFBIG;
  while (size > 0 && self->failure == 0) {
    gssize written = write(self->fd, data, size);
    if (written >= 0) {
      data += written;
      size -= written;
      self->room -= written;
    } else if (errno != EINTR) {
      self->failure = errno;
    }
  }
}

static void
drain(BurinOutputFile *self)
{
  write_all(self, self->buffer->data, self->buffer->len);
  g_byte_array_set_size(self->buffer, 0);
}

gboolean
burin_output_file_write(BurinOutputFile *self, const void *data, gsize size, GError **error)
{
  self->synced = FALSE;
  if (size > BUFFER_SIZE - self->buffer->len)
    drain(self);
  if (size > BUFFER_SIZE)
    write_all(self, data, size);
  else
    g_byte_array_append(self->buffer, data, size);
  return report(self, error);
}

gboolean
burin_output_file_flush(BurinOutputFile *self, GError **error)
{
  drain(self);
  if (self->failure == 0 && !self->direct && !self->synced && fsync(self->fd) != 0 &&
      errno != EINVAL)
    self->failure = errno;
  self->synced = TRUE;
  return report(self, error);
}

char *
burin_output_file_dup_mark(BurinOutputFile *self)
{
  struct stat status = {0};
  fstat(self->fd, &status);
  return burin_status_dup_mark(&status);
}

static gboolean
publish(BurinOutputFile *self)
{
  if (self->temporary == NULL) {
    g_autofree char *descriptor = g_strdup_printf("/proc/self/fd/%d", self->fd);
    self->temporary = make_temporary_name(self->target);
    if (linkat(AT_FDCWD, descriptor, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0)
      return FALSE;
  }
  if (rename(self->temporary, self->target) != 0)
    return FALSE;
  g_clear_pointer(&self->temporary, g_free);

  g_autofree char *folder = g_path_get_dirname(self->target);
  int fd = burin_open(folder, O_RDONLY | O_DIRECTORY);
  if (fd >= 0) {
    fsync(fd);
    close(fd);
  }
  return TRUE;
}

gboolean
burin_output_file_commit(BurinOutputFile *self, GError **error)
{
  if (burin_output_file_flush(self, NULL) && !self->direct && !publish(self))
    self->failure = errno;
  return report(self, error);
}

gboolean
burin_write_file(const char *path, const void *data, gsize size, GError **error)
{
  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  return file != NULL && burin_output_file_write(file, data, size, error) &&
         burin_output_file_commit(file, error);
}

void
burin_remove_tree(const char *path)
{
  g_autoptr(GDir) folder =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    burin_remove_tree(inner);
  }
  g_remove(path);
}
