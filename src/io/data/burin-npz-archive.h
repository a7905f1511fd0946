/* The zip archive of an .npz, for the two files that read and write its members. The errors give
 * the cause alone. */
#pragma once

#include "tensor/burin-type.h"

#include <zip.h>

G_BEGIN_DECLS

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)

/* @size is that of the file. */
zip_t *burin_npz_archive_open(const char *path, guint64 size, GError **error);
/* It borrows @bytes. */
zip_t *burin_npz_archive_open_bytes(GBytes *bytes, GError **error);
/* The name of the array that member @index is, or NULL if it is something else. */
char *burin_npz_archive_dup_name(zip_t *archive, zip_uint64_t index);
BurinType *burin_npz_archive_read_type(zip_t *archive, zip_uint64_t index, guint64 archive_size,
                                       GError **error);
BurinTensor *burin_npz_archive_read_array(zip_t *archive, zip_uint64_t index, guint64 archive_size,
                                          GError **error);

/* libzip writes beside the file and renames, so this is atomic. */
zip_t *burin_npz_archive_create(const char *path, GError **error);
/* Takes over @source, which may be NULL after a failure. @member includes the ".npy". */
gboolean burin_npz_archive_add(zip_t *archive, const char *member, zip_source_t *source,
                               GError **error);
/* Only now are the sources read. If it succeeds, the archive may be gone and *@archive NULL. */
gboolean burin_npz_archive_write(zip_t **archive, const char *path, GError **error);

G_END_DECLS
