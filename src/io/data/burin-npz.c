/* Reads and writes NumPy's .npz archives, and the lists of named values that they hold. */

#include "io/burin-disk-file.h"
#include "io/data/burin-npy.h"
#include "io/data/burin-npz-archive.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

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

/* @archive may be NULL, after a failure. */
static GPtrArray *
read_archive(zip_t *archive, guint64 size, GError **error)
{
  if (archive == NULL)
    return NULL;
  g_autoptr(GPtrArray) named = burin_named_data_new();
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
    g_autofree char *name = burin_npz_archive_dup_name(archive, i);
    if (name == NULL)
      continue;
    g_autoptr(BurinTensor) tensor = burin_npz_archive_read_array(archive, i, size, error);
    if (tensor == NULL)
      return NULL;
    burin_named_data_add(named, name, BURIN_DATUM(tensor));
  }
  return g_steal_pointer(&named);
}

GPtrArray *
burin_npz_load_bytes(GBytes *bytes, GError **error)
{
  g_autoptr(zip_t) archive = burin_npz_archive_open_bytes(bytes, error);
  return read_archive(archive, g_bytes_get_size(bytes), error);
}

GPtrArray *
burin_npz_load(const char *path, GError **error)
{
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, error);
  guint64 size = file != NULL ? file->status.st_size : 0;
  g_autoptr(zip_t) archive = file != NULL ? burin_npz_archive_open(path, size, error) : NULL;
  GPtrArray *named = read_archive(archive, size, error);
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
  return burin_npz_archive_add(writer->archive, member, source, error);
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

static gboolean
write_archive(GPtrArray *named, const char *path, GError **error)
{
  g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autoptr(zip_t) archive = burin_npz_archive_create(path, error);
  if (archive == NULL)
    return FALSE;
  NpzWriter writer = {.archive = archive, .pieces = pieces};
  for (guint i = 0; i < named->len; i++) {
    BurinNamedDatum *item = named->pdata[i];
    if (!add_datum(&writer, item->name, item->datum, error))
      return FALSE;
  }
  return burin_npz_archive_write(&archive, path, error);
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
