/* Writes a file so that its path holds either the old content or all of the new, whatever
 * happens. Everything that Burin saves or exports goes through here. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct _BurinOutputFile BurinOutputFile;

/* An existing file keeps its permissions, and a symbolic link is written through. A device or a
 * pipe is written directly. */
BurinOutputFile *burin_output_file_new(const char *path, GError **error);

/* Discards the content unless it was committed. */
void burin_output_file_free(BurinOutputFile *self);

void burin_output_file_set_mode(BurinOutputFile *self, guint mode);

/* Buffered. A failure is remembered and reported again by every later call, so a caller may
 * pass NULL here and check only the commit. */
gboolean burin_output_file_write(BurinOutputFile *self, const void *data, gsize size,
                                 GError **error);

/* Brings the content to the disk without publishing it, so that a job with several files meets
 * a full disk before it replaces any of them. */
gboolean burin_output_file_flush(BurinOutputFile *self, GError **error);

/* After a flush: the burin_status_dup_mark() that the file will have once it is committed. */
char *burin_output_file_dup_mark(BurinOutputFile *self);

gboolean burin_output_file_commit(BurinOutputFile *self, GError **error);

/* All of the above in one call. */
gboolean burin_write_file(const char *path, const void *data, gsize size, GError **error);

/* The path that writing to `path` replaces. Links into a folder named "blobs" are not followed,
 * since download caches share those files and name them by their checksum. */
char *burin_output_path_resolve(const char *path);

/* Removes a file, or a folder with all that is in it. Links are not followed. */
void burin_remove_tree(const char *path);

/* Whether `path` ends in `extension`, such as ".png", in either case. */
gboolean burin_path_has_extension(const char *path, const char *extension);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinOutputFile, burin_output_file_free)

G_END_DECLS
