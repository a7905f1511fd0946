/* Picks the format of a file of weights, and does what the formats have in common. */
#include "io/data/burin-weight-formats.h"

#include "io/burin-output-file.h"
#include "io/data/burin-npy.h"

#include <glib/gi18n-lib.h>

static void
free_named_weight(gpointer data)
{
  BurinNamedWeight *item = data;
  g_free(item->name);
  g_object_unref(item->weight);
  g_free(item);
}

GPtrArray *
burin_named_weights_new(void)
{
  return g_ptr_array_new_with_free_func(free_named_weight);
}

void
burin_named_weights_add(GPtrArray *named, const char *name, BurinWeight *weight)
{
  BurinNamedWeight item = {.name = g_strdup(name), .weight = g_object_ref(weight)};
  g_ptr_array_add(named, g_memdup2(&item, sizeof item));
}

gboolean
burin_weight_format_from_path(const char *path, BurinWeightFormat *format, GError **error)
{
  gboolean is_npz = burin_path_has_extension(path, ".npz");
  *format = is_npz ? BURIN_WEIGHTS_NPZ : BURIN_WEIGHTS_SAFETENSORS;
  if (is_npz || burin_path_has_extension(path, ".safetensors"))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  return burin_fail_with(error, BURIN_ERROR_USAGE,
                         _("A file of weights ends in .safetensors or .npz, and “%s” does not"),
                         name);
}

BurinDType
burin_weight_format_get_dtype(BurinWeightFormat format, BurinWeight *weight)
{
  BurinType *type = burin_weight_get_tensor_type(weight);
  BurinDType wide = burin_dtype_widen(type->dtype);
  if (burin_dtype_class(type->dtype) == BURIN_CLASS_NONE)
    return BURIN_DTYPE_UNDEFINED;
  if (format == BURIN_WEIGHTS_NPZ)
    return wide;
  if (burin_safetensors_holds(type))
    return type->dtype;
  return wide != type->dtype ? wide : BURIN_DTYPE_UNDEFINED;
}

static gboolean
check_names_are_unique(GPtrArray *named, GError **error)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < named->len; i++) {
    const BurinNamedWeight *item = named->pdata[i];
    if (!g_hash_table_add(seen, item->name))
      return burin_fail(error, _("it holds two arrays named “%s”"), item->name);
  }
  return TRUE;
}

GPtrArray *
burin_weight_file_open(const char *path, GError **error)
{
  BurinWeightFormat format;
  if (!burin_weight_format_from_path(path, &format, error))
    return NULL;
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, error);
  g_autoptr(GPtrArray) named = NULL;
  if (file != NULL)
    named = format == BURIN_WEIGHTS_NPZ ? burin_npz_open_weights(file, error)
                                        : burin_safetensors_open(file, error);
  if (named != NULL && check_names_are_unique(named, error))
    return g_steal_pointer(&named);
  burin_prefix_open_error(error, path);
  return NULL;
}

BurinTensor *
burin_weight_feed_load(BurinWeightFeed *self, const BurinNamedWeight *item, GError **error)
{
  const BurinSaveOptions *options = self->options;
  if (g_cancellable_set_error_if_cancelled(options->cancellable, error))
    return NULL;
  if (options->progress != NULL)
    options->progress(self->done, self->total, options->progress_data);
  self->done += burin_weight_get_bytes(item->weight);

  g_autoptr(BurinTensor) tensor = burin_weight_load(item->weight, error);
  if (tensor == NULL)
    return NULL;
  return burin_tensor_convert(tensor, burin_weight_format_get_dtype(self->format, item->weight),
                              error);
}

gboolean
burin_weight_file_save(GPtrArray *named, const char *path, const BurinSaveOptions *options,
                       GError **error)
{
  BurinWeightFeed feed = {.options = options};
  if (!burin_weight_format_from_path(path, &feed.format, error))
    return FALSE;
  for (guint i = 0; i < named->len; i++)
    feed.total += burin_weight_get_bytes(((BurinNamedWeight *)named->pdata[i])->weight);
  return feed.format == BURIN_WEIGHTS_NPZ ? burin_npz_save_weights(named, path, &feed, error)
                                          : burin_safetensors_save(named, path, &feed, error);
}
