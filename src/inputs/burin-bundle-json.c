/* Picks inputs from a JSON file: nested lists, an object by name, or records. */

#include "inputs/burin-bundle-private.h"

#include "base/burin-json.h"
#include "base/burin-text.h"
#include "inputs/burin-input-private.h"

#include <glib/gi18n-lib.h>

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
 * generated one would pass for data. */
static void
refuse_missing_columns(BurinWantedInputs requests)
{
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default &&
        (!takes_column(&requests.at[i]) || requests.at[i].type->rank != 2 ||
         requests.at[i].role == BURIN_ROLE_TOKEN_IDS))
      return;
  for (guint i = 0; i < requests.length; i++)
    if (!requests.at[i].has_default && !burin_wanted_is_answered(&requests.at[i]))
      burin_fail_with(&requests.at[i].error, BURIN_ERROR_NOT_FOUND,
                      _("there are other columns, but no “%s”"), requests.at[i].name);
}

/* Masks, caches and the like follow from a record's token ids. Nothing else may be made up. */
static void
refuse_missing_keys(BurinWantedInputs requests, gboolean is_list)
{
  gboolean has_tokens = FALSE;
  for (guint i = 0; i < requests.length; i++)
    has_tokens |= requests.at[i].role == BURIN_ROLE_TOKEN_IDS && !takes_column(&requests.at[i]);
  for (guint i = 0; i < requests.length; i++) {
    BurinWantedInput *request = &requests.at[i];
    gboolean follows =
        has_tokens && request->role != BURIN_ROLE_NONE && request->role != BURIN_ROLE_TOKEN_IDS;
    if (request->has_default || burin_wanted_is_answered(request) || follows)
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
answer_records(JsonArray *records, BurinWantedInputs requests, GError **error)
{
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  if (!collect_keys(records, keys, error))
    return FALSE;
  for (guint i = 0; i < keys->len; i++)
    if (burin_wanted_find(requests, keys->pdata[i]) != NULL)
      answer_key(records, keys->pdata[i], burin_wanted_find(requests, keys->pdata[i]));
  if (burin_wanted_count_answered(requests) > 0) {
    burin_wanted_note_unused(requests, keys);
    refuse_missing_keys(requests, TRUE);
    return TRUE;
  }
  if (burin_wanted_get_only_needed(requests) == NULL || keys->len != 1)
    return burin_wanted_fail_unmatched(requests, keys, error);
  answer_key(records, keys->pdata[0], burin_wanted_get_only_needed(requests));
  return TRUE;
}

/* An object of single values is a record. One with lists may give just some of the inputs. */
static gboolean
is_record(JsonObject *object, BurinWantedInputs requests)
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
  BurinWantedInputs requests = {.at = at, .length = n_requests, .notices = notices};
  BurinWantedInput *only = burin_wanted_get_only_needed(requests);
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
    BurinWantedInput *request = burin_wanted_find(requests, key->data);
    g_ptr_array_add(offered, key->data);
    if (request != NULL)
      request->datum = burin_datum_from_json(json_object_get_member(object, key->data),
                                             request->type, &request->error);
  }
  if (burin_wanted_count_answered(requests) > 0) {
    burin_wanted_note_unused(requests, offered);
    if (is_record(object, requests))
      refuse_missing_keys(requests, FALSE);
    refuse_missing_columns(requests);
    return TRUE;
  }
  if (only == NULL || (object != NULL && offered->len != 1 && !takes_objects(only)))
    return burin_wanted_fail_unmatched(requests, offered, error);
  gboolean is_wrapped = object != NULL && !takes_objects(only);
  only->datum = burin_datum_from_json(
      is_wrapped ? json_object_get_member(object, keys->data) : root, only->type, &only->error);
  return TRUE;
}
