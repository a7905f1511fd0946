/* Picks inputs from a JSON file: nested lists, an object by name, records, or columns. */

#include "inputs/burin-bundle-private.h"

#include "base/burin-json.h"
#include "base/burin-text.h"
#include "inputs/burin-input-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
  JsonArray *rows;   /* of objects */
  GPtrArray *labels; /* of the rows, or NULL if they are only counted */
} JsonRecords;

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

static JsonNode *
copy_cell(JsonRecords records, guint row, const char *key, GError **error)
{
  JsonNode *cell = json_object_get_member(json_array_get_object_element(records.rows, row), key);
  if (cell != NULL && !JSON_NODE_HOLDS_NULL(cell))
    return json_node_copy(cell);
  if (records.labels != NULL)
    burin_fail(error,
               cell == NULL ? _("the row with the index “%s” has no “%s”")
                            : _("the row with the index “%s” has null for “%s”"),
               (char *)records.labels->pdata[row], key);
  else
    burin_fail(error, cell == NULL ? _("record %u has no “%s”") : _("record %u has null for “%s”"),
               row + 1, key);
  return NULL;
}

/* One key gives a list of its values, and several give a list of rows. */
static void
answer_keys(JsonRecords records, gpointer *keys, guint n_keys, BurinWantedInput *request)
{
  g_autoptr(JsonArray) all = json_array_new();
  for (guint row = 0; row < json_array_get_length(records.rows); row++) {
    JsonArray *cells = all;
    if (n_keys > 1) {
      cells = json_array_new();
      json_array_add_array_element(all, cells);
    }
    for (guint i = 0; i < n_keys; i++) {
      JsonNode *cell = copy_cell(records, row, keys[i], &request->error);
      if (cell == NULL)
        return;
      json_array_add_element(cells, cell);
    }
  }
  g_autoptr(JsonNode) node = json_node_init_array(json_node_alloc(), all);
  request->datum = burin_datum_from_json(node, request->type, &request->error);
}

static gboolean
holds_single_values(JsonObject *object)
{
  g_autoptr(GList) values = json_object_get_values(object);
  for (GList *value = values; value != NULL; value = value->next)
    if (JSON_NODE_HOLDS_ARRAY(value->data) || JSON_NODE_HOLDS_OBJECT(value->data))
      return FALSE;
  return TRUE;
}

/* A list of records, as pandas and databases write them. */
static gboolean
answer_records(JsonRecords records, BurinWantedInputs requests, GError **error)
{
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  if (!collect_keys(records.rows, keys, error))
    return FALSE;
  BurinWantedInput *only = burin_wanted_get_only_needed(requests);
  gboolean is_table =
      keys->len > 1 && holds_single_values(json_array_get_object_element(records.rows, 0));
  for (guint i = 0; i < keys->len; i++) {
    BurinWantedInput *request = burin_wanted_find(requests, keys->pdata[i]);
    if (request != NULL && !(is_table && burin_wanted_takes_table(requests, request, keys->len)))
      answer_keys(records, &keys->pdata[i], 1, request);
  }
  if (burin_wanted_count_answered(requests) > 0) {
    burin_wanted_note_unused(requests, keys);
    refuse_missing_keys(requests, TRUE);
    return TRUE;
  }
  if (only == NULL || (keys->len != 1 && !is_table))
    return burin_wanted_fail_unmatched(requests, keys, error);
  answer_keys(records, keys->pdata, keys->len, only);
  if (is_table)
    burin_wanted_note_order(requests, keys->pdata[0], keys->pdata[keys->len - 1]);
  return TRUE;
}

static gboolean
has_numbers_for_keys(JsonObject *object)
{
  g_autoptr(GList) keys = json_object_get_members(object);
  for (GList *key = keys; key != NULL; key = key->next)
    if (!g_ascii_string_to_signed(key->data, 10, G_MININT64, G_MAXINT64, NULL, NULL))
      return FALSE;
  return TRUE;
}

static gboolean
names_an_input(JsonObject *object, BurinWantedInputs requests)
{
  for (guint i = 0; i < requests.length; i++)
    if (json_object_has_member(object, requests.at[i].name))
      return TRUE;
  return FALSE;
}

/* Whether it is an object of objects, as pandas writes a data frame. Without numbers for an index,
 * lists within are more likely something else, such as a shape and data. */
static gboolean
is_frame(JsonObject *object)
{
  g_autoptr(GList) members = json_object_get_values(object);
  gboolean is_numbered = has_numbers_for_keys(object);
  for (GList *member = members; member != NULL; member = member->next) {
    JsonObject *inner =
        JSON_NODE_HOLDS_OBJECT(member->data) ? json_node_get_object(member->data) : NULL;
    if (inner == NULL ||
        !(is_numbered || holds_single_values(inner) || has_numbers_for_keys(inner)))
      return FALSE;
  }
  return members != NULL && json_object_get_size(json_node_get_object(members->data)) > 0;
}

/* Its members are columns, as by default in pandas, unless the keys show that they are rows. The
 * rows are in the order in which their indices first come. */
static gboolean
answer_frame(JsonObject *frame, BurinWantedInputs requests, GError **error)
{
  g_autoptr(GList) outer_keys = json_object_get_members(frame);
  JsonObject *first = json_object_get_object_member(frame, outer_keys->data);
  gboolean is_by_row = !names_an_input(frame, requests) &&
                       (names_an_input(first, requests) ||
                        (has_numbers_for_keys(frame) && !has_numbers_for_keys(first)));
  g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  g_autoptr(JsonArray) rows = json_array_new();
  for (GList *outer = outer_keys; outer != NULL; outer = outer->next) {
    JsonObject *member = json_object_get_object_member(frame, outer->data);
    g_autoptr(GList) inner_keys = json_object_get_members(member);
    if (inner_keys == NULL)
      return burin_fail(error, _("“%s” has no values"), (char *)outer->data);
    for (GList *inner = inner_keys; inner != NULL; inner = inner->next) {
      char *label = is_by_row ? outer->data : inner->data;
      JsonObject *row = g_hash_table_lookup(by_label, label);
      if (row == NULL) {
        row = json_object_new();
        json_array_add_object_element(rows, row);
        g_hash_table_insert(by_label, label, row);
        g_ptr_array_add(labels, label);
      }
      json_object_set_member(row, is_by_row ? inner->data : outer->data,
                             json_object_dup_member(member, inner->data));
    }
  }
  return answer_records((JsonRecords){rows, labels}, requests, error);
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
    return answer_records((JsonRecords){.rows = array}, requests, error);

  JsonObject *object = JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
  gboolean has_maps = FALSE;
  for (guint i = 0; i < n_requests; i++)
    has_maps |= takes_objects(&at[i]);
  if (object != NULL && !has_maps && is_frame(object))
    return answer_frame(object, requests, error);

  g_autoptr(GPtrArray) offered = g_ptr_array_new();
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
