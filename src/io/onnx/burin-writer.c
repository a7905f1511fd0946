/* Saves a model with its external data, so that the files on disk make a whole model at every
 * moment.
 *
 * Two files cannot be replaced at once. So when a data file of the old model has to be replaced,
 * the new data first gets a name of its own, and a model that uses that name replaces the old
 * model. The data then takes over the final name too, as a hard link, and the final model replaces
 * the interim one. */

#include "io/onnx/burin-model-file.h"

#include "io/onnx/burin-encoder.h"
#include "io/burin-output-file.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define PROTOBUF_SIZE_LIMIT ((guint64)G_MAXINT32)
#define COMPARED_AT_ONCE ((gsize)1024 * 1024)

typedef struct {
  BurinDataFile *copied; /* NULL for the pack */
  char *location;
  char *path;
  char *interim_location; /* NULL unless the old model needs the file at `path` */
  char *interim_path;
  BurinRope *content;
  BurinOutputFile *output;
  gboolean is_published;
} DataJob;

typedef struct {
  BurinModel *model;
  BurinSaveOptions options;
  char *target, *folder, *pack_location;
  BurinEncoder encoder;
  GPtrArray *jobs;
  GHashTable *kept;       /* paths of existing data files that the new model uses */
  GHashTable *old_data;   /* path → location, of the data files of the model being replaced */
  GHashTable *neighbours; /* likewise for the other models in the folder; filled on demand */
  guint64 done, total;
  BurinOutputFile *output; /* that is being written */
} Save;

static void
job_free(gpointer data)
{
  DataJob *job = data;
  g_free(job->location);
  g_free(job->path);
  g_free(job->interim_location);
  g_free(job->interim_path);
  g_clear_pointer(&job->content, burin_rope_free);
  g_clear_pointer(&job->output, burin_output_file_free);
  g_free(job);
}

static void
save_clear(Save *save)
{
  g_ptr_array_unref(save->jobs);
  burin_encoder_clear(&save->encoder);
  g_hash_table_unref(save->kept);
  g_hash_table_unref(save->old_data);
  g_clear_pointer(&save->neighbours, g_hash_table_unref);
  g_free(save->target);
  g_free(save->folder);
  g_free(save->pack_location);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Save, save_clear)

G_GNUC_PRINTF(2, 3)
static void
add_notice(Save *save, const char *format, ...)
{
  if (save->options.notices == NULL)
    return;
  va_list args;
  va_start(args, format);
  g_ptr_array_add(save->options.notices, g_strdup_vprintf(format, args));
  va_end(args);
}

static GHashTable *
path_table_new(void)
{
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean
exists(const char *path)
{
  struct stat status;
  return lstat(path, &status) == 0;
}

static void
collect_data_paths(Save *save, const char *model_path, GHashTable *paths)
{
  g_autoptr(BurinSource) source = burin_source_open_model(model_path, NULL, NULL);
  if (source == NULL)
    return;
  GHashTableIter iter;
  BurinDataFile *data;
  g_hash_table_iter_init(&iter, source->data_files);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&data))
    if (data->relative != NULL && data->file != NULL)
      g_hash_table_add(paths, g_build_filename(save->folder, data->relative, NULL));
}

/* Copies of a model often share its data file, and replacing that would break them. */
static gboolean
is_used_by_neighbour(Save *save, const char *path)
{
  if (save->neighbours == NULL) {
    save->neighbours = path_table_new();
    g_autofree char *own_name = g_path_get_basename(save->target);
    g_autoptr(GDir) folder = g_dir_open(save->folder, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
      g_autofree char *other = g_build_filename(save->folder, name, NULL);
      g_autofree char *resolved = burin_output_path_resolve(other);
      g_autofree char *lower = g_ascii_strdown(name, -1);
      if (strstr(lower, ".onnx") != NULL && !g_str_has_suffix(lower, "data") &&
          !g_str_equal(name, own_name) && !g_str_equal(resolved, save->target))
        collect_data_paths(save, other, save->neighbours);
    }
  }
  return g_hash_table_contains(save->neighbours, path);
}

