/* Reads and writes an .npz of weights, loading each only while it is needed. */
#include "io/data/burin-weight-formats.h"

#include "io/burin-output-file.h"
#include "io/data/burin-npy.h"
#include "io/data/burin-npz-archive.h"

#include <glib/gi18n-lib.h>

/* What the weights of one file share. */
typedef struct {
  BurinDiskFile *file;
  GMutex mutex; /* libzip lets one thread use an archive at a time */
  zip_t *archive;
} OpenArchive;

static void
clear_open_archive(gpointer data)
{
  OpenArchive *open = data;
  g_clear_pointer(&open->archive, zip_discard);
  g_mutex_clear(&open->mutex);
  burin_disk_file_unref(open->file);
}

static void
release_open_archive(OpenArchive *open)
{
  g_atomic_rc_box_release_full(open, clear_open_archive);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenArchive, release_open_archive)

#define BURIN_TYPE_NPZ_WEIGHT (burin_npz_weight_get_type())
G_DECLARE_FINAL_TYPE(BurinNpzWeight, burin_npz_weight, BURIN, NPZ_WEIGHT, BurinWeight)

struct _BurinNpzWeight {
  BurinWeight parent_instance;
  OpenArchive *open;
  zip_uint64_t index;
};

G_DEFINE_FINAL_TYPE(BurinNpzWeight, burin_npz_weight, BURIN_TYPE_WEIGHT)

static BurinTensor *
burin_npz_weight_load(BurinWeight *weight, GError **error)
{
  BurinNpzWeight *self = BURIN_NPZ_WEIGHT(weight);
  OpenArchive *open = self->open;
  g_mutex_lock(&open->mutex);
  g_autoptr(BurinTensor) tensor =
      burin_npz_archive_read_array(open->archive, self->index, open->file->status.st_size, error);
  g_mutex_unlock(&open->mutex);
  if (tensor == NULL) {
    burin_prefix_open_error(error, open->file->path);
    return NULL;
  }
  /* Reading nothing still tells whether the file has been written over. */
  return burin_disk_file_read(open->file, 0, 0, NULL, error) ? g_steal_pointer(&tensor) : NULL;
}

static void
burin_npz_weight_finalize(GObject *object)
{
  release_open_archive(BURIN_NPZ_WEIGHT(object)->open);
  G_OBJECT_CLASS(burin_npz_weight_parent_class)->finalize(object);
}

static void
burin_npz_weight_class_init(BurinNpzWeightClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_npz_weight_finalize;
  BURIN_WEIGHT_CLASS(klass)->load = burin_npz_weight_load;
}

static void
burin_npz_weight_init(BurinNpzWeight *self)
{
}

GPtrArray *
burin_npz_open_weights(BurinDiskFile *file, GError **error)
{
  g_autoptr(OpenArchive) open = g_atomic_rc_box_new0(OpenArchive);
  open->file = burin_disk_file_ref(file);
  g_mutex_init(&open->mutex);
  open->archive = burin_npz_archive_open(file->path, file->status.st_size, error);
  if (open->archive == NULL)
    return NULL;

  g_autoptr(GPtrArray) named = burin_named_weights_new();
  for (zip_int64_t i = 0; i < zip_get_num_entries(open->archive, 0); i++) {
    g_autofree char *name = burin_npz_archive_dup_name(open->archive, i);
    if (name == NULL)
      continue;
    g_autoptr(BurinType) type =
        burin_npz_archive_read_type(open->archive, i, file->status.st_size, error);
    if (type == NULL)
      return NULL;
    g_autoptr(BurinNpzWeight) weight = g_object_new(BURIN_TYPE_NPZ_WEIGHT, NULL);
    gint64 dims[BURIN_MAX_RANK];
    weight->open = g_atomic_rc_box_acquire(open);
    weight->index = i;
    burin_type_get_fixed(type, dims);
    burin_weight_describe(BURIN_WEIGHT(weight), type->dtype, type->rank, dims, FALSE);
    burin_named_weights_add(named, name, BURIN_WEIGHT(weight));
  }
  return g_steal_pointer(&named);
}

