/* A file held open for reading later. It is read with pread() rather than mapped, so another
 * program that truncates it causes an error and not a signal; and holding it open keeps its
 * content readable after a save has replaced it. */
#pragma once

#include <gio/gio.h>
#include <sys/stat.h>

G_BEGIN_DECLS

typedef struct {
  char *path;
  int fd;
  struct stat status; /* when it was opened */
} BurinDiskFile;

/* These errors give the cause alone, for the caller to say what the file is for. */
BurinDiskFile *burin_disk_file_open(const char *path, GError **error);
BurinDiskFile *burin_disk_file_ref(BurinDiskFile *self);
void burin_disk_file_unref(BurinDiskFile *self);

/* Fails with G_IO_ERROR_WRONG_ETAG once the content may differ from what was opened. */
gboolean burin_disk_file_read(BurinDiskFile *self, guint64 offset, gsize size, void *out,
                              GError **error);

/* Whether `path` leads to this very file, still as it was opened. */
gboolean burin_disk_file_is_at(BurinDiskFile *self, const char *path);

/* Puts “Cannot open “PATH”: ” before a cause. */
void burin_prefix_open_error(GError **error, const char *path);

/* All of a file, or of a pipe. The error is the cause alone. */
GBytes *burin_read_file(const char *path, GError **error);

gboolean burin_status_same_file(const struct stat *a, const struct stat *b);
gboolean burin_status_same_content(const struct stat *a, const struct stat *b);
/* The size and the time of change as one word, which stays the same when the file is moved. */
char *burin_status_dup_mark(const struct stat *status);

/* Whether `path` lies in the blob folder of a download cache. */
gboolean burin_path_is_blob(const char *path);

/* open(), raising the limit on open files if need be: some models have a file for each weight. */
int burin_open(const char *path, int flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinDiskFile, burin_disk_file_unref)

G_END_DECLS
