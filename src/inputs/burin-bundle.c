/* Opens a file or folder of several values, and picks the one that an input asks for. */

#include "inputs/burin-bundle.h"

#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "base/burin-text.h"
#include "io/data/burin-image.h"
#include "io/data/burin-sound.h"
#include "inputs/burin-input-private.h"
#include "io/data/burin-text-table.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinWantedInput *at;
  guint length;
  GPtrArray *notices;
} Requests;

static gboolean
is_answered(const BurinWantedInput *request)
{
  return request->datum != NULL || request->error != NULL;
}

static guint
count_answered(Requests requests)
{
  guint count = 0;
  for (guint i = 0; i < requests.length; i++)
    count += is_answered(&requests.at[i]);
  return count;
}

/* The requests without a default are numbered from 0; where all have one, all are. */
static BurinWantedInput *
nth_needed(Requests requests, guint index)
{
  guint seen = 0;
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default && seen++ == index)
      return &requests.at[i];
  return seen == 0 && index < requests.length ? &requests.at[index] : NULL;
}

static BurinWantedInput *
only_needed(Requests requests)
{
  return nth_needed(requests, 1) == NULL ? nth_needed(requests, 0) : NULL;
}

static BurinWantedInput *
find_request(Requests requests, const char *name)
{
  for (guint i = 0; i < requests.length; i++)
    if (g_str_equal(requests.at[i].name, name))
      return &requests.at[i];
  return NULL;
}

static void
answer(BurinWantedInput *request, BurinDatum *datum, gboolean reshape, GPtrArray *notices)
{
  if (!is_answered(request))
    request->datum =
        burin_datum_fit(datum, request->type, reshape, request->name, notices, &request->error);
}

static gboolean
fail_unmatched(Requests requests, GPtrArray *offered, GError **error)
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

static void
note_unused(Requests requests, GPtrArray *offered)
{
  for (guint i = 0; requests.length > 1 && i < offered->len; i++)
    if (find_request(requests, offered->pdata[i]) == NULL)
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

/* An input of several features is not the one column that happens to bear its name. */
static gboolean
takes_whole_table(const BurinTextTable *table, Requests requests, const BurinWantedInput *request)
{
  BurinType *type = request->type;
  return request == only_needed(requests) && type != NULL && type->rank == 2 &&
         burin_dim_is(type->dims[1], table->n_columns - table->has_index);
}

gboolean
burin_bundle_answer_table(GBytes *bytes, BurinWantedInput *at, guint n_requests, GPtrArray *notices,
                          GError **error)
{
  Requests requests = {.at = at, .length = n_requests, .notices = notices};
  g_autofree const char **names = g_new0(const char *, n_requests + 1);
  gboolean is_text = TRUE;
  for (guint i = 0; i < n_requests; i++) {
    names[i] = at[i].name;
    is_text &= dtype_of(at[i].type) == BURIN_DTYPE_STRING;
  }
  g_autoptr(BurinTextTable) table = burin_text_table_parse(bytes, names, is_text, notices, error);
  if (table == NULL)
    return FALSE;
  for (guint i = 0; i < n_requests; i++) {
    int column = burin_text_table_find_column(table, at[i].name);
    if (column == -2)
      burin_fail(&at[i].error, _("several columns have that name"));
    else if (column >= 0 && !takes_whole_table(table, requests, &at[i]))
      answer_columns(table, column, 1, &at[i]);
  }
  if (count_answered(requests) > 0) {
    /* Beside real columns, a generated one would pass for data. */
    for (guint i = 0; nth_needed(requests, i) != NULL; i++)
      if (!is_answered(nth_needed(requests, i)))
        burin_fail_with(&nth_needed(requests, i)->error, BURIN_ERROR_NOT_FOUND,
                        _("the header in row %u has no column of that name"), table->header->line);
    return TRUE;
  }

  guint width = table->n_columns - table->has_index;
  if (only_needed(requests) != NULL) {
    answer_columns(table, table->has_index, width, only_needed(requests));
    if (table->header != NULL && table->header->cells->len >= table->n_columns && width > 1 &&
        only_needed(requests)->datum != NULL)
      burin_add_notice(notices, _("The columns from “%s” to “%s” go to “%s” in the table’s order."),
                       (char *)table->header->cells->pdata[table->has_index],
                       (char *)table->header->cells->pdata[table->n_columns - 1],
                       only_needed(requests)->name);
    return TRUE;
  }
  if (table->header != NULL || nth_needed(requests, width - 1) == NULL ||
      nth_needed(requests, width) != NULL)
    return fail_unmatched(requests, table->header != NULL ? table->header->cells : NULL, error);
  for (guint i = 0; i < width; i++)
    answer_columns(table, i, 1, nth_needed(requests, i));
  burin_add_notice(notices,
                   _("The table has no header, so its columns go to the inputs in order."));
  return TRUE;
}

/* Whether it takes one value for each row of a table. */
static gboolean
takes_column(const BurinWantedInput *request)
{
  const BurinType *type = request->type;
  return burin_type_is_tensor(type) &&
         (type->rank <= 0 || (type->rank <= 2 && burin_dim_is(type->dims[type->rank - 1], 1)) ||
          (type->rank == 1 && !burin_dim_is_constant(type->dims[0])));
}

/* Converters of data frames give a model an input of [N,1] for each column. Beside real columns, a
 * generated one would pass for data, whatever the format of the file. */
static void
refuse_missing_columns(Requests requests)
{
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default &&
        (!takes_column(&requests.at[i]) || requests.at[i].type->rank != 2 ||
         requests.at[i].role == BURIN_ROLE_TOKEN_IDS))
      return;
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default && !is_answered(&requests.at[i]))
      burin_fail_with(&requests.at[i].error, BURIN_ERROR_NOT_FOUND,
                      _("there are other columns, but no “%s”"), requests.at[i].name);
}