static gboolean
belongs_to_old_model_alone(Save *save, const char *path)
{
  return g_hash_table_contains(save->old_data, path) && !is_used_by_neighbour(save, path);
}

static gboolean
is_target(Save *save, const char *location)
{
  g_autofree char *name = g_path_get_basename(save->target);
  return g_str_equal(name, location);
}

static gboolean
has_same_content(BurinDiskFile *file, const char *path)
{
  g_autoptr(BurinDiskFile) other = burin_disk_file_open(path, NULL);
  if (other == NULL || other->status.st_size != file->status.st_size)
    return FALSE;
  g_autofree guint8 *buffer = g_malloc(2 * COMPARED_AT_ONCE);
  guint64 size = file->status.st_size;
  for (guint64 done = 0; done < size; done += COMPARED_AT_ONCE) {
    gsize count = MIN(COMPARED_AT_ONCE, size - done);
    if (!burin_disk_file_read(file, done, count, buffer, NULL) ||
        !burin_disk_file_read(other, done, count, buffer + count, NULL) ||
        memcmp(buffer, buffer + count, count) != 0)
      return FALSE;
  }
  return TRUE;
}

static void
add_job(Save *save, BurinDataFile *copied, const char *location, BurinRope *content)
{
  DataJob *job = g_new0(DataJob, 1);
  job->copied = copied;
  job->location = g_strdup(location);
  job->path = g_build_filename(save->folder, location, NULL);
  job->content = content;
  if (g_hash_table_contains(save->old_data, job->path)) {
    job->interim_location = g_strdup_printf("%s.%08x", location, g_random_int());
    job->interim_path = g_build_filename(save->folder, job->interim_location, NULL);
  }
  g_ptr_array_add(save->jobs, job);
}

/* Plans to have a data file beside the new model under its old name. FALSE if that is taken. */
static gboolean
plan_copy(Save *save, BurinDataFile *data)
{
  g_autofree char *path = g_build_filename(save->folder, data->relative, NULL);
  if (g_hash_table_contains(save->kept, path))
    return TRUE;
  if (is_target(save, data->relative))
    return FALSE;
  if (!burin_disk_file_is_at(data->file, path) && !has_same_content(data->file, path)) {
    if (exists(path) && !belongs_to_old_model_alone(save, path))
      return FALSE;
    BurinRope *content = burin_rope_new();
    burin_rope_append_payload(
        content, (BurinPayload){.file = data->file, .size = data->file->status.st_size});
    add_job(save, data, data->relative, content);
  }
  g_hash_table_add(save->kept, g_steal_pointer(&path));
  return TRUE;
}

static gboolean
plan_copies(Save *save)
{
  for (guint i = 0; i < save->encoder.external->len; i++) {
    BurinStoredWeight *weight = save->encoder.external->pdata[i];
    if (weight->data_file->file != NULL && !plan_copy(save, weight->data_file)) {
      g_ptr_array_set_size(save->jobs, 0);
      g_hash_table_remove_all(save->kept);
      return FALSE;
    }
  }
  return TRUE;
}

/* Whether the data files no longer hold just what the model needs. */
static gboolean
needs_repacking(Save *save)
{
  BurinSource *source = burin_span_from_origin(burin_object_get_origin(save->model)).source;
  guint n_stored = source != NULL ? source->external_tensors->len : 0;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < save->encoder.external->len; i++) {
    BurinStoredWeight *weight = save->encoder.external->pdata[i];
    if (weight->span.source != source)
      return TRUE;
    g_hash_table_add(used, (gpointer)weight->span.data);
  }
  return g_hash_table_size(used) < n_stored || (n_stored > 0 && save->encoder.has_large_new_weight);
}

static gboolean
may_hold_pack(Save *save, const char *location)
{
  g_autofree char *path = g_build_filename(save->folder, location, NULL);
  /* A reference that could not be read stays, and must not come to mean other data. */
  for (guint i = 0; i < save->encoder.external->len; i++) {
    BurinStoredWeight *weight = save->encoder.external->pdata[i];
    if (g_strcmp0(weight->data_file->relative, location) == 0)
      return FALSE;
  }
  return !exists(path) || belongs_to_old_model_alone(save, path);
}

