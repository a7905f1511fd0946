/* Reads and writes NumPy's .npz archives, and the lists of named values that they hold. */

#include "io/burin-disk-file.h"
#include "io/data/burin-npy.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>
#include <zip.h>

/* Deflate cannot shrink data more than this, so a larger claim is false. */
#define MAX_COMPRESSION 1032
#define EMPTY_ARCHIVE "PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(zip_error_t, zip_error_fini)

static void
named_datum_free(gpointer data)
{
  BurinNamedDatum *named = data;
  g_free(named->name);
  burin_datum_unref(named->datum);
  g_free(named);
}

GPtrArray *
burin_named_data_new(void)
{
  return g_ptr_array_new_with_free_func(named_datum_free);
}

void
burin_named_data_add(GPtrArray *named, const char *name, BurinDatum *datum)
{
  BurinNamedDatum item = {.name = g_strdup(name), .datum = burin_datum_ref(datum)};
  g_ptr_array_add(named, g_memdup2(&item, sizeof item));
}

BurinDatum *
burin_named_data_find(GPtrArray *named, const char *name)
{
  for (guint i = 0; i < named->len; i++) {
    BurinNamedDatum *item = named->pdata[i];
    if (g_str_equal(item->name, name))
      return item->datum;
  }
  return NULL;
}

static gboolean
read_member(void *out, gsize size, gpointer member, GError **error)
{
  zip_int64_t count = size > 0 ? zip_fread(member, out, size) : 0;
  if (count < 0)
    return burin_fail(error, "%s", zip_file_strerror(member));
  return (gsize)count == size || burin_fail(error, _("it is truncated"));
}

static BurinTensor *
read_array(zip_t *archive, const zip_stat_t *status, guint64 archive_size, GError **error)
{
  g_autoptr(zip_file_t) member = zip_fopen_index(archive, status->index, 0);
  if (member == NULL) {
    burin_fail(error, "%s", zip_strerror(archive));
    return NULL;
  }
  g_autoptr(BurinTensor) tensor = burin_npy_decode(
      read_member, member, MIN(status->size, archive_size * MAX_COMPRESSION), error);
  /* The checksum is verified by the read that meets the end. */
  char more;
  if (tensor != NULL && zip_fread(member, &more, 1) < 0) {
    burin_fail(error, "%s", zip_file_strerror(member));
    return NULL;
  }
  return g_steal_pointer(&tensor);
}

static GPtrArray *
read_archive(zip_source_t *source, guint64 size, zip_error_t *failure, GError **error)
{
  g_autoptr(zip_t) archive =
      source != NULL ? zip_open_from_source(source, ZIP_RDONLY, failure) : NULL;
  if (archive == NULL)
    zip_source_free(source);
  if (archive == NULL || size == 0) {
    burin_fail(error, _("it is truncated or not an .npz archive"));
    return NULL;
  }
  g_autoptr(GPtrArray) named = burin_named_data_new();
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
    zip_stat_t status;
    if (zip_stat_index(archive, i, ZIP_FL_ENC_RAW, &status) != 0 ||
        !g_str_has_suffix(status.name, ".npy") || g_str_has_prefix(status.name, "__MACOSX/"))
      continue;
    g_autofree char *name = g_strndup(status.name, strlen(status.name) - strlen(".npy"));
    g_autoptr(BurinTensor) tensor = read_array(archive, &status, size, error);
    if (tensor == NULL) {
      g_prefix_error(error, _("array “%s”: "), name);
      return NULL;
    }
    burin_named_data_add(named, name, BURIN_DATUM(tensor));
  }
  return g_steal_pointer(&named);
}

GPtrArray *
burin_npz_load_bytes(GBytes *bytes, GError **error)
{
  g_auto(zip_error_t) failure = {0};
  gsize size;
  const void *data = g_bytes_get_data(bytes, &size);
  return read_archive(zip_source_buffer_create(data, size, 0, &failure), size, &failure, error);
}

GPtrArray *
burin_npz_load(const char *path, GError **error)
{
  g_auto(zip_error_t) failure = {0};
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, error);
  GPtrArray *named = file != NULL ? read_archive(zip_source_file_create(path, 0, -1, &failure),
                                                 file->status.st_size, &failure, error)
                                  : NULL;
  if (named == NULL)
    burin_prefix_open_error(error, path);
  return named;
}

typedef struct {
  zip_t *archive;
  GPtrArray *pieces; /* GBytes that libzip reads when the archive is closed */
} NpzWriter;

