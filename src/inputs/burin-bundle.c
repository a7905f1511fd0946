/* Opens a file or folder of several values, and picks the one that an input asks for. */

#include "inputs/burin-bundle-private.h"

#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "io/data/burin-image.h"
#include "io/data/burin-sound.h"
#include "inputs/burin-input-private.h"
#include "io/data/burin-text-table.h"

#include <glib/gi18n-lib.h>

gboolean
burin_wanted_is_answered(const BurinWantedInput *request)
{
  return request->datum != NULL || request->error != NULL;
}

guint
burin_wanted_count_answered(BurinWantedInputs requests)
{
  guint count = 0;
  for (guint i = 0; i < requests.length; i++)
    count += burin_wanted_is_answered(&requests.at[i]);
  return count;
}

/* The requests without a default are numbered from 0; where all have one, all are. */
static BurinWantedInput *
nth_needed(BurinWantedInputs requests, guint index)
{
  guint seen = 0;
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default && seen++ == index)
      return &requests.at[i];
  return seen == 0 && index < requests.length ? &requests.at[index] : NULL;
}

BurinWantedInput *
burin_wanted_get_only_needed(BurinWantedInputs requests)
{
  return nth_needed(requests, 1) == NULL ? nth_needed(requests, 0) : NULL;
}

BurinWantedInput *
burin_wanted_find(BurinWantedInputs requests, const char *name)
{
  for (guint i = 0; i < requests.length; i++)
    if (g_str_equal(requests.at[i].name, name))
      return &requests.at[i];
  return NULL;
}

static void
answer(BurinWantedInput *request, BurinDatum *datum, gboolean reshape, GPtrArray *notices)
{
  if (!burin_wanted_is_answered(request))
    request->datum =
        burin_datum_fit(datum, request->type, reshape, request->name, notices, &request->error);
}

gboolean
burin_wanted_fail_unmatched(BurinWantedInputs requests, GPtrArray *offered, GError **error)
{
  g_autoptr(GString) wanted = g_string_new(NULL);
  g_autoptr(GString) found = g_string_new(NULL);
  for (guint i = 0; nth_needed(requests, i) != NULL; i++)
    g_string_append_printf(wanted, "%s“%s”", i > 0 ? ", " : "", nth_needed(requests, i)->name);
  for (guint i = 0; offered != NULL && i < MIN(offered->len, 20); i++)
    g_string_append_printf(found, "%s“%s”", i > 0 ? ", " : "", (char *)offered->pdata[i]);
  if (found->len == 0)
    return burin_fail(error, _("nothing in it is named, so it cannot be matched to the inputs %s"),
                      wanted->str);
  return burin_fail(error, _("it names %s, but the model needs %s"), found->str, wanted->str);
}

void
burin_wanted_note_unused(BurinWantedInputs requests, GPtrArray *offered)
{
  for (guint i = 0; requests.length > 1 && i < offered->len; i++)
    if (burin_wanted_find(requests, offered->pdata[i]) == NULL)
      burin_add_notice(requests.notices, _("“%s” is not an input of the model, and is not used."),
                       (char *)offered->pdata[i]);
}

static BurinDType
dtype_of(BurinType *type)
{
  while (type != NULL && type->kind == BURIN_KIND_OPTIONAL)
    type = type->item;
  return type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED;
}

static void
answer_columns(const BurinTextTable *table, guint first, guint count, BurinWantedInput *request)
{
  g_autoptr(BurinTensor) tensor =
      burin_text_table_read(table, first, count, dtype_of(request->type), &request->error);
  if (tensor != NULL)
    answer(request, BURIN_DATUM(tensor), TRUE, NULL);
}

gboolean
burin_wanted_takes_table(BurinWantedInputs requests, const BurinWantedInput *request, guint width)
{
  BurinType *type = request->type;
  return request == burin_wanted_get_only_needed(requests) && type != NULL && type->rank == 2 &&
         burin_dim_is(type->dims[1], width);
}