/* Masks, caches and the like follow from a record's token ids. Nothing else may be made up. */
static void
refuse_missing_keys(Requests requests, gboolean is_list)
{
  gboolean has_tokens = FALSE;
  for (guint i = 0; i < requests.length; i++)
    has_tokens |= requests.at[i].role == BURIN_ROLE_TOKEN_IDS && !takes_column(&requests.at[i]);
  for (guint i = 0; i < requests.length; i++) {
    BurinWantedInput *request = &requests.at[i];
    gboolean follows =
        has_tokens && request->role != BURIN_ROLE_NONE && request->role != BURIN_ROLE_TOKEN_IDS;
    if (request->has_default || is_answered(request) || follows)
      continue;
    if (is_list)
      burin_fail_with(&request->error, BURIN_ERROR_NOT_FOUND,
                      _("record 1 has no “%s”, nor has any other"), request->name);
    else if (takes_column(request))
      burin_fail_with(&request->error, BURIN_ERROR_NOT_FOUND, _("record %u has no “%s”"), 1u,
                      request->name);
  }
}

/* The keys of all records, each once, in the order of their first use. */
static gboolean
collect_keys(JsonArray *records, GPtrArray *keys, GError **error)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < json_array_get_length(records); i++) {
    JsonNode *record = json_array_get_element(records, i);
    if (!JSON_NODE_HOLDS_OBJECT(record))
      return burin_fail(error, _("record %u is not an object"), i + 1);
    g_autoptr(GList) own = json_object_get_members(json_node_get_object(record));
    for (GList *key = own; key != NULL; key = key->next)
      if (g_hash_table_add(seen, key->data))
        g_ptr_array_add(keys, key->data);
  }
  return TRUE;
}

