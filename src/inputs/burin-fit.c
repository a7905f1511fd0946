/* Makes values from outside fit the type that a model declares. */

#include "inputs/burin-input-private.h"

#include "base/burin-json.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static gboolean
fail_mismatch(BurinDatum *datum, BurinType *type, GError **error)
{
  g_autoptr(BurinType) actual = burin_datum_dup_type(datum);
  g_autofree char *expected_text = burin_type_to_string(type);
  g_autofree char *actual_text = burin_type_to_string(actual);
  return burin_fail(error, _("expected %s, but got %s"), expected_text, actual_text);
}

static gboolean
survives(BurinTensor *from, BurinTensor *to, gint64 i)
{
  double before = burin_tensor_get_double(from, i);
  double after = burin_tensor_get_double(to, i);
  if (burin_dtype_is_float(to->dtype) || burin_dtype_class(to->dtype) == BURIN_CLASS_COMPLEX)
    return !isfinite(before) == !isfinite(after);
  return before == after && (burin_dtype_is_float(from->dtype) ||
                             burin_tensor_get_int(from, i) == burin_tensor_get_int(to, i));
}

static BurinTensor *
convert(BurinTensor *tensor, BurinType *type, GError **error)
{
  BurinDTypeClass from = burin_dtype_class(tensor->dtype);
  BurinDTypeClass to = burin_dtype_class(type->dtype);
  if (tensor->dtype == type->dtype || to == BURIN_CLASS_NONE)
    return burin_tensor_ref(tensor);
  if (from == BURIN_CLASS_STRING || to == BURIN_CLASS_STRING ||
      (from == BURIN_CLASS_COMPLEX && to != BURIN_CLASS_COMPLEX)) {
    fail_mismatch(BURIN_DATUM(tensor), type, error);
    return NULL;
  }
  g_autoptr(BurinTensor) converted = burin_tensor_convert(tensor, type->dtype, error);
  for (gint64 i = 0; converted != NULL && i < tensor->count; i++) {
    if (!survives(tensor, converted, i)) {
      g_autoptr(GString) value = g_string_new(NULL);
      burin_tensor_append_element(tensor, i, value);
      burin_fail(error, _("element %lld is the %s %s, which %s cannot hold"), (long long)i,
                 burin_dtype_name(tensor->dtype), value->str, burin_dtype_name(type->dtype));
      return NULL;
    }
  }
  return g_steal_pointer(&converted);
}

static gboolean
has_shape(BurinTensor *tensor, BurinType *type)
{
  if (type->rank >= 0 && tensor->rank != type->rank)
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    if (burin_dim_is_constant(type->dims[i]) && type->dims[i].value != tensor->dims[i])
      return FALSE;
  return TRUE;
}

/* Solves the free sizes of axes @from and on for @count elements. Of several, the last takes all.
 */
static gboolean
solve_sizes(BurinType *type, int from, gint64 count, gboolean several, gint64 *dims)
{
  int free_axis = -1;
  for (int i = from; i < type->rank; i++) {
    gboolean is_fixed = burin_dim_is_constant(type->dims[i]);
    dims[i] = is_fixed ? type->dims[i].value : 1;
    if (dims[i] <= 0 || count % dims[i] != 0 || (!is_fixed && free_axis >= 0 && !several))
      return FALSE;
    count /= dims[i];
    free_axis = is_fixed ? free_axis : i;
  }
  if (free_axis >= 0)
    dims[free_axis] = count;
  return free_axis >= 0 || count == 1;
}

static gboolean
find_shape(BurinTensor *tensor, BurinType *type, gint64 *dims)
{
  /* A flat list fills the shape; for [batch,sequence] it is one sequence. */
  if (tensor->rank <= 1)
    return solve_sizes(type, 0, tensor->count, type->rank == 2, dims);
  if (tensor->rank == 2 && type->rank < 2)
    return (tensor->dims[0] == 1 || tensor->dims[1] == 1) &&
           solve_sizes(type, 0, tensor->count, FALSE, dims);

  /* Leading axes of size 1 may be left out. */
  int missing = type->rank - tensor->rank;
  gboolean fits = missing > 0;
  for (int i = 0; fits && i < type->rank; i++) {
    dims[i] = i < missing ? 1 : tensor->dims[i - missing];
    fits = !burin_dim_is_constant(type->dims[i]) || type->dims[i].value == dims[i];
  }
  if (fits || missing <= 0 || tensor->rank != 2)
    return fits;
  /* Or each row of a table is one flattened sample. */
  dims[0] = tensor->dims[0];
  return (!burin_dim_is_constant(type->dims[0]) || type->dims[0].value == dims[0]) &&
         solve_sizes(type, 1, tensor->dims[1], FALSE, dims);
}