void
burin_wanted_note_order(BurinWantedInputs requests, const char *first, const char *last)
{
  BurinWantedInput *only = burin_wanted_get_only_needed(requests);
  if (only->datum != NULL)
    burin_add_notice(requests.notices,
                     _("The columns from “%s” to “%s” go to “%s” in the table’s order."), first,
                     last, only->name);
}

gboolean
burin_bundle_answer_table(GBytes *bytes, BurinWantedInput *at, guint n_requests, GPtrArray *notices,
                          GError **error)
{
  BurinWantedInputs requests = {.at = at, .length = n_requests, .notices = notices};
  g_autofree const char **names = g_new0(const char *, n_requests + 1);
  gboolean is_text = TRUE;
  for (guint i = 0; i < n_requests; i++) {
    names[i] = at[i].name;
    is_text &= dtype_of(at[i].type) == BURIN_DTYPE_STRING;
  }
  g_autoptr(BurinTextTable) table = burin_text_table_parse(bytes, names, is_text, notices, error);
  if (table == NULL)
    return FALSE;
  guint width = table->n_columns - table->has_index;
  for (guint i = 0; i < n_requests; i++) {
    int column = burin_text_table_find_column(table, at[i].name);
    if (column == -2)
      burin_fail(&at[i].error, _("several columns have that name"));
    else if (column >= 0 && !burin_wanted_takes_table(requests, &at[i], width))
      answer_columns(table, column, 1, &at[i]);
  }
  if (burin_wanted_count_answered(requests) > 0) {
    /* Beside real columns, a generated one would pass for data. */
    for (guint i = 0; nth_needed(requests, i) != NULL; i++)
      if (!burin_wanted_is_answered(nth_needed(requests, i)))
        burin_fail_with(&nth_needed(requests, i)->error, BURIN_ERROR_NOT_FOUND,
                        _("the header in row %u has no column of that name"), table->header->line);
    return TRUE;
  }

  if (burin_wanted_get_only_needed(requests) != NULL) {
    answer_columns(table, table->has_index, width, burin_wanted_get_only_needed(requests));
    if (table->header != NULL && table->header->cells->len >= table->n_columns && width > 1)
      burin_wanted_note_order(requests, table->header->cells->pdata[table->has_index],
                              table->header->cells->pdata[table->n_columns - 1]);
    return TRUE;
  }
  if (table->header != NULL || nth_needed(requests, width - 1) == NULL ||
      nth_needed(requests, width) != NULL)
    return burin_wanted_fail_unmatched(requests,
                                       table->header != NULL ? table->header->cells : NULL, error);
  for (guint i = 0; i < width; i++)
    answer_columns(table, i, 1, nth_needed(requests, i));
  burin_add_notice(notices,
                   _("The table has no header, so its columns go to the inputs in order."));
  return TRUE;
}

/* The arrays NAME[0], NAME[1] and so on, as burin_npz_save() writes a sequence. */
static void
answer_sequence(GPtrArray *named, BurinWantedInput *request, GPtrArray *notices)
{
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  while (request->error == NULL) {
    g_autofree char *name = g_strdup_printf("%s[%u]", request->name, items->len);
    BurinDatum *found = burin_named_data_find(named, name);
    if (found == NULL)
      break;
    BurinDatum *item =
        burin_datum_fit(found, request->type->item, FALSE, name, notices, &request->error);
    if (item != NULL)
      g_ptr_array_add(items, item);
  }
  if (request->error == NULL && items->len > 0)
    request->datum =
        burin_sequence_new(request->type->item, items->len, (BurinDatum **)items->pdata);
}

