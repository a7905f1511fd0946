/* Writes the two halves of a split, so that neither appears without the other. */
#include "edit/files/burin-split.h"

#include "edit/files/burin-text-form.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

/* One spelling for all the paths that lead to a file, which need not exist yet. */
static char *
dup_real_target(const char *path)
{
  g_autofree char *target = burin_output_path_resolve(path);
  g_autofree char *folder = g_path_get_dirname(target);
  g_autofree char *name = g_path_get_basename(target);
  g_autofree char *real_folder = realpath(folder, NULL);
  return g_build_filename(real_folder != NULL ? real_folder : folder, name, NULL);
}

/* As in "model.onnx.data" and "model.onnx.1.data". */
static gboolean
may_be_data_file_of(const char *path, const char *model_path)
{
  return g_str_has_prefix(path, model_path) && path[strlen(model_path)] == '.' &&
         g_str_has_suffix(path, ".data");
}

static gboolean
paths_clash(const char *first_path, const char *second_path)
{
  g_autofree char *first = dup_real_target(first_path);
  g_autofree char *second = dup_real_target(second_path);
  struct stat first_status, second_status;
  if (stat(first, &first_status) == 0 && stat(second, &second_status) == 0 &&
      burin_status_same_file(&first_status, &second_status))
    return TRUE;
  return g_str_equal(first, second) || may_be_data_file_of(first, second) ||
         may_be_data_file_of(second, first);
}

static gboolean
check_original_stays(BurinModel *half, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name(path);
  return !burin_model_is_stored_at(half, path) ||
         burin_fail(error, _("“%s” holds the model itself, or its data"), name);
}

typedef struct {
  BurinModel *model;
  const char *path;
  BurinSaveOptions options;
  gboolean is_saved;
} SecondHalf;

static gboolean
save_second_half(const char *const *marks, gpointer data, GError **error)
{
  SecondHalf *half = data;
  half->is_saved = burin_model_write(half->model, half->path, &half->options, error);
  return half->is_saved;
}

gboolean
burin_split_save(const BurinSplit *self, const char *first_path, const char *second_path,
                 const BurinSaveOptions *options, GError **error)
{
  if (paths_clash(first_path, second_path))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("The two models need a file each"));
  if (!check_original_stays(self->first, first_path, error) ||
      !check_original_stays(self->first, second_path, error))
    return FALSE;

  SecondHalf second = {.model = self->second, .path = second_path, .options = *options};
  /* Neither save can see the other's file, so they must not both count on one data file. */
  second.options.has_own_data = TRUE;

  /* The second is saved at the moment when the first is all on the disk and lacks only its name. */
  BurinSaveOptions first_options = second.options;
  first_options.confirm = save_second_half;
  first_options.confirm_data = &second;
  if (burin_model_write(self->first, first_path, &first_options, error))
    return TRUE;
  if (second.is_saved)
    g_prefix_error(error, "%s ", _("Only the second model was saved."));
  return FALSE;
}