static gboolean
add_tensor(NpzWriter *writer, const char *name, BurinTensor *tensor, GError **error)
{
  GBytes *pieces[2];
  zip_buffer_fragment_t fragments[2];
  if (!burin_npy_encode(tensor, &pieces[0], &pieces[1], error))
    return FALSE;
  for (int i = 0; i < 2; i++) {
    g_ptr_array_add(writer->pieces, pieces[i]);
    fragments[i] = (zip_buffer_fragment_t){(zip_uint8_t *)g_bytes_get_data(pieces[i], NULL),
                                           g_bytes_get_size(pieces[i])};
  }
  /* Values of different graphs may share a name. */
  g_autofree char *member = g_strconcat(name, ".npy", NULL);
  for (guint i = 2; zip_name_locate(writer->archive, member, 0) >= 0; i++) {
    g_free(member);
    member = g_strdup_printf("%s#%u.npy", name, i);
  }
  zip_source_t *source = zip_source_buffer_fragment(writer->archive, fragments, 2, 0);
  zip_int64_t index = source != NULL ? zip_file_add(writer->archive, member, source, 0) : -1;
  if (index < 0) {
    zip_source_free(source);
    return burin_fail(error, "%s", zip_strerror(writer->archive));
  }
  zip_set_file_compression(writer->archive, index, ZIP_CM_STORE, 0);
  return TRUE;
}

/* The values of a sequence of maps with the same keys, a row for each map; else NULL. */
static BurinTensor *
stack_maps(BurinContainer *sequence)
{
  g_autoptr(BurinTensor) table = NULL;
  for (guint i = 0; i < sequence->n_items; i++) {
    if (sequence->items[i]->kind != BURIN_DATUM_MAP)
      return NULL;
    BurinContainer *first = burin_datum_as_container(sequence->items[0]);
    BurinContainer *map = burin_datum_as_container(sequence->items[i]);
    BurinTensor *row = burin_datum_as_tensor(map->items[1]);
    if (row == NULL || !burin_tensor_equal(burin_datum_as_tensor(first->items[0]),
                                           burin_datum_as_tensor(map->items[0])))
      return NULL;
    if (i == 0)
      table = burin_tensor_new(row->dtype, 2, (gint64[]){sequence->n_items, row->count}, NULL);
    if (table == NULL || row->dtype != table->dtype || row->count != table->dims[1])
      return NULL;
    gsize size = row->count * burin_dtype_size(row->dtype);
    memcpy((char *)table->data + i * size, row->data, size);
  }
  return g_steal_pointer(&table);
}

static gboolean
add_datum(NpzWriter *writer, const char *name, BurinDatum *datum, GError **error)
{
  BurinContainer *container = burin_datum_as_container(datum);
  if (container == NULL)
    return add_tensor(writer, name, burin_datum_as_tensor(datum), error);
  if (datum->kind == BURIN_DATUM_OPTIONAL)
    return container->n_items == 0 || add_datum(writer, name, container->items[0], error);

  g_autoptr(BurinTensor) table = datum->kind == BURIN_DATUM_SEQUENCE ? stack_maps(container) : NULL;
  if (datum->kind == BURIN_DATUM_MAP || table != NULL) {
    BurinContainer *map = table != NULL ? burin_datum_as_container(container->items[0]) : container;
    g_autofree char *keys = g_strconcat(name, ".keys", NULL);
    return add_datum(writer, keys, map->items[0], error) &&
           add_datum(writer, name, table != NULL ? BURIN_DATUM(table) : map->items[1], error);
  }
  for (guint i = 0; i < container->n_items; i++) {
    g_autofree char *item = g_strdup_printf("%s[%u]", name, i);
    if (!add_datum(writer, item, container->items[i], error))
      return FALSE;
  }
  return TRUE;
}

/* libzip writes beside the file and renames, so this is atomic too. */
static gboolean
write_archive(GPtrArray *named, const char *path, GError **error)
{
  g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_auto(zip_error_t) failure = {0};
  int code = 0;
  g_autoptr(zip_t) archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, &code);
  if (archive == NULL) {
    zip_error_init_with_code(&failure, code);
    return burin_fail(error, "%s", zip_error_strerror(&failure));
  }
  NpzWriter writer = {.archive = archive, .pieces = pieces};
  for (guint i = 0; i < named->len; i++) {
    BurinNamedDatum *item = named->pdata[i];
    if (!add_datum(&writer, item->name, item->datum, error))
      return FALSE;
  }
  if (pieces->len == 0)
    return burin_write_file(path, EMPTY_ARCHIVE, sizeof EMPTY_ARCHIVE - 1, error);
  if (zip_close(archive) != 0)
    return burin_fail(error, "%s", zip_strerror(archive));
  archive = NULL;
  return TRUE;
}

gboolean
burin_npz_save(GPtrArray *named, const char *path, GError **error)
{
  g_autofree char *target = burin_output_path_resolve(path);
  if (write_archive(named, target, error))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot write “%s”: "), name);
  return FALSE;
}