/* A member that libzip opens, reads and closes when its turn comes. */
typedef struct {
  const BurinNamedWeight *item;
  BurinWeightFeed *feed;
  GError **failure;  /* of the whole save */
  GBytes *pieces[2]; /* the header and the data, while it is open */
  guint piece;       /* that is being read, */
  gsize position;    /* and where */
} Member;

/* NumPy pads its strings with NULs, and drops all of those at the end when it reads one. */
static gboolean
check_strings(const char *name, BurinTensor *tensor, GError **error)
{
  for (gint64 i = 0; tensor->dtype == BURIN_DTYPE_STRING && i < tensor->count; i++) {
    const BurinString *string = burin_tensor_get_string(tensor, i);
    if (string->length > 0 && string->text[string->length - 1] == '\0')
      return burin_fail(error, _("a string of “%s” ends in a NUL, which NumPy would drop"), name);
  }
  return TRUE;
}

static gboolean
open_member(Member *member)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinTensor) tensor = burin_weight_feed_load(member->feed, member->item, &error);
  member->piece = 0;
  member->position = 0;
  if (tensor != NULL && check_strings(member->item->name, tensor, &error) &&
      burin_npy_encode(tensor, &member->pieces[0], &member->pieces[1], &error))
    return TRUE;
  if (*member->failure == NULL)
    *member->failure = g_steal_pointer(&error);
  return FALSE;
}

static gsize
read_member(Member *member, void *out, gsize wanted)
{
  for (; member->piece < G_N_ELEMENTS(member->pieces); member->piece++) {
    gsize size;
    const guint8 *data = g_bytes_get_data(member->pieces[member->piece], &size);
    if (member->position < size) {
      gsize count = MIN(wanted, size - member->position);
      memcpy(out, data + member->position, count);
      member->position += count;
      return count;
    }
    member->position = 0;
  }
  return 0;
}

static void
close_member(Member *member)
{
  for (guint i = 0; i < G_N_ELEMENTS(member->pieces); i++)
    g_clear_pointer(&member->pieces[i], g_bytes_unref);
}

static zip_int64_t
serve_member(void *user_data, void *data, zip_uint64_t size, zip_source_cmd_t request)
{
  Member *member = user_data;
  switch (request) {
  case ZIP_SOURCE_SUPPORTS:
    return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_STAT:
    /* With no size given, libzip leaves room for one above 4 GB. */
    zip_stat_init(data);
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_OPEN:
    return open_member(member) ? 0 : -1;
  case ZIP_SOURCE_READ:
    return (zip_int64_t)read_member(member, data, size);
  case ZIP_SOURCE_CLOSE:
  case ZIP_SOURCE_FREE:
    close_member(member);
    return 0;
  case ZIP_SOURCE_ERROR:
    return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_READ}, data, size);
  default:
    return -1;
  }
}

static gboolean
write_members(GPtrArray *named, const char *path, BurinWeightFeed *feed, GError **error)
{
  g_autoptr(GError) failure = NULL;
  g_autofree Member *members = g_new0(Member, named->len);
  g_autoptr(zip_t) archive = burin_npz_archive_create(path, error);
  if (archive == NULL)
    return FALSE;
  for (guint i = 0; i < named->len; i++) {
    members[i] = (Member){.item = named->pdata[i], .feed = feed, .failure = &failure};
    g_autofree char *name = g_strconcat(members[i].item->name, ".npy", NULL);
    if (!burin_npz_archive_add(archive, name,
                               zip_source_function(archive, serve_member, &members[i]), error))
      return FALSE;
  }

  g_autoptr(GError) zip_failure = NULL;
  if (burin_npz_archive_write(&archive, path, &zip_failure))
    return TRUE;
  /* Of a weight that cannot be loaded, libzip knows only that reading failed. */
  g_propagate_error(error,
                    failure != NULL ? g_steal_pointer(&failure) : g_steal_pointer(&zip_failure));
  return FALSE;
}

gboolean
burin_npz_save_weights(GPtrArray *named, const char *path, BurinWeightFeed *feed, GError **error)
{
  g_autofree char *target = burin_output_path_resolve(path);
  if (write_members(named, target, feed, error))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot write “%s”: "), name);
  return FALSE;
}