static gboolean
answer_arrays(GPtrArray *named, BurinWantedInputs requests, GError **error)
{
  g_autoptr(GPtrArray) offered = g_ptr_array_new();
  for (guint i = 0; i < named->len; i++) {
    BurinNamedDatum *item = named->pdata[i];
    if (burin_wanted_find(requests, item->name) != NULL)
      answer(burin_wanted_find(requests, item->name), item->datum, FALSE, requests.notices);
    if (!g_str_has_suffix(item->name, "]"))
      g_ptr_array_add(offered, item->name);
  }
  for (guint i = 0; i < requests.length; i++) {
    BurinWantedInput *request = &requests.at[i];
    if (!burin_wanted_is_answered(request) && request->type != NULL &&
        request->type->kind == BURIN_KIND_SEQUENCE)
      answer_sequence(named, request, requests.notices);
  }
  if (burin_wanted_count_answered(requests) > 0) {
    burin_wanted_note_unused(requests, offered);
    return TRUE;
  }

  /* numpy.savez() numbers the arrays that it is given without names. */
  for (guint i = 0; nth_needed(requests, i) != NULL; i++) {
    g_autofree char *name = g_strdup_printf("arr_%u", i);
    BurinNamedDatum *item =
        named->len == 1 && burin_wanted_get_only_needed(requests) != NULL ? named->pdata[0] : NULL;
    BurinDatum *datum = item != NULL ? item->datum : burin_named_data_find(named, name);
    if (datum == NULL)
      break;
    answer(nth_needed(requests, i), datum, FALSE, requests.notices);
    burin_add_notice(requests.notices, _("The array “%s” is used for “%s”."),
                     item != NULL ? item->name : name, nth_needed(requests, i)->name);
  }
  return burin_wanted_count_answered(requests) > 0 ||
         burin_wanted_fail_unmatched(requests, offered, error);
}

/* The files are in the order of the inputs, but a name inside one counts for more. */
static gboolean
answer_folder(const char *folder, BurinWantedInputs requests, GError **error)
{
  for (guint i = 0;; i++) {
    g_autofree char *path = g_strdup_printf("%s/input_%u.pb", folder, i);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
      if (i > 0 || nth_needed(requests, 0) == NULL || nth_needed(requests, 0)->has_default)
        return TRUE;
      burin_fail(error, _("the folder has no input_0.pb"));
      burin_prefix_open_error(error, folder);
      return FALSE;
    }
    BurinWantedInput *request = nth_needed(requests, i);
    g_autofree char *name = NULL;
    g_autoptr(BurinDatum) datum =
        burin_pb_load(path, request != NULL ? request->type : NULL, &name, error);
    if (datum == NULL)
      return FALSE;
    if (burin_wanted_find(requests, name) != NULL)
      request = burin_wanted_find(requests, name);
    if (request == NULL || burin_wanted_is_answered(request))
      return burin_fail(error, _("The model has no input left for “%s”"), path);
    answer(request, datum, FALSE, requests.notices);
  }
}

static gboolean
has_any_extension(const char *path, const char *const *extensions)
{
  for (; *extensions != NULL; extensions++)
    if (burin_path_has_extension(path, *extensions))
      return TRUE;
  return FALSE;
}

static gboolean
answer_picture(GBytes *bytes, BurinWantedInput *request, const char *image, GPtrArray *notices,
               GError **error)
{
  BurinImageOptions options;
  if (!burin_image_options_parse(image, &options, error))
    return FALSE;
  g_autoptr(BurinTensor) tensor =
      burin_image_decode(bytes, request->type, &options, notices, error);
  if (tensor != NULL)
    answer(request, BURIN_DATUM(tensor), FALSE, NULL);
  return tensor != NULL;
}

gboolean
burin_path_is_picture(const char *path)
{
  static const char *const pictures[] = {".png", ".jpg", ".jpeg", ".jpe",  ".jfif", ".bmp",
                                         ".gif", ".tif", ".tiff", ".webp", NULL};

  return has_any_extension(path, pictures);
}

gboolean
burin_path_is_sound(const char *path)
{
  static const char *const sounds[] = {".wav", ".wave", ".flac", ".ogg",  ".oga",  ".opus",
                                       ".mp3", ".aif",  ".aiff", ".aifc", ".au",   ".snd",
                                       ".caf", ".w64",  ".rf64", ".sph",  ".nist", NULL};

  return has_any_extension(path, sounds);
}