static BurinDatum *
fit_tensor(BurinTensor *tensor, BurinType *type, gboolean reshape, const char *name,
           GPtrArray *notices, GError **error)
{
  gint64 dims[BURIN_MAX_RANK];
  gboolean fits = has_shape(tensor, type);
  if (!fits && !(reshape && find_shape(tensor, type, dims))) {
    fail_mismatch(BURIN_DATUM(tensor), type, error);
    return NULL;
  }
  g_autoptr(BurinTensor) shaped =
      fits ? burin_tensor_ref(tensor) : burin_tensor_new_view(tensor, 0, type->rank, dims);
  BurinTensor *converted = convert(shaped, type, error);
  if (converted != NULL && converted->dtype != tensor->dtype)
    burin_add_notice(notices, _("“%s” was converted from %s to %s."), name,
                     burin_dtype_name(tensor->dtype), burin_dtype_name(converted->dtype));
  return BURIN_DATUM(converted);
}

BurinDatum *
burin_datum_fit(BurinDatum *datum, BurinType *type, gboolean reshape, const char *name,
                GPtrArray *notices, GError **error)
{
  if (type == NULL || type->kind == BURIN_KIND_OPAQUE)
    return burin_datum_ref(datum);
  if (type->kind == BURIN_KIND_OPTIONAL && datum->kind != BURIN_DATUM_OPTIONAL) {
    g_autoptr(BurinDatum) item = burin_datum_fit(datum, type->item, reshape, name, notices, error);
    return item != NULL ? burin_optional_new(type->item, item) : NULL;
  }
  BurinDatumKind kind;
  if (type->kind == BURIN_KIND_SEQUENCE)
    kind = BURIN_DATUM_SEQUENCE;
  else if (type->kind == BURIN_KIND_MAP)
    kind = BURIN_DATUM_MAP;
  else if (type->kind == BURIN_KIND_OPTIONAL)
    kind = BURIN_DATUM_OPTIONAL;
  else
    kind = BURIN_DATUM_TENSOR;
  if (datum->kind != kind) {
    fail_mismatch(datum, type, error);
    return NULL;
  }
  return kind == BURIN_DATUM_TENSOR
             ? fit_tensor(burin_datum_as_tensor(datum), type, reshape, name, notices, error)
             : burin_datum_ref(datum);
}

static gboolean
set_from_text(BurinTensor *tensor, gint64 index, const char *text, GError **error)
{
  if (burin_tensor_parse_element(tensor, index, text, error))
    return TRUE;
  g_prefix_error(error, _("element %lld: "), (long long)index);
  return FALSE;
}

static const char *
leaf_text(JsonNode *node)
{
  if (!JSON_NODE_HOLDS_VALUE(node))
    return NULL;
  if (json_node_get_value_type(node) == G_TYPE_BOOLEAN)
    return json_node_get_boolean(node) ? "true" : "false";
  return json_node_get_string(node);
}

static gboolean
collect_leaves(JsonNode *node, int rank, const gint64 *dims, GPtrArray *leaves, GError **error)
{
  if (rank == 0 && leaf_text(node) != NULL) {
    g_ptr_array_add(leaves, (gpointer)leaf_text(node));
    return TRUE;
  }
  if (rank == 0)
    return burin_fail(error, _("element %u is %s, not a number or a string"), leaves->len,
                      JSON_NODE_HOLDS_NULL(node)    ? "null"
                      : JSON_NODE_HOLDS_ARRAY(node) ? _("a list")
                                                    : _("an object"));
  if (!JSON_NODE_HOLDS_ARRAY(node) || json_array_get_length(json_node_get_array(node)) != dims[0])
    return burin_fail(error,
                      _("its lists are ragged: the one at element %u should have %lld items"),
                      leaves->len, (long long)dims[0]);
  for (guint i = 0; i < dims[0]; i++)
    if (!collect_leaves(json_array_get_element(json_node_get_array(node), i), rank - 1, dims + 1,
                        leaves, error))
      return FALSE;
  return TRUE;
}

static BurinTensor *
tensor_from_texts(GPtrArray *texts, BurinDType dtype, int rank, const gint64 *dims, GError **error)
{
  if (burin_dtype_class(dtype) == BURIN_CLASS_NONE)
    dtype = burin_guess_dtype(texts);
  g_autoptr(BurinTensor) tensor = burin_tensor_new(dtype, rank, dims, error);
  for (guint i = 0; tensor != NULL && i < texts->len; i++)
    if (!set_from_text(tensor, i, texts->pdata[i], error))
      return NULL;
  return g_steal_pointer(&tensor);
}