static char *
choose_pack_location(Save *save)
{
  if (!save->options.has_own_data && g_hash_table_size(save->old_data) == 1) {
    g_autoptr(GList) paths = g_hash_table_get_keys(save->old_data);
    const char *location = (const char *)paths->data + strlen(save->folder);
    location += strspn(location, "/");
    if (may_hold_pack(save, location))
      return g_strdup(location);
  }
  g_autofree char *name = g_path_get_basename(save->target);
  char *location = g_strconcat(name, ".data", NULL);
  for (guint i = 1; !may_hold_pack(save, location); i++) {
    g_free(location);
    location = g_strdup_printf("%s.%u.data", name, i);
  }
  return location;
}

static gboolean
encode(Save *save, BurinPlacement placement, GError **error)
{
  save->encoder.placement = placement;
  save->encoder.pack_location = "";
  if (!burin_encoder_run(&save->encoder, save->model, error))
    return FALSE;
  if (burin_rope_get_size(save->encoder.pack) == 0)
    return TRUE;
  /* The name depends on which references remain, and the first pass has told. */
  g_free(save->pack_location);
  save->encoder.pack_location = save->pack_location = choose_pack_location(save);
  return burin_encoder_run(&save->encoder, save->model, error);
}

static gboolean
is_too_large(Save *save)
{
  return burin_rope_get_size(save->encoder.model) > save->options.size_limit;
}

static void
report_unreadable_data(Save *save)
{
  g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < save->encoder.external->len; i++) {
    BurinStoredWeight *weight = save->encoder.external->pdata[i];
    g_autoptr(GError) fault = NULL;
    guint64 offset, size;
    if (!burin_stored_weight_locate(weight, &offset, &size, &fault) &&
        g_hash_table_add(reported, weight->data_file))
      add_notice(save,
                 _("The model is saved without some of its weights, which it still refers to: %s"),
                 fault->message);
    if (weight->data_file->relative != NULL)
      g_hash_table_add(save->kept,
                       g_build_filename(save->folder, weight->data_file->relative, NULL));
  }
}

static gboolean
plan(Save *save, GError **error)
{
  static const BurinPlacement placements[] = {
      [BURIN_STORAGE_KEEP] = BURIN_PLACE_AS_IS,
      [BURIN_STORAGE_EMBED] = BURIN_PLACE_INLINE,
      [BURIN_STORAGE_EXTERNAL] = BURIN_PLACE_PACKED,
  };
  collect_data_paths(save, save->target, save->old_data);
  if (!encode(save, placements[save->options.storage], error))
    return FALSE;
  if (save->options.storage == BURIN_STORAGE_KEEP &&
      ((save->options.has_own_data && save->encoder.external->len > 0) || needs_repacking(save) ||
       (!is_too_large(save) && !plan_copies(save))) &&
      !encode(save, BURIN_PLACE_REPACKED, error))
    return FALSE;

  if (is_too_large(save) && save->encoder.placement != BURIN_PLACE_PACKED) {
    if (!encode(save, BURIN_PLACE_PACKED, error))
      return FALSE;
    if (!is_too_large(save))
      add_notice(save,
                 _("The model is past protobuf’s limit of 2 GB, so its weights are saved as "
                   "external data in “%s”. Keep the two files together."),
                 save->pack_location);
  }
  if (is_too_large(save))
    return burin_fail_with(error, BURIN_ERROR_LIMIT,
                           _("even without its weights, it is past protobuf’s limit of 2 GB"));

  if (burin_rope_get_size(save->encoder.pack) > 0)
    add_job(save, NULL, save->pack_location, g_steal_pointer(&save->encoder.pack));
  report_unreadable_data(save);
  if (save->encoder.has_stale_training_names)
    add_notice(save, _("The training information is saved unchanged, and may still use the old "
                       "names of renamed values."));
  return TRUE;
}

