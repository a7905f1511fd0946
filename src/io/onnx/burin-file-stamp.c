/* Tells whether files have changed, from what stat() says of them. */
#include "io/onnx/burin-file-stamp.h"

#include "io/onnx/burin-data-file.h"
#include "io/onnx/burin-wire.h"

typedef struct {
  char *path;
  struct stat status; /* zeroed for a file that is not there */
} StampedFile;

struct _BurinFileStamp {
  GArray *files;
};

static struct stat
status_now(const char *path)
{
  struct stat status;
  return stat(path, &status) == 0 ? status : (struct stat){0};
}

static void
stamp_add(BurinFileStamp *self, const char *path, BurinDiskFile *file)
{
  StampedFile stamp = {g_strdup(path), file != NULL ? file->status : status_now(path)};
  g_array_append_val(self->files, stamp);
}

static BurinFileStamp *
stamp_new(const char *path, BurinSource *source)
{
  BurinFileStamp *self = g_atomic_rc_box_new0(BurinFileStamp);
  self->files = g_array_new(FALSE, FALSE, sizeof(StampedFile));
  stamp_add(self, path, source != NULL ? source->file : NULL);
  if (source == NULL)
    return self;
  GHashTableIter iter;
  BurinDataFile *data;
  g_hash_table_iter_init(&iter, source->data_files);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&data))
    if (data->path != NULL)
      stamp_add(self, data->path, data->file);
  return self;
}

BurinFileStamp *
burin_file_stamp_new_for_model(BurinModel *model)
{
  BurinSource *source = burin_span_from_origin(burin_object_get_origin(model)).source;
  return source != NULL && source->file != NULL ? stamp_new(source->file->path, source) : NULL;
}

BurinFileStamp *
burin_file_stamp_new(const char *path)
{
  g_autoptr(BurinSource) source = burin_source_open_model(path, NULL, NULL);
  return stamp_new(path, source);
}

BurinFileStamp *
burin_file_stamp_ref(BurinFileStamp *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_stamp(gpointer data)
{
  BurinFileStamp *self = data;
  for (guint i = 0; i < self->files->len; i++)
    g_free(g_array_index(self->files, StampedFile, i).path);
  g_array_unref(self->files);
}

void
burin_file_stamp_unref(BurinFileStamp *self)
{
  g_atomic_rc_box_release_full(self, clear_stamp);
}

gboolean
burin_file_stamp_has_changed(BurinFileStamp *self)
{
  for (guint i = 0; i < self->files->len; i++) {
    const StampedFile *stamp = &g_array_index(self->files, StampedFile, i);
    struct stat now = status_now(stamp->path);
    if (!burin_status_same_content(&now, &stamp->status))
      return TRUE;
  }
  return FALSE;
}

BurinFileStamp *
burin_file_stamp_new_without_data(const char *path)
{
  return stamp_new(path, NULL);
}

BurinFileStamp *
burin_file_stamp_new_unseen(const char *path)
{
  BurinFileStamp *self = stamp_new(path, NULL);
  g_array_index(self->files, StampedFile, 0).status = (struct stat){0};
  return self;
}

static int
compare_marks(gconstpointer a, gconstpointer b)
{
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char *
burin_file_stamp_to_string(BurinFileStamp *self)
{
  g_auto(GStrv) marks = g_new0(char *, self->files->len + 1);
  for (guint i = 0; i < self->files->len; i++)
    marks[i] = burin_status_dup_mark(&g_array_index(self->files, StampedFile, i).status);
  /* The data files come in no particular order. */
  qsort(marks + 1, self->files->len - 1, sizeof *marks, compare_marks);
  return g_strjoinv(" ", marks);
}
