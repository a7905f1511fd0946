/* Opens and makes the zip archive of an .npz, and reads single members of it. */
#include "io/data/burin-npz-archive.h"

#include "io/burin-output-file.h"
#include "io/data/burin-npy.h"

#include <glib/gi18n-lib.h>

/* Deflate cannot shrink data more than this, so a larger claim is false. */
#define MAX_COMPRESSION 1032
#define EMPTY_ARCHIVE "PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(zip_error_t, zip_error_fini)

static zip_t *
open_source(zip_source_t *source, guint64 size, GError **error)
{
  g_autoptr(zip_t) archive = source != NULL ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
  if (archive == NULL)
    zip_source_free(source);
  if (archive == NULL || size == 0) {
    burin_fail(error, _("it is truncated or not an .npz archive"));
    return NULL;
  }
  return g_steal_pointer(&archive);
}

zip_t *
burin_npz_archive_open(const char *path, guint64 size, GError **error)
{
  g_auto(zip_error_t) failure = {0};
  return open_source(zip_source_file_create(path, 0, -1, &failure), size, error);
}

zip_t *
burin_npz_archive_open_bytes(GBytes *bytes, GError **error)
{
  g_auto(zip_error_t) failure = {0};
  gsize size;
  const void *data = g_bytes_get_data(bytes, &size);
  return open_source(zip_source_buffer_create(data, size, 0, &failure), size, error);
}

char *
burin_npz_archive_dup_name(zip_t *archive, zip_uint64_t index)
{
  const char *member = zip_get_name(archive, index, ZIP_FL_ENC_RAW);
  if (member == NULL || !g_str_has_suffix(member, ".npy"))
    return NULL;
  /* An archive that macOS has made again has such a companion for each file. */
  if (g_str_has_prefix(member, "__MACOSX/") && strstr(member, "/._") != NULL)
    return NULL;
  return g_strndup(member, strlen(member) - strlen(".npy"));
}

static gboolean
read_member(void *out, gsize size, gpointer member, GError **error)
{
  zip_int64_t count = size > 0 ? zip_fread(member, out, size) : 0;
  if (count < 0)
    return burin_fail(error, "%s", zip_file_strerror(member));
  return (gsize)count == size || burin_fail(error, _("it is truncated"));
}

/* @available receives the most that it can hold. */
static zip_file_t *
open_member(zip_t *archive, zip_uint64_t index, guint64 archive_size, guint64 *available,
            GError **error)
{
  zip_stat_t status;
  zip_file_t *member =
      zip_stat_index(archive, index, 0, &status) == 0 ? zip_fopen_index(archive, index, 0) : NULL;
  if (member == NULL)
    burin_fail(error, "%s", zip_strerror(archive));
  else
    *available = MIN(status.size, archive_size * MAX_COMPRESSION);
  return member;
}

static void
name_the_array(zip_t *archive, zip_uint64_t index, GError **error)
{
  g_autofree char *name = burin_npz_archive_dup_name(archive, index);
  g_prefix_error(error, _("array “%s”: "), name);
}

BurinType *
burin_npz_archive_read_type(zip_t *archive, zip_uint64_t index, guint64 archive_size,
                            GError **error)
{
  guint64 available = 0;
  g_autoptr(zip_file_t) member = open_member(archive, index, archive_size, &available, error);
  BurinType *type =
      member != NULL ? burin_npy_decode_type(read_member, member, available, error) : NULL;
  if (type == NULL)
    name_the_array(archive, index, error);
  return type;
}

/* The checksum is verified by the read that meets the end. */
static gboolean
check_sum(zip_file_t *member, GError **error)
{
  char more;
  return zip_fread(member, &more, 1) >= 0 || burin_fail(error, "%s", zip_file_strerror(member));
}

BurinTensor *
burin_npz_archive_read_array(zip_t *archive, zip_uint64_t index, guint64 archive_size,
                             GError **error)
{
  guint64 available = 0;
  g_autoptr(zip_file_t) member = open_member(archive, index, archive_size, &available, error);
  g_autoptr(BurinTensor) tensor =
      member != NULL ? burin_npy_decode(read_member, member, available, error) : NULL;
  if (tensor != NULL && check_sum(member, error))
    return g_steal_pointer(&tensor);
  name_the_array(archive, index, error);
  return NULL;
}

zip_t *
burin_npz_archive_create(const char *path, GError **error)
{
  int code = 0;
  zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, &code);
  if (archive == NULL) {
    g_auto(zip_error_t) failure = {0};
    zip_error_init_with_code(&failure, code);
    burin_fail(error, "%s", zip_error_strerror(&failure));
  }
  return archive;
}

gboolean
burin_npz_archive_add(zip_t *archive, const char *member, zip_source_t *source, GError **error)
{
  /* libzip would cut a longer name short. */
  if (strlen(member) > G_MAXUINT16) {
    zip_source_free(source);
    return burin_fail_with(error, BURIN_ERROR_LIMIT,
                           _("a name is longer than the 64 kB that an .npz allows"));
  }
  zip_int64_t index = source != NULL ? zip_file_add(archive, member, source, 0) : -1;
  if (index < 0) {
    zip_source_free(source);
    return burin_fail(error, "%s", zip_strerror(archive));
  }
  zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  return TRUE;
}

gboolean
burin_npz_archive_write(zip_t **archive, const char *path, GError **error)
{
  /* libzip makes no file for an archive without members. */
  if (zip_get_num_entries(*archive, 0) == 0)
    return burin_write_file(path, EMPTY_ARCHIVE, sizeof EMPTY_ARCHIVE - 1, error);
  if (zip_close(*archive) != 0)
    return burin_fail(error, "%s", zip_strerror(*archive));
  *archive = NULL;
  return TRUE;
}