static gboolean
write_piece(const void *data, gsize size, gpointer user_data, GError **error)
{
  Save *save = user_data;
  if (g_cancellable_set_error_if_cancelled(save->options.cancellable, error) ||
      !burin_output_file_write(save->output, data, size, error))
    return FALSE;
  save->done += size;
  if (save->options.progress != NULL)
    save->options.progress(MIN(save->done, save->total), save->total, save->options.progress_data);
  return TRUE;
}

/* On the disk, but not yet at its path. */
static BurinOutputFile *
prepare(Save *save, const char *path, const BurinRope *content, GError **error)
{
  g_autoptr(BurinOutputFile) output = burin_output_file_new(path, error);
  save->output = output;
  if (output != NULL && save->options.is_private)
    burin_output_file_set_mode(output, 0600);
  if (output == NULL || !burin_rope_write(content, write_piece, save, error) ||
      !burin_output_file_flush(output, error))
    return NULL;
  return g_steal_pointer(&output);
}

static const char *
first_path(const DataJob *job)
{
  return job->interim_path != NULL ? job->interim_path : job->path;
}

static gboolean
prepare_data(Save *save, GError **error)
{
  for (guint i = 0; i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    g_autofree char *folder = g_path_get_dirname(job->path);
    if (g_file_test(save->folder, G_FILE_TEST_IS_DIR))
      g_mkdir_with_parents(folder, save->options.is_private ? 0700 : 0777);
    if ((job->output = prepare(save, first_path(job), job->content, error)) == NULL)
      return FALSE;
    /* The data is as private as the file that it replaces, or else as the model. */
    struct stat old;
    if (stat(job->path, &old) == 0 || stat(save->target, &old) == 0)
      burin_output_file_set_mode(job->output, old.st_mode);
  }
  return TRUE;
}

static gboolean
needs_interim(Save *save)
{
  for (guint i = 0; i < save->jobs->len; i++)
    if (((DataJob *)save->jobs->pdata[i])->interim_path != NULL)
      return TRUE;
  return FALSE;
}

static BurinOutputFile *
prepare_interim(Save *save, GError **error)
{
  g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
  g_auto(BurinEncoder) encoder = {save->encoder.placement, save->encoder.pack_location, moved};
  for (guint i = 0; i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    if (job->interim_location != NULL && job->copied != NULL)
      g_hash_table_insert(moved, job->copied, job->interim_location);
    else if (job->interim_location != NULL)
      encoder.pack_location = job->interim_location;
  }
  return burin_encoder_run(&encoder, save->model, error)
             ? prepare(save, save->target, encoder.model, error)
             : NULL;
}

static gboolean
publish(Save *save, BurinOutputFile *model, GError **error)
{
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    ok = job->is_published = burin_output_file_commit(job->output, error);
  }
  if (ok && burin_output_file_commit(model, error))
    return TRUE;
  for (guint i = 0; i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    if (job->is_published)
      g_unlink(first_path(job));
  }
  return FALSE;
}

/* The interim model is complete, so where this fails, as without hard links, it simply stays. */
static gboolean
take_final_names(Save *save, BurinOutputFile *final_model)
{
  for (guint i = 0; i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    if (job->interim_path != NULL &&
        (g_unlink(job->path) != 0 || link(job->interim_path, job->path) != 0))
      return FALSE;
  }
  if (!burin_output_file_commit(final_model, NULL))
    return FALSE;
  for (guint i = 0; i < save->jobs->len; i++) {
    DataJob *job = save->jobs->pdata[i];
    if (job->interim_path != NULL)
      g_unlink(job->interim_path);
  }
  return TRUE;
}

/* A data file that the replaced model alone used is removed only if it bears the name that Burin
 * gives: any other may serve models in places that we cannot see. */
