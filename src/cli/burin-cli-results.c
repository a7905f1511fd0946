/* Writes the values of a run to files, or prints them as text or JSON. */

#include "cli/burin-cli-results.h"

#include "inputs/burin-run-watch.h"
#include "io/burin-output-file.h"
#include "io/data/burin-sound.h"
#include "io/data/burin-tensor-file.h"

#include <errno.h>
#include <glib/gstdio.h>

gboolean
burin_cli_is_folder(const char *path)
{
  return path != NULL && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
}

gboolean
burin_cli_is_sound(const char *path)
{
  return path != NULL && !burin_cli_is_folder(path) && burin_path_has_extension(path, ".wav");
}

gboolean
burin_cli_make_folder(const char *folder, GError **error)
{
  return g_mkdir_with_parents(folder, 0777) == 0 ||
         burin_fail(error, _("Cannot make the folder “%s”: %s"), folder, g_strerror(errno));
}

static gboolean
write_folder(GPtrArray *results, const char *folder, GError **error)
{
  if (!burin_cli_make_folder(folder, error))
    return FALSE;
  g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < results->len; i++) {
    BurinNamedDatum *result = results->pdata[i];
    g_autofree char *name = g_strdup_printf("output_%u.pb", i);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!burin_pb_save(result->datum, result->name, path, error)) {
      for (guint j = 0; j < written->len; j++)
        g_unlink(written->pdata[j]);
      return FALSE;
    }
    g_ptr_array_add(written, g_steal_pointer(&path));
  }
  return TRUE;
}

static gboolean
write_sound(BurinTensor *tensor, const char *path, guint32 rate, GError **error)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  gboolean is_saved = burin_sound_save(tensor, rate, path, notices, error);
  burin_cli_notices(notices);
  return is_saved;
}

gboolean
burin_cli_write_results(GPtrArray *results, const char *path, guint32 rate, GError **error)
{
  if (burin_cli_is_folder(path))
    return write_folder(results, path, error);
  if (burin_path_has_extension(path, ".npz"))
    return burin_npz_save(results, path, error);
  BurinNamedDatum *result = results->pdata[0];
  if (burin_path_has_extension(path, ".pb"))
    return burin_pb_save(result->datum, result->name, path, error);
  if (burin_datum_as_tensor(result->datum) == NULL)
    return burin_fail(error, _("“%s” is not a tensor. Write it to an .npz or .pb file"),
                      result->name);
  if (burin_cli_is_sound(path))
    return write_sound(burin_datum_as_tensor(result->datum), path, rate, error);
  return burin_npy_save(burin_datum_as_tensor(result->datum), path, error);
}

gboolean
burin_cli_check_output(const char *path, guint n_values, guint32 rate, GError **error)
{
  if (path == NULL || burin_cli_is_folder(path) || burin_path_has_extension(path, ".npz"))
    return TRUE;
  if (burin_cli_is_sound(path) && n_values != 1)
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("A .wav file holds a single value. Choose it with --only --value NAME"));
  if (burin_cli_is_sound(path) && rate == 0)
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("A .wav file needs --sample-rate, since the model does not tell its rate"));
  if (burin_cli_is_sound(path))
    return burin_sound_check_rate(rate, error);
  if (n_values == 1 &&
      (burin_path_has_extension(path, ".npy") || burin_path_has_extension(path, ".pb")))
    return TRUE;
  return burin_fail_with(
      error, BURIN_ERROR_USAGE,
      _("-o takes an .npz file, a folder such as out/, or, for a single value, an .npy, .pb or .wav file"));
}

void
burin_cli_add_stats_json(JsonBuilder *json, const BurinType *type, const BurinStats *stats)
{
  burin_cli_add_type_json(json, type);
  burin_json_add_double(json, "min", stats->minimum);
  burin_json_add_double(json, "max", stats->maximum);
  burin_json_add_double(json, "mean", stats->mean);
  burin_json_add_double(json, "deviation", stats->deviation);
  burin_json_add_int(json, "zeros", stats->zeros);
  burin_json_add_int(json, "nans", stats->nans);
  burin_json_add_int(json, "infinities", stats->infinities);
}

void
burin_cli_print_results(GPtrArray *results, gboolean as_json)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_begin_object(json, "values");
  for (guint i = 0; i < results->len; i++) {
    BurinNamedDatum *result = results->pdata[i];
    BurinStats stats;
    burin_datum_compute_stats(result->datum, &stats);
    if (!as_json) {
      g_autoptr(GString) line = g_string_new(NULL);
      burin_append_printable(line, result->name);
      g_string_append(line, ": ");
      burin_datum_append_summary(result->datum, &stats, line);
      burin_cli_print("%s\n", line->str);
      continue;
    }
    g_autoptr(BurinType) type = burin_datum_dup_type(result->datum);
    burin_json_begin_object(json, result->name);
    burin_cli_add_stats_json(json, type, &stats);
    json_builder_end_object(json);
  }
  json_builder_end_object(json);
  json_builder_end_object(json);
  if (as_json)
    burin_cli_print_json(json);
}