/* Beside its sound, a model often takes a rate, a mask or a state, none of which could hold it. */
static BurinWantedInput *
find_sound_request(BurinTensor *sound, BurinWantedInputs requests)
{
  g_autoptr(GPtrArray) possible = g_ptr_array_new();
  g_autoptr(GPtrArray) fitting = g_ptr_array_new();

  if (burin_wanted_get_only_needed(requests) != NULL)
    return burin_wanted_get_only_needed(requests);
  for (guint i = 0; nth_needed(requests, i) != NULL; i++) {
    BurinWantedInput *request = nth_needed(requests, i);

    if (!burin_type_takes_sound(request->type) || burin_name_mentions(request->name, "mask"))
      continue;

    g_autoptr(BurinTensor) fitted = burin_sound_fit(sound, request->type, "", NULL, NULL);
    g_ptr_array_add(possible, request);
    if (fitted != NULL)
      g_ptr_array_add(fitting, request);
  }
  if (fitting->len == 1)
    return fitting->pdata[0];
  return possible->len == 1 ? possible->pdata[0] : NULL;
}

static gboolean
answer_sound(GBytes *bytes, BurinWantedInputs requests, GError **error)
{
  guint32 rate = 0;
  g_autoptr(BurinTensor) sound = burin_sound_decode(bytes, &rate, error);
  if (sound == NULL)
    return FALSE;

  BurinWantedInput *request = find_sound_request(sound, requests);
  if (request == NULL)
    return burin_wanted_fail_unmatched(requests, NULL, error);

  g_autoptr(BurinTensor) fitted =
      burin_sound_fit(sound, request->type, request->name, requests.notices, &request->error);
  if (fitted != NULL)
    answer(request, BURIN_DATUM(fitted), FALSE, NULL);
  request->sample_rate = rate;
  return TRUE;
}

static gboolean
answer_content(const char *path, BurinWantedInputs requests, const char *image, GError **error)
{
  static const char *const tables[] = {".csv", ".tsv", ".txt", ".tab", ".dat", NULL};
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  if (bytes == NULL)
    return FALSE;
  if (has_any_extension(path, tables))
    return burin_bundle_answer_table(bytes, requests.at, requests.length, requests.notices, error);
  if (burin_path_has_extension(path, ".json"))
    return burin_bundle_answer_json(bytes, requests.at, requests.length, requests.notices, error);
  if (burin_path_is_sound(path))
    return answer_sound(bytes, requests, error);
  if (!burin_path_is_picture(path))
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("values are read from .npy, .npz, .pb, .csv, .json, pictures such as .png and .jpg, and sound such as .wav"));
  return burin_wanted_get_only_needed(requests) != NULL
             ? answer_picture(bytes, burin_wanted_get_only_needed(requests), image,
                              requests.notices, error)
             : burin_wanted_fail_unmatched(requests, NULL, error);
}

gboolean
burin_bundle_answer(const char *path, BurinWantedInput *at, guint n_requests, const char *image,
                    GPtrArray *notices, GError **error)
{
  BurinWantedInputs requests = {.at = at, .length = n_requests, .notices = notices};
  BurinWantedInput *only = burin_wanted_get_only_needed(requests);
  gboolean answered;
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return answer_folder(path, requests, error);
  if (burin_path_has_extension(path, ".npz")) {
    g_autoptr(GPtrArray) named = burin_npz_load(path, error);
    if (named == NULL)
      return FALSE;
    answered = answer_arrays(named, requests, error);
  } else if (!has_any_extension(path, (const char *[]){".npy", ".pb", NULL})) {
    answered = answer_content(path, requests, image, error);
  } else if (only == NULL) {
    answered = burin_wanted_fail_unmatched(requests, NULL, error);
  } else {
    g_autoptr(BurinDatum) datum = burin_path_has_extension(path, ".pb")
                                      ? burin_pb_load(path, only->type, NULL, error)
                                      : BURIN_DATUM(burin_npy_load(path, error));
    if (datum != NULL)
      answer(only, datum, FALSE, requests.notices);
    return datum != NULL;
  }
  if (!answered) {
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, _("Cannot use “%s”: "), name);
  }
  return answered;
}