static void
answer_key(JsonArray *records, const char *key, BurinWantedInput *request)
{
  g_autoptr(JsonArray) cells = json_array_new();
  for (guint i = 0; i < json_array_get_length(records); i++) {
    JsonNode *cell = json_object_get_member(json_array_get_object_element(records, i), key);
    if (cell == NULL || JSON_NODE_HOLDS_NULL(cell)) {
      burin_fail(&request->error,
                 cell == NULL ? _("record %u has no “%s”") : _("record %u has null for “%s”"),
                 i + 1, key);
      return;
    }
    json_array_add_element(cells, json_node_copy(cell));
  }
  g_autoptr(JsonNode) column = json_node_init_array(json_node_alloc(), cells);
  request->datum = burin_datum_from_json(column, request->type, &request->error);
}

/* A list of records, as pandas and databases write them. */
static gboolean
answer_records(JsonArray *records, Requests requests, GError **error)
{
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  if (!collect_keys(records, keys, error))
    return FALSE;
  for (guint i = 0; i < keys->len; i++)
    if (find_request(requests, keys->pdata[i]) != NULL)
      answer_key(records, keys->pdata[i], find_request(requests, keys->pdata[i]));
  if (count_answered(requests) > 0) {
    note_unused(requests, keys);
    refuse_missing_keys(requests, TRUE);
    return TRUE;
  }
  if (only_needed(requests) == NULL || keys->len != 1)
    return fail_unmatched(requests, keys, error);
  answer_key(records, keys->pdata[0], only_needed(requests));
  return TRUE;
}

/* An object of single values is a record. One with lists may give just some of the inputs. */
static gboolean
is_record(JsonObject *object, Requests requests)
{
  for (guint i = 0; i < requests.length; i++) {
    JsonNode *member = json_object_get_member(object, requests.at[i].name);
    if (member != NULL && JSON_NODE_HOLDS_ARRAY(member))
      return FALSE;
  }
  return TRUE;
}

static gboolean
takes_objects(const BurinWantedInput *request)
{
  for (BurinType *type = request != NULL ? request->type : NULL; type != NULL; type = type->item)
    if (type->kind == BURIN_KIND_MAP)
      return TRUE;
  return FALSE;
}