static void
remove_orphans(Save *save)
{
  for (guint i = 0; i < save->jobs->len; i++)
    g_hash_table_add(save->kept, g_strdup(((DataJob *)save->jobs->pdata[i])->path));
  g_autofree char *name = g_path_get_basename(save->target);
  g_autofree char *stem = g_build_filename(save->folder, name, NULL);
  GHashTableIter iter;
  const char *path;
  g_hash_table_iter_init(&iter, save->old_data);
  while (g_hash_table_iter_next(&iter, (gpointer *)&path, NULL))
    if (!g_hash_table_contains(save->kept, path) && g_str_has_prefix(path, stem) &&
        path[strlen(stem)] == '.' && !is_used_by_neighbour(save, path))
      g_unlink(path);
}

static gboolean
confirm(Save *save, BurinOutputFile *model, BurinOutputFile *interim, GError **error)
{
  if (save->options.confirm == NULL)
    return TRUE;
  g_autofree char *mark = burin_output_file_dup_mark(model);
  g_autofree char *interim_mark = interim != NULL ? burin_output_file_dup_mark(interim) : NULL;
  const char *const marks[] = {mark, interim_mark, NULL};
  return save->options.confirm(marks, save->options.confirm_data, error);
}

static gboolean
carry_out(Save *save, GError **error)
{
  save->total = burin_rope_get_size(save->encoder.model) * (needs_interim(save) ? 2 : 1);
  for (guint i = 0; i < save->jobs->len; i++)
    save->total += burin_rope_get_size(((DataJob *)save->jobs->pdata[i])->content);

  g_autoptr(BurinOutputFile) model = prepare(save, save->target, save->encoder.model, error);
  if (model == NULL || !prepare_data(save, error))
    return FALSE;
  g_autoptr(BurinOutputFile) interim = NULL;
  if (needs_interim(save) && (interim = prepare_interim(save, error)) == NULL)
    return FALSE;
  if (!confirm(save, model, interim, error) ||
      !publish(save, interim != NULL ? interim : model, error))
    return FALSE;
  if (interim != NULL && !take_final_names(save, model))
    add_notice(save,
               _("The data file could not keep its name on this file system, and has a new one."));
  remove_orphans(save);
  return TRUE;
}

gboolean
burin_model_save(BurinModel *model, const char *path, const BurinSaveOptions *options,
                 GError **error)
{
  g_auto(Save) save = {
      .model = model,
      .options = options != NULL ? *options : (BurinSaveOptions){0},
      .target = burin_output_path_resolve(path),
      .jobs = g_ptr_array_new_with_free_func(job_free),
      .kept = path_table_new(),
      .old_data = path_table_new(),
  };
  save.folder = g_path_get_dirname(save.target);
  if (save.options.size_limit == 0)
    save.options.size_limit = PROTOBUF_SIZE_LIMIT;
  if (plan(&save, error))
    return carry_out(&save, error);
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot write “%s”: "), name);
  return FALSE;
}

static gboolean
is_file(const BurinDiskFile *file, const struct stat *status)
{
  return file != NULL && burin_status_same_file(&file->status, status);
}

gboolean
burin_model_is_stored_at(BurinModel *model, const char *path)
{
  BurinSource *source = burin_span_from_origin(burin_object_get_origin(model)).source;
  struct stat status;
  if (source == NULL || stat(path, &status) != 0)
    return FALSE;
  GHashTableIter iter;
  BurinDataFile *data;
  g_hash_table_iter_init(&iter, source->data_files);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&data))
    if (is_file(data->file, &status))
      return TRUE;
  return is_file(source->file, &status);
}

GBytes *
burin_model_save_bytes(BurinModel *model, BurinStorage storage, GError **error)
{
  g_auto(BurinEncoder) encoder = {storage == BURIN_STORAGE_EMBED ? BURIN_PLACE_INLINE
                                                                 : BURIN_PLACE_AS_IS};
  if (!burin_encoder_run(&encoder, model, error))
    return NULL;
  if (burin_rope_get_size(encoder.model) > PROTOBUF_SIZE_LIMIT) {
    burin_fail_with(
        error, BURIN_ERROR_LIMIT,
        _("The model is past protobuf’s limit of 2 GB, and can only be saved to a file"));
    return NULL;
  }
  return burin_rope_flatten(encoder.model, G_MAXUINT64, error);
}