static BurinDatum *
tensor_from_json(JsonNode *node, BurinType *type, GError **error)
{
  gint64 dims[BURIN_MAX_RANK];
  int rank = 0;
  for (JsonNode *at = node; at != NULL && JSON_NODE_HOLDS_ARRAY(at) && rank < BURIN_MAX_RANK;
       rank++) {
    dims[rank] = json_array_get_length(json_node_get_array(at));
    at = dims[rank] > 0 ? json_array_get_element(json_node_get_array(at), 0) : NULL;
  }
  g_autoptr(GPtrArray) leaves = g_ptr_array_new();
  if (!collect_leaves(node, rank, dims, leaves, error))
    return NULL;
  g_autoptr(BurinTensor) tensor = tensor_from_texts(
      leaves, type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED, rank, dims, error);
  return tensor != NULL ? burin_datum_fit(BURIN_DATUM(tensor), type, TRUE, "", NULL, error) : NULL;
}

static BurinDatum *
map_from_json(JsonObject *object, BurinType *type, GError **error)
{
  g_autoptr(GPtrArray) key_texts = g_ptr_array_new();
  g_autoptr(GPtrArray) value_texts = g_ptr_array_new();
  g_autoptr(GList) names = json_object_get_members(object);
  for (GList *name = names; name != NULL; name = name->next) {
    g_ptr_array_add(key_texts, name->data);
    if (!collect_leaves(json_object_get_member(object, name->data), 0, NULL, value_texts, error))
      return NULL;
  }
  gint64 count = key_texts->len;
  g_autoptr(BurinTensor) keys = tensor_from_texts(key_texts, type->dtype, 1, &count, error);
  if (keys == NULL)
    return NULL;
  g_autoptr(BurinTensor) values =
      tensor_from_texts(value_texts, type->item != NULL ? type->item->dtype : BURIN_DTYPE_UNDEFINED,
                        1, &count, error);
  return values != NULL ? burin_map_new(keys, BURIN_DATUM(values)) : NULL;
}

BurinDatum *
burin_datum_from_json(JsonNode *node, BurinType *type, GError **error)
{
  BurinKind kind = type != NULL ? type->kind : BURIN_KIND_TENSOR;
  if (kind == BURIN_KIND_OPTIONAL) {
    if (JSON_NODE_HOLDS_NULL(node))
      return burin_optional_new(type->item, NULL);
    g_autoptr(BurinDatum) item = burin_datum_from_json(node, type->item, error);
    return item != NULL ? burin_optional_new(type->item, item) : NULL;
  }
  if (kind == BURIN_KIND_MAP && JSON_NODE_HOLDS_OBJECT(node))
    return map_from_json(json_node_get_object(node), type, error);
  if (kind != BURIN_KIND_SEQUENCE || !JSON_NODE_HOLDS_ARRAY(node))
    return tensor_from_json(node, type, error);

  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  JsonArray *array = json_node_get_array(node);
  for (guint i = 0; i < json_array_get_length(array); i++) {
    BurinDatum *item = burin_datum_from_json(json_array_get_element(array, i), type->item, error);
    if (item == NULL) {
      g_prefix_error(error, _("item %u: "), i);
      return NULL;
    }
    g_ptr_array_add(items, item);
  }
  return burin_sequence_new(type->item, items->len, (BurinDatum **)items->pdata);
}

BurinDatum *
burin_datum_from_text(const char *text, BurinType *type, GError **error)
{
  if (type != NULL && !burin_type_is_tensor(type)) {
    g_autoptr(JsonNode) root = burin_json_parse(text, TRUE, error);
    return root != NULL ? burin_datum_from_json(root, type, error) : NULL;
  }
  BurinDType dtype = type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED;
  g_autoptr(BurinTensor) tensor = NULL;
  if (dtype == BURIN_DTYPE_STRING && text[0] != '[' && text[0] != '"') {
    tensor = burin_tensor_new(dtype, 0, NULL, NULL);
    burin_tensor_set_string(tensor, 0, text, -1);
  } else if ((tensor = burin_tensor_parse(text, dtype, error)) == NULL) {
    return NULL;
  }
  return burin_datum_fit(BURIN_DATUM(tensor), type, TRUE, "", NULL, error);
}