gboolean
burin_bundle_answer_json(GBytes *bytes, BurinWantedInput *at, guint n_requests, GPtrArray *notices,
                         GError **error)
{
  Requests requests = {.at = at, .length = n_requests, .notices = notices};
  BurinWantedInput *only = only_needed(requests);
  g_autofree char *text = burin_text_decode(bytes, error);
  g_autoptr(JsonNode) root = text != NULL ? burin_json_parse(text, TRUE, error) : NULL;
  if (root == NULL)
    return FALSE;
  JsonArray *array = JSON_NODE_HOLDS_ARRAY(root) ? json_node_get_array(root) : NULL;
  if (array != NULL && json_array_get_length(array) > 0 && !takes_objects(only) &&
      JSON_NODE_HOLDS_OBJECT(json_array_get_element(array, 0)))
    return answer_records(array, requests, error);

  g_autoptr(GPtrArray) offered = g_ptr_array_new();
  JsonObject *object = JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
  g_autoptr(GList) keys = object != NULL ? json_object_get_members(object) : NULL;
  for (GList *key = keys; key != NULL; key = key->next) {
    BurinWantedInput *request = find_request(requests, key->data);
    g_ptr_array_add(offered, key->data);
    if (request != NULL)
      request->datum = burin_datum_from_json(json_object_get_member(object, key->data),
                                             request->type, &request->error);
  }
  if (count_answered(requests) > 0) {
    note_unused(requests, offered);
    if (is_record(object, requests))
      refuse_missing_keys(requests, FALSE);
    return TRUE;
  }
  if (only == NULL || (object != NULL && offered->len != 1 && !takes_objects(only)))
    return fail_unmatched(requests, offered, error);
  gboolean is_wrapped = object != NULL && !takes_objects(only);
  only->datum = burin_datum_from_json(
      is_wrapped ? json_object_get_member(object, keys->data) : root, only->type, &only->error);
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
answer_arrays(GPtrArray *named, Requests requests, GError **error)
{
  g_autoptr(GPtrArray) offered = g_ptr_array_new();
  for (guint i = 0; i < named->len; i++) {
    BurinNamedDatum *item = named->pdata[i];
    if (find_request(requests, item->name) != NULL)
      answer(find_request(requests, item->name), item->datum, FALSE, requests.notices);
    if (!g_str_has_suffix(item->name, "]"))
      g_ptr_array_add(offered, item->name);
  }
  for (guint i = 0; i < requests.length; i++) {
    BurinWantedInput *request = &requests.at[i];
    if (!is_answered(request) && request->type != NULL &&
        request->type->kind == BURIN_KIND_SEQUENCE)
      answer_sequence(named, request, requests.notices);
  }
  if (count_answered(requests) > 0) {
    note_unused(requests, offered);
    return TRUE;
  }

  /* numpy.savez() numbers the arrays that it is given without names. */
  for (guint i = 0; nth_needed(requests, i) != NULL; i++) {
    g_autofree char *name = g_strdup_printf("arr_%u", i);
    BurinNamedDatum *item =
        named->len == 1 && only_needed(requests) != NULL ? named->pdata[0] : NULL;
    BurinDatum *datum = item != NULL ? item->datum : burin_named_data_find(named, name);
    if (datum == NULL)
      break;
    answer(nth_needed(requests, i), datum, FALSE, requests.notices);
    burin_add_notice(requests.notices, _("The array “%s” is used for “%s”."),
                     item != NULL ? item->name : name, nth_needed(requests, i)->name);
  }
  return count_answered(requests) > 0 || fail_unmatched(requests, offered, error);
}

/* The files are in the order of the inputs, but a name inside one counts for more. */
static gboolean
answer_folder(const char *folder, Requests requests, GError **error)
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
    if (find_request(requests, name) != NULL)
      request = find_request(requests, name);
    if (request == NULL || is_answered(request))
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
  static const char *const pictures[] = {".png", ".jpg",  ".jpeg", ".bmp", ".gif",
                                         ".tif", ".tiff", ".webp", NULL};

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
find_sound_request(BurinTensor *sound, Requests requests)
{
  g_autoptr(GPtrArray) possible = g_ptr_array_new();
  g_autoptr(GPtrArray) fitting = g_ptr_array_new();

  if (only_needed(requests) != NULL)
    return only_needed(requests);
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
answer_sound(GBytes *bytes, Requests requests, GError **error)
{
  guint32 rate = 0;
  g_autoptr(BurinTensor) sound = burin_sound_decode(bytes, &rate, error);
  if (sound == NULL)
    return FALSE;

  BurinWantedInput *request = find_sound_request(sound, requests);
  if (request == NULL)
    return fail_unmatched(requests, NULL, error);

  g_autoptr(BurinTensor) fitted =
      burin_sound_fit(sound, request->type, request->name, requests.notices, &request->error);
  if (fitted != NULL)
    answer(request, BURIN_DATUM(fitted), FALSE, NULL);
  request->sample_rate = rate;
  return TRUE;
}

static gboolean
answer_content(const char *path, Requests requests, const char *image, GError **error)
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
  return only_needed(requests) != NULL
             ? answer_picture(bytes, only_needed(requests), image, requests.notices, error)
             : fail_unmatched(requests, NULL, error);
}

static gboolean
answer_path(const char *path, Requests requests, const char *image, GError **error)
{
  BurinWantedInput *only = only_needed(requests);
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
    answered = fail_unmatched(requests, NULL, error);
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

gboolean
burin_bundle_answer(const char *path, BurinWantedInput *at, guint n_requests, const char *image,
                    GPtrArray *notices, GError **error)
{
  Requests requests = {.at = at, .length = n_requests, .notices = notices};
  if (!answer_path(path, requests, image, error))
    return FALSE;
  refuse_missing_columns(requests);
  return TRUE;
}
